"""A conda of our own in the cache, so that users need none and every machine has the same."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from scan2marker.cache import cache_folder, locked
from scan2marker.errors import StudyError
from scan2marker.home import HOME
from scan2marker.io.atomic import write_bytes

# Snakemake has conda activate an env before each job, and asks it these questions before each run.
# Conda takes longer over them than a small study's jobs take, so two scripts stand in for it.
ACTIVATE = """\
export CONDA_PREFIX="$1" PATH="$1/bin:$PATH"
for hook in "$1"/etc/conda/activate.d/*.sh; do [ ! -f "$hook" ] || . "$hook"; done
"""
QUESTIONS = ("info --json", "--version", "config --get channel_priority --json")
ANSWER = """\
#!/bin/sh
[ -f "{folder}/answers/$*" ] && exec cat "{folder}/answers/$*"
exec "{folder}/bin/conda" "$@"
"""


def conda_folder() -> Path:
    """It also brings bsdtar, which unpacks downloads."""
    if not re.fullmatch(r"[\w@%+=:,./-]+", str(cache_folder())):
        raise StudyError(
            f"{cache_folder()}: conda cannot work in a path with spaces or quotes. "
            "Set SCAN2MARKER_CACHE to another folder."
        )
    return tool_folder("conda", "python 3.12.*", finish=_adapt_conda)


def tool_folder(tool: str, *others: str, finish: Callable[[Path], None] | None = None) -> Path:
    """A conda-forge package at its pinned version, installed on first use."""
    pins = (HOME / "envs" / "versions.txt").read_text().split()
    pin = next(pin for pin in pins if pin.startswith(f"{tool}=="))
    folder = cache_folder() / pin.replace("==", "-")
    if not (folder / "complete").exists():
        with locked(tool):
            if not (folder / "complete").exists():
                print(f"Installing {tool} in {folder}", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                _install([pin, *others], folder)
                if finish:
                    finish(folder)
                (folder / "complete").touch()
    return folder


def _adapt_conda(folder: Path) -> None:
    (folder / ".condarc").write_text("channel_priority: strict\n")
    (folder / "answers").mkdir()
    for question in QUESTIONS:
        answer = subprocess.check_output([folder / "bin" / "conda", *question.split()])
        (folder / "answers" / question).write_bytes(answer)
    scripts = {"bin/activate": ACTIVATE, "condabin/conda": ANSWER.format(folder=folder)}
    for name, text in scripts.items():
        write_bytes(folder / name, text.encode())
        (folder / name).chmod(0o755)


def _install(specifications: list[str], folder: Path) -> None:
    import asyncio

    from rattler import Gateway, VirtualPackage, install, solve

    async def solve_and_install() -> None:
        packages, machine = cache_folder() / "rattler", VirtualPackage.detect()
        records = await solve(
            ["conda-forge"], specifications, gateway=Gateway(packages), virtual_packages=machine
        )
        await install(records, folder, cache_dir=packages, show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors have no common base
        raise StudyError(
            f"Could not install {specifications[0]} from conda-forge: {error}. "
            "Run `setup` once on a machine with a network, such as the login node."
        ) from None


def installed_env(env_text: str, envs: Path) -> Path | None:
    """The finished env that Snakemake made from this text, of which it keeps a copy there."""
    for copy in sorted(envs.glob("*.yaml")):
        if copy.with_suffix(".env_setup_done").exists() and copy.read_text() == env_text:
            return copy.with_suffix("")
    return None
