"""Writing a template: a line of a knowledge base, with the evidence for each slot beside it."""

from collections.abc import Mapping
from typing import Any

from stfilters.events.posts import Site
from stfilters.events.schema import Schema
from stfilters.events.votes import MOST_POSTS, Ballot, Candidate
from stfilters.records import Record

_MOST_ALTERNATIVES = 5


def fill(event_id: str, ballots: Mapping[str, Ballot], schema: Schema) -> Record:
    """A slot takes its likeliest value, or all that were tagged if it takes several."""
    slots, evidence = {}, {}
    for name, slot in schema.slots.items():
        if name in ballots:
            ranked = ballots[name].candidates()
            chosen, rivals = (ranked, []) if slot.multiple else (ranked[:1], ranked[1:])
            values = [_written(candidate.value) for candidate in chosen]
            slots[name] = values if slot.multiple else values[0]
            evidence[name] = _evidence(chosen, rivals)
    return {"event_id": event_id, "slots": slots, "evidence": evidence}


def _evidence(chosen: list[Candidate], rivals: list[Candidate]) -> Record:
    return {
        "confidence": round(chosen[0].confidence, 3),
        "posts": list(dict.fromkeys(post for candidate in chosen for post in candidate.posts))[:MOST_POSTS],
        "alternatives": [
            {"value": _written(rival.value), "confidence": round(rival.confidence, 3)}
            for rival in rivals[:_MOST_ALTERNATIVES]
        ],
        "derived": False,
    }


def _written(value: Any) -> Any:
    if isinstance(value, Site):
        return value.name
    return int(value) if isinstance(value, float) and value.is_integer() else value
