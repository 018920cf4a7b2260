"""What a rule of the grammar is, and the rules for words that mean the same wherever they stand.

A rule gives a short run of atoms its meaning, as the Expression fields that they set. Longer patterns are tried first.
A rule that returns None declines, and the next one for its pattern is tried.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

from stfilters.temporal.reading.vocabulary import Atom

Fields = dict[str, Any]
Rule = Callable[..., Fields | None]

UNIT = "unit|units"


class RuleTable:
    """Rules by the kinds of atom that each one reads. It starts with the rules of `tables`, in their order."""

    def __init__(self, *tables: "RuleTable") -> None:
        self.by_kinds: dict[tuple[str, ...], list[Rule]] = {}
        for table in tables:
            for kinds, rules in table.by_kinds.items():
                self.by_kinds.setdefault(kinds, []).extend(rules)

    def add(self, *patterns: str) -> Callable[[Rule], Rule]:
        """Register a function for runs of atoms of these kinds; "a|b" allows either kind."""

        def register(rule: Rule) -> Rule:
            for pattern in patterns:
                for kinds in product(*(slot.split("|") for slot in pattern.split())):
                    self.by_kinds.setdefault(kinds, []).append(rule)
            return rule

        return register


RULES = RuleTable()


@RULES.add("weekday", "month", "part", "holiday", "zone", "mod", "ref", "era", "step")
def _own_field(atom: Atom) -> Fields:
    return {atom.kind: atom.value}


@RULES.add("season", "division")
def _division(atom: Atom) -> Fields:
    return {"division": atom.value}


@RULES.add("every", "eve")
def _flag(atom: Atom) -> Fields:
    return {atom.kind: True}


@RULES.add("workdays")
def _workdays(_: Atom) -> Fields:
    return {"workdays": True, "every": True}


@RULES.add("link")
def _about(link: Atom) -> Fields:
    return {"mod": link.value if link.value not in ("the", "range") else None}


@RULES.add("then")
def _anaphor(_: Atom) -> Fields:
    return {"anaphoric": True}


@RULES.add("day")
def _deictic_day(day: Atom) -> Fields:
    return {"step": day.value, "unit": "day"}
