"""Finding the values that a post states, and what the cues around them say."""

import re
from functools import lru_cache, reduce
from operator import attrgetter, or_
from typing import Any, NamedTuple

from stfilters.events import moments
from stfilters.events.posts import ANOTHER_EVENT, Mention, Site
from stfilters.events.reading import cues
from stfilters.events.reading.cues import CODE, DECIMAL, LOCAL, NAME, NUMBER, SINCE, STOP, Cues
from stfilters.events.reading.quantities import Quantities
from stfilters.events.schema import EVENT, SIGNS, Schema
from stfilters.records import Record, Span
from stfilters.scoring.similarity import PLACE_TYPES
from stfilters.text.forms import CACHED, URL, ByToken, normal
from stfilters.text.tokens import span_over, tokens_under

DIGIT = re.compile(r"\d")
_DECIMAL = re.compile(r"\d[.,]\d")
_STOP = re.compile(r"[.!?;|…]+")
_NEARBY = 3  # tokens within which "local" can follow a clock time, and "since" can precede a year
_position = attrgetter("start", "end")


class _Reading(NamedTuple):
    """What a span says, as the fields of a `Mention`."""

    kind: str
    value: Any
    slots: tuple[str, ...]


class _Search:
    """One record's tokens with their cue bits, and what has been found among them so far."""

    __slots__ = ("bits", "event_words", "mentions", "past_years", "present", "record", "signs", "taken")

    def __init__(self, record: Record, bits: list[int]) -> None:
        self.record = record
        self.bits = bits
        self.present = reduce(or_, bits, 0)  # the bits that any token has
        self.mentions: list[Mention] = []
        self.signs: tuple[str, ...] = ()
        self.event_words: dict[int, bool] = {}  # where a word for the event stands, and whether it is meant as one
        self.taken: list[range] = []  # the tokens of places and times, among which a number is not one of its own
        self.past_years: list[int] = []  # where a date long past stands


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

    def find(self, record: Record, time: float | None, secondhand: bool) -> tuple[list[Mention], tuple[str, ...]]:
        """The mentions in order, and the post's signs. `secondhand` says that `time` is only that of a retweet."""
        search = self._with_phrases(record)
        for span in record.get("spans") or ():
            if span.get("place") or span["label"] == "TIMEX":
                self._add_span(search, span, time, secondhand)
        if search.present & NUMBER:
            self._add_numbers(search)
        if len(search.mentions) > 1:
            search.mentions.sort(key=_position)
        if search.event_words or search.past_years:
            _tell_events_apart(search)
        return search.mentions, search.signs

    def _bits_of(self, token: str) -> int:
        word = normal(token)
        shape = NAME if token[:1].isupper() else 0
        if self._quantities.number(token):
            shape |= NUMBER
        if not token.isalpha():
            if not shape & NUMBER and (word == URL or _STOP.fullmatch(token)):
                shape |= STOP
            if DIGIT.search(token):
                shape |= CODE | (DECIMAL if _DECIMAL.search(token) else 0)
        return self._cues.bits(word, shape)

    def _slots_for(self, kind: str, value: float | None = None, unit: str | None = None) -> tuple[str, ...]:
        return tuple(
            slot.name
            for slot in self._schema.slots.values()
            if slot.type == kind and unit in (None, slot.unit) and (value is None or slot.can_hold(value))
        )

    def _with_phrases(self, record: Record) -> _Search:
        """A search that has found the words in square brackets: signs, and the values of boolean and text slots."""
        tokens = record["tokens"]
        search = _Search(record, list(map(self._bits, tokens)))
        if not (patterns := self._cues.phrases(search.present)):
            return search
        for (start, end, name), matching in cues.bracketed(patterns, search.bits).items():
            cue, vetoed = cues.judge(matching, search.bits, start, end)
            if not (cue or vetoed):
                continue
            if name == EVENT:
                search.event_words[start] = cue is not None
            elif name in SIGNS:
                search.signs += (name,) if cue else ()
            elif (kind := self._schema.slots[name].type) in ("boolean", "text") and not _in_tag_list(tokens, start):
                value = True if kind == "boolean" else span_over(record, start, end)["text"].lstrip("#")
                search.mentions.append(Mention(start, end, kind, value, (name,), cue, vetoed))
        return search

    def _add_span(self, search: _Search, span: Span, time: float | None, secondhand: bool) -> None:
        start, end = tokens_under(search.record["tokens"], search.record["offsets"], span)
        search.taken.append(range(start, end))
        if place := span.get("place"):
            reading = self._place(*map(place.get, Site._fields))
        else:
            if moments.is_long_past(span, time):
                search.past_years.append(start)
            local = search.present & LOCAL and any(word & LOCAL for word in search.bits[start : end + _NEARBY])
            reading = self._read_time(span, bool(local), time, secondhand)
        if reading and start < end:
            self._add(search, Mention(start, end, *reading))

    def _read_place(self, *fields: Any) -> _Reading | None:
        place = Site(*fields)
        if place.kind not in PLACE_TYPES or None in (place.name, place.lat, place.lon):
            return None
        if place.kind == "region" and not place.country:  # "the Middle East"
            return None
        kind = PLACE_TYPES[place.kind]
        # "Pernik" is a town and the region around it, and a post seldom says which it means.
        namesake = self._fitting("region") if kind == "city" and place.name == place.admin1 else ()
        return _Reading(kind, place._replace(kind=kind), self._fitting(kind) + namesake)

    def _read_time(self, span: Span, local: bool, time: float | None, secondhand: bool) -> _Reading | None:
        if not (moment := moments.read(span, local, time, secondhand)):
            return None
        kind, value = moment
        slots = self._fitting(kind, value if kind == "duration" else None)
        # A clock time has a date, too.
        return _Reading(kind, value, slots + self._fitting("date") if kind == "time" else slots)

    def _add_numbers(self, search: _Search) -> None:
        starts = [at for at, word in enumerate(search.bits) if word & NUMBER]
        taken = set().union(*search.taken)
        end = 0
        for start in starts:
            if start >= end and start not in taken:
                end, value, unit, prefix = self._quantities.read(search.record["tokens"], search.bits, start)
                if slots := self._fitting("number", value, unit):
                    self._add(search, Mention(start, end, "number", value, slots), self._bits(prefix) if prefix else 0)

    def _add(self, search: _Search, mention: Mention, prefix: int = 0) -> None:
        """Add a mention with what the cues around it say. `prefix` holds the bits of the "M" in "M6.1"."""
        if patterns := self._cues.around(mention.slots, search.present | prefix):
            mention.cue, mention.vetoed = cues.judge(patterns, search.bits, mention.start, mention.end, prefix)
        search.mentions.append(mention)


def _in_tag_list(tokens: list[str], at: int) -> bool:
    """In "#earthquake #tsunami" the words are topics, not reports."""
    beside = tokens[max(at - 1, 0) : at + 2]
    return tokens[at][0] == "#" and sum(token.startswith(("#", "http")) for token in beside) > 1


def _tell_events_apart(search: _Search) -> None:
    """Mark what is said of an event that is long past, forecast or figurative, and note if any other is named."""
    only_unreal = bool(search.event_words) and not any(search.event_words.values())
    other = [only_unreal] * len(search.bits)  # for each token, whether it is about such an event
    for year in search.past_years:
        is_comparison = any(word & SINCE for word in search.bits[max(year - _NEARBY, 0) : year])
        if not (other[year] or is_comparison):
            start, end = _clause(search, year, other)
            other[start:end] = [True] * (end - start)
    for mention in search.mentions:
        if other[mention.start]:
            mention.vetoed += (ANOTHER_EVENT,)
    if any(meant and not other[at] for at, meant in search.event_words.items()):
        search.signs += (EVENT,)


def _clause(search: _Search, at: int, other: list[bool]) -> tuple[int, int]:
    """From the start of a token's clause, or from after a word for the event in it, to the end of the sentence."""
    tokens, bits = search.record["tokens"], search.bits
    start = end = at
    while start and not (
        bits[start - 1] & STOP or tokens[start - 1] == "," or other[start - 1] or search.event_words.get(start - 1)
    ):
        start -= 1
    while end < len(tokens) and not bits[end] & STOP:
        end += 1
    return start, end
