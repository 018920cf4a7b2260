"""The Python interface. Records take the same path as through the filters, so the results are the same."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from stfilters.pipeline import ANNOTATE, Pipeline, Step, stage_for
from stfilters.records import Record
from stfilters.stream.documents import serialise
from stfilters.stream.options import checked_options
from stfilters.stream.processor import Processor
from stfilters.stream.sources import MAX_CHUNK, in_chunks

Input = Mapping[str, Any] | str


def annotate(records: Iterable[Input], steps: Sequence[Step] = ANNOTATE, **options: Any) -> list[Record]:
    """Annotated copies of `records`, which are texts, flat records or a platform's objects, or a data frame.

    A step is a name, a name with its options, or a stage. `options` are those of the filters that concern a record:
    `lang`, `slim`, `on_error`, `date_order`, `text_field` and its like.
    """
    return list(annotate_stream(records, steps, **options))


def annotate_stream(records: Iterable[Input], steps: Sequence[Step] = ANNOTATE, **options: Any) -> Iterator[Record]:
    """As `annotate`, but a batch at a time, so that memory stays flat."""
    if isinstance(records, str | Mapping):
        raise TypeError("annotate takes many records; put a single one in a list")
    settings = checked_options(**options)
    processor = Processor(settings, Pipeline([stage_for(step, settings.timezone) for step in steps]))
    return _results(_flattened(_rows(records)), processor)


def _rows(records: Any) -> Iterable[Input]:
    """A data frame gives its rows. Left to itself, it would give its columns or their names."""
    if hasattr(records, "iter_rows"):  # polars
        rows: Iterable[Input] = records.iter_rows(named=True)
    elif hasattr(records, "itertuples"):  # pandas
        levels = [name for name in records.index.names if name is not None and name not in records.columns]
        frame = records.reset_index(levels) if levels else records
        names = list(map(str, frame.columns))
        rows = (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))
    elif hasattr(records, "to_batches"):  # pyarrow
        rows = (row for batch in records.to_batches(MAX_CHUNK) for row in batch.to_pylist())
    elif hasattr(records, "to_pylist") and hasattr(records, "schema"):  # one of pyarrow's batches
        rows = records.to_pylist()
    else:
        rows = records
    return rows


def _is_frame(item: object) -> bool:
    return _rows(item) is not item


def _flattened(items: Iterable[Any]) -> Iterator[Input]:
    """A frame may also come in chunks, or as the rows that `itertuples` and `iterrows` give."""
    for item in items:
        if isinstance(item, str | Mapping):
            yield item
        elif _is_frame(item):
            yield from _rows(item)
        elif hasattr(item, "_asdict"):
            if any(name.startswith("_") for name in item._fields):
                raise TypeError("itertuples has dropped the names of some columns; pass the frame itself")
            yield item._asdict()
        else:
            row = item[1] if type(item) is tuple and len(item) == 2 else item
            yield row.to_dict() if hasattr(row, "to_dict") else item


def _results(records: Iterable[Input], processor: Processor) -> Iterator[Record]:
    for outcome in processor.outcomes(in_chunks(map(_document, records)), "record"):
        outcome.records.reverse()
        while outcome.records:
            yield outcome.records.pop()  # What the caller drops is freed before the next batch is made.
        for message in outcome.warnings.values():
            warnings.warn(message, stacklevel=2)


def _document(record: Input) -> bytes:
    """Going through JSON makes the copy, and mends what it would in a file."""
    if isinstance(record, str):
        return serialise({"text": record})
    return serialise(dict(record) if isinstance(record, Mapping) else record)
