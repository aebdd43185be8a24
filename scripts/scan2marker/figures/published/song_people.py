"""Song et al. 2018: the figures with a point for each person."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scan2marker.figures.published.sheets import Sheets, number, numbers, split_by
from scan2marker.figures.style import (
    BLUE,
    GREEN,
    GREY,
    GUIDE,
    ORANGE,
    panels,
    shared_legend,
    shortened,
)
from scan2marker.io.results import Row

# By the column `event`. Controls, and people with an unknown event, have none.
MARKS: dict[str, dict[str, Any]] = {
    "0": {"color": BLUE, "marker": "o", "markerfacecolor": "none"},
    "1": {"color": ORANGE, "marker": "^"},
    "n/a": {"color": GREEN, "marker": "s"},
}
POINTS: dict[str, Any] = {"linestyle": "none", "markersize": 3.5, "markeredgewidth": 0.7}


def sides(sheets: Sheets) -> list[str]:
    """The names of the rows without the event, and with it."""
    return [shortened(sheets.rows("people", event=code)[0]["group"]) for code in "01"]


def baseline(sheets: Sheets) -> Figure:
    cohorts = split_by([r for r in sheets.rows("people") if r["cohort"] != "n/a"], "cohort")
    figure, axes = panels(len(cohorts), 2.8, sharex=True, sharey=True)
    [cut] = sheets.rows("cutoffs", used="true")
    for ax, (cohort, rows) in zip(axes, cohorts.items(), strict=True):
        ax.axhline(number(cut, "cutoff"), color=GREY, linewidth=0.8, linestyle="--")
        _scatter(ax, rows, numbers(rows, "baseline"), numbers(rows, "score"))
        ax.set(title=shortened(cohort, 32), xlabel=shortened(sheets.about["baseline"], 32))
    axes[0].set_ylabel("Predicted score")
    shared_legend(figure)
    return figure


def agreement(sheets: Sheets) -> Figure:
    summaries = sheets.rows("agreement")
    figure, axes = panels(2 * max(len(summaries), 1), 2.6, across=2)
    for left, right, summary in zip(axes[::2], axes[1::2], summaries, strict=False):
        rows = sheets.rows("people", cohort=summary["cohort"])
        observed, predicted = numbers(rows, "observed"), numbers(rows, "predicted")
        left.axline((np.nanmean(observed),) * 2, slope=1, **GUIDE)
        _scatter(left, rows, observed, predicted)
        left.set(xlabel=shortened(f"Observed {sheets.about['outcome']}"), ylabel="Predicted")
        left.set_title(shortened(summary["cohort"], 32))
        _scatter(right, rows, (observed + predicted) / 2, predicted - observed)
        for name, style in (("bias", "-"), ("lower_limit", "--"), ("upper_limit", "--")):
            right.axhline(number(summary, name), color=GREY, linewidth=0.8, linestyle=style)
        right.set(xlabel="Mean of the two", ylabel="Predicted − observed")
        right.set_title("Bias and 95% limits")
    shared_legend(figure)
    return figure


def subscores(sheets: Sheets) -> Figure:
    return _strips(sheets, "subscore", "Imaging subscore")


def motion(sheets: Sheets) -> Figure:
    return _strips(sheets, "mean_fd", "Mean FD (mm)")


def volumes(sheets: Sheets) -> Figure:
    is_censored = "volumes_kept" in sheets.rows("people")[0]
    return _strips(sheets, "volumes_kept" if is_censored else "volumes", "Volumes used")


def tsnr(sheets: Sheets) -> Figure:
    figure, [ax] = panels(1, 3.0, width=3.4)
    rows = sheets.rows("people")
    x, y = numbers(rows, "tsnr"), numbers(rows, "subscore")
    _scatter(ax, rows, x, y)
    ax.set(xlabel="Temporal SNR", ylabel="Imaging subscore")
    if (known := np.isfinite(x)).sum() > 2 and np.ptp(x[known]) and np.ptp(y[known]):
        ax.set_title(f"r = {np.corrcoef(x[known], y[known])[0, 1]:.2f}".replace("-", "−"))
    shared_legend(figure)
    return figure


def _strips(sheets: Sheets, column: str, label: str) -> Figure:
    """A strip for each group, with its mean, in a panel for each scanner."""
    everybody = [row for row in sheets.rows("people") if row["group"] != "n/a"]
    scanners = split_by(everybody, "scanner")
    groups = list(split_by(sorted(everybody, key=lambda row: row["event"]), "group"))
    figure, axes = panels(len(scanners), 2.5, sharey=True)
    rng = np.random.default_rng(0)
    for ax, (scanner, rows) in zip(axes, scanners.items(), strict=True):
        places, y = np.array([groups.index(row["group"]) for row in rows]), numbers(rows, column)
        _scatter(ax, rows, places + rng.uniform(-0.22, 0.22, len(rows)), y)
        for place in np.unique(places[np.isfinite(y)]):
            ax.hlines(np.nanmean(y[places == place]), place - 0.32, place + 0.32, "black", zorder=3)
        ax.set_xticks(range(len(groups)), [shortened(group, 14) for group in groups], size="small")
        ax.set(
            title="" if scanner == "n/a" else shortened(scanner, 32), xlim=(-0.5, len(groups) - 0.5)
        )
    axes[0].set_ylabel(label)
    return figure


def _scatter(ax: Axes, rows: list[Row], x: np.ndarray, y: np.ndarray) -> None:
    for event, mark in MARKS.items():
        if own := [place for place, row in enumerate(rows) if row["event"] == event]:
            ax.plot(x[own], y[own], label=shortened(rows[own[0]]["group"]), **POINTS, **mark)
