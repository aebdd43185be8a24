"""The environment variables that every job inherits."""

import os
from pathlib import Path

from scan2marker.cache import cache_folder
from scan2marker.workflow.code import SCRIPTS, compiled_digest


def set_job_variables(results: Path) -> None:
    writable = os.access(cache_folder(), os.W_OK)
    compiled = cache_folder() if writable else results / "work"
    os.environ["NUMBA_CACHE_DIR"] = str(compiled / "compiled" / compiled_digest())
    os.environ["MPLCONFIGDIR"] = str(compiled / "compiled" / "matplotlib")
    os.environ["SCAN2MARKER_SCRIPTS"] = str(SCRIPTS)
    # A package in the user's home must not stand in for the env's.
    os.environ["PYTHONNOUSERSITE"] = "1"
