"""From a name in a post to the places that it may mean."""

from array import array
from typing import NamedTuple

from stfilters.places.entries import Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.spelling import literal_key, name_key

_LONGEST_NAME = 100
_LONGEST_SHORT_FORM = 8
_LOWER_CASE, _UPPER_CASE = 1, 2


class Candidate(NamedTuple):
    """One place that a name may mean, and how the name matched it."""

    row: int
    role: int
    case: int  # of the name in the post: 0 mixed, 1 lower, 2 upper
    length: int  # of the name's key


class Matcher:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer

    def candidates(self, name: str, lang: str) -> bytes:
        """Each `Candidate` as 32-bit integers, in the order of their rows. A batch joins these into one array."""
        if len(name) > _LONGEST_NAME:
            return b""
        key = name_key(name)
        case = _LOWER_CASE if name.islower() else _UPPER_CASE if name.isupper() else 0
        best: dict[int, int] = {}
        for variant in [literal_key(name), key] if len(name) <= _LONGEST_SHORT_FORM else [key]:
            for row, role, name_lang in self._gazetteer.names(variant):
                if role == Role.USUAL and name_lang not in ("", lang):
                    role = Role.ALIAS
                best[row] = min(role, best.get(row, role))
        # "USA" is also an airport's code, which nobody means by it.
        ignored = Role.CODE if Role.SHORT_FORM in best.values() else None
        packed = array("i")
        for row, role in sorted(best.items()):
            if role != ignored:
                packed.extend((row, role, case, len(key)))
        return packed.tobytes()
