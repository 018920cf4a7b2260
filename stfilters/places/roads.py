"""The places of a road report lie along its route and near one another. This overrules the ranker where they do not.

Many exits are named for hamlets that the gazetteer lacks, and whose namesakes lie far from the road.
"""

from stfilters.places.candidates import Reading
from stfilters.places.ranking import Resolution, Resolver
from stfilters.places.scene import Name, Scenes

# Set by judgement, from the reports of MobIE's training split.
_DETOUR_KM, _DETOUR_SHARE = 25, 0.3  # how much longer than the straight line a route may be
_NEXT_EXIT_KM = 25
_FAR_EXIT_KM = 40
_CONFIDENCE = 0.7


class Roads:
    def __init__(self, resolver: Resolver, scenes: Scenes) -> None:
        self._resolver, self._scenes = resolver, scenes

    def checked(self, reading: Reading, choices: list[Resolution | None]) -> list[Resolution | None]:
        """Each span's place, with one that is off the road replaced by its namesake on it, or by None."""
        scenes = self._scenes
        names, stretches, routes = scenes.layout(reading, [choice.row if choice else -1 for choice in choices])
        ends = [
            (one.row, other.row) for one, other in routes if scenes.is_point(one.row) and scenes.is_point(other.row)
        ]
        if not ends and not stretches:
            return choices
        choices, meanings = choices.copy(), self._resolver.meanings(reading[0])

        def along(name: Name) -> list[Resolution]:
            points = (one for one in meanings[name.spans[0]] if scenes.is_point(one.row))
            return [one for one in points if not ends or any(self._is_along(one.row, *route) for route in ends)]

        def settle(name: Name, fitting: list[Resolution]) -> None:
            is_clear = fitting and all(scenes.km(fitting[0].row, one.row) <= _NEXT_EXIT_KM for one in fitting)
            for at, own in enumerate(meanings):
                if own is meanings[name.spans[0]]:  # wherever the post repeats the name
                    choices[at] = fitting[0]._replace(confidence=_CONFIDENCE) if is_clear else None
            name.row = fitting[0].row if is_clear else -1

        for name in names if ends else ():
            is_on_the_road = name.cue.role in ("at", "between", "and") and not name.is_end
            is_astray = scenes.is_point(name.row) and not any(self._is_along(name.row, *route) for route in ends)
            if is_on_the_road and (name.row < 0 or is_astray):
                settle(name, along(name))
        for name, other in [pair for stretch in stretches for pair in (stretch, stretch[::-1])]:
            is_open = scenes.is_point(other.row) and (name.row < 0 or scenes.km(name.row, other.row) > _FAR_EXIT_KM)
            if is_open and (beside := [one for one in along(name) if scenes.km(one.row, other.row) <= _NEXT_EXIT_KM]):
                settle(name, beside)
        return choices

    def _is_along(self, row: int, start: int, end: int) -> bool:
        km = self._scenes.km
        return km(start, row) + km(row, end) <= km(start, end) * (1 + _DETOUR_SHARE) + _DETOUR_KM
