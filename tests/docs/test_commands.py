"""The manual's commands, in a folder that holds the README's study and simulated data for it."""

import re
import shlex
import shutil

import pytest
from snakemake.cli import get_argument_parser

from cohorts import read, write_cohort
from manual import HOME, PAGES, blocks, prose
from scan2marker.errors import Problems
from scan2marker.study.loader import load_study

pytestmark = pytest.mark.workflow


def commands(*programs):
    """The arguments of each different call, in a block or within a sentence."""
    lines = [line for page in PAGES for code in blocks(page, "sh") for line in code.splitlines()]
    lines += [span for page in PAGES for span in re.findall(r"`([^`]+)`", prose(page))]
    calls = (
        shlex.split(line.replace("STUDY.yaml", "study.yaml"), comments=True)
        for line in (line.removeprefix("time ") for line in lines)
        if line.partition(" ")[0] in programs
    )
    return sorted({shlex.join(arguments) for _, *arguments in calls if arguments})


@pytest.fixture(scope="module")
def folder(scan2marker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    people = write_cohort(folder / "my-data")
    shutil.copytree(folder / "my-data", folder, dirs_exist_ok=True)
    [study] = blocks("README.md", "yaml")
    (folder / "study.yaml").write_text(study)
    (folder / "new.yaml").write_text(study.partition("analyses:")[0].replace("clinic", "new"))
    scan2marker("study.yaml", "--cores", 1, cwd=folder)
    edges = read(folder / "results/clinic/features/rest.edges.tsv")
    edges.merge(people[["participant_id", "age", "sex"]]).to_csv(folder / "new.csv", index=False)
    return folder


def test_the_readmes_study_finds_what_was_planted(folder):
    selection = read(folder / "results/clinic/analyses/diagnosis/selection.tsv")
    assert selection.set_index("feature").loc["r1--r6", "frequency"] == 1
    assert (
        "predicts group better than chance" in (folder / "results/clinic/report.html").read_text()
    )


@pytest.mark.parametrize("line", commands("./run", "scan2marker"))
def test_a_command_runs(scan2marker, folder, tmp_path, line):
    """The demo, which names no study, and the papers' studies have tests of their own."""
    first, *_ = arguments = shlex.split(line)
    if first.startswith("-") and first not in ("--help", "--version"):
        get_argument_parser().parse_args(arguments)
    elif first in ("test", "lint"):
        assert f"./run {first}" in (HOME / ".ci/run").read_text()
    elif line.isalpha():
        assert f"scan2marker {line} " in scan2marker("--help", cwd=folder).stdout
    elif shipped := [name for name in arguments if name.startswith("config/")]:
        load_study(HOME / shipped[0], problems := Problems())
        problems.raise_any()
    elif first == "init":
        (tmp_path / "my-data").symlink_to(folder / "my-data")
        scan2marker(*arguments, cwd=tmp_path)
        assert "kind: timeseries" in (tmp_path / "study.yaml").read_text()
    else:
        scan2marker(*arguments, *["--dry-run"] * ("--profile" in arguments), cwd=folder)


@pytest.mark.parametrize("line", commands("snakemake"))
def test_snakemake_takes_these_options(line):
    [study] = get_argument_parser().parse_args(shlex.split(line)).configfile
    assert str(study) == "study.yaml"
