"""The hash table behind word types and model weights."""

import numpy as np
from hypothesis import given, seed
from hypothesis import strategies as st

from stfilters.text.key_index import ABSENT, KeyIndex
from stfilters.text.word_keys import JoinedWords

KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 50)


def keys_of(words):
    return JoinedWords([words]).keys()


def test_words_are_numbered_in_their_order():
    index = KeyIndex(keys_of(["flood", "fire", ""]))
    assert index.find(keys_of(["fire", "quake", "", "flood"])).tolist() == [1, ABSENT, 2, 0]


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


def test_words_with_the_same_bytes_in_memory_are_told_apart():
    assert KeyIndex(keys_of(["on", "of"])).find(keys_of(["湯", "景", "of"])).tolist() == [ABSENT, ABSENT, 1]


@seed(1)
@given(st.lists(st.lists(st.text("ab\0 \n湯😀", max_size=3))))
def test_words_share_a_key_only_if_they_are_the_same(groups):
    words, joined = [word for group in groups for word in group], JoinedWords(groups)
    keys = joined.keys().tolist()
    assert joined.at(np.arange(len(words))) == words
    assert len(set(zip(words, keys, strict=True))) == len(set(words)) == len(set(keys))
