"""An image in three planes, with outlines or labels over it."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from scan2marker.images.image import Image
from scan2marker.images.resample import sample

OUTLINE_COLOURS = ("#ff5a36", "#35c4ff", "#ffd92f")
PIXELS = 180
MARGIN_MM = 12


def png(figure: Figure, dpi: int = 100) -> bytes:
    figure.savefig(stream := BytesIO(), format="png", dpi=dpi)
    return stream.getvalue()


def draw_overlay(
    figure: Figure | SubFigure,
    background: Image,
    outlines: Sequence[Image] = (),
    labels: Image | None = None,
    focus: Image | None = None,
    cuts: int = 5,
) -> None:
    """Rows of sagittal, coronal and axial cuts through world space, the left on the left.

    Each image may have a grid of its own. Outlines are masks or probabilities, drawn at one half.
    The view spans the non-zero voxels of `focus`: by default the first outline, else the labels.
    """
    focus = focus or (outlines[0] if outlines else labels or background)
    points = focus.points(focus.data > 0) if (focus.data > 0).any() else background.points()
    low, high = points.min(axis=0), points.max(axis=0)
    half = (high - low).max() / 2 + MARGIN_MM
    steps = np.linspace(-half, half, PIXELS)
    brightest = np.nanquantile(sample(background, points[:: len(points) // 20000 + 1]), 0.99)
    # One panel holds all cuts, as each panel costs matplotlib 20 ms.
    panel = figure.add_axes((0, 0, 1, 0.95))
    places = np.tile((low + high) / 2, (3, PIXELS, cuts, PIXELS, 1))
    for axis, row in enumerate(places[::-1]):
        across, up = (other for other in range(3) if other != axis)
        row[..., across] += steps
        row[..., up] += steps[:, None, None]
        for cut, at in enumerate(np.linspace(low[axis], high[axis], cuts + 2)[1:-1]):
            row[:, cut, :, axis] = at
            name = f"{'' if axis == 0 else 'L   '}{'xyz'[axis]} = {at:.0f}"
            panel.text(cut * PIXELS + 3, (2 - axis) * PIXELS + 3, name, color="white", fontsize=7)

    def mosaic(image: Image, order: int = 1) -> np.ndarray:
        return sample(image, places.reshape(-1, 3), order).reshape(3 * PIXELS, -1)

    shown = np.clip(np.nan_to_num(mosaic(background)) / max(1.1 * brightest, 1e-9), 0, 1)
    shown = np.stack([shown] * 3, axis=2)
    if labels is not None:
        numbers = mosaic(labels, order=0)
        inside = numbers > 0
        colours = colormaps["hsv"](numbers[inside] * 0.381966 % 1)  # the golden angle
        shown[inside] = (shown[inside] + colours[:, :3]) / 2
    panel.imshow((255 * shown).astype(np.uint8), origin="lower", interpolation="nearest")
    for outline, colour in zip(outlines, OUTLINE_COLOURS, strict=False):
        draw_outline(panel, mosaic(outline), colour, 0.6)
    panel.set_axis_off()


def draw_outline(panel: Axes, level: Any, colour: str, width: float = 0.8) -> None:
    """Where a mask or a probability crosses one half."""
    if min(level.shape) > 1 and level.min() < 0.5 < level.max():
        panel.contour(level, [0.5], colors=colour, linewidths=width)
