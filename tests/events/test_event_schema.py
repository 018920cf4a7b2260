import pytest

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import read_facts
from stfilters.events.schema import load_schema, parse_schema

EARTHQUAKE = load_schema("earthquake")


def test_an_earthquake_has_the_twenty_slots_of_the_paper():
    assert len(EARTHQUAKE.slots) == 20
    assert [name for name, slot in EARTHQUAKE.slots.items() if slot.multiple] == [
        "countries_affected",
        "regions_affected",
    ]


def test_a_schema_file_is_named_after_its_stem(tmp_path):
    path = tmp_path / "flood.toml"
    path.write_text('[slots.crest]\ntype = "time"\ntolerance = 3600\n')
    schema = load_schema(path)
    assert (schema.name, schema.slot_types) == ("flood", {"crest": ("time", 3600)})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "no slots"),
        ("[slots.dead", "flood.toml: Expected ']'"),
        ('[slots.dead]\ntype = "count"', "slot dead: set type to one of number"),
        ('[slots.dead]\ntype = "number"\ntolerence = 1', "unknown key tolerence; try tolerance"),
        ('[slots.dead]\ntype = "number"\nmultiple = "yes"', "multiple must be true or false"),
        ('[slots.dead]\ntype = "number"\ncues.en = "_ dead"', "cues must be a list of patterns"),
    ],
)
def test_a_faulty_schema_is_explained(tmp_path, source, message):
    (tmp_path / "flood.toml").write_text(source)
    with pytest.raises(StfiltersError, match=message):
        load_schema(tmp_path / "flood.toml")


def test_an_unknown_schema_lists_the_shipped_ones():
    with pytest.raises(StfiltersError, match="one of: earthquake"):
        load_schema("earthquakes")


def test_facts_are_lists_without_empty_values():
    line = {"event_id": 7, "slots": {"dead": 3, "city": "", "depth": None, "countries_affected": ["Peru"]}}
    assert read_facts([line], EARTHQUAKE) == {"7": {"dead": [3], "countries_affected": ["Peru"]}}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"text": "a post"}], "no event_id"),
        ([{"event_id": "a", "slots": {}}] * 2, "listed twice"),
        ([{"event_id": "a", "slots": {"dead": "many"}}], 'event a: dead is "many", which is no number'),
    ],
)
def test_a_faulty_knowledge_base_is_explained(lines, message):
    with pytest.raises(StfiltersError, match=message):
        read_facts(lines, EARTHQUAKE)


@pytest.mark.parametrize(
    ("slot", "cell", "values"),
    [
        ("magnitude", "7,3", [7.3]),
        ("dead", "1,200", [1200]),
        ("dead", "1.200", [1200]),
        ("dead", "n/a", None),
        ("latitude", "−17,992", [-17.992]),
        ("depth", "10 km", [10]),
        ("date", "9 March 2021", ["2021-03-09"]),
        ("time", "9:14 PM", ["21:14:00"]),
        ("time", "2021-03-09 18:14:08-03:00", ["21:14:08"]),
        ("tsunami", "Yes", [True]),
        ("countries_affected", "Peru; Korea, South", ["Peru", "Korea, South"]),
        ("countries_affected", "Peru, Bolivia", ["Peru", "Bolivia"]),
    ],
)
def test_cells_of_a_table(slot, cell, values):
    assert read_facts([{"event_id": "a", slot: cell}], EARTHQUAKE)["a"].get(slot) == values


def test_an_ambiguous_cell_is_refused():
    schema = parse_schema({"name": "flood", "slots": {"flow": {"type": "number"}}})
    with pytest.raises(StfiltersError, match=r"may be 1\.234 or 1234"):
        read_facts([{"event_id": "a", "flow": "1,234"}], schema)
    with pytest.raises(StfiltersError, match="--date-order"):
        read_facts([{"event_id": "a", "date": "01/02/2024"}], EARTHQUAKE)


def test_a_row_of_totals_is_no_event():
    rows = [
        {"event_id": "a", "dead": "3", "city": "Lima"},
        {"event_id": "b", "dead": "4"},
        {"event_id": "Sum", "dead": "7"},
    ]
    assert list(read_facts(rows, EARTHQUAKE)) == ["a", "b"]
