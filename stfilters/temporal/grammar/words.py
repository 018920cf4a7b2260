"""Words that mean the same wherever they stand."""

from stfilters.temporal.atoms import Atom
from stfilters.temporal.grammar.rules import Fields, rule


@rule("weekday", "month", "part", "holiday", "zone", "mod", "ref", "era", "step")
def _own_field(atom: Atom) -> Fields:
    return {atom.kind: atom.value}


@rule("season", "division")
def _division(atom: Atom) -> Fields:
    return {"division": atom.value}


@rule("every", "eve")
def _flag(atom: Atom) -> Fields:
    return {atom.kind: True}


@rule("link")
def _about(link: Atom) -> Fields:
    return {"mod": link.value if link.value != "the" else None}


@rule("then")
def _anaphor(_: Atom) -> Fields:
    return {"anaphoric": True}


@rule("day")
def _deictic_day(day: Atom) -> Fields:
    return {"step": day.value, "unit": "day"}
