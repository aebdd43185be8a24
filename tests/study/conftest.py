import shutil

import pytest

from cohorts import write_cohort


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    return folder, write_cohort(folder)


@pytest.fixture
def folder(cohort, tmp_path):
    return shutil.copytree(cohort[0], tmp_path / "study")


@pytest.fixture
def people(cohort):
    return cohort[1].copy()
