"""Finding the values that a post states: numbers, places, dates, times, durations and cue phrases."""

import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from stfilters.events import moments
from stfilters.events.cues import CODE, NAME, NUMBER, REACH, STOP, Cues, Pattern, judge, walk
from stfilters.events.posts import Mention, Post, Site
from stfilters.events.quantities import Quantities
from stfilters.events.schema import Schema
from stfilters.records import Record, Span
from stfilters.text.forms import URL, normal, placeholder

_DIGIT = re.compile(r"\d")
_STOP = re.compile(r"[.!?;|…]+")
_CACHED_TYPES = 100_000
# Too large to be what a region or a country slot asks for.
_NO_SLOT = ("continent", "sea")

# A token as the CRF sees it, in lower case, its cue bits, and its value and prefix if it is a number.
Word = tuple[str, str, int, tuple[float, str | None] | None]
# A mention before the cues are consulted: start, end, kind, value, slots, and the bits of a number's prefix.
Candidate = tuple[int, int, str, Any, tuple[str, ...], int]


class PostReader:
    """Cuts annotated records of one language down to posts."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self._schema = schema
        self._cues = Cues(schema, lang)
        self._quantities = Quantities(lang)
        self._word = lru_cache(_CACHED_TYPES)(self._describe)
        self._fitting = lru_cache(_CACHED_TYPES)(self._slots_for)

    def read(self, record: Record) -> Post:
        if not record["tokens"]:
            return Post(record["id"], record.get("created_at"), (), [])
        words, lower, bits, numbers = zip(*map(self._word, record["tokens"]), strict=True)
        present = reduce(or_, bits)
        found = list(self._in_spans(record))
        if present & NUMBER:
            found += self._numbers(lower, bits, numbers, found)
        around, phrases = self._cues.applicable(reduce(or_, [candidate[5] for candidate in found], present))
        mentions = []
        for start, end, kind, value, slots, prefix in found:
            before = _before(bits, start)
            patterns = [pattern for pattern in around if pattern.slot in slots]
            verdict = judge(patterns, (prefix, *before) if prefix else before, bits[end : end + REACH])
            mentions.append(Mention(start, end, kind, value, slots, *verdict))
        if phrases:
            mentions += self._phrases(record, phrases, bits)
        return Post(record["id"], record.get("created_at"), words, mentions)

    def _describe(self, token: str) -> Word:
        lower = normal(token)
        word = _DIGIT.sub("0", placeholder(token))
        # `normal` hides the digits of a long number.
        number = self._quantities.number(token.lower() if "0" in word else lower)
        shape = NUMBER if number else STOP if lower == URL or _STOP.fullmatch(token) else 0
        shape |= NAME * token[0].isupper() | CODE * ("0" in word)
        return sys.intern(word), token if token.isdecimal() else lower, self._cues.bits(lower, shape), number

    def _slots_for(self, kind: str, value: float | None = None, unit: str | None = None) -> tuple[str, ...]:
        return tuple(
            slot.name
            for slot in self._schema.slots.values()
            if slot.type == kind
            and unit in (None, slot.unit)
            and (value is None or (slot.minimum <= value <= slot.maximum and (value % 1 == 0 or not slot.whole)))
        )

    def _in_spans(self, record: Record) -> Iterator[Candidate]:
        offsets = record["offsets"]
        for span in record.get("spans", ()):
            if (reading := self._reading(span)) is not None:
                end = bisect_left(offsets, span["end"])
                start = max(bisect_left(offsets, span["start"] + 1) - 1, 0)
                if start < end:
                    yield start, end, *reading, 0

    def _reading(self, span: Span) -> tuple[str, Any, tuple[str, ...]] | None:
        if place := span.get("place"):
            site = Site(place["name"], place["kind"], place["lat"], place["lon"], place["country"], place["admin1"])
            if site.kind in ("country", "city"):
                # A town can stand for the region that is named after it.
                namesake = self._fitting("region") if site.name == site.admin1 else ()
                return site.kind, site, self._fitting(site.kind) + namesake
            return None if site.kind in _NO_SLOT else ("region", site, self._fitting("region"))
        if span["label"] == "TIMEX":
            kind, value = moments.read(span)
            return kind, value, () if value is None else self._fitting(kind, value if kind == "duration" else None)
        return None

    def _numbers(
        self, lower: Sequence[str], bits: Sequence[int], numbers: Sequence[Any], spans: list[Candidate]
    ) -> list[Candidate]:
        taken = {at for start, end, *_ in spans for at in range(start, end)}
        found: list[Candidate] = []
        end = 0
        for start, number in enumerate(numbers):
            if number and start >= end and start not in taken:
                end, value, unit, prefix = self._quantities.read(lower, bits, start, number)
                if slots := self._fitting("number", value, unit):
                    found.append((start, end, "number", value, slots, self._word(prefix)[2] if prefix else 0))
        return found

    def _phrases(self, record: Record, patterns: list[Pattern], bits: Sequence[int]) -> Iterator[Mention]:
        """The words in a pattern's square brackets, which are the value of a boolean or a text slot."""
        matches: dict[tuple[int, int, str], list[Pattern]] = defaultdict(list)
        for pattern in patterns:
            first = pattern.middle[0][0]
            for start in [at for at, word in enumerate(bits) if word & first]:
                if (length := walk(pattern.middle, bits[start : start + REACH])) > 0:
                    matches[start, start + length, pattern.slot].append(pattern)
        for (start, end, name), matching in matches.items():
            verdict = judge(matching, _before(bits, start), bits[end : end + REACH])
            slot = self._schema.slots.get(name)
            if slot and (verdict.slot or verdict.vetoed):
                offsets = record["offsets"]
                text = record["text"][offsets[start] : offsets[end - 1] + len(record["tokens"][end - 1])]
                yield Mention(start, end, slot.type, slot.type == "boolean" or text, (name,), *verdict)


def _before(bits: Sequence[int], start: int) -> Sequence[int]:
    return bits[max(start - REACH, 0) : start][::-1]
