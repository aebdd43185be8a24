"""What the launcher says before a run, and its stand-ins for conda."""

import json
import os
import subprocess

import pytest

from cohorts import write_cohort, write_study
from scan2marker.conda import conda_folder

pytestmark = pytest.mark.workflow


def test_check_shows_the_classes_and_the_features(tmp_path, scan2marker):
    write_cohort(tmp_path)
    outcome = {"column": "stage", "positive": "mild", "negative": "none"}
    printed = scan2marker("check", write_study(tmp_path, {"outcome": outcome}), cwd=tmp_path).stdout
    assert "outcome stage: none (n = 18), mild (n = 9); mild is positive" in printed
    assert "features: rest.edges (28)" in printed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--cores 2 study.yaml", "put the study file first"),
        ("chek study.yaml", "Did you mean 'check'?"),
        ("signals", "`scan2marker init signals` writes one"),
        ("predict study.yaml model.json", "a model file, and then"),
        ("study.yaml figure", "no target 'figure'. Did you mean 'figures'?"),
        ("study.yaml --bogus", "Problem: unrecognized arguments: --bogus."),
    ],
)
def test_a_slip_on_the_command_line_is_named(tmp_path, scan2marker, arguments, words):
    write_cohort(tmp_path, 12)
    write_study(tmp_path)
    assert words in scan2marker(*arguments.split(), cwd=tmp_path, ok=False).stderr
    assert not (tmp_path / "results/demo-data").exists()


def test_a_job_that_was_never_submitted_gives_the_clusters_reason(tmp_path, scan2marker):
    write_cohort(tmp_path, 12)
    for tool in ("sacct", "sacctmgr", "sinfo", "sbatch", "squeue", "scancel", "scontrol"):
        (tmp_path / tool).write_text("#!/bin/sh\necho The queue is closed >&2; exit 1\n")
        (tmp_path / tool).chmod(0o755)
    options = [write_study(tmp_path), "--profile", "slurm", "--retries", "0"]
    options += ["--slurm-init-seconds-before-status-checks", "1"]
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    printed = scan2marker(*options, cwd=tmp_path, ok=False, env=path).stderr
    assert "The queue is closed" in printed
    assert "stopped from outside" not in printed


def test_activation_puts_the_env_first_and_runs_its_hooks(tmp_path):
    (hooks := tmp_path / "etc/conda/activate.d").mkdir(parents=True)
    (hooks / "tool.sh").write_text("export TOOL_DATA=$CONDA_PREFIX/share")
    command = f"source {conda_folder()}/bin/activate {tmp_path}; printenv TOOL_DATA PATH"
    data, path = subprocess.check_output(["bash", "-c", command], text=True).splitlines()
    assert data == f"{tmp_path}/share"
    assert path.startswith(f"{tmp_path}/bin:")


def test_saved_answers_are_those_of_conda_itself():
    def info(folder):
        answer = subprocess.check_output([conda_folder() / folder / "conda", "info", "--json"])
        return [json.loads(answer)[key] for key in ("conda_prefix", "platform", "conda_version")]

    assert info("condabin") == info("bin")
