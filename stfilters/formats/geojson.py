"""GeoJSON (RFC 7946): one collection, with a feature for each post and each template."""

from collections.abc import Iterable, Iterator

import orjson

from stfilters.formats.results import point
from stfilters.formats.rows import post_row
from stfilters.records import Record, is_template


def write(records: Iterable[Record]) -> Iterator[str]:
    """One feature a line. A record that has no place gets a null geometry, so that none is lost."""
    yield '{"type":"FeatureCollection","features":['
    previous = None
    for record in records:
        if previous:
            yield previous + ","
        previous = orjson.dumps(_feature(record)).decode()
    if previous:
        yield previous
    yield "]}"


def _feature(record: Record) -> Record:
    where = point(record)
    properties = {"event_id": record.get("event_id"), **record["slots"]} if is_template(record) else post_row(record)
    return {
        "type": "Feature",
        "geometry": where and {"type": "Point", "coordinates": where[::-1]},
        "properties": properties,
    }
