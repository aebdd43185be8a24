"""The pictures by which to judge one diffusion scan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from scan2marker.dwi.pipeline import Result
from scan2marker.figures.slices import draw_overlay, png
from scan2marker.images.image import Image

CUTS = ((0, 0.42), (1, 0.45), (2, 0.3), (2, 0.5), (2, 0.7))
STREAMLINES_SHOWN = 2500
STREAMLINE_PIXELS = 400
WORST_ERROR = 0.4
SIDES = ("posterior", "left", "left")


def dwi_pictures(result: Result) -> dict[str, bytes]:
    """PNG files, by the name of each picture."""
    figures = {
        "colour_fa": colour_fa_figure(result),
        "parcellation": parcellation_figure(result),
        "tractogram": tractogram_figure(result),
        "fit_error": error_figure(result),
        "matrix": matrix_figure(result.matrices["microstructure"]),
    }
    return {name: png(figure, dpi=90) for name, figure in figures.items()}


def parcellation_figure(result: Result) -> Figure:
    figure = Figure(figsize=(10, 6.3), facecolor="black")
    draw_overlay(figure, result.contrast, labels=result.regions.labels)
    return figure


def colour_fa_figure(result: Result) -> Figure:
    figure, panels = _dark_row(
        len(CUTS), "Colour FA: red across, green front to back, blue upright"
    )
    colours = result.colour_fa.data
    brightest = np.quantile(colours.max(axis=3)[result.contrast.data > 0], 0.99)
    _draw_cuts(panels, result.colour_fa.like(np.clip(colours / brightest, 0, 1)), result.contrast)
    return figure


def error_figure(result: Result) -> Figure:
    figure, panels = _dark_row(len(CUTS), "The fit's error, as a share of the signal")
    _draw_cuts(panels, result.errors, result.contrast)
    bar = figure.colorbar(panels[0].images[0], ax=panels, shrink=0.8, pad=0.01, extend="max")
    bar.ax.tick_params(colors="white", labelsize=8)
    return figure


def tractogram_figure(result: Result) -> Figure:
    figure, panels = _dark_row(3, "A sample of the streamlines, coloured by direction")
    lines = result.tractogram.lines(every=-(-len(result.tractogram) // STREAMLINES_SHOWN))
    starts = np.concatenate([line[:-1] for line in lines])
    steps = np.concatenate([np.diff(line, axis=0) for line in lines])
    lengths = np.linalg.norm(steps, axis=1)
    pixel_mm = np.ptp(np.vstack([starts, starts + steps]), axis=0).max() / STREAMLINE_PIXELS
    # They are painted dot by dot, nearest last: as lines they take matplotlib a second.
    counts = np.ceil(lengths / pixel_mm).astype(int)
    step = np.repeat(np.arange(len(steps)), counts)
    shares = (np.arange(len(step)) - (np.cumsum(counts) - counts)[step]) / counts[step]
    dots = starts[step] + shares[:, None] * steps[step]
    dots = ((dots - dots.min(axis=0)) / pixel_mm).astype(np.int16)
    colours = (255 * np.abs(steps[step]) / lengths[step, None]).astype(np.uint8)
    for axis, panel in enumerate(panels):
        order = np.argsort(dots[:, axis], kind="stable")
        across, up = np.delete(dots[order], axis, axis=1).T
        picture = np.zeros((up.max() + 1, across.max() + 1, 3), np.uint8)
        picture[up, across] = colours[order]
        panel.imshow(picture, origin="lower")
        _name_side(panel, axis)
    figure.set_figheight(3.6)
    return figure


def matrix_figure(matrix: np.ndarray) -> Figure:
    figure = Figure(figsize=(5.5, 4.6), layout="constrained")
    panel = figure.subplots()
    panel.set(facecolor="lightgrey", xlabel="Region", ylabel="Region")
    panel.set_title("Edges in mm²; white is none, grey is missing", fontsize=10)
    extent = (0.5, len(matrix) + 0.5, len(matrix) + 0.5, 0.5)
    white = np.where(np.isnan(matrix), np.nan, 1)
    panel.imshow(white, "gray", vmin=0, vmax=1, extent=extent, interpolation="nearest")
    highest = max(np.nanmax(matrix), 1e-12)
    scale = LogNorm(highest / 1000, highest)
    edges = np.where(matrix > 0, matrix, np.nan)
    figure.colorbar(panel.imshow(edges, "viridis_r", scale, extent=extent, interpolation="nearest"))
    return figure


def _dark_row(count: int, title: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, 2.6), facecolor="black", layout="constrained")
    figure.suptitle(title, color="white", fontsize=10)
    return figure, list(figure.subplots(1, count))


def _draw_cuts(panels: list[Axes], image: Image, brain: Image) -> None:
    """Along the scan's own axes, which are the nearest to the world's."""
    shown = image.cropped(brain.data > 0, 4)
    for panel, (axis, share) in zip(panels, CUTS, strict=True):
        cut = shown.data.take(int(share * shown.shape[axis]), axis).swapaxes(0, 1)
        across, up = np.delete(shown.spacing, axis)
        panel.imshow(cut, "inferno", vmin=0, vmax=WORST_ERROR, origin="lower", aspect=up / across)
        _name_side(panel, axis)


def _name_side(panel: Axes, axis: int) -> None:
    panel.text(0, 0, SIDES[axis], color="white", fontsize=7, transform=panel.transAxes)
    panel.set_axis_off()
