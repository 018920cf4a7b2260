"""Finding the values that a post states: numbers, places, dates, times, durations and cue phrases."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import itemgetter, or_
from typing import Any, Generic, TypeVar

from stfilters.events import moments
from stfilters.events.cues import CODE, DECIMAL, LOCAL, NAME, NUMBER, REACH, STOP, Cues, Pattern, judge, walk
from stfilters.events.posts import Mention, Post, Site, quoted, witness_of
from stfilters.events.quantities import Quantities
from stfilters.events.schema import EVENT, Schema
from stfilters.records import Record
from stfilters.scoring.names import PLACE_TYPES
from stfilters.tagging import features
from stfilters.text.forms import URL, USER, normal, placeholder

_DIGIT = re.compile(r"\d")
_DECIMAL = re.compile(r"\d[.,]\d")
_STOP = re.compile(r"[.!?;|…]+")
_CACHED = 100_000
_RECENT = 8_000
_position = itemgetter(0, 1)

# A mention without its `at`.
Found = tuple[int, int, str, Any, tuple[str, ...], str | None, tuple[str, ...]]
T = TypeVar("T")


class _ByToken(dict[str, T], Generic[T]):
    """A bounded cache of a function of a token. Links and handles, which seldom recur, share one entry each."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, token: str) -> T:
        if token.startswith(("http:", "https:", "@")) and len(token) > 1:
            return self[USER if token[0] == "@" else URL]
        if len(self) == _CACHED:
            self.clear()
        result = self[token] = self._function(token)
        return result


class PostReader:
    """Cuts annotated records of one language down to posts."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self._schema = schema
        self._cues = Cues(schema, lang)
        self._quantities = Quantities(lang)
        self._bits = _ByToken(self._bits_of).__getitem__
        self._word = _ByToken(lambda token: sys.intern(_DIGIT.sub("0", placeholder(token)))).__getitem__
        self._fitting = lru_cache(_CACHED)(self._slots_for)
        self._site = lru_cache(_CACHED)(self._site_of)
        self._recent: dict[str, tuple[object, Post]] = {}
        self._has_text_slots = bool(self._slots_for("text"))

    def names_event(self, record: Record) -> bool:
        """Whether it has one of the schema's words for the event. This is much quicker than reading it."""
        bits = list(map(self._bits, record["tokens"]))
        phrases = self._cues.phrases[reduce(or_, bits, 0) & self._cues.phrases.needs]
        return bool(phrases) and self._add_phrases([], record, phrases, bits)

    def read(self, record: Record) -> Post:
        stamp = record.get("written_at") or record.get("created_at")
        time = moments.seconds(stamp) if stamp else None
        # Much of a dump is retweets, which share one reading. Only a clock time's depends on when it was written.
        text, spans = record["text"], record.get("spans") or ()
        timed = "TIME" in [span.get("type") for span in spans]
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
        bits = list(map(self._bits, tokens))
        present = reduce(or_, bits, 0)
        found: list[Found] = []
        phrases = self._cues.phrases[present & self._cues.phrases.needs]
        names_event = bool(phrases) and self._add_phrases(found, record, phrases, bits)
        retweeted = quoted(text)
        taken = self._add_spans(found, record, bits, present, time, bool(retweeted) and "written_at" not in record)
        if present & NUMBER:
            self._add_numbers(found, tokens, bits, present, taken)
        found.sort(key=_position)
        kept, mentions = (
            _cropped(tokens, found) if not self._has_text_slots else (tokens, [Mention(*m, m[0]) for m in found])
        )
        words, pieces = tuple(map(self._word, kept)), _pieces(record) if self._has_text_slots else ()
        return Post(record["id"], time, witness_of(retweeted or text), names_event, words, mentions, pieces)

    def _bits_of(self, token: str) -> int:
        word = normal(token)
        shape = NUMBER if self._quantities.number(token) else STOP if word == URL or _STOP.fullmatch(token) else 0
        if _DIGIT.search(token):
            shape |= CODE | (DECIMAL if _DECIMAL.search(token) else 0)
        return self._cues.bits(word, shape | (NAME if token[:1].isupper() else 0))

    def _slots_for(self, kind: str, value: float | None = None, unit: str | None = None) -> tuple[str, ...]:
        return tuple(
            slot.name
            for slot in self._schema.slots.values()
            if slot.type == kind
            and unit in (None, slot.unit)
            and (value is None or (slot.minimum <= value <= slot.maximum and (value % 1 == 0 or not slot.whole)))
        )

    def _site_of(self, fields: tuple[Any, ...]) -> tuple[Site, tuple[str, ...]] | None:
        place = Site(*fields)
        if place.kind not in PLACE_TYPES or None in (place.name, place.lat, place.lon):
            return None
        if place.kind == "region" and not place.country:  # "the Middle East"
            return None
        site = place._replace(kind=PLACE_TYPES[place.kind])
        # "Pernik" is a town and the region around it, and a post seldom says which it means.
        namesake = self._fitting("region") if site.kind == "city" and site.name == site.admin1 else ()
        return site, self._fitting(site.kind) + namesake

    def _add(
        self,
        found: list[Found],
        start: int,
        end: int,
        reading: tuple[str, Any, tuple[str, ...]],
        bits: list[int],
        present: int,
        prefix: int = 0,
    ) -> None:
        """Add a value with what the cues around it say. `prefix` holds the bits of the "M" in "M6.1"."""
        if patterns := self._cues.around(reading[2], present | prefix):
            before = _before(bits, start)
            verdict = judge(patterns, [prefix, *before] if prefix else before, bits[start], bits[end : end + REACH])
            found.append((start, end, *reading, *verdict))
        else:
            found.append((start, end, *reading, None, ()))

    def _add_spans(
        self, found: list[Found], record: Record, bits: list[int], present: int, time: float | None, secondhand: bool
    ) -> set[int]:
        """Add the places and times. Returns their tokens, among which a number is not one of its own."""
        offsets = record["offsets"]
        taken: set[int] = set()
        for span in record.get("spans") or ():
            place = span.get("place")
            if not place and span["label"] != "TIMEX":
                continue
            start, end = max(bisect_right(offsets, span["start"]) - 1, 0), bisect_left(offsets, span["end"])
            taken.update(range(start, end))
            if place:
                if not (grounded := self._site(tuple(map(place.get, Site._fields)))):
                    continue
                kind, (value, slots) = grounded[0].kind, grounded
            else:
                local = present & LOCAL and any(word & LOCAL for word in bits[start : end + 3])
                if not (moment := moments.read(span, bool(local), time, secondhand)):
                    continue
                kind, value = moment
                slots = self._fitting(kind, value if kind == "duration" else None)
                # A clock time has a date, too.
                slots += self._fitting("date") if kind == "time" else ()
            if start < end:
                self._add(found, start, end, (kind, value, slots), bits, present)
        return taken

    def _add_numbers(
        self, found: list[Found], tokens: list[str], bits: list[int], present: int, taken: set[int]
    ) -> None:
        end = 0
        for start in [at for at, word in enumerate(bits) if word & NUMBER]:
            if start >= end and start not in taken:
                end, value, unit, prefix = self._quantities.read(tokens, bits, start)
                if slots := self._fitting("number", value, unit):
                    self._add(
                        found, start, end, ("number", value, slots), bits, present, self._bits(prefix) if prefix else 0
                    )

    def _add_phrases(self, found: list[Found], record: Record, patterns: list[Pattern], bits: list[int]) -> bool:
        """Add the words in square brackets, which fill a boolean or text slot. Returns whether any names the event."""
        matches: dict[tuple[int, int, str], list[Pattern]] = {}
        firsts = reduce(or_, [pattern.middle[0][0] for pattern in patterns])
        for start in [at for at, word in enumerate(bits) if word & firsts]:
            ahead = bits[start : start + REACH]
            for pattern in patterns:
                if (length := walk(pattern.middle, ahead)) > 0:
                    matches.setdefault((start, start + length, pattern.slot), []).append(pattern)
        names_event = False
        for (start, end, name), matching in matches.items():
            cue, vetoed = judge(matching, _before(bits, start), bits[start], bits[end : end + REACH])
            if name == EVENT:
                names_event |= cue is not None
            elif _in_tag_list(record["tokens"], start):
                continue
            elif (cue or vetoed) and (kind := self._schema.slots[name].type) in ("boolean", "text"):
                offsets = record["offsets"]
                text = record["text"][offsets[start] : offsets[end - 1] + len(record["tokens"][end - 1])]
                found.append((start, end, kind, kind == "boolean" or text.lstrip("#"), (name,), cue, vetoed))
        return names_event


def _in_tag_list(tokens: list[str], at: int) -> bool:
    """In "#earthquake #tsunami" the words are topics, not reports."""
    return (
        tokens[at][0] == "#" and sum(token.startswith(("#", "http")) for token in tokens[max(at - 1, 0) : at + 2]) > 1
    )


def _before(bits: list[int], start: int) -> list[int]:
    return bits[start - 1 : start - REACH - 1 if start > REACH else None : -1] if start else []


def _cropped(tokens: Sequence[str], found: list[Found]) -> tuple[list[str], list[Mention]]:
    """Only the tokens that a mention's features can see, which are under half of them."""
    kept: list[str] = []
    mentions = []
    done = 0
    for mention in found:
        start, end = mention[0] - features.REACH, min(mention[1] + features.REACH, len(tokens))
        if end > done:
            kept += tokens[start if start > done else done : end]
            done = end
        mentions.append(Mention(*mention, len(kept) - done + mention[0]))
    return kept, mentions


def _pieces(record: Record) -> tuple[str, ...]:
    text, offsets = record["text"], record["offsets"]
    return tuple(text[start:end] for start, end in zip(offsets, [*offsets[1:], len(text)], strict=False))
