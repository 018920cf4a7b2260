"""The town or region that stands in for a street or building that the gazetteer lacks, where the post gives one."""

from collections.abc import Container, Sequence
from functools import lru_cache

from stfilters.places.candidates import LANGUAGE, STORY, Reading, toponyms
from stfilters.places.entries import KINDS, SETTLED
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matching import PROMINENT, Form
from stfilters.places.ranking import Resolution
from stfilters.places.scene import Scenes
from stfilters.places.street_words import street_words, words_of
from stfilters.text.place_phrases import TRAVEL, Cue, phrases

_RIGHT = 0.9  # about the share of stand-ins that are within 50 km, in the train splits of the English corpora
# Set by judgement.
_SURE = 0.9  # the confidence in a place that is not said to be where something is
_WIDEST_KM = 150  # A larger region says next to nothing of where a building is.
_ONE_AREA_KM = 40
_CACHED_NAMES = 4096
_HERE = ("", "at")


class StandIns:
    def __init__(self, gazetteer: Gazetteer, scenes: Scenes) -> None:
        self._cells, self._scenes = gazetteer.cells, scenes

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
            if area := self._beside(at, cues, given) or (cues[at].role in (*_HERE, "and", "cross") and only):
                form = Form.NEAR if self._scenes.is_point(area.row) else Form.PART
                choices[at] = Resolution(area.row, form, round(area.confidence * _RIGHT, 2), False)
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
def _is_built(name: str, label: str, lang: str) -> bool:
    """By its label or its words. A line or a numbered road runs through many towns."""
    if phrases(lang).line_topic(name):
        return False
    if label == "SPATIAL_ENTITY":
        return True
    table, words = street_words(lang), words_of(name)
    is_generic = (table.is_generic(word) or word in table.institutions for word in words)
    return len(words) > 1 and (any(is_generic) or bool(table.leading_sort(words[0])))
