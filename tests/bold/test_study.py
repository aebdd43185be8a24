"""What `check` makes of BOLD inputs. It opens no image, so empty files serve."""

import json

import pytest
import yaml

from scan2marker.errors import StudyError
from scan2marker.workflow.plan import make_plan

MNI = "space-MNI152NLin2009cAsym"


@pytest.fixture
def locate(tmp_path):
    def call(files, people="participant_id\n01\n", **source):
        for name in files:
            if name.startswith("sub-"):
                top = [part for part in name.split("_") if part[:4] in ("sub-", "ses-")]
                path = tmp_path.joinpath("data", *top, "anat" if "_T1w" in name else "func", name)
            else:
                path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            content = files[name] if isinstance(files, dict) else "csf\n1"
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        (tmp_path / "people.tsv").write_text(people)
        source = {"kind": "bold", **({} if "path" in source else {"bids": "data"}), **source}
        study = {"name": "s", "participants": "people.tsv", "inputs": {"fmri": source}}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        return make_plan(tmp_path / "study.yaml")["inputs"]["fmri"]

    return call


def names(found, key="path"):
    return [run[key] and run[key]["path"].rsplit("/", 1)[1] for run in found["scans"]["01"]["runs"]]


def test_runs_are_combined_and_chosen(locate):
    runs = [f"sub-01_task-rest_run-0{k}_bold.nii.gz" for k in (1, 2, 3)]
    files = dict.fromkeys([*runs, "sub-01_task-nback_bold.nii.gz", "sub-01_T1w.nii"], "")
    files["data/task-rest_bold.json"] = {"RepetitionTime": 0.8, "SliceTiming": [0, 0.4]}
    with pytest.raises(StudyError, match=r"differ in task \(nback, rest\).*`task: nback`"):
        locate(files)
    found = locate(files, task="rest")
    scan = found["scans"]["01"]
    assert names(found) == runs
    assert (scan["raw"], scan["runs"][0]["tr"], scan["runs"][0]["slice_timing"]) == (
        True,
        0.8,
        [0, 0.4],
    )
    assert scan["t1w"]["path"].endswith("sub-01_T1w.nii")
    assert names(locate(files, task="rest", runs=[1, 3], t1w="none")) == runs[::2]


def test_sessions_and_tasks_are_never_mixed_unasked(locate):
    files = ["sub-01_ses-a_task-x_bold.nii", "sub-01_ses-b_task-x_bold.nii"]
    with pytest.raises(StudyError, match="has sessions a, b"):
        locate(files)
    assert names(locate(files, session="b")) == files[1:]
    with pytest.raises(StudyError, match="01 did x, 02 did y"):
        locate(["sub-02_ses-b_task-y_bold.nii"], "participant_id\n01\n02\n", session="b")


def test_fmriprep_is_recognised_and_each_run_gets_its_own_files(locate):
    stem = "sub-01_task-rest_acq-mb_run-"
    files = [f"{stem}{k}_{MNI}_res-{r}_desc-preproc_bold.nii.gz" for k in (1, 2) for r in (1, 2)]
    files += [
        f"{stem}1_space-T1w_desc-preproc_bold.nii.gz",
        f"{stem}1_desc-confounds_regressors.tsv",
    ]
    files += [f"{stem}2_{MNI}_res-{r}_desc-brain_mask.nii.gz" for r in (1, 2)]
    found = locate(files)
    assert not found["scans"]["01"]["raw"]
    assert names(found) == [files[1], files[3]]
    assert names(found, "confounds") == [files[5], None]
    assert names(found, "mask") == [None, files[7]]
    with pytest.raises(StudyError, match="conn132 lies in MNI152 space"):
        locate(files, space="T1w")


def test_an_image_that_was_never_fetched_is_missing(locate, tmp_path):
    files, people = ["sub-01_task-a_bold.nii", "sub-02_T1w.nii"], "participant_id\n01\n02\n"
    (tmp_path / "data/sub-02/func").mkdir(parents=True)
    (tmp_path / "data/sub-02/func/sub-02_task-a_bold.nii").symlink_to("annex")
    assert locate(files, people, max_missing=0.5)["missing"]["02"].endswith("a link to no file")


def test_a_network_is_one_in_any_letter_case(locate):
    files = {
        "sub-01_task-a_bold.nii": "",
        "r.csv": "name;x;y;z;network\na;1,5;2;3;DMN\nb;4;5;6;dmn ",
    }
    table = locate(files, atlas={"regions": "r.csv"})["settings"]["atlas"]["table"]
    assert (table["x"], table["network"]) == ([1.5, 4], ["DMN", "DMN"])


@pytest.mark.parametrize(
    "table",
    [
        "index\tname\n0\tBackground\n2\tWM\n5\tCortex\n",
        "# id name R G B A\n0  Unknown 0 0 0 0\n2  WM  245 245 245 0\n5  Cortex 205 62 78 0\n",
        "2\tWM\t120\t120\t0\t0\n5\tCortex\t120\t18\t132\t0\n",
    ],
)
def test_labels_are_named_by_the_tables_that_atlases_ship(locate, table):
    files = {"sub-01_task-a_bold.nii": "", "a.nii": "", "a.txt": table}
    atlas = locate(files, atlas={"image": "a.nii", "regions": "a.txt"})["settings"]["atlas"]
    assert atlas["table"] == {"id": [2, 5], "name": ["WM", "Cortex"]}


def test_a_dicom_folder_is_refused_before_any_job(locate):
    with pytest.raises(StudyError, match=r"01: is a folder.*dcm2niix"):
        locate(["01/1.dcm"], path="{participant_id}")


def test_fmriprep_without_mni_is_refused(locate):
    with pytest.raises(StudyError, match="--output-spaces"):
        locate(["sub-01_task-a_space-T1w_desc-preproc_bold.nii.gz"])


def test_a_tr_in_milliseconds_stops_the_study_unless_overruled(locate):
    files = {"01.nii.gz": "", "01.json": {"RepetitionTime": 2000}}
    with pytest.raises(StudyError, match="TR of 2000 is implausible"):
        locate(files, path="{participant_id}.nii.gz")
    found = locate(
        files, "participant_id\ttr\n01\t2.5\n", path="{participant_id}.nii.gz", tr="{tr}"
    )
    assert found["scans"]["01"]["runs"][0]["tr"] == 2.5


@pytest.mark.parametrize(
    ("source", "raw", "strategy"),
    [
        ({}, True, "conn"),
        ({"preprocessed": True}, False, "none"),
        ({"atlas": {"image": "atlas.nii"}}, False, "none"),
        ({"atlas": {"image": "atlas.nii"}, "t1w": "01.nii"}, True, "conn"),
        ({"confounds": "own.tsv"}, False, "table"),
        ({"confounds": "fmriprep.tsv"}, False, "conn"),
    ],
)
def test_defaults_follow_what_is_given(locate, source, raw, strategy):
    files = {
        "01.nii": "",
        "atlas.nii": "",
        "own.tsv": "pulse\n1",
        "fmriprep.tsv": "a_comp_cor_00\n1",
    }
    found = locate(files, path="{participant_id}.nii", **source)
    assert found["scans"]["01"]["raw"] == raw
    assert found["settings"]["job"]["steps"]["denoise"]["strategy"] == strategy


def test_parts_of_a_strategy_reach_the_job_and_the_methods(locate):
    parts = {"strategy": "song2018", "motion": 6, "global_signal": False, "low_pass": 0.1}
    found = locate(["sub-01_task-a_bold.nii"], denoise=parts)
    steps = found["settings"]["job"]["steps"]["denoise"]
    assert (steps["motion"], steps["global_signal"], steps["fd_threshold"]) == (6, 0, 1.5)
    assert "Regression removed 6 motion terms, a linear trend." in found["methods"]
    assert "above 0.01 Hz and below 0.1 Hz" in found["methods"]
    assert "mean_fd" in found["measures"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"atlas": "con132"}, "Did you mean 'conn132'"),
        ({"atlas": "atlas.nii"}, "image: FILE"),
        ({"atlas": {"regions": "xy.csv"}}, "no column 'z'"),
        ({"denoise": {"lowpass": 0.1}}, "Did you mean 'low_pass'"),
        ({"denoise": "song"}, "song2018"),
        ({"lesion": "masks/{participant_id}.nii"}, "nobody has a `lesion` mask"),
        ({"resemblance": {"reference": {"participant_id": "01"}}}, "has 1 scans"),
        ({"resemblance": {"templates": "maps/{network}.nii"}}, "matches no file"),
    ],
)
def test_mistakes_are_named_before_any_job(locate, source, message):
    with pytest.raises(StudyError, match=message):
        locate({"sub-01_task-a_bold.nii": "", "xy.csv": "name,x,y\na,1,2\nb,3,4\n"}, **source)


def test_another_session_of_a_reference_person_is_left_out_too(locate):
    rows = [(f"0{k}", f"0{k}", "a") for k in range(1, 7)] + [("again", "01", "b")]
    people = "participant_id\tsubject\tvisit\n" + "".join("\t".join(row) + "\n" for row in rows)
    found = locate(
        [f"sub-{subject}_ses-{visit}_task-a_bold.nii" for _, subject, visit in rows],
        people,
        subject="{subject}",
        session="{visit}",
        resemblance={"reference": {"participant_id": ["01", "02", "03", "04", "05"]}},
    )
    assert found["settings"]["resemblance"]["left_out"] == ["01", "02", "03", "04", "05", "again"]
