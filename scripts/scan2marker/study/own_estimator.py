"""A scikit-learn class that the study file names as a selector or a model."""

from typing import Any

from pydantic import Field

from scan2marker.study.settings import Settings


class OwnEstimator(Settings):
    estimator: str = Field(pattern=r"^(\w+(\.\w+)+|.+\.py:\w+)$")
    """`package.module.Class` or `path/to/file.py:Class`."""
    parameters: dict[str, Any] | None = None
    """Its arguments."""
    env: str | None = None
    """A conda env file with the packages that it needs, beside those of envs/learn.yaml."""
