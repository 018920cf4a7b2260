"""Trains the English EVENT tagger: python -m recipes.event_words CORPORA"""

import sys
from pathlib import Path

from recipes.corpora import fingerprint, held_out, read
from stfilters import packs
from stfilters.records import Record, Span
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.training import Settings, train
from stfilters.temporal.event_classes import word_classes
from stfilters.text.stage import Tokenizer
from stfilters.text.word_table import WordTable

SETTINGS = Settings(c1=0.05, c2=0.5, bigrams=())
# So little training text leaves the model shy of words it has not seen. Chosen on the ECB+ dev split.
EAGERNESS = 0.7


def _head(span: Span) -> Span:
    first = span["text"].split()[0]
    return {"start": span["start"], "end": span["start"] + len(first), "label": "EVENT"}


def training_records(corpora: Path) -> list[Record]:
    seen = held_out(corpora, "time")
    records = []
    for name in ("time/ecbplus", "time/eventstoryline"):
        for record in read(corpora, name, "train"):
            if (key := fingerprint(record["text"])) not in seen:
                seen.add(key)
                events = [s for s in record["spans"] if s["label"] == "EVENT" and s["class"] != "STATE"]
                records.append({"text": record["text"], "lang": "en", "spans": list(map(_head, events))})
    return Tokenizer()(records)


def build(corpora: Path) -> Model:
    listed = {word: f"event {name}" for word, name in word_classes("en").items()}
    model = train(training_records(corpora), Lexicon.for_language("en", {"event": WordTable.build(listed)}), SETTINGS)
    model.bias[model.tags.index("O")] -= EAGERNESS
    return model


if __name__ == "__main__":
    build(Path(sys.argv[1])).save(packs.MODELS / "en" / "event.stf")
