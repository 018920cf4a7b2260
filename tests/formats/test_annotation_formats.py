import json
import subprocess
import sys

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from stfilters.errors import StfiltersError
from stfilters.formats import conll, markup
from stfilters.formats.rows import span_rows

# Invented, like the other documents here.
TIMEML = b"""<?xml version="1.0"?>
<TimeML><DOCID>d1</DOCID>
<DCT><TIMEX3 tid="t0" type="DATE" value="2021-06-14" functionInDocument="CREATION_TIME">June 14</TIMEX3></DCT>
<TEXT>
Smith &amp; Co <EVENT eid="e1" class="OCCURRENCE">closed</EVENT> <SIGNAL sid="s1">on</SIGNAL>
<TIMEX3 tid="t1" type="DATE" value="2021-06-11">Friday</TIMEX3>.
</TEXT>
<MAKEINSTANCE eiid="ei1" eventID="e1" tense="PAST"/><MAKEINSTANCE eiid="ei2" eventID="e1" tense="NONE"/>
<TLINK lid="l1" relType="IS_INCLUDED" eventInstanceID="ei1" relatedToTime="t1" signalID="s1"/>
</TimeML>"""


def marked(record):
    assert all(record["text"][span["start"] : span["end"]] == span["text"] for span in record["spans"])
    return [(span["text"], span["label"]) for span in record["spans"]]


def through_timeml(records):
    return list(markup.read_timeml("\n".join(markup.write_timeml(records)).encode(), "out.tml"))


def test_timeml_keeps_attributes_instances_and_links():
    [record] = markup.read_timeml(TIMEML, "d1.tml")
    assert (record["id"], record["created_at"]) == ("d1", "2021-06-14T00:00:00Z")
    assert record["text"] == "\nSmith & Co closed on\nFriday.\n"
    assert marked(record) == [("closed", "EVENT"), ("on", "SIGNAL"), ("Friday", "TIMEX")]
    assert record["spans"][0].items() >= {"eid": "e1", "eiid": "ei1", "tense": "PAST"}.items()
    assert [link["tag"] for link in record["links"]] == ["MAKEINSTANCE", "TLINK"]
    [again, twice] = through_timeml([record, record])
    assert again == twice == through_timeml([again])[0]
    for read, written in zip(record["spans"] + record["links"], again["spans"] + again["links"], strict=True):
        assert read.items() <= written.items()


def test_timeml_keeps_anchors_without_text_and_the_zone_of_the_creation_time():
    document = TIMEML.replace(b'"2021-06-14"', b'"2021-06-14T22:26:00-05:00"').replace(
        b"Smith", b'<TIMEX3 tid="t2"/>Smith'
    )
    [record] = through_timeml(markup.read_timeml(document, "d1.tml"))
    anchor = {"tag": "TIMEX3", "tid": "t2", "type": "DATE", "value": "XXXX-XX-XX"}
    assert (record["created_at"], record["links"][0]) == ("2021-06-15T03:26:00Z", anchor)


def test_a_sentence_of_numbers_is_not_taken_for_a_counting_column():
    assert [marked(record) for record in conll.read(b"1 CD B-NP B-DATE\n", "a.conll")] == [[("1", "DATE")]]


@seed(1)
@given(st.text("a<>&\"'\r\n]é😱 ", max_size=12))
def test_any_text_stays_text_in_timeml(noise):
    span = {"start": len(noise) + 1, "end": len(noise) + 4, "label": "TIMEX", "value": noise}
    [record] = through_timeml([{"id": "1", "text": f"({noise}now)", "spans": [span]}])
    assert (record["text"], record["spans"]) == (f"({noise}now)", [span | {"text": "now", "tid": "t1", "type": "DATE"}])


def test_spans_that_cross_cannot_be_written_as_timeml():
    spans = [{"start": 0, "end": 3, "label": "TIMEX"}, {"start": 2, "end": 5, "label": "EVENT"}]
    with pytest.raises(StfiltersError, match="id 1: two spans cross"):
        through_timeml([{"id": "1", "text": "a b c", "spans": spans}])


def test_spatialml_types_are_divided_as_in_the_paper():
    places = '<PLACE id="1" type="ROAD">Mill Road</PLACE> in <PLACE id="2" type="PPL" country="GB">Leeds</PLACE>'
    [record] = markup.read_spatialml(f'<SpatialML>{places}<LINK source="1" target="2"/></SpatialML>'.encode(), "a.xml")
    assert marked(record) == [("Mill Road", "SPATIAL_ENTITY"), ("Leeds", "LOCATION")]
    assert (record["spans"][1]["country"], record["links"]) == ("GB", [{"tag": "LINK", "source": "1", "target": "2"}])


@pytest.mark.parametrize("read", [markup.read_timeml, markup.read_spatialml])
def test_an_entity_from_another_file_is_never_loaded(tmp_path, read):
    (tmp_path / "other.txt").write_text("other")
    document = f'<!DOCTYPE TimeML [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><TimeML>&x;</TimeML>'
    with pytest.raises(StfiltersError, match="never loaded"):
        list(read(document.encode(), "a.xml"))


@pytest.mark.parametrize(
    "content",
    [
        "#\tO\nNew\tB-LOC\nYork\tI-LOC\nOhio\tB-LOC\n",
        "\ufeff\r\n# O\r\nNew B-LOC\r\nYork E-LOC\r\nOhio S-LOC",
        "-DOCSTART- -X- O O\n\n# SYM O O\nNew NNP B-NP I-LOC\nYork NNP I-NP I-LOC\nOhio NNP B-NP B-LOC\n\n\n",
        "#\ta comment\n1\t#\tO\tO\n2\tNew\tB-LOC\tO\n3\tYork\tI-LOC\tB-PER\n4\tOhio\tB-LOC\tO\n",
    ],
)
def test_conll_dialects_read_alike(content):
    [record] = conll.read(content.encode(), "a.conll")
    assert (record["text"], marked(record)) == ("# New York Ohio", [("New York", "LOC"), ("Ohio", "LOC")])


def test_a_conll_line_without_a_tag_is_named():
    with pytest.raises(StfiltersError, match=r"a\.conll: line 2: expected a token"):
        list(conll.read(b"New B-LOC\nYork\n", "a.conll"))


def test_the_command_goes_from_timeml_to_conll_and_on_to_records(tmp_path):
    def convert(*arguments, stdin=None):
        command = [sys.executable, "-m", "stfilters", "convert", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout

    (tmp_path / "d1.tml").write_bytes(TIMEML)
    columns = convert(str(tmp_path / "d1.tml"), "--to", "conll", "--lang", "en")
    assert columns == "Smith\tO\n&\tO\nCo\tO\nclosed\tB-EVENT\non\tB-SIGNAL\nFriday\tB-TIMEX\n.\tO\n\n"
    assert marked(json.loads(convert("--from", "conll", stdin=columns)))[2] == ("Friday", "TIMEX")


@pytest.mark.parametrize("line", ["#Bath\tLOCATION", "#Bath LOCATION", "#Bath", "#Bath\tb-loc", "#\tLOCATION", "# 0"])
@pytest.mark.parametrize("before", ["", "Rain\tO\n"])
def test_a_hashtag_with_a_mistyped_tag_is_no_comment(before, line):
    with pytest.raises(StfiltersError, match=f"line {1 + bool(before)}: expected a token"):
        list(conll.read(f"{before}{line}\ntoday\tO\n".encode(), "a.conll"))


@pytest.mark.parametrize("comment", ["# checked", "#id=4", "# id 4\tdomain=en", "#begin document", "#", "# plan = O"])
def test_comments_are_still_skipped(comment):
    [record] = conll.read(f"{comment}\n#Bath B-LOC\nfloods O\n".encode(), "a.conll")
    assert record["tokens"] == ["#Bath", "floods"]


@pytest.mark.parametrize(
    "rows",
    [
        ["1\tVarna\tB-LOC\t-\tann", "2\t!\tO\t-\t-"],
        ["0 Varna PROPN B-LOC", "1 ! PUNCT O"],
        ["Varna\tB-LOC\t0.9", "!\tO\t1.0"],
        ["1-2\tVarna!" + "\t_" * 8, "1\tVarna" + "\t_" * 7 + "\tSpaceAfter=No|NER=B-LOC", "2\t!" + "\t_" * 8],
    ],
)
def test_further_columns_and_the_comments_of_conllu(rows):
    [record] = conll.read("\n".join(["# sent_id = s7", "# text = Varna!", *rows]).encode(), "a.iob2")
    assert (record["id"], record["text"], record["offsets"]) == ("s7", "Varna!", [0, 5])
    assert marked(record) == [("Varna", "LOC")]


def test_a_mistyped_tag_is_not_taken_from_another_column():
    with pytest.raises(StfiltersError, match="line 2: expected a token"):
        list(conll.read(b"1\tin\tO\tO\n2\tVarna\tLOC\tO\n3\tnow\tO\tO\n", "a.iob2"))


def test_a_round_trip_keeps_the_text_element_exactly():
    written = "\n".join(markup.write_timeml(markup.read_timeml(TIMEML, "d1.tml"))).encode()
    assert written.split(b"TEXT>")[1] == TIMEML.split(b"TEXT>")[1]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ({"type": None, "value": None}, ("DATE", "XXXX-XX-XX")),
        ({"type": "DURATION"}, ("DURATION", "PXD")),
        ({"type": "DURATION", "value": "P2DE"}, ("DURATION", "P2E")),
        ({"type": "DURATION", "value": "P3W2D"}, ("DURATION", "P23D")),
        ({"type": "DURATION", "value": "P2DE3Y6M"}, ("DURATION", "P23Y6M")),
        ({"type": "SET", "value": "XXXX-WXX-WETMO"}, ("SET", "XXXX-WXX-WE")),
        ({"type": "DURATION", "value": "P3W"}, ("DURATION", "P3W")),
        ({"type": "DURATION", "value": "P2DE", "tid": "t0"}, ("DURATION", "P2DE")),
    ],
)
def test_timeml_has_all_that_its_schema_requires(given, written):
    spans = [{"start": 0, "end": 4, "label": "EVENT"}, {"start": 5, "end": 9, "label": "TIMEX", **given}]
    links = [{"tag": "MAKEINSTANCE", "eiid": "ei8", "eventID": "e8"}, {"tag": "TLINK", "eventInstanceID": "ei8"}]
    post = {"id": "1", "text": "fell then", "created_at": "2021-06-14T08:00:00Z", "spans": spans, "links": links}
    [record] = through_timeml([post])
    event, timex = record["spans"]
    assert (timex["type"], timex["value"]) == written
    assert event.keys() >= {"class", "pos", "tense", "aspect", "polarity"}
    assert (record["dct"]["value"], record["created_at"]) == ("2021-06-14T08:00:00", post["created_at"])
    assert record["links"] == []


def test_a_span_s_row_holds_a_post_whole_and_an_article_in_part():
    def rows(times):
        spans = [{"start": at, "end": at + 4, "text": "Bath", "label": "LOCATION"} for at in range(8, 14 * times, 14)]
        return list(span_rows({"text": "Snow in Bath. " * times, "spans": spans}))

    assert {row["text"] for row in rows(20)} == {"Snow in Bath. " * 20}
    for row in rows(500):
        assert 150 < len(row["text"]) + 10 <= 314
        assert row["text"][row["start"] - row["text_start"] :].startswith("Bath")
        assert set(row["text"].split()) == {"Snow", "in", "Bath."}
