"""The lead pipeline's predictions against what was observed."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from scan2marker.figures.style import BLUE, GUIDE, ORANGE, panels, shared_legend, shortened
from scan2marker.io.saved_analysis import SavedAnalysis, cohort_name, with_interval


def predicted_observed(analysis: SavedAnalysis) -> Figure:
    """A point for each row: its mean prediction over the repeats."""
    shown = {c: r for c in analysis.cohorts if (r := analysis.estimate(analysis.lead, c, "r2"))}
    figure, axes = panels(len(shown), 3.2, sharex=True, sharey=True)
    event, outcome = analysis.about["event"], shortened(analysis.about["outcome"], 24)
    marks: dict[str, tuple[str, str, str | None]] = {"n/a": (BLUE, "o", None)}
    if event:
        marks = {
            "1": (ORANGE, "^", event),
            "0": (BLUE, "o", "No event"),
            "n/a": ("grey", "x", None),
        }
    for ax, (cohort, fit) in zip(axes, shown.items(), strict=True):
        repeats = defaultdict(list)
        for row in analysis.rows("predictions", **analysis.lead, cohort=cohort):
            if row["observed"] != "n/a":
                who = row["observed_event"], row["participant_id"], row["lesion"]
                repeats[who].append((float(row["observed"]), float(row["predicted"])))
        for side, (colour, marker, label) in marks.items():
            if points := [
                np.mean(pairs, axis=0) for who, pairs in repeats.items() if who[0] == side
            ]:
                x, y = np.transpose(points)
                ax.plot(x, y, marker, color=colour, markersize=3.5, alpha=0.75, label=label)
        text = f"R² {with_interval(fit)}, n = {fit['n']:.0f}"
        ax.text(0.03, 0.98, text, transform=ax.transAxes, va="top", fontsize="small")
        ax.set(xlabel=f"Observed {outcome}", ylabel=f"Predicted {outcome}", box_aspect=1)
        ax.set_title(shortened(cohort_name(cohort), 32))
    low, high = np.sort([*axes[0].get_xlim(), *axes[0].get_ylim()])[[0, -1]]
    for ax in axes:
        ax.plot([low, high], [low, high], **GUIDE)
        ax.set(xlim=(low, high), ylim=(low, high + 0.06 * (high - low)))
    if event:
        shared_legend(figure)
    return figure


def confusion(analysis: SavedAnalysis) -> Figure:
    """Each row is shaded by the share of its class; counts are averaged over the repeats."""
    classes = analysis.about["classes"]
    figure, axes = panels(len(analysis.cohorts), 3.0)
    for ax, cohort in zip(axes, analysis.cohorts, strict=True):
        rows = analysis.rows("predictions", **analysis.lead, cohort=cohort)
        counts = np.zeros((len(classes), len(classes)))
        for row in rows:
            counts[classes.index(row["observed"]), classes.index(row["predicted"])] += 1
        counts /= len({row["repeat"] for row in rows})
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
        ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (y, x), count in np.ndenumerate(counts):
            colour = "white" if shares[y, x] > 0.6 else "black"
            ax.text(x, y, f"{round(count, 1):g}", ha="center", va="center", color=colour)
        labels = [shortened(name, 16) for name in classes]
        ax.set_xticks(range(len(classes)), labels, rotation=30, ha="right")
        ax.set_yticks(range(len(classes)), labels)
        ax.set(xlabel="Predicted", ylabel="Observed", title=shortened(cohort_name(cohort), 32))
    return figure
