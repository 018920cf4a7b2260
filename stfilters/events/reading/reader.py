"""Cutting annotated records down to posts."""

import sys
from collections.abc import Sequence

from stfilters.events import moments
from stfilters.events.posts import ByToken, Mention, Post, quoted, witness_of
from stfilters.events.reading.mentions import DIGIT, Found, MentionFinder
from stfilters.events.schema import Schema
from stfilters.records import Record
from stfilters.tagging.features import REACH
from stfilters.text.forms import placeholder

_RECENT = 8_000


class PostReader:
    """Reads the records of one language."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self.finder = MentionFinder(schema, lang)
        self._word = ByToken(lambda token: sys.intern(DIGIT.sub("0", placeholder(token)))).__getitem__
        self._recent: dict[str, tuple[object, Post]] = {}
        self._has_text_slots = any(slot.type == "text" for slot in schema.slots.values())

    def read(self, record: Record) -> Post:
        stamp = record.get("written_at") or record.get("created_at")
        time = moments.seconds(stamp) if stamp else None
        # Much of a dump is retweets, which share one reading, unless it depends on when they were written.
        text, spans = record["text"], record.get("spans") or ()
        timed = "TIMEX" in [span["label"] for span in spans]
        basis = (spans, record["offsets"], timed and (time, "written_at" in record))
        if (earlier := self._recent.get(text)) and earlier[0] == basis:
            return Post(record["id"], time, *earlier[1][2:])
        if len(self._recent) == _RECENT:
            self._recent.clear()
        post = self._read(record, time)
        self._recent[text] = basis, post
        return post

    def _read(self, record: Record, time: float | None) -> Post:
        tokens, text = record["tokens"], record["text"]
        retweeted = quoted(text)
        found, signs = self.finder.find(record, time, secondhand=bool(retweeted) and "written_at" not in record)
        if self._has_text_slots:
            mentions, pieces = [Mention(*mention, mention[0]) for mention in found], _pieces(record)
        else:
            (tokens, mentions), pieces = _cropped(tokens, found), ()
        words = tuple(map(self._word, tokens))
        return Post(record["id"], time, witness_of(retweeted or text), signs, words, mentions, pieces)


def _cropped(tokens: Sequence[str], found: list[Found]) -> tuple[list[str], list[Mention]]:
    """Only the tokens that a mention's features can see."""
    kept: list[str] = []
    mentions = []
    done = 0
    for mention in found:
        start, end = mention[0] - REACH, min(mention[1] + REACH, len(tokens))
        if end > done:
            kept += tokens[start if start > done else done : end]
            done = end
        mentions.append(Mention(*mention, len(kept) - done + mention[0]))
    return kept, mentions


def _pieces(record: Record) -> tuple[str, ...]:
    text, offsets = record["text"], record["offsets"]
    return tuple(text[start:end] for start, end in zip(offsets, [*offsets[1:], len(text)], strict=False))
