"""Edges and regions in three views of a brain, or on a circle where regions have no coordinates.

The outlines are silhouettes, in mm, of the ICBM 152 (2009) template: copyright 1993-2004 Louis
Collins, McConnell Brain Imaging Centre, Montreal Neurological Institute, McGill University.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Curve

from scan2marker.figures.style import GREY, LIGHT, PAGE_INCHES, shortened

Edge = tuple[str, str, float]
# The coordinates across and up, and the letters at the left and right.
VIEWS = {"side": ([1, 2], "PA"), "back": ([0, 2], "LR"), "top": ([0, 1], "LR")}
MOST_NAMED_ON_BRAIN, MOST_NAMED_ON_CIRCLE = 24, 90
NUMBER: dict[str, Any] = {"textcoords": "offset points", "size": "small", "zorder": 5}
NUMBER["bbox"] = {"facecolor": "#F6F6F6", "alpha": 0.75, "linewidth": 0, "pad": 0.3}


def network_figure(
    regions: Sequence[str],
    coordinates: Any,
    edges: Sequence[Edge] = (),
    nodes: Mapping[str, float] | None = None,
    label: str = "",
) -> Figure:
    size = (PAGE_INCHES, 3.0) if is_located(coordinates) else (6.2, 5.4)
    figure = Figure(figsize=size, layout="constrained")
    draw_network(figure, regions, coordinates, edges, nodes, label)
    return figure


def is_located(coordinates: Any) -> bool:
    return coordinates is not None and bool(np.isfinite(coordinates).all())


def draw_network(
    figure: FigureBase,
    regions: Sequence[str],
    coordinates: Any,
    edges: Sequence[Edge] = (),
    nodes: Mapping[str, float] | None = None,
    label: str = "",
    scale: Sequence[float] = (),
) -> None:
    """Colour shows the weights, which `label` names. Its range also covers those in `scale`."""
    place = {name: index for index, name in enumerate(regions)}
    links = [(place[a], place[b], w) for a, b, w in sorted(edges, key=lambda e: abs(e[2]))]
    marks = {place[name]: weight for name, weight in (nodes or {}).items()}
    colours = _colours([*(link[2] for link in links), *marks.values(), *scale])
    used = sorted({*marks, *(end for link in links for end in link[:2])})
    if is_located(coordinates):
        axes = figure.subplots(1, 3, width_ratios=[190, 160, 160])
        outlines = json.loads(Path(__file__).with_name("brain_outlines.json").read_text())
        for ax, (view, (shown, sides)) in zip(axes, VIEWS.items(), strict=True):
            outline, points = np.array(outlines[view]), np.asarray(coordinates)[:, shown]
            ax.fill(*outline.T, facecolor="#F6F6F6", edgecolor=LIGHT, linewidth=0.8)
            for x, side in zip((outline[:, 0].min(), outline[:, 0].max()), sides, strict=True):
                ax.text(x, outline[:, 1].max(), side, color=GREY, ha="center", va="top")
            _draw(ax, points, links, marks, used, colours, bend=0.0)
            if len(used) <= MOST_NAMED_ON_BRAIN:
                _number(ax, points, used)
        if 0 < len(used) <= MOST_NAMED_ON_BRAIN:
            names = [f"{n}  {shortened(regions[i], 26)}" for n, i in enumerate(used, start=1)]
            blank = axes[0].plot([], [], " ") * len(names)
            figure.legend(blank, names, loc="outside lower center", ncols=4, handlelength=0)
    else:
        axes = [figure.subplots()]
        angles = np.pi / 2 + 2 * np.pi * (np.arange(len(regions)) + 0.5) / len(regions)
        points = np.column_stack([np.cos(angles), np.sin(angles)])
        _draw(axes[0], points, links, marks, used, colours, bend=0.8)
        _name_round(axes[0], regions, points, used)
    if used:
        figure.colorbar(colours, ax=axes, label=label, shrink=0.55, aspect=18)
    else:
        axes[len(axes) // 2].text(0, 0, "Nothing was selected", ha="center")


def _colours(weights: list[float]) -> ScalarMappable:
    most = max(map(abs, weights), default=0) or 1.0
    if min(weights, default=0) < 0:
        return ScalarMappable(Normalize(-most, most), "coolwarm")
    # Without the palest end, which would vanish on white.
    shades = ListedColormap(colormaps["viridis_r"](np.linspace(0.1, 1, 256)))
    return ScalarMappable(Normalize(0, most), shades)


def _draw(
    ax: Axes,
    points: np.ndarray,
    links: list[tuple[int, int, float]],
    marks: dict[int, float],
    used: list[int],
    colours: ScalarMappable,
    bend: float,
) -> None:
    for a, b, weight in links:
        middle = (1 - bend) * (points[a] + points[b]) / 2
        curve = Curve([points[a], middle, points[b]], [Curve.MOVETO, Curve.CURVE3, Curve.CURVE3])
        colour = colours.to_rgba(np.array([weight]))[0]
        ax.add_patch(PathPatch(curve, fill=False, edgecolor=colour, linewidth=1.4, zorder=2))
    x, y = points.T
    ax.scatter(x, y, s=5, color=LIGHT, linewidths=0, zorder=1.5)
    ax.scatter(x[used], y[used], s=14, color="black", linewidths=0, zorder=3)
    if marks:
        shades = colours.to_rgba(np.array(list(marks.values())))
        marked = list(marks)
        ax.scatter(x[marked], y[marked], s=55, c=shades, edgecolors="black", lw=0.5, zorder=4)
    ax.set_aspect(1)
    ax.set_axis_off()


def _number(ax: Axes, points: np.ndarray, used: list[int]) -> None:
    """Regions that hide each other in this view share a label."""
    labels: dict[int, list[str]] = {}
    for number, index in enumerate(used, start=1):
        near = (other for other in labels if np.hypot(*(points[other] - points[index])) < 8)
        labels.setdefault(next(near, index), []).append(str(number))
    for index, numbers in labels.items():
        ax.annotate(",".join(numbers), points[index], (3, 3), **NUMBER)


def _name_round(ax: Axes, regions: Sequence[str], points: np.ndarray, used: list[int]) -> None:
    for index in range(len(regions)) if len(regions) <= MOST_NAMED_ON_CIRCLE else used:
        x, y = 1.06 * points[index]
        ax.text(
            x,
            y,
            shortened(regions[index], 28),
            rotation=np.degrees(np.arctan2(y, x)) + 180 * (x < 0),
            rotation_mode="anchor",
            ha="right" if x < 0 else "left",
            va="center",
            size="small" if len(regions) <= 40 else "x-small",
            color="black" if index in used else "#999999",
        )
    ax.set(xlim=(-1.9, 1.9), ylim=(-1.9, 1.9))
