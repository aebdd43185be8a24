"""Score new people with a saved model."""

from pathlib import Path

from scan2marker.errors import StudyError
from scan2marker.evaluation.enrolment import add_measures, rows_with_features
from scan2marker.evaluation.saved import predict
from scan2marker.features.feature_set import FeatureSet
from scan2marker.io.model_file import read_model
from scan2marker.io.results import read_rows, write_rows
from scan2marker.job import JobSettings, run

COLUMNS = [
    "participant_id",
    "lesion",
    "score",
    "probability",
    "predicted",
    "predicted_event",
    "flags",
]


def main(settings: JobSettings, features: list[Path], quality: list[Path], out: Path) -> None:
    model, sets = read_model(Path(settings["model"]["path"])), list(map(FeatureSet.load, features))
    terms = model["recipe"]["covariates"] + model["recipe"]["confounds"]
    add_measures(settings["rows"], terms, {path.stem: read_rows(path) for path in quality})
    rows, left_out = rows_with_features(settings["rows"], sets)
    if not rows:
        raise StudyError("Nobody has a usable scan. The reasons are in qc/scans/.")
    unscored = [
        {"participant_id": name, "flags": f"not scored; {why}"} for name, why in left_out.items()
    ]
    scored = predict(model, sets, rows)
    write_rows(out, [name for name in COLUMNS if name in scored[0]], scored + unscored)


if __name__ == "__main__":
    run(main)
