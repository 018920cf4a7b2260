"""Learning an alignment model from parallel text alone, by expectation maximisation.

The two directions are trained to agree (Liang, Taskar and Klein 2006): a link counts by the product of their
posteriors. A fixed discount on every count is the sparse prior. It stops a rare word from claiming all the words near
it, and leaves a small table.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stfilters import packs
from stfilters.archive import Array
from stfilters.errors import StfiltersError
from stfilters.projection import hmm
from stfilters.projection.bitext import SIDES, Batch, Bitext, Pair
from stfilters.projection.model import AlignmentModel, Evidence, StemTable, stemmer
from stfilters.text.word_table import Vocabulary

STEM_LENGTHS = (3, 5)
STEM_LENGTHS_WITH_COMPOUNDS = (3, -5, 5)
# The first rounds only prefer the diagonal, as fast_align does, because an HMM needs a fair table to start from.
DIAGONAL_ROUNDS, HMM_ROUNDS = 2, 5
DISCOUNT = 0.4
UNALIGNED = 0.15
_UNALIGNED_PRIOR_WEIGHT = 5
_NEGLIGIBLE = 0.01


def train_model(languages: tuple[str, str], pairs: Sequence[Pair], dictionary: Sequence[Pair] = ()) -> AlignmentModel:
    """The entries of a `dictionary` teach words, and nothing about their order."""
    if not pairs:
        raise StfiltersError("nothing to learn from; give records with `text` and `translation`")
    bitext = Bitext([*pairs, *dictionary])
    model = _first_guess(languages, bitext)
    for number in range(DIAGONAL_ROUNDS + HMM_ROUNDS):
        counts = _Counts(bitext, Evidence(model, bitext), len(pairs), by_diagonal=number < DIAGONAL_ROUNDS)
        # At first every count is small, and the whole discount would leave none.
        discount = DISCOUNT * min(number / DIAGONAL_ROUNDS, 1) ** 2
        model = replace(model, tables=[counts.table(table, at, discount) for at, table in enumerate(model.tables)])
        if number >= DIAGONAL_ROUNDS:
            model = replace(model, unaligned=counts.unaligned(), jumps=counts.jumps())
    return model


def _first_guess(languages: tuple[str, str], bitext: Bitext) -> AlignmentModel:
    tables = []
    compounds = any(packs.setting(lang, "compounds") == "yes" for lang in languages)
    for length in STEM_LENGTHS_WITH_COMPOUNDS if compounds else STEM_LENGTHS:
        stems = [Vocabulary.build(map(stemmer(length), forms)) for forms in bitext.forms]
        ones = [np.ones(len(vocabulary) + 1, np.float32) for vocabulary in stems]
        table = StemTable(length, stems, np.zeros(1, np.int64), np.zeros(1, np.float32), ones, ones, ones)
        seen = [
            np.bincount(n[tokens], minlength=len(one))
            for n, tokens, one in zip(table.numbers(bitext), bitext.tokens, ones, strict=True)
        ]
        tables.append(replace(table, rarities=[(times.sum() / (times + 1)).astype(np.float32) for times in seen]))
    forward = np.exp(-abs(np.arange(hmm.JUMPS) - hmm.LONGEST_JUMP - 1) / 2) + 0.02
    return AlignmentModel(languages, tables, [one * UNALIGNED for one in ones], np.stack([forward, forward]))


def _diagonal_posteriors(evidence: Evidence, batch: Batch) -> list[Array]:
    found = []
    lengths = [np.count_nonzero(words, axis=1)[:, None, None] for words in batch.words]
    for side, (fit, unaligned) in enumerate(evidence.fits(batch)):
        own, other = (
            (np.arange(fit.shape[1])[:, None] + 0.5) / lengths[side],
            (np.arange(fit.shape[2]) + 0.5) / lengths[1 - side],
        )
        near = np.exp(-3 * abs(own - other)) * (fit > 0)
        weights = fit * near / (near.sum(axis=2, keepdims=True) + 1e-9)
        found.append(weights / (weights.sum(axis=2, keepdims=True) + unaligned[:, :, None]))
    return [found[0], found[1].transpose(0, 2, 1)]


class _Counts:
    """What one pass over the text expects of links, jumps and unaligned words."""

    def __init__(self, bitext: Bitext, evidence: Evidence, sentences: int, by_diagonal: bool) -> None:
        self._stems = evidence.stems
        self._jumps = np.ones((2, hmm.JUMPS))
        self._seen, self._alone = ([np.zeros(len(forms)) for forms in bitext.forms] for _ in range(2))
        links = []
        for batch, running_text in [
            *((b, True) for b in bitext.batches(0, sentences)),
            *((b, False) for b in bitext.batches(sentences)),
        ]:
            if by_diagonal:
                posteriors = _diagonal_posteriors(evidence, batch)
            else:
                posteriors = evidence.posteriors(batch, self._jumps if running_text else None)
            agreed = (posteriors[0] * posteriors[1]) ** (0.5 if by_diagonal else 1)
            pair, i, j = np.nonzero(agreed > _NEGLIGIBLE)
            links.append((batch.words[0][pair, i], batch.words[1][pair, j], agreed[pair, i, j]))
            for side, words in enumerate(batch.words if running_text else ()):
                np.add.at(self._seen[side], words.ravel(), (words.ravel() > 0).astype(float))
                np.add.at(
                    self._alone[side], words.ravel(), ((1 - posteriors[side].sum(axis=2 - side)) * (words > 0)).ravel()
                )
        *self._linked, self._weights = map(np.concatenate, zip(*links, strict=True))

    def table(self, earlier: StemTable, number: int, discount: float) -> StemTable:
        source, target = (self._stems[number][side][self._linked[side]] for side in SIDES)
        keys, which = np.unique(source * earlier.width + target, return_inverse=True)
        counts = np.bincount(which, self._weights)
        kept = np.maximum(counts - discount, 0)
        totals, reserves = [], []
        for stems, size in zip(np.divmod(keys, earlier.width), map(len, earlier.totals), strict=True):
            total = np.bincount(stems, counts, size) + 1
            totals.append(total.astype(np.float32))
            reserves.append((1 - np.bincount(stems, kept, size) / total).astype(np.float32))
        # Key 0, with no count, keeps the table from being empty.
        keys, kept = np.append(0, keys[kept > 0]), np.append(0, kept[kept > 0]).astype(np.float32)
        return replace(earlier, keys=keys, counts=kept, totals=totals, reserves=reserves)

    def unaligned(self) -> list[Array]:
        shares = []
        for stems, alone, seen in zip(self._stems[-1], self._alone, self._seen, strict=True):
            share = (np.bincount(stems, alone) + _UNALIGNED_PRIOR_WEIGHT * UNALIGNED) / (
                np.bincount(stems, seen) + _UNALIGNED_PRIOR_WEIGHT
            )
            shares.append(share.clip(0.02, 0.9).astype(np.float32))
        return shares

    def jumps(self) -> Array:
        weights = self._jumps.copy()
        # The outermost weights stand for each of several distances.
        weights[:, [0, -1]] /= 5
        return weights
