"""From a survey to places: a street's ways, a stop's platforms and a building's parts become one place each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from math import cos, dist, radians
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stfilters.arrays import firsts
from stfilters.places.building.survey import Naming, Survey, osm_id
from stfilters.places.building.towns import Towns
from stfilters.places.entries import FEATURES, KINDS, Entry, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import KM_PER_DEGREE, PointIndex, distance_km
from stfilters.places.local_names import LocalRole
from stfilters.places.points import resolve_points
from stfilters.places.spelling import name_key
from stfilters.places.street_words import HALTS, WAYS, street_words, word_extents, words_of

if TYPE_CHECKING:
    from stfilters.places.building.builder import Builder

# Sorts that can be pieces of one place, the one that names the whole first, and how far apart two pieces may lie.
# These and the following are set by judgement.
_FAMILIES = {("bridge", "square", "street"): 1.0, HALTS: 0.5, ("exit",): 2.0, ("airport",): 3.0, ("building", ""): 0.3}
_FAMILY_OF = {sort: family for family in _FAMILIES for sort in family}
_LEAST_PART_KM = 0.15  # a street that only touches a second town is not that town's too
_LEAST_GUESSED_PART_KM = 1.2  # the same where no boundary parts the two
_SAME_NAME_KM = {"airport": 4.0}
_SAME_FACILITY_KM, _SAME_STATION_KM = 0.7, 0.2  # for a shipped one of the same name, and of any
_LEAST_RADIUS_KM = 0.05
_NOTE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")


class _Piece(NamedTuple):
    naming: Naming
    lat: float
    lon: float
    km: float
    osm: int
    town: int
    is_bounded: bool


def add_area(builder: "Builder", base: Gazetteer, survey: Survey) -> Counter[str]:
    """Add the survey's places to a builder that started from `base`, and count the new ones by sort."""
    return _Area(builder, base, survey).counts


class _Area:
    def __init__(self, builder: "Builder", base: Gazetteer, survey: Survey) -> None:
        self._builder, self._base = builder, base
        self.counts: Counter[str] = Counter()
        self._settings: dict[int, tuple[str, str, str]] = {}  # a town's division, time zone and NUTS code
        self._town_keys = cache(lambda row: {name_key(name) for name in self._towns.names_of(row)})
        stations = (base.arrays["feature"] == FEATURES.index("station")).nonzero()[0]
        self._stations = PointIndex.build(base.arrays["lat"][stations], base.arrays["lon"][stations], stations)
        self._towns = Towns(base, survey, self._add_entry)
        used = set(self._towns.names)
        for family, pieces in self._namesakes(survey):
            for joined in _connected(pieces, _FAMILIES[family]):
                for town, part in _by_town(joined, divisible="street" in family).items():
                    self._add_place(family, part, town)
                    used.add(town)
        for row in sorted(used - {-1}):
            builder.local_names.add(row, [(name, LocalRole.MAIN) for name in self._towns.names_of(row)])
        for row, osm in self._towns.osm.items():
            builder.set_osm(row, osm)
        builder.credits += [credit for credit in dict.fromkeys(survey.credits) if credit not in builder.credits]

    def _namesakes(self, survey: Survey) -> Iterator[tuple[tuple[str, ...], list[_Piece]]]:
        """The pieces that have the same name and family, wherever they are."""
        namings = [_tidied(naming) for naming in survey.namings]
        numbers, lats, lons = np.asarray(survey.naming), np.asarray(survey.lat), np.asarray(survey.lon)
        towns, is_bounded = self._towns.at(lats.astype(float), lons.astype(float), np.asarray(survey.city))
        groups: dict[tuple[tuple[str, ...], str], int] = {}

        def group(sort: str, name: str) -> int:
            key = "".join(street_words().spellings(words_of(name))[0])
            return groups.setdefault((_FAMILY_OF[sort], key), len(groups))

        of_piece = np.array([group(naming.sort, naming.name) for naming in namings], np.int32)[numbers]
        for at in np.array([naming.sort in HALTS for naming in namings], bool)[numbers].nonzero()[0].tolist():
            of_piece[at] = group("stop", self._without_town(namings[numbers[at]].name, towns[at]))
        families = [family for family, _ in groups]
        groups.clear()
        order = of_piece.argsort(kind="stable")
        columns = [lats, lons, np.asarray(survey.km), np.asarray(survey.osm), towns, is_bounded]
        for start, end in pairwise([*firsts(of_piece[order]).tolist(), len(order)]):
            some = order[start:end]
            named = map(namings.__getitem__, numbers[some].tolist())
            yield families[of_piece[some[0]]], list(map(_Piece, named, *(column[some].tolist() for column in columns)))

    def _without_town(self, name: str, town: int) -> str:
        """The rest of "Vaduz, Post" or "Rathaus Vaduz"."""
        keys = self._town_keys(town)
        for (_, end), (start, _) in pairwise(word_extents(name)):
            if name_key(name[:end]) in keys:
                return name[start:]
            if name_key(name[start:]) in keys:
                return name[:end]
        return name

    def _add_place(self, family: tuple[str, ...], pieces: list[_Piece], town: int) -> None:
        sort = _sort(family, pieces)
        own = [piece for piece in pieces if piece.naming.sort == sort] or pieces
        own = [piece for piece in own if piece.osm] or own
        middle = _middle(own)
        reach = max(_apart(middle, piece) + piece.km / (2 if piece.naming.sort == "street" else 1) for piece in pieces)
        name = Counter(piece.naming.name for piece in own).most_common(1)[0][0]
        namings = dict.fromkeys(piece.naming for piece in pieces)
        names = [(naming.name, LocalRole.MAIN) for naming in namings]
        names += [(other, LocalRole.OTHER) for naming in namings for other in naming.others]
        names += list(self._other_names(name, sort, town))
        if sort != "street" and (row := self._shipped([text for text, _ in names], sort, middle, town)) >= 0:
            self._builder.set_osm(row, osm_id(middle.osm))
        else:
            entry = Entry(name, "street" if sort == "street" else "facility", middle.lat, middle.lon, town=town)
            entry.feature = "" if sort == "street" else sort
            entry.osm, entry.radius_km = osm_id(middle.osm), max(reach, _LEAST_RADIUS_KM)
            row = self._add_entry(entry)
        self._builder.local_names.add(row, names, is_street=sort in WAYS)

    def _other_names(self, name: str, sort: str, town: int) -> Iterator[tuple[str, LocalRole]]:
        if (plain := _NOTE.sub("", name)) != name:
            yield plain, LocalRole.OTHER
        if sort not in WAYS and (rest := self._without_town(plain, town)) != plain:
            yield rest, LocalRole.OTHER if sort in HALTS else LocalRole.BARE
        elif sort in HALTS and "," in plain:  # The village before the comma may be only a part of the town.
            yield plain.partition(",")[2], LocalRole.OTHER

    def _shipped(self, names: list[str], sort: str, at: _Piece, town: int) -> int:
        """The row of the shipped station, airport or landmark that this is, or -1."""
        cells = self._base.cells
        if sort in HALTS:
            names = [*names, *(f"{of_town} {name}" for of_town in self._towns.names_of(town) for name in names)]
        # A bus stop bears its quarter's bare name as the station does, and is still another place.
        worst = Role.ALIAS if sort == "station" else Role.USUAL
        reach = {
            row: _SAME_NAME_KM.get(sort, _SAME_FACILITY_KM)
            for key in set(map(name_key, names))
            for row, role, _ in self._base.names(key)
            if role <= worst
            and KINDS[cells["kind"][row]] == "facility"
            and (sort in HALTS) == (FEATURES[cells["feature"][row]] == "station")
        }
        if sort == "station":
            beside = self._stations.around(np.array([at.lat]), np.array([at.lon]), _SAME_STATION_KM)[1]
            reach = dict.fromkeys(beside.tolist(), _SAME_STATION_KM) | reach
        near = sorted((distance_km(at.lat, at.lon, cells["lat"][row], cells["lon"][row]), row) for row in reach)
        return next((row for km, row in near if km <= reach[row]), -1)

    def _add_entry(self, entry: Entry) -> int:
        """It takes its regions, time zone and NUTS code from its town, or else from its point."""
        base, town = self._base, entry.town
        if not (setting := self._settings.get(town)):
            if town >= 0:
                row, nuts = town, base.place(town).nuts
            else:
                [(row, nuts)] = resolve_points(base, np.array([entry.lat]), np.array([entry.lon]))
            setting = (base.division(row), base.place(row).timezone or "", nuts or "") if row >= 0 else ("", "", "")
            if town >= 0:
                self._settings[town] = setting
        entry.division, entry.timezone, entry.nuts = setting
        is_settled = entry.kind in ("city", "district")
        row = self._builder.add(entry, is_ranked=is_settled)
        if is_settled:
            self._settings[row] = setting
        self.counts[entry.feature or entry.kind] += 1
        return row


def _tidied(naming: Naming) -> Naming:
    """A stop's name without its platform: "Markt (Steig 2)" and "Markt Gleis 1" are both "Markt"."""
    if naming.sort not in HALTS:
        return naming
    name, platforms = naming.name, street_words().listed["platform"]
    for (_, kept), (start, end) in pairwise(word_extents(name)):
        rest = words_of(name[end:])
        if name_key(name[start:end]) in platforms and rest and all(len(word) < 3 for word in rest):
            return naming._replace(name=name[: kept + (name[kept] in ".)")])
    return naming._replace(name=re.sub(r"\s*[(\[]\w?\d?[)\]]$", "", name) or name)


def _sort(family: Sequence[str], pieces: list[_Piece]) -> str:
    """A way's name says best what it is: a square may be drawn as lines, and a street as a paved area."""
    sorts = {piece.naming.sort for piece in pieces}
    if "street" in family and (words := words_of(pieces[0].naming.name)):
        table = street_words()
        if (named := table.sort_of(words[-1]) or table.leading_sort(words[0])) in WAYS:
            return str(named) if named != "street" or "street" in sorts or "square" in sorts else "bridge"
    return next(sort for sort in family if sort in sorts)


def _apart(one: _Piece, other: _Piece) -> float:
    """In km, for points that are close."""
    return KM_PER_DEGREE * dist((one.lat, 0), (other.lat, (one.lon - other.lon) * cos(radians(one.lat))))


def _middle(pieces: list[_Piece]) -> _Piece:
    """The piece that is nearest to the middle of them all, so that a curved street's point still lies on it."""
    if len(pieces) == 1:
        return pieces[0]
    weights = [piece.km + 0.001 for piece in pieces]
    lat = sum(piece.lat * weight for piece, weight in zip(pieces, weights, strict=True)) / sum(weights)
    lon = sum(piece.lon * weight for piece, weight in zip(pieces, weights, strict=True)) / sum(weights)
    mean = pieces[0]._replace(lat=lat, lon=lon)
    return min(pieces, key=lambda piece: _apart(mean, piece))


def _connected(pieces: list[_Piece], km: float) -> Iterator[list[_Piece]]:
    """The sets of pieces that hang together by steps of about `km` at most."""
    cells: dict[tuple[int, int], list[_Piece]] = defaultdict(list)
    height = km / KM_PER_DEGREE
    width = height / max(cos(radians(pieces[0].lat)), 0.05)
    for piece in pieces:
        cells[int(piece.lat // height), int(piece.lon // width)].append(piece)
    while cells:
        waiting, joined = [cells.popitem()], []
        while waiting:
            (north, east), own = waiting.pop()
            joined += own
            waiting += [
                (cell, cells.pop(cell))
                for cell in product(range(north - 1, north + 2), range(east - 1, east + 2))
                if cell in cells and any(_apart(one, other) <= km for one in own for other in cells[cell])
            ]
        yield joined


def _by_town(pieces: list[_Piece], divisible: bool) -> dict[int, list[_Piece]]:
    """A street is divided between the towns that it runs through. All else is in the town of most of its pieces."""
    lengths: dict[int, float] = defaultdict(float)
    for piece in pieces:
        lengths[piece.town] += piece.km + 0.001
    main = max(lengths, key=lengths.__getitem__)
    if len(lengths) == 1 or not divisible:
        return {main: pieces}
    guessed = {piece.town for piece in pieces if not piece.is_bounded}
    least = _LEAST_GUESSED_PART_KM if main in guessed else _LEAST_PART_KM
    parts = defaultdict(list)
    for piece in pieces:
        is_part = lengths[piece.town] >= (least if piece.town in guessed else _LEAST_PART_KM)
        parts[piece.town if is_part else main].append(piece)
    return parts
