"""Writing a template: a line of a knowledge base, with the evidence for each slot beside it."""

from typing import Any

from stfilters.events import moments
from stfilters.events.posts import Site
from stfilters.events.schema import Slot
from stfilters.events.templates.choices import Choice, as_in_the_paper, choose
from stfilters.events.templates.election import Election
from stfilters.events.templates.model import TemplateModel
from stfilters.events.templates.votes import MOST_CITED, Ballot
from stfilters.records import Record

_MOST_ALTERNATIVES = 5


def fill(event_id: str, election: Election, model: TemplateModel, stated_only: bool) -> Record:
    """The event's template, from the votes so far."""
    choices = (as_in_the_paper if model.method.plain else choose)(election, model.schema)
    slots, evidence = {}, {}
    for name, slot in model.schema.slots.items():
        # Namesakes are written alike, and the likelier stands for both.
        chosen: dict[Any, Choice] = {}
        for choice in choices.get(name, ()):
            if not (stated_only and choice.basis):
                chosen.setdefault(_written(slot, choice.value), choice)
        if chosen:
            slots[name] = list(chosen) if slot.multiple else next(iter(chosen))
            evidence[name] = _evidence(slot, chosen, election.ballots.get(name, Ballot()))
    return {"event_id": event_id, "slots": slots, "evidence": evidence}


def _evidence(slot: Slot, chosen: dict[Any, Choice], ballot: Ballot) -> Record:
    best = next(iter(chosen.values()))
    rivals = [(value, rival) for rival in ballot.ranked() if (value := _written(slot, rival.value)) not in chosen]
    evidence = {
        **_support(best),
        "alternatives": [
            {"value": value, **_support(Choice.of(rival))} for value, rival in rivals[:_MOST_ALTERNATIVES]
        ],
        "derived": best.basis is not None,
    }
    if best.basis:
        evidence["derived_from"] = best.basis
    if slot.multiple:
        posts = dict.fromkeys(post for choice in chosen.values() for post in choice.posts)
        evidence["posts"] = list(posts)[:MOST_CITED]
        evidence["values"] = [{"value": value, **_support(choice)} for value, choice in chosen.items()]
    return evidence


def _support(choice: Choice) -> Record:
    return {"confidence": round(choice.confidence, 3), "witnesses": choice.witnesses, "posts": choice.posts}


def _written(slot: Slot, value: Any) -> Any:
    if isinstance(value, Site):
        return value.name
    if slot.type == "time":
        return moments.time_of(value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
