import pytest

from stfilters.scoring.similarity import SlotType, equivalent, guess_type, similarity

POINTS = {"Ponce": (18.01, -66.61), "Coto Laurel": (18.05, -66.55), "Guánica": (17.97, -66.91)}


def locate(name, kind):
    return POINTS.get(name)


@pytest.mark.parametrize(
    ("kind", "predicted", "gold", "expected"),
    [
        ("number", 7.2, 7.3, 1 - 0.1 / 7.3),
        ("number", 14.6, 7.3, 0),
        ("number", -80, -100, 0.8),
        ("number", 0, 0, 1),
        ("number", 0.01, 0, 0),
        ("number", "many", 3, 0),
        ("number", float("nan"), 3, 0),
        ("date", "2019-12-31", "2020-01-01", 1),
        ("date", "2019-12-30", "2020-01-01", 0),
        ("time", "23:58:00", "00:03:00", 1),
        ("time", "23:57:59", "00:03:00", 0),
        ("duration", "PT1M", 50, 1),
        ("duration", 61, 50, 0),
        ("boolean", False, True, 0),
        ("text", "Air Example", "Example Air", 0),
        ("city", "Coto Laurel", "Ponce", 1),
        ("city", "Guánica", "Ponce", 0),
        ("region", "Guánica", "Ponce", 1),
        ("city", "Nowhere", "Ponce", 0),
    ],
)
def test_similarity_follows_the_paper(kind, predicted, gold, expected):
    assert similarity(SlotType(kind), predicted, gold, locate) == pytest.approx(expected)


def test_a_slot_may_set_its_own_tolerance():
    assert similarity(SlotType("date", tolerance=0), "2020-01-02", "2020-01-01") == 0
    assert similarity(SlotType("city", tolerance=40), "Guánica", "Ponce", locate) == 1


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("number", "7.0", 7),
        ("time", "T08:24", "08:24:00"),
        ("boolean", "yes", True),
        ("country", "#NewZealand", "New Zealand"),
        ("city", "GUANICA", "Guánica"),
    ],
)
def test_spellings_of_one_value_are_equivalent(kind, a, b):
    assert equivalent(SlotType(kind), a, b)


def test_a_slot_without_a_schema_is_typed_by_its_value():
    values = [3, True, "2020-01-06", "10:32:18", "ATR 72-600"]
    assert [guess_type(value).kind for value in values] == ["number", "boolean", "date", "time", "text"]
