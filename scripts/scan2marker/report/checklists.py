"""TRIPOD+AI and CLEAR, filled in where the run knows the answer.

The tables beside this file have the lists' item numbers, with topics in our own words.
"""

from pathlib import Path
from typing import Any

from scan2marker.errors import some
from scan2marker.io.results import read_rows
from scan2marker.io.saved_analysis import SavedAnalysis, cohort_name
from scan2marker.report import answer, methods

TITLES = {"tripod": "TRIPOD+AI (Collins et al. 2024)", "clear": "CLEAR (Kocak et al. 2023)"}
Facts = dict[str, str]


def checklists(
    settings: dict[str, Any], analyses: dict[str, SavedAnalysis]
) -> list[dict[str, Any]]:
    """TRIPOD+AI where there is an analysis, and CLEAR where one uses the features of PET scans."""
    shared = _study_facts(settings)
    own = {name: _analysis_facts(name, saved, settings) for name, saved in analyses.items()}
    used = {
        s for name in analyses for s in methods.feature_sets(settings["study"]["analyses"][name])
    }
    has_pet = any(settings["inputs"][settings["sets"][s]["input"]]["kind"] == "pet" for s in used)
    return [
        {
            "title": TITLES[name],
            "rows": [
                row | {"known": _known(row["facts"].split(), shared, own)}
                for row in read_rows(Path(__file__).with_name(f"{name}.tsv"))
            ],
        }
        for name, applies in (("tripod", bool(analyses)), ("clear", has_pet))
        if applies
    ]


def _known(keys: list[str], shared: Facts, own: dict[str, Facts]) -> list[str]:
    """One text, or one for each analysis where they differ."""
    texts = {
        name: " ".join(filter(None, [(shared | facts)[key] for key in keys]))
        for name, facts in own.items()
    }
    if len(set(texts.values())) == 1:
        return list(filter(None, set(texts.values())))
    return [f"{name}: {text}" for name, text in texts.items() if text]


def _study_facts(settings: dict[str, Any]) -> Facts:
    pet = {n: source for n, source in settings["inputs"].items() if source["kind"] == "pet"}
    recipes = {name: source["recipe"] for name, source in pet.items()}
    return {
        "inputs": "The methods give each input's steps, and Quality control its checks.",
        "see_inputs": "See each input's paragraph in the methods.",
        "see_metrics": "Every metric is under the analysis's own heading.",
        "duplicates": "Scans were searched for near-copies; see Quality control.",
        "described": "See Who took part.",
        "software": f"By scan2marker {settings['version']}, which is open source.",
        "settings": "provenance.json has every setting, the defaults included.",
        "features_saved": "They are in features/.",
        "updating": "No model was refitted or recalibrated on those it was tested on.",
        "in_use": "`predict` rejects scans by the same checks, and flags doubtful rows.",
        "compared": "Each pipeline was compared with its baselines on the same folds.",
        "radiomics": " ".join(source["methods"] for source in pet.values()),
        "filters": "None: features came from the SUV image itself.",
        "families": "They are SUV and shape indices, co-occurrence, runs, zones, neighbourhood "
        "differences and dependence, the texture spectrum and texture coding.",
        "grid": " ".join(
            f"{name}: resampled to {r['voxel_size']:g} mm."
            if r["voxel_size"]
            else f"{name}: the scanner's own voxels."
            for name, r in recipes.items()
        ),
        "levels": " ".join(
            f"{name}: bins of SUV {r['bin_width']:g}."
            if r["bin_width"]
            else f"{name}: {r['bins']} levels over each lesion's range."
            for name, r in recipes.items()
        ),
    }


def _analysis_facts(name: str, saved: SavedAnalysis, settings: dict[str, Any]) -> Facts:
    about = settings["study"]["analyses"][name]
    classes = saved.about["classes"]
    said = methods.analysis_sentences(about, classes)
    by_centre = about["validation"]["leave_out"]
    widths = {
        s: len(read_rows(saved.folder.parents[1] / "features" / f"{s}.columns.tsv"))
        for s in methods.feature_sets(about)
    }
    tested = ", and tested in external cohorts" * bool(about["external"])
    curves = [f for f in ("ROC", "calibration", "decision") if f.lower() in saved.about["figures"]]
    return said | {
        "aim": f"{answer.question(saved)}: a model was developed and validated internally{tested}.",
        "result": answer.verdict(saved),
        "baselines": " ".join(answer.baselines(saved)),
        "external_results": " ".join(answer.external(saved)),
        "outcome": f"{answer.question(saved)}, from the column {saved.about['outcome']}.",
        "where": f"Rows were chosen by {', '.join(about['where'])}." * bool(about["where"]),
        "candidates": f"{', '.join(f'{s} ({n:,} features)' for s, n in widths.items())}.",
        "counts": " ".join(_count(saved, cohort) for cohort in saved.cohorts),
        "left_out": answer.left_out(saved) or "Nobody was left out of the analysis.",
        "clusters": said["harmonised"]
        or (f"Each {by_centre} was left out in turn." if by_centre else "")
        or "Centres were not allowed for.",
        "covariates": said["covariates"] or "There were no covariates.",
        "imbalance": said["imbalance"] or "The outcome is a number, so nothing was reweighted.",
        "choice": said["choice"] or "Only one pipeline was tried.",
        "measures": f"The main measure was the {saved.metric_name(saved.best['metric'])}."
        + f" {', '.join(curves)} curves were drawn." * bool(curves),
        "output": "A class for each row." if classes else f"A predicted {saved.about['outcome']}.",
        "subgroups": f"Results are also given for {some(about['subgroups'], 20)}."
        if about["subgroups"]
        else "No subgroup was examined.",
        "see_selected": "See the selected features and their stability." * bool(said["stability"]),
        "saved": f"Built-in models are saved as JSON in analyses/{name}/models/.",
        "warnings": " ".join(row["warning"] for row in saved.rows("tables/warnings")),
    }


def _count(saved: SavedAnalysis, cohort: str) -> str:
    rows = saved.rows("predictions", **saved.lead, cohort=cohort)
    once = [row for row in rows if row["repeat"] == rows[0]["repeat"]]
    parts = [f"{sum(r['observed'] == c for r in once)} {c}" for c in saved.about["classes"]]
    if event := saved.about["event"]:
        parts = [f"{sum(row['observed_event'] == '1' for row in once)} with {event}"]
    return f"{cohort_name(cohort)}, n = {len(once)}{f' ({some(parts, 20)})' * bool(parts)}."
