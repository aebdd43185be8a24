"""From a DICOM PET series' headers to body-weight SUV, as IBSI's reference objects require.

Messages name fields and never quote a name or a date.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from pydicom import Dataset, dcmread
from pydicom.valuerep import DA, DT, TM

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.io.damage import rejecting_damage
from scan2marker.study.pet_suv import Body, mean_activity_time, suv_factor

PHILIPS_SUV, PHILIPS_ACTIVITY = 0x70531000, 0x70531009
SCAN_START = {"GE": 0x0009100D, "SIEMENS": 0x00711022}
_DAY = timedelta(days=1)
_FILES_TRIED = 10


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Damage rejects the scan. pydicom's own messages quote header values, so none is passed on."""
    with warnings.catch_warnings(action="ignore"), rejecting_damage(what, quote=False):
        yield


def files_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]


def check_series(folder: Path, given: Body) -> None:
    """Whether one slice's header gives SUV. Damage, and faults between slices, wait for the job."""
    paths = files_in(folder)
    for path in paths[:: len(paths) // _FILES_TRIED + 1]:
        with suppress(ScanRejected), reading(path.name):
            header = dcmread(path, defer_size="4 KB")
            if header.get("Modality") == "PT" and "PixelData" in header:
                suv_factors([header], body_of(header, given))
                rescaling(header)
                return


def rescaling(header: Dataset) -> tuple[float, float]:
    """The slope and intercept of a slice's stored values."""
    return float(_field(header, "RescaleSlope")), float(header.get("RescaleIntercept") or 0)


def body_of(header: Dataset, given: Body) -> Body:
    """What the study gives, and the header's values for the rest. Scanners write 0 for unknown."""
    weight = float(header.get("PatientWeight") or 0)
    return Body.parse(
        given.weight or (weight / 1000 if weight > 1000 else weight) or None,
        given.height or header.get("PatientSize") or None,
        given.sex or header.get("PatientSex"),
    )


def suv_factors(headers: Sequence[Dataset], body: Body) -> list[float]:
    """SUV per rescaled pixel value, for each slice."""
    first = headers[0]
    if int(first.get("NumberOfFrames") or 1) > 1:
        raise StudyError("the series is multi-frame DICOM; convert it to PET-BIDS")
    if "ATTN" not in (first.get("CorrectedImage") or "ATTN"):
        raise StudyError("CorrectedImage lacks ATTN; give the attenuation-corrected series")
    units = _field(first, "Units")
    if units == "BQML":
        return _from_becquerels(headers, body)
    if units in ("GML", "CM2ML"):
        kind = first.get("SUVType") or {"GML": "BW", "CM2ML": "BSA"}[units]
        return [_to_body_weight(kind, body)] * len(headers)
    if units == "CNTS":
        if all(factors := [float(_private(h, PHILIPS_SUV) or 0) for h in headers]):
            return factors
        if all(factors := [float(_private(h, PHILIPS_ACTIVITY) or 0) for h in headers]):
            return [a * b for a, b in zip(factors, _from_becquerels(headers, body), strict=True)]
        raise StudyError("Units is CNTS, and Philips's (7053,1000) and (7053,1009) are missing")
    raise StudyError(f"Units is {units}, which cannot be turned into SUV; export in BQML")


def _field(header: Dataset, keyword: str) -> Any:
    if header.get(keyword) in (None, "", []):
        raise StudyError(f"{keyword} is missing from the DICOM header")
    return header.get(keyword)


def _positive(header: Dataset, keyword: str) -> float:
    if not (value := float(_field(header, keyword))) > 0:
        raise StudyError(f"{keyword} is {value:g} in the DICOM header")
    return value


def _private(header: Dataset, tag: int) -> str:
    """A private field as text; without its dictionary it arrives as bytes."""
    value = header[tag].value if tag in header else None
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value or "")).strip(" \0")


def _weight(body: Body) -> float:
    if body.weight is None:
        raise StudyError("PatientWeight is missing from the DICOM header; set `weight`")
    return body.weight


def _to_body_weight(kind: str, body: Body) -> float:
    """Body-weight SUV per SUV of another kind. An unknown sex takes the mean of both formulas."""
    if kind == "BW":
        return 1.0
    if body.height is None:
        raise StudyError(f"PatientSize is missing, and SUVType {kind} needs it; set `height`")
    kg, cm = _weight(body), body.height

    def mass(sex: str) -> float:
        male, bmi = sex == "M", kg / (cm / 100) ** 2
        masses = {
            "LBM": kg * replace(body, sex=sex).lean_fraction(male_coefficient=120),
            "LBMJAMES128": kg * replace(body, sex=sex).lean_fraction(),
            "LBMJANMA": 9270 * kg / (6680 + 216 * bmi if male else 8780 + 244 * bmi),
            "IBW": 48 + 1.06 * (cm - 152) if male else 45.5 + 0.91 * (cm - 152),
            "BSA": 0.07184 * kg**0.425 * cm**0.725,  # Du Bois, in thousands of cm²
        }
        if not masses.get(kind, math.nan) > 0:
            raise StudyError(f"SUVType {kind} cannot be turned into SUV by body weight")
        return masses[kind]

    sexes = body.sex or "MF"
    return kg * len(sexes) / sum(map(mass, sexes))


def _from_becquerels(headers: Sequence[Dataset], body: Body) -> list[float]:
    drug = _field(headers[0], "RadiopharmaceuticalInformationSequence")[0]
    dose = _positive(drug, "RadionuclideTotalDose")
    dose *= 1e6 if dose < 1e4 else 1  # some scanners write MBq
    correction = _field(headers[0], "DecayCorrection")
    if correction == "ADMIN":
        return [suv_factor(_weight(body), dose, 0)] * len(headers)
    half_life = _positive(drug, "RadionuclideHalfLife")
    if correction == "START":
        times = [_scan_start(headers, half_life)] * len(headers)
    elif correction == "NONE":
        times = [_moment(h, "Acquisition") + _into_frame(h, half_life) for h in headers]
    else:
        raise StudyError(f"DecayCorrection is {correction}, not START, ADMIN or NONE")
    injection = _injection(drug, min(times), half_life)
    return [
        suv_factor(_weight(body), dose, (time - injection).total_seconds() / half_life)
        for time in times
    ]


def _parse(kind: Any, text: Any, keyword: str) -> Any:
    try:
        return kind(str(text).strip())
    except ValueError:
        raise StudyError(f"{keyword} is not a valid DICOM date or time") from None


def _moment(header: Dataset, stem: str) -> datetime:
    date, time = stem + "Date", stem + "Time"
    return datetime.combine(
        _parse(DA, _field(header, date), date), _parse(TM, _field(header, time), time)
    )


def _date_time(text: Any, keyword: str) -> datetime:
    """In local time, as the other fields are."""
    parsed = _parse(DT, text, keyword)
    return datetime.combine(parsed.date(), parsed.time())


def _into_frame(header: Dataset, half_life: float) -> timedelta:
    duration = _positive(header, "ActualFrameDuration") / 1000
    return timedelta(seconds=mean_activity_time(duration, half_life))


def _scan_start(headers: Sequence[Dataset], half_life: float) -> datetime:
    """The time to which a START series is corrected."""
    vendor = str(headers[0].get("Manufacturer") or "").upper().partition(" ")[0]
    if vendor in SCAN_START and (stated := _private(headers[0], SCAN_START[vendor])):
        return _date_time(stated, "the vendor's scan start")
    earliest = min(headers, key=lambda header: _moment(header, "Acquisition"))
    series, acquired = _moment(earliest, "Series"), _moment(earliest, "Acquisition")
    if series <= acquired + timedelta(seconds=1):
        return series
    # Reprocessing has overwritten the series time. FrameReferenceTime counts from the original, to
    # the frame's start (GE, and wherever it is 0) or to its moment of mean activity.
    offset = timedelta(milliseconds=float(_field(earliest, "FrameReferenceTime")))
    if vendor == "GE" or not offset:
        return acquired - offset
    return acquired + _into_frame(earliest, half_life) - offset


def _injection(drug: Dataset, scan: datetime, half_life: float) -> datetime:
    full, clock = "RadiopharmaceuticalStartDateTime", "RadiopharmaceuticalStartTime"
    if len(str(drug.get(full) or "").strip()) > len("YYYYMMDD"):
        return _date_time(drug.get(full), full)
    if half_life > _DAY.total_seconds() / 4:  # such a tracer may be scanned days later
        raise StudyError(f"{full} is missing from the DICOM header")
    injection = datetime.combine(scan.date(), _parse(TM, _field(drug, clock), clock))
    # A scan may start a little before its injection; much later means the evening before.
    return injection - _DAY if injection > scan + timedelta(hours=1) else injection
