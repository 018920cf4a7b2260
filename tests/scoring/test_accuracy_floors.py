import pytest

from benchmarks.accuracy import Figure
from benchmarks.accuracy.__main__ import row


@pytest.mark.parametrize(
    ("figure", "ending"),
    [
        (Figure("F1", 71, target=70, floor=69), "69"),
        (Figure("F1", 69.5, target=70, floor=69), "target missed"),
        (Figure("F1", 68, target=70, floor=69), "PAST THE FLOOR"),
        (Figure("F1", float("nan"), floor=69), "PAST THE FLOOR"),
        (Figure("error rate", 17, target=15, floor=16, lower_is_better=True), "PAST THE FLOOR"),
    ],
)
def test_a_figure_is_judged_by_its_target_and_its_floor(figure, ending):
    assert row(figure).endswith(ending)
