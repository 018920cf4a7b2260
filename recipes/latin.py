"""Compile models/bg/latin.stf, which tells and reads Bulgarian in Latin letters: python -m recipes.latin CORPORA.

No such text is at hand to learn from, so the common words of each language are spelt out by its letter table.
"""

import math
import re
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

import click
import numpy as np
import wordfreq
from anyascii import anyascii
from xopen import xopen

from recipes.corpora import corpora_argument, raw_lines
from recipes.langid import CODES, RAREST, script
from stfilters import archive, packs
from stfilters.text.latin import (
    KIND,
    LATIN_ORDER,
    OWN_ORDER,
    UNIT,
    UNLISTED,
    VERSION,
    Alphabet,
    Letters,
    letter_table,
)
from stfilters.text.word_table import WordTrie

LANG = "bg"
# The languages that share many words with it. Their lists go as deep as its own, so that a rare word is no evidence.
KIN = ("mk", "ru", "uk", "hr", "sl")
RAREST_OF_KIN = 1e-6
# What the language identifier finds such a post to be near to.
LOOKS_LIKE = ("hr", "bs", "sl", "sk", "cs", "pl")
LENDER = "en"  # whose words turn up in all the others
RAW = ("bg.wiki", "bg.parseme")

# By judgement.
RAREST_SPELLING = 3e-7
RAW_WEIGHT = 0.2  # of the counts in the raw text, against wordfreq's shares
PLACE_SHARE = 5e-7  # added for each settlement's name
SMOOTHING = 5  # how many sightings of a context weigh as much as the shorter one

Shares = dict[str, float]


def letter_tables() -> dict[str, Letters]:
    """For the languages in Cyrillic letters. In recipes/latin.tsv, "-" is a letter that is left out."""
    own = packs.rows(LANG, "latin.tsv")
    others = packs.read_table(
        Path(__file__).with_suffix(".tsv"), packs.Layout("a language and a letter's row", 3, None)
    )
    return {
        lang: letter_table([*own, *(row[1:] for row in others if row[0] == lang)])
        for lang in (LANG, *(row[0] for row in others))
    }


def spellings(word: str, share: float, table: Letters) -> Shares:
    """The likeliest spelling, and all others that are not too rare."""
    partial: list[Shares] = [{"": share}, *({} for _ in word)]
    for start in range(len(word)):
        floor = min(RAREST_SPELLING, max(partial[start].values(), default=0))
        for end in range(start + 1, min(start + 2, len(word)) + 1):
            for letters, part in table.get(word[start:end], {}).items():
                for spelt, so_far in partial[start].items():
                    if so_far >= floor:
                        partial[end][spelt + letters.strip("-")] = so_far * part
    floor = min(RAREST_SPELLING, max(partial[-1].values(), default=0))
    return {spelt: part for spelt, part in partial[-1].items() if spelt and part >= floor}


def latin_lists(tables: dict[str, Letters], places: set[str]) -> dict[str, Shares]:
    """Each language's common words, as they are typed with no accents and no other script."""
    lists = {}
    for code in sorted(wordfreq.available_languages("small"), key=lambda code: (code != LANG, code)):
        lang, shares = CODES.get(code, code), wordfreq.get_frequency_dict(code, "small")
        if lang not in tables and script(max(shares, key=shares.__getitem__)) != "LATIN":
            continue
        if lang == LANG:
            shares = dict.fromkeys(sorted(places), PLACE_SHARE) | shares
        rarest = 0 if lang == LANG else RAREST_OF_KIN if lang in KIN else RAREST
        spelt: Shares = defaultdict(float)
        for word, share in shares.items():
            if share < rarest or not word.isalpha():
                continue
            if lang in tables:
                for spelling, part in spellings(word, share, tables[lang]).items():
                    spelt[spelling] += part
            elif script(word) == "LATIN" and (plain := anyascii(word).lower()).isalpha():
                spelt[plain] += share
        lists[lang] = spelt
    return lists


def ngram_costs(words: list[str], alphabet: Alphabet) -> np.ndarray:
    """Of each n-gram's last letter after the others. Each word counts once, as unlisted words are like rare ones."""
    base = alphabet.base
    ngrams = np.fromiter(chain.from_iterable(map(alphabet.ngrams, words)), np.intp)
    shares = np.full((1, base), 1 / base)
    for order in range(1, alphabet.order + 1):
        counts = np.bincount(ngrams % base**order, minlength=base**order).reshape(-1, base)
        shorter = np.tile(shares, (len(counts) // len(shares), 1))
        shares = (counts + SMOOTHING * shorter) / (counts.sum(1, keepdims=True) + SMOOTHING)
    return stored(-np.log(shares.ravel()))


def stored(nats: np.ndarray) -> np.ndarray:
    return np.array(np.minimum(np.round(nats * UNIT), UNLISTED - 1), np.uint8)


def latin_arrays(lists: dict[str, Shares], alphabet: Alphabet) -> dict[str, np.ndarray]:
    """A spelling's profile is its cost in each language. Whole nats keep the distinct profiles few."""
    trie = WordTrie.build(chain.from_iterable(lists.values()))
    # The last row is the one that an unknown spelling's number of -1 finds.
    table = np.full((len(trie) + 1, len(lists)), UNLISTED, np.uint8)
    for column, shares in enumerate(lists.values()):
        table[trie.numbers(shares), column] = stored(np.round(-np.log([*shares.values()])))
    profiles, numbers = np.unique(table.view(f"V{len(lists)}"), return_inverse=True)
    return {
        "spellings": trie.data,
        "profile_of_spelling": numbers.ravel().astype(np.min_scalar_type(len(profiles))),
        "profiles": profiles.view(np.uint8).reshape(-1, len(lists)),
        "latin_ngram_costs": np.stack([ngram_costs([*shares], alphabet) for shares in lists.values()], 1),
    }


def own_arrays(text: list[str], places: set[str], alphabet: Alphabet) -> dict[str, np.ndarray]:
    """The language's words, with the foreign ones in wordfreq's list of it. `text` is running words."""
    listed = wordfreq.get_frequency_dict(LANG, "small")
    shares = defaultdict(float, {word: (1 - RAW_WEIGHT) * share for word, share in listed.items() if word.isalpha()})
    written = Counter(text)
    for word, count in written.items():
        shares[word.lower()] += RAW_WEIGHT * count / len(text)
    for name in places:
        shares[name] += PLACE_SHARE
    trie = WordTrie.build(shares)
    words = [word for word, _ in sorted(trie.items(), key=lambda item: item[1])]
    return {
        "words": trie.data,
        "word_costs": stored(np.array([-math.log(shares[word]) for word in words])),
        "is_name": np.array(
            [written[word.capitalize()] + (word in places) > 2 * written[word] for word in words], "u1"
        ),
        "own_ngram_costs": ngram_costs([word for word in words if alphabet.numbers.keys() >= {*word}], alphabet),
    }


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    tables = letter_tables()
    own_letters = "".join(sorted({*"".join(tables[LANG])}))
    own_word = re.compile(rf"\b[{own_letters}]+\b", re.IGNORECASE)
    with xopen(corpora / "gazetteer/geonames/postcodes-BG.txt.gz", "rt", encoding="utf-8", threads=0) as file:
        places = {word.lower() for line in file for word in own_word.findall(line.split("\t")[2])}
    text = [word for name in RAW for line in raw_lines(corpora, name) for word in own_word.findall(line)]
    lists = latin_lists(tables, places)
    latin_letters = "".join(sorted({*"".join(lists[LANG])}))
    meta = {"languages": [*lists], "kin": KIN, "lender": LENDER, "looks_like": LOOKS_LIKE}
    meta |= {"latin_letters": latin_letters, "own_letters": own_letters}
    arrays = latin_arrays(lists, Alphabet(latin_letters, LATIN_ORDER))
    arrays |= own_arrays(text, places, Alphabet(own_letters, OWN_ORDER))
    archive.write(packs.MODELS / LANG / "latin.stf", KIND, VERSION, meta, arrays)


if __name__ == "__main__":
    main()
