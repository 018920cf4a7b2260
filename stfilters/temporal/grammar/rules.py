"""The table of rules, by the kinds of atom that each one reads."""

from collections.abc import Callable
from itertools import product
from typing import Any

Fields = dict[str, Any]
Rule = Callable[..., Fields | None]
RULES: dict[tuple[str, ...], list[Rule]] = {}

UNIT = "unit|units"


def rule(*patterns: str) -> Callable[[Rule], Rule]:
    """Register a function for runs of atoms of these kinds; "a|b" allows either kind."""

    def register(function: Rule) -> Rule:
        for pattern in patterns:
            for kinds in product(*(slot.split("|") for slot in pattern.split())):
                RULES.setdefault(kinds, []).append(function)
        return function

    return register
