"""From brain images to biomarkers, with fast nested validation."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, since every job imports this file.
_MODULES = {"validate": "notebook.validation", "Model": "notebook.model", "StudyError": "errors"}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
