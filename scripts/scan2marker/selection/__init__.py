"""Feature selectors for scikit-learn, such as `from scan2marker.selection import LassoSelector`.

The workflow uses `scan2marker.selection.registry`, which does not import scikit-learn.
"""

from importlib import import_module
from typing import Any

__all__ = [
    "CarsSelector",
    "CorrelationSelector",
    "GeneticSelector",
    "IFSSelector",
    "LassoSelector",
    "PointBiserialSelector",
    "PrevalenceSelector",
    "RobustSelector",
]


def __getattr__(title: str) -> Any:
    if title not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {title!r}")
    return getattr(import_module(f"{__name__}.estimators"), title)


def __dir__() -> list[str]:
    return __all__
