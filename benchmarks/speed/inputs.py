"""The posts that are timed. No input made of raw text holds a post twice, which would flatter the caches."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta, timezone
from itertools import chain, cycle, islice
from pathlib import Path

import orjson

from recipes.corpora import raw_lines, read
from recipes.projected.parallel import parallel_text
from stfilters.records import Record

# The languages are compared on as many words each, since a cache pays more the longer it runs.
SAMPLE_WORDS = 400_000
_BEGINNING = datetime(2015, 5, 13, tzinfo=timezone.utc)
# There are too few Bulgarian tweets, so other text follows them.
_BULGARIAN = "bg.tweets bg.news bg.wiki"
_TWEETS = {"en": "en.tweets", "de": "de.tweets", "bg": _BULGARIAN}
# Posts in every 20, chosen so that each source lasts for a million.
_MILLION = {"en.tweets": 6, "en.news": 7, "de.tweets": 1, "de.news": 5, _BULGARIAN: 1}


def _posts(corpora: Path, shares: dict[str, int]) -> Iterator[Record]:
    """Flat records, a second apart, taken from the sources in turn until one runs out."""
    sources = {names: chain(*(raw_lines(corpora, name) for name in names.split())) for names in shares}
    seen: set[str] = set()
    for names in cycle([names for names, share in shares.items() for _ in range(share)]):
        if (text := next((text for text in sources[names] if text not in seen), None)) is None:
            return
        seen.add(text)
        moment = _BEGINNING + timedelta(seconds=len(seen))
        yield {"id": str(len(seen)), "lang": names[:2], "created_at": f"{moment:%Y-%m-%dT%H:%M:%SZ}", "text": text}


def _sample(corpora: Path, *languages: str) -> Iterator[Record]:
    words = 0
    for post in _posts(corpora, {_TWEETS[lang]: 1 for lang in languages}):
        if (words := words + len(post["text"].split())) > SAMPLE_WORDS:
            return
        yield post


def _without_lang(posts: Iterable[Record]) -> Iterator[Record]:
    return ({name: value for name, value in post.items() if name != "lang"} for post in posts)


def _as_v1_tweet(post: Record) -> Record:
    """The post in an invented tweet of Twitter's API v1.1, with the fields of a real one: about 2 kB."""
    number, words = int(post["id"]), post["text"].split()
    created = f"{_BEGINNING + timedelta(seconds=number):%a %b %d %H:%M:%S +0000 %Y}"
    pictures = ("image_url", "image_url_https", "background_image_url", "background_image_url_https", "banner_url")
    colours = ("background", "link", "sidebar_border", "sidebar_fill", "text")
    user = {
        **{"id": number, "id_str": str(number), "name": f"User {number}", "screen_name": f"user{number}"},
        **{"description": post["text"], "created_at": created, "lang": post["lang"]},
        **{"location": ("", "Leeds, UK", "Austin, TX", f"room {number}")[number % 4]},
        **{"time_zone": "London", "utc_offset": 3600},
        **{f"{what}_count": number for what in ("followers", "friends", "listed", "favourites", "statuses")},
        **{f"profile_{what}": f"https://example.org/profile_images/{number:018}/{what}.jpg" for what in pictures},
        **{f"profile_{what}_color": "C0DEED" for what in colours},
        **dict.fromkeys(("protected", "verified", "geo_enabled", "contributors_enabled", "is_translator"), False),
        **dict.fromkeys(("profile_background_tile", "profile_use_background_image", "default_profile"), True),
        **dict.fromkeys(("url", "following", "follow_request_sent", "notifications")),
    }
    entities = {
        kind: [{"text": word, "indices": [0, len(word)]} for word in words if word.startswith(sign)]
        for kind, sign in (("hashtags", "#"), ("user_mentions", "@"), ("urls", "http"), ("symbols", "$"))
    }
    replied = ("status_id", "status_id_str", "user_id", "user_id_str", "screen_name")
    return {
        **post,
        **{"id": 598 * 10**15 + number, "id_str": str(598 * 10**15 + number), "created_at": created},
        **{"source": '<a href="https://example.org/download" rel="nofollow">A client for phones</a>'},
        **{"user": user, "entities": entities, "retweet_count": 0, "favorite_count": 0, "filter_level": "low"},
        **{f"in_reply_to_{what}": None for what in replied},
        **dict.fromkeys(("geo", "coordinates", "place", "contributors")),
        **dict.fromkeys(("truncated", "favorited", "retweeted", "possibly_sensitive"), False),
    }


def _crisis_stream(corpora: Path) -> Iterator[Record]:
    """100,000 tweets as they were collected: dense in places and times, and with their retweets."""
    for split in ("train", "dev", "test"):
        yield from read(corpora, "events/crisis-stream", split)


INPUTS: dict[str, Callable[[Path], Iterable[Record]]] = {
    # Invented, so that it has an event, a place and a time, and every model is opened.
    "one": lambda _: [{"lang": "en", "created_at": "2015-05-13T14:30:00Z", "text": "Quake hit Sheffield yesterday"}],
    "tweets": lambda corpora: islice(_posts(corpora, {"en.tweets": 1}), 100_000),
    "crisis": _crisis_stream,
    "pairs": lambda corpora: parallel_text(corpora, "bg"),
    "en": lambda corpora: _sample(corpora, "en"),
    "de": lambda corpora: _sample(corpora, "de"),
    "bg": lambda corpora: _sample(corpora, "bg"),
    "mixed": lambda corpora: _sample(corpora, *_TWEETS),
    "en-no-lang": lambda corpora: _without_lang(_sample(corpora, "en")),
    "mixed-no-lang": lambda corpora: _without_lang(_sample(corpora, *_TWEETS)),
    "en-v1": lambda corpora: map(_as_v1_tweet, _sample(corpora, "en")),
    "tenth": lambda corpora: islice(_posts(corpora, _MILLION), 100_000),
    "million": lambda corpora: islice(_posts(corpora, _MILLION), 1_000_000),
}


def write(name: str, corpora: Path, limit: int | None, path: Path) -> None:
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        file.writelines(orjson.dumps(post) + b"\n" for post in islice(INPUTS[name](corpora), limit))
    unfinished.replace(path)
