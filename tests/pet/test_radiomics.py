from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

from scan2marker.errors import StudyError
from scan2marker.images.boxes import bounds
from scan2marker.pet.radiomics import catalogue, matrices, texture, uptake
from scan2marker.pet.radiomics.box import crop, quantise
from scan2marker.pet.radiomics.catalogue import FEATURES, NAMES
from scan2marker.pet.radiomics.coding import coding_features
from scan2marker.pet.radiomics.extract import lesion_features
from scan2marker.pet.radiomics.peak import RADIUS_MM, global_peak


def stored(image, mask):
    image = nib.load(image)
    return image.get_fdata(), nib.load(mask).get_fdata() > 0, np.array(image.header.get_zooms())


@pytest.fixture(scope="module")
def sarcomas(shared_data):
    folders = sorted((shared_data / "sts-pet").glob("STS_*"))
    assert len(folders) == 51
    return {f.name: stored(f / "PET_image.nii.gz", f / "PET_mask.nii.gz") for f in folders}


@pytest.fixture(scope="module")
def pyradiomics(shared_data):
    table = pd.read_csv(shared_data / "sts-pet/pyradiomics_3.1.0_fbn64.tsv", sep="\t", index_col=0)
    return table.rename(columns=lambda name: name.removeprefix("original_"))


@pytest.fixture(scope="module")
def ours(sarcomas):
    return pd.DataFrame({name: lesion_features(*scan) for name, scan in sarcomas.items()}).T


def test_all_54_ibsi_counterparts_meet_the_digital_phantom(shared_data):
    folder = shared_data / "ibsi1-phantom"
    scan = stored(folder / "nifti/image/phantom.nii.gz", folder / "nifti/mask/mask.nii.gz")
    found = lesion_features(*scan, bins=6, lean_fraction=1.0)  # keeps its levels, 1 to 6
    table = pd.read_csv(folder / "reference_values.tsv", sep="\t")
    reference = table[table.aggregation.isin(["3D", "3D, merged"])].set_index("ibsi_code")
    counterparts = [feature for feature in FEATURES if feature.ibsi]
    assert len(counterparts) == 54
    for name, _, code in counterparts:
        value = found[name] ** {"√": 2, "1/": -1, "": 1}[code[:-4]]
        expected, tolerance = reference.loc[code[-4:], ["value", "tolerance"]]
        assert abs(float(f"{value:.3g}") - expected) <= tolerance, (name, value, expected)


SAME_AS_PYRADIOMICS = {
    "suv_min": "firstorder_Minimum",
    "suv_max": "firstorder_Maximum",
    "suv_mean": "firstorder_Mean",
    "suv_variance": "firstorder_Variance",
    "suv_skewness": "firstorder_Skewness",
    "entropy": "firstorder_Entropy",
    "volume": "shape_VoxelVolume",
    "ngtdm_coarseness": "ngtdm_Coarseness",
    "ngtdm_contrast": "ngtdm_Contrast",
    "ngtdm_busyness": "ngtdm_Busyness",
    "ngtdm_complexity": "ngtdm_Complexity",
    "ngtdm_strength": "ngtdm_Strength",
    "zone_small_emphasis": "glszm_SmallAreaEmphasis",
    "zone_large_emphasis": "glszm_LargeAreaEmphasis",
    "zone_intensity_variability": "glszm_GrayLevelNonUniformity",
    "zone_size_variability": "glszm_SizeZoneNonUniformity",
    "zone_percentage": "glszm_ZonePercentage",
    "zone_low_intensity_emphasis": "glszm_LowGrayLevelZoneEmphasis",
    "zone_high_intensity_emphasis": "glszm_HighGrayLevelZoneEmphasis",
    "zone_low_intensity_small_emphasis": "glszm_SmallAreaLowGrayLevelEmphasis",
    "zone_high_intensity_small_emphasis": "glszm_SmallAreaHighGrayLevelEmphasis",
    "zone_low_intensity_large_emphasis": "glszm_LargeAreaLowGrayLevelEmphasis",
    "zone_high_intensity_large_emphasis": "glszm_LargeAreaHighGrayLevelEmphasis",
    "ngldm_small_number_emphasis": "gldm_SmallDependenceEmphasis",
    "ngldm_large_number_emphasis": "gldm_LargeDependenceEmphasis",
    "ngldm_number_nonuniformity": "gldm_DependenceNonUniformity",
    "ngldm_entropy": "gldm_DependenceEntropy",
}


@pytest.mark.parametrize("name", SAME_AS_PYRADIOMICS)
def test_real_lesions_equal_pyradiomics(ours, pyradiomics, name):
    np.testing.assert_allclose(ours[name], pyradiomics[SAME_AS_PYRADIOMICS[name]], rtol=1e-6)


def test_kurtosis_and_mesh_agree_with_pyradiomics(ours, pyradiomics):
    np.testing.assert_allclose(ours.suv_kurtosis + 3, pyradiomics.firstorder_Kurtosis, rtol=1e-6)
    # Marching-cubes tables differ in how they join voxels that touch only along an edge.
    np.testing.assert_allclose(ours.area, pyradiomics.shape_SurfaceArea, rtol=3e-3)
    mesh_volume = ours.total_uptake / ours.suv_mean
    np.testing.assert_allclose(mesh_volume, pyradiomics.shape_MeshVolume, rtol=3e-3)
    np.testing.assert_allclose(1 / (1 + ours.asphericity), pyradiomics.shape_Sphericity, rtol=3e-3)


def test_matrices_of_single_directions_average_to_pyradiomics(sarcomas, pyradiomics):
    pair_names = ["JointEnergy", "Contrast", "JointEntropy", "Id", "DifferenceAverage", "Idm"]
    run_names = ["ShortRunEmphasis", "LongRunEmphasis", "GrayLevelNonUniformity"]
    run_names += ["RunLengthNonUniformity", "RunPercentage"]
    run_names += [
        f"{length}{level}GrayLevel{'' if length else 'Run'}Emphasis"
        for length in ("", "ShortRun", "LongRun")
        for level in ("Low", "High")
    ]
    columns = [f"glcm_{n}" for n in [*pair_names, "Correlation"]]
    columns += [f"glrlm_{n}" for n in run_names]
    for name, (suv, mask, _) in sarcomas.items():
        box = crop(suv, mask, bounds(mask))
        levels = quantise(box.suv, suv[mask].min(), suv[mask].max(), 64, None)[0] * box.inside
        histogram = np.bincount(levels, minlength=65)[1:]
        rows = []
        for step in box.direction_steps[:, None]:
            pairs = matrices.pairs(levels, box.voxels, step, 64)
            shares = (pairs + pairs.T) / (2 * pairs.sum())
            runs = matrices.runs(levels, box, step, matrices.neighbours(levels, step), histogram)
            emphases = texture.emphases(runs, np.arange(runs.shape[1]) + 1, mask.sum())
            rows.append([*texture.cooccurrence(shares), texture.correlation(shares), *emphases])
        np.testing.assert_allclose(np.mean(rows, axis=0), pyradiomics.loc[name, columns], rtol=1e-6)


@pytest.mark.parametrize("name", ["STS_008", "STS_019"])
def test_features_that_keep_cgitas_definition_equal_it(shared_data, sarcomas, ours, name):
    table = pd.read_csv(shared_data / "cgita-expected/expected.tsv", sep="\t", index_col="n")
    expected = table[f"{name}_mode0"]
    for number in (48, 49, 58, 59, 61, 62, 63):
        assert ours.loc[name, NAMES[number - 1]] == pytest.approx(expected[number], rel=1e-10)

    suv, mask, _ = sarcomas[name]
    box = crop(suv, mask, bounds(mask))
    scaled = 1 + 63 * (box.suv - suv[mask].min()) / np.ptp(suv[mask])
    mode0 = np.floor(scaled + 0.5).clip(0, 255).astype(np.int16)
    assert uptake.surface_statistics(mode0, box)[2] == pytest.approx(expected[60], rel=1e-10)
    found = pd.Series(coding_features(mode0, box), index=range(90, 104)).drop(102)
    np.testing.assert_allclose(found, expected[found.index], rtol=1e-10)


def test_products_are_what_their_names_say(sarcomas):
    found = lesion_features(*sarcomas["STS_008"], lean_fraction=0.8)
    products = [name for name in NAMES if "_x_" in name]
    assert len(products) == 26
    for name in products:
        assert found[name] == pytest.approx(np.prod([found[part] for part in name.split("_x_")]))
    assert len(set(found.values())) == 108


def test_raw_cooccurrence_scales_with_the_number_of_pairs():
    found = lesion_features(np.arange(8.0).reshape(2, 2, 2), np.ones((2, 2, 2)), (1, 1, 1))
    assert found["glcm_raw_contrast"] == pytest.approx(8 * 7 * found["glcm_contrast"])
    assert found["glcm_raw_second_moment"] == 8 * 7


@pytest.mark.parametrize("seed", range(8))
def test_peak_and_zones_equal_brute_force_on_masks_that_touch_the_edge(seed):
    rng = np.random.default_rng(seed)
    suv, spacing = rng.gamma(2, size=rng.integers(2, 12, 3)), rng.uniform(1, 7, 3)
    mask = rng.random(suv.shape) < 0.6
    points = np.indices(suv.shape).reshape(3, -1).T * spacing
    means = [
        suv.ravel()[np.linalg.norm(points - centre, axis=1) <= RADIUS_MM].mean()
        for centre in points[mask.ravel()]
    ]
    assert global_peak(suv, mask, bounds(mask), spacing) == pytest.approx(max(means))

    sizes = np.concatenate(
        [
            np.bincount(ndimage.label(mask & (suv // 1 == level), np.ones((3, 3, 3)))[0].ravel())[
                1:
            ]
            for level in range(int(suv.max()) + 1)
        ]
    )
    found = lesion_features(suv, mask, spacing, bin_width=1.0)
    assert found["zone_large_emphasis"] == pytest.approx(np.mean(sizes**2))


def test_a_ball_is_nearly_spherical():
    ball = np.linalg.norm(np.indices((33, 33, 33)) - 16, axis=0) <= 15
    assert lesion_features(ball * 1.0, ball, (1, 1, 1))["asphericity"] < 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("voxels", [1, 2, 30])
def test_tiny_or_flat_lesions_give_what_is_defined(voxels):
    mask = np.zeros((4, 4, 4), dtype=bool)
    mask.flat[:voxels] = True
    found = lesion_features(np.full(mask.shape, 3.1), mask, (2, 2, 2))
    assert (found["suv_mean"], found["suv_sd"], found["volume"]) == (3.1, 0, 8 * voxels)
    assert found["area"] > 0
    assert not np.isinf(list(found.values())).any()
    for name in ("suv_skewness", "glcm_correlation", "ngtdm_coarseness", "sul_peak"):
        assert np.isnan(found[name])
    assert np.isnan(found["glcm_entropy"]) == (voxels == 1)


def test_too_narrow_a_bin_is_refused(sarcomas):
    with pytest.raises(StudyError, match="wider bin"):
        lesion_features(*sarcomas["STS_008"], bin_width=1e-4)


def test_the_reference_page_is_current():
    assert len(set(NAMES)) == 108
    page = Path(__file__).parents[2] / "docs/radiomics.md"
    assert page.read_text(encoding="utf-8") == catalogue.reference_page()
