"""A later filter passes `raw` on without building it, and still notices an edit. The tweet is invented."""

import orjson
import pytest

from stfilters.pipeline import Pipeline, stage_for
from stfilters.stream.options import Options
from stfilters.stream.processor import Processor
from stfilters.stream.sources import Chunk
from stfilters.stream.unread import parse_but_raw

TWEET = {"id_str": "7", "lang": "de", "text": "Hochwasser in Köln", "user": {"name": "Jörg", "score": 1.5}}


def through(step, line, passes_raw=True, **options):
    processor = Processor(Options(**options), Pipeline([stage_for(step)]), encode=True, passes_raw=passes_raw)
    return bytes(processor(Chunk([1], [line])).lines).rstrip()


@pytest.fixture
def line():
    return through("tokenize", orjson.dumps(TWEET))


def test_raw_stays_the_bytes_that_it_was(line):
    assert type(parse_but_raw(line)["raw"]) is orjson.Fragment
    assert through("brown-featurize", line) == through("brown-featurize", line, passes_raw=False)
    assert b'"score":1.50}' in through("brown-featurize", line.replace(b"1.5", b"1.50"))
    assert b'"raw"' not in through("brown-featurize", line, slim=True)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        (b'"score":1.5', b'"score":1.5,', "broken JSON"),
        (b'"score":1.5}', b'"score":1.5', "broken JSON"),
        ("Jörg".encode(), b"J\xf6rg", "not UTF-8"),
        ("Jörg".encode(), rb"J\qrg", "broken JSON"),
        (b'"text":"Hoch', b'"text":"Hohes ', "tokens and offsets do not fit"),
        ('Köln"'.encode(), 'Köln und Bonn"'.encode(), "tokens and offsets do not fit"),
        ('Köln"'.encode(), 'Köln "'.encode(), None),
        (b'"steps":', b'"spans":[{"start":3}],"steps":', "a span needs"),
        ("Jörg".encode(), rb"J\ud83d", None),
        ("Jörg".encode(), rb"J\ude00", None),
        (b"1.5", b"NaN", None),
        (b'"score":', b'\n"score":', None),
        (b'"geo":null', b'"geo":"at home"', None),
        (b'"id":"7"', b'"id":7.10', None),
        (b'"steps":["tokenize"]', b'"steps":["wash",1]', None),
    ],
)
def test_an_edited_record_fares_as_when_it_is_read_whole(line, old, new, error):
    assert old in line
    written = through("brown-featurize", edited := line.replace(old, new, 1))
    assert written == through("brown-featurize", edited, passes_raw=False)
    found = orjson.loads(written).get("error")
    assert found.startswith(error) if error else found is None


def test_an_edited_record_does_not_spoil_its_sound_copies(line):
    edited = line.replace(b'"offsets":[0,', b'"offsets":[false,')
    processor = Processor(Options(), Pipeline([stage_for("tag-time")]), encode=True, passes_raw=True)
    rejected, sound = processor(Chunk([1, 2], [edited, line])).lines.splitlines()
    assert orjson.loads(rejected)["error"].startswith("tokens and offsets do not fit")
    assert sound == through("tag-time", line)


def test_the_users_own_tokens_may_leave_the_end_out():
    line = through("tokenize", b'{"lang":"en","text":"Rain in Leeds :-)","tokens":["Rain","in","Leeds"]}')
    assert orjson.loads(through("brown-featurize", line))["steps"] == ["tokenize", "brown-featurize"]
