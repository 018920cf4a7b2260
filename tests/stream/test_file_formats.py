"""Tables, JSON that is not one object a line, compression, encodings, and fields under other names."""

import bz2
import gzip
import lzma
import sys
import tarfile

import pytest

from stfilters.errors import StfiltersError
from stfilters.stream import documents
from stfilters.stream.readers import read_objects, read_table

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CLEAN = 'id,text,created_at\n1,"Köln, 5 ""km""\nsouth",2015-05-13T14:30:00Z\n2,Fine,\n'


def _texts(records):
    return [record.get("error") or record["text"] for record in records]


@pytest.mark.parametrize("library", [gzip, bz2, lzma, zstd])
def test_compressed_files_are_known_by_their_content_and_may_be_joined(read, library):
    assert _texts(read(library.compress(b'{"text":"one"}\n') + library.compress(b'{"text":"two"}\n'))) == ["one", "two"]


def test_a_quoted_cell_keeps_its_line_break(read):
    assert _texts(read(CLEAN)) == ['Köln, 5 "km"\nsouth', "Fine"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        'sep=;\nid;text;created_at\n1;"Köln, 5 ""km""\nsouth";13.05.2015 14:30\n2;Fine;\n',
        'ID\tText\tCreated At\n1\t"Köln, 5 ""km""\nsouth"\t5/13/2015 2:30 PM\n2\tFine\n',
        'id, text, created_at\n1, "Köln, 5 ""km""\nsouth", 2015-05-13 14:30\n2, Fine, \n',
        "Text,,\nExported in May, by me\n\n" + CLEAN.replace("\n2", "\n,,\n\nid,text,created_at\n2") + ",,\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_records(read, saved):
    records = read(saved)
    records[0].pop("assumed_zone", None)  # Some of these spellings name no zone.
    assert records == read(CLEAN)


def test_other_encodings_are_named_and_never_guessed(read):
    assert (
        read(CLEAN.encode("utf-16"), encoding="utf-16")
        == read(CLEAN.encode("cp1252"), encoding="cp1252")
        == read(CLEAN)
    )
    assert _texts(read(CLEAN.encode("cp1252"))) == [
        "not UTF-8 (byte 0xf6); name the encoding, as in --encoding cp1252",
        "Fine",
    ]
    with pytest.raises(StfiltersError, match="--encoding utf-16"):
        read(CLEAN.encode("utf-16"))


def test_a_bad_row_costs_only_itself(read):
    records = read('id,text\n1,"never closed\n2,two\n3,one,too many\n4,"four"\n')
    assert [record.get("line") or record["text"] for record in records] == [2, "two", 4, "four"]


def test_quotes_in_an_unquoted_tsv_are_text(read):
    texts = ['"Run" he said', '"Opened', "plain", 'closed"']
    assert _texts(read("text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts))) == texts


def test_a_table_without_a_header_needs_the_number_of_its_text_column(read):
    table = "Erdbeben, heute, hier\tOTHER\nNoch eins, gestern, dort\tOTHER\n"
    with pytest.raises(StfiltersError, match=r"no text column .* --text-field"):
        read(table)
    assert _texts(read(table, text_field="1")) == ["Erdbeben, heute, hier", "Noch eins, gestern, dort"]


def test_a_list_of_one_column_keeps_its_commas(read):
    assert _texts(read("Tweet\nLeeds, York\n")) == ["Leeds, York"]


def test_usual_column_names_need_no_option_and_the_columns_are_kept(read):
    [record] = read(
        ",Tweet ID, Tweet Text,Language,Date,Time,Latitude,Longitude\n0,'12',A &amp; B,DE,2015-05-13,14:30,1.5,2.5\n"
    )
    found = [record[name] for name in ("id", "text", "lang", "created_at", "geo", "Tweet Text", "column_1")]
    assert found == ["12", "A & B", "de", "2015-05-13T14:30:00Z", {"lat": 1.5, "lon": 2.5}, "A &amp; B", "0"]


def test_a_flattened_tweet_that_is_cut_short_gives_its_full_text(read):
    table = "text,extended_tweet.full_text\nRoads and… http://t.co/a,Roads and rails\nShort,\nA title,Its article\n"
    assert _texts(read(table)) == ["Roads and rails", "Short", "A title"]


def test_coordinates_as_typed(run):
    done = run("tokenize --lang en", stdin="text;lat;lon\na;53,4;−1,5\nb;n/a;\nc;53°24'N;1°30'W\n")
    assert done.column("geo") == [{"lat": 53.4, "lon": -1.5}, None, None]
    assert done.messages == ["tokenize: 53°24'N, 1°30'W is not in decimal degrees; such posts have no geo"]


def test_a_tweets_id_gives_its_time_but_no_other_id_does(read):
    assert read("tweet id,text\n1211490757518839813,x\n")[0]["created_at"] == "2019-12-30T03:34:39Z"
    assert read("id,text\n1211490757518839813,x\n")[0]["created_at"] is None


def test_options_name_unusual_fields(read):
    post = {"text": "a title", "post": {"body": "Quake"}, "key": 5, "when": 1431527400, "y": "1,5", "x": 2, "case": "a"}
    [record] = read(
        post, text_field="post.body", id_field="key", time_field="when", geo_field="y,x", event_field="case"
    )
    found = [record[name] for name in ("text", "id", "created_at", "geo", "event_id", "raw")]
    assert found == ["Quake", "5", "2015-05-13T14:30:00Z", {"lat": 1.5, "lon": 2}, "a", {"text": "a title"}]
    assert "no field 'body' (found: text, post" in read(post, text_field="body")[0]["error"]


def test_a_rounded_id_and_an_unreadable_date_column_are_warned_of_once(run):
    done = run("tokenize --lang en", stdin="id,text,date\n1.21149E+18,one,spring\n1.21149E+18,two,spring\n")
    assert (done.status, done.column("id"), done.column("created_at")) == (0, ["1.21149E+18"] * 2, [None] * 2)
    assert [message[:30] for message in done.messages] == [
        "tokenize: the id 1.21149E+18 w",
        "tokenize: cannot read the time",
    ]


@pytest.mark.parametrize(
    "content",
    [
        '[{"text":"a } \\" {"},{"text":"b","n":{"m":[{}]}}]',
        '\ufeff[\r\n  {\r\n    "text": "a } \\" {"\r\n  },\r\n  {"text": "b"},\r\n]\r\n',
        '{\n  "text": "a } \\" {"\n}\n{\n  "text": "b"\n}\n',
        '[{"text":"a } \\" {"}]\n[{"text":"b"}]\n',
    ],
)
def test_arrays_and_indented_objects(read, content):
    assert _texts(read(content)) == ['a } " {', "b"]


def test_a_damaged_array_gives_its_sound_objects_and_says_where_the_rest_is(read):
    records = read('[\n{"text":"one"},\n{"text" "two"},\nnull,\n{"text":"lost quote,\n},\n{"text":"five"},\n')
    assert [record.get("line") or record["text"] for record in records] == ["one", 3, 4, 5, "five", 8]
    assert "never closed" in records[-1]["error"]


def test_an_array_may_be_larger_than_a_line_may(monkeypatch):
    monkeypatch.setattr(documents, "MAX_LINE", 20)
    items = [
        item
        for batch in documents.split_objects([b"[", *[b'{"a":1},'] * 9, b'{"a":"%s"}]' % (b"x" * 30)])
        for item in batch.items
    ]
    assert items[:9] == [b'{"a":1}'] * 9
    assert "longer than the limit" in items[9].reason


def test_json_lines_that_start_in_mid_line_are_still_json_lines(read):
    assert [record["text"] for record in read('"id","text"]}\n{"text":"two"}\n')] == ["", "two"]


@pytest.mark.parametrize("content", ["", "\n", "[]", "[\n]\n", "id,text\n"])
def test_an_empty_file_gives_nothing(read, content):
    assert read(content) == []


def test_side_files_are_read_with_the_same_care(tmp_path):
    path = tmp_path / "kb.csv"
    path.write_text("Earthquakes\n\nEvent ID;Countries Affected\nq1; Chile \n", encoding="utf-8")
    assert list(read_objects(path)) == [{"event_id": "q1", "Countries Affected": "Chile"}]
    assert list(read_table(path, ["event_id"])) == [(4, {"Event ID": "q1", "Countries Affected": "Chile"})]
    with pytest.raises(StfiltersError, match="no column named name or lat"):
        list(read_table(path, ["name", "lat"]))
    path.write_text("event_id,dead\nq1,1,200\n")
    with pytest.raises(StfiltersError, match=r"kb\.csv: line 2: 3 cells, but 2 columns"):
        list(read_objects(path))


def test_a_cell_that_reads_text_is_not_taken_for_the_header(read):
    with pytest.raises(StfiltersError, match=r"no text column \(found: id, type, message\)"):
        read("id,type,message\n1,photo,Quake\n2,text,Flood\n3,link,Fire\n")


def test_a_mistyped_field_is_warned_of_and_the_usual_column_used(run):
    done = run("tokenize --time-field created", stdin="timestamp,text\n1431527400,a\n")
    assert done.column("created_at") == ["2015-05-13T14:30:00Z"]
    assert done.messages == ["tokenize: no field 'created' (found: timestamp, text); correct --time-field"]


@pytest.mark.parametrize("broken", ['{"text":"cut', '{"text":"b","tags":["cu', '{"text":"no brace",'])
def test_an_object_that_never_closes_ends_where_the_next_starts(read, broken):
    records = read(f'[\n {{"text":"a\nb"}},\n {broken}\n {{"text":"c"}},\n {{"text":"d"}}\n]')
    assert [record.get("line") or record["text"] for record in records] == ["a\nb", 4, "c", "d"]


@pytest.mark.parametrize(
    "content",
    [
        '{"text":"a"}{"text":"b"}',
        '[[{"text":"a"}],[{"text":"b"}]]',
        '[\n{\n"text":"a",\n"n":[\n{},\n{}\n]\n},\n{"text":"b"}]',
    ],
)
def test_other_ways_to_join_objects(read, content):
    assert _texts(read(content)) == ["a", "b"]


def test_a_tar_file_is_named_as_such(read):
    with pytest.raises(StfiltersError, match="tar -xOf"):
        read(tarfile.TarInfo("dump.jsonl").tobuf() + b'{"text":"a"}\n{"text":"b"}\n')
