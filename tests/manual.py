"""The manual's pages, and the examples in them."""

import re
from pathlib import Path
from textwrap import dedent

HOME = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(HOME)): path.read_text()
    for path in [HOME / "README.md", *sorted((HOME / "docs").rglob("*.md"))]
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [dedent(code) for kind, code in FENCED.findall(PAGES[page]) if kind == language]


def prose(page):
    return FENCED.sub("", PAGES[page])
