import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scan2marker
from scan2marker.errors import StudyError
from scan2marker.study.bids import BidsFolder, differing_entities, parse, read_sidecar


def folder(root, *names, documents=None):
    for name, content in (dict.fromkeys(names, "") | (documents or {})).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(json.dumps(content))
    return BidsFolder(root)


def names(files):
    return [file.name for file in files]


def test_a_subject_is_found_with_or_without_its_prefix_and_never_by_a_near_miss(tmp_path):
    bids = folder(tmp_path, "sub-0050772/dwi/sub-0050772_dwi.nii.gz")
    assert bids.find("sub-0050772", "dwi", "dwi") == bids.find("0050772", "dwi", "dwi") != []
    assert bids.find("50772", "dwi", "dwi") == []
    assert bids.similar_subject("50772") == "sub-0050772"
    assert bids.similar_subject("5077") is None


def test_entities_choose_among_sessions_runs_and_spaces(tmp_path):
    first = "sub-01_ses-a_task-rest_acq-mb_run-01_bold.nii.gz"
    second = "sub-01_ses-b_task-rest_run-2_space-MNI_res-02_bold.nii.gz"
    bids = folder(
        tmp_path,
        f"sub-01/ses-a/func/{first}",
        f"sub-01/ses-a/func/._{first}",
        "sub-01/ses-a/func/notes_on_the_bold.nii.gz",
        f"sub-01/ses-b/func/{second}",
    )
    every = bids.find("01", "func", "bold")
    assert names(every) == [first, second]
    for entities in {"run": 1}, {"ses": "ses-a"}, {"space": None}:
        assert names(bids.find("01", "func", "bold", entities)) == [first]
    assert names(bids.find("01", "func", "bold", {"run": "02", "res": 2})) == [second]
    assert differing_entities(every)["ses"] == ["a", "b"]
    assert "task" not in differing_entities(every)


def test_an_image_beside_its_unpacked_copy_is_one_scan(tmp_path):
    bids = folder(tmp_path, "sub-01/dwi/sub-01_dwi.nii", "sub-01/dwi/sub-01_dwi.nii.gz")
    assert len(bids.find("01", "dwi", "dwi")) == 1


def test_sidecars_and_gradients_are_inherited(tmp_path):
    bids = folder(
        tmp_path,
        "sub-01/dwi/sub-01_acq-x_run-01_dwi.nii.gz",
        "dwi.bval",
        "sub-01/sub-01_dwi.bval",
        documents={
            "dwi.json": {"a": 1, "b": 1, "c": 1},
            "acq-x_dwi.json": {"b": 2, "c": 2},
            "acq-y_dwi.json": {"a": 9},
            "T1w.json": {"a": 9},
            "sub-01/dwi/sub-01_run-1_dwi.json": {"c": 3},
        },
    )
    [scan] = bids.find("01", "dwi", "dwi")
    assert bids.sidecar(scan) == {"a": 1, "b": 2, "c": 3}
    assert bids.inherited(scan, ".bval")[-1] == tmp_path / "sub-01/sub-01_dwi.bval"


def test_the_nearest_anatomical_is_of_the_same_session_or_else_of_none(tmp_path):
    bids = folder(
        tmp_path,
        *(f"sub-01/ses-{s}/dwi/sub-01_ses-{s}_dwi.nii" for s in "bc"),
        *(f"sub-01/ses-{s}/anat/sub-01_ses-{s}_T1w.nii" for s in "ab"),
        "sub-01/anat/sub-01_T1w.nii",
    )
    found = [bids.nearest(scan, "anat", "T1w") for scan in bids.find("01", "dwi", "dwi")]
    assert names(found) == ["sub-01_ses-b_T1w.nii", "sub-01_T1w.nii"]


@pytest.mark.parametrize(
    ("description", "image", "pipeline"),
    [
        ({"GeneratedBy": [{"Name": "fMRIPrep"}]}, "anat/sub-1_T1w.nii", "fmriprep"),
        ({"PipelineDescription": {"Name": "qsiprep"}}, "anat/sub-1_T1w.nii", "qsiprep"),
        ({"GeneratedBy": [{"Name": "dcm2bids"}]}, "dwi/sub-1_dwi.nii", "raw"),
        (None, "dwi/sub-1_space-ACPC_desc-preproc_dwi.nii.gz", "qsiprep"),
        (None, "func/sub-1_task-rest_desc-preproc_bold.nii.gz", "fmriprep"),
        (
            {"DatasetType": "derivative", "GeneratedBy": [{"Name": "XCP-D"}, {"Name": "fMRIPrep"}]},
            "func/sub-1_task-rest_desc-preproc_bold.nii.gz",
            "derivative",
        ),
    ],
)
def test_the_program_that_wrote_a_folder_is_recognised(tmp_path, description, image, pipeline):
    documents = {"dataset_description.json": description} if description else {}
    assert folder(tmp_path, f"sub-1/{image}", documents=documents).pipeline == pipeline


def test_a_wrong_folder_and_a_broken_sidecar_are_named(tmp_path):
    with pytest.raises(StudyError, match="no such folder"):
        BidsFolder(tmp_path / "absent")
    with pytest.raises(StudyError, match="no sub-"):
        BidsFolder(tmp_path)
    (tmp_path / "dwi.json").write_text("{,}")
    bids = folder(tmp_path, "sub-1/dwi/sub-1_dwi.nii")
    with pytest.raises(StudyError, match=r"dwi\.json: cannot be read"):
        bids.sidecar(bids.find("1", "dwi", "dwi")[0])


def test_a_real_folder(shared_data):
    bids = BidsFolder(shared_data / "siemens-dwi")
    scans = bids.find("sub-01", "dwi", "dwi")
    assert bids.pipeline == "raw"
    assert [bids.sidecar(scan)["PhaseEncodingDirection"] for scan in scans] == ["j-", "j"]


def test_nothing_heavy_is_imported():
    code = "import sys, scan2marker.study.bids; sys.exit('numpy' in sys.modules)"
    library = Path(scan2marker.__file__).parents[1]
    assert subprocess.run([sys.executable, "-c", code], cwd=library).returncode == 0


LABELS = st.text("abAB019", min_size=1, max_size=4)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(entities=st.dictionaries(st.sampled_from(["sub", "ses", "acq", "desc"]), LABELS))
def test_a_name_gives_back_its_entities(entities):
    file = parse(Path(), "".join(f"{k}-{v}_" for k, v in entities.items()) + "dwi.nii.gz")
    assert (file.entities, file.suffix, file.extension) == (entities, "dwi", ".nii.gz")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(parts=st.lists(st.sampled_from(["run", "sub", "-", "_", ".", "01", "²", "٣", " ", "nii"])))
def test_any_name_is_parsed_or_passed_over(parts):
    file = parse(Path(), name := "".join(parts))
    assert file is None or name.endswith(file.suffix + file.extension)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sidecar_in_any_encoding(tmp_path, encoding):
    (tmp_path / "a.json").write_text('{"InstitutionName": "Hôpital", "EchoTime": 0.08}', encoding)
    assert read_sidecar(tmp_path / "a.json")["EchoTime"] == 0.08
