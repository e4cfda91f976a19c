#!/usr/bin/env bash
# Times a client's fetch-and-add beside Redis's INCR through Jedis; exits 1 if Oriel misses a bar.
# Usage: yardstick/clients/compare.sh [ROUNDS]
#
# Run it as root on an idle machine, with the packages redis-server and iproute2. All traffic stays
# in a private network namespace.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."
JAVA_HOME=$(scripts/find-jdk)
export JAVA_HOME
here=yardstick/clients

if [[ ${1:-} != --inside ]]; then
  # These need the network, so they come first.
  oriel=$(./oriel classpath)
  [[ $here/target/jedis.txt -nt $here/pom.xml ]] ||
    mvn -B -q -f $here/pom.xml dependency:build-classpath -Dmdep.outputFile=target/jedis.txt
  export CLASSPATH
  CLASSPATH=$oriel:$(<$here/target/jedis.txt):$here/target
  # Compiled in the timed JVM, it would keep the JIT busy with javac's own code.
  "$JAVA_HOME/bin/javac" -d $here/target $here/Counters.java
  exec unshare --net $here/compare.sh --inside "${1:-5}"
fi

ip link set lo up
export ORIEL_BUILD=never ORIEL_CLIENT_SECRET=yardstick
redis-server --bind 127.0.0.1 --port 6379 --save '' --appendonly no >/dev/null &
redis=$!
./oriel serve -n 1 --listen 127.0.0.1:7500 --window counter=8 >/dev/null &
trap 'kill $redis $!; wait' EXIT
redis-server --version
"$JAVA_HOME/bin/java" @jvm.options Counters 127.0.0.1:7500 6379 "$2"
