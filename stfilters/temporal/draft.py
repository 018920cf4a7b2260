"""An expression while it is being read: which fields go together, and what they mean once all are known."""

import re

from stfilters.temporal.atoms import Atom
from stfilters.temporal.expression import CLOCK_UNITS, NAME_FIELDS, Expression
from stfilters.temporal.grammar import Fields

# Fields that say nothing without others.
AUXILIARY = frozenset({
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
_DOTTED_CLOCK = re.compile(r"([01]?\d|2[0-3])\.([0-5]\d)")
_AMOUNTS = ("number", "a", "few", "fraction")
PORTION_MODS = ("START", "MID", "END")


def _counts(atoms: list[Atom]) -> bool:
    return any(atom.kind in _AMOUNTS or atom.value == "a" for atom in atoms)


def _is_days_away(fields: Fields) -> bool:
    """Whether this is an offset of a stated number of days or larger units, and nothing more."""
    if fields.keys() - {"tentative", "mod"} != {"length", "direction"}:
        return False
    return all(amount is not None and unit not in CLOCK_UNITS for amount, unit in fields["length"])


def _fit_together(have: Fields, new: Fields) -> bool:
    """Whether these can describe one time, each saying something else of it."""
    if (have.keys() & new.keys()) - {"mod", "anaphoric", "every"}:
        return False
    both = have.keys() | new.keys()
    named, unit = _NAMES & both, have.get("unit") or new.get("unit")
    if any(len(rivals & both) > 1 for rivals in _RIVALS) or (unit and not named <= _WITHIN.get(unit, set())):
        return False
    if "hour" in both and (named or unit) and not (unit == "day" or named & {"day", "weekday", "holiday"}):
        return False
    return bool(unit) or not ("day" in have and "step" in new)


class Draft:
    """The fields and atoms gathered so far. Each `_and_...` method gives the fields of both, or None."""

    def __init__(self, fields: Fields, atoms: list[Atom]) -> None:
        self.fields = fields
        self.atoms = atoms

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
        if "number" in have or "ref" in have or "ref" in new:
            return None
        if "number" in new:
            return self._and_number(new, atoms[-1].digits)
        if have.get("epoch", "").startswith("XX") and (decade := self._and_century(new)):
            return decade
        if last := self._and_container(new):
            return last
        if "length" in have:
            is_doubtful_month = atoms[0].weak and new.keys() == {"month"}  # "the past week may have"
            return None if is_doubtful_month else self._length_and(new)
        if have.keys() == {"step", "unit"} and have["unit"] == "day" and _is_days_away(new):  # "heute in einer Woche"
            return have | new | {"tentative": None}
        if "length" in new:
            return None if _counts(atoms) or len(new) > 1 else self._and_bare_unit(*new["length"][0])
        if "direction" in new:  # "the morning after"
            follows = new.keys() == {"direction", "anaphoric"} and have.keys() <= {"part", "weekday", "mod"}
            return have | {"step": new["direction"], "anaphoric": True} if follows else None
        if "weekend" in have and "day" in new and "step" not in have:  # "the weekend of 2 May"
            return new | {"grain": "weekend"}
        if "eve" in have or "eve" in new:
            return have | new if "eve" in have or _NAMES.isdisjoint(have) else None
        return new | have if _fit_together(have, new) else None

    def _and_number(self, new: Fields, digits: str) -> Fields | None:
        """As in "the night of the 8th" and "17 August 13.00"."""
        have = self.fields
        if have.keys() <= {"part", "mod"} and new.keys() == {"number", "rank"} and new["number"] <= 31:
            return have | {"day": new["number"]}
        if "day" in have and "hour" not in have and (clock := _DOTTED_CLOCK.fullmatch(digits)):
            return have | {"hour": int(clock[1]), "minute": int(clock[2])}
        return None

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
            return None if "step" in have or "every" in have else have | new | {"tentative": None}
        if unit in CLOCK_UNITS:
            return None
        if _is_days_away(have) and new.keys() == {"step", "unit"} and new["unit"] == "day":  # "a year ago today"
            return have | new | {"tentative": None}
        if "every" in have or ("direction" in have and new.keys() <= {"part", "hour", "minute", "meridiem", "dial"}):
            return have | new if have.keys().isdisjoint(new) else None  # "every day 8 pm"
        if amount == 1 and not _counts(self.atoms) and (_NAMES | {"unit"}) & new.keys():  # "the week of 4 May"
            return {key: value for key, value in have.items() if key != "length"} | new | {"grain": unit}
        return None

    def finish(self, article: str | None) -> Expression:
        """Settle what depends on the whole expression. `article` is the kind of word that makes it definite."""
        definite = article is not None
        fields = dict(self.fields)
        length = fields.get("length")
        offset = length and not fields.get("every") and ("step" not in fields or "unit" in fields)
        if not offset or (fields.get("tentative") and (definite or not _counts(self.atoms))):
            fields.update(direction=None, tentative=None)
        if length and self._is_current_unit(fields, article == "the"):  # "im Jahr" is "a year"
            fields.update(length=None, unit=length[0][1], step=fields.get("step", 0))
        if fields.get("grain") == "year" and "nth" in fields and "year" not in fields:  # "KW 20"
            fields.update(unit="year", step=0)
        if "nth" in fields and (_NAMES | {"unit"}) & fields.keys() == {"nth"}:  # "the first day", of who knows what
            nth, what = fields.pop("nth")
            amount = nth if fields.get("every") and self.atoms[-1].kind == "unit" else 1  # "every second day"
            fields |= {"weekday": what} if isinstance(what, int) else {"length": ((amount, what),)}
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
