"""The gold corpora, brought to one convention: that of docs/records.md."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from recipes.corpora import fingerprint, held_out, read, tokenised
from recipes.space.words import names_a_facility
from stfilters.records import Record, Span


class Corpus(NamedTuple):
    name: str
    tells_facilities_apart: bool = False
    # Whether it leaves nationality adjectives and the like unlabelled, as we do.
    strict: bool = False
    # Whether its `other_spans` hold every person and organisation, in labels that the teacher knows.
    labels_all_names: bool = False
    omits_head_words: bool = False


CORPORA = {
    "en": [
        Corpus("space/wnut16", tells_facilities_apart=True, strict=True, labels_all_names=True),
        Corpus("space/idrisi-re", tells_facilities_apart=True, strict=True),
        Corpus("space/btc", labels_all_names=True),
        Corpus("ground/geocorpora"),
    ],
    "de": [
        Corpus("space/germeval14", strict=True, labels_all_names=True),
        Corpus("space/mobie-tweets"),
        Corpus("space/mobie-rss"),
        Corpus("space/smartdata"),
    ],
    "bg": [
        Corpus("space/slavicner-bg", omits_head_words=True, strict=True, labels_all_names=True),
        Corpus("space/bg-ner", omits_head_words=True, strict=True),
    ],
}
TRAIN_LINE = "location-route"

# The spaces that a corpus's tokeniser put into "#tag", "@user" and "Unna-Ost".
_LOOSE_SIGN = re.compile(r"(?<!\S)[#@]( )(?=\w)")
_LOOSE_HYPHEN = re.compile(r"(?<=\w)( )-( )(?=\w)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}[.!?])\s+|\n\s*")


def training_gold(corpora: Path, lang: str) -> dict[str, list[Record]]:
    """Each corpus's train split, tokenised, less repeats and any text that is a dev or test record's.

    A span has `unsure` set where its label is our guess, because its corpus calls a facility a location.
    """
    seen = held_out(corpora, "space", "ground")
    gold: dict[str, list[Record]] = {}
    for corpus in CORPORA[lang]:
        gold[corpus.name] = []
        for whole in read(corpora, corpus.name, "train"):
            for record in _sentences(whole) if corpus.name == "space/smartdata" else [whole]:
                if (key := fingerprint(record["text"])) not in seen:
                    seen.add(key)
                    record["labels_all_names"] = corpus.labels_all_names
                    gold[corpus.name].append(tokenised(_detokenised(record, corpus)))
    not_places = never_labelled([record for c in CORPORA[lang] if c.strict for record in gold[c.name]])
    for corpus in CORPORA[lang]:
        for record in gold[corpus.name]:
            spans = (span for span in record["spans"] if not _in_handle(span, record["text"]))
            record["spans"] = [span for span in spans if is_place(span, () if corpus.strict else not_places)]
            if not corpus.tells_facilities_apart:
                for span in record["spans"]:
                    if corpus.omits_head_words:
                        _take_head_word(span, record["text"], lang)
                    _choose_label(span, lang)
    return gold


def _sentences(document: Record) -> list[Record]:
    text = document["text"]
    cuts = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [
        document
        | {
            "text": text[start:end],
            "spans": [
                span | {"start": span["start"] - start, "end": span["end"] - start}
                for span in document["spans"]
                if start <= span["start"] and span["end"] <= end
            ],
        }
        for start, end in pairwise(cuts)
    ]


def _detokenised(record: Record, corpus: Corpus) -> Record:
    text, spans = record["text"], record["spans"]
    gaps = [match.start(1) for match in _LOOSE_SIGN.finditer(text)] if corpus.name == "space/btc" else []
    if "mobie" in corpus.name:
        edges = {span[side] for span in spans for side in ("start", "end")}
        hyphens = [match for match in _LOOSE_HYPHEN.finditer(text) if edges.isdisjoint(match.span())]
        gaps = [match.start(side) for match in hyphens for side in (1, 2)]
    if gaps:
        record["text"] = text = "".join(letter for at, letter in enumerate(text) if at not in gaps)
        for span in spans:
            span["start"], span["end"] = (at - bisect_left(gaps, at) for at in (span["start"], span["end"]))
            span["text"] = text[span["start"] : span["end"]]
    return record


def never_labelled(records: list[Record]) -> set[str]:
    """Words that these records use, but hardly ever as a place: "Russian", "Kölner"."""
    used = Counter(token.lower() for record in records for token in record["tokens"])
    labelled = Counter(word for r in records for span in r["spans"] for word in span["text"].lower().split())
    return {word for word, count in used.items() if count >= 3 and labelled[word] < 0.15 * count}


def _in_handle(span: Span, text: str) -> bool:
    return "@" in text[max(span["start"] - 1, 0) : span["start"] + 1]


def is_place(span: Span, not_places: Container[str]) -> bool:
    """False for train lines, directions ("stadteinwärts"), and the words that `never_labelled` found."""
    if not (name := span["text"].strip("# ")):
        return False
    if span.get("source_label") == TRAIN_LINE or (span.get("source_label") == "location" and name[0].islower()):
        return False
    return span["label"] == "SPATIAL_ENTITY" or name.lower() not in not_places


def _take_head_word(span: Span, text: str, lang: str) -> None:
    """Of "летище София", a corpus may mark only the town."""
    head = text[: span["start"]].removesuffix(" ").rpartition(" ")[2]
    if head.islower() and text[span["start"] - 1] == " " and names_a_facility(head, lang):
        span["start"] -= len(head) + 1
        span["text"] = text[span["start"] : span["end"]]


def _choose_label(span: Span, lang: str) -> None:
    """Tell a facility from a location by its head word. A town named as a train stop is still a town."""
    built = names_a_facility(span["text"], lang)
    source = span.get("source_label")
    if source == "location-stop":
        span["label"], span["unsure"] = "SPATIAL_ENTITY" if built else "LOCATION", True
    elif source in {None, "LOC", "location"}:
        span["label"], span["unsure"] = "SPATIAL_ENTITY" if built else "LOCATION", built or " " in span["text"]
