"""`select` as a command and from Python. All posts are invented."""

import gzip
import re
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import orjson
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import stfilters
from stfilters.errors import StfiltersError
from stfilters.selection.question import Criteria, Question

ROOT = Path(__file__).parents[2]
POSTS = [
    {"id": "passau", "lang": "de", "created_at": "2015-05-12T23:30:00Z", "text": "Hochwasser in Passau, 3 Tote"},
    {"id": "vilshofen", "lang": "de", "created_at": "2015-05-13T08:00:00Z", "text": "Gestern Stau in Vilshofen"},
    {"id": "munich", "lang": "en", "created_at": "2015-05-13T23:59:59Z", "text": "Fire in Munich kills two"},
    {"id": "germany", "lang": "en", "created_at": "2015-05-14T00:00:00Z", "text": "It rained in Germany yesterday"},
    {"id": "sofia", "lang": "bg", "created_at": "2015-05-14T10:00:00Z", "text": "Земетресение в София днес"},
    {"id": "gps", "lang": "en", "text": "Thinking of Passau", "geo": {"lat": -18.14, "lon": 178.44}},
    {"id": "samoa", "lang": "en", "text": "Sunny here", "geo": {"lat": -13.83, "lon": -171.76}},
    {"id": "nowhere", "text": "Good morning to all of you, and have a lovely day"},
]
DUMP = b"".join(orjson.dumps(post) + b"\n" for post in POSTS)


@pytest.fixture(scope="module")
def annotated():
    return stfilters.annotate(POSTS)


def ids(records, **options):
    return " ".join(record.get("id") or record["event_id"] for record in stfilters.select(records, **options))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"in_": "Germany"}, "passau vilshofen munich germany"),
        ({"in_": "Бавария"}, "passau vilshofen munich"),
        ({"in_": "DE-BY"}, "passau vilshofen munich"),
        ({"in_": "DE22"}, "passau vilshofen"),
        ({"in_": "Niederbayern"}, "passau vilshofen"),
        ({"in_": "Landkreis Passau"}, "vilshofen"),
        ({"in_": ["München", "BG"]}, "munich sofia"),
        ({"in_": "Passau"}, "passau"),
        ({"in_": "Passau", "mentions": True}, "passau gps"),
        ({"near": "Passau", "within": 50}, "passau vilshofen"),
        ({"near": (48.57, 13.43), "within": "10mi"}, "passau"),
        ({"near": "Kassel", "within": 1000}, "passau vilshofen munich"),
        ({"near": ["Munich", (42.7, 23.3)], "within": 10}, "munich sofia"),
        ({"in_": 2855328}, "passau"),
        ({"in_": "Passau", "gazetteer": str(ROOT / "models" / "gazetteer.stf")}, "passau"),
        ({"match": ["stau", re.compile("Fire|SUNNY")]}, "vilshofen munich"),
        ({"bbox": (5, 47, 15, 55)}, "passau vilshofen munich"),
        ({"bbox": "170,-30,-170,0"}, "gps samoa"),
        ({"bbox": "170,-30,190,0"}, "gps samoa"),
        ({"bbox": "-170,-30,170,0"}, ""),
        ({"since": "2015-05-13", "until": date(2015, 5, 13)}, "vilshofen munich"),
        ({"since": "2015-05-13", "until": "2015-05-13", "timezone": "Europe/Berlin"}, "passau vilshofen"),
        ({"until": datetime(2015, 5, 13, 8, tzinfo=timezone.utc)}, "passau vilshofen"),
        ({"since": "2015-05-12", "until": "2015-05-12", "about": True}, "vilshofen"),
        ({"since": "2015-05-13", "about": True}, "germany sofia"),
        ({"kind": "flood,earthquake"}, "passau sofia"),
        ({"language": "Bulgarian"}, "sofia"),
        ({"language": "en", "match": r"MORNING|\brain"}, "germany nowhere"),
        ({"in_": "Bavaria", "language": "de", "since": "2015-05-13"}, "vilshofen"),
    ],
)
def test_raw_and_annotated_posts_give_the_same_answer_and_invert_gives_all_others(annotated, options, expected):
    assert ids(POSTS, **options) == ids(annotated, **options) == expected
    others = [post["id"] for post in POSTS if post["id"] not in expected.split()]
    assert ids(POSTS, invert=True, **options).split() == others


def test_a_post_is_annotated_only_as_far_as_the_question_needs():
    def steps(**asked):
        posts = stfilters.annotate(POSTS[:3], [])
        Question(Criteria(**asked), None, None, print).judge(posts)
        return [post["steps"][-1:] for post in posts]

    assert steps(since="2015", language="de", match="a", unique=True) == [[], [], []]
    assert steps(since="2015-05-13", language="de", in_="DE") == [[], ["ground"], []]
    assert steps(since="2015", about=True) == [["tag-time"]] * 3


def test_a_retweet_was_written_when_its_original_was():
    retweet = {
        "id": "rt",
        "text": "Old news",
        "created_at": "2015-05-13T08:00:00Z",
        "written_at": "2014-01-01T08:00:00Z",
    }
    assert (ids([retweet], since="2015"), ids([retweet], until="2014")) == ("", "rt")


def test_words_count_from_the_clock():
    now = datetime.now(timezone.utc)
    posts = [{"id": str(days), "text": "x", "created_at": (now - timedelta(days)).isoformat()} for days in (2, 20)]
    assert ids(posts, since="last week") == ids(posts, since="5 days") == "2"


def test_templates_go_by_their_slots_their_posts_and_their_support(run):
    templates = run("extract-event", ROOT / "examples" / "stream.jsonl").records

    def kinds(**options):
        return " ".join(template["kind"] for template in stfilters.select(templates, **options))

    assert kinds(in_="Deutschland") == "explosion road-accident"
    assert kinds(in_="Sachsen") == kinds(in_="DED5") == kinds(in_="Leipzig") == "explosion"
    assert kinds(near="Plovdiv", within=80) == "flood"
    assert (kinds(in_="JM"), kinds(near="Kingston, Jamaica", within=500)) == ("storm", "")
    assert kinds(since="2021-11-02T14:00") == "flood storm"
    assert kinds(since="2021-11-02T14:00", about=True) == "explosion flood road-accident storm"
    assert kinds(until="2021-11-01", about=True) == ""
    assert kinds(min_posts=2) == "explosion storm"
    assert kinds(kind="road accident") == "road-accident"
    assert kinds(match="odalys") == "storm"
    surest = max(templates, key=lambda template: template["confidence"])
    assert {one["confidence"] for one in stfilters.select(templates, min_confidence=surest["confidence"])} == {
        surest["confidence"]
    }


def test_a_line_of_a_knowledge_base_goes_by_its_own_point_and_time():
    line = {"event_id": "a", "slots": {"date": "2015-05-13", "time": "23:30:00", "latitude": 48.6, "longitude": 13.4}}
    assert ids([line], near="Passau", within=10) == ids([line], in_="Bavaria") == "a"
    assert (ids([line], since="2015-05-14"), ids([line], since="2015-05-14", timezone="CET")) == ("", "a")


def test_a_template_that_was_passed_on_is_also_taken_back():
    lines = [{"event_id": name, "kind": kind, "slots": {}} for name, kind in (("a", "flood"), ("b", "fire"))]
    lines += [{"event_id": name, "withdrawn": True, "slots": {}} for name in ("a", "b", "of-an-earlier-run")]
    assert ids(lines, kind="flood") == "a a of-an-earlier-run"
    assert ids(lines, kind="flood", invert=True) == "b b of-an-earlier-run"


def test_an_incident_that_no_longer_fits_is_taken_back(run, tmp_path):
    history = [("a", 0.9), ("b", 0.5), ("a", 0.6), ("a", 0.7), ("b", 0.9)]
    lines = [{"event_id": name, "confidence": confidence, "slots": {}} for name, confidence in history]
    taken_back = {"event_id": "a", "withdrawn": True, "slots": {}, "evidence": {}}
    assert stfilters.select(lines, min_confidence=0.8) == [lines[0], taken_back, lines[4]]
    dump = b"\n".join(map(orjson.dumps, lines))
    for option, expected in (("", ["b"]), ("--invert", ["a"])):
        assert run(f"stfilters select --min-confidence 0.8 {option} -o", tmp_path / "x.csv", stdin=dump).status == 0
        assert pd.read_csv(tmp_path / "x.csv")["event_id"].tolist() == expected


def test_an_empty_selection_of_templates_has_the_schema_of_incidents():
    chosen = stfilters.select([{"event_id": "a", "kind": "fire", "slots": {}}], kind="flood")
    assert (chosen, stfilters.to_arrow(chosen).column_names[0]) == ([], "event_id")


@pytest.mark.parametrize(
    "options",
    ["--match Munich --match София", "--near Munich --near Sofia --within 9", "--bbox 11,48,12,49 --bbox 23,42,24,43"],
)
def test_an_option_that_is_repeated_keeps_any_of_its_values(run, options):
    assert run(f"stfilters select {options}", stdin=DUMP).column("id") == ["munich", "sofia"]


def test_a_wording_is_found_with_loose_accents_and_no_break_spaces():
    texts = ["Stau in Ko\u0308ln", "Stau in\xa0Köln", "Stau in Koln"]
    assert stfilters.select(texts, match="in Köln") == stfilters.select(texts, match="in Ko\u0308ln") == texts[:2]


def test_a_table_of_incidents_is_refused_with_the_cure(run):
    done = run("stfilters select --kind flood", stdin=b"event_id,kind,date\na,flood,2015-05-13\nb,fire,2015-05-14\n")
    assert "templates must be JSON lines" in done.messages[0]


def test_an_option_that_nothing_can_fit_says_so():
    with pytest.warns(UserWarning, match="--min-posts is for templates"):
        assert ids(POSTS, min_posts=1) == ""
    with pytest.warns(UserWarning, match="--language is for posts"):
        assert ids([{"event_id": "a", "slots": {}}], language="de") == ""


def test_a_frame_gives_a_frame_and_a_list_its_own_objects():
    columns = {"text": ["Flood in Leeds", "Hochwasser in Passau"], "own": [1, 2]}
    assert stfilters.select(pd.DataFrame(columns, index=["a", "b"]), in_="DE").index.tolist() == ["b"]
    assert stfilters.select(pl.DataFrame(columns), in_="DE")["own"].to_list() == [2]
    assert stfilters.select(pl.LazyFrame(columns), in_="DE")["own"].to_list() == [2]
    assert stfilters.select(pa.table(columns), in_="FR").shape == (0, 2)
    assert stfilters.select(POSTS, in_="BG")[0] is POSTS[4]
    assert "steps" not in POSTS[4]
    with pytest.warns(UserWarning, match="record 2: no text field"):
        assert stfilters.select(["a", {}, *["b"] * 3000, "a"], match="a") == ["a", "a"]


def test_lines_are_passed_on_byte_for_byte_also_with_jobs(run):
    lines = [
        b'{ "text" : "Hochwasser in Passau \\u00fc", "n": 1.50, "id": 123456789012345678901234 }\r\n',
        b'{"text": "Flood in Leeds"}\n',
        b'{"id_str": "7", "full_text": "Stau in Passau &amp; Vilshofen", "user": {"screen_name": "a"}}\n',
    ]
    dump = gzip.compress(b"\xef\xbb\xbf" + b"".join(lines) * 1500)
    assert run("stfilters select --in DE", stdin=dump) == (0, (lines[0] + lines[2]) * 1500, [])
    assert run("stfilters select --in DE --unique --jobs 2", stdin=dump) == (0, lines[0] + lines[2], [])


@pytest.mark.parametrize("seed", sorted((ROOT / "fuzz" / "seeds" / "dump").iterdir()), ids=lambda path: path.name)
def test_what_is_passed_on_from_any_format_reads_as_the_same_posts(run, read, seed):
    posts = [post for post in read(seed.read_bytes()) if "error" not in post]
    assert read(run("stfilters select", seed).output) == posts


def test_error_records_and_bad_lines_fit_nothing_and_are_not_left_out_in_silence(run):
    dump = run("tokenize", stdin=b'{"text": "cut o\n').output + DUMP + b"\n{broken\n"
    kept = run("stfilters select --language bg", stdin=dump)
    assert (kept.status, kept.column("id")) == (3, ["sofia"])
    assert "line 11: broken JSON" in kept.messages[0]
    assert kept.messages[1] == "select: left out 1 error record; --invert shows it"
    assert run("stfilters select --language bg --invert", stdin=dump).column("line") == [1, *[None] * 7, 11]
    assert len(run("stfilters select --language bg --invert --on-error skip", stdin=dump).records) == 7
    assert run("stfilters select --language bg --format jsonl --on-error fail", stdin=dump).status == 1


def test_a_field_that_a_script_has_spoilt_costs_only_its_record(run, annotated):
    dump = b"\n".join(map(orjson.dumps, [annotated[0] | {"location": "Passau"}, annotated[1]]))
    done = run("stfilters select --in DE", stdin=dump)
    assert (done.status, done.column("id")) == (3, ["vilshofen"])


def test_a_table_gets_the_posts_annotated(run, tmp_path):
    assert run("stfilters select --language bg -o", tmp_path / "x.csv", stdin=DUMP).status == 0
    [row] = pd.read_csv(tmp_path / "x.csv").to_dict("records")
    assert row["id"] == "sofia"
    assert "Sofia" in row.values()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--near Passau", 2, "--near and --within go together"),
        ("--mentions", 2, "--mentions goes with"),
        ("--about", 2, "--about goes with"),
        ("--lang de", 2, "use --language de"),
        ("--kind flod", 1, "no kind 'flod'; give one of attack,"),
        ("--match (", 1, "no regular expression"),
        ("--in Springfield", 1, "4409896 for Springfield (town in Missouri, United States); 4951788"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_before_any_output(run, options, status, message):
    done = run(f"stfilters select {options}", stdin=DUMP)
    assert (done.status, done.output) == (status, b"")
    assert message in done.messages[-1]


def test_python_refuses_the_same():
    with pytest.raises(TypeError, match="go together"):
        stfilters.select(POSTS, near="Passau")
    with pytest.raises(StfiltersError, match="is ambiguous"):
        stfilters.select(POSTS, in_="Georgia")
