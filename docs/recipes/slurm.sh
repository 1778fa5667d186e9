#!/usr/bin/env bash
# Merges the listed profiles with a Slurm job array of N tasks and a job that waits for them, whose id it prints.
# The current folder, the profiles and their binaries must be on storage that the nodes share.
# Usage: slurm.sh LIST N OUTPUT [SBATCH-OPTION...]
set -euo pipefail
list=$1 shards=$2 output=$3
shift 3
recipes=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d profconv-parts.XXXXXX)

array=$(sbatch --parsable --job-name profconv-part --array "1-$shards" --output "$work/%a.log" "$@" \
  --wrap "exec '$recipes/part.sh' '$list' '$work' \$SLURM_ARRAY_TASK_ID $shards")

# If any part fails there is no result, rather than one that lacks some profiles.
sbatch --parsable --job-name profconv-join --dependency "afterok:${array%%;*}" --kill-on-invalid-dep=yes \
  --output "$work/join.log" "$@" --wrap "exec '$recipes/join.sh' '$work' '$output'"
