"""Train the German or Bulgarian EVENT tagger: python -m recipes.projected.events CORPORA LANG

A single projected label is noisy, but a word's record over the whole text is not (Täckström et al. 2013). So each word's
share of event labels decides which labels stand, and fills in where the English tagger or the aligner missed one.
"""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import click

from recipes.projected.parallel import SPLITS
from recipes.projected.records import projected
from recipes.projected.translated_gold import WORK
from stfilters import packs
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tags import OUTSIDE, encode
from stfilters.tagging.training import Settings, train
from stfilters.temporal.event_classes import word_classes
from stfilters.text.forms import normal
from stfilters.text.word_table import WordTable

SETTINGS = Settings(iterations=80, c1=0.4, c2=1.0, bigrams=())
STEM = 6
MOST_RECORDS = 24_000
# Under the first share a word is never an event, and over the second always.
NEVER, ALWAYS = 0.3, 0.55


def _is_word(token: str) -> bool:
    return token.replace("-", "").isalpha()


def _marked(record: Record) -> list[bool]:
    return [tag != OUTSIDE for tag in encode(record, record["spans"], mark_ends=False)]


def event_shares(records: list[Record], lang: str) -> Callable[[str], float]:
    """How often a word was labelled. A rare one leans on the words with its stem, and the pack's lists overrule both."""
    seen: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    for record in records:
        for token, marked in zip(record["tokens"], _marked(record), strict=True):
            keys = (normal(token), f"{normal(token)[:STEM]}-")
            seen.update(keys)
            labelled.update(keys if marked else ())
    never = {word for row in packs.rows(lang, "not_events.tsv") for word in row[-1].split()}

    def share(token: str) -> float:
        word = normal(token)
        if word in never or not _is_word(word):
            return 0
        stem = f"{word[:STEM]}-"
        prior = 1 if word in word_classes(lang) else (labelled[stem] + 0.2) / (seen[stem] + 1)
        return (labelled[word] + 2 * prior) / (seen[word] + 2)

    return share


def relabelled(record: Record, share: Callable[[str], float]) -> Record:
    """Each event becomes its head: the likeliest of its words, so not the auxiliary beside it."""
    tokens, offsets = record["tokens"], record["offsets"]
    shares = [*map(share, tokens)]
    heads = {at for at, value in enumerate(shares) if value >= ALWAYS}
    for span in record["spans"]:
        inside = [at for at, start in enumerate(offsets) if span["start"] - 1 <= start < span["end"]]
        if inside and shares[head := max(inside, key=shares.__getitem__)] >= NEVER:
            heads.add(head)
    spans = [{"start": offsets[at], "end": offsets[at] + len(tokens[at]), "label": "EVENT"} for at in sorted(heads)]
    return record | {"spans": spans}


def build(records: list[Record], lang: str) -> Model:
    share = cache(event_shares(records, lang))
    chosen = [relabelled(record, share) for record in random.Random(0).sample(records, min(len(records), MOST_RECORDS))]
    listed = {word: f"event {name}" for word, name in word_classes(lang).items()}
    lexicon = Lexicon.for_language(lang, {"event": WordTable.build(listed)})
    return train(chosen, replace(lexicon, stem_length=STEM), SETTINGS)


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("lang", type=click.Choice(list(SPLITS)))
@click.option("--work", type=Path, default=WORK, show_default=True, help="Where the translated gold is kept.")
def main(corpora: Path, lang: str, work: Path) -> None:
    build(projected(corpora, lang, ["EVENT"], work), lang).save(packs.MODELS / lang / "event.stf")


if __name__ == "__main__":
    main()
