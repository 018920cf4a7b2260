"""Natural Earth's borders and large features (seas, lakes, rivers, islands, ranges), and the places in informal.tsv."""

from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape as to_geometry

from recipes.gazetteer.collection import worded
from recipes.gazetteer.packages import Packages, table
from recipes.gazetteer.regions import tagged_names
from stfilters.places.building.sources import alternate_names, division_code
from stfilters.places.entries import LEVELS, Entry, Name, Role
from stfilters.places.geometry import Outlines, distance_km
from stfilters.places.nuts import common_nuts
from stfilters.places.points import division_nuts
from stfilters.places.spelling import name_key

# The kind of each layer's features, unless their class names another.
_LAYERS = {
    "geography_marine_polys": "sea",
    "lakes": "lake",
    "rivers_lake_centerlines": "river",
    "geography_regions_polys": "region",
    "geography_regions_points": "other",
}
_CLASSES = {"island": "island", "island group": "island", "range/mtn": "mountain", "lake": "lake", "river": "river"}
_FULL_NAMES = {"river": "{} River", "lake": "Lake {}"}
_KNOWN_BARE = 25
_LEFT_OUT = {"continent", "dragons-be-here"}
_BORDER_DEGREES = 0.01
_SAME_PLACE_KM = 400
_MOST = 0.97

Fields = dict[str, Any]

_INFORMAL = Path(__file__).with_name("informal.tsv")


def borders(packages: Packages) -> Outlines:
    rings: dict[str, list[np.ndarray]] = defaultdict(list)
    for fields, shape in packages.natural_earth("cultural/ne_10m_admin_0_countries"):
        if fields["iso_a2_eh"].isalpha():
            parts = shapely.get_parts(to_geometry(shape).simplify(_BORDER_DEGREES))
            rings[fields["iso_a2_eh"]] += map(shapely.get_coordinates, shapely.get_rings(parts))
    return Outlines.build(rings)


def features(packages: Packages, settled: list[Entry]) -> list[Entry]:
    """The features, less the islands and peninsulas that are there already as countries or regions."""
    towns = [entry for entry in settled if entry.kind == "city"]
    tree = shapely.STRtree(shapely.points([(town.lon, town.lat) for town in towns]))
    regions = defaultdict(list)
    for region in settled:
        for name in [region.name, *(name.text for name in region.names)] if region.kind in LEVELS[:2] else []:
            regions[name_key(name)].append(region)
    entries = []
    for kind, fields, geometry in _shapes(packages):
        entry = _entry(kind, fields, geometry)
        if kind in ("island", "region", "mountain"):
            if any(_is_same(entry, region) for region in regions[name_key(entry.name)]):
                continue
            _add_parents(entry, [towns[at] for at in tree.query(geometry, "contains")])
        elif kind != "sea":
            _add_parents(entry, [towns[at] for at in tree.query(geometry.simplify(0.05), "dwithin", 0.3)], inside=False)
        if kind != "sea":
            entry.timezone = towns[tree.nearest(shapely.Point(entry.lon, entry.lat))].timezone
        entries.append(entry)
    return entries


def _shapes(packages: Packages) -> list[tuple[str, Fields, shapely.Geometry]]:
    """Each feature's kind, fields and shape. A river or ocean comes in pieces, which share a Wikidata id."""
    pieces = defaultdict(list)
    for layer, usual_kind in _LAYERS.items():
        for number, (fields, shape) in enumerate(packages.natural_earth(f"physical/ne_10m_{layer}")):
            feature_class = fields["featurecla"].lower()
            if fields["name"] and shape.points and feature_class not in _LEFT_OUT:
                if usual_kind == "region" and not _is_linked_rightly(fields):
                    fields = {"name": fields["name"].title(), "scalerank": fields["scalerank"]}
                identity = fields.get("wikidataid") or fields.get("rivernum") or (layer, number)
                pieces[_CLASSES.get(feature_class, usual_kind), identity].append((fields, to_geometry(shape)))
    return [
        (
            kind,
            min((fields for fields, _ in parts), key=lambda fields: fields["scalerank"]),
            shapely.GeometryCollection([shapely.make_valid(geometry) for _, geometry in parts]),
        )
        for (kind, _), parts in pieces.items()
    ]


def _is_linked_rightly(fields: Fields) -> bool:
    """Natural Earth's links and translations were matched by machine, and a few are of another place altogether."""
    own, linked = name_key(fields["name"]), name_key(fields["name_en"])
    return bool(linked) and (own[:4] in linked or SequenceMatcher(None, own, linked).ratio() > 0.45)


def _entry(kind: str, fields: Fields, geometry: shapely.GeometryCollection) -> Entry:
    largest = max(geometry.geoms, key=lambda part: (part.area, part.length))
    point = shapely.shortest_line(largest, largest.centroid).coords[0]
    name = fields["name"] if fields["name"].startswith("Lake ") else fields.get("name_en") or fields["name"]
    name = name.split("/")[0].strip()
    entry = Entry(name[0].upper() + name[1:], kind, point[1], point[0], wikidata=fields.get("wikidataid") or "")
    lons, lats = shapely.get_coordinates(geometry).T
    entry.radius_km = float(distance_km(entry.lat, entry.lon, lats, lons).max())
    entry.fame = max(10, round(200 * 0.72 ** fields["scalerank"]))
    # A lake or lesser river is not known without its generic word, and shares its bare name with some town.
    if kind in _FULL_NAMES and " " not in entry.name and (kind == "lake" or entry.fame < _KNOWN_BARE):
        entry.name = _FULL_NAMES[kind].format(entry.name)
        fields = {field: text for field, text in fields.items() if field != "name_en"} | {"name": ""}
    others = [fields["name"].title(), fields.get("name_ru"), fields.get("name_alt"), fields.get("namealt")]
    entry.names = tagged_names(fields, "name_") + alternate_names(
        text and text[0].upper() + text[1:] for text in others
    )
    return entry


def _is_same(entry: Entry, region: Entry) -> bool:
    return bool(distance_km(entry.lat, entry.lon, region.lat, region.lon) < _SAME_PLACE_KM * (1 + entry.fame / 100))


def _add_parents(entry: Entry, towns: list[Entry], inside: bool = True) -> None:
    """The country and region that nearly all of the towns in or by the feature are in."""
    for depth in (1, 2) if towns else ():
        codes, counts = np.unique(
            [division_code(town.division.split(".")[:depth]) for town in towns], return_counts=True
        )
        if counts.max() >= _MOST * len(towns):
            entry.division = str(codes[counts.argmax()])
    if inside:
        entry.population = sum(town.population for town in towns)
    entry.nuts = common_nuts(town.nuts for town in towns)


def with_informal(features: list[Entry], towns: list[Entry]) -> list[Entry]:
    """The features with the table's places, each of which replaces those of its name and takes their link and names."""
    features = list(features)
    points = np.array([(town.lat, town.lon) for town in towns]).T
    for names, *fields in (row for row in table(_INFORMAL) if row[0] and not row[0].startswith("#")):
        name, *others = names.split("|")
        known = [feature for feature in features if _bare(feature.name, feature.kind) == _bare(name, feature.kind)]
        if len(fields) == 1:
            for feature in known:
                feature.geonames_id = int(fields[0])
            continue
        kind, lat, lon, division, geonames_id, fame, nuts, bulgarian, radius = [*fields, "", "", ""][:9]
        entry = Entry(name, kind, float(lat), float(lon), division, int(geonames_id or 0), fame=int(fame))
        entry.nuts = nuts or division_nuts(division)
        if kind != "sea":
            entry.timezone = towns[distance_km(entry.lat, entry.lon, *points).argmin()].timezone
        for feature in known:
            if feature.kind == kind:
                entry.wikidata, entry.radius_km = feature.wikidata, feature.radius_km
                entry.names = [Name(feature.name, Role.USUAL), *feature.names]
                features.remove(feature)
        entry.names += [Name(text, Role.USUAL, "bg") for text in worded(kind, bulgarian, "bg") if bulgarian]
        entry.names += [Name(text, Role.USUAL) for text in others]
        entry.radius_km = float(radius or entry.radius_km)
        features.append(entry)
    return features


def _bare(name: str, kind: str) -> str:
    return name.removeprefix("River ").removesuffix(" River") if kind == "river" else name
