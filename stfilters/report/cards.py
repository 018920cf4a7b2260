"""A card for each event: its slots, their units, and the first few posts behind each value."""

from collections.abc import Sequence

import orjson

from stfilters.events.schema import Schema, Slot
from stfilters.formats.rows import point, slot_rows
from stfilters.records import Record
from stfilters.report.store import Store

QUOTES_PER_SLOT = 3

_UNIT_OF_TYPE = {"time": "UTC", "duration": "s"}


def cards(store: Store, events: list[str], schemas: Sequence[Schema]) -> list[Record]:
    """An event that has posts but no template gets a card with null for its slots."""
    return [_card(store, event, schemas) for event in events]


def _card(store: Store, event: str, schemas: Sequence[Schema]) -> Record:
    found = store.execute("SELECT body FROM templates WHERE event = ?", (event,)).fetchone()
    if not found:
        return {"id": event, "point": None, "slots": None}
    template = orjson.loads(found[0])
    known = next((schema.slots for schema in schemas if template["slots"].keys() <= schema.slots.keys()), {})
    slots = [_slot(row, known.get(row["slot"])) for row in slot_rows(template) if row["value"] not in (None, [])]
    return {"id": event, "point": point(template), "slots": slots}


def _slot(row: Record, slot: Slot | None) -> Record:
    return {
        "name": row["slot"],
        "value": row["value"],
        "unit": slot and (slot.unit or _UNIT_OF_TYPE.get(slot.type)),
        "confidence": row["confidence"],
        "derived": row["derived"],
        "alternatives": row["alternatives"],
        "cited": len(row["posts"]),
        "quotes": row["posts"][:QUOTES_PER_SLOT],
    }
