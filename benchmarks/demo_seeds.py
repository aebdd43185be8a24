"""The demo's planted BOLD edges under other seeds. Measuring blurs them more than the other traits.

python benchmarks/demo_seeds.py [SEEDS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr

from scan2marker.atlases.song22 import song22
from scan2marker.bold.run import RunFiles
from scan2marker.bold.scan import Acquisition, process_scan
from scan2marker.simulate.demo import ANALYSED, cohort
from scan2marker.simulate.demo_images import COUPLED, write_bold
from scan2marker.study.bold_steps import BoldSteps


def planted_edges(patient, atlas):
    with tempfile.TemporaryDirectory() as folder:
        write_bold(Path(folder), patient)
        ends = {"path": "bold.nii.gz", "confounds": ".tsv", "mask": "mask.nii.gz"}
        files = {key: str(next(Path(folder).rglob(f"*{end}"))) for key, end in ends.items()}
        scan = Acquisition([RunFiles(**files, tr=2.0)], raw=False)
        edges = np.corrcoef(process_scan(scan, atlas, BoldSteps(denoise="song2018")).timeseries.T)
    return [edges[tuple(map(atlas.names.index, pair))] for pair in COUPLED]


if __name__ == "__main__":
    for seed in range(2, 2 + int(sys.argv[1]) if sys.argv[1:] else 6):
        patients = cohort(seed)[:ANALYSED]
        edges = np.array([planted_edges(patient, song22()) for patient in patients])
        test = pearsonr(edges.T, [float(patient.responds) for patient in patients], axis=1)
        print(f"seed {seed}: r {test.statistic.round(2)}, largest p {test.pvalue.max():.1g}")
