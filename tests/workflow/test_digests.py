"""A job reruns when code behind its script changes, and for no other code."""

import subprocess
import sys

import pytest

from scan2marker.workflow.code import SCRIPTS, script_files

LOAD = """
import runpy, sys
runpy.run_path(sys.argv[1])
print(*(module.__file__ for name, module in sys.modules.items() if "scan2marker." in name))
"""


@pytest.mark.parametrize("script", ["select_features", "fit_models", "build_edges", "read_table"])
def test_a_digest_covers_what_the_script_imports_and_no_later_stage(script):
    command = [sys.executable, "-c", LOAD, f"{script}.py"]
    loaded = subprocess.check_output(command, cwd=SCRIPTS, text=True).split()
    covered = script_files(script)
    assert len(loaded) > 3
    assert {file for file in loaded if not file.endswith("__init__.py")} <= set(map(str, covered))
    assert not {"cli", "workflow", "figures", "report"} & {file.parent.name for file in covered}


def test_a_digest_covers_methods_that_are_loaded_by_name():
    assert SCRIPTS / "scan2marker/selection/genetic.py" in script_files("select_features")
    assert SCRIPTS / "scan2marker/solvers/svm.py" in script_files("fit_models")
    assert SCRIPTS / "scan2marker/report/report.html" in script_files("write_report")
