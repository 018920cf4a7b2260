"""What the ranker sees of a post."""

import re
from collections.abc import Callable
from typing import NamedTuple

from stfilters.records import Record, Span

# What stands between a town and its region: "Bangor, Maine", "Bangor (Maine)", "#Bangor #Maine".
_QUALIFYING_GAP = re.compile(r"\s?[,(/]?\s?#?")

# All of a record that its answer depends on, and so the key of the cache of answers: its language, then for each
# spatial span its text and whether the next one follows directly. A flat tuple is the cheapest to make and to hash.
Gist = tuple[str | bool, ...]


class Mention(NamedTuple):
    candidates: bytes  # from `Matcher.candidates`
    qualifier: int  # the position of the mention that directly follows it, or -1


class Post(NamedTuple):
    lang: str
    mentions: list[Mention]
    mention_of_span: list[int]


def gist(record: Record, spans: list[Span]) -> Gist:
    parts = [record["lang"]]
    end = -1
    for span in spans:
        if end >= 0:
            parts.append(_QUALIFYING_GAP.fullmatch(record["text"], end, span["start"]) is not None)
        parts.append(span["text"])
        end = span["end"]
    return (*parts, False)


def post(parts: Gist, candidates: Callable[[str, str], bytes]) -> Post:
    """A name is one mention throughout a post, unless different names follow it: "Portland, ME or Portland, OR"."""
    lang, texts = str(parts[0]), list(map(str, parts[1::2]))
    names: list[str] = []
    qualifiers: list[str | None] = []
    positions: dict[tuple[str, str | None], int] = {}
    mention_of_span = []
    for number, (name, followed) in enumerate(zip(texts, parts[2::2], strict=True)):
        qualifier = texts[number + 1] if followed else None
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
    mentions = [
        Mention(candidates(name, lang), positions[qualifier, None] if qualifier else -1)
        for name, qualifier in zip(names, qualifiers, strict=True)
    ]
    return Post(lang, mentions, mention_of_span)
