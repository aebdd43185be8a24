"""What every benchmark shares. Import it first: it caps the libraries to one thread."""

import os
import subprocess
import time
from pathlib import Path

for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

DATA = Path(__file__).parents[2] / "shared" / "data"


def cpu_seconds(call, repeats=3):
    """The least CPU time of this process over several calls, so that compiling is left out."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def process_seconds(command, folder, variables=None):
    """A command's seconds by the clock, the CPU seconds of all its processes, and its output."""
    before, start = os.times(), time.perf_counter()
    environment = os.environ | (variables or {})
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), done.stdout


def compare(task, ours, peers):
    """Print our seconds beside each peer's, with the ratio."""
    print(f"{task}: {ours:.4g} s")
    for peer, seconds in peers.items():
        print(f"    {peer}: {seconds:.4g} s, {seconds / ours:.1f} times ours")
