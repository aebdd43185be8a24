"""A participant's diffusion runs, and which of them may be analysed together."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scan2marker.errors import ScanRejected
from scan2marker.io.gradients import count_weighted
from scan2marker.study.scan_files import Images

# Runs that differ in one of these differ in distortion or in contrast.
PROTOCOL = ("PhaseEncodingDirection", "TotalReadoutTime", "EchoTime", "RepetitionTime")


@dataclass(frozen=True)
class Run:
    image: Path
    bval: Path
    bvec: Path
    sidecar: dict[str, Any]
    entities: dict[str, str]

    @property
    def phase_encoding(self) -> str | None:
        """The axis alone. dcm2niix writes PhaseEncodingAxis where it cannot tell the sign."""
        said = self.sidecar.get("PhaseEncodingDirection") or self.sidecar.get("PhaseEncodingAxis")
        return {"i": "i", "j": "j", "k": "k", "x": "i", "y": "j", "z": "k"}.get(str(said)[0])

    def protocol(self) -> str:
        """Equal for runs that can be joined. `acq` may differ if the sidecar gives the timing."""
        ignored = ("run", "acq") if "EchoTime" in self.sidecar else ("run",)
        values = (self.sidecar.get(key) for key in PROTOCOL)
        rounded = [f"{value:.3g}" if isinstance(value, int | float) else value for value in values]
        named = sorted(pair for pair in self.entities.items() if pair[0] not in ignored)
        return repr([rounded, named])


def choose_runs(images: Images) -> tuple[list[Run], list[Path]]:
    """The runs of the first protocol that has the most weighted volumes, and the others."""
    protocols = defaultdict(list)
    for run in _runs(images):
        protocols[run.protocol()].append(run)
    if not protocols:
        raise ScanRejected(f"no .bval and .bvec files for {images.paths[0]}")
    chosen, *others = protocols.values()
    if others:
        chosen = max(chosen, *others, key=lambda runs: sum(count_weighted(r.bval) for r in runs))
    used = {run.image for run in chosen}
    return chosen, [path for path in images.paths if path not in used]


def _runs(images: Images) -> list[Run]:
    """Those that have gradients, and hold magnitudes."""
    runs = []
    for index, path in enumerate(images.paths):
        bvals, bvecs = (images.companions(index, end) for end in (".bval", ".bvec"))
        entities = images.files[index].entities if images.folder else {}
        if bvals and bvecs and entities.get("part", "mag") == "mag":
            runs.append(Run(path, bvals[-1], bvecs[-1], images.sidecar(index), entities))
    return runs
