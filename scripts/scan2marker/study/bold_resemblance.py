"""Where the templates of Song's resemblance features come from."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import NonNegativeFloat, model_validator

from scan2marker.errors import StudyError
from scan2marker.study.bold_steps import FEWEST_REFERENCES
from scan2marker.study.conditions import Where
from scan2marker.study.files import stamp
from scan2marker.study.inputs.base import Context
from scan2marker.study.scan_files import Images
from scan2marker.study.settings import Settings


class Resemblance(Settings):
    """Adds the feature set INPUT.resemblance. Give `reference` or `templates`."""

    reference: Where | None = None
    """The healthy people who make the network templates, as in `{group: control}`. They get no
    resemblance features, and take no part in analyses that use them."""
    templates: str | None = None
    """T maps in the atlas's space, as a path with `{network}` in it."""
    threshold: NonNegativeFloat = 10
    """Only voxels with a greater |T| count. Song's 10 suits 40 people; T grows with their root."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.reference) == bool(self.templates):
            raise ValueError("give either `reference` or `templates`")
        if self.templates and self.templates.count("{network}") != 1:
            raise ValueError("put `{network}` in the path of the `templates`, once")
        return self

    def locate(self, context: Context, found: dict[str, Images]) -> dict[str, Any]:
        if self.templates:
            before, after = str(context.paths.resolve(self.templates)).split("{network}")
            parent = Path(before + "x").parent
            files = parent.glob("/".join("*" * (1 + after.count("/"))))
            shape = re.compile(f"{re.escape(before)}([^/.][^/]*){re.escape(after)}")
            maps = {m[1]: stamp(f) for f in sorted(files) if (m := shape.fullmatch(str(f)))}
            if not maps:
                raise StudyError(f"{before}{{network}}{after}: matches no file. Correct the path.")
            return {"templates": maps, "threshold": self.threshold, "reference": [], "left_out": []}
        reference = sorted(context.people.where(self.reference or {}) & set(found))
        subjects = {_subject(found[name]) for name in reference}
        left_out = [name for name in found if _subject(found[name]) in subjects]
        if len(reference) < FEWEST_REFERENCES:
            raise StudyError(
                f"resemblance.reference: has {len(reference)} scans, and templates need "
                f"{FEWEST_REFERENCES}. Widen it, or give `templates`."
            )
        return {"threshold": self.threshold, "reference": reference, "left_out": left_out}


def _subject(images: Images) -> str:
    """Equal for two sessions of one BIDS subject."""
    if images.folder is None:
        return str(images.paths[0])
    return str(images.folder.root / images.files[0].entities.get("sub", ""))
