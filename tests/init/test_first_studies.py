"""Three public data sets that have no study file, from `init` onward as the manual says."""

import pytest

from cohorts import read
from data_folders import fill_in


@pytest.mark.parametrize(("table", "rows"), [("Head-Neck-PET-CT", 91), ("OcanaTienda2023", 67)])
def test_a_radiomics_table_passes_check(scan2marker, shared_data, tmp_path, table, rows):
    scan2marker("init", shared_data / "radmlbench" / f"{table}.gz", cwd=tmp_path)
    study = tmp_path / "study.yaml"
    assert "\nid: ID\n" in study.read_text()
    assert "what to predict: Target, " in study.read_text()
    fill_in(study, columns='["*"]', column="Target", positive="1")
    assert f"{rows} to train on" in scan2marker("check", study, cwd=tmp_path).stdout


@pytest.mark.workflow
def test_a_folder_of_tables_is_run_and_its_model_scores(scan2marker, shared_data, tmp_path):
    told = scan2marker("init", shared_data / "radmlbench", cwd=tmp_path).stdout
    assert "Not used: OcanaTienda2023.gz" in told
    study = tmp_path / "study.yaml"
    fill_in(study, columns='["*"]', column="Target", positive="1")
    study.write_text(study.read_text() + "    validation: {repeats: 1}\n")
    assert "in 91 rows" in scan2marker(study, "--cores", 1, cwd=tmp_path).stdout

    results = tmp_path / "results/radmlbench"
    assert {"ID", "Target"}.isdisjoint(read(results / "features/table.columns.tsv")["name"])
    model = results / "analyses/main/models/table__lasso__ridge.json"
    scan2marker("predict", model, study, "--cores", 1, cwd=tmp_path)
    assert read(results / "predictions/table__lasso__ridge.tsv")["score"].count() == 91


def test_signals_in_a_folder_for_each_cohort_pass_check(scan2marker, shared_data, tmp_path):
    assert "152 found" in scan2marker("init", shared_data / "pdoc", cwd=tmp_path).stdout
    classes = "Beijing_750_DOC\n      negative: Beijing_750_normal_control"
    fill_in(tmp_path / "study.yaml", column="folder", positive=classes)
    assert "93 to train on" in scan2marker("check", "study.yaml", cwd=tmp_path).stdout
