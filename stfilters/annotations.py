"""The check of the times and places that a record comes with, since a user's script may have been at them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.timestamps import is_canonical

# What a field has to be, unless it is null: in words, and as a test.
_Type = tuple[str, Callable[[Any], bool]]


def _degrees(most: int) -> _Type:
    return f"a number from -{most} to {most}", lambda value: type(value) in (int, float) and abs(value) <= most


_STRING: _Type = "a string", lambda value: type(value) is str
_NUMBER: _Type = "a number", lambda value: type(value) in (int, float)
_INTERVAL: _Type = (
    "a list of two times such as 2015-05-13T14:30:00Z",
    lambda value: type(value) is list and len(value) == 2 and all(map(is_canonical, value)),
)
_TIMEX = {"type": _STRING, "value": _STRING, "interval": _INTERVAL}
_PLACE = {
    **dict.fromkeys(("name", "kind", "country", "admin1", "timezone", "town"), _STRING),
    **dict.fromkeys(("geonames_id", "confidence", "radius_km"), _NUMBER),
    "lat": _degrees(90),
    "lon": _degrees(180),
}


def check_annotations(record: Record) -> None:
    """Raises `BadRecord` unless the fields of `tag-time` and `ground` that `events/` reads have their types."""
    for span in record.get("spans") or ():
        if span["label"] == "TIMEX":
            _refuse(_misfits(span, _TIMEX), span, "", "tag-time")
        if span.get("place") is not None:
            _refuse(_place_faults(span["place"]), span, "'s place", "ground")
    if record.get("location") is not None:
        _refuse(_place_faults(record["location"]), None, "location", "ground")


def _refuse(faults: Iterable[str], span: Record | None, part: str, step: str) -> None:
    for fault in faults:
        where = f"span {span['start']}-{span['end']}{part}" if span else part
        raise BadRecord(f"{where}: {fault}; correct it, or run {step} again")


def _misfits(fields: Record, types: Mapping[str, _Type]) -> Iterator[str]:
    for name, (wanted, fits) in types.items():
        if (value := fields.get(name)) is not None and not fits(value):
            yield f"{name} is {value!r:.60}, and not {wanted}"


def _place_faults(place: object) -> Iterator[str]:
    if type(place) is not dict:
        yield f"{place!r:.60} is not an object"
        return
    yield from _misfits(place, _PLACE)
    # A street or a stretch of road is known by its point alone.
    needed = ["lat", "lon"] if place.get("town") else []
    if place.get("relation") == "between":
        needed = ["lat", "lon", "radius_km"]
    yield from (f"{name} is missing" for name in needed if place.get(name) is None)
