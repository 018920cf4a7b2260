"""An alignment model: which word stems translate each other, and how the order of words changes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.projection.bitext import DIRECTIONS, SIDES
from stfilters.text.forms import fold, normal
from stfilters.text.word_table import WordTrie

_KIND, _VERSION = "aligner", 1
_HASH_MASK = (1 << 20) - 1
_SEVERAL = -1


def form_of(word: str) -> str:
    return fold(normal(word))


def stem_of(form: str, length: int) -> str:
    """The first letters of a form or, for a negative length, its last: those of a compound's head."""
    return form[:length] if length > 0 else form[length:]


@dataclass(frozen=True)
class StemTable:
    """How often words that have the same stem were linked.

    Stems are numbered from 1, and 0 is any stem not seen in training. All lists have an item for each side.
    """

    length: int
    stems: list[WordTrie]
    keys: Array  # sorted; each is a source stem * `width` + a target stem
    counts: Array
    totals: list[Array]  # each stem's links
    reserves: list[Array]  # the share of each stem's probability that is left for links not in the table
    rarities: list[Array]  # 1 / the stem's relative frequency

    @property
    def width(self) -> int:
        return len(self.stems[1]) + 1

    def refine(self, fits: list[Array], stems: list[Array]) -> None:
        """Take each side's p(word | other word) / p(word) from this table, backing off to what `fits` holds.

        The stems of the two sides broadcast to the shape of the fits.
        """
        cells, entries = self._find((stems[0] * self.width + stems[1]).ravel())
        for side, other in DIRECTIONS:
            fits[side] *= self.reserves[other].take(stems[other])
            fits[side].ravel()[cells] += self._fits[side].take(entries)

    def _find(self, keys: Array) -> tuple[Array, Array]:
        """Which of these keys the table has, and their positions in it. It has only about one in ten."""
        is_used, slots = self._hash_table
        candidates = np.flatnonzero(is_used.take(keys & _HASH_MASK))
        keys = keys.take(candidates)
        entries = slots.take(keys & _HASH_MASK)
        shared = np.flatnonzero(entries == _SEVERAL)
        entries[shared] = self.keys.searchsorted(keys[shared])
        found = np.flatnonzero(self.keys.take(entries, mode="clip") == keys)
        return candidates.take(found), entries.take(found)

    @cached_property
    def _hash_table(self) -> tuple[Array, Array]:
        """For each hash, whether a key has it, and that key's position or `_SEVERAL`.

        The first is small enough to stay in the processor's cache, and the second spares most keys a binary search.
        """
        hashes, positions = self.keys & _HASH_MASK, np.arange(len(self.keys))
        is_used, slots = np.zeros(_HASH_MASK + 1, bool), np.zeros(_HASH_MASK + 1, np.int32)
        is_used[hashes], slots[hashes] = True, positions
        slots[hashes[slots[hashes] != positions]] = _SEVERAL
        return is_used, slots

    @cached_property
    def _fits(self) -> list[Array]:
        """For each side, what each entry's count adds to the fit."""
        stems = np.divmod(self.keys, self.width)
        return [
            self.counts * self.rarities[side][stems[side]] / self.totals[other][stems[other]]
            for side, other in DIRECTIONS
        ]


@dataclass(frozen=True)
class AlignmentModel:
    """Two HMMs, one for each direction, that share their tables."""

    languages: tuple[str, str]
    tables: list[StemTable]  # crudest first
    unaligned: list[Array]  # for each side and each stem of the last table, how often it translates nothing
    jumps: Array  # [side, hmm.JUMPS]

    def save(self, path: Path) -> None:
        arrays = {"jumps": self.jumps} | {f"unaligned/{side}": self.unaligned[side] for side in SIDES}
        for table in self.tables:
            parts = {"keys": table.keys, "counts": table.counts}
            for side in SIDES:
                parts[f"stems/{side}"] = table.stems[side].data
                parts[f"figures/{side}"] = np.stack([table.totals[side], table.reserves[side], table.rarities[side]])
            arrays |= archive.nest(str(table.length), parts)
        meta = {"languages": self.languages, "lengths": [table.length for table in self.tables]}
        archive.write(path, _KIND, _VERSION, meta, arrays)

    @classmethod
    def load(cls, path: Path) -> "AlignmentModel":
        meta, arrays = archive.read(path, _KIND, _VERSION)
        tables = []
        for length in meta["lengths"]:
            parts = archive.section(str(length), arrays)
            stems = [WordTrie(parts[f"stems/{side}"]) for side in SIDES]
            totals, reserves, rarities = ([parts[f"figures/{side}"][row] for side in SIDES] for row in range(3))
            tables.append(StemTable(length, stems, parts["keys"], parts["counts"], totals, reserves, rarities))
        return cls(tuple(meta["languages"]), tables, [arrays[f"unaligned/{side}"] for side in SIDES], arrays["jumps"])
