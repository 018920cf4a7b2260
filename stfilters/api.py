"""The Python interface. Records take the same path as through the filters, so the results are the same."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from stfilters.pipeline import ANNOTATE, Pipeline, Step, stage_for
from stfilters.records import Record
from stfilters.stream.documents import serialise
from stfilters.stream.lines import in_batches
from stfilters.stream.options import checked_options
from stfilters.stream.processor import Processor

Post = Mapping[str, Any] | str


def annotate(records: Iterable[Post], steps: Sequence[Step] = ANNOTATE, **options: Any) -> list[Record]:
    """Annotated copies of `records`, which are texts, flat records or a platform's objects.

    A step is a name, a name with its options, or a stage. `options` are those of the filters that concern a record:
    `lang`, `slim`, `on_error`, `date_order`, `text_field` and its like.
    """
    return list(annotate_stream(records, steps, **options))


def annotate_stream(records: Iterable[Post], steps: Sequence[Step] = ANNOTATE, **options: Any) -> Iterator[Record]:
    """As `annotate`, but a batch at a time, so that memory stays flat."""
    if isinstance(records, str | Mapping):
        raise TypeError("annotate takes many records; put a single one in a list")
    settings = checked_options(**options)
    processor = Processor(settings, Pipeline([stage_for(step) for step in steps]))
    return _results(records, processor)


def _results(records: Iterable[Post], processor: Processor) -> Iterator[Record]:
    for outcome in processor.outcomes(in_batches(map(_document, records)), "record"):
        outcome.records.reverse()
        while outcome.records:
            yield outcome.records.pop()  # What the caller drops is freed before the next batch is made.
        for message in outcome.warnings.values():
            warnings.warn(message, stacklevel=2)


def _document(record: Post) -> bytes:
    """Going through JSON makes the copy, and mends what it would in a file."""
    if isinstance(record, str):
        return serialise({"text": record})
    return serialise(dict(record) if isinstance(record, Mapping) else record)
