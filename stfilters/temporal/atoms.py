"""Atoms: what the words of a time expression mean, whatever their language."""

from typing import Any, NamedTuple


class Atom(NamedTuple):
    """One meaning, such as ("month", 5), and where its word stands in the phrase."""

    kind: str
    value: Any
    start: int
    end: int
    digits: str = ""  # as written, for a numeral: "08.30" may be a time of day, which 8.3 is not
    weak: bool = False  # the word is mostly something else ("may", "sat") unless the words around it agree


# Words that tie an expression to its sentence. They stay outside a span, but one before it is read with it.
PREPOSITIONS = frozenset({"at", "on", "in", "since", "until", "of", "link"})
# Words that stand between the two ends of a range or the items of a list.
CONNECTORS = frozenset({"to", "until", "and", "or"})
