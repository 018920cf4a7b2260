"""Forward-backward for the HMM alignment model (Vogel et al. 1996), over a batch of sentence pairs.

One sentence is generated word by word. The state is a position in the other sentence, and moves by jumps. A word that
translates nothing leaves the state where it is (Och and Ney 2003).
"""

import numpy as np

from stfilters.arrays import Array

# Longer jumps all share the weight of this one.
LONGEST_JUMP = 10
JUMPS = 2 * LONGEST_JUMP + 1
# The forward weights never shrink, and one word multiplies them by far less than 1e30, so this many cannot overflow.
_WORDS_BETWEEN_SCALINGS = 10


def posteriors(odds: Array, lengths: Array, jumps: Array, jump_counts: Array | None = None) -> Array:
    """[pairs, words, positions]: the probability that each word translates the word at each position.

    `odds` has that shape too: how much better the word is explained by the one at that position than by none; 0 for
    padding. `lengths` counts each pair's positions. The expected number of each jump is added to `jump_counts`.
    """
    pairs, words, positions = odds.shape
    states = np.arange(positions + 1)  # State 0 lies before the sentence.
    kinds = np.clip(states - states[:, None], -LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP  # [from, to]
    moves = jumps[kinds] * (states > 0)
    # [pairs, states]: the weight of all moves that stay inside the sentence. Dividing a state by it on arrival, not
    # on leaving, lets all pairs share `moves`, and takes that step out of the loops.
    exits = moves.cumsum(axis=1).T[lengths]
    arrivals = np.zeros((words, pairs, positions + 1))
    arrivals[:, :, 1:] = odds.transpose(1, 0, 2)
    arrivals *= 1 / exits

    # forward[w]: the paths that reach each state before word w. linked[w]: those in which word w moves there.
    forward, linked = np.empty((words + 1, pairs, positions + 1)), np.empty_like(arrivals)
    forward[0] = states == 0
    scales = {}
    for word in range(words):
        if word and word % _WORDS_BETWEEN_SCALINGS == 0:
            scales[word] = 1 / forward[word].sum(axis=1, keepdims=True)
            forward[word] *= scales[word]
        np.multiply(forward[word] @ moves, arrivals[word], out=linked[word])
        np.add(forward[word], linked[word], out=forward[word + 1])

    backward = exits / (forward[words] * exits).sum(axis=1, keepdims=True)
    moves_back = np.ascontiguousarray(moves.T)
    for word in reversed(range(words)):
        linked[word] *= backward
        arrivals[word] *= backward
        backward += arrivals[word] @ moves_back
        if word in scales:
            backward *= scales[word]

    if jump_counts is not None:
        taken = forward[:words].reshape(-1, positions + 1).T @ arrivals.reshape(-1, positions + 1) * moves
        jump_counts += np.bincount(kinds.ravel(), taken.ravel(), JUMPS)
    return linked[:, :, 1:].transpose(1, 0, 2)
