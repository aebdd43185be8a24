"""Quick versions of benchmarks/validity.py. Bounds are about three standard errors."""

import numpy as np
import pytest

from scan2marker.simulate import studies
from scan2marker.study.models import MODELS
from scan2marker.workflow.methods import LINEAR_MODELS

BUILT_IN = [name for name in MODELS if name != "custom"]
SEEDS = range(5000, 5040)


def means(results):
    return {name: np.mean([result[name] for result in results]) for name in results[0]}


def test_selection_on_noise_is_at_chance():
    assert np.mean([studies.noise_auc(seed) for seed in SEEDS]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("shift", [0.5, 0.92, 1.8])
def test_intervals_cover_the_truth(shift):
    low, high, truth = np.transpose([studies.interval_and_truth(seed, shift) for seed in SEEDS])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.85
    assert np.mean(high - low) < 0.47


@pytest.mark.parametrize("kind", ["plain", "repeated", "covariate", "effect"])
def test_the_permutation_test_rejects_effects_alone(kind):
    rejected = np.mean([studies.permutation_p_value(seed, kind) <= 0.05 for seed in SEEDS])
    assert rejected > 0.6 if kind == "effect" else rejected <= 0.15


def test_naming_the_site_removes_its_effect():
    assert min(means([studies.site_aucs(seed, 0, False) for seed in SEEDS[:5]]).values()) > 0.7
    for auc in means([studies.site_aucs(seed, 0, True) for seed in SEEDS]).values():
        assert auc == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("role", ["confounds", "site"])
def test_allowed_models_learn_nothing_from_sparse_noise(role):
    aucs = means([studies.sparse_noise_aucs(seed, role, BUILT_IN, True) for seed in SEEDS])
    for model in LINEAR_MODELS if role == "confounds" else BUILT_IN:
        assert aucs[model] == pytest.approx(0.5, abs=0.06)
    assert role == "site" or aucs["random_forest"] > 0.54


def test_probabilities_follow_the_prevalence():
    for mean in means(
        [studies.mean_probability(seed, 1, BUILT_IN) for seed in SEEDS[:10]]
    ).values():
        assert mean == pytest.approx(0.2, abs=0.03)


def test_the_best_of_twenty_on_noise_is_corrected_to_chance():
    winner, corrected = np.mean([studies.best_of_twenty(seed, 1) for seed in SEEDS[:20]], axis=0)
    assert winner > 0.62
    assert corrected == pytest.approx(0.5, abs=0.07)
