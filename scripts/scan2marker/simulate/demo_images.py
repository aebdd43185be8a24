"""The demo's scans. What is planted here is listed under `expected` in config/config.yaml."""

from pathlib import Path

import numpy as np

from scan2marker.atlases.song22 import song22
from scan2marker.images.nifti import write_image
from scan2marker.simulate import bold, dwi, pet
from scan2marker.simulate.demo import Patient

COUPLED = (
    ("DMN.PCC", "ExecuContr.DMPFC"),
    ("Salience.L.AIns", "Sensorimotor.L.M1"),
    ("Auditory.R.A1", "Visual.R.V4"),
)


def write_bold(folder: Path, patient: Patient) -> None:
    """As fMRIPrep leaves it. The trait couples three pairs of regions."""
    atlas = song22()
    correlation = bold.network_correlation(atlas.regions["network"].tolist(), 0.25)
    for pair in COUPLED:
        a, b = map(atlas.names.index, pair)
        correlation[a, b] = correlation[b, a] = np.clip(
            0.1 + 0.3 * patient.traits["bold"], -0.7, 0.7
        )
    volumes = 40 if patient.stops_early else 200
    run = bold.simulate_run(atlas, correlation, patient.seed, volumes, spacing_mm=6, raw=False)
    bold.write_subject(folder, patient.label, run)


def write_dwi(folder: Path, patient: Patient) -> None:
    """Raw. The trait sets the density of one bundle's axons."""
    rng = np.random.default_rng(patient.seed)
    strengths = dict(zip(dwi.BUNDLES, rng.normal(1, 0.06, len(dwi.BUNDLES)), strict=True))
    strengths[dwi.WEAKENED] = 0.8 + 0.25 * patient.traits["dwi"]
    name = f"sub-{patient.label}"
    dwi.simulate_dwi(patient.seed, strengths).write(folder / name / "dwi" / f"{name}_dwi")
    dwi.write_parcellation(folder)


def write_pet(folder: Path, patient: Patient) -> None:
    """In SUV, with no mask. The trait lowers the lesion's uptake."""
    rng = np.random.default_rng(patient.seed)
    lesion = pet.Lesion(
        centre=(rng.choice([-1, 1]) * rng.uniform(24, 36), *rng.uniform([-35, -10], [35, 22])),
        diameter=rng.uniform(20, 26),
        suv=7 - 1.5 * patient.traits["pet"],
        irregularity=rng.uniform(0.02, 0.2),
        unevenness=rng.uniform(0.03, 0.12),
        seed=patient.seed,
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_image(pet.scan([lesion], rng)[0], folder / f"sub-{patient.label}.nii.gz")


WRITERS = {"bold": write_bold, "dwi": write_dwi, "pet": write_pet}
