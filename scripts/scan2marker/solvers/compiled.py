"""numba's `njit` with this library's options, and a quicker start from its cache."""

from functools import partial
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Before loading a function, numba imports its whole compiler and scipy.linalg, which takes
    0.2 s. Code that is already compiled needs only the runtime."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def compiled(function: Any = None, **options: Any) -> Any:
    """A decorator. The function is cached, frees the GIL, and divides by zero as numpy does."""
    if function is None:
        return partial(compiled, **options)
    usual: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = njit(function, **usual | options)
    dispatcher._cache = _QuickCache(function)
    return dispatcher
