"""The `ground` stage: a `place` for each spatial span, and a `location` for the post."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from stfilters.places.candidates import GroundingKey, Hints, grounding_key
from stfilters.places.entries import KINDS, LEVELS
from stfilters.places.gazetteer import Gazetteer, Place, open_gazetteer
from stfilters.places.matching import Form
from stfilters.places.origins import Origins, collection_hints
from stfilters.places.ranking import Resolution, Resolver
from stfilters.records import SPATIAL_LABELS, Record
from stfilters.text.token_forms import reads_forms

MIN_CONFIDENCE = 0.4  # by judgement: below it, a null does less harm than a guess
_CACHED_SPANS = 20_000
# A post's location is the finest place that it mentions.
_FINEST_FIRST = ("facility", "other", "district", "city", "admin2", "island", "lake", "mountain", "admin1", "country")
_COARSENESS = [_FINEST_FIRST.index(kind) if kind in _FINEST_FIRST else len(_FINEST_FIRST) for kind in KINDS]


class _Answer(NamedTuple):
    choices: list[Resolution | None]  # one for each span
    row: int  # of the post's location, or -1


class Grounder:
    """Links the spatial spans of each record to the gazetteer, and locates the record.

    `near` (a place name, or "LAT,LON") and `countries` (ISO codes or names) say where a collection comes from.
    """

    name = "ground"
    needs = ("tokenize", "tag-space")
    keeps_tokens = True

    def __init__(
        self,
        gazetteer: Path | None = None,
        near: str | None = None,
        countries: Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
    ) -> None:
        self._gazetteer = open_gazetteer(gazetteer)
        self._resolver = Resolver(self._gazetteer)
        self._bias = collection_hints(self._resolver, near, countries)
        self._origins = Origins(self._resolver, self._bias)
        self._min_confidence = min_confidence
        self._answers: dict[GroundingKey, _Answer] = {}
        self._cached_spans = 0
        self._fields = _PlaceFields(self._gazetteer)

    @reads_forms
    def __call__(self, records: list[Record]) -> list[Record]:
        if self._cached_spans > _CACHED_SPANS:
            self._answers, self._cached_spans = {}, 0
        mentioning, placed = [], []
        for record in records:
            record["location"] = None
            if record.get("geo") or "platform_place" in record or "profile_location" in record:
                placed.append(record)
            if record.get("spans") and (spans := [span for span in record["spans"] if span["label"] in SPATIAL_LABELS]):
                mentioning.append((record, spans))
        hints = self._locate_by_origin(placed) if placed else {}
        keys = [grounding_key(record, spans, hints.get(id(record), self._bias)) for record, spans in mentioning]
        # Most posts need no ranking, for a stream repeats its names.
        self._answer([key for key in dict.fromkeys(keys) if key not in self._answers])
        for (record, spans), key in zip(mentioning, keys, strict=True):
            choices, row = self._answers[key]
            for span, choice in zip(spans, choices, strict=True):
                span["place"] = choice and self._fields.place(choice)
            if row >= 0 and (record["location"] is None or record["location"]["source"] == "profile"):
                record["location"] = self._fields.location("mention", row)
        return records

    def _locate_by_origin(self, placed: list[Record]) -> dict[int, Hints]:
        """Set each record's location as far as its text is not needed, and return hints by the record's identity."""
        hints = {}
        origins, profiles = self._origins.attached(placed), self._origins.profiles(placed)
        for record, origin, profile in zip(placed, origins, profiles, strict=True):
            if origin:
                record["location"] = self._fields.location(origin.source, origin.row) | origin.own
            elif profile >= 0:
                record["location"] = self._fields.location("profile", profile)
            here = (origin.row,) if origin and origin.row >= 0 else ()
            hints[id(record)] = Hints(here, (profile,) if profile >= 0 else (), self._bias.collection)
        return hints

    def _answer(self, keys: list[GroundingKey]) -> None:
        posts = [self._resolver.post(key) for key in keys]
        choices = (choice if self._is_accepted(choice) else None for choice in self._resolver.choose(posts))
        for key, post in zip(keys, posts, strict=True):
            of_mentions = list(islice(choices, len(post.mentions)))
            rows = [choice.row for choice in of_mentions if choice]
            of_spans = [of_mentions[mention] for mention in post.mention_of_span]
            self._answers[key] = _Answer(of_spans, self._central(rows) if rows else -1)
            self._cached_spans += len(of_spans)

    def _is_accepted(self, choice: Resolution) -> bool:
        return choice.row >= 0 and choice.confidence >= self._min_confidence and not choice.is_toss_up

    def _central(self, rows: list[int]) -> int:
        """The place that lies in most of the mentioned ones; among those the finest kind, then the first."""
        cells, named = self._gazetteer.cells, set(rows)

        def merit(row: int) -> tuple[int, int]:
            return len(named & {row, *(cells[level][row] for level in LEVELS)}), -_COARSENESS[cells["kind"][row]]

        return max(rows, key=merit) if len(named) > 1 else rows[0]


# A place as it is written into a record.

_LOCATION_FIELDS = ("source", "geonames_id", "name", "kind", "lat", "lon", "country", "admin1", "nuts", "timezone")
_NUTS_2_LENGTH = 4
_CACHED_PLACES = 4096
# All that DBpedia's wikiEncode escapes. Its identifiers are IRIs, so other letters stay as they are.
_ESCAPES = {ord(sign): f"%{ord(sign):02X}" for sign in '"#%<>?[\\]^`{|}'}


class _PlaceFields:
    """Makes the fields of a gazetteer's rows. Each call gives a new dictionary."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._of_row = lru_cache(_CACHED_PLACES)(self._read)

    def place(self, choice: Resolution) -> Record:
        """A span's `place`."""
        fields = self._of_row(choice.row)[0].copy()
        fields["exact"], fields["confidence"] = choice.form < Form.PART, choice.confidence
        if choice.form == Form.NEAR and fields["nuts"]:  # A town's airport often lies in the next level 3 region.
            fields["nuts"] = fields["nuts"][:_NUTS_2_LENGTH]
        return fields

    def location(self, source: str, row: int) -> Record:
        """A post's `location`. Row -1, for a point on the open sea, gives nulls."""
        fields = self._of_row(row)[1].copy()
        fields["source"] = source
        return fields

    def _read(self, row: int) -> tuple[Record, Record]:
        place = _place_fields(self._gazetteer.place(row)) if row >= 0 else {}
        return place, {name: place.get(name) for name in _LOCATION_FIELDS}


def _place_fields(place: Place) -> Record:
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
