"""From a selector's name in a study file to its class. A job imports only the one it uses."""

from importlib import import_module
from typing import Any

from scan2marker.selection.base import Selector


def selector_class(name: str) -> type[Selector]:
    """The selector `point_biserial` is the class PointBiserial in the module of its name."""
    module = import_module(f"scan2marker.selection.{name}")
    return getattr(module, "KeepAll" if name == "none" else name.title().replace("_", ""))


def make_selector(name: str, settings: dict[str, Any]) -> Selector:
    """The selector for a study file's settings. `env` is for the workflow, and is left out."""
    return selector_class(name)(**{key: settings[key] for key in settings if key != "env"})
