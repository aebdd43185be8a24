"""A method as the study file names it: `lasso`, or `{lasso: {setting: value}}`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from pydantic import (
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    WithJsonSchema,
    create_model,
)

from scan2marker.errors import nearest
from scan2marker.study.models import MODELS
from scan2marker.study.published import PROTOCOLS
from scan2marker.study.selectors import SELECTORS
from scan2marker.study.settings import Settings


@dataclass(frozen=True)
class Method:
    """A selector, a model or a paper's protocol, with its settings."""

    name: str
    settings: Any


def _typed(value: Any) -> Any:
    """The study file is read as text, and a user's estimator declares no types to convert it by."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    with suppress(ValueError, AttributeError):
        return json.loads(value.lower())
    return value


def parse_method(known: Mapping[str, type[Settings]], value: Any) -> Method:
    value = {value: {}} if isinstance(value, str) else value
    if not isinstance(value, dict) or len(value) != 1:
        raise ValueError("write a name, or {name: {setting: value}}")
    [(name, settings)] = value.items()
    if name not in known:
        raise ValueError(f"there is no {name!r}.{nearest(name, known)}")
    if isinstance(settings, dict) and "parameters" in settings:
        settings = settings | {"parameters": _typed(settings["parameters"])}
    # Under its name, so that an error's place is as it was written.
    model: Any = known[name]
    written = TypeAdapter(dict[str, model])
    return Method(name, written.validate_python({name: settings or {}})[name])


def _one_of(title: str, known: Mapping[str, type[Settings]]) -> PlainValidator:
    """With the two ways to write a method as its JSON schema."""
    name: Any = Annotated[str, WithJsonSchema({"enum": list(known)})]
    blocks: dict[str, Any] = {key: (block, None) for key, block in known.items()}
    written = name | create_model(title, __base__=Settings, **blocks)
    return PlainValidator(partial(parse_method, known), json_schema_input_type=written)


_as_written = PlainSerializer(lambda method: {method.name: method.settings.model_dump(mode="json")})
Selector = Annotated[Method, _one_of("Selector", SELECTORS), _as_written]
Model = Annotated[Method, _one_of("Model", MODELS), _as_written]
Published = Annotated[Method, _one_of("Published", PROTOCOLS), _as_written]
