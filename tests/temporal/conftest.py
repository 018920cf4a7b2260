import re

import pytest

import stfilters
from stfilters.temporal.stage import TimeTagger

WEDNESDAY = "2015-05-13T14:30:00Z"


@pytest.fixture
def timexes():
    """A function from an invented post, written on a Wednesday afternoon in UTC, to its TIMEX spans."""

    def tag(text, lang="en", stage=None, **fields):
        post = {"text": text, "lang": lang, "created_at": WEDNESDAY, "timezone": "UTC", **fields}
        [record] = stfilters.annotate([{k: v for k, v in post.items() if v}], steps=[stage or TimeTagger()])
        assert "error" not in record, record["error"]
        return [span for span in record["spans"] if span["label"] == "TIMEX"]

    return tag


@pytest.fixture
def marked(timexes):
    """A function from an example such as "lands [tomorrow=2015-05-14]" to its bare text, as the tagger marks it."""

    def mark(example, lang="en", **fields):
        text = re.sub(r"\[|=[^]=]*\]", "", example)
        for span in reversed(timexes(text, lang, **fields)):
            value = " ".join(filter(None, [span["value"] or "null", span.get("mod")]))
            text = f"{text[: span['start']]}[{span['text']}={value}]{text[span['end'] :]}"
        return text

    return mark


def pytest_generate_tests(metafunc):
    """A test that takes `example` runs on each line of its module's EXAMPLES."""
    if "example" in metafunc.fixturenames:
        groups = metafunc.module.EXAMPLES.values()
        metafunc.parametrize("example", [line.strip() for group in groups for line in group.strip().splitlines()])
