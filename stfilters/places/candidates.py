"""What the ranker is given: a post's mentions of places, their candidates, and how those stand to each other."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from stfilters.arrays import Array, spread
from stfilters.places.entries import KINDS, LEVELS, POINT_KINDS, SETTLED
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import distance_km
from stfilters.places.spelling import TOO_LONG, name_key
from stfilters.places.wording import Wording, wording
from stfilters.records import Record, Span
from stfilters.text.place_phrases import RAIL, TRAFFIC, WATER, Cue, Phrases, Topic, phrases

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
    kind: str = ""  # what the words before it say that it is: a `Cue`'s kind
    traffic: int = 0  # the post's `Topic`, if it is rail or road


class PlaceMention(NamedTuple):
    candidates: bytes  # from `Resolver.candidates`
    qualifier: int = -1  # the position of the mention that directly follows it
    is_pair: bool = False  # whether the two are joined by a comma, and are no part of a longer list
    repeats: int = 1  # how many spans it stands for
    name: Toponym | None = None


class PostMentions(NamedTuple):
    lang: str
    mentions: list[PlaceMention]
    mention_of_span: list[int]
    hints: Hints = NO_HINTS
    traffic: int = 0
    local_news: str = ""  # the code of the country whose local news it sounds like


# All of a record that its places depend on, and so the key of the cache of answers: its language, hints, traffic
# topic, network and local news, then for each spatial span the gap before it and the fields of its `Toponym`. A flat
# tuple is the cheapest to make and to hash.
GroundingKey = tuple[Any, ...]
LANGUAGE, HINTS, _TRAFFIC, NETWORK, _LOCAL_NEWS, _FIRST_SPAN = range(6)
_PARTS_OF_A_SPAN = 5


# A post's words about its places: its key, each span's cue, its `Topic`, and the GeoNames id of the town whose
# transport it names, or 0.
Reading = tuple[GroundingKey, tuple[Cue, ...], int, int]
_LONGEST_POST = 400  # characters
STORY = 2 * max(Topic).value  # the topic of a longer text
_NEUTRAL_ROLES = ("", "at", "and")


class NameSort(NamedTuple):
    is_plain: bool  # whether it means a country or a large town, whatever the post is about
    is_river: bool  # whether some river is called so
    topic: int  # that of a line or a numbered road


def read_post(sort_of: Callable[[str, str, str], NameSort], record: Record, spans: list[Span], hints: Hints) -> Reading:
    """Most posts name only famous places. Their topic would change nothing, so the time to find it is saved."""
    text, lang = record["text"], record["lang"]
    usage, said, is_extended = _tables(lang)
    parts: list[Any] = [lang, hints, 0, 0, ""]
    cues, rivers = [], []
    topic = STORY if len(text) > _LONGEST_POST else 0
    needs_topic = topic or not spans
    last_end = qualified_end = -1
    for span in spans:
        name, label, start, end = span["text"][:TOO_LONG], span["label"], span["start"], span["end"]
        wider_end = end
        if is_extended(text, end) or text.endswith(usage.leading, 0, start):
            start, end = usage.widened(text, start, end)
            wider_end = said.qualified_end(text, end)
        gap = _APART
        if last_end >= 0 and (between := _GAP.fullmatch(text, last_end, start)):
            gap = _SPACE if between[0].strip(" #") in usage.within else between.lastindex or _APART
        cues.append(cue := said.cue(text, start, last_end))
        is_plain, is_river, line = sort_of(name, label, lang)
        kind = "article" if end <= qualified_end and not cue.kind else cue.kind  # "Freiburg (Elbe)"
        if kind == "station":
            topic |= RAIL
        elif kind == "article" and not is_river:
            kind = ""
        elif is_river and not kind and cue.role != "at":
            rivers.append(len(parts) + _PARTS_OF_A_SPAN - 1)
        if not is_plain or cue.role not in _NEUTRAL_ROLES:
            topic, needs_topic = topic | line, True
        last_end, qualified_end = end, wider_end
        parts += gap, name, label, text[start:wider_end][:TOO_LONG] if wider_end - start > len(name) else "", kind
    if needs_topic:
        of_words, parts[NETWORK], parts[_LOCAL_NEWS] = said.topic(text)
        topic |= of_words
        for at in rivers if topic & (WATER | STORY) == WATER else ():
            parts[at] = "article"
    parts[_TRAFFIC] = topic & TRAFFIC
    return tuple(parts), tuple(cues), topic, parts[NETWORK]


@lru_cache(1000)
def _tables(lang: str) -> tuple[Wording, Phrases, Callable[[str, int], object]]:
    """With a test of whether a generic word or a qualifier follows a position, as seldom one does."""
    usage, said = wording(lang), phrases(lang)
    return usage, said, re.compile("|".join([*map(re.escape, usage.trailing), said.qualifier.pattern])).match


def toponyms(key: GroundingKey) -> list[Toponym]:
    """Each span's."""
    starts = range(_FIRST_SPAN, len(key), _PARTS_OF_A_SPAN)
    return [Toponym._make((*key[start + 1 : start + _PARTS_OF_A_SPAN], key[_TRAFFIC])) for start in starts]


def is_followed_closely(key: GroundingKey, at: int) -> bool:
    """Whether only a comma, a space or the language's "in" stands between this span and the next."""
    following = _FIRST_SPAN + (at + 1) * _PARTS_OF_A_SPAN
    return following < len(key) and key[following] in (_COMMA, _SPACE)


def read_key(parts: GroundingKey, candidates: Callable[[Toponym, str], bytes]) -> PostMentions:
    """A name is one mention throughout a post, unless different names follow it: "Portland, ME or Portland, OR"."""
    lang, hints, traffic, _, country = parts[:_FIRST_SPAN]
    names = toponyms(parts)
    gaps = *parts[_FIRST_SPAN::_PARTS_OF_A_SPAN], _APART, _APART  # with two behind the last span
    if _COMMA not in gaps and _SPACE not in gaps and len(set(names)) == len(names):
        mentions = [PlaceMention(candidates(name, lang), -1, False, 1, name) for name in names]
        return PostMentions(lang, mentions, list(range(len(names))), hints, traffic, country)
    # Each name with the one that qualifies it, if any.
    pairs = [(name, names[at + 1] if gaps[at + 1] in (_COMMA, _SPACE) else None) for at, name in enumerate(names)]
    # A bare name means what it does where it is first qualified, except in "New York, New York".
    first = {name: (name, qualifier) for name, qualifier in reversed(pairs) if qualifier and qualifier != name}
    meant = [(name, qualifier) if qualifier else first.get(name, (name, None)) for name, qualifier in pairs]

    repeats = Counter(meant)
    positions = {pair: position for position, pair in enumerate(repeats)}
    mentions = [PlaceMention(candidates(name, lang), -1, False, count, name) for (name, _), count in repeats.items()]
    mention_of_span = [positions[pair] for pair in meant]
    for at, (_, qualifier) in enumerate(pairs):
        if qualifier and (following := mention_of_span[at + 1]) != (own := mention_of_span[at]):
            is_pair = gaps[at + 1] == _COMMA and gaps[at] != _COMMA and gaps[at + 2] == _APART
            packed, _, _, count, name = mentions[own]
            if is_pair and not packed and name_key(names[at].text) in wording(lang).nowhere:  # "West, Texas"
                packed = candidates(names[at]._replace(wider=f"{names[at].text}, {qualifier.text}"), lang)
            mentions[own] = PlaceMention(packed, following, is_pair, count, name)
    return PostMentions(lang, mentions, mention_of_span, hints, traffic, country)


# The candidates of a batch.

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
# A mention's context is this many mentions each way, and of those only the likely meanings, which keeps time linear.
# The limits are set by judgement, to bound time and memory.
_WINDOW = 12
_LIKELY = 0.01
_MOST_MENTIONS = 200
_CANDIDATES_AT_ONCE = 20_000  # candidates
_TARGETS_AT_ONCE = 1000
_SETTLED, _IS_POINT = np.isin(KINDS, SETTLED), np.isin(KINDS, POINT_KINDS)
_COUNTRY, _SMALLEST_COUNTRY = KINDS.index("country"), 20_000  # The Vatican is no village.
RANGES_KM = (6, 20, 80)  # from the next stop to the end of a line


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


class PlaceCandidate(NamedTuple):
    """One place that a name may mean, and how the name matched it."""

    row: int
    form: int
    role: int
    unlike: (
        int  # 1 for an alias that looks nothing like the place's name: mostly a long-forgotten one; or LACKS_ACCENTS
    )
    case: int
    length: int  # of the name's key


LACKS_ACCENTS = 2  # The post has "Santa Barbara", and this namesake is Santa Bárbara.
_CANDIDATE_BYTES = 4 * len(PlaceCandidate._fields)


def in_batches(posts: list[PostMentions]) -> Iterator[list[PostMentions]]:
    """The posts in batches that are ranked in bounded memory. One of very many mentions is cut into several."""
    batch: list[PostMentions] = []
    size = 0
    for post in posts:
        for piece in [post] if len(post.mentions) <= _MOST_MENTIONS else _pieces(post):
            batch.append(piece)
            size += sum([len(mention.candidates) for mention in piece.mentions]) // _CANDIDATE_BYTES
            if size > _CANDIDATES_AT_ONCE:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _pieces(post: PostMentions) -> Iterator[PostMentions]:
    for start in range(0, len(post.mentions), _MOST_MENTIONS):
        mentions = post.mentions[start : start + _MOST_MENTIONS]
        within = {start + at: at for at in range(len(mentions))}
        yield post._replace(mentions=[one._replace(qualifier=within.get(one.qualifier, -1)) for one in mentions])


class Candidates:
    """The candidates of all mentions of some posts, as flat arrays in the order of post, mention and row."""

    def __init__(self, gazetteer: Gazetteer, posts: Sequence[PostMentions]) -> None:
        self.gazetteer, self.columns, self.posts = gazetteer, gazetteer.arrays, posts
        mentions = [mention for post in posts for mention in post.mentions]
        table = np.frombuffer(b"".join([mention.candidates for mention in mentions]), np.int32)
        fields = table.reshape(-1, len(PlaceCandidate._fields)).T.astype(np.intp, order="C")
        self.row, self.form, self.role, self.unlike, self.case, self.length = fields
        self.counts = np.array([len(mention.candidates) for mention in mentions]) // _CANDIDATE_BYTES
        self.mention = np.arange(len(mentions)).repeat(self.counts)
        self.repeats = np.array([mention.repeats for mention in mentions])[self.mention]
        sizes = np.array([len(post.mentions) for post in posts])
        self.post = np.arange(len(posts)).repeat(sizes)[self.mention]
        self._post_end = sizes.cumsum()[self.post]
        self.mentions_in_post = sizes[self.post]
        self._post_start = self._post_end - sizes[self.post]
        qualifiers = np.array([mention.qualifier for mention in mentions])[self.mention]
        self.qualifier = np.where(qualifiers < 0, -1, qualifiers + self._post_start)
        self.is_pair = np.array([mention.is_pair for mention in mentions])[self.mention]
        self.kind = self.columns["kind"][self.row].astype(np.intp)
        self.parents = [self.columns[level][self.row] for level in LEVELS]
        self.fame = self.columns["fame"][self.row].astype(float)
        # A sea or landmark with 100 names counts as a town of half a million, and one with none as next to nothing.
        # Fame also stands in for a noted town's unknown population. The scale is set by judgement.
        population, by_fame = self.columns["population"][self.row], 50 * self.fame**2
        guessed = by_fame / 2 * (self.fame >= 10)
        self.people = np.where(_SETTLED[self.kind], np.where(population, population, guessed) + 100.0, by_fame + 5)
        self.people[self.kind == _COUNTRY] += _SMALLEST_COUNTRY
        self.traffic = np.array([post.traffic for post in posts])[self.post]
        self.town = self.columns["town"][self.row]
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

    def support(self, wanted: Array, probability: Array, emphasis: Array) -> Array:
        """[2, relations, candidates]: how many other mentions are expected to stand in each relation to a candidate.

        In the second of the two, each counts as much as its `emphasis`. Only the `wanted` candidates get any.
        """
        support = np.zeros((2, len(RELATIONS), len(self)))
        for some, targets, neighbours in self._pairs(wanted, probability):
            cells = relations(self.columns, self.row[some][targets], self.row[neighbours]) * len(some) + targets
            shares = probability[neighbours]
            for tally, amounts in zip(support, (shares, shares * emphasis[neighbours]), strict=True):
                tally[:, some] = np.bincount(cells, amounts, len(RELATIONS) * len(some)).reshape(len(RELATIONS), -1)
        return support

    def surroundings(self, wanted: Array, probability: Array) -> Array:
        """[2 + ranges, candidates]: how many other mentions are expected to be points, its town, and in each range."""
        tallies = np.zeros((2 + len(RANGES_KM), len(self)))
        lats, lons = self.columns["lat"], self.columns["lon"]
        for some, targets, neighbours in self._pairs(wanted, probability * _IS_POINT[self.kind]):
            own, other = self.row[some][targets], self.row[neighbours]
            km = distance_km(lats[own], lons[own], lats[other], lons[other])
            shares = [1, self.town[some][targets] == other, *(np.exp(-km / reach) for reach in RANGES_KM)]
            tallies[:, some] = [np.bincount(targets, probability[neighbours] * share, len(some)) for share in shares]
        return tallies

    def _pairs(self, wanted: Array, probability: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Some wanted candidates at a time, and pairs of a position among those and a likely candidate nearby."""
        likely = (probability > _LIKELY).nonzero()[0]
        starts = self.mention[likely].searchsorted(np.arange(len(self.counts) + 1))
        first = starts[np.maximum(self._post_start, self.mention - _WINDOW)]
        last = starts[np.minimum(self._post_end, self.mention + _WINDOW + 1)]
        own_first, own_last = starts[self.mention], starts[self.mention + 1]
        everyone = (wanted & (last - first > own_last - own_first)).nonzero()[0]
        for start in range(0, len(everyone), _TARGETS_AT_ONCE):
            some = everyone[start : start + _TARGETS_AT_ONCE]
            # The neighbours of a target are one run of `likely`, less those of its own mention in the middle.
            targets, positions = spread(first[some], (last - own_last + own_first)[some])
            positions += np.where(positions < own_first[some][targets], 0, (own_last - own_first)[some][targets])
            yield some, targets, likely[positions]

    def hinted(self, hints: list[tuple[int, ...]]) -> Array:
        """[relations, candidates]: whether one of its post's `hints`, which are rows, stands in each relation to it."""
        ends = np.cumsum([0, *map(len, hints)])
        targets, positions = spread(ends[self.post], ends[self.post + 1])
        rows = np.array([row for rows in hints for row in rows], np.intp)
        hinted = np.zeros((len(RELATIONS), len(self)), bool)
        hinted[relations(self.columns, self.row[targets], rows[positions]), targets] = True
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
