import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nilearn import signal
from pydantic import ValidationError

from scan2marker.bold.denoise import censor, make_cleaner, standardized
from scan2marker.errors import ScanRejected
from scan2marker.study.denoising import Denoising

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(160, 6)).cumsum(axis=0)
SIGNALS = 100 + RNG.normal(size=(160, 5)) + NOISE @ RNG.normal(size=(6, 5))
ALL = np.ones(160, bool)
CENSORED = ~np.isin(np.arange(160), [0, 1, 30, 31, 32, 90])


def plain(**parts):
    return Denoising(strategy="none", **parts)


@pytest.mark.parametrize(
    ("parts", "kept"),
    [
        ({}, ALL),
        ({}, CENSORED),
        ({"detrend": True}, ALL),
        ({"detrend": True, "high_pass": 0.01, "low_pass": 0.08}, ALL),
        ({"detrend": True, "high_pass": 0.01, "low_pass": 0.08}, CENSORED),
        ({"high_pass": 0.01}, ALL),
        ({"low_pass": 0.1}, CENSORED),
        ({"high_pass": 0.008, "filter": "cosine"}, CENSORED),
    ],
)
def test_equals_nilearn(parts, kept):
    # nilearn drops the cosines that resemble a confound, as a random walk would.
    noise = np.diff(NOISE, axis=0, prepend=0)
    cleaner = make_cleaner(noise, kept, 2.0, plain(interpolation="cubic", **parts))
    expected = signal.clean(
        SIGNALS.copy(),
        confounds=noise.copy(),
        t_r=2.0,
        sample_mask=None if kept.all() else np.flatnonzero(kept),
        **{"detrend": False} | parts,
    )
    assert np.abs(standardized(cleaner(SIGNALS)) - expected).max() < 1e-6


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    dropped=st.sets(st.integers(0, 159), max_size=40),
    strategy=st.sampled_from(["conn", "song2018", "simple"]),
)
def test_nothing_removed_comes_back_and_censored_volumes_have_no_say(dropped, strategy):
    kept = ~np.isin(np.arange(160), list(dropped))
    spoilt = np.where(kept[:, None], 0, 1e6)
    cleaner = make_cleaner(NOISE + spoilt, kept, 2.0, Denoising(strategy=strategy))
    with_more_noise = cleaner(SIGNALS + spoilt + 50 * NOISE[:, :5])
    assert np.allclose(standardized(with_more_noise), standardized(cleaner(SIGNALS)), atol=1e-6)


@pytest.mark.parametrize("kind", ["butterworth", "cosine"])
def test_regression_brings_no_frequency_back(kind):
    seconds = np.arange(400) * 2.0
    slow, fast = np.sin(2 * np.pi * 0.04 * seconds), np.sin(2 * np.pi * 0.2 * seconds)
    band = plain(high_pass=0.01, low_pass=0.08, filter=kind)
    other = np.sin(2 * np.pi * 0.06 * seconds)
    cleaner = make_cleaner((other + fast)[:, None], np.ones(400, bool), 2.0, band)
    assert np.abs(cleaner(slow + other + 3 * fast) - slow)[60:-60].max() < 0.1


@pytest.mark.parametrize("interpolation", ["linear", "cubic"])
def test_censored_ends_are_as_if_never_scanned(interpolation):
    band = Denoising(strategy="song2018", interpolation=interpolation)
    inner = np.isin(np.arange(160), np.arange(7, 151))
    shorter = make_cleaner(NOISE[inner], ALL[inner], 2.0, band)(SIGNALS[inner])
    assert np.allclose(make_cleaner(NOISE, inner, 2.0, band)(SIGNALS), shorter)


def test_song_censors_one_before_and_two_after():
    outliers = np.isin(np.arange(12), [0, 6, 11])
    kept = censor(outliers, Denoising(strategy="song2018"))
    assert np.flatnonzero(kept).tolist() == [3, 4, 9]
    assert np.flatnonzero(censor(outliers, plain(shortest_segment=5))).tolist() == [1, 2, 3, 4, 5]


def test_more_regressors_than_volumes_left():
    with pytest.raises(ScanRejected, match="6 are left, and 7 regressors"):
        make_cleaner(NOISE, np.arange(160) < 6, 2.0, plain())
    # 18 volumes outnumber the regressors, but not within the band.
    with pytest.raises(ScanRejected, match="and the filter"):
        make_cleaner(NOISE, np.arange(160) < 18, 2.0, Denoising(strategy="song2018"))


def test_parts_override_a_strategy_and_survive_saving():
    changed = Denoising(strategy="song2018", low_pass=None, global_signal=False)
    assert (changed.motion, changed.low_pass, changed.global_signal) == (12, None, 0)
    assert Denoising.model_validate(changed.model_dump()) == changed
    with pytest.raises(ValidationError, match="below low_pass"):
        Denoising(high_pass=0.1)
