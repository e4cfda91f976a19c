#!/usr/bin/env bash
# usage: survey.sh tcp|shm [MEASUREMENT...]
# Measures what the comparison does not: steps, threads, contended, growth, idle and first-put.
set -euo pipefail
oriel=$(dirname "$(readlink -f "$0")")/../oriel
[[ ${1:-} == tcp || ${1:-} == shm ]] || { echo "usage: survey.sh tcp|shm [MEASUREMENT...]" >&2; exit 2; }
transport=$1; shift
(($#)) || set -- steps threads contended growth idle first-put

survey() { "$oriel" run -n "$1" --transport "$transport" dev.oriel.cli.bench.Survey "$2"; }

"$oriel" classpath >/dev/null # Builds, if need be, before anything is timed.
for measurement; do
  case $measurement in
    contended) for ranks in 2 4 8 16 32; do survey "$ranks" contended; done ;;
    idle) survey 4 idle ;;
    first-put)
      for _ in 1 2 3 4 5; do
        started=$(date +%s%3N)
        completed=$(survey 4 first-put)
        echo $((completed - started))
      done | sort -n | sed -n '3s/.*/first put on 4 ranks: & ms/p'
      ;;
    *) survey 2 "$measurement" ;;
  esac
done
