from dataclasses import replace

import numpy as np
import pytest
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from dwi.phantoms import real_run
from scan2marker.atlases.atlas import label_atlas
from scan2marker.dwi.acquisition import Acquisition, Options
from scan2marker.dwi.anatomy import align_t1w, fill_lesions, t1_like
from scan2marker.dwi.prepare import prepare
from scan2marker.dwi.regions import atlas_regions, own_regions
from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.images.nifti import write_image
from scan2marker.images.resample import resample, sample
from scan2marker.images.template import mni_template

pytestmark = pytest.mark.usefixtures("ants")

OPTIONS = Options(seed=1, streamlines=0)


@pytest.fixture(scope="module")
def siemens(shared_data):
    """The scans with opposite phase encoding, each corrected on its own."""
    folder = shared_data / "siemens-dwi/sub-01"
    t1w = folder / "anat/sub-01_T1w.nii.gz"
    runs = (real_run(folder / f"dwi/sub-01_dir-{way}_dwi") for way in ("AP", "PA"))
    return [prepare(Acquisition([run], "j", t1w=t1w), OPTIONS, None) for run in runs]


def test_opposite_distortions_are_found_and_the_scans_then_agree(siemens):
    front = siemens[0]
    in_t1w = front.to_t1w.to_moving(front.series.image.points(front.brain))
    shifts, corrected = [], []
    for prepared in siemens:
        points = prepared.to_t1w.to_fixed(in_t1w)
        shifts.append(prepared.to_stored(points) - points)
        corrected.append(sample(t1_like(prepared.series, prepared.brain), points))
    assert np.abs(np.array(shifts)[..., [0, 2]]).max() < 1e-3
    assert np.corrcoef(shifts[0][:, 1], shifts[1][:, 1])[0, 1] < -0.3
    assert np.corrcoef(corrected)[0, 1] > 0.8


def test_a_t1w_from_another_session_is_found_and_its_parcellation_follows(siemens, tmp_path):
    prepared = siemens[0]
    move = from_matvec(Rotation.from_rotvec([10, -5, 8], degrees=True).as_matrix(), [30, -40, 50])
    moved = Image(prepared.t1w.data, move @ prepared.t1w.affine)
    matrix = align_t1w(t1_like(prepared.series, prepared.brain), prepared.brain, moved)
    points = prepared.series.image.points(prepared.brain)
    expected = apply_affine(move, prepared.to_t1w.to_moving(points))
    assert np.linalg.norm(apply_affine(matrix, points) - expected, axis=1).mean() < 1.5

    halves = 1 + (prepared.t1w.points()[:, 0] > 0).reshape(moved.shape)
    within = resample(prepared.series.image.like(prepared.brain), prepared.t1w, order=0).data
    write_image(moved.like((halves * within).astype(np.int16)), tmp_path / "halves.nii")
    elsewhere = replace(prepared, t1w=moved, to_t1w=replace(prepared.to_t1w, matrix=matrix))
    labels = sample(own_regions(elsewhere, tmp_path / "halves.nii", None).labels, points, 0)
    assert np.mean(labels == 1 + (points[:, 0] > 0)) > 0.9


def tissue_atlas():
    """Cortex, deep white matter, ventricles, and the bottom of the cerebellum."""
    template = mni_template()
    x, y, z = template.t1w.points().T.reshape(3, *template.t1w.shape)
    ventricles = (
        (template.csf.data > 0.8) & (np.abs(x) < 25) & (np.abs(y + 10) < 35) & (z > 8) & (z < 30)
    )
    kinds = [
        (z < -50) & template.brain.data,
        ventricles,
        template.white.data > 0.9,
        template.grey.data > 0.8,
    ]
    return label_atlas(template.t1w.like(np.select(kinds, [4, 3, 2, 1])))


def test_an_atlas_lands_on_the_right_tissues_despite_a_lesion(siemens):
    prepared = siemens[0]
    t1w, grid = prepared.t1w, prepared.series.image
    centre = prepared.to_t1w.to_moving(grid.points(prepared.brain)).mean(axis=0)
    hole = np.linalg.norm(t1w.points() - centre - [26, 0, 22], axis=1).reshape(t1w.shape) < 10
    damaged = replace(prepared, t1w=t1w.like(t1w.data * ~hole))
    regions = atlas_regions(damaged, tissue_atlas(), t1w.like(hole))
    assert regions.present.tolist() == [True, True, True, False]

    labels = sample(regions.labels, grid.points(prepared.brain), order=0)
    attenuation = t1_like(prepared.series, prepared.brain).data[prepared.brain]
    grey, white, fluid = (np.median(attenuation[labels == label]) for label in (1, 2, 3))
    assert white > 1.4 * grey and grey > 2 * fluid
    assert (
        np.mean(sample(regions.labels, prepared.to_t1w.to_fixed(t1w.points(hole)), 0) == 3) < 0.02
    )


def test_an_image_that_is_no_brain_is_refused_an_atlas(siemens):
    brain = siemens[0].brain.copy()
    brain[: len(brain) // 2] = False
    with pytest.raises(ScanRejected, match="registration failed"):
        atlas_regions(replace(siemens[0], t1w=None, brain=brain), tissue_atlas(), None)


def test_a_lesion_beside_a_ventricle_is_filled_with_white_matter():
    image = np.full((20, 20, 20), 100, np.float32)
    image[:8] = 10
    healthy, lesion = image.copy(), np.zeros(image.shape, bool)
    lesion[8:12, 5:9, 5:9] = lesion[16, 16, 16] = True
    image[lesion] = 40
    assert np.array_equal(fill_lesions(Image(image, np.eye(4)), lesion).data, healthy)
