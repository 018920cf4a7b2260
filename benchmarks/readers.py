"""What each reader costs through `tokenize`, against flat JSON lines of the same size, and how its memory grows.

    python -m benchmarks.readers [--posts 24000] [NAME ...]

The posts are invented. The flat twin of an input has as many posts, with the same texts, and a field that pads it to as
many bytes. A table's size, in any format, is that of its rows as JSON. A cost is the CPU time that the posts add
to a run on a quarter of them, so it leaves out the start, which is given apart. Each time is the least of a few runs.
The twin is the cheapest record there is: its times are in their final form. The `flat-` rows spell them otherwise.
"""

import csv
import json
import shlex
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import click
import orjson

from benchmarks.results import Cell, publish, write_option
from benchmarks.speed.processes import Cost, whole_file

TOKENIZE = shlex.join([sys.executable, str(Path(__file__).parents[1] / "bin" / "tokenize"), "--jobs", "1"])
_START = datetime(2024, 3, 4)


def text(n: int) -> str:
    """No two are the same, or a cache would hide the cost of the flat twin."""
    place = f"station {n % 977}, gate {n // 977}"
    return f"Strong tremor felt near {place} this morning, and the road to the bridge is closed again #quake"


def moment(n: int) -> datetime:
    return _START + timedelta(seconds=n)


def canonical(n: int) -> str:
    return f"{moment(n).isoformat()}Z"


def iso(n: int) -> str:
    return f"{moment(n).isoformat()}.000Z"


def unix(n: int) -> int:
    return 1709510400 + n


def flat(n: int) -> dict:
    return {"id": str(n), "text": text(n), "created_at": iso(n), "author": f"user{n}", "likes": n % 50}


def spelled(spelling: str) -> Callable[[int], dict]:
    return lambda n: flat(n) | {"lang": "en", "created_at": format(moment(n), spelling)}


def fourcat(n: int) -> dict:
    row = {"id": str(n), "thread_id": str(n), "timestamp": str(moment(n)), "unix_timestamp": unix(n)}
    row |= {"link": f"https://example.org/{n}", "body": text(n), "author": f"user{n}", "author_location": "Leeds"}
    return row | {"language_guess": "en", "retweet_count": 0, "is_retweet": "no", "long_lat": "", "place_name": ""}


def x_page(n: int) -> dict:
    post = {"id": str(n), "text": text(n)[:60], "note_post": {"text": text(n)}, "created_at": iso(n), "lang": "en"}
    return {"data": post | {"author_id": "7"}, "includes": {"users": [{"id": "7", "location": "Leeds"}], "posts": None}}


def note_tweet(n: int) -> dict:
    return {"noteTweet": {"noteTweetId": str(n), "createdAt": iso(n), "updatedAt": iso(n), "core": {"text": text(n)}}}


def graphql(n: int) -> dict:
    legacy = {"id_str": str(n), "full_text": text(n), "lang": "en", "entities": {"hashtags": [{"text": "quake"}]}}
    legacy["created_at"] = f"{moment(n):%a %b %d %H:%M:%S +0000 %Y}"
    user = {"user_results": {"result": {"rest_id": "7", "legacy": {"screen_name": f"user{n}", "location": "Leeds"}}}}
    return {"__typename": "Tweet", "rest_id": str(n), "core": user, "legacy": legacy}


def zeeschuimer(n: int) -> dict:
    return {"item_id": str(n), "timestamp_collected": unix(n), "source_platform": "twitter.com", "data": graphql(n)}


def apify(n: int) -> dict:
    tweet = {"type": "tweet", "id": str(n), "text": text(n), "retweetCount": 0, "lang": "en", "place": {}}
    author = {"userName": f"user{n}", "location": "Leeds"}
    return tweet | {"createdAt": graphql(n)["legacy"]["created_at"], "author": author}


def reddit(n: int) -> dict:
    return {"id": f"k{n:x}", "body": text(n), "created_utc": unix(n), "subreddit": "example", "author": f"user{n}"}


def record(n: int) -> dict:
    return {"$type": "app.bsky.feed.post", "text": text(n), "createdAt": iso(n), "langs": ["en"]}


def jetstream(n: int) -> dict:
    commit = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "seq": n, "did": "did:example:a"}
    commit |= {"time": iso(n), "operation": "create", "collection": "app.bsky.feed.post", "rkey": str(n)}
    return {"$type": "message", "payload": commit | {"record": record(n)}}


def listed_record(n: int) -> dict:
    return {"uri": f"at://did:example:a/app.bsky.feed.post/{n}", "cid": "bafy", "value": record(n)}


def status(n: int) -> dict:
    about = {"id": str(n), "created_at": iso(n), "language": "en", "spoiler_text": "", "reblog": None}
    return about | {"uri": f"https://example.org/{n}", "account": {"id": "7"}, "content": f"<p>{text(n)}</p>"}


def message(n: int) -> dict:
    words, tag = text(n).split("#")
    entities = [{"type": "plain", "text": words}, {"type": "hashtag", "text": f"#{tag}"}]
    about = {"id": n, "type": "message", "date": moment(n).isoformat(), "date_unixtime": str(unix(n))}
    return about | {"from": "Example", "from_id": "channel7", "text": [words, entities[1]], "text_entities": entities}


def write_lines(path: Path, posts: list[dict]) -> None:
    path.write_bytes(b"".join(orjson.dumps(post) + b"\n" for post in posts))


def in_pages(wrap: Callable[[list[dict]], dict]) -> Callable[[Path, list[dict]], None]:
    return lambda path, posts: write_lines(path, [wrap(posts[at : at + 100]) for at in range(0, len(posts), 100)])


def listing(posts: list[dict]) -> dict:
    return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": post} for post in posts]}}


def write_archive(path: Path, posts: list[dict]) -> None:
    path.write_bytes(b"window.YTD.note_tweet.part0 = " + orjson.dumps(posts, option=orjson.OPT_INDENT_2))


def write_events(path: Path, posts: list[dict]) -> None:
    path.write_bytes(b":)\n" + b"".join(b"event: update\ndata: %b\n\n" % orjson.dumps(post) for post in posts))


def write_chat(path: Path, posts: list[dict]) -> None:
    path.write_text(json.dumps({"name": "Example", "type": "public_channel", "id": 7, "messages": posts}, indent=1))


def write_table(path: Path, posts: list[dict]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list(posts[0]), *(post.values() for post in posts)])


def write_workbook(path: Path, posts: list[dict]) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(list(posts[0]))
    for n, post in enumerate(posts):
        sheet.append(list((post | {"created_at": moment(n)}).values()))
    book.save(path)


def write_parquet(path: Path, posts: list[dict]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pylist(posts)
    pq.write_table(table.set_column(2, "created_at", table["created_at"].cast(pa.timestamp("ns", "UTC"))), path)


# How to make one post, and how to write them all.
READERS = {
    "flat-fraction": (spelled("%Y-%m-%dT%H:%M:%S.000Z"), write_lines),
    "flat-offset": (spelled("%Y-%m-%dT%H:%M:%S+02:00"), write_lines),
    "flat-no-zone": (spelled("%Y-%m-%d %H:%M:%S"), write_lines),
    "x": (x_page, write_lines),
    "note-tweet": (note_tweet, write_archive),
    "graphql": (graphql, write_lines),
    "zeeschuimer": (zeeschuimer, write_lines),
    "apify": (apify, write_lines),
    "telegram": (message, write_chat),
    "reddit": (reddit, write_lines),
    "reddit-listings": (reddit, in_pages(listing)),
    "jetstream-2": (jetstream, write_lines),
    "bluesky-records": (listed_record, in_pages(lambda posts: {"records": posts})),
    "mastodon-stream": (status, write_events),
    "4cat-csv": (fourcat, write_table),
    "xlsx": (flat, write_workbook),
    "parquet": (flat, write_parquet),
}


def write_twin(path: Path, posts: list[dict], size: int) -> None:
    """Flat posts that name their language only if these do, since finding it is much of what `tokenize` costs."""
    lang = {"lang": "en"} if b'"en"' in orjson.dumps(posts[0]) else {}
    twins = [{"id": str(n), "text": text(n), "created_at": canonical(n), **lang, "rest": ""} for n in range(len(posts))]
    padding = {"rest": "x" * ((size - len(orjson.dumps(twins))) // len(posts))}
    write_lines(path, [twin | padding for twin in twins])


def write_inputs(name: str, count: int, source: Path, twin: Path) -> None:
    make, write = READERS[name]
    posts = list(map(make, range(count)))
    write(source, posts)
    write_twin(twin, posts, len(orjson.dumps(posts)) if make in (flat, fourcat) else source.stat().st_size)


def measure(name: str, count: int, runs: int, folder: Path) -> tuple[Cost, Cost]:
    """The cost of a reader and of its flat twin."""
    paths = folder / "source", folder / "twin"
    with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts from its parent's, so this one stays small.
        pool.submit(write_inputs, name, count, *paths).result()
    pairs = [[whole_file(TOKENIZE, path) for path in paths] for _ in range(runs)]
    own, twins = (min(costs, key=lambda cost: cost.cpu) for costs in zip(*pairs, strict=True))
    return own, twins


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(READERS)))
@click.option("--posts", default=24_000, show_default=True)
@click.option("--runs", default=3, show_default=True)
@write_option
def main(names: tuple[str, ...], posts: int, runs: int, write: bool) -> None:
    few = posts // 4
    click.echo(f"{'reader':16} µs a post  flat  ratio  start s  MB at {few:,} and at {posts:,} posts")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or READERS:
            small, large = (measure(name, count, runs, Path(folder)) for count in (few, posts))
            own, twin = ((more.cpu - less.cpu) / (posts - few) for less, more in zip(small, large, strict=True))
            figures = f"{own * 1e6:9.1f} {twin * 1e6:5.1f} {own / twin:6.2f} {small[0].cpu - own * few:8.2f}"
            click.echo(f"{name:16} {figures} {small[0].memory:6.0f} {large[0].memory:6.0f}")
            if write:
                publish([Cell("readers", name, "times flat", f"{own / twin:.2f}")])


if __name__ == "__main__":
    main()
