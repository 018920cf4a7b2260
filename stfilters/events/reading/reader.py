"""Cutting annotated records down to posts."""

import re
import sys
from collections.abc import Sequence

from stfilters.events import moments
from stfilters.events.posts import Mention, Post
from stfilters.events.reading.mentions import DIGIT, MentionFinder
from stfilters.events.schema import Schema
from stfilters.records import Record, post_key, time_of_writing
from stfilters.tagging.features import REACH
from stfilters.text.forms import ByToken, placeholder

_RECENT_TEXTS = 8_000
_LINK = re.compile(r"https?:\S*")
_CREDIT = re.compile(r" (?:\S{1,4} )?@\w+\W?$")  # "via @name"
_LONGEST_CREDIT_WORD = len(" from ")
# How much of its wording identifies a post: little enough to survive in a retweet that was cut off at 140 characters.
_WITNESS_LENGTH = 90


class PostReader:
    """Reads the records of one language."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self.finder = MentionFinder(schema, lang)
        self._word = ByToken(_word).__getitem__
        self._has_text_slots = any(slot.type == "text" for slot in schema.slots.values())
        # By the hash of a text: None if it has come once; else its last reading, after all that this depended on.
        self._recent: dict[int, tuple[object, Post] | None] = {}

    def read(self, record: Record) -> Post:
        """Much of a dump is retweets, and from its second on, the copies of a text share one reading."""
        stamp = time_of_writing(record)
        time = moments.seconds(stamp) if stamp else None
        key = hash(record["text"])
        if key not in self._recent:
            if len(self._recent) == _RECENT_TEXTS:
                self._recent.clear()
            self._recent[key] = None
            return self._read(record, time)
        spans = record.get("spans") or ()
        depends_on_time = any(span["label"] == "TIMEX" for span in spans)
        basis = (record["text"], record["offsets"], spans, depends_on_time and (time, "written_at" in record))
        if (earlier := self._recent[key]) and earlier[0] == basis:
            return earlier[1]._replace(id=record["id"], key=post_key(record), time=time)
        post = self._read(record, time)
        self._recent[key] = basis, post
        return post

    def _read(self, record: Record, time: float | None) -> Post:
        tokens, text = record["tokens"], record["text"]
        retweeted = _retweeted(text)
        mentions, signs = self.finder.find(record, time, bool(retweeted) and "written_at" not in record)
        pieces: tuple[str, ...] = ()
        if self._has_text_slots:
            pieces = _pieces(record)
            for mention in mentions:
                mention.at = mention.start
        elif mentions:
            tokens = _crop(tokens, mentions)
        else:
            return Post(record["id"], post_key(record), time, 0, signs, (), mentions)
        words = tuple(map(self._word, tokens))
        return Post(record["id"], post_key(record), time, _witness(retweeted or text), signs, words, mentions, pieces)


def _word(token: str) -> str:
    return sys.intern(DIGIT.sub("0", placeholder(token)))


def _retweeted(text: str) -> str | None:
    """What follows the last "RT @name:", if there is one."""
    return text.rpartition("RT @")[2].partition(" ")[2].lstrip(": ") if "RT @" in text else None


def _witness(text: str) -> int:
    """The same for texts that begin alike, apart from their links and a closing credit."""
    wording = (_LINK.sub("", text) if "http" in text else text).strip()
    if 0 < wording.rfind("@") < _WITNESS_LENGTH + _LONGEST_CREDIT_WORD:
        wording = _CREDIT.sub("", wording)
    return hash(wording[:_WITNESS_LENGTH].rstrip())


def _crop(tokens: Sequence[str], mentions: list[Mention]) -> list[str]:
    """Only the tokens that a mention's features can see. Each mention is told where it is `at` among them."""
    kept: list[str] = []
    done = 0
    for mention in mentions:
        start = mention.start - REACH
        if start < done:
            start = done
        seen = tokens[start : mention.end + REACH]
        kept += seen
        done = start + len(seen)
        mention.at = len(kept) - done + mention.start
    return kept


def _pieces(record: Record) -> tuple[str, ...]:
    text, offsets = record["text"], record["offsets"]
    return tuple(text[start:end] for start, end in zip(offsets, [*offsets[1:], len(text)], strict=False))
