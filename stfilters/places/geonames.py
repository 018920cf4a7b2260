"""GeoNames' conventions: feature codes and alternate names."""

import re
from collections.abc import Iterable

from stfilters.places.entries import Name, Role

# Letters beyond the Latin and Cyrillic blocks, which no language pack is written in.
_OTHER_SCRIPT = re.compile("[\u0370-\u03ff\u0530-\u1dff\u2100-\U0010ffff]")
_LONGEST_CODE = 4


def alternate_names(texts: Iterable[str]) -> list[Name]:
    """The useful ones of a place's untagged alternate names. Those in lower case are machine transliterations."""
    return [
        Name(text, Role.CODE if len(text) <= _LONGEST_CODE and text.isupper() else Role.ALIAS)
        for text in texts
        if text and not text.islower() and not _OTHER_SCRIPT.search(text)
    ]
