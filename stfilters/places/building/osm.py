"""Reading an OpenStreetMap extract: its named ways, stops and buildings, and what says which town they are in.

The file is streamed three times: for its relations, for all that is named or has an address, and for the relations'
member ways. Of the rest, only the nodes' positions are kept, at 16 bytes each.
"""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import pairwise
from math import cos, hypot, radians
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stfilters.errors import StfiltersError, missing_extra
from stfilters.packs import languages
from stfilters.places.building.survey import Boundary, Naming, Settlement, Survey
from stfilters.places.geometry import KM_PER_DEGREE
from stfilters.places.spelling import TOO_LONG

CREDIT = "© OpenStreetMap contributors, ODbL 1.0, https://www.openstreetmap.org/copyright"

Tags = Any  # pyosmium's list, or a dictionary
Line = list[tuple[float, float]]  # lon, lat

_STRETCH_KM = 0.1
_LEVELS = ("4", "5", "6", "7", "8")  # a city may also be a county or a state
_OTHER_NAMES = ("alt_name", "short_name", "loc_name", "official_name", "int_name", "uic_name", "old_name")
_TOWNS = ("city", "town")
_PLACES = dict.fromkeys((*_TOWNS, "village"), "city") | dict.fromkeys(
    ("borough", "suburb", "quarter", "neighbourhood", "hamlet"), "district"
)
# The first key and value that an object has give its sort. "*" is any other value, and None leaves it to later keys.
_SORTS: dict[str, dict[str, str | None]] = {
    "railway": {"station": "station", "halt": "station", "tram_stop": "stop", "platform": "stop", "stop": "stop"},
    "public_transport": dict.fromkeys(("platform", "stop_position", "station"), "stop"),
    "aerialway": {"station": "stop"},
    "aeroway": {"aerodrome": "airport", "terminal": "building"},
    "place": {"square": "square"},
    "man_made": {"bridge": "bridge"} | dict.fromkeys(("tower", "works", "lighthouse", "water_tower"), "building"),
    "highway": {"bus_stop": "stop", "platform": "stop", "motorway_junction": "exit", "*": "street"}
    | dict.fromkeys(("services", "rest_area"), "")
    | dict.fromkeys(("proposed", "abandoned", "razed", "elevator", "corridor", "via_ferrata")),
    "amenity": {"bus_station": "stop", "ferry_terminal": "stop", "marketplace": "square", "*": "building"}
    | dict.fromkeys(("grave_yard", "fountain"), "")
    | dict.fromkeys(
        [
            "atm",
            "bench",
            "bicycle_parking",
            "bicycle_rental",
            "car_sharing",
            "charging_station",
            "clock",
            "drinking_water",
            "hunting_stand",
            "parcel_locker",
            "parking",
            "parking_entrance",
            "parking_space",
            "post_box",
            "recycling",
            "taxi",
            "telephone",
            "toilets",
            "vending_machine",
            "waste_basket",
        ]
    ),
    "building": {"*": "building", "no": None},
    "tourism": dict.fromkeys(("hotel", "hostel", "guest_house", "alpine_hut", "museum", "gallery"), "building")
    | dict.fromkeys(("attraction", "zoo", "theme_park", "camp_site"), ""),
    "historic": dict.fromkeys(("castle", "monument", "city_gate", "monastery", "ruins"), "building"),
    "leisure": dict.fromkeys(("stadium", "sports_centre", "water_park", "ice_rink"), "building") | {"park": ""},
    "shop": dict.fromkeys(("mall", "department_store", "supermarket"), "building"),
    "landuse": {"cemetery": ""},
}
_ENDINGS = re.compile(r"\.(pbf|(osm|xml|opl|o5m)(\.gz|\.bz2)?)$")
_CURE = "give an extract in PBF or XML, such as Geofabrik's .osm.pbf, and download it again if it is cut off"


class _Relation(NamedTuple):
    number: int
    tags: dict[str, str]
    ways: list[int]


def read_osm(path: Path, survey: Survey) -> None:
    """Add the extract to the survey."""
    if not find_spec("osmium"):
        raise missing_extra("--osm", "osm")
    extract = _Extract(path, survey)
    try:
        extract.read()
    except RuntimeError as error:  # All that libosmium raises for a file.
        raise StfiltersError(f"{path} cannot be read as OpenStreetMap data ({error}); {_CURE}") from error
    except UnicodeDecodeError as error:
        raise StfiltersError(f"{path} has a tag that is not UTF-8; {_CURE}") from error
    if extract.unplaced_ways and not extract.placed_ways:
        raise StfiltersError(f"{path} has ways, but not their nodes before them; export both, and run `osmium sort`")
    if not extract.found:
        raise StfiltersError(f"{path} has no named street, stop, building or place; {_CURE}")
    survey.credits.append(CREDIT)


class _Extract:
    def __init__(self, path: Path, survey: Survey) -> None:
        self._path, self._survey = path, survey
        self._name_keys = {*_OTHER_NAMES, *(f"name:{lang}" for lang in languages())}
        self.found = self.placed_ways = self.unplaced_ways = 0

    def _objects(self, entities: Any, *filters: Any, positions: Any = None) -> Any:
        import osmium

        # A download that lost its ending is most likely PBF, and libosmium goes by the name alone.
        ending = _ENDINGS.search(self._path.name.lower())
        file = osmium.io.File(str(self._path.absolute()), ending[1] if ending else "pbf")
        objects = osmium.FileProcessor(file, entities)
        if objects.header.has_multiple_object_versions:
            raise StfiltersError(
                f"{self._path} holds the history of its objects; give an extract of their present state"
            )
        if positions is not None:
            objects.with_locations(positions)
        for one in filters:
            objects.with_filter(one)
        return objects

    def read(self) -> None:
        import osmium
        from osmium.filter import IdFilter, KeyFilter
        from osmium.osm import NODE, RELATION, WAY

        relations = [
            _Relation(one.id, dict(one.tags), [member.ref for member in one.members if member.type == "w"])
            for one in self._objects(RELATION, KeyFilter("name"))
            if _is_boundary(one.tags) or (one.tags.get("type") == "multipolygon" and _is_wanted(one.tags))
        ]
        # The mapped array grows in place, where the other needs its room twice. Only Linux has it.
        is_mapped = "sparse_mmap_array" in osmium.index.map_types()
        positions = osmium.index.create_map("sparse_mmap_array" if is_mapped else "flex_mem")
        for one in self._objects(NODE | WAY, KeyFilter("name", "bridge:name", "addr:city"), positions=positions):
            self._add(one)
        if members := {way for relation in relations for way in relation.ways if way > 0}:
            lines = {way.id: _whole_line(way, positions) for way in self._objects(WAY, IdFilter(members))}
            for relation in relations:
                self._add_relation(relation, [lines.get(way) for way in dict.fromkeys(relation.ways)])

    def _add(self, one: Any) -> None:
        tags, is_way = one.tags, one.is_way()
        nodes = one.nodes if is_way else [one]
        if (city := tags.get("addr:city")) and len(nodes) and (first := nodes[0].location).valid():
            self._survey.add_address(city, first.lat, first.lon)
        if "name" not in tags and "bridge:name" not in tags:
            return
        line = [(at.lon, at.lat) for node in nodes if (at := node.location).valid()]
        self.placed_ways += is_way and bool(line)
        self.unplaced_ways += is_way and not line
        if line:
            self._add_named(dict(tags), line, ("way" if is_way else "node", one.id))

    def _add_named(self, tags: dict[str, str], line: Line, osm: tuple[str, int]) -> None:
        survey, names, sort = self._survey, self._names(tags), _sort(tags)
        if "highway" in tags and (bridge := _names_in(tags.get("bridge:name", ""))):
            survey.add(Naming("bridge", bridge[0]), *_middle(line), osm)
        if not names:
            return
        if tags.get("place") in _PLACES:
            lat, lon, _ = _middle(line)
            people = re.sub(r"[\s,.']", "", tags.get("population", ""))
            population = int(people) if re.fullmatch("[0-9]{1,8}", people) else 0
            place = Settlement(_PLACES[tags["place"]], names, lat, lon, population, tags["place"] in _TOWNS)
            survey.settlements[f"{osm[0]}/{osm[1]}"] = place
        elif sort == "street" and (osm[0] == "relation" or tags.get("area") == "yes"):
            survey.add(Naming("square", names[0], names[1:]), *_middle(line), osm)
        elif sort == "street" and osm[0] == "way":
            naming = Naming(sort, names[0], names[1:])
            for stretch in _stretches(line):
                survey.add(naming, *stretch, osm)
        elif sort not in (None, "street"):
            survey.add(Naming(str(sort), names[0], names[1:]), *_middle(line), osm, tags.get("addr:city", ""))
        else:
            return
        self.found += 1

    def _add_relation(self, relation: _Relation, lines: list[Any]) -> None:
        """A boundary that the extract's edge cuts through cannot tell inside from outside, and is left out."""
        whole = [line for line in lines if line is not None]
        if not _is_boundary(relation.tags):
            if whole:
                self._add_named(relation.tags, np.concatenate(whole).tolist(), ("relation", relation.number))
            return
        ends = Counter(tuple(line[end]) for line in whole for end in (0, -1))
        is_closed = whole and len(whole) == len(lines) and not any(count % 2 for count in ends.values())
        if is_closed and (names := self._names(relation.tags)):
            boundary = Boundary(int(relation.tags["admin_level"]), names, whole)
            self._survey.boundaries[f"relation/{relation.number}"] = boundary

    def _names(self, tags: dict[str, str]) -> tuple[str, ...]:
        """The main name first."""
        if not (names := _names_in(tags.get("name", ""))):
            return ()
        others = [name for key in sorted(tags.keys() & self._name_keys) for name in _names_in(tags[key])]
        return tuple(dict.fromkeys(names + others))


def _names_in(value: str) -> list[str]:
    names = (" ".join(part.split()) for part in value.split(";"))
    return [name for name in names if len(name) < TOO_LONG and any(map(str.isalpha, name))]


def _is_boundary(tags: Tags) -> bool:
    return tags.get("boundary") == "administrative" and tags.get("admin_level") in _LEVELS


def _is_wanted(tags: Tags) -> bool:
    return tags.get("place") in _PLACES or _sort(tags) is not None


def _sort(tags: Tags) -> str | None:
    for key, sorts in _SORTS.items():
        if key in tags and (sort := sorts.get(tags[key], sorts.get("*"))) is not None:
            is_walled = tags.get("building", "no") not in ("no", "bridge", "roof")
            return "building" if sort == "street" and is_walled else sort
    return None


def _whole_line(way: Any, positions: Any) -> Any:
    """[points, 2]: the way's longitudes and latitudes, or None if the extract lacks one of its nodes."""
    try:
        points = [(at.lon, at.lat) for at in (positions.get(node.ref) for node in way.nodes if node.ref >= 0)]
    except KeyError:
        return None
    return np.array(points, np.float32) if len(points) > 1 else None


def _middle(line: Line) -> tuple[float, float, float]:
    """The middle of the box around the points, and how many km they reach from it."""
    lons, lats = zip(*line, strict=True)
    west, east, south, north = min(lons), max(lons), min(lats), max(lats)
    lat = (south + north) / 2
    return lat, (west + east) / 2, max(north - south, (east - west) * cos(radians(lat))) * KM_PER_DEGREE / 2


def _stretches(line: Line) -> Iterator[tuple[float, float, float]]:
    """The line cut into short stretches of equal length: the middle of each, which lies on it, and that length."""
    squeeze = cos(radians(line[0][1]))
    lengths = [hypot((to[0] - at[0]) * squeeze, to[1] - at[1]) * KM_PER_DEGREE for at, to in pairwise(line)]
    if not (total := sum(lengths)):
        yield line[0][1], line[0][0], 0
        return
    step = total / max(round(total / _STRETCH_KM), 1)
    ahead = step / 2
    for (at, to), length in zip(pairwise(line), lengths, strict=True):
        while ahead < length:
            share = ahead / length
            yield at[1] + share * (to[1] - at[1]), at[0] + share * (to[0] - at[0]), step
            ahead += step
        ahead -= length
