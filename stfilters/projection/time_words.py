"""Links for the words that one language needs in a time expression and the other does without.

"5am" is "5 Uhr morgens", and "tonight" is "heute Abend". The two directions of the aligner agree on only one of those
words. The target language's pack knows the others for time words, so they take the links of the one beside them.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from stfilters.projection.pharaoh import WeightedLink
from stfilters.temporal.vocabulary import vocabulary

_TIME, _NUMBER, _JOINT = "time", "number", "joint"
# The role of each kind of word in the pack's time.tsv and numbers.tsv.
_ROLES = {
    **dict.fromkeys(("oclock", "part", "day", "unit", "units", "weekday", "month"), _TIME),
    **dict.fromkeys(("number", "ordinal", "clock", "decade"), _NUMBER),
    **dict.fromkeys(("at", "on"), _JOINT),
}
# A borrowed link is this much as sure as the one it was taken from.
_TRUST = 0.8
_WORDS_KEPT = 50_000


class TimeWords:
    """One target language's time words."""

    def __init__(self, lang: str) -> None:
        self._senses = vocabulary(lang).senses
        self._role = lru_cache(_WORDS_KEPT)(self._find_role)

    def _find_role(self, token: str) -> str | None:
        if token[0].isdigit():
            return _NUMBER
        if token == ".":  # of an ordinal, in text that was split at spaces
            return _JOINT
        senses = self._senses.get((token.lower().rstrip("."),), ())
        return next((_ROLES[kind] for sense in senses for kind, _ in sense.meanings if kind in _ROLES), None)

    def completed(self, links: list[WeightedLink], target: Sequence[str]) -> list[WeightedLink]:
        """The sorted links of one pair, with those that its unlinked time words borrow."""
        linked = set(map(itemgetter(1), links))
        loose = {j: role for j, token in enumerate(target) if j not in linked and (role := self._role(token))}
        if not loose:
            return links
        surest = {j: (i, confidence) for i, j, confidence in sorted(links, key=itemgetter(2))}

        def lends(j: int) -> bool:
            return j in surest and self._role(target[j]) in (_TIME, _NUMBER)

        for step in (1, -1):  # from the word before, then from the word after
            for j in list(loose)[::step]:
                if j not in surest and loose[j] == _TIME and lends(j - step):
                    surest[j] = surest[j - step]
        for j, role in loose.items():
            # "morgen um 11" for "11am tomorrow"
            if role == _JOINT and lends(j - 1) and lends(j + 1) and abs(surest[j - 1][0] - surest[j + 1][0]) <= 1:
                surest[j] = surest[j - 1]
        return sorted(links + [(surest[j][0], j, round(surest[j][1] * _TRUST, 2)) for j in loose if j in surest])
