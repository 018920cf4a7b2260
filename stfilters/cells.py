"""Tables as people and programs write them: which cells are empty, and which heading stands for which field."""

import re
from collections.abc import Iterable, Mapping

# As R, pandas, spreadsheets, databases and people write "no value".
_MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "nat", "null", "none", "\\n"}
)
_LONGEST_MISSING = 20
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NOTE = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]*)[)\]]\s*", re.DOTALL)


def is_missing(value: object) -> bool:
    """Whether a value says that there is none. A post's text is never put to this test: it may well be "None"."""
    if type(value) is str:
        # Nan is a town and a province, and no program writes "not a number" like that.
        return len(value) < _LONGEST_MISSING and value.strip().lower() in _MISSING and value.strip() != "Nan"
    return value is None or (isinstance(value, float) and value != value)


def bare(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", name).lower()


def split_heading(heading: str) -> tuple[str, str | None]:
    """The name, and the note in brackets after it, which gives a unit or a zone: "Depth (km)" is "Depth" and "km"."""
    found = _NOTE.fullmatch(heading)
    return (found[1], found[2].strip()) if found else (heading, None)


def match_columns(headings: Iterable[str], names: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """The heading of each field that has one. `names` gives what each field may be called, best first.

    Case, spaces and punctuation do not count, and a heading may end in a note in brackets. Of the headings with one
    name, that which is spelled exactly so wins, then one with no note, then the first.

    >>> match_columns(["Event ID", "Depth (km)", "Source"], {"event_id": ["event_id"], "depth": ["depth"]})
    {'event_id': 'Event ID', 'depth': 'Depth (km)'}
    """
    listed = list(headings)
    by_bare = {bare(split_heading(heading)[0]): heading for heading in reversed(listed)}
    by_bare |= {bare(heading): heading for heading in reversed(listed)}
    found = {
        field: [name if name in listed else by_bare[bare(name)] for name in called if bare(name) in by_bare]
        for field, called in names.items()
    }
    return {field: matches[0] for field, matches in found.items() if matches}
