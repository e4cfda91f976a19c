#!/usr/bin/env python3
"""Runs Oriel's benchmark over plain TCP and over TLS in turn; exits 1 where TLS misses its bar."""
import argparse
import os
import statistics
import subprocess
import sys
from collections import defaultdict

# The lowest and the highest that TLS's value may be, as a multiple of plain TCP's.
BARS: dict[str, tuple[float, float]] = {
    "put_flush": (0, 1.3),
    "put_bandwidth": (0.4, float("inf")),
    "get_bandwidth": (0.4, float("inf")),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    units: dict[str, str] = {}
    for _ in range(args.rounds):
        for encryption in ("never", "always"):
            bench = ["./oriel", "bench", "--transport", "tcp", "--format", "csv", *BARS]
            variables = {**os.environ, "ORIEL_ENCRYPTION": encryption}
            output = subprocess.check_output(bench, env=variables, text=True)
            for name, value, unit in (line.split(",") for line in output.splitlines()[1:]):
                samples[name, encryption].append(float(value))
                units[name] = unit
                print(encryption, name, value, unit, file=sys.stderr)

    missed = False
    print(f"{'scenario':16}{'unit':6}{'plain':>8}{'tls':>8}{'ratio':>8}")
    for name, (lowest, highest) in BARS.items():
        plain, tls = (statistics.median(samples[name, each]) for each in ("never", "always"))
        holds = lowest <= tls / plain <= highest
        missed |= not holds
        print(f"{name:16}{units[name]:6}{plain:8.4g}{tls:8.4g}{tls / plain:8.2f}{'' if holds else '  misses its bar'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
