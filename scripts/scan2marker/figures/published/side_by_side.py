"""A paper's protocol beside its shuffled twin and the nested estimate."""

import numpy as np
from matplotlib.figure import Figure

from scan2marker.figures.published.sheets import Sheets, numbers, split_by
from scan2marker.figures.style import BLUE, GREY, GUIDE, ORANGE, panels, shared_legend, shortened
from scan2marker.io.saved_analysis import CHANCE, METRIC_NAMES

PROTOCOLS = {
    "published": ("Published protocol", ORANGE, "s"),
    "shuffled": ("The same on shuffled outcomes", GREY, "x"),
    "nested": ("Nested validation", BLUE, "o"),
}


def side_by_side(sheets: Sheets) -> Figure:
    metrics = split_by(sheets.rows("side_by_side"), "metric")
    count = max(map(len, metrics.values()))
    figure, axes = panels(len(metrics), 1.2 + 0.42 * count, width=3.3, sharey=True)
    for ax, (metric, rows) in zip(axes, metrics.items(), strict=True):
        for place, (name, (label, colour, marker)) in enumerate(PROTOCOLS.items()):
            y = np.arange(len(rows)) + 0.25 * (place - 1)
            low, high = numbers(rows, f"{name}_low"), numbers(rows, f"{name}_high")
            ax.hlines(y, low, high, color=colour, linewidth=1)
            ax.plot(numbers(rows, name), y, marker, color=colour, markersize=4, label=label)
        if metric in CHANCE:
            ax.axvline(CHANCE[metric], **GUIDE)
        names = [f"{shortened(row['features'], 28)}\n{row['model']}" for row in rows]
        ax.set_yticks(range(len(rows)), names)
        ax.set(xlabel=METRIC_NAMES[metric], ylim=(count - 0.5, -0.5))
    shared_legend(figure)
    return figure
