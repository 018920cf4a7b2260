"""Logistic regression, for the recipes that learn a yes or no."""

from collections import defaultdict
from collections.abc import Iterable
from tempfile import TemporaryDirectory

import pycrfsuite

Features = dict[str, float]


def fit(rows: Iterable[tuple[Features, bool]], penalties: dict[str, float]) -> Features:
    """The weights of a logistic regression, which is a CRF over sequences of one item."""
    trainer = pycrfsuite.Trainer("lbfgs", {**penalties, "feature.possible_states": True}, verbose=False)
    for features, verdict in rows:
        trainer.append([features], [str(verdict)])
    with TemporaryDirectory() as folder, pycrfsuite.Tagger().open(_trained(trainer, folder)) as tagger:
        weights: Features = defaultdict(float)
        for (feature, verdict), weight in tagger.info().state_features.items():
            weights[feature] += weight if verdict == "True" else -weight
    return weights


def _trained(trainer: pycrfsuite.Trainer, folder: str) -> str:
    trainer.train(path := f"{folder}/model")
    return path
