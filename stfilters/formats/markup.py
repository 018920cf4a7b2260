"""Annotations as inline XML: SpatialML and TimeML, read as text and offsets.

SpatialML is as in the ACE 2005 annotations, with its place types divided as in PHEME section 4.3. TimeML is 1.2.1, as
in TimeBank and TempEval-3. As in ISO-TimeML, an event's first MAKEINSTANCE is folded into its span (section 4.4.2).
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, islice
from pathlib import PurePath
from xml.etree.ElementTree import ParseError, XMLParser
from xml.sax.saxutils import escape, quoteattr

from stfilters.errors import BadRecord, StfiltersError
from stfilters.formats.rows import items
from stfilters.records import Record, Span, span_order
from stfilters.timestamps import read_timestamp

_ENTITY_CURE = "write the character itself, since entities from outside the file are never loaded"

# SpatialML's places of all other types are locations:
# CELESTIAL, CIVIL, CONTINENT, COUNTRY, MTN, MTS, PPL, PPLA, PPLC, RGN and WATER.
_SPATIAL_ENTITIES = {"FAC", "POSTALCODE", "ROAD", "VEHICLE"}

_LABELS = {"TIMEX3": "TIMEX", "EVENT": "EVENT", "SIGNAL": "SIGNAL"}
_TAGS = {label: tag for tag, label in _LABELS.items()}
_LINKS = ("MAKEINSTANCE", "TLINK", "SLINK", "ALINK")
_ATTRIBUTES = {
    tag: names.split()
    for tag, names in {
        "TIMEX3": "tid type value mod quant freq temporalFunction functionInDocument anchorTimeID beginPoint endPoint "
        "valueFromFunction comment",
        "EVENT": "eid class stem comment",
        "SIGNAL": "sid comment",
        "MAKEINSTANCE": "eiid eventID pos nf_morph tense aspect polarity modality cardinality signalID",
    }.items()
}
# The ids that a span of each label needs, and the letters that start one.
_IDS = {"TIMEX": {"tid": "t"}, "EVENT": {"eid": "e", "eiid": "ei"}, "SIGNAL": {"sid": "s"}}
# What the schema requires, and what stands there when the record does not say.
_REQUIRED = {
    "TIMEX3": {"type": "DATE"},
    "EVENT": {"class": "OCCURRENCE"},
    "MAKEINSTANCE": {"pos": "OTHER", "tense": "NONE", "aspect": "NONE", "polarity": "POS"},
}
_UNKNOWN_VALUES = {"DURATION": "PXD", "SET": "PXD"}
_REFERENCES = (
    "eventID", "signalID", "eventInstanceID", "timeID", "relatedToTime", "relatedToEventInstance",
    "subordinatedEventInstance",
)  # fmt: skip
_ZONED_TIME = re.compile(r"(.*T[\d:]+)(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?")
_EPOCHS = re.compile(r"P(\d+|X)(DE|CE)")
_YEARS_IN = {"L": 1000, "CE": 100, "DE": 10, "Y": 1}
_YEARS = re.compile(r"(\d+|X)(L|CE|DE|Y)")
_WEEKS_AND_MORE = re.compile(r"(P\w*?)(\d+|X)W(?:(\d+|X)D)?(T\w+)?")
_CREATION = ("CREATION_TIME", "PUBLICATION_TIME")
_MOMENT = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d)(?::?(\d\d))?(?P<zone>[-+]\d\d:?\d\d)?)?")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_quoted = lru_cache(maxsize=1000)(quoteattr)


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    number: int  # in the order of the opening tags
    start: int
    end: int = 0
    stop: int = 0  # the number of the first element after those inside it


class _Markup:
    """A file's character data, and its elements with their offsets in it.

    The parser is given no way to open anything, so an entity from outside the file is an error, and is never loaded.
    """

    def __init__(self, content: bytes, name: str) -> None:
        self.elements: list[_Element] = []
        self._open: list[_Element] = []
        self._pieces: list[str] = []
        self._length = 0
        parser = XMLParser(target=self)
        try:
            parser.feed(content)
            parser.close()
        except (ParseError, ValueError, LookupError) as error:
            cure = _ENTITY_CURE if "entity" in str(error) else "repair the XML"
            raise StfiltersError(f"{name}: {error}; {cure}") from None
        self.text = "".join(self._pieces)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(_Element(tag.rpartition("}")[2], attributes, len(self.elements), self._length))
        self.elements.append(self._open[-1])

    def data(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def end(self, tag: str) -> None:
        element = self._open.pop()
        element.end, element.stop = self._length, len(self.elements)

    def inside(self, outer: _Element, *tags: str) -> Iterator[_Element]:
        return (element for element in self.elements[outer.number + 1 : outer.stop] if element.tag in tags)

    def content(self, element: _Element) -> str:
        return self.text[element.start : element.end].strip()

    def body(self, document: _Element, *tags: str, exact: bool = False) -> tuple[str, list[tuple[_Element, Span]]]:
        """The document's TEXT element, or else all of it, and a span without a label for each of the `tags` in it.

        With `exact`, a TEXT element keeps the white space at its ends.
        """
        body = next(self.inside(document, "TEXT"), document)
        origin, stop = (body.start, body.end) if exact and body is not document else self._trimmed(body)
        spans = []
        for element in self.inside(body, *tags):
            start, end = self._trimmed(element)
            if start < end:
                spans.append((element, {"start": start - origin, "end": end - origin, "text": self.text[start:end]}))
        return self.text[origin:stop], spans

    def _trimmed(self, element: _Element) -> tuple[int, int]:
        start = element.end - len(self.text[element.start : element.end].lstrip())
        return start, start + len(self.content(element))


def _labelled(span: Span, label: str, attributes: dict[str, str]) -> Span:
    """The span with the element's attributes. One that has a name of ours is kept as `source_NAME`."""
    span = span | {"label": label}
    return span | {f"source_{name}" if name in span else name: value for name, value in attributes.items()}


def read_spatialml(content: bytes, name: str) -> Iterator[Record]:
    markup = _Markup(content, name)
    root = markup.elements[0]
    if not any(element.tag in ("SpatialML", "PLACE") for element in markup.elements):
        raise StfiltersError(f"{name} has no SpatialML or PLACE element; check --from")
    text, found = markup.body(root, "PLACE", "SIGNAL")
    yield {
        "id": next(map(markup.content, markup.inside(root, "DOCID")), PurePath(name).stem),
        "text": text,
        "spans": [_labelled(span, _spatial_label(element), element.attributes) for element, span in found],
        "links": [{"tag": link.tag, **link.attributes} for link in markup.inside(root, "LINK", "RLINK", "PATH")],
    }


def _spatial_label(element: _Element) -> str:
    if element.tag != "PLACE":
        return element.tag
    return "SPATIAL_ENTITY" if element.attributes.get("type", "").upper() in _SPATIAL_ENTITIES else "LOCATION"


def read_timeml(content: bytes, name: str) -> Iterator[Record]:
    markup = _Markup(content, name)
    documents = [element for element in markup.elements if element.tag == "TimeML"]
    if not documents and markup.elements[0].tag != "TimeMLCorpus":
        raise StfiltersError(f"{name} has no TimeML element; check --from")
    for document in documents:
        yield _record(markup, document, PurePath(name).stem)


def _record(markup: _Markup, document: _Element, default_id: str) -> Record:
    text, found = markup.body(document, *_LABELS, exact=True)
    spans = [_labelled(span, _LABELS[element.tag], element.attributes) for element, span in found]
    events = {span.get("eid"): span for span in spans if span["label"] == "EVENT"}
    inline = {element.number for element, _ in found}
    created = next(
        (t for t in markup.inside(document, "TIMEX3") if t.attributes.get("functionInDocument") in _CREATION), None
    )
    # Tags with no text, or outside the body, are kept for the links that name them.
    links = [
        {"tag": e.tag, **e.attributes}
        for e in markup.inside(document, *_LABELS)
        if e.number not in inline and e is not created
    ]
    for link in markup.inside(document, *_LINKS):
        event = events.pop(link.attributes.get("eventID", ""), None) if link.tag == "MAKEINSTANCE" else None
        if event:
            event |= {key: value for key, value in link.attributes.items() if key not in ("eventID", *event)}
        else:
            links.append({"tag": link.tag, **link.attributes})
    identity = next(map(markup.content, markup.inside(document, "DOCID", "DOCNO")), default_id)
    record: Record = {"id": identity, "text": text, "spans": sorted(spans, key=span_order), "links": links}
    return record | {"created_at": _created_at(created.attributes), "dct": created.attributes} if created else record


def _created_at(timex: dict[str, str]) -> str | None:
    if moment := _MOMENT.match(timex.get("value", "")):
        local = "{}-{}-{}T{}:{}:{}".format(*moment.groups(default="00"))
        with suppress(BadRecord):
            return read_timestamp(local + (moment["zone"] or "Z"))[0]
    return None


def write_timeml(records: Iterable[Record]) -> Iterator[str]:
    """One record is a TimeML document. Several stand in a TimeMLCorpus element, since XML allows only one root."""
    records = iter(records)
    first = list(islice(records, 2))
    documents = (_NOT_XML.sub("\ufffd", "\n".join(_document(record))) for record in chain(first, records))
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield from documents if len(first) == 1 else chain(["<TimeMLCorpus>"], documents, ["</TimeMLCorpus>"])


def _document(record: Record) -> Iterator[str]:
    spans = _with_ids([_in_schema(span) for span in record.get("spans", ()) if span["label"] in _TAGS], record)
    yield f"<TimeML>\n<DOCID>{escape(record['id'])}</DOCID>"
    dct = record.get("dct")
    if not dct and record.get("created_at"):
        taken = {item.get("tid") for item in (*spans, *_links(record))}
        tid = next(new for number in count() if (new := f"t{number}") not in taken)
        value = _schema_value(record["created_at"])
        dct = {"tid": tid, "type": "TIME", "value": value, "functionInDocument": "CREATION_TIME"}
    if dct and not any(span.get("tid") == dct.get("tid") for span in spans):
        yield f"<DCT><{_tag('TIMEX3', dct)}>{escape(dct.get('value', ''))}</TIMEX3></DCT>"
    yield f"<TEXT>{''.join(_inline(record, spans))}</TEXT>"
    for span in spans:
        if span["label"] == "EVENT":
            yield f"<{_tag('MAKEINSTANCE', span | {'eventID': span['eid']})}/>"
    for link in _resolved([link for link in _links(record) if link.get("tag") in (*_LINKS, *_LABELS)], spans, dct):
        yield f"<{_tag(link['tag'], link)}/>"
    yield "</TimeML>"


def _in_schema(span: Span) -> Span:
    """A value that was read from TimeML, and so has a `tid`, goes back as it came."""
    if span["label"] == "TIMEX" and "tid" not in span and isinstance(span.get("value"), str):
        return span | {"value": _schema_value(span["value"])}
    return span


def _schema_value(value: str) -> str:
    """The schema has no zones and no times on a weekend. Weeks, decades and centuries stand only on their own."""
    if "-WET" in value:
        return value.partition("T")[0]
    if time := _ZONED_TIME.fullmatch(value):
        return time[1]
    if epochs := _EPOCHS.fullmatch(value):
        return f"P{epochs[1]}{'E' if epochs[2] == 'DE' else 'C'}"
    if value.startswith("P") and (parts := _YEARS.findall(value)):
        numbers = [number for number, _ in parts]
        years = "X" if "X" in numbers else sum(int(number) * _YEARS_IN[unit] for number, unit in parts)
        value = value if len(parts) == 1 and _YEARS.fullmatch(value[1:]) else f"P{years}Y{_YEARS.sub('', value[1:])}"
    if (length := _WEEKS_AND_MORE.fullmatch(value)) and (length[1] != "P" or length[3] or length[4]):
        before, weeks, days, hours = length.groups(default="")
        return f"{before}{'X' if 'X' in weeks + days else 7 * int(weeks) + int(days or 0)}D{hours}"
    return value


def _resolved(links: list[Record], spans: list[Span], dct: Record | None) -> list[Record]:
    """Less the links to a span that is gone, as after `tag-time` has replaced a document's own."""
    for _ in range(2):  # A link may name an instance, which names an event.
        ids = {str(item.get(key)) for item in (*spans, *links, dct or {}) for key in ("tid", "eid", "eiid", "sid")}
        links = [link for link in links if all(str(link[key]) in ids for key in _REFERENCES if link.get(key))]
    return links


def _links(record: Record) -> list[Record]:
    return [link for link in items(record, "links") if isinstance(link, dict)]


def _with_ids(spans: list[Span], record: Record) -> list[Span]:
    """Copies of the spans, in which each missing id is one that nothing else has."""
    taken = {str(value) for item in (*spans, record.get("dct") or {}, *_links(record)) for value in item.values()}
    numbers = count(1)
    copies = [dict(span) for span in spans]
    for span in copies:
        for key, letters in _IDS[span["label"]].items():
            if key not in span:
                span[key] = next(new for number in numbers if (new := f"{letters}{number}") not in taken)
    return copies


def _inline(record: Record, spans: list[Span]) -> Iterator[str]:
    """The text with its tags. Spans may nest, but XML cannot hold two that cross."""
    text, done = record["text"], 0
    opened: list[Span] = []
    for span in [*sorted(spans, key=lambda span: (span["start"], -span["end"])), None]:
        start = span["start"] if span else len(text)
        while opened and opened[-1]["end"] <= start:
            last = opened.pop()
            yield f"{_escaped(text[done : last['end']])}</{_TAGS[last['label']]}>"
            done = last["end"]
        yield _escaped(text[done:start])
        done = start
        if span:
            if opened and opened[-1]["end"] < span["end"]:
                raise StfiltersError(f"id {record['id']}: two spans cross at offset {start}; TimeML needs one removed")
            opened.append(span)
            yield f"<{_tag(_TAGS[span['label']], span)}>"


def _escaped(text: str) -> str:
    return escape(text, {"\r": "&#13;"})


def _tag(name: str, values: Mapping[str, object]) -> str:
    """What stands between the angle brackets. A link takes any attributes; the others, those that TimeML defines."""
    keys = _ATTRIBUTES.get(name) or [key for key in values if key != "tag" and _NAME.fullmatch(key)]
    known = _REQUIRED.get(name, {}) | {key: str(values[key]) for key in keys if values.get(key) is not None}
    if name == "TIMEX3":
        known.setdefault("value", _UNKNOWN_VALUES.get(known["type"], "XXXX-XX-XX"))
    return name + "".join([f" {key}={_quoted(known[key])}" for key in keys if key in known])
