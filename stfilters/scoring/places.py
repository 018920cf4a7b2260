"""Score grounding, by the measures of toponym resolution (Gritta et al. 2019)."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from stfilters.errors import StfiltersError
from stfilters.places.geometry import NEAR_KM, distance_km
from stfilters.records import SPATIAL_LABELS, Record, Span
from stfilters.scoring.measures import MatchCounts, Pairing, Scores, percent
from stfilters.scoring.similarity import Point
from stfilters.scoring.spans import checked_spans

_LINK_FIELDS = ("geonames_id", "geonameid", "wikidata", "lat")


class _Link(NamedTuple):
    geonames_id: int | None
    wikidata: str | None
    point: Point | None


def has_places(gold: Record) -> bool:
    return any(map(_is_linked, checked_spans(gold)))


def score_places(gold: Iterable[Record], predicted: Iterable[Record]) -> Scores:
    """Compare the `place` of each predicted span with the link of the gold span that has the same extent.

    A place is right if it has the gold's id, or lies within 161 km of its point. A gold span's link is its `place`, or
    its own `geonames_id`, `wikidata`, `lat` and `lon`. One that has none counts neither for nor against.
    """
    counts: Counter[str] = Counter()
    pairing = Pairing(gold, predicted)
    for truth, guess in pairing.over_same_text():
        text = truth.get("text") or guess.get("text") or ""
        answers = {extent: span["place"] for extent, span in _spatial(guess, text).items() if span.get("place")}
        for extent, span in _spatial(truth, text).items():
            answer = answers.pop(extent, None)
            if _is_linked(span):
                counts.update(_outcomes(_link(truth, span.get("place") or span), answer and _link(guess, answer)))
        counts["elsewhere"] += len(answers)
    return {
        "accuracy": percent(counts["right"], counts["gold"]),
        "exact_id": percent(counts["same id"], counts["with id"]) if counts["with id"] else None,
        "within_161_km": percent(counts["near"], counts["with point"]) if counts["with point"] else None,
        "precision_of_answers": percent(counts["right"], counts["answered"]),
        "end_to_end": MatchCounts(counts["right"], counts["answered"] + counts["elsewhere"], counts["gold"]).figures(),
        "gold": counts["gold"],
        "predicted": counts["answered"] + counts["elsewhere"],
        "records": pairing.counts(),
    }


def _outcomes(gold: _Link, answer: _Link | None) -> list[str]:
    """The names of the counts that one gold link adds to."""
    same = near = False
    if answer:
        same = bool(
            (gold.geonames_id and gold.geonames_id == answer.geonames_id)
            or (gold.wikidata and gold.wikidata == answer.wikidata)
        )
        near = bool(gold.point and answer.point and _is_near(gold.point, answer.point))
    facts = {
        "gold": True,
        "with id": gold.geonames_id or gold.wikidata,
        "with point": gold.point,
        "answered": answer,
        "same id": same,
        "near": near,
        "right": same or near,
    }
    return [name for name, holds in facts.items() if holds]


@lru_cache(maxsize=20_000)  # A few places make up most links.
def _is_near(one: Point, other: Point) -> bool:
    return bool(distance_km(*one, *other) <= NEAR_KM)


def _spatial(record: Record, text: str) -> dict[tuple[int, int], Span]:
    """The spatial spans by their extent, less a leading #."""
    return {
        (span["start"] + text.startswith("#", span["start"]), span["end"]): span
        for span in checked_spans(record)
        if span["label"] in SPATIAL_LABELS
    }


def _is_linked(span: Span) -> bool:
    return bool(span.get("place")) or any(span.get(field) is not None for field in _LINK_FIELDS)


def _link(record: Record, place: Span) -> _Link:
    try:
        geonames_id, lat = place.get("geonames_id") or place.get("geonameid"), place.get("lat")
        point = None if lat is None else (float(lat), float(place["lon"]))
        return _Link(geonames_id and int(geonames_id), place.get("wikidata"), point)
    except (AttributeError, KeyError, TypeError, ValueError):
        example = '{"geonames_id": 2638077, "lat": 53.38, "lon": -1.47}'
        raise StfiltersError(f"id {record.get('id')}: a place must be like {example}") from None
