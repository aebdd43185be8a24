"""Whatever is written is read back exactly or refused with a message; nothing else happens."""

import csv
import gzip
import io
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from scan2marker.errors import StudyError
from scan2marker.features.region_table import read_regions
from scan2marker.io.bundle import load_bundle, save_bundle
from scan2marker.io.matrix import read_matrix
from scan2marker.io.model_file import SECTIONS, read_model, write_model
from scan2marker.io.names import file_name
from scan2marker.io.numbers import as_number
from scan2marker.io.plain_numbers import plain_numbers
from scan2marker.io.results import read_rows, write_matrix, write_rows
from scan2marker.io.table import read_table
from scan2marker.io.text import read_text

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)
SEEDS = st.integers(0, 2**32)
PIECES = [*'ab012.,;|\t"\n\n\r #-é', "Total", "n/a", "```", "name", "id", "1,234", "inf", "\0"]
SOUP = st.lists(st.sampled_from(PIECES), max_size=40).map(lambda parts: "".join(parts).encode())


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file.csv"


def random_numbers(rng, shape):
    """The values, and their cells in one of the ways that programs print them."""
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-8, 8, shape[1])
    form = rng.choice(["{!r}", "{:.4f}", "{:+.3e}", "{:.18E}", "{:14.5f}"])
    cells = np.array([[form.format(v) for v in row] for row in values.tolist()], dtype=object)
    values = cells.astype(float)
    gaps = rng.random(shape) < rng.choice([0, 0.1])
    gaps[:, [0, -1]] = False
    values[gaps], cells[gaps] = np.nan, rng.choice(["", "NA", "nan", "n/a", "NaN", "#N/A", "."])
    return values, cells.tolist()


def saved(rng, rows):
    """As a spreadsheet of some country would."""
    separator, text = rng.choice(list(",;\t|")), io.StringIO()
    if rng.random() < 0.3:
        rows = [[cell if cell == "." else cell.replace(".", ",") for cell in row] for row in rows]
        separator = rng.choice(list(";\t"))
    ends, quoting = rng.choice(["\n", "\r\n"]), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=ends, quoting=int(quoting)).writerows(rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


@seeded
@given(SEEDS)
def test_a_table_is_read_as_it_was_written(path, seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 8), rng.choice([1, 2, 5, 140])
    values, cells = random_numbers(rng, (height, width))
    names = [f"f{column}" for column in range(width)]
    notes = rng.choice(["é", "a, b", "c; d", 'say "x"', "two\nlines", "", "true"], height).tolist()
    ids, place = [f"{row:03d}" for row in range(height)], rng.integers(width + 1)
    rows = zip(["id", *ids], ["note", *notes], [names, *cells], strict=True)
    path.write_bytes(saved(rng, [[i, *row[:place], note, *row[place:]] for i, note, row in rows]))
    table = read_table(path, ["id"])
    assert (table.text("id"), table.text("note")) == (ids, notes)
    chosen = rng.permutation(width)[: rng.integers(1, width + 1)]
    np.testing.assert_array_equal(table.matrix([names[c] for c in chosen]), values[:, chosen])


@seeded
@given(SEEDS, st.booleans(), st.booleans())
def test_a_matrix_is_read_as_it_was_written(path, seed, has_header, has_labels):
    rng = np.random.default_rng(seed)
    values, cells = random_numbers(rng, rng.integers(2, 9, 2))
    names, labels = ([f"left {i}" for i in range(size)] for size in values.shape[::-1])
    rows = [[label] * has_labels + row for label, row in zip(labels, cells, strict=True)]
    path.write_bytes(saved(rng, [[""] * has_labels + names] * has_header + rows))
    matrix = read_matrix(path)
    np.testing.assert_array_equal(matrix.values, values)
    assert matrix.column_names == (names if has_header else None)
    assert matrix.row_names == (labels if has_labels else None)


@settings(seeded, max_examples=600)
@given(
    st.lists(
        st.lists(
            st.sampled_from([*"019.,-+e _[]{}", "true", "null", "nan", "NA", '"', "9" * 20]),
            max_size=4,
        ).map("".join),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(".,"),
)
def test_the_fast_reading_of_numbers_never_differs_from_the_careful_one(cells, decimal):
    fast = plain_numbers(";".join(cells), len(cells), ";", decimal)
    if fast is not None:
        careful = [as_number(cell.strip(), decimal) for cell in cells]
        assert None not in careful
        np.testing.assert_array_equal(fast, careful)


@settings(seeded, max_examples=500)
@given(SOUP | st.binary(max_size=60))
def test_any_bytes_give_a_result_or_a_message(path, content):
    path.write_bytes(content)
    with suppress(StudyError):
        assert read_regions(path).names
    with suppress(StudyError):
        table = read_table(path, ["a"])
        assert all(len(table.text(name)) == len(table) for name in table.columns)
        assert table.matrix(list(table.columns)).shape == (len(table), len(table.columns))
    with suppress(StudyError):
        matrix = read_matrix(path)
        rows, columns = matrix.values.shape
        assert len(matrix.row_names or range(rows)) == rows
        assert len(matrix.column_names or range(columns)) == columns


@seeded
@given(st.text("=+-@'\"\t\r\n1a.,;/é", min_size=1, max_size=6))
def test_text_survives_a_result_table_and_is_no_formula(path, text):
    write_rows(path, [text, "x"], [{text: text, "x": -1.5}])
    assert read_rows(path, ["x"]) == [{text: text, "x": -1.5}]
    written = path.read_bytes()
    write_matrix(path, np.array([[-1.5]]), ["x"], {text: [text]})
    assert path.read_bytes() == written
    for separator in "\t,;":
        with path.open(encoding="utf-8", newline="") as file:
            cell, *rest = next(csv.reader(file, delimiter=separator))
        assert not cell.startswith(tuple("=+-@")) or as_number(text) is not None
        assert not any(other.startswith(tuple("=+-@")) for other in rest)
    assert "/" not in file_name(text)
    assert not file_name(text).startswith(".")


DTYPES = st.sampled_from(["f8", "f4", "i8", "u1", "?", "U3"])
ARRAYS = arrays(DTYPES.map(np.dtype), array_shapes(min_dims=0, min_side=0, max_side=3))


@settings(seeded, max_examples=60)
@given(st.dictionaries(st.sampled_from(["a", "$array", "é", ""]), ARRAYS))
def test_a_bundle_keeps_arrays_of_every_kind(path, content):
    save_bundle(path, [content, {key: array.T for key, array in content.items()}, np.float64(2)])
    loaded, transposed, number = load_bundle(path)
    assert (loaded.keys(), number) == (content.keys(), 2)
    for key, array in content.items():
        np.testing.assert_array_equal(loaded[key], array, strict=True)
        np.testing.assert_array_equal(transposed[key], array.T, strict=True)


WEIGHTS = np.array([0.1, -2.5e-7, 3.0])
MODEL = {name: {"key": [1, "é"]} for name in SECTIONS} | {"pipeline": {"weights": WEIGHTS}}


@seeded
@given(SEEDS)
def test_a_damaged_model_is_refused_or_unharmed(path, seed):
    rng = np.random.default_rng(seed)
    write_model(path, MODEL)
    content, place = path.read_bytes(), rng.integers(path.stat().st_size)
    new = rng.choice(["", "7", "-", '"', "]", " ", "null"]).encode()
    path.write_bytes(content[:place] + new + content[place + rng.integers(3) :])
    with suppress(StudyError):
        model = read_model(path)
        assert model["pipeline"]["weights"].tolist() == WEIGHTS.tolist()
        assert model["recipe"] == MODEL["recipe"]


def test_a_model_may_be_laid_out_anew_but_not_edited(path):
    write_model(path, MODEL)
    text = json.dumps(json.loads(path.read_bytes()), indent=4, sort_keys=True)
    path.write_text(text, newline="\r\n")
    assert read_model(path)["pipeline"]["weights"].tolist() == WEIGHTS.tolist()
    path.write_text(text.replace("0.1", "0.2"))
    with pytest.raises(StudyError, match="changed after it was saved"):
        read_model(path)


def test_input_past_a_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50 * 2**30)
    with pytest.raises(StudyError, match="limit of 500 MB"):
        read_table(tmp_path / "huge.csv")
    (tmp_path / "packed.gz").write_bytes(gzip.compress(b"1," * 2**20))
    with pytest.raises(StudyError, match="limit of 1 MB"):
        read_text(tmp_path / "packed.gz", megabytes=1)
    np.lib.format.open_memmap(tmp_path / "huge.npy", "w+", "f4", (50_000, 50_000))
    with pytest.raises(StudyError, match="over 100,000,000 values"):
        read_matrix(tmp_path / "huge.npy")
    (tmp_path / "regions.txt").write_text("\n".join(f"r{i}" for i in range(1201)))
    with pytest.raises(StudyError, match="limit of 1,200"):
        read_regions(tmp_path / "regions.txt")
