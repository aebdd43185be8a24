from dataclasses import replace

import nibabel
import numpy as np
import pandas as pd
import pytest
from nilearn.maskers import NiftiLabelsMasker, NiftiSpheresMasker

from scan2marker.atlases.atlas import Atlas, label_atlas
from scan2marker.bold.preprocessed import refuse_scanner_space
from scan2marker.bold.run import RunFiles
from scan2marker.bold.scan import Acquisition, process_scan
from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.image import Image
from scan2marker.images.nifti import write_image
from scan2marker.io.confounds import MOTION
from scan2marker.study.bold_steps import BoldSteps

AFFINE = np.diag([-3.0, 3, 3, 1])
LABELS = Image(np.repeat([3, 7, 8, 20], 3 * 10 * 9).reshape(12, 10, 9).astype(np.int16), AFFINE)
ATLAS = label_atlas(LABELS)


def noise(volumes=120, seed=0):
    return np.random.default_rng(seed).normal(100, 5, (12, 10, 9, volumes)).astype(np.float32)


def run_of(folder, data, name="run", confounds=None, tr=2.0):
    write_image(Image(data, AFFINE), folder / f"{name}.nii.gz", tr)
    if confounds is None:
        return RunFiles(str(folder / f"{name}.nii.gz"))
    confounds.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    return RunFiles(str(folder / f"{name}.nii.gz"), confounds=str(folder / f"{name}.tsv"))


def scan(*runs, atlas=ATLAS, denoise="none", **steps):
    files = Acquisition(list(runs), raw=False, in_mni=False)
    return process_scan(files, atlas, BoldSteps(denoise=denoise, **steps))


@pytest.mark.parametrize("smoothing", [0, 6])
def test_labels_equal_nilearns_masker(tmp_path, smoothing):
    confounds = pd.DataFrame(np.random.default_rng(1).normal(size=(120, 3)), columns=list("abc"))
    run = run_of(tmp_path, noise(), confounds=confounds)
    labels = nibabel.Nifti1Image(LABELS.data, AFFINE)
    plain = {"smoothing_fwhm": smoothing or None, "standardize": None}
    means = NiftiLabelsMasker(labels, **plain).fit_transform(run.path)
    assert np.abs(scan(run, smoothing=smoothing).timeseries - means).max() < 1e-4

    cleaning = {"detrend": True, "high_pass": 0.008, "low_pass": 0.09, "t_r": 2}
    masker = NiftiLabelsMasker(labels, **plain | cleaning | {"standardize": "zscore_sample"})
    # In float32 nilearn's own rounding is above the tolerance.
    exact = nibabel.Nifti1Image(noise().astype(float), AFFINE)
    cleaned = masker.fit_transform(exact, confounds=confounds)
    assert np.abs(scan(run, denoise="table", smoothing=smoothing).timeseries - cleaned).max() < 1e-4


def test_overlapping_spheres_equal_nilearns_masker(tmp_path):
    centres = np.array([[-12, 12, 12], [-16, 13, 11.5]])
    spheres = Atlas(pd.DataFrame(centres, columns=list("xyz")).assign(name=["a", "b"], radius=6))
    run = run_of(tmp_path, noise())
    masker = NiftiSpheresMasker(centres, radius=6, allow_overlap=True, standardize=None)
    assert np.abs(scan(run, atlas=spheres).timeseries - masker.fit_transform(run.path)).max() < 1e-4


def test_only_finite_varying_voxels_in_the_mask_count(tmp_path):
    data = noise()
    data[0, :, :, 7], data[3, :2], data[6:8], data[9:] = np.nan, np.inf, 0, 5
    write_image(LABELS.like(np.indices(LABELS.shape)[2] > 0), tmp_path / "mask.nii")
    result = scan(replace(run_of(tmp_path, data), mask=str(tmp_path / "mask.nii")))
    assert np.allclose(result.timeseries[:, 0], data[1:3, :, 1:].mean(axis=(0, 1, 2), dtype=float))
    assert np.allclose(result.coverage, np.array([2 / 3, 28 / 30, 1 / 3, 0]) * 8 / 9)
    assert np.isnan(result.timeseries).all(axis=0).tolist() == [False, False, True, True]
    assert result.warnings == ["poorly covered, so missing: 8, 20"]
    assert result.measures["tsnr"] == pytest.approx(20, rel=0.03)


def test_smoothing_does_not_spread_a_passing_nan(tmp_path):
    data = noise()
    whole = scan(run_of(tmp_path, data), smoothing=6).timeseries
    data[0, :, :, 7] = np.nan
    spoilt = scan(run_of(tmp_path, data), smoothing=6).timeseries
    assert abs(spoilt[7, 0] - whole[7, 0]) < 1


def test_runs_are_joined_without_a_step_and_a_bad_one_is_left_out(tmp_path):
    runs = [run_of(tmp_path, noise(40, k) * (1 + k), f"run{k}") for k in range(3)]
    (tmp_path / "run1.nii.gz").write_bytes((tmp_path / "run1.nii.gz").read_bytes()[:-999])
    result = scan(*runs)
    assert result.timeseries.shape == (80, 4)
    assert np.abs(np.corrcoef(result.timeseries.T) - np.eye(4)).max() < 0.4
    assert "run1.nii.gz is truncated" in result.warnings[0]
    with pytest.raises(ScanRejected, match=r"too short: 40 volumes.*run1\.nii\.gz is truncated"):
        scan(*runs[:2])


def test_unsteady_and_moved_volumes_go(tmp_path):
    confounds = pd.DataFrame(0.0, range(120), MOTION)
    confounds.loc[60:, "trans_x"] = 2
    confounds[["non_steady_state_outlier00", "non_steady_state_outlier01"]] = np.eye(120, 2)
    run = run_of(tmp_path, noise(), confounds=confounds)
    measures = scan(run, denoise="song2018").measures
    assert (measures["volumes"], measures["volumes_kept"], measures["max_fd"]) == (118, 114, 2)
    assert measures["mean_fd"] == pytest.approx(2 / 117)
    with pytest.raises(ScanRejected, match="too much motion"):
        scan(run, max_mean_fd=0.01)


@pytest.mark.parametrize("threshold", [{"dvars_threshold": 1.5}, {"global_threshold": 5}])
def test_a_spike_is_found_in_the_image(tmp_path, threshold):
    data = noise()
    data[..., 50] += 15
    result = scan(run_of(tmp_path, data), denoise={"strategy": "none", **threshold})
    assert np.flatnonzero(~result.runs[0].kept).tolist() == [50, 51]


@pytest.mark.parametrize(("tr", "reason"), [(1, "exactly 1"), (2000, "implausible TR")])
def test_a_doubtful_header_tr_is_refused_unless_given(tmp_path, tr, reason):
    run = run_of(tmp_path, noise(), tr=tr)
    with pytest.raises(StudyError, match=reason):
        scan(run, denoise="table")
    expected = scan(run_of(tmp_path, noise(), "right"), denoise="table").timeseries
    assert np.array_equal(scan(replace(run, tr=2), denoise="table").timeseries, expected)


def test_confounds_of_another_length_and_an_atlas_elsewhere(tmp_path):
    with pytest.raises(ScanRejected, match="100 rows for 120 volumes"):
        scan(run_of(tmp_path, noise(), confounds=pd.DataFrame({"a": range(100)})))
    with pytest.raises(ScanRejected, match="0 of 4 regions are covered"):
        scan(
            run_of(tmp_path, noise()),
            atlas=label_atlas(Image(LABELS.data, np.diag([6, -3, -3, 1]))),
        )


def test_an_image_in_scanner_space_is_not_assumed_to_be_preprocessed(tmp_path):
    for name, affine in {"on_grid": AFFINE, "off_grid": np.diag([3.4, 3.4, 4, 1])}.items():
        image = nibabel.Nifti1Image(noise(4), affine)
        image.set_sform(affine, code="scanner")
        nibabel.save(image, tmp_path / f"{name}.nii")
    refuse_scanner_space(RunFiles(str(tmp_path / "on_grid.nii")), ATLAS)
    with pytest.raises(StudyError, match="preprocessed: false"):
        refuse_scanner_space(RunFiles(str(tmp_path / "off_grid.nii")), ATLAS)
