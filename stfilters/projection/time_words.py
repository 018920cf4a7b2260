"""Links for the words that one language needs in a time expression and the other does without.

"5am" is "5 Uhr morgens", and "tonight" is "heute Abend". The two directions of the aligner agree on only one of those
words. The target language's pack knows the others for time words, so they take the links of the one beside them.
"""

from collections.abc import Sequence
from functools import lru_cache

from stfilters.temporal.vocabulary import vocabulary

SureLink = tuple[int, int, float]  # source token, target token, confidence

_TIME, _NUMBER, _JOINT = "time", "number", "joint"
_ROLES = {
    **dict.fromkeys(("oclock", "part", "day", "unit", "units", "weekday", "month"), _TIME),
    **dict.fromkeys(("number", "ordinal", "clock", "decade"), _NUMBER),
    **dict.fromkeys(("at", "on"), _JOINT),
}
# A borrowed link is this much as sure as the one it was taken from.
_TRUST = 0.8


@lru_cache(maxsize=50_000)
def _role(token: str, lang: str) -> str | None:
    if token[0].isdigit():
        return _NUMBER
    if token == ".":  # of an ordinal, in text that was split at spaces
        return _JOINT
    senses = vocabulary(lang).senses.get((token.lower().rstrip("."),), ())
    return next((_ROLES[kind] for sense in senses for kind, _ in sense.meanings if kind in _ROLES), None)


def with_time_words(links: list[SureLink], target: Sequence[str], lang: str) -> list[SureLink]:
    best = {j: (i, sure) for i, j, sure in sorted(links, key=lambda link: link[2])}
    loose = {j: role for j, token in enumerate(target) if j not in best and (role := _role(token, lang))}
    if not loose:
        return links

    def lends(j: int) -> bool:
        return j in best and _role(target[j], lang) in (_TIME, _NUMBER)

    for step in (1, -1):
        for j in list(loose)[::step]:
            if j not in best and loose[j] == _TIME and lends(j - step):
                best[j] = best[j - step]
    for j, role in loose.items():
        # "morgen um 11" for "11am tomorrow"
        if role == _JOINT and lends(j - 1) and lends(j + 1) and abs(best[j - 1][0] - best[j + 1][0]) <= 1:
            best[j] = best[j - 1]
    return sorted(links + [(best[j][0], j, round(best[j][1] * _TRUST, 2)) for j in loose if j in best])
