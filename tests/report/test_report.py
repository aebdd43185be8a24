"""One study, whose groups, regions and folder have names that could be taken for code."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image

from browser import assert_sound, opened
from cohorts import ANALYSIS, INPUT, log_times, read, rules_rerun, write_cohort, write_study
from scan2marker.figures.analysis import FIGURES
from scan2marker.io.results import write_rows

pytestmark = pytest.mark.workflow

BOLD, FORMULA, REGION = "<b>x</b>", "=1+1", r"$\alpha_{ & <script>alert(1)</script>"
ANALYSES = {
    "main": ANALYSIS
    | {
        "outcome": {"column": "group", "positive": BOLD},
        "covariates": ["age"],
        "validation": {"folds": 3, "repeats": 1, "permutations": 19},
    },
    "stage": ANALYSIS | {"outcome": "stage", "selectors": ["none"]},
    "score": ANALYSIS
    | {
        "outcome": {"column": "score", "event": {"column": "score", "at_least": 16}},
        "selectors": ["none"],
        "external": {"away": {"hospital": "C"}},
    },
}
SETTINGS = {
    "description": '</p><img src="x.png"> {{ 7 * 7 }}',
    "inputs": {"rest": INPUT | {"regions": "regions.csv"}},
    "analyses": ANALYSES,
    "expected": {"rest.edges": [f"{REGION}--r6", "r2--r3", "r9--r1"]},
}


@pytest.fixture(scope="module")
def folder(scan2marker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / 'it\'s "$HOME" $(touch run) `touch run`'
    people = write_cohort(folder, people=48)
    people["group"] = people["group"].map({"patient": BOLD, "control": FORMULA})
    people["stage"] = people["stage"].replace({"mild": FORMULA, "severe": "$x^$"})
    people.to_csv(folder / "participants.csv", index=False)
    rows = [
        f"{n},{REGION if n == 1 else f'r{n}'},{12 * n - 50},{40 - 13 * n},20" for n in range(1, 9)
    ]
    (folder / "regions.csv").write_text("\n".join(["id,name,x,y,z", *rows]))
    for path in (folder / "signals").iterdir():
        lines = path.read_text().replace("r", "").splitlines()
        path.write_text("\n".join(lines[:30] if path.stem == "007" else lines))
    scan2marker(write_study(folder, **SETTINGS), "--cores", "1", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return folder / "results" / "test"


@pytest.fixture(scope="module")
def page(results, tmp_path_factory):
    with opened(results / "report.html", tmp_path_factory.mktemp("profile")) as page:
        yield page


def rows_after(page, heading):
    return page.evaluate(f"""(() => {{
        const headings = [...document.querySelectorAll("h3")];
        let node = headings.find(h => h.innerText.includes("{heading}"));
        while (!node.querySelector("table")) node = node.nextElementSibling;
        return [...node.querySelectorAll("tbody tr")].map(r => [...r.cells].map(c => c.innerText));
    }})()""")


def test_it_loads_offline_and_fits_every_width(page, results):
    assert_sound(page)
    drawn = [path.stem for path in results.glob("analyses/*/figures/*.png")]
    assert set(drawn) == set(FIGURES)
    assert page.evaluate("document.images.length") == len(drawn)


def test_it_opens_with_the_answer(page, results):
    text = page.evaluate("document.querySelector('section').innerText")
    table = read(results / "analyses/main/performance.tsv").query("metric == 'roc_auc'")
    for wanted in ("selector == 'correlation'", "features == 'baseline.covariates'"):
        [row] = table.query(wanted).itertuples()
        assert f"{row.value:.2f} ({row.ci_low:.2f} to {row.ci_high:.2f})" in text
    assert "predicts group better than chance" in text
    assert "not shown to predict score better than chance" in text
    assert "007: 29 volumes" in text


def test_expected_features_are_set_beside_those_found(page):
    planted, noise, misspelt = rows_after(page, "What was expected")
    assert planted[0] == f"{REGION}--r6"
    assert planted[2:4] == ["100%", "yes"]
    assert noise[3] == "no"
    assert misspelt[2] == "no such feature"


def test_the_checklist_is_filled_from_the_run(page):
    items = dict(
        page.evaluate("""[...document.querySelectorAll(".checklist div")].map(
            row => [row.querySelector("dt span").innerText, row.querySelector("dd").innerText])""")
    )
    assert {int(item.rstrip("abcdefg")) for item in items} == set(range(1, 28))
    assert f"n = 47 (23 {FORMULA}, 24 {BOLD})" in items["21"]
    assert "External: away, n = 16" in items["21"]
    assert "rest.edges (28 features)" in items["9a"]
    assert "19 permutations" in items["12e"]
    assert "CLEAR" not in page.evaluate("document.body.innerText")


def test_odd_names_stay_text(page, folder, results):
    text = page.evaluate("document.body.innerText")
    assert all(name in text for name in (BOLD, FORMULA, REGION, SETTINGS["description"]))
    assert page.evaluate("document.querySelectorAll('b, script').length") == 0
    cells = {c for t in results.rglob("*.tsv") for c in re.split("[\t\n]", t.read_text())}
    assert f"'{FORMULA}" in cells
    assert not [cell for cell in cells if cell.lstrip('"').startswith(("=", "@", "+"))]
    latex = "".join(path.read_text() for path in results.rglob("*.tex"))
    assert "1+1" in latex
    assert not any(raw in latex for raw in (BOLD, "$x^$", REGION))
    assert not list(folder.parent.rglob("run"))


def test_snakemake_writes_its_own_report(scan2marker, folder, tmp_path):
    scan2marker("study.yaml", "--report", tmp_path / "jobs.html", cwd=folder)
    assert "selection_brain.png" in (tmp_path / "jobs.html").read_text()


def test_a_new_style_redraws_and_refits_nothing(scan2marker, folder, results):
    before, figure = log_times(results), results / "analyses/main/figures/roc"
    width = Image.open(f"{figure}.png").width
    write_study(folder, **SETTINGS, figures={"formats": ["svg"], "dpi": 100})
    scan2marker("study.yaml", "figures", cwd=folder)
    assert rules_rerun(results, before) == {"draw_figures"}
    assert Image.open(f"{figure}.png").width == width // 2
    assert figure.with_suffix(".svg").read_text().startswith("<?xml")
    scan2marker("study.yaml", "report", cwd=folder)
    assert rules_rerun(results, before) == {"draw_figures", "write_report"}


def test_a_thousand_scans_stay_under_25_megabytes(scan2marker, folder, tmp_path):
    """Each has five pictures of noise, which compresses worst, and half are excluded."""
    copy = shutil.copytree(folder, tmp_path / "copy")
    quality, ids = copy / "results/test/qc", [f"s_{number}" for number in range(1000)]
    reasons = {name: "a long reason " * 20 for name in ids[500:]}
    rows = [{"participant_id": name, "excluded": reasons.get(name)} for name in ids]
    write_rows(quality / "scans/rest.tsv", ["participant_id", "excluded", "notes"], rows)
    write_rows(quality / "exclusions.tsv", ["participant_id", "excluded"], rows[500:])
    noise = np.random.default_rng(0).integers(0, 256, (600, 1100, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    (quality / "pictures/rest").mkdir(parents=True)
    for name in (f"{scan}_view_{view}.png" for scan in ids for view in range(5)):
        (quality / "pictures/rest" / name).symlink_to(tmp_path / "noise.png")
    scan2marker(
        "study.yaml", "report", "--forceall", "--allowed-rules", "write_report", "report", cwd=copy
    )
    report = copy / "results/test/report.html"
    assert re.findall("Pictures of (s_[0-9]+)", report.read_text()) == ids[:3]
    assert report.stat().st_size < 25e6


def test_a_setting_in_a_message_is_shown_as_code(page):
    assert "`" not in page.evaluate("document.body.innerText")
    assert "predict" in page.evaluate(
        "[...document.querySelectorAll('code')].map(c => c.innerText)"
    )


def test_many_classes_are_named_alike(page):
    assert "stage: Predicting stage: " in page.evaluate("document.body.innerText")
