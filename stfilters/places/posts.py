"""What the ranker sees of a post."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from stfilters.places.spelling import TOO_LONG
from stfilters.records import Record, Span

# What stands between a town and its region: "Bangor, Maine", "Bangor (Maine)", "#Bangor #Maine".
_QUALIFYING_GAP = re.compile(r"\s?[,(/]?\s?#?")


class Hints(NamedTuple):
    """The rows of places that a post comes from, by what is not in its text."""

    attached: tuple[int, ...] = ()  # its GPS point or its platform's place
    profile: tuple[int, ...] = ()
    collection: tuple[int, ...] = ()  # --near and --country


NO_HINTS = Hints()

# All of a record that its answer depends on, and so the key of the cache of answers: its language and hints, then for
# each spatial span its text, its label and whether the next follows directly. A flat tuple is the cheapest to hash.
Gist = tuple[Any, ...]


class Mention(NamedTuple):
    candidates: bytes  # from `Matcher.candidates`
    qualifier: int = -1  # the position of the mention that directly follows it
    repeats: int = 1  # how many spans it stands for


class Post(NamedTuple):
    lang: str
    mentions: list[Mention]
    mention_of_span: list[int]
    hints: Hints = NO_HINTS


def gist(record: Record, spans: list[Span], hints: Hints) -> Gist:
    parts = [record["lang"], hints]
    end = -1
    for span in spans:
        if end >= 0:
            parts.append(_QUALIFYING_GAP.fullmatch(record["text"], end, span["start"]) is not None)
        parts += span["text"][:TOO_LONG], span["label"]
        end = span["end"]
    return (*parts, False)


def post(parts: Gist, candidates: Callable[[str, str, bool], bytes]) -> Post:
    """A name is one mention throughout a post, unless different names follow it: "Portland, ME or Portland, OR"."""
    lang, hints = parts[:2]
    names = list(zip(parts[2::3], parts[3::3], strict=True))
    pairs = [
        (name, names[at + 1] if followed else None)
        for at, (name, followed) in enumerate(zip(names, parts[4::3], strict=True))
    ]
    # A bare name means what it does where it is first qualified, except in "New York, New York".
    first = {name: (name, qualifier) for name, qualifier in reversed(pairs) if qualifier and qualifier != name}
    keys = [(name, qualifier) if qualifier else first.get(name, (name, None)) for name, qualifier in pairs]
    repeats = Counter(keys)
    positions = {key: position for position, key in enumerate(repeats)}
    following = {key: positions[keys[at + 1]] for at, key in enumerate(pairs) if key[1] and keys[at + 1] != key}
    mentions = [
        Mention(candidates(text, lang, label == "SPATIAL_ENTITY"), following.get(((text, label), qualifier), -1), count)
        for ((text, label), qualifier), count in repeats.items()
    ]
    return Post(lang, mentions, [positions[key] for key in keys], hints)
