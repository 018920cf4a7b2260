"""A hash table that answers a whole array of keys at once.

A large dictionary waits for memory three times in each look-up. Here the waits of a batch overlap.
"""

import numpy as np

from stfilters.arrays import Array

ABSENT = -1

_SLOT = np.dtype([("key", np.int64), ("number", np.int64)])  # The number is stored plus 1, so that 0 is a free slot.
_SPREAD = np.int64(0x61C8864680B583EB)  # 2^64 over the golden ratio squared: it scatters keys that lie close together
_SLOTS_PER_KEY = 3


class KeyIndex:
    """64-bit keys -> numbers, by open addressing."""

    def __init__(self, keys: Array | None = None) -> None:
        """The given keys, which are distinct, are numbered from 0."""
        self._slots = np.zeros(1024, _SLOT)
        self._count = 0
        if keys is not None:
            self.add(keys, np.arange(len(keys)))

    def find(self, keys: Array) -> Array:
        """Each key's number, or ABSENT."""
        places = self._homes(keys)
        slots = self._slots.take(places)
        numbers: Array = slots["number"] - 1
        searching = ((slots["key"] != keys) & (numbers != ABSENT)).nonzero()[0]
        step = 0
        while len(searching):
            step += 1
            slots = self._slots.take(places[searching] + _offset(step), mode="wrap")
            numbers[searching] = found = slots["number"] - 1
            searching = searching[(slots["key"] != keys[searching]) & (found != ABSENT)]
        return numbers

    def add(self, keys: Array, numbers: Array) -> None:
        """The keys are distinct, and not there yet."""
        self._count += len(keys)
        if self._count * _SLOTS_PER_KEY > len(self._slots):
            old = self._slots[self._slots["number"] > 0]
            keys, numbers = np.concatenate([old["key"], keys]), np.concatenate([old["number"] - 1, numbers])
            self._slots = np.zeros(1 << (self._count * _SLOTS_PER_KEY).bit_length(), _SLOT)
        held_keys, held_numbers = self._slots["key"], self._slots["number"]
        homes, step = self._homes(keys), 0
        while len(keys):
            places = (homes + _offset(step)) % len(self._slots)
            free = held_numbers[places] == 0
            held_keys[places[free]] = keys[free]
            placed = free & (held_keys[places] == keys)  # Of several that want one slot, one has got it.
            held_numbers[places[placed]] = numbers[placed] + 1
            keys, numbers, homes, step = keys[~placed], numbers[~placed], homes[~placed], step + 1

    def _homes(self, keys: Array) -> Array:
        """The slot at which the search for each key starts."""
        homes: Array = (keys * _SPREAD >> 32) & (len(self._slots) - 1)
        return homes


def _offset(step: int) -> int:
    """How far from its home a search has come. In a table of 2^n slots, these offsets reach every one."""
    return step * (step + 1) // 2
