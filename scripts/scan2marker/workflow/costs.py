"""About how long resampling takes, and so how it is cut into jobs.

Nothing here changes a result. Sizes depend on the work in one split, never on the number of splits
or cores, so that extending a study keeps its finished shards.
"""

from typing import Any

JOB_SECONDS = 120
# Snakemake, Python and its imports.
START_SECONDS = 0.25
GRAPHS_IN_A_JOB = 100


def selection_seconds(name: str, settings: dict[str, Any], rows: int, columns: int) -> float:
    """Curves through the measurements in docs/benchmarks.md."""
    size, cells = 0.05 + (rows / 79) ** 2, rows * columns
    if settings.get("kernel", "linear") == "linear" and settings.get("scale", True):
        # On many rows, coordinate descent takes over.
        size = min(size, rows / 40)
    if name == "genetic":
        # Masks recur, and their fitness is remembered.
        masks = (settings["population"] * settings["generations"]) ** 0.67
        return 1.1e-4 * settings["runs"] * masks * size * (0.2 + columns / 10_000)
    if name not in ("lasso", "robust"):
        return 0.0 if name == "none" else 2.5e-4 + 1e-8 * cells
    lasso = 4e-4 * settings["repeats"] * settings["folds"] * size * (0.2 + columns / 3500)
    return lasso if name == "lasso" else min(rows, settings["rounds"]) * (lasso + 2e-8 * cells)


def graph_seconds(metric: str, regions: int) -> float:
    """For one connectome."""
    if metric == "local_efficiency":
        return 1e-4 + 1e-11 * regions**4
    return 1e-4 + (1e-8 * regions**2 if metric == "strength" else 3e-10 * regions**3)


def fit_seconds(model: str, rows: int, columns: int) -> float:
    if model == "random_forest":
        return 0.002 + 2e-6 * rows * columns**0.5
    solver = 1e-7 * rows**2 if model.startswith("svm") else 0
    return 2.5e-4 + solver + 5e-9 * rows * columns + 1.5e-11 * rows * columns * min(rows, columns)


def shard_size(seconds_each: float, job_seconds: float = JOB_SECONDS) -> int:
    """How many fit in a job, rounded down to 1, 2 or 5 times a power of ten."""
    sizes = [digit * 10**power for power in range(4) for digit in (1, 2, 5)]
    return max((size for size in sizes if size * seconds_each <= job_seconds), default=1)


def ranges(total: int, size: int) -> list[str]:
    """Names such as 0100-0199."""
    return [f"{start:04d}-{min(start + size, total) - 1:04d}" for start in range(0, total, size)]


def draw_seconds(published: dict[str, Any], rows: int, columns: int) -> float:
    """One draw of a paper's protocol on one feature set."""
    settings, total = published["settings"], 0.0
    fits = {"schiavi2022": rows}.get(published["name"], settings.get("splits", 5))
    for name, selector in published["selectors"].items():
        kept = columns if name in ("none", "prevalence") else min(columns, 50)
        total += selection_seconds(name, selector, rows, columns)
        total += fits * sum(fit_seconds(model, rows, kept) for model in published["models"])
    return total


def vote_seconds(rows: int, columns: int) -> float:
    """One of Song's bootstraps: CARS, PLS and an SVM without each row in turn."""
    return rows * (2e-3 + 6e-8 * rows * columns)
