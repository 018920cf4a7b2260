"""Annotated posts and templates to show. All are invented."""

import pytest

from stfilters.pipeline import ANNOTATE

PLACES = {
    "Pernik": {"kind": "city", "admin1": "Pernik", "country": "BG", "nuts": "BG414", "lat": 42.6, "lon": 23.03},
    "Sofia": {"kind": "city", "admin1": "Sofia-Capital", "country": "BG", "nuts": "BG411", "lat": 42.7, "lon": 23.32},
    "Aachen": {"kind": "city", "admin1": "NRW", "country": "DE", "nuts": "DEA2D", "lat": 50.78, "lon": 6.08},
    "Santiago": {"kind": "city", "admin1": None, "country": "CL", "nuts": None, "lat": -33.46, "lon": -70.65},
}


@pytest.fixture(scope="session")
def post():
    """post(1, "Quake in Pernik") is that post as `annotate` leaves it: located at the one of PLACES that it names."""

    def post(identity, text, created_at="2021-06-14T03:09:00Z", **fields):
        spans, location = [], None
        if name := next((name for name in PLACES if name in text), None):
            start, place = text.index(name), {"name": name, **PLACES[name]}
            spans = [{"start": start, "end": start + len(name), "text": name, "label": "LOCATION", "place": place}]
            location = {"source": "mention", **place}
        given = {"id": str(identity), "lang": "en", "created_at": created_at, "geo": None, "text": text}
        added = {"steps": list(ANNOTATE), "tokens": [text], "offsets": [0], "spans": spans, "location": location}
        return given | added | fields

    return post


@pytest.fixture(scope="session")
def template():
    """template("e1", ["1"], dead=4) has the posts with these ids as the evidence for each slot."""

    def template(event_id, posts, **slots):
        evidence = {"confidence": 0.9, "posts": posts, "alternatives": [{"value": 3, "confidence": 0.2}]}
        counted = {"witnesses": len(posts), "derived": False}
        return {"event_id": event_id, "slots": slots, "evidence": dict.fromkeys(slots, evidence | counted)}

    return template
