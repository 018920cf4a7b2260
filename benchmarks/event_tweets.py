"""Raw tweets with model-labelled events. event_tweets.tsv holds the labels, and the corpus folder the texts."""

from itertools import islice
from pathlib import Path

from recipes.corpora import fingerprint, raw_lines
from recipes.credence.examples import key_of
from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.records import Record, Span

LABELS = Path(__file__).with_name("event_tweets.tsv")
_LAYOUT = packs.Layout("a language, a split, a key, events and states", 5, 5)
_DRAWN_FROM_EVERY = 5


def labelled_tweets(corpora: Path, labels: Path = LABELS) -> list[Record]:
    """Gold records with their `split`. A stative verb has the class STATE; other events have no class."""
    rows = packs.read_table(labels, _LAYOUT)
    texts = {
        (lang, key_of(line)): line
        for lang in {row[0] for row in rows}
        for line in islice(raw_lines(corpora, f"{lang}.tweets"), 0, None, _DRAWN_FROM_EVERY)
    }
    records = []
    for lang, split, key, events, states in rows:
        if (text := texts.get((lang, key))) is None:
            raise StfiltersError(f"{labels}: {lang}.tweets has no line {key}; use the corpus that was labelled")
        spans = _spans(text, events) + [span | {"class": "STATE"} for span in _spans(text, states)]
        records.append({"id": key, "lang": lang, "split": split, "text": text, "spans": spans})
    return records


def fingerprints(corpora: Path, labels: Path = LABELS) -> set[str]:
    """Those of the dev and test tweets, for a recipe to keep out of training."""
    return {fingerprint(tweet["text"]) for tweet in labelled_tweets(corpora, labels)}


def _spans(text: str, offsets: str) -> list[Span]:
    """`offsets` is like "0-5 6-9", or "-" for none."""
    extents = (map(int, extent.split("-")) for extent in offsets.split() if extent != "-")
    return [{"start": start, "end": end, "text": text[start:end], "label": "EVENT"} for start, end in extents]
