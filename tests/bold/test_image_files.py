import gzip
from contextlib import suppress

import nibabel
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damage import damaged
from scan2marker.errors import ScanRejected
from scan2marker.images.image import Image
from scan2marker.images.nifti import ImageFile, read_labels, read_series, read_volume, write_image
from scan2marker.images.resample import coarsened, resample, resample_labels

AFFINE = np.array([[-2, 0, 0, 9], [0, 2.4, -0.7, -8], [0, 0.7, 2.4, 3], [0, 0, 0, 1]])
VALUES = np.random.default_rng(0).normal(500, 50, (9, 10, 11, 4)).astype(np.float32)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.img", "a.mgz"])
def test_formats_read_as_nibabel_reads_them(tmp_path, name):
    nibabel.save(nibabel.Nifti1Image(VALUES, AFFINE), tmp_path / name)
    image = read_series(tmp_path / name)
    assert np.array_equal(image.data, VALUES)
    assert np.allclose(image.affine, AFFINE, atol=1e-5)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_scaled_big_endian_integers(tmp_path, kind):
    image = kind(VALUES, AFFINE, kind.header_class(endianness=">"), dtype=">i2")
    nibabel.save(image, tmp_path / "a.nii.gz")
    expected = nibabel.load(tmp_path / "a.nii.gz").get_fdata()
    assert np.allclose(read_series(tmp_path / "a.nii.gz").data, expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
@pytest.mark.parametrize("share", [0, 0.005, 0.02, 0.5, 0.9999])
def test_a_truncated_file_is_rejected(tmp_path, name, share):
    write_image(Image(VALUES, AFFINE), tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(ScanRejected, match=f"{name} is truncated or corrupt"):
        read_series(tmp_path / name)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(place=st.floats(0, 1), bit=st.integers(0, 7))
def test_a_flipped_bit_never_gives_other_values(tmp_path_factory, place, bit):
    path = tmp_path_factory.getbasetemp() / "flipped.nii.gz"
    content = bytearray(gzip.compress(nibabel.Nifti1Image(VALUES, AFFINE).to_bytes(), mtime=0))
    content[int(place**3 * (len(content) - 1))] ^= 1 << bit
    path.write_bytes(content)
    try:
        image = read_series(path)
    except ScanRejected:
        return
    assert np.array_equal(image.data, VALUES)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image, nibabel.MGHImage])
def test_a_damaged_header_is_rejected_or_read_as_nibabel_reads_it(tmp_path, kind):
    content = kind(VALUES[:4, :4, :4], AFFINE).to_bytes()
    path, read = tmp_path / ("a.mgh" if kind is nibabel.MGHImage else "a.nii"), 0
    for copy in damaged(content, 150, within=90 if kind is nibabel.MGHImage else 352):
        path.write_bytes(copy)
        with suppress(ScanRejected):
            file, image = ImageFile(path), read_series(path, np.float64).canonical()
            assert file.oriented in (True, False) and not isinstance(file.seconds_per_volume, str)
            expected = nibabel.load(path, mmap=False).get_fdata()
            assert np.allclose(np.sort(image.data, None), np.sort(expected, None), equal_nan=True)
            read += 1
    assert 15 < read < 145


def test_a_missing_file_is_not_a_bad_scan(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_volume(tmp_path / "gone.nii.gz")


def test_wrong_kinds_of_content_are_named(tmp_path):
    write_image(Image(VALUES, AFFINE), tmp_path / "series.nii")
    write_image(Image(VALUES[..., :1], AFFINE), tmp_path / "one.nii")
    with pytest.raises(ScanRejected, match="4 volumes"):
        read_volume(tmp_path / "series.nii")
    with pytest.raises(ScanRejected, match="fractions"):
        read_labels(tmp_path / "one.nii")
    write_image(Image(VALUES[..., 0] * 1e9, AFFINE), tmp_path / "huge.nii")
    with pytest.raises(ScanRejected, match="too large"):
        read_labels(tmp_path / "huge.nii")


def test_the_time_unit_is_honoured(tmp_path):
    image = nibabel.Nifti1Image(VALUES, AFFINE)
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 720
    nibabel.save(image, tmp_path / "a.nii")
    assert ImageFile(tmp_path / "a.nii").seconds_per_volume == 0.72


@settings(max_examples=30, derandomize=True, deadline=None)
@given(order=st.permutations([0, 1, 2]), signs=st.tuples(*[st.sampled_from([1, -1])] * 3))
def test_axis_order_changes_no_resampled_label(order, signs):
    labels = Image((VALUES[..., 0] % 7).astype(np.int32), np.diag([2.0, 2, 2, 1]))
    turned = nibabel.Nifti1Image(labels.data, labels.affine).as_reoriented(np.c_[order, signs])
    other = Image(np.asarray(turned.dataobj), turned.affine)
    finer = Image(np.zeros((18, 20, 22)), np.eye(4))  # every other voxel is a tie
    assert np.array_equal(resample_labels(other, labels).data, labels.data)
    assert np.array_equal(resample_labels(other, finer).data, resample_labels(labels, finer).data)
    assert np.array_equal(other.canonical().data, labels.data)


def test_labels_elsewhere_are_refused():
    away = np.eye(4)
    away[0, 3] = 500
    with pytest.raises(ScanRejected, match="does not overlap"):
        resample_labels(Image(np.ones((4, 4, 4), bool), away), Image(VALUES, AFFINE))


def test_a_ramp_keeps_its_world_values():
    grid = Image(np.zeros((40, 41, 42)), AFFINE)
    ramp = grid.like((grid.points() @ [1, 2, 3]).reshape(grid.shape))
    coarse = coarsened(ramp, 5)
    inner = (slice(3, -3),) * 3
    expected = (coarse.points() @ [1, 2, 3]).reshape(coarse.shape)
    assert np.allclose(coarse.data[inner], expected[inner], atol=1e-2)
    assert np.allclose(resample(ramp, coarse).data[inner], expected[inner], atol=1e-2)
