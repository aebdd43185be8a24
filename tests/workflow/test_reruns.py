"""One small study, run once, and then disturbed in the ways that users disturb theirs."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cohorts import log_times, read, rules_rerun, tables, write_cohort, write_study

pytestmark = pytest.mark.workflow

HOME = Path(__file__).parents[2]
ANALYSIS = {"selectors": ["cars"], "validation": {"folds": 3, "repeats": 1, "permutations": 6}}


@pytest.fixture(scope="module")
def first(tmp_path_factory, scan2marker):
    """In a folder whose name a careless shell command would trip on."""
    folder = tmp_path_factory.mktemp("runs") / 'it\'s $HOME & "more"'
    write_cohort(folder)
    (folder / "signals" / "036.tsv").unlink()
    scan2marker(write_study(folder, ANALYSIS), "--cores", 2, cwd=folder)
    shutil.copytree(folder, folder.with_name("kept"))
    return folder


@pytest.fixture
def folder(first):
    """As the first run left it."""
    shutil.rmtree(first)
    return shutil.copytree(first.with_name("kept"), first)


def results_of(folder):
    return folder / "results" / "test"


def test_the_results_are_whole_and_find_the_planted_edge(folder):
    results = results_of(folder)
    performance = read(results / "analyses/main/performance.tsv").query("selector == 'cars'")
    auc = performance.set_index("metric").loc["roc_auc"]
    assert 0.5 < auc.ci_low < auc.value <= auc.ci_high
    assert (auc.n, auc.p_value) == (35, pytest.approx(1 / 7))
    selected = read(results / "analyses/main/selection.tsv").set_index("feature")
    assert selected.frequency["r1--r6"] == 1
    assert read(results / "qc/exclusions.tsv").participant_id.tolist() == ["036"]
    assert read(results / "features/rest.edges.tsv").shape == (35, 29)
    provenance = json.loads((results / "provenance.json").read_text())
    assert len(provenance["sha256"]) == 36
    assert any(name.startswith("numba-") for name in provenance["packages"]["learn"])


def test_a_second_run_does_nothing_and_figures_return_without_a_refit(folder, scan2marker):
    results, before = results_of(folder), log_times(results_of(folder))
    assert "up to date" in scan2marker("study.yaml", cwd=folder).stderr
    assert not rules_rerun(results, before)
    picture = results / "analyses/main/figures/roc.png"
    content = picture.read_bytes()
    picture.unlink()
    scan2marker("study.yaml", cwd=folder)
    assert picture.read_bytes() == content
    assert rules_rerun(results, before) == {"draw_figures", "write_report"}


def test_a_figure_that_no_longer_applies_is_removed(folder, scan2marker):
    figures = results_of(folder) / "analyses/main/figures"
    (figures / "permutations.png").rename(figures / "mine.png")
    (figures / "permutations.pdf").write_text("of the earlier settings")
    validation = ANALYSIS["validation"] | {"permutations": 0}
    scan2marker(write_study(folder, ANALYSIS | {"validation": validation}), "figures", cwd=folder)
    assert not list(figures.glob("permutations.*"))
    assert (figures / "mine.png").exists() and (figures / "roc.png").exists()


def test_a_changed_model_reruns_no_feature_rule_and_no_selection(folder, scan2marker):
    before = log_times(results_of(folder))
    scan2marker(write_study(folder, ANALYSIS | {"models": ["svm_linear"]}), "tables", cwd=folder)
    assert rules_rerun(results_of(folder), before) == {
        "fit_models",
        "tabulate_results",
        "save_models",
    }


def test_an_input_replaced_by_an_older_file_is_noticed(folder, scan2marker):
    edges = results_of(folder) / "features/rest.edges.tsv"
    before, scan = read(edges), folder / "signals" / "001.tsv"
    header, *lines = scan.read_text().splitlines(keepends=True)
    scan.write_text(header.replace("r1\tr2", "r2\tr1") + "".join(lines))
    os.utime(scan, (1e9, 1e9))
    scan2marker("study.yaml", "features", cwd=folder)
    assert read(edges)["r1--r3"][0] == pytest.approx(before["r2--r3"][0])


def test_a_killed_run_resumes_and_cores_and_shards_change_nothing(folder, scan2marker):
    expected = tables(results_of(folder))
    shutil.rmtree(folder / "results")
    write_study(folder, ANALYSIS, shards={"size": 3})
    process = subprocess.Popen(
        [sys.executable, "-m", "scan2marker", "study.yaml", "--cores", "1"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(HOME / "scripts")},
        start_new_session=True,
    )
    while not (results_of(folder) / "logs" / "select_features").exists():
        assert process.poll() is None
        time.sleep(0.05)
    assert "another run is using" in scan2marker("study.yaml", cwd=folder, ok=False).stderr
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    time.sleep(0.5)
    scan2marker("study.yaml", "--cores", 1, cwd=folder)
    assert tables(results_of(folder)) == expected

    before = log_times(results_of(folder))
    more = ANALYSIS | {"validation": ANALYSIS["validation"] | {"permutations": 8}}
    scan2marker(write_study(folder, more, shards={"size": 3}), "tables", cwd=folder)
    redone = {name for name, at in log_times(results_of(folder)).items() if before.get(name) != at}
    assert {Path(name).stem for name in redone if "/rest.edges/" in name} == {"0006-0007"}


@pytest.mark.parametrize(
    ("analysis", "settings", "message"),
    [
        ({"selector": ["cars"]}, {}, "unknown key. Did you mean 'selectors'?"),
        ({}, {"participants": "absent.csv"}, "absent.csv: no such file"),
        ({"covariates": ["height"]}, {}, "has no column 'height'"),
        ({"validation": {"folds": 18}}, {}, "class 'patient' has 17 people"),
    ],
)
def test_a_mistake_is_explained_and_leaves_the_results_whole(
    folder, scan2marker, analysis, settings, message
):
    before, times = tables(results_of(folder)), log_times(results_of(folder))
    study = write_study(folder, ANALYSIS | analysis, **settings)
    assert message in scan2marker(study, cwd=folder, ok=False).stderr
    assert (tables(results_of(folder)), log_times(results_of(folder))) == (before, times)


def test_a_damaged_scan_is_named_and_leaves_the_results_whole(folder, scan2marker):
    before = tables(results_of(folder))
    scan = folder / "signals" / "020.tsv"
    scan.write_text(scan.read_text()[:-70])
    message = scan2marker("study.yaml", cwd=folder, ok=False).stderr
    assert "scan 020" in message
    assert "020.tsv, row 81" in message
    assert tables(results_of(folder)) == before


def test_plain_snakemake_agrees_that_all_is_done(folder):
    from scan2marker.cache import cache_folder
    from scan2marker.conda import conda_folder

    command = [sys.executable, "-m", "snakemake", "-s", HOME / "Snakefile", "-c1", "--sdm", "conda"]
    command += ["--conda-prefix", cache_folder() / "envs", "--configfile", "study.yaml"]
    (results_of(folder) / "report.html").unlink()
    before, path = (
        log_times(results_of(folder)),
        f"{conda_folder() / 'condabin'}:{os.environ['PATH']}",
    )
    subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)
    assert rules_rerun(results_of(folder), before) == {"write_report"}
