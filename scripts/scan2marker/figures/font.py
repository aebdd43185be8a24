"""The usual letters of the default font, as a font of their own.

Each PDF embeds the glyphs that it uses, and finding those among DejaVu's 6,000 takes as long as all
the drawing. Other letters still come from the whole font.
"""

from pathlib import Path

import matplotlib as mpl
from matplotlib.font_manager import FontEntry, fontManager

from scan2marker.io.atomic import atomic

WHOLE = "DejaVu Sans"
_LATIN = "DejaVu Sans Latin"
_LETTERS = "".join(map(chr, range(32, 127))) + "±²×…−≤≥"


def latin_font() -> str:
    """Its name. It is cut out on first use, and kept in Matplotlib's cache."""
    for face, weight in (("DejaVuSans", 400), ("DejaVuSans-Bold", 700)):
        path = Path(mpl.get_cachedir(), f"{face}-latin-{mpl.__version__}.ttf")
        if not path.exists():
            _cut_out(face, path)
        entry = FontEntry(str(path), name=_LATIN, weight=weight, size="scalable")
        fontManager.ttflist.append(entry)
    return _LATIN


def _cut_out(face: str, path: Path) -> None:
    from fontTools import subset

    options = subset.Options(hinting=False, legacy_kern=True)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
    font = subset.load_font(Path(mpl.get_data_path(), "fonts", "ttf", f"{face}.ttf"), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=_LETTERS)
    subsetter.subset(font)
    # SVG tells glyphs apart by their number and this name.
    font["name"].removeNames(nameID=6)
    font["name"].setName(f"{face}-Latin", 6, 3, 1, 0x409)
    with atomic(path) as partial:
        font.save(partial)
