"""Raw text for the teacher to label, and its labels as training records. These are model-labelled, not gold."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from recipes.corpora import fingerprint, held_out, raw_lines
from recipes.space.gold import tokenised
from recipes.space.words import names_a_facility
from stfilters.records import Record
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import TagSet
from stfilters.text.forms import normal

# Raw text -> how many of its lines are looked at, and how many of those the teacher labels.
RAW = {
    "en": {"en.tweets": (220_000, 17_000), "en.news": (15_000, 1_000)},
    "de": {"de.news": (120_000, 13_000), "de.tweets": (25_000, 2_000)},
    "bg": {"bg.tweets": (20_000, 2_500), "bg.news": (30_000, 1_000), "bg.wiki": (30_000, 2_500)},
}
LONGEST = 36  # tokens
LINES_A_WORD = 3
LEAST_SURE = 0.55


def hard_lines(corpora: Path, lang: str, first_pass: Tagger) -> list[Record]:
    """The teacher is slow, so it gets the lines on which a CRF trained on gold alone is least sure."""
    unseen = held_out(corpora, "space", "ground")
    asked: Counter[str] = Counter()
    chosen: list[Record] = []
    for name, (looked_at, wanted) in RAW[lang].items():
        lines = (line for line in islice(raw_lines(corpora, name), looked_at) if fingerprint(line) not in unseen)
        records = [record for line in lines if len((record := _record(line, lang))["tokens"]) <= LONGEST]
        doubts = [
            _doubt(record, marginals) for record, marginals in zip(records, first_pass.marginals(records), strict=True)
        ]
        goal = len(chosen) + wanted
        for at in sorted(range(len(records)), key=lambda at: -doubts[at][0]):
            asked[word := doubts[at][1]] += 1
            if asked[word] <= LINES_A_WORD and len(chosen) < goal:
                chosen.append(records[at])
    random.Random(0).shuffle(chosen)
    return chosen


def _record(line: str, lang: str) -> Record:
    return tokenised({"lang": lang, "text": line})


def _doubt(record: Record, marginals: np.ndarray) -> tuple[float, str]:
    """How much there is to learn from the line, and its most doubtful word. Facilities are scarce, and count extra."""
    doubts = 1 - marginals.max(axis=1) + 0.5 * marginals[:, -1]
    at = int(doubts.argmax())
    built = names_a_facility(word := normal(record["tokens"][at]), record["lang"])
    return float(doubts[at]), " ".join(record["tokens"][max(at - 1, 0) : at + 1]) if built else word


def labelled(records: Sequence[Record], probabilities: Sequence[np.ndarray], tags: list[str]) -> Iterator[Record]:
    """The records with the teacher's places, less those that it wavers on. `tags[1:5]` are the places' tags."""
    tag_set = TagSet(tags[:5])
    for record, of_tags in zip(records, probabilities, strict=True):
        placed = of_tags[:, 1:5].sum(axis=1)
        if np.maximum(placed, 1 - placed).min() < LEAST_SURE:
            continue
        opens = of_tags[:, [1, 3]].sum(axis=1) > of_tags[:, [2, 4]].sum(axis=1)
        # Find the extents first, then give each one label.
        extents = tag_set.runs(np.pad(np.where(placed > 0.5, 2 - opens, 0), 1))
        spans, tokens, lang = [], record["tokens"], record["lang"]
        for first, last in zip((extents[0] - 1).tolist(), (extents[1] - 1).tolist(), strict=True):
            location, facility = of_tags[first : last + 1, 1:5].reshape(-1, 2, 2).sum(axis=(0, 2))
            start, end = record["offsets"][first], record["offsets"][last] + len(tokens[last])
            built = facility > location or names_a_facility(record["text"][start:end], lang)
            spans.append({"start": start, "end": end, "label": "SPATIAL_ENTITY" if built else "LOCATION"})
        # The Bulgarian gold marks only the name in "летище София", so the teacher does too; our guidelines do not.
        heads = (
            token
            for token, after, p in zip(tokens, tokens[1:], placed, strict=False)
            if p < 0.5 and not after.islower()
        )
        if not any(token.islower() and names_a_facility(token, lang) for token in heads):
            yield record | {"spans": spans}
