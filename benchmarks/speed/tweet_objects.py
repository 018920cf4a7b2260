"""A post inside an invented tweet of Twitter's API v1.1, with the fields of a real one: about 2 kB."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from random import Random

from stfilters.records import Record

_FIRST_ID = 598 * 10**15
_PICTURES = ("image_url", "image_url_https", "background_image_url", "background_image_url_https", "banner_url")
_COLOURS = ("background", "link", "sidebar_border", "sidebar_fill", "text")
_ENTITY_SIGNS = {"hashtags": "#", "user_mentions": "@", "urls": "http", "symbols": "$"}
_REPLY_FIELDS = ("status_id", "status_id_str", "user_id", "user_id_str", "screen_name")
_RETWEET_SHARE = 0.45
_RECENT_TWEETS = 2_000


def as_v1_tweet(post: Record) -> Record:
    number = int(post["id"])
    created = f"{datetime.strptime(post['created_at'], '%Y-%m-%dT%H:%M:%S%z'):%a %b %d %H:%M:%S %z %Y}"
    entities = {
        kind: [{"text": word, "indices": [0, len(word)]} for word in post["text"].split() if word.startswith(sign)]
        for kind, sign in _ENTITY_SIGNS.items()
    }
    return {
        **post,
        "id": _FIRST_ID + number,
        "id_str": str(_FIRST_ID + number),
        "created_at": created,
        "source": '<a href="https://example.org/download" rel="nofollow">A client for phones</a>',
        "user": _author(number, created, post["text"]),
        "entities": entities,
        "retweet_count": 0,
        "favorite_count": 0,
        "filter_level": "low",
        **{f"in_reply_to_{what}": None for what in _REPLY_FIELDS},
        **dict.fromkeys(("geo", "coordinates", "place", "contributors")),
        **dict.fromkeys(("truncated", "favorited", "retweeted", "possibly_sensitive"), False),
    }


def with_retweets(tweets: Iterable[Record]) -> Iterator[Record]:
    """As many tweets, some of them turned into a retweet of a recent one. A retweet holds its whole original."""
    random, recent = Random(1), deque[Record](maxlen=_RECENT_TWEETS)
    for tweet in tweets:
        if recent and random.random() < _RETWEET_SHARE:
            original = random.choice(recent)
            text = f"RT @{original['user']['screen_name']}: {original['text']}"[:140]
            yield tweet | {"text": text, "entities": original["entities"], "retweeted_status": original}
        else:
            recent.append(tweet)
            yield tweet


def _author(number: int, created: str, description: str) -> Record:
    return {
        "id": number,
        "id_str": str(number),
        "name": f"User {number}",
        "screen_name": f"user{number}",
        "description": description,
        "created_at": created,
        "lang": "en",  # that of the author's settings, which says nothing of the post
        "location": ("", "Leeds, UK", "Austin, TX", f"room {number}")[number % 4],
        "time_zone": "London",
        "utc_offset": 3600,
        **{f"{what}_count": number for what in ("followers", "friends", "listed", "favourites", "statuses")},
        **{f"profile_{what}": f"https://example.org/profile_images/{number:018}/{what}.jpg" for what in _PICTURES},
        **{f"profile_{what}_color": "C0DEED" for what in _COLOURS},
        **dict.fromkeys(("protected", "verified", "geo_enabled", "contributors_enabled", "is_translator"), False),
        **dict.fromkeys(("profile_background_tile", "profile_use_background_image", "default_profile"), True),
        **dict.fromkeys(("url", "following", "follow_request_sent", "notifications")),
    }
