"""The words of each record, and the counts of adjacent ones, which are all that Brown clustering needs of a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.text.forms import normal, placeholder
from stfilters.text.stage import Tokenizer, has_own_tokens
from stfilters.text.token_forms import looked_up

_RECORDS_AT_ONCE = 1000
_TOKENS_AT_ONCE = 2_000_000
_END = 0  # the number of the mark that follows each genre


def sentences(records: Iterable[Record], pretokenized: bool = False, keep_case: bool = False) -> Iterator[list[str]]:
    """A record's own tokens keep their case. Ours are put in the form that `brown-featurize` looks up."""
    tokenizer = Tokenizer()
    form = lru_cache(1 << 18)(placeholder if keep_case else _lower_case_form)
    remaining = iter(records)
    while batch := [*islice(remaining, _RECORDS_AT_ONCE)]:
        own = [_own_tokens(record, pretokenized) for record in batch]
        ours = [record for record, tokens in zip(batch, own, strict=True) if tokens is None]
        tokenizer([record for record in ours if not record.get("tokens")])
        for record, tokens in zip(batch, own, strict=True):
            yield [*map(form, looked_up(record))] if tokens is None else tokens


def _own_tokens(record: Record, pretokenized: bool) -> list[str] | None:
    if has_own_tokens(record):
        # A tab or a line break would break the paths file.
        return [placeholder(" ".join(parts)) for parts in map(str.split, record["tokens"]) if parts]
    return record["text"].split() if pretokenized else None


def _lower_case_form(token: str) -> str:
    """Taking off a "#" or lowering the case can leave a link, so the placeholder is taken again."""
    return placeholder(normal(token))


class Bigrams(NamedTuple):
    """Words are numbered from the most frequent. The last three arrays have an entry for each distinct pair."""

    words: list[str]
    frequencies: Array
    first: Array
    second: Array
    counts: Array

    def by_class(self, classes: Array) -> Array:
        """[classes, classes]: how often a word of one class is followed by a word of another."""
        table = np.zeros((classes.max() + 1,) * 2, np.int64)
        np.add.at(table, (classes[self.first], classes[self.second]), self.counts)
        return table

    def mutual_information(self, classes: Array) -> float:
        """Of the classes of adjacent words, in bits: what Brown clustering maximises."""
        table = self.by_class(classes)
        first, second = table.nonzero()
        joint, total = table[first, second], table.sum()
        return float((joint * np.log2(joint / table.sum(1)[first] * total / table.sum(0)[second])).sum() / total)


class _PairCounts(NamedTuple):
    pairs: Array  # distinct, and each packed into one integer
    counts: Array


def count_bigrams(genres: Iterable[Iterable[list[str]]], min_count: int = 1) -> Bigrams:
    """Count the pairs in each genre, and weight each genre up to the size of the largest.

    Pairs run on from one sentence to the next. Otherwise nothing would tell words that open one from those that end it.
    Words seen fewer than `min_count` times are left out, with their pairs. Frequencies are not weighted.
    """
    numbers: dict[str, int] = defaultdict(count(_END + 1).__next__)
    counted = [_count_pairs(genre, numbers) for genre in genres]
    if empty := [number for number, genre in enumerate(counted, 1) if not len(genre.pairs)]:
        raise StfiltersError(f"there is no text in input {empty[0]} of {len(counted)}; check the file, or leave it out")
    first, second = _unpacked(np.concatenate([genre.pairs for genre in counted]))
    # Each token is the first of one pair, since an end mark follows each genre.
    all_counts = np.concatenate([genre.counts for genre in counted])
    frequencies = np.bincount(first, all_counts, len(numbers) + 1).astype(np.int64)

    frequency_of = dict(zip(numbers, frequencies[_END + 1 :].tolist(), strict=True))
    words = [word for word, frequency in frequency_of.items() if frequency >= min_count]
    words.sort(key=lambda word: (-frequency_of[word], word))
    numbers_by_rank = np.array([numbers[word] for word in words], np.int64)
    ranks = np.full(len(frequencies), -1)
    ranks[numbers_by_rank] = np.arange(len(words))

    first, second = ranks[first], ranks[second]
    kept = (first >= 0) & (second >= 0)
    weighted = _in_equal_shares([genre.counts for genre in counted])
    pairs, counts = _summed(_packed(first[kept], second[kept]), weighted[kept])
    return Bigrams(words, frequencies[numbers_by_rank], *_unpacked(pairs), counts)


def _count_pairs(genre: Iterable[list[str]], numbers: dict[str, int]) -> _PairCounts:
    """Count a chunk at a time, so that memory does not grow with repeated text."""
    pairs = counts = np.zeros(0, np.int64)
    tokens = chain(map(numbers.__getitem__, chain.from_iterable(genre)), [_END])
    chunk = np.fromiter(islice(tokens, 1), np.int64)
    while chunk[-1] != _END:
        chunk = np.append(chunk[-1], np.fromiter(islice(tokens, max(_TOKENS_AT_ONCE, len(pairs))), np.int64))
        more = _packed(chunk[:-1], chunk[1:])
        pairs, counts = _summed(np.append(pairs, more), np.append(counts, np.ones_like(more)))
    return _PairCounts(pairs, counts)


def _packed(first: Array, second: Array) -> Array:
    return np.asarray(first << 32 | second)


def _unpacked(pairs: Array) -> tuple[Array, Array]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def _summed(pairs: Array, counts: Array) -> _PairCounts:
    distinct, which = np.unique(pairs, return_inverse=True)
    return _PairCounts(distinct, np.bincount(which, counts).astype(np.int64))


def _in_equal_shares(genres: list[Array]) -> Array:
    """All the counts, scaled so that each genre has the same sum. Rounding running sums keeps them whole and fair."""
    largest = max(counts.sum() for counts in genres)
    running = [np.round(counts.cumsum() * (largest / counts.sum())) for counts in genres]
    return np.concatenate([np.diff(sums, prepend=0) for sums in running]).astype(np.int64)
