"""Digests of the code behind each script, so that an edit reruns just the jobs that it touches."""

import hashlib
import re
from functools import cache
from pathlib import Path

from scan2marker.home import HOME

SCRIPTS = HOME / "scripts"
_IMPORT = re.compile(r"^\s*from (scan2marker[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def script_digest(script: str) -> str:
    return _digest(script_files(script))


def script_files(script: str) -> list[Path]:
    """The script, every module of the library that it can import, and their data files."""
    seen, waiting = set(), [SCRIPTS / f"{script}.py"]
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += _needs(file)
    return sorted(seen)


@cache
def compiled_digest() -> str:
    """numba misses a change to a function in another file, so its cache is named by all of them."""
    files = sorted(SCRIPTS.glob("*/**/*.py"))
    return _digest([f for f in files if b"numba" in _content(f) or b"@compiled" in _content(f)])


def library_digest() -> str:
    return _digest(sorted(SCRIPTS.glob("**/*.py")))


@cache
def _needs(file: Path) -> list[Path]:
    if file.suffix != ".py":
        return []
    text, needed = _content(file).decode(), []
    for module, names in _IMPORT.findall(text):
        base = SCRIPTS.joinpath(*module.split("."))
        for path in (base, *(base / name for name in re.findall(r"\w+", names))):
            needed += [f for f in (path.with_suffix(".py"), path / "__init__.py") if f.is_file()]
    # A package's __getattr__ serves its public names, which no job uses.
    if "\ndef __getattr__" in text:
        return needed
    if file.parent != SCRIPTS and ("import_module(" in text or "__file__" in text):
        # It may load any of its neighbours by name.
        pattern = "*.py" if "import_module(" in text else "**/*.[!p]*"
        needed += [f for f in file.parent.glob(pattern) if "__pycache__" not in f.parts]
    return needed


@cache
def _content(file: Path) -> bytes:
    return file.read_bytes()


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(map(_content, files))).hexdigest()[:16]
