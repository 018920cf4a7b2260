"""What the ranker learns from: gold mentions, and generated posts for what no corpus has enough of."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from recipes.corpora import fingerprint, held_out, read
from stfilters.packs import languages, rows
from stfilters.places.entries import KINDS, LEVELS
from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.geodesy import KM_PER_DEGREE
from stfilters.places.matches import merged
from stfilters.places.matching import Matcher
from stfilters.places.posts import NO_HINTS, Hints, Mention, Post, gist, post
from stfilters.places.spelling import name_words
from stfilters.records import Span

# Each corpus with the weight of its mentions. The tweets of IDRISI repeat the places of 19 disasters.
CORPORA = {"geocorpora": 2.0, "lgl": 2.0, "geowebnews": 0.7, "geovirus": 0.3, "idrisi-d": 0.3, "bsnlp-bg": 0.3}
# Assumed, for want of a corpus: how often a hint is near a town that the post names, if it has 1,000 people and if it
# has 10 million.
_LOCAL = {"attached": (0.9, 0.4), "profile": (0.7, 0.2), "collection": (0.97, 0.7)}


class Example(NamedTuple):
    post: Post
    golds: list[Span]  # for each mention its `geonameid`, `wikidata`, `lat` and `lon`; empty where it is not known
    weight: float


class Examples:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._matcher, self._random = gazetteer, Matcher(gazetteer), Random(1)

    def gold(self, corpora: Path) -> Iterator[Example]:
        unseen = held_out(corpora, "ground")
        for name, weight in CORPORA.items():
            for record in read(corpora, f"ground/{name}", "train"):
                if record["spans"] and fingerprint(record["text"]) not in unseen:
                    seen = post(gist(record, record["spans"], NO_HINTS), self._matcher.candidates)
                    golds = {
                        at: span
                        for at, span in zip(seen.mention_of_span, record["spans"], strict=True)
                        if "lat" in span
                    }
                    yield Example(seen, [golds.get(at, {}) for at in range(len(seen.mentions))], weight)

    def with_hints(self, examples: list[Example]) -> Iterator[Example]:
        """Short gold posts again, with a made-up origin or profile: near a place they name, in its country, or not."""
        short = [example for example in examples if len(example.golds) <= 3 and example.golds[0]]
        cities = self._largest("city", 3000)
        for example in short:
            for source, (small, large) in _LOCAL.items():
                gold = example.golds[0]
                place = self._gazetteer.by_id(gold.get("geonameid") or 0)
                size = min(max(math.log10(place.population + 1) - 3, 0) / 4, 1) if place else 0.3
                if self._random.random() < small + (large - small) * size:
                    km = self._random.lognormvariate(3, 1.3)
                else:
                    gold, km = (
                        self._random.choice([self._random.choice(short).golds[0], _gold(self._random.choice(cities))]),
                        30,
                    )
                if (row := self._hint_near(gold, km)) >= 0:
                    hints = Hints(**{source: (row,)})
                    yield Example(example.post._replace(hints=hints), example.golds, example.weight / 4)

    def _hint_near(self, gold: Span, km: float) -> int:
        """A town at about this distance or, as profiles and platforms often have, its region or country."""
        lat, lon = (gold[axis] + self._random.gauss(0, km / KM_PER_DEGREE) for axis in ("lat", "lon"))
        town = self._gazetteer.nearest_town(max(-89, min(lat, 89)), lon)
        level = self._random.choice([None, None, None, *LEVELS])
        place = town and (self._gazetteer.parent(town, level) if level else town)
        return place.row if place else -1

    def pairs_and_lists(self, count: int) -> Iterator[Example]:
        """Posts such as "Paris, Texas and London, Ontario", and lists that look like them: "Oregon, Wisconsin"."""
        cities = self._largest("city", 30_000)
        famous = {city.name for city in cities[:1500]}
        namesakes = [city for city in cities if city.name in famous]
        regions = defaultdict(list)
        for region in self._largest("admin1", 600):
            regions[region.country].append(region)
        lists = [cities[:300], self._largest("country", 200), regions["US"]]
        for _ in range(count):
            parts: list[tuple[Place, bool]] = []
            for town in self._random.choices(self._random.choice([namesakes, cities]), k=self._random.randint(1, 3)):
                if region := self._gazetteer.parent(town, self._random.choice(["admin1", "country"])):
                    parts += [(town, True), (region, False)]
            if parts:
                town, region = parts[0][0], parts[1][0]
                yield self._invented([(town._replace(name=f"{town.name}, {region.name}"), False)])
            listed = self._random.sample(self._random.choice(lists), self._random.randint(2, 4))
            yield from (self._invented(parts), self._invented([(place, place != listed[-1]) for place in listed]))

    def foremost(self) -> Iterator[Example]:
        """The names whose usual meaning a language pack declares."""
        for lang in languages():
            for code, role, *names in rows(lang, "places/names.tsv"):
                for name in names if role == "foremost" else ():
                    mention = Mention(self._matcher.candidates(name, lang, False))
                    place = self._gazetteer.by_id(int(code)) if code.isdigit() else self._gazetteer.country(code)
                    yield Example(Post(lang, [mention], []), [_gold(place)], 20)

    def seats(self) -> Iterator[Example]:
        """Large towns in a region of their own name. Alone, such a name means the town."""
        for town in self._largest("city", 4000):
            if town.name in (town.admin1, town.admin2) and self._gazetteer.lookup(town.name, "city")[0] == town:
                yield self._invented([(town, False)])

    def _largest(self, kind: str, count: int) -> list[Place]:
        columns = self._gazetteer.arrays
        of_kind = (columns["kind"] == KINDS.index(kind)).nonzero()[0]
        order = np.argsort(~columns["population"][of_kind], kind="stable")[:count]
        return [self._gazetteer.place(row) for row in of_kind[order].tolist()]

    def _invented(self, parts: list[tuple[Place, bool]]) -> Example:
        """A post that names these places, each with whether the next follows it after a comma."""
        mentions = [
            Mention(self._matcher.candidates(place.name, "en", False), at + 1 if followed else -1)
            for at, (place, followed) in enumerate(parts)
        ]
        return Example(Post("en", mentions, []), [_gold(place) for place, _ in parts], 0.3)

    def from_other_script(self, lang: str, names: dict[str, str]) -> Iterator[Example]:
        """Towns' known translations, matched as if they were not known. Half lack their town, as unlisted places do."""
        for geonames_id, name in names.items():
            if geonames_id.isdigit() and (place := self._gazetteer.by_id(int(geonames_id))):
                matches = merged(self._matcher.from_other_script(name_words(name), lang))
                if self._random.random() < 0.5:
                    matches.pop(place.row, None)
                yield Example(Post(lang, [Mention(self._matcher.pack(name, matches))], []), [_gold(place)], 0.2)


def _gold(place: Place) -> Span:
    return {"geonameid": place.geonames_id, "lat": place.lat, "lon": place.lon}
