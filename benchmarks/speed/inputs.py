"""The posts that are timed. Only the input with retweets holds a text twice, which flatters the caches.

They come from the corpus folder's raw text, except for the commands that need real events or translations.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta, timezone
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import orjson

import stfilters
from benchmarks.gazetteer_scale import geonames_rows
from benchmarks.speed.tweet_objects import as_v1_tweet, with_retweets
from recipes.corpora import parallel_text, raw_lines, read
from stfilters.records import Record

# There are too few Bulgarian tweets, so other text follows them. Even so there are only 62,000 posts.
_BULGARIAN = ("bg.tweets", "bg.news", "bg.wiki")
# A text takes posts in turn from its sources, and a source is one file or a few on end. Source -> posts at each turn.
_TEXTS = {
    "en": {("en.tweets",): 1},
    "de": {("de.tweets",): 1},
    "bg": {_BULGARIAN: 1},
    "mixed": {("en.tweets",): 1, ("de.tweets",): 1, _BULGARIAN: 1},
    # In these shares, every source lasts for a million posts.
    "mixed with news": {("en.tweets",): 6, ("en.news",): 7, ("de.tweets",): 1, ("de.news",): 5, _BULGARIAN: 1},
}
# Invented, so that each has an event, a place and a time, and every model of its language is opened.
_ONE_POST = {
    "en": "Quake hit Sheffield yesterday",
    "de": "Gestern erschütterte ein Erdbeben Köln",
    "bg": "Вчера земетресение разлюля Перник",
}
# The languages are compared on as many words each, since a cache pays more the longer it runs.
_SAMPLE_WORDS = 400_000
_POST_COUNTS = {"100k": 100_000, "million": 1_000_000}
# Size -> the texts that are timed at it.
_SIZES = {
    "one": list(_ONE_POST),
    "sample": ["en", "de", "bg", "mixed"],
    "100k": list(_TEXTS),
    "million": ["mixed with news"],
}
_BEGINNING = datetime(2015, 5, 13, 14, 30, tzinfo=timezone.utc)


def _without_lang(post: Record) -> Record:
    return {name: value for name, value in post.items() if name != "lang"}


_FORMS: dict[str, Callable[[Record], Record]] = {
    "slim": dict,
    "slim no-lang": _without_lang,
    "v1.1": as_v1_tweet,
    "v1.1 no-lang": lambda post: _without_lang(as_v1_tweet(post)),
}


class Posts(NamedTuple):
    """One input in the grid of sizes, texts and forms."""

    size: str
    text: str
    form: str = "slim"

    def __str__(self) -> str:
        return f"{self.size}: {self.text}, {self.form}"

    def records(self, corpora: Path) -> Iterator[Record]:
        if self.size == "one":
            texts = [(self.text, _ONE_POST[self.text])]
        elif self.size == "sample":
            texts = _first_words(_raw_texts(corpora, self.text), _SAMPLE_WORDS)
        else:
            texts = islice(_raw_texts(corpora, self.text), _POST_COUNTS[self.size])
        for number, (lang, text) in enumerate(texts, 1):
            created = f"{_BEGINNING + timedelta(seconds=number):%Y-%m-%dT%H:%M:%SZ}"
            yield _FORMS[self.form]({"id": str(number), "lang": lang, "created_at": created, "text": text})


GRID = [Posts(size, text, form) for size, texts in _SIZES.items() for text in texts for form in _FORMS]


def _raw_texts(corpora: Path, name: str) -> Iterator[tuple[str, str]]:
    """Each post's language and text, until a source runs out."""
    shares = _TEXTS[name]
    lines = {source: chain.from_iterable(map(partial(raw_lines, corpora), source)) for source in shares}
    seen: set[str] = set()
    for source in cycle([source for source, share in shares.items() for _ in range(share)]):
        text = next((text for text in lines[source] if text not in seen), None)
        if text is None:
            return
        seen.add(text)
        yield source[0].partition(".")[0], text


def _first_words(texts: Iterable[tuple[str, str]], words: int) -> Iterator[tuple[str, str]]:
    for lang, text in texts:
        words -= len(text.split())
        if words < 0:
            return
        yield lang, text


def _distinct(records: Iterable[Record]) -> Iterable[Record]:
    return {record["text"]: record for record in records}.values()


def _crisis_stream(corpora: Path) -> Iterable[Record]:
    splits = (read(corpora, "events/crisis-stream", split) for split in ("train", "dev", "test"))
    return _distinct(post | {"event_id": None} for post in chain.from_iterable(splits))  # as in a raw dump


def _tagged_tweets(corpora: Path) -> Iterator[Record]:
    return stfilters.annotate_stream(islice(Posts("100k", "en").records(corpora), 5_000), steps=["tag-space"])


# An input gives records, or lines that are not JSON.
INPUTS: dict[str, Callable[[Path], Iterable[Record | str]]] = {
    **{str(posts): posts.records for posts in GRID},
    "tweets": Posts("100k", "en").records,
    "tweets and retweets": lambda corpora: with_retweets(map(as_v1_tweet, Posts("100k", "en").records(corpora))),
    "tagged tweets": _tagged_tweets,
    "distinct crisis tweets": _crisis_stream,
    "earthquake posts": lambda corpora: _distinct(read(corpora, "events/earthquakes", "posts.train")),
    "sentence pairs": lambda corpora: _distinct(parallel_text(corpora, "bg")),
    "GeoNames rows": lambda _: geonames_rows(100_000),
}


def write(name: str, corpora: Path, limit: int | None, path: Path) -> None:
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        for entry in islice(INPUTS[name](corpora), limit):
            file.write(entry.encode() if isinstance(entry, str) else orjson.dumps(entry) + b"\n")
    unfinished.replace(path)
