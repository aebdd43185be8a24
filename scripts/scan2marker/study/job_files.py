"""A scan's settings, as its job receives them, made into the dataclass that describes its files."""

from typing import Any, TypeVar

from pydantic import TypeAdapter

Files = TypeVar("Files")


def from_settings(kind: type[Files], settings: dict[str, Any]) -> Files:
    """Each stamp becomes its path. Keys that `kind` lacks are passed over."""
    return TypeAdapter(kind).validate_python(_unstamped(settings))


def _unstamped(value: Any) -> Any:
    if isinstance(value, dict):
        return value["path"] if "stamp" in value else {k: _unstamped(v) for k, v in value.items()}
    return list(map(_unstamped, value)) if isinstance(value, list) else value
