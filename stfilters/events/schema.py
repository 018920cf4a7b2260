"""Schemas: the slots of each kind of incident, read from TOML files, and how the kinds stand to each other."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.scoring.similarity import DAY, KINDS, PLACE_KINDS, SlotType

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

EVENT = "event"  # in a cue table, the key of the words for the incident itself
DEFAULT_SCHEMA = "earthquake"  # where one kind is needed, as for training
DEAD, INJURED = "dead", "injured"
FORMER_NAMES = {"plane-crash": {"fatalities": DEAD}}  # by kind: the slots that stored models know by another name

_SHIPPED = Path(__file__).parent / "schemas"
_COMMON = "common"  # the file, and the cue table, of the slots that every kind has
_SETTING = (*PLACE_KINDS, "date", "time")
_WINDOW_DAYS, _RADIUS_KM = 7, 300  # unless the file says otherwise
# The slot types that each way of deriving a value serves.
_DERIVATIONS = {
    "first posts": ["date"],
    "place": ["country", "region", "city"],
    "latitude": ["number"],
    "longitude": ["number"],
}
_SUM = re.compile(r"(\w+) ([-+]) (\w+)")  # another way, for a number: "passengers + crew"
# How often a cause must be named, beside its effect, to give the incident its kind. Tuned on crisis-stream train.
_CAUSE_SHARE = 0.3
# For each key: the type of its value, and how an error describes that.
_Expected = dict[str, tuple[Any, str]]
_NUMBER = (int | float, "a number")
_SWITCH = (bool, "true or false")
_TEXT = (str, "text")
_CUES = (dict, 'a list of patterns for each language, such as cues.en = ["_ dead"]')
_SCHEMA_KEYS: _Expected = {
    "name": _TEXT,
    "slots": (dict, "tables such as [slots.dead]"),
    "cues": _CUES,
    "window": _NUMBER,
    "radius": _NUMBER,
    "inherit": _SWITCH,
    "frequent": _SWITCH,
    "lasting": _SWITCH,
    "causes": (list, 'a list of kinds, such as ["flood"]'),
}
_SLOT_KEYS: _Expected = {
    "type": _TEXT,
    "multiple": _SWITCH,
    "tolerance": _NUMBER,
    "minimum": _NUMBER,
    "maximum": _NUMBER,
    "whole": _SWITCH,
    "unit": _TEXT,
    "trend": _TEXT,
    "derived": _TEXT,
    "distinguishes": _NUMBER,
    "headings": (list, 'a list of what its column may be called, such as ["Deaths"]'),
    "cues": _CUES,
}


@dataclass(frozen=True, eq=False)
class Slot:
    """One argument of an event. docs/schemas.md describes the fields."""

    name: str
    type: str
    multiple: bool = False
    tolerance: float | None = None
    minimum: float = float("-inf")
    maximum: float = float("inf")
    whole: bool = False
    unit: str | None = None
    trend: str | None = None
    derived: str | None = None
    distinguishes: float | None = None
    headings: list[str] = field(default_factory=list)
    cues: dict[str, list[str]] = field(default_factory=dict)

    @property
    def slot_type(self) -> SlotType:
        return SlotType(self.type, self.tolerance)

    @property
    def terms(self) -> dict[str, int]:
        """If it is derived from two other slots, their names and signs."""
        parts = _SUM.fullmatch(self.derived or "")
        return {parts[1]: 1, parts[3]: 1 if parts[2] == "+" else -1} if parts else {}

    def can_hold(self, number: float) -> bool:
        return self.minimum <= number <= self.maximum and (number % 1 == 0 or not self.whole)

    def steps(self, one: float, other: float) -> float:
        """How far apart two numbers are, where 1 is as far as two reports of one event can be."""
        return round(abs(one - other) / (self.distinguishes or 1e-9), 6)


@dataclass(frozen=True, eq=False)
class Schema:
    """The slots in their order of output. `source` is the parsed file, which a model keeps."""

    name: str
    slots: dict[str, Slot]
    cues: dict[str, list[str]]
    source: dict[str, Any]
    window: float  # seconds for which an event is talked about
    radius: float  # kilometres within which two places can belong to one event
    frequent: bool = False  # whether a large town may have several in a day
    lasting: bool = False  # whether it goes on for days, and spreads
    causes: tuple[str, ...] = ()  # the kinds that may be a part of it

    def single(self, kind: str) -> Slot | None:
        """The first slot of this type that takes one value, such as the event's own date."""
        return next((slot for slot in self.slots.values() if slot.type == kind and not slot.multiple), None)

    def is_main(self, slot: Slot) -> bool:
        """Whether it is the incident's own place, date or time. A second town, as where a bus came from, is not."""
        return slot.type in _SETTING and (slot is self.single(slot.type) or slot.derived == "place")

    @property
    def slot_types(self) -> dict[str, SlotType]:
        return {name: slot.slot_type for name, slot in self.slots.items()}


class Kinds:
    """The kinds that compete for posts: those that are shipped, and before them the user's `own`, if there is one."""

    def __init__(self, own: Schema | None = None) -> None:
        self.own = own
        shipped = {name: load_schema(name) for name in shipped_schemas()}
        self.schemas = {own.name: own} | shipped | {own.name: own} if own else shipped
        self.unknown = load_schema(_SHIPPED / f"{_COMMON}.toml")  # for an event whose posts do not tell its kind
        # One name is one slot in all kinds, so a post is read once. The user's meaning of a name wins.
        every = [*shipped.values(), *filter(None, [own])]
        self.slots = {name: slot for schema in every for name, slot in schema.slots.items()}
        for schema in shipped.values() if own else ():
            for name, slot in schema.slots.items():
                # The other kinds go on following their tolls, even if the user's slot of that name has no trend.
                if slot.trend and self.slots[name].type == slot.type and not self.slots[name].trend:
                    self.slots[name] = replace(self.slots[name], trend=slot.trend)
        # The user's further places, dates and times, which say nothing of where and when the incident was.
        self.secondary = {
            name
            for name, slot in (own.slots.items() if own else ())
            if own and slot.type in _SETTING and not slot.multiple and not own.is_main(slot)
        }
        self._related = {(schema.name, effect) for schema in self.schemas.values() for effect in schema.causes}
        self._related |= {(effect, cause) for cause, effect in self._related}
        self.related_to = cache(self._related_to)

    def _related_to(self, kinds: tuple[str, ...]) -> set[str]:
        return {*kinds, *(other for kind, other in self._related if kind in kinds)}

    def schema(self, kind: str | None) -> Schema:
        return self.schemas.get(kind or "", self.unknown)

    def are_related(self, one: str, other: str) -> bool:
        """Whether the two can be words for one incident, as "hurricane" and "flood" can."""
        return one == other or (one, other) in self._related

    def leading(self, counts: Mapping[str, float]) -> str | None:
        """The kind of an incident for which posts use these kinds' words so often. A cause goes before its effect."""
        if not counts:
            return None
        kind = max(counts, key=counts.__getitem__)
        effects = self.schema(kind).causes
        causes = [
            other
            for other, count in counts.items()
            if kind in self.schema(other).causes and other not in effects and count >= _CAUSE_SHARE * counts[kind]
        ]
        return max(causes, key=counts.__getitem__, default=kind)


@cache
def shipped_schemas() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml") if path.stem != _COMMON)


def load_schema(name_or_file: str | Path) -> Schema:
    """A shipped schema by its name, or the user's own from a file."""
    path = _SHIPPED / f"{name_or_file}.toml" if name_or_file in shipped_schemas() else Path(name_or_file)
    try:
        schema = parse_schema(_with_inherited(_renamed({"name": path.stem, **_read(path)})))
        _check_languages(schema)
        return schema
    except OSError as error:
        choices = f"give a TOML file, or one of: {', '.join(shipped_schemas())}"
        raise StfiltersError(f"cannot read the schema {path}: {error.strerror}; {choices}") from error
    except ValueError as error:
        raise StfiltersError(f"schema {path}: {error}") from error


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _renamed(source: dict[str, Any]) -> dict[str, Any]:
    """A user's copy of a shipped schema, and a model trained on it, may call a slot by its former name."""
    slots, former = source.get("slots"), FORMER_NAMES.get(str(source.get("name")))
    if not former or not isinstance(slots, dict) or not slots.keys().isdisjoint(former.values()):
        return source
    return source | {"slots": {former.get(name, name): fields for name, fields in slots.items()}}


def _with_inherited(source: dict[str, Any]) -> dict[str, Any]:
    """The file with the common slots written out, less those for which it has a slot of its own, such as `town`."""
    _check(source, _SCHEMA_KEYS, "top level")
    own = source.get("slots", {})
    if not source.get("inherit", True):
        return source
    roles = {_role(name, fields) for name, fields in own.items() if isinstance(fields, dict)}
    common = _read(_SHIPPED / f"{_COMMON}.toml")["slots"]
    slots = {name: fields for name, fields in common.items() if name in own or _role(name, fields) not in roles}
    for name, fields in own.items():
        is_amended = name in slots and isinstance(fields, dict) and fields.get("type") in (None, slots[name]["type"])
        slots[name] = slots[name] | fields if is_amended else fields
    return source | {"slots": slots}


def _role(name: str, fields: dict[str, Any]) -> str:
    is_own = fields.get("type") in ("date", *PLACE_KINDS) and not fields.get("multiple")
    return str(fields["type"] if is_own else fields.get("derived", name.lower()))


def given_or_shipped(name_or_file: str | Path | None) -> list[Schema]:
    """The schemas to choose from for some templates: the one that the user names, or else all that are shipped."""
    return [load_schema(name) for name in ([name_or_file] if name_or_file else shipped_schemas())]


def parse_schema(source: dict[str, Any]) -> Schema:
    """Check a parsed file. Raises ValueError for what is wrong in it."""
    _check(source := _renamed(source), _SCHEMA_KEYS, "top level")
    if not source.get("slots"):
        raise ValueError('no slots; declare one as [slots.dead] with type = "number"')
    slots = {name: _slot(name, fields) for name, fields in source["slots"].items()}
    for slot in slots.values():
        for term in slot.terms:
            if term not in slots or slots[term].type != "number" or slots[term].multiple:
                raise ValueError(f"slot {slot.name}: derived names {term}, which is no slot with one number")
    window, radius = source.get("window", _WINDOW_DAYS), source.get("radius", _RADIUS_KM)
    if not (0 < window < 36_500 and radius > 0):
        raise ValueError("window (in days) and radius (in kilometres) must be more than 0")
    traits = source.get("frequent", False), source.get("lasting", False), tuple(source.get("causes", ()))
    return Schema(source["name"], slots, _by_language(source.get("cues", {})), source, window * DAY, radius, *traits)


def _slot(name: str, fields: Any) -> Slot:
    if name == EVENT or not name.isidentifier():
        rule = f'use letters, digits and "_" in a name, and not {EVENT}'
        raise ValueError(f'slot "{name}": {rule}; a table may still have spaces where the name has "_"')
    if not isinstance(fields, dict):
        raise ValueError(f"slot {name}: write it as a table, [slots.{name}]")
    _check(fields, _SLOT_KEYS, f"slot {name}")
    if fields.get("type") not in KINDS:
        raise ValueError(f"slot {name}: set type to one of {', '.join(KINDS)}")
    slot = replace(Slot(name, **fields), cues=_by_language(fields.get("cues", {})))
    if slot.type != "number" and (slot.trend or slot.distinguishes is not None):
        raise ValueError(f"slot {name}: only a number can have trend or distinguishes")
    if name == DEAD and slot.type != "number":
        raise ValueError(f"slot {name}: in every kind this is a number; give your slot another name")
    if slot.trend not in (None, "rising", "varying", "peak"):
        raise ValueError(f'slot {name}: trend is "rising", "varying" or "peak"')
    served = ["number"] if slot.terms else _DERIVATIONS.get(slot.derived or "", [])
    if slot.derived and (slot.multiple or slot.type not in served):
        choices = "; ".join(f'"{way}" for a {" or ".join(types)}' for way, types in _DERIVATIONS.items())
        raise ValueError(f'slot {name}: derived needs a slot with one value, and is {choices}; or a sum, "a + b"')
    return slot


def _by_language(cues: dict[str, list[str]]) -> dict[str, list[str]]:
    """The patterns under the code that a post's `lang` has, which is "de" for "DE" and "de-AT" too."""
    merged: dict[str, list[str]] = {}
    for tag, patterns in cues.items():
        merged.setdefault(re.split("[-_]", tag.strip().lower())[0], []).extend(patterns)
    return merged


def _check_languages(schema: Schema) -> None:
    """No part of parsing, since a trained model must open whatever its schema's cues are filed under."""
    codes = packs.languages()
    aliases = {alias for code in codes for alias in (packs.setting(code, "aliases") or "").lower().split()}
    for tag in [*schema.cues, *(tag for slot in schema.slots.values() for tag in slot.cues)]:
        if tag not in codes and (tag in aliases or not re.fullmatch("[a-z]{2,3}", tag)):
            raise ValueError(f"cues.{tag}: no post has this language; use a code such as {', '.join(codes)}")


def _check(table: dict[str, Any], expected: _Expected, where: str) -> None:
    for key, value in table.items():
        if key not in expected:
            raise ValueError(
                f"{where}: unknown key {key}; try {' or '.join(get_close_matches(key, expected) or expected)}"
            )
        kind, description = expected[key]
        lists = value.values() if key == "cues" and isinstance(value, dict) else [value] if kind is list else []
        if not isinstance(value, kind) or not all(map(_is_texts, lists)):
            raise ValueError(f"{where}: {key} must be {description}")


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)
