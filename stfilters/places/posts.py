"""What the ranker sees of a post."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from stfilters.places.spelling import TOO_LONG
from stfilters.places.wording import wording
from stfilters.records import Record, Span

# What stands between two spans. The first two can join a town to its region: "Bangor, Maine", "#Bangor #Maine".
# The third is a word such as "and", which makes a list of them, unless it is the language's "in".
_GAP = re.compile(r"(\s?[,(]\s?#?)|(\s?/?\s?#?)|(.{1,6})")
_APART, _COMMA, _SPACE, _SHORT = range(4)


class Hints(NamedTuple):
    """The rows of places that a post comes from, by what is not in its text."""

    attached: tuple[int, ...] = ()  # its GPS point or its platform's place
    profile: tuple[int, ...] = ()
    collection: tuple[int, ...] = ()  # --near and --country


NO_HINTS = Hints()


class Toponym(NamedTuple):
    text: str
    label: str = "LOCATION"
    wider: str = ""  # the text with a generic word that stands just outside the span: "Washington state"


class Mention(NamedTuple):
    candidates: bytes  # from `Resolver.candidates`
    qualifier: int = -1  # the position of the mention that directly follows it
    is_pair: bool = False  # whether the two are joined by a comma, and are no part of a longer list
    repeats: int = 1  # how many spans it stands for


class Post(NamedTuple):
    lang: str
    mentions: list[Mention]
    mention_of_span: list[int]
    hints: Hints = NO_HINTS


# All of a record that its answer depends on, and so the key of the cache of answers: its language and hints, then for
# each spatial span the gap before it and the fields of its `Toponym`. A flat tuple is the cheapest to make and to hash.
Gist = tuple[Any, ...]
_PARTS_OF_A_SPAN = 4


def gist(record: Record, spans: list[Span], hints: Hints) -> Gist:
    text, speech = record["text"], wording(record["lang"])
    parts = [record["lang"], hints]
    last_end = -1
    for span in spans:
        start, end = speech.widened(text, span["start"], span["end"])
        gap = _APART
        if last_end >= 0 and (between := _GAP.fullmatch(text, last_end, start)):
            gap = _SPACE if between[0].strip(" #") in speech.within else between.lastindex or _APART
        wider = text[start:end][:TOO_LONG] if end - start > len(span["text"]) else ""
        parts += gap, span["text"][:TOO_LONG], span["label"], wider
        last_end = end
    return tuple(parts)


def read_gist(parts: Gist, candidates: Callable[[Toponym, str], bytes]) -> Post:
    """A name is one mention throughout a post, unless different names follow it: "Portland, ME or Portland, OR"."""
    lang, hints, *of_spans = parts
    gaps, texts, labels, wider = (of_spans[field::_PARTS_OF_A_SPAN] for field in range(_PARTS_OF_A_SPAN))
    gaps += _APART, _APART  # behind the last span
    names = list(map(Toponym, texts, labels, wider))
    # Each name with the one that qualifies it, if any.
    pairs = [(name, names[at + 1] if gaps[at + 1] in (_COMMA, _SPACE) else None) for at, name in enumerate(names)]
    # A bare name means what it does where it is first qualified, except in "New York, New York".
    first = {name: (name, qualifier) for name, qualifier in reversed(pairs) if qualifier and qualifier != name}
    meant = [(name, qualifier) if qualifier else first.get(name, (name, None)) for name, qualifier in pairs]

    repeats = Counter(meant)
    positions = {pair: position for position, pair in enumerate(repeats)}
    mentions = [Mention(candidates(name, lang), repeats=count) for (name, _), count in repeats.items()]
    mention_of_span = [positions[pair] for pair in meant]
    for at, (_, qualifier) in enumerate(pairs):
        if qualifier and (following := mention_of_span[at + 1]) != (own := mention_of_span[at]):
            is_pair = gaps[at + 1] == _COMMA and gaps[at] != _COMMA and gaps[at + 2] == _APART
            mentions[own] = mentions[own]._replace(qualifier=following, is_pair=is_pair)
    return Post(lang, mentions, mention_of_span, hints)
