"""What the stages take on trust: a text and a depth within the limits, and tokens and spans that fit it."""

import orjson

from stfilters.errors import BadRecord
from stfilters.records import Record, span_order

MAX_TEXT = 1_000_000


def check(record: Record) -> None:
    if len(record["text"]) > MAX_TEXT:
        raise BadRecord(f"the text has {len(record['text']):,} characters, and the limit is {MAX_TEXT:,}; split it")
    if "tokenize" in record["steps"]:
        _check_tokens(record)
    if "spans" in record:
        _check_spans(record)


def check_depth(record: Record) -> None:
    """orjson reads deeper nesting than it writes. A command that reads all its input first would find out too late."""
    try:
        orjson.dumps([[[record]]])  # A report puts a slot's value three levels deeper.
    except orjson.JSONEncodeError:
        raise BadRecord("JSON that is nested too deeply to be written again; remove that field") from None


def _check_tokens(record: Record) -> None:
    """The later stages take the tokens on trust, so they must still be those of this text."""
    tokens, offsets = record.get("tokens"), record.get("offsets")
    if record["lang"] is None or (tokens is None and offsets is None):
        record["steps"] = [step for step in record["steps"] if step != "tokenize"]
        return
    try:
        fit = (
            type(tokens) is list
            and type(offsets) is list
            and len(tokens) == len(offsets)
            and all(map(record["text"].startswith, tokens, offsets))
            and offsets == sorted(offsets)
            and (not offsets or offsets[0] >= 0)
        )
    except TypeError:
        fit = False
    if not fit:
        raise BadRecord("tokens and offsets do not fit the text; delete both, and it will be tokenised again")


def _check_spans(record: Record) -> None:
    text, spans = record["text"], record["spans"]
    if type(spans) is not list:
        raise BadRecord("spans is not a list")
    for span in spans:
        try:
            start, end, label = span_order(span)
        except (KeyError, TypeError):
            raise BadRecord("a span needs a start, an end and a label") from None
        if not (type(start) is int and type(end) is int and type(label) is str and 0 <= start < end <= len(text)):
            raise BadRecord(f"span {start!r:.20}-{end!r:.20} needs a label, and offsets from 0 to {len(text)}")
        if span.setdefault("text", covered := text[start:end]) != covered:
            found = f"span {start}-{end} says {span['text']!r:.60}, but the text there is {covered!r:.60}"
            raise BadRecord(f"{found}; offsets count code points, and the end is exclusive")
    if len(spans) > 1:
        spans.sort(key=span_order)
