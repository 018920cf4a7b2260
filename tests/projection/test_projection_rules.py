"""Each rule of PHEME sections 4.3.1 and 4.4.2, on given links. Target tokens are named by their numbers."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from stfilters.projection.stage import Projector

TARGET = "t0 t1 t2 t3 t4 t5 t6 t7 t8 t9"


def span(text, words, label, **attributes):
    start = text.index(words)
    return {"start": start, "end": start + len(words), "text": words, "label": label, **attributes}


def project(text, marks, alignment, translation=TARGET, to="de", **fields):
    spans = [span(text, words, label, **dict(*attributes)) for words, label, *attributes in marks]
    record = {"id": "1", "text": text, "spans": spans, "translation": translation, "alignment": alignment, **fields}
    return Projector(to, pretokenized=True)([record])[0]


def texts(record):
    return [span["text"] for span in record["spans"]]


@pytest.mark.parametrize(
    ("words", "label", "alignment", "expected"),
    [
        ("a", "LOCATION", "0-3", "t3"),
        ("a b", "LOCATION", "0-3 1-3", "t3"),
        ("a", "LOCATION", "0-3 0-4", "t3 t4"),
        ("a b", "LOCATION", "0-4 1-3", "t3 t4"),
        ("a", "EVENT", "0-1 0-3", "t1 t2 t3"),
        ("a", "EVENT", "0-1 0-4", "t1 t2 t3 t4"),
        ("a", "EVENT", "0-1 0-5 0-6", "t5 t6"),
        ("a", "EVENT", "0-1 0-5", "t1"),
        ("a b c", "TIMEX", "0-1 1-4 2-5", "t1 t2 t3 t4 t5"),
        ("a b c", "TIMEX", "0-1 1-5 2-6", "t5 t6"),
        ("a b", "TIMEX", "0-1 1-3", "t1"),
        ("a b", "TIMEX", "0-1 1-3 1-4", "t3 t4"),
        ("b", "DISEASE", "0-0 1-7", "t7"),
    ],
)
def test_blocks_breaks_and_ties(words, label, alignment, expected):
    assert texts(project("a b c", [(words, label)], alignment)) == [expected]


@pytest.mark.parametrize("winner", ["LOCATION", "TIMEX"])
@pytest.mark.parametrize("loser", ["SPATIAL_ENTITY", "EVENT"])
def test_locations_and_times_win_a_collision(winner, loser):
    record = project("a b", [("a", loser), ("b", winner)], "0-2 1-2")
    assert [span["label"] for span in record["spans"]] == [winner]
    assert record["dropped_spans"] == [span("a b", "a", loser, reason="collision")]


def test_between_equals_the_less_confident_span_keeps_what_is_left():
    assert texts(project("a b c", [("a", "LOCATION"), ("b c", "LOCATION")], "0-2 1-2 1-3")) == ["t2", "t3"]


def test_a_small_word_in_a_name_does_not_set_its_edge():
    record = project(
        "Ministry of Transport", [("Ministry of Transport", "ORG")], "0-1 1-0 2-1", "des Verkehrsministeriums"
    )
    assert texts(record) == ["Verkehrsministeriums"]


def test_spans_that_were_nested_stay_nested():
    assert texts(project("a b", [("a", "LOCATION"), ("a b", "SPATIAL_ENTITY")], "0-2 1-1")) == ["t1 t2", "t2"]


def test_ids_travel_and_links_to_a_dropped_span_go():
    marks = [("a", "EVENT", {"eiid": "ei1"}), ("b", "EVENT", {"eiid": "ei2"}), ("c", "TIMEX", {"tid": "t1"})]
    links = [{"tag": "TLINK", "eventInstanceID": event, "relatedToTime": "t1"} for event in ("ei1", "ei2")]
    record = project("a b c", marks, "0-1 2-0", links=links)
    assert [span.get("tid") or span["eiid"] for span in record["spans"]] == ["t1", "ei1"]
    assert [(span["eiid"], span["reason"]) for span in record["dropped_spans"]] == [("ei2", "unaligned")]
    assert (record["links"], record["original"]["links"]) == (links[:1], links)


def test_confidence_falls_with_bridged_and_unaligned_tokens():
    alignments = ["0-1 1-2", "0-1 1-3", "0-1"]
    assert [project("a b", [("a b", "LOCATION")], a)["spans"][0]["confidence"] for a in alignments] == [1, 0.67, 0.5]


def test_signs_and_punctuation_stay_outside():
    marks = [("Munich", "LOCATION"), ("Nepal", "LOCATION")]
    assert texts(project("#Munich #PrayForNepal", marks, "0-0 0-2 1-1", "(#München), #PrayForNepal !")) == [
        "München",
        "Nepal",
    ]


@pytest.mark.parametrize(
    ("text", "names", "alignment", "translation", "expected"),
    [
        ("London - Paris", ["London", "Paris"], "0-0", "London-Paris", ["London", "Paris"]),
        ("Sofia to Varna", ["Sofia", "Varna"], "0-0 2-0", "София-Варна", ["София", "Варна"]),
        ("#LondonParis", ["London", "Paris"], "0-0", "#LondonParis", ["London", "Paris"]),
        ("#PrayForNepal", ["Nepal"], "0-0", "#МолитваЗаНепал", ["Непал"]),
        ("EU summit", ["EU"], "0-0 1-0", "EU-Gipfel", ["EU-Gipfel"]),
    ],
)
def test_names_find_their_part_of_a_shared_token(text, names, alignment, translation, expected):
    assert texts(project(text, [(name, "LOCATION") for name in names], alignment, translation)) == expected


def test_a_name_that_cannot_be_found_in_a_hashtag_is_doubted():
    assert (
        project("#PrayForGermany", [("Germany", "LOCATION")], "0-0", "#BetetFürDeutschland")["spans"][0]["confidence"]
        == 0.2
    )


def test_a_word_keeps_its_own_stop_or_hyphen():
    assert texts(project("2015", [("2015", "TIMEX")], "0-0 0-1", "2015 г., да", "bg")) == ["2015 г."]
    assert texts(project("Central", [("Central", "LOCATION")], "0-0", "Mittel- und Osteuropa")) == ["Mittel-"]


def test_an_event_whose_bridge_is_taken_keeps_its_first_block():
    record = project(
        "arrived yesterday", [("arrived", "EVENT"), ("yesterday", "TIMEX")], "0-0 0-2 1-1", "kam gestern an"
    )
    assert texts(record) == ["kam", "gestern"]


def test_the_papers_newspaper():
    record = project(
        "The newspaper was printed today and will be burned tomorrow",
        [("printed", "EVENT"), ("today", "TIMEX"), ("burned", "EVENT"), ("tomorrow", "TIMEX")],
        None,
        "Die Zeitung wurde heute gedruckt und morgens gebrannt",
    )
    assert texts(record) == ["heute", "gedruckt", "morgens", "gebrannt"]


@pytest.mark.parametrize(
    ("to", "translation", "alignment", "expected"),
    [
        ("de", "Wenn Israel aufgefordert wird, uh selbst dehnen", "0-0 1-1 2-2 3-3 4-4 5-5 6-6", ["Israel", "dehnen"]),
        # "Israel" has a stray link, and the rule for short breaks takes in all that lies between.
        ("bg", "Ако Израел е помолен да uh разтягане", "0-0 1-1 2-2 3-3 1-4 4-5 5-6", ["Израел е помолен да"]),
    ],
)
def test_the_start_of_the_papers_aligned_sentence(to, translation, alignment, expected):
    marks = [("Israel", "LOCATION"), ("stretch", "EVENT")]
    assert texts(project("If Israel is asked to uh stretch", marks, alignment, translation, to)) == expected


@seed(1)
@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 9))))
def test_every_span_lands_apart_from_the_others_or_is_listed(links):
    marks = [("a b", "TIMEX"), ("c", "EVENT"), ("d", "LOCATION")]
    record = project("a b c d", marks, " ".join(f"{i}-{j}" for i, j in links))
    assert len(record["spans"]) + len(record["dropped_spans"]) == 3
    assert [TARGET[span["start"] : span["end"]] for span in record["spans"]] == texts(record)
    assert len(words := " ".join(texts(record)).split()) == len(set(words))
