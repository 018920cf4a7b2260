"""What the teacher of places and the student of --careful learn from."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from recipes.space.mixture import mixture, recased
from stfilters.records import Record
from stfilters.tagging.tags import OUTSIDE, encode

# People and organisations are learnt too, where a corpus has them: knowing a team helps to know a town.
LABELS = ["LOCATION", "SPATIAL_ENTITY", "PERSON", "OTHER"]
TAGS = [OUTSIDE, *(f"{part}-{label}" for label in LABELS for part in "BI")]
IN_CAPITALS = 0.015
# To save time, a pass has only these shares of the records: of each language, and of those that surely name nothing.
SHARE = {"en": 1, "de": 1, "bg": 0.7}
WITHOUT_A_NAME = 0.25

Gold = Mapping[str, list[Record]]  # by corpus

_OTHER_NAMES = {"PER": "PERSON", "person": "PERSON"} | dict.fromkeys(
    ["ORG", "OTH", "EVT", "PRO", "company", "product", "musicartist", "sportsteam", "movie", "tvshow", "other"], "OTHER"
)


def lessons(gold: Mapping[str, Gold], names: Mapping[str, Sequence[str]], seeds: Iterable[int]) -> Iterator[Record]:
    """A fresh mixture of each language for each seed. Bit n of a token's `allowed` is set if `TAGS[n]` is right."""
    for seed, lang in product(seeds, gold):
        rng, records = random.Random(seed), mixture(lang, gold[lang], names[lang], seed)
        for record in (*records, *recased(records, str.upper, IN_CAPITALS, rng)):
            allowed = allowed_tags(record)
            if rng.random() < SHARE[lang] * (WITHOUT_A_NAME if set(allowed) == {1} else 1):
                yield record | {"allowed": allowed}


def allowed_tags(record: Record) -> list[int]:
    """An `unsure` span may be either kind of place; what is no place may be any name that is not labelled."""
    others = [
        span | {"label": _OTHER_NAMES[span["label"]]}
        for span in record.get("other_spans", ())
        if span["label"] in _OTHER_NAMES
    ]
    unsure = [span for span in record["spans"] if span.get("unsure")]
    allowed = []
    for place, either, other in zip(
        *(encode(record, spans, mark_ends=False) for spans in (record["spans"], unsure, others)), strict=True
    ):
        if either != OUTSIDE:
            tags = [f"{either[0]}-{label}" for label in LABELS[:2]]
        elif place != OUTSIDE or record.get("labels_all_names"):
            tags = [other if place == OUTSIDE else place]
        else:
            tags = [OUTSIDE, *TAGS[5:]]
        allowed.append(sum(1 << TAGS.index(tag) for tag in tags))
    return allowed
