"""A methods text with citations, from what the study really ran."""

from typing import Any

from scan2marker.errors import some
from scan2marker.report.references import cite_in_full

SELECTORS = {
    "correlation": "a univariate screen (p < {alpha})",
    "cars": "a correlation screen (p < {alpha}) and then competitive adaptive reweighted sampling "
    "with {runs} runs (Li et al. 2009)",
    "genetic": "a genetic algorithm with {runs} runs of {generations} generations of {population} "
    "masks (Wutzl et al. 2019)",
    "lasso": "the LASSO, its penalty chosen by {repeats} × {folds}-fold cross-validation "
    "(Tibshirani 1996)",
    "ifs": "Infinite Feature Selection (Roffo et al. 2015)",
    "robust": "the intersection of the features that the LASSO and Infinite Feature Selection each "
    "kept in most leave-out rounds (Schiavi et al. 2022)",
    "prevalence": "keeping features present in a share of at least {share} of the rows",
    "point_biserial": "point-biserial correlation above {threshold}, after removing features that "
    "correlated above {redundancy} (Stefano et al. 2020)",
    "custom": "the estimator {estimator}",
}
MODELS = {
    "pls": "partial least squares",
    "ridge": "ridge regression",
    "svm_linear": "a linear support vector machine",
    "svm_rbf": "a support vector machine with a radial kernel",
    "nn": "the nearest neighbour",
    "knn": "k nearest neighbours",
    "random_forest": "a random forest (Breiman 2001)",
    "lda": "linear discriminant analysis",
    "custom": "the estimator {estimator}",
}
CUTOFFS = {"youden": "Youden's index", "accuracy": "accuracy"}
EFFICIENCIES = {"wang": "Wang et al. 2017", "rubinov": "Rubinov and Sporns 2010"}


def methods_text(settings: dict[str, Any]) -> list[str]:
    """Paragraphs."""
    study = settings["study"]
    paragraphs = [
        f"The study was run with scan2marker {settings['version']} on Snakemake (Mölder et al. "
        f"2021), with seed {study['seed']}. Scans were searched for duplicates."
    ]
    for name, source in settings["inputs"].items():
        text = f"Input {name} ({source['kind']}) had {source['count']} scans. {source['methods']}"
        sets = [about for about in settings["sets"].values() if about["input"] == name]
        if metrics := [about["kind"].replace("_", " ") for about in sets if "edges" in about]:
            negative = {"zero": "set to zero", "absolute": "made positive"}
            text += (
                f" Weighted graph metrics ({some(dict.fromkeys(metrics))}; Rubinov and Sporns "
                "2010) were computed with negative weights "
                f"{negative[source['recipe']['negative']]}."
            )
        if "local efficiency" in metrics:
            text += (
                f" Local efficiency followed {EFFICIENCIES[source['recipe']['local_efficiency']]}."
            )
        paragraphs.append(text.strip())
    for name, about in study["analyses"].items():
        opening = (
            f"In analysis {name}, {about['outcome']['column']} was predicted from "
            f"{'each of ' * (len(about['features']) > 1)}{', '.join(about['features'])}."
        )
        sentences = analysis_sentences(about, settings["analyses"][name]["classes"])
        paragraphs.append(" ".join(filter(None, [opening, *sentences.values()])))
        if published := settings["analyses"][name]["published"]:
            paragraphs.append(published["methods"])
    return [cite_in_full(paragraph) for paragraph in paragraphs]


def feature_sets(about: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(part for joined in about["features"] for part in joined.split("+")))


def analysis_sentences(about: dict[str, Any], classes: list[str]) -> dict[str, str]:
    """By topic, in reading order. One that does not apply is empty."""
    validation, outcome = about["validation"], about["outcome"]
    scheme = f"stratified {validation['folds']}-fold cross-validation"
    if validation["repeats"] > 1:
        scheme = f"{validation['repeats']} repeats of {scheme}"
    if validation["leave_out"]:
        scheme = f"leaving out each {validation['leave_out']} in turn"
    covariates, confounds = ([t["column"] for t in about[r]] for r in ("covariates", "confounds"))
    selectors = [selector for selector in about["selectors"] if "none" not in selector]
    pipelines = len(about["features"]) * len(about["selectors"]) * len(about["models"])
    sentences: dict[str, Any] = {
        "splits": f"Performance was estimated by {scheme}, with every step fitted on each fold's "
        "training rows alone.",
        "group": about["group"]
        and f"Rows that shared a {about['group']} stayed together in every split.",
        "missing": "Features missing in over 20% of the training rows were ignored, and other gaps "
        "were filled with the median.",
        "harmonised": about["site"]
        and f"Differences by {about['site']} were removed with ComBat (Johnson et al. 2007) "
        "without the outcome, and performance was measured within sites.",
        "confounds": confounds
        and f"The confounds ({', '.join(confounds)}) were regressed out of the features, and "
        "any slope on them that was left in the inner folds' scores was removed from the score.",
        "selection": f"Features were chosen by {_phrases(selectors, SELECTORS)}"
        f"{', or else all were used' * (selectors != about['selectors'])}."
        if selectors
        else "All features were used.",
        "covariates": covariates
        and f"The covariates ({', '.join(covariates)}) joined the model after selection.",
        "scaled": "Predictors were standardised.",
        "models": f"The model was {_phrases(about['models'], MODELS)}, with free hyperparameters "
        "tuned inside the training rows.",
        "imbalance": classes
        and "Classes were weighted equally wherever the model takes weights; no rows were made up.",
        "probabilities": (len(classes) == 2 or outcome["event"])
        and "Probabilities came from a sigmoid (Platt 1999) on the scores of "
        f"{validation['calibration_folds']} inner folds, in which selection was repeated.",
        "cutoff": outcome["event"]
        and "The event's cut-off was the one that maximised "
        f"{CUTOFFS[outcome['event']['cutoff']]} on those scores.",
        "intervals": "Intervals used the corrected resampled variance (Nadeau and Bengio 2003), "
        "joined with a score interval.",
        "stability": selectors
        and "The stability of selection was measured over the outer folds (Nogueira et al. 2018).",
        "choice": pipelines > 1
        and f"The best of {pipelines} pipelines was corrected for its choice by repeating that "
        "choice inside each fold's training rows.",
        "permutations": validation["permutations"]
        and f"The whole validation was repeated for {validation['permutations']} permutations of "
        "the scans among people, keeping outcome and covariates together.",
        "external": about["external"]
        and f"The model fitted on all training rows was applied to "
        f"{' and '.join(about['external'])}, with intervals from a bootstrap of people.",
    }
    return {topic: sentence or "" for topic, sentence in sentences.items()}


def _phrases(methods: list[dict[str, Any]], words: dict[str, str]) -> str:
    return ", or ".join(words[n].format(**s) for method in methods for n, s in method.items())
