"""Draw an analysis's figures from its saved tables."""

from pathlib import Path

from scan2marker.figures.analysis import FIGURES
from scan2marker.figures.style import save_figure, styled
from scan2marker.io.saved_analysis import SavedAnalysis
from scan2marker.job import JobSettings, run


def main(settings: JobSettings, performance: Path) -> None:
    analysis = SavedAnalysis(performance.parent, settings["about"])
    with styled(settings["style"]):
        for name in analysis.about["figures"]:
            path = performance.parent / "figures" / name
            save_figure(FIGURES[name](analysis), path, settings["formats"])


if __name__ == "__main__":
    run(main)
