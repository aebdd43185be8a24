"""Redraw every figure and the report of a finished study, and say what each job took.

python benchmarks/report.py STUDY.yaml    in the folder from which the study was run
python benchmarks/report.py large         48 pipelines on 1,000 simulated people, run first here
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from scan2marker.workflow.plan import make_plan


def large_study():
    rng, ids = np.random.default_rng(0), pd.RangeIndex(1000, name="participant_id")
    table = pd.DataFrame(rng.normal(size=(1000, 160)), ids).add_prefix("f")
    table["ill"] = (table["f0"] + rng.normal(size=1000) > 0) * 1
    table["hospital"] = rng.choice(list("ABCDE"), 1000)
    table.to_csv("large.csv")
    inputs = {
        f"set{k}": {"kind": "table", "path": "large.csv", "columns": list(table)[k:160:8]}
        for k in range(8)
    }
    analysis = {
        "outcome": {"column": "ill", "positive": 1},
        "features": list(inputs),
        "selectors": ["none", "correlation", "point_biserial"],
        "models": ["ridge", "lda"],
        "external": {"away": {"hospital": "E"}},
    }
    study = {"name": "large", "participants": "large.csv", "inputs": inputs}
    Path("large.yaml").write_text(yaml.safe_dump(study | {"analyses": {"main": analysis}}))
    run("large.yaml")
    return "large.yaml"


def run(*arguments):
    command = [sys.executable, "-P", "-m", "scan2marker", *arguments, "--cores", "1"]
    subprocess.run(command, check=True, capture_output=True)


study = large_study() if sys.argv[1] == "large" else sys.argv[1]
results = Path(make_plan(Path(study))["output"])
figures = list(results.glob("analyses/*/figures/**/*.*"))
for path in [*figures, results / "report.html"]:
    path.unlink()
before = {log: log.stat().st_mtime_ns for log in results.glob("logs/**/*.log")}
run(study, "figures", "report")

print(
    f"{len(figures)} files; report.html has {(results / 'report.html').stat().st_size / 1e6:.1f} MB"
)
for log in sorted(results.glob("logs/**/*.log")):
    if before.get(log) != log.stat().st_mtime_ns:
        print(f"{log.relative_to(results / 'logs')}: {log.read_text().split('Took ')[-1].strip()}")
