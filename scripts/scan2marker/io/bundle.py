"""The workflow's own files: nested lists and dicts with arrays in them, and no pickle.

A file is an 8-byte length, a JSON header, and the arrays' bytes. Arrays are mapped into memory, so
a job pays only for those that it reads.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from scan2marker.io.atomic import atomic

ALIGNMENT = 64
# No text of a user's can be this key.
_ARRAY = "\0array"


def save_bundle(path: Path, content: Any) -> None:
    arrays: list[np.ndarray] = []
    size = 0

    def place(value: Any) -> Any:
        nonlocal size
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype == object:
            raise TypeError(f"cannot store {type(value).__name__}")
        arrays.append(np.ascontiguousarray(value))
        start, size = size, size + _padded(value.nbytes)
        return {_ARRAY: [start, value.dtype.str, value.shape]}

    header = json.dumps(content, default=place).encode()
    header = header.ljust(_padded(len(header) + 8) - 8)
    with atomic(path) as partial, partial.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        for array in arrays:
            file.write(array.reshape(-1).view(np.uint8).data)
            file.write(bytes(_padded(array.nbytes) - array.nbytes))


def load_bundle(path: Path) -> Any:
    # Copy-on-write, because compiled code would need a second version for read-only arrays.
    raw = np.asarray(np.memmap(path, mode="c"))
    end = 8 + int.from_bytes(raw[:8].tobytes(), "little")

    def restore(entry: dict[str, Any]) -> Any:
        if _ARRAY not in entry:
            return entry
        start, dtype, shape = entry[_ARRAY]
        return np.ndarray(shape, dtype, raw, end + start)

    return json.loads(raw[8:end].tobytes(), object_hook=restore)


def _padded(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
