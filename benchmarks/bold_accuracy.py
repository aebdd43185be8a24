"""How well raw BOLD processing recovers what is known. ANTs must be on PATH."""

from pathlib import Path
from tempfile import TemporaryDirectory

from timing import DATA

# isort: split
import numpy as np
from nibabel.affines import apply_affine

from scan2marker.atlases.song22 import song22
from scan2marker.bold.denoise import make_cleaner
from scan2marker.bold.run import RunFiles
from scan2marker.bold.scan import Acquisition, process_scan
from scan2marker.images.image import Image
from scan2marker.images.nifti import read_series, read_volume, write_image
from scan2marker.images.rigid import rigid_matrix
from scan2marker.images.template import mni_template, normalise
from scan2marker.simulate.bold import network_correlation, simulate_run
from scan2marker.study.bold_steps import BoldSteps
from scan2marker.study.denoising import Denoising


def planted_connectivity(volumes):
    atlas, upper = song22(), np.triu_indices(22, 1)
    planted = network_correlation(atlas.regions["network"].tolist())
    for seed, strategy in enumerate(["conn", "conn", "conn", "song2018", "song2018"], 1):
        with TemporaryDirectory() as folder:
            path = Path(folder, "bold.nii")
            write_image(simulate_run(atlas, planted, seed, volumes).bold, path, 2)
            files = Acquisition([RunFiles(str(path))], raw=True)
            series = process_scan(files, atlas, BoldSteps(denoise=strategy)).timeseries
        r = np.corrcoef(np.corrcoef(series.T)[upper], planted[upper])[0, 1]
        print(
            f"Planted connectivity, {volumes} volumes, seed {seed}, {strategy}: r = {r:.3f}",
            flush=True,
        )


def registration():
    """A real head, turned in its header, should land where it did before."""
    subject = DATA / "forrest-bold" / "sub-01"
    run = read_series(subject / "func/sub-01_task-oneback_bold.nii.gz")
    epi, t1w = run.like(run.data.mean(axis=3)), read_volume(subject / "anat/sub-01_T1w.nii.gz")
    grey = mni_template().grey
    points = grey.points(grey.data > 0.5)

    def report(what, first, second):
        apart = np.quantile(np.linalg.norm(first - second, axis=1), [0.5, 0.95])
        print(f"{what}: median {apart[0]:.1f} mm, 95% within {apart[1]:.1f} mm", flush=True)

    routes = {"through the T1w": t1w, "directly": None}
    places = {k: normalise(epi, anatomy).to_epi.to_moving(points) for k, anatomy in routes.items()}
    report("The two routes against each other", *places.values())
    for degrees in ([25, 0, 0], [-25, 0, 0], [0, 15, 20]):
        turn = rigid_matrix(np.append([40, -60, 80], np.radians(degrees)), np.zeros(3))
        for route, anatomy in routes.items():
            turned = [image and Image(image.data, turn @ image.affine) for image in (epi, anatomy)]
            found = normalise(*turned).to_epi.to_moving(points)
            report(
                f"Turned by {degrees} degrees, {route}", found, apply_affine(turn, places[route])
            )


def bridging():
    """Real voxels filtered with gaps, against the same filtered whole."""
    run = read_series(DATA / "forrest-bold/sub-01/func/sub-01_task-oneback_bold.nii.gz").data
    series = run[run.mean(axis=3) > run.mean()][::20].T.astype(float)
    count = len(series)

    def filtered(kept, kind):
        band = Denoising(strategy="table", interpolation=kind)
        return make_cleaner(np.empty((count, 0)), kept, 2.0, band)(series)

    for gap in (2, 4, 10):
        kept = (np.arange(count) + 10) % 30 >= gap
        whole = filtered(np.ones(count, bool), "linear")[kept]
        errors = {k: (filtered(kept, k) - whole).std() / whole.std() for k in ("linear", "cubic")}
        print(f"Gaps of {gap}: error {errors['linear']:.2f} SD linear, {errors['cubic']:.2f} cubic")


bridging()
registration()
planted_connectivity(240)
planted_connectivity(450)
