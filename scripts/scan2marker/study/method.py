"""A method as the study file names it: `lasso`, or `{lasso: {setting: value}}`."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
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


def method_parser(known: Mapping[str, type[Settings]]) -> Callable[[Any], Method]:
    def parse(value: Any) -> Method:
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

    return parse


def _method_schema(known: Mapping[str, type[Settings]]) -> WithJsonSchema:
    settings = {name: model.model_json_schema() for name, model in known.items()}
    with_settings = {"type": "object", "properties": settings, "additionalProperties": False}
    return WithJsonSchema({"anyOf": [{"enum": list(known)}, with_settings]})


_as_written = PlainSerializer(lambda method: {method.name: method.settings.model_dump(mode="json")})
Selector = Annotated[
    Method, PlainValidator(method_parser(SELECTORS)), _as_written, _method_schema(SELECTORS)
]
Model = Annotated[
    Method, PlainValidator(method_parser(MODELS)), _as_written, _method_schema(MODELS)
]
# Protocols hold blocks of their own, which only pydantic can list in the schema.
_choices: dict[str, Any] = {name: (block, None) for name, block in PROTOCOLS.items()}
_Paper: Any = Annotated[str, WithJsonSchema({"enum": list(PROTOCOLS)})]
_written: Any = _Paper | create_model("Published", __base__=Settings, **_choices)
Published = Annotated[
    Method, PlainValidator(method_parser(PROTOCOLS), json_schema_input_type=_written), _as_written
]
