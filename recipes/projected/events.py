"""Train the German or Bulgarian EVENT tagger: python -m recipes.projected.events CORPORA LANG

A single projected label is noisy, but a word's record over the whole text is not (Täckström et al. 2013). So a word's
share of event labels decides which labels stand, and fills in where the English tagger or the aligner missed one.
"""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import click

from recipes.corpora import PARALLEL_SPLITS, corpora_argument
from recipes.projected.records import projected
from recipes.projected.translated_gold import WORK
from stfilters import packs
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import OUTSIDE, encode
from stfilters.tagging.training import TrainingSettings, train
from stfilters.temporal.reading.vocabulary import spellings
from stfilters.temporal.stage import word_classes
from stfilters.text.forms import normal
from stfilters.text.word_table import WordTable

SETTINGS = TrainingSettings(iterations=50, c1=0.4, c2=1.0, bigrams=())
SURE = 0.65
# Added to the score of "no event": most false alarms are narrow decisions on unknown words.
CAUTION = 0.5
STEM = 6
MOST_RECORDS = 16_000
# Under the first share a word is never an event, and over the second always.
NEVER, ALWAYS = 0.25, 0.5
CORRECTIONS = Path(__file__).with_name("event_words.tsv")


def listed(kind: str) -> set[str]:
    rows = spellings(packs.read_table(CORRECTIONS, packs.Layout("a kind and its words")))
    return {word for name, words, _ in rows if name == kind for word in words}


def sure_english_events(records: list[Record]) -> list[Record]:
    """Away from the news that it learnt from, the English tagger marks too much."""
    found = Tagger(Model.load(packs.MODELS / "en" / "event.stf")).tag(records, confidence=True)
    never = listed("en never")
    return [
        record | {"spans": [s for s in spans if s["confidence"] >= SURE and s["text"].lower() not in never]}
        for record, spans in zip(records, found, strict=True)
    ]


def _is_word(token: str) -> bool:
    return token.replace("-", "").isalpha()


def _marked(record: Record) -> list[bool]:
    return [tag != OUTSIDE for tag in encode(record, record["spans"], mark_ends=False)]


def event_shares(records: list[Record], lang: str) -> Callable[[str], float]:
    """How often a word was labelled. A rare one leans on the words with its stem, and the lists overrule both."""
    seen: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    for record in records:
        for token, marked in zip(record["tokens"], _marked(record), strict=True):
            keys = (normal(token), f"{normal(token)[:STEM]}-")
            seen.update(keys)
            labelled.update(keys if marked else ())
    never, always = listed(f"{lang} never"), listed(f"{lang} always") | word_classes(lang).keys()
    endings = tuple(listed(f"{lang} never ending"))

    def share(token: str) -> float:
        word = normal(token)
        if word in always and word not in never:
            return 1
        if word in never or word.endswith(endings) or not _is_word(word):
            return 0
        stem = f"{word[:STEM]}-"
        prior = (labelled[stem] + 0.2) / (seen[stem] + 1)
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
    known = dict.fromkeys([*listed(f"{lang} always"), *word_classes(lang)], "event")
    known |= dict.fromkeys(listed(f"{lang} never"), "never")
    lexicon = Lexicon.for_language(lang, {"event": WordTable.build(known)})
    model = train(chosen, replace(lexicon, stem_length=STEM), SETTINGS)
    model.bias[model.tags.index(OUTSIDE)] += CAUTION
    return model


@click.command(help=__doc__)
@corpora_argument
@click.argument("lang", type=click.Choice(list(PARALLEL_SPLITS)))
@click.option("--work", type=Path, default=WORK, show_default=True, help="Where the translated gold is kept.")
def main(corpora: Path, lang: str, work: Path) -> None:
    build(projected(corpora, lang, ["EVENT"], work, sure_english_events), lang).save(packs.MODELS / lang / "event.stf")


if __name__ == "__main__":
    main()
