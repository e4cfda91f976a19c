#!/usr/bin/env python3
"""Times a map on Oriel, Hazelcast and Redis in turn; exits 1 where Oriel is short of its bar.

Run it as root from the project's root, with JAVA_HOME at a JDK 25. It needs the packages
redis-server and iproute2, and Maven fetches Hazelcast and Jedis. All traffic stays in a private
network namespace.
"""
import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
BARS = {"get": 3, "put": 3, "get_all": 5, "put_all": 5}
STORES = ["oriel", "hazelcast", "redis"]
REDIS = ["redis-server", "--bind", "127.0.0.1", "--port", "7003", "--save", "", "--appendonly", "no"]
# What Hazelcast's manual asks for, to run at full speed.
HAZELCAST = ["--add-modules=java.se", "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED"] + [
    f"--add-opens={package}=ALL-UNNAMED"
    for package in ["java.base/java.lang", "java.base/sun.nio.ch", "java.management/sun.management",
                    "jdk.management/com.sun.management.internal"]
]
OPTIONS = {"oriel": ["@jvm.options"], "hazelcast": [*HAZELCAST, "-Dhazelcast.logging.type=none"], "redis": []}


def tool(name: str) -> str:
    return os.path.join(os.environ["JAVA_HOME"], "bin", name)


def build(folder: str) -> str:
    """Returns the class path."""
    subprocess.run(["./oriel", "--version"], check=True, stdout=subprocess.DEVNULL)
    peers = Path(folder, "peers.txt")
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:build-classpath"
    subprocess.run(["mvn", "-B", "-q", "-f", HERE / "pom.xml", goal, f"-Dmdep.outputFile={peers}"], check=True)
    jars = [f"cli/target/{jar}" for jar in Path("cli/target/libraries.txt").read_text().strip().split(":")]
    path = ":".join([folder, *jars, peers.read_text().strip()])
    subprocess.run([tool("javac"), "-proc:none", "-cp", path, "-d", folder, HERE / "MapSpeed.java"], check=True)
    return path


def measure(store: str, path: str, seconds: float) -> dict[str, float]:
    java = [tool("java"), *OPTIONS[store], "-cp", path, "MapSpeed"]
    command = REDIS if store == "redis" else [*java, "serve", store]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("Ready to accept connections" in line for line in server.stdout):
                sys.exit(f"the server of {store} has ended")
            client = [*java, "time", store, str(seconds)]
            out = subprocess.run(client, check=True, stdout=subprocess.PIPE, text=True, timeout=60 + 8 * seconds)
        finally:
            server.kill()
    return {scenario: float(micros) for scenario, micros in (line.split(",") for line in out.stdout.split())}


def compare(path: str, rounds: int, seconds: float) -> int:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for _ in range(rounds):
        for store in STORES:
            for scenario, micros in measure(store, path, seconds).items():
                samples[scenario, store].append(micros)
    short = False
    print(f"{'us for each key':16}{''.join(f'{store:>12}' for store in STORES)}{'best / oriel':>14}{'bar':>5}")
    for scenario, bar in BARS.items():
        ours, *others = times = [statistics.median(samples[scenario, store]) for store in STORES]
        short |= min(others) / ours < bar
        print(f"{scenario:16}{''.join(f'{time:12.3f}' for time in times)}{min(others) / ours:14.2f}{bar:5}")
    return int(short)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=6, help="for each scenario; the first half warms it up")
    parser.add_argument("--inside", metavar="CLASS_PATH", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        return compare(arguments.inside, arguments.rounds, arguments.seconds)
    with tempfile.TemporaryDirectory() as folder:
        # A build needs the network, so it comes first.
        return subprocess.call(["unshare", "--net", sys.executable, *sys.argv, "--inside", build(folder)])


if __name__ == "__main__":
    sys.exit(main())
