import re

import click
import orjson
import pytest
from xopen import xopen

from benchmarks.accuracy import Bounds, Figure
from benchmarks.accuracy.__main__ import row
from benchmarks.speed import inputs
from benchmarks.speed.__main__ import chosen, with_needs
from benchmarks.speed.cases import CASES
from benchmarks.speed.processes import Cost, first_answer, round_trip, whole_file
from benchmarks.speed.targets import faster
from benchmarks.speed.tweet_objects import as_v1_tweet, with_retweets
from stfilters import annotate
from stfilters.cli.commands import COMMANDS


@pytest.mark.parametrize(
    ("figure", "ending"),
    [
        (Figure("F1", 71, Bounds(target=70, floor=69)), "69"),
        (Figure("F1", 69.5, Bounds(target=70, floor=69)), "target missed"),
        (Figure("F1", 68, Bounds(target=70, floor=69)), "PAST THE FLOOR"),
        (Figure("F1", float("nan"), Bounds(floor=69)), "PAST THE FLOOR"),
        (Figure("error rate", 17, Bounds(target=15, floor=16), lower_is_better=True), "PAST THE FLOOR"),
    ],
)
def test_a_figure_is_judged_by_its_target_and_its_floor(figure, ending):
    assert row(figure).endswith(ending)


def test_every_command_is_timed_by_default():
    timed = {word for case in CASES.values() if case.usual for word in re.findall(r"[\w-]+", case.command)}
    assert set(COMMANDS) - timed == {"completion", "kafka"}


def test_a_case_reads_a_known_input_and_stands_after_all_that_it_needs():
    order = list(CASES)
    for name, case in CASES.items():
        assert case.posts in CASES or case.posts in inputs.INPUTS, name
        assert all(figure.other in CASES for figure in case.figures if figure.other), name
        assert max(map(order.index, with_needs([name]))) == order.index(name), name


def test_a_chosen_case_brings_its_peers():
    assert chosen(["sample: de, slim, pipe"], skip=[], everything=False) == [
        "sample: en, slim, spaCy NER",
        "sample: en, slim, annotate",
        "sample: de, slim, spaCy NER",
        "sample: de, slim, annotate",
        "sample: de, slim, pipe of five",
    ]


def test_the_long_cases_run_only_on_request():
    assert chosen(["million.*two jobs"], skip=[], everything=False) == []
    assert "million: mixed with news, slim, two jobs" in chosen(["million.*two jobs"], skip=[], everything=True)


def test_a_ratio_is_the_median_of_the_rounds_so_one_disturbed_round_does_not_decide():
    ours, peer = ([Cost(100, cpu, cpu, 50) for cpu in rounds] for rounds in ((1, 2, 8), (30, 64, 32)))
    verdict = faster("peer", least=30).judge(ours, peer)
    assert verdict == "30.0 times as fast as 'peer' [4.00 to 32.00] (at least 30: met)"


def test_an_input_takes_its_languages_in_turn_and_no_text_twice(tmp_path):
    (raw := tmp_path / "text" / "raw").mkdir(parents=True)
    files = {"en.tweets": "a\na\nb\n", "de.tweets": "a\nc\nd\n", "bg.tweets": "e\n", "bg.news": "f\n"}
    for name, lines in files.items():
        with xopen(raw / f"{name}.txt.xz", "wt", threads=0) as file:
            file.write(lines)
    inputs.write("sample: mixed, slim", tmp_path, None, path := tmp_path / "posts.jsonl")
    posts = map(orjson.loads, path.read_bytes().splitlines())
    assert [f"{post['lang']} {post['text']}" for post in posts] == ["en a", "de c", "bg e", "en b", "de d", "bg f"]


def test_a_command_is_timed_on_one_core_unless_its_case_says_otherwise():
    for name, case in CASES.items():
        for command in case.command.split(" | "):
            if command.removeprefix("stfilters ").split()[0] in set(COMMANDS) - {"build-gazetteer"}:
                assert command.endswith("--jobs 1") != name.endswith(" jobs"), name


def test_retweets_take_their_share_of_a_dump_and_read_as_their_originals():
    posts = (
        {"id": str(n), "lang": "en", "created_at": "2015-05-13T14:30:00Z", "text": f"Post {n}"} for n in range(900)
    )
    records = annotate(list(with_retweets(map(as_v1_tweet, posts))), steps=["tokenize"])
    originals = {record["id"]: record["text"] for record in records if not record.get("retweet_of")}
    assert len(records) == 900
    assert 1 - len(originals) / 900 == pytest.approx(0.45, abs=0.04)
    assert all(record["text"] == originals[record.get("retweet_of") or record["id"]] for record in records)


@pytest.mark.parametrize("posts", [posts for posts in inputs.GRID if posts.size == "one"], ids=str)
def test_the_single_post_calls_on_every_model_of_its_language_in_every_form(posts):
    [record] = annotate(posts.records(corpora=None))
    assert record["lang"] == posts.text
    assert {span["label"] for span in record["spans"]} == {"EVENT", "LOCATION", "TIMEX"}


@pytest.mark.parametrize("timer", [whole_file, first_answer, round_trip])
def test_a_pipeline_that_fails_anywhere_gives_no_figure(timer, tmp_path):
    (source := tmp_path / "lines").write_text("a\n")
    assert timer("cat", source).posts == 1
    with pytest.raises(click.ClickException, match="failed"):
        timer("(cat; false) | cat", source)
