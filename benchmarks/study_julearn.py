"""Whole nested studies beside julearn, as whole processes on all cores, from a table on disk.

python benchmarks/study_julearn.py PYTHON_WITH_JULEARN [filter papers]
"""

from timing import DATA, process_seconds  # isort: skip

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from selection_data import planted_edges

HOME = Path(__file__).resolve().parents[1]
MODELS = {"fixed": {"svm_linear": {"cost": 1}}}


def tables():
    real = pd.read_csv(DATA / "radmlbench" / "Head-Neck-PET-CT.gz", index_col="ID")
    yield "Head and neck, 91 x 210", real.rename(columns={"Target": "group"})
    for people, regions in (200, 100), (1000, 200):
        problem = planted_edges(0.6, 7, people, regions)[0]
        table = pd.DataFrame(problem.x.round(5)).add_prefix("edge").assign(group=problem.y * 1)
        yield f"Simulated, {people} x {problem.x.shape[1]}", table.astype({"group": int})


def ours(folder, selector, model):
    analysis = {"outcome": {"column": "group", "positive": 1}, "features": "table"}
    analysis |= {"selectors": selector, "models": [MODELS.get(model, model)]}
    study = {"name": "s", "participants": "table.csv", "analyses": {"a": analysis}}
    study["inputs"] = {"table": {"kind": "table", "path": "table.csv"}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    shutil.rmtree(folder / "results", ignore_errors=True)
    clock, cpu, _ = process_seconds([sys.executable, "-m", "scan2marker", "study.yaml"], folder)
    results = pd.read_csv(folder / "results/s/analyses/a/performance.tsv", sep="\t")
    return clock, cpu, results.query("role == 'pipeline' and metric == 'roc_auc'").value.item()


def peer(folder, selector, model, style, repeats):
    """With one repeat, the time is scaled to five: 26 fits for 6, and start-up only once."""
    script = [sys.argv[1], HOME / "benchmarks" / "study_julearn_peer.py", "table.csv"]
    paths = {"PYTHONPATH": f"{HOME / 'scripts'}:{HOME / 'tests'}"}
    runs = [
        process_seconds([*script, selector, model, style, str(repeats), str(jobs)], folder, paths)
        for jobs in ((1, os.cpu_count()) if repeats == 5 else (os.cpu_count(),))
    ]
    clock, cpu, printed = min(runs)
    if repeats == 1:
        start = process_seconds([*script, "correlation", "fixed", style, "1", "2"], folder, paths)
        clock, cpu = (a + (b - a) * 26 / 6 for a, b in zip(start, (clock, cpu), strict=False))
    return clock, cpu, float(printed)


def compare(folder, selector, model, styles, repeats=5):
    clock, cpu, area = ours(folder, selector, model)
    print(f"  {selector}, {model}: {clock:.1f} s, {cpu:.1f} CPU s, AUC {area:.2f}")
    for style in styles:
        theirs = peer(folder, selector, model, style, repeats)
        ratios = f"{theirs[0] / clock:.1f} times by the clock, {theirs[1] / cpu:.1f} in CPU"
        print(f"    julearn, {style}: {theirs[0]:.1f} s, {ratios}, AUC {theirs[2]:.2f}", flush=True)


if __name__ == "__main__":
    parts = sys.argv[2:] or ["filter", "papers"]
    with tempfile.TemporaryDirectory() as scratch:
        for title, table in tables():
            print(title)
            table.to_csv(Path(scratch, "table.csv"), index_label="participant_id")
            if "filter" in parts:
                for model in ("svm_linear", "svm_rbf", "fixed"):
                    compare(Path(scratch), "correlation", model, ["same", "manual"])
            if "papers" in parts and len(table) < 1000:
                for selector in ("cars", "lasso"):
                    compare(Path(scratch), selector, "svm_linear", ["same"], 1)
