"""Posts as arrays of word pieces."""

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Text(NamedTuple):
    words: np.ndarray  # [tokens]: each one's word type
    lengths: np.ndarray  # [posts]: in tokens
    pieces: np.ndarray  # those of all the word types, one after another
    piece_counts: np.ndarray  # [word types]
    token_types: np.ndarray  # [word types]

    def save(self, path: Path) -> None:
        np.savez(path, **self._asdict())

    @classmethod
    def load(cls, path: Path) -> "Text":
        with np.load(path) as arrays:
            return cls(**arrays)

    @property
    def starts(self) -> np.ndarray:
        """[posts]: each one's first token."""
        starts: np.ndarray = self.lengths.cumsum() - self.lengths
        return starts

    def by_post(self, of_tokens: np.ndarray) -> list[np.ndarray]:
        return np.split(of_tokens, self.starts[1:])
