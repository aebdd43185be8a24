import re
import string

from matplotlib.figure import Figure

from scan2marker.figures.estimates import MOST_PIPELINES, performance
from scan2marker.figures.style import save_figure, styled
from scan2marker.io.results import write_rows
from scan2marker.io.saved_analysis import SavedAnalysis

STYLE = {"font": "DejaVu Sans", "font_size": 8, "dpi": 50}


def test_letters_outside_the_small_font_keep_their_own_shapes(tmp_path):
    letters = string.ascii_letters + "±²×…−≤≥" + "¡¢£¤¥éüαЖ"
    with styled(STYLE):
        figure = Figure()
        figure.subplots().set_axis_off()
        figure.text(0, 0.5, letters)
        save_figure(figure, tmp_path / "letters", ["svg", "pdf"])
    glyphs = set(re.findall(r'<path id="([^"]+)"', (tmp_path / "letters.svg").read_text()))
    assert len(glyphs) == len(letters)
    assert {name.rpartition("-")[0] for name in glyphs} == {"DejaVuSans", "DejaVuSans-Latin"}
    assert b"/FontFile2" in (tmp_path / "letters.pdf").read_bytes()


def test_of_too_many_pipelines_the_best_are_drawn(tmp_path):
    shared = {"selector": "none", "model": "ridge", "metric": "roc_auc", "protocol": "nested"}
    shared |= {"cohort": "training", "role": "pipeline", "ci_low": 0.0, "ci_high": 1.0}
    rows = [{"features": f"set{n}"} | shared | {"value": n / 100} for n in range(70)]
    write_rows(tmp_path / "performance.tsv", list(rows[0]), rows)
    write_rows(tmp_path / "tables/best.tsv", list(rows[0]), rows[-1:])
    figure = performance(SavedAnalysis(tmp_path, {"event": None, "site": None, "external": []}))
    labels = figure.axes[0].get_yticklabels()
    assert [t.get_text().split(",")[0] for t in labels] == [
        row["features"] for row in rows[-MOST_PIPELINES:]
    ]
    assert [label for label in labels if label.get_fontweight() == "bold"] == labels[-1:]
