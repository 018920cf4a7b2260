"""The `ground` stage: a `place` for each spatial span, and a `location` for the post."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from stfilters.places.entries import LEVELS
from stfilters.places.evidence import Candidates
from stfilters.places.gazetteer import Gazetteer, open_gazetteer
from stfilters.places.matching import Matcher
from stfilters.places.posts import Gist, Post, gist, post
from stfilters.places.ranking import Ranker
from stfilters.places.towns import nearest_towns
from stfilters.records import SPATIAL_LABELS, Record

Fields = dict[str, Any]

MIN_CONFIDENCE = 0.4
_CACHE_SIZE = 30_000
_LOCATION_FIELDS = ("geonames_id", "name", "kind", "lat", "lon", "country", "admin1", "nuts")
_TOWN_KM = 50


class _Answer(NamedTuple):
    places: list[Fields | None]  # one for each span
    location: Fields | None


class Grounder:
    """Links the spatial spans of each record to the gazetteer."""

    name = "ground"

    def __init__(self) -> None:
        self._answers: dict[Gist, _Answer] = {}
        self._fields = lru_cache(_CACHE_SIZE)(self._place_fields)
        self._candidates = lru_cache(_CACHE_SIZE)(lambda name, lang: self._matcher.candidates(name, lang))

    @cached_property
    def gazetteer(self) -> Gazetteer:
        return open_gazetteer()

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.gazetteer)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.load()

    def __call__(self, records: list[Record]) -> list[Record]:
        if len(self._answers) > _CACHE_SIZE:
            self._answers.clear()
        pending = []
        for record in records:
            record["location"] = None
            if record.get("spans") and (spans := [span for span in record["spans"] if span["label"] in SPATIAL_LABELS]):
                pending.append((record, spans, gist(record, spans)))
        # Most posts need no ranking, for a stream repeats its names.
        self._answer(list({key: None for _, _, key in pending if key not in self._answers}))
        for record, spans, key in pending:
            places, location = self._answers[key]
            for span, place in zip(spans, places, strict=True):
                span["place"] = place and place.copy()
            record["location"] = location and location.copy()
        self._locate_points([record for record in records if record.get("geo")])
        return records

    def post(self, key: Gist) -> Post:
        return post(key, self._candidates)

    def _answer(self, keys: list[Gist]) -> None:
        if not keys:
            return
        posts = [self.post(key) for key in keys]
        rows, confidences = self._ranker.choose(Candidates(self.gazetteer, posts))
        rows[confidences < MIN_CONFIDENCE] = -1
        choices = zip(rows.tolist(), confidences.round(2).tolist(), strict=True)
        for key, (_, mentions, mention_of_span) in zip(keys, posts, strict=True):
            chosen = [next(choices) for _ in mentions]
            places = [{**self._fields(row), "confidence": sure} if row >= 0 else None for row, sure in chosen]
            location = self._mentioned([row for row, _ in chosen if row >= 0])
            self._answers[key] = _Answer([places[mention] for mention in mention_of_span], location)

    def _mentioned(self, rows: list[int]) -> Fields | None:
        """The place that lies in most of the mentioned ones; among those the finest kind, then the first."""
        if not rows:
            return None
        columns, named = self.gazetteer.arrays, set(rows)

        def merit(row: int) -> tuple[int, int]:
            return len(named & {row, *(columns[level][row] for level in LEVELS)}), -int(columns["kind"][row])

        return self._location("mention", max(rows, key=merit) if len(named) > 1 else rows[0])

    def _locate_points(self, records: list[Record]) -> None:
        if not records:
            return
        lats, lons = (np.array([record["geo"][axis] for record in records], float) for axis in ("lat", "lon"))
        towns, distances = nearest_towns(self.gazetteer.arrays, lats, lons)
        for record, town, km in zip(records, towns.tolist(), distances.tolist(), strict=True):
            location = self._location("gps", town if km <= _TOWN_KM else -1)
            record["location"] = location | {"lat": record["geo"]["lat"], "lon": record["geo"]["lon"]}

    def _location(self, source: str, row: int) -> Fields:
        fields = self._fields(row) if row >= 0 else {}
        return {"source": source} | {name: fields.get(name) for name in _LOCATION_FIELDS}

    def _place_fields(self, row: int) -> Fields:
        place = self.gazetteer.place(row)
        title = place.wikipedia and quote(place.wikipedia.replace(" ", "_"), safe="!$&'()*+,/:;=@")
        return {
            "geonames_id": place.geonames_id,
            "name": place.name,
            "kind": place.kind,
            "lat": place.lat,
            "lon": place.lon,
            "country": place.country,
            "admin1": place.admin1,
            "nuts": place.nuts,
            "uri": place.geonames_id and f"https://sws.geonames.org/{place.geonames_id}/",
            "dbpedia": title and f"http://dbpedia.org/resource/{title}",
            "wikidata": place.wikidata,
        }
