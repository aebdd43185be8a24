"""`init` writes study files that pass `check` once their marked choices are filled in."""

import json
import tarfile

import numpy as np
import pytest
import yaml
from scipy.io import savemat

from data_folders import IDS, fill_in, header, matrices, people, planned, put
from scan2marker.errors import StudyError
from scan2marker.init.study_file import write_study
from scan2marker.workflow.plan import make_plan


@pytest.mark.parametrize(
    ("name", "choices", "lines"),
    [
        ("forrest-bold", {}, ["(bold): 1 scans"]),
        ("siemens-dwi", {}, ["(bold): 1 scans", "(dwi): 1 scans"]),
        ("ms-barcelona", {"positive": "0"}, ["(connectome): 143 scans", "143 to train on"]),
        ("sts-pet", {"units": "suv", "positive": "1"}, ["(pet): 51 scans", "51 to train on"]),
    ],
)
def test_real_folders_pass_check(scan2marker, shared_data, tmp_path, name, choices, lines):
    scan2marker("init", shared_data / name, cwd=tmp_path)
    if choices:
        assert "choose" in scan2marker("check", "study.yaml", cwd=tmp_path, ok=False).stderr.lower()
    fill_in(tmp_path / "study.yaml", **choices)
    said = scan2marker("check", "study.yaml", cwd=tmp_path).stdout
    assert all(line in said for line in [*lines, "No problems found"])


def test_masks_and_region_names_are_found(shared_data, tmp_path):
    def source(name):
        write_study(shared_data / name, None, tmp_path / f"{name}.yaml")
        [found] = yaml.safe_load((tmp_path / f"{name}.yaml").read_text())["inputs"].values()
        return found

    assert source("sts-pet")["mask"].endswith("/{ID}/PET_mask.nii.gz")
    assert source("ms-barcelona")["regions"].endswith("/nodes.csv")


def test_fmriprep_is_preferred_and_sessions_are_a_choice(tmp_path):
    root = tmp_path / "data"
    for stem in (f"sub-{i}/ses-{s}/func/sub-{i}_ses-{s}" for i in IDS for s in "ab"):
        put(root / f"{stem}_task-rest_bold.nii.gz")
        for rest in ("rest_space-T1w", "rest_space-MNI152NLin6Asym", "faces_space-T1w"):
            put(root / "derivatives/fmriprep" / f"{stem}_task-{rest}_desc-preproc_bold.nii.gz")
    people(root / "participants.tsv", "participant_id", [f"sub-{name}" for name in IDS])
    for folder in (root, root / "derivatives/fmriprep"):
        plan = planned(folder, session="b", positive="patient")
        [run] = plan["inputs"]["fmri"]["scans"]["sub-007"]["runs"]
        assert "ses-b_task-rest_space-MNI152NLin6Asym" in run["path"]["path"]
        (folder.parent / "study.yaml").unlink()


def test_images_get_their_companions(tmp_path):
    root = tmp_path / "data"
    for name in IDS:
        put(root / f"p{name}" / "rest.nii.gz", header(100))
        put(root / f"p{name}" / "rest.json", json.dumps({"RepetitionTime": 2}))
        put(root / f"p{name}" / "T1.nii.gz", header(1))
        put(root / f"p{name}" / "flair.nii.gz", header(1))
        put(root / f"p{name}" / "diffusion.nii.gz", header(33))
        put(root / f"p{name}" / "diffusion.bval")
        put(root / f"p{name}" / "diffusion.bvec")
    told = write_study(root, people(tmp_path / "clinic.tsv"), tmp_path / "study.yaml")
    assert "Not used: p*/flair.nii.gz" in told
    fill_in(tmp_path / "study.yaml", preprocessed="false", positive="patient")
    inputs = make_plan(tmp_path / "study.yaml")["inputs"]
    assert inputs["fmri"]["scans"]["003"]["t1w"]["path"] == str(root / "p003/T1.nii.gz")
    assert inputs["tracts"]["scans"]["003"]["t1w"]["path"] == str(root / "p003/T1.nii.gz")


def test_dicom_folders_are_scans_and_an_rtstruct_is_their_mask(shared_data, tmp_path):
    with tarfile.open(next((shared_data / "ge-pet-dicom").glob("*.tar.xz"))) as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    slices = [content for name, content in files.items() if "/image/" in name][20:23]
    [contours] = [content for name, content in files.items() if "/mask/" in name]
    for index, name in enumerate(IDS[:3]):
        put(tmp_path / "data" / name / "rt" / f"RS.1.2.{index + 70}.dcm", contours)
        for number, content in enumerate(slices):
            put(tmp_path / "data" / name / "series" / f"IM{number}", content)
    scans = planned(tmp_path / "data")["inputs"]["lesion"]["scans"]
    assert list(scans) == IDS[:3]
    assert scans["002"]["baseline"]["mask"]["path"].endswith("002/rt/RS.1.2.71.dcm")


def test_a_later_pet_is_the_followup(tmp_path):
    for name in IDS:
        for file in ("pre_pet", "pre_mask", "post_pet", "post_mask"):
            put(tmp_path / "data" / name / f"{file}.nii.gz", header(1))
    scan = planned(tmp_path / "data", units="suv")["inputs"]["lesion"]["scans"]["003"]
    for visit, word in (("baseline", "pre"), ("followup", "post")):
        assert scan[visit]["image"]["path"].endswith(f"003/{word}_pet.nii.gz")
        assert scan[visit]["mask"]["path"].endswith(f"003/{word}_mask.nii.gz")


def test_of_a_conn_project_only_the_results_are_read(tmp_path):
    results = {"Z": np.ones((3, 3)), "names": np.array(list("abc"), object)}
    for name in IDS:
        file = f"data/results/firstlevel/SBC_01/resultsROI_Subject{name}_Condition001.mat"
        savemat(put(tmp_path / file), results | {"names2": results["names"]})
        put(tmp_path / f"data/results/preprocessing/niftiDATA_Subject{name}.nii.gz", header(90))
    [(name, source)] = planned(tmp_path / "data")["inputs"].items()
    assert (name, source["kind"], len(source["scans"])) == ("conn", "conn", 12)


def test_xcpd_is_preferred_and_its_atlas_is_a_choice(tmp_path):
    root = tmp_path / "data"
    for name in IDS:
        stem = f"sub-{name}/func/sub-{name}_task-rest"
        put(root / f"{stem}_bold.nii.gz")
        for atlas in ("Tian", "Gordon"):
            file = f"derivatives/xcp_d/{stem}_space-fsLR_seg-{atlas}_stat-mean_timeseries.tsv"
            put(root / file, "a\tb\n1\t2\n3\t5\n")
    [source] = planned(root, atlas="Tian")["inputs"].values()
    assert "seg-Tian" in source["scans"]["sub-003"][0]["series"]["path"]


def test_folders_of_different_people_are_one_input(tmp_path):
    matrices(tmp_path / "data", "patients/{}.csv", IDS[::2])
    matrices(tmp_path / "data", "controls/{}.csv", IDS[1::2])
    plan = planned(tmp_path / "data", column="folder", positive="patients")
    [source] = plan["inputs"].values()
    assert source["scans"]["002"]["path"].endswith("controls/002.csv")

    (tmp_path / "study.yaml").unlink()
    table = people(tmp_path / "clinic.tsv")
    assert [source] == [*planned(tmp_path / "data", table, positive="patient")["inputs"].values()]


def test_sites_that_share_ids_are_known_by_a_column(tmp_path):
    for site in ("north", "south"):
        matrices(tmp_path / "data", f"{site}/{{}}.csv")
    rows = [f"{name},{site},{int(name) % 2}" for site in ("north", "south") for name in IDS]
    put(tmp_path / "data" / "clinic.csv", "\n".join(["code,centre,ill", *rows]))
    [source] = planned(tmp_path / "data", column="ill", positive="1")["inputs"].values()
    assert len(source["scans"]) == 24
    assert source["scans"]["south_004"]["path"].endswith("south/004.csv")


@pytest.mark.parametrize("pattern", ["{0}/{{}}.csv", "{0}/{0}_{{}}.csv", "{0}/{{}}_{0}.csv"])
def test_folders_of_different_measures_stay_apart(tmp_path, pattern):
    for measure in ("FA", "MD"):
        matrices(tmp_path / "data", pattern.format(measure))
    people(tmp_path / "data" / "clinic.tsv")
    inputs = planned(tmp_path / "data", positive="patient")["inputs"].values()
    assert [list(source["scans"]) for source in inputs] == [IDS, IDS]


def test_an_id_is_never_matched_inside_a_longer_number(tmp_path):
    ids = [str(number) for number in range(1, 13)]
    matrices(tmp_path / "data", "atlas12/s{}_run1x.csv", ids)
    people(tmp_path / "data" / "clinic.tsv", ids=ids)
    [source] = planned(tmp_path / "data", positive="patient")["inputs"].values()
    assert source["scans"]["2"]["path"].endswith("atlas12/s2_run1x.csv")
    assert len(source["scans"]) == 12


def test_a_table_of_features_alone(tmp_path):
    columns = [f"f{number}" for number in range(30)]
    rows = [",".join([name, *map(str, range(2 * int(name), 2 * int(name) + 30))]) for name in IDS]
    put(tmp_path / "data" / "radiomics.csv", "\n".join([",".join(["id", *columns]), *rows]))
    people(tmp_path / "data" / "clinic.tsv")
    plan = planned(tmp_path / "data", columns='["f*"]', positive="patient")
    assert plan["inputs"]["table"]["settings"]["columns"] == columns


def test_two_tables_of_features_are_not_two_peoples_matrices(tmp_path):
    header = ",".join(["PatientID", *(f"f{number}" for number in range(30))])
    rows = [",".join([name, *(f"0.{name}{k}" for k in range(30))]) for name in IDS]
    for name in ("ct", "pet"):
        put(tmp_path / "data" / f"{name}.csv", "\n".join([header, *rows]))
    people(tmp_path / "data" / "clinic.tsv")
    told = write_study(tmp_path / "data", None, tmp_path / "study.yaml")
    assert told.count("(table): 12 found") == 2


def test_scans_that_are_passed_over_are_counted(tmp_path):
    matrices(tmp_path / "data", "patients/{}.csv")
    matrices(tmp_path / "data", "controls/{}.csv", IDS[:5])
    told = write_study(tmp_path / "data", None, tmp_path / "study.yaml")
    assert "Not used: controls/001.csv and 4 more" in told


def test_odd_names_stay_text(tmp_path):
    root = tmp_path / 'it\'s "$HOME" #1: données'
    matrices(root, "{}.csv")
    people(root / "clinic.tsv", "the id: #", groups=("<b>x</b>", '"=1+1\ninputs: 3"'))
    plan = planned(root, positive='"<b>x</b>"')
    assert plan["analyses"]["main"]["counts"] == {"": 12}


def test_without_a_table_one_is_written(tmp_path):
    matrices(tmp_path / "data", "case{}_conn.csv")
    assert planned(tmp_path / "data")["participants"] == 12
    assert (tmp_path / "study-participants.tsv").read_text().split() == ["participant_id", *IDS]


def test_refusals(tmp_path):
    root, study = tmp_path / "data", tmp_path / "study.yaml"
    put(root / "notes.txt")
    with pytest.raises(StudyError, match="found no BIDS subjects"):
        write_study(root, None, study)
    matrices(root, "{}.csv")
    unpadded = people(tmp_path / "clinic.tsv", ids=[str(int(name)) for name in IDS])
    with pytest.raises(StudyError, match="has '1' for '001'"):
        write_study(root, unpadded, study)
    with pytest.raises(StudyError, match="exists already"):
        write_study(root, None, put(study, "mine"))
    assert study.read_text() == "mine"
