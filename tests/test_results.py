"""What `make eval` and `make bench` write to docs/results.md and the README. All figures here are invented."""

import re
import shutil

import click
import pytest
from click.testing import CliRunner

from benchmarks import diamonds, readers, results
from benchmarks.accuracy import Bounds, Figure, careful, space
from benchmarks.accuracy.__main__ import main as evaluate
from benchmarks.results import Cell, Table, filled, headlines
from benchmarks.speed.__main__ import main as bench
from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import CASES
from benchmarks.speed.processes import Cost
from benchmarks.speed.tables import PLACES

PAGE, README = (path.read_text(encoding="utf-8") for path in (results.PAGE, results.README))
SMALL = """Above.

<!-- table: places -->
| corpus | F1 | peer |
|---|--:|--:|
| tweets | 70.0 | 60.0 |

Below.
"""


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    for name in ("PAGE", "README"):
        path = getattr(results, name)
        monkeypatch.setattr(results, name, shutil.copyfile(path, tmp_path / path.name))


def written():
    return tuple(path.read_text(encoding="utf-8") for path in (results.PAGE, results.README))


def cells_of(markdown):
    tables = {name: Table(markdown, name) for name in re.findall(r"<!-- table: (.*) -->", markdown)}
    return {
        (name, row, column): text
        for name, table in tables.items()
        for row, texts in table.rows.items()
        for column, text in texts.items()
    }


def changes(before, after):
    old = cells_of(before)
    return {place: text for place, text in cells_of(after).items() if text != old.get(place)}


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_the_readmes_headline_figures_are_those_of_the_results_page():
    assert changes(README, filled(README, headlines(PAGE))) == {}
    assert list(Table(README, "headlines").rows) == list(results.HEADLINES)
    assert results.MISSING not in README


def test_a_figure_replaces_its_cell_and_nothing_else():
    assert filled(SMALL, [Cell("places", "tweets", "F1", "71.5")]) == SMALL.replace("70.0", "71.5")


def test_a_figure_with_no_row_or_column_gets_one():
    assert filled(SMALL, [Cell("places", "news", "recall", "80.0")]).splitlines()[3:7] == [
        "| corpus | F1 | peer | recall |",
        "|---|--:|--:|--:|",
        "| tweets | 70.0 | 60.0 | |",
        "| news | | | 80.0 |",
    ]


def test_a_missing_table_is_an_error():
    with pytest.raises(click.ClickException, match="<!-- table: times -->"):
        filled(SMALL, [Cell("times", "tweets", "F1", "1.0")])


def test_a_headline_keeps_no_figure_that_the_page_has_lost():
    results.publish([Cell("places", "germeval14", "F1", "")])
    assert changes(README, written()[1]) == {("headlines", "places, German news", "stfilters"): "(not measured)"}


@pytest.fixture
def invented_places(monkeypatch):
    """All but btc, each below its floor."""
    rows = [row for row in Table(PAGE, "places").rows if row != "btc"]
    figures = [Figure(row, 12.34, Bounds(floor=50)).at("places", row, "F1") for row in rows]
    monkeypatch.setattr(space, "measure", lambda _: figures)
    return rows


def test_checking_the_floors_writes_nothing(invented_places, tmp_path):
    assert "past the floor" in run(evaluate, tmp_path, "space").output
    assert written() == (PAGE, README)


def test_an_area_renews_its_own_columns_and_its_headlines(invented_places, tmp_path):
    assert run(evaluate, tmp_path, "--write", "space").exit_code == 1
    page, readme = written()
    renewed = {("places", row, "F1"): "12.3" for row in invented_places}
    assert changes(PAGE, page) == renewed | {("places", "btc", "F1"): ""}
    assert changes(README, readme) == {
        ("headlines", f"places, {text}", "stfilters"): "12.3"
        for text in ("English tweets", "German news", "Bulgarian news")
    }


def test_careful_fills_its_column_from_the_test_splits(monkeypatch, tmp_path):
    monkeypatch.setattr(careful, "read", lambda corpora, name, split: [{"text": split}])
    monkeypatch.setattr(careful.stfilters, "annotate", lambda posts, steps, careful: (posts[0]["text"], careful))
    monkeypatch.setattr(careful, "strict_f1", lambda gold, found, label: 100 if found == ("test", True) else 1)
    assert run(evaluate, tmp_path, "--write", "careful").exit_code == 0
    rows = Table(PAGE, "places").rows
    assert changes(PAGE, written()[0]) == {("places", row, "`--careful`"): "100.0" for row in rows}


def test_the_diamonds_experiments_have_a_cell_for_each_system_and_view():
    scores = {"strict": {"f1": 1}, "lenient": {"f1": 3}, "f1_interval": {"lenient": (2, 4)}}
    systems = {name: [scores, scores] for name in [*diamonds.methods(0.8), diamonds.UNTRAINED]}
    page = filled(PAGE, [cell for view in diamonds.VIEWS for cell in diamonds.cells(view, systems)])
    assert cells_of(page).keys() == cells_of(PAGE).keys()
    assert list(Table(page, "diamonds").rows["DS-CRF"].values())[2:] == [
        "3.0",
        "2.0 to 4.0",
        "1.0",
        "3.0",
        "3.0",
        "32.5",
    ]


@pytest.fixture
def invented_costs(monkeypatch):
    def measure(self, name):
        cpu = 200 if "spaCy" in name else 2
        self.costs[name].append(Cost(posts=2_468, cpu=cpu, wall=0.5, memory=77, tokens=4_000))

    monkeypatch.setattr(Bench, "measure", measure)
    monkeypatch.setattr("compileall.compile_dir", lambda *_, **__: None)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def test_a_timed_case_renews_its_row_its_peers_and_its_headline(invented_costs, tmp_path):
    run(bench, tmp_path, "--write", "tweets: annotate", "--repeat", 2)
    page, readme = written()
    assert "| `annotate` | 1,234 | 100.0 | 0.5 | 77 | 2 |\n" in page
    assert {place[:2] for place in changes(PAGE, page)} == {("speed", "`annotate`"), ("speed", "*spaCy*")}
    assert changes(README, readme) == {("headlines", "speed of `annotate`", "stfilters"): "100.0 times spaCy"}


def test_a_whole_run_renews_every_row_of_the_speed_tables_and_adds_none(invented_costs, tmp_path):
    run(bench, tmp_path, "--page", "--write")
    page, tables = written()[0], {table for table, _, _ in PLACES}
    assert cells_of(page).keys() == cells_of(PAGE).keys()
    assert {place[:2] for place in changes(PAGE, page)} == {place[:2] for place in cells_of(PAGE) if place[0] in tables}
    assert all(name in CASES for _, rows, _ in PLACES for name in rows)


def test_a_reader_renews_its_own_row(monkeypatch):
    def measure(name, count, runs, folder):
        return Cost(count, 1 + 9 * count, 0, 0), Cost(count, 1 + 2 * count, 0, 0)

    monkeypatch.setattr(readers, "measure", measure)
    run(readers.main, "reddit")
    assert written() == (PAGE, README)
    run(readers.main, "--write", "reddit")
    assert changes(PAGE, written()[0]) == {("readers", "reddit", "times flat"): "4.50"}
    assert list(Table(PAGE, "readers").rows) == list(readers.READERS)


@pytest.mark.parametrize("options", [[], ["--write", "--limit", 10]])
def test_a_trial_is_not_written(invented_costs, options, tmp_path):
    assert "1,234" in run(bench, tmp_path, "tweets: annotate", *options).output
    assert written() == (PAGE, README)
