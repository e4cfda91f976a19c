#!/usr/bin/env python3
"""Times patches on Oriel and on Debian's Global Arrays in turn; exits 1 where Oriel is the slower.

Run it as root from the project's root. All traffic stays in a private network namespace. It needs
the packages libglobalarrays-dev, libarmci-mpi-dev, libscalapack-openmpi-dev, libscalapack-mpich-dev,
libopenmpi-dev, libmpich-dev, liblapack-dev, gfortran and iproute2.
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
SCENARIOS = ["get_64", "accumulate_64", "get_1024", "accumulate_1024"]
OPEN_MPI = "mpirun.openmpi --allow-run-as-root --bind-to none -np 2 --mca pml ob1"
MPICH = "mpiexec.mpich -localhost 127.0.0.1 -np 2"
# The library that a peer is linked with, and its launcher.
PEERS = {
    "tcp": {
        "openmpi-pt2pt": ("openmpi", f"{OPEN_MPI} --mca btl tcp,self --mca btl_tcp_if_include lo --mca osc pt2pt"),
        "mpich": ("mpich", f"env MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self UCX_NET_DEVICES=lo {MPICH}"),
    },
    # Here MPICH 4.0 gets wrong values, and with ARMCI_USE_WIN_ALLOCATE=0 it is 25 times as slow.
    "shm": {
        "openmpi-sm": ("openmpi", f"{OPEN_MPI} --mca btl vader,self --mca osc sm"),
    },
}
# How ARMCI-MPI, on which Debian builds Global Arrays, moves a patch: by a datatype, or row by row.
METHODS = {"direct": "ARMCI_STRIDED_METHOD=DIRECT", "rows": "ARMCI_STRIDED_METHOD=IOV ARMCI_IOV_METHOD=BATCHED"}


def build(library: str, folder: str) -> None:
    names = [f"ga-{library}", f"armci-{library}", f"scalapack-{library}", "lapack", "blas", "gfortran", "m"]
    source = str(HERE / "ga_patches.c")
    command = [f"mpicc.{library}", "-O2", source, "-o", f"{folder}/{library}", *(f"-l{name}" for name in names)]
    subprocess.run(command, check=True)


def measure(command: list[str]) -> dict[str, float]:
    inside = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec timeout -k 2 20 "$@"', "-", *command]
    job = subprocess.run(inside, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if job.returncode:
        print(f"exit {job.returncode} from {' '.join(command)}: {job.stderr[:400]}", file=sys.stderr)
    rows = (line.split(",") for line in job.stdout.splitlines())
    return {row[0]: float(row[1]) for row in rows if row[0] in SCENARIOS}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transport", choices=PEERS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    # A build needs the network, so it comes first.
    subprocess.run(["./oriel", "--version"], check=True, stdout=subprocess.DEVNULL)
    oriel = ["./oriel", "run", "-n", "2", "--transport", arguments.transport, str(HERE / "ArrayPatches.java")]
    commands = {"oriel": oriel}
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        for peer, (library, launcher) in PEERS[arguments.transport].items():
            build(library, folder)
            for method, setting in METHODS.items():
                commands[f"{peer} {method}"] = [*f"env {setting} {launcher}".split(), os.path.join(folder, library)]
        for _ in range(arguments.rounds):
            for who, command in commands.items():
                for scenario, micros in measure(command).items():
                    samples[scenario][who].append(micros)

    short = False
    print(f"{'median us':17}{''.join(f'{who:>22}' for who in commands)}{'best / oriel':>14}")
    for scenario in SCENARIOS:
        times = {who: statistics.median(values) for who, values in samples[scenario].items()}
        cells = "".join(f"{times.get(who, float('nan')):22.1f}" for who in commands)
        ours = times.pop("oriel", None)
        ratio = min(times.values()) / ours if ours and times else 0
        short |= ratio < 1
        print(f"{scenario:17}{cells}{ratio:14.2f}")
    return int(short)


if __name__ == "__main__":
    sys.exit(main())
