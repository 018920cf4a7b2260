"""Which posts are retweets or copies of earlier ones."""

from array import array
from bisect import bisect_left

import numpy as np

from stfilters.events.wording import bare_wording, number_for

# A retweet is cut off at 140 characters, name and all. What is left of it has at least this many.
_START = 90
_TELLING = 25  # characters. Two posts that only say "Wow" or "Photo:" differ by their links. Set by judgement.
_CUT_OFF = ("…", "...")
_BUCKET_BITS = 10


def wording_keys(text: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The numbers by which an earlier copy of this text would be known, and those by which it is known itself.

    Two whole texts are copies if all their words are the same, so a report that ends in a new toll is none.
    One that may have been cut off is a copy of any that starts alike.
    """
    wording = " ".join(bare_wording(text).split())
    if len(wording) < _TELLING:
        wording += " ".join(word for word in text.split() if word.startswith("http"))
    if len(wording) <= _START:
        return (whole := (number_for(wording),)), whole
    start = number_for(wording[:_START].rstrip()) & ~1  # The last bit says whether it is that of a cut-off text.
    if "RT @" in text or wording.endswith(_CUT_OFF) or text.endswith(_CUT_OFF):
        return (start, start | 1), (start | 1,)
    return (number_for(wording), start | 1), (number_for(wording), start)


class Wordings:
    """A set of 64-bit numbers in little more than 8 bytes each: sorted arrays, one for each value of the top bits."""

    def __init__(self) -> None:
        self._buckets = [array("q") for _ in range(1 << _BUCKET_BITS)]
        self._unsaved: array[int] | None = None

    def is_new(self, sought: tuple[int, ...], own: tuple[int, ...]) -> bool:
        """Whether a post with these `wording_keys` is the first. From now on, it is known."""
        buckets = self._buckets
        for key in sought:
            bucket = buckets[key >> 64 - _BUCKET_BITS]
            if (at := bisect_left(bucket, key)) < len(bucket) and bucket[at] == key:
                return False
        for key in own:
            bucket = buckets[key >> 64 - _BUCKET_BITS]
            bucket.insert(bisect_left(bucket, key), key)
        if self._unsaved is not None:
            self._unsaved.extend(own)
        return True

    def restore(self, saved: bytearray) -> None:
        """Start from all that `unsaved` has given in earlier runs."""
        keys = np.frombuffer(saved, "<i8").astype(np.int64, copy=False)
        keys.sort()
        tops = range(-1 << _BUCKET_BITS - 1, 1 << _BUCKET_BITS - 1)
        parts = np.split(keys, keys.searchsorted([top << 64 - _BUCKET_BITS for top in tops[1:]]))
        for top, part in zip(tops, parts, strict=True):
            self._buckets[top] = array("q", part.tobytes())
        self._unsaved = array("q")

    def unsaved(self) -> bytes:
        """What has been added since the last call."""
        added, self._unsaved = self._unsaved, array("q")
        return np.asarray(added or (), "<i8").tobytes()
