"""The gold corpora, brought to one convention: that of docs/guidelines.md."""

import re
from pathlib import Path

from recipes.corpora import fingerprint, held_out, read
from recipes.space.words import head_words
from stfilters.records import Record, Span
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.forms import fold, normal
from stfilters.text.tokens import tokenize

# Corpus -> how many times it is trained on.
CORPORA = {
    "en": {"space/wnut16": 2, "space/btc": 1, "space/idrisi-re": 1, "ground/geocorpora": 1},
}
TELL_FACILITIES_APART = {"space/wnut16", "space/idrisi-re"}
FACILITY_KINDS = {"street", "transport", "venue", "business", "building", "grounds"}

_LOOSE_SIGN = re.compile(r"(?<!\S)([#@]) (?=\w)")


def tokenised(record: Record) -> Record:
    record["tokens"], record["offsets"] = tokenize(record["text"], record["lang"])
    return record


def training_gold(corpora: Path, lang: str, lexicon: Lexicon) -> dict[str, list[Record]]:
    """Each corpus's train split, less any text that is in a dev or test split."""
    unseen = held_out(corpora, "space") | held_out(corpora, "ground")
    heads = head_words(lang)
    gold = {}
    for name in CORPORA[lang]:
        records = [record for record in read(corpora, name, "train") if fingerprint(record["text"]) not in unseen]
        for record in records:
            if name == "space/btc":
                _rejoin_signs(record)
            record["spans"] = [span for span in record["spans"] if _is_place(span, record, lexicon)]
            if name not in TELL_FACILITIES_APART:
                for span in record["spans"]:
                    if heads.get(span["text"].lower().split()[-1]) in FACILITY_KINDS and " " in span["text"]:
                        span["label"] = "SPATIAL_ENTITY"
        gold[name] = list(map(tokenised, records))
    return gold


def _rejoin_signs(record: Record) -> None:
    """Undo a tokeniser's "# tag" and "@ user"."""
    gaps = [match.end(1) for match in _LOOSE_SIGN.finditer(record["text"])]
    record["text"] = text = _LOOSE_SIGN.sub(r"\1", record["text"])
    for span in record["spans"]:
        span["start"], span["end"] = (at - sum(gap < at for gap in gaps) for at in (span["start"], span["end"]))
        span["text"] = text[span["start"] : span["end"]]


def _is_place(span: Span, record: Record, lexicon: Lexicon) -> bool:
    """Handles and nationality adjectives are not."""
    if "@" in record["text"][max(span["start"] - 1, 0) : span["start"] + 1] or not span["text"].strip("# "):
        return False
    return lexicon.phrases["places"].get([fold(normal(word)) for word in span["text"].split()]) != "demonym"
