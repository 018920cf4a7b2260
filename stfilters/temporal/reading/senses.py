"""What an atom means among its neighbours: "1/2" is a date or a half, and "0:09" a time of day or a delay."""

from fractions import Fraction

from stfilters.temporal.reading.vocabulary import FRACTIONS, Atom

_SILENT = frozenset({"the", "of", "more", "comma", "joint", "unknown", "street", "place"})
_UNITS = ("unit", "units")
_STEPPED = frozenset({"number", "few", "unit", "units", "weekday", "season"})
_STEPS = {"PAST_REF": ("recent", None), "PRESENT_REF": ("step", 0), "FUTURE_REF": ("step", 1)}
_NOTHING = Atom("", None, 0, 0)
# Few things are announced for the small hours, so a lower number is rather a length. Set by judgement.
FIRST_WAKING_HOUR = 6


def significant(atoms: list[Atom], month_first: bool) -> list[Atom]:
    """The atoms that rules look at, each in the sense that it has here, and with the day first in a date's figures."""
    kept: list[Atom] = []
    last = _NOTHING
    for at, atom in enumerate(atoms):
        kind = atom.kind
        if kind in _SILENT:
            if (last.kind, kind) in (("step", "the"), ("a", "unknown")) and atom.start > last.start:
                kept.pop()  # "following the quake", "a new day"
                last = _NOTHING
            continue
        if last.kind == "step" and kind == "a" and atom.start > last.start:
            kept.pop()
        elif kind == "figures":
            atom = _figures(atom, atoms[at + 1 : at + 4], month_first)
        elif kind == "clock" and (length := _elapsed(atoms, at)):
            *first, atom = length
            kept += first
        elif kind == "oclock" and atom.value == "hour" and _counts_hours(atoms, at):
            atom = atom._replace(kind="units", weak=True)
        elif kind == "to" and _is_inside_date(atom, last, atoms[at + 1 : at + 2]):
            continue
        elif last.kind == "ref" and last.weak and kind in _STEPPED:
            kept[-1] = Atom(*_STEPS[last.value], last.start, last.end)  # "the past", but "the past week"
        elif last.kind in ("number", "ordinal") and _is_parted(last, atoms[at - 1], atom):
            kept.append(Atom("gap", None, last.end, atom.start))
        elif kind == "number" and last.kind in ("weekday", "oclock") and _opens_a_clause(atoms, at):
            continue
        elif kind in _UNITS and atom.weak and atom.value in ("day", "week") and _is_hour_or_day(kept):
            continue  # "um 8 wo"
        elif kind == "day" and last[:2] == ("unit", "day") and at > 1 and atoms[at - 2].kind == "more":
            atom = atom._replace(start=kept.pop().start)  # "the whole day tomorrow"
        kept.append(last := atom)
    return kept


def _is_hour_or_day(kept: list[Atom]) -> bool:
    return [atom.kind for atom in kept[-2:]] in (["at", "number"], ["month", "number"])


def _is_parted(number: Atom, between: Atom, following: Atom) -> bool:
    """Whether the number does not count what follows: "Nov. 3, the day before", "May 31, June 5"."""
    parting = ("the", "comma") if following.kind in _UNITS else ("comma",) if following.kind == "month" else ()
    return between.kind in parting and between.start >= number.end


def _opens_a_clause(atoms: list[Atom], at: int) -> bool:
    """Whether this number is the last word of time, behind a comma: "on Monday, 5 cars crashed"."""
    return atoms[at - 1].kind == "comma" and at == len(atoms) - 1


def _figures(atom: Atom, following: list[Atom], month_first: bool) -> Atom:
    if atom.digits in FRACTIONS:
        noun = next((other for other in following if other.kind not in ("a", "of")), _NOTHING)
        if noun.kind in _UNITS or noun[:2] == ("oclock", "hour"):
            return atom._replace(kind="fraction", value=float(Fraction(atom.digits)))
    first, second, *year = atom.value
    if first <= 12 and (second > 12 or (month_first and "." not in atom.digits)):
        return atom._replace(value=(second, first, *year))
    return atom


def _is_inside_date(slash: Atom, before: Atom, following: list[Atom]) -> bool:
    """As in "23/Sep/2020"."""
    if not following or (before.end, following[0].start) != (slash.start, slash.start + 1):
        return False
    return {before.kind, following[0].kind} == {"number", "month"}


def _lead(atoms: list[Atom], at: int) -> Atom:
    """The word that governs the amount at this place: the "delay" of "a delay of about 2 h"."""
    before = [atom for atom in atoms[max(0, at - 3) : at] if atom.value != "APPROX" or atom.kind == "at"]
    if len(before) > 1 and before[-2].kind == "lasting" and before[-1].kind in ("of", "link", "since"):
        return before[-2]
    return before[-1] if before else _NOTHING


def _elapsed(atoms: list[Atom], at: int) -> list[Atom]:
    """The amounts and units of a length that is written like a time of day: "0:09:00 late"."""
    clock, lead = atoms[at], _lead(atoms, at)
    is_followed = at + 1 < len(atoms) and atoms[at + 1].kind == "lasting" and not atoms[at + 1].weak
    is_led = lead.kind == "lasting" and not lead.weak
    if not clock.digits or not (is_led or (is_followed and lead.kind not in ("at", "since", "until"))):
        return []
    amounts = [int(figure) for figure in clock.value.split(":")]
    if amounts[0] >= FIRST_WAKING_HOUR or max(amounts) >= 60:
        return []
    return [
        Atom(kind, value, clock.start, clock.end)
        for amount, unit in zip(amounts, ("hour", "minute", "second"), strict=False)
        for kind, value in (("number", amount), ("units", unit))
        if amount
    ]


def _counts_hours(atoms: list[Atom], at: int) -> bool:
    """Whether a word that stands for both "o'clock" and "hours" is the latter: "в 2 ч.", but "преди 2 ч."."""
    amount, lead = atoms[max(0, at - 1)], _lead(atoms, max(0, at - 1))
    if amount.kind != "number":
        return amount.kind == "fraction" or amount.digits in FRACTIONS
    if len(amount.digits) > 3 or amount.digits.startswith("0") or lead.kind == "at":  # "18.30", "1830", "06"
        return False
    behind = [atom for atom in atoms[at + 1 : at + 4] if atom.kind != "and"]
    kinds = [atom.kind for atom in behind]
    if amount.value > 24 or amount.value % 1 or kinds[:1] in (["ago"], ["then"], ["lasting"]):
        return True
    if lead.kind in ("before", "more", "lasting", "every", "mod", "recent", "step"):
        return True
    if amount.value >= FIRST_WAKING_HOUR or "until" in kinds or "part" in kinds:
        return False
    has_minutes = kinds[:2] == ["number", "units"] and lead.kind != "until"
    return has_minutes or lead.kind in ("in", "since") or lead[:2] == ("link", None)
