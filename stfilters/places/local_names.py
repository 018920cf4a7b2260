"""The names in a user's own area, which a gazetteer holds apart from all others, in a trie.

The trie lets a text be searched word by word. It also keeps a café called Roma out of the ranker's candidates.

    keys            the trie, which numbers the keys
    start           for each key's number, where its entries start in the next two
    row, role       the place, and how the name stands to it
    position, point_row     the area's places by position (geometry.PointIndex)
"""

from array import array
from collections.abc import Iterable, Iterator
from enum import IntEnum

import numpy as np

from stfilters.arrays import Array
from stfilters.places.geometry import PointIndex
from stfilters.places.spelling import TOO_LONG, respelled, transliterated
from stfilters.places.street_words import Words, street_words, words_of
from stfilters.text.word_table import WordTrie

SECTION = "local"
_SHORTEST_KEY = 3


class LocalRole(IntEnum):
    MAIN = 0
    OTHER = 1  # a translation, a short or a former name
    BARE = 2  # without its first word, or its town: "Adler" for Gasthaus Adler
    SURNAME = 3  # the last word of a street that is named for someone: "ул. Раковски"


def local_keys(name: str) -> set[str]:
    """The keys of the name's spellings."""
    spellings = {words_of(name)} if name.isascii() else {words_of(name), words_of(respelled(name))}
    return {key for words in spellings for key in _keys(words)}


def _keys(words: Words) -> Iterator[str]:
    for spelling in street_words().spellings(words):
        if _SHORTEST_KEY <= len(key := "".join(spelling)) < TOO_LONG and not key.isdecimal():
            yield key


def _shortened(name: str, is_street: bool) -> Iterator[tuple[str, LocalRole]]:
    table, words = street_words(), words_of(name)
    if len(words) < 2:
        return
    if table.leading_sort(words[0]) or (len(words) > 2 and words[0] in table.listed["at"]):
        rest = words[2:] if words[1] in table.listed["article"] else words[1:]
        for spelling in {rest, words_of(respelled(name))[len(words) - len(rest) :]} if rest else ():
            yield from ((key, LocalRole.BARE) for key in _keys(spelling))
    if is_street and not table.sort_of(words[-1]) and words[0] not in table.listed["at"]:
        yield from ((key, LocalRole.SURNAME) for key in _keys(words[-1:]))


class LocalNamesBuilder:
    def __init__(self) -> None:
        self._keys: list[str] = []
        self._rows, self._roles = array("i"), array("B")

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, row: int, names: Iterable[tuple[str, LocalRole]], is_street: bool = False) -> None:
        best: dict[str, LocalRole] = {}
        for name, role in names:
            keyed = [(key, role) for key in local_keys(name)]
            keyed += [(latin, max(role, LocalRole.OTHER)) for key, _ in keyed if (latin := transliterated(key)) != key]
            for key, its_role in (*keyed, *(_shortened(name, is_street) if role < LocalRole.BARE else ())):
                best[key] = min(its_role, best.get(key, its_role))
        self._keys += best
        self._rows.extend([row] * len(best))
        self._roles.extend(best.values())

    def arrays(self, new_rows: Array, lats: Array, lons: Array) -> dict[str, Array]:
        """`new_rows` has the file's row for each of the builder's, and `lats` and `lons` are in the file's order."""
        trie = WordTrie.build(self._keys)
        entries = np.stack([trie.numbers(self._keys), new_rows[np.asarray(self._rows)], np.asarray(self._roles)])
        numbers, rows, roles = entries[:, np.lexsort(entries[::-1])]
        places = np.unique(rows)
        points = PointIndex.build(lats[places], lons[places], places)
        return {
            "keys": trie.data,
            "start": numbers.searchsorted(np.arange(len(trie) + 1)).astype(np.int32),
            "row": rows.astype(np.int32),
            "role": roles.astype(np.uint8),
            "position": points.positions,
            "point_row": points.rows,
        }


class LocalNames:
    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays, self._trie = arrays, WordTrie(arrays["keys"])
        self.starts_a_key = self._trie.starts_a_word
        self.points = PointIndex(arrays["position"], arrays["point_row"])

    def named(self, key: str) -> dict[int, int]:
        """The row of each place under this key, with the name's best role."""
        if (number := self._trie.get(key)) is None:
            return {}
        entries = slice(*self._arrays["start"][number : number + 2])
        rows, roles = self._arrays["row"][entries].tolist(), self._arrays["role"][entries].tolist()
        return dict(zip(rows[::-1], roles[::-1], strict=True))
