"""An analysis's result in plain words."""

from collections import defaultdict
from math import inf, isnan

from scan2marker.errors import some
from scan2marker.io.results import Row
from scan2marker.io.saved_analysis import (
    CHANCE,
    METRIC_NAMES,
    SavedAnalysis,
    key_of,
    pipeline_name,
    with_interval,
)

_BASELINES = {
    "covariates": ("The covariates alone", "adding imaging"),
    "all_features": ("All features with ridge", "this pipeline"),
}
_BESIDE_PUBLISHED = {"published_shuffled": "on shuffled outcomes", "nested": "nested,"}


def question(analysis: SavedAnalysis) -> str:
    classes, outcome = analysis.about["classes"], analysis.about["outcome"]
    if len(classes) > 2:
        return f"Predicting {outcome}: {', '.join(classes[:-1])} or {classes[-1]}"
    if classes:
        # A code such as 1 says nothing without its column.
        column = "" if any(map(str.isalpha, classes[-1])) else f"{outcome} "
        return f"Telling {column}{classes[-1]} from {classes[0]}"
    event = analysis.about["event"]
    return f"Predicting {outcome}" + (f", and from it {event}" if event else "")


def conclusion(analysis: SavedAnalysis) -> str:
    """Whether the model works, and whether the images add to the covariates."""
    outcome, event = analysis.about["outcome"], analysis.about["event"]
    metric = analysis.best["metric"]
    if _beats_chance(analysis):
        covariates = _beside_covariates(analysis, metric)
        return f"The model predicts {outcome} better than chance{covariates}."
    text = f"The model is not shown to predict {outcome} better than chance"
    if any(_is_above(analysis.estimate(key, "training", metric)) for key in analysis.rivals()):
        text += ", although a baseline is"
    if event and _is_above(analysis.estimate(analysis.lead, "training", "roc_auc")):
        text += f". For {event} it does better than chance{_beside_covariates(analysis, 'roc_auc')}"
    return f"{text}."


def verdict(analysis: SavedAnalysis) -> str:
    """The nested estimate, allowing for the choice of the best pipeline."""
    best, name = analysis.best, analysis.metric_name(analysis.best["metric"])
    row = analysis.estimate(analysis.lead, "training", best["metric"])
    if row is None or isnan(row["value"]):
        return f"The {name} is undefined, because no fold holds enough of each outcome."
    text = f"Nested {name} {with_interval(row)} in {row['n']:.0f} rows, with {pipeline_name(best)}."
    if best["pipelines"] > 1:
        text += (
            f" That is the best of {best['pipelines']:.0f} pipelines; corrected for the choice, "
            f"it is {with_interval(best, 'corrected')}."
        )
    # Where there was a choice, both intervals must be above chance.
    interval = "The"
    if best["pipelines"] > 1 and _is_above(row) != _is_above(best):
        interval = "The corrected" if _is_above(row) else "The uncorrected"
    sense = "is above" if _beats_chance(analysis) else "does not rule out"
    return f"{text} {interval} 95% interval {sense} chance ({CHANCE[best['metric']]:g})."


def evidence(analysis: SavedAnalysis) -> list[str]:
    """The event, the permutation test, external cohorts, baselines and who was left out."""
    lead, metric, lines = analysis.lead, analysis.best["metric"], []
    if analysis.about["event"]:
        area = with_interval(analysis.estimate(lead, "training", "roc_auc"))
        lines.append(
            f"For {analysis.about['event']}: nested {analysis.metric_name('roc_auc')} {area}."
        )
    if count := len(analysis.rows("tables/permutations", **lead)):
        p = (analysis.estimate(lead, "training", metric) or {})["p_value"]
        lines.append(
            f"Against {count} permutations of the scans, p = {p:.2g}{_family_p(analysis)}."
        )
    lines += external(analysis) + baselines(analysis)
    stability = analysis.rows(
        "tables/stability", features=lead["features"], selector=lead["selector"]
    )
    for row in (row for row in stability if row["empty_folds"] != "0"):
        lines.append(f"Nothing was selected in {row['empty_folds']} of {row['folds']} folds.")
    return list(filter(None, [*lines, left_out(analysis), *_published(analysis)]))


def external(analysis: SavedAnalysis) -> list[str]:
    lines = []
    for cohort in analysis.about["external"]:
        found = (analysis.estimate(analysis.lead, cohort, name) for name in analysis.headlines)
        rows = list(filter(None, found))
        parts = [f"{analysis.metric_name(row['metric'])} {with_interval(row)}" for row in rows]
        size = f", {max(row['n'] for row in rows):.0f} rows" if rows else ""
        lines.append(f"External cohort {cohort}{size}: {'; '.join(parts) or 'no estimate'}.")
    return lines


def baselines(analysis: SavedAnalysis) -> list[str]:
    lines, metric = [], analysis.best["metric"]
    for key in analysis.rivals():
        baseline = "covariates" if key["features"] == "baseline.covariates" else "all_features"
        for row in _comparisons(analysis, baseline, metric):
            rival, what = _BASELINES[baseline]
            sense = "does better" if row["ci_low"] > 0 else "is not shown to do better"
            sense = "does worse" if row["ci_high"] < 0 else sense
            lines.append(
                f"{rival} reach {with_interval(analysis.estimate(key, 'training', metric))}; "
                f"{what} {sense}: the difference is {with_interval(row, 'difference')}."
            )
    return lines


def left_out(analysis: SavedAnalysis) -> str:
    people = defaultdict(list)
    for row in (rows := analysis.rows("tables/left_out")):
        people[row["reason"].split(" (")[0]].append(row["participant_id"])
    commonest = sorted(people.items(), key=lambda pair: -len(pair[1]))
    reasons = [f"{reason} ({some(ids, 3)})" for reason, ids in commonest]
    return f"{len(rows)} left out: {some(reasons, 3)}." * bool(rows)


def _published(analysis: SavedAnalysis) -> list[str]:
    """The paper's own protocol, at its best pipeline, beside what it gives on shuffled outcomes."""
    if not analysis.about["published"]:
        return []
    metric = analysis.about["published"]["metrics"][0]
    rows = analysis.rows("performance", protocol="published", cohort="training", metric=metric)
    name, lines = METRIC_NAMES[metric] if metric in CHANCE else metric.replace("_", " "), []
    for top in sorted(rows, key=lambda row: -row["value"])[:1]:
        same = key_of(top) | {"cohort": "training", "metric": metric}
        others = [
            f"{words} it gives {with_interval(row)}"
            for protocol, words in _BESIDE_PUBLISHED.items()
            for row in analysis.rows("performance", protocol=protocol, **same)
        ]
        lines.append(
            f"The paper's protocol selects on all rows, and so flatters. Its best "
            f"{name}, with {pipeline_name(top)}, is "
            f"{'; '.join([with_interval(top), *others])}."
        )
    return lines


def _beats_chance(analysis: SavedAnalysis) -> bool:
    best = analysis.best
    row = analysis.estimate(analysis.lead, "training", best["metric"])
    return _is_above(row) and (best["pipelines"] == 1 or _is_above(best))


def _is_above(row: Row | None) -> bool:
    return row is not None and row["ci_low"] > CHANCE[row["metric"]]


def _beside_covariates(analysis: SavedAnalysis, metric: str) -> str:
    senses = (
        "and better" if row["ci_low"] > 0 else "but is not shown to do better"
        for row in _comparisons(analysis, "covariates", metric)
    )
    return "".join(f", {sense} than the covariates alone" for sense in senses)


def _comparisons(analysis: SavedAnalysis, baseline: str, metric: str) -> list[Row]:
    wanted = {"cohort": "training", "metric": metric, "baseline": baseline}
    return analysis.rows("tables/comparisons", **analysis.lead, **wanted)


def _family_p(analysis: SavedAnalysis) -> str:
    """All pipelines share their permutations, so each one's best gives a p for the winner."""
    if analysis.best["pipelines"] == 1:
        return ""
    best: dict[str, float] = {}
    for row in analysis.rows("tables/permutations"):
        best[row["permutation"]] = max(row["value"], best.get(row["permutation"], -inf))
    beaten = sum(value >= analysis.best["uncorrected"] - 1e-12 for value in best.values())
    return f", and {(beaten + 1) / (len(best) + 1):.2g} allowing for the choice of pipeline"
