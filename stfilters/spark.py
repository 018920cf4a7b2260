"""The same stages on Apache Spark. Each Python worker loads the models once, and keeps them from task to task."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson
from pyspark import RDD
from pyspark.sql import DataFrame, SparkSession, functions

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.events.reports import Report
from stfilters.events.tracking import MIN_CONFIDENCE, NEEDS, Intake, open_tracker, wanted_by
from stfilters.pipeline import ANNOTATE, Pipeline, Step, pipeline_of
from stfilters.stream.options import Options, checked_options
from stfilters.stream.processor import Processor
from stfilters.stream.readers import read_chunks
from stfilters.stream.sources import Chunk, Item, Unreadable, in_chunks

_PLACE = "geonames_id: long, name: string, kind: string, lat: double, lon: double, country: string, nuts: string"
_SPAN = "start: int, end: int, text: string, label: string, class: string, type: string, value: string"
# The fields that queries mostly need. The `record` column beside them has all.
_POST_COLUMNS = f"""
    id string, lang string, created_at timestamp, text string, event_id string, error string,
    spans array<struct<{_SPAN}, `interval`: array<string>, place: struct<{_PLACE}>>>,
    location struct<source: string, {_PLACE}>"""
_TEMPLATE_COLUMNS = """
    event_id string, kind string, name string, confidence double, post_count long, first_post_at timestamp,
    last_post_at timestamp, summary struct<id: string, text: string>, slots map<string, string>"""
_KAFKA_COLUMNS = {"key", "value", "topic", "partition", "offset", "timestamp", "timestampType", "headers"}


def annotate(posts: DataFrame, steps: Sequence[Step] = ANNOTATE, **options: Any) -> DataFrame:
    """Annotate each row. From `spark.read.text` and from Spark's Kafka source, that is the JSON in `value`."""
    settings = _checked(steps, options)
    are_lines = posts.dtypes == [("value", "string")]

    def work(rows: Iterable[Any]) -> Iterator[str]:
        return _lines(in_chunks(_document(row[0], are_lines) for row in rows), steps, settings, "a partition")

    if _holds_documents(posts):
        posts = posts.select(functions.col("value").cast("binary"))
    else:
        # In UTC, or the session's zone would be taken for the author's.
        posts = posts.select(functions.to_json(functions.struct("*"), {"timeZone": "UTC"}).cast("binary"))
    return _frame(posts.sparkSession, posts.rdd.mapPartitions(work), _POST_COLUMNS)


def annotate_dumps(
    spark: SparkSession, folder: Path | str, steps: Sequence[Step] = ANNOTATE, **options: Any
) -> DataFrame:
    """Annotate the dumps in and below `folder`, a task each. Every worker must find the folder under that path."""
    settings = _checked(steps, options)

    def work(name: str) -> Iterator[str]:
        return _lines(read_chunks(name, settings), steps, settings, name)

    names = _dumps(Path(folder).resolve())
    return _frame(spark, spark.sparkContext.parallelize(names, len(names)).flatMap(work), _POST_COLUMNS)


def extract_events(
    annotated: DataFrame,
    schema: str | Path | None = None,
    model: Path | None = None,
    stated_only: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
    careful: bool = False,
) -> DataFrame:
    """One template for each incident in what `annotate` or `annotate_dumps` gave.

    All workers read posts. Any report may belong to any incident, so a single task sorts the reports and counts them.
    """
    wanted_by(schema, model)  # A faulty file shows now, and on the driver.
    _checked((), {"careful": careful})

    def read(rows: Iterable[Any]) -> Iterator[list[Report]]:
        intake = Intake(wanted_by(schema, model))
        processor = Processor(Options(), Pipeline(needs=NEEDS, only=intake.reporter.needs_annotation, careful=careful))
        for outcome in map(processor, in_chunks(row.record.encode() for row in rows)):
            yield from filter(None, map(intake.read, outcome.records))

    def count(posts: Iterable[list[Report]]) -> Iterator[str]:
        with open_tracker(wanted_by(schema, model, stated_only, min_confidence)) as tracker:
            yield from (orjson.dumps(template).decode() for template in tracker.extract_read(posts))

    reports = annotated.where("error is null").select("record").rdd.mapPartitions(read)
    return _frame(annotated.sparkSession, reports.repartition(1).mapPartitions(count), _TEMPLATE_COLUMNS)


def _checked(steps: Sequence[Step], options: dict[str, Any]) -> Options:
    """The driver warns, since nobody reads a worker's warnings."""
    settings = checked_options(**options)
    if settings.careful:
        _pipeline(steps, settings)  # A missing extra shows now.
    if settings.lang and (warning := _pipeline(steps, settings).language_warning(settings.lang)):
        warnings.warn(warning, stacklevel=3)
    return settings


def _pipeline(steps: Sequence[Step], options: Options) -> Pipeline:
    return pipeline_of(steps, options.timezone, options.careful)


def _holds_documents(posts: DataFrame) -> bool:
    """Whether `value` is the whole post. Beside columns of the user's own, it is one field among them."""
    types = dict(posts.dtypes)
    return types.get("value") in ("string", "binary", "void") and types.keys() <= _KAFKA_COLUMNS


def _document(value: bytes | bytearray | None, is_line: bool) -> Item:
    """A null gets an error record, as JSON's null does, and so does an empty message. A file's blank line gets none."""
    if value is None:
        return b"null"
    return bytes(value) if is_line or value.strip() else Unreadable("not a post: an empty message", bytes(value))


def _dumps(folder: Path) -> list[str]:
    """Hidden files, and markers such as _SUCCESS, are no dumps."""
    files = (path for path in folder.rglob("*") if path.is_file())
    names = [str(path) for path in files if not any(part[0] in "._" for part in path.relative_to(folder).parts)]
    if not names:
        raise StfiltersError(f"{folder} is not a folder with dumps in it")
    return sorted(names)


def _lines(batches: Iterable[Chunk], steps: Sequence[Step], options: Options, source: str) -> Iterator[str]:
    processor = Processor(options, _pipeline(steps, options), encode=True)
    for outcome in processor.outcomes(batches, f"{source}: line"):
        yield from outcome.lines.decode().split("\n")[:-1]


def _frame(spark: SparkSession, lines: "RDD[str]", columns: str) -> DataFrame:
    if folders := packs.user_folders():
        # Workers do not inherit the driver's environment. A `spark.executorEnv` setting is here already, and stays.
        spark.sparkContext.environment.setdefault(packs.PATH_VARIABLE, os.pathsep.join(map(str, folders)))
    records = spark.createDataFrame(lines.map(lambda line: (line,)), "record string")
    return records.select(functions.from_json("record", columns).alias("parsed"), "record").select("parsed.*", "record")
