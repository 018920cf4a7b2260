"""What all the posts about an event tell about any one of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from datetime import tzinfo
from functools import cached_property
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

from stfilters.events.posts import ANOTHER_EVENT, Mention, Post, Site
from stfilters.events.schema import EVENT
from stfilters.scoring.similarity import DAY

# Numbers are left out, since one value can be both a depth and a magnitude (Diamonds section 6).
POOLED_KINDS = frozenset({"country", "region", "city", "date", "time", "duration"})
# The paper shares all features. Keeping the commonest keeps time linear in the number of posts.
_MOST_SHARED = 6
# Posts are strays if they are less than this share of all, and more than so many days pass before the next.
_STRAY_SHARE, _STRAY_GAP = 0.2, 3
# A place is common if it is named more than this share as often as the most named of its kind.
_COMMON_SHARE = 0.2

# For each value, how often it stands between each pair of words.
Contexts = dict[Hashable, dict[tuple[str, str], int]]


class Stamp(NamedTuple):
    time: float
    post_id: str


class _Days:
    """The number of posts on each day, and the first of them."""

    def __init__(self) -> None:
        self._counts: dict[float, int] = defaultdict(int)
        self._firsts: dict[float, Stamp] = {}

    def add(self, time: float, post_id: str) -> None:
        day = time // DAY
        self._counts[day] += 1
        if day not in self._firsts or (time, post_id) < self._firsts[day]:
            self._firsts[day] = Stamp(time, post_id)

    def first_post(self) -> Stamp | None:
        """The first, passing over a few strays that come days before the rest."""
        if not (days := sorted(self._counts)):
            return None
        total, before, first_day = sum(self._counts.values()), 0, days[0]
        for day, following in pairwise(days):
            before += self._counts[day]
            if following - day > _STRAY_GAP and before / total < _STRAY_SHARE:
                first_day = following
        return self._firsts[first_day]


class Background:
    """Counts over an event's posts. No result depends on the order of the posts."""

    def __init__(self) -> None:
        self._naming, self._others = _Days(), _Days()  # the posts that have a word for the event, and the rest
        self._lead_of_past = 0  # how many more posts look back on an event than speak of a present one
        self._contexts: Contexts = defaultdict(dict)
        self._counted: set[int] = set()  # so that a post and its retweets count once in `_contexts`
        self._keys: set[int] = set()

    def add(self, post: Post) -> bool:
        """Returns whether the post is new. One that is read twice counts once."""
        if post.key in self._keys:
            return False
        self._keys.add(post.key)
        self._count(post)
        return True

    def _count(self, post: Post) -> None:
        names_event = EVENT in post.signs
        if post.time is not None:
            (self._naming if names_event else self._others).add(post.time, post.id)
        if not post.mentions:
            return
        looks_back = not names_event and ANOTHER_EVENT in post.mentions[-1].vetoed
        self._lead_of_past += 1 if looks_back else -1
        words = post.words
        for mention in post.mentions:
            if mention.kind in POOLED_KINDS:
                at = mention.at
                after = at + mention.end - mention.start
                context = (words[at - 1] if at else "", words[after] if after < len(words) else "")
                if (key := hash((post.witness, mention.value, context))) not in self._counted:
                    self._counted.add(key)
                    counts = self._contexts[mention.value]
                    counts[context] = counts.get(context, 0) + 1

    def summary(self) -> "Summary":
        first_post = self._naming.first_post() or self._others.first_post()
        return Summary(self._contexts, first_post, long_past=self._lead_of_past > 0)


class Summary:
    """A background at one moment, with what follows from it worked out once."""

    def __init__(self, contexts: Contexts, first_post: Stamp | None, long_past: bool) -> None:
        self._contexts = contexts
        self.first_post = None if long_past else first_post
        self.long_past = long_past  # most posts look back on it, so what they say of the past is about this event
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
