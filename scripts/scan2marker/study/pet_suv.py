"""The arithmetic of SUV, and what a PET-BIDS sidecar says about it. It needs no image.

SUV = concentration in Bq/mL × weight in g / dose in Bq, decayed to the time to which the image is
corrected. Problems name the field; the caller adds the file.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from scan2marker.errors import StudyError
from scan2marker.io.numbers import as_number, is_missing

HALF_LIFE_SECONDS = {
    "C11": 1221.8,
    "N13": 597.9,
    "O15": 122.24,
    "F18": 6586.2,
    "CU64": 45721.0,
    "GA68": 4062.6,
    "RB82": 75.45,
    "ZR89": 282280.0,
    "I124": 360810.0,
}
MOST_HALF_LIVES = 10
HEAVIEST_KG = 400
_BECQUERELS = {"bq": 1.0, "kbq": 1e3, "mbq": 1e6, "gbq": 1e9, "uci": 3.7e4, "mci": 3.7e7}
_SLACK_SECONDS = 1.0  # frame times are often rounded


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Makes a problem with a field into a sentence about its file."""
    try:
        yield
    except StudyError as error:
        raise StudyError(*(f"{path}: {text.rstrip('.')}." for text in error.problems)) from None


@dataclass(frozen=True)
class Body:
    weight: float | None = None
    """In kg."""
    height: float | None = None
    """In cm."""
    sex: str | None = None
    """M or F."""

    @classmethod
    def parse(cls, weight: Any, height: Any, sex: Any) -> "Body":
        """From cells or header values, any of which may be missing; height may be in metres."""
        kg, cm = _number(weight, "weight"), _number(height, "height")
        if kg is not None and not 1 <= kg <= HEAVIEST_KG:
            raise StudyError(f"a weight of {kg:g} is implausible; give it in kg")
        if cm is not None and not 30 <= (cm := cm * 100 if cm < 3 else cm) <= 260:
            raise StudyError(f"a height of {height} is implausible; give it in cm or m")
        sexes = {"m": "M", "male": "M", "f": "F", "female": "F"}
        return cls(kg, cm, sexes.get(str(sex).strip().lower()))

    def lean_fraction(self, male_coefficient: float = 128) -> float:
        """James's lean body mass over weight; NaN without weight, height and sex."""
        if self.weight is None or self.height is None or self.sex is None:
            return math.nan
        linear, quadratic = (1.10, male_coefficient) if self.sex == "M" else (1.07, 148)
        fraction = linear - quadratic * self.weight / self.height**2
        return fraction if fraction > 0 else math.nan


def _number(value: Any, name: str) -> float | None:
    if value is None or is_missing(str(value)):
        return None
    number = as_number(str(value))
    if number is None or not math.isfinite(number):
        raise StudyError(f"{name} is {value!r}, which is not a number")
    return number


def suv_factor(weight: float, dose: float, half_lives: float) -> float:
    """SUV per Bq/mL, for kg and Bq, in an image corrected to that long after the injection."""
    if not 1e6 <= dose <= 4e9:
        raise StudyError(f"a dose of {dose / 1e6:g} MBq is implausible; check its unit")
    if not -1 <= half_lives <= MOST_HALF_LIVES:
        raise StudyError(
            f"the scan is not within {MOST_HALF_LIVES} half-lives after the injection; check the "
            "injection's date and time"
        )
    return weight * 1000 / dose * 2**half_lives


def mean_activity_time(duration: float, half_life: float) -> float:
    """Seconds into a frame at which the decaying activity equals its mean over the frame."""
    rate = math.log(2) / half_life
    return math.log(rate * duration / -math.expm1(-rate * duration)) / rate


def frame_factors(
    sidecar: dict[str, Any], weight: float | None, window: tuple[float, float] | None
) -> list[float]:
    """What to multiply each volume by so that their sum is the mean SUV over the window.

    The window is in minutes after the injection. A single frame needs none.
    """
    shares = _window_shares(sidecar, window)
    units = str(_field(sidecar, "Units")).lower().replace(" ", "")
    if units in ("suv", "suvbw", "g/ml"):
        return shares
    activity, _, volume = units.partition("/")
    if activity not in _BECQUERELS or volume not in ("ml", "cc", "ccm", "cm3"):
        raise StudyError(f"Units is {sidecar['Units']!r}; SUV needs Bq/mL, kBq/mL or g/mL")
    if weight is None:
        raise StudyError("the weight is missing; set `weight`, or body_weight in participants.tsv")
    dose_units = _field(sidecar, "InjectedRadioactivityUnits")
    if str(dose_units).lower() not in _BECQUERELS:
        raise StudyError(f"InjectedRadioactivityUnits is {dose_units!r}; use MBq")
    dose = _figure(sidecar, "InjectedRadioactivity") * _BECQUERELS[dose_units.lower()]
    injection, half_life = _figure(sidecar, "InjectionStart"), _half_life(sidecar)
    corrected = str(_field(sidecar, "ImageDecayCorrected")).lower()
    if corrected not in ("true", "false"):
        raise StudyError(f"ImageDecayCorrected is {corrected!r}; write true or false")
    if corrected == "true":
        times = [_figure(sidecar, "ImageDecayCorrectionTime")] * len(shares)
    else:
        times = [start + mean_activity_time(span, half_life) for start, span in _frames(sidecar)]
    return [
        share
        and share * _BECQUERELS[activity] * suv_factor(weight, dose, (t - injection) / half_life)
        for share, t in zip(shares, times, strict=True)
    ]


def _field(sidecar: dict[str, Any], name: str) -> Any:
    if sidecar.get(name) in (None, "", "n/a"):
        raise StudyError(f"{name} is missing; add it to the sidecar, or set it under `sidecar`")
    return sidecar[name].strip() if isinstance(sidecar[name], str) else sidecar[name]


def _figure(sidecar: dict[str, Any], name: str) -> float:
    number = _number(_field(sidecar, name), name)
    return _field({}, name) if number is None else number


def _half_life(sidecar: dict[str, Any]) -> float:
    name = str(_field(sidecar, "TracerRadionuclide"))
    key = "".join(re.findall("[A-Z]", name.upper()) + re.findall("[0-9]", name))
    if key not in HALF_LIFE_SECONDS:
        known = ", ".join(map(str.capitalize, HALF_LIFE_SECONDS))
        raise StudyError(f"TracerRadionuclide is {name!r}; the known ones are {known}")
    return HALF_LIFE_SECONDS[key]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _frames(sidecar: dict[str, Any]) -> list[tuple[float, float]]:
    """Start and duration of each volume, in the file's order, which need not be that of time."""
    starts, spans = (
        [_figure({name: value}, name) for value in _listed(_field(sidecar, name))]
        for name in ("FrameTimesStart", "FrameDuration")
    )
    if len(starts) != len(spans) or min(spans, default=0) <= 0:
        raise StudyError("FrameDuration needs a positive value for each of FrameTimesStart")
    frames = list(zip(starts, spans, strict=True))
    for (start, span), (following, _) in pairwise(sorted(frames)):
        if start + span > following + _SLACK_SECONDS:
            raise StudyError(
                f"FrameTimesStart and FrameDuration disagree: the frame at {start:g} s lasts "
                f"{span:g} s, but the next starts at {following:g} s. Durations may be end times"
            )
    return frames


def _window_shares(sidecar: dict[str, Any], window: tuple[float, float] | None) -> list[float]:
    if window is None:
        if (count := len(_listed(sidecar.get("FrameTimesStart")))) > 1:
            raise StudyError(f"the image has {count} frames; set `window`, in minutes")
        return [1.0]
    injection = _figure(sidecar, "InjectionStart")
    frames = [(start - injection, start - injection + span) for start, span in _frames(sidecar)]
    first, last = 60 * window[0], 60 * window[1]
    seconds = [max(min(end, last) - max(start, first), 0.0) for start, end in frames]
    if sum(seconds) < 0.9 * (last - first):
        raise StudyError(
            f"the frames, from {min(frames)[0] / 60:.1f} to {max(frames)[1] / 60:.1f} minutes, "
            f"cover only {sum(seconds) / (last - first):.0%} of `window`"
        )
    return [part / sum(seconds) for part in seconds]
