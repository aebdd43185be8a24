"""Every kind of input, by its name."""

from importlib import import_module
from pkgutil import iter_modules

from scan2marker.study import inputs
from scan2marker.study.inputs.base import Input

KINDS: dict[str, type[Input]] = {
    module.name: import_module(f"{inputs.__name__}.{module.name}").INPUT
    for module in iter_modules(inputs.__path__)
    if module.name != "base"
}
