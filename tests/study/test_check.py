import pandas as pd
import pytest

from cohorts import INPUT, write_study
from scan2marker.errors import StudyError
from scan2marker.workflow.plan import make_plan


def problems(study):
    with pytest.raises(StudyError) as caught:
        make_plan(study)
    return caught.value.problems


def roster(study):
    return make_plan(study)["analyses"]["main"]["roster"]


def test_all_problems_come_at_once(folder):
    inputs = {"rest": INPUT | {"fisherz": True}, "sc": {"kind": "table", "path": "absent.csv"}}
    analysis = {"covariates": ["agee"], "features": ["rest.edge"], "modles": ["pls"]}
    found = problems(write_study(folder, analysis, inputs=inputs, sead=3))
    assert len(found) == 6
    for expected in (
        "sead: unknown key. Did you mean 'seed'?",
        "inputs.rest.fisherz: unknown key. Did you mean 'fisher_z'?",
        "analyses.main.modles: unknown key. Did you mean 'models'?",
        "absent.csv: no such file",
        "has no column 'agee'. Did you mean 'age'?",
        "there is no feature set 'rest.edge'. Did you mean 'rest.edges'?",
    ):
        assert any(expected in problem for problem in found), expected


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ({"validation": {"folds": 18}, "where": {"age": {"above": 25}}}, "fewer than the 18 folds"),
        ({"validation": {"folds": "many"}}, "validation.folds: 'many' should be a valid integer"),
        ({"outcome": {"column": "group", "positive": "patients"}}, "Did you mean 'patient'?"),
        ({"outcome": {"column": "stage", "positive": "mild"}}, "Say which values are `negative`"),
        ({"outcome": "group"}, "Say which is `positive`"),
        ({"outcome": "stage", "selectors": ["cars"]}, "an analysis for each contrast"),
        ({"outcome": "score", "models": ["lda"]}, "lda cannot take a numeric outcome"),
        ({"selectors": ["lassoo"]}, "Did you mean 'lasso'?"),
        ({"selectors": [{"cars": {"run": 3}}]}, "selectors.0.cars.run: unknown key. Did you"),
        ({"selectors": {"cars": {"runs": 1}}}, "selectors.cars.runs: '1' should be greater"),
        ({"where": {"place": "A"}, "external": {"a": {"sex": "F"}}}, "has no column 'place'"),
        ({"covariates": "age, sex"}, "Write several as a list: [age, sex]"),
        ({"where": {"age": ">45"}}, "Write a bound as {above: 45}"),
        ({"outcome": {"column": "stage", "names": {"mid": "a"}}}, "Did you mean 'mild'?"),
        ({"outcome": {"column": "stage", "names": {"mild": "none"}}}, "two classes one name"),
        ({"covariates": ["group"]}, "is the outcome"),
        ({"confounds": ["age"], "models": ["knn"]}, "knn can recover a confound"),
        ({"site": "stage"}, "has one outcome only"),
        ({"external": {"far": {"hospital": "D"}}}, "nobody has 'D'"),
        ({"external": {"training": {"hospital": "A"}}}, "Choose another name"),
        ({"external": {"a": {"hospital": "A"}, "f": {"sex": "F"}}}, "Let no cohorts overlap"),
        ({"models": [{"custom": {"estimator": "own.py:Model"}}]}, "own.py: no such file"),
    ],
)
def test_a_faulty_analysis_is_named(folder, analysis, message):
    assert any(message in problem for problem in problems(write_study(folder, analysis)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\nname: b\n", "line 2: the key 'name' is repeated"),
        ("name: a\n\tseed: 1\n", "line 2: not valid YAML"),
        ("name: a\n\tseed: 1\n", "not tabs"),
        ("```yaml\nname: a\n```\n", "Delete the lines of backticks"),
        ('participants: "data\\clinic.csv"\n', "not a backslash"),
        ("name: a\nparticipants: “p.csv”\n", "line 2: “p.csv” has a word processor's quotes"),
        ("name: a\ndescription:\n", "description: has no value"),
        pytest.param("# padding\n" * 200_000, "over the limit of 1 MB", id="large"),
        pytest.param("a: " + "[" * 5000, "not valid YAML", id="deep"),
        ("- a\n", "`key: value` pairs"),
        ("name: a\nparticipants: participants.csv\n", "inputs: this key is required"),
        ("name: ../a\n", "as it names files too"),
        ("name: &a [*a]\n", "an alias to itself"),
        ("name: a\nparticipants: p.csv\ninputs: {x: {kind: tabel}}\n", "Did you mean 'table'?"),
    ],
)
def test_a_faulty_file_is_named(folder, text, message):
    (folder / "study.yaml").write_text(text)
    assert any(message in problem for problem in problems(folder / "study.yaml"))


def test_ids_are_text_in_the_study_file(folder):
    study = write_study(folder)
    study.write_text(study.read_text() + "exclude: [010]\n")
    assert make_plan(study)["excluded"] == ["010"]


def test_spelling_and_row_order_change_nothing(folder, people):
    study = write_study(folder, {"covariates": ["sex", "age"]})
    clean = roster(study)
    people.loc[[1, 2], "group"] = ["PATIENT ", " Control"]
    people.loc[3, "sex"] = people.loc[3, "sex"].lower()
    people[::-1].rename(columns=str.title).to_csv(folder / "participants.csv", sep=";", decimal=",")
    assert roster(study) == clean


def test_text_in_a_numeric_column_names_its_cell(folder, people):
    people.astype(str).assign(age=["40"] * 4 + ["<5"] + ["50"] * 31).to_csv(
        folder / "participants.csv"
    )
    [found] = problems(write_study(folder, {"covariates": ["age"]}))
    assert "participants.csv, row 6, column 'age': '<5' is not a number" in found


def test_a_few_missing_are_left_out_and_many_stop_the_study(folder, people):
    people.loc[0, "group"] = "n/a"
    people.to_csv(folder / "participants.csv")
    (folder / "signals" / "002.tsv").unlink()
    plan = make_plan(write_study(folder))
    assert list(plan["inputs"]["rest"]["missing"]) == ["002"]
    assert plan["analyses"]["main"]["roster"]["left_out"] == {"001": "group is missing"}
    wrong = {"rest": INPUT | {"path": "elsewhere/{participant_id}.tsv"}}
    assert "36 of 36 scans are missing" in problems(write_study(folder, inputs=wrong))[0]


def test_a_nearly_equal_id_is_suggested_and_never_joined(folder):
    (folder / "signals" / "007.tsv").rename(folder / "signals" / "sub-0007.tsv")
    assert "sub-0007.tsv instead of" in problems(write_study(folder))[0]


def test_several_tables_may_share_ids(folder, people):
    people.to_excel(folder / "a.xlsx")
    people.rename(columns={"group": "Dx"}).to_csv(folder / "b.csv")
    sources = [
        {"path": "a.xlsx", "set": {"site": "A"}},
        {"path": "b.csv", "set": {"site": "B"}, "rename": {"Dx": "group"}},
    ]
    assert "is also in" in problems(write_study(folder, participants=sources))[0]
    rows = roster(write_study(folder, participants=sources, id="{site}_{participant_id}"))["rows"]
    assert (len(rows), rows["A_001"]["y"], rows["B_002"]["y"]) == (72, 0, 1)


def test_a_persons_scans_stay_together_though_no_group_is_named(folder, people):
    visits = pd.concat([people.assign(visit=1, site="A"), people.assign(visit=2, site="B")])
    visits.to_csv(folder / "participants.csv")
    rows = roster(write_study(folder, id="{participant_id}_{visit}"))["rows"]
    assert rows["001_1"]["group"] == rows["001_2"]["group"] != rows["002_1"]["group"]
    rows = roster(write_study(folder, id="{participant_id}_{site}"))["rows"]
    assert len({row["group"] for row in rows.values()}) == 72


def test_no_role_becomes_a_feature_under_any_name(folder, people):
    people.assign(dx=people.pop("group").eq("patient") * 1).to_csv(folder / "participants.csv")
    study = write_study(
        folder,
        {"outcome": {"column": "ill", "positive": 1}, "features": ["all"], "covariates": ["age"]},
        participants={"path": "participants.csv", "rename": {"dx": "ill"}},
        inputs={"all": {"kind": "table", "path": "participants.csv"}},
    )
    assert make_plan(study)["inputs"]["all"]["settings"]["columns"] == ["score"]


def test_results_may_not_replace_inputs(folder):
    (folder / "signals").rename(folder / "timeseries")
    inputs = {"rest": INPUT | {"path": "timeseries/{participant_id}.tsv"}}
    assert "would replace them" in problems(write_study(folder, inputs=inputs, output="."))[0]


@pytest.mark.parametrize(
    ("cells", "positive"),
    [
        (["no", "Yes", "N", "y"], "yes"),
        (["0", "1.0", "0.0", "1"], 1),
        (["FALSE", "TRUE", "False", "true"], True),
        (["-", "+", "-", "+"], "+"),
        (["yes", "NO", "yes", "no"], "no"),
    ],
)
def test_two_classes_however_they_are_spelt(folder, people, cells, positive):
    people.assign(ill=cells * 9, again=cells * 9).to_csv(folder / "participants.csv")
    found = roster(write_study(folder, {"outcome": {"column": "ill", "positive": positive}}))
    assert [row["y"] for row in found["rows"].values()] == [0, 1] * 18
    rows = roster(write_study(folder, {"covariates": "again"}))["rows"].values()
    first, second, *others = (row["terms"]["again"] for row in rows)
    assert None is not first != second is not None
    assert others == [first, second] * 17


def test_values_can_be_given_names(folder, people):
    people.assign(type=[-1, 0, 2] * 12).to_csv(folder / "participants.csv")
    outcome = {"column": "type", "names": {0: "MS", -1: "control", 2: "other"}}
    assert roster(write_study(folder, {"outcome": outcome}))["classes"] == [
        "control",
        "MS",
        "other",
    ]
    outcome |= {"positive": 0, "negative": [-1, 2]}
    assert roster(write_study(folder, {"outcome": outcome}))["classes"] == [
        "control or other",
        "MS",
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2020-03-01", "2021-04-02", "2021-04-03"], "holds dates"),
        (["01.03.2020", "2/4/21", "3 May 2021"], "holds dates"),
        (["<5", "<5", "7"], "'<5' is not a number"),
        (["1.200,5", "3.917,7", "950,1"], "has a thousands separator"),
        (["12%", "15%", "20%"], "'12%' is not a number"),
        (["", "n/a", ""], "is empty for everybody"),
    ],
)
def test_a_covariate_is_never_a_category_by_accident(folder, people, cells, message):
    people.assign(extra=cells * 12).to_csv(folder / "participants.csv")
    assert message in problems(write_study(folder, {"covariates": "extra"}))[0]


def test_ids_that_a_spreadsheet_changed_are_named(folder, people):
    numbers = people.participant_id.astype(int)
    for ids, message in (
        (numbers, "001.tsv instead of"),
        (numbers * 1.0, "001.tsv instead of"),
        ([f"1.{number:05d}E+11" for number in numbers], "row 2: a spreadsheet has rounded the id"),
    ):
        people.assign(participant_id=ids).to_csv(folder / "participants.csv")
        assert message in problems(write_study(folder))[0]


def test_paths_as_people_write_them(folder, monkeypatch):
    def study(start):
        return write_study(
            folder, inputs={"rest": INPUT | {"path": start + "{participant_id}.tsv"}}
        )

    monkeypatch.setenv("HOME", str(folder))
    scans = make_plan(study("signals/"))["inputs"]["rest"]["scans"]
    for start in ("~/signals/", f"{folder}/signals/", ".\\signals\\", "../study/signals//"):
        assert make_plan(study(start))["inputs"]["rest"]["scans"] == scans
    assert "a path on Windows" in problems(study("C:\\signals\\"))[0]
    assert "control character" in problems(study("data\timeseries/"))[0]
    assert "scans are missing" in problems(study("~nobody-here/"))[0]
    (folder / "signals" / "002.tsv").unlink()
    (folder / "signals" / "002.tsv").symlink_to("unfetched")
    assert "002.tsv: is a link to no file" in problems(study("signals/"))[0]


def feature_study(folder, table):
    table.to_csv(folder / "features.csv", index=False)
    inputs = {"all": {"kind": "table", "path": "features.csv"}}
    return write_study(folder, {"features": "all"}, inputs=inputs)


def test_only_measurements_are_features(folder, people):
    table = people[["participant_id", "age", "sex", "score"]].assign(note=[""] * 35 + ["moved"])
    table.insert(0, "X", range(1, 37))
    found = make_plan(feature_study(folder, table))["inputs"]["all"]
    assert found["settings"]["columns"] == ["age", "score"]
    assert found["warnings"] == [
        "text columns are not features: sex, note",
        "row numbers are not features: X",
    ]


def test_a_feature_table_of_another_shape_is_explained(folder, people):
    table = people[["participant_id", "age", "score"]]
    for other, message in (
        (table.set_index("participant_id").T.reset_index(), "Transpose it"),
        (table.melt("participant_id"), "row 38: the id '001' is repeated"),
        (table.assign(participant_id="sub-" + table.participant_id), "001 (sub-001)"),
        (table.assign(age="1 200,5"), "row 2, column 'age': '1 200,5' has a thousands separator"),
    ):
        assert message in problems(feature_study(folder, other))[0]


def test_too_many_participants_are_refused(folder):
    (folder / "participants.csv").write_text(
        "\n".join(["participant_id", *map(str, range(20_001))])
    )
    assert "over the limit of 20,000 rows" in problems(write_study(folder))[0]


def test_features_may_be_numbered_like_the_participants(folder, people):
    table = people[["participant_id"]].assign(**dict.fromkeys(["001", "002", "003"], people.score))
    assert make_plan(feature_study(folder, table))["inputs"]["all"]["tables"] == {"": 3}
