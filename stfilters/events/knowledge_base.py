"""A knowledge base: the known values of past events, checked against a schema."""

from collections.abc import Iterable
from typing import Any

from stfilters.errors import StfiltersError
from stfilters.events.schema import Schema, Slot
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_KINDS, canonical

# An event's values by slot, in a list even where the slot takes one.
Facts = dict[str, list[Any]]

_EXAMPLES = {"date": "2020-01-31", "time": "18:05:00", "duration": "40 (seconds)", "number": "6.1", "boolean": "true"}


def read_facts(lines: Iterable[Record], schema: Schema) -> dict[str, Facts]:
    """The facts of each event, by its id. Slots that the schema lacks are left out."""
    events: dict[str, Facts] = {}
    for number, line in enumerate(lines, 1):
        event_id, slots = event_id_of(line), line.get("slots")
        if event_id is None or not isinstance(slots, dict):
            shape = '{"event_id": "e1", "slots": {"magnitude": 6.1}}'
            raise StfiltersError(f"knowledge base, entry {number}: no event_id or no slots; write each as {shape}")
        if event_id in events:
            raise StfiltersError(f"knowledge base, entry {number}: event {event_id} is listed twice; keep one")
        facts = {name: _values(event_id, slot, slots.get(name)) for name, slot in schema.slots.items()}
        events[event_id] = {name: values for name, values in facts.items() if values}
    return events


def event_id_of(record: Record) -> str | None:
    """The id of a post's or a template's event. A number and its digits name the same one."""
    event_id = record.get("event_id")
    return None if event_id is None else str(event_id).strip() or None


def _values(event_id: str, slot: Slot, given: Any) -> list[Any]:
    values = [value for value in (given if isinstance(given, list) else [given]) if value not in (None, "")]
    for value in values:
        if slot.type not in (*PLACE_KINDS, "text") and isinstance(canonical(slot.slot_type, value), str):
            problem = f'{slot.name} is "{value}", which is no {slot.type}'
            raise StfiltersError(f"knowledge base, event {event_id}: {problem}; write it like {_EXAMPLES[slot.type]}")
    return values
