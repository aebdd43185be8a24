"""Quality control of a PET scan: lesions' contours in three planes and in 3D."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from nibabel.affines import apply_affine
from skimage.measure import marching_cubes

from scan2marker.figures.slices import OUTLINE_COLOURS, draw_outline, png
from scan2marker.images.image import Image
from scan2marker.images.resample import sample
from scan2marker.pet.scan import Measured

MOST_ROWS = 6
PIXELS = 160
DPI = 80
_MOST_SURFACE_VOXELS = 30_000


def rejected_picture(suv: Image, title: str) -> bytes:
    """A scan that gave no lesion to draw."""
    figure = Figure(figsize=(11, 2.75), facecolor="black")
    figure.suptitle(f"{title} (SUVmax {suv.data.max():.1f})", color="white", parse_math=False)
    for axis, panel in enumerate(figure.subplots(1, 3)):
        _projection(panel, suv, axis, suv.data.max())
    return png(figure, DPI)


def lesion_picture(baseline: Measured, change: Measured | None, title: str) -> bytes:
    """A row for each measured lesion, and beneath it the same lesion at follow-up.

    Both visits share a grey scale. Other lesions are yellow; a vanished one is blue.
    """
    rows = []
    for label in list(baseline.features)[:MOST_ROWS]:
        top = max(baseline.features[label]["suv_max"], 0.01)
        rows.append((f"Lesion {label}", baseline, label, top))
        if change:
            rows.append((f"Lesion {label} at follow-up", change, label, top))
    figure = Figure(figsize=(11, 0.35 + 2.4 * len(rows)), facecolor="black")
    heights = [0.35] + [2.4] * len(rows)
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    heading = figure.add_subfigure(grid[0])
    heading.text(0.5, 0.4, title, color="white", ha="center", fontsize=11, parse_math=False)
    for index, row in enumerate(rows, start=1):
        _draw_lesion(figure.add_subfigure(grid[index]), *row)
    return png(figure, DPI)


def _projection(panel: Any, suv: Image, axis: int, top: float) -> None:
    width, height = np.delete(suv.spacing, axis)
    panel.imshow(suv.data.max(axis).T, "gray", vmin=0, vmax=top, origin="lower")
    panel.set_aspect(height / width)
    panel.set_axis_off()


def _draw_lesion(figure: SubFigure, name: str, scan: Measured, label: int, top: float) -> None:
    suv, vanished = scan.visit.suv, label in scan.vanished
    mask = (scan.former if vanished and scan.former else scan.labels).data == label
    lesion = suv.like(mask).cropped(mask, 3 * suv.spacing.max())
    others = suv.like((scan.labels.data > 0) & ~mask)
    points, values = suv.points(mask), suv.data[mask]
    size = "vanished" if vanished else f"{mask.sum() * suv.spacing.prod() / 1000:.1f} mL"
    figure.text(0.01, 0.92, f"{name}: SUVmax {values.max():.1f}, {size}", color="white")
    colour = OUTLINE_COLOURS[vanished]
    grid = figure.add_gridspec(1, 5, left=0, right=1, bottom=0.02, top=0.89, wspace=0.02)
    panels = [figure.add_subplot(grid[column]) for column in range(4)]

    # The projection shows the whole scan, so that a seed in the wrong place stands out.
    _projection(panels[0], suv, 1, top)
    draw_outline(panels[0], others.data.any(1).T, OUTLINE_COLOURS[2])
    draw_outline(panels[0], mask.any(1).T, colour)

    hottest, middle = points[values.argmax()], (points.min(axis=0) + points.max(axis=0)) / 2
    steps = np.linspace(-1, 1, PIXELS) * (np.ptp(points, axis=0).max() / 2 + 20)
    for axis, panel in enumerate(panels[1:]):
        across, up = np.delete(np.eye(3), axis, axis=0)
        centre = np.where(np.arange(3) == axis, hottest, middle)
        plane = (centre + steps[:, None] * across + steps[:, None, None] * up).reshape(-1, 3)
        grey, *levels = (sample(i, plane).reshape(PIXELS, PIXELS) for i in (suv, lesion, others))
        panel.imshow(grey, "gray", vmin=0, vmax=top, origin="lower")
        draw_outline(panel, levels[0], colour)
        draw_outline(panel, levels[1], OUTLINE_COLOURS[2])
    for panel, view in zip(
        panels, ("L  projection", "sagittal", "L  coronal", "L  axial"), strict=True
    ):
        panel.text(0.02, 0.02, view, color="white", fontsize=7, transform=panel.transAxes)
        panel.set_axis_off()
    _surface(figure.add_subplot(grid[4], projection="3d", facecolor="black"), lesion, colour)


def _surface(panel: Any, lesion: Image, colour: str) -> None:
    step = 1 + int((lesion.data.sum() / _MOST_SURFACE_VOXELS) ** (1 / 3))
    vertices, faces, *_ = marching_cubes(np.pad(lesion.data, step), 0.5, step_size=step)
    vertices = apply_affine(lesion.affine, vertices - step)
    panel.add_collection3d(
        Poly3DCollection(vertices[faces], facecolors=colour, shade=True, antialiased=False)
    )
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    panel.auto_scale_xyz(*zip(low, high, strict=True))
    panel.set_box_aspect(high - low, zoom=1.15)
    panel.set_axis_off()
