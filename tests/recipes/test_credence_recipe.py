"""The recipe for credence.stf on tiny invented corpora, and how its verdicts find templates."""

import pytest
from click.testing import CliRunner

from recipes.credence import __main__ as recipe
from recipes.credence.examples import key_of
from recipes.credence.streams import Verdict, annotated, incidents_of, judged
from recipes.manifest import Manifest
from stfilters import archive
from stfilters.events.credence import KIND, MODEL, VERSION

REPORT = "Three people were killed in a house fire in Leeds"


@pytest.fixture
def build(tmp_path, monkeypatch):
    pytest.importorskip("shapefile")
    import tiny

    tiny.write_corpora(
        tmp_path / "corpora", [name for name in Manifest().sources if name.startswith(("events", "text"))]
    )
    tiny.write_verdicts(verdicts := tmp_path / "verdicts.tsv")
    monkeypatch.setattr(recipe, "MODELS", tmp_path)

    def run(own_verdicts):
        if own_verdicts:
            monkeypatch.setattr(recipe, "FITTED", verdicts)
        return CliRunner().invoke(recipe.main, [str(tmp_path / "corpora")])

    return run


def test_it_fits_both_models(build, tmp_path):
    assert "10 of 10 verdicts" in build(own_verdicts=True).output
    meta, _ = archive.read(tmp_path / MODEL, KIND, VERSION)
    assert meta["belief"]["around <responders>"] > 0 > meta["belief"]["around <chat>"]
    assert "belief" in meta["confidence"]


def test_it_writes_nothing_from_corpora_that_its_verdicts_do_not_fit(build, tmp_path):
    result = build(own_verdicts=False)
    assert (result.exit_code, "too few of the verdicts" in result.output) == (1, True)
    assert not (tmp_path / MODEL).exists()


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [(Verdict("fire", 1, False), [False]), (Verdict("flood", 1, True), []), (Verdict("fire", 50, True), [])],
)
def test_a_verdict_holds_while_its_post_is_in_an_incident_of_that_kind_and_about_that_size(verdict, expected):
    posts = annotated([{"id": "1", "lang": "en", "text": REPORT, "created_at": "2021-03-09T12:00:00Z"}])
    assert [right for _, right in judged("s", incidents_of(posts), {("s", key_of(REPORT)): verdict})] == expected
