"""Fine-tuning a CRF on a few corrected records, without the corpora that it was trained on.

Only a change to the weights is learnt, and a penalty keeps that small. crfsuite cannot start from given weights, so
the gradient comes from the decoder's own marginals. The transitions stay as they are.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from stfilters.arrays import Array, spread
from stfilters.records import Record
from stfilters.tagging.features import Marks
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Emissions, Lattice
from stfilters.tagging.tags import encode
from stfilters.tagging.training import Attributes

# The L2 penalty on the change for an attribute that one token has, and the power of its count by which that grows.
# A word's own weights move freely, and what all text shares, such as a capital letter, hardly at all. Tuned on 200
# posts each of several dev splits in three languages, for the gain on like posts and the loss on other splits.
_WORD_PENALTY, _PENALTY = (0.2, 0.3), (10.0, 0.7)
_ITERATIONS, _STEP, _MOMENTUM = 40, 0.15, 0.8
_UNSEEN_TAG = 4.0  # log odds, by judgement


def fine_tune(model: Model, records: Sequence[Record], marks: Marks | None = None) -> Model:
    """The model, moved towards the `spans` of tokenised records. It must know their labels."""
    mark_ends = any(tag[0] in "ES" for tag in model.tags)
    tags = [tag for record in records for tag in encode(record, record["spans"], mark_ends)]
    for tag in sorted(set(tags) - set(model.tags)):
        model = _with_tag(model, tag)
    attributes = Attributes(records, model.lexicon, marks, bigrams=())
    inputs = attributes.inputs
    _, positions = spread(inputs.starts, inputs.starts + inputs.lengths)
    features = _Features([*chain.from_iterable(attributes.sequences())])
    right = np.array(tags)[:, None] == np.array(model.tags)
    base = Emissions(model)(inputs, marks)
    words = attributes.names_of(("word", "stem"))
    penalty, growth = np.array([_WORD_PENALTY if name in words else _PENALTY for name in features.names]).T
    penalties = (penalty * features.counts**growth)[:, None]
    change, velocity, squares = (np.zeros((len(features.names), len(model.tags))) for _ in range(3))
    for _ in range(_ITERATIONS):
        scores = base.copy()
        scores[positions] += features.scores(change)
        marginals = Lattice(scores, inputs.starts, inputs.lengths, model.transitions).marginals()[positions]
        gradient = features.sums(marginals - right) + penalties * change
        squares += gradient**2  # AdaGrad
        velocity = _MOMENTUM * velocity - gradient / (np.sqrt(squares) / _STEP + 1 + penalties)
        change += velocity
    learnt = dict(zip(features.names, change.astype(np.float32), strict=True))
    return _added(model, attributes.compile(model.tags, model.transitions, learnt))


class _Features:
    """The sparse matrix [tokens, attributes]."""

    def __init__(self, tokens: list[dict[str, float]]) -> None:
        numbers: dict[str, int] = {}
        self._columns = np.array([numbers.setdefault(name, len(numbers)) for token in tokens for name in token])
        self._values = np.array([value for token in tokens for value in token.values()], np.float32)
        self._rows = np.arange(len(tokens)).repeat([len(token) for token in tokens])
        self.names = list(numbers)
        self.counts = np.bincount(self._columns)

    def scores(self, weights: Array) -> Array:
        """From [attributes, tags] to [tokens, tags]."""
        return np.array([np.bincount(self._rows, of_tag[self._columns] * self._values) for of_tag in weights.T]).T

    def sums(self, by_token: Array) -> Array:
        """From [tokens, tags] to [attributes, tags]."""
        return np.array([np.bincount(self._columns, of_tag[self._rows] * self._values) for of_tag in by_token.T]).T


def _with_tag(model: Model, tag: str) -> Model:
    """For a model that has seen no span of this length. The tag starts as a much less likely twin of "O"."""
    columns = [*range(len(model.tags)), 0]
    bias = model.bias[columns]
    bias[-1] -= _UNSEEN_TAG
    weights = {name: own[..., columns] for name, own in model.weights.items()}
    transitions = model.transitions[columns][:, columns]
    return replace(model, tags=[*model.tags, tag], transitions=transitions, bias=bias, weights=weights)


def _added(model: Model, change: Model) -> Model:
    """The one model that scores as the two together do."""
    values, weights, bigrams = dict(model.values), dict(model.weights), dict(model.bigrams)
    for name, own in model.weights.items():
        if name in model.values and name in change.values:
            values[name] = list(dict.fromkeys([*model.values[name], *change.values[name]]))
            rows = {value: row for row, value in enumerate(values[name])}
            weights[name] = np.pad(own, ((0, 0), (0, len(rows) - len(model.values[name])), (0, 0)))
            weights[name][:, [rows[value] for value in change.values[name]]] += change.weights[name][:, :-1]
        elif name in change.weights:
            weights[name] = own + change.weights[name]
    for name, keys in model.bigrams.items():
        first, second = divmod(keys, len(model.values[name]) + 1)
        bigrams[name] = first * (len(values[name]) + 1) + second
    return replace(model, bias=model.bias + change.bias, values=values, weights=weights, bigrams=bigrams)
