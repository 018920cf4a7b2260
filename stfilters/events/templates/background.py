"""What all the posts about an event tell about any one of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from datetime import tzinfo
from functools import cached_property
from heapq import nsmallest
from itertools import pairwise

from stfilters.events.posts import ANOTHER_EVENT, Mention, Post, Site
from stfilters.events.schema import EVENT
from stfilters.scoring.similarity import DAY

# Numbers are left out, since one value can be both a depth and a magnitude (Diamonds section 6).
POOLED_KINDS = frozenset({"country", "region", "city", "date", "time", "duration"})
# The paper shares all features. Keeping the commonest keeps time linear in the number of posts.
_MOST_SHARED = 6
_STRAY_GAP = 3  # days

Context = tuple[str, str]


class Background:
    """Counts over an event's posts, in which retweets count once. No result depends on the order of the posts."""

    def __init__(self) -> None:
        self._looking_back: Counter[bool] = Counter()
        self._seen: set[int] = set()
        self._contexts: dict[Hashable, Counter[Context]] = defaultdict(Counter)
        self._first_of_day: dict[tuple[bool, int], tuple[float, str]] = {}
        self._posts_of_day: Counter[tuple[bool, int]] = Counter()

    def add(self, post: Post) -> None:
        if post.time is not None:
            day = (EVENT in post.signs, int(post.time // DAY))
            self._posts_of_day[day] += 1
            first = (post.time, post.id)
            self._first_of_day[day] = min(first, self._first_of_day.get(day, first))
        words = post.words
        if post.mentions:
            self._looking_back[EVENT not in post.signs and ANOTHER_EVENT in post.mentions[-1].vetoed] += 1
        for start, end, kind, value, _, _, _, at in post.mentions:
            if kind in POOLED_KINDS:
                after = at + end - start
                context = (words[at - 1] if at else "", words[after] if after < len(words) else "")
                if (key := hash((post.witness, value, context))) not in self._seen:
                    self._seen.add(key)
                    self._contexts[value][context] += 1

    def summary(self) -> "Summary":
        return Summary(self._contexts, self._first_post(), self._looking_back[True] > self._looking_back[False])

    def _first_post(self) -> tuple[float, str] | None:
        """The first post to name the event, passing over a few strays that come days before the rest."""
        days = sorted(key for key in self._first_of_day if key[0]) or sorted(self._first_of_day)
        total, before, first = sum(self._posts_of_day[day] for day in days), 0, days[:1]
        for day, following in pairwise(days):
            before += self._posts_of_day[day]
            if following[1] - day[1] > _STRAY_GAP and before * 5 < total:
                first = [following]
        return self._first_of_day[first[0]] if first else None


class Summary:
    """A background at one moment, with what follows from it worked out once."""

    def __init__(
        self, contexts: dict[Hashable, Counter[Context]], first_post: tuple[float, str] | None, long_past: bool
    ) -> None:
        self._contexts = contexts
        self.first_post = None if long_past else first_post
        self.long_past = long_past  # most posts look back on it, so what they say of the past is about this event
        self._shared: dict[Hashable, list[str]] = {}

    def shared_features(self, mention: Mention) -> list[str]:
        """The words before and after all mentions of this value, and for a place, how it ranks among the others."""
        if (features := self._shared.get(mention.value)) is None:
            counts: Counter[str] = Counter()
            for (before, after), count in self._contexts.get(mention.value, {}).items():
                counts[f"=before {before.lower()}"] += count
                counts[f"=after {after.lower()}"] += count
            features = nsmallest(_MOST_SHARED, counts, key=lambda feature: (-counts[feature], feature))
            if isinstance(mention.value, Site):
                features.append(f"={mention.kind} {self._standing(mention.value)}")
            self._shared[mention.value] = features
        return features

    @cached_property
    def _sites(self) -> dict[Site, int]:
        """How often each place is named, commonest first."""
        counts = {site: contexts.total() for site, contexts in self._contexts.items() if isinstance(site, Site)}
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0][:4])))

    @cached_property
    def _countries(self) -> Counter[str | None]:
        counts: Counter[str | None] = Counter()
        for site, count in self._sites.items():
            counts[site.country] += count
        return counts

    @cached_property
    def _most_named(self) -> dict[str, int]:
        return {site.kind: count for site, count in reversed(self._sites.items())}

    def _standing(self, site: Site) -> str:
        at_home = self._countries[site.country] == max(self._countries.values(), default=0)
        share = self._sites.get(site, 0) / self._most_named.get(site.kind, 1)
        return f"{'home' if at_home else 'abroad'} {'first' if share == 1 else 'common' if share > 0.2 else 'rare'}"

    @cached_property
    def zone(self) -> tzinfo | None:
        """The time zone of the most named town or region in the most named country, else that country's."""
        if not self._sites:
            return None
        [(country, _)] = self._countries.most_common(1)
        finer = next((site for site in self._sites if site.country == country and site.kind != "country"), None)
        return (finer or next(site for site in self._sites if site.country == country)).zone
