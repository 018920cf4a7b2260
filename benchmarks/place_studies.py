"""Studies that train small place taggers on gold alone: python -m benchmarks.place_studies STUDY CORPORA ..."""

import random
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.accuracy.space import merged_f1
from recipes.corpora import corpora_argument, read, tokenised
from recipes.space.gold import training_gold
from stfilters import packs
from stfilters.clusters.paths import open_clusters
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.training import TrainingSettings, train

QUICK = TrainingSettings("pa", iterations=6, bigrams=("shape",))
# Language -> the corpora to learn from, and the dev splits to measure on.
CLUSTER_TASKS = {
    "en": (["space/wnut16", "space/btc"], ["space/wnut16", "space/wnut17", "space/idrisi-re"]),
    "de": (["space/germeval14", "space/mobie-tweets"], ["space/germeval14", "space/mobie-tweets"]),
    "bg": (["space/slavicner-bg"], ["space/slavicner-bg"]),
}
RECORDS_A_STUDY = 5_000


def f1(model: Model, gold: list[Record]) -> float:
    found = Tagger(model).tag([tokenised(record) for record in gold])
    return merged_f1(gold, [record | {"spans": spans} for record, spans in zip(gold, found, strict=True)])


def sample(records: Sequence[Record]) -> list[Record]:
    return random.Random(0).sample(records, min(len(records), RECORDS_A_STUDY))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@corpora_argument
@click.argument("lang", type=click.Choice(list(CLUSTER_TASKS)))
@click.argument("paths", nargs=-1, type=Path)
def clusters(corpora: Path, lang: str, paths: tuple[Path, ...]) -> None:
    """Dev F1 with no clusters, then with each of the PATHS files. There is no gazetteer to cover for them."""
    learn_from, measure_on = CLUSTER_TASKS[lang]
    gold = training_gold(corpora, lang)
    records = sample([record for name in learn_from for record in gold[name]])
    devs = {name: read(corpora, name, "dev") for name in measure_on}
    for path in (None, *paths):
        model = train(records, Lexicon(open_clusters(path) if path else None), QUICK)
        figures = "  ".join(f"{name} {f1(model, dev):.1f}" for name, dev in devs.items())
        click.echo(f"{path.name if path else 'none':<24}  {figures}")


@main.command()
@corpora_argument
def events(corpora: Path) -> None:
    """Test F1 on IDRISI's events when each is left out of training, a third of them at a time, and when none is."""
    lexicon = Model.load(packs.MODELS / "en" / "space.stf").lexicon
    gold = [record for records in training_gold(corpora, "en").values() for record in records]
    test = [tokenised(record) for record in read(corpora, "space/idrisi-re", "test")]
    names = sorted({record["event"] for record in test})
    found: dict[str, Record] = {}
    for left_out in (names[0::3], names[1::3], names[2::3]):
        tagger = Tagger(train(sample([r for r in gold if r.get("event") not in left_out]), lexicon, QUICK))
        posts = [record for record in test if record["event"] in left_out]
        found |= {post["id"]: post | {"spans": spans} for post, spans in zip(posts, tagger.tag(posts), strict=True)}
    click.echo(f"events left out  {merged_f1(test, list(found.values())):.1f}")
    click.echo(f"events seen      {f1(train(sample(gold), lexicon, QUICK), test):.1f}")


if __name__ == "__main__":
    main()
