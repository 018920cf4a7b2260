"""A schema: the slots of one kind of event, read from a TOML file."""

import sys
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from stfilters.errors import StfiltersError
from stfilters.scoring.similarity import KINDS, SlotType

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# Cue tables list the words for the event itself as if they were one more slot's.
EVENT = "event"

_SHIPPED = Path(__file__).parent / "schemas"
_Expected = dict[str, tuple[Any, str]]
_NUMBER = (int | float, "a number")
_SWITCH = (bool, "true or false")
_TEXT = (str, "text")
_CUES = (dict, 'a list of patterns for each language, such as cues.en = ["_ dead"]')
_SCHEMA_KEYS: _Expected = {"name": _TEXT, "slots": (dict, "tables such as [slots.dead]"), "cues": _CUES}
_SLOT_KEYS: _Expected = {
    "type": _TEXT,
    "multiple": _SWITCH,
    "tolerance": _NUMBER,
    "minimum": _NUMBER,
    "maximum": _NUMBER,
    "whole": _SWITCH,
    "unit": _TEXT,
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
    cues: dict[str, list[str]] = field(default_factory=dict)

    @property
    def slot_type(self) -> SlotType:
        return SlotType(self.type, self.tolerance)


@dataclass(frozen=True, eq=False)
class Schema:
    """The slots in their order of output. `source` is the parsed file, which a model keeps."""

    name: str
    slots: dict[str, Slot]
    cues: dict[str, list[str]]
    source: dict[str, Any]

    @property
    def slot_types(self) -> dict[str, SlotType]:
        return {name: slot.slot_type for name, slot in self.slots.items()}


def shipped_schemas() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def load_schema(name_or_file: str | Path) -> Schema:
    """A shipped schema by its name, or the user's own from a file."""
    path = _SHIPPED / f"{name_or_file}.toml" if name_or_file in shipped_schemas() else Path(name_or_file)
    try:
        return parse_schema({"name": path.stem, **tomllib.loads(path.read_text(encoding="utf-8-sig"))})
    except OSError as error:
        choices = f"give a TOML file, or one of: {', '.join(shipped_schemas())}"
        raise StfiltersError(f"cannot read the schema {path}: {error.strerror}; {choices}") from error
    except ValueError as error:
        raise StfiltersError(f"schema {path}: {error}") from error


def parse_schema(source: dict[str, Any]) -> Schema:
    """Check a parsed file. Raises ValueError for what is wrong in it."""
    _check(source, _SCHEMA_KEYS, "top level")
    if not source.get("slots"):
        raise ValueError('no slots; declare one as [slots.dead] with type = "number"')
    slots = {name: _slot(name, fields) for name, fields in source["slots"].items()}
    return Schema(source["name"], slots, source.get("cues", {}), source)


def _slot(name: str, fields: Any) -> Slot:
    if name == EVENT or not name.isidentifier():
        raise ValueError(f'slot "{name}": use letters, digits and "_" in a name, and not "{EVENT}" alone')
    if not isinstance(fields, dict):
        raise ValueError(f"slot {name}: write it as a table, [slots.{name}]")
    _check(fields, _SLOT_KEYS, f"slot {name}")
    if fields.get("type") not in KINDS:
        raise ValueError(f"slot {name}: set type to one of {', '.join(KINDS)}")
    return Slot(name, **fields)


def _check(table: dict[str, Any], expected: _Expected, where: str) -> None:
    for key, value in table.items():
        if key not in expected:
            raise ValueError(
                f"{where}: unknown key {key}; try {' or '.join(get_close_matches(key, expected) or expected)}"
            )
        kind, description = expected[key]
        if not isinstance(value, kind) or (key == "cues" and not all(map(_is_patterns, value.values()))):
            raise ValueError(f"{where}: {key} must be {description}")


def _is_patterns(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(pattern, str) for pattern in value)
