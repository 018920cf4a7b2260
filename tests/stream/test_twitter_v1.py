"""Twitter API v1.1 objects."""

TWEET = {
    "created_at": "Wed May 13 14:30:00 +0000 2015",
    "id": 598495000000000001,
    "id_str": "598495000000000001",
    "text": "Roads &amp; rails shut after…",
    "extended_tweet": {"full_text": "Roads &amp; rails shut after quake &gt; M5 &amp;lt; http://x.example/?a&copy=1"},
    "lang": "en",
    "user": {"id_str": "9", "lang": "fr", "location": "South Yorkshire", "time_zone": "London", "utc_offset": 3600},
    "coordinates": {"type": "Point", "coordinates": [-1.47, 53.38]},
    "place": {
        "full_name": "Sheffield, England",
        "place_type": "city",
        "country_code": "GB",
        "bounding_box": {"coordinates": [[[-1.6, 53.3], [-1.6, 53.5], [-1.3, 53.5], [-1.3, 53.3]]]},
    },
}


def test_a_tweet_is_flattened_and_kept_whole_under_raw(read):
    place = {"name": "Sheffield, England", "kind": "city", "country": "GB", "lat": 53.4, "lon": -1.45}
    assert read(TWEET) == [
        {
            "id": "598495000000000001",
            "lang": "en",
            "created_at": "2015-05-13T14:30:00Z",
            "text": "Roads & rails shut after quake > M5 &lt; http://x.example/?a&copy=1",
            "geo": {"lat": 53.38, "lon": -1.47},
            "timezone": "+01:00",
            "timezone_source": "profile",
            "platform_place": place | {"bbox": [-1.6, 53.3, -1.3, 53.5]},
            "profile_location": "South Yorkshire",
            "raw": TWEET,
            "steps": [],
        }
    ]


def test_slim_drops_raw(read):
    assert "raw" not in read(TWEET, slim=True)[0]


def test_the_old_geo_field_has_latitude_first(read):
    [record] = read(TWEET | {"coordinates": None, "geo": {"type": "Point", "coordinates": [53.38, -1.47]}})
    assert record["geo"] == {"lat": 53.38, "lon": -1.47}


def test_a_retweet_has_the_originals_words_time_of_writing_and_zone(read):
    user = {"time_zone": "Asia/Tokyo"}
    retweet = {"id_str": "2", "created_at": "Thu May 14 09:00:00 +0000 2015", "text": "RT @a: Roads…", "user": user}
    [record] = read(retweet | {"retweeted_status": TWEET})
    assert record["text"].startswith("Roads & rails shut after quake")
    assert (record["id"], record["retweet_of"], record["timezone"]) == ("2", TWEET["id_str"], "+01:00")
    assert (record["created_at"], record["written_at"]) == ("2015-05-14T09:00:00Z", "2015-05-13T14:30:00Z")


def test_fields_that_a_user_added_to_a_tweet_are_honoured(read):
    [record] = read(TWEET | {"event_id": "quake-1", "timezone": "Europe/London"})
    assert (record["event_id"], record["timezone"]) == ("quake-1", "Europe/London")
    assert "timezone_source" not in record


def test_notices_and_keep_alive_lines_are_not_posts_and_not_errors(read):
    records = read('{"text":"one"}\r\n\r\n{"limit":{"track":7}}\r\n{"delete":{"status":{"id":1}}}\r\n')
    assert [record["text"] for record in records] == ["one"]


def test_a_misshapen_tweet_is_rejected(read):
    [record] = read(TWEET | {"extended_tweet": {"full_text": 5}})
    assert "a tweet of API v1.1" in record["error"]
    assert record["id"] == TWEET["id_str"]


def test_a_trimmed_tweet_does_not_swap_its_coordinates(read):
    trimmed = {
        "text": "x",
        "geo": {"type": "Point", "coordinates": [53.38, -1.47]},
        "coordinates": TWEET["coordinates"],
    }
    assert read(trimmed)[0]["geo"] == {"lat": 53.38, "lon": -1.47}


def test_options_name_fields_in_the_tweet_and_leave_the_rest_to_its_reader(read):
    assert read(TWEET, text_field="text") == read(TWEET)
    [record] = read(TWEET, text_field="user.location", lang_field="user.lang")
    assert (record["text"], record["lang"], record["geo"]["lat"]) == ("South Yorkshire", "fr", 53.38)
