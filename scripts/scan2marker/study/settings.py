"""The base of every block of the study file."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from scan2marker.errors import nearest


def _plain(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        raise ValueError("a name has up to 60 letters, digits, _ and -, as it names files too")
    return name


Name = Annotated[str, AfterValidator(_plain)]


class Settings(BaseModel):
    """Unknown keys are errors, and a field's docstring is its entry in the reference page."""

    model_config = ConfigDict(defer_build=True, extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, block: Any) -> Any:
        """Put the remedy in place of an unknown key's value, where the error will carry it."""
        if not isinstance(block, dict):
            return block
        known = cls.model_fields
        return {k: v if k in known else nearest(str(k), known) for k, v in block.items()}
