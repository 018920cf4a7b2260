"""Records and spans: plain dictionaries, exactly as they are written in JSON."""

from collections.abc import Callable, Container
from operator import itemgetter
from typing import Any

Record = dict[str, Any]
Span = dict[str, Any]
Stage = Callable[[list[Record]], list[Record]]

SPATIAL_LABELS = frozenset({"LOCATION", "SPATIAL_ENTITY"})
TEMPORAL_LABELS = frozenset({"TIMEX", "EVENT"})
TAGGER_LABELS = {"tag-time": TEMPORAL_LABELS, "tag-space": SPATIAL_LABELS}

span_order = itemgetter("start", "end", "label")


def replace_spans(record: Record, labels: Container[str], spans: list[Span]) -> None:
    """Put the sorted `spans` in place of the record's spans with these labels, and keep all others."""
    if earlier := record.get("spans"):
        spans = [span for span in earlier if span["label"] not in labels] + spans
        spans.sort(key=span_order)
    record["spans"] = spans


def by_language(records: list[Record]) -> dict[str, list[Record]]:
    """Split a batch into the records of each language."""
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record["lang"], []).append(record)
    return groups


def is_template(record: Record) -> bool:
    """Whether this is an event's template, or a line of a knowledge base, rather than a post."""
    return type(record.get("slots")) is dict and "text" not in record
