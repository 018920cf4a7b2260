"""A knowledge base: the known values of past events, from JSON lines or from a table with a column for each slot."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import isclose
from typing import Any

from stfilters.errors import BadRecord, StfiltersError
from stfilters.events import moments
from stfilters.events.schema import Schema, Slot
from stfilters.records import Record, event_id_of
from stfilters.scoring.similarity import DAY, PLACE_KINDS, canonical
from stfilters.timestamps import read_date, read_timestamp

# An event's values by slot, in a list even where the slot takes one.
Facts = dict[str, list[Any]]

_EXAMPLES = {"date": "2020-01-31", "time": "18:05:00", "duration": "40 (seconds)", "number": "6.1", "boolean": "true"}
_UNKNOWN = frozenset({"", "-", "?", "n/a", "#n/a", "na", "nan", "null", "none"})
_TRUTH = dict.fromkeys(("true", "yes", "y", "t", "1", "x"), True) | dict.fromkeys(("false", "no", "n", "f", "0"), False)
# Numbers: spaces and apostrophes between digits; a comma that cannot part thousands; and for each mark, one that can.
_SPACING = re.compile(r"[\s'’]")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(?:\d\d?|\d{4,})")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^{mark}\d]\d+)?") for mark in ".,"}


def _is_table(lines: Sequence[Record], schema: Schema) -> bool:
    """Whether these are rows with an `event_id` and slots of the schema as their columns."""
    columns = lines[0].keys() if lines else set()
    return "event_id" in columns and not {"slots", "text"} & columns and not schema.slots.keys().isdisjoint(columns)


def read_facts(lines: Iterable[Record], schema: Schema, date_order: str | None = None) -> dict[str, Facts]:
    """The facts of each event, by its id. Slots that the schema lacks are left out."""
    lines = list(lines)
    tabular = _is_table(lines, schema)
    given = lines if tabular else [line.get("slots") for line in lines]
    cells = _Cells([slots for slots in given if isinstance(slots, dict)], schema, date_order)
    events: dict[str, Facts] = {}
    for number, (line, slots) in enumerate(zip(lines, given, strict=True), 1):
        if (event_id := event_id_of(line)) is None or not isinstance(slots, dict):
            shape = f'{{"event_id": "e1", "slots": {{...}}}}, or as a table with event_id and slots of {schema.name}'
            raise StfiltersError(f"knowledge base, entry {number}: no event_id or no slots; write it as {shape}")
        if event_id in events:
            raise StfiltersError(f"knowledge base, entry {number}: event {event_id} is listed twice; keep one")
        try:
            facts = {name: cells.values(slot, slots.get(name)) for name, slot in schema.slots.items()}
        except BadRecord as error:
            raise StfiltersError(f"knowledge base, event {event_id}: {error}") from None
        events[event_id] = {name: values for name, values in facts.items() if values}
    if tabular and _ends_in_totals(list(events.values())):
        events.popitem()
    return events


def _ends_in_totals(rows: list[Facts]) -> bool:
    """Whether the last row holds nothing but the sums of the rows above, as in many a spreadsheet."""
    columns = [[value for row in rows for value in row.get(slot, ())] for slot in rows[-1]]
    return (
        len(rows) > 2
        and bool(columns)
        and all(
            all(isinstance(value, int | float) for value in column)
            and isclose(sum(column), 2 * column[-1], rel_tol=1e-3)
            for column in columns
        )
    )


def as_templates(events: Mapping[str, Facts]) -> list[Record]:
    """Facts in the shape that the scorer takes as gold."""
    return [{"event_id": event_id, "slots": facts} for event_id, facts in events.items()]


def as_gold(lines: list[Record], schemas: Iterable[Schema], date_order: str | None = None) -> list[Record]:
    """A table of events as templates, read by the schema that has most of its columns. Other gold stays as it is."""
    tables = [schema for schema in schemas if _is_table(lines, schema)]
    schema = max(tables, key=lambda schema: len(schema.slots.keys() & lines[0].keys()), default=None)
    return as_templates(read_facts(lines, schema, date_order)) if schema else lines


class _Cells:
    """Reads values as people type them. The other cells of the file tell what a comma in a number means."""

    def __init__(self, rows: list[Record], schema: Schema, date_order: str | None) -> None:
        numbers = [row.get(name) for name, slot in schema.slots.items() if slot.type == "number" for row in rows]
        self._decimal_comma = any(isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell) for cell in numbers)
        self._date_order = date_order

    def values(self, slot: Slot, given: Any) -> list[Any]:
        if isinstance(given, str) and slot.multiple:
            separator = r"[;|]" if re.search(r"[;|]", given) or slot.type == "number" else ","
            given = [part.strip(" '\"") for part in re.split(separator, given.strip("[]"))]
        values = given if isinstance(given, list) else [given]
        return [self._value(slot, v) for v in values if v is not None and str(v).strip().lower() not in _UNKNOWN]

    def _value(self, slot: Slot, value: Any) -> Any:
        if slot.type in (*PLACE_KINDS, "text"):
            return str(value).strip()
        if isinstance(value, str):
            with suppress(KeyError):
                value = self._read(slot, value.strip())
        if isinstance(canonical(slot.slot_type, value), str):
            raise BadRecord(f'{slot.name} is "{value}", which is no {slot.type}; write it like {_EXAMPLES[slot.type]}')
        return value

    def _read(self, slot: Slot, text: str) -> Any:
        if slot.type == "boolean":
            return _TRUTH[text.lower()]
        if slot.type == "date":
            return read_date(text, self._date_order)
        if slot.type == "time":
            return _time_of_day(slot, text, self._date_order)
        is_iso_duration = text.startswith("P")
        return text if is_iso_duration else self._number(slot, text)

    def _number(self, slot: Slot, text: str) -> float | str:
        """The number, or else the text as it is. "1,234" has two readings, and is refused if nothing decides."""
        digits = _SPACING.sub("", text.removesuffix(slot.unit or "")).replace("−", "-")
        grouped = [digits.replace(mark, "") for mark, pattern in _GROUPED.items() if pattern.fullmatch(digits)]
        readings = []
        for spelling in (digits, *grouped):
            with suppress(ValueError):
                readings.append(float(spelling.replace(",", ".")))
        if len(readings) > 1:
            decimal, thousands = readings[:2]
            if slot.whole and slot.minimum <= thousands <= slot.maximum:
                readings = [thousands]
            elif not slot.minimum <= thousands <= slot.maximum or self._decimal_comma == ("," in digits):
                readings = [decimal]
            else:
                raise BadRecord(
                    f'{slot.name} is "{text}", which may be {decimal:g} or {thousands:.0f}; write one of these'
                )
        if not readings:
            return text
        return int(readings[0]) if readings[0].is_integer() else readings[0]


def _time_of_day(slot: Slot, text: str, date_order: str | None) -> str:
    """In UTC. The cell may hold a date too, and may name a zone."""
    if not isinstance(seconds := canonical(slot.slot_type, text), str):
        return moments.time_of(seconds) if seconds < DAY else ""
    if ":" in text:
        for stamp in (f"2000-01-02 {text}", text):  # Any date will do for a time that has none.
            with suppress(BadRecord):
                return moments.time_of(moments.seconds(read_timestamp(stamp, order=date_order)[0]))
    return text
