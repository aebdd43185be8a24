"""A block of the study file, as settings with comments."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from scan2marker.errors import some
from scan2marker.study.loader import CHOOSE

FEATURES = {"pet": ".radiomics", "table": ""}
_ONE_LINE: dict[str, Any] = {"default_style": '"', "allow_unicode": True, "width": 10**6}

Shown = Callable[[Path], str]
"""A path as the study file gives it."""


def quoted(text: str) -> str:
    """YAML for this text."""
    is_plain = re.fullmatch(r"\w[\w./-]*", text) and text.lower() != "null"
    return text if is_plain else yaml.safe_dump(text, **_ONE_LINE).strip()


def remark(words: str) -> str:
    """A comment. It may hold the user's text, so it is kept to one line."""
    return "# " + "".join(c if c.isprintable() else " " for c in words)


def line(key: str, value: str, words: str = "") -> str:
    """`value` is YAML already."""
    setting = f"{key}: {value}".rstrip()
    return f"{setting:<30}  {remark(words)}" if words else setting


def one_of(key: str, values: list[str], what: str) -> str:
    """The only value, or a marked choice."""
    if len(values) == 1:
        return line(key, quoted(values[0]))
    return line(key, CHOOSE, f"{what}: {some(values, 12)}")


@dataclass
class InputDraft:
    name: str
    kind: str
    count: int
    """How many people have it."""
    lines: list[str] = field(default_factory=list)
    is_optional: bool = False
    """It is written as a comment."""

    @property
    def features(self) -> str:
        return self.name + FEATURES.get(self.kind, ".edges")


ATLAS = line("atlas", "conn132", "or schaefer200, aal116, ..., or {image: ..., regions: ...}")
