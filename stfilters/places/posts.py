"""What the ranker sees of a post."""

import re
from typing import NamedTuple

from stfilters.records import Span

# What stands between a town and its region: "Bangor, Maine", "Bangor (Maine)", "#Bangor #Maine".
_QUALIFYING_GAP = re.compile(r"\s?[,(/]?\s?#?")


class Mention(NamedTuple):
    name: str
    candidates: bytes  # from `Matcher.candidates`
    qualifier: int  # the position of the mention that directly follows it, or -1


class Post(NamedTuple):
    """Posts that are equal in this get equal answers, so it also keys the cache of answers."""

    lang: str
    mentions: tuple[Mention, ...]


def distinct_names(text: str, spans: list[Span]) -> tuple[list[tuple[str, int]], list[int]]:
    """The (name, qualifier) of each mention, and which mention each span is.

    A name means one place throughout a post, unless different names follow it: "Portland, Maine or Portland, Oregon".
    """
    names: list[str] = []
    qualifiers: list[str | None] = []
    positions: dict[tuple[str, str | None], int] = {}
    mention_of_span = []
    for span, following in zip(spans, [*spans[1:], None], strict=True):
        name = span["text"]
        adjacent = following and _QUALIFYING_GAP.fullmatch(text, span["end"], following["start"])
        qualifier = following["text"] if following and adjacent else None
        position = positions.get((name, qualifier))
        if position is None:
            position = positions.setdefault((name, None), len(names))
            if position == len(names) or qualifiers[position]:
                position = len(names)
                names.append(name)
                qualifiers.append(None)
            qualifiers[position] = qualifier
            positions[name, qualifier] = position
        mention_of_span.append(position)
    pairs = [(name, positions[after, None] if after else -1) for name, after in zip(names, qualifiers, strict=True)]
    return pairs, mention_of_span
