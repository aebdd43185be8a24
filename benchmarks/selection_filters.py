"""The filters' scikit-learn classes, beside the same work in scikit-learn and numpy."""

from timing import cpu_seconds  # isort: skip

import numpy as np
from sklearn.feature_selection import SelectFpr, f_classif, mutual_info_classif, r_regression

from scan2marker.selection import CorrelationSelector, IFSSelector, PointBiserialSelector
from selection_data import planted_edges

SIZES = [(50, 7), (50, 90), (850, 7), (850, 90)]


def plain_point_biserial(x, y):
    r = np.abs(r_regression(x, y))
    order = np.argsort(-r)[: np.count_nonzero(r > 0.25)]
    similar, kept = np.abs(np.atleast_2d(np.corrcoef(x[:, order].T))) > 0.9, []
    for place in range(len(order)):
        if not similar[place, kept].any():
            kept.append(place)
    return order[kept]


def plain_ifs(x, y):
    """The terms of the supervised score, with mutual information on the same four bins."""
    bins = np.digitize((x - x.mean(axis=0)) / x.std(axis=0), (-0.6745, 0, 0.6745))
    return f_classif(x, y), mutual_info_classif(bins, y, discrete_features=True)


def race(selector, peer, people, regions):
    problem, _ = planted_edges(1.0, 7, people, regions)
    data = problem.x, problem.y.astype(int)
    ours = cpu_seconds(lambda: selector.fit(*data), 9)
    return f"{ours * 1e3:.2g} ms, {cpu_seconds(lambda: peer(*data)) / ours:.1f}x"


if __name__ == "__main__":
    print("Selector", *(f"{n} x {r * (r - 1) // 2}" for n, r in SIZES), sep=" | ")
    for selector, peer in [
        (CorrelationSelector(), SelectFpr().fit),
        (PointBiserialSelector(), plain_point_biserial),
        (IFSSelector(), plain_ifs),
    ]:
        print(selector.name, *(race(selector, peer, *size) for size in SIZES), sep=" | ")
