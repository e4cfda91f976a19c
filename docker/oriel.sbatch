#!/bin/bash
#SBATCH --job-name=oriel
#SBATCH --ntasks=4
#SBATCH --time=10
#
# Runs the demo, or else the command that follows, once for each task. From the repository's root:
#   sbatch docker/oriel.sbatch
#   sbatch --ntasks=64 docker/oriel.sbatch java @jvm.options \
#     -cp "$(./oriel classpath):solver.jar" com.example.Solver
#
# The ranks meet through a private file in ~/.oriel. If the nodes do not share that, add:
#   export ORIEL_RENDEZVOUS=$(scontrol show hostnames | head -n 1):7400
#   export ORIEL_SECRET=$(openssl rand -hex 32)
set -euo pipefail

if (($# == 0)); then
  # Builds here if need be, and not on every node at once.
  ./oriel --version >&2
  set -- ./oriel demo
fi
srun --kill-on-bad-exit "$@"
