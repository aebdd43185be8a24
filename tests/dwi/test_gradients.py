import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damage import damaged
from dwi.phantoms import AFFINE, real_run, scheme, write_scan
from scan2marker.dwi.flips import check_axes
from scan2marker.dwi.mask import brain_mask
from scan2marker.dwi.series import combine_runs, read_run
from scan2marker.dwi.tensor import fit_tensors
from scan2marker.errors import ScanRejected, StudyError
from scan2marker.io.gradients import check_scheme, describe_shells, read_gradients


def read(tmp_path, bval, bvec, volumes=4):
    (tmp_path / "a.bval").write_text(bval)
    (tmp_path / "a.bvec").write_text(bvec)
    return read_gradients(tmp_path / "a.bval", tmp_path / "a.bvec", volumes)


@pytest.mark.parametrize(
    ("bval", "bvec"),
    [
        ("0 1000 1000 1000", "0 1 0 0\n0 0 1 0\n0 0 0 1\n\n"),
        ("5\r\n1000\r\n1000\r\n1000\r\n", "0.6 0.8 0\n1 0 0\n0 0.99 0\n0 0 1"),
        ("0;1000,0;1000;1000;", "# x y z\n0,0 1,0 0 0\n0 0 1,0 0\n0 0 0 1,0"),
        ("1.3,1000,1000,1000", "nan\t1\t0\t0\nnan\t0\t1\t0\nnan\t0\t0\t1"),
    ],
)
def test_layouts_and_spellings_of_b0_read_alike(tmp_path, bval, bvec):
    bvals, vectors = read(tmp_path, bval, bvec)
    assert bvals.tolist() == [0, 1000, 1000, 1000]
    assert np.array_equal(vectors, np.eye(4)[:, 1:])


@pytest.mark.parametrize(
    ("bval", "bvec", "reason"),
    [
        ("0 1000 1000", "0 1 0 0\n0 0 1 0\n0 0 0 1", "3 b-values, but the image has 4"),
        ("", "0 1 0 0\n0 0 1 0\n0 0 0 1", "a.bval: the file is empty"),
        ("0 1000 1000 1000", "0 1 0\n0 0 1\n0 0 0", "is 3 × 3"),
        ("0 1000 1000 1000", "0 1 0 0\n0 0 1\n0 0 0 1", "not a table"),
        ("0 1000 1000 1000", "0 1 0 0\n0 0 0.5 0\n0 0 0 1", "vector 3 has length 0.50"),
        ("0 1000 1000 1000", "0 1 0 0\n0 0 nan 0\n0 0 0 1", "vector 3 has length nan"),
        ("0 1e9 1e9 1e9", "0 1 0 0\n0 0 1 0\n0 0 0 1", "s/mm²"),
    ],
)
def test_bad_gradient_files_are_named(tmp_path, bval, bvec, reason):
    with pytest.raises(ScanRejected, match=reason):
        read(tmp_path, bval, bvec)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    count=st.integers(6, 40),
    turned=st.booleans(),
    form=st.sampled_from(["%g", "%.6f", "%+.8e", "%12.6f"]),
    between=st.sampled_from([" ", "\t", ",", ";", ", "]),
    newline=st.sampled_from(["\n", "\r\n", " \n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_layout_gives_the_same_gradients(
    tmp_path_factory, count, turned, form, between, newline, encoding
):
    bvals, vectors = scheme(directions=count)
    paths = [tmp_path_factory.getbasetemp() / name for name in ("any.bval", "any.bvec")]
    for path, rows in zip(paths, (bvals[None], vectors.T), strict=True):
        np.savetxt(path, rows.T if turned else rows, form, between, newline, encoding=encoding)
    found = read_gradients(*paths, len(bvals))
    assert np.array_equal(found[0], bvals) and np.allclose(found[1], vectors, atol=1e-5)


def test_a_damaged_bvec_gives_unit_vectors_or_is_named(tmp_path):
    read(tmp_path, "0 1000 1000 1000", text := "0 1.0 0 0.6\n0 0 1.0 0.8\n0 0 0 0.0\n")
    for copy in damaged(text.encode(), 100):
        (tmp_path / "a.bvec").write_bytes(copy)
        try:
            vectors = read_gradients(tmp_path / "a.bval", tmp_path / "a.bvec", 4)[1]
            assert set(np.linalg.norm(vectors, axis=1).round(9)) <= {0, 1}
        except ScanRejected as reason:
            assert "a.bvec" in str(reason)


def test_jitter_stays_within_a_shell():
    bvals = np.array([0, 995, 1005, 1000, 2950, 3050, 300, 0])
    assert describe_shells(bvals) == "2 × b=0, 1 × b=300, 3 × b=1000, 2 × b=3000"


def test_schemes_without_orientation_are_rejected():
    bvals, vectors = scheme()
    check_scheme(*scheme(directions=6))
    with pytest.raises(ScanRejected, match="no volume has b ≤ 50"):
        check_scheme(bvals[1:], vectors[1:])
    with pytest.raises(ScanRejected, match="independent gradient directions"):
        check_scheme(bvals[:10], np.vstack([np.zeros(3), *[np.eye(3)] * 3]))


def noise_run(stem, bvals, vectors, scale=1.0, affine=AFFINE):
    data = np.random.default_rng(0).uniform(50, 100, (6, 7, 8, 1)) * np.exp(-bvals / 1000)
    return read_run(*write_scan(stem, scale * data, affine, bvals, vectors))


def test_a_scanners_trace_volume_is_dropped(tmp_path):
    bvals, vectors = scheme()
    series = noise_run(tmp_path / "a", np.r_[bvals, 1000], np.vstack([vectors, np.zeros(3)]))
    assert series.image.data.shape[3] == len(series.bvals) == len(bvals)


def test_runs_on_one_grid_are_joined_at_one_scale_and_others_left_out(tmp_path):
    elsewhere = noise_run(tmp_path / "a", *scheme(directions=40), affine=np.diag([3.0, 3, 3, 1]))
    first, second = (noise_run(tmp_path / "b", *scheme(), scale) for scale in (1, 7))
    joined, used = combine_runs([elsewhere, first, second])
    assert used == [1, 2]
    assert np.allclose(joined.image.data[..., 33:], joined.image.data[..., :33], rtol=1e-5)


def check_siemens(shared_data, tmp_path, change, axes="x,y,z", storage="LAS"):
    real = read_run(*real_run(shared_data / "siemens-dwi/sub-01/dwi/sub-01_dir-AP_dwi"))
    image = real.image
    run = write_scan(tmp_path / "a", image.data, image.affine, real.bvals, real.vectors, storage)
    np.savetxt(run[2], change(np.loadtxt(run[2])))
    series = read_run(*run, axes)
    mask = brain_mask(series)
    tensors = fit_tensors(series.attenuation(mask), series.bvals, series.vectors)
    check_axes(series, mask, tensors, run[2], axes)


@pytest.mark.parametrize(
    ("axis", "storage"), [("x", "LAS"), ("y", "RAS"), ("z", "LAS"), ("x", "PIR")]
)
def test_a_flipped_axis_is_named_as_the_file_has_it_and_the_remedy_works(
    shared_data, tmp_path, axis, storage
):
    def flip(rows):
        return rows * [[-1 if name == axis else 1] for name in "xyz"]

    with pytest.raises(
        StudyError, match=f"a.bvec: the gradients' {axis} axis is flipped:"
    ) as caught:
        check_siemens(shared_data, tmp_path, flip, storage=storage)
    check_siemens(shared_data, tmp_path, flip, str(caught.value).split('"')[1], storage)


def test_swapped_axes_and_a_needless_remedy_are_named(shared_data, tmp_path):
    with pytest.raises(StudyError, match=r"swapped \(z,x,y\)"):
        check_siemens(shared_data, tmp_path, lambda rows: rows[[1, 2, 0]])
    with pytest.raises(StudyError, match="right without `gradient_axes`"):
        check_siemens(shared_data, tmp_path, lambda rows: rows, "x,-y,z")


@pytest.mark.parametrize("seed", range(2))
def test_vectors_of_other_volumes_exclude_the_scan_and_stop_nothing(shared_data, tmp_path, seed):
    def shuffle(rows):
        weighted = np.flatnonzero(rows.any(axis=0))
        rows[:, weighted] = rows[:, np.random.default_rng(seed).permutation(weighted)]
        return rows

    with pytest.raises(ScanRejected, match="form no bundles"):
        check_siemens(shared_data, tmp_path, shuffle)
