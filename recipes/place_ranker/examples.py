"""What the ranker learns from: gold mentions, and generated posts for what no corpus has enough of."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from recipes.corpora import fingerprint, held_out, read
from stfilters.packs import rows
from stfilters.places.candidates import NO_HINTS, Hints, PlaceMention, PostMentions
from stfilters.places.entries import KINDS, LEVELS, Role
from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.geometry import KM_PER_DEGREE
from stfilters.places.matching import merged
from stfilters.places.ranking import Resolver
from stfilters.places.spelling import name_key, name_words
from stfilters.records import Record, Span
from stfilters.text.nicknames import built_in

# Each corpus with the weight of its mentions. The tweets of IDRISI repeat the places of 19 disasters.
CORPORA = {"geocorpora": 3.0, "lgl": 4.0, "geowebnews": 0.7, "geovirus": 0.3, "idrisi-d": 0.3, "bsnlp-bg": 0.3}
# Assumed, for want of a corpus: how often a hint is near a town that the post names, if it has 1,000 people and if it
# has 10 million.
_LOCAL = {"attached": (0.9, 0.4), "profile": (0.7, 0.2), "collection": (0.98, 0.85)}


class Example(NamedTuple):
    post: PostMentions
    golds: list[Span]  # for each mention its `geonameid`, `wikidata`, `lat`, `lon` and how many `km` off is right
    weight: float


class Examples:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._resolver, self._random = gazetteer, Resolver(gazetteer), Random(1)
        self._index = self._resolver.matcher.index

    def gold(self, corpora: Path) -> Iterator[Example]:
        unseen = held_out(corpora, "ground")
        for name, weight in CORPORA.items():
            for record in read(corpora, f"ground/{name}", "train"):
                if record["spans"] and fingerprint(record["text"]) not in unseen:
                    yield self.example(record, record["spans"], weight)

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
                    elsewhere = [self._random.choice(short).golds[0], _gold(self._random.choice(cities))]
                    gold, km = self._random.choice(elsewhere), 30
                if (row := self._hint_near(gold, km)) >= 0:
                    hints = Hints(**{source: (row,)})
                    yield Example(example.post._replace(hints=hints), example.golds, example.weight / 4)

    def _hint_near(self, gold: Span, km: float) -> int:
        """A town at about this distance or, as profiles and platforms often have, its region or country."""
        lat, lon = (gold[axis] + self._random.gauss(0, km / KM_PER_DEGREE) for axis in ("lat", "lon"))
        town = self._gazetteer.nearest_town(max(-89, min(lat, 89)), lon)
        level = self._random.choice([None, None, None, "country", *LEVELS])
        place = town and (self._gazetteer.parent(town, level) if level else town)
        return place.row if place else -1

    def pairs_and_lists(self, count: int) -> Iterator[Example]:
        """Posts such as "Paris, Texas and London, Ontario", and lists that look like them: "Oregon, Wisconsin"."""
        choice, cities, regions = self._random.choice, self._largest("city", 30_000), self._largest("admin1", 600)
        famous = {city.name for city in cities[:1500]}
        namesakes, countries = [city for city in cities if city.name in famous], self._largest("country", 200)
        renowned = sorted(cities, key=lambda city: -self._gazetteer.cells["fame"][city.row])[:300]
        seats = {city.name for city in cities[:4000] if city.name == city.admin1}
        provinces = [region for region in regions if region.name not in seats]
        lists = [renowned, countries, provinces, [region for region in regions if region.country == "US"]]
        for number in range(count):
            towns = self._random.choices(choice([namesakes, cities]), k=self._random.randint(1, 3))
            parents = [self._gazetteer.parent(town, choice(["admin1", "country"])) for town in towns]
            if pairs := [(town, parent) for town, parent in zip(towns, parents, strict=True) if parent]:
                yield self._invented(
                    [place for pair in pairs for place in pair], [", ", choice([" and ", " is far from "])]
                )
                town, region = pairs[0]
                yield self._invented([town._replace(name=f"{town.name}, {region.name}")])
            yield self._invented(self._random.sample(choice(lists), self._random.randint(2, 4)))
            mixed = [choice(choice(lists)) for _ in range(3)]
            yield self._invented(mixed, [", ", " and "])
            if number % 2:
                yield self._invented([choice(choice(lists)) for _ in range(2)], [" has news of "])
            if number % 4 == 0:  # A village that is not listed, with the name of a town elsewhere.
                region = choice(choice([regions, countries]))
                yield self._invented([region._replace(name=choice(namesakes).name, geonames_id=None, lat=-90), region])

    def with_short_forms(self) -> Iterator[Example]:
        """Towns that have a country's or state's name, each with the short form of its own state: "Lebanon, VA"."""
        short = {one.place: one.text for one in reversed(list(built_in())) if (one.role, one.lang) == ("short", "en")}
        for namesake in [*self._largest("country", 200), *self._largest("city", 300)]:
            for town in self._gazetteer.lookup(namesake.name, "city"):
                state = self._gazetteer.parent(town, "admin1")
                if state and town.name == namesake.name and (form := short.get(self._gazetteer.division(state.row))):
                    yield self._invented([town, state._replace(name=form)])

    def landmarks(self) -> Iterator[Example]:
        """The first name on each line of the table."""
        for line in rows("en", "places/landmarks.tsv"):
            if town := self._gazetteer.by_id(int(line[0])):
                yield self._invented([town._replace(name=line[1])])._replace(weight=1)

    def foremost(self) -> Iterator[Example]:
        """The names whose usual meaning is built into the gazetteer."""
        for lang, _, listed_as, name in built_in():
            if listed_as == "foremost":
                [row] = {row for row, role, _ in self._gazetteer.names(name_key(name)) if role == Role.FOREMOST}
                yield Example(self._resolver.alone(name, lang, NO_HINTS), [_gold(self._gazetteer.place(row))], 20)

    def seats(self) -> Iterator[Example]:
        """Large towns in a region of their own name, as Naples is in Napoli. Alone, such a name means the town."""
        for town in self._largest("city", 4000):
            for name in filter(None, dict.fromkeys((town.admin1, town.admin2))):
                is_called_so = any(row == town.row and role <= Role.USUAL for row, role, _ in self._names(name))
                if is_called_so and self._gazetteer.lookup(name, "city")[0] == town:
                    yield self._invented([town._replace(name=name)])._replace(weight=0.7 if name == town.name else 2)

    def home_towns(self) -> Iterator[Example]:
        """Sizeable English-speaking towns that are much the largest of their name, however many share it."""
        for town in self._largest("city", 8000):
            if self._index.is_at_home(town.row, "en"):
                first, *others = self._gazetteer.lookup(town.name, "city")
                if first == town and others and others[0].population < town.population / 1.8:
                    yield self._invented([town])._replace(weight=0.5)

    def towns_abroad(self, lang: str) -> Iterator[Example]:
        """Noted foreign towns that are much the best known of their name, in a language that no corpus has."""
        fame = self._gazetteer.cells["fame"]
        for town in self._largest("city", 8000):
            if fame[town.row] >= 25 and not self._index.is_at_home(town.row, lang):
                others = [other for other in self._gazetteer.lookup(town.name, "city") if other != town]
                is_ahead = (fame[one.row] * 2 <= fame[town.row] and one.population < town.population for one in others)
                if others and all(is_ahead) and not any(self._index.is_at_home(one.row, lang) for one in others):
                    yield self._invented([town], lang=lang)._replace(weight=1)

    def _names(self, name: str) -> list[tuple[int, int, str]]:
        return self._gazetteer.names(name_key(name))

    def local_namesakes(self) -> Iterator[Example]:
        """Sizeable towns with a larger namesake, named in a collection from their country or with their region."""
        for town in self._largest("city", 6000):
            if self._gazetteer.lookup(town.name, "city")[0].country != town.country:
                if country := self._gazetteer.parent(town, "country"):
                    alone = self._invented([town])
                    yield alone._replace(post=alone.post._replace(hints=Hints(collection=(country.row,))), weight=1)
                if region := self._gazetteer.parent(town, "admin1"):
                    yield self._invented([town, region], [" is a town of "])._replace(weight=1)

    def villages(self, lang: str, register: list[Record]) -> Iterator[Example]:
        """The villages of a language's own country. A fifth are taken away, as such a name may mean a locality."""
        placed = [village for village in register if village["kind"] == "village" and "lat" in village]
        for village in self._random.sample(placed, len(placed) // 2):
            name, gold = village["name"], {"lat": village["lat"], "lon": village["lon"]}
            matches = self._resolver.matcher.matches(name, lang)
            if self._random.random() < 1 / 5:
                matches = {row: how for row, how in matches.items() if not self._index.is_at_home(row, lang)}
            yield Example(PostMentions(lang, [PlaceMention(self._resolver.pack(name, matches))], []), [gold], 0.3)

    def districts(self, lang: str, register: list[Record]) -> Iterator[Example]:
        """The districts of a language's own cities, alone and in pairs. One of them has more people than a village."""
        names = [district["name"] for district in register if district["kind"] == "city-district"]
        known = [place._replace(name=name) for name in names for place in self._gazetteer.lookup(name, "district")]
        for place in (place for place in known if self._index.is_at_home(place.row, lang)):
            other = self._random.choice([one for one in known if one.town == place.town])
            yield from (self._invented(places, lang=lang)._replace(weight=1) for places in ([place], [place, other]))

    def _largest(self, kind: str, count: int) -> list[Place]:
        columns = self._gazetteer.arrays
        of_kind = (columns["kind"] == KINDS.index(kind)).nonzero()[0]
        order = np.argsort(~columns["population"][of_kind], kind="stable")[:count]
        return [self._gazetteer.place(row) for row in of_kind[order].tolist()]

    def _invented(self, places: list[Place], gaps: Sequence[str] = (", ",), lang: str = "en") -> Example:
        """A post that names these places, with the gaps between them in turn."""
        text, spans = "", []
        for place, gap in zip(places, cycle(gaps)):
            spans.append({"start": len(text), "end": len(text + place.name), "text": place.name, "label": "LOCATION"})
            text += place.name + gap
        return self.example({"lang": lang, "text": text, "spans": spans}, list(map(_gold, places)), 0.3)

    def example(self, record: Record, golds: list[Span], weight: float) -> Example:
        post = self._resolver.post(self._resolver.read(record, record["spans"], NO_HINTS)[0])
        known = {mention: gold for mention, gold in zip(post.mention_of_span, golds, strict=True) if "lat" in gold}
        return Example(post, [known.get(mention, {}) for mention in range(len(post.mentions))], weight)

    def from_other_script(self, lang: str, names: dict[str, str]) -> Iterator[Example]:
        """Towns' known translations, matched as if they were not known. Half lack their town, as unlisted places do."""
        for geonames_id, name in names.items():
            if geonames_id.isdigit() and (place := self._gazetteer.by_id(int(geonames_id))):
                matches = merged(self._resolver.matcher.from_other_script(name_words(name), lang))
                if self._random.random() < 0.5:
                    matches.pop(place.row, None)
                yield Example(
                    PostMentions(lang, [PlaceMention(self._resolver.pack(name, matches))], []), [_gold(place)], 0.2
                )


def _gold(place: Place) -> Span:
    return {"geonameid": place.geonames_id, "lat": place.lat, "lon": place.lon}
