"""PET images, to lesions and their radiomics features."""

from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import model_validator

from scan2marker.errors import StudyError, some
from scan2marker.io.names import fold
from scan2marker.io.table import Table, read_table
from scan2marker.study.inputs.base import Context, Input, Located
from scan2marker.study.participants import PLACEHOLDER, loose_id, row_ids
from scan2marker.study.pet_method import Method
from scan2marker.study.pet_visits import PetVisit

FEATURES = 108
_LASTING = ("units", "window", "height", "sex", "structures")
_SAME_FOLDER = ("bids", "subject", "entities")


class PetInput(Method, PetVisit, Input):
    """A PET scan for each participant. It yields `INPUT.radiomics`, and with `followup` also
    `INPUT.delta`."""

    batch_size = 20
    recipe = ("rows", "segmentation", "bins", "bin_width", "voxel_size", "window")
    alike = ("voxel_size",)
    worst_first = "lesions"

    kind: Literal["pet"]
    followup: PetVisit | None = None
    """A second visit. It takes `units`, `window`, `height`, `sex`, `structures` and the BIDS folder
    from the first, unless it has its own."""
    outcomes: str | None = None
    """With `rows: lesion`, a table of outcomes: the id, a column `lesion` with the label, and any
    others."""

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, block: Any) -> Any:
        if not (isinstance(block, dict) and isinstance(later := block.get("followup"), dict)):
            return block
        keys = _LASTING if "path" in later else _LASTING + _SAME_FOLDER
        return block | {"followup": {key: block[key] for key in keys if key in block} | later}

    @model_validator(mode="after")
    def _comparable(self) -> Self:
        if self.followup and bool(self.mask) != bool(self.followup.mask):
            raise ValueError(
                "give both visits a `mask`, or neither: a drawn lesion and a segmented one differ "
                "even when nothing has changed"
            )
        if self.outcomes and self.rows != "lesion":
            raise ValueError("`outcomes` goes with `rows: lesion`")
        return self

    def locate(self, context: Context) -> Located:
        visits, missing = self.locate_visits(context)
        located = Located(
            scans={scan_id: {"baseline": visit} for scan_id, visit in visits.items()},
            missing=missing,
            settings=self.model_dump(mode="json", include=set(Method.model_fields)),
            tables={"radiomics": FEATURES},
            folders=["lesions", "qc/pictures"],
            measures=["lesions", "suv_max", "volume_ml"],
            lesions=self._lesion_outcomes(context, self.outcomes) if self.outcomes else None,
            seconds=0.5,
        )
        if self.followup and visits:
            scanned = replace(context, people=context.people.only(set(visits)))
            self._add_followup(located, *self.followup.locate_visits(scanned))
        return located

    def _add_followup(self, located: Located, visits: dict, missing: dict[str, str]) -> None:
        if len(missing) > self.max_missing * len(located.scans):
            raise StudyError(
                f"{len(missing)} of {len(located.scans)} follow-up scans are missing "
                f"({some(missing)}): {next(iter(missing.values()))}. Correct the path, or raise "
                "`max_missing`."
            )
        for scan_id, scan in located.scans.items():
            if scan_id in missing:
                scan["no_followup"] = missing[scan_id]
            elif (image := visits[scan_id]["image"]) == scan["baseline"]["image"]:
                raise StudyError(
                    f"{image['path']}: is both visits. Give `followup` its own `path` or `session`."
                )
            else:
                scan["followup"] = visits[scan_id]
        located.tables["delta"] = FEATURES
        located.seconds *= 2

    def _lesion_outcomes(self, context: Context, path: str) -> Table:
        table = read_table(context.paths.existing(path), PLACEHOLDER.findall(context.id_pattern))
        key, ids = table.find("lesion", "label") or "lesion", row_ids(table, context.id_pattern)
        if "label" in map(fold, context.roles):
            raise StudyError(f"{table.path}: `label` names lesions here. Rename the other column.")
        seen, numbers = set(), table.numbers(key)
        for row, (scan_id, number) in enumerate(zip(ids, numbers, strict=True)):
            if not (number > 0 and number.is_integer()) or (fold(scan_id), number) in seen:
                raise StudyError(
                    f"{table.place(row)}: each of a participant's lesions needs one row, with its "
                    f"label in the mask under {key!r}."
                )
            seen.add((fold(scan_id), number))
        known = set(map(fold, context.people.ids))
        unlisted = set(map(loose_id, known - set(map(fold, ids))))
        if near := [i for i in ids if fold(i) not in known and loose_id(i) in unlisted]:
            raise StudyError(
                f"{table.path}: {some(near)} nearly match participants' ids. Make them agree."
            )
        keys = {"participant": ids, "label": [str(int(number)) for number in numbers]}
        return table.with_columns(keys)

    def methods(self) -> str:
        lesions = "Lesions were taken from the masks given."
        if not self.mask:
            lesions = (
                f"Lesions that reached SUV {self.segmentation.min_suv:g} were segmented"
                f"{' within a search region' if self.search else ''} by region growing and a "
                "localised active contour (Stefano et al. 2020)."
            )
        which = "the hottest lesion" if self.rows == "patient" else "each lesion"
        levels = f"bins of SUV {self.bin_width:g}" if self.bin_width else f"{self.bins} grey levels"
        grid = f" on {self.voxel_size:g} mm voxels" if self.voxel_size else ""
        change = (
            " Delta features were the percent change at follow-up; a vanished lesion counted as a "
            "complete response."
        )
        return (
            f"PET images were expressed as body-weight SUV. {lesions} For {which}, {FEATURES} "
            f"features were computed in 3D with {levels}{grid}, by IBSI's definitions (Zwanenburg "
            "et al. 2020) where it has them and otherwise by CGITA's (Fang et al. 2014)."
            f"{change if self.followup else ''}"
        )


INPUT = PetInput
