"""X's new names and its site's tweets, Apify, 4CAT, Telegram, Reddit, Bluesky's API and Mastodon's stream."""

import orjson
import pytest

from stfilters.stream.options import Options
from stfilters.stream.readers import split_documents

MONDAY, FRIDAY = "2024-03-04T09:00:00Z", "2024-03-08T09:00:00Z"


def picked(records, *names):
    return [tuple(record.get(name) for name in names) for record in records]


def lines(*documents):
    return b"\n".join(map(orjson.dumps, documents))


@pytest.mark.parametrize(("word", "kind"), [("tweet", "retweeted"), ("post", "retweeted"), ("post", "reposted")])
def test_x_has_two_names_for_long_posts_and_reposts(read, word, kind):
    original = {"id": "1", "text": "Hail…", f"note_{word}": {"text": "Hail in Ulm"}, "created_at": MONDAY}
    again = {"id": "2", "text": "RT @a: Ha…", f"referenced_{word}s": [{"type": kind, "id": "1"}], "created_at": FRIDAY}
    records = read({"data": [original, again], "includes": {f"{word}s": [original]}})
    expected = [("Hail in Ulm", None, None), ("Hail in Ulm", "1", MONDAY)]
    assert picked(records, "text", "retweet_of", "written_at") == expected
    assert read(lines(*(record["raw"] for record in records))) == records


def test_an_sdk_writes_null_for_all_that_is_absent(read):
    post = {"id": "1", "text": "Hail &amp; wind", "note_post": None, "geo": None, "referenced_posts": None}
    pages = [
        {"data": [post], "includes": {"posts": None, "users": None, "places": None}, "errors": None},
        {"data": post, "includes": None, "errors": None},
        {"data": None, "includes": None, "errors": None, "meta": {"result_count": 0}},
    ]
    assert picked(read(lines(*pages)), "text", "raw") == [("Hail & wind", post)] * 2


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"title": "UsageCapExceeded", "type": "https://api.twitter.com/2/problems/usage-capped"}, "UsageCapExceeded"),
        ({"title": "Unauthorized", "type": "about:blank", "status": 401}, "Unauthorized"),
        ({"data": None, "errors": [{"title": "Not Found Error"}]}, "Not Found Error"),
        ({"$type": "error", "error": "ConsumerTooSlow"}, "ConsumerTooSlow"),
        ({"payload": {"$type": "network.bsky.jetstream.subscribeEvents#info", "name": "Outdated"}}, "Outdated"),
        ({"error": "RateLimitExceeded", "message": "Slow down"}, "Slow down"),
        ({"message": "Forbidden", "error": 403}, "Forbidden"),
        ({"error": "Record not found"}, "Record not found"),
    ],
)
def test_an_apis_error_is_a_warning_and_no_post(run, answer, reason):
    warning = f"tokenize: line 1: the API answered {reason}; posts may be missing"
    assert run("tokenize", stdin=lines(answer)) == (0, b"", [warning])


def test_the_long_posts_of_an_archive(read):
    note = {"noteTweet": {"noteTweetId": "8", "createdAt": "2024-03-04T09:00:00.000Z", "core": {"text": "Hail"}}}
    records = read(b"window.YTD.note_tweet.part0 = " + orjson.dumps([note], option=orjson.OPT_INDENT_2))
    assert picked(records, "id", "text", "created_at") == [("8", "Hail", MONDAY)]


def test_a_retweet_in_columns_was_written_when_its_original_was(read):
    table = (
        f"id,referenced_tweets.retweeted.id,created_at,text\n2,1380175475545362437,{FRIDAY},Hail\n3,NA,{FRIDAY},Wind"
    )
    expected = [("1380175475545362437", "2021-04-08T15:07:30Z"), (None, None)]
    assert picked(read(table), "retweet_of", "written_at") == expected


def test_4cat_gives_the_place_and_marks_a_retweet(read):
    header = "id,thread_id,body,is_retweet,retweet_count,place_name\n"
    retweet, quoting = read(header + "1,1,RT @a: Hail &amp; wind,yes,4,Ulm\n2,2,RT @a: Hail,no,0,\n")
    assert (retweet["text"], retweet["platform_place"]["name"]) == ("Hail & wind", "Ulm")
    assert retweet["retweet_of"].startswith("text-")
    assert picked([quoting], "text", "retweet_of") == [("RT @a: Hail", None)]


def web_tweet(number, text, **legacy):
    legacy |= {"id_str": number, "full_text": text, "created_at": "Mon Mar 04 09:00:00 +0000 2024"}
    user = {"user_results": {"result": {"location": {"location": "Ulm"}}}}
    return {"__typename": "Tweet", "rest_id": number, "core": user, "legacy": legacy}


LONG = web_tweet("1", "Hail…") | {"note_tweet": {"note_tweet_results": {"result": {"text": "Hail in Ulm"}}}}
LIMITED = {"__typename": "TweetWithVisibilityResults", "tweet": LONG}
WEB_TWEETS = [
    LIMITED,
    web_tweet("2", "RT @a: Ha…", retweeted_status_result={"result": LIMITED}),
    web_tweet("3", "Wind &amp; rain", place={"full_name": "Ulm"}) | {"quoted_status_result": {"result": LONG}},
    {"__typename": "TweetTombstone", "tombstone": {}},
]
ENTRIES = [{"content": {"itemContent": {"tweet_results": {"result": tweet}}}} for tweet in WEB_TWEETS]


@pytest.mark.parametrize(
    "documents",
    [
        WEB_TWEETS,
        [{"id": 9, "source_platform": "twitter.com", "data": tweet} for tweet in WEB_TWEETS],
        [{"data": {"search": {"instructions": [{"entries": entries}]}}} for entries in (ENTRIES, [])],
    ],
    ids=["4CAT", "Zeeschuimer", "whole answers"],
)
def test_tweets_from_xs_site(read, documents):
    records = read(lines(*documents))
    assert picked(records, "id", "text", "retweet_of") == [
        ("1", "Hail in Ulm", None),
        ("2", "Hail in Ulm", "1"),
        ("3", "Wind & rain", None),
    ]
    assert set(picked(records, "created_at", "profile_location")) == {(MONDAY, "Ulm")}
    assert records[2]["platform_place"]["name"] == "Ulm"


@pytest.mark.parametrize("name", ["retweet", "retweeted_tweet"])
def test_apify(read, name):
    original = {"id": "1", "text": "Hail…", "fullText": "Hail &amp; wind", "createdAt": MONDAY}
    tweet = {"id": "2", "text": "RT @a: Ha…", "retweetCount": 1, "createdAt": FRIDAY, name: original}
    tweet |= {"author": {"userName": "b", "location": "Ulm"}, "place": {"full_name": "Bonn"}}
    [record] = read(orjson.dumps([tweet, {"noResults": True}]))
    assert picked([record], "text", "retweet_of", "written_at") == [("Hail & wind", "1", MONDAY)]
    assert (record["profile_location"], record["platform_place"]["name"]) == ("Ulm", "Bonn")


def message(number, text, **rest):
    time = {"date": "2024-03-04T11:00:00", "date_unixtime": "1709542800"}
    return {"id": number, "type": "message", **time, "text": text, "text_entities": [], **rest}


CHANNEL = {
    "name": 'A "}" {',
    "type": "public_channel",
    "id": 70,
    "messages": [
        message(1, "", type="service", action="create_channel"),
        message(2, ["Hail in ", {"type": "hashtag", "text": "#Ulm"}, "\n }"]),
        message(3, "Wind", forwarded_from="Another channel"),
        message(4, "", location_information={"latitude": 48.4, "longitude": 10.0}, place_name="Minster"),
    ],
}
SAVED = {"type": "saved_messages", "id": 71, "messages": [message(2, "", poll={"question": "Felt it?"})]}
ACCOUNT = {
    "about": "Your data from Telegram.",
    "contacts": {"list": [{"first_name": "A"}]},
    "chats": {"about": "", "list": [{"name": None, "type": "bot_chat", "id": 5, "messages": []}, CHANNEL]},
    "left_chats": {"about": "", "list": [SAVED]},
}


def indented(document):
    return orjson.dumps(document, option=orjson.OPT_INDENT_2)


@pytest.mark.parametrize(
    "content",
    [
        indented(ACCOUNT),
        indented(ACCOUNT).replace(b"\n", b"\r\n"),
        orjson.dumps(ACCOUNT),
        indented(CHANNEL) + indented(SAVED),
        indented(CHANNEL) + b"\n" + orjson.dumps(SAVED),
    ],
    ids=["account", "CRLF", "one line", "joined", "joined with other JSON"],
)
def test_telegram(read, content):
    hail, forwarded, venue, _ = records = read(content)
    expected = [("70/2", "Hail in #Ulm\n }"), ("70/3", "Wind"), ("70/4", ""), ("71/2", "Felt it?")]
    assert picked(records, "id", "text") == expected
    assert (hail["created_at"], hail["raw"]["chat"]["name"]) == (MONDAY, CHANNEL["name"])
    assert ("retweet_of" in hail, "retweet_of" in forwarded) == (False, True)
    assert (venue["geo"], venue["platform_place"]["name"]) == ({"lat": 48.4, "lon": 10.0}, "Minster")


def items(blocks):
    return [item for batch in split_documents(iter(blocks), "dump", Options()) for item in zip(*batch, strict=True)]


@pytest.mark.parametrize("size", [1, 7, 100])
def test_a_telegram_export_gives_the_same_in_blocks_of_any_size(size):
    content = indented(CHANNEL)
    found = items(content[at : at + size] for at in range(0, len(content), size))
    assert found == items([content])
    assert [number for number, _ in found] == [n for n, line in enumerate(content.split(b"\n"), 1) if line == b"    {"]


def test_a_telegram_export_is_read_before_it_ends():
    content = indented(CHANNEL | {"messages": [message(1, "Hail")] * 200})
    blocks = iter([content[:9000], content[9000:]])
    assert next(split_documents(blocks, "dump", Options())).items
    assert list(blocks) == [content[9000:]]


def test_a_telegram_export_that_is_cut_off_says_so(read):
    content = indented(CHANNEL)
    records = read(content[: content.index(b"Another")])
    assert records[0]["id"] == "70/2"
    assert records[-1]["error"] == "the export is never closed; the file may be cut off"


def reddit(number, **fields):
    return {"id": number, "subreddit": "weather", "created_utc": 1709542800, **fields}


def listing(*things):
    return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in things]}}


def test_reddit_keeps_its_fields_and_leaves_out_what_is_deleted(read):
    posts = [
        reddit("a", body="Hail &amp; wind"),
        reddit("b", body="[deleted]"),
        reddit("c", title="Hail", selftext="in Ulm"),
        reddit("d", title="Wind", selftext="[removed]", created_utc="1709542800"),
        reddit("e", title="[deleted by user]", selftext="[removed]"),
    ]
    records = read(lines(*posts))
    assert picked(records, "id", "text") == [("a", "Hail & wind"), ("c", "Hail\n\nin Ulm"), ("d", "Wind")]
    assert set(picked(records, "subreddit", "created_at")) == {("weather", MONDAY)}
    assert read({"data": posts}) == records
    assert picked(read("id,title,selftext\nc,Hail,in Ulm\nd,Wind,NA\n"), "text") == [("Hail\n\nin Ulm",), ("Wind",)]


def test_a_reddit_thread_gives_its_replies_at_any_depth(read):
    comment = reddit("b", body="[deleted]", replies=listing(("t1", reddit("c", body="Here too", replies=""))))
    thread = [listing(("t3", reddit("a", title="Hail", selftext=""))), listing(("t1", comment), ("more", {"count": 3}))]
    assert picked(read(orjson.dumps(thread)), "id", "text") == [("a", "Hail"), ("c", "Here too")]


def test_a_crosspost_is_a_repost(read):
    parent = reddit("a", title="Hail", selftext="in Ulm")
    crosspost = reddit("b", title="Hail", selftext="", created_utc=1709888400, crosspost_parent_list=[parent])
    assert picked(read(crosspost), "text", "retweet_of", "written_at") == [("Hail\n\nin Ulm", "a", MONDAY)]


def test_jetstreams_second_version(read):
    def event(kind, **fields):
        return {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "did": "d", "time": FRIDAY, **fields}

    post = event("commit", collection="app.bsky.feed.post", rkey="k", operation="create", record={"text": "Hail"})
    others = [post | {"operation": "delete"}, post | {"collection": "app.bsky.feed.like"}, event("identity")]
    records = read(lines(*({"$type": "message", "payload": payload} for payload in (post, *others)), post))
    assert picked(records, "id", "text", "created_at") == [("at://d/app.bsky.feed.post/k", "Hail", FRIDAY)] * 2


def test_blueskys_records_and_threads(read):
    def view(text, field="record", kind="post"):
        return {"uri": f"at://d/app.bsky.feed.{kind}/{text}", field: {"text": text, "createdAt": MONDAY}}

    gone = {"uri": "at://d/app.bsky.feed.post/x", "notFound": True}
    replies = [{"post": view("c"), "replies": [{"post": view("d")}]}, gone, {"post": view("e")}]
    answers = [
        {"thread": {"post": view("b"), "parent": {"post": view("a"), "parent": gone}, "replies": replies}},
        {"thread": [{"uri": "at://f", "value": {"post": view("f")}}, {"uri": "at://x", "value": {}}]},
        {"records": [view("g", "value"), view("x", "value", "like")], "cursor": "g"},
        {"records": []},
        view("h", "value"),
    ]
    assert picked(read(lines(*answers)), "text", "created_at") == [(text, MONDAY) for text in "abcdefgh"]


def status(content):
    return {"id": "1", "spoiler_text": "", "content": content}


@pytest.mark.parametrize(
    "content",
    [
        '<p class="quote-inline">RE: <a href="u"><span>example.org/1</span></a></p><p>Hail</p>',
        '<p>Hail<span class="quote-inline"><br/><br/>RE: <a href="u"><span>example.org/1</span></a></span></p>',
    ],
)
def test_the_link_that_stands_in_for_a_quoted_status_is_no_part_of_the_text(read, content):
    assert read(status(content))[0]["text"] == "Hail"


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_mastodons_http_stream(read, end):
    data = b"data: " + orjson.dumps(status("<p>Hail</p>"))
    stream = [b":thump", b"event: delete", b"data: 4", b"", b"event: announcement", data, b""]
    stream += [b"event: status.update", data, b"", b"event: update", data[:20]]
    assert picked(read(end.join(stream)), "text", "line") == [("Hail", None), ("", 12)]


def test_mastodons_http_stream_is_answered_as_it_comes(start):
    process = start("tokenize")
    for before, text in ((b":)\n", "Hail"), (b"\n:thump\n", "Wind")):
        for piece in (before, b"event: update\n", b"data: " + orjson.dumps(status(f"<p>{text}</p>")) + b"\n"):
            process.stdin.write(piece)
            process.stdin.flush()
        assert orjson.loads(process.stdout.readline())["text"] == text


def test_plain_text_that_starts_with_a_smiley_is_no_stream(read):
    assert picked(read(":)\nHail in Ulm\n", plain_text=True), "text") == [(":)",), ("Hail in Ulm",)]


@pytest.mark.parametrize("name", ["text", "Text", "body", "Text (original)"])
@pytest.mark.parametrize(
    "mine",
    [
        {"title": "Mine", "type": "message", "kind": "t1"},
        {"data": [], "value": 3, "legacy": True},
        {"items": [{"url": "u"}], "thread": {"id": 1}, "records": [{"a": 1}]},
        {"chat": {"id": 1}, "type": "tweet", "retweetCount": 2, "messages": []},
        {"payload": {"a": 1}, "$type": "mine", "stream": ["a"], "uri": "at://a/b/c"},
        {"subreddit": "weather", "author": {"id": 1}},
    ],
)
def test_a_flat_record_with_a_platforms_field_names_loses_nothing(read, name, mine):
    [record] = read({name: "Hail", **mine})
    assert record.items() >= (mine | {"text": "Hail"}).items()


def test_a_text_that_a_user_made_of_a_reddit_post_stays(read):
    assert picked(read(reddit("a", title="Hail", selftext="in Ulm", full_text="hail ulm")), "text") == [("hail ulm",)]


def test_a_record_with_the_named_text_field_is_no_wrapper(read):
    assert picked(read({"report": "Hail", "items": []}, text_field="report"), "text") == [("Hail",)]
