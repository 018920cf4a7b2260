"""The measure of events in raw tweets. The posts here are invented."""

import re
from collections import Counter

import pytest
from xopen import xopen

from benchmarks.accuracy.event_spans import by_overlap
from benchmarks.event_tweets import LABELS, fingerprints, labelled_tweets
from recipes.credence.examples import key_of
from stfilters.errors import StfiltersError

POST = "Quake hit Leeds, I think"


@pytest.fixture
def corpora(tmp_path):
    (raw := tmp_path / "text" / "raw").mkdir(parents=True)
    with xopen(raw / "en.tweets.txt.xz", "wt", threads=0) as file:
        file.write(f"Good morning!\na\nb\nc\nd\n{POST}\n")
    rows = f"en\tdev\t{key_of('Good morning!')}\t-\t-\nen\ttest\t{key_of(POST)}\t0-5 6-9\t19-24\n"
    (tmp_path / "labels.tsv").write_text(rows)
    return tmp_path


def test_labels_get_their_text_from_the_corpus(corpora):
    greeting, report = labelled_tweets(corpora, corpora / "labels.tsv")
    assert (greeting["split"], greeting["spans"]) == ("dev", [])
    assert [(span["text"], span.get("class")) for span in report["spans"]] == [
        ("Quake", None),
        ("hit", None),
        ("think", "STATE"),
    ]


def test_both_splits_are_kept_out_of_training(corpora):
    assert fingerprints(corpora, corpora / "labels.tsv") == {"goodmorning", "quakehitleedsithink"}


def test_a_corpus_that_lacks_a_labelled_tweet_gives_no_figure(corpora):
    (labels := corpora / "labels.tsv").write_text("en\ttest\t0123456789ab\t-\t-\n")
    with pytest.raises(StfiltersError, match=r"en\.tweets has no line 0123456789ab"):
        labelled_tweets(corpora, labels)


@pytest.mark.parametrize(
    ("classes", "precision", "recall"),
    [
        ({(0, 5): None, (6, 9): None}, 100, 100),
        ({(0, 5): None}, 50, 100),
        ({(0, 5): None, (6, 9): "STATE", (10, 19): "STATE"}, 100, 100),
        ({(0, 3): None, (10, 19): None}, 50, 50),
    ],
)
def test_the_shipped_tagger_is_scored_by_overlap_and_states_do_not_count(classes, precision, recall):
    spans = [{"start": start, "end": end, "label": "EVENT", "class": name} for (start, end), name in classes.items()]
    scores = by_overlap([{"id": "1", "lang": "en", "text": "Quake hit Sheffield", "spans": spans}])
    assert (scores["precision"], scores["recall"]) == (precision, recall)


def test_the_table_has_100_dev_and_200_test_tweets_a_language_and_no_text():
    rows = [line.split("\t", 2) for line in LABELS.read_text("utf-8").splitlines() if not line.startswith("# ")]
    sizes = {(lang, split): size for lang in ("en", "de", "bg") for split, size in (("dev", 100), ("test", 200))}
    assert Counter((lang, split) for lang, split, _ in rows) == sizes
    assert len({rest[:12] for _, _, rest in rows}) == len(rows)
    assert all(re.fullmatch(r"[0-9a-f]{12}(\t(-|\d+-\d+( \d+-\d+)*)){2}", rest) for _, _, rest in rows)
