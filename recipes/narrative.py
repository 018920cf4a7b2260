"""Train the ranker of a narrative's years: python -m recipes.narrative CORPORA

It prints how often the year is right on documents that are held out in turn, and how often that of the rule alone is.
"""

from pathlib import Path

import click

from recipes.corpora import corpora_argument, read
from recipes.logistic import fit
from stfilters import packs
from stfilters.records import Record
from stfilters.temporal.context import read_timexes
from stfilters.temporal.placing.narrative import Choice, best, choices, save
from stfilters.text.stage import Tokenizer

GOLD = ("time/wikiwars", "time/wikiwars-de")
PENALTIES = {"c2": 3.0, "max_iterations": 100}
FOLDS = 4

Example = tuple[Choice, int]  # and the right year


def examples(document: Record) -> list[Example]:
    spans = [span for span in document["spans"] if span["label"] == "TIMEX"]
    years = {at: (span.get("value") or "")[:4] for span in spans for at in range(span["start"], span["end"])}
    [record] = Tokenizer()([{"text": document["text"], "lang": document["lang"]}])
    timexes = read_timexes(record, spans, False)
    found = choices(timexes, (None,) * len(timexes), record["text"])
    return [(choice, int(years[timex.start])) for timex, choice in found if years[timex.start].isdecimal()]


def build(documents: list[list[Example]]) -> dict[str, float]:
    rows = [
        ({"bias": 1.0, **features}, year == right)
        for document in documents
        for choice, right in document
        for year, features in choice.items()
    ]
    return {name: round(weight, 3) for name, weight in sorted(fit(rows, PENALTIES).items())} if rows else {}


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    documents = [examples(document) for name in GOLD for document in read(corpora, name, "train")]
    by_rule = by_ranker = 0
    for fold in range(FOLDS):
        weights = build([document for at, document in enumerate(documents) if at % FOLDS != fold])
        for document in documents[fold::FOLDS]:
            by_rule += sum(next(iter(choice)) == right for choice, right in document)
            by_ranker += sum(best(choice, weights) == right for choice, right in document)
    click.echo(f"of {sum(map(len, documents))} years, the rule has {by_rule} right, and the ranker {by_ranker}")
    save(build(documents), packs.MODELS / "narrative.stf")


if __name__ == "__main__":
    main()
