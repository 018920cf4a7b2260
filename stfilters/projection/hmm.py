"""Forward-backward for the HMM alignment model (Vogel et al. 1996), over a batch of sentence pairs.

One sentence is generated word by word. The state is a position in the other sentence, and moves by jumps. A word that
translates nothing leaves the state where it is (Och and Ney 2003).
"""

import numpy as np

from stfilters.archive import Array

# Longer jumps all share the weight of this one.
LONGEST_JUMP = 10
JUMPS = 2 * LONGEST_JUMP + 1


def posteriors(fit: Array, unaligned: Array, lengths: Array, jumps: Array, jump_counts: Array | None = None) -> Array:
    """[pairs, words, positions]: the probability that each word translates the word at each position.

    `fit` has that shape too, and says how well the two words match; it is 0 for padding. `unaligned` is [pairs, words]:
    how well a word does without a partner; it is 1 for padding. `lengths` counts each pair's positions. The expected
    number of each jump is added to `jump_counts`.
    """
    pairs, words, positions = fit.shape
    # State 0 lies before the sentence.
    states = np.arange(positions + 1)
    kinds = np.clip(states - states[:, None], -LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP
    moves = jumps[kinds] * (states > 0)
    norms = 1 / moves.cumsum(axis=1).T[lengths]
    emitted = np.zeros((words, pairs, positions + 1))
    emitted[:, :, 1:] = fit.transpose(1, 0, 2)
    staying = unaligned.T[:, :, None].astype(float)

    leaving, linked = np.empty_like(emitted), np.empty_like(emitted)
    scales = np.empty((words, pairs, 1))
    forward = np.zeros((pairs, positions + 1))
    forward[:, 0] = 1
    for word in range(words):
        np.multiply(forward, norms, out=leaving[word])
        np.multiply(leaving[word] @ moves, emitted[word], out=linked[word])
        forward = forward * staying[word] + linked[word]
        scales[word] = 1 / forward.sum(axis=1, keepdims=True)
        forward *= scales[word]

    backward = np.ones_like(forward)
    for word in reversed(range(words)):
        backward *= scales[word]
        linked[word] *= backward
        emitted[word] *= backward
        backward = emitted[word] @ moves.T * norms + backward * staying[word]

    if jump_counts is not None:
        taken = leaving.reshape(-1, positions + 1).T @ emitted.reshape(-1, positions + 1) * moves
        jump_counts += np.bincount(kinds.ravel(), taken.ravel(), JUMPS)
    return linked[:, :, 1:].transpose(1, 0, 2)
