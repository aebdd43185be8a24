"""Write each built-in pipeline's final model, fitted on all training rows, as JSON."""

from pathlib import Path

from scan2marker.evaluation.design import Design
from scan2marker.evaluation.predictors import load_predictors
from scan2marker.evaluation.saved import describe_model
from scan2marker.io.bundle import load_bundle
from scan2marker.io.model_file import write_model
from scan2marker.io.results import read_rows
from scan2marker.io.saved_analysis import PIPELINE
from scan2marker.job import JobSettings, run

NUMBERS = ("value", "ci_low", "ci_high", "p_value", "n")


def main(settings: JobSettings, design: Path, performance: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows, results = Design.load(design), read_rows(performance, NUMBERS)
    for about in settings["pipelines"]:
        key = {name: about["key"][name] for name in PIPELINE}
        state = load_bundle(Path(about["file"]))[key["model"]]["state"]
        model = describe_model(rows, load_predictors(rows, about["parts"]), state, about["inputs"])
        model["recipe"] |= settings["columns"]
        sections = {
            "about": settings["about"]
            | key
            | about["about"]
            | {"training_rows": len(rows.training)},
            "outcome": settings["outcome"],
            "validation": [
                {name: row[name] for name in ("protocol", "cohort", "metric", *NUMBERS)}
                for row in results
                if key.items() <= row.items() and not row["protocol"].startswith("published")
            ],
        }
        write_model(out / f"{'__'.join(key.values())}.json", sections | model)


if __name__ == "__main__":
    run(main)
