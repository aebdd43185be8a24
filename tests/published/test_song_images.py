import numpy as np
import pytest
import yaml

from cohorts import read
from scan2marker.atlases.song22 import song22
from scan2marker.simulate.bold import network_correlation, simulate_run, write_subject

pytestmark = pytest.mark.workflow


def test_images_add_templates_motion_and_signal_to_noise(scan2marker, shared_data, tmp_path):
    atlas, lines = song22(), ["participant_id,recovers"]
    networks = atlas.regions["network"].tolist()
    for number in range(10):
        within = dict.fromkeys(networks, 0.7) | {"DMN": 0.7 * (number % 2)}
        run = simulate_run(atlas, network_correlation(networks, within), number, 150, 8, raw=False)
        write_subject(tmp_path / "prep", f"{number:02d}", run)
        lines.append(f"{number:02d},{('no', 'yes')[number % 2]}")
    (tmp_path / "people.csv").write_text("\n".join(lines))
    source = {"kind": "bold", "bids": "prep", "atlas": "song22", "denoise": "song2018"}
    source["resemblance"] = {"templates": f"{shared_data}/pdoc/network-templates/{{network}}.nii"}
    analysis = {
        "outcome": {"column": "recovers", "positive": "yes"},
        "features": "rest.edges+rest.resemblance",
        "validation": {"folds": 2, "repeats": 1},
        "published": {"song2018": {"shuffles": 2, "bootstraps": 2}},
    }
    study = {"name": "s", "participants": "people.csv", "inputs": {"rest": source}}
    study |= {"analyses": {"recovery": analysis}, "figures": {"formats": ["png"], "dpi": 130}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    scan2marker("study.yaml", "figures", "--cores", 1, cwd=tmp_path)

    results = tmp_path / "results/s"
    drawn = {path.stem for path in (results / "analyses/recovery/figures/published").iterdir()}
    assert {"templates.rest", "tsnr", "motion", "volumes"} <= drawn
    scan2marker("study.yaml", "--cores", 1, cwd=tmp_path)
    assert "The network templates from above" in (results / "report.html").read_text()
    people = read(results / "analyses/recovery/tables/published/people.tsv")
    quality = read(results / "qc/scans/rest.tsv").sort_values("participant_id")
    columns = ["tsnr", "mean_fd", "volumes_kept"]
    np.testing.assert_allclose(people[columns], quality[columns])
