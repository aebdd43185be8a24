"""What the launcher says before a run, and its stand-ins for conda."""

import json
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
