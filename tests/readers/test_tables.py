import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

from scan2marker.errors import StudyError
from scan2marker.features.region_table import read_regions
from scan2marker.features.regions import Regions
from scan2marker.io.table import read_table

CLEAN = "id,town,score\n007,Zürich,1.5\n1e5,Besançon,n/a\nNA,Malmö,-20.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("-20.25", '"-20,25"').encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "title": f"Clinic export; March, 2020\n\n{CLEAN}".encode(),
    "padded title": f"sep=;\nClinic;;\n;;\n{SEMICOLONS};;\n".encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n").encode(),
    "index column": "".join(
        f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())
    ).encode(),
    "spaces and capitals": CLEAN.replace("id,town,score", "ID,Town,SCORE")
    .replace(",", " , ")
    .encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "totals": f"{CLEAN}Total,,-18.75\n,Mean,-9.4\nSD,,15.4\n".encode(),
    "units": CLEAN.replace("score\n", "score\n,,(points)\n").encode(),
    "notes": f"{CLEAN}\nNotes:\nScores were checked twice,,\n,,see the protocol\n".encode(),
    "repeated header": CLEAN.replace("NA,", "id,town,score\nNA,").encode(),
    "fences": f"```csv\n{CLEAN}```\n".encode(),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in CLEAN.replace("score\n", "score\n---,---,---\n").splitlines()
    ).encode(),
    "typographic minus": CLEAN.replace("-", "−").encode(),
}


def assert_is_clean(table):
    assert len(table.columns) == 3
    assert table.text("id") == ["007", "1e5", "NA"]
    assert table.text("town") == ["Zürich", "Besançon", "Malmö"]
    np.testing.assert_array_equal(table.numbers("score"), [1.5, np.nan, -20.25])


@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_reads_alike(tmp_path, form):
    (tmp_path / "t.csv").write_bytes(SAVED[form])
    assert_is_clean(read_table(tmp_path / "t.csv", ["id"]))


def test_gzip_and_spreadsheets(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert_is_clean(read_table(tmp_path / "t.gz"))
    book = openpyxl.Workbook()
    rows = [["007", "Zürich", 1.5], ["1e5", "Besançon", None], ["NA", "Malmö", -20.25]]
    for row in [["A title"], [], ["id", "town", "score"], *rows, [50772, "Bern", 1]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert_is_clean(table.take([0, 1, 2]))
    assert table.text("id")[3] == "50772"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\na,1\nb,<5\n", r"t.csv, row 3, column 'x': '<5' is not a number"),
        ("id\tx\na\t1,234\nb\t7\n", "decimals or thousands"),
        ("id;x\na;1,5\nb;1.234\n", "one decimal mark"),
        ("id;x;y\na;5.669;0,5\n", "the point in '5.669' could mark decimals or thousands"),
        ("id;x;y\na;5,669;0.5\n", "the comma in '5,669'"),
        ("id;x\na;3 917,73\n", "has a thousands separator"),
        ("id,x\na,true\n", "'true' is not a number"),
        ("id,w,x\na,1,2\nb,3\n", "row 3: has 2 cells, but the header has 3"),
        ("id,x,\n,left,right\na,1,2\n", "row 2: the header goes on"),
        ("id x\na 1\n", "not spaces"),
        (",y,z\na,1,2\n", "first column has no name"),
        ("id\tx\n1\t−1.5 €\n", "'−1.5 €' is not a number"),
        ("id,x\na,1_0\n", "not a number"),
        ("id,x\na,inf\n", "infinite"),
        ("id,x\na,1,5\nb,2\n", "row 2: has 3 cells"),
        ("id,x,x\na,1,2\n", "more than one column 'x'"),
        ('id,n,x\na,"open,1\nb,,2\nc,,3\n', "quote that is not closed"),
        ("id,y\na,1\n", "has no column 'x'"),
        ("id,x\n", "no rows"),
        ("", "empty"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(StudyError, match=message):
        read_table(tmp_path / "t.csv", ["id"]).numbers("x")


def test_real_participants_tables(shared_data):
    table = read_table(shared_data / "participants" / "ds000228_participants.tsv")
    assert len(table) == 155
    assert table.numbers("age")[0] == 4.774811773
    assert not table.is_numeric("AgeGroup")


def test_a_line_may_be_longer_than_the_csv_library_allows(tmp_path):
    values = np.random.default_rng(0).normal(size=(2, 9000))
    names = [f"f{number}" for number in range(9000)]
    pd.DataFrame(values, ["a", "b"], names).to_csv(tmp_path / "t.csv", index_label="id")
    np.testing.assert_array_equal(read_table(tmp_path / "t.csv", ["id"]).matrix(names), values)


def test_initials_and_bare_ids_are_not_taken_for_totals_or_notes(tmp_path):
    (tmp_path / "t.csv").write_text("id,x,y\nAB,1,2\nMax,3,4\nSD,5,6\nEF\n")
    assert read_table(tmp_path / "t.csv", ["id"]).text("id") == ["AB", "Max", "SD", "EF"]


def workbook(path, merged=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(path)
    return path


def test_the_sheet_with_the_id_is_read_unless_another_is_like_it(tmp_path):
    path, data = tmp_path / "t.xlsx", [["id", "x"], ["a", 1]]
    assert read_table(workbook(path, cover=[["Export"]], data=data), ["id"]).text("x") == ["1"]
    workbook(path, first=data, second=[["ID", "x"], ["b", 2]])
    with pytest.raises(StudyError, match=r"sheet 'first': has the same columns as .*'second'"):
        read_table(path, ["id"])
    assert read_table(path, ["id"], "second").text("x") == ["2"]
    with pytest.raises(StudyError, match="Did you mean 'second'"):
        read_table(path, ["id"], "secnd")


def test_merged_cells_fill_their_rows_and_a_merged_header_is_refused(tmp_path):
    rows = [["id", "group"], [1, "MS"], [2, None], [3, None], [4, "control"]]
    table = read_table(workbook(tmp_path / "t.xlsx", ["B2:B3"], data=rows), ["id"])
    assert table.text("group") == ["MS", "MS", "", "control"]
    rows = [["id", "volume", None], [None, "left", "right"], [1, 2, 3]]
    with pytest.raises(StudyError, match="row 2: the header goes on"):
        read_table(workbook(tmp_path / "t.xlsx", ["A1:A2", "B1:C1"], data=rows), ["id"])


def test_a_region_table_loses_its_background_units_and_total(tmp_path):
    text = "id,name,x,y,z\n,,mm,mm,mm\n0,Unknown,0,0,0\n2,a,1,2,3\n17,b,4,5,6\nTotal,,5,7,9\n"
    (tmp_path / "r.csv").write_text(text)
    assert read_regions(tmp_path / "r.csv") == Regions(
        ["a", "b"], ["2", "17"], [[1, 2, 3], [4, 5, 6]]
    )
    (tmp_path / "r.csv").write_text(text.replace("17", "2"))
    with pytest.raises(StudyError, match="an id is empty or repeated"):
        read_regions(tmp_path / "r.csv")


@pytest.mark.parametrize(
    ("text", "names", "ids"),
    [
        (
            "#No. Name:  R G B A\n\n0  Unknown 0 0 0 0\n2  WM  9 9 9 0\n3  GM 2 6 7 0\n",
            "WM,GM",
            "2,3",
        ),
        ("1 Precentral_L 2001\n4 Frontal 2101\n", "Precentral_L,Frontal", "1,4"),
        ("1\tVis_1\t120\t18\t131\t0\n2\tVis_2\t120\t18\t132\t0\n", "Vis_1,Vis_2", "1,2"),
        ("index name\n5 Area 44\n7 Area 45\n", "Area 44,Area 45", "5,7"),
        ("Background\nFrontal Pole\nInsula\n", "Frontal Pole,Insula", ""),
        ("1001\n1002\n", "1001,1002", ""),
    ],
)
def test_label_tables_as_atlases_ship_them(tmp_path, text, names, ids):
    (tmp_path / "r.txt").write_text(text)
    regions = read_regions(tmp_path / "r.txt")
    assert (",".join(regions.names), ",".join(regions.ids or [])) == (names, ids)


def test_a_sheet_with_a_far_stray_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "age"])
    book.active.append(["a", 40])
    book.active["Z1000000"] = "x"
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(StudyError, match="reaches row 1,000,000 and column 26"):
        read_table(tmp_path / "stray.xlsx")
