"""Wutzl et al. 2019, figures 4 to 6 and the random regions."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scan2marker.figures.published.sheets import Sheets, number, numbers
from scan2marker.figures.style import BLUE, GREY, LIGHT, ORANGE, colour_legend, panels, shortened

AREA = "Precision-recall area"
MOST_NAMED = 40


def single_run(sheets: Sheets) -> Figure:
    figure, axes = panels(3, 2.5)
    genes = len(sheets.rows("counts"))
    parts = {"population": ("Last population", "Mask"), "best_masks": ("Best mask", "Generation")}
    for ax, (part, (title, label)) in zip(axes, parts.items(), strict=False):
        rows = sheets.rows("single_run", part=part)
        masks = [np.isin(np.arange(genes) + 1, list(map(int, r["mask"].split()))) for r in rows]
        extent = (0.5, genes + 0.5, len(rows) - 0.5, -0.5)
        ax.imshow(masks, cmap="cividis", vmin=0, vmax=1, aspect="auto", extent=extent)
        ax.set(title=title, xlabel="Region (yellow: in the mask)", ylabel=label)
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes[2].plot(numbers(rows, "fitness"), color=BLUE, drawstyle="steps-post")
    axes[2].set(title="Best fitness", xlabel="Generation", ylabel=AREA)
    for ax in axes:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def histogram(sheets: Sheets) -> Figure:
    rows = sheets.rows("counts")
    figure, [ax] = panels(1, 3.2, width=6.6)
    colours = [BLUE if row["selected"] == "true" else LIGHT for row in rows]
    ax.bar(numbers(rows, "number"), numbers(rows, "count"), color=colours)
    ax.set(xlabel="Region", ylabel=f"Runs, of {rows[0]['runs']}", xlim=(0, len(rows) + 1))
    if len(rows) <= MOST_NAMED:
        names = [shortened(row["region"], 26) for row in rows]
        ax.set_xticks(numbers(rows, "number"), names, rotation=50, ha="right", size="small")
    colour_legend(figure, {"Selected": BLUE, "Not selected": LIGHT})
    return figure


def sizes(sheets: Sheets) -> Figure:
    figure, [ax] = panels(1, 2.5)
    rows, [best] = sheets.rows("sizes"), sheets.rows("random_regions")
    ax.plot(numbers(rows, "size"), numbers(rows, "area"), ".-", color=BLUE)
    ax.axvline(number(best, "size"), color=ORANGE, linestyle="--", label=f"Best: {best['size']}")
    ax.set(xlabel="Number of regions", ylabel=AREA)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.legend(loc="lower right")
    return figure


def random_areas(sheets: Sheets) -> Figure:
    figure, [ax] = panels(1, 2.7, width=3.6)
    rows, [found] = sheets.rows("random_areas"), sheets.rows("random_regions")
    edges, label = [0, *numbers(rows, "to")], f"Random sets of {found['size']}"
    ax.stairs(numbers(rows, "count"), edges, fill=True, color=LIGHT, label=label)
    ax.axvline(number(found, "selected"), color=ORANGE, label="Selected")
    ax.axvline(number(found, "all"), color=GREY, linestyle=":", label="All regions")
    ax.set(xlabel=AREA, ylabel="Sets")
    figure.legend(loc="outside lower center", ncols=3)
    return figure
