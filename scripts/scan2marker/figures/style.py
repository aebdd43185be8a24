"""The look of every result figure: journal widths, and colours that the colour-blind tell apart."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch

from scan2marker.figures.font import WHOLE, latin_font
from scan2marker.io.atomic import atomic

# Okabe and Ito (2008)
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)
GREY, LIGHT = "#666666", "#BBBBBB"
GUIDE: dict[str, Any] = {"color": LIGHT, "linewidth": 0.8, "linestyle": "--", "zorder": 0}
PAGE_INCHES = 7.2
# Without a date, the same tables give the same bytes.
_METADATA: dict[str, Any] = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def styled(style: dict[str, Any]) -> AbstractContextManager[None]:
    font = latin_font() if style["font"] == WHOLE else style["font"]
    return mpl.rc_context(
        {
            "font.family": [font, WHOLE],
            "font.size": style["font_size"],
            "figure.dpi": style["dpi"],
            "axes.titlesize": "medium",
            "axes.titleweight": "bold",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "legend.fontsize": "small",
            "lines.linewidth": 1.4,
            "pdf.fonttype": 42,
            "svg.hashsalt": "",
            # A $ in a user's label is not mathematics.
            "text.parse_math": False,
        }
    )


def panels(
    count: int, height: float = 2.7, across: int = 3, width: float = 2.9, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """Panels in rows of up to `across`, never wider than a page."""
    columns = min(count, across)
    rows = -(-count // columns)
    size = (min(PAGE_INCHES, width * columns + 0.6), height * rows)
    figure = Figure(figsize=size, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def colour_legend(figure: Figure, colours: dict[str, str]) -> None:
    """`colours` has the colour of each label."""
    marks = [Patch(color=colour, label=label) for label, colour in colours.items()]
    figure.legend(handles=marks, loc="outside lower right", ncols=len(marks))


def shared_legend(figure: Figure, columns: int = 3) -> None:
    """The first panel's, beneath all."""
    marks = figure.axes[0].get_legend_handles_labels()
    figure.legend(*marks, loc="outside lower center", ncols=columns)


def shortened(text: str, most: int = 46) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def wrapped(text: str, most: int = 46) -> str:
    """A pipeline's name, whose feature set gets a line of its own when it is long."""
    lines = [text] if len(text) <= most else text.replace(", ", ",\n", 1).split("\n")
    return "\n".join(shortened(line, most) for line in lines)


def save_figure(figure: Figure, stem: Path, formats: Sequence[str]) -> None:
    # Left to itself, savefig lays out again and draws twice for each format.
    FigureCanvasAgg(figure)
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    for suffix in formats:
        with atomic(stem.with_name(f"{stem.name}.{suffix}")) as partial:
            figure.savefig(partial, metadata=_METADATA[suffix])


def remove_figure(stem: Path) -> None:
    for suffix in _METADATA:
        stem.with_name(f"{stem.name}.{suffix}").unlink(missing_ok=True)
