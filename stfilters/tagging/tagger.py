"""Finding spans with a trained model: `Tagger` scores each token's tags, and decodes them in a `Lattice`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, pairwise
from pathlib import Path

import numpy as np

from stfilters import packs
from stfilters.arrays import Array, find_sorted, spread
from stfilters.errors import StfiltersError
from stfilters.records import SPATIAL_LABELS, Record, Span
from stfilters.tagging.features import (
    BIGRAM_WINDOWS,
    NEIGHBOURS,
    REACH,
    WINDOW,
    Marks,
    Stretch,
    TaggerInput,
    phrase_codes,
    phrase_facts,
    word_templates,
)
from stfilters.tagging.model import Corrected, Model, load_model
from stfilters.tagging.tags import BEFORE_CLASS, TagSet
from stfilters.text.tokens import span_over
from stfilters.text.word_types import WordTypes, look_up, padded_tokens

# Large enough to hide numpy's cost per call, small enough to bound the memory of its arrays.
STRETCHES_AT_ONCE = 2048
_ROUNDING = 0.001  # more than float32 loses in a token's score
_WALL = -1e6  # an advantage that nothing makes up for
# What each of a language's taggers is for. Its stage takes all its spans as that, so it must not find the others'.
_LABELS_BY_NAME = {"space": SPATIAL_LABELS, "timex": frozenset({"TIMEX"}), "event": frozenset({"EVENT"})}

# A span: its record's number, its first and last token, its label's number, and its confidence.
Found = tuple[int, int, int, int, float]


class Tagger:
    """Tags records that have `text`, `tokens` and `offsets`, and does not change them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._tags = TagSet(model.tags)
        self.labels = self._tags.labels
        self._emissions = Emissions(model)
        self.serves = cache(model.serves)

    def __reduce__(self) -> tuple[type["Tagger"], tuple[Model]]:
        """Its caches cannot be pickled, so a copy for another, as Spark makes, has its own."""
        return Tagger, (self.model,)

    def tag(self, records: Sequence[Record], marks: Marks | None = None, confidence: bool = False) -> list[list[Span]]:
        """Each record's spans, in order. A `confidence` is the label's marginal, averaged over the span's tokens."""
        return list(self.spans(records, marks, confidence))

    def spans(
        self,
        records: Sequence[Record],
        marks: Marks | None = None,
        confidence: bool = False,
        stretches: Sequence[Stretch] | None = None,
    ) -> Iterator[list[Span]]:
        """As `tag`, a record at a time, so that the caller finds each one still in the CPU cache.

        With `stretches`, which are in order, only those are read.
        """
        lattices = self._lattices(records, marks, stretches)
        found = chain.from_iterable(self._decode(inputs, lattice, confidence) for inputs, lattice in lattices)
        return spans_by_record(records, found, self.labels, confidence)

    def _decode(self, inputs: TaggerInput, lattice: "Lattice", confidence: bool) -> Iterator[Found]:
        firsts, lasts, labels = self._tags.runs(lattice.best_labels())
        confidences = [0.0] * len(labels)
        if confidence and len(labels):
            marginals = self._by_label(lattice.marginals())
            runs = zip(firsts, lasts, labels, strict=True)
            confidences = [round(float(marginals[first : last + 1, label].mean()), 4) for first, last, label in runs]
        stretch = inputs.starts.searchsorted(firsts, side="right") - 1
        shift = (inputs.firsts - inputs.starts)[stretch]
        columns = inputs.posts[stretch], firsts + shift, lasts + shift, labels
        return zip(*[column.tolist() for column in columns], confidences, strict=True)

    def marginals(self, records: Sequence[Record], marks: Marks | None = None) -> list[Array]:
        """For each record, [tokens, labels]: the probability of each of `self.labels`, of which "O" is the first."""
        found = []
        for inputs, lattice in self._lattices(records, marks):
            marginals = self._by_label(lattice.marginals())
            ends = inputs.starts + inputs.lengths
            found += [marginals[start:end] for start, end in zip(inputs.starts.tolist(), ends.tolist(), strict=True)]
        return found

    def tag_marginals(self, records: Sequence[Record], stretches: Sequence[Stretch]) -> Array:
        """[the tokens of all stretches, the model's tags]"""
        found = [np.empty((0, len(self.model.tags)))]
        for inputs, lattice in self._lattices(records, None, stretches, parts=4):  # Marginals take more memory.
            found.append(lattice.marginals()[spread(inputs.starts, inputs.starts + inputs.lengths)[1]])
        return np.concatenate(found)

    def _by_label(self, marginals: Array) -> Array:
        summed: Array = marginals @ np.eye(len(self.labels))[self._tags.label_of]
        return summed

    def _lattices(
        self, records: Sequence[Record], marks: Marks | None, stretches: Sequence[Stretch] | None = None, parts: int = 1
    ) -> Iterator[tuple[TaggerInput, "Lattice"]]:
        at_once = STRETCHES_AT_ONCE // parts
        padded = padded_tokens(records)
        if stretches is None and len(records) > at_once:
            stretches = [(post, 0, length) for post, length in enumerate(padded.lengths.tolist())]
        for done in range(0, len(records if stretches is None else stretches), at_once):
            part = slice(done, done + at_once)
            inputs = TaggerInput(records, padded, self.model.lexicon, stretches and stretches[part])
            scores = self._emissions(inputs, None if marks is None else marks[part])
            yield inputs, Lattice(scores, inputs.starts, inputs.lengths, self.model.transitions)


def spans_by_record(
    records: Sequence[Record], found: Iterable[Found], labels: Sequence[str], confidence: bool = False
) -> Iterator[list[Span]]:
    """Each record's spans, from what was `found` in all of them, in order. A hashtag's sign is left outside."""
    plain_labels, _, classes = zip(*(label.partition(BEFORE_CLASS) for label in labels), strict=True)
    done = 0
    spans: list[Span] = []
    for post, first, last, label, marginal in found:
        while done < post:
            yield spans
            done, spans = done + 1, []
        spans.append(span := span_over(records[post], first, last + 1))
        if span["text"][0] == "#" and len(span["text"]) > 1:
            span["start"], span["text"] = span["start"] + 1, span["text"][1:]
        span["label"] = plain_labels[label]
        if kind := classes[label]:
            span["class"] = kind
        if confidence:
            span["confidence"] = marginal
    for _ in range(done, len(records)):
        yield spans
        spans = []


class Taggers:
    """A stage's taggers, given what a user has trained: their `own` model, or corrected copies of shipped ones."""

    def __init__(self, model: Model | Corrected | Path | str | None) -> None:
        given = load_model(Path(model)) if isinstance(model, Path | str) else model
        self.labels = given.labels if given else set()
        self.own = Tagger(given) if isinstance(given, Model) else None
        self._corrected = {key: Tagger(part) for key, part in given.items()} if isinstance(given, Corrected) else {}

    def of_language(self, lang: str, name: str) -> Tagger | None:
        return self._corrected.get((lang, name)) or shipped_tagger(lang, name)

    def read_clusters(self, lang: str, *names: str) -> bool:
        """Whether the user's tagger or one of these reads a record's `clusters`, and not only its text and tokens."""
        taggers = self.own, *(self.of_language(lang, name) for name in names)
        return any(tagger.model.lexicon.partial for tagger in taggers if tagger)


@cache
def shipped_tagger(lang: str, name: str) -> Tagger | None:
    """The language's own tagger of this name, if it has one."""
    if not (path := packs.shipped_model(lang, name)):
        return None
    tagger, own = Tagger(Model.load(path)), _LABELS_BY_NAME[name]
    if others := sorted(tagger.model.labels & set().union(*_LABELS_BY_NAME.values()) - own):
        options = " ".join(f"--label {label}" for label in sorted(own))
        raise StfiltersError(f"{path} finds {others[0]} spans, which is another model's job; train it with {options}")
    return tagger


class Emissions:
    """The score of every tag at every token.

    Nearly every feature depends on one word type at one offset, so a type's weights are summed once, when it is first
    seen, and a batch then costs one gather, and one addition for each offset.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._templates = {name: t for name, t in word_templates(model.lexicon).items() if name in model.weights}
        # A value that is not listed gets row -1, whose weights are zero.
        self._rows = {name: dict(zip(values, count())) for name, values in model.values.items()}
        self._mark_has_weight: Array = np.count_nonzero(model.weights["mark"], axis=2) > 0  # [window, marks]
        self._of_a_type = np.dtype(
            [
                ("sums", np.float32, (len(WINDOW), len(model.tags))),
                ("bigram rows", np.int32, (len(model.bigrams),)),
                ("phrase facts", np.int32, (1 + len(model.lexicon.phrases),)),
            ]
        )

    def __call__(self, inputs: TaggerInput, marks: Marks | None) -> Array:
        """[padded tokens, tags]"""
        model = self._model
        tokens = inputs.table.values(self, self._sum_weights, inputs.types)
        scores = np.zeros((len(tokens), len(model.tags)), np.float32)
        _add(scores, WINDOW, tokens["sums"].swapaxes(0, 1))
        for (name, keys), rows in zip(model.bigrams.items(), tokens["bigram rows"].T, strict=True):
            pairs = rows[:-1].astype(np.int64) * (len(model.values[name]) + 1) + rows[1:]
            _add(scores, BIGRAM_WINDOWS[name], model.weights[f"bigram:{name}"].take(find_sorted(keys, pairs), axis=1))
        for name, codes in phrase_codes(tokens["phrase facts"], model.lexicon).items():
            _add(scores, NEIGHBOURS, model.weights[f"phrase:{name}"].take(codes, axis=1))
        if marks is not None:
            self._add_marks(scores, *inputs.place(marks))
        return scores

    def _add_marks(self, scores: Array, positions: Array, names: list[str]) -> None:
        rows, width = look_up(self._rows["mark"], names), scores.shape[1]
        for offset, weights, has_weight in zip(WINDOW, self._model.weights["mark"], self._mark_has_weight, strict=True):
            live = has_weight[rows]
            cells = (positions[live, None] - offset) * width + np.arange(width)
            np.add.at(scores.ravel(), cells.ravel(), weights[rows[live]].ravel())  # add.at is fast only in 1-D.

    def _sum_weights(self, types: WordTypes) -> Array:
        model = self._model
        facts = np.empty(len(types.words), self._of_a_type)
        sums = np.zeros((len(WINDOW), len(facts), len(model.tags)), np.float32)
        sums[REACH] = model.bias
        rows = {name: look_up(self._rows[name], template.values(types)) for name, template in self._templates.items()}
        for name, template in self._templates.items():
            within_window = sums[template.window[0] + REACH : template.window[-1] + REACH + 1]
            within_window += model.weights[name].take(rows[name], axis=1)
        facts["sums"] = sums.swapaxes(0, 1)
        for at, name in enumerate(model.bigrams):
            facts["bigram rows"][:, at] = rows[name] % (len(model.values[name]) + 1)
        facts["phrase facts"] = phrase_facts(types, model.lexicon)
        return facts


def _add(scores: Array, window: Sequence[int], weights: Array) -> None:
    """`weights` is [window, tokens, tags]. To each token, add for each offset those of the token that far away."""
    end = len(scores) - REACH
    inner = scores[REACH:end]
    for offset, at_offset in zip(window, weights, strict=True):
        inner += at_offset[REACH + offset : end + offset]


def _by_position(starts: Array, lengths: Array) -> tuple[Array, list[tuple[int, int]]]:
    """The sequences' tokens by position, longest sequence first, and where each position's lie in that order.

    The sequences that reach a position are then always a prefix of those that reach the one before.
    """
    order = (-lengths).argsort(kind="stable")
    widths = len(lengths) - np.bincount(lengths).cumsum()[:-1]  # how many sequences reach each position
    ends = widths.cumsum()
    positions = np.arange(len(widths)).repeat(widths)
    rows = starts[order][np.arange(len(positions)) - (ends - widths)[positions]] + positions
    return rows, list(pairwise([0, *ends.tolist()]))


class Lattice:
    """Viterbi and forward-backward, one position at a time across many sequences. Most tokens have label 0."""

    def __init__(self, scores: Array, starts: Array, lengths: Array, transitions: Array) -> None:
        """`scores` is [tokens, labels], with rows before and behind each sequence; `transitions` is [from, to]."""
        self._scores, self._starts, self._lengths, self._transitions = scores, starts, lengths, transitions

    def best_labels(self) -> Array:
        """[tokens]: the labels on the best paths, and 0 outside the sequences."""
        size = len(self._scores)
        turns = np.zeros(size, bool)
        turns[self._starts] = True
        turns[self._starts + self._lengths] ^= True
        inside = np.logical_xor.accumulate(turns)
        in_doubt = self._in_doubt(inside)
        labels = np.zeros(size, np.intp)
        if len(bounds := (in_doubt[1:] != in_doubt[:-1]).nonzero()[0] + 1):
            # Only the runs of tokens in doubt are searched. Their neighbours have label 0.
            firsts, stops = bounds[::2], bounds[1::2]
            rows, steps = _by_position(firsts, stops - firsts)
            scores, settled = self._scores.take(rows, axis=0), inside & ~in_doubt
            scores += settled[rows - 1, None] * self._transitions[0]
            scores += settled[rows + 1, None] * self._transitions[:, 0]
            labels[rows] = self._viterbi(scores, steps)
        return labels

    def _in_doubt(self, inside: Array) -> Array:
        """Which tokens may have another label than 0 on a best path.

        A token's advantage is the most that another label, with its transitions, could gain over 0. A run of other
        labels is on the best path only if its tokens' advantages do not sum to a loss.
        """
        gains = np.maximum(self._transitions - self._transitions[0, 0], 0)
        bonus = gains.max(axis=0) + gains[:, 0] + _ROUNDING
        others = np.add(self._scores.T[1:], bonus[1:, None], order="C")
        advantages = np.where(inside, others.max(axis=0) - self._scores[:, 0], _WALL)
        sums = advantages.cumsum(dtype=np.float64)
        in_doubt: Array = inside.copy()
        in_doubt[1:] &= np.maximum.accumulate(sums[::-1])[-2::-1] >= np.minimum.accumulate(sums[:-1])
        return in_doubt

    def _viterbi(self, scores: Array, steps: list[tuple[int, int]]) -> Array:
        best = np.ascontiguousarray(scores.T)  # [labels, tokens]
        transitions = self._transitions[:, :, None]
        for before, here in pairwise([best[:, start:end] for start, end in steps]):
            here += np.maximum.reduce(before[:, None, : here.shape[1]] + transitions)
        # Back-pointers are worked out only for the label that was taken, which saves an argmax per label.
        best = np.ascontiguousarray(best.T)
        into = self._transitions.T.copy()
        labels = np.empty(len(best), np.intp)
        following = labels[:0]
        for start, end in reversed(steps):
            going_on = best[start : start + len(following)]
            going_on += into.take(following, axis=0)
            following = best[start:end].argmax(axis=1, out=labels[start:end])
        return labels

    def marginals(self) -> Array:
        """[tokens, labels]: the probability of each label at each token."""
        rows, steps = _by_position(self._starts, self._lengths)
        scores = self._scores.take(rows, axis=0).astype(np.float64)
        emissions = np.exp(scores - scores.max(axis=1, keepdims=True))
        transitions = np.exp(self._transitions.astype(np.float64))
        forward, backward = emissions.copy(), np.ones_like(emissions)
        for (before, _), (start, end) in pairwise(steps):
            forward[start:end] = _normalised(
                forward[before : before + end - start] @ transitions * emissions[start:end]
            )
        for (before, _), (start, end) in reversed(list(pairwise(steps))):
            ahead = emissions[start:end] * backward[start:end]
            backward[before : before + end - start] = _normalised(ahead @ transitions.T)
        result = np.zeros(self._scores.shape)
        result[rows] = _normalised(forward * backward)
        return result


def _normalised(rows: Array) -> Array:
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
