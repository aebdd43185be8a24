from contextlib import suppress
from zipfile import ZipFile

import nibabel
import numpy as np
import pytest

from damage import damaged
from scan2marker.dwi.tractogram import Tractogram, read_tractogram
from scan2marker.errors import ScanRejected

LINES = list(np.random.default_rng(0).uniform(0, 50, (5, 4, 3)).astype(np.float32))
WHOLE = Tractogram.from_lines(LINES)
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=["tck", "trk", "trx"])
def path(request, tmp_path):
    path = tmp_path / f"a.{request.param}"
    if request.param == "trx":
        with ZipFile(path, "w") as archive:
            archive.writestr("positions.3.float32", WHOLE.points.tobytes())
            archive.writestr("offsets.int64", WHOLE.offsets.tobytes())
    else:
        lines = nibabel.streamlines.Tractogram(LINES, affine_to_rasmm=np.eye(4))
        nibabel.streamlines.save(lines, path)
    assert np.allclose(read_tractogram(path).points, WHOLE.points, atol=1e-4)
    return path


def test_a_file_cut_anywhere_is_rejected(path):
    content = path.read_bytes()
    for size in range(len(content) - 4, 0, -4):
        path.write_bytes(content[:size])
        with pytest.raises(ScanRejected, match=path.name):
            read_tractogram(path)


def test_a_damaged_file_is_rejected_or_safe_to_walk(path):
    content = path.read_bytes()
    for copy in damaged(content, 150):
        path.write_bytes(copy)
        # A damaged count in a .trk can ask for more memory than there is.
        with suppress(ScanRejected, MemoryError):
            lines = read_tractogram(path)
            assert lines.offsets[0] == 0 and lines.offsets[-1] == len(lines.points)
            assert np.isfinite(lines.ends()).all()
