"""An alignment model: which word stems translate each other, and how the order of words changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.archive import Array
from stfilters.projection import hmm
from stfilters.projection.bitext import SIDES, Batch, Bitext
from stfilters.projection.spelling import likeness
from stfilters.text.word_table import Vocabulary

_KIND, _VERSION = "aligner", 1
# Odds of a link grow exponentially with the likeness of two spellings, above what chance gives.
_CHANCE_LIKENESS, _LIKENESS_WEIGHT = 0.25, 12
_LEAST_FIT = 0.01
_SLOTS = 1 << 20


def stemmer(length: int) -> Callable[[str], str]:
    """Takes the first letters of a word or, for a negative length, its last: those of a compound's head."""
    return itemgetter(slice(length) if length > 0 else slice(length, None))


@dataclass(frozen=True)
class StemTable:
    """How often words that have the same stem were linked.

    Stems are numbered from 1, and 0 is any stem not seen in training. All lists have an item for each side.
    """

    length: int
    stems: list[Vocabulary]
    keys: Array  # sorted; each is a source stem * `width` + a target stem
    counts: Array
    totals: list[Array]  # each stem's links
    reserves: list[Array]  # the share of each stem's probability that is left for links not in the table
    rarities: list[Array]  # 1 / the stem's relative frequency

    @property
    def width(self) -> int:
        return len(self.stems[1]) + 1

    @cached_property
    def _slots(self) -> Array:
        """A hash table that spares most keys the binary search: a key's position, or -1 where several keys meet."""
        hashes = self.keys & _SLOTS - 1
        slots = np.zeros(_SLOTS, np.int32)
        slots[hashes] = positions = np.arange(len(hashes))
        slots[hashes[slots[hashes] != positions]] = -1
        return slots

    def numbers(self, bitext: Bitext) -> list[Array]:
        """The stem of each word type."""
        return [self.stems[side].numbers(map(stemmer(self.length), bitext.forms[side])) + 1 for side in SIDES]

    def refine(self, fits: list[Array], stems: list[Array]) -> list[Array]:
        """For each side's words, p(word | other word) / p(word), backing off to the cruder `fits`."""
        keys = stems[0] * self.width + stems[1]
        at = self._slots.take(keys & _SLOTS - 1)
        shared = np.flatnonzero(at < 0)
        at.ravel()[shared] = self.keys.searchsorted(keys.ravel()[shared])
        counts = self.counts.take(at, mode="clip") * (self.keys.take(at, mode="clip") == keys)
        return [
            counts * self.rarities[side][stems[side]] / self.totals[other][stems[other]]
            + fits[side] * self.reserves[other][stems[other]]
            for side, other in ((0, 1), (1, 0))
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
            stems = [Vocabulary(parts[f"stems/{side}"]) for side in SIDES]
            figures = ([parts[f"figures/{side}"][row] for side in SIDES] for row in range(3))
            tables.append(StemTable(length, stems, parts["keys"], parts["counts"], *figures))
        return cls(tuple(meta["languages"]), tables, [arrays[f"unaligned/{side}"] for side in SIDES], arrays["jumps"])


class Evidence:
    """What a model makes of one bitext."""

    def __init__(self, model: AlignmentModel, bitext: Bitext) -> None:
        self._model = model
        self._bitext = bitext
        self.stems = [table.numbers(bitext) for table in model.tables]

    def posteriors(self, batch: Batch, jump_counts: Array | None = None) -> list[Array]:
        """By each of the two HMMs, [pairs, source words, target words]: the probability of each link."""
        found = []
        for side, (fit, unaligned) in enumerate(self.fits(batch)):
            lengths = np.count_nonzero(batch.words[1 - side], axis=1)
            counts = None if jump_counts is None else jump_counts[side]
            found.append(hmm.posteriors(fit, unaligned, lengths, self._model.jumps[side], counts))
        return [found[0], found[1].transpose(0, 2, 1)]

    def fits(self, batch: Batch) -> list[tuple[Array, Array]]:
        """For each side, `fit` and `unaligned` as `hmm.posteriors` takes them."""
        source, target = batch.words[0][:, :, None], batch.words[1][:, None, :]
        fits: list[Array] = [np.ones(1, np.float32)] * 2
        for table, stems in zip(self._model.tables, self.stems, strict=True):
            fits = table.refine(fits, [stems[0][source], stems[1][target]])
        alike = likeness(*(self._bitext.spellings[side][batch.words[side]] for side in SIDES))
        bonus = np.exp(_LIKENESS_WEIGHT * np.maximum(alike - _CHANCE_LIKENESS, 0)) + (_LEAST_FIT - 1)
        real = (source > 0) & (target > 0)
        found = []
        for side, words in enumerate(batch.words):
            unaligned = np.where(words > 0, self._model.unaligned[side][self.stems[-1][side][words]], 1)
            fit = (fits[side] + bonus) * real
            found.append(((fit.transpose(0, 2, 1) if side else fit) * (1 - unaligned[:, :, None]), unaligned))
        return found
