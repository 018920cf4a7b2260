"""Training records in German or Bulgarian whose spans were projected from English. They are model-labelled."""

from collections.abc import Collection
from pathlib import Path

from recipes.corpora import fingerprint, held_out, parallel_text
from recipes.projected.translated_gold import WORK, translated_gold
from stfilters.errors import BadRecord
from stfilters.pipeline import Pipeline
from stfilters.projection.stage import Projector
from stfilters.records import TAGGER_LABELS, Record
from stfilters.text.stage import Tokenizer

LEAST_CONFIDENCE = 0.6
LONGEST_TEXT = 400


def projected(corpora: Path, lang: str, labels: Collection[str], work: Path = WORK) -> list[Record]:
    """From the translated gold that marks these labels, and from our English taggers' output on the parallel text.

    The records are tokenised, and hold no dev or test text.
    """
    gold = [r for r in translated_gold(corpora, lang, work) if set(labels) <= set(r["labelled"])]
    text = [record for record in parallel_text(corpora, lang) if len(record["text"]) <= LONGEST_TEXT]
    taggers = [tagger for tagger, own in TAGGER_LABELS.items() if not own.isdisjoint(labels)]
    tagged = Pipeline(needs=taggers).run(text)
    seen = held_out(corpora, "space", "ground", "time")
    english = [
        record | {"spans": [span for span in record["spans"] if span["label"] in labels]}
        for record in (*gold, *tagged)
        if not isinstance(record, BadRecord) and fingerprint(record["translation"]) not in seen
    ]
    return Tokenizer()(Projector(lang)(english))


def is_sound(record: Record) -> bool:
    """Whether every span arrived, and surely. A lost span would teach that its words are outside any span."""
    return not record["dropped_spans"] and all(span["confidence"] >= LEAST_CONFIDENCE for span in record["spans"])
