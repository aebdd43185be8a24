"""An analysis's saved tables, which are all that figures and the report read."""

from functools import cached_property
from math import inf, isnan
from pathlib import Path
from typing import Any

from scan2marker.io.results import Row, read_rows

NUMERIC = (
    *("value", "ci_low", "ci_high", "p_value", "n", "score", "probability", "frequency"),
    *("false_positive_rate", "true_positive_rate", "threshold", "net_benefit", "treat_all"),
    *("difference", "uncorrected", "corrected", "pipelines", "stability", "mean_size"),
)
METRIC_NAMES = {
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "no_information_rate": "No-information rate",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "brier": "Brier score",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
}
CHANCE = {"roc_auc": 0.5, "r2": 0.0}
BASELINE_NAMES = {"baseline.base_rate": "Base rate", "baseline.covariates": "Covariates alone"}

Key = dict[str, str]
PIPELINE = ("features", "selector", "model")
"""The first columns of every table that has all three."""


class SavedAnalysis:
    def __init__(self, folder: Path, about: dict[str, Any]) -> None:
        """`about` has the `outcome`, `classes`, `event`, `site` and `external` cohorts."""
        self.folder, self.about = folder, about
        self._tables: dict[tuple[str, ...], list[Row]] = {}

    def rows(self, table: str, **wanted: str) -> list[Row]:
        """The published protocols are left out, unless `protocol` asks for one."""
        # Predictions run to millions of rows, of which one pipeline's are shown.
        pipeline = [wanted[name] for name in PIPELINE] if "model" in wanted else []
        if (part := (table, *pipeline)) not in self._tables:
            self._tables[part] = read_rows(self.folder / f"{table}.tsv", NUMERIC, pipeline)
        found = [row for row in self._tables[part] if wanted.items() <= row.items()]
        if "protocol" in wanted:
            return found
        return [row for row in found if not row.get("protocol", "").startswith("published")]

    def estimate(self, key: Key, cohort: str, metric: str) -> Row | None:
        return self._estimates.get((*(key[name] for name in PIPELINE), cohort, metric))

    @cached_property
    def _estimates(self) -> dict[tuple[str, ...], Row]:
        columns = (*PIPELINE, "cohort", "metric")
        return {tuple(row[name] for name in columns): row for row in self.rows("performance")}

    @cached_property
    def best(self) -> Row:
        return self.rows("tables/best")[0]

    @property
    def lead(self) -> Key:
        """The pipeline with the best nested estimate."""
        return key_of(self.best)

    @property
    def headlines(self) -> list[str]:
        return [self.best["metric"], *["roc_auc"] * bool(self.about["event"])]

    @property
    def cohorts(self) -> list[str]:
        return ["training", *self.about["external"]]

    def pipelines(self, **wanted: str) -> list[Key]:
        found = self.rows("performance", cohort="training", metric=self.best["metric"], **wanted)
        return [key_of(row) for row in found if row["protocol"] == "nested"]

    def merit(self, key: Key) -> tuple[bool, float]:
        """Sorts pipelines by their nested estimate, with the lead last."""
        row = self.estimate(key, "training", self.best["metric"])
        return key == self.lead, row["value"] if row and not isnan(row["value"]) else -inf

    def rivals(self) -> list[Key]:
        """The lead pipeline's baselines, apart from the base rate."""
        unselected = self.lead | {"selector": "none", "model": "ridge"}
        others = self.pipelines(features="baseline.covariates")
        return others + ([unselected] if unselected != self.lead else [])

    def metric_name(self, metric: str) -> str:
        within = " within sites" if self.about["site"] and metric in CHANCE else ""
        return METRIC_NAMES[metric] + within


def key_of(row: Row) -> Key:
    return {name: row[name] for name in PIPELINE}


def pipeline_name(key: Key) -> str:
    selector = "no selection" if key["selector"] == "none" else key["selector"]
    return BASELINE_NAMES.get(key["features"], f"{key['features']}, {selector}, {key['model']}")


def cohort_name(cohort: str) -> str:
    name, _, subgroup = cohort.partition("/")
    whole = "Nested validation" if name == "training" else f"External: {name}"
    return f"{whole}, {subgroup}" if subgroup else whole


def with_interval(row: Row | None, column: str = "value") -> str:
    if row is None or isnan(row[column]):
        return "n/a"
    low, high = row["ci_low"], row["ci_high"]
    text = f"{row[column]:.2f}" + ("" if isnan(low) else f" ({low:.2f} to {high:.2f})")
    return text.replace("-0.00", "0.00").replace("-", "−")
