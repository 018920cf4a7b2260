"""The student: a small transformer, distilled from a large one, that gives each token the probability of each tag.

It needs the `careful` extra. `recipes/space/export.py` writes its file.
"""

import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.tagging.pieces import END, LONGEST_POST, START, WordPieces

KIND, VERSION = "student", 1
FILE = "careful.stf"
TAGS = ("O", "B-LOCATION", "I-LOCATION", "B-SPATIAL_ENTITY", "I-SPATIAL_ENTITY")

_CONTEXT = 20  # pieces that a window reads on either side of those that it tags; by judgement
_PIECES_AT_ONCE = LONGEST_POST  # More are no faster.
_TOKENS_REMEMBERED = 10_000


class _Window(NamedTuple):
    """What the transformer reads at once: a post, or a part of a long one."""

    pieces: tuple[int, ...]
    token_types: tuple[int, ...]
    firsts: tuple[int, ...]  # the first pieces of the tokens that it tags


class Student:
    def __init__(self, path: Path) -> None:
        # Unless this is set when it is imported, onnxruntime stores an identifier and reports its use to its maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        meta, arrays = archive.read(path, KIND, VERSION)
        self.languages = frozenset(meta["languages"])
        word_pieces = WordPieces(arrays.pop("vocabulary").tobytes().decode())
        self._pieces_of = lru_cache(_TOKENS_REMEMBERED)(lambda token: word_pieces([token])[0])
        options = onnxruntime.SessionOptions()
        # With no threads of its own, a session also survives the fork of `--jobs`.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # They keep memory, and save no time.
        # The export has fused what is worth it. onnxruntime's own fused normalisation adds a third to the time.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(arrays.pop("graph").tobytes(), options, ["CPUExecutionProvider"])
        self._arrays = {name: array.copy() for name, array in arrays.items()}  # This frees the mapped file.

    def probabilities(self, posts: Sequence[Sequence[str]]) -> Array:
        """[the tokens of all posts, TAGS]. Nothing is padded, so no bit of a post's rows depends on the other posts."""
        windows = [window for tokens in posts for window in self._windows(tokens)]
        by_length = defaultdict(list)
        for window in dict.fromkeys(windows):  # Retweets are read once.
            by_length[len(window.pieces)].append(window)
        found: dict[_Window, Array] = {}
        for length, alike in by_length.items():
            size = _PIECES_AT_ONCE // length
            for done in range(0, len(alike), size):
                found.update(self._read(alike[done : done + size]))
        return np.concatenate([np.empty((0, len(TAGS)), np.float32), *map(found.__getitem__, windows)])

    def _windows(self, tokens: Sequence[str]) -> Iterator[_Window]:
        """They overlap, and each token is tagged by one of them."""
        words = [*map(self._pieces_of, tokens)]
        starts = [0, *accumulate(len(pieces) for pieces, _ in words)]
        done = 0
        while done < len(words):
            first = bisect_left(starts, starts[done] - _CONTEXT)
            stop = bisect_right(starts, starts[first] + LONGEST_POST - 2) - 1
            end = stop if stop == len(words) else bisect_right(starts, starts[stop] - _CONTEXT) - 1
            read = [(piece, token_type) for pieces, token_type in words[first:stop] for piece in pieces]
            pieces, token_types = zip((START, 0), *read, (END, 0), strict=True)
            yield _Window(pieces, token_types, tuple(start - starts[first] + 1 for start in starts[done:end]))
            done = end

    def _read(self, windows: list[_Window]) -> Iterator[tuple[_Window, Array]]:
        """For windows of one length."""
        arrays, length = self._arrays, len(windows[0].pieces)
        pieces = np.array([window.pieces for window in windows])
        embeddings = arrays["pieces"][pieces] * arrays["scales"][pieces, None]
        embeddings += arrays["token types"][np.array([window.token_types for window in windows])]
        embeddings += arrays["positions"][:length]
        firsts = [at * length + first for at, window in enumerate(windows) for first in window.firsts]
        [rows] = self._session.run(None, {"embeddings": embeddings, "firsts": np.array(firsts, np.int64)})
        for column in rows.T[len(TAGS) :]:  # It has also learnt other names, such as people's, which are no places.
            rows[:, 0] += column
        ends = [*accumulate(len(window.firsts) for window in windows)]
        return zip(windows, np.split(rows[:, : len(TAGS)], ends[:-1]), strict=True)
