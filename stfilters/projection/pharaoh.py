"""Word links in the Pharaoh format: "0-0 1-2" links source token 0 to target token 0, and 1 to 2."""

import re
from collections.abc import Iterable

from stfilters.errors import BadRecord

WordLink = tuple[int, int]  # source token, target token
WeightedLink = tuple[int, int, float]  # a link and its confidence

# Gold files mark a link that is possible, but not sure, with "?" or "p".
_LINK = re.compile(r"([0-9]{1,9})([-?p])([0-9]{1,9})")


def parse(alignment: object, sure_only: bool = False) -> list[WordLink]:
    matches = [_LINK.fullmatch(link) for link in alignment.split()] if isinstance(alignment, str) else [None]
    if not all(matches):
        raise BadRecord('the alignment is not a string of links such as "0-0 1-2"')
    return [(int(m[1]), int(m[3])) for m in matches if m and (m[2] == "-" or not sure_only)]


def written(links: Iterable[WordLink | WeightedLink]) -> str:
    return " ".join([f"{link[0]}-{link[1]}" for link in links])
