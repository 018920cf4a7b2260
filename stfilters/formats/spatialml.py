"""SpatialML, as in the ACE 2005 annotations, with its place types divided as in PHEME section 4.3."""

from collections.abc import Iterator
from pathlib import PurePath

from stfilters.errors import StfiltersError
from stfilters.formats.markup import Element, Markup, labelled
from stfilters.records import Record

# All other types are locations: CELESTIAL, CIVIL, CONTINENT, COUNTRY, MTN, MTS, PPL, PPLA, PPLC, RGN and WATER.
_SPATIAL_ENTITIES = {"FAC", "POSTALCODE", "ROAD", "VEHICLE"}


def read(content: bytes, name: str) -> Iterator[Record]:
    markup = Markup(content, name)
    root = markup.elements[0]
    if not any(element.tag in ("SpatialML", "PLACE") for element in markup.elements):
        raise StfiltersError(f"{name} has no SpatialML or PLACE element; check --from")
    text, found = markup.body(root, "PLACE", "SIGNAL")
    yield {
        "id": next(map(markup.content, markup.inside(root, "DOCID")), PurePath(name).stem),
        "text": text,
        "spans": [labelled(span, _label(element), element.attributes) for element, span in found],
        "links": [{"tag": link.tag, **link.attributes} for link in markup.inside(root, "LINK", "RLINK", "PATH")],
    }


def _label(element: Element) -> str:
    if element.tag != "PLACE":
        return element.tag
    return "SPATIAL_ENTITY" if element.attributes.get("type", "").upper() in _SPATIAL_ENTITIES else "LOCATION"
