"""Models beside scikit-learn's. Give `nested`, `single`, `classes` or `scale`, or else all run."""

from timing import compare, cpu_seconds  # isort: skip

import multiprocessing
import resource
import sys
import warnings
from collections import defaultdict

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge, RidgeClassifier, RidgeClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from scan2marker import models
from scan2marker.learning.problem import Problem
from scan2marker.models import knn, ridge, svm_linear, svm_rbf
from scan2marker.models.registry import apply_model, fit_model
from selection_data import barcelona

FIVE = ("nn", "knn", "svm_linear", "svm_rbf", "random_forest")
NAMES = (*FIVE, "lda", "pls", "ridge")
SIZES = [(50, 16), (50, 4005), (850, 16), (850, 200), (850, 4005)]


def simulate(rows, features, seed=0):
    """30% controls, and eleven features that differ by 0.6 SD between the classes."""
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) % 10 >= 3) * 1.0
    x = rng.standard_normal((rows, features))
    x[:, :11] += 0.6 * (y - y.mean())[:, None]
    return x, y


def fixed(name, features):
    """Our settings, and scikit-learn's equivalents, of which the fastest counts."""
    neighbours = ["auto", "brute"] if features < 16 else ["brute"]
    return {
        "nn": ({}, [KNeighborsClassifier(1, algorithm=each) for each in neighbours]),
        "knn": ({"neighbours": 7}, [KNeighborsClassifier(7, algorithm=a) for a in neighbours]),
        "svm_linear": (
            {"cost": 1 / features},
            [
                LinearSVC(loss="hinge", C=1 / features, class_weight="balanced"),
                SVC(kernel="linear", C=1 / features, class_weight="balanced"),
            ],
        ),
        "svm_rbf": ({"cost": 1.0, "gamma": 1.0}, [SVC(gamma="auto", class_weight="balanced")]),
        "random_forest": (
            {"min_split": 2},
            [RandomForestClassifier(class_weight="balanced", random_state=0)],
        ),
        "lda": ({"shrinkage": 0.0}, [LinearDiscriminantAnalysis(priors=[0.5, 0.5])]),
        "pls": ({"components": 3}, [PLSRegression(3, scale=False)]),
        "ridge": ({"alpha": 10.0}, [RidgeClassifier(10.0, class_weight="balanced")]),
    }[name]


def tuned(name, rows, features):
    """scikit-learn's models over our grid. Its forest is not tuned, though ours is."""
    peers = fixed(name, features)[1]
    if name == "ridge":
        return [RidgeClassifierCV(ridge.PENALTIES * max(rows, features), class_weight="balanced")]
    grid = {
        "knn": {"n_neighbors": knn.NEIGHBOURS[rows // 2 >= knn.NEIGHBOURS]},
        "svm_linear": {"C": np.divide(svm_linear.COSTS, features)},
        "svm_rbf": {"C": svm_rbf.COSTS, "gamma": np.divide(svm_rbf.GAMMAS, features)},
        "pls": {"n_components": range(1, 11)},
    }.get(name)
    scoring = "r2" if name == "pls" else "roc_auc"
    return [GridSearchCV(peer, grid, cv=5, scoring=scoring) if grid else peer for peer in peers]


def our_scores(name, settings, x, y, new):
    return apply_model(fit_model(name, settings, Problem(x, y, 2, np.arange(len(x)), 0)), new)


def peer_scores(peer, x, y, new):
    peer.fit(x, y)
    if hasattr(peer, "decision_function"):
        return peer.decision_function(new)
    return peer.predict_proba(new)[:, 1] if hasattr(peer, "predict_proba") else peer.predict(new)


def nested_run(title, x, y):
    folds = []
    for train, test in RepeatedStratifiedKFold(n_repeats=5, random_state=0).split(x, y):
        z = np.ascontiguousarray(StandardScaler().fit(x[train]).transform(x))
        folds.append((z[train], y[train], z[test], y[test]))

    def run(scores, repeats):
        kept = []
        seconds = cpu_seconds(lambda: kept.append([scores(*fold[:3]) for fold in folds]), repeats)
        aucs = [roc_auc_score(fold[3], s) for fold, s in zip(folds, kept[0], strict=True)]
        return seconds, np.mean(aucs)

    totals = np.zeros(2)
    for name in FIVE:
        peer = tuned(name, *folds[0][0].shape)[-1]
        ours, our_auc = run(lambda *fold, name=name: our_scores(name, {}, *fold), 2)
        theirs, auc = run(lambda *fold, peer=peer: peer_scores(peer, *fold), 1)
        compare(f"  {name}, AUC {our_auc:.3f}", ours, {f"scikit-learn, AUC {auc:.3f}": theirs})
        totals += ours, theirs
    compare(f"5 x 5 folds of five classifiers, {title}", totals[0], {"GridSearchCV": totals[1]})


def nested():
    nested_run("simulated, 79 x 11", *simulate(79, 11))
    real = barcelona()
    edges, y = real.x[:, real.x.std(axis=0) > 0], real.y
    in_everyone = np.flatnonzero((edges > 0).all(axis=0))
    evenly_spaced = in_everyone[np.linspace(0, len(in_everyone) - 1, 11).astype(int)]
    nested_run("Barcelona, 131 x 11", edges[:, evenly_spaced], y)
    nested_run(f"Barcelona, 131 x {edges.shape[1]}", edges, y)


def single_fit(name, rows, features, tune):
    data = (*simulate(rows, features), simulate(rows // 4, features, 1)[0])
    settings, peers = ({}, tuned(name, rows, features)) if tune else fixed(name, features)
    repeats = 7 if rows * features < 1e4 and not tune else 2
    ours = cpu_seconds(lambda: our_scores(name, settings, *data), 5)
    theirs = min(cpu_seconds(lambda p=peer: peer_scores(p, *data), repeats) for peer in peers)
    return f"{ours * 1e3:.3g} ms, {theirs / ours:.1f}x"


def single():
    print("Fit, then score a quarter as many rows: our time, and scikit-learn's as a multiple")
    for tune, sizes in (False, SIZES), (True, SIZES[:3]):
        print("Tuned" if tune else "Fixed", *(f"{n} x {p}" for n, p in sizes), sep=" | ")
        for name in NAMES:
            if not (tune and name in ("nn", "lda")):
                print(name, *(single_fit(name, *size, tune) for size in sizes), sep=" | ")


def classes():
    """The scikit-learn classes, which check and standardise their input, on a numeric outcome."""
    print("Regressors with fixed settings", *(f"{n} x {p}" for n, p in SIZES), sep=" | ")
    cells = defaultdict(list)
    for rows, features in SIZES:
        x = simulate(rows, features)[0]
        y = x[:, :11].sum(axis=1) + 3 * np.random.default_rng(1).normal(size=rows)
        y, cost = (y - y.mean()) / y.std(), 1 / features
        for ours, peer in [
            (models.KnnRegressor(7), KNeighborsRegressor(7, algorithm="brute")),
            (models.SvmLinearRegressor(cost), LinearSVR(C=cost, epsilon=0.1)),
            (models.SvmRbfRegressor(1, 1), SVR(gamma="auto")),
            (models.RandomForestRegressor(min_split=2), RandomForestRegressor(max_features="sqrt")),
            (models.PlsRegressor(3), PLSRegression(3, scale=False)),
            (models.RidgeRegressor(10), Ridge(10)),
        ]:
            seconds = [
                cpu_seconds(lambda m=model, x=x, y=y: m.fit(x, y).predict(x[: len(x) // 4]))
                for model in (ours, make_pipeline(StandardScaler(), peer))
            ]
            cells[ours.name].append(f"{seconds[0] * 1e3:.3g} ms, {seconds[1] / seconds[0]:.1f}x")
    for name, row in cells.items():
        print(name, *row, sep=" | ")


def time_and_memory(name, rows, features):
    small = simulate(20, 11)
    our_scores(name, {}, *small, small[0])
    data = (*simulate(rows, features), simulate(rows // 10, features, 1)[0])
    seconds = cpu_seconds(lambda: our_scores(name, {}, *data), 1)
    return f"{seconds:.2g} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def scale():
    sizes = [(79, 79_800), (1000, 79_800)]
    print("Tuned, and the process's peak memory", *(f"{n} x {p}" for n, p in sizes), sep=" | ")
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for name in NAMES:
            print(name, *(pool.apply(time_and_memory, (name, *size)) for size in sizes), sep=" | ")


if __name__ == "__main__":
    # LinearSVC often stops at its limit of iterations, which only shortens its time.
    warnings.simplefilter("ignore", ConvergenceWarning)
    for part in (nested, single, classes, scale):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
