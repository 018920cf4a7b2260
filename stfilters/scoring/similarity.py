"""How near a slot's value is to the gold one (Diamonds section 4), be it a number, a time or the name of a place.

The scorer gives credit by it, and distant supervision labels mentions by it (section 5).
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from stfilters import packs
from stfilters.places.gazetteer import Place, open_gazetteer
from stfilters.places.geometry import distance_km
from stfilters.text.forms import fold

Point = tuple[float, float]  # latitude, longitude
# Finds a place by its name and its slot's type: country, region or city.
Locator = Callable[[str, str], Point | None]

# The slot type that each of the gazetteer's kinds fills. Seas, continents and buildings fill none.
PLACE_TYPES = {"country": "country", "city": "city", "district": "city"}
PLACE_TYPES |= dict.fromkeys(("admin1", "admin2", "region", "island"), "region")

# The paper's: days for a date, seconds for a time or a duration, kilometres for a place.
_TOLERANCES = {"date": 1, "time": 300, "duration": 10, "country": 500, "region": 50, "city": 10}
PLACE_KINDS = ("country", "region", "city")

DAY = 86_400
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_WORD = re.compile(r"[^\W_]+")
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
    return _locator(str(country), None if isinstance(lat, str) or isinstance(lon, str) else (lat, lon))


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
    return _bare_name(text, kind).replace(" ", "")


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


# The places that a template's names stand for.


@lru_cache(maxsize=20_000)
def _bare_name(name: str, kind: str) -> str:
    """The name's words, without case, accents, or a word such as "State" that only tells what kind of place it is."""
    words = _WORD.findall(fold(name))
    return " ".join([word for word in words if word not in _division_words(kind)] or words)


@cache
def _division_words(kind: str) -> frozenset[str]:
    rows = [row for lang in packs.languages() for row in packs.rows(lang, "events/divisions.tsv")]
    return frozenset(fold(word) for slot_type, words in rows if slot_type == kind for word in words.split())


@lru_cache(maxsize=20_000)
def namesakes(name: str, kind: str) -> list[Place]:
    """The places of this name, most prominent first."""
    gazetteer = open_gazetteer()
    if kind == "country" and (country := country_by_code(name)):
        return [country]
    return gazetteer.lookup(name.lstrip("#")) or gazetteer.lookup(_bare_name(name, kind))


def country_by_code(text: str) -> Place | None:
    """The country, if this is its ISO code of two capitals."""
    return open_gazetteer().country(text) if len(text) == 2 and text.isascii() and text.isupper() else None


def _locator(country: str | None = None, near: Point | None = None) -> Locator:
    """Finds names as they are meant in one event: in its country, of the slot's type, and nearest to its point."""

    @cache
    def locate(name: str, kind: str) -> Point | None:
        places = namesakes(name, kind)
        if kind != "country" and country:
            codes = [place.country for place in namesakes(country, "country") if place.kind == "country"][:1]
            places = [place for place in places if place.country in codes] or places
        places = [place for place in places if PLACE_TYPES.get(place.kind) == kind] or places
        points = [(place.lat, place.lon) for place in places]
        if near and kind != "country":
            return min(points, key=lambda point: distance_km(point[0], point[1], near[0], near[1]), default=None)
        return points[0] if points else None

    return locate
