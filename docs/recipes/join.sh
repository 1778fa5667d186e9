#!/usr/bin/env bash
# Merges what part.sh left in WORK. The name of OUTPUT picks its format.
# Usage: join.sh WORK OUTPUT
# shellcheck disable=SC1010  # The word "then" chains verbs.
set -euo pipefail
profconv merge "$1"/part-*.pcs then fold --by comm --granularity line -o "$2"
