import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from scan2marker.errors import ScanRejected, StudyError
from scan2marker.features.matrix_files import fill_scan
from scan2marker.features.scan import Scan

NAMES, IDS = ["a", "b", "c", "d"], ["2", "5", "11", "1002"]
SIGNALS = np.random.default_rng(0).standard_normal((60, 4)).round(6)
FRAME = pd.DataFrame(SIGNALS, columns=NAMES)
COUNTS = np.array([[0, 3, 0, 7], [3, 0, 5, 1], [0, 5, 0, 2], [7, 1, 2, 0]])


def read(path, kind="timeseries", names=NAMES, **settings):
    scan = Scan()
    defaults = {"variable": None, "regions_in": None, "min_volumes": 50, "kind": kind}
    fill_scan(scan, path, defaults | {"regions": {"names": names, "ids": IDS}} | settings)
    return scan


def save_matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["signal"] = SIGNALS.T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


TIMESERIES = {
    "names.csv": lambda p: FRAME.to_csv(p, index=False),
    "index.csv": lambda p: FRAME.to_csv(p),
    "numbered.csv": lambda p: pd.DataFrame(SIGNALS).to_csv(p),
    "numbered_rows.csv": lambda p: pd.DataFrame(SIGNALS.T).to_csv(p),
    "clock.tsv": lambda p: FRAME.set_axis(FRAME.index * 0.72).to_csv(p, sep="\t", index_label="t"),
    "gaps.csv": lambda p: FRAME.assign(t=FRAME.index + FRAME.index // 7)[["t", *NAMES]].to_csv(p),
    "total.csv": lambda p: p.write_text(FRAME.to_csv() + "Mean,0.1,0.2,0.3,0.4\n"),
    "dashes.csv": lambda p: p.write_text(FRAME.to_csv(index=False).replace("d\n", "d\n-,-,-,-\n")),
    "fences.csv": lambda p: p.write_text(f"```\n{FRAME.to_csv(index=False)}```"),
    "ended.csv": lambda p: np.savetxt(p, SIGNALS, delimiter=",", newline=",\n"),
    "r.txt": lambda p: FRAME[NAMES[::-1]].to_csv(p, sep=" ", quoting=2, index=False),
    "german.csv": lambda p: FRAME.to_csv(p, sep=";", decimal=",", index=False),
    "title.csv": lambda p: p.write_text("Signals of one patient\n\n" + FRAME.to_csv(index=False)),
    "rows.tsv": lambda p: FRAME.T.to_csv(p, sep="\t", header=False),
    "rows_with_header.tsv": lambda p: FRAME.T.to_csv(p, sep="\t"),
    "reordered.csv": lambda p: FRAME[NAMES[::-1]].rename(columns=str.upper).to_csv(p, index=False),
    "label_ids.csv": lambda p: FRAME.set_axis(IDS, axis=1)[IDS[::-1]].to_csv(p, index=False),
    "bare.1D": lambda p: np.savetxt(p, SIGNALS, header="made by a program", fmt="%12.6f"),
    "bare_rows.txt": lambda p: np.savetxt(p, SIGNALS.T),
    "sheet.xlsx": lambda p: FRAME.to_excel(p, index=False),
    "array.npy": lambda p: np.save(p, SIGNALS),
    "five.mat": lambda p: savemat(p, {"signal": SIGNALS.T, "tr": 2.0}),
    "seven.mat": save_matlab_73,
}


@pytest.mark.parametrize("name", TIMESERIES)
def test_every_form_of_time_series_reads_alike(tmp_path, name):
    TIMESERIES[name](tmp_path / name)
    np.testing.assert_array_equal(read(tmp_path / name).timeseries, SIGNALS)


CONNECTOMES = {
    "integers": lambda p: np.savetxt(p, COUNTS, fmt="%d", delimiter=","),
    "upper": lambda p: np.savetxt(p, np.triu(COUNTS)),
    "lower with gaps": lambda p: p.write_text(",,,\n3,,,\n0,5,,\n7,1,2,\n"),
    "ragged": lambda p: p.write_text("0\n3 0\n0 5 0\n7 1 2 0\n"),
    "infinite diagonal": lambda p: np.savetxt(p, COUNTS + np.diag([np.inf, np.nan, 1, 1])),
    "names": lambda p: pd.DataFrame(COUNTS, NAMES, NAMES).to_csv(p),
    "corner": lambda p: pd.DataFrame(COUNTS, NAMES, NAMES).to_csv(p, index_label="region"),
    "r": lambda p: pd.DataFrame(COUNTS, NAMES, NAMES).to_csv(p, sep=" ", index_label=False),
    "total": lambda p: p.write_text(pd.DataFrame(COUNTS, NAMES, NAMES).to_csv() + "Sum,10,9,7,10"),
    "rows reordered": lambda p: pd.DataFrame(COUNTS, list("ABCD"), NAMES)[::-1].to_csv(p),
    "numbered": lambda p: pd.DataFrame(COUNTS).to_csv(p),
    "ids": lambda p: pd.DataFrame(COUNTS, columns=IDS).to_csv(p, index=False),
    "ids with corner": lambda p: pd.DataFrame(COUNTS, IDS, IDS).to_csv(p, index_label="label"),
}


@pytest.mark.parametrize("form", CONNECTOMES)
def test_every_form_of_connectome_reads_alike(tmp_path, form):
    CONNECTOMES[form](tmp_path / "m.csv")
    np.testing.assert_array_equal(read(tmp_path / "m.csv", "connectome").connectomes[""], COUNTS)


def test_flat_and_lost_regions_keep_their_columns(tmp_path):
    FRAME.assign(b=0.0).drop(columns="c").to_csv(tmp_path / "s.csv", index=False)
    scan = read(tmp_path / "s.csv")
    assert np.isnan(scan.timeseries).all(axis=0).tolist() == [False, True, True, False]
    assert scan.notes == ["flat or missing regions: b, c"]


def test_an_unclear_orientation_needs_the_setting(tmp_path):
    square, names = np.random.default_rng(1).standard_normal((60, 60)), list(map(str, range(1, 61)))
    np.save(tmp_path / "s.npy", square)
    with pytest.raises(StudyError, match="regions_in"):
        read(tmp_path / "s.npy", names=names)
    scan = read(tmp_path / "s.npy", names=names, regions_in="rows")
    np.testing.assert_array_equal(scan.timeseries, square.T)


def test_faults_are_named(tmp_path):
    FRAME[:30].to_csv(tmp_path / "short.csv", index=False)
    with pytest.raises(ScanRejected, match="30 volumes"):
        read(tmp_path / "short.csv")
    (tmp_path / "cut.csv").write_text(FRAME.to_csv(index=False)[:-20])
    (tmp_path / "error.csv").write_text(FRAME.to_csv(index=False) + "#DIV/0!,1,2,3\n")
    savemat(tmp_path / "two.mat", {"x": SIGNALS, "y": SIGNALS})
    (tmp_path / "cut.mat").write_bytes((tmp_path / "two.mat").read_bytes()[:300])
    np.save(tmp_path / "narrow.npy", SIGNALS[:, :3])
    FRAME.rename(columns={"a": "z"}).to_csv(tmp_path / "other.csv", index=False)
    for name, cause in {
        "cut.csv": "row 61",
        "error.csv": "'#DIV/0!' is not a number",
        "two.mat": "`variable`",
        "cut.mat": "cannot be read",
        "narrow.npy": "has 3 regions",
        "other.csv": "does not have: z",
    }.items():
        with pytest.raises(StudyError, match=f"{name}.*{cause}"):
            read(tmp_path / name)


def test_an_empty_last_region_is_kept_or_refused(tmp_path):
    (tmp_path / "m.csv").write_text("0,3,0,\n3,0,5,\n0,5,0,\n,,,\n")
    scan = read(tmp_path / "m.csv", "connectome")
    assert (scan.connectomes[""][1, 2], scan.notes) == (5, ["flat or missing regions: d"])
    FRAME.assign(d=np.nan).to_csv(tmp_path / "s.csv", index=False)
    assert read(tmp_path / "s.csv").notes == ["flat or missing regions: d"]
    # Without a header it looks like a file that lacks any one region, and ends lines with a comma.
    FRAME.assign(d=np.nan).to_csv(tmp_path / "s.csv", index=False, header=False)
    with pytest.raises(StudyError, match=r"has 3 regions.*last region without values needs n/a"):
        read(tmp_path / "s.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\n,mm,mm\na,0,1\nb,1,0\n", "row 2: holds no number"),
        ("3\n0 5\n7 1 2\n", "its diagonal may be missing"),
        ("2,5,11,99\n0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n", "does not have: 99"),
        ("0,1,2,3\n9,0,4,5\n2,4,0,6\n3,5,6,0\n", "not symmetric"),
    ],
)
def test_a_doubtful_connectome_is_refused(tmp_path, text, message):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(StudyError, match=message):
        read(tmp_path / "m.csv", "connectome")


def test_one_of_several_sheets_must_be_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "s.xlsx") as book:
        (2 * FRAME).to_excel(book, sheet_name="raw")
        FRAME.to_excel(book, sheet_name="clean")
    with pytest.raises(StudyError, match="`variable`"):
        read(tmp_path / "s.xlsx")
    np.testing.assert_array_equal(read(tmp_path / "s.xlsx", variable="clean").timeseries, SIGNALS)
