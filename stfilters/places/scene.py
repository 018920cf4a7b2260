"""Where a post says that it happened: at one of its places, or at a point of its own between or beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from stfilters.places.candidates import Reading
from stfilters.places.entries import KINDS, LEVELS, POINT_KINDS
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import bearing_to, distance_km, moved
from stfilters.places.matching import Form
from stfilters.places.ranking import Resolution
from stfilters.text.place_phrases import CANCELLED, NO_CUE, RAIL, TRAFFIC, TRAVEL, Cue

# A post's location is the finest place that it mentions.
_FINEST_FIRST = (
    *("facility", "street", "other", "district", "city"),
    *("admin2", "island", "lake", "mountain", "admin1", "country"),
)
_COARSENESS = [_FINEST_FIRST.index(kind) if kind in _FINEST_FIRST else len(_FINEST_FIRST) for kind in KINDS]
_IS_POINT = [kind in POINT_KINDS for kind in KINDS]
_LISTING = ("", "at", "and", "cross", "dash")
_CACHED = 4096
_NEAR = int(Form.NEAR)
_STREET = KINDS.index("street")
# The limits are set by judgement.
_LONGEST_STRETCH_KM = 200  # Further apart, two places are the ends of a route, or two parties.
_SHORT_STRETCH_KM = 20  # This is as good as a named place, and so is a whole route of this length.
_FARTHEST_KM = 1000
_WIDEST_ORIGIN_KM = 50  # "10 km north of Japan" is not measured from the middle of it.
_OFFSET_ERROR = 0.3  # as a share of the distance: a bearing is one of 8 or 16, and the distance is rounded
_STREET_SLACK_KM = 0.3
_NETWORK_KM = 25  # how far a town's suburban trains run


class Spot(NamedTuple):
    """A point that no place stands for."""

    relation: str | None  # "between", "crossing" or "offset"; None for a town with its surroundings
    lat: float
    lon: float
    radius_km: float


# The row of the place, or of the first one that the spot was measured from, or -1; whether the post is only near that
# place; the spot, if any; and the positions of the spans that are only where a route starts or leads.
Scene = tuple[int, bool, Spot | None, Sequence[int]]


@dataclass(slots=True)
class Name:
    """A span, with the regions that follow it: "Moore, Oklahoma"."""

    cue: Cue
    row: int
    spans: list[int]
    is_end: bool = False


_Pair = tuple[Name, Name]


class Scenes:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._cells = gazetteer, gazetteer.cells
        self._central_of = lru_cache(_CACHED)(self._central_row)
        self.holders = lru_cache(_CACHED)(self._find_holders)

    def of(self, reading: Reading, choices: Sequence[Resolution | None]) -> Scene:
        """`choices` has each span's place."""
        _, cues, topic, network = reading
        if len(choices) == 1 and not (topic & TRAVEL or cues[0].km or cues[0].role in ("towards", "between")):
            return (only.row, only.form == _NEAR, None, ()) if (only := choices[0]) else (-1, False, None, ())
        rows = [choice.row if choice else -1 for choice in choices]
        names: list[Name] = []
        is_a_list = not topic & TRAVEL and all(cue.role in _LISTING and not cue.km for cue in cues)
        if is_a_list and _STREET not in map(self._cells["kind"].__getitem__, rows):
            row, spot = self._central_of(tuple(rows)), None
        else:
            names, stretches, routes = self.layout(reading, rows)
            row, spot = self._find(names, stretches, routes, set(rows), topic)
        if row < 0 and network and (town := self._gazetteer.by_id(network)):
            row, spot = town.row, Spot(None, town.lat, town.lon, max(town.radius_km, _NETWORK_KM))
        is_near = {choice.form for choice in choices if choice and choice.row == row} == {_NEAR}
        return row, is_near, spot, [span for name in names if name.is_end for span in name.spans]

    def layout(self, reading: Reading, rows: Sequence[int]) -> tuple[list[Name], list[_Pair], list[_Pair]]:
        """The post's names, and among them its stretches and its routes."""
        _, cues, topic, _ = reading
        names = self._names(cues, rows)
        return names, *self._pair_up(names, topic)

    def _central_row(self, rows: tuple[int, ...]) -> int:
        """For a post that only lists its places, as most do."""
        places = [Name(NO_CUE, row, []) for row in rows if row >= 0]
        return self._central(places, set(rows), 0) if places else -1

    def _find(
        self, names: list[Name], stretches: list[_Pair], routes: list[_Pair], named: set[int], topic: int
    ) -> tuple[int, Spot | None]:
        places = [name for name in names if name.row >= 0 and not name.is_end]
        for found in self._spots(names, places, stretches, topic):
            return found
        if places:
            return self._central(places, named, topic), None
        for first, second in routes:
            if topic & RAIL and topic & CANCELLED and first.row >= 0:  # A train fails to leave where it starts.
                first.is_end = False
                return first.row, None
            if (spot := self._between(first.row, second.row)) and self.km(first.row, second.row) <= _SHORT_STRETCH_KM:
                return first.row, spot
        return -1, None

    def _names(self, cues: Sequence[Cue], rows: Sequence[int]) -> list[Name]:
        names: list[Name] = []
        for at, (cue, row) in enumerate(zip(cues, rows, strict=True)):
            is_apposed = cue.joined and (not cue.role or (cue.role == "at" and names[-1].cue.role != "towards"))
            follows_a_place = is_apposed and names[-1].row >= 0
            if follows_a_place and (
                row in self.holders(names[-1].row) or (row < 0 and names[-1].cue.role == "between")
            ):
                names[-1].spans.append(at)
            else:
                names.append(Name(cue, row, [at]))
        return names

    def _pair_up(self, names: list[Name], topic: int) -> tuple[list[_Pair], list[_Pair]]:
        """The stretches on which something happened, and the routes. This marks the ends of routes."""
        stretches: list[_Pair] = []
        routes: list[_Pair] = []
        for name in names:
            name.is_end = name.cue.role == "towards" or (name.cue.role == "to" and self._is_stop(name.row, topic))
        for first, second in pairwise(names):
            if not second.cue.joined or (stretches and stretches[-1][1] is first):
                continue
            before, link = first.cue.role, second.cue.role
            is_section = topic & TRAFFIC and (link == "both" or (before, link) == ("from", "until"))
            if is_section or (before == "between" and link in ("and", "dash", "both", "until")):
                stretches.append((first, second))
            elif before not in ("at", "between") and (second.is_end or self._is_dashed_route(first, second, topic)):
                first.is_end = second.is_end = True
                routes.append((first, second))
        for first, second in stretches if topic & TRAVEL else ():
            are_points = self.is_point(first.row) and self.is_point(second.row)
            if are_points and self.km(first.row, second.row) > _LONGEST_STRETCH_KM:
                first.is_end = second.is_end = True
        return stretches, routes

    def _is_stop(self, row: int, topic: int) -> bool:
        """Whether a journey may lead there. In a traffic post, "to" before a region is seldom a destination."""
        return bool(topic & TRAVEL) and (self.is_point(row) or row < 0 or not topic & TRAFFIC)

    def _is_dashed_route(self, first: Name, second: Name, topic: int) -> bool:
        if second.cue.role != "dash" or not topic & TRAVEL or min(first.row, second.row) < 0:
            return False
        are_apart = first.row not in self.holders(second.row) and second.row not in self.holders(first.row)
        return are_apart and self.is_point(first.row) and self.is_point(second.row)

    def _spots(
        self, names: list[Name], places: list[Name], stretches: list[_Pair], topic: int
    ) -> Iterator[tuple[int, Spot | None]]:
        """What the post measures from its places, the most exact first. A place that it names there comes before."""
        for first, second in pairwise(names):
            is_linked = second.cue.joined and second.cue.role in ("cross", "and", "at") and first.cue.role != "between"
            if is_linked and (spot := self._crossing(first.row, second.row)):
                yield first.row, spot
        for name in places:
            if spot := self._offset(name):
                others = (other.row for other in places if other.row != name.row and not other.cue.km)
                yield next(((row, None) for row in others if self._lies_in(row, spot, 2)), (name.row, spot))
        known = [(one.row, other.row, spot) for one, other in stretches if (spot := self._between(one.row, other.row))]
        yield from ((one, spot) for one, other, spot in known if self.km(one, other) <= _SHORT_STRETCH_KM)
        for one, other, spot in known:
            yield from ((at.row, None) for at in places if at.cue.role == "at" and self._lies_in(at.row, spot, 1))
            # Trains fail along all of a stretch, and its middle is mostly some village far from the line.
            is_service = topic & RAIL and topic & CANCELLED
            yield one, Spot(None, *self._point(one), self.km(one, other)) if is_service else spot
        for name in (name for stretch in stretches for name in stretch if min(stretch[0].row, stretch[1].row) < 0):
            if self.is_point(name.row) and not name.is_end:  # The other end is not known.
                radius = self._radius(name.row) + _SHORT_STRETCH_KM / 4
                yield name.row, Spot("between", *self._point(name.row), radius)

    def _between(self, one: int, other: int) -> Spot | None:
        if not (self.is_point(one) and self.is_point(other)) or (km := self.km(one, other)) > _LONGEST_STRETCH_KM:
            return None
        if one == other:
            return Spot("between", *self._point(one), self._radius(one))
        radius = max(km / 2, min(self._radius(one), self._radius(other)))
        return Spot("between", *self._along(one, other, km / 2), radius)

    def _crossing(self, one: int, other: int) -> Spot | None:
        """The gazetteer has a street as a disc, so this is the middle of where the two discs overlap."""
        if one == other or min(one, other) < 0 or not self._cells["kind"][one] == self._cells["kind"][other] == _STREET:
            return None
        km, radius, other_radius = self.km(one, other), self._radius(one), self._radius(other)
        if km > radius + other_radius + _STREET_SLACK_KM:
            return None
        middle = (max(-radius, km - other_radius) + min(radius, km + other_radius)) / 2
        return Spot("crossing", *self._along(one, other, middle), min(radius, other_radius))

    def _offset(self, name: Name) -> Spot | None:
        km, bearing, radius = name.cue.km, name.cue.bearing, self._radius(name.row)
        if not 0 < km <= _FARTHEST_KM or radius > _WIDEST_ORIGIN_KM:
            return None
        if bearing is None:
            return Spot("offset", *self._point(name.row), km + radius)
        return Spot("offset", *moved(*self._point(name.row), bearing, km), max(km * _OFFSET_ERROR, radius / 2))

    def _central(self, places: list[Name], named: set[int], topic: int) -> int:
        """The place that lies in most of the named ones; among those the finest kind, then the first.

        A place of origin or destination yields to one where the post says that something is. So does any other in a
        traffic post, where datelines and the names of lines abound; of those, the first is its subject.
        """
        kinds = self._cells["kind"]
        stated = {name.row for name in places if name.cue.role in ("at", "between")}
        if stated:
            places = [one for one in places if one.cue.role not in ("from", "to") or stated & self.holders(one.row)]

        def merit(name: Name) -> tuple[bool, int, int]:
            is_stated = bool(topic & TRAFFIC) and self.is_point(name.row) and name.row in stated
            is_within = bool(topic & TRAFFIC) and self._cells["town"][name.row] in stated
            coarseness = 0 if is_stated else _COARSENESS[kinds[name.row]]
            return is_stated or is_within, len(named & self.holders(name.row)), -coarseness

        return max(places, key=merit).row

    def _find_holders(self, row: int) -> set[int]:
        """The place, its town and its regions."""
        return {row, *[self._cells[level][row] for level in ("town", *LEVELS)]} - {-1}

    def is_point(self, row: int) -> bool:
        return row >= 0 and _IS_POINT[self._cells["kind"][row]]

    def _lies_in(self, row: int, spot: Spot, radii: float) -> bool:
        if not self.is_point(row) or self._radius(row) > radii * spot.radius_km:
            return False
        return bool(distance_km(*self._point(row), spot.lat, spot.lon) <= radii * spot.radius_km)

    def _point(self, row: int) -> tuple[float, float]:
        return self._cells["lat"][row], self._cells["lon"][row]

    def _radius(self, row: int) -> float:
        return float(self._cells["radius_km"][row])

    def km(self, one: int, other: int) -> float:
        return float(distance_km(*self._point(one), *self._point(other)))

    def _along(self, one: int, other: int, km: float) -> tuple[float, float]:
        return moved(*self._point(one), bearing_to(*self._point(one), *self._point(other)), km)
