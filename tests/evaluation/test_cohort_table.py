import pytest

from scan2marker.evaluation.cohort_table import side_names


@pytest.mark.parametrize(
    ("event", "other"),
    [
        ("gos ≥ 3", "gos < 3"),
        ("gos > 3", "gos ≤ 3"),
        ("state = awake", "state ≠ awake"),
        ("state = awake or drowsy", "not (state = awake or drowsy)"),
        ("age ≥ 3 and < 9", "not (age ≥ 3 and < 9)"),
    ],
)
def test_the_other_side_of_an_event_is_named(event, other):
    assert side_names("score", [], event) == [other, event]
