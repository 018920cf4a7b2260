"""A place as it is written into a record."""

from typing import Any
from urllib.parse import quote

from stfilters.places.gazetteer import Place
from stfilters.places.matches import Form

Fields = dict[str, Any]

_LOCATION_FIELDS = ("geonames_id", "name", "kind", "lat", "lon", "country", "admin1", "nuts", "timezone")
_NUTS_2_LENGTH = 4
# What DBpedia leaves unescaped in a URI.
_UNESCAPED = "!$&'()*+,/:;=@"


def place_fields(place: Place) -> Fields:
    """A span's `place`, less what depends on the span."""
    title = place.wikipedia and quote(place.wikipedia.replace(" ", "_"), safe=_UNESCAPED)
    return {
        "geonames_id": place.geonames_id,
        "name": place.name,
        "kind": place.kind,
        "lat": place.lat,
        "lon": place.lon,
        "country": place.country,
        "admin1": place.admin1,
        "admin2": place.admin2,
        "nuts": place.nuts,
        "timezone": place.timezone,
        "uri": place.geonames_id and f"https://sws.geonames.org/{place.geonames_id}/",
        "dbpedia": title and f"http://dbpedia.org/resource/{title}",
        "wikidata": place.wikidata,
    }


def span_fields(place: Fields, form: int, confidence: float) -> Fields:
    """A span's whole `place`."""
    fields = {**place, "exact": form < Form.PART, "confidence": confidence}
    if form == Form.NEAR and place["nuts"]:  # A town's airport or county often lies in the next level 3 region.
        fields["nuts"] = place["nuts"][:_NUTS_2_LENGTH]
    return fields


def location_fields(source: str, place: Fields) -> Fields:
    """A post's `location`, from a place's fields. They may be empty, for a point on the open sea."""
    return {"source": source} | {name: place.get(name) for name in _LOCATION_FIELDS}
