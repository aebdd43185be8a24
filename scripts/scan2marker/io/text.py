"""A user's text file as a string."""

import gzip
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from scan2marker.errors import StudyError

MAX_MEGABYTES = 500


def read_text(path: Path, megabytes: int = MAX_MEGABYTES) -> str:
    """In UTF-8, UTF-16 or Windows' western encoding; gzipped if its name says so."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            too_large = path.stat().st_size > megabytes * 2**20
            content = b"" if too_large else file.read(megabytes * 2**20 + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError, IsADirectoryError, PermissionError) as error:
        raise StudyError(f"{path}: cannot be read ({error}). Check or replace the file.") from None
    if too_large or len(content) > megabytes * 2**20:
        raise StudyError(f"{path}: over the limit of {megabytes} MB for such a file. Split it.")
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    # The library's own ranking can prefer Windows' reading of valid UTF-8.
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise StudyError(f"{path}: this is not a text file. Save it as text, in UTF-8.")
    return text.removeprefix("\ufeff").replace("\xa0", " ")
