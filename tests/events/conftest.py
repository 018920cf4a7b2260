"""All posts and events in these tests are invented."""

import subprocess
import sys

import orjson
import pytest

import stfilters
from stfilters.events.tracking import MIN_CONFIDENCE, NEEDS, open_tracker, wanted_by


@pytest.fixture(scope="session")
def annotated():
    """Annotates texts or records as posts about one event, written a minute apart."""

    def annotate(*posts, **fields):
        records = [
            {"id": str(n), "event_id": "e", "lang": "en", "created_at": f"2021-03-09T22:{n % 60:02}:00Z", **fields}
            | ({"text": post} if isinstance(post, str) else post)
            for n, post in enumerate(posts, 1)
        ]
        return stfilters.annotate(records, steps=NEEDS)

    return annotate


@pytest.fixture(scope="session")
def templates():
    """The templates of annotated records. With `schema=None`, those of every kind."""

    def fill(records, schema="earthquake", stated_only=False, min_confidence=MIN_CONFIDENCE):
        with open_tracker(wanted_by(schema, None, stated_only, min_confidence)) as tracker:
            return list(tracker.extract([records]))

    return fill


@pytest.fixture(scope="session")
def template(annotated, templates):
    """The template of the one event that some texts are about."""

    def fill(*posts, schema="earthquake", stated_only=False, **fields):
        [filled] = templates(annotated(*posts, **fields), schema, stated_only)
        return filled

    return fill


@pytest.fixture
def command(tmp_path):
    """Runs a command in a scratch folder, with records as its input."""

    def run(*arguments, records=()):
        lines = b"".join(orjson.dumps(record) + b"\n" for record in records)
        done = subprocess.run(
            [sys.executable, "-m", "stfilters", *map(str, arguments)], input=lines, capture_output=True, cwd=tmp_path
        )
        return done.returncode, [orjson.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()

    return run
