import numpy as np
import pytest
import yaml

from cohorts import read
from scan2marker.simulate.pet import write_patient

pytestmark = pytest.mark.workflow


def test_predict_takes_images_or_their_table_with_the_models_settings(tmp_path, scan2marker):
    rows = [f"p{number},{number % 2},{'new' if number > 11 else 'old'}" for number in range(14)]
    (tmp_path / "all.csv").write_text("\n".join(["participant_id,responds,cohort", *rows]))
    (tmp_path / "new.csv").write_text("participant_id\np12\np13\n")
    for number in range(14):
        write_patient(
            tmp_path / f"p{number}.nii.gz", tmp_path / "after.nii.gz", bool(number % 2), number
        )
    pet = {"kind": "pet", "path": "{participant_id}.nii.gz", "units": "suv"}
    analysis = {"outcome": {"column": "responds", "positive": 1}, "features": "pet.radiomics"}
    analysis |= {"external": {"new": {"cohort": "new"}}, "validation": {"folds": 2, "repeats": 1}}
    table = {"kind": "table", "path": "results/training/features/pet.radiomics.tsv"}
    for name, study in {
        "training": {"participants": "all.csv", "inputs": {"pet": pet | {"bins": 32}}},
        "images": {"participants": "new.csv", "inputs": {"pet": pet}},
        "table": {"participants": "new.csv", "inputs": {"pet": table}},
    }.items():
        study |= {"name": name, "analyses": {"a": analysis} if name == "training" else {}}
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(study))
    scan2marker("training.yaml", "features", "tables", cwd=tmp_path)
    trained = tmp_path / "results/training/analyses/a"
    expected = read(trained / "predictions.tsv").query(
        "cohort == 'new' and features == 'pet.radiomics'"
    )
    model = trained / "models/pet.radiomics__none__ridge.json"
    features = read(tmp_path / table["path"]).query("participant_id in ['p12', 'p13']")
    features.to_csv(tmp_path / "two people.csv", index=False)
    features.iloc[:, :-1].to_csv(tmp_path / "short.csv", index=False)
    refused = scan2marker("predict", model, "short.csv", cwd=tmp_path, ok=False)
    assert f"lacks features of the model: {features.columns[-1]}" in refused.stderr
    assert not (tmp_path / "results/predict_short").exists()
    files = {"images": "images.yaml", "table": "table.yaml", "predict_two_people": "two people.csv"}
    for name, file in files.items():
        scan2marker("predict", model, file, cwd=tmp_path)
        ours = read(tmp_path / "results" / name / "predictions" / f"{model.stem}.tsv")
        assert list(ours) == ["participant_id", "score", "probability", "predicted", "flags"]
        assert ours.participant_id.tolist() == ["p12", "p13"]
        np.testing.assert_allclose(ours.score, expected.score, atol=1e-10, rtol=0)
