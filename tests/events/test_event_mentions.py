import pytest

from stfilters.errors import StfiltersError
from stfilters.events.reading import Reader
from stfilters.events.schema import Kinds, load_schema, parse_schema
from stfilters.text.tokens import tokenize

EARTHQUAKE = load_schema("earthquake")


def cued(text, lang="en", schema=EARTHQUAKE):
    tokens, offsets = tokenize(text, lang)
    reader = Reader(Kinds(schema), lang)
    reading = reader.finish(reader.skim({"id": "1", "text": text, "tokens": tokens, "offsets": offsets}))
    return {mention.cue: mention.value for mention in reading.mentions if mention.cue in schema.slots}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("M6.1 this morning", {"magnitude": 6.1}),
        ("magnitude 6,9", {"magnitude": 6.9}),
        ("a 7.8-magnitude quake", {"magnitude": 7.8}),
        ("at least twelve people were killed", {"dead": 12}),
        ("twenty-five dead, two hundred hurt", {"dead": 25, "injured": 200}),
        ("death toll rises to 1,200", {"dead": 1200}),
        ("death toll rises from 12 to 20", {"dead": 20}),
        ("2.5k injured", {"injured": 2500}),
        ("it killed 3, injuring 20", {"dead": 3, "injured": 20}),
        ("depth: 2.3 mi", {"depth": 3.7}),
        ("10km deep", {"depth": 10}),
        ("at 33.4°S, 70.6°W", {"latitude": -33.4, "longitude": -70.6}),
        ("toll after the 6 magnitude quake is unknown", {"magnitude": 6}),
        ("it destroyed 300 homes", {}),
        ("", {}),
    ],
)
def test_values_and_their_cues(text, values):
    assert cued(text) == values


def flood(*patterns):
    return parse_schema({"name": "flood", "slots": {"sheds": {"type": "number", "cues": {"en": list(patterns)}}}})


@pytest.mark.parametrize(
    ("patterns", "text", "values"),
    [
        (["_ shed*|barns"], "40 sheds", {"sheds": 40}),
        (["_ (more|old) sheds"], "40 more old sheds", {"sheds": 40}),
        (["_ (more|old) sheds"], "40 new sheds", {}),
        (["flooded ... _"], "flooded no fewer than 40", {"sheds": 40}),
        (["flooded ... _"], "flooded. Then 40", {}),
        (["_ sheds", "! <no> _"], "not 40 sheds", {}),
    ],
)
def test_the_pattern_language(patterns, text, values):
    assert cued(text, schema=flood(*patterns)) == values


@pytest.mark.parametrize(("pattern", "message"), [("_ of _", "mark the value once"), ("_ <huts>", "no such list")])
def test_a_faulty_pattern_is_explained(pattern, message):
    with pytest.raises(StfiltersError, match=message):
        cued("40 sheds", schema=flood(pattern))
