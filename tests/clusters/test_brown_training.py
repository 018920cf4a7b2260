"""Brown clustering, checked against the definitions by brute force. All text is invented."""

import random
import subprocess
import sys
from collections import Counter
from itertools import chain, combinations, pairwise

import numpy as np
import orjson
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from stfilters.clusters import bigrams as counting
from stfilters.clusters.bigrams import count_bigrams, sentences
from stfilters.clusters.training import merges, sweeps, train
from stfilters.errors import StfiltersError

KINDS = [["quake", "flood", "fire"], ["hits", "shakes"], ["sofia", "bonn", "leeds"], ["today", "tonight"]]
choose = random.Random(1).choice
NEWS = [[choose(kind) for kind in KINDS] for _ in range(200)]
TEXTS = st.lists(st.lists(st.sampled_from("abcdefghijkl"), min_size=2, max_size=30), min_size=1, max_size=10)


def pairs(bigrams):
    words = bigrams.words
    return {(words[a], words[b]): n for a, b, n in zip(bigrams.first, bigrams.second, bigrams.counts, strict=True)}


def test_words_that_are_used_alike_share_a_path():
    clusters = {}
    for entry in train(count_bigrams([NEWS]), 4):
        clusters.setdefault(entry.path, set()).add(entry.word)
    assert sorted(map(sorted, clusters.values())) == sorted(map(sorted, KINDS))


def test_with_classes_to_spare_like_words_are_neighbours_in_the_tree():
    paths = {entry.word: entry.path for entry in train(count_bigrams([NEWS]), 1000)}
    assert paths["hits"][:-1] == paths["shakes"][:-1]
    assert len(set(paths.values())) == len(paths)
    # The paths are the leaves of one full binary tree.
    assert sum(2 ** -len(path) for path in paths.values()) == 1
    assert not any(b.startswith(a) for a, b in pairwise(sorted(paths.values())))


@seed(1)
@settings(deadline=None, max_examples=60)
@given(TEXTS, st.integers(2, 6))
def test_after_the_exchange_no_single_move_gains_information(text, size):
    bigrams = count_bigrams([text])
    size = min(size, len(bigrams.words))
    *_, classes = sweeps(bigrams, np.arange(len(bigrams.words)) % size)
    assert set(classes) == set(range(size))
    reached = bigrams.mutual_information(classes)
    for word, target in np.ndindex(len(classes), size):
        moved = classes.copy()
        moved[word] = target
        assert bigrams.mutual_information(moved) < reached + 1e-3


@seed(1)
@settings(deadline=None, max_examples=60)
@given(TEXTS)
def test_each_merge_is_the_one_that_loses_least_information(text):
    bigrams = count_bigrams([text])
    classes = np.arange(len(bigrams.words))

    def merged(kept, gone):
        return np.where(classes == gone, kept, classes)

    for kept, gone in merges(bigrams.by_class(classes)):
        best = max(bigrams.mutual_information(merged(*pair)) for pair in combinations(set(classes), 2))
        classes = merged(kept, gone)
        assert bigrams.mutual_information(classes) == pytest.approx(best, abs=1e-9)
    assert set(classes) == {0}


def test_pairs_run_across_sentences_whatever_the_size_of_a_chunk(monkeypatch):
    monkeypatch.setattr(counting, "_TOKENS_AT_ONCE", 7)
    assert pairs(count_bigrams([[[], *NEWS, []]])) == Counter(pairwise(chain(*NEWS)))


def test_genres_weigh_the_same_but_frequencies_stay_true():
    bigrams = count_bigrams([[["a"] * 9], [["b"] * 3]])
    assert pairs(bigrams) == {("a", "a"): 8, ("b", "b"): 6}
    assert (bigrams.words, bigrams.frequencies.tolist()) == (["a", "b"], [9, 3])


def test_rare_words_are_left_out_and_do_not_join_their_neighbours():
    assert pairs(count_bigrams([[["a", "b", "a", "rare", "b"]]], min_count=2)) == {("a", "b"): 1, ("b", "a"): 1}


@pytest.mark.parametrize(
    ("genres", "message"),
    [([[]], "no text in input 1 of 1"), ([NEWS, [[]]], "no text in input 2 of 2"), ([[["a", "a"]]], "too little text")],
)
def test_too_little_text_is_refused(genres, message):
    with pytest.raises(StfiltersError, match=message):
        train(count_bigrams(genres), 2)


@pytest.mark.parametrize(
    ("record", "options", "words"),
    [
        ({}, {}, ["<user>", "köln", "!", "<url>"]),
        ({}, {"keep_case": True}, ["<user>", "#Köln", "!", "<url>"]),
        ({}, {"pretokenized": True}, ["@ana", "#Köln!", "http://t.co/a"]),
        ({"tokens": ["New\tYork", " ", "#NY"]}, {}, ["New York", "#NY"]),
        ({"tokens": ["@ana", "#Köln"], "steps": ["tokenize"]}, {}, ["<user>", "köln"]),
    ],
)
def test_which_words_a_record_gives(record, options, words):
    assert [*sentences([{"text": "@ana #Köln! http://t.co/a", **record}], **options)] == [words]


def stfilters(*arguments, stdin=""):
    command = [sys.executable, "-m", "stfilters", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)


def test_the_command_blends_text_and_records_into_a_file_that_brown_featurize_reads(tmp_path):
    news, tweets, paths = tmp_path / "news.txt", tmp_path / "tweets.jsonl", tmp_path / "paths"
    news.write_text("".join(" ".join(words).title() + "\n" for words in NEWS))
    tweets.write_text('{"text": "Storm hits #Bonn today"}\n')
    done = stfilters("train-clusters", "--classes", 4, "--blend", news, tweets)
    assert (done.returncode, done.stderr) == (0, "")
    assert "\tstorm\t1\n" in done.stdout
    paths.write_text(done.stdout)
    output = stfilters("brown-featurize", "--clusters", paths, stdin='{"text": "Storm quake Leeds"}').stdout
    storm, quake, leeds = orjson.loads(output)["clusters"]
    assert storm == quake != leeds


def test_blending_needs_several_files():
    done = stfilters("train-clusters", "--blend")
    assert (done.returncode, "one for each genre" in done.stderr) == (2, True)


def test_handles_among_a_record_s_own_tokens_are_not_written():
    assert list(sentences([{"text": "Hi @ana", "tokens": ["Hi", "@ana"]}])) == [["Hi", "<user>"]]


def without_numba(*arguments):
    program = "import sys; sys.modules['numba'] = sys.modules['llvmlite'] = None; import stfilters.__main__"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], input="{not read", capture_output=True, text=True
    )


def test_only_training_needs_the_clusters_extra():
    done = without_numba("train-clusters")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        "train-clusters: this needs the clusters extra; run pip install '.[clusters]' in a clone of stfilters\n"
    )
    assert "train-clusters" in without_numba("--help").stdout
