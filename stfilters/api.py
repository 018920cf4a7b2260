"""The Python interface. Records take the same path as through the filters, so the results are the same."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

from stfilters.errors import StfiltersError
from stfilters.pipeline import ANNOTATE, Pipeline, default_stage
from stfilters.records import Record, Stage
from stfilters.stream import fields
from stfilters.stream.documents import serialise
from stfilters.stream.lines import MAX_BATCH, Batch
from stfilters.stream.options import ON_ERROR, Options
from stfilters.stream.processor import Processor

Post = Mapping[str, Any] | str


def annotate(
    records: Iterable[Post], steps: Sequence[str | Stage] = ANNOTATE, *, lang: str | None = None, **options: Any
) -> list[Record]:
    """Annotated copies of `records`, which are texts, flat records or a platform's objects.

    `steps` are names, or stage objects where a default will not do. `options` are `slim`, `on_error` and the other
    input options of the filters.
    """
    return list(annotate_stream(records, steps, lang=lang, **options))


def annotate_stream(
    records: Iterable[Post], steps: Sequence[str | Stage] = ANNOTATE, *, lang: str | None = None, **options: Any
) -> Iterator[Record]:
    """As `annotate`, but a batch at a time, so that memory stays flat."""
    if isinstance(records, str | Mapping):
        raise TypeError("annotate takes many records; put a single one in a list")
    if lang is not None and fields.language(lang) is None:
        raise ValueError(f"{lang!r} is not a language code such as 'en'")
    settings = Options(lang=lang and fields.language(lang), **options)
    if settings.on_error not in ON_ERROR:
        raise ValueError(f"on_error is one of {', '.join(ON_ERROR)}")
    stages = [default_stage(step) if isinstance(step, str) else step for step in steps]
    return _results(iter(records), Processor(settings, Pipeline(stages)), settings.on_error == "fail")


def _results(records: Iterator[Post], processor: Processor, fail: bool) -> Iterator[Record]:
    for first in count(1, MAX_BATCH):
        documents = [_document(record) for record in islice(records, MAX_BATCH)]
        if not documents:
            return
        outcome = processor(Batch(range(first, first + len(documents)), documents))
        yield from outcome.records
        if fail and outcome.faults:
            raise StfiltersError("record {}: {}".format(*outcome.faults[0]))


def _document(record: Post) -> bytes:
    """Going through JSON makes the copy, and mends what it would in a file."""
    if isinstance(record, str):
        return serialise({"text": record})
    return serialise(dict(record) if isinstance(record, Mapping) else record)
