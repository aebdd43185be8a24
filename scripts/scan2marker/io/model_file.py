"""A saved model: versioned JSON that a person can read, with no pickle."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from scan2marker.errors import StudyError
from scan2marker.io.atomic import write_bytes

FORMAT, VERSION = "scan2marker model", 1
RESEARCH_USE = "For research use only. This is not a medical device; do not base care on it."
SECTIONS = ("about", "outcome", "recipe", "validation", "pipeline")


def write_model(path: Path, sections: dict[str, Any]) -> None:
    header = {"format": FORMAT, "version": VERSION, "notice": RESEARCH_USE}
    header["sha256"] = _checksum(orjson.loads(_layout(sections, b"")))
    write_bytes(path, _layout(header | sections, b"\n") + b"\n")


def read_model(path: Path) -> dict[str, Any]:
    """The lists of `pipeline` come back as arrays."""
    try:
        model = orjson.loads(path.read_bytes())
    except (OSError, orjson.JSONDecodeError) as error:
        raise StudyError(f"{path}: cannot be read as a model ({error}). Copy it again.") from None
    if not isinstance(model, dict) or model.get("format") != FORMAT:
        raise StudyError(f"{path}: not a saved model. Give a file from a study's models/ folder.")
    if model.get("version") != VERSION:
        raise StudyError(
            f"{path}: has format version {model.get('version')}, and this scan2marker reads up to "
            f"{VERSION}. Upgrade scan2marker."
        )
    if model.get("sha256") != _checksum(model):
        raise StudyError(f"{path}: was changed after it was saved. Copy the original again.")
    return model | {"pipeline": _with_arrays(model["pipeline"])}


def _checksum(model: dict[str, Any]) -> str:
    """Of the values, so that other line ends or indents do no harm."""
    sections = [model.get(section) for section in SECTIONS]
    return hashlib.sha256(orjson.dumps(sections, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _with_arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: item if key == "chosen" else _with_arrays(item) for key, item in value.items()}
    return np.asarray(value) if isinstance(value, list) else value


def _layout(value: Any, newline: bytes) -> bytes:
    """A line for each key of a mapping and each mapping of a list; an array stays on one line."""
    inner = newline + b"  "
    if isinstance(value, dict) and value:
        lines = [orjson.dumps(key) + b": " + _layout(item, inner) for key, item in value.items()]
        return b"{" + inner + (b"," + inner).join(lines) + newline + b"}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return b"[" + inner + (b"," + inner).join(map(_compact, value)) + newline + b"]"
    return _compact(value)


def _compact(value: Any) -> bytes:
    if isinstance(value, np.ndarray) and (value.dtype == np.float32 or not value.ndim):
        value = value.tolist()
    return orjson.dumps(value, np.ndarray.tolist, orjson.OPT_SERIALIZE_NUMPY)
