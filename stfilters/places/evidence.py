"""The ranker's features, for all candidates of a batch at once. Training and ranking both read them from here."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stfilters.archive import Array
from stfilters.packs import rows as pack_rows
from stfilters.places.entries import KINDS, LEVELS, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.places.matching import Candidate
from stfilters.places.posts import Post
from stfilters.places.runs import spread

# A mention hears only this many mentions each way, and of those only the likely meanings, which keeps time linear.
_WINDOW = 12
_LIKELY = 0.02
_SHORT_NAME = 3
RELATIONS = (
    "unrelated",
    "within 600 km",
    "same country",
    "same admin1",
    "within 150 km",
    "within 40 km",
    "in that country",
    "in that admin1",
    "in that admin2",
    "its country",
    "its region",
    "same place",
)


class Term(NamedTuple):
    """One feature. It adds `weights[name][slots] * values` to the candidates' scores."""

    name: str
    size: int
    slots: Array | int
    values: Array | float = 1.0
    sign: int = 0  # 1 if it can only speak for a candidate, -1 if only against: training is held to that


class Candidates:
    """The candidates of all mentions of some posts, as flat arrays in the order of post, mention and row."""

    def __init__(self, gazetteer: Gazetteer, posts: Sequence[Post]) -> None:
        self.gazetteer, self.columns, self.posts = gazetteer, gazetteer.arrays, posts
        mentions = [mention for post in posts for mention in post.mentions]
        table = np.frombuffer(b"".join([mention.candidates for mention in mentions]), np.int32)
        fields = table.reshape(-1, len(Candidate._fields)).T.astype(np.intp, order="C")
        self.row, self.role, self.case, self.length = fields
        self.counts = np.array([len(mention.candidates) for mention in mentions]) // (4 * len(Candidate._fields))
        self.mention = np.arange(len(mentions)).repeat(self.counts)
        sizes = np.array([len(post.mentions) for post in posts])
        self.post_of_mention = np.arange(len(posts)).repeat(sizes)
        self._post_end = sizes.cumsum()[self.post_of_mention]
        self._post_start = self._post_end - sizes[self.post_of_mention]
        qualifiers = np.array([mention.qualifier for mention in mentions])
        self._qualifier = np.where(qualifiers < 0, -1, qualifiers + self._post_start)[self.mention]
        self.kind = self.columns["kind"][self.row].astype(np.intp)
        self.parents = [self.columns[level][self.row] for level in LEVELS]
        self._keys = self.mention * (len(gazetteer) + 1) + self.row

    def own_terms(self) -> Iterator[Term]:
        """What speaks for a candidate before the other mentions are heard."""
        kinds, roles = len(KINDS), len(Role)
        people = self.columns["population"][self.row] + 100.0
        size = np.log10(people) - 4
        yield Term("bias", 1, 0)
        yield Term("kind", kinds, self.kind)
        yield Term("size", 1, 0, size)
        yield Term("size by kind", kinds, self.kind, size)
        yield Term("fame", 1, 0, np.log1p(self.columns["fame"][self.row], dtype=float))
        yield Term("seat", 3, self.columns["seat"][self.row], sign=1)
        yield Term("share of namesakes", 1, 0, people / np.bincount(self.mention, people)[self.mention])
        yield Term("namesakes", 1, 0, np.log(self.counts[self.mention]))
        yield Term("role", roles, self.role)
        yield Term("role by case", roles * 3, self.role * 3 + self.case)
        yield Term("role of short name", roles, self.role, self.length <= _SHORT_NAME)
        yield Term("length", 1, 0, np.log(self.length + 1.0) - 2)
        yield Term("attention", 2, (self.kind == KINDS.index("country")) * 1, self._attention(), sign=1)
        # A town often shares its name with the region around it. The more of that it fills, the likelier it is meant.
        namesake = np.zeros(len(self.row))
        for parents in self.parents:
            towns, regions = self._find(self.mention, np.where(self.kind == KINDS.index("city"), parents, -1))
            np.maximum.at(namesake, regions, people[towns])
        yield Term("holds its namesake", kinds, self.kind, namesake > 0)
        yield Term("filled by its namesake", kinds, self.kind, np.sqrt(np.minimum(namesake / people, 1)))
        yield Term("holds a large namesake", kinds, self.kind, np.log10(np.maximum(namesake / 1e5, 1)))

    def context_terms(self, belief: Array) -> Iterator[Term]:
        """What the other mentions say, where `belief` is how likely each candidate seemed so far."""
        # The pattern "town, region" speaks for both, however unlikely either was alone.
        inside, holds = np.zeros(len(self.row)), np.zeros(len(self.row))
        settled = np.zeros(len(self.counts), bool)
        for level, parents in zip(LEVELS, self.parents, strict=True):
            towns, regions = self._find(self._qualifier, np.where(parents == self.row, -1, parents))
            inside[towns] = np.maximum(inside[towns], 0.5 + np.sqrt(belief[regions]) / 2)
            np.maximum.at(holds, regions, 0.5 + np.sqrt(belief[towns]) / 2)
            settled[self.mention[towns]] |= level != "country"
        yield Term("inside its qualifier", 1, 0, inside, sign=1)
        yield Term("holds what it qualifies", 1, 0, holds, sign=1)
        is_region = (self.kind == KINDS.index("admin1")) | (self.kind == KINDS.index("country"))
        region_belief = np.bincount(self.mention, belief * is_region, len(self.counts) + 1)
        yield Term(
            "outside its qualifier", len(KINDS), self.kind, region_belief[self._qualifier] * (inside == 0), sign=-1
        )

        # Where a qualifier has named the region, the rest of the post has no say.
        support = self._support(belief) * ~settled[self.mention]
        yield Term("other mentions", 1, 0, np.log1p(support.sum(0)))
        for relation, amount in zip(RELATIONS[1:], support[1:], strict=True):
            yield Term(f"any: {relation}", 1, 0, np.sqrt(np.minimum(amount, 1.0)), sign=1)
            yield Term(f"many: {relation}", 1, 0, np.log1p(amount), sign=1)
        yield Term("isolated", len(KINDS), self.kind, (support[0] > 0) & (support[1:].sum(0) == 0), sign=-1)

    def _support(self, belief: Array) -> Array:
        """[relations, candidates]: how many of the other mentions are believed to stand in each relation to it."""
        likely = (belief > _LIKELY).nonzero()[0]
        starts = self.mention[likely].searchsorted(np.arange(len(self.counts) + 1))
        first = np.maximum(self._post_start[self.mention], self.mention - _WINDOW)
        last = np.minimum(self._post_end[self.mention], self.mention + _WINDOW + 1)
        before = spread(starts[first], starts[self.mention])
        after = spread(starts[self.mention + 1], starts[last])
        listeners, speakers = np.concatenate([before[0], after[0]]), likely[np.concatenate([before[1], after[1]])]
        cells = relations(self.columns, self.row[listeners], self.row[speakers]) * len(self.row) + listeners
        return np.bincount(cells, belief[speakers], len(RELATIONS) * len(self.row)).reshape(len(RELATIONS), -1)

    def _find(self, mentions: Array, rows: Array) -> tuple[Array, Array]:
        """The positions at which `rows` is a candidate of `mentions`, and the positions of those candidates."""
        asked = ((mentions >= 0) & (rows >= 0)).nonzero()[0]
        keys = mentions[asked] * (len(self.gazetteer) + 1) + rows[asked]
        found = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        hit = self._keys[found] == keys
        return asked[hit], found[hit]

    def _attention(self) -> Array:
        langs = [post.lang for post in self.posts]
        attention = np.zeros(len(self.row))
        for lang in set(langs):
            countries, logarithms = _attention_table(self.gazetteer, lang)
            spoken = np.array([other == lang for other in langs])[self.post_of_mention[self.mention]]
            attention[spoken] = logarithms[countries.searchsorted(self.parents[0][spoken])]
        return attention


@cache
def _attention_table(gazetteer: Gazetteer, lang: str) -> tuple[Array, Array]:
    """The rows of all countries, and log10 of how much more than their due a language speaks of them."""
    times = {code: float(factor) for factor, *codes in pack_rows(lang, "places/countries.tsv") for code in codes}
    countries = sorted([(-1, ""), *((row, code) for code, row in gazetteer.meta["countries"].items())])
    return np.array([row for row, _ in countries]), np.log10([times.get(code, 1) for _, code in countries])


def relations(columns: dict[str, Array], places: Array, others: Array) -> Array:
    """The closest of `RELATIONS` in which each place stands to the other one."""
    country, admin1, admin2 = (columns[level][places] for level in LEVELS)
    other_country, other_admin1, other_admin2 = (columns[level][others] for level in LEVELS)
    km = distance_km(columns["lat"][places], columns["lon"][places], columns["lat"][others], columns["lon"][others])
    tests = (
        km < 600,
        (country == other_country) & (country >= 0),
        (admin1 == other_admin1) & (admin1 >= 0),
        km < 150,
        km < 40,
        country == others,
        admin1 == others,
        admin2 == others,
        places == other_country,
        (places == other_admin1) | (places == other_admin2),
        places == others,
    )
    closest = np.zeros(len(places), np.intp)
    for number, holds in enumerate(tests, 1):
        closest[holds] = number
    return closest
