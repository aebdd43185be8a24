import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

HOME = Path(__file__).parents[1]


@pytest.mark.parametrize("env", sorted((HOME / "envs").glob("*.yaml")), ids=lambda path: path.name)
def test_the_envs_have_the_listed_versions(env):
    assert runpy.run_path(f"{HOME}/envs/pin.py")["pinned"](env) == env.read_text(), (
        "run envs/pin.py"
    )


def test_the_reference_and_schema_are_current():
    command = [sys.executable, HOME / "docs/generate.py", "--check"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(HOME / "scripts")}, check=True)


def test_every_link_in_the_docs_leads_somewhere():
    pages = [HOME / "README.md", *(HOME / "docs").rglob("*.md")]
    links = [(p, to) for p in pages for to in re.findall(r"\]\((?!http|#)([^)#]+)", p.read_text())]
    assert len(links) > 20
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []
