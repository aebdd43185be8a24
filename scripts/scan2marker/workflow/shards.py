"""How the resampling of one feature set and selector is cut into jobs."""

from typing import Any

from scan2marker.job import span_range
from scan2marker.study.schema import Shards
from scan2marker.workflow import costs

# A baseline makes the outer fit alone, which is this share of a fold's time.
OUTER_SHARE = 0.4
# Folds are few, and one job for them all would leave a workstation's other cores idle.
FOLDS_SECONDS, FEWEST_FOLDS = 10, 5


def plan_shards(
    planned: dict[str, Any], selection: dict[str, Any], rows: int, width: int, chosen: Shards
) -> dict[str, Any]:
    """The shards, and about their seconds. Baselines alone are not permuted."""
    name, settings = selection["selector"]["name"], selection["selector"]["settings"]
    models = [selection["models"][label]["name"] for label in selection["asked"]]
    select = costs.selection_seconds(name, settings, rows, width)
    kept = width if name in ("none", "prevalence") else min(width, 50)
    fit = sum(costs.fit_seconds(model, rows, kept) for model in models)
    fit = fit or costs.fit_seconds("ridge", rows, kept) * OUTER_SHARE
    # Without the user's models, so that adding one keeps the selections.
    each = select + costs.fit_seconds("svm_rbf", rows, kept)
    inner = 1 + planned["roster"]["validation"]["calibration_folds"]
    blocks = {"folds": (1 + planned["folds"] * planned["repeats"], inner)}
    for repeat in range(planned["repeats"] if models and planned["permutations"] else 0):
        blocks[f"permutations{repeat + 1}"] = (planned["permutations"], planned["folds"])
    shards = {}
    for block, (total, splits) in blocks.items():
        size = costs.shard_size(each * splits)
        if block == "folds":
            size = min(size, max(FEWEST_FOLDS, costs.shard_size(each * splits, FOLDS_SECONDS)))
        for span in costs.ranges(total, chosen.size or size):
            count = splits * len(span_range(span))
            shards[f"{block}/{span}"] = {"select": count * select, "fit": count * fit}
    runs: list[str] = []
    if name == "genetic":
        size = chosen.runs or costs.shard_size(select * inner / settings["runs"])
        runs = costs.ranges(settings["runs"], size) if size < settings["runs"] else []
    return {"shards": shards, "runs": runs, "rows": rows, "width": width}
