"""How near a slot's value is to the gold one (Diamonds section 4).

The scorer gives credit by it, and distant supervision labels mentions by it (section 5).
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from stfilters.places.geodesy import distance_km
from stfilters.scoring.names import Locator, bare_name, locator
from stfilters.text.forms import fold

# Days for a date, seconds for a time or a duration, kilometres for a place.
_TOLERANCES = {"date": 1, "time": 300, "duration": 10, "country": 500, "region": 50, "city": 10}
PLACE_KINDS = ("country", "region", "city")

DAY = 86_400
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_AMOUNT = r"(\d+(?:\.\d+)?)"
_CLOCK = re.compile(r"(?:[\d-]{10}[T ]|T)?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:Z|\+00:?00)?")
_DURATION = re.compile(rf"PT(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?")


class SlotType(NamedTuple):
    """One of `KINDS`, and how far off a value may be, if not as far as the paper allows."""

    kind: str
    tolerance: float | None = None

    @property
    def allowance(self) -> float:
        return _TOLERANCES[self.kind] if self.tolerance is None else self.tolerance


_TEXT = SlotType("text")


def equivalent(slot_type: SlotType, predicted: Any, gold: Any, locate: Locator | None = None) -> bool:
    """Whether the two are one value (section 2.3): 7 and "7.0", "#Chile" and "Chile", "Burma" and "Myanmar"."""
    if canonical(slot_type, predicted) == canonical(slot_type, gold):
        return True
    if slot_type.kind not in PLACE_KINDS or not locate:
        return False
    here = locate(str(predicted), slot_type.kind)
    return here is not None and here == locate(str(gold), slot_type.kind)


def similarity(slot_type: SlotType, predicted: Any, gold: Any, locate: Locator | None = None) -> float:
    """From 0 to 1: graded for numbers (equation 1), and all or nothing for the other kinds."""
    kind = slot_type.kind
    x, g = canonical(slot_type, predicted), canonical(slot_type, gold)
    if x == g:
        return 1.0
    if kind in PLACE_KINDS and locate:
        here, there = locate(str(predicted), kind), locate(str(gold), kind)
        gap = distance_km(*here, *there) if here and there else math.inf
    elif isinstance(x, str) or isinstance(g, str) or kind == "boolean":
        return 0.0
    elif kind == "number":
        # The paper divides by g, which fails south of the equator and at zero.
        return max(1 - abs(x - g) / abs(g), 0.0) if g else 0.0
    else:
        gap = min((x - g) % DAY, (g - x) % DAY) if kind == "time" else abs(x - g)
    return float(gap <= slot_type.allowance)


def event_locator(values: Mapping[str, Sequence[Any]], slot_types: Mapping[str, SlotType]) -> Locator:
    """A locator for the event with these gold values, whose country and coordinates tell namesakes apart."""
    countries = [found[0] for slot, found in values.items() if slot_types.get(slot, _TEXT).kind == "country"]
    lat, lon = (canonical(SlotType("number"), values.get(slot, [""])[0]) for slot in ("latitude", "longitude"))
    country = values.get("country", countries or [""])[0]
    return locator(str(country), None if isinstance(lat, str) or isinstance(lon, str) else (lat, lon))


def canonical(slot_type: SlotType, value: Any) -> float | str:
    """A quantity in its kind's unit. A name, or what cannot be read as the kind, is reduced to its letters."""
    try:
        return _READERS[slot_type.kind](str(value).strip())
    except ValueError:
        return _name(str(value))


def guess_type(value: Any) -> SlotType:
    """The type of a slot that no schema describes, from one of its gold values."""
    if isinstance(value, int | float):
        return SlotType("boolean" if isinstance(value, bool) else "number")
    candidates = [SlotType("date"), SlotType("time")] if re.search("[-:]", str(value)) else []
    return next((c for c in candidates if not isinstance(canonical(c, value), str)), _TEXT)


def _name(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _place_name(kind: str, text: str) -> str:
    return bare_name(text, kind).replace(" ", "")


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise ValueError(text)
    return _TRUTH[text.lower()]


def _days(text: str) -> float:
    return date.fromisoformat(text[:10]).toordinal()


def _seconds(pattern: re.Pattern[str], text: str) -> float:
    if not (match := pattern.fullmatch(text)):
        raise ValueError(text)
    hours, minutes, seconds = map(float, match.groups(default="0"))
    return hours * 3600 + minutes * 60 + seconds


_READERS: dict[str, Callable[[str], float | str]] = {
    "number": _number,
    "boolean": _truth,
    "date": _days,
    "time": lambda text: _seconds(_CLOCK, text),
    "duration": lambda text: _seconds(_DURATION, text) if text.startswith("P") else _number(text),
    **{kind: partial(_place_name, kind) for kind in PLACE_KINDS},
    "text": _name,
}
KINDS = tuple(_READERS)
