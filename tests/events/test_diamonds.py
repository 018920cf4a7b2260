"""The paper's experiments, on a few invented earthquakes."""

import gzip

import orjson
from click.testing import CliRunner

from benchmarks import diamonds
from stfilters.scoring import measures

COUNTRIES = ["Chile", "Japan", "Nepal", "Peru", "Greece", "Turkey"]


def test_every_system_gets_a_row_in_every_table(tmp_path, monkeypatch):
    monkeypatch.setattr(diamonds, "VIEWS", {"all posts": diamonds.View()})
    monkeypatch.setattr(measures, "_SAMPLES", 20)
    (folder := tmp_path / "events/earthquakes").mkdir(parents=True)
    events, posts = [], []
    for n, country in enumerate(COUNTRIES):
        events.append({"event_id": country, "n_tweets": 2, "slots": {"country": country, "dead": 20 + 7 * n}})
        about = {"event_id": country, "genre": "tweet", "lang": "en"}
        texts = f"An earthquake hit {country}", f"The quake killed {20 + 7 * n} people"
        posts += [about | {"id": f"{country} {at}", "text": text} for at, text in enumerate(texts)]
    for split in ("train", "test"):
        for name, records in (("kb", events), ("posts", posts)):
            (folder / f"{name}.{split}.jsonl.gz").write_bytes(gzip.compress(b"\n".join(map(orjson.dumps, records))))
    result = CliRunner().invoke(diamonds.main, [str(tmp_path)], catch_exceptions=False)
    rows = [line.split(" | ") for line in result.output.splitlines() if line.startswith("| ")]
    assert len(rows) == 2 * 8
    assert {row[5] for row in rows if row[0] in ("| default", "| untrained")} == {"100.0"}  # lenient recall
