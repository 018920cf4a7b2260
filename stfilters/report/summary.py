"""All that the page knows of the input."""

from collections.abc import Iterable, Sequence

from stfilters.events.schema import Schema
from stfilters.records import Record
from stfilters.report.cards import cards
from stfilters.report.counts import count
from stfilters.report.samples import sample
from stfilters.report.store import stored

SAMPLE_SIZE = 5_000


def summarise(records: Iterable[Record], schemas: Sequence[Schema] = (), sample_size: int = SAMPLE_SIZE) -> Record:
    """From annotated posts and templates in any order. A template has the units of the first schema that fits it."""
    with stored(records) as store:
        summary = count(store)
        summary["events"] = cards(store, summary["events"], schemas)
        summary["posts"] = sample(store, summary["events"], sample_size)
    return summary
