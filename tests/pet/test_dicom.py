import json
import shutil
from contextlib import suppress

import numpy as np
import pandas as pd
import pydicom
import pytest

from damage import damaged
from scan2marker.errors import ScanRejected, StudyError
from scan2marker.images.image import Image
from scan2marker.images.nifti import read_mask, read_volume
from scan2marker.images.resample import resample
from scan2marker.pet.rtstruct import read_structures
from scan2marker.pet.visit import read_visit
from scan2marker.study.pet_dicom import (
    PHILIPS_ACTIVITY,
    PHILIPS_SUV,
    body_of,
    check_series,
    suv_factors,
)
from scan2marker.study.pet_method import VisitFiles
from scan2marker.study.pet_suv import Body
from scan2marker.workflow.plan import make_plan

REFERENCE_SERIES = [
    f"DRO_{group}_{case}" for group, count in enumerate([1, 1, 6, 5, 3, 1]) for case in range(count)
]


def read(folder, **body):
    return read_visit(VisitFiles(str(folder), None, Body(**body)))


@pytest.mark.parametrize("name", REFERENCE_SERIES)
def test_ibsi_reference_series_give_the_expected_suv(dicom_data, name):
    folder = dicom_data / "DRO" / name
    visit = read(folder)
    (structures,) = (folder / "RS").iterdir()
    values = visit.suv.data[read_structures(structures, visit.suv, [], visit.frame) > 0]
    # DRO_2_3's pixels are too coarse to hold the nominal values.
    expected = [0.19, 0.98, 3.98] if name == "DRO_2_3" else [0.2, 1.0, 4.0]
    assert np.quantile(values, [0, 0.5, 1]) == pytest.approx(expected, abs=0.005)


def test_the_ge_series_and_its_structure_set_equal_their_published_nifti(dicom_data, shared_data):
    folder = dicom_data / "STS_001/FDG_PET"
    visit = read(folder / "image")
    published = read_volume(shared_data / "sts-pet/STS_001/PET_image.nii.gz")
    difference = resample(visit.suv, published, order=0).data - published.data
    assert np.abs(difference).max() < 1e-4 * published.data.max()
    header = pydicom.dcmread(next((folder / "image").iterdir()))
    assert suv_factors([header], Body(71))[0] == pytest.approx(2.429030e-4, rel=1e-6)
    assert visit.lean_fraction == pytest.approx((1.10 * 71 - 128 * (71 / 163) ** 2) / 71)

    path = folder / "mask/1-1.dcm"
    labels = read_structures(path, visit.suv, ["GTV_Mass", "GTV_Edema"], visit.frame)
    truth = resample(read_mask(shared_data / "sts-pet/STS_001/PET_mask.nii.gz"), visit.suv, None, 0)
    assert ((labels == 1) ^ truth.data).sum() < 0.01 * truth.data.sum()
    assert (labels == 2).any()
    with pytest.raises(StudyError, match="GTV_Mass, GTV_Edema"):
        read_structures(path, visit.suv, [])
    with pytest.raises(ScanRejected, match="another frame of reference"):
        read_structures(path, visit.suv, ["GTV_Mass"], "1.2.3")


def header_from(fields):
    header, drug = pydicom.Dataset(), pydicom.Dataset()
    private = fields.pop("PhilipsPETPrivateGroup")
    names = {"SUVScaleFactor": PHILIPS_SUV, "ActivityConcentrationScaleFactor": PHILIPS_ACTIVITY}
    for name, value in private.items():
        header.add_new(names[name], "UN", value.encode())
    for name, value in fields.items():
        setattr(drug if name.startswith("Radio") else header, name, value)
    header.RadiopharmaceuticalInformationSequence = [drug]
    return header


def test_eight_vendor_headers_give_their_factors(shared_data):
    folder = shared_data / "vendor-suv-headers"
    expected = pd.read_csv(folder / "expected.tsv", sep="\t")
    assert len(expected) == 8
    for case, factor in expected.itertuples(index=False):
        instances = json.loads((folder / f"{case}-instances.json").read_text())
        headers = [header_from(fields) for fields in instances]
        found = suv_factors(headers, body_of(headers[0], Body()))
        assert found == pytest.approx([factor] * 3, rel=1e-6), case


@pytest.fixture
def edited(dicom_data, tmp_path):
    """Three slices of the plainest reference series, with fields set or, for None, removed."""

    def edit(**fields):
        for path in sorted((dicom_data / "DRO/DRO_0_0/PT").iterdir())[9:12]:
            header = pydicom.dcmread(path)
            drug = header.RadiopharmaceuticalInformationSequence[0]
            for name, value in fields.items():
                owner = drug if name.startswith("Radio") else header
                delattr(owner, name) if value is None else setattr(owner, name, value)
            header.save_as(tmp_path / path.name)
        return tmp_path

    return edit


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"PatientWeight": None}, "PatientWeight is missing"),
        ({"PatientWeight": 0}, "PatientWeight is missing"),
        ({"PatientWeight": 700}, "weight of 700"),
        ({"RadionuclideTotalDose": None}, "RadionuclideTotalDose is missing"),
        ({"RadionuclideTotalDose": 368000}, "dose of 0.368 MBq"),
        ({"RadionuclideHalfLife": None}, "RadionuclideHalfLife is missing"),
        (
            {"RadiopharmaceuticalStartTime": None, "RadiopharmaceuticalStartDateTime": None},
            "RadiopharmaceuticalStartTime is missing",
        ),
        ({"RadiopharmaceuticalStartDateTime": "20240101100000"}, "10 half-lives"),
        ({"SeriesTime": None}, "SeriesTime is missing"),
        ({"Units": "PROPCPS"}, "Units is PROPCPS"),
        ({"Units": "CNTS"}, "7053,1000"),
        ({"Units": "GML"}, "implausible"),
        ({"CorrectedImage": ["DECY", "RAN"]}, "attenuation"),
        ({"ImagePositionPatient": [0, 0, 0]}, "dynamic"),
        ({"Modality": "CT"}, "0 DICOM PET series"),
    ],
)
def test_a_header_that_cannot_give_suv_is_an_error_naming_the_field(edited, fields, message):
    folder = edited(**fields)
    with pytest.raises(StudyError, match=message) as caught:
        read(folder)
    text = str(caught.value)
    assert text.startswith(str(folder))
    assert not any(private in text.replace(str(folder), "") for private in ("PHANTOM", "202"))


def test_a_missing_field_is_found_before_any_job(edited):
    folder = edited(PatientWeight=None)
    (folder / "people.tsv").write_text("participant_id\n01\n")
    study = "name: s\nparticipants: people.tsv\ninputs: {pet: {kind: pet, path: ., weight: %s}}"
    (folder / "s.yaml").write_text(study % "null")
    with pytest.raises(StudyError, match="PatientWeight is missing from the DICOM header; set"):
        make_plan(folder / "s.yaml")
    (folder / "s.yaml").write_text(study % 70)
    damaged_slice = min(folder.glob("*.dcm"))
    damaged_slice.write_bytes(damaged_slice.read_bytes()[:700])
    assert list(make_plan(folder / "s.yaml")["inputs"]["pet"]["scans"]) == ["01"]


def test_a_dose_in_millicuries_is_refused(edited):
    """10 would pass for MBq, and gives SUVs of up to 150."""
    with pytest.raises(StudyError, match="times the injected dose"):
        read(edited(RadionuclideTotalDose=10, PixelSpacing=[8, 8]))


def test_a_damaged_header_gives_suv_or_a_message(edited):
    path = min(edited().iterdir())
    content = path.read_bytes()
    for copy in damaged(content, 80, within=len(content) - 2 * 256**2):
        path.write_bytes(copy)
        with suppress(ScanRejected, StudyError):
            check_series(path.parent, Body())
            assert np.isfinite(read(path.parent).suv.affine).all()


def test_weight_in_grams_or_from_the_study(edited):
    assert read(edited(PatientWeight=70000)).suv.data.max() == pytest.approx(4, abs=0.005)
    assert read(edited(), weight=35).suv.data.max() == pytest.approx(2, abs=0.005)


def test_stray_and_repeated_files_are_ignored(edited):
    folder = edited()
    (folder / "notes.txt").write_text("not DICOM")
    shutil.copy(next(folder.glob("*.dcm")), folder / "copy")
    assert read(folder).suv.shape == (256, 256, 3)


@pytest.mark.parametrize("kept", [140, 700, 1500, 60000])
def test_a_truncated_slice_rejects_the_scan(edited, kept):
    path = sorted(edited().iterdir())[0]
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ScanRejected, match="truncated"):
        read(path.parent)


def test_a_missing_slice_rejects_the_scan(dicom_data, tmp_path):
    shutil.copytree(dicom_data / "DRO/DRO_0_0/PT", tmp_path / "series")
    sorted((tmp_path / "series").iterdir())[7].unlink()
    with pytest.raises(ScanRejected, match="lacks slices"):
        read(tmp_path)


def test_a_coronal_series_with_oblong_pixels_lands_in_its_place(edited):
    folder = edited(ImageOrientationPatient=[1, 0, 0, 0, 0, -1], PixelSpacing=[2, 3])
    for number, path in enumerate(sorted(folder.iterdir())):
        header = pydicom.dcmread(path)
        pixels = np.full((256, 256), 3600, np.int16)
        pixels[10, 20] = 30000 if number == 0 else 3600
        header.PixelData, header.ImagePositionPatient = pixels.tobytes(), [5, 7 - 4 * number, 100]
        header.save_as(path)
    suv = read(folder).suv
    assert suv.points(suv.data > 5).tolist() == [[-(5 + 20 * 3), -7, 100 - 10 * 2]]


GRID = Image(np.zeros((8, 8, 6)), np.diag([-4.0, -4, 4, 1]))


@pytest.fixture
def ring(dicom_data, tmp_path):
    file = pydicom.dcmread(next((dicom_data / "DRO/DRO_0_0/RS").iterdir()))
    file.ROIContourSequence[0].ContourSequence = []
    for z in np.arange(3.5, 13):
        for low, high in (2, 22), (10, 14):
            contour = pydicom.Dataset()
            contour.ContourGeometricType = "CLOSED_PLANAR"
            contour.ContourData = [low, low, z, high, low, z, high, high, z, low, high, z]
            file.ROIContourSequence[0].ContourSequence.append(contour)
    file.save_as(tmp_path / "rs.dcm")
    return tmp_path / "rs.dcm"


def test_contours_on_finer_slices_with_a_hole(ring):
    expected = np.zeros(GRID.shape)
    expected[1:6, 1:6, 1:4] = 1
    expected[3, 3] = 0
    np.testing.assert_array_equal(read_structures(ring, GRID, []), expected)


def test_a_damaged_structure_set_gives_labels_or_a_message(ring):
    content = ring.read_bytes()
    for copy in damaged(content, 150):
        ring.write_bytes(copy)
        with suppress(ScanRejected, StudyError):
            assert read_structures(ring, GRID, []).max() <= 1


def test_a_structure_set_cut_anywhere_never_gives_a_smaller_lesion(ring):
    content, whole = ring.read_bytes(), read_structures(ring, GRID, [])
    for size in range(0, len(content), 29):
        ring.write_bytes(content[:size])
        with suppress(ScanRejected, StudyError):
            labels = read_structures(ring, GRID, [])
            assert not labels.any() or np.array_equal(labels, whole)
