"""Reading a study file, with every mistake in it put in plain words."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from scan2marker.errors import Problems, StudyError, nearest, some
from scan2marker.io.text import read_text
from scan2marker.study.kinds import KINDS
from scan2marker.study.schema import Study

MAX_MEGABYTES, MAX_VALUES = 1, 200_000
# What `init` writes where only the user can decide.
CHOOSE = "CHOOSE"
UNCHOSEN = re.compile(rf"^ *(?:- )?(\w+): {CHOOSE} *(?:#|$)", re.MULTILINE)
# By a sign in the YAML library's message.
_REMEDIES = {
    "'\\t'": "Indent with spaces, not tabs",
    "escape": "Write / between a path's folders, not a backslash",
    "'`'": "Delete the lines of backticks",
    "another document": "Delete the line of dashes",
    "": "Indent a block's keys alike, and put quotes round any value that has {, [, * or a colon",
}
_WORDS = {
    "missing": "this key is required. Add it",
    "dict_type": "write it as `key: value` pairs",
    "model_type": "write it as `key: value` pairs",
    "model_attributes_type": "write it as `key: value` pairs",
    "string_type": "give one value; put it in quotes if it starts with {, [ or *",
    "too_short": "give at least one",
    "union_tag_not_found": f"add `kind`, one of {', '.join(KINDS)}",
}


def load_study(path: Path, problems: Problems) -> Study:
    """The parts of the study that are sound, so that the checks of its data can go on."""
    document = read_yaml(path)
    while True:
        try:
            return Study.model_validate(document)
        except ValidationError as error:
            faults = [(_keys(document, fault), fault) for fault in error.errors()]
        reported = bool(problems.found)
        for keys, fault in faults:
            if not (reported and keys == ["inputs"]):
                problems.add(f"{path}: {'.'.join(map(str, keys))}: {_explain(fault)}")
        removed = [_remove(document, keys, fault) for keys, fault in faults]
        if not any(removed):
            problems.raise_any()


def read_yaml(path: Path) -> dict[str, Any]:
    """Every value is text until the schema converts it: the id 010 is not eight, nor NO false."""
    if not path.is_file():
        raise StudyError(f"{path}: no such study file. Correct the path.")
    text = read_text(path, MAX_MEGABYTES)
    if unchosen := UNCHOSEN.findall(text):
        raise StudyError(
            f"{path}: still has {CHOOSE} for {some(unchosen, 15)}. The comment beside each says "
            "what to write."
        )
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        cause = str(getattr(error, "problem", error))
        remedy = next(text for sign, text in _REMEDIES.items() if sign in cause)
        raise StudyError(f"{place}: not valid YAML ({cause}). {remedy}.") from None
    if not isinstance(node, yaml.MappingNode):
        raise StudyError(
            f"{path}: a study file holds `key: value` pairs, such as `name: my_study`."
        )
    return _plain(path, node, [MAX_VALUES], 0)


def _plain(path: Path, node: yaml.Node, budget: list[int], depth: int) -> Any:
    budget[0] -= 1
    if budget[0] < 0 or depth > 20:
        raise StudyError(
            f"{path}: has over {MAX_VALUES:,} values, or an alias to itself. Shorten it."
        )
    if isinstance(node, yaml.ScalarNode):
        if not node.style and re.fullmatch("[“”„‘’][^“”„‘’]*[“”‘’]", node.value):
            raise StudyError(
                f"{path}, line {node.start_mark.line + 1}: {node.value} has a word processor's "
                'quotes. Write plain ones, as in "text".'
            )
        return None if node.tag.endswith(":null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(path, item, budget, depth + 1) for item in node.value]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key_node, value_node in node.value:
        key, value = str(key_node.value), _plain(path, value_node, budget, depth + 1)
        if key in own:
            line = key_node.start_mark.line + 1
            raise StudyError(f"{path}, line {line}: the key {key!r} is repeated. Keep one.")
        if key == "<<" and isinstance(value, dict):
            merged |= value
        else:
            own[key] = value
    return merged | own


def faults_in(document: Any, error: ValidationError) -> list[str]:
    """In plain words, for settings that come from no file."""
    return [f"{'.'.join(map(str, _keys(document, f)))}: {_explain(f)}" for f in error.errors()]


def _keys(document: Any, fault: ErrorDetails) -> list[Any]:
    """Where the fault is in the file. Shorthands and unions make that differ from the schema's."""
    keys: list[Any] = []
    steps: list[Any] = list(fault["loc"])
    node = document
    for index, step in enumerate(steps):
        if (isinstance(node, dict) and step in node) or (
            isinstance(node, list) and isinstance(step, int)
        ):
            keys, node = [*keys, step], node[step]
        elif index == len(steps) - 1 and fault["type"] == "missing":
            keys.append(step)
    return keys


def _explain(fault: ErrorDetails) -> str:
    context = fault.get("ctx", {})
    if fault["type"] == "extra_forbidden":
        return f"unknown key.{fault['input']}"
    if fault["input"] is None:
        return "has no value. Give one, or delete the key."
    if fault["type"] == "union_tag_invalid":
        return f"there is no kind {context['tag']!r}.{nearest(context['tag'], KINDS)}"
    words = _WORDS.get(fault["type"]) or re.sub(r"^Value error, ", "", fault["msg"])
    words = words.replace("Input should", f"{fault['input']!r} should").split(", unable to")[0]
    return words if words.endswith((".", "?")) else f"{words}."


def _remove(document: dict[str, Any], keys: list[Any], fault: ErrorDetails) -> bool:
    """Take out an unknown key, or else the input, analysis or optional setting that is at fault."""
    if fault["type"] != "extra_forbidden":
        keys = keys[:2] if keys[:1] in (["inputs"], ["analyses"]) else keys[:1]
        if keys in (["id"], ["participants"], ["downloads"]):
            return False
    node: Any = document
    for key in keys[:-1]:
        node = node[key] if isinstance(node, list) else node.get(key, {})
    return bool(keys) and isinstance(node, dict) and node.pop(keys[-1], False) is not False
