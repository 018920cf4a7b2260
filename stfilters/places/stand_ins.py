"""A street or building is in the town that the post gives, which stands in for one that the gazetteer lacks there."""

from collections.abc import Container, Sequence
from functools import lru_cache

from stfilters.places.candidates import HINTS, LANGUAGE, STORY, Reading, is_followed_closely, toponyms
from stfilters.places.entries import FEATURES, KINDS, SETTLED
from stfilters.places.matching import PROMINENT, Form
from stfilters.places.ranking import Resolution, Resolver
from stfilters.places.scene import Scenes
from stfilters.places.street_words import HALTS, WAYS, street_words, words_of
from stfilters.text.place_phrases import RAIL, TRAFFIC, TRAVEL, Cue, phrases

_RIGHT = 0.9  # about the share of stand-ins that are within 50 km, in the train splits of the English corpora
# Set by judgement.
_RIGHT_BY_POST = 0.8  # where the town is only the one that the post names
_SURE = 0.9  # the confidence in a place that is not said to be where something is
_WIDEST_KM = 150  # A larger region says next to nothing of where a building is.
_ONE_AREA_KM = 40
_OUTSKIRTS_KM = 15
_CACHED_NAMES = 4096
_HERE = ("", "at")
_IN_ANY_TOWN = (*WAYS, "building")
_FACILITY, _INSIDE = KINDS.index("facility"), int(Form.INSIDE)


class StandIns:
    def __init__(self, resolver: Resolver, scenes: Scenes) -> None:
        self._resolver, self._cells, self._scenes = resolver, resolver.gazetteer.cells, scenes

    def checked(self, reading: Reading, choices: list[Resolution | None]) -> list[Resolution | None]:
        """Each span's place, less a street or building in another town than the post gives: it is only a namesake."""
        kinds = self._cells["kind"]
        for at, choice in enumerate(choices):
            is_built = choice and (choice.form >= _INSIDE or kinds[choice.row] == _FACILITY)
            if choice and is_built and self._is_astray(at, choice, reading, choices):
                choices = [*choices[:at], None, *choices[at + 1 :]]
        return choices

    def _is_astray(self, at: int, choice: Resolution, reading: Reading, choices: Sequence[Resolution | None]) -> bool:
        key, cues, topic, _ = reading
        is_halt, is_followed = FEATURES[self._cells["feature"][choice.row]] in HALTS, is_followed_closely(key, at)
        if not (is_halt or is_followed):
            return False
        sort = _sort(toponyms(key)[at].text)
        # The gazetteer has the halt of a street or stadium, and none of its namesakes.
        if sort in _IN_ANY_TOWN and is_halt and not topic & RAIL:
            given = [other.row for other in choices if other and other.row != choice.row]
            given += *key[HINTS].attached, *key[HINTS].collection
            towns = [row for row in given if self._cells["radius_km"][row] <= _ONE_AREA_KM]
            if not any(self._lies_by(choice.row, town) for town in towns) and (towns or sort in ("street", "building")):
                return True
        # A station's or exit's name holds its town, and so does any other in the lists of a traffic report.
        may_be_anywhere = sort in _IN_ANY_TOWN or not (topic & TRAFFIC or self._cells["feature"][choice.row])
        is_listed = at + 2 < len(cues) and cues[at + 2].joined and cues[at + 2].role == "and"
        if may_be_anywhere and is_followed and (cues[at + 1].role or not is_listed):
            # A town that is left open may be any of its name.
            meant = [around] if (around := choices[at + 1]) else self._resolver.meanings(key)[at + 1]
            areas = [one.row for one in meant if one.form < _INSIDE and KINDS[self._cells["kind"][one.row]] in SETTLED]
            return bool(areas) and not any(self._lies_by(choice.row, area) for area in areas)
        return False

    def _lies_by(self, row: int, area: int) -> bool:
        reach = self._cells["radius_km"][row] + self._cells["radius_km"][area] + _OUTSKIRTS_KM
        return area in self._scenes.holders(row) or self._scenes.km(row, area) <= reach

    def filled(
        self, reading: Reading, choices: list[Resolution | None], settled: Container[int]
    ) -> list[Resolution | None]:
        """Each span's place. The spans that are `settled`, as the ends of a route are, neither get nor give one."""
        key, cues, topic, _ = reading
        names = toponyms(key)
        unplaced = [at for at, choice in enumerate(choices) if not choice and at not in settled]
        built = [at for at in unplaced if _is_built(names[at].text, names[at].label, key[LANGUAGE])]
        if not built:
            return choices
        given = [None if at in settled else choice for at, choice in enumerate(choices)]
        # A traffic report or a story moves from town to town, and an unknown name may be that of the town meant.
        is_open = topic & (TRAVEL | STORY) or len(built) < len(unplaced)
        only = None if is_open else self._only_area(cues, given)
        choices = choices.copy()
        for at in built:
            beside = self._beside(at, cues, given)
            if area := beside or (cues[at].role in (*_HERE, "and", "cross") and only):
                is_town = KINDS[self._cells["kind"][area.row]] == "city" and area.form < _INSIDE
                is_inside = beside and is_town and is_followed_closely(key, at)
                form = Form.INSIDE if is_inside else Form.NEAR if self._scenes.is_point(area.row) else Form.PART
                choices[at] = Resolution(
                    area.row, form, round(area.confidence * (_RIGHT if beside else _RIGHT_BY_POST), 2), False
                )
        return choices

    def _beside(self, at: int, cues: Sequence[Cue], given: Sequence[Resolution | None]) -> Resolution | None:
        """The place that follows the name, as in "Mill Lane, Leeds" and "the town hall in Leeds"."""
        if at + 1 < len(cues) and cues[at + 1].joined and cues[at + 1].role in _HERE and (place := given[at + 1]):
            return place if self._cells["radius_km"][place.row] <= _WIDEST_KM else None
        return None

    def _only_area(self, cues: Sequence[Cue], given: Sequence[Resolution | None]) -> Resolution | None:
        """The post's widest town or else its smallest region, if all its other places are near that or hold it."""
        scenes, radii = self._scenes, self._cells["radius_km"]
        here = [place for place, cue in zip(given, cues, strict=True) if place and self._is_here(place, cue)]
        here.sort(key=lambda place: radii[place.row])
        towns = [place for place in here if scenes.is_point(place.row)]
        if not here or radii[(area := towns[-1] if towns else here[0]).row] > _WIDEST_KM:
            return None
        others = {place.row for place in given if place} - scenes.holders(area.row)
        return area if all(scenes.km(area.row, row) <= _ONE_AREA_KM for row in others) else None

    def _is_here(self, place: Resolution, cue: Cue) -> bool:
        if cue.km or KINDS[self._cells["kind"][place.row]] not in (*SETTLED, "facility"):
            return False
        is_well_known = place.confidence >= _SURE and self._cells["population"][place.row] >= PROMINENT
        return cue.role == "at" or (not cue.role and is_well_known)


@lru_cache(_CACHED_NAMES)
def _sort(name: str) -> str | None:
    """What the name's last word says that it is."""
    words = [word for word in words_of(name) if not word.isdigit()]
    return street_words().sort_of(words[-1]) if words else None


@lru_cache(_CACHED_NAMES)
def _is_built(name: str, label: str, lang: str) -> bool:
    """By its label or its words. A line or a numbered road runs through many towns."""
    if phrases(lang).line_topic(name):
        return False
    if label == "SPATIAL_ENTITY":
        return True
    table, words = street_words(lang), words_of(name)
    is_generic = (table.is_generic(word) or word in table.institutions for word in words)
    return len(words) > 1 and (any(is_generic) or bool(table.leading_sort(words[0])))
