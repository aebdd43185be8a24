"""Turn an analysis's out-of-fold and external scores into its result tables."""

from pathlib import Path

from scan2marker.evaluation.design import Design
from scan2marker.evaluation.shards import load_scored
from scan2marker.evaluation.tables import COLUMNS, Pipeline, result_tables
from scan2marker.io.latex import write_latex
from scan2marker.io.results import write_rows
from scan2marker.io.saved_analysis import CHANCE
from scan2marker.job import JobSettings, run
from scan2marker.published.draws import load_draws, performance_rows, predictions


def main(settings: JobSettings, design: Path, performance: Path) -> None:
    rows = Design.load(design)
    pipelines = [
        Pipeline(**about["key"], scored=load_scored(rows, about["blocks"], about["key"]["model"]))
        for about in settings["pipelines"]
    ]
    tables = result_tables(rows, pipelines)
    for features, files in settings["draws"].items():
        draws, key = load_draws(files), {"features": features}
        tables["performance"] += [key | row for row in performance_rows(rows, draws)]
        tables["predictions"] += [key | row for row in predictions(rows, draws)]
    latex = performance.parent / "tables" / "performance.tex"
    shown = [r for r in tables["performance"] if r["metric"] in CHANCE and "/" not in r["cohort"]]
    columns = [column for column in COLUMNS["performance"] if column != "role"]
    write_latex(latex, columns, shown, "The main estimates, with 95% intervals.")
    for name, columns in COLUMNS.items():
        write_rows(performance.parent / f"{name}.tsv", columns, tables[name])


if __name__ == "__main__":
    run(main)
