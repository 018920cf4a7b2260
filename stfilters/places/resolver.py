"""From a post's names to the ranker's choices: the matcher and the ranker, put together."""

from array import array
from functools import cached_property, lru_cache

from stfilters.places.candidates import Candidates, Case, portions
from stfilters.places.entries import KINDS, SETTLED, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matcher import Matcher
from stfilters.places.matches import Form, Matches
from stfilters.places.posts import Gist, Hints, Mention, Post, Toponym, read_gist
from stfilters.places.ranking import Choice, Ranker
from stfilters.places.spelling import name_key

_CACHE_SIZE = 12_000
_MOST_CANDIDATES = 300
# A café called Roma is not Rome. One called Sahara is no desert either, but "Lake Tahoe" is the lake.
_BUILDINGS = ("facility", "other")
_UNSETTLED = [kind for kind in KINDS if kind not in SETTLED]


class Resolver:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self.gazetteer, self.matcher = gazetteer, Matcher(gazetteer)
        self.candidates = lru_cache(_CACHE_SIZE)(self._candidates)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.load()

    def post(self, key: Gist) -> Post:
        return read_gist(key, self.candidates)

    def alone(self, name: str, lang: str, hints: Hints) -> Post:
        """A post of one name, such as a profile's location."""
        return Post(lang, [Mention(self.candidates(Toponym(name), lang))], [0], hints)

    def choose(self, posts: list[Post]) -> list[Choice]:
        """The best candidate of each mention of these posts."""
        return [one for some in portions(posts) for one in self._ranker.choose(Candidates(self.gazetteer, some))]

    def _candidates(self, toponym: Toponym, lang: str) -> bytes:
        wider = self.matcher.matches(toponym.wider, lang) if toponym.wider else {}
        matches = {row: (form, role) for row, (form, role) in wider.items() if form < Form.PART}
        matches = matches or self.matcher.matches(toponym.text, lang)
        if toponym.label == "SPATIAL_ENTITY":
            itself = self.matcher.index.of_kind(matches, _UNSETTLED if " " in toponym.text else _BUILDINGS)
            matches = {row: (form, role) for row, (form, role) in matches.items() if row in itself or form == Form.NEAR}
        return self.pack(toponym.text, matches)

    def pack(self, name: str, matches: Matches) -> bytes:
        """Each match as the 32-bit integers of a `Candidate`, in the order of their rows. A batch joins these."""
        key = name_key(name)
        case = Case.of(name, key)
        rows = list(matches)
        if len(rows) > _MOST_CANDIDATES:
            rows = sorted(rows, key=self.matcher.index.size)[-_MOST_CANDIDATES:]
        packed = array("i")
        for row in sorted(rows):
            form, role = matches[row]
            unlike = role == Role.ALIAS and key.isascii() and not self._resembles(key, row)
            packed.extend((row, form, role, unlike, case, len(key)))
        return packed.tobytes()

    def _resembles(self, key: str, row: int) -> bool:
        main = name_key(self.gazetteer.label(row).name)
        return main[:3] in key or key[:3] in main
