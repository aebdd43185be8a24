"""A study's downloads: pinned by checksum, fetched once, and kept in the cache."""

import hashlib
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path, PurePosixPath

from scan2marker.cache import cache_folder, locked
from scan2marker.conda import conda_folder
from scan2marker.errors import StudyError
from scan2marker.io.table import read_table

ARCHIVE = re.compile(r"\.(rar|zip|7z|tar|tgz|tar\.\w+)$", re.IGNORECASE)
ATTEMPTS = 3

Download = tuple[str, str, str]


def read_downloads(listing: Path) -> list[Download]:
    table = read_table(listing, ["url"])
    downloads = list(zip(table.text("file"), table.text("url"), table.text("sha256"), strict=True))
    files = [PurePosixPath(file) for file, _, _ in downloads]
    uses = Counter(files) + Counter({folder for file in files for folder in file.parents})
    for row, (file, url, checksum) in enumerate(downloads):
        if not files[row].name or files[row].is_absolute() or ".." in files[row].parts:
            raise StudyError(f"{table.place(row)}: {file!r} must be a relative path without '..'.")
        if uses[files[row]] > 1:
            raise StudyError(f"{table.place(row)}: another row uses {file!r} too. Rename one.")
        if not url.startswith(("https://", "http://")):
            raise StudyError(f"{table.place(row)}: give a url that starts with https://.")
        if not re.fullmatch(r"[0-9a-fA-F]{64}", checksum):
            raise StudyError(f"{table.place(row)}: give the file's SHA-256, as 64 hex digits.")
    return downloads


def download_folder(downloads: list[Download]) -> Path:
    """Named by the files and their contents, so that a new address fetches nothing again."""
    contents = sorted((file, checksum.lower()) for file, _, checksum in downloads)
    return cache_folder() / "downloads" / hashlib.sha256(repr(contents).encode()).hexdigest()[:16]


def fetch(listing: Path) -> Path:
    """The folder that `{downloads}` stands for. An archive is unpacked in a folder of its name."""
    downloads = read_downloads(listing)
    folder = download_folder(downloads)
    if not (folder / ".complete").exists():
        with locked("downloads"):
            print(f"Fetching the files of {listing} into {folder}", file=sys.stderr)
            for file, url, checksum in downloads:
                _retrieve(listing, url, checksum, folder / file)
                if ARCHIVE.search(file):
                    _unpack(folder / file, folder / ARCHIVE.sub("", file))
            (folder / ".complete").touch()
    return folder


def _retrieve(listing: Path, url: str, checksum: str, path: Path) -> None:
    import pooch
    from requests import RequestException

    pooch.get_logger().setLevel("WARNING")
    files = pooch.Pooch(
        path.parent,
        base_url="",
        registry={path.name: f"sha256:{checksum}"},
        urls={path.name: url},
        retry_if_failed=ATTEMPTS - 1,
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.fetch(path.name)
    except RequestException as error:
        raise StudyError(
            f"{listing}: could not download {url} ({type(error).__name__}). Run `setup` on a "
            f"machine with a network, or copy the file to {path}."
        ) from None
    except ValueError as error:
        raise StudyError(
            f"{listing}: {url} is not the file that the checksum describes, and was not kept. "
            f"Check the address and the sha256. ({error})"
        ) from None


def _unpack(archive: Path, folder: Path) -> None:
    if folder.exists():
        return
    partial = folder.with_name(f".{folder.name}")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    command = [conda_folder() / "bin" / "bsdtar", "-xf", archive, "--no-same-owner", "-C", partial]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if result.returncode:
        raise StudyError(f"{archive}: cannot be unpacked ({result.stderr.strip()}).")
    partial.rename(folder)
