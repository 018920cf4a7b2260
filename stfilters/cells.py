"""Tables as people and programs write them: which cells are empty, and which spellings are one name."""

import re

# As R, pandas, spreadsheets, databases and people write "no value".
_MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "nat", "null", "none", "\\n"}
)
_LONGEST_MISSING = 20
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def is_missing(value: object) -> bool:
    """Whether a value says that there is none. A post's text is never put to this test: it may well be "None"."""
    if type(value) is str:
        # Nan is a town and a province, and no program writes "not a number" like that.
        return len(value) < _LONGEST_MISSING and value.strip().lower() in _MISSING and value.strip() != "Nan"
    return value is None or (isinstance(value, float) and value != value)


def bare(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", name).lower()
