"""Error records: what stands in the output for a line that gave no post."""

import re

from stfilters.records import REJECTED, Record
from stfilters.stream.lines import EXCERPT, Item, Unreadable

_MAX_INPUT = 1_000_000
# Only ahead of any nested object: in there, an id is a user's or a place's.
_LEADING_ID = re.compile(rb'\s*\{[^{\[]{0,1000}?"id"\s*:\s*(?:"([\w.:/-]{1,200})"|(\d{1,40})\s*[,}])')


def error_record(reason: str, line: int, item: Item, post_id: str | None = None) -> Record:
    content = item.content if isinstance(item, Unreadable) else item
    if post_id is None and (found := _LEADING_ID.match(content)):
        post_id = (found[1] or found[2]).decode()
    # What is too large to process must not be too large for the next filter to pass on.
    shown = content if len(content) <= _MAX_INPUT else content[:EXCERPT]
    record = {"error": reason, "line": line, "input": shown.removesuffix(b"\r").decode(errors="backslashreplace")}
    return ({"id": post_id} if post_id else {}) | record | {"text": "", "spans": [], "steps": list(REJECTED)}
