"""Rules that give short runs of atoms their meaning: each returns the Expression fields that its atoms set.

Longer patterns are tried first. A rule that returns None declines, and the next one for its pattern is tried.
"""

# Importing registers the rules. The clock's come before those for lengths, so that "1400 hrs" is a time.
from stfilters.temporal.grammar import clock, dates, lengths, words  # noqa: F401
from stfilters.temporal.grammar.rules import RULES, Fields

__all__ = ["RULES", "Fields"]
