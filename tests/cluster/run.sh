#!/usr/bin/env bash
# Runs the recipes of docs/recipes with GNU parallel and on a real Slurm cluster of one node, and checks that
# each gives what a single merge of 1,000 profiles gives.
#
# Needs root and Debian's slurm-wlm, munge, parallel and linux-perf. The cluster listens on loopback only, keeps
# everything in a temporary folder, and ends with this script.
# shellcheck disable=SC1010,SC2016  # The word "then" chains verbs, and $0 is for the inner shell.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
export PATH=${PROFCONV_BIN:-$root/build/bin}:$PATH:/usr/sbin

# Slurm listens on the address of the host's name.
[[ $(hostname) == localhost ]] || exec unshare --uts sh -c 'hostname localhost && exec "$0"' "$root/tests/cluster/run.sh"

folder=$(mktemp -d)
daemons=()

finish() {
  local status=$?
  ((status == 0)) || find "$folder" -name '*.log' -exec tail -v -n 5 {} + >&2
  if ((${#daemons[@]} > 0)); then
    timeout 10 scancel --me || true
    kill "${daemons[@]}" || true
    wait "${daemons[@]}" || true
  fi
  rm -rf "$folder"
}
trap finish EXIT
trap 'exit 130' INT TERM

fail() { echo "FAILED: $*" >&2 && exit 1; }

# within SECONDS COMMAND...
within() {
  local end=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < end)) || fail "gave up waiting for: ${*:2}"
    sleep 0.5
  done
}

free_ports() {
  /usr/bin/python3 -c 'import socket
print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]))'
}

node_is_idle() { [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

start_cluster() {
  local controller_port node_port
  read -r controller_port node_port < <(free_ports)
  mkdir state spool
  export SLURM_CONF=$folder/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=profconv
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
END
  # munged wants a socket that all can reach.
  chmod 755 .
  mungekey --create --keyfile munge.key
  munged --foreground --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed" &>munged.log &
  daemons+=($!)
  within 20 test -S munge.socket
  slurmctld -D &>slurmctld.log &
  daemons+=($!)
  slurmd -D &>slurmd.log &
  daemons+=($!)
  within 60 node_is_idle
}

cd "$folder"
total=$(/usr/bin/python3 -B "$root/tests/cluster/make_profiles.py" profiles 1000)
find profiles -name 'rank*' | sort >all.txt
export BINARIES=$root/corpus
profconv merge --search-dir "$BINARIES" --files-from all.txt then fold --by comm --granularity line -o single.csv
merged=$(profconv merge -q --files-from all.txt then to-collapsed |
  awk '{ sum += $NF } END { printf "%.0f", sum }')
[[ $merged == "$total" ]] || fail "the single merge holds $merged of $total"
grep -q hash_words single.csv || fail "the recordings got no names"

"$root/docs/recipes/parallel.sh" all.txt 5 parallel.csv --will-cite 2>parallel.log
cmp single.csv parallel.csv
echo "GNU parallel: 5 parts equal the single merge of $(wc -l <all.txt) profiles"

start_cluster
"$root/docs/recipes/slurm.sh" all.txt 8 slurm.csv >/dev/null
within 300 queue_is_empty
cmp single.csv slurm.csv
echo "Slurm: an array of 8 tasks and its dependent merge equal the single merge"

echo profiles/missing >>all.txt
"$root/docs/recipes/slurm.sh" all.txt 2 short.csv >/dev/null
within 300 queue_is_empty
grep -q 'profiles/missing: No such file' profconv-parts.*/*.log || fail "the missing profile was not named"
[[ ! -e short.csv ]] || fail "a merge ran although one of its parts failed"
echo "Slurm: a failed part gives no result"
