"""Compile models/langid.stf from the langid and wordfreq packages: python -m recipes.langid.

langid (Lui and Baldwin 2012) is naive Bayes over byte n-grams, which it counts with an Aho-Corasick automaton. A state
of that automaton stands for the longest known n-gram that ends at the current byte, so the scores of all the n-grams
that end there can be summed beforehand, into one row a state.
"""

import math
import unicodedata
from collections import defaultdict

import click
import numpy as np
import wordfreq
from langid.langid import LanguageIdentifier, model

from stfilters import archive
from stfilters.packs import MODELS
from stfilters.text.language import KIND, UNIT, VERSION
from stfilters.text.word_table import WordTrie

# Words at least this frequent are listed.
RAREST = 5e-6
# langid's code for each of wordfreq's, where they differ. "sh" is Serbo-Croatian, in Latin letters.
CODES = {"fil": "tl", "nb": "no", "sh": "hr"}
NEVER_IN_LATIN = (
    "am ar as be bg bn dz el fa gu he hi hy ja ka kk km kn ko ky lo mk ml mn mr ne or pa ps ru si ta te th ug uk ur zh"
)
SERBIAN_DIGRAPHS = {"lj": "љ", "nj": "њ", "dž": "џ"}
SERBIAN_LETTERS = str.maketrans("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш")


def ngram_arrays(source: LanguageIdentifier) -> dict[str, np.ndarray]:
    ngrams = np.array(ngrams_of_states(np.array(source.tk_nextmove).reshape(-1, 256)), np.uint32)
    scores = np.array([source.nb_ptc[list(source.tk_output.get(state, ()))].sum(0) for state in range(len(ngrams))])
    costs = np.round((scores.max(1, keepdims=True) - scores) * UNIT).astype(np.uint8)
    order = ngrams.argsort()
    priors = np.round((source.nb_pc.max() - source.nb_pc) * UNIT).astype(np.int32)
    return {"ngrams": ngrams[order], "ngram_costs": costs[order], "prior_costs": priors}


def ngrams_of_states(transitions: np.ndarray) -> list[int]:
    """The shortest input that reaches each state, with its bytes packed into an integer, the last one lowest."""
    ngrams = {0: 0}
    queue = [0]
    for state in queue:
        for byte, following in enumerate(transitions[state].tolist()):
            if following not in ngrams:
                ngrams[following] = ngrams[state] << 8 | byte
                queue.append(following)
    return [ngrams[state] for state in range(len(transitions))]


def word_lists() -> dict[str, dict[str, float]]:
    """The common words of the languages in Latin or Cyrillic letters. Other scripts nearly name their language."""
    lists = {}
    for code in sorted(wordfreq.available_languages("small")):
        frequencies = wordfreq.get_frequency_dict(code, "small")
        words = {word: share for word, share in frequencies.items() if share >= RAREST and word.isalpha()}
        own_script = script(max(words, key=words.__getitem__))
        if own_script in {"LATIN", "CYRILLIC"}:
            lists[CODES.get(code, code)] = {word: share for word, share in words.items() if script(word) == own_script}
    lists["sr"] = {in_serbian_cyrillic(word): share for word, share in lists["hr"].items()}
    return lists


def script(word: str) -> str:
    return unicodedata.name(word[0], "?").split()[0]


def in_serbian_cyrillic(word: str) -> str:
    for digraph, letter in SERBIAN_DIGRAPHS.items():
        word = word.replace(digraph, letter)
    return word.translate(SERBIAN_LETTERS)


def word_arrays(lists: dict[str, dict[str, float]]) -> dict[str, np.ndarray]:
    """A word's profile is its log frequency in each language, in whole nats above that of an unlisted word."""
    levels: dict[str, list[int]] = defaultdict(lambda: [0] * len(lists))
    for column, words in enumerate(lists.values()):
        for word, share in words.items():
            levels[word][column] = 2 + round(math.log(share / RAREST))
    vocabulary = WordTrie.build(levels)
    # The last row, all zero, is the one that an unknown word's number of -1 finds.
    table = np.zeros((len(levels) + 1, len(lists)), np.uint8)
    table[vocabulary.numbers(levels)] = list(levels.values())
    profiles, profile_of_word = np.unique(table, axis=0, return_inverse=True)
    profile_of_word = profile_of_word.astype(np.min_scalar_type(len(profiles)))
    return {"words": vocabulary.data, "profile_of_word": profile_of_word, "profiles": profiles}


@click.command(help=__doc__)
def main() -> None:
    source = LanguageIdentifier.from_modelstring(model)
    lists = word_lists()
    meta = {"languages": [*map(str, source.nb_classes)], "listed": list(lists)}
    meta["never_in_latin"] = NEVER_IN_LATIN.split()
    archive.write(MODELS / "langid.stf", KIND, VERSION, meta, ngram_arrays(source) | word_arrays(lists))


if __name__ == "__main__":
    main()
