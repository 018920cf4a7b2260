"""Inline XML markup as text and offsets."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError, XMLParser

from stfilters.errors import StfiltersError
from stfilters.records import Span

_ENTITY_CURE = "write the character itself, since entities from outside the file are never loaded"


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    number: int  # in the order of the opening tags
    start: int
    end: int = 0
    stop: int = 0  # the number of the first element after those inside it


class Markup:
    """A file's character data, and its elements with their offsets in it.

    The parser is given no way to open anything, so an entity from outside the file is an error, and is never loaded.
    """

    def __init__(self, content: bytes, name: str) -> None:
        self.elements: list[Element] = []
        self._open: list[Element] = []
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
        self._open.append(Element(tag.rpartition("}")[2], attributes, len(self.elements), self._length))
        self.elements.append(self._open[-1])

    def data(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def end(self, tag: str) -> None:
        element = self._open.pop()
        element.end, element.stop = self._length, len(self.elements)

    def inside(self, outer: Element, *tags: str) -> Iterator[Element]:
        return (element for element in self.elements[outer.number + 1 : outer.stop] if element.tag in tags)

    def content(self, element: Element) -> str:
        return self.text[element.start : element.end].strip()

    def body(self, document: Element, *tags: str, exact: bool = False) -> tuple[str, list[tuple[Element, Span]]]:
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

    def _trimmed(self, element: Element) -> tuple[int, int]:
        start = element.end - len(self.text[element.start : element.end].lstrip())
        return start, start + len(self.content(element))


def labelled(span: Span, label: str, attributes: dict[str, str]) -> Span:
    """The span with the element's attributes. One that has a name of ours is kept as `source_NAME`."""
    span = span | {"label": label}
    return span | {f"source_{name}" if name in span else name: value for name, value in attributes.items()}
