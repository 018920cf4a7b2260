"""Numbers in digits and in words, and the dates and times of day that are written in digits alone."""

import re
from fractions import Fraction

from stfilters.temporal.atoms import Atom

NUMERAL = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?![\d:])"
    r"|\d\d?/\d\d?/\d\d(?:\d\d)?(?!\d)|\d\d?\.\d\d?\.\d\d(?:\d\d)?(?!\d)|\d\d?-\d\d?-\d\d(?:\d\d)?(?![\d:])"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?!\d)"
    r"|\d\d?/\d\d?(?![\d:])"
    r"|\d+(?:\.\d+|,\d{3}(?!\d)|,\d\d?(?![\d.:]))*"
)
_PARTS_OF_NUMBERS = frozenset({"number", "ordinal", "scale", "th", "fraction", "figures"})
_SEPARATOR = re.compile(r"[-/.]")
_GROUPED = {False: re.compile(r"\d{1,3}(?:,\d{3})+"), True: re.compile(r"\d{1,3}(?:\.\d{3})+")}
_PLAIN = re.compile(r"\d{1,12}(?:[.,]\d{1,12})?")
# What comes before the two digits of a short year: "'99", "19-Nov-12", "Nov-02-90".
_BEFORE_SHORT_YEAR = re.compile(r"(?:(?<!\w)['’‘]|\d[-/][^\W\d]{3,9}[-/]|[^\W\d]{3}-\d\d?-)$")
_OFFSET = re.compile(r"( ?\+ ?|[-−]| [-−](?=\d{4}))(\d\d?)(?::?([0-5]\d))?(?![\d:])")


def read_numeral(phrase: str, start: int, end: int, decimal_comma: bool) -> list[Atom]:
    """The atom for a run of digits and separators: a number, a clock time, or the figures of a date."""
    text = phrase[start:end]
    if ":" in text:
        return [Atom("clock", text.partition(".")[0], start, end, text)]
    if _GROUPED[decimal_comma].fullmatch(text):
        return [Atom("number", int(re.sub("[.,]", "", text[:20])), start, end, text)]
    if _PLAIN.fullmatch(text):
        if not text.isdecimal():
            return [Atom("number", float(text.replace(",", ".")), start, end, text)]
        short_year = len(text) == 2 and _BEFORE_SHORT_YEAR.search(phrase, max(0, start - 12), start)
        return [Atom("year" if short_year else "number", int(text), start, end, text)]
    figures = _SEPARATOR.split(text)
    if len(figures) in (2, 3) and all(figure.isdecimal() and len(figure) in (1, 2, 4) for figure in figures):
        return [Atom("figures", tuple(map(int, figures)), start, end, text)]
    return [Atom("unknown", None, start, end, text)]


def join_numbers(atoms: list[Atom], phrase: str, dotted_ordinals: bool) -> list[Atom]:
    """Merge the atoms that make up one number, ordinal or UTC offset."""
    joined: list[Atom] = []
    for atom in atoms:
        if joined and joined[-1].digits and atom.start < joined[-1].end:
            continue  # already taken in, as an ordinal's stop or an offset's digits
        if atom.kind in ("zone", "clock") and (offset := _offset_behind(atom, phrase)):
            joined += [atom, offset] if atom.kind == "clock" else [offset._replace(start=atom.start)]
            continue
        if dotted_ordinals and atom.kind == "number" and phrase[atom.end : atom.end + 1] == ".":
            atom = _dotted(atom)
        while joined and atom.kind in _PARTS_OF_NUMBERS and (merged := _merge(joined, atom)):
            atom = merged
        joined.append(atom._replace(kind="number") if atom.kind == "scale" else atom)
    return joined


def _offset_behind(atom: Atom, phrase: str) -> Atom | None:
    """The "+2" of "UTC+2", or the "+02:00" of "14:30:00+02:00"."""
    match = _OFFSET.match(phrase, atom.end)
    if not match or int(match[2]) > 14:
        return None
    if atom.value != "UTC" and not (atom.digits.count(":") == 2 and match[3]):
        return None
    sign = "+" if "+" in match[1] else "-"
    return Atom("zone", f"{sign}{int(match[2]):02}:{match[3] or '00'}", atom.end, match.end(), match[0])


def _dotted(number: Atom) -> Atom:
    """With its stop, "27." is an ordinal, and "27.3." a day with its month."""
    if number.digits.isdecimal() and len(number.digits) <= 2:
        return number._replace(kind="ordinal", end=number.end + 1)
    if re.fullmatch(r"\d\d?\.(?:0?[1-9]|1[012])", number.digits):
        figures = tuple(map(int, number.digits.split(".")))
        return number._replace(kind="figures", value=figures, end=number.end + 1)
    return number


def _merge(joined: list[Atom], atom: Atom) -> Atom | None:
    """Take the end off `joined` and return it merged with `atom`, if the two are one number."""
    linked = joined[-1].kind == "and"
    article = linked or joined[-1].kind == "a"
    taken = 1 + linked
    if atom.kind == "fraction" and article and [a.kind for a in joined[-2:]] == ["and", "a"]:
        taken = 3
    if len(joined) < taken or (left := joined[-taken]).kind not in ("number", "a"):
        return None
    kind, value = atom.kind, _combined(left, atom, linked)
    if value is None:
        return None
    del joined[-taken:]
    kind = "ordinal" if kind in ("th", "ordinal") else "number"
    return Atom(kind, value, left.start, atom.end, left.digits if atom.kind == "th" else "")


def _combined(left: Atom, right: Atom, linked: bool) -> float | None:
    """The number that the two make, if any. `linked` says that "and" stands between them."""
    a: float = 1 if left.kind == "a" else left.value
    b: float = right.value
    if right.kind == "scale":
        # In "two thousand three hundred", only the three is multiplied.
        return None if linked else a - a % b + (a % b or 1) * b if a > b else round(a * b)
    if left.kind == "a" and not (linked and right.kind == "fraction"):
        return None
    if right.kind == "th":
        return a if isinstance(a, int) and not linked and left.end >= right.start - 1 else None
    if right.kind == "fraction":
        return a + b if linked or left.digits or left.start == right.start else None
    if right.kind == "figures" and right.digits in ("1/2", "1/4", "3/4") and left.digits.isdecimal():
        return a + float(Fraction(right.digits))
    if right.kind not in ("number", "ordinal") or left.digits or right.digits or not b:
        return None
    if a >= 20 and b < (10 if a % 100 else 100 if a % 1000 else 1000) and a % 10 == 0:  # "twenty-one"
        return a + b
    if linked and left.start == right.start and a % 100 < 10 and 20 <= b <= 90:  # "einundzwanzig"
        return a + b
    return None
