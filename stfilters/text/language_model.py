"""How well a word fits each language, by its letters and by its frequency, as recipes/langid.py compiles them.

A cost is a negative log likelihood, less that of the language that fits best.
"""

import numpy as np

from stfilters import archive, packs
from stfilters.arrays import Array
from stfilters.text.word_table import Vocabulary

KIND = "language model"
VERSION = 1
# Costs are whole numbers, this many to the nat, so that a sum is the same in whatever batch it is taken.
UNIT = 4
# A language with no word list is given this level for every word: above a word missing from a list (0), and below the
# rarest one in it (2). However common a word is elsewhere, it costs such a language no more than the second figure.
_LEVEL_WITHOUT_LIST = 1
_MOST_WITHOUT_LIST = 3


class LanguageModel:
    def __init__(self) -> None:
        meta, arrays = archive.read(packs.model_file("langid.stf"), KIND, VERSION)
        self.languages: list[str] = meta["languages"]
        self.never_in_latin = np.isin(self.languages, meta["never_in_latin"])  # [languages]
        self.prior_costs = arrays["prior_costs"]  # [languages]
        self._ngrams = arrays["ngrams"]  # [states], ascending: up to four bytes each, the last one lowest
        self._ngram_costs = arrays["ngram_costs"]  # [states, languages]
        self._words = Vocabulary(arrays["words"])
        self._profile_of_word = arrays["profile_of_word"]  # [words + 1]
        self._profiles = arrays["profiles"]  # [profiles, listed languages]: log frequencies
        self._listed = [self.languages.index(lang) for lang in meta["listed"]]

    def ngram_costs(self, words: list[bytes]) -> Array:
        """[words, languages], by langid's naive Bayes model, each word read between two spaces."""
        # No n-gram holds a zero byte, so none reaches from one word into the next.
        data = b"\0\0\0 " + b" \0 ".join(words) + b" \0"
        windows = np.ndarray(len(data) - 3, ">u4", data, strides=1).astype(np.uint32)
        # Distinct windows are far fewer, and sorted keys are found faster.
        windows, window_at = np.unique(windows, return_inverse=True)
        states = np.zeros(len(windows), np.intp)
        for mask in (0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF):
            suffixes = windows & mask
            found = self._ngrams.searchsorted(suffixes, "right") - 1
            np.copyto(states, found, where=self._ngrams[found] == suffixes)
        costs = sum_runs(self._ngram_costs, states[window_at], np.array([*map(len, words)]) + 3)
        costs -= costs.min(1, keepdims=True)
        return costs

    def frequency_costs(self, words: list[str]) -> Array:
        """[words, languages], by wordfreq's lists of common words."""
        levels = self._profiles[self._profile_of_word[self._words.numbers(words)]].astype(np.int32)
        best = levels.max(1, keepdims=True, initial=_LEVEL_WITHOUT_LIST)
        costs: Array = np.minimum(best - _LEVEL_WITHOUT_LIST, _MOST_WITHOUT_LIST).repeat(len(self.languages), 1)
        costs[:, self._listed] = best - levels
        return costs * UNIT


def sum_runs(table: Array, rows: Array, sizes: Array) -> Array:
    """Sum `table[rows]` over consecutive runs of these sizes."""
    sums = np.zeros((len(sizes), table.shape[1]), np.int32)
    starts = sizes.cumsum() - sizes
    # Runs of one size form a block, which sums several times faster than `np.add.reduceat` sums them.
    for size in set(sizes.tolist()):
        runs = np.flatnonzero(sizes == size)
        sums[runs] = table[rows[np.arange(size)[:, None] + starts[runs]]].sum(0, dtype=np.int32)
    return sums
