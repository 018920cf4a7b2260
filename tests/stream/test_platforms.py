"""Twitter v2 and its exports, the account archive, snscrape, Mastodon and Bluesky."""

import orjson
import pytest

ORIGINAL = {"id": "1", "text": "Quake near Kraljevo, roads &amp; rails shut", "created_at": "2021-04-08T10:00:00.000Z"}
RETWEET = {
    "id": "2",
    "text": "RT @a: Quake near Kra…",
    "lang": "en",
    "author_id": "9",
    "created_at": "2021-04-08T19:34:16.000Z",
    "referenced_tweets": [{"type": "retweeted", "id": "1"}],
}
BERLIN = {
    "id": "p",
    "full_name": "Berlin",
    "place_type": "city",
    "country_code": "DE",
    "geo": {"bbox": [13, 52, 14, 53]},
}
LOCATED = {
    "id": "3",
    "text": "Here",
    "geo": {"place_id": "p", "coordinates": {"type": "Point", "coordinates": [13.4, 52.5]}},
}
PAGE = {
    "data": [RETWEET, LOCATED],
    "includes": {"tweets": [ORIGINAL], "users": [{"id": "9", "location": "Belgrade"}], "places": [BERLIN]},
    "meta": {"result_count": 2},
}
PLACE = {"name": "Berlin", "kind": "city", "country": "DE", "lat": 52.5, "lon": 13.5, "bbox": [13, 52, 14, 53]}


def _pick(record, *names):
    return tuple(record.get(name) for name in names)


def test_a_v2_page_gives_its_tweets_with_what_they_refer_to(read):
    retweet, located = read(PAGE)
    assert _pick(retweet, "id", "retweet_of", "profile_location") == ("2", "1", "Belgrade")
    assert _pick(retweet, "text", "written_at") == ("Quake near Kraljevo, roads & rails shut", "2021-04-08T10:00:00Z")
    assert _pick(located, "geo", "platform_place") == ({"lat": 52.5, "lon": 13.4}, PLACE)


def test_a_stream_message_and_twarcs_flat_form_give_the_same_as_a_page(read):
    [from_page, _] = read(PAGE)
    assert read(PAGE | {"data": RETWEET}) == read(from_page["raw"]) == [from_page]
    assert read(RETWEET | {"includes": PAGE["includes"]}) == [from_page]


def test_a_retweet_whose_original_is_missing_is_still_marked(read):
    assert _pick(read({"data": RETWEET})[0], "text", "retweet_of") == (RETWEET["text"], "1")


def test_a_long_tweet_gives_its_whole_text(read):
    assert read({"id": "1", "text": "Start…", "note_tweet": {"text": "Start and end"}})[0]["text"] == "Start and end"


@pytest.mark.parametrize("notice", [{"meta": {"result_count": 0}}, {"errors": [{"title": "operational-disconnect"}]}])
def test_an_empty_page_is_no_error(read, notice):
    assert read(notice) == []


def test_a_page_is_refused_where_one_line_must_give_one(read):
    [record] = read(PAGE, format="jsonl")
    assert record["error"].startswith("2 posts on one line")


def test_twarc_csv(read):
    header = "id,referenced_tweets.retweeted.id,text,geo.coordinates.coordinates,"
    header += "geo.full_name,geo.place_type,geo.country_code,geo.geo.bbox"
    [record] = read(f'{header}\n2,1,Roads &amp;\\nrails,"[13.4, 52.5]",Berlin,city,DE,"[13, 52, 14, 53]"\n')
    assert _pick(record, "text", "retweet_of", "geo.full_name") == ("Roads &\nrails", "1", "Berlin")
    assert _pick(record, "geo", "platform_place") == ({"lat": 52.5, "lon": 13.4}, PLACE)


def test_an_account_archive_where_numbers_are_strings(read):
    tweet = {"id_str": "5", "full_text": "A {brace} &lt;3", "coordinates": {"coordinates": ["-122.58", "45.53"]}}
    content = b"window.YTD.tweets.part0 = " + orjson.dumps([{"tweet": tweet}] * 2, option=orjson.OPT_INDENT_2)
    assert [_pick(record, "id", "text", "geo") for record in read(content)] == [
        ("5", "A {brace} <3", {"lat": 45.53, "lon": -122.58})
    ] * 2


def test_v1_search_results(read):
    page = {"statuses": [{"id_str": "1", "full_text": "one"}, {"id_str": "2", "text": "two"}], "search_metadata": {}}
    assert [record["text"] for record in read(page)] == ["one", "two"]


@pytest.mark.parametrize("field", ["content", "rawContent"])
def test_snscrape(read, field):
    original = {"id": 1278115358860173311, field: "Roads &amp; rails", "date": "2020-06-30T20:00:00+00:00"}
    tweet = {
        "_type": "snscrape.modules.twitter.Tweet",
        "id": 1278115358860173313,
        "date": "2020-06-30T23:57:02+00:00",
        field: "RT @a: Ro…",
        "retweetedTweet": original,
        "coordinates": {"longitude": -64.14, "latitude": -31.39},
        "place": {"fullName": "Córdoba, Argentina", "type": "city", "countryCode": "AR"},
    }
    [record] = read(tweet)
    assert _pick(record, "id", "text", "retweet_of") == ("1278115358860173313", "Roads & rails", "1278115358860173311")
    assert (record["geo"]["lat"], record["platform_place"]["country"]) == (-31.39, "AR")


def test_mastodon_html_becomes_text_and_a_boost_gives_the_original(read):
    content = (
        '<p>It&#39;s <a href="/tags/x" class="hashtag">#<span>Sofia</span></a><br />&lt;b&gt;</p>'
        '<p><a href="x"><span class="invisible">https://</span><span>example.org/a</span></a></p>'
    )
    status = {"id": 7, "account": {}, "language": "en", "spoiler_text": "quake", "content": content, "reblog": None}
    text = "quake\n\nIt's #Sofia\n<b>\n\nhttps://example.org/a"
    assert _pick(read(status)[0], "id", "lang", "text") == ("7", "en", text)
    boost = {"id": "8", "account": {}, "content": "", "reblog": status}
    assert _pick(read(boost)[0], "id", "text", "retweet_of") == ("8", text, "7")


def test_jetstream_gives_its_posts_and_nothing_else(read):
    def event(collection, operation="create", **record):
        commit = {"collection": f"app.bsky.feed.{collection}", "operation": operation, "rkey": "k", "record": record}
        return orjson.dumps({"did": "did:plc:a", "time_us": 1431527400000000, "kind": "commit", "commit": commit})

    events = [
        event("like"),
        event("post", "delete"),
        b'{"did":"did:plc:a","time_us":1,"kind":"identity"}',
        event("post", text="Beben", langs=["de-DE"], createdAt="2015-05-13T14:29:59.240Z"),
        event("post", text="Quake", langs=["de", "en"], createdAt="never"),
    ]
    assert [_pick(record, "id", "text", "lang", "created_at") for record in read(b"\n".join(events))] == [
        ("at://did:plc:a/app.bsky.feed.post/k", "Beben", "de", "2015-05-13T14:29:59Z"),
        ("at://did:plc:a/app.bsky.feed.post/k", "Quake", None, "2015-05-13T14:30:00Z"),
    ]


@pytest.mark.parametrize(
    "mine", [{"data": [1]}, {"account": "main"}, {"limit": 5}, {"_type": "x"}, {"time_us": 1, "did": 2}]
)
def test_a_flat_record_is_not_taken_for_a_platforms(read, mine):
    [record] = read({"text": "x", **mine})
    assert record.items() >= mine.items()


def test_one_odd_tweet_does_not_cost_its_page(read):
    page = {"data": [{"id": "1", "text": "a"}, {"id": "2", "text": "b", "geo": "x"}, {"id": "3", "text": "&lt;"}]}
    assert [record.get("error", record["text"]) for record in read(page)] == [
        "a",
        "looks like a tweet of API v2, but a field is missing or of the wrong type",
        "<",
    ]


def test_an_error_from_the_api_is_warned_of(run):
    done = run("tokenize", stdin='{"errors":[{"message":"Rate limit exceeded"}]}')
    assert done == (0, b"", ["tokenize: line 1: the API answered Rate limit exceeded; posts may be missing"])


VIEW = {"uri": "at://a/app.bsky.feed.post/k", "record": {"text": "A & B", "createdAt": "2015-05-13T14:30:00Z"}}
STATUS = {"id": "1", "uri": "u", "content": "<p>A &amp; B</p>", "created_at": "2015-05-13T14:30:00Z"}
NOTE = {"type": "Note", "attributedTo": "u", "content": "<p>A &amp; B</p>", "published": "2015-05-13T14:30:00Z"}


@pytest.mark.parametrize(
    "document",
    [
        {"posts": [VIEW], "cursor": "5"},
        {"feed": [{"post": VIEW}]},
        STATUS,
        {"event": "update", "payload": orjson.dumps(STATUS).decode()},
        {"orderedItems": [{"type": "Create", "object": NOTE}, {"type": "Announce", "object": "a link"}]},
        {"data": [{"id": 1, "text": "A & B", "date": "2015-05-13 14:30"}]},
        {"account": {"name": "mine"}, "content": "A & B", "date": "2015-05-13 14:30"},
        {"id_str": "1", "user": {}, "text": "A &amp; B", "timestamp_ms": "1431527400000"},
        {"Tweet Id": "1", "Text": "A &amp; B", "Datetime": "2015-05-13 14:30:00+00:00"},
    ],
)
def test_related_shapes(read, document):
    assert [_pick(record, "text", "created_at") for record in read(document)] == [("A & B", "2015-05-13T14:30:00Z")]


@pytest.mark.parametrize(
    "retweet",
    [
        {"text": "RT @a: cu…", "retweeted_status.extended_tweet.full_text": "cut", "retweeted_status.id_str": "4"},
        {"text": "RT @a: cu…", "retweet_text": "cut", "retweet_status_id": "4"},
        {"content": "RT @a: cu…", "retweetedTweet": {"id": 4, "content": "cut"}},
    ],
)
def test_a_retweet_in_a_trimmed_or_flattened_dump(read, retweet):
    assert _pick(read(retweet)[0], "text", "retweet_of") == ("cut", "4")
