"""Reading tables, matrices and time series, beside pandas and numpy. `--small` for less."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import DATA, compare, cpu_seconds  # isort: skip

import numpy as np
import pandas as pd

from scan2marker.io.matrix import read_matrix
from scan2marker.io.table import read_table

rng = np.random.default_rng(20)
STUDY = """
name: reading
participants: table.csv
inputs: {all: {kind: table, path: table.csv}}
analyses: {main: {outcome: {column: group, positive: b}, features: all, covariates: age}}
"""


def features(rows, columns, gaps=0.0):
    values = rng.lognormal(size=(rows, columns)) * 10.0 ** rng.integers(-3, 4, columns)
    values[rng.random(values.shape) < gaps] = np.nan
    table = pd.DataFrame(values).add_prefix("feature_")
    table.insert(0, "participant_id", [f"sub-{row:04d}" for row in range(rows)])
    table.insert(1, "age", rng.integers(20, 80, rows))
    table.insert(2, "group", rng.choice(["a", "b"], rows))
    return table


def time_table(task, path, texts=("participant_id", "group"), **options):
    def ours():
        table = read_table(path, texts[:1])
        return table.matrix([name for name in table.columns if name not in texts])

    if path.suffix == ".xlsx":
        peers = {e: lambda e=e: pd.read_excel(path, engine=e) for e in ("calamine", "openpyxl")}
    else:
        peers = {"pandas": lambda: pd.read_csv(path, **options)}
    theirs = next(iter(peers.values()))().drop(columns=list(texts))
    np.testing.assert_allclose(ours(), theirs.to_numpy(float), rtol=1e-11)
    repeats = 1 if path.stat().st_size > 5e7 else 3
    seconds = {name: cpu_seconds(peer, repeats) for name, peer in peers.items()}
    compare(task, cpu_seconds(ours, repeats), seconds)


def time_matrix(task, path, delimiter):
    peers = {
        "numpy": lambda: np.loadtxt(path, delimiter=delimiter),
        "pandas": lambda: pd.read_csv(path, sep=delimiter or r"\s+", header=None),
    }
    np.testing.assert_array_equal(read_matrix(path).values, peers["numpy"]())
    seconds = {name: cpu_seconds(peer, 5) for name, peer in peers.items()}
    compare(task, cpu_seconds(lambda: read_matrix(path), 5), seconds)


def process_seconds(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def tables(folder):
    path = folder / "table.csv"
    (folder / "study.yaml").write_text(STUDY)
    for shape in [(100, 100), (300, 3000), (1000, 20_000)][: 2 if "--small" in sys.argv else 3]:
        features(*shape).to_csv(path, index=False)
        time_table(f"csv {shape}", path)
        ours = process_seconds("-m", "scan2marker", "check", folder / "study.yaml")
        peer = process_seconds("-c", f"import pandas; pandas.read_csv({str(path)!r})")
        compare(f"check {shape}, as a process", ours, {"importing pandas and reading": peer})
    for task, gaps, options in (
        ("6 digits", 0, {"float_format": "%.6g"}),
        ("2% missing", 0.02, {}),
        ("quoted text, as R writes", 0, {"quoting": 2}),
    ):
        features(300, 3000, gaps).to_csv(path, index=False, **options)
        time_table(f"csv (300, 3000), {task}", path)
    features(300, 3000).to_csv(path, index=False, sep=";", decimal=",")
    time_table("csv (300, 3000), decimal commas", path, sep=";", decimal=",")
    for shape in [(100, 100), (200, 1000)]:
        features(*shape).to_excel(folder / "table.xlsx", index=False)
        time_table(f"xlsx {shape}", folder / "table.xlsx")
    for real in sorted((DATA / "radmlbench").glob("*.gz")):
        time_table(real.name, real, ["ID"])


def matrices(folder):
    path = folder / "matrix.txt"
    for shape in [(90, 90), (1000, 1000), (240, 22), (1200, 400)]:
        for form, delimiter in (("%.18e", " "), ("%.6f", ","), ("%12.6f", None)):
            np.savetxt(path, rng.normal(size=shape), fmt=form, delimiter=delimiter or " ")
            time_matrix(f"matrix {shape}, {form}", path, delimiter)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tables(Path(scratch))
        matrices(Path(scratch))
