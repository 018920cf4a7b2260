"""Marking and placing the streets, stops and buildings of a user's own area.

A name is looked for in the town that stands beside it; else in one that the post names; else at the post's point; else
where the collection is from. With none of them, it has to be the only one.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.packs import languages
from stfilters.places import local_names
from stfilters.places.candidates import NO_HINTS, Hints
from stfilters.places.entries import KINDS, LEVELS, Role
from stfilters.places.geometry import distance_km
from stfilters.places.local_mentions import TOWNS, Candidate, LocalMention, MentionFinder, Plainness, Post
from stfilters.places.local_names import LocalNames, LocalRole
from stfilters.places.matching import Form
from stfilters.places.ranking import Resolution, Resolver
from stfilters.places.street_words import WAYS, street_words
from stfilters.places.wording import wording
from stfilters.records import SPATIAL_LABELS, Record, Span, span_order

# All are set by judgement, and were checked on invented posts (benchmarks/local_posts.py).
_IN_ITS_TOWN, _THE_ONLY_ONE = 0.95, 0.75  # confidences
_OUTSKIRTS_KM = 0.5  # beyond a town's radius
_AT_POINT_KM = 1.0
_NEIGHBOURHOOD_KM = 25
_SAME_SPOT_KM, _AT_ITS_DOOR_KM = 0.5, 0.1
_CLEAR_LEAD, _CLEAR_KM = 2, 0.3  # how much further off than the nearest a namesake must be, to be ruled out
_NEARBY_WORDS = 60  # how far from a name a town counts, which keeps time linear
_CACHED = 20_000
# What a bare name means, where one town has several things of that name.
_LIKELIEST_FIRST = (
    "city",
    "district",
    "square",
    "bridge",
    "street",
    "station",
    "airport",
    "building",
    "facility",
    "stop",
)
_BESIDE = re.compile(r"[ ,:(/#.–-]{0,4}(?:(\w+) #?)?")
_NOWHERE = Resolution(-1, Form.EXACT, 0, False)

Choices = dict[int, Resolution]  # by the start of the span


class _Anchor(NamedTuple):
    """A town or region that a post names or comes from, or the post's point."""

    rows: tuple[int, ...]  # all that it may mean
    start: int = -1
    end: int = -1
    point: tuple[float, float] | None = None
    is_sure: bool = True  # whether it is surely a place, and so speaks against a street that is not in it


class _Setting(NamedTuple):
    """The anchors of one mention, the weightiest first."""

    beside: list[_Anchor]
    named: list[_Anchor]
    point: list[_Anchor]
    collection: list[_Anchor]


def open_local_places(resolver: Resolver, bias: Hints) -> "LocalPlaces | None":
    """None if the gazetteer has no area of the user's."""
    arrays = archive.section(local_names.SECTION, resolver.gazetteer.arrays)
    return LocalPlaces(resolver, LocalNames(arrays), bias) if arrays else None


class LocalPlaces:
    def __init__(self, resolver: Resolver, names: LocalNames, bias: Hints) -> None:
        self._matcher, self._names = resolver.matcher, names
        self._columns, self._cells = resolver.gazetteer.arrays, resolver.gazetteer.cells
        self._label = resolver.gazetteer.label
        self._finder = MentionFinder(resolver.gazetteer, names)
        self._collection = [_Anchor((row,)) for row in bias.collection]
        self._matches = lru_cache(_CACHED)(resolver.matcher.matches)
        self._town_at = lru_cache(_CACHED)(self._find_town_at)

    def mark(self, records: list[Record], hints: dict[int, Hints]) -> dict[int, Choices]:
        """Add the area's names to the records' spans, unless those are the user's own, and say what each means.

        The hints and the result go by a record's identity. A span that is not among the choices is left to the ranker.
        """
        return {id(record): self._mark(record, hints.get(id(record), NO_HINTS)) for record in records}

    def _mark(self, record: Record, hints: Hints) -> Choices:
        if record["lang"] not in languages() or "tokens" not in record:
            return {}
        post = Post(record)
        if not (mentions := self._finder.mentions(post)):
            return {}
        spans = [span for span in record.get("spans", ()) if span["label"] in SPATIAL_LABELS]
        is_given = "tag-space" not in record.get("steps", ()) and "spans" in record
        towns = sorted(self._named_towns(post, mentions, spans), key=lambda town: town.start)
        starts, ends = [town.start for town in towns], [span["end"] for span in spans]
        geo = record.get("geo")
        point = [_Anchor((), point=(geo["lat"], geo["lon"]))] if geo else [_Anchor((row,)) for row in hints.attached]
        found: list[tuple[Candidate, Resolution | None]] = []
        for mention in mentions:
            reach = (post.words[max(mention.first - _NEARBY_WORDS, 0)], post.words[: mention.stop + _NEARBY_WORDS][-1])
            nearby = towns[bisect_left(starts, reach[0].start) : bisect_left(starts, reach[1].end)]
            start, end = post.words[mention.first].start, post.words[mention.stop - 1].end
            around = next((span for span in spans[bisect_left(ends, end) :][:1] if span["start"] <= start), None)
            if is_given and not around:
                continue
            setting = _Setting(*self._sorted_towns(post, mention, nearby), point, self._collection)
            meant = [
                one for one in mention.candidates if is_given or self._is_meant(post, mention, one, setting, around)
            ]
            if meant:
                found.append(self._choose(post, meant, setting, mention))
        return _set_spans(record, post, spans, self._with_their_towns(found, mentions), is_given)

    # The towns of a post.

    def _named_towns(self, post: Post, mentions: list[LocalMention], spans: list[Span]) -> Iterator[_Anchor]:
        """The area's own, and those that the tagger has found. Where someone comes from or goes to is no anchor."""
        taken: set[int] = set()
        for mention in mentions:
            towns = [one for one in mention.candidates if one.sort in TOWNS]
            if towns or any(one.plainness <= Plainness.RARE for one in mention.candidates):
                taken.update(range(mention.first, mention.stop))
            if towns and not post.follows(mention.first, "away"):
                is_sure = towns[0].plainness <= Plainness.RARE
                if is_sure or mention.is_located or post.written(mention.first)[0].isupper():
                    yield _Anchor(tuple(one.row for one in towns), towns[0].start, towns[0].end, is_sure=is_sure)
        starts = [word.start for word in post.words]
        for span in spans:
            first, stop = bisect_left(starts, span["start"]), bisect_left(starts, span["end"])
            is_new = span["label"] == "LOCATION" and first < stop and taken.isdisjoint(range(first, stop))
            if is_new and not post.follows(first, "away"):
                yield _Anchor(self._settled(span["text"], post.lang), span["start"], span["end"])

    def _settled(self, name: str, lang: str) -> tuple[int, ...]:
        return tuple(self._matcher.index.of_kind(self._matches(name, lang), (*TOWNS, *LEVELS)))

    def _sorted_towns(
        self, post: Post, mention: LocalMention, towns: list[_Anchor]
    ) -> tuple[list[_Anchor], list[_Anchor]]:
        """Those beside the mention, as in "Vaduz, Au" or "Au 5 in Vaduz", and the others."""
        first, last = post.words[mention.first], post.words[mention.stop - 1]
        start = min(first.start, max(one.start for one in mention.candidates))
        end = max(mention.number_end, *(one.end for one in mention.candidates))
        within = wording(post.lang).within
        beside, named = [], []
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

    def _untagged_beside(self, post: Post, mention: LocalMention, end: int) -> Iterator[_Anchor]:
        """A town that the tagger has missed: "Kölner Ringstraße", "ringstraße in köln"."""
        speech, index = wording(post.lang), self._matcher.index
        if post.runs_on(mention.first):
            for stem in speech.stems((post.words[mention.first - 1].key,), "adjective"):
                own = [row for row in self._finder.named(stem[0]) if self._finder.sort(row) in TOWNS]
                rows = own or list(index.of_kind(index.prominent(index.named(stem[0], post.lang)), TOWNS))
                if rows and (own or post.is_capital_by_choice(mention.first - 1)):
                    yield _Anchor(tuple(rows))
        after = [word.key for word in post.words[mention.stop : mention.stop + 5] if word.start >= end][:2]
        if len(after) == 2 and after[0] in speech.within and after[1] not in speech.nowhere:
            prominent = index.of_kind(index.prominent(index.named(after[1], post.lang)), TOWNS)
            if rows := [row for row, (_, role) in prominent.items() if role < Role.ALIAS]:
                yield _Anchor(tuple(rows))

    # Whether a place is in a town.

    def _km(self, row: int, point: tuple[float, float]) -> float:
        """From the point to the place's edge."""
        return max(float(distance_km(*self._point(row), *point) - self._cells["radius_km"][row]), 0.0)

    def _point(self, row: int) -> tuple[float, float]:
        return self._cells["lat"][row], self._cells["lon"][row]

    def _find_town_at(self, point: tuple[float, float]) -> int | None:
        """That of the area's nearest place, or None if the point is outside the area."""
        rows = self._names.points.around(np.array(point[:1]), np.array(point[1:]), _AT_POINT_KM)[1]
        rows = rows[self._columns["town"][rows] >= 0]
        km = distance_km(self._columns["lat"][rows], self._columns["lon"][rows], *point)
        return int(self._columns["town"][rows[km.argmin()]]) if len(rows) and km.min() <= _AT_POINT_KM else None

    def _inside(self, rows: set[int], anchor: _Anchor) -> set[int]:
        """Those of the places that the anchor holds."""
        towns = self._cells["town"]
        if anchor.point:
            town = self._town_at(anchor.point)
            near = {row for row in rows if towns[row] == town or self._km(row, anchor.point) <= _AT_POINT_KM}
            own = {row for row in near if towns[row] == town}
            return self._nearest(own or near, anchor.point)
        return {row for holder in anchor.rows for row in self._held(rows - {holder}, holder)}

    def _held(self, rows: set[int], holder: int) -> set[int]:
        cells, kind = self._cells, KINDS[self._cells["kind"][holder]]
        if kind in LEVELS:
            return {row for row in rows if cells[kind][row] == holder}
        if own := {row for row in rows if cells["town"][row] == holder}:
            return own
        # A quarter, or a village in a larger municipality. Its own streets may lie further out than its radius says.
        point, reach = self._point(holder), cells["radius_km"][holder] + _OUTSKIRTS_KM
        town = cells["town"][holder] if kind == "district" else -1
        near = {row for row in rows if self._km(row, point) <= reach * (2 if cells["town"][row] == town >= 0 else 1)}
        return self._nearest(near, point)

    def _nearest(self, rows: set[int], point: tuple[float, float]) -> set[int]:
        km = {row: self._km(row, point) for row in rows}
        least = min(km.values(), default=0)
        return {row for row in rows if km[row] <= _CLEAR_LEAD * least + _CLEAR_KM}

    def _holding(self, rows: set[int], anchors: Sequence[_Anchor], regions: bool = True) -> set[int]:
        """The places that all the fitting anchors hold, or else that any does."""
        if not regions:
            anchors = [one._replace(rows=tuple(row for row in one.rows if self._is_town(row))) for one in anchors]
        held = [inside for anchor in anchors if (inside := self._inside(rows, anchor))]
        return (set.intersection(*held) or set.union(*held)) if held else set()

    def _is_town(self, row: int) -> bool:
        return KINDS[self._cells["kind"][row]] in TOWNS

    def _is_elsewhere(self, rows: set[int], anchor: _Anchor) -> bool:
        """Whether the anchor is a town or point that may well have a namesake of its own, unknown to the gazetteer."""
        if not anchor.is_sure or any(KINDS[self._cells["kind"][holder]] == "country" for holder in anchor.rows):
            return False
        points = [anchor.point] if anchor.point else [self._point(town) for town in anchor.rows if self._is_town(town)]
        near = (point for point in points if any(self._km(row, point) <= _NEIGHBOURHOOD_KM for row in rows))
        return bool(points) and all(self._town_at(point) is None for point in near)

    # Whether a name is meant as a place, and as which.

    def _is_meant(
        self, post: Post, mention: LocalMention, one: Candidate, setting: _Setting, span: Span | None
    ) -> bool:
        plainness, text = one.plainness, post.text[one.start : one.end]
        if plainness < Plainness.EVERYDAY and one.sort not in TOWNS and self._has_namesake(one, text, post.lang, True):
            has_generic = street_words().sort_of(post.words[mention.stop - 1].key)
            plainness = Plainness.COMMON if " " in text or has_generic else Plainness.EVERYDAY
        if plainness == Plainness.DISTINCT or (one.is_cued and plainness != Plainness.EVERYDAY and not text.islower()):
            return True
        is_tagged = bool(span) and (one.sort in TOWNS) == (span is not None and span["label"] == "LOCATION")
        has_number = bool(mention.number_end) and one.sort in WAYS
        if plainness == Plainness.RARE and (mention.is_located or has_number or is_tagged or one.is_cued):
            return True
        is_beside = bool(self._holding({one.row}, setting.beside, regions=False))
        is_local = is_beside or bool(
            self._holding({one.row}, [at for tier in setting[1:] for at in tier], regions=False)
        )
        if one.is_cued:
            return is_local or post.is_capital_by_choice(mention.first)
        if plainness == Plainness.RARE:
            return is_local
        if plainness == Plainness.COMMON:
            is_there = any(at.point and self._km(one.row, at.point) <= _SAME_SPOT_KM for at in setting.point)
            return is_beside or is_there or sum([mention.is_located or is_tagged, has_number, is_local]) > 1
        if plainness == Plainness.EVERYDAY:
            is_title = post.written(mention.first)[0].isupper() or post.text.islower()
            return is_title and (is_beside + mention.is_located + has_number > 1 or (has_number and is_local))
        return False

    def _has_namesake(self, one: Candidate, text: str, lang: str, prominent: bool = False) -> bool:
        """Whether the ranker knows a place of this name somewhere else."""
        index, point = self._matcher.index, self._point(one.row)
        return any(
            form == Form.EXACT
            and (index.is_prominent(row, role) if prominent else role < Role.ALIAS)
            and distance_km(*self._point(row), *point) > _NEIGHBOURHOOD_KM * (not prominent or not self._is_town(row))
            for row, (form, role) in self._matches(text, lang).items()
            if row != one.row
        )

    def _choose(
        self, post: Post, meant: list[Candidate], setting: _Setting, mention: LocalMention
    ) -> tuple[Candidate, Resolution | None]:
        """The likeliest reading, and its place. That is None where the name may be that of a place outside the area."""
        if not mention.number_end:  # A town's name is the town's, also where a stop in the next town bears it.
            meant = [one for one in meant if one.sort == "city"] or meant
        if meant[0].sort == "city":  # What stands beside a town may be its quarter, or the next in a list.
            setting = setting._replace(beside=[], named=setting.beside + setting.named)
        rows, is_held = self._narrowed({one.row for one in meant}, setting)
        stops = [one.row for one in meant if one.row in rows and one.sort == "stop"]
        # A stop may stand just across the border from the street that it is named for.
        rows |= {one.row for one in meant for stop in stops if self._km(one.row, self._point(stop)) <= _AT_ITS_DOOR_KM}
        best, *others = self._likeliest(post, [one for one in meant if one.row in rows] or meant, mention)
        text = post.text[best.start : best.end]
        if not rows or (best.sort in TOWNS and not is_held and (others or self._has_namesake(best, text, post.lang))):
            return best, None
        confidence = _IN_ITS_TOWN if is_held or best.sort in TOWNS else _THE_ONLY_ONE
        return best, _NOWHERE if others else Resolution(best.row, Form.EXACT, confidence, False)

    def _narrowed(self, rows: set[int], setting: _Setting) -> tuple[set[int], bool]:
        """The places that the setting leaves, and whether it gives their town."""
        is_held = False
        for tier in setting:
            if held := self._holding(rows, tier):
                rows, is_held = held, is_held or bool(self._holding(held, tier, regions=False))
            elif is_held or (tier is setting.named and self._holding(rows, setting.point)):
                continue
            elif any(at.is_sure if tier is setting.beside else self._is_elsewhere(rows, at) for at in tier):
                return set(), False
        return rows, is_held

    def _likeliest(self, post: Post, meant: list[Candidate], mention: LocalMention) -> list[Candidate]:
        """Less those that a likelier one stands for: a stop is named for its street, and a street is its house's."""
        towns = self._cells["town"]

        def rank(one: Candidate) -> tuple[bool, bool, int, int, int, bool]:
            order = _LIKELIEST_FIRST.index(one.sort) if one.sort in _LIKELIEST_FIRST else len(_LIKELIEST_FIRST)
            order = _LIKELIEST_FIRST.index("street") if one.sort in WAYS else order
            is_address = bool(mention.number_end) and one.sort in WAYS
            accents = _accents(post.text[one.start : one.end]), _accents(self._label(one.row).name)
            # Accents part two names only within one town, where both cannot be spelt alike.
            is_shared = sum(towns[other.row] == towns[one.row] for other in meant) == len(meant)
            is_respelt = is_shared and accents[0] != accents[1]
            return not is_address, one.role >= LocalRole.BARE, order, one.start, one.role, is_respelt

        best = min(map(rank, meant))
        kept = [one for one in meant if rank(one) == best]
        return kept + [
            one
            for one in meant
            if best < rank(one)
            and rank(one)[:2] == best[:2]
            and one.start == kept[0].start
            and kept[0].sort != "city"
            and not any(
                towns[one.row] == towns[other.row] or self._km(other.row, self._point(one.row)) <= _SAME_SPOT_KM
                for other in kept
            )
        ]

    def _with_their_towns(
        self, found: list[tuple[Candidate, Resolution | None]], mentions: list[LocalMention]
    ) -> list[tuple[Candidate, Resolution | None]]:
        """A street that was placed settles, in turn, which namesake its town is."""
        streets = {choice.row for one, choice in found if choice and choice.row >= 0 and one.sort not in TOWNS}
        if not streets or len(found) > _NEARBY_WORDS:
            return found
        namesakes = {one: mention.candidates for mention in mentions for one in mention.candidates if one.sort in TOWNS}
        settled = []
        for one, choice in found:
            towns = [town for town in namesakes.get(one, ()) if town.sort in TOWNS and self._held(streets, town.row)]
            is_settled = choice is None and len(towns) == 1
            settled.append((one, Resolution(towns[0].row, Form.EXACT, _IN_ITS_TOWN, False) if is_settled else choice))
        return settled


def _accents(name: str) -> set[str]:
    return {letter for letter in name.casefold() if letter.isalpha() and not letter.isascii()}


def _set_spans(
    record: Record, post: Post, spans: list[Span], found: list[tuple[Candidate, Resolution | None]], is_given: bool
) -> Choices:
    """A name replaces the tagger's spans that it overlaps. A town's, or one with no place here, only fills a gap."""
    choices: Choices = {}
    dropped: set[int] = set()
    added: list[Span] = []
    ends, done = [span["end"] for span in spans], 0
    longest_first = sorted(found, key=lambda pair: (pair[0].start, -pair[0].end))
    finer = [(one.start, one.end) for one, choice in longest_first if one.sort not in TOWNS and choice]
    for one, choice in longest_first:
        if one.start < done:
            continue
        first = bisect_left(ends, one.start + 1)
        over = [span for span in spans[first : first + one.end - one.start] if span["start"] < one.end]
        same = next((span for span in over if _is_just(post, span, one)), None)
        if same and (is_given or choice is None or (same["label"] == "LOCATION") == (one.sort in TOWNS)):
            choices |= {same["start"]: choice} if choice else {}
        elif is_given or (over and (choice is None or one.sort in TOWNS) and not _are_split(over, finer)):
            continue
        else:
            dropped.update(map(id, over))
            label = "LOCATION" if one.sort in TOWNS else "SPATIAL_ENTITY"
            added.append({"start": one.start, "end": one.end, "text": post.text[one.start : one.end], "label": label})
            choices |= {one.start: choice} if choice else {}
        done = one.end
    if added:
        record["spans"] = sorted(
            [span for span in record.get("spans", ()) if id(span) not in dropped] + added, key=span_order
        )
    return choices


def _are_split(spans: list[Span], names: list[tuple[int, int]]) -> bool:
    """Whether each of the tagger's spans gives way to one of the sorted `names`: "Hauptstraße Heidelberg"."""
    before = (names[: bisect_left(names, (span["end"], 0))][-1:] for span in spans)
    return all(last and last[0][1] > span["start"] for span, last in zip(spans, before, strict=True))


def _is_just(post: Post, span: Span, one: Candidate) -> bool:
    """Whether the span is the name, with at most its house number, article or signs besides."""
    if not (span["start"] <= one.start and one.end <= span["end"] + 1):
        return False
    rest = re.findall(r"[^\W\d]{2,}", f"{post.text[span['start'] : one.start]} {post.text[one.end : span['end']]}")
    listed = street_words().listed
    return all(word.lower() in listed["article"] | listed["number"] for word in rest)
