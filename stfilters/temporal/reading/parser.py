"""The parser: the grammar's rules are run over a phrase's atoms, and their fields gathered into expressions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from stfilters.temporal.expression import CLOCK_UNITS, NAME_FIELDS, Expression
from stfilters.temporal.reading import dates, durations, grammar, times_of_day
from stfilters.temporal.reading.grammar import Fields, RuleTable
from stfilters.temporal.reading.senses import significant
from stfilters.temporal.reading.vocabulary import CONNECTORS, PREPOSITIONS, Atom, vocabulary

# Times of day come before durations, so that "1400 hrs" is a time.
_RULES = RuleTable(times_of_day.RULES, dates.RULES, durations.RULES, grammar.RULES).by_kinds
_RULE_BEGINNINGS = frozenset(kinds[:length] for kinds in _RULES for length in range(1, len(kinds) + 1))
_OUTSIDE = PREPOSITIONS | CONNECTORS
_BREAKS = (_OUTSIDE | {"idiom", "measure", "ahead", "stop", "lasting"}) - {"of"}
# Words that qualify what follows them.
_PREFIXES = frozenset(
    {"step", "recent", "then", "mod", "every", "eve", "before", "after", "ahead", "in", "link", "times"}
)
_CLOCK_WORDS = ("past", "short", "before", "after", "clock", "part", "less")
_RECURS_ON = {"week": "weekday", "month": "day", "year": "month"}

_Constituent = tuple[Fields, list[Atom], str | None]


class ParsedExpression(NamedTuple):
    """One expression, and where it stands in its phrase."""

    start: int
    end: int
    expression: Expression


@lru_cache(maxsize=1024)
def read_phrase(phrase: str, lead: str, lang: str, month_first: bool) -> tuple[ParsedExpression, ...]:
    """Read a span's text together with the word that leads up to it, since "at 8" and "on the 8th" differ."""
    shift = len(lead) + 1
    readings = parse(vocabulary(lang).atoms(f"{lead} {phrase}"), month_first)
    return tuple(ParsedExpression(max(0, start - shift), end - shift, e) for start, end, e in readings if end > shift)


def parse(atoms: list[Atom], month_first: bool = False) -> list[ParsedExpression]:
    """The expressions that the atoms hold: usually one, but "10-12 May" has two."""
    partials: list[_PartialExpression] = []
    constituents = list(_constituents(significant(atoms, month_first)))
    for at, (fields, taken, connector) in enumerate(constituents):
        joins = partials and (connector is None or _bridges(partials[-1], connector, fields))
        if joins and "hour" in partials[-1].fields and _opens_next_item(atoms, partials[-1], constituents[at : at + 2]):
            joins = False
        if not (joins and partials[-1].take(fields, taken)):
            partials.append(_PartialExpression(fields, taken, connector))
    if not partials:
        return []
    # Where a definite word starts: behind its article, or with it if the article is its ending.
    articles = {at: a.kind for a in atoms if a.kind == "the" or a.value == "the" for at in (a.start, a.end + 1)}
    readings = [_reading(partial, articles) for partial in partials if not _AUXILIARY.issuperset(partial.fields)]
    if len(readings) < 2:
        return readings
    _read_bare_hours(readings, atoms)
    # A compound that falls into two expressions is some other word.
    torn = {at + side for at, (a, b) in enumerate(pairwise(readings)) if b.start < a.end for side in (0, 1)}
    return [reading for at, reading in enumerate(readings) if at not in torn]


def _read_bare_hours(readings: list[ParsedExpression], atoms: list[Atom]) -> None:
    """Make hours of the two numbers in "Monday from 9 to 5"."""
    for at in range(2, len(readings)):
        day, first, last = readings[at - 2 : at + 1]
        if not all(end.expression.number in range(1, 25) and not end.expression.rank for end in (first, last)):
            continue
        between = [atom.kind for atom in atoms if day.end <= atom.start < last.start]
        if day.expression.gives_day and len(between) == 3 and between[0] in _OUTSIDE and between[2] in ("to", "until"):
            for place, end in ((at - 1, first), (at, last)):
                hour = int(end.expression.number or 0)
                clock = Expression(hour=hour, minute=0, dial="spoken" if hour < 12 else None)
                readings[place] = end._replace(expression=clock)


def _bridges(partial: "_PartialExpression", connector: str, fields: Fields) -> bool:
    """Whether a word that mostly parts expressions joins these: "2 years and 9 months", "the last Sunday in May"."""
    have = partial.fields
    if connector == "and":
        return "length" in fields and "length" in have
    if connector in ("ahead", "in") and "length" in fields and "weekday" in have:
        return _is_weeks_away(fields)
    if connector == "ahead" and "length" in fields:
        return have.get("unit") == "day"
    if connector in ("on", "at") and "length" in have and "hour" not in fields:
        (amount, unit), *_ = have["length"]
        if "every" in have:  # "every week on Sunday"
            return amount == 1 and "times" not in have and _RECURS_ON.get(unit) in fields
        return connector == "on" and fields.keys() == {"weekday"} and partial.counts_weeks()
    is_last = partial.atoms[0][:2] == ("step", -1) and ("weekday" in have or have.get("unit") in ("day", "week"))
    if connector not in ("in", "ahead", "link") or not ("nth" in have or is_last or {"step", "weekday"} <= have.keys()):
        return False
    is_month = fields.get("unit") == "month" or fields.get("length") == ((1, "month"),)
    return ("month" in fields and "day" not in fields and have.get("step", -1) < 1) or (is_month and "every" in have)


def _opens_next_item(atoms: list[Atom], time: "_PartialExpression", ahead: list[_Constituent]) -> bool:
    """Whether a day behind a time and a comma has a time of its own: "today 3 to 8 pm, tomorrow from 10"."""
    if len(ahead) < 2 or ahead[1][2] in CONNECTORS or {"hour", "number"}.isdisjoint(ahead[1][0]):
        return False
    has_comma = any(atom.kind == "comma" and time.atoms[-1].end <= atom.start < ahead[0][1][0].start for atom in atoms)
    return has_comma and not {"weekday", "day", "unit"}.isdisjoint(ahead[0][0])


def _constituents(atoms: list[Atom]) -> Iterator[_Constituent]:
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
        if taken[-1].kind in _PREFIXES and _AUXILIARY.issuperset(fields):
            prefix |= fields
            held += taken if fields else []
        elif taken[0].kind == "tail":
            yield {}, taken, connector
        elif fields:
            if prefix and not _qualifies(prefix, fields):
                prefix, held = {}, []
            if "tentative" in prefix and "length" not in fields:
                del prefix["tentative"], prefix["direction"]
            yield prefix | fields, held + taken, connector
            prefix, held, connector = {}, [], None


def _qualifies(prefix: Fields, fields: Fields) -> bool:
    """Whether the words before belong to these: not so in "at least now", "that 2015" or "the end of 3 days"."""
    if "ref" in fields or ("step" in prefix and {"step", "year", "number", "hour"} & fields.keys()):
        return False
    if "anaphoric" in prefix and prefix.get("step") == 0:  # "said that third-quarter sales", "knew that 24 hours"
        amount = fields["length"][0][0] if "length" in fields else None
        if amount not in (1, None) or fields.get("division", "").startswith("Q"):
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
        rules = _RULES.get(kinds[at:stop])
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
        return kinds[-2] in ("month", "weekday", "unit", "units", "on")
    if following == "to":  # "Fri 9-5 pm"
        return kinds[-2] == "weekday"
    if following == "month":
        return kinds[-2] in ("oclock", "at", "before", "after", "unit", "units")
    return following in ("unit", "units", "s") or (kinds[0] == "at" and following in _CLOCK_WORDS)


def _reading(partial: "_PartialExpression", articles: dict[int, str]) -> ParsedExpression:
    content = [atom for atom in partial.atoms if atom.kind not in _OUTSIDE]
    definite = [articles[atom.start] for atom in content if atom.start in articles] if articles else []
    expression = partial.finish(definite[0] if definite else None)
    if expression.direction is None:
        content = [atom for atom in content if atom.kind != "ahead"]
        if content[0].kind in ("before", "after"):
            del content[0]
    return ParsedExpression(content[0].start, content[-1].end, expression)


# Which fields go together, and what they mean once all are known


# Fields that say nothing without others.
_AUXILIARY = frozenset({
    "mod", "step", "direction", "tentative", "anaphoric", "every", "times", "era", "eve", "zone", "meridiem", "rank",
})  # fmt: skip
_NAMES = frozenset(NAME_FIELDS)
_SIZES = ("second", "minute", "hour", "day", "week", "month", "quarter", "year", "decade", "century", "millennium")
_RIVALS = (
    {"year", "short_year", "epoch"}, {"epoch", "month", "division", "holiday"}, {"day", "division", "holiday"},
    {"weekend", "weekday"}, {"weekend", "day"}, {"weekend", "hour"}, {"division", "hour"}, {"division", "part"},
)  # fmt: skip
# What can be named within a unit that is stepped to: "Friday next week", "May last year".
_WITHIN = {
    "day": {"weekday"},
    "week": {"weekday", "weekend", "nth"},
    "month": {"day", "nth"},
    "year": {"month", "day", "division", "holiday", "nth"},
}
_DOTTED_CLOCK = re.compile(r"(0\d(?=\d)|(?:[01]?\d|2[0-3])(?=\.))\.?([0-5]\d)")  # or "0805", which is no year
_AMOUNTS = ("number", "a", "few", "fraction")
PORTION_MODS = ("START", "MID", "END")


def _counts(atoms: list[Atom]) -> bool:
    return any(atom.kind in _AMOUNTS or atom.value == "a" for atom in atoms)


def _is_days_away(fields: Fields) -> bool:
    """Whether this is an offset of a stated number of days or larger units, and nothing more."""
    if fields.keys() - {"tentative", "mod"} != {"length", "direction"}:
        return False
    return all(amount is not None and unit not in CLOCK_UNITS for amount, unit in fields["length"])


def _is_weeks_away(fields: Fields) -> bool:
    """As in "in two weeks", "in 14 Tagen", and "in acht Tagen", which is one week."""
    if not _is_days_away(fields) or len(fields["length"]) > 1:
        return False
    amount, unit = fields["length"][0]
    return bool(unit == "week" or (unit == "day" and amount in (7, 8, 14)))


def _fit_together(have: Fields, new: Fields) -> bool:
    """Whether these can describe one time, each saying something else of it."""
    twice = (have.keys() & new.keys()) - {"mod", "anaphoric", "every"}
    if twice and (twice != {"part"} or have["part"] != new["part"]):  # "the early hours of Friday morning"
        return False
    both = have.keys() | new.keys()
    named, unit = _NAMES & both, have.get("unit") or new.get("unit")
    if any(len(rivals & both) > 1 for rivals in _RIVALS) or (unit and not named <= _WITHIN.get(unit, set())):
        return False
    if "hour" in both and (named or unit) and not (unit == "day" or named & {"day", "weekday", "holiday"}):
        return False
    return bool(unit) or not ("day" in have and "step" in new)


class _PartialExpression:
    """The fields and atoms gathered so far. Each `_and_...` method gives the fields of both, or None."""

    def __init__(self, fields: Fields, atoms: list[Atom], lead: str | None) -> None:
        self.fields = fields
        self.atoms = atoms
        self._lead = lead

    def counts_weeks(self) -> bool:
        """Whether this is the "two weeks" that may go on "on Friday", and not that of "for two weeks"."""
        if self.fields.keys() != {"length"} or self._lead not in (None, "until", "to"):
            return False
        return _counts(self.atoms) and self.fields["length"] in (((1, "week"),), ((2, "week"),), ((3, "week"),))

    def take(self, new: Fields, atoms: list[Atom]) -> bool:
        """Add what a rule has read, unless that begins another expression."""
        if (merged := self._and(new, atoms)) is not None:
            self.fields = merged
            self.atoms += atoms
        return merged is not None

    def _and(self, new: Fields, atoms: list[Atom]) -> Fields | None:
        have = self.fields
        if not have or not new:
            return have | new
        if "number" in have:
            return self._number_and(new, atoms)
        if "ref" in have or "ref" in new:
            return None
        if "number" in new or ("or_clock" in new and "day" in have):
            return self._and_number(new, atoms[-1].digits)
        if have.get("epoch", "").startswith("XX") and (decade := self._and_century(new)):
            return decade
        if last := self._and_container(new):
            return last
        if "length" in have:
            # "the past week may have", "five days after the fall of the town"
            is_doubtful = atoms[-1].weak and new.keys() in ({"month"}, {"direction", "division"})
            return None if is_doubtful else self._length_and(new)
        if have.keys() == {"step", "unit"} and have["unit"] == "day" and _is_days_away(new):  # "heute in einer Woche"
            return have | new | {"tentative": None}
        if have.keys() - {"part"} == {"weekday"} and _is_weeks_away(new):  # "Freitag in einer Woche"
            amount, unit = new["length"][0]
            return have | new | {"length": ((amount // 7 if unit == "day" else amount, "week"),), "tentative": None}
        is_monthly = "every" in have and ("weekday" in have or "nth" in have)
        if is_monthly and new.get("length") == ((1, "month"),) and not _counts(atoms):
            return have  # "jeden letzten Samstag im Monat"
        if "length" in new:
            return None if _counts(atoms) or len(new) > 1 else self._and_bare_unit(*new["length"][0])
        if "direction" in new:  # "the morning after"
            follows = new.keys() == {"direction", "anaphoric"} and have.keys() <= {"part", "weekday", "mod"}
            return have | {"step": new["direction"], "anaphoric": True} if follows else None
        if "weekend" in have and ("day" in new or "holiday" in new) and "step" not in have:  # "the weekend of 2 May"
            return new | {"grain": "weekend"}
        if "eve" in have or "eve" in new:
            return have | new if "eve" in have or _NAMES.isdisjoint(have) else None
        return new | have if _fit_together(have, new) else None

    def _and_number(self, new: Fields, digits: str) -> Fields | None:
        """As in "the night of the 8th" and "17 August 13.00"."""
        have = self.fields
        if new.keys() == {"number", "rank"} and new["number"] <= 31:
            is_monthly = have == {"every": True, "length": ((1, "month"),)}
            return have | {"day": new["number"]} if is_monthly or have.keys() <= {"part", "mod"} else None
        if "day" in have and "hour" not in have and (clock := _DOTTED_CLOCK.fullmatch(digits)):
            return have | {"hour": int(clock[1]), "minute": int(clock[2]), "mod": new.get("mod", have.get("mod"))}
        return None

    def _number_and(self, new: Fields, atoms: list[Atom]) -> Fields | None:
        """As in "the 20th of next month" and "12 т.м."."""
        is_one_word = "step" in new and atoms[0].start == atoms[-1].start
        if not (self.fields.get("rank") or is_one_word) or self.fields["number"] not in range(32):
            return None
        if new.keys() <= {"step", "unit", "anaphoric"} and new.get("unit") == "month":
            return new | {"day": self.fields["number"]}
        is_the_month = new == {"length": ((1, "month"),)} and not _counts(atoms)
        return {"day": self.fields["number"]} if is_the_month else None

    def _and_century(self, new: Fields) -> Fields | None:
        """As in "the 90s of the 19th century" and "of the last century"."""
        if len(new.get("epoch", "")) == 2:
            return self.fields | {"epoch": new["epoch"] + self.fields["epoch"][2]}
        return self.fields if new.get("unit") == "century" else None

    def _and_container(self, new: Fields) -> Fields | None:
        """As in "the last week of May" and "the last Friday of 2015", where "last" does not step back."""
        have, first = self.fields, self.atoms[0]
        if first.kind != "recent" and first[:2] != ("step", -1):
            return None
        container = ({"month", "year"} & new.keys() or new.get("unit") in ("month", "year")) and "day" not in new
        what = have.get("weekday") or have.get("unit") or (have.get("weekend") and "weekend")
        what = what or ("length" in have and not _counts(self.atoms) and have["length"][0][1])
        return new | {"nth": (-1, what)} if container and what and what != "year" else None

    def _and_bare_unit(self, amount: int | None, unit: str) -> Fields | None:
        """As in "der gestrige Tag" and "the first day of the month"."""
        have = self.fields
        if amount == 1 and unit == have.get("unit") == "day":
            return have
        within = amount == 1 and have.keys() - {"mod"} <= _WITHIN.get(unit, set()) - {"weekday"}
        return have | {"unit": unit, "step": 0} if within else None

    def _length_and(self, new: Fields) -> Fields | None:
        have = self.fields
        amount, unit = have["length"][-1]
        if "length" in new:  # "1 hour 30 minutes"
            more, smaller = new["length"][0]
            descends = unit in _SIZES and smaller in _SIZES[: _SIZES.index(unit)]
            counted = amount is not None and more is not None and _counts(self.atoms)
            return have | {"length": have["length"] + new["length"]} if descends and counted and len(new) == 1 else None
        if "direction" in new:  # "3 days ago", "3 days before Easter"
            if "step" in have or "every" in have or "or_clock" in new:
                return None
            return have | ({"step": 0} if "weekday" in new and "day" not in new else {}) | new | {"tentative": None}
        if unit in CLOCK_UNITS:
            return None
        if have.get("direction") == -1 and (amount, unit) == (1, "year") and new.get("division", "")[:1] == "Q":
            return new | {"unit": "year", "step": -1}  # "the year-ago third quarter"
        if _is_days_away(have) and new.keys() == {"step", "unit"} and new["unit"] == "day":  # "a year ago today"
            return have | new | {"tentative": None}
        if self.counts_weeks() and (new.keys() - {"step"} == {"weekday"} or new.get("unit") == "day"):
            origin = {"step": 0} | new  # "a week tomorrow", "a week on Friday", "a week last Friday"
            return None if "anaphoric" in new else have | origin | {"direction": -1 if origin["step"] < 0 else 1}
        if "every" in have and "year" in new:
            return None
        if "every" in have or ("direction" in have and new.keys() <= {"part", "hour", "minute", "meridiem", "dial"}):
            return have | new if have.keys() & new.keys() <= {"every"} else None  # "every day 8 pm"
        is_named = new["unit"] != unit if "unit" in new else not _NAMES.isdisjoint(new)
        if amount == 1 and not _counts(self.atoms) and is_named:  # "the week of 4 May"
            return {key: value for key, value in have.items() if key != "length"} | new | {"grain": unit}
        return None

    def finish(self, article: str | None) -> Expression:
        """Settle what depends on the whole expression. `article` is the kind of word that makes it definite."""
        definite = article is not None
        fields = dict(self.fields)
        length = fields.get("length")
        offset = (
            length and not fields.get("every") and ("step" not in fields or "unit" in fields or "weekday" in fields)
        )
        is_adjective = self.atoms[-1].kind == "tail" and self.atoms[-1].value == "adjective"  # "след 3-дневен престой"
        if not offset or is_adjective or (fields.get("tentative") and (definite or not _counts(self.atoms))):
            fields.update(direction=None, tentative=None)
        if length and self._is_current_unit(fields, article == "the"):  # "im Jahr" is "a year"
            fields.update(length=None, unit=length[0][1], step=fields.get("step", 0))
            if fields["unit"] == "day":  # "By the end of the day" is the day that the text has reached.
                fields["anaphoric"] = True
        if fields.get("grain") == "year" and "nth" in fields and "year" not in fields:  # "KW 20"
            fields.update(unit="year", step=0)
        if "nth" in fields and (_NAMES | {"unit"}) & fields.keys() == {"nth"}:  # "the first day", of who knows what
            nth, what = fields.pop("nth")
            amount = nth if fields.get("every") and self.atoms[-1].kind == "unit" else 1  # "every second day"
            fields |= {"weekday": what} if isinstance(what, int) else {"length": ((amount, what),)}
        if fields.get("every") and length and length[0][0] == 1 and not {"weekday", "day"}.isdisjoint(fields):
            fields["length"] = None  # "Every week on Sunday" is "every Sunday".
        if "or_clock" in fields and fields.keys() - {"or_clock", "day", "month", "length", "direction", "tentative"}:
            del fields["or_clock"]
        if fields.get("rank") and definite and fields["number"] <= 31 and self.atoms[-1].digits:
            fields.update(day=fields["number"], number=None, rank=None)
        if fields.get("mod") not in (*PORTION_MODS, "APPROX", None) and length is None:
            fields["mod"] = "APPROX"
        return Expression(**fields)

    def _is_current_unit(self, fields: Fields, definite: bool) -> bool:
        """Whether this is a date, as "the end of the month" is, and not a length like "the whole month"."""
        (amount, unit), *others = fields["length"]
        if others or amount != 1 or unit in CLOCK_UNITS or any(map(fields.get, ("direction", "every", "step"))):
            return False
        return not _counts(self.atoms) and (definite or fields.get("mod") in PORTION_MODS or "anaphoric" in fields)
