"""Whole nested studies beside julearn, as whole processes on all cores, from a table on disk.

python benchmarks/study_julearn.py PYTHON_WITH_JULEARN [filter papers] [ROWS]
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
THREADS = {"OPENBLAS_NUM_THREADS": str(os.cpu_count())}
VALIDATE = """
import pandas, scan2marker
table = pandas.read_csv("table.csv", index_col="participant_id")
print(scan2marker.validate(table.drop(columns="group"), table.group, **{}))
"""


def tables():
    real = pd.read_csv(DATA / "radmlbench" / "Head-Neck-PET-CT.gz", index_col="ID")
    yield "Head and neck, 91 x 210", real.rename(columns={"Target": "group"})
    for people, regions in (200, 100), (1000, 200):
        problem = planted_edges(0.6, 7, people, regions)[0]
        table = pd.DataFrame(problem.x.round(5)).add_prefix("edge").assign(group=problem.y * 1)
        yield f"Simulated, {people} x {problem.x.shape[1]}", table.astype({"group": int})


def ours(folder, selector, model):
    """Seconds by the clock of the workflow and of `validate`, and the AUC."""
    methods = {"selectors": selector, "models": [MODELS.get(model, model)]}
    analysis = {"outcome": {"column": "group", "positive": 1}, "features": "table"} | methods
    study = {"name": "s", "participants": "table.csv", "analyses": {"a": analysis}}
    study["inputs"] = {"table": {"kind": "table", "path": "table.csv"}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    shutil.rmtree(folder / "results", ignore_errors=True)
    workflow = process_seconds([sys.executable, "-m", "scan2marker", "study.yaml"], folder)[0]
    python = process_seconds([sys.executable, "-c", VALIDATE.format(methods)], folder, THREADS)[0]
    results = pd.read_csv(folder / "results/s/analyses/a/performance.tsv", sep="\t")
    area = results.query("role == 'pipeline' and metric == 'roc_auc'").value.item()
    return workflow, python, area


def peer(folder, selector, model, style, is_scaled):
    """In one process or on every core, whichever is quicker. A slow study is timed over one
    repeat, and all but its start is scaled from 6 fits to 26."""

    def run(repeats, jobs):
        script = [sys.argv[1], HOME / "benchmarks" / "study_julearn_peer.py", "table.csv"]
        paths = {"PYTHONPATH": f"{HOME / 'scripts'}:{HOME / 'tests'}"}
        command = [*script, selector, model, style, str(repeats), str(jobs)]
        return process_seconds(command, folder, paths)[::2]

    if not is_scaled:
        return min(run(5, 1), run(5, os.cpu_count()))
    start, (seconds, area) = run(0, os.cpu_count())[0], run(1, os.cpu_count())
    return start + (seconds - start) * 26 / 6, area


def compare(folder, selector, model, styles, is_scaled):
    workflow, python, area = ours(folder, selector, model)
    print(f"  {selector}, {model}: {workflow:.1f} s, in Python {python:.1f} s, AUC {area:.2f}")
    for style in styles:
        seconds, area = peer(folder, selector, model, style, is_scaled)
        ratios = f"{seconds / workflow:.1f} and {seconds / python:.1f} times"
        print(f"    julearn, {style}: {seconds:.1f} s, {ratios}, AUC {float(area):.2f}", flush=True)


if __name__ == "__main__":
    parts = {"filter", "papers"}.intersection(sys.argv) or {"filter", "papers"}
    sizes = [int(word) for word in sys.argv[2:] if word.isdigit()]
    with tempfile.TemporaryDirectory() as scratch:
        for title, table in tables():
            if sizes and len(table) not in sizes:
                continue
            print(title)
            folder, is_large = Path(scratch), len(table) == 1000
            table.to_csv(folder / "table.csv", index_label="participant_id")
            if len(table) < 100:
                for selector in ("correlation", "cars", "lasso"):
                    ours(folder, selector, "svm_linear")  # compiles
                ours(folder, "correlation", "fixed")
            for model in ("svm_linear", "svm_rbf", "fixed") if "filter" in parts else ():
                compare(folder, "correlation", model, ["manual", "same"], is_large)
            for selector in ("cars", "lasso") if "papers" in parts and not is_large else ():
                compare(folder, selector, "svm_linear", ["same"], selector == "lasso")
