"""The batched Viterbi, which searches only where a label other than 0 could win."""

from itertools import pairwise, product

import numpy as np
import pytest

from stfilters.tagging.tagger import Lattice

LABELS = 3


def best_by_trying_all(scores, transitions):
    def total(path):
        return scores[range(len(path)), path].sum() + sum(transitions[step] for step in pairwise(path))

    return list(max(product(range(LABELS), repeat=len(scores)), key=total))


@pytest.mark.parametrize("lead_of_label_0", [-2, 0, 3, 6, 50])
@pytest.mark.parametrize("seed", range(5))
def test_it_finds_the_best_of_all_paths(seed, lead_of_label_0):
    random = np.random.default_rng(seed)
    lengths = random.integers(0, 6, size=20)
    starts = (lengths + 1).cumsum() - lengths
    scores = random.normal(0, 3, (starts[-1] + lengths[-1] + 1, LABELS)).astype(np.float32)
    scores[:, 0] += lead_of_label_0
    transitions = random.normal(0, 2, (LABELS, LABELS)).astype(np.float32)
    expected = [0]
    for start, length in zip(starts, lengths, strict=True):
        expected += [*(best_by_trying_all(scores[start : start + length], transitions) if length else ()), 0]
    assert Lattice(scores, starts, lengths, transitions).best_labels().tolist() == expected
