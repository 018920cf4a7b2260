from pathlib import Path

import pytest

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import read_facts
from stfilters.events.schema import load_schema, parse_schema

EARTHQUAKE = load_schema("earthquake")


def test_an_earthquake_has_the_twenty_slots_of_the_paper():
    assert len(EARTHQUAKE.slots.keys() - {"displaced"}) == 20
    assert [name for name, slot in EARTHQUAKE.slots.items() if slot.multiple] == [
        "countries_affected",
        "regions_affected",
    ]


def test_a_schema_file_is_named_after_its_stem(tmp_path):
    path = tmp_path / "flood.toml"
    path.write_text('inherit = false\n[slots.crest]\ntype = "time"\ntolerance = 3600\n')
    schema = load_schema(path)
    assert (schema.name, schema.slot_types) == ("flood", {"crest": ("time", 3600)})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("inherit = false", "no slots"),
        ('[slots.dead]\ntype = "text"', "in every kind this is a number"),
        ('[slots.hit]\ntype = "number"\nderived = "dead + hurt"', "derived names hurt, which is no slot"),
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
    with pytest.raises(StfiltersError, match=r"one of: attack, .*earthquake"):
        load_schema("earthquakes")


@pytest.fixture
def found_with(annotated, templates, tmp_path):
    """The slots of the incidents that a schema file with this text finds in some posts."""

    def find(source, *posts, name="own"):
        (path := tmp_path / f"{name}.toml").write_text(source, encoding="utf-8")
        found = templates(annotated(*posts, event_id=None), schema=path)
        assert {template["kind"] for template in found} == {name}
        return [template["slots"] for template in found]

    return find


def test_a_kind_of_ones_own_inherits_the_common_slots_and_their_cues_and_needs_no_training(found_with):
    source = (Path(__file__).parents[2] / "examples/avalanche.toml").read_text(encoding="utf-8")
    posts = "Avalanche near Innsbruck kills 2, 5 skiers were buried", "An avalanche of emails in London"
    german = {"lang": "de", "text": "Lawine bei Innsbruck: drei Verletzte"}
    [slots] = found_with(source, *posts, german, "M6.1 earthquake in Chile kills 9", name="avalanche")
    assert slots.items() >= {"date": "2021-03-09", "country": "Austria", "dead": 2, "injured": 3, "buried": 5}.items()


def test_a_kind_that_inherits_nothing_has_only_its_own_slots_and_the_others_keep_their_tolls(found_with):
    source = 'inherit = false\ncues.en = ["avalanche"]\n[slots.dead]\ntype = "number"'
    posts = "Avalanche near Innsbruck kills 2", "Storm kills 9 in Cuba", "Cuba storm: 12 dead"
    assert found_with(source, *posts) == [{"dead": 2}]


def test_a_file_may_take_the_place_of_a_shipped_kind_and_rename_its_town(found_with):
    source = 'cues.en = ["spate"]\n[slots.town]\ntype = "city"'
    found = found_with(source, "Spate in Kendal kills 3", "Floods in Dhaka kill 8", name="flood")
    assert [(slots["town"], slots["dead"], "city" in slots) for slots in found] == [
        ("Dhaka", 8, False),
        ("Kendal", 3, False),
    ]


def test_the_fatalities_of_a_stored_plane_crash_schema_are_its_dead(found_with):
    source = '[slots]\nfatalities = { type = "number", trend = "rising" }'
    [slots] = found_with(source, "Plane crash in Peru: 41 people killed", name="plane-crash")
    assert slots["dead"] == 41
    assert list(parse_schema({"name": "plane-crash", "slots": {"fatalities": {"type": "number"}}}).slots) == ["dead"]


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
