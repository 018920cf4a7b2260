"""Raw posts for the teacher to label, and its places as records for the CRF."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from recipes.space.lessons import TAGS
from recipes.space.mixture import LOWER_CASED, recased
from recipes.teacher.raw import raw_posts
from recipes.teacher.silver import silver, with_marginals
from stfilters.records import Record, Span
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import TagSet

PLACE_TAGS, PERSON_TAGS = slice(1, 5), slice(5, 7)
# All are set by judgement. How many posts of each source the teacher labels: half an hour's work for a core.
RAW = {
    "en": {"en.tweets": 36_000, "en.news": 6_000},
    "de": {"de.tweets": 11_000, "de.news": 21_000},
    "bg": {"bg.tweets": 3_000, "bg.news": 2_500, "bg.parseme": 1_500, "bg.wiki": 3_000},
}
LONGEST = 36  # tokens
DOUBT = 0.05  # the least marginal against a token's likeliest label
# How many parts one word may give, from tweets and from each other kind of text.
MOST = {"tweets": 30, "": 8}
WHOLE = {"en": 0.02, "de": 0.02, "bg": 0.7}  # The Bulgarian gold has few topics, and so few other names.

_TAG_SET = TagSet(TAGS[: PLACE_TAGS.stop])


def doubtful_posts(corpora: Path, lang: str, first_pass: Tagger) -> Iterator[Record]:
    """The teacher is slow, so it gets only posts on which a CRF trained on gold alone is not sure."""
    for source, wanted in RAW[lang].items():
        short = (post for post in raw_posts(corpora, source) if len(post["tokens"]) <= LONGEST)
        marked = with_marginals(short, first_pass)
        yield from islice((post for post, marginals in marked if marginals.max(axis=1).min() < 1 - DOUBT), wanted)


def taught(lang: str, posts: Iterable[Record], first_pass: Tagger) -> list[Record]:
    posts = list(posts)
    people = _mostly_people(posts)
    pairs = zip(posts, first_pass.spans(posts), strict=True)
    sound = [post for post, spans in pairs if _is_sound(post, spans, people)]
    records = silver(sound, first_pass, PLACE_TAGS, places, MOST, WHOLE[lang])
    return [*records, *recased(records, str.lower, LOWER_CASED, random.Random(0))]


def _mostly_people(posts: Iterable[Record]) -> set[str]:
    """The words that the teacher takes for people's names more often than for places."""
    lead: Counter[str] = Counter()
    for post in posts:
        person, place = (post["percent"][:, tags].sum(axis=1, dtype=int) for tags in (PERSON_TAGS, PLACE_TAGS))
        for token, points in zip(post["tokens"], (person - place).tolist(), strict=True):
            lead[token] += points
    return {token for token, points in lead.items() if points > 0}


def _is_sound(post: Record, first_spans: list[Span], people: set[str]) -> bool:
    """False where the teacher is often wrong: on surnames, on names that are cut off, and on facilities.

    It breaks a facility's name in two, or marks only the town in it. The first CRF is better at those.
    """
    text, spans = post["text"], places(post)
    facilities = _facilities(spans)
    return (
        _facilities(first_spans) <= facilities
        and not any(text[span["start"] : span["end"]] in people or text.startswith("…", span["end"]) for span in spans)
        and not any(a["end"] + 1 == b["start"] and facilities and text[a["end"]] == " " for a, b in pairwise(spans))
    )


def _facilities(spans: Iterable[Span]) -> set[tuple[int, int]]:
    return {(span["start"], span["end"]) for span in spans if span["label"] == "SPATIAL_ENTITY"}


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
