"""Every graph metric, selector and model through the workflow, on a small and a large study.

python benchmarks/every_feature.py [PEOPLE REGIONS]

Each figure is the CPU seconds in the jobs' own logs, imports included, for one repeat of 5 folds.
"""

from timing import process_seconds  # isort: skip

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from scan2marker.study.models import MODELS
from scan2marker.study.selectors import SELECTORS
from scan2marker.workflow.plan import GRAPH_METRICS
from workflow import OUTCOME, simulated

SIZES = [(40, 30), (400, 120)]


def study_of(folder, people, regions):
    common = {"outcome": OUTCOME, "features": "rest.edges", "validation": {"repeats": 1}}
    selectors = [name for name in SELECTORS if name != "custom"]
    analyses = {"selectors": common | {"selectors": selectors, "models": "ridge"}}
    for model in set(MODELS) - {"custom"}:
        analyses[model] = common | {"selectors": "none", "models": model}
    features = [f"rest.{metric}" for metric in GRAPH_METRICS]
    return simulated(folder, people, regions) | {"features": features, "analyses": analyses}


def step_of(log):
    """A metric, selector or model by name; any other rule only for the analysis of selectors."""
    rule, *rest = log.with_suffix("").parts
    if rule == "measure_graphs":
        return f"metric {rest[0]}"
    if rule in ("select_features", "run_replicates"):
        return f"selector {rest[2]}"
    if rest and rest[0] in MODELS:
        return f"model {rest[0]}" if rule == "fit_models" and rest[1] == "rest.edges" else None
    return rule


def measure(folder, people, regions):
    def command(*arguments):
        return process_seconds([sys.executable, "-m", "scan2marker", *arguments], folder)

    (folder / "study.yaml").write_text(yaml.safe_dump(study_of(folder, people, regions)))
    seconds = Counter({"--version": command("--version")[1]})
    _, seconds["check"], estimate = command("check", "study.yaml")
    seconds["the whole run"] = command("study.yaml")[1]
    seconds["nothing to do"] = command("study.yaml")[1]
    logs = folder / "results/s/logs"
    for log in sorted(logs.rglob("*.log")):
        if step := step_of(log.relative_to(logs)):
            seconds[step] += float(re.search(r"Took (\S+)", log.read_text())[1])
    model = "results/s/analyses/selectors/models/rest.edges__cars__ridge.json"
    new = yaml.safe_load((folder / "study.yaml").read_text()) | {"name": "new"}
    (folder / "new.yaml").write_text(yaml.safe_dump(new))
    seconds["predict"] = command("predict", model, "new.yaml")[1]
    print(f"{people} people, {regions} regions:", estimate.splitlines()[-2])
    print(*(f"    {step}: {value:.2f}" for step, value in sorted(seconds.items())), sep="\n")


if __name__ == "__main__":
    for size in [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), *size)
