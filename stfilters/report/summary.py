"""All that the page knows of the input. assets/data.js describes the fields."""

from collections.abc import Iterable, Sequence

from stfilters.events.schema import Schema
from stfilters.records import Record
from stfilters.report import counts
from stfilters.report.cards import card
from stfilters.report.samples import draw_sample
from stfilters.report.store import stored

SAMPLE_SIZE = 5_000


def summarise(records: Iterable[Record], schemas: Sequence[Schema] = (), sample_size: int = SAMPLE_SIZE) -> Record:
    """From annotated posts, templates and error records, in any order."""
    with stored(records) as store:
        period, sample = counts.finest_period(store), draw_sample(store, sample_size)
        return {
            "totals": counts.totals(store),
            "places": store.legend.places,
            "events": [card(event, template, schemas, sample) for event, template in store.templates()],
            "sources": store.legend.sources,
            "period": period,
            "counts": counts.cells(store, period),
            "posts": sample.posts,
        }
