"""Tells a damaged file, which rejects its scan, from the machine's fault, which fails the job."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from scan2marker.errors import ScanRejected, StudyError


@contextmanager
def rejecting_damage(name: str, quote: bool = True) -> Iterator[None]:
    """Round a library's reader, which meets damage with errors of every kind."""
    try:
        yield
    except (ScanRejected, StudyError, MemoryError):
        raise
    except Exception as error:
        # Only the machine's faults have a number, but for a seek to a damaged offset.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        cause = f": {error}" if quote else ""
        raise ScanRejected(f"{name} is truncated or corrupt{cause}") from None
