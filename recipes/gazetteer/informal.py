"""Informal regions, peaks and landmarks, from informal.tsv."""

from pathlib import Path

import numpy as np

from recipes.gazetteer.packages import table
from stfilters.places.entries import Entry
from stfilters.places.geometry import distance_km
from stfilters.places.points import division_nuts

_TABLE = Path(__file__).with_suffix(".tsv")


def with_informal(features: list[Entry], towns: list[Entry]) -> list[Entry]:
    """The features with the table's places, each of which replaces those of its name and takes their link and names."""
    features = list(features)
    points = np.array([(town.lat, town.lon) for town in towns]).T
    for name, *fields in (row for row in table(_TABLE) if row[0] and not row[0].startswith("#")):
        known = [feature for feature in features if feature.name == name]
        if len(fields) == 1:
            for feature in known:
                feature.geonames_id = int(fields[0])
            continue
        kind, lat, lon, division, geonames_id, fame, nuts = [*fields, ""][:7]
        entry = Entry(name, kind, float(lat), float(lon), division, int(geonames_id or 0), fame=int(fame))
        entry.nuts = nuts or division_nuts(division)
        if kind != "sea":
            entry.timezone = towns[distance_km(entry.lat, entry.lon, *points).argmin()].timezone
        for feature in known:
            if feature.kind == kind:
                entry.wikidata, entry.names = feature.wikidata, feature.names
                features.remove(feature)
        features.append(entry)
    return features
