"""A row of plainly written numbers, read as a JSON list.

orjson rounds as exactly as Python's float, and is several times as fast as pandas or numpy.
"""

import struct

import numpy as np
import orjson

# Each gap with a letter of its own, which is much faster to look for.
_GAPS = (("/", "n/a"), ("a", "nan"), ("A", "NA"), ("N", "NaN"))


def plain_numbers(row: str, count: int, separator: str, decimal: str) -> np.ndarray | None:
    """None if any cell needs a closer look."""
    other_mark = "." if decimal == "," else "," if separator != "," else "\0"
    # JSON's other values: true, false, null, text and lists.
    if any(mark in row for mark in f'{other_mark}ul"['):
        return None
    if separator != ",":
        row = row.replace(",", ".").replace(separator, ",")
    try:
        return np.frombuffer(struct.pack(f"{count}d", *orjson.loads(f"[{row}]")))
    except (orjson.JSONDecodeError, struct.error):
        pass
    for letter, gap in _GAPS:
        if letter in row:
            row = row.replace(gap, "null")
    row = f",{row},".replace(",,", ",null,").replace(",,", ",null,")
    try:
        return np.fromiter(orjson.loads(f"[{row[1:-1]}]"), np.float64, count)
    except (ValueError, TypeError):
        return None
