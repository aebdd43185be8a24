"""Song et al. 2018: the model, in figures 3 to 5 and 7 and the appendices."""

import numpy as np
from matplotlib.figure import Figure

from scan2marker.figures.brain import network_figure
from scan2marker.figures.curves import UNIT
from scan2marker.figures.published.sheets import Sheets, network, number, numbers, split_by
from scan2marker.figures.published.song_people import (
    agreement,
    baseline,
    motion,
    sides,
    subscores,
    tsnr,
    volumes,
)
from scan2marker.figures.style import BLUE, GUIDE, LIGHT, ORANGE, colour_legend, panels, shortened
from scan2marker.io.saved_analysis import with_interval

__all__ = ["agreement", "baseline", "motion", "subscores", "tsnr", "volumes"]

MOST_FEATURES = 25


def screening(sheets: Sheets) -> Figure:
    label = shortened(f"r with {sheets.about['outcome']}")
    return network_figure(sheets.atlas()[0], None, *network(sheets.rows("screening"), "r"), label)


def model_features(sheets: Sheets) -> Figure:
    features = network(sheets.rows("model_features"), "coefficient")
    return network_figure(*sheets.atlas(), *features, "Coefficient")


def importance(sheets: Sheets) -> Figure:
    rows = sorted(sheets.rows("formula")[:-1], key=lambda row: -number(row, "smc_f"))
    rows = rows[:MOST_FEATURES]
    figure, axes = panels(2, 1.1 + 0.16 * len(rows), width=3.3, sharey=True)
    colours = [BLUE if row["kind"] == "imaging" else ORANGE for row in rows]
    labels = {"coefficient": "Coefficient, per SD", "smc_f": "sMC F"}
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        ax.barh(range(len(rows)), numbers(rows, column), color=colours)
        ax.set_yticks(range(len(rows)), [shortened(row["predictor"]) for row in rows], size="small")
        ax.set(xlabel=label, ylim=(len(rows) - 0.4, -0.6))
    colour_legend(figure, {"Imaging": BLUE, "Clinical": ORANGE})
    return figure


def roc(sheets: Sheets) -> Figure:
    figure, [ax] = panels(1, 3.1)
    rows, [cut] = sheets.rows("roc"), sheets.rows("cutoffs", used="true")
    area = {column: number(rows[0], column) for column in ("roc_auc", "ci_low", "ci_high")}
    x, y = numbers(rows, "false_positive_rate"), numbers(rows, "true_positive_rate")
    ax.plot([0, 1], [0, 1], **GUIDE)
    ax.plot([0, *x], [0, *y], color=BLUE, label=f"Apparent AUC {with_interval(area, 'roc_auc')}")
    star = 1 - number(cut, "specificity"), number(cut, "sensitivity")
    ax.plot(*star, "*", color=ORANGE, markersize=11, label=f"Cut-off {number(cut, 'cutoff'):.3g}")
    ax.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=UNIT, ylim=UNIT, aspect=1)
    ax.legend(loc="lower right")
    return figure


def bands(sheets: Sheets) -> Figure:
    figure, axes = panels(2, 2.4, sharey=True)
    rows = sheets.rows("bands")
    names = [f"{number(r, 'from'):.3g} to {number(r, 'to'):.3g}".replace("-", "−") for r in rows]
    events, total, y = numbers(rows, "with_event"), numbers(rows, "n"), range(len(rows))
    for ax, label, unit in zip(axes, ("Rows", "Share"), (1, np.maximum(total, 1)), strict=True):
        ax.barh(y, events / unit, color=ORANGE)
        ax.barh(y, (total - events) / unit, left=events / unit, color=BLUE)
        ax.set_xlabel(label)
    axes[0].set_yticks(y, names)
    axes[0].set_ylabel("Score")
    colour_legend(figure, dict(zip(sides(sheets), (BLUE, ORANGE), strict=True)))
    return figure


def subgroups(sheets: Sheets) -> Figure:
    rows = [row for row in sheets.rows("cohorts", protocol="published") if "/" in row["cohort"]]
    rows.sort(key=lambda row: row["cohort"].partition("/")[0])
    figure, [ax] = panels(1, 1 + 0.3 * len(rows), width=4.2)
    for shift, metric, colour in ((-0.2, "sensitivity", ORANGE), (0.2, "specificity", BLUE)):
        y = np.arange(len(rows)) + shift
        values = numbers(rows, metric)
        bars = ax.barh(y, np.nan_to_num(values), 0.38, color=colour, label=metric.capitalize())
        labels = [f"{value:.2f}".replace("nan", "n/a") for value in values]
        ax.bar_label(bars, labels, padding=2, size="x-small")
    names = [f"{shortened(row['cohort'].replace('/', ', '))} (n = {row['n']})" for row in rows]
    ax.set_yticks(range(len(rows)), names)
    ax.set(xlim=(0, 1.1), ylim=(len(rows) - 0.4, -0.6))
    figure.legend(loc="outside lower right", ncols=2)
    return figure


def bootstrap_frequency(sheets: Sheets) -> Figure:
    rows = sheets.rows("bootstrap_frequency")[:MOST_FEATURES]
    figure, [ax] = panels(1, 1.1 + 0.14 * len(rows), width=4.8)
    colours = [BLUE if row["in_model"] == "true" else LIGHT for row in rows]
    ax.barh(range(len(rows)), numbers(rows, "frequency"), color=colours)
    ax.set_yticks(range(len(rows)), [shortened(row["feature"]) for row in rows], size="small")
    ax.set(xlabel="Share of the bootstraps", xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6))
    colour_legend(figure, {"In the model": BLUE, "Not in it": LIGHT})
    return figure


def domain_draws(sheets: Sheets) -> Figure:
    cohorts = split_by(sheets.rows("domain_draws"), "cohort")
    figure, axes = panels(len(cohorts), 2.5, sharey=True)
    for ax, (cohort, rows) in zip(axes, cohorts.items(), strict=True):
        domains = split_by(rows, "domain")
        samples = [numbers(each, "accuracy") for each in domains.values()]
        ax.boxplot(
            samples, tick_labels=list(domains), sym=".", medianprops={"color": BLUE, "lw": 2}
        )
        ax.set_title(shortened(cohort, 32))
    axes[0].set_ylabel("Accuracy")
    return figure
