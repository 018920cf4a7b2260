"""How near a slot's value is to the gold one (Diamonds section 4).

The scorer gives credit by it, and distant supervision labels mentions by it (section 5).
"""

import math
import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.text.forms import fold

Point = tuple[float, float]  # latitude, longitude
# Finds a place by its name and its kind: country, region or city.
Locator = Callable[[str, str], Point | None]

# Days for a date, seconds for a time or a duration, kilometres for a place.
TOLERANCES = {"date": 1, "time": 300, "duration": 10, "country": 500, "region": 50, "city": 10}
PLACE_KINDS = ("country", "region", "city")

_DAY = 86_400
_AMOUNT = r"(\d+(?:\.\d+)?)"
_CLOCK = re.compile(r"(?:[\d-]{10}[T ]|T)?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:Z|\+00:?00)?")
_DURATION = re.compile(rf"PT(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?")


class SlotType(NamedTuple):
    """One of `KINDS`, and how far off a value may be, if not as far as the paper allows."""

    kind: str
    tolerance: float | None = None


def equivalent(slot_type: SlotType, predicted: Any, gold: Any) -> bool:
    """Whether the two are one value, however it is spelled: 7 and "7.0", "#Chile" and "Chile"."""
    return bool(canonical(slot_type, predicted) == canonical(slot_type, gold))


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
        gap = min((x - g) % _DAY, (g - x) % _DAY) if kind == "time" else abs(x - g)
    return float(gap <= (TOLERANCES[kind] if slot_type.tolerance is None else slot_type.tolerance))


@lru_cache(maxsize=10_000)
def gazetteer_point(name: str, kind: str) -> Point | None:
    """A `Locator`: the most prominent place of this name, of the kind asked for if there is one."""
    gazetteer = open_gazetteer()
    places = gazetteer.lookup(name, "admin1" if kind == "region" else kind) or gazetteer.lookup(name)
    return (places[0].lat, places[0].lon) if places else None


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
    return next((c for c in candidates if not isinstance(canonical(c, value), str)), SlotType("text"))


def _name(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _days(text: str) -> float:
    return date.fromisoformat(text[:10]).toordinal()


def _seconds(pattern: re.Pattern[str], text: str) -> float:
    if not (match := pattern.fullmatch(text)):
        raise ValueError(text)
    hours, minutes, seconds = map(float, match.groups(default="0"))
    return hours * 3600 + minutes * 60 + seconds


_READERS: dict[str, Callable[[str], float | str]] = {
    "number": _number,
    "boolean": lambda text: ["false", "true", "0", "1", "no", "yes"].index(text.lower()) % 2,
    "date": _days,
    "time": lambda text: _seconds(_CLOCK, text),
    "duration": lambda text: _seconds(_DURATION, text) if text.startswith("P") else _number(text),
    **dict.fromkeys((*PLACE_KINDS, "text"), _name),
}
KINDS = tuple(_READERS)
