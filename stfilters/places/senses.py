"""Which places of a name a span may mean, given its label, the words beside it and what the post is about."""

from functools import lru_cache

from stfilters.places.candidates import NameSort, Toponym
from stfilters.places.entries import FEATURES, KINDS, SETTLED, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matching import FAMOUS, PROMINENT, TOWNS, Form, Matches, NameMatcher, is_like, merged
from stfilters.places.spelling import TOO_LONG, name_key
from stfilters.places.street_words import street_words
from stfilters.places.wording import ELLIPSES
from stfilters.text.place_phrases import RAIL, phrases

# A café called Roma is not Rome. One called Sahara is no desert either, but "Lake Tahoe" is the lake.
_BUILDINGS = ("facility", "other")
_UNSETTLED = [kind for kind in KINDS if kind not in SETTLED]
_STOPS = (FEATURES.index("station"), FEATURES.index("stop"))
_RIVER, _VAST = KINDS.index("river"), (KINDS.index("country"), KINDS.index("continent"))
_CACHED_NAMES = 12_000
_CACHED_MATCHES = 4000  # A batch asks for a name's sort, and soon after for its senses.
_NOTED_RIVER = 15_000  # its fame, as a population; by judgement
_NOTED_STATION = 15  # its fame, by judgement
_LONGEST_ACRONYM = 4
_ALIAS = (Form.EXACT, Role.ALIAS)
# Set by judgement, from the aliases that German and English posts meet.
_LEAST_LIKENESS = 0.6  # of another spelling of the same name: "Kyjiw", "Awdijiwka"
_FAR_SMALLER = 3  # times
_MANY_NAMED = 100_000  # people: such a town has so many aliases that a short word may be one by chance
_LONGEST_CHANCE_NAME = 5  # letters
_METROPOLIS = 3_000_000  # people, by judgement: such a city is known by its airport's code


class Senses:
    def __init__(self, gazetteer: Gazetteer, matcher: NameMatcher) -> None:
        self._gazetteer, self._cells = gazetteer, gazetteer.cells
        self._matcher, self._index = matcher, matcher.index
        self._matches = lru_cache(_CACHED_MATCHES)(matcher.matches)
        self.sort_of = lru_cache(_CACHED_NAMES)(self._sort_of)

    def _sort_of(self, name: str, label: str, lang: str) -> NameSort:
        kinds, people = self._cells["kind"], self._cells["population"]
        is_river = is_famous = False
        for row, (form, role) in self._matches(name, lang).items():
            is_river |= kinds[row] == _RIVER
            is_famous |= (people[row] >= FAMOUS or kinds[row] in _VAST) and role < Role.BARE and form < Form.PART
        line = phrases(lang).line_topic(name) if label == "SPATIAL_ENTITY" else 0
        return NameSort(is_famous and not is_river and label == "LOCATION", is_river, line)

    def town_of(self, row: int) -> int:
        """The town that the place is or lies in, or -1."""
        return row if KINDS[self._cells["kind"][row]] == "city" else int(self._cells["town"][row])

    def stops_in(self, town: int, name: str) -> list[int]:
        """The stations and airports that are called by the town's name and this one."""
        found = self._index.named(name_key(self._gazetteer.label(town).name + name[:TOO_LONG]), "")
        return [row for row in found if self._cells["feature"][row] and self._cells["town"][row] == town]

    def of(self, toponym: Toponym, lang: str) -> Matches:
        text, label, wider, kind, traffic = toponym
        matches = (wider and self._with_its_words(toponym, lang)) or self._matches(text, lang)
        if len(text) <= _LONGEST_ACRONYM and text.isupper():
            matches = self._as_acronym(matches, lang)
        matches = self._without_chance_aliases(matches, text, lang)
        if kind == "quarter":  # Where the gazetteer has no quarter of the name, it may hold it as a village.
            return self._index.of_kind(matches, ("district",)) or self._without_bare(matches, lang)
        if kind in ("river", "article"):
            matches = self._as_river(matches, kind == "river", lang)
        is_built = label == "SPATIAL_ENTITY" or kind == "station"
        if traffic and not matches and not phrases(lang).line_topic(text):
            matches = self._matcher.stop(text, lang)
        if traffic & RAIL:
            return self._as_stop(matches) if is_built else self._as_town_on_a_line(matches)
        if not is_built or (not traffic and kind != "station" and self._is_qualified_town(text, matches)):
            meant = self._without_bare(matches, lang)
            # Every town has such a street or stadium, and the one whose halt is named for it is no likelier.
            is_halt = meant and not traffic and all(form == Form.NEAR for form, _ in meant.values())
            return (
                self._index.of_kind(meant, TOWNS) if is_halt and street_words(lang).sort_of(name_key(text)) else meant
            )
        if traffic:  # An exit has its town's name.
            return self._standing_in(self._without_bare(matches, lang), Form.NEAR)
        itself = self._index.of_kind(matches, _UNSETTLED if " " in text else _BUILDINGS)
        built = {row: how for row, how in matches.items() if row in itself or how[0] >= Form.INSIDE}
        return self._as_building(built)

    def _without_chance_aliases(self, matches: Matches, text: str, lang: str) -> Matches:
        """Less the places that only some other language or age calls so: Jerusalem was once Moria."""
        if _ALIAS not in matches.values() or not (key := name_key(text)).isascii():
            return matches
        index = self._index
        proper = [row for row, (form, role) in matches.items() if form == Form.EXACT and role <= Role.USUAL]
        largest = max(map(index.size, proper), default=0)
        # The ranker passes over an alias of a place that is much smaller than its rival.
        settled = index.of_kind(matches, SETTLED)
        aliased = [row for row, how in settled.items() if how == _ALIAS and index.size(row) * _FAR_SMALLER >= largest]
        if not aliased:
            return matches
        has_rival_at_home = any(index.is_at_home(row, lang) for row in proper)
        towns, chance = index.of_kind(settled, TOWNS), set()
        for row in aliased:
            size = index.size(row)
            if row in towns and size >= _MANY_NAMED:
                is_doubtful = len(key) <= _LONGEST_CHANCE_NAME
            else:  # Only far abroad does a post use a town's former or local name.
                is_doubtful = largest >= PROMINENT or (row in towns and index.is_familiar(row, lang))
            is_outdone = has_rival_at_home and row in towns and size < FAMOUS and not index.is_at_home(row, lang)
            if is_outdone or (is_doubtful and not self._is_spelling_of(key, row)):
                chance.add(row)
        return {row: how for row, how in matches.items() if row not in chance}

    def _is_spelling_of(self, key: str, row: int) -> bool:
        own = name_key(self._gazetteer.label(row).name)
        return key in own or own in key or is_like(key, own, _LEAST_LIKENESS)

    def _is_qualified_town(self, text: str, matches: Matches) -> bool:
        """No café is called "Halle/Saale", whatever the span's label."""
        towns = self._index.of_kind(matches, ("city",)) if "/" in text or "(" in text else {}
        return any(form <= Form.QUALIFIED for form, _ in towns.values())

    def _as_building(self, matches: Matches) -> Matches:
        """Away from the railway, "Eisstadion" is not the halt of that name, and the Brandenburg Gate no station."""
        stops = {row for row in matches if self._cells["feature"][row] in _STOPS and matches[row][1] >= Role.BARE}
        known = {row for row in stops if matches[row][1] == Role.BARE or self._cells["fame"][row] >= _NOTED_STATION}
        return {row: how for row, how in matches.items() if row not in stops} or {row: matches[row] for row in known}

    def _with_its_words(self, toponym: Toponym, lang: str) -> Matches:
        """The name with the generic word or the qualifier beside it, if some place is called just that."""
        wider, said = toponym.wider, phrases(lang)
        if wider.endswith(ELLIPSES):
            whole = self._index.prominent(self._matches(toponym.text, lang))
            is_whole = any(form < Form.MISSPELT and role < Role.ALIAS for form, role in whole.values())
            return {} if is_whole else self._matcher.cut_short(toponym.text) | self._matches(toponym.text, lang)
        is_qualified = wider.startswith(toponym.text) and said.qualified_end(wider, len(toponym.text)) == len(wider)
        if is_qualified:
            return self._index.named(name_key(wider), lang)
        return {row: how for row, how in self._matcher.matches(wider, lang).items() if how[0] < Form.PART}

    def _as_acronym(self, matches: Matches, lang: str) -> Matches:
        """Less the lesser towns abroad, which capitals such as "DAX" and "UGA" spell or stand for by chance."""
        index = self._index
        doubtful = {
            row
            for row, (_, role) in index.of_kind(matches, TOWNS).items()
            if role not in (Role.SHORT_FORM, Role.RECASED)
            and not index.is_at_home(row, lang)
            and index.size(row) < (_METROPOLIS if role == Role.CODE else FAMOUS)
        }
        return {row: how for row, how in matches.items() if row not in doubtful}

    def _as_river(self, matches: Matches, is_certain: bool, lang: str) -> Matches:
        """A river, and besides it only what is better known: "the Colorado shooting", "the Albany driver"."""
        index = self._index
        rivers = index.of_kind(matches, ("river",))
        if is_certain:
            return rivers or index.prominent(matches)
        renown = max(map(index.size, rivers), default=0)
        if renown < _NOTED_RIVER or not any(self._flows_at_home(row, lang) for row in rivers):
            return matches
        known = index.of_kind(matches, ("city", "admin1", "country"))
        return rivers | {row: how for row, how in known.items() if index.size(row) >= renown}

    def _flows_at_home(self, river: int, lang: str) -> bool:
        """One that crosses a border has no country."""
        return self._cells["country"][river] < 0 or self._index.is_at_home(river, lang)

    def _without_bare(self, matches: Matches, lang: str) -> Matches:
        """A station that bears the name of its town or quarter stands in only for one that the gazetteer lacks."""
        index, features = self._index, self._cells["feature"]
        bare = {row: how for row, how in matches.items() if features[row] and how[1] >= Role.BARE}
        if not bare:
            return matches
        meant = {row: how for row, how in matches.items() if row not in bare}
        # A lake in Mongolia does not show that the gazetteer has the German village of its name.
        if any(
            role < Role.BARE or index.is_at_home(row, lang) or index.size(row) >= FAMOUS
            for row, (_, role) in meant.items()
        ):
            return meant
        is_at_home = any(index.is_at_home(row, lang) for row in bare)
        return meant if meant and not is_at_home else merged([(Form.NEAR, bare)])

    def _as_stop(self, matches: Matches) -> Matches:
        """The stations, and the towns whose station the gazetteer lacks."""
        served = {town for _, town in self._stations_in_towns(matches)}
        return self._standing_in({row: how for row, how in matches.items() if row not in served}, Form.INSIDE)

    def _as_town_on_a_line(self, matches: Matches) -> Matches:
        """The towns, and the stations whose quarter or village the gazetteer lacks."""
        spare = {station for station, _ in self._stations_in_towns(matches) if matches[station][1] >= Role.BARE}
        return {row: how for row, how in matches.items() if row not in spare}

    def _stations_in_towns(self, matches: Matches) -> list[tuple[int, int]]:
        """Each station among the matches, with each town or quarter among them that it is the station of."""
        towns = self._cells["town"]
        stations = [row for row in matches if self._cells["feature"][row] in _STOPS and towns[row] >= 0]
        settled = self._index.of_kind(matches, TOWNS) if stations else {}
        return [(station, row) for station in stations for row in settled if towns[station] in (row, towns[row])]

    def _standing_in(self, matches: Matches, form: Form) -> Matches:
        """For something built: the buildings among the matches, and the towns, in which or by which it lies."""
        return self._index.of_kind(matches, _BUILDINGS) | merged([(form, self._index.of_kind(matches, TOWNS))])
