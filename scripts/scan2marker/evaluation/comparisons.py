"""Pipelines against baselines, and against each other."""

import numpy as np

from scan2marker.evaluation.estimates import Scored, View, estimates
from scan2marker.evaluation.metrics import Results, headline
from scan2marker.io.results import Row


def paired_differences(view: View, pipeline: Scored, baseline: Scored) -> list[Row]:
    """On the same folds, or the same bootstraps of people."""
    design, rows = view.cohort.design, []
    ours, theirs = view.measured(pipeline), view.measured(baseline)
    for metric in [headline(design)] if design.event is None else [headline(design), "roc_auc"]:
        difference = float(ours.values[metric] - theirs.values[metric])
        if np.isfinite(difference):
            draws = ours.draws[metric] - theirs.draws[metric]
            low, high = view.interval(difference, draws)
            rows.append(
                {"metric": metric, "difference": difference, "ci_low": low, "ci_high": high}
            )
    return rows


def best_of(view: View, pipelines: list[Scored]) -> tuple[int, Row]:
    """The winner, and what choosing a winner is worth.

    Each fold chooses the pipeline that did best within its own training rows, and scores that one.
    Bootstrapping the choice on stored predictions (Tsamardinos 2018) removes only about half of
    the optimism, since a pipeline's luck in one sample is shared by all its rows.
    """
    design = view.cohort.design
    metric = headline(design)
    key = "score" if design.classes else "predicted"
    values = np.nan_to_num([view.measured(each).values[metric] for each in pipelines], nan=-np.inf)
    merits = np.nan_to_num([pipeline.merits[1:] for pipeline in pipelines], nan=-np.inf)
    winners, chosen = merits.argmax(axis=0).reshape(-1, design.folds), list[Results]()
    for repeat, folds in enumerate(view.folds):
        winner = np.zeros(len(design.y), dtype=int)
        winner[view.cohort.rows] = winners[repeat, folds]
        stacked = np.array([each.repeats[repeat][key] for each in pipelines])
        chosen.append({key: stacked[winner, np.arange(len(winner))]})
    row = next(row for row in estimates(view, Scored(chosen)) if row["metric"] == metric)
    best = int(values.argmax())
    return best, {
        "metric": metric,
        "pipelines": len(pipelines),
        "uncorrected": float(values[best]),
        "corrected": row["value"],
        "ci_low": row.get("ci_low"),
        "ci_high": row.get("ci_high"),
    }
