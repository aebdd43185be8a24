import nibabel
import numpy as np
from nilearn.image import resample_to_img
from scipy import stats

from scan2marker.atlases.song22 import song22
from scan2marker.bold.quality import motion_against_edges
from scan2marker.bold.resemblance import resemblance, t_maps
from scan2marker.bold.run import RunFiles
from scan2marker.bold.scan import Acquisition, process_scan
from scan2marker.images.image import Image
from scan2marker.images.nifti import read_volume, write_image
from scan2marker.simulate.bold import network_correlation, simulate_run
from scan2marker.study.bold_steps import BoldSteps


def test_resemblance_to_songs_templates_follows_its_definition(shared_data, tmp_path):
    atlas = song22()
    networks = atlas.regions["network"].tolist()
    bold = simulate_run(atlas, network_correlation(networks), 0, 60, 6, raw=False).bold
    brain = bold.data[..., 0] > 300
    write_image(bold, tmp_path / "bold.nii")
    write_image(bold.like(brain), tmp_path / "mask.nii")
    files = Acquisition(
        [RunFiles(str(tmp_path / "bold.nii"), mask=str(tmp_path / "mask.nii"))], False
    )
    scan = process_scan(files, atlas, BoldSteps(denoise="none"), seed_maps=True)
    paths = {name: shared_data / f"pdoc/network-templates/{name}.nii" for name in networks}
    ours = resemblance(scan.seed_maps, networks, {n: read_volume(p) for n, p in paths.items()}, 10)

    grid = nibabel.load(tmp_path / "mask.nii")
    for region in (0, 4, 9, 12, 15, 18):
        t = resample_to_img(paths[networks[region]], grid, "linear").get_fdata()
        strong = brain & (np.abs(t) > 10)
        r = stats.pearsonr(bold.data[strong].astype(float), scan.timeseries[:, region], axis=1)[0]
        assert abs(ours[region] - stats.pearsonr(np.arctanh(r), t[strong])[0]) < 2e-3


def test_templates_are_one_sample_t_over_those_who_cover_a_voxel():
    maps = np.random.default_rng(0).normal(0.5, 1, (10, 4, 3, 2, 2))
    maps[:2, 0], maps[:6, 1] = np.nan, np.nan
    t = t_maps(Image(person, np.eye(4)) for person in maps).data
    expected = stats.ttest_1samp(maps, 0, nan_policy="omit").statistic
    assert np.allclose(t[[0, 2, 3]], expected[[0, 2, 3]], atol=1e-5)
    assert not t[1].any()


def test_motion_against_edges_equals_scipy():
    rng = np.random.default_rng(0)
    mean_fd = rng.uniform(0.1, 0.5, 20)
    edges = rng.normal(size=(20, 3)) + 5 * mean_fd[:, None]
    edges[:4, 1], edges[3:, 2] = np.nan, np.nan
    table = motion_against_edges(edges, mean_fd)
    for edge, first in ((0, 0), (1, 4)):
        expected = stats.pearsonr(edges[first:, edge], mean_fd[first:])
        assert np.allclose(table.loc[edge, ["r", "p_value"]], expected)
    assert np.isnan(table["r"][2])
