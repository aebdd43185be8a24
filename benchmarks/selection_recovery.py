"""What the selectors find, at their defaults, as a planted effect shrinks; and their nested AUC on
noise, beside the AUC of selecting on all rows first. Takes about a quarter of an hour."""

import timing  # noqa: F401  # isort: skip

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from scan2marker import selection
from scan2marker.selection.registry import make_selector
from selection_data import connectomes, planted_edges, planted_regions

DRAWS = range(1000, 1020)


def regions_found():
    for effect in (1.2, 1.0, 0.8, 0.6, 0.4, 0.0):
        found, kept = [], []
        for seed in DRAWS:
            problem, truth = planted_regions(effect, seed)
            chosen = make_selector("genetic", {}).select(problem)
            found.append(np.isin(truth, chosen.details["ranking"][:10]).sum())
            kept.append(chosen.regions.sum())
        print(
            f"genetic, d = {effect}: {np.mean(found):.1f} of 6 in the top 10, at least 5 in "
            f"{np.sum(np.array(found) >= 5)} of {len(DRAWS)} draws; keeps {np.mean(kept):.0f}"
        )


def edges_found():
    for effect in (1.5, 1.2, 1.0, 0.8, 0.6, 0.0):
        cells = []
        for name in ("robust", "lasso", "ifs"):
            counts = []
            for seed in DRAWS:
                problem, truth = planted_edges(effect, seed)
                columns = make_selector(name, {}).select(problem).columns
                counts.append((columns[truth].sum(), columns.sum() - columns[truth].sum()))
            cells.append("{} {:.1f} true, {:.1f} false".format(name, *np.mean(counts, axis=0)))
        print(f"d = {effect}:", "; ".join(cells))


def noise():
    for name in selection.__all__:
        nested, leaky = [], []
        for seed in DRAWS:
            problem, _ = connectomes(79, 85, seed)
            selector = getattr(selection, name)()
            wanted = {"random_state": seed, "regions": problem.regions}
            selector.set_params(**{k: v for k, v in wanted.items() if k in selector.get_params()})
            model = StandardScaler(), SVC(kernel="linear", class_weight="balanced")
            for scores, steps, x in (
                (nested, (selector, *model), problem.x),
                (leaky, model, selector.fit_transform(problem.x, problem.y)),
            ):
                folds = cross_val_score(make_pipeline(*steps), x, problem.y, scoring="roc_auc")
                scores.append(folds.mean())
        error = np.std(nested, ddof=1) / np.sqrt(len(nested))
        print(f"{name}: nested {np.mean(nested):.3f} ± {error:.3f}, leaky {np.mean(leaky):.2f}")


if __name__ == "__main__":
    regions_found()
    edges_found()
    noise()
