"""Generated posts about trains, roads, airports and quarters, for which no corpus has a training split.

How often each way of writing occurs is assumed, from reading the training tweets of MobIE.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from recipes.place_ranker.examples import Example, Examples
from stfilters.arrays import Array
from stfilters.places.entries import FEATURES, KINDS
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import distance_km
from stfilters.records import Span

_LANG, _COUNTRIES = "de", ("DE", "AT", "CH")
_WEIGHT = 0.3
_SAME_PLACE_KM = 6
_LARGE_TOWN = 40_000
_QUALIFIER = re.compile(r" ?[(/].*| (?:am|an|im|in|ob|bei) .*| Hbf$")
_NOWHERE = {"lat": -90.0, "lon": 0.0}  # the gold of a name whose place the gazetteer lacks


class Named(NamedTuple):
    text: str
    label: str
    gold: Span


class TrafficExamples:
    def __init__(self, gazetteer: Gazetteer, examples: Examples) -> None:
        self._gazetteer, self._examples, self._random = gazetteer, examples, Random(2)
        columns = gazetteer.arrays
        at_home = np.isin(columns["country"], [gazetteer.meta["countries"].get(code, -2) for code in _COUNTRIES])
        self._stations = (columns["feature"] == FEATURES.index("station")).nonzero()[0]
        self._airports = (columns["feature"] == FEATURES.index("airport")).nonzero()[0]
        self._quarters = ((columns["kind"] == KINDS.index("district")) & (columns["town"] >= 0)).nonzero()[0]
        self._towns = (at_home & np.isin(columns["kind"], [KINDS.index("city"), KINDS.index("district")])).nonzero()[0]
        self._large_towns = self._towns[columns["population"][self._towns] >= _LARGE_TOWN]

    def rail(self, count: int) -> Iterator[Example]:
        """A stop and its neighbours. Where the gazetteer has no stations, a stop is known by its town."""
        fame = self._gazetteer.arrays["fame"][self._stations]
        stops = self._sample(self._stations, fame, count) + self._sample(self._towns, self._people(), count // 6)
        for row in stops:
            others = self._stations if self._gazetteer.cells["feature"][row] else self._towns
            reach = [self._random.lognormvariate(2.6, 1) for _ in range(self._random.choice([0, 1, 1, 2, 3]))]
            names = [self._stop(stop) for stop in [row, *(self._near(row, others, km) for km in reach)]]
            if (town := self._gazetteer.cells["town"][row]) >= 0 and self._random.random() < 0.2:
                names.append(self._town(town))
            yield self._post("Zug", self._with_strays(names))
            if self._random.random() < 0.1:
                yield self._post("Heute", names[:1])

    def roads(self, count: int) -> Iterator[Example]:
        """One or two exits, often with the large towns that the road runs between."""
        for row in self._sample(self._towns, self._people(), count):
            exits = [row, self._near(row, self._towns, 12)][: self._random.choice([1, 2, 2])]
            ends = [self._near(row, self._large_towns, 120) for _ in range(self._random.choice([0, 0, 1, 2, 2]))]
            yield self._post("Stau", self._with_strays([*map(self._town, ends), *map(self._exit, exits)]))

    def towns(self, count: int) -> Iterator[Example]:
        """A town of the language's own countries, without the river or region in its name."""
        return (self._post("Heute", [self._town(row)]) for row in self._sample(self._towns, self._people(), count))

    def quarters(self, count: int) -> Iterator[Example]:
        """A quarter with its town."""
        for row in self._sample(self._quarters, np.ones(len(self._quarters)), count):
            yield self._post("Heute", [self._town(row), self._town(self._gazetteer.cells["town"][row])])

    def airports(self, count: int) -> Iterator[Example]:
        for row in self._sample(self._airports, self._gazetteer.arrays["fame"][self._airports], count):
            name = Named(self._gazetteer.label(row).name, "SPATIAL_ENTITY", self._gold(row, 1))
            yield self._post("Today", [name], "en")

    def _people(self) -> Array:
        """Smaller towns are named more often than their populations suggest."""
        return (self._gazetteer.arrays["population"][self._towns] + 100.0) ** 0.7

    def _sample(self, rows: Array, weights: Array, count: int) -> list[int]:
        if not len(rows):
            return []
        return self._random.choices(rows.tolist(), cum_weights=list(accumulate(weights.tolist())), k=count)

    def _near(self, row: int, others: Array, km: float) -> int:
        """One of the others within this distance or, if there is none, the place itself."""
        lats, lons = self._gazetteer.arrays["lat"], self._gazetteer.arrays["lon"]
        others = others[(np.abs(lats[others] - lats[row]) < km / 100) & (others != row)]
        within = others[distance_km(lats[others], lons[others], lats[row], lons[row]) < km]
        return int(self._random.choice(within.tolist() or [row]))

    def _with_strays(self, names: list[Named]) -> list[Named]:
        """Now and then with a stop or hamlet that the gazetteer lacks, and that has a namesake far away."""
        if len(self._towns) and len(names) > 1 and self._random.random() < 0.15:
            stray = self._town(int(self._random.choice(self._towns)))
            return [*names, stray._replace(label=names[0].label, gold=_NOWHERE)]
        return names

    def _stop(self, row: int) -> Named:
        place = self._gazetteer.place(row)
        name = place.name.removeprefix("Bahnhof ")
        if self._random.random() < 0.85:
            town, _, rest = re.sub(r" ?\(.*?\) ?", " ", name).replace("-", " ", 1).strip().partition(" ")
            is_quarter = rest and rest != "Hbf" and (place.town_name or "").startswith(town[:3]) and rest[0].isupper()
            name = rest if is_quarter and self._random.random() < 0.6 else _QUALIFIER.sub("", name)
        label = "SPATIAL_ENTITY" if self._random.random() < 0.75 else "LOCATION"
        return Named(name, label, self._gold(row, _SAME_PLACE_KM))

    def _exit(self, row: int) -> Named:
        town = self._town(row)
        wording = self._random.choices(["{}", "{}-Nord", "Kreuz {}", "{}-Xyzdorf"], [10, 2, 1, 1])[0]
        label = "SPATIAL_ENTITY" if self._random.random() < 0.1 else "LOCATION"
        return town._replace(text=wording.format(town.text), label=label)

    def _town(self, row: int) -> Named:
        return Named(_QUALIFIER.sub("", self._gazetteer.label(row).name), "LOCATION", self._gold(row, _SAME_PLACE_KM))

    def _gold(self, row: int, km: float) -> Span:
        place = self._gazetteer.place(row)
        return {"geonameid": place.geonames_id, "lat": place.lat, "lon": place.lon, "km": km}

    def _post(self, topic: str, names: list[Named], lang: str = _LANG) -> Example:
        text, spans = topic, []
        for name in names:
            text += " und dann "
            spans.append({"start": len(text), "end": len(text + name.text), "text": name.text, "label": name.label})
            text += name.text
        record = {"lang": lang, "text": text, "spans": spans}
        return self._examples.example(record, [name.gold for name in names], _WEIGHT)
