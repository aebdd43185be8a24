"""Draw an analysis's figures from its saved tables."""

from pathlib import Path

from scan2marker.figures.analysis import FIGURES
from scan2marker.figures.style import remove_figure, save_figure, styled
from scan2marker.io.saved_analysis import SavedAnalysis
from scan2marker.job import JobSettings, run


def main(settings: JobSettings, performance: Path) -> None:
    analysis = SavedAnalysis(performance.parent, settings["about"])
    folder = performance.parent / "figures"
    # One that no longer applies would pass for a figure of these tables.
    for name in FIGURES:
        remove_figure(folder / name)
    with styled(settings["style"]):
        for name in analysis.about["figures"]:
            save_figure(FIGURES[name](analysis), folder / name, settings["formats"])


if __name__ == "__main__":
    run(main)
