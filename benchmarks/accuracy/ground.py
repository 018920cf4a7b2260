"""Grounding with gold mentions and after tag-space, its calibration, traffic posts, and NUTS codes against polygons."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import numpy as np

from benchmarks.accuracy import Bounds, Figure, bare_posts
from recipes.corpora import read
from stfilters import annotate
from stfilters.places.building.sources import read_polygons
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.geometry import distance_km
from stfilters.places.points import resolve_points
from stfilters.places.stage import Grounder
from stfilters.records import Record, Span
from stfilters.scoring.places import score_places

CORPORA = {
    "geocorpora": Bounds(target=85, floor=82.5),
    "lgl": Bounds(target=90, floor=87.5),
    "bsnlp-bg": Bounds(target=97, floor=98.5),
    "n3-news100-de": Bounds(floor=93),
}
# By country; None stands for all of them.
NUTS = {
    "DE": Bounds(target=97, floor=96.5),
    "BG": Bounds(target=97, floor=98.5),
    "GB": Bounds(target=90, floor=94.5),
    None: Bounds(target=93, floor=97.5),
}
POLYGONS = "ground/native-samples/NUTS_RG_10M_2021_4326_LEVL_3.geojson"
TRAFFIC_EVENTS = (
    "Accident",
    "CanceledRoute",
    "CanceledStop",
    "Delay",
    "Obstruction",
    "RailReplacementService",
    "TrafficJam",
)
PLACE_ROLES = ("location", "start_loc", "end_loc")
LINES = ("location-route", "location-street")


def measure(corpora: Path) -> Iterator[Figure]:
    for name, bounds in CORPORA.items():
        gold = read(corpora, f"ground/{name}", "test")
        scores = score_places(gold, Grounder()(read(corpora, f"ground/{name}", "test")))
        yield Figure(f"{name}, same id or within 161 km", scores["accuracy"], bounds).at("grounding", name, "right")
        yield Figure(f"{name}, within 161 km", scores["within_161_km"])
        for column in ("exact id", "precision of answers"):
            yield Figure(f"{name}, {column}", scores[column.replace(" ", "_")]).at("grounding", name, column)
        end_to_end = score_places(gold, annotate(bare_posts(gold)))["end_to_end"]
        yield Figure(f"{name}, tag-space | ground F1", end_to_end["f1"]).at("grounding", name, "F1 from raw text")
    tweets_and_news = read(corpora, "ground/geocorpora", "test") + read(corpora, "ground/lgl", "test")
    yield _listed("geocorpora and lgl, calibration error", _calibration_error(tweets_and_news), lower_is_better=True)
    yield from _nuts(corpora)
    linked = read(corpora, "ground/mobie-links", "test")
    stops = [km for _, _, km in stop_errors(linked)]
    yield _listed("mobie-links tweets, stops within 5 km", _share_within(stops, 5), Bounds(target=85, floor=92))
    posts = [km for _, _, km in incident_errors(read(corpora, "events/german-incidents", "test"), linked)]
    yield _listed("german-incidents, traffic posts within 10 km", _share_within(posts, 10), Bounds(target=80, floor=72))


def _listed(name: str, value: float, bounds: Bounds | None = None, lower_is_better: bool = False) -> Figure:
    """A figure that has a row to itself on the results page."""
    return Figure(name, value, bounds or Bounds(), lower_is_better).at("points", name, "%")


def stop_errors(linked: list[Record]) -> Iterator[tuple[Record, Span, float]]:
    """Each stop with a gold point in a tweet, and how many km from that it is placed, given the gold spans."""
    for record in Grounder()([deepcopy(record) for record in linked if record["genre"] == "tweet"]):
        for span in record["spans"]:
            if span["source_label"] == "location-stop" and "lat" in span:
                yield record, span, _km_off(span["place"], [span])


def incident_errors(incidents: list[Record], linked: list[Record]) -> Iterator[tuple[Record, list[Span], float]]:
    """Each traffic post, annotated from its raw text, with its events' own places and its distance from the nearest.

    Lines and roads have one arbitrary point, so a post whose events have no other place is left out.
    """
    by_id = {record["id"]: record for record in linked}
    posts = [post for post in incidents if post["id"] in by_id]
    for post, found in zip(posts, annotate(bare_posts(posts)), strict=True):
        events = [event for event in post["events"] if event["type"] in TRAFFIC_EVENTS]
        own = {(arg["start"], arg["end"]) for event in events for arg in event["args"] if arg["role"] in PLACE_ROLES}
        golds = [
            span
            for span in by_id[post["id"]]["spans"]
            if (span["start"], span["end"]) in own and "lat" in span and span["source_label"] not in LINES
        ]
        if golds:
            yield found, golds, _km_off(found["location"], golds)


def _km_off(place: Record | None, golds: list[Span]) -> float:
    if not place:
        return np.inf
    return min(float(distance_km(place["lat"], place["lon"], gold["lat"], gold["lon"])) for gold in golds)


def _share_within(errors: list[float], km: float) -> float:
    return 100 * float(np.mean(np.array(errors) <= km))


def _calibration_error(records: list[Record]) -> float:
    """How far the mean confidence is from the share that is right, in points, averaged over bands of 0.1."""
    gaps, answers = np.zeros(11), 0
    for record in Grounder(min_confidence=0)(records):
        for span in record["spans"]:
            if span["place"] and "lat" in span:
                right = score_places([{"spans": [span | {"place": None}]}], [{"spans": [span]}])["accuracy"]
                gaps[int(span["place"]["confidence"] * 10)] += 100 * span["place"]["confidence"] - right
                answers += 1
    return float(np.abs(gaps).sum() / answers)


def _nuts(corpora: Path) -> Iterator[Figure]:
    """The share of the towns inside a polygon that have its code. A coarser code counts as a miss."""
    gazetteer = open_gazetteer()
    columns = gazetteer.arrays
    towns = columns["town_row"]
    polygons = read_polygons([corpora / POLYGONS])
    drawn = np.array(polygons.codes_at(columns["lat"][towns], columns["lon"][towns]))
    towns, drawn = towns[drawn != ""], drawn[drawn != ""]
    agrees = np.array(gazetteer.meta["nuts"])[columns["nuts"][towns]] == drawn
    for country, bounds in NUTS.items():
        counted = agrees[columns["country"][towns] == gazetteer.meta["countries"][country]] if country else agrees
        yield _listed(f"NUTS 3 of towns in {country or 'all countries'}", 100 * counted.mean(), bounds)

    # Points about 4 km from where people live.
    random, people = np.random.default_rng(1), columns["population"][towns]
    homes = random.choice(towns, 5000, p=people / people.sum())
    lats, lons = (
        columns[axis][homes] + random.normal(0, spread, 5000) for axis, spread in (("lat", 0.03), ("lon", 0.04))
    )
    pairs = [
        (code, spot.nuts or "")
        for code, spot in zip(polygons.codes_at(lats, lons), resolve_points(gazetteer, lats, lons), strict=True)
        if code
    ]
    yield _listed("NUTS of points, level 3 agrees", 100 * np.mean([code == found for code, found in pairs]))
    wrong = 100 * np.mean([not code.startswith(found) for code, found in pairs])
    yield _listed("NUTS of points, another region", wrong, lower_is_better=True)
