"""Atlas signals from a gzipped 2 mm run of 200 volumes, against nilearn and against inflating it.

Each side runs in a process of its own, for its peak memory. Times leave imports out.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import compare, cpu_seconds

# isort: split
import numpy as np

SHAPE, VOLUMES = (97, 115, 97), 200


def write_inputs(folder, kind):
    """A head with 1% of noise, and 200 parcels. Noise in every bit is the slowest to inflate."""
    import nibabel
    from scipy.spatial import KDTree

    from scan2marker.images.image import Image
    from scan2marker.images.nifti import write_image
    from scan2marker.images.resample import resample
    from scan2marker.images.template import mni_template

    rng = np.random.default_rng(0)
    affine = nibabel.affines.from_matvec(2 * np.eye(3), [-96.5, -132.5, -78.5])
    grid, template = Image(np.zeros(SHAPE), affine), mni_template()
    grey = resample(template.grey, grid).data > 0.3
    labels = np.zeros(SHAPE, np.int16)
    labels[grey] = KDTree(rng.choice(grid.points(grey), 200, False)).query(grid.points(grey))[1] + 1
    write_image(grid.like(labels), folder / "atlas.nii.gz")
    write_image(resample(template.brain, grid, order=0), folder / "mask.nii.gz")
    data = 10 * rng.standard_normal((VOLUMES, *SHAPE[::-1]), np.float32).T
    data += 1000 * resample(template.epi, grid).data[..., None]
    if "brain" in kind:
        data[~resample(template.brain, grid, order=0).data] = 0
    data = np.abs(data).astype(kind.split()[0])
    nibabel.save(nibabel.Nifti1Image(data, affine), folder / "bold.nii.gz")


def ours(folder):
    """The whole of a scan's step: coverage and quality measures come with the signals."""
    from scan2marker.atlases.atlas import label_atlas
    from scan2marker.bold.run import RunFiles
    from scan2marker.bold.scan import Acquisition, process_scan
    from scan2marker.images.nifti import read_labels
    from scan2marker.study.bold_steps import BoldSteps

    run = RunFiles(str(folder / "bold.nii.gz"), mask=str(folder / "mask.nii.gz"))
    atlas = label_atlas(read_labels(folder / "atlas.nii.gz"))
    return process_scan(Acquisition([run], raw=False), atlas, BoldSteps(denoise="none")).timeseries


def nilearn(folder):
    from nilearn.maskers import NiftiLabelsMasker

    masker = NiftiLabelsMasker(
        folder / "atlas.nii.gz", mask_img=folder / "mask.nii.gz", standardize=None, reports=False
    )
    return masker.fit_transform(folder / "bold.nii.gz")


def inflate(folder):
    from isal import igzip

    with igzip.open(folder / "bold.nii.gz") as stream:
        while stream.read(1 << 20):
            pass


def measure(side, folder):
    said = subprocess.check_output([sys.executable, __file__, side, folder], text=True)
    return [float(number) for number in said.split()[-2:]]


if len(sys.argv) == 3:
    side, folder = sys.argv[1], Path(sys.argv[2])
    signals = globals()[side](folder)
    status = Path("/proc/self/status").read_text()
    megabytes = int(status.split("VmHWM:")[1].split()[0]) / 1024
    if signals is not None:
        np.save(folder / f"{side}.npy", signals)
    print(cpu_seconds(lambda: globals()[side](folder), 2), megabytes)
else:
    for kind in ("float32 in the brain alone", "int16 everywhere", "float32 everywhere"):
        with TemporaryDirectory() as name:
            write_inputs(Path(name), kind)
            (seconds, memory), peer, floor = (
                measure(s, name) for s in ("ours", "nilearn", "inflate")
            )
            mine, theirs = (np.load(f"{name}/{side}.npy") for side in ("ours", "nilearn"))
        compare(f"Extraction, {kind}", seconds, {"NiftiLabelsMasker": peer[0]})
        print(f"    {seconds / floor[0]:.2f} times ISA-L's inflating alone")
        print(f"    peak memory {memory:.0f} MB; nilearn {peer[1]:.0f} MB")
        print(f"    greatest relative difference {np.abs(mine / theirs - 1).max():.1e}")
