"""The manual's Python runs, its YAML is part of a valid study, and its links lead somewhere."""

import re

import pytest
import yaml

from manual import HOME, PAGES, blocks, prose
from scan2marker.errors import Problems, StudyError
from scan2marker.study.analysis import Analysis
from scan2marker.study.kinds import KINDS
from scan2marker.study.loader import load_study
from scan2marker.study.schema import Study

ANALYSIS = {"outcome": "score", "features": ["rest.edges"]}
STUDY = {"name": "a", "participants": "a.csv", "inputs": {"a": {"kind": "table", "path": "a.csv"}}}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, code in enumerate(blocks(page, "python"), start=1):
        exec(compile(code, f"{page}, block {number}", "exec"), names)


def as_study(page, text):
    """A fragment goes where its keys belong. A bare list is of selectors, and an input's bare
    settings are of the kind that the page is named for."""
    part = yaml.load(text, yaml.BaseLoader)
    part = {"selectors": part} if isinstance(part, list) else part
    if part.keys() <= Analysis.model_fields.keys():
        return STUDY | {"analyses": {"a": ANALYSIS | part}}
    kind = (HOME / page).stem
    if kind in KINDS and part.keys().isdisjoint(Study.model_fields.keys() - {"id"}):
        return STUDY | {"inputs": {"a": {"kind": kind} | part}}
    return STUDY | part


def load(page, text, folder):
    (folder / "study.yaml").write_text(yaml.safe_dump(as_study(page, text)))
    problems = Problems()
    load_study(folder / "study.yaml", problems)
    problems.raise_any()


@pytest.mark.parametrize(
    ("page", "text"),
    [pytest.param(page, text, id=page) for page in PAGES for text in blocks(page, "yaml")],
)
def test_yaml_is_accepted(page, text, tmp_path):
    load(page, text, tmp_path)


@pytest.mark.parametrize(
    "stale", ["figure: {dpi: 300}", "models: [{pls: {parts: 3}}]", "- genetics", "unit: suv"]
)
def test_a_stale_example_would_fail(stale, tmp_path):
    with pytest.raises(StudyError):
        load("docs/pet.md", stale, tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_its_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = ((HOME / page).parent / file).resolve() if file else HOME / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(str(target.relative_to(HOME))), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]+)", PAGES["README.md"]))
    assert {page for page in PAGES if page.count("/") == 1} <= linked


@pytest.mark.parametrize("page", PAGES)
def test_files_that_are_named_exist(page):
    folders = "benchmarks|config|docs|envs|rules|scripts|tests"
    for path in re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.-]+\.\w+", PAGES[page]):
        is_pattern = re.search(r"/[A-Z]{3,}[._]", path)
        assert is_pattern or any((base / path).exists() for base in (HOME, HOME / "docs")), path
