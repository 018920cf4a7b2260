"""Setting spans aside, with all that refers to them."""

from stfilters.records import Record, Span

# The attributes by which TimeML and SpatialML links name a span.
_IDS = ("id", "eid", "eiid", "tid", "sid")
# The attributes by which one TimeML span names another.
_REFERENCES = ("anchorTimeID", "beginPoint", "endPoint", "signalID")


def drop_spans(record: Record, dropped: list[Span]) -> None:
    """List the spans as dropped, and remove the `links` that name one, so that all the others still hold."""
    record["dropped_spans"] = [*(record.get("dropped_spans") or ()), *dropped]
    gone = _ids(dropped)
    links = record.get("links")
    # What goes may have an id of its own, as an event's second instance has.
    while isinstance(links, list) and (broken := [link for link in links if _names(link, gone)]):
        gone |= _ids(broken)
        links = record["links"] = [link for link in links if not _names(link, gone)]
    for span in record["spans"] if gone else ():
        for name in [name for name in _REFERENCES if str(span.get(name)) in gone]:
            del span[name]


def _ids(items: list[Span]) -> set[str]:
    return {str(item[name]) for item in items for name in _IDS if name in item}


def _names(link: object, ids: set[str]) -> bool:
    return isinstance(link, dict) and any(str(value) in ids for name, value in link.items() if name not in _IDS)
