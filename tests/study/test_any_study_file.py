"""A study file with any mistake gives a plan or a message, never a traceback."""

import json
import random
from contextlib import suppress
from copy import deepcopy

import pytest

from cohorts import ANALYSIS, INPUT
from scan2marker.errors import StudyError
from scan2marker.study.downloads import read_downloads
from scan2marker.workflow.plan import make_plan

STUDY = {
    "name": "test",
    "seed": 1,
    "participants": [{"path": "participants.csv", "set": {"centre": "A"}, "rename": {"sex": "mf"}}],
    "id": "participant_id",
    "exclude": ["003"],
    "inputs": {
        "rest": INPUT | {"where": {"age": {"at_least": 0}}, "min_volumes": 50},
        "all": {"kind": "table", "path": "features.csv", "columns": "*", "drop": ["stage"]},
    },
    "expected": {"rest.edges": ["r1--r6"]},
    "analyses": {
        "main": ANALYSIS
        | {
            "selectors": ["none", {"cars": {"runs": 5}}],
            "covariates": [{"column": "mf", "reference": "F"}],
            "external": {"far": {"hospital": ["C"]}},
            "subgroups": {"old": {"age": {"above": 40}}},
        },
        "second": {
            "outcome": {"column": "score", "event": {"column": "age", "below": 45}},
            "features": "rest.strength",
            "confounds": "volumes",
            "group": "participant_id",
            "validation": {"leave_out": "hospital"},
        },
    },
}
ODD = [None, "", [], {}, [[]], [None], {"a": None}, {"": ""}, -1, 0, "1e999", "nan", True, "x" * 99]
ODD += ["age", "group", "hospital", "{age}", "{", "*", ".", "+", "signals", "\0", "rest", "table"]


@pytest.fixture(autouse=True)
def features(folder, people):
    people.assign(volume=people.age * 2).to_csv(folder / "features.csv")


def places(node):
    for key in range(len(node)) if isinstance(node, list) else list(node):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def outcome(path):
    try:
        json.dumps(make_plan(path))
    except StudyError as error:
        assert error.problems
        return "refused"
    return "planned"


def test_any_value_in_any_place(folder):
    rng, path, seen = random.Random(0), folder / "study.yaml", set()
    path.write_text(json.dumps(STUDY))
    make_plan(path)
    for _ in range(150):
        study = deepcopy(STUDY)
        for node, key in rng.sample(list(places(study)), rng.randint(1, 2)):
            node[key] = deepcopy(rng.choice(ODD))
        path.write_text(json.dumps(study))
        seen.add(outcome(path))
    assert seen == {"planned", "refused"}


def test_any_slip_of_the_keyboard(folder):
    rng, path, seen = random.Random(1), folder / "study.yaml", set()
    text = json.dumps(STUDY, indent=1).replace('"', "").replace(": *", ": '*'")
    text = text.replace(INPUT["path"], repr(INPUT["path"]))
    for _ in range(100):
        place = rng.randrange(len(text))
        typed = rng.choice([*"{}[]:,&*!?|>'\"#%\t\n -", "<<: ", "!!set ", "\x07", ""])
        path.write_text(text[:place] + typed + text[place + rng.randint(0, 2) :])
        seen.add(outcome(path))
    assert seen == {"planned", "refused"}


def test_any_list_of_downloads_stays_in_its_folder(tmp_path):
    rng, path, accepted = random.Random(2), tmp_path / "downloads.tsv", 0
    for _ in range(300):
        files = ["".join(rng.choices(["a", "b", "/", ".", "..", " "], k=3)) for _ in range(2)]
        rows = [f"{file}\thttps://example.org/file\t{'0' * 64}" for file in files]
        path.write_text("\n".join(["file\turl\tsha256", *rows]))
        with suppress(StudyError):
            first, second = ((tmp_path / file).resolve() for file, _, _ in read_downloads(path))
            assert tmp_path in first.parents and tmp_path in second.parents
            assert not first.is_relative_to(second) and not second.is_relative_to(first)
            accepted += 1
    assert accepted


@pytest.mark.parametrize(
    ("row", "message"), [(f"a,example.org/a,{'0' * 64}", "https://"), ("a,https://a,12", "64 hex")]
)
def test_a_faulty_download_is_named(tmp_path, row, message):
    (tmp_path / "downloads.csv").write_text(f"file,url,sha256\n{row}\n")
    with pytest.raises(StudyError, match=f"row 2: .*{message}"):
        read_downloads(tmp_path / "downloads.csv")
