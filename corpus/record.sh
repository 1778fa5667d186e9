#!/usr/bin/env bash
# Records the demo program again. It works in a neutral folder and under a neutral host name, since
# recordings hold both. demo.v1.* stay as they are: they prove that old streams still open.
set -euo pipefail
corpus=$(dirname "$(readlink -f "$0")")
[[ $(hostname) == demo ]] || exec unshare --uts sh -c "hostname demo && exec '$corpus/record.sh'"

mkdir /tmp/demo
trap 'rm -r /tmp/demo' EXIT
cd /tmp/demo
cp "$corpus/demo.c" .
gcc -O1 -g -fno-omit-frame-pointer -fdebug-prefix-map=/tmp/demo=corpus -nostdlib -static -Wl,--build-id demo.c -o demo

record() { perf record -q --no-buildid-cache --no-bpf-event -e cpu-clock:u "$@" ./demo; }
record -F 999 -g -o demo.perf.data
record -F 99 --call-graph dwarf,512 -z -o demo.dwarf.data
install -m 644 demo demo.perf.data demo.dwarf.data "$corpus"
