"""Time and peak memory of each selector as the data grow, each case in a process of its own.

With --threads, the gain from a second thread instead, which needs an idle machine.
"""

from timing import cpu_seconds  # isort: skip

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from scan2marker.selection.base import ReplicatedSelector
from scan2marker.selection.registry import make_selector
from selection_data import planted_edges, planted_regions

PAPER_RUN = {"runs": 1, "population": 1000, "generations": 100}
CASES = [
    ("genetic", {}),
    ("genetic", PAPER_RUN),
    ("lasso", {}),
    ("robust", {}),
    ("robust", {"repeats": 10}),
    ("ifs", {}),
    ("ifs", {"supervised": False}),
    ("correlation", {}),
    ("point_biserial", {}),
]
TIMED_RUNS = 3
"""Beyond the first size, this many of a selector's runs are timed, and scaled up."""


def draw(name, subjects=79, regions=None):
    if name == "genetic":
        return planted_regions(0.8, 0, subjects, regions or 132)[0]
    return planted_edges(1.2 if subjects == 79 else 0.6, 0, subjects, regions or 85)[0]


def measure(name, settings, subjects, regions):
    selector = make_selector(name, settings)
    selector.select(draw(name, 20, 12))
    problem = draw(name, subjects, regions)
    if isinstance(selector, ReplicatedSelector) and (subjects, regions) != (79, None):
        total, results = selector.replicates(problem), []
        runs = range(min(TIMED_RUNS, total))
        seconds = cpu_seconds(lambda: results.extend(selector.shard(problem, runs)), 1)
        seconds *= total / len(runs)
        seconds += cpu_seconds(lambda: selector.combine(problem, results), 1)
    else:
        seconds = cpu_seconds(lambda: selector.select(problem), 1)
    return f"{seconds:.3g} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def wall_seconds(selector, problem):
    start = time.perf_counter()
    selector.select(problem)
    return time.perf_counter() - start


if __name__ == "__main__" and "--threads" in sys.argv:
    from sklearn import clone

    from scan2marker.selection import GeneticSelector, RobustSelector

    for selector in GeneticSelector(**PAPER_RUN | {"runs": 20}), RobustSelector(repeats=10):
        name = selector.name
        selectors = [clone(selector).set_params(n_jobs=threads) for threads in (1, 2)]
        one, two = (min(wall_seconds(s, draw(name)) for _ in range(3)) for s in selectors)
        print(f"{name}: {one:.3g} s on one thread, {two:.3g} s on two, {one / two:.2f} times")
elif __name__ == "__main__":
    print("selector | 79 people | 790 people | 400 regions | both")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, settings in CASES:
            sizes = [(79, None), (790, None), (79, 400)]
            if settings in ({}, {"repeats": 10}):
                sizes.append((790, 400))
            cells = [pool.submit(measure, name, settings, *size).result() for size in sizes]
            print(name, settings, "|", " | ".join(cells), flush=True)
