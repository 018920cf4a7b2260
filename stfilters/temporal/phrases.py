"""Reading one phrase: the grammar's rules are run over its atoms, and their fields gathered into expressions."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from stfilters.temporal.atoms import CONNECTORS, PREPOSITIONS, Atom
from stfilters.temporal.draft import AUXILIARY, PORTION_MODS, Draft
from stfilters.temporal.expression import Expression
from stfilters.temporal.grammar import RULES, Fields
from stfilters.temporal.vocabulary import vocabulary

_RULE_BEGINNINGS = frozenset(kinds[:length] for kinds in RULES for length in range(1, len(kinds) + 1))
_SILENT = frozenset({"the", "of", "more", "comma", "joint", "unknown"})
_OUTSIDE = PREPOSITIONS | CONNECTORS
_BREAKS = (_OUTSIDE | {"idiom", "measure", "ahead", "stop"}) - {"of"}
# Words that qualify what follows them.
_PREFIXES = frozenset(
    {"step", "recent", "then", "mod", "every", "eve", "before", "after", "ahead", "in", "link", "times"}
)
_CLOCK_WORDS = ("past", "short", "before", "after", "clock", "part", "less")
_STEPPED = frozenset({"number", "few", "unit", "units", "weekday", "season"})
_STEPS = {"PAST_REF": ("recent", None), "PRESENT_REF": ("step", 0), "FUTURE_REF": ("step", 1)}


class Reading(NamedTuple):
    """One expression, and where it stands in its phrase."""

    start: int
    end: int
    expression: Expression


@lru_cache(maxsize=1024)
def read_phrase(phrase: str, lead: str, lang: str, month_first: bool) -> tuple[Reading, ...]:
    """Read a span's text together with the word that leads up to it, since "at 8" and "on the 8th" differ."""
    shift = len(lead) + 1
    readings = parse(vocabulary(lang).atoms(f"{lead} {phrase}"), month_first)
    return tuple(Reading(max(0, start - shift), end - shift, e) for start, end, e in readings if end > shift)


def parse(atoms: list[Atom], month_first: bool = False) -> list[Reading]:
    """The expressions that the atoms hold: usually one, but "10-12 May" has two."""
    drafts: list[Draft] = []
    for fields, taken, connector in _constituents(_significant(atoms, month_first)):
        joins = drafts and (connector is None or _bridges(drafts[-1], connector, fields))
        if not (joins and drafts[-1].take(fields, taken)):
            drafts.append(Draft(fields, taken))
    if not drafts:
        return []
    # Where a definite word starts: behind its article, or with it if the article is its ending.
    articles = {at: a.kind for a in atoms if a.kind == "the" or a.value == "the" for at in (a.start, a.end + 1)}
    readings = [_reading(draft, articles) for draft in drafts if not AUXILIARY.issuperset(draft.fields)]
    if len(readings) < 2:
        return readings
    # A compound that falls into two expressions is some other word.
    torn = {at + side for at, (a, b) in enumerate(pairwise(readings)) if b.start < a.end for side in (0, 1)}
    return [reading for at, reading in enumerate(readings) if at not in torn]


def _bridges(draft: Draft, connector: str, fields: Fields) -> bool:
    """Whether a word that mostly parts expressions joins these: "2 years and 9 months", "the last Sunday in May"."""
    if connector == "and":
        return "length" in fields and "length" in draft.fields
    if connector == "ahead" and "length" in fields:
        return draft.fields.get("unit") == "day"
    is_nth = "nth" in draft.fields or (draft.fields.get("step") == -1 and "weekday" in draft.fields)
    return connector in ("in", "ahead", "link") and is_nth and "month" in fields and "day" not in fields


def _significant(atoms: list[Atom], month_first: bool) -> list[Atom]:
    """The atoms that rules look at, with the day first in a date's figures, and with what is a step settled."""
    kept: list[Atom] = []
    for atom in atoms:
        last = kept[-1] if kept else None
        if last and last.kind == "step" and atom.kind in ("the", "a") and atom.start > last.start:
            kept.pop()  # "following the quake"
        elif atom.kind == "figures":
            first, second, *year = atom.value
            if first <= 12 and (second > 12 or (month_first and "." not in atom.digits)):
                atom = atom._replace(value=(second, first, *year))
        elif last and last.kind == "ref" and last.weak and atom.kind in _STEPPED:
            kept[-1] = Atom(*_STEPS[last.value], last.start, last.end)  # "the past", but "the past week"
        if atom.kind not in _SILENT:
            kept.append(atom)
    return kept


def _constituents(atoms: list[Atom]) -> Iterator[tuple[Fields, list[Atom], str | None]]:
    """The fields and atoms of each rule that applies, joined by its prefixes, and the break before it, if any."""
    prefix: Fields = {}
    held: list[Atom] = []
    connector = None
    kinds = tuple([atom.kind for atom in atoms])
    at = 0
    while at < len(atoms):
        length, fields = _longest_rule(atoms, kinds, at)
        taken = atoms[at : at + length]
        at += length
        if taken[0].kind in _BREAKS and not (held and taken[0].kind == "link" and fields):
            prefix, held, connector = {}, [], taken[0].kind
        if taken[-1].kind in _PREFIXES and AUXILIARY.issuperset(fields):
            prefix |= fields
            held += taken if fields else []
        elif taken[0].kind == "tail":
            yield {}, taken, connector
        elif fields:
            if not _qualifies(prefix, fields):
                prefix, held = {}, []
            if "tentative" in prefix and "length" not in fields:
                del prefix["tentative"], prefix["direction"]
            yield prefix | fields, held + taken, connector
            prefix, held, connector = {}, [], None


def _qualifies(prefix: Fields, fields: Fields) -> bool:
    """Whether the words before belong to these: not so in "at least now", "that 2015" or "the end of 3 days"."""
    if "ref" in fields or ("step" in prefix and {"step", "year", "number", "hour"} & fields.keys()):
        return False
    if prefix.get("mod") in PORTION_MODS:
        return "step" in prefix or "length" not in fields or fields["length"][0][0] in (1, None)
    return prefix.get("mod") in (None, "APPROX") or "every" in prefix or "length" in fields or "hour" in fields


def _longest_rule(atoms: list[Atom], kinds: tuple[str, ...], at: int) -> tuple[int, Fields]:
    """How many atoms the longest rule that applies here takes, and the fields that it sets."""
    reach = at + 1
    while reach < len(atoms) and kinds[at : reach + 1] in _RULE_BEGINNINGS:
        reach += 1
    for stop in range(reach, at, -1):
        rules = RULES.get(kinds[at:stop])
        if rules and not (at + 1 < stop < len(atoms) and _splits_number(kinds[at:stop], kinds[stop])):
            for rule in rules:
                if (fields := rule(*atoms[at:stop])) is not None:
                    return stop - at, {key: value for key, value in fields.items() if value is not None}
    return 1, {}


def _splits_number(kinds: tuple[str, ...], following: str) -> bool:
    """Whether a pattern ends in a number that belongs to the next word, as in "May 8 pm" and "Friday 2 hours"."""
    if kinds[-1] not in ("number", "ordinal"):
        return False
    if kinds[-1] == "ordinal":
        numbered = following in ("unit", "units", "weekday", "fraction", "ordinal")
        return (kinds[0] == "on" and numbered) or (kinds[0] == "at" and (numbered or following == "month"))
    if following in ("meridiem", "oclock", "zone"):
        return kinds[-2] in ("month", "weekday", "unit", "units")
    if following == "to":  # "Fri 9-5 pm"
        return kinds[-2] == "weekday"
    if following == "month":
        return kinds[-2] in ("oclock", "at", "before", "after", "unit", "units")
    return following in ("unit", "units", "s") or (kinds[0] == "at" and following in _CLOCK_WORDS)


def _reading(draft: Draft, articles: dict[int, str]) -> Reading:
    content = [atom for atom in draft.atoms if atom.kind not in _OUTSIDE]
    definite = [articles[atom.start] for atom in content if atom.start in articles] if articles else []
    expression = draft.finish(definite[0] if definite else None)
    if expression.direction is None:
        content = [atom for atom in content if atom.kind != "ahead"]
        if content[0].kind in ("before", "after"):
            del content[0]
    return Reading(content[0].start, content[-1].end, expression)
