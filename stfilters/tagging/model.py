"""A trained CRF, compiled for the batched decoder, and its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.archive import Meta
from stfilters.arrays import Array
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tags import BEFORE_CLASS

KIND = "tagger"
VERSION = 1


@dataclass(frozen=True)
class Model:
    tags: list[str]
    transitions: Array  # [from, to]
    bias: Array  # [tags]
    # For each word template, and for "mark": the values that have weights.
    values: dict[str, list[str]]
    # For each word template, "mark", "bigram:NAME" and "phrase:NAME": [window, values + 1, tags]. The last row is zero.
    weights: dict[str, Array]
    # For each bigram template, sorted: first value's row * (values + 1) + second value's row.
    bigrams: dict[str, Array]
    lexicon: Lexicon

    @property
    def labels(self) -> set[str]:
        """The labels of the spans that it finds."""
        return {tag[2:].partition(BEFORE_CLASS)[0] for tag in self.tags[1:]}

    def pack(self) -> tuple[Meta, dict[str, Array]]:
        """For storing the model, alone or inside another file. Most weights are zero, and take one bit."""
        lexicon, arrays = self.lexicon.pack()
        arrays = archive.nest("lexicon", arrays) | archive.nest("bigrams", self.bigrams)
        arrays |= {"transitions": self.transitions, "bias": self.bias}
        for name, weights in self.weights.items():
            arrays |= {f"nonzero/{name}": np.packbits(weights != 0), f"weights/{name}": weights[weights != 0]}
        shapes = {name: weights.shape for name, weights in self.weights.items()}
        return {"tags": self.tags, "values": self.values, "shapes": shapes, "lexicon": lexicon}, arrays

    @classmethod
    def unpack(cls, meta: Meta, arrays: dict[str, Array]) -> "Model":
        weights = {name: np.zeros(shape, np.float32) for name, shape in meta["shapes"].items()}
        for name, dense in weights.items():
            nonzero = np.unpackbits(arrays[f"nonzero/{name}"], count=dense.size).view(bool)
            dense.ravel()[np.flatnonzero(nonzero)] = arrays[f"weights/{name}"]
        lexicon = Lexicon.unpack(meta["lexicon"], archive.section("lexicon", arrays))
        bigrams = archive.section("bigrams", arrays)
        return cls(meta["tags"], arrays["transitions"], arrays["bias"], meta["values"], weights, bigrams, lexicon)

    def save(self, path: Path) -> None:
        archive.write(path, KIND, VERSION, *self.pack())

    @classmethod
    def load(cls, path: Path) -> "Model":
        return cls.unpack(*archive.read(path, KIND, VERSION))
