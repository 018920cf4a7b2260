"""The candidates of a batch of posts, and how they stand to each other."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array, spread
from stfilters.places.entries import KINDS, LEVELS, SETTLED
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.places.posts import Post

# How a candidate stands to another place. Of those that hold, the last counts.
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
# From this relation on, two places are as good as one: a town and its suburb, or the region that is named for it.
CLOSE_BY = RELATIONS.index("within 40 km")
# A mention hears only this many mentions each way, and of those only the likely meanings, which keeps time linear.
_WINDOW = 12
_LIKELY = 0.01
_MOST_MENTIONS = 200
_PORTION = 20_000  # candidates
_LISTENERS_AT_ONCE = 1000
_SETTLED = np.isin(KINDS, SETTLED)


class Case(IntEnum):
    """How a name is written in the post."""

    MIXED = 0
    LOWER = 1
    UPPER = 2
    OTHER_SCRIPT = 3  # than Latin

    @classmethod
    def of(cls, name: str, key: str) -> "Case":
        if not key.isascii():
            return cls.OTHER_SCRIPT
        return cls.LOWER if name.islower() else cls.UPPER if name.isupper() else cls.MIXED


class Candidate(NamedTuple):
    """One place that a name may mean, and how the name matched it."""

    row: int
    form: int
    role: int
    unlike: int  # 1 for an alias that looks nothing like the place's name: mostly a long-forgotten one
    case: int
    length: int  # of the name's key


_CANDIDATE_BYTES = 4 * len(Candidate._fields)


def portions(posts: list[Post]) -> Iterator[list[Post]]:
    """The posts in portions that are ranked in bounded memory. One of very many mentions is cut into several."""
    portion: list[Post] = []
    size = 0
    for post in posts:
        for piece in [post] if len(post.mentions) <= _MOST_MENTIONS else _pieces(post):
            portion.append(piece)
            size += sum([len(mention.candidates) for mention in piece.mentions]) // _CANDIDATE_BYTES
            if size > _PORTION:
                yield portion
                portion, size = [], 0
    if portion:
        yield portion


def _pieces(post: Post) -> Iterator[Post]:
    for start in range(0, len(post.mentions), _MOST_MENTIONS):
        mentions = post.mentions[start : start + _MOST_MENTIONS]
        within = {start + at: at for at in range(len(mentions))}
        yield post._replace(mentions=[one._replace(qualifier=within.get(one.qualifier, -1)) for one in mentions])


class Candidates:
    """The candidates of all mentions of some posts, as flat arrays in the order of post, mention and row."""

    def __init__(self, gazetteer: Gazetteer, posts: Sequence[Post]) -> None:
        self.gazetteer, self.columns, self.posts = gazetteer, gazetteer.arrays, posts
        mentions = [mention for post in posts for mention in post.mentions]
        table = np.frombuffer(b"".join([mention.candidates for mention in mentions]), np.int32)
        fields = table.reshape(-1, len(Candidate._fields)).T.astype(np.intp, order="C")
        self.row, self.form, self.role, self.unlike, self.case, self.length = fields
        self.counts = np.array([len(mention.candidates) for mention in mentions]) // _CANDIDATE_BYTES
        self.mention = np.arange(len(mentions)).repeat(self.counts)
        self.repeats = np.array([mention.repeats for mention in mentions])[self.mention]
        sizes = np.array([len(post.mentions) for post in posts])
        self.post = np.arange(len(posts)).repeat(sizes)[self.mention]
        self._post_end = sizes.cumsum()[self.post]
        self.company = sizes[self.post]  # how many mentions its post has
        self._post_start = self._post_end - sizes[self.post]
        qualifiers = np.array([mention.qualifier for mention in mentions])[self.mention]
        self.qualifier = np.where(qualifiers < 0, -1, qualifiers + self._post_start)
        self.is_pair = np.array([mention.is_pair for mention in mentions])[self.mention]
        self.kind = self.columns["kind"][self.row].astype(np.intp)
        self.parents = [self.columns[level][self.row] for level in LEVELS]
        self.fame = self.columns["fame"][self.row].astype(float)
        # A sea or landmark with 100 names counts as a town of half a million, and one with none as next to nothing.
        self.people = np.where(_SETTLED[self.kind], self.columns["population"][self.row] + 100.0, 50 * self.fame**2 + 5)
        self.size = np.log10(self.people) - 4
        self._keys = self.mention * len(gazetteer) + self.row

    def __len__(self) -> int:
        return len(self.row)

    def find(self, mentions: Array, rows: Array) -> tuple[Array, Array]:
        """The positions at which `rows` is a candidate of `mentions`, and the positions of those candidates."""
        asked = ((mentions >= 0) & (rows >= 0)).nonzero()[0]
        keys = mentions[asked] * len(self.gazetteer) + rows[asked]
        found = np.minimum(self._keys.searchsorted(keys), len(self) - 1)
        hit = self._keys[found] == keys
        return asked[hit], found[hit]

    def support(self, listening: Array, belief: Array, emphasis: Array) -> Array:
        """[2, relations, candidates]: how many other mentions are believed to stand in each relation to a candidate.

        In the second of the two, each counts as much as its `emphasis`. Only the `listening` candidates get any.
        """
        likely = (belief > _LIKELY).nonzero()[0]
        starts = self.mention[likely].searchsorted(np.arange(len(self.counts) + 1))
        first = starts[np.maximum(self._post_start, self.mention - _WINDOW)]
        last = starts[np.minimum(self._post_end, self.mention + _WINDOW + 1)]
        own_first, own_last = starts[self.mention], starts[self.mention + 1]
        everyone = (listening & (last - first > own_last - own_first)).nonzero()[0]
        support = np.zeros((2, len(RELATIONS), len(self)))
        for start in range(0, len(everyone), _LISTENERS_AT_ONCE):
            some = everyone[start : start + _LISTENERS_AT_ONCE]
            # The speakers of a listener are one run of `likely`, less those of its own mention in the middle.
            listeners, positions = spread(first[some], (last - own_last + own_first)[some])
            positions += np.where(positions < own_first[some][listeners], 0, (own_last - own_first)[some][listeners])
            speakers = likely[positions]
            cells = relations(self.columns, self.row[some][listeners], self.row[speakers]) * len(some) + listeners
            for tally, amounts in zip(support, (belief[speakers], belief[speakers] * emphasis[speakers]), strict=True):
                tally[:, some] = np.bincount(cells, amounts, len(RELATIONS) * len(some)).reshape(len(RELATIONS), -1)
        return support

    def hinted(self, hints: list[tuple[int, ...]]) -> Array:
        """[relations, candidates]: whether one of its post's `hints`, which are rows, stands in each relation to it."""
        ends = np.cumsum([0, *map(len, hints)])
        listeners, positions = spread(ends[self.post], ends[self.post + 1])
        rows = np.array([row for rows in hints for row in rows], np.intp)
        hinted = np.zeros((len(RELATIONS), len(self)), bool)
        hinted[relations(self.columns, self.row[listeners], rows[positions]), listeners] = True
        return hinted


def relations(columns: dict[str, Array], places: Array, others: Array) -> Array:
    """The position in `RELATIONS` of how each place stands to the other one."""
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
