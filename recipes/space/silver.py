"""Raw posts for the teacher to label, and its places as records for the CRF."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from recipes.space.lessons import TAGS
from recipes.space.mixture import LOWER_CASED, recased
from recipes.teacher.raw import raw_posts
from recipes.teacher.silver import silver, with_marginals
from stfilters.records import Record, Span
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import TagSet

PLACE_TAGS = slice(1, 5)
# All are set by judgement. How many posts of each source the teacher labels: about an hour's work for two cores.
RAW = {
    "en": {"en.tweets": 90_000, "en.news": 30_000},
    "de": {"de.tweets": 35_000, "de.news": 60_000},
    "bg": {"bg.tweets": 5_000, "bg.news": 5_000, "bg.parseme": 4_000, "bg.wiki": 8_000},
}
LONGEST = 36  # tokens
DOUBT = 0.05  # the least marginal against a token's likeliest label
# How many parts one word may give, from tweets and from each other kind of text.
MOST = {"tweets": 30, "": 8}
WHOLE = 0.02

_TAG_SET = TagSet(TAGS[: PLACE_TAGS.stop])


def doubtful_posts(corpora: Path, lang: str, first_pass: Tagger) -> Iterator[Record]:
    """The teacher is slow, so it gets only posts on which a CRF trained on gold alone is not sure."""
    for source, wanted in RAW[lang].items():
        short = (post for post in raw_posts(corpora, source) if len(post["tokens"]) <= LONGEST)
        marked = with_marginals(short, first_pass)
        yield from islice((post for post, marginals in marked if marginals.max(axis=1).min() < 1 - DOUBT), wanted)


def taught(lang: str, posts: Iterable[Record], first_pass: Tagger) -> list[Record]:
    records = silver(posts, first_pass, PLACE_TAGS, places, MOST, WHOLE)
    return [*records, *recased(records, str.lower, LOWER_CASED, random.Random(0))]


def places(post: Record) -> list[Span]:
    """The extents are found first, and then each gets one label."""
    percent = post["percent"][:, PLACE_TAGS].reshape(-1, 2, 2).astype(int)  # [tokens, labels, B and I]
    opening, going_on = percent.sum(axis=1).T
    firsts, lasts, _ = _TAG_SET.runs(np.pad(np.where(opening + going_on > 50, 2 - (opening > going_on), 0), 1))
    spans = []
    for first, last in zip((firsts - 1).tolist(), (lasts - 1).tolist(), strict=True):
        location, facility = percent[first : last + 1].sum(axis=(0, 2))
        start, end = post["offsets"][first], post["offsets"][last] + len(post["tokens"][last])
        spans.append({"start": start, "end": end, "label": "SPATIAL_ENTITY" if facility > location else "LOCATION"})
    return spans
