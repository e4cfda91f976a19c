#!/usr/bin/env bash
# usage: recovery.sh tcp|shm [RANKS...]
# Times the way from a kill to a working communicator, by default on 4 and 16 ranks. Each of RUNS
# jobs, 5 by default, loses one rank, so the code that recovers runs for the first time.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
[[ ${1:-} == tcp || ${1:-} == shm ]] || { echo "usage: recovery.sh tcp|shm [RANKS...]" >&2; exit 2; }
transport=$1; shift
(($#)) || set -- 4 16
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# The status says nothing, since a job that shrinks ends with that of the killed rank.
measure() {
  local ranks=$1 call=$2 option=--keep-going
  [[ $call == shrink ]] || option=--restart=1
  { "$here/../oriel" run -n "$ranks" --transport "$transport" "$option" "$here/Recovery.java" "$call" \
    2>"$log" || true; } | grep -x '[0-9]*' || { cat "$log" >&2; return 1; }
}

for ranks; do
  for call in shrink replaceFailed; do
    times=$(for ((run = 0; run < ${RUNS:-5}; run++)); do measure "$ranks" $call || exit; done | sort -n)
    mapfile -t times <<<"$times"
    echo "$call on $ranks ranks: ${times[${#times[@]} / 2]} ms (${times[0]} to ${times[-1]})"
  done
done
