"""One participant's PET: lesions, their features, and the change at a second visit."""

from dataclasses import dataclass, field

import numpy as np

from scan2marker.errors import ScanRejected
from scan2marker.images.boxes import bounds
from scan2marker.images.image import Image
from scan2marker.pet import followup
from scan2marker.pet.segment import hottest_first
from scan2marker.pet.visit import Visit, find_lesions, measure, search_region
from scan2marker.study.pet_method import Method


@dataclass(frozen=True)
class Measured:
    visit: Visit
    labels: Image
    """Every lesion, whether or not it has a row."""
    features: dict[int, dict[str, float]]
    """By label, hottest first. At follow-up they are changes in percent."""
    warnings: list[str]
    vanished: list[int] = field(default_factory=list)
    new: list[int] = field(default_factory=list)
    former: Image | None = None
    """At follow-up, where the baseline's lesions were."""


def measure_baseline(visit: Visit, method: Method) -> Measured:
    labels, warnings = find_lesions(visit, method, search_region(visit))
    if not labels.any():
        cause = f"no hot spot reaches SUV {method.segmentation.min_suv:g}"
        raise ScanRejected(f"no lesion: {'the mask is empty' if visit.files.mask else cause}")
    chosen = hottest_first(visit.suv.data, labels)[: 1 if method.rows == "patient" else None]
    features = {label: measure(visit, labels == label, method) for label in chosen}
    for label in chosen:
        box = zip(bounds(labels == label), labels.shape, strict=True)
        if any(axis.start == 0 or axis.stop == size for axis, size in box):
            warnings.append(f"lesion {label} touches the edge of the image")
    return Measured(visit, visit.suv.like(labels), features, warnings)


def measure_change(baseline: Measured, visit: Visit, method: Method) -> Measured:
    """A vanished lesion has lost all its volume; its other features come from its former place."""
    before = np.unique(baseline.labels.data[baseline.labels.data > 0]).tolist()
    by_label = visit.files.mask is not None and method.match == "label"
    matrix, failure = None, None
    try:
        matrix = followup.align(baseline.visit.suv, visit.suv)
    except ScanRejected as error:
        failure = error
    if failure and not by_label:
        raise failure

    def carried(values: np.ndarray) -> np.ndarray:
        if matrix is None:
            return np.zeros(visit.suv.shape, values.dtype)
        return followup.carry(baseline.labels.like(values), visit.suv, matrix)

    search = search_region(visit)
    if search is None and (earlier := search_region(baseline.visit)) is not None:
        search = carried(earlier)
    found, warnings = find_lesions(visit, method, search)
    former = carried(baseline.labels.data)
    matches = followup.match(former, visit.suv.like(found), before, by_label)

    changes, vanished = {}, []
    for label, features in baseline.features.items():
        if (lesion := matches.labels == label).any():
            after = measure(visit, lesion, method)
        else:
            if failure:
                raise ScanRejected(f"label {label} is not in the follow-up mask, and {failure}")
            place = former == label
            if place.sum() * visit.suv.spacing.prod() < 0.5 * features["volume"]:
                raise ScanRejected(f"lesion {label} lies outside the follow-up image")
            after = measure(visit, place, method) | dict.fromkeys(followup.GONE, 0.0)
            vanished.append(label)
        changes[label] = followup.percent_change(features, after)
    if matches.new:
        warnings.append(f"new lesions: {len(matches.new)}")
    like = visit.suv.like
    return Measured(
        visit, like(matches.labels), changes, warnings, vanished, matches.new, like(former)
    )
