"""A nested study in julearn, for study_julearn.py: TABLE SELECTOR MODEL STYLE REPEATS JOBS.

In the `manual` style the SVM's grid is part of the pipeline, as julearn's manual has it. In the
`same` style it makes our fits and no others: tuning after selection, probabilities from three inner
folds, and ridge on all features as a baseline. Neither makes intervals, figures or a report.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from julearn import PipelineCreator, run_cross_validation
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.feature_selection import SelectFpr, f_classif
from sklearn.linear_model import LassoCV, LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from selection.plain_cars import plain_cars

METRICS = ["roc_auc", "average_precision", "accuracy", "balanced_accuracy", "f1"]


def grid(model, features):
    if model == "svm_rbf":
        return {"C": [0.25, 1, 4, 16], "gamma": [4.0**k / features for k in range(-2, 2)]}
    return {"C": [4.0**k / features for k in range(-3, 3)] if model == "svm_linear" else [1.0]}


def svm_settings(model):
    return {"kernel": "rbf" if model == "svm_rbf" else "linear", "class_weight": "balanced"}


class Selector(TransformerMixin, BaseEstimator):
    def __init__(self, name):
        self.name = name

    def fit(self, x, y):
        self.columns_ = np.flatnonzero(SelectFpr(f_classif).fit(x, y).get_support())
        if self.name == "cars":
            self.columns_ = self.columns_[plain_cars(x[:, self.columns_], y * 1.0, 0)[0]]
        if self.name == "lasso":
            folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
            weights = LassoCV(eps=0.01, cv=list(folds.split(x, y))).fit(scale(x), y).coef_
            self.columns_ = np.flatnonzero(weights) if weights.any() else [0]
        return self

    def transform(self, x):
        return x[:, self.columns_]


class SameFits(ClassifierMixin, BaseEstimator):
    def __init__(self, selector, model):
        self.selector, self.model = selector, model

    def fit(self, x, y):
        x, y, self.classes_ = np.asarray(x), np.asarray(y), np.unique(y)
        self.inputs_ = make_pipeline(Selector(self.selector), StandardScaler())
        z = self.inputs_.fit_transform(x, y)
        chosen = SVC(**svm_settings(self.model))
        if self.model == "fixed":
            self.head_ = chosen.fit(z, y)
        else:
            search = GridSearchCV(chosen, grid(self.model, z.shape[1]))
            chosen = self.head_ = search.fit(z, y).best_estimator_
        inner = make_pipeline(self.inputs_, chosen)
        scores = cross_val_predict(inner, x, y, cv=3, method="decision_function")
        self.sigmoid_ = LogisticRegression(C=1e6).fit(scores[:, None], y)
        return self

    def decision_function(self, x):
        return self.head_.decision_function(self.inputs_.transform(np.asarray(x)))

    def predict(self, x):
        return self.classes_[(self.decision_function(x) > 0) * 1]


class Baseline(SameFits):
    def __init__(self):
        pass

    def fit(self, x, y):
        self.classes_, self.inputs_ = np.unique(y), StandardScaler()
        self.head_ = RidgeClassifierCV(np.logspace(-2, 5, 22), class_weight="balanced")
        self.head_.fit(self.inputs_.fit_transform(np.asarray(x)), y)
        return self


def manual_pipeline(model, kept):
    creator = PipelineCreator(problem_type="classification").add("select_fpr").add("zscore")
    return creator.add("svm", **svm_settings(model), **grid(model, kept))


if __name__ == "__main__":
    table, selector, model, style, repeats, jobs = sys.argv[1:]
    data = pd.read_csv(table, index_col="participant_id")
    if repeats == "0":
        # Only the start, that of the workers included.
        Parallel(int(jobs))(delayed(PipelineCreator)("classification") for _ in range(int(jobs)))
        sys.exit()
    features = list(data.columns.drop("group"))
    # By one pattern: julearn matches a list of names with a time that grows as their square.
    columns = ["(?!group$).*"]
    common = {"X": columns, "y": "group", "data": data, "X_types": {"continuous": columns}}
    common |= {"scoring": METRICS, "return_estimator": "final", "n_jobs": int(jobs)}
    common["cv"] = RepeatedStratifiedKFold(n_repeats=int(repeats), random_state=0)
    if style == "manual":
        kept = len(Selector(selector).fit(data[features].values, data.group.values).columns_)
        scores, _ = run_cross_validation(model=manual_pipeline(model, kept), **common)
    else:
        common["problem_type"] = "classification"
        run_cross_validation(model=Baseline(), **common)
        scores, _ = run_cross_validation(model=SameFits(selector, model), **common)
    print(scores.test_roc_auc.mean())
