"""Other tools' formats. Each is a module here, with `read`, `write` or both, and a row in these tables."""

from typing import NamedTuple

from stfilters.pipeline import ANNOTATE


class Reader(NamedTuple):
    """The module has `read(content: bytes, name: str) -> Iterator[Record]`."""

    module: str
    suffixes: tuple[str, ...] = ()  # files so named need no --from


class Writer(NamedTuple):
    """The module has, by the name in `function`, `write(records: Iterable[Record]) -> Iterator[str]`."""

    module: str
    needs: tuple[str, ...] = ()  # the steps that posts must have been through
    templates: bool = False  # whether it takes templates as well as posts
    function: str = "write"


READERS = {
    "conll": Reader("conll", (".conll", ".bio", ".iob", ".iob2", ".conllu")),
    "timeml": Reader("timeml", (".tml",)),
    "spatialml": Reader("spatialml"),
}

WRITERS = {
    "conll": Writer("conll", needs=("tokenize",)),
    "timeml": Writer("timeml"),
    "geojson": Writer("geojson", ANNOTATE, templates=True),
    "csv": Writer("spreadsheet", ANNOTATE, templates=True),
    "csv-spans": Writer("spreadsheet", ANNOTATE, function="write_spans"),
    "terminal": Writer("terminal", ANNOTATE, templates=True),
}
