import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad

from scan2marker.errors import StudyError
from scan2marker.study.pet_suv import Body, frame_factors

STATIC = {
    "Units": "Bq/mL",
    "TracerRadionuclide": "C11",
    "InjectedRadioactivity": 400,
    "InjectedRadioactivityUnits": "MBq",
    "InjectionStart": -1221.8,
    "ImageDecayCorrected": True,
    "ImageDecayCorrectionTime": 0,
    "FrameTimesStart": [0],
    "FrameDuration": [360],
}
DYNAMIC = STATIC | {
    "InjectionStart": 0,
    "FrameTimesStart": [600, 0, 900],
    "FrameDuration": [300, 600, 900],
}


@pytest.mark.parametrize(
    ("changes", "scale"),
    [
        ({}, 1),
        ({"Units": "kBq/cc"}, 1000),
        ({"TracerRadionuclide": "[11C]"}, 1),
        ({"InjectedRadioactivity": 400 / 37, "InjectedRadioactivityUnits": "mCi"}, 1),
        ({"ImageDecayCorrectionTime": -1221.8}, 0.5),
    ],
)
def test_one_half_life_after_injection_half_the_dose_is_left(changes, scale):
    assert frame_factors(STATIC | changes, 80, None) == pytest.approx([scale * 80_000 / 200e6])


def test_a_window_weighs_frames_by_their_time_in_it_whatever_their_order():
    assert frame_factors(DYNAMIC, 80, (10, 30)) == pytest.approx(np.array([1, 0, 3]) / 4 * 2e-4)
    assert frame_factors(DYNAMIC | {"Units": "g/mL"}, None, (5, 15)) == [0.5, 0.5, 0]


def test_frames_that_are_not_decay_corrected_are_corrected():
    factors = frame_factors(DYNAMIC | {"ImageDecayCorrected": False}, 80, (0, 30))
    frames = zip(DYNAMIC["FrameTimesStart"], DYNAMIC["FrameDuration"], strict=True)
    seen = [quad(lambda t: 5000 * 2 ** (-t / 1221.8), a, a + d)[0] / d for a, d in frames]
    assert np.dot(factors, seen) == pytest.approx(1)


@pytest.mark.parametrize("field", [name for name in STATIC if not name.startswith("Frame")])
def test_a_missing_field_is_named(field):
    with pytest.raises(StudyError, match=f"^{field} is missing"):
        frame_factors({k: v for k, v in STATIC.items() if k != field}, 80, None)


@pytest.mark.parametrize(
    ("sidecar", "weight", "window", "message"),
    [
        (STATIC, None, None, "weight is missing"),
        (STATIC | {"InjectedRadioactivity": 4e8}, 80, None, "4e\\+08 MBq is implausible"),
        (STATIC | {"InjectedRadioactivityUnits": "mCi"}, 80, None, "14800 MBq is implausible"),
        (STATIC | {"InjectedRadioactivity": 5550}, 80, None, "5550 MBq is implausible"),
        (STATIC | {"ImageDecayCorrected": "yes"}, 80, None, "write true or false"),
        (DYNAMIC | {"FrameDuration": [900, 600, 1800]}, 80, (0, 30), "may be end times"),
        (STATIC | {"InjectionStart": "10:35"}, 80, None, "InjectionStart is '10:35'"),
        (STATIC | {"Units": "counts"}, 80, None, "Units is 'counts'"),
        (DYNAMIC, 80, None, "set `window`"),
        (DYNAMIC, 80, (20, 40), "only 50%"),
    ],
)
def test_what_cannot_give_suv_is_refused(sidecar, weight, window, message):
    with pytest.raises(StudyError, match=message):
        frame_factors(sidecar, weight, window)


def test_real_sidecars(shared_data):
    paths = sorted((shared_data / "pet-bids-sidecars").glob("**/*_pet.json"))
    assert len(paths) == 10
    for path in paths:
        sidecar = json.loads(path.read_text())
        if {"pet001", "pet003", "pet004"} & set(path.parts):
            with pytest.raises(StudyError, match="end times"):
                frame_factors(sidecar, 60, (20, 40))
        else:
            expected = 60_000 / (sidecar["InjectedRadioactivity"] * 1e6)
            assert sum(frame_factors(sidecar, 60, (20, 40))) == pytest.approx(expected), path


def test_lean_mass_needs_height_and_sex():
    assert Body.parse("60", 1.7, "female").lean_fraction() == pytest.approx(45.764 / 60, abs=1e-4)
    assert np.isnan(Body.parse(60, "n/a", "F").lean_fraction())
    assert np.isnan(Body.parse(60, 170, "O").lean_fraction())
    with pytest.raises(StudyError, match="weight of 70000"):
        Body.parse(70000, None, None)


VALUES = st.sampled_from(
    [None, True, "", "x", "1,5", -1, 0, 1e-320, 1e308, 10**400, np.nan, [], {}]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    changes=st.dictionaries(st.sampled_from(list(DYNAMIC)), VALUES | st.lists(VALUES), max_size=2),
    corrected=st.booleans(),
)
def test_any_sidecar_gives_finite_factors_or_a_message(changes, corrected):
    with suppress(StudyError):
        factors = frame_factors(DYNAMIC | {"ImageDecayCorrected": corrected} | changes, 80, (5, 25))
        assert np.isfinite(factors).all() and sum(factors) > 0
