import nibabel
import numpy as np
import pytest
from nibabel.affines import apply_affine

from scan2marker.atlases.song22 import song22
from scan2marker.bold.confounds import framewise_displacement
from scan2marker.bold.motion import correct_slice_timing
from scan2marker.bold.raw import RawScan
from scan2marker.bold.run import RunFiles
from scan2marker.bold.scan import Acquisition, process_scan
from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.images.nifti import ImageFile, write_image
from scan2marker.images.registration import RIGID, register
from scan2marker.images.resample import resample
from scan2marker.images.template import mni_template, normalise
from scan2marker.simulate.bold import network_correlation, simulate_run, simulate_t1w
from scan2marker.study.bold_steps import BoldSteps

pytestmark = pytest.mark.usefixtures("ants")

ATLAS = song22()
PLANTED = network_correlation(ATLAS.regions["network"].tolist())
UPPER = np.triu_indices(22, 1)


def edges(series):
    return np.corrcoef(series.T)[UPPER]


def raw_scan(*paths, t1w=None, timing=None, direction="k", **steps):
    runs = [RunFiles(str(path), 2.0, timing, direction) for path in paths]
    return process_scan(Acquisition(runs, raw=True, t1w=t1w), ATLAS, BoldSteps(**steps))


@pytest.fixture(scope="module")
def simulated():
    return simulate_run(ATLAS, PLANTED, seed=0, volumes=450)


def test_planted_connectivity_and_motion_are_recovered(simulated, tmp_path):
    write_image(simulated.bold, tmp_path / "bold.nii")
    scan = raw_scan(tmp_path / "bold.nii")
    assert np.corrcoef(edges(scan.timeseries), PLANTED[UPPER])[0, 1] > 0.9
    assert abs(edges(scan.timeseries)[PLANTED[UPPER] == 0].mean()) < 0.1
    true_fd = framewise_displacement(simulated.motion[5:])
    assert np.abs(scan.runs[0].fd - true_fd).mean() < 0.05
    assert not scan.runs[0].kept[true_fd > 1].any()
    assert (true_fd > 1).any()


def test_a_second_run_in_another_place_is_aligned_to_the_first(simulated, tmp_path):
    bold = simulated.bold
    turn = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.1, 0, 0.1), [9, -20, 12])
    write_image(bold.like(bold.data[..., :120]), tmp_path / "1.nii")
    write_image(Image(bold.data[..., 120:240], turn @ bold.affine), tmp_path / "2.nii")
    write_image(simulate_t1w(simulated.pose), tmp_path / "t1w.nii")
    scan = raw_scan(
        tmp_path / "1.nii",
        tmp_path / "2.nii",
        t1w=str(tmp_path / "t1w.nii"),
        registration="affine",
        drop_volumes=0,
    )
    kept = np.concatenate([run.kept for run in scan.runs])
    second = (np.flatnonzero(kept) >= 120)[:, None]
    agreement = np.corrcoef(
        (scan.timeseries * second).T, (simulated.signals[:240][kept] * second).T
    )
    assert np.diagonal(agreement, 22).min() > 0.4


def test_axis_order_changes_no_edge(forrest, tmp_path):
    stored = nibabel.Nifti1Image(forrest.data[..., :90], forrest.affine)
    nibabel.save(stored, tmp_path / "a.nii")
    nibabel.save(stored.as_reoriented([[2, -1], [0, 1], [1, -1]]), tmp_path / "b.nii")
    timing = np.linspace(0, 1.9, 35).tolist()
    first = raw_scan(tmp_path / "a.nii", timing=timing, denoise="song2018")
    second = raw_scan(tmp_path / "b.nii", timing=timing, direction="j-", denoise="song2018")
    assert np.array_equal(first.timeseries, second.timeseries, equal_nan=True)


def test_a_lesion_mask_keeps_the_lesion_out_of_the_cost(simulated):
    template = mni_template()
    mean = simulated.bold.like(simulated.bold.data[..., 0].astype(np.float32))
    centre = apply_affine(simulated.pose, [42, -10, 25])
    lesion = mean.like((np.linalg.norm(mean.points() - centre, axis=1) < 30).reshape(mean.shape))
    damaged = mean.like(mean.data * np.where(lesion.data, 0.05, 1).astype(np.float32))
    points = template.brain.points(template.brain.data)
    near = points[np.linalg.norm(points - [42, -10, 25], axis=1) < 40]

    def error(mask):
        found = normalise(damaged, lesion=mask).to_epi.to_moving(near)
        return np.linalg.norm(found - apply_affine(simulated.pose, near), axis=1).mean()

    masked, unmasked = error(lesion), error(None)
    assert masked < 2  # half a voxel
    assert masked < unmasked


def test_images_that_do_not_overlap_reject_the_scan():
    t1w = mni_template().t1w
    away = nibabel.affines.from_matvec(np.eye(3), [900, 0, 0])
    with pytest.raises(ScanRejected, match="registration failed"):
        register(t1w, resample(t1w, t1w), [RIGID], start=away)


def test_slice_timing_brings_every_slice_to_one_time():
    onsets = np.array([0, 1.0, 0.5, 1.5])

    def wave(seconds):
        return np.sin(2 * np.pi * 0.07 * seconds)

    data = np.tile(wave(2 * np.arange(60) + onsets[:, None])[None, :, None], (2, 1, 3, 1))
    correct_slice_timing(data, onsets, 1, 2.0)
    assert np.abs(data - wave(2 * np.arange(60) + 0.75))[..., 3:-3].max() < 0.005
    with pytest.raises(ScanRejected, match="in seconds"):
        correct_slice_timing(data, onsets * 1000, 1, 2.0)


def test_the_short_siemens_run_is_refused_from_its_header(shared_data):
    with pytest.raises(ScanRejected, match="too short: 20 volumes"):
        raw_scan(shared_data / "siemens-dwi/sub-01/func/sub-01_task-fa_bold.nii.gz")


@pytest.mark.parametrize("content", ["blank", "noise", "unoriented", "tiny"])
def test_what_is_no_head_is_rejected(tmp_path, content):
    data = np.random.default_rng(0).uniform(0, 100, (32, 32, 24, 60)) * (content != "blank")
    affine = np.diag([*[0.6 if content == "tiny" else 6] * 3, 1])
    image = nibabel.Nifti1Image(data, None if content == "unoriented" else affine)
    nibabel.save(image, tmp_path / "a.nii")
    with pytest.raises(ScanRejected):
        raw_scan(tmp_path / "a.nii", registration="affine", denoise="none")


def test_a_lesion_on_any_grid_gives_no_noise_signal(simulated, tmp_path):
    """The mask covers the left hemisphere's white matter, and is stored in another order."""
    bold, white = simulated.bold, mni_template().white
    left = (white.data > 0.5) & (white.points()[:, 0] < -10).reshape(white.shape)
    lesion = Image(left.transpose(2, 0, 1), (simulated.pose @ white.affine)[:, [2, 0, 1, 3]])
    write_image(lesion, tmp_path / "lesion.nii")
    write_image(bold.like(bold.data[..., :12]), tmp_path / "bold.nii")
    scan = RawScan(BoldSteps(registration="affine"), lesion=str(tmp_path / "lesion.nii"))
    run = scan.run(RunFiles(str(tmp_path / "bold.nii")), ImageFile(tmp_path / "bold.nii"))
    x = run.transform.to_fixed(run.voxels.points())[run.tissues()["white_matter"], 0]
    assert (x > 15).sum() > 100
    assert (x < -15).sum() == 0
