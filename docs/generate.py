"""Write the study file's reference page and JSON schema from its definition.

With `--check`, fail if they are out of date instead.
"""
# ruff: noqa: E402

import inspect
import json
import sys
import types
import typing
from pathlib import Path

from pydantic import BaseModel

from scan2marker.study.settings import Settings

# Reading docstrings from the source would slow every start, so it is done here alone. This must
# come before the blocks are imported.
Settings.model_config["use_attribute_docstrings"] = True

from scan2marker.study.kinds import KINDS
from scan2marker.study.models import MODELS
from scan2marker.study.published import PROTOCOLS
from scan2marker.study.schema import Study
from scan2marker.study.selectors import SELECTORS

HOME = Path(__file__).parents[1]
NAMED = {"Input": KINDS, "Selector": SELECTORS, "Model": MODELS, "Published": PROTOCOLS}
BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def parts(annotation: object) -> list[object]:
    inner = typing.get_args(annotation) if not isinstance(annotation, type | str) else ()
    is_literal = typing.get_origin(annotation) is typing.Literal
    return [annotation, *([] if is_literal else [p for each in inner for p in parts(each)])]


def section(title: str, block: type[BaseModel], done: set[type]) -> list[str]:
    done.add(block)
    lines, nested = (
        [f"## {title}", "", " ".join(inspect.cleandoc(block.__doc__ or "").split()), ""],
        [],
    )
    if block.model_fields:
        lines += ["| Key | Default | Meaning |", "|---|---|---|"]
    for key, field in block.model_fields.items():
        if key != "kind" and not field.description:
            sys.exit(f"{block.__name__}.{key} needs a docstring.")
        found = parts(field.annotation)
        blocks = [
            p
            for p in found
            if inspect.isclass(p)
            and not isinstance(p, types.GenericAlias)
            and issubclass(p, BaseModel)
        ]
        blocks = [each for each in blocks if each not in KINDS.values()]
        nested += blocks
        choices = [
            v for p in found if typing.get_origin(p) is typing.Literal for v in typing.get_args(p)
        ]
        limits = [
            f"{s} {getattr(m, b):,.15g}"
            for m in field.metadata
            for b, s in BOUNDS.items()
            if hasattr(m, b)
        ]
        notes = [" ".join((field.description or "").split())]
        notes += [f"One of {', '.join(f'`{choice}`' for choice in choices)}."] * bool(choices)
        notes += [f"({', '.join(limits)})"] * bool(limits)
        notes += [
            f"See [{each.__name__}](#{each.__name__.lower()})." for each in dict.fromkeys(blocks)
        ]
        value = None if field.is_required() else field.get_default(call_default_factory=True)
        is_shown = value not in (None, [], {}, "", ()) and not isinstance(value, BaseModel)
        default = (
            "required" if field.is_required() else f"`{json.dumps(value)}`" if is_shown else ""
        )
        if key != "kind":
            lines.append(f"| `{key}` | {default} | {' '.join(notes).replace('|', '/')} |")
    lines.append("")
    for each in nested:
        lines += section(each.__name__, each, done) if each not in done else []
    return lines


def generated() -> dict[Path, str]:
    done: set[type] = set()
    lines = ["# Study file reference", "", "Written by `python docs/generate.py`.", ""]
    lines += section("Study", Study, done)
    for role, blocks in NAMED.items():
        for name, block in blocks.items():
            lines += section(f"{role} `{name}`", block, done)
    schema = json.dumps(Study.model_json_schema(), indent=1, ensure_ascii=False)
    return {
        HOME / "docs/reference.md": "\n".join(lines),
        HOME / "config/schema.json": f"{schema}\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date. Run docs/generate.py.")
