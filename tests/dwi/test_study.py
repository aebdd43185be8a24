import json

import numpy as np
import pandas as pd
import pytest
import yaml

from dwi.phantoms import write_scan
from scan2marker.dwi.tractogram import read_tractogram
from scan2marker.errors import StudyError
from scan2marker.simulate.dwi import CENTRES, WEAKENED, simulate_dwi, write_dwi_cohort
from scan2marker.workflow.plan import make_plan

PARCELLATION = {"parcellation": "data/parcellation.nii.gz", "regions": "data/regions.tsv"}


def write_study(folder, ids, inputs, **more):
    (folder / "people.tsv").write_text("\n".join(["participant_id", *ids]))
    inputs = {name: {"kind": "dwi", **settings} for name, settings in inputs.items()}
    study = {"name": "s", "participants": "people.tsv", "inputs": inputs, **more}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def planned(folder, ids=("01",), **settings):
    return make_plan(write_study(folder, ids, {"tracts": settings}))["inputs"]["tracts"]


def empty_run(folder, name, weighted=30, **sidecar):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    texts = {
        "nii.gz": "",
        "bvec": "",
        "bval": "0" + " 1000" * weighted,
        "json": json.dumps(sidecar),
    }
    for extension, text in texts.items():
        (folder / f"{name}.{extension}").write_text(text)


def image_names(scan):
    return [image["path"].rpartition("/")[2] for image, _, _ in scan["runs"]]


def test_only_runs_of_one_protocol_are_joined(tmp_path):
    protocol = {"PhaseEncodingDirection": "j-", "EchoTime": 0.08}
    empty_run(tmp_path, "sub-01/dwi/sub-01_acq-low_dwi", **protocol)
    empty_run(tmp_path, "sub-01/dwi/sub-01_acq-high_run-2_dwi", **protocol)
    empty_run(tmp_path, "sub-01/dwi/sub-01_acq-late_dwi", 40, **protocol | {"EchoTime": 0.1})
    empty_run(
        tmp_path, "sub-01/dwi/sub-01_acq-back_dwi", **protocol | {"PhaseEncodingDirection": "j"}
    )
    empty_run(tmp_path, "sub-01/dwi/sub-01_acq-low_part-phase_dwi", 99, **protocol)
    source = planned(tmp_path, bids=".")
    joined = ["sub-01_acq-high_run-2_dwi.nii.gz", "sub-01_acq-low_dwi.nii.gz"]
    assert image_names(source["scans"]["01"]) == joined
    assert source["scans"]["01"]["phase_encoding"] == "j"
    assert "acq-back" in source["warnings"][0]
    chosen = planned(tmp_path, bids=".", entities={"acq": "late"})
    assert image_names(chosen["scans"]["01"]) == ["sub-01_acq-late_dwi.nii.gz"]


def test_sessions_and_near_misses_are_never_guessed(tmp_path):
    for session in "ab":
        empty_run(tmp_path, f"sub-01/ses-{session}/dwi/sub-01_ses-{session}_dwi")
    with pytest.raises(StudyError, match="has sessions a, b"):
        planned(tmp_path, bids=".")
    assert image_names(planned(tmp_path, bids=".", session="b")["scans"]["01"]) == [
        "sub-01_ses-b_dwi.nii.gz"
    ]
    with pytest.raises(StudyError, match=r"for 1, .*sub-01"):
        planned(tmp_path, ["1"], bids=".", session="a")


def test_trusting_one_scans_gradients_changes_no_other_job(tmp_path):
    for name in "01", "02":
        empty_run(tmp_path, f"sub-{name}/dwi/sub-{name}_dwi")
    before = planned(tmp_path, ["01", "02"], bids=".")
    after = planned(tmp_path, ["01", "02"], bids=".", trust_gradients="02")
    assert (before["settings"], before["scans"]["01"]) == (after["settings"], after["scans"]["01"])
    assert [scan["check_gradients"] for scan in after["scans"].values()] == [True, False]


def test_freesurfers_own_t1w_is_preferred_and_controls_need_no_lesion_mask(tmp_path):
    for name in "01", "02":
        empty_run(tmp_path, f"sub-{name}/dwi/sub-{name}_dwi")
        empty_run(tmp_path, f"sub-{name}/anat/sub-{name}_T1w")
        (tmp_path / name).mkdir()
        (tmp_path / name / "aparc+aseg.mgz").touch()
    (tmp_path / "01/brain.mgz").touch()
    (tmp_path / "01/lesion.nii").touch()
    own = {
        "parcellation": "{participant_id}/aparc+aseg.mgz",
        "lesion": "{participant_id}/lesion.nii",
    }
    scans = planned(tmp_path, ["01", "02"], bids=".", **own)["scans"]
    assert scans["01"]["t1w"]["path"].endswith("brain.mgz")
    assert scans["02"]["t1w"]["path"].endswith("T1w.nii.gz")
    assert ["lesion" in scan for scan in scans.values()] == [True, False]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bids": "."}, "either `path` or `bids`"),
        ({"parcellation": "01.nii.gz", "atlas": "aal116"}, "either `parcellation` or `atlas`"),
        ({"gradient_axes": "x,x,z"}, "once each"),
        ({"gradient_axes": "{participant_id}"}, "for 01: name x, y and z"),
        ({"tractogram": "a.vtk"}, r"\.tck, \.trk or \.trx"),
        ({"lesion": "{participant_id}_lesion.nii"}, "nobody has a `lesion` mask"),
        ({"mask": "{participant_id}_mask.nii"}, "no file .*01_mask.nii"),
        ({"path": "bare.nii"}, "no .bval and .bvec"),
    ],
)
def test_faults_are_found_before_any_job(tmp_path, settings, message):
    empty_run(tmp_path, "01")
    (tmp_path / "bare.nii").touch()
    with pytest.raises(StudyError, match=message):
        planned(tmp_path, **{"path": "{participant_id}.nii.gz"} | settings)


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0, dtype={"participant_id": str})


@pytest.mark.workflow
def test_a_study_goes_from_raw_bids_and_qsiprep_to_features_and_excludes_bad_scans(
    scan2marker, tmp_path
):
    folder = tmp_path / "a study's folder"
    write_dwi_cohort(folder / "data", {"01": False, "02": True, "03": False, "04": False}, 1)
    bvec = folder / "data/sub-03/dwi/sub-03_dwi.bvec"
    np.savetxt(bvec, np.loadtxt(bvec) * [[1], [1], [-1]])
    damaged = folder / "data/sub-04/dwi/sub-04_dwi.nii.gz"
    damaged.write_bytes(damaged.read_bytes()[:100_000])

    # QSIPrep stores images as LPS, and gradients in those axes without FSL's negation.
    simulated, prepared = simulate_dwi(1), folder / "qsiprep/sub-01/dwi"
    prepared.mkdir(parents=True)
    stem, image = prepared / "sub-01_space-ACPC_desc-preproc_dwi", simulated.image
    run = write_scan(stem, image.data, image.affine, simulated.bvals, simulated.vectors, "LPS")
    np.savetxt(run[2], (simulated.vectors * [-1, -1, 1]).T)

    shared = PARCELLATION | {"streamlines": 2000}
    inputs = {
        "raw": {"bids": "data", **shared},
        "clean": {
            "bids": "qsiprep",
            "where": {"participant_id": ["01"]},
            "keep_tractogram": True,
            **shared,
        },
    }
    study = write_study(
        folder, ["01", "02", "03", "04"], inputs, features=["raw.strength", "raw.fa.edges"]
    )
    results = tmp_path / "results/s"
    stopped = scan2marker(study, "-c2", "--keep-going", "features", cwd=tmp_path, ok=False).stderr
    assert "sub-03_dwi.bvec: the gradients' z axis is flipped" in stopped
    assert 'gradient_axes: "x,y,-z"' in stopped
    done = {path: path.stat().st_mtime_ns for path in results.glob("work/scans/*/*.bundle")}

    (folder / "people.tsv").write_text("participant_id\taxes\n01\t\n02\t\n03\tx,y,-z\n04\t\n")
    study.write_text(
        study.read_text().replace("bids: data", "bids: data\n    gradient_axes: '{axes}'")
    )
    scan2marker(study, "--cores", "2", "features", cwd=tmp_path)
    assert len(done) == 4 and done == {path: path.stat().st_mtime_ns for path in done}

    edges = table(results / "features/raw.edges.tsv")
    assert edges.index.tolist() == ["01", "02", "03"]
    assert edges.loc["02", WEAKENED] < 0.8 * edges.loc["01", WEAKENED]
    clean = table(results / "features/clean.edges.tsv")
    assert np.corrcoef(clean.loc["01"], edges.loc["01"])[0, 1] > 0.95
    matrix = table(results / "connectomes/raw/01.tsv")
    assert matrix.columns.tolist() == list(CENTRES)
    assert np.allclose(
        table(results / "features/raw.strength.tsv").loc["01"], matrix.sum(), rtol=1e-4
    )
    assert 0.3 < table(results / "features/raw.fa.edges.tsv").loc["01", WEAKENED] < 0.9
    assert table(results / "connectomes/raw.count/01.tsv").to_numpy().sum() > 3000
    assert 30 < table(results / "connectomes/raw.length/01.tsv").loc[*WEAKENED.split("--")] < 70

    assert "truncated or corrupt" in (results / "qc/scans/raw.tsv").read_text()
    pictures = {path.name for path in (results / "qc/pictures/raw").glob("01_*.png")}
    kinds = "colour_fa", "parcellation", "tractogram", "fit_error", "matrix"
    assert pictures == {f"01_{kind}.png" for kind in kinds}
    assert len(read_tractogram(results / "tractograms/clean/01.tck")) == 2000
    assert len(np.loadtxt(results / "tractograms/clean/01_weights.txt")) == 2000
