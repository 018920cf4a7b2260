"""What the slot CRF is told of a post: its words, its mentions, and features shared over an event (Diamonds 6)."""

import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property, lru_cache
from heapq import nsmallest
from itertools import repeat
from typing import NamedTuple

from stfilters.events import cues
from stfilters.events.reading import DIGIT, Mention
from stfilters.events.reports import Report, Reporter
from stfilters.events.schema import Schema
from stfilters.events.sites import Site
from stfilters.records import Record
from stfilters.tagging.features import REACH
from stfilters.text.forms import placeholder

# The paper's threshold for approximate matching.
SIMILARITY = 0.95


@dataclass(frozen=True)
class Method:
    """How a model was trained, and so how it has to be applied."""

    similarity: float | None = SIMILARITY  # None is strict matching (section 2.4); else approximate (section 5)
    aggregate: bool = True  # whether features are shared over an event's posts (section 6)
    plain: bool = False  # only what the paper has: no cue patterns, no rising tolls, no derived values


class Post(NamedTuple):
    report: Report
    # The tokens in and around the mentions as the CRF sees them, with no digit but 0 and no link or handle.
    words: tuple[str, ...]
    mentions: list[Mention]
    # Where the schema has text slots, which any tokens can fill: all of them, each with the space after it.
    pieces: tuple[str, ...] = ()


def read_post(record: Record, reporter: Reporter, schema: Schema) -> Post:
    """An annotated record that is known to be about an event of the schema's kind."""
    reader = reporter.reader(record["lang"])
    reading = reader.finish(reader.skim(record | {"event_id": "known"}))
    reports = reporter.reports(reading)
    report = next((report for report in reports if schema.name in report.kinds), reports[0])
    mentions = [own for mention in reading.mentions if (own := _for_schema(mention, schema))]
    tokens = reading.record["tokens"]
    pieces: tuple[str, ...] = ()
    if any(slot.type == "text" for slot in schema.slots.values()):
        pieces = _pieces(reading.record)
    else:
        tokens = _crop(tokens, mentions)
    return Post(report, tuple(map(_word, tokens)), mentions, pieces)


def _for_schema(mention: Mention, schema: Schema) -> Mention | None:
    """A copy that knows only this schema's slots."""
    slots = tuple(slot for slot in mention.slots if slot in schema.slots)
    if mention.counted or mention.kind == "place" or not (slots or mention.kind in POOLED_KINDS):
        return None
    cue = mention.cue if mention.cue in slots else slots[0] if slots and cues.SCENE in mention.marks else None
    return replace(mention, slots=slots, cue=cue, at=mention.start)


@lru_cache(maxsize=50_000)
def _word(token: str) -> str:
    return sys.intern(DIGIT.sub("0", placeholder(token)))


def _crop(tokens: Sequence[str], mentions: list[Mention]) -> list[str]:
    """Only the tokens that a mention's features can see. Each mention is told where it is `at` among them."""
    kept: list[str] = []
    done = 0
    for mention in mentions:
        start = mention.start - REACH
        if start < done:
            start = done
        seen = tokens[start : mention.end + REACH]
        kept += seen
        done = start + len(seen)
        mention.at = len(kept) - done + mention.start
    return kept


def _pieces(record: Record) -> tuple[str, ...]:
    text, offsets = record["text"], record["offsets"]
    return tuple(text[start:end] for start, end in zip(offsets, [*offsets[1:], len(text)], strict=False))


# Numbers are left out, since one value can be both a depth and a magnitude (Diamonds section 6).
POOLED_KINDS = frozenset({"country", "region", "city", "date", "time", "duration"})
# The paper shares all features. Keeping the commonest keeps time linear in the number of posts.
_MOST_SHARED = 6
# A place is common if it is named more than this share as often as the most named of its kind.
_COMMON_SHARE = 0.2

# For each value, how often it stands between each pair of words.
Contexts = dict[Hashable, dict[tuple[str, str], int]]


class Background:
    """What all the posts about an event tell about any one of them. No result depends on the order of the posts."""

    def __init__(self, posts: Iterable[Post] = ()) -> None:
        self._contexts: Contexts = defaultdict(dict)
        self._counted: set[int] = set()  # so that a post and its retweets count once in `_contexts`
        self._keys: set[int] = set()
        for post in posts:
            self.add(post)

    def add(self, post: Post) -> bool:
        """Returns whether the post is new. One that is read twice counts once."""
        if post.report.key in self._keys:
            return False
        self._keys.add(post.report.key)
        self._count(post)
        return True

    def _count(self, post: Post) -> None:
        words = post.words
        for mention in post.mentions:
            if mention.kind in POOLED_KINDS:
                at = mention.at
                after = at + mention.end - mention.start
                context = (words[at - 1] if at else "", words[after] if after < len(words) else "")
                if (key := hash((post.report.witness, mention.value, context))) not in self._counted:
                    self._counted.add(key)
                    counts = self._contexts[mention.value]
                    counts[context] = counts.get(context, 0) + 1

    def summary(self) -> "Summary":
        return Summary(self._contexts)


class Summary:
    """A background at one moment, with what follows from it worked out once."""

    def __init__(self, contexts: Contexts) -> None:
        self._contexts = contexts
        self._shared: dict[Hashable, tuple[str, ...]] = {}

    def shared_features(self, mention: Mention) -> tuple[str, ...]:
        """The words before and after all mentions of this value, and for a place, how it ranks among the others."""
        if (features := self._shared.get(mention.value)) is None:
            counts: dict[str, int] = defaultdict(int)
            for (before, after), count in self._contexts.get(mention.value, {}).items():
                counts[f"=before {before.lower()}"] += count
                counts[f"=after {after.lower()}"] += count
            features = tuple(nsmallest(_MOST_SHARED, counts, key=lambda feature: (-counts[feature], feature)))
            if isinstance(mention.value, Site):
                features += (f"={mention.kind} {self._standing(mention.value)}",)
            self._shared[mention.value] = features
        return features

    @cached_property
    def zone(self) -> tzinfo | None:
        """The time zone of the most named town or region in the most named country, else that country's."""
        if not self._sites:
            return None
        [(country, _)] = self._countries.most_common(1)
        inside = [site for site in self._sites if site.country == country]
        return next((site for site in inside if site.kind != "country"), inside[0]).zone

    def _standing(self, site: Site) -> str:
        """Whether it lies in the most named country, and how often it is named beside the others of its kind."""
        at_home = self._countries[site.country] == max(self._countries.values(), default=0)
        share = self._sites.get(site, 0) / self._most_named.get(site.kind, 1)
        rank = "first" if share == 1 else "common" if share > _COMMON_SHARE else "rare"
        return f"{'home' if at_home else 'abroad'} {rank}"

    @cached_property
    def _sites(self) -> dict[Site, int]:
        """How often each place is named, commonest first."""
        counts = {site: sum(found.values()) for site, found in self._contexts.items() if isinstance(site, Site)}
        ranked = sorted(counts, key=lambda site: (-counts[site], site.name, site.kind, site.lat, site.lon))
        return {site: counts[site] for site in ranked}

    @cached_property
    def _countries(self) -> Counter[str | None]:
        counts: Counter[str | None] = Counter()
        for site, count in self._sites.items():
            counts[site.country] += count
        return counts

    @cached_property
    def _most_named(self) -> dict[str, int]:
        """For each kind of place, the count of its commonest."""
        return {site.kind: count for site, count in reversed(self._sites.items())}


# For each mention: where it is `at`, its length in tokens, its kind, and the other features of its first token.
Outline = tuple[tuple[int, int, str, tuple[str, ...]], ...]


def outline_of(post: Post, summary: Summary, method: Method, learnt_as: Mapping[str, str] | None = None) -> Outline:
    """All that the CRF is told of a post's mentions. Their kinds stand in for the paper's entity features."""
    outline = []
    for mention in post.mentions:
        features = summary.shared_features(mention) if method.aggregate and mention.kind in POOLED_KINDS else ()
        if mention.cue and not method.plain:
            features = (f"=cue {(learnt_as or {}).get(mention.cue, mention.cue)}", *features)
        outline.append((mention.at, mention.end - mention.start, mention.kind, features))
    return tuple(outline)


def marks_of(outline: Outline) -> list[tuple[int, str]]:
    """The outline as the tagger takes it: pairs of a word's position and a feature."""
    marks = []
    for at, length, kind, features in outline:
        marks.append((at, kind))
        if length > 1:
            marks += zip(range(at + 1, at + length), repeat(f"=in {kind}"))
        if features:
            marks += zip(repeat(at), features)
    return marks
