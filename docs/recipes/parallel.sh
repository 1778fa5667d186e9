#!/usr/bin/env bash
# Merges the listed profiles in N parts with GNU parallel. To spread them over machines that share the current
# folder, add: --sshloginfile NODES --workdir "$PWD"
# Usage: parallel.sh LIST N OUTPUT [PARALLEL-OPTION...]
set -euo pipefail
list=$1 shards=$2 output=$3
shift 3
recipes=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d profconv-parts.XXXXXX)

# If any part fails there is no result, rather than one that lacks some profiles.
seq "$shards" | parallel --quote --joblog "$work/jobs.log" "$@" "$recipes/part.sh" "$list" "$work" {} "$shards"
"$recipes/join.sh" "$work" "$output"
