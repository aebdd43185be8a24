"""ROC, calibration and decision curves of the lead pipeline, in a panel for each cohort."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scan2marker.figures.style import (
    BLUE,
    GREY,
    GUIDE,
    PALETTE,
    panels,
    shared_legend,
    shortened,
    wrapped,
)
from scan2marker.io.results import Row
from scan2marker.io.saved_analysis import SavedAnalysis, cohort_name, pipeline_name, with_interval

LINES = ("-", "--", ":")
UNIT = (-0.02, 1.02)
# A curve below the diagonal passes behind it.
LEGEND: Row = {"title_fontsize": "small", "loc": 4, "frameon": True, "edgecolor": "none"}


def roc(analysis: SavedAnalysis) -> Figure:
    figure, axes = _cohort_panels(analysis)
    for ax, cohort in zip(axes, analysis.cohorts, strict=True):
        ax.plot([0, 1], [0, 1], **GUIDE)
        handles, areas = [], []
        for key, rows, style in _lines(analysis, "tables/roc", cohort):
            x, y = _columns(rows, "false_positive_rate", "true_positive_rate")
            handles += ax.plot([0, *x], [0, *y], **style)
            areas.append(with_interval(analysis.estimate(key, cohort, "roc_auc")))
        if handles:
            ax.legend(handles, areas, title="AUC (95% interval)", **LEGEND)
        ax.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=UNIT, ylim=UNIT, aspect=1)
    shared_legend(figure, min(len(axes), 3))
    return figure


def calibration(analysis: SavedAnalysis) -> Figure:
    figure, axes = _cohort_panels(analysis, height=2.6)
    for ax, cohort in zip(axes, analysis.cohorts, strict=True):
        ax.plot([0, 1], [0, 1], **GUIDE)
        rows = analysis.rows("tables/calibration", **analysis.lead, cohort=cohort)
        predicted, observed, low, high = _columns(
            rows, "predicted", "observed", "ci_low", "ci_high"
        )
        ax.vlines(predicted, low, high, color=BLUE, linewidth=0.8)
        ax.plot(predicted, observed, "o-", color=BLUE, markersize=4)
        ax.set(
            xlabel="Predicted probability", ylabel="Observed share", xlim=UNIT, ylim=UNIT, aspect=1
        )
    return figure


def decision(analysis: SavedAnalysis) -> Figure:
    figure, axes = _cohort_panels(analysis)
    for ax, cohort in zip(axes, analysis.cohorts, strict=True):
        ax.axhline(0, color="black", linewidth=0.8, label="Act on nobody")
        for index, (_, rows, style) in enumerate(_lines(analysis, "tables/decision", cohort)):
            threshold, benefit, everybody = _columns(rows, "threshold", "net_benefit", "treat_all")
            if index == 0:
                ax.plot(threshold, everybody, color=GREY, linewidth=0.8, label="Act on everybody")
                top = max(everybody.max(), 0.05)
                ax.set_ylim(-0.25 * top, 1.1 * top)
            ax.plot(threshold, benefit, **style)
        ax.set(xlabel="Threshold probability", ylabel="Net benefit", xlim=(0, 1))
    shared_legend(figure, min(len(axes), 3))
    return figure


def _cohort_panels(analysis: SavedAnalysis, height: float = 3.1) -> tuple[Figure, list[Axes]]:
    count = len(analysis.cohorts)
    figure, axes = panels(count, height + {1: 0.6, 2: 0.2}.get(count, -0.3))
    for ax, cohort in zip(axes, analysis.cohorts, strict=True):
        ax.set_title(shortened(cohort_name(cohort), 32))
    return figure, axes


def _lines(
    analysis: SavedAnalysis, table: str, cohort: str
) -> Iterator[tuple[dict[str, str], list[Row], Row]]:
    for index, key in enumerate([analysis.lead, *analysis.rivals()]):
        if rows := analysis.rows(table, **key, cohort=cohort):
            style = {"color": PALETTE[index], "linestyle": LINES[index], "zorder": 5 - index}
            yield key, rows, style | {"label": wrapped(pipeline_name(key))}


def _columns(rows: list[Row], *names: str) -> list[np.ndarray]:
    return [np.array([float(row[name]) for row in rows]) for name in names]
