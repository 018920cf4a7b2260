"""A trained CRF, compiled for the batched decoder, and its file."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from stfilters import archive, packs
from stfilters.archive import Meta
from stfilters.arrays import Array
from stfilters.records import UNDETERMINED
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tags import BEFORE_CLASS

KIND = "tagger"
VERSION = 1
_CORRECTED_KIND, _CORRECTED_VERSION = "corrected tagger", 1

# Posts quote a few words of other languages. Set by judgement, so that each shipped tagger keeps to its own.
_FEWEST_SIGNALS, _SHARE_OF_SIGNALS = 3, 0.5


@cache
def _signal_words() -> dict[str, set[str]]:
    """For each language that has any, the signal words that no other has."""
    found = {lang: {row[0] for row in packs.rows(lang, "signals.tsv")} for lang in packs.languages()}
    counts = Counter(word for words in found.values() for word in words)
    return {lang: {word for word in words if counts[word] == 1} for lang, words in found.items() if words}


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
    # Those of its training records, or None if the file does not say.
    languages: tuple[str, ...] | None = None

    @property
    def labels(self) -> set[str]:
        """The labels of the spans that it finds."""
        return {tag[2:].partition(BEFORE_CLASS)[0] for tag in self.tags[1:]}

    def serves(self, lang: str) -> bool:
        """Whether it was trained on this language. Any model serves posts that have none."""
        if lang == UNDETERMINED:
            return True
        return lang in self.languages if self.languages else self._shows_signs_of(lang)

    def _shows_signs_of(self, lang: str) -> bool:
        """A lexicon has the signal words of the commonest training language. Of others, they show in the weights."""
        signals, own = _signal_words(), self.lexicon.signals.keys()
        main = next((code for code, words in signals.items() if 2 * len(words & own) > len(own)), None)
        if lang == main or lang not in signals:
            return lang == main or main is None
        learnt = {code: len(words.intersection(self.values.get("word", ()))) for code, words in signals.items()}
        return learnt[lang] >= max(_FEWEST_SIGNALS, _SHARE_OF_SIGNALS * (learnt[main] if main else len(signals[lang])))

    def pack(self) -> tuple[Meta, dict[str, Array]]:
        """For storing the model, alone or inside another file. Most weights are zero, and take one bit."""
        lexicon, arrays = self.lexicon.pack()
        arrays = archive.nest("lexicon", arrays) | archive.nest("bigrams", self.bigrams)
        arrays |= {"transitions": self.transitions, "bias": self.bias}
        for name, weights in self.weights.items():
            arrays |= {f"nonzero/{name}": np.packbits(weights != 0), f"weights/{name}": weights[weights != 0]}
        shapes = {name: weights.shape for name, weights in self.weights.items()}
        meta = {"tags": self.tags, "values": self.values, "shapes": shapes, "lexicon": lexicon}
        return meta | ({"languages": self.languages} if self.languages else {}), arrays

    @classmethod
    def unpack(cls, meta: Meta, arrays: dict[str, Array]) -> "Model":
        weights = {name: np.zeros(shape, np.float32) for name, shape in meta["shapes"].items()}
        for name, dense in weights.items():
            nonzero = np.unpackbits(arrays[f"nonzero/{name}"], count=dense.size).view(bool)
            dense.ravel()[np.flatnonzero(nonzero)] = arrays[f"weights/{name}"]
        lexicon = Lexicon.unpack(meta["lexicon"], archive.section("lexicon", arrays))
        bigrams = archive.section("bigrams", arrays)
        parts = meta["tags"], arrays["transitions"], arrays["bias"], meta["values"], weights, bigrams, lexicon
        return cls(*parts, languages=tuple(meta.get("languages", ())) or None)

    def save(self, path: Path) -> None:
        archive.write(path, KIND, VERSION, *self.pack())

    @classmethod
    def load(cls, path: Path) -> "Model":
        return cls.unpack(*archive.read(path, KIND, VERSION))


class Corrected(dict[tuple[str, str], Model]):
    """Fine-tuned copies of shipped models, by language and name. Each is run as the one whose place it takes."""

    @property
    def labels(self) -> set[str]:
        return {label for model in self.values() for label in model.labels}

    def save(self, path: Path) -> None:
        parts: Meta = {}
        arrays: dict[str, Array] = {}
        for (lang, name), model in sorted(self.items()):
            parts[f"{lang}/{name}"], own = model.pack()
            arrays |= archive.nest(f"{lang}/{name}", own)
        archive.write(path, _CORRECTED_KIND, _CORRECTED_VERSION, parts, arrays)


def load_model(path: Path) -> Model | Corrected:
    """Whatever `stfilters train` writes."""
    kind, meta, arrays = archive.read_any(path, {KIND: VERSION, _CORRECTED_KIND: _CORRECTED_VERSION})
    if kind == KIND:
        return Model.unpack(meta, arrays)
    corrected = Corrected()
    for part, own in meta.items():
        lang, name = part.split("/")
        corrected[lang, name] = Model.unpack(own, archive.section(part, arrays))
    return corrected
