import shutil

import numpy as np
import pandas as pd
import pytest
from nilearn.interfaces.fmriprep import load_confounds

from damage import damaged
from scan2marker.bold.confounds import (
    confounds_table,
    framewise_displacement,
    regressors,
)
from scan2marker.bold.run import Run
from scan2marker.errors import ScanRejected
from scan2marker.io.confounds import FD, MOTION
from scan2marker.study.denoising import Denoising

EARLY = "ds000031_sub-01_ses-002_task-rest_run-001_desc-confounds_timeseries"
MIDDLE = "test_desc-confounds_regressors"
LATE = "test-v21_desc-confounds_timeseries"


def design(table, **parts):
    run = Run(None, table, None, dict, None)
    return regressors(run, np.ones(len(table), bool), Denoising(**parts))


@pytest.mark.parametrize("name", [EARLY, MIDDLE, LATE])
def test_every_generation_gives_fmripreps_own_displacement(shared_data, name):
    table = confounds_table(shared_data / "fmriprep-confounds" / f"{name}.tsv")
    differs = np.abs(framewise_displacement(table[MOTION].to_numpy()) - table[FD])[1:] > 1e-4
    # Two rows of one sample contradict its own difference columns.
    assert np.flatnonzero(differs).tolist() == ([0, 10] if name == MIDDLE else [])
    assert design(table, strategy="conn").shape[1] == {EARLY: 18, MIDDLE: 22, LATE: 19}[name]


@pytest.mark.parametrize("name", [MIDDLE, LATE])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"strategy": "36p"}, {"strategy": ["motion", "wm_csf", "global_signal"]}),
        ({"strategy": "compcor"}, {"strategy": ["motion", "high_pass", "compcor"]}),
    ],
)
def test_regressors_are_those_that_nilearn_loads(shared_data, tmp_path, name, ours, theirs):
    for extension in ("tsv", "json"):
        copy = tmp_path / f"sub-1_task-a_desc-confounds_timeseries.{extension}"
        shutil.copy(shared_data / "fmriprep-confounds" / f"{name}.{extension}", copy)
    image = tmp_path / "sub-1_task-a_space-MNI_desc-preproc_bold.nii.gz"
    image.touch()
    parts = {"compcor": "anat_separated", "n_compcor": 5}
    if ours["strategy"] == "36p":
        parts = {"wm_csf": "full", "global_signal": "full"}
    expected, _ = load_confounds(str(image), motion="full", demean=False, **theirs, **parts)
    expected = expected.loc[:, ~expected.columns.str.startswith("cosine")].to_numpy()
    found = design(confounds_table(copy.with_suffix(".tsv")), **ours)
    assert np.allclose(np.sort(found[2:]), np.sort(expected[2:]), rtol=1e-4, atol=1e-8)


def test_spm_and_fsl_order_their_parameters_differently(tmp_path):
    values = np.arange(18).reshape(3, 6) * 1e-3
    np.savetxt(tmp_path / "rp_rest.txt", values, fmt="%16.7e")
    np.savetxt(tmp_path / "rest.par", np.roll(values, 3, axis=1))
    for name in ("rp_rest.txt", "rest.par"):
        assert np.allclose(confounds_table(tmp_path / name)[MOTION], values)


CLEAN = "csf\ttrans_x_derivative1\n1201.25\tn/a\n1203.5\t-0.046\n1199.75\t0.034\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\t", ";").replace(".", ",").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").replace("n/a", "").encode("utf-16"),
        ("Confounds of run one\n\n" + CLEAN.upper().replace("\t", ", ")).encode(),
        b",csf,trans_x_derivative1\n0,1201.25,\n1,1203.5,-0.046\n2,1199.75,0.034\n",
        ("# made by hand\n" + CLEAN.replace("\t", "   ")).encode(),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, content):
    (tmp_path / "c.txt").write_bytes(content)
    assert confounds_table(tmp_path / "c.txt").to_dict("list") == {
        "csf": [1201.25, 1203.5, 1199.75],
        "trans_x_derivative1": [-0.046, -0.046, 0.034],
    }


def test_a_damaged_table_is_read_or_its_fault_is_named(tmp_path):
    for copy in damaged(CLEAN.encode(), 100):
        (tmp_path / "c.tsv").write_bytes(copy)
        try:
            assert confounds_table(tmp_path / "c.tsv").to_numpy().dtype == float
        except ScanRejected as reason:
            assert "c.tsv" in str(reason)
    (tmp_path / "c.tsv").write_text(CLEAN.replace("1201.25", "<5"))
    with pytest.raises(ScanRejected, match="row 2, column 'csf': '<5' is not a number"):
        confounds_table(tmp_path / "c.tsv")


def test_names_from_before_fmriprep_1_2(tmp_path):
    names = "WhiteMatter CSF stdDVARS FramewiseDisplacement aCompCor00 X Y Z RotX RotY RotZ"
    (tmp_path / "c.tsv").write_text(f"{names}\n{'1 ' * 11}".replace(" ", "\t").strip())
    expected = ["white_matter", "csf", "std_dvars", FD, "a_comp_cor_00", *MOTION]
    assert list(confounds_table(tmp_path / "c.tsv")) == expected


def test_only_the_first_row_is_filled(tmp_path):
    (tmp_path / "c.tsv").write_text("a\tb\nn/a\t1\n2\t2\n3\tn/a\n")
    table = confounds_table(tmp_path / "c.tsv")
    assert design(table, strategy="none", columns=["a"]).ravel().tolist() == [2, 2, 3]
    with pytest.raises(ScanRejected, match="b has missing values"):
        design(table, strategy="table")


def test_a_missing_column_is_named():
    with pytest.raises(ScanRejected, match="aroma_motion"):
        design(pd.DataFrame({"csf": [1.0, 2], "white_matter": [2.0, 1]}), strategy="aroma")
