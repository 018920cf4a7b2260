"""The `brown-featurize` stage and the paths files that it reads. All words and paths are invented."""

import gzip

import pytest

from stfilters import packs
from stfilters.clusters.stage import BrownFeaturizer
from stfilters.errors import StfiltersError
from stfilters.text import word_types
from stfilters.text.forms import placeholder
from stfilters.text.word_table import shipped_clusters

PATHS = "00\tquake\t9\n010\tköln\t4\n011\tUS\t3\n10\tus\t7\n11\thttp://t.co/a\t2\n"
TOKENS = ["Quake", "#Ko\u0308ln", "US", "Us", "http://t.co/b", "unseen"]


@pytest.fixture
def featurize(tmp_path):
    def featurize(content):
        (tmp_path / "paths").write_bytes(content.encode() if isinstance(content, str) else content)
        return BrownFeaturizer(tmp_path / "paths")([{"lang": "en", "tokens": TOKENS}])[0]

    return featurize


def test_a_token_is_looked_up_as_written_and_then_in_its_normal_form(featurize):
    assert featurize(PATHS)["clusters"] == ["00", "010", "011", "10", "11", None]


def test_the_name_of_a_set_follows_its_content(featurize):
    assert featurize(PATHS)["cluster_set"].startswith("paths-5-")
    assert featurize(PATHS)["cluster_set"] != featurize(PATHS.replace("quake", "tremor"))["cluster_set"]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(PATHS.encode()),
        "\ufeff" + PATHS.replace("\n", "\r\n\r\n"),
        "My clusters\npath\tword\tcount\n" + PATHS,
        PATHS.replace("\t", " "),
        PATHS.replace("\t", ","),
        PATHS.replace("\t", ";"),
        "".join(line.rpartition("\t")[0] + "\n" for line in PATHS.splitlines()),
    ],
)
def test_a_paths_file_is_read_however_it_was_saved(featurize, content):
    assert featurize(content) == featurize(PATHS)


def test_punctuation_is_a_word_like_any_other(featurize):
    assert featurize('0\t"\t5\n10\t,\t4\n11\tquake\t3\n')["clusters"][0] == "11"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PATHS + "quake\t01\t2\n", "line 6: expected a path of 0s and 1s"),
        ("", "holds no clusters"),
        (PATHS.encode("latin-1"), "not UTF-8"),
        (gzip.compress(PATHS.encode())[:-12], "cannot read"),
    ],
)
def test_a_bad_paths_file_is_refused(featurize, content, message):
    with pytest.raises(StfiltersError, match=message):
        featurize(content)


def test_a_full_cache_changes_nothing(featurize, monkeypatch):
    expected = featurize(PATHS)
    monkeypatch.setattr(word_types, "MOST_TYPES", 2)
    assert featurize(PATHS) == expected


def test_a_mixed_batch_gets_the_shipped_clusters_of_each_language():
    words = {"en": "Monday Tuesday the", "de": "Montag Dienstag der", "bg": "понеделник петък на"}
    for record in BrownFeaturizer()([{"lang": lang, "tokens": text.split()} for lang, text in words.items()]):
        one_day, another_day, other = record["clusters"]
        assert one_day[:6] == another_day[:6] != other[:6]
        assert record["cluster_set"].startswith(record["lang"])


def test_a_language_without_clusters_gets_nulls():
    [record] = BrownFeaturizer()([{"lang": "es", "tokens": ["Sismo", "hoy"]}])
    assert (record["cluster_set"], record["clusters"]) == (None, [None, None])


@pytest.mark.parametrize("lang", packs.languages())
def test_shipped_clusters_hold_no_links_handles_or_phone_numbers(lang):
    assert [word for word, _ in shipped_clusters(lang).table.items() if placeholder(word) != word] == []
