"""A place as it is written into a record."""

from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.matches import Form
from stfilters.places.ranking import Choice

Fields = dict[str, Any]

_LOCATION_FIELDS = ("source", "geonames_id", "name", "kind", "lat", "lon", "country", "admin1", "nuts", "timezone")
_NUTS_2_LENGTH = 4
_CACHED_PLACES = 4096
# All that DBpedia's wikiEncode escapes. Its identifiers are IRIs, so other letters stay as they are.
_ESCAPES = {ord(sign): f"%{ord(sign):02X}" for sign in '"#%<>?[\\]^`{|}'}


class PlaceFields:
    """Makes the fields of a gazetteer's rows. Each call gives a new dictionary."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._of_row = lru_cache(_CACHED_PLACES)(self._read)

    def place(self, choice: Choice) -> Fields:
        """A span's `place`."""
        fields = self._of_row(choice.row)[0].copy()
        fields["exact"], fields["confidence"] = choice.form < Form.PART, choice.confidence
        if choice.form == Form.NEAR and fields["nuts"]:  # A town's airport often lies in the next level 3 region.
            fields["nuts"] = fields["nuts"][:_NUTS_2_LENGTH]
        return fields

    def location(self, source: str, row: int) -> Fields:
        """A post's `location`. Row -1, for a point on the open sea, gives nulls."""
        fields = self._of_row(row)[1].copy()
        fields["source"] = source
        return fields

    def _read(self, row: int) -> tuple[Fields, Fields]:
        place = _place_fields(self._gazetteer.place(row)) if row >= 0 else {}
        return place, {name: place.get(name) for name in _LOCATION_FIELDS}


def _place_fields(place: Place) -> Fields:
    """What does not depend on the span."""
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
        "dbpedia": place.wikipedia and dbpedia_iri(place.wikipedia),
        "wikidata": place.wikidata,
    }


def dbpedia_iri(title: str) -> str:
    """No Wikipedia title holds an escape such as %27, so one that does was copied from a link."""
    words = unquote(title).replace("_", " ").split(" ")
    return "http://dbpedia.org/resource/" + "_".join(filter(None, words)).translate(_ESCAPES)
