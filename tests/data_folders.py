"""Small folders of data, and the steps from `init` to a plan."""

import gzip
import re
import struct

import numpy as np
import pytest

from scan2marker.errors import StudyError
from scan2marker.init.study_file import write_study
from scan2marker.workflow.plan import make_plan

IDS = [f"{number:03d}" for number in range(1, 13)]


def fill_in(study, **choices):
    """Makes the choices, which must be exactly those marked."""
    text = study.read_text()
    assert sorted(re.findall(r"^ *(\w+): CHOOSE", text, re.MULTILINE)) == sorted(choices)
    if choices:
        with pytest.raises(StudyError, match="still has CHOOSE for"):
            make_plan(study)
    for key, value in choices.items():
        text = text.replace(f"{key}: CHOOSE", f"{key}: {value}")
    study.write_text(text)


def planned(folder, table=None, **choices):
    study = folder.parent / "study.yaml"
    write_study(folder, table, study)
    fill_in(study, **choices)
    return make_plan(study)


def put(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def header(volumes):
    return gzip.compress(struct.pack("<i36x8h", 348, 3 + (volumes > 1), 9, 9, 9, volumes, 1, 1, 1))


def people(path, column="subject", ids=IDS, groups=("patient", "control")):
    rows = [f"{name}\t{groups[index % 2]}" for index, name in enumerate(ids)]
    return put(path, "\n".join([f"{column}\tgroup", *rows]))


def matrices(folder, pattern, ids=IDS):
    for name in ids:
        series = np.random.default_rng(0).normal(size=(5, 60))
        np.savetxt(put(folder / pattern.format(name)), np.corrcoef(series), delimiter=",")
