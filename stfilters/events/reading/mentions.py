"""Finding the values that a post states, and what the cues around them say."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache, reduce
from operator import itemgetter, or_
from typing import Any

from stfilters.events import moments
from stfilters.events.posts import ANOTHER_EVENT, CACHED, ByToken, Site
from stfilters.events.reading.cues import (
    CODE,
    DECIMAL,
    LOCAL,
    NAME,
    NUMBER,
    REACH,
    SINCE,
    STOP,
    Cues,
    Pattern,
    judge,
    walk,
)
from stfilters.events.reading.quantities import Quantities
from stfilters.events.schema import EVENT, SIGNS, Schema
from stfilters.records import Record
from stfilters.scoring.names import PLACE_TYPES
from stfilters.text.forms import URL, normal

DIGIT = re.compile(r"\d")
_DECIMAL = re.compile(r"\d[.,]\d")
_STOP = re.compile(r"[.!?;|…]+")
_position = itemgetter(0, 1)

# A `Mention` without its `at`.
Found = tuple[int, int, str, Any, tuple[str, ...], str | None, tuple[str, ...]]
# A value's kind, the value, and the slots that it could fill.
Reading = tuple[str, Any, tuple[str, ...]]


class _Search:
    """One record's tokens with their cue bits, and what has been found among them so far."""

    __slots__ = ("bits", "event_words", "found", "present", "record", "signs", "taken", "years")

    def __init__(self, record: Record, bits: list[int]) -> None:
        self.record = record
        self.bits = bits
        self.present = reduce(or_, bits, 0)
        self.found: list[Found] = []
        self.signs: set[str] = set()
        self.event_words: dict[int, bool] = {}  # where a word for the event stands, and whether it is meant as one
        self.taken: set[int] = set()  # the tokens of places and times, among which a number is not one of its own
        self.years: list[int] = []  # where a date long past stands

    def before(self, start: int) -> list[int]:
        return self.bits[start - 1 : start - REACH - 1 if start > REACH else None : -1] if start else []


class MentionFinder:
    """Finds numbers, places, dates, times, durations and cue phrases in the records of one language."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self._schema = schema
        self._cues = Cues(schema, lang)
        self._quantities = Quantities(lang)
        self._bits = ByToken(self._bits_of).__getitem__
        self._fitting = lru_cache(CACHED)(self._slots_for)
        self._place = lru_cache(CACHED)(self._read_place)

    def may_name_event(self, record: Record) -> bool:
        """Whether it has one of the schema's words for the event. This is much quicker than `find`."""
        return any(self._with_phrases(record).event_words.values())

    def find(self, record: Record, time: float | None, secondhand: bool) -> tuple[list[Found], tuple[str, ...]]:
        """The mentions in order, and the post's signs. `secondhand` says that `time` is only that of a retweet."""
        search = self._with_phrases(record)
        self._add_spans(search, time, secondhand)
        if search.present & NUMBER:
            self._add_numbers(search)
        search.found.sort(key=_position)
        if search.years or (search.event_words and not any(search.event_words.values())):
            _mark_other_events(search)
        if any(search.event_words.values()):
            search.signs.add(EVENT)
        return search.found, tuple(search.signs)

    def _bits_of(self, token: str) -> int:
        word = normal(token)
        shape = NUMBER if self._quantities.number(token) else STOP if word == URL or _STOP.fullmatch(token) else 0
        if DIGIT.search(token):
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

    def _read_place(self, fields: tuple[Any, ...]) -> Reading | None:
        place = Site(*fields)
        if place.kind not in PLACE_TYPES or None in (place.name, place.lat, place.lon):
            return None
        if place.kind == "region" and not place.country:  # "the Middle East"
            return None
        kind = PLACE_TYPES[place.kind]
        # "Pernik" is a town and the region around it, and a post seldom says which it means.
        namesake = self._fitting("region") if kind == "city" and place.name == place.admin1 else ()
        return kind, place._replace(kind=kind), self._fitting(kind) + namesake

    def _add(self, search: _Search, start: int, end: int, reading: Reading, prefix: int = 0) -> None:
        """Add a value with what the cues around it say. `prefix` holds the bits of the "M" in "M6.1"."""
        if patterns := self._cues.around(reading[2], search.present | prefix):
            before, bits = search.before(start), search.bits
            verdict = judge(patterns, [prefix, *before] if prefix else before, bits[start], bits[end : end + REACH])
            search.found.append((start, end, *reading, *verdict))
        else:
            search.found.append((start, end, *reading, None, ()))

    def _add_spans(self, search: _Search, time: float | None, secondhand: bool) -> None:
        offsets = search.record["offsets"]
        for span in search.record.get("spans") or ():
            place = span.get("place")
            if not place and span["label"] != "TIMEX":
                continue
            start, end = max(bisect_right(offsets, span["start"]) - 1, 0), bisect_left(offsets, span["end"])
            search.taken.update(range(start, end))
            reading = self._place(tuple(map(place.get, Site._fields))) if place else None
            if not place:
                if moments.is_long_past(span, time):
                    search.years.append(start)
                local = search.present & LOCAL and any(word & LOCAL for word in search.bits[start : end + 3])
                if moment := moments.read(span, bool(local), time, secondhand):
                    kind, value = moment
                    slots = self._fitting(kind, value if kind == "duration" else None)
                    # A clock time has a date, too.
                    reading = kind, value, slots + self._fitting("date") if kind == "time" else slots
            if reading and start < end:
                self._add(search, start, end, reading)

    def _add_numbers(self, search: _Search) -> None:
        end = 0
        for start in [at for at, word in enumerate(search.bits) if word & NUMBER]:
            if start >= end and start not in search.taken:
                end, value, unit, prefix = self._quantities.read(search.record["tokens"], search.bits, start)
                if slots := self._fitting("number", value, unit):
                    self._add(search, start, end, ("number", value, slots), self._bits(prefix) if prefix else 0)

    def _with_phrases(self, record: Record) -> _Search:
        """A search that has found the words in square brackets: signs, and the values of boolean and text slots."""
        tokens = record["tokens"]
        search = _Search(record, list(map(self._bits, tokens)))
        if not (patterns := self._cues.phrases[search.present & self._cues.phrases.needs]):
            return search
        for (start, end, name), matching in _bracketed(patterns, search.bits).items():
            cue, vetoed = judge(matching, search.before(start), search.bits[start], search.bits[end : end + REACH])
            if name in SIGNS:
                if name == EVENT and (cue or vetoed):
                    search.event_words[start] = cue is not None
                elif cue:
                    search.signs.add(name)
            elif (cue or vetoed) and not _in_tag_list(tokens, start):
                kind, offsets = self._schema.slots[name].type, record["offsets"]
                text = record["text"][offsets[start] : offsets[end - 1] + len(tokens[end - 1])].lstrip("#")
                if kind in ("boolean", "text"):
                    search.found.append((start, end, kind, kind == "boolean" or text, (name,), cue, vetoed))
        return search


def _bracketed(patterns: list[Pattern], bits: list[int]) -> dict[tuple[int, int, str], list[Pattern]]:
    """The patterns whose square brackets match, by start, end and slot."""
    matches: dict[tuple[int, int, str], list[Pattern]] = {}
    firsts = reduce(or_, [pattern.middle[0][0] for pattern in patterns])
    for start in [at for at, word in enumerate(bits) if word & firsts]:
        ahead = bits[start : start + REACH]
        for pattern in patterns:
            if (length := walk(pattern.middle, ahead)) > 0:
                matches.setdefault((start, start + length, pattern.slot), []).append(pattern)
    return matches


def _in_tag_list(tokens: list[str], at: int) -> bool:
    """In "#earthquake #tsunami" the words are topics, not reports."""
    beside = tokens[max(at - 1, 0) : at + 2]
    return tokens[at][0] == "#" and sum(token.startswith(("#", "http")) for token in beside) > 1


def _mark_other_events(search: _Search) -> None:
    """Mark what is said of an event that is long past, or only forecast or figurative."""
    tokens, bits, words = search.record["tokens"], search.bits, search.event_words
    other = [bool(words) and not any(words.values())] * len(tokens)
    for year in search.years:
        if other[year] or any(word & SINCE for word in bits[max(year - 3, 0) : year]):
            continue
        # From the start of the date's clause, or from a word for the event in it, to the end of the sentence.
        start = end = year
        while start and not (
            bits[start - 1] & STOP or tokens[start - 1] == "," or other[start - 1] or words.get(start - 1)
        ):
            start -= 1
        while end < len(tokens) and not bits[end] & STOP:
            end += 1
        other[start:end] = [True] * (end - start)
    search.event_words = {at: meant and not other[at] for at, meant in words.items()}
    search.found = [(*found[:6], (*found[6], ANOTHER_EVENT)) if other[found[0]] else found for found in search.found]
