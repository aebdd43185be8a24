"""Seeded damage to a file's bytes, for the readers' property tests."""

import numpy as np

EXTREMES = [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\xc0\x7f", b"9e99"]


def damaged(content, count, within=None):
    """Copies with a few bytes changed, or an extreme number written, in the first `within`."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        copy = bytearray(content)
        for place in rng.integers(0, (within or len(content)) - 4, rng.integers(1, 4)):
            if rng.random() < 0.5:
                copy[place] = rng.integers(256)
            else:
                copy[place & ~1 : (place & ~1) + 4] = EXTREMES[rng.integers(len(EXTREMES))]
        yield bytes(copy)
