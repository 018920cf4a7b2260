"""The Python interface. Records take the same path as through the filters, so the results are the same."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal, cast

import orjson

from stfilters.errors import missing_extra
from stfilters.pipeline import ANNOTATE, Pipeline, Step, pipeline_of
from stfilters.records import Record, is_error_record
from stfilters.stream.documents import serialise
from stfilters.stream.options import checked_options
from stfilters.stream.processor import Outcome, Processor
from stfilters.stream.sources import MAX_CHUNK, in_chunks
from stfilters.stream.tables import distinct

Input = Mapping[str, Any] | str


class Incidents(list[Record]):
    """A list of templates. Even when it is empty, `to_arrow` can tell it from one of posts."""


def annotate(records: Iterable[Input], steps: Sequence[Step] = ANNOTATE, **options: Any) -> list[Record]:
    """Annotated copies of `records`, which are texts, flat records or a platform's objects, or a data frame.

    A step is a name, a name with its options, or a stage. `options` are those of the filters that concern a record:
    `lang`, `careful`, `slim`, `on_error`, `date_order`, `text_field` and its like.
    """
    return list(annotate_stream(records, steps, **options))


def annotate_stream(records: Iterable[Input], steps: Sequence[Step] = ANNOTATE, **options: Any) -> Iterator[Record]:
    """As `annotate`, but a batch at a time, so that memory stays flat."""
    settings = checked_options(**options)
    processor = Processor(settings, pipeline_of(steps, settings.timezone, settings.careful))
    return _results(_outcomes(_posts(records, "annotate"), processor))


def extract_events(
    records: Iterable[Input],
    schema: str | Path | None = None,
    model: str | Path | None = None,
    stated_only: bool = False,
    min_confidence: float | None = None,
    **options: Any,
) -> Incidents:
    """One template for each incident that the `records` report. They are what `annotate` takes, or what it gives.

    The arguments are the options of `extract-event`, and `options` are as for `annotate`. A bad record is left out with
    a warning, or with `on_error="skip"` without one.
    """
    from stfilters.events.tracking import MIN_CONFIDENCE, NEEDS, open_tracker, wanted_by

    posts, settings = _posts(records, "extract_events"), checked_options(**options)
    least = MIN_CONFIDENCE if min_confidence is None else min_confidence
    if not 0 <= least <= 1:
        raise ValueError("min_confidence is a probability, from 0 to 1")
    incidents, first_error, errors = Incidents(), None, 0
    with open_tracker(wanted_by(schema, Path(model) if model else None, stated_only, least)) as tracker:
        only = tracker.needs_annotation
        processor = Processor(settings, Pipeline((), NEEDS, settings.timezone, only, careful=settings.careful))
        for result in tracker.extract(outcome.records for outcome in _outcomes(posts, processor)):
            if is_error_record(result):
                first_error, errors = first_error or result, errors + 1
            else:
                incidents.append(result)
    if first_error and settings.on_error == "emit":
        cause = f"record {first_error.get('line')}: {first_error.get('error')}"
        warnings.warn(f"left out {errors:,} bad record{'s' * (errors > 1)}; the first is {cause}", stacklevel=2)
    return incidents


def select(records: Iterable[Input], **options: Any) -> Any:
    """The posts or templates that fit: a list of the very objects that were given or, of a data frame, its rows.

    `options` are those of `stfilters select`, such as `near="Passau", within=50`, with `in_` for `--in`; and those of
    `annotate` that say how to read a record. A bad record fits nothing, and gives a warning.
    """
    from stfilters.selection.question import Criteria, Question
    from stfilters.stream.sifting import Sifter

    if hasattr(records, "collect_schema") and hasattr(records, "collect"):  # a lazy frame of polars
        records = records.collect()
    given = _posts(records, "select")
    criteria = Criteria(**{name: options.pop(name) for name in Criteria._fields if name in options})
    if misuse := criteria.misuse():
        raise TypeError(misuse)
    criteria = criteria._replace(language=[checked_options(lang=tag).lang or "" for tag in criteria.languages()])
    settings = checked_options(**options)
    sifter = Sifter(
        settings, Question(criteria, settings.timezone, settings.date_order, warnings.warn, settings.careful)
    )
    waiting: dict[int, Input] = {}  # by their numbers, which start at 1

    def noted(number: int, record: Input) -> bytes:
        waiting[number] = record
        return _document(record)

    chosen: list[Input] = []
    positions: dict[int, None] = {}
    faults = []
    messages: dict[str, str] = {}
    for outcome in sifter.outcomes(in_chunks(map(noted, count(1), given)), "record"):
        for number, is_whole, line, _ in sifter.passed(outcome):
            chosen.append(waiting[number] if is_whole else orjson.loads(line))
            positions[number - 1] = None
        waiting.clear()
        faults += outcome.faults
        messages |= outcome.warnings
    if faults and settings.on_error == "emit":
        messages["bad"] = "{:,} of the records could not be read; the first is record {}: {}".format(
            len(faults), *faults[0]
        )
    for message in messages.values():
        warnings.warn(message, stacklevel=2)
    if _is_frame(records):
        return _rows_at(records, list(positions))
    are_incidents = isinstance(records, Incidents) or sifter.has_met_templates
    return Incidents(cast(list[Record], chosen)) if are_incidents else chosen


def to_arrow(results: Iterable[Record], of: Literal["posts", "incidents"] | None = None) -> Any:
    """What `annotate` or `extract_events` gave, as a `pyarrow.Table` with the schema of `-o x.parquet`.

    Each post has a row, in order, and so has each error record. `of` says which schema a list gets that may be empty.
    """
    try:
        from stfilters.formats.arrow import Arrow
    except ImportError:
        raise missing_extra("to_arrow", "parquet") from None
    from stfilters.formats.tables import Layout

    if of not in (None, "posts", "incidents"):
        raise ValueError("of is 'posts' or 'incidents'")
    layout = Layout(warnings.warn, of == "incidents" if of else isinstance(results, Incidents))
    rest = map(_result, results)
    with ExitStack() as resources:
        table = Arrow(len, layout, resources)
        while batch := list(islice(rest, MAX_CHUNK)):
            table.add(batch)
        table.finish()
        return table.take()


def _result(record: object) -> Record:
    if not (isinstance(record, dict) and ("steps" in record or "slots" in record)):
        raise TypeError("to_arrow takes the list that annotate or extract_events gives; call one of those first")
    return record


def _posts(records: Iterable[Input], caller: str) -> Iterator[Input]:
    if isinstance(records, str | Mapping):
        raise TypeError(f"{caller} takes many records; put a single one in a list")
    return _flattened(_rows(records))


def _rows(records: Any) -> Iterable[Input]:
    """A data frame gives its rows. Left to itself, it would give its columns or their names."""
    rows: Iterable[Input]
    if hasattr(records, "iter_rows"):  # polars
        rows = records.iter_rows(named=True)
    elif hasattr(records, "itertuples"):  # pandas
        rows = _pandas_rows(records)
    elif hasattr(records, "collect_schema"):  # a lazy frame of polars
        rows = _rows(records.collect())
    elif hasattr(records, "to_batches"):  # pyarrow
        rows = (row for batch in records.to_batches(MAX_CHUNK) for row in batch.to_pylist())
    elif hasattr(records, "to_pylist") and hasattr(records, "schema"):  # one of pyarrow's batches
        rows = records.to_pylist()
    else:
        rows = records
    return rows


def _pandas_rows(frame: Any) -> Iterator[Input]:
    """The index is kept as `reset_index` keeps it, unless it only counts the rows or repeats a column."""
    index = frame.index
    counts_rows = index.names == [None] and index.dtype.kind == "i" and list(index) == list(range(len(index)))
    levels = [] if counts_rows else [at for at, name in enumerate(index.names) if name not in frame.columns]
    frame = frame.reset_index(levels, allow_duplicates=True) if levels else frame
    names = distinct(list(map(str, frame.columns)))
    return (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))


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


def _outcomes(records: Iterable[Input], processor: Processor) -> Iterator[Outcome]:
    for outcome in processor.outcomes(in_chunks(map(_document, records)), "record"):
        yield outcome
        for message in outcome.warnings.values():
            warnings.warn(message, stacklevel=3)


def _results(outcomes: Iterable[Outcome]) -> Iterator[Record]:
    for outcome in outcomes:
        outcome.records.reverse()
        while outcome.records:
            yield outcome.records.pop()  # What the caller drops is freed before the next batch is made.


def _document(record: Input) -> bytes:
    """Going through JSON makes the copy, and mends what it would in a file."""
    if isinstance(record, str):
        return serialise({"text": record})
    return serialise(dict(record) if isinstance(record, Mapping) else record)


def _rows_at(frame: Any, positions: list[int]) -> Any:
    import numpy as np

    rows = np.array(positions, np.int64)
    return frame[rows] if hasattr(frame, "iter_rows") else frame.take(rows)
