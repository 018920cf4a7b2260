"""An event's card: its slots, their units, and the first few posts behind each value."""

from collections.abc import Sequence

from stfilters.events.schema import Schema, Slot
from stfilters.formats.rows import point, slot_rows
from stfilters.records import Record
from stfilters.report.samples import QUOTES_PER_SLOT, Sample

_UNIT_OF_TYPE = {"time": "UTC", "duration": "s"}


def card(event: str, template: Record | None, schemas: Sequence[Schema], sample: Sample) -> Record:
    """The units are those of the first schema that has all of the template's slots."""
    if template is None:
        return {"id": event, "point": None, "slots": None}
    known = next((schema.slots for schema in schemas if template["slots"].keys() <= schema.slots.keys()), {})
    rows = (row for row in slot_rows(template) if row["value"] not in (None, []))
    slots = [_slot(event, row, known.get(row["slot"]), sample) for row in rows]
    return {"id": event, "point": point(template), "slots": slots}


def _slot(event: str, row: Record, slot: Slot | None, sample: Sample) -> Record:
    quotes = ((event, post_id) for post_id in row["posts"][:QUOTES_PER_SLOT])
    return {
        "name": row["slot"],
        "unit": slot and (slot.unit or _UNIT_OF_TYPE.get(slot.type)),
        **{name: row[name] for name in ("value", "confidence", "derived", "derived_from", "alternatives")},
        "cited": row["witnesses"] or len(row["posts"]),
        "quotes": [sample.quotes[quote] for quote in quotes if quote in sample.quotes],
    }
