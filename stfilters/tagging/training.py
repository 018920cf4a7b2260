"""Training a CRF with python-crfsuite.

`Attributes` spells the features out token by token, `fit` has crfsuite learn their weights, and `compile_weights` sums
those back into the tables of a `Model`. `train` does all three.
"""

import errno
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, pairwise, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pycrfsuite

from stfilters.arrays import Array
from stfilters.errors import StfiltersError, no_room
from stfilters.records import Record
from stfilters.tagging.features import (
    BIGRAM_WINDOWS,
    CASES,
    NEIGHBOURS,
    WINDOW,
    Features,
    Marks,
    Stretch,
    TaggerInput,
    phrase_codes,
    phrase_facts,
    phrase_features,
    word_templates,
)
from stfilters.tagging.lexicon import POSITIONS, Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tags import OUTSIDE, encode
from stfilters.text.word_types import WordTypes, padded_tokens

_BIAS = "bias"
# Set by judgement: a bigram seen once says little, and bigrams would be most of the model.
_LEAST_BIGRAM_COUNT = 2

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
        self.inputs = TaggerInput(records, padded, lexicon)
        # Numbered anew, so that the model depends on no word that the shared table happens to hold.
        numbers, self._types = np.unique(self.inputs.types, return_inverse=True)
        types = WordTypes(padded.table, numbers.tolist())
        self._templates = word_templates(lexicon)
        self._values = {name: template.values(types) for name, template in self._templates.items()}
        self._bigrams = {name: self._bigrams_seen(name, 1 if named_as else _LEAST_BIGRAM_COUNT) for name in bigrams}
        self._phrases = phrase_codes(phrase_facts(types, lexicon)[self._types], lexicon)
        self._marks: dict[int, list[str]] = defaultdict(list)
        if marks is not None:
            positions, names = self.inputs.place(marks)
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

    def names_of(self, sources: Collection[str]) -> set[str]:
        """Those that `sequences` has given for these templates' values at the token itself."""
        return {name for (source, offset, _), name in self._names.items() if source in sources and not offset}

    def _phrase_features(self, name: str) -> Expand:
        return partial(phrase_features, self._lexicon.phrases[name])

    def sequences(self, parts: Sequence[Stretch] | None = None) -> Iterator[list[Features]]:
        """For each record, or each of these parts of records, each token's weighted attributes."""
        columns: list[tuple[Sequence[Any], Sequence[int], Expand]] = [
            (self._types.tolist(), WINDOW, cache(self._of_type))
        ]
        for name, pairs in self._bigrams.items():
            columns.append((pairs, BIGRAM_WINDOWS[name], partial(self._spell, f"bigram:{name}", _itself)))
        for name, codes in self._phrases.items():
            spell = cache(partial(self._spell, f"phrase:{name}", self._phrase_features(name)))
            columns.append((codes.tolist(), NEIGHBOURS, spell))
        starts = self.inputs.starts.tolist()
        for post, first, stop in parts or zip(count(), repeat(0), self.inputs.lengths.tolist()):
            items = [{_BIAS: 1.0} for _ in range(first, stop)]
            for position, item in enumerate(items, starts[post] + first):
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
        bias = learnt.get(_BIAS, np.zeros(len(tags), np.float32))
        return Model(tags, transitions, bias, values, weights, bigrams, self._lexicon)


def _bigram_keys(pairs: list[tuple[str, str]], values: list[str]) -> Array:
    """Sorted, because both the pairs and the values are."""
    rows = {value: row for row, value in enumerate(values)}
    return np.array([rows[first] * (len(values) + 1) + rows[second] for first, second in pairs], np.int64)


@dataclass(frozen=True)
class TrainingSettings:
    """The defaults are set by judgement, for corpora of unknown size. A recipe that tunes its own says on what."""

    algorithm: str = "lbfgs"  # or "pa", for passive-aggressive updates
    iterations: int = 100
    c1: float = 0.1  # L-BFGS's L1 penalty, which keeps the model small
    c2: float = 0.5  # L-BFGS's L2 penalty
    aggressiveness: float = 0.01  # the largest passive-aggressive step
    mark_ends: bool = False  # BIOES rather than BIO: a little more accurate, with twice the tags
    bigrams: tuple[str, ...] = tuple(BIGRAM_WINDOWS)


def fit(
    attributes: Attributes,
    tags: Sequence[list[str]],
    settings: TrainingSettings,
    path: Path,
    parts: Sequence[Stretch] | None = None,
) -> list[str]:
    """Write crfsuite's own model to `path`. `tags` holds each record's right tags.

    In that model a tag is named by its index in the list that is returned.
    """
    names = [OUTSIDE, *sorted({tag for sequence in tags for tag in sequence} - {OUTSIDE})]
    numbers = {tag: str(number) for number, tag in enumerate(names)}
    if len(names) == 1:
        raise StfiltersError("nothing to learn from: no record has a span; give records with `text` and `spans`")
    trainer = pycrfsuite.BaseTrainer(settings.algorithm, verbose=False)
    if settings.algorithm == "lbfgs":
        trainer.set_params({"c1": settings.c1, "c2": settings.c2})
    else:
        trainer.set_params({"c": settings.aggressiveness})
    trainer.set_params({"max_iterations": settings.iterations, "feature.possible_transitions": True})
    if parts:
        tags = [tags[post][first:stop] for post, first, stop in parts]
    for items, sequence in zip(attributes.sequences(parts), tags, strict=True):
        if items:
            trainer.append(items, [numbers[tag] for tag in sequence])
    trainer.train(str(path))
    _check_written(path)
    return names


def _check_written(path: Path) -> None:
    """crfsuite ignores a write that fails, and crashes on reading the rest. What stopped it also stops us."""
    with path.open("r+b") as file:
        stated, size = int.from_bytes(file.read(8)[4:], "little"), file.seek(0, os.SEEK_END)
        file.write(bytes(os.fstat(file.fileno()).st_blksize))
        file.truncate(size)
    if not size or size != stated:
        raise OSError(errno.EIO, "it was cut off")


def compile_weights(attributes: Attributes, tags: list[str], path: Path) -> Model:
    """Turn the crfsuite model that `fit` wrote into one for the batched decoder."""
    with pycrfsuite.Tagger().open(str(path)) as tagger:
        dump = tagger.info()
    transitions = np.zeros((len(tags), len(tags)), np.float32)
    for (before, after), weight in dump.transitions.items():
        transitions[int(before), int(after)] = weight
    learnt: Learnt = defaultdict(lambda: np.zeros(len(tags), np.float32))
    for (attribute, tag), weight in dump.state_features.items():
        learnt[attribute][int(tag)] = weight
    return attributes.compile(tags, transitions, dict(learnt))


def train(
    records: Sequence[Record],
    lexicon: Lexicon,
    settings: TrainingSettings | None = None,
    marks: Marks | None = None,
    parts: Sequence[Stretch] | None = None,
) -> Model:
    """Learn all the `spans` of tokenised records; or only the tags in these `parts`, which keep their context."""
    settings = settings or TrainingSettings()
    tags = [encode(record, record.get("spans") or (), settings.mark_ends) for record in records]
    attributes = Attributes(records, lexicon, marks, settings.bigrams)
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "model.crfsuite"
            return compile_weights(attributes, fit(attributes, tags, settings, path, parts), path)
    except OSError as error:
        raise no_room("the model", error.strerror) from error
