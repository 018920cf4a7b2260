"""Where to look for a street or stop: the towns that a post names or comes from, and which places each holds."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stfilters.places.candidates import Hints
from stfilters.places.entries import KINDS, LEVELS, Role
from stfilters.places.geometry import distance_km
from stfilters.places.local_mentions import TOWNS, LocalMention, MentionFinder, Plainness, Post
from stfilters.places.ranking import Resolver
from stfilters.places.wording import wording
from stfilters.records import Record, Span

# All are set by judgement, and were checked on invented posts (benchmarks/local_posts.py).
_OUTSKIRTS_KM = 0.5  # beyond a town's radius
_AT_POINT_KM = 1.0
NEIGHBOURHOOD_KM = 25
_CLEAR_LEAD, _CLEAR_KM = 2, 0.3  # how much further off than the nearest a namesake must be, to be ruled out
_NEARBY = 500  # characters; how far from a name a town counts, which keeps time linear
_CACHED = 20_000
_BESIDE = re.compile(r"[ ,:(/#.–-]{0,4}(?:(\w+) #?)?")


class Anchor(NamedTuple):
    """A town or region that a post names or comes from, or the post's point."""

    rows: tuple[int, ...]  # all that it may mean
    start: int = -1
    end: int = -1
    point: tuple[float, float] | None = None
    is_sure: bool = True  # whether it is surely a place, and so speaks against a street that is not in it


class Setting(NamedTuple):
    """The anchors of one mention, the weightiest first."""

    beside: list[Anchor]
    named: list[Anchor]
    point: list[Anchor]
    collection: list[Anchor]


class Anchors:
    def __init__(self, resolver: Resolver, finder: MentionFinder, bias: Hints) -> None:
        self._matcher, self._finder = resolver.matcher, finder
        self._columns, self._cells = resolver.gazetteer.arrays, resolver.gazetteer.cells
        self._collection = [Anchor((row,)) for row in bias.collection]
        self.matches = lru_cache(_CACHED)(resolver.matcher.matches)
        self._town_at = lru_cache(_CACHED)(self._find_town_at)

    def settings(
        self, record: Record, hints: Hints, post: Post, mentions: list[LocalMention], spans: list[Span]
    ) -> Iterator[Setting]:
        """That of each mention. `spans` are the record's spatial ones."""
        towns = sorted(self._named_towns(post, mentions, spans), key=lambda town: town.start)
        starts, geo = [town.start for town in towns], record.get("geo")
        point = [Anchor((), point=(geo["lat"], geo["lon"]))] if geo else [Anchor((row,)) for row in hints.attached]
        for mention in mentions:
            start = post.words[mention.first].start
            nearby = towns[bisect_left(starts, start - _NEARBY) : bisect_left(starts, start + _NEARBY)]
            yield Setting(*self._sorted_towns(post, mention, nearby), point, self._collection)

    # The towns of a post.

    def _named_towns(self, post: Post, mentions: list[LocalMention], spans: list[Span]) -> Iterator[Anchor]:
        """The area's own, and those that the tagger has found. Where someone comes from or goes to is no anchor."""
        taken: set[int] = set()
        for mention in mentions:
            towns = [one for one in mention.candidates if one.sort in TOWNS]
            if towns or any(one.plainness <= Plainness.RARE for one in mention.candidates):
                taken.update(range(mention.first, mention.stop))
            if towns and not post.follows(mention.first, "away"):
                is_sure = towns[0].plainness <= Plainness.RARE
                if is_sure or mention.is_located or post.written(mention.first)[0].isupper():
                    yield Anchor(tuple(one.row for one in towns), towns[0].start, towns[0].end, is_sure=is_sure)
        starts = [word.start for word in post.words]
        for span in spans:
            first, stop = bisect_left(starts, span["start"]), bisect_left(starts, span["end"])
            is_new = span["label"] == "LOCATION" and first < stop and taken.isdisjoint(range(first, stop))
            if is_new and not post.follows(first, "away"):
                yield Anchor(self._settled(span["text"], post.lang), span["start"], span["end"])

    def _settled(self, name: str, lang: str) -> tuple[int, ...]:
        return tuple(self._matcher.index.of_kind(self.matches(name, lang), (*TOWNS, *LEVELS)))

    def _sorted_towns(
        self, post: Post, mention: LocalMention, towns: list[Anchor]
    ) -> tuple[list[Anchor], list[Anchor]]:
        """Those beside the mention, as in "Vaduz, Au" or "Au 5 in Vaduz", and the others."""
        first, last = post.words[mention.first], post.words[mention.stop - 1]
        start = min(first.start, max(one.start for one in mention.candidates))
        end = max(mention.number_end, *(one.end for one in mention.candidates))
        within = wording(post.lang).within
        beside: list[Anchor] = []
        named: list[Anchor] = []
        for town in towns:
            if town.end <= first.start:
                gap = _BESIDE.fullmatch(post.text, min(town.end, start), start)
                is_beside = bool(gap and not gap[1] and town.rows)
            elif town.start >= last.end:
                gap = _BESIDE.fullmatch(post.text, min(end, town.start), town.start)
                is_beside = bool(gap and (gap[1].lower() in within if gap[1] else town.rows and "." not in gap[0]))
            else:
                continue
            (beside if is_beside else named).append(town)
        return beside or list(self._untagged_beside(post, mention, end)), named

    def _untagged_beside(self, post: Post, mention: LocalMention, end: int) -> Iterator[Anchor]:
        """A town that the tagger has missed: "Kölner Ringstraße", "ringstraße in köln"."""
        speech, index = wording(post.lang), self._matcher.index
        if post.runs_on(mention.first):
            for stem in speech.stems((post.words[mention.first - 1].key,), "adjective"):
                own = [row for row in self._finder.named(stem[0]) if self._finder.sort(row) in TOWNS]
                rows = own or list(index.of_kind(index.prominent(index.named(stem[0], post.lang)), TOWNS))
                if rows and (own or post.is_capital_by_choice(mention.first - 1)):
                    yield Anchor(tuple(rows))
        after = [word.key for word in post.words[mention.stop : mention.stop + 5] if word.start >= end][:2]
        if len(after) == 2 and after[0] in speech.within and after[1] not in speech.nowhere:
            prominent = index.of_kind(index.prominent(index.named(after[1], post.lang)), TOWNS)
            if rows := [row for row, (_, role) in prominent.items() if role < Role.ALIAS]:
                yield Anchor(tuple(rows))

    # Whether a place is in a town.

    def km(self, row: int, point: tuple[float, float]) -> float:
        """From the point to the place's edge."""
        return max(float(distance_km(*self.point(row), *point) - self._cells["radius_km"][row]), 0.0)

    def touch(self, row: int, other: int) -> bool:
        return bool(self.km(row, self.point(other)) <= self._cells["radius_km"][other])

    def point(self, row: int) -> tuple[float, float]:
        return self._cells["lat"][row], self._cells["lon"][row]

    def _find_town_at(self, point: tuple[float, float]) -> int | None:
        """That of the area's nearest place, or None if the point is outside the area."""
        rows = self._finder.names.points.around(np.array(point[:1]), np.array(point[1:]), _AT_POINT_KM)[1]
        rows = rows[self._columns["town"][rows] >= 0]
        km = distance_km(self._columns["lat"][rows], self._columns["lon"][rows], *point)
        return int(self._columns["town"][rows[km.argmin()]]) if len(rows) and km.min() <= _AT_POINT_KM else None

    def _inside(self, rows: set[int], anchor: Anchor) -> set[int]:
        """Those of the places that the anchor holds."""
        towns = self._cells["town"]
        if anchor.point:
            town = self._town_at(anchor.point)
            near = {row for row in rows if towns[row] == town or self.km(row, anchor.point) <= _AT_POINT_KM}
            own = {row for row in near if towns[row] == town}
            return self._nearest(own or near, anchor.point)
        return {row for holder in anchor.rows for row in self.held(rows - {holder}, holder)}

    def held(self, rows: set[int], holder: int) -> set[int]:
        cells, kind = self._cells, KINDS[self._cells["kind"][holder]]
        if kind in LEVELS:
            return {row for row in rows if cells[kind][row] == holder}
        if own := {row for row in rows if cells["town"][row] == holder}:
            return own
        # A quarter, or a village in a larger municipality. Its own streets may lie further out than its radius says.
        point, reach = self.point(holder), cells["radius_km"][holder] + _OUTSKIRTS_KM
        town = cells["town"][holder] if kind == "district" else -1
        near = {row for row in rows if self.km(row, point) <= reach * (2 if cells["town"][row] == town >= 0 else 1)}
        return self._nearest(near, point)

    def _nearest(self, rows: set[int], point: tuple[float, float]) -> set[int]:
        km = {row: self.km(row, point) for row in rows}
        least = min(km.values(), default=0)
        return {row for row in rows if km[row] <= _CLEAR_LEAD * least + _CLEAR_KM}

    def holding(self, rows: set[int], anchors: Sequence[Anchor], regions: bool = True) -> set[int]:
        """The places that all the fitting anchors hold, or else that any does."""
        if not regions:
            anchors = [one._replace(rows=tuple(row for row in one.rows if self.is_town(row))) for one in anchors]
        held = [inside for anchor in anchors if (inside := self._inside(rows, anchor))]
        return (set.intersection(*held) or set.union(*held)) if held else set()

    def is_town(self, row: int) -> bool:
        return KINDS[self._cells["kind"][row]] in TOWNS

    def _is_elsewhere(self, rows: set[int], anchor: Anchor) -> bool:
        """Whether the anchor is a town or point that may well have a namesake of its own, unknown to the gazetteer."""
        if not anchor.is_sure or any(KINDS[self._cells["kind"][holder]] == "country" for holder in anchor.rows):
            return False
        points = [anchor.point] if anchor.point else [self.point(town) for town in anchor.rows if self.is_town(town)]
        near = (point for point in points if any(self.km(row, point) <= NEIGHBOURHOOD_KM for row in rows))
        return bool(points) and all(self._town_at(point) is None for point in near)

    def narrowed(self, rows: set[int], setting: Setting) -> tuple[set[int], bool]:
        """The places that the setting leaves, and whether it gives their town."""
        is_held = False
        for tier in setting:
            if held := self.holding(rows, tier):
                rows, is_held = held, is_held or bool(self.holding(held, tier, regions=False))
            elif is_held or (tier is setting.named and self.holding(rows, setting.point)):
                continue
            elif any(at.is_sure if tier is setting.beside else self._is_elsewhere(rows, at) for at in tier):
                return set(), False
        return rows, is_held
