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
PARTS = ("START", "MID", "END")


class Draft:
    def __init__(self) -> None:
        self.fields: Fields = {}
        self.atoms: list[Atom] = []

    def merged(self, new: Fields, atoms: list[Atom]) -> Fields | None:
        """The fields of both, or None if the new ones begin another expression."""
        have = self.fields
        if not have or not new:
            return have | new
        if have.keys() <= {"part", "mod"} and new.keys() == {"number", "rank"} and new["number"] <= 31:
            return have | {"day": new["number"]}  # "the night of the 8th"
        if (
            "day" in have
            and "hour" not in have
            and (clock := _DOTTED_CLOCK.fullmatch(atoms[-1].digits))
            and "number" in new
        ):
            return have | {"hour": int(clock[1]), "minute": int(clock[2])}  # "17 August 13.00"
        if have.get("epoch", "").startswith("XX") and (new.get("unit") == "century" or len(new.get("epoch", "")) == 2):
            return (
                have | {"epoch": new["epoch"] + have["epoch"][2]} if "epoch" in new else have
            )  # "the 90s of last century"
        if {"number", "ref"} & (have.keys() | new.keys()):
            return None
        if last := self._last_of(new):
            return last
        if "length" in have:
            return None if atoms[0].weak and new.keys() == {"month"} else self._after_length(new)
        if have.get("unit") == "day" and new == {"length": ((1, "day"),)} and len(atoms) == 1:
            return have  # "der gestrige Tag"
        if "length" in new:  # "the first day of the month"
            (amount, unit), *_ = new["length"]
            counted = any(atom.kind in _AMOUNTS for atom in atoms)
            within = amount == 1 and len(new) == 1 and have.keys() - {"mod"} <= _WITHIN.get(unit, set()) - {"weekday"}
            return have | {"unit": unit, "step": 0} if within and not counted else None
        if "direction" in new:  # "the morning after"
            follows = new.keys() == {"direction", "anaphoric"} and have.keys() <= {"part", "weekday", "mod"}
            return have | {"step": new["direction"], "anaphoric": True} if follows else None
        if "eve" in new or "eve" in have:
            return have | new if _NAMES.isdisjoint(have) or "eve" in have else None
        both = have.keys() | new.keys()
        named = _NAMES & both
        if "unit" in both and not named <= _WITHIN.get(have.get("unit") or new["unit"], set()):
            return None
        if any(len(rivals & both) > 1 for rivals in _RIVALS):
            return None
        unit = have.get("unit") or new.get("unit")
        if "hour" in both and (named or unit) and not ({"day", "weekday", "holiday"} & both or unit == "day"):
            return None
        if "day" in have and "step" in new and unit is None:
            return None
        if (have.keys() & new.keys()) - {"mod", "anaphoric", "every"}:
            return None
        return new | have

    def _after_length(self, new: Fields) -> Fields | None:
        have = self.fields
        amount, unit = have["length"][-1]
        if "length" in new:  # "1 hour 30 minutes"
            smaller = new["length"][0][1]
            descends = unit in _SIZES and smaller in _SIZES[: _SIZES.index(unit)]
            counted = amount is not None and new["length"][0][0] is not None and self._is_counted()
            return have | {"length": have["length"] + new["length"]} if descends and counted and len(new) == 1 else None
        if "direction" in new:  # "3 days ago", "3 days before Easter"
            return have | new | {"tentative": None} if "step" not in have and "every" not in have else None
        if "every" in have or ("direction" in have and new.keys() <= {"part", "hour", "minute", "meridiem"}):
            return have | new if unit not in CLOCK_UNITS and have.keys().isdisjoint(new) else None
        if amount == 1 and not self._is_counted() and unit not in CLOCK_UNITS and (_NAMES | {"unit"}) & new.keys():
            return (
                {key: value for key, value in have.items() if key != "length"} | new | {"grain": unit}
            )  # "the week of 4 May"
        return None

    def _last_of(self, new: Fields) -> Fields | None:
        """Read "the last week of May" and "the last Friday of the year", where "last" does not step back."""
        have, first = self.fields, self.atoms[0]
        container = ({"month", "year"} & new.keys() or new.get("unit") in ("month", "year")) and "day" not in new
        what = have.get("weekday") or have.get("unit") or (have.get("weekend") and "weekend")
        what = what or (not self._is_counted() and "length" in have and have["length"][0][1])
        if (first.kind == "recent" or first[:2] == ("step", -1)) and container and what and what != "year":
            return new | {"nth": (-1, what)}
        return None

    def _is_counted(self) -> bool:
        return any(atom.kind in _AMOUNTS or atom.value == "a" for atom in self.atoms)

    def finish(self, article: str | None) -> Expression:
        """Settle what depends on the whole expression. `article` is the kind of word that makes it definite."""
        definite = article is not None
        fields = dict(self.fields)
        length = fields.get("length")
        offset = length and not fields.get("every") and "step" not in fields
        if not offset or (fields.get("tentative") and (definite or not self._is_counted())):
            fields.update(direction=None, tentative=None)
        if length and self._is_current_unit(fields, article == "the"):  # "im Jahr" is "a year"
            fields.update(length=None, unit=length[0][1], step=fields.get("step", 0))
        if fields.get("grain") == "year" and "nth" in fields and "year" not in fields:
            fields.update(unit="year", step=0)
        if "nth" in fields and (_NAMES | {"unit"}) & fields.keys() == {"nth"}:  # "the first day", of who knows what
            what = fields.pop("nth")[1]
            fields |= {"weekday": what} if isinstance(what, int) else {"length": ((1, what),)}
        if fields.get("rank") and definite and fields["number"] <= 31 and self.atoms[-1].digits:
            fields.update(day=fields["number"], number=None, rank=None)
        if fields.get("mod") not in (*PARTS, "APPROX", None) and length is None:
            fields["mod"] = "APPROX"
        return Expression(**fields)

    def _is_current_unit(self, fields: Fields, definite: bool) -> bool:
        """Whether this is a date, as "the end of the month" is, and not a length like "the whole month"."""
        (amount, unit), *others = fields["length"]
        if others or amount != 1 or unit in CLOCK_UNITS or any(map(fields.get, ("direction", "every", "step"))):
            return False
        return not self._is_counted() and (definite or fields.get("mod") in PARTS or "anaphoric" in fields)
