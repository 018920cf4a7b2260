"""The hash table behind word types and model weights."""

import numpy as np
from hypothesis import given, seed
from hypothesis import strategies as st

from stfilters.text.key_index import ABSENT, KeyIndex, hashes

KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 50)


def test_words_are_numbered_in_their_order():
    index = KeyIndex(hashes(["flood", "fire", None]))
    assert index.find(hashes(["fire", "quake", None, "flood"])).tolist() == [1, ABSENT, 2, 0]


@seed(1)
@given(st.lists(st.sets(KEYS)), st.lists(KEYS))
def test_it_answers_as_a_dictionary_would(portions, queries):
    index, expected = KeyIndex(), {}
    for portion in portions:
        new = {key: number for number, key in enumerate(portion - expected.keys(), len(expected))}
        index.add(np.array(list(new), np.int64), np.array(list(new.values()), np.int64))
        expected |= new
    queries += expected
    assert index.find(np.array(queries, np.int64)).tolist() == [expected.get(key, ABSENT) for key in queries]


def test_growing_loses_no_key():
    keys = np.arange(50_000) << 20
    index = KeyIndex()
    for part in np.array_split(np.arange(len(keys)), 17):
        index.add(keys[part], part)
    assert index.find(keys).tolist() == list(range(len(keys)))
    assert set(index.find(keys + 1).tolist()) == {ABSENT}
