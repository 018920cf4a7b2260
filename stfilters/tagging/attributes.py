"""Features spelt out token by token for python-crfsuite, and its learnt weights summed back into tables."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from stfilters.arrays import Array
from stfilters.records import Record
from stfilters.tagging import features
from stfilters.tagging.batch import Marks, TokenBatch
from stfilters.tagging.features import BIGRAM_WINDOWS, CASES, NEIGHBOURS, WINDOW, Features
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.phrases import POSITIONS
from stfilters.text.padded import padded_tokens
from stfilters.text.word_types import WordTypes

BIAS = "bias"
# A bigram seen once says little, and bigrams would be most of the model.
LEAST_BIGRAM_COUNT = 2

Expand = Callable[[Any, int], Features]
# Attribute -> the weight that it gives each tag.
Learnt = dict[str, Array]


def _itself(value: Any, offset: int) -> Features:
    return {value: 1.0}


def _mark(name: str, offset: int) -> Features:
    return {} if offset and name.startswith("=") else {name: 1.0}


class Attributes:
    """The attributes of some records. They are named by number, as crfsuite trips over white space in names."""

    def __init__(
        self,
        records: Sequence[Record],
        lexicon: Lexicon,
        marks: Marks | None,
        bigrams: Iterable[str] = BIGRAM_WINDOWS,
        named_as: "Attributes | None" = None,
    ) -> None:
        """Pass the training set as `named_as` to get attributes that crfsuite's own tagger can read."""
        self._lexicon = lexicon
        self._names: dict[tuple[str, int, Any], str] = dict(named_as._names) if named_as else {}
        padded = padded_tokens(records)
        self._batch = TokenBatch(records, padded, lexicon)
        # Numbered anew, so that the model depends on no word that the shared table happens to hold.
        numbers, self._types = np.unique(self._batch.types, return_inverse=True)
        types = WordTypes(padded.table, numbers.tolist())
        self._templates = features.word_templates(lexicon)
        self._values = {name: template.values(types) for name, template in self._templates.items()}
        self._bigrams = {name: self._bigrams_seen(name, 1 if named_as else LEAST_BIGRAM_COUNT) for name in bigrams}
        self._phrases = features.phrase_codes(features.phrase_facts(types, lexicon)[self._types], lexicon)
        self._marks: dict[int, list[str]] = defaultdict(list)
        if marks is not None:
            positions, names = self._batch.place(marks)
            for position, name in zip(positions.tolist(), names, strict=True):
                self._marks[position].append(name)

    def _bigrams_seen(self, name: str, times: int) -> list[tuple[Any, Any] | None]:
        """The bigram that starts at each position."""
        pairs = list(pairwise(map(self._values[name].__getitem__, self._types.tolist())))
        counts = Counter(pairs)
        return [pair if counts[pair] >= times else None for pair in pairs]

    def _spell(self, source: str, expand: Expand, value: Any, offset: int) -> Features:
        names = self._names
        expanded = {} if value in (None, "") else expand(value, offset)
        return {names.setdefault((source, offset, f), str(len(names))): weight for f, weight in expanded.items()}

    def _of_type(self, number: int, offset: int) -> Features:
        spelt: Features = {}
        for name, template in self._templates.items():
            if offset in template.window:
                spelt |= self._spell(name, template.expand, self._values[name][number], offset)
        return spelt

    def _phrase_features(self, name: str) -> Expand:
        return partial(features.phrase_features, self._lexicon.phrases[name])

    def sequences(self) -> Iterator[list[Features]]:
        """For each record, each token's weighted attributes."""
        columns: list[tuple[Sequence[Any], Sequence[int], Expand]] = [
            (self._types.tolist(), WINDOW, cache(self._of_type))
        ]
        for name, pairs in self._bigrams.items():
            columns.append((pairs, BIGRAM_WINDOWS[name], partial(self._spell, f"bigram:{name}", _itself)))
        for name, codes in self._phrases.items():
            spell = cache(partial(self._spell, f"phrase:{name}", self._phrase_features(name)))
            columns.append((codes.tolist(), NEIGHBOURS, spell))
        for start, length in zip(self._batch.starts.tolist(), self._batch.lengths.tolist(), strict=True):
            items = [{BIAS: 1.0} for _ in range(length)]
            for position, item in enumerate(items, start):
                for values, window, expand in columns:
                    for offset in window:
                        item |= expand(values[position + offset], offset)
                for offset in WINDOW if self._marks else ():
                    for mark in self._marks.get(position + offset, ()):
                        for name in self._spell("mark", _mark, mark, offset):
                            item[name] = item.get(name, 0.0) + 1.0
            yield items

    def compile(self, tags: list[str], transitions: Array, learnt: Learnt) -> Model:
        """The model that scores as the attributes from `sequences` do under the `learnt` weights."""

        def table(source: str, expand: Expand, window: Sequence[int], domain: Sequence[Any]) -> Array:
            sums = np.zeros((len(window), len(domain) + 1, len(tags)), np.float32)
            for at_offset, offset in zip(sums, window, strict=True):
                for row, value in enumerate(domain):
                    for feature, weight in expand(value, offset).items():
                        if (name := self._names.get((source, offset, feature))) in learnt:
                            at_offset[row] += weight * learnt[name]
            return sums

        def pruned(source: str, domain: Sequence[Any], sums: Array, needed: Any = ()) -> list[Any]:
            useful = np.count_nonzero(sums, axis=(0, 2))
            rows = [row for row, value in enumerate(domain) if useful[row] or value in needed]
            weights[source] = sums[:, [*rows, len(domain)]].copy()
            return [domain[row] for row in rows]

        weights: dict[str, Array] = {}
        values: dict[str, list[str]] = {}
        pairs: dict[str, list[tuple[str, str]]] = {}
        for name, seen in self._bigrams.items():
            source, domain = f"bigram:{name}", sorted({pair for pair in seen if pair})
            pairs[name] = pruned(source, domain, table(source, _itself, BIGRAM_WINDOWS[name], domain))
        for name, template in self._templates.items():
            known = sorted({value for value in (*self._values[name], *template.domain()) if value})
            in_bigrams = {value for pair in pairs.get(name, ()) for value in pair}
            values[name] = pruned(name, known, table(name, template.expand, template.window, known), in_bigrams)
        marks = sorted({name for names in self._marks.values() for name in names})
        values["mark"] = pruned("mark", marks, table("mark", _mark, WINDOW, marks))
        for name, phrases in self._lexicon.phrases.items():
            source, codes = f"phrase:{name}", range(len(phrases.values) * len(POSITIONS) * len(CASES))
            weights[source] = table(source, self._phrase_features(name), NEIGHBOURS, codes)
        bigrams = {name: _bigram_keys(kept, values[name]) for name, kept in pairs.items()}
        bias = learnt.get(BIAS, np.zeros(len(tags), np.float32))
        return Model(tags, transitions, bias, values, weights, bigrams, self._lexicon)


def _bigram_keys(pairs: list[tuple[str, str]], values: list[str]) -> Array:
    """Sorted, because both the pairs and the values are."""
    rows = {value: row for row, value in enumerate(values)}
    return np.array([rows[first] * (len(values) + 1) + rows[second] for first, second in pairs], np.int64)
