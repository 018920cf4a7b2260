"""Grounding with gold mentions."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.accuracy import Figure
from recipes.corpora import read
from stfilters.places.geodesy import distance_km
from stfilters.places.ranking import NEAR_KM
from stfilters.places.stage import Grounder
from stfilters.records import Span

FLOORS = {"geocorpora": 67, "lgl": 62, "bsnlp-bg": 94}


def measure(corpora: Path) -> Iterator[Figure]:
    for name, floor in FLOORS.items():
        records = Grounder()(read(corpora, f"ground/{name}", "test"))
        right = [_is_right(span) for record in records for span in record["spans"] if "lat" in span]
        yield Figure(f"{name}, same id or within 161 km", 100 * mean(right), floor=floor)


def _is_right(span: Span) -> bool:
    if not (place := span["place"]):
        return False
    km = distance_km(place["lat"], place["lon"], span["lat"], span["lon"])
    return bool(place["geonames_id"] == span.get("geonameid") or km <= NEAR_KM)
