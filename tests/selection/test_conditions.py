"""What a place, a time and a copy are to `select`. All posts are invented."""

import tracemalloc
from datetime import datetime, timezone

import pytest

import stfilters
from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.nuts import NutsRegion
from stfilters.selection.copies import Wordings, wording_keys
from stfilters.selection.periods import Period
from stfilters.selection.place_names import place_meant

NOW = datetime(2015, 5, 13, 14, 30, tzinfo=timezone.utc)  # a Wednesday


@pytest.mark.parametrize(
    ("bound", "start", "end"),
    [
        ("13.05.2015", "2015-05-12T22:00:00", "2015-05-13T22:00:00"),
        ("2015-03-29", "2015-03-28T23:00:00", "2015-03-29T22:00:00"),
        ("2015-05-13 00:00", "2015-05-12T22:00:00", "2015-05-12T22:00:01"),
        ("2015-05-13T14:30:00+05:00", "2015-05-13T09:30:00", "2015-05-13T09:30:01"),
        ("1431527400", "2015-05-13T14:30:00", "2015-05-13T14:30:01"),
        ("2015-05-13 UTC", "2015-05-13T00:00:00", "2015-05-14T00:00:00"),
        ("2015-05-13Z", "2015-05-13T00:00:00", "2015-05-14T00:00:00"),
        ("2015-05-13+05:00", "2015-05-12T19:00:00", "2015-05-13T19:00:00"),
        ("13.05.2015 Europe/Sofia", "2015-05-12T21:00:00", "2015-05-13T21:00:00"),
        ("2015-05-13 14:30 EST", "2015-05-13T19:30:00", "2015-05-13T19:30:01"),
        ("yesterday UTC", "2015-05-12T00:00:00", "2015-05-13T00:00:00"),
        ("2014-12", "2014-11-30T23:00:00", "2014-12-31T23:00:00"),
        ("2015", "2014-12-31T23:00:00", "2015-12-31T23:00:00"),
        ("2015-W19", "2015-05-03T22:00:00", "2015-05-10T22:00:00"),
        ("last week", "2015-05-03T22:00:00", "2015-05-10T22:00:00"),
        ("letzte Woche", "2015-05-03T22:00:00", "2015-05-10T22:00:00"),
        ("вчера", "2015-05-11T22:00:00", "2015-05-12T22:00:00"),
        ("Friday", "2015-05-07T22:00:00", "2015-05-08T22:00:00"),
        ("a week ago", "2015-05-05T22:00:00", "2015-05-06T22:00:00"),
        ("yesterday 18:00", "2015-05-12T16:00:00", "2015-05-12T16:01:00"),
        ("24h", "2015-05-12T14:30:00", "2015-05-12T14:30:01"),
        ("the last 3 days", "2015-05-10T14:30:00", "2015-05-13T14:30:01"),
    ],
)
def test_a_bound_stands_for_all_of_its_time_in_the_users_zone(bound, start, end):
    period = Period(bound, bound, "Europe/Berlin", None, NOW)
    assert (period.start, period.end) == (f"{start}Z", f"{end}Z")


@pytest.mark.parametrize(
    ("since", "message"),
    [
        ("05/06/2015", "say --date-order"),
        *((text, "cannot read") for text in ("5/6", "2015-02-30", "a few days", "last banana", "not yesterday", "")),
        ("2016", "swap them"),
    ],
)
def test_a_time_that_is_in_doubt_is_refused(since, message):
    with pytest.raises(StfiltersError, match=message):
        Period(since, "2015", None, None, NOW)


def test_a_vague_time_fits_only_a_period_that_is_as_long():
    texts = ["The flood of 2013", "It flooded in June 2013", "It flooded last week", "It flooded yesterday"]
    posts = [{"text": text, "lang": "en", "created_at": "2013-06-10T12:00:00Z"} for text in texts]
    for period, first in (("2013", 0), ("2013-06", 1), ("2013-06-09", 2)):
        assert stfilters.select(posts, about=True, since=period, until=period) == posts[first:]
    assert stfilters.select(posts, about=True, since="2013-06-10", until="2013-06-10") == []


def located(*texts, nuts_version=2021):
    return stfilters.annotate(
        [f"Storm in {text}" for text in texts], [("ground", {"nuts_version": nuts_version})], lang="en"
    )


def inside(posts, place):
    return [post["text"].removeprefix("Storm in ") for post in stfilters.select(posts, in_=place)]


def test_a_town_holds_its_parts_and_not_its_neighbours():
    posts = located("Berlin", "Kreuzberg, Berlin", "Potsdam", "Brooklyn", "Jersey City", "Leipzig Hbf", "Markkleeberg")
    assert inside(posts, "Berlin") == ["Berlin", "Kreuzberg, Berlin"]
    assert inside(posts, "New York City") == ["Brooklyn"]
    assert inside(posts, "Leipzig") == ["Leipzig Hbf"]


def test_two_regions_of_one_name_are_told_apart():
    posts = located("Sofia", "Samokov")
    assert [inside(posts, place) for place in ("Sofia", "731061", "727012")] == [["Sofia"], ["Sofia"], ["Samokov"]]


@pytest.mark.parametrize("version", [2021, 2024])
def test_a_nuts_code_of_either_version_finds_posts_with_those_of_either(version):
    posts = located("Eisenach", "Erfurt", nuts_version=version)
    assert inside(posts, "DEG0R") == inside(posts, "DEG0N") == ["Eisenach"]


@pytest.mark.parametrize("place", ["GR", "gr", "GRC", "EL", "Griechenland", "Гърция", "Attica", "Athens, Greece"])
def test_codes_and_names(place):
    assert inside(located("Athens, Greece", "Athens, Ohio"), place) == ["Athens, Greece"]


def test_a_continent_or_an_informal_region_holds_its_members_and_itself():
    posts = located("Dortmund", "Cologne", "the Ruhr", "Oslo", "Europe", "Boston, Massachusetts", "Nairobi")
    assert inside(posts, "Европа") == ["Dortmund", "Cologne", "the Ruhr", "Oslo", "Europe"]
    assert inside(posts, "European Union") == ["Dortmund", "Cologne", "the Ruhr"]
    assert inside(posts, "Ruhrgebiet") == ["Dortmund", "the Ruhr"]
    assert inside(posts, "New England") == ["Boston, Massachusetts"]


def test_each_region_and_each_member_of_the_table_is_known():
    gazetteer = open_gazetteer()
    for name, codes in packs.rows("en", "places/members.tsv"):
        assert any(place.name == name and place.kind in ("region", "continent") for place in gazetteer.lookup(name))
        for code in codes.split():
            place = place_meant(gazetteer, code, "--in", pytest.fail)
            assert code == place.code if isinstance(place, NutsRegion) else code[:2] == place.country


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("BG-22", ("Sofia", "admin1", "BG411")),
        ("BG-23", ("Sofia", "admin1", "BG412")),
        ("US-WA", ("Washington", "admin1", None)),
        ("US-PR", ("Puerto Rico", "country", None)),
        ("de-by", ("Bavaria", "admin1", "DE2")),
        ("Gera", ("Gera", "city", "DEG02")),  # Győr has it as an alias.
        ("Трън", ("Tran", "city", "BG414")),  # It sounds like Trang.
        ("Лозенец", ("Lozenets", "district", "BG411")),  # Its people are not counted, as are those of a village.
    ],
)
def test_which_of_several_places_a_code_or_a_name_means(name, expected):
    place = place_meant(open_gazetteer(), name, "--in", print)
    assert (place.name, place.kind, place.nuts) == expected


def test_a_namesake_of_some_size_is_named():
    with pytest.warns(UserWarning, match=r"2643743 for London \(town in England.*6058560 for London"):
        assert inside(located("London", "London, Ontario"), "London") == ["London"]


def test_a_region_is_near_only_for_a_question_as_wide_as_it_is():
    [bavaria] = located("Bavaria")
    point = bavaria["location"]["lat"], bavaria["location"]["lon"]
    assert [len(stfilters.select([bavaria], near=point, within=km)) for km in (20, 500)] == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"in_": "Birmingham"}, "as in 'Birmingham, England'.*4049979 for Birmingham"),
        ({"in_": "New York"}, "5128638 for New York .region.*5128581 for New York City"),
        ({"in_": "Congo"}, "CD for .*CG for "),
        ({"in_": "Passsau"}, r"no 'Passsau'; did you mean one of these\? 2855328 for Passau"),
        ({"in_": "Passau, France"}, "no 'Passau, France'; did you mean"),
        ({"in_": "northern Italy"}, "did you mean one of these. IT for Italy"),
        ({"in_": "Xqzzyw"}, "check the spelling"),
        ({"in_": "Alps"}, "no borders for Alps"),
        ({"in_": "DE,AT"}, "for several places, repeat --in"),
        ({"in_": "Монтана"}, "5667009 for Montana .region in United States.; 729114 for Montana .town"),
        ({"near": "Germany", "within": 50}, "too large to measure from"),
        ({"near": "120,48", "within": 50}, "latitude first"),
        ({"near": "Passau", "within": "far"}, "no distance"),
        ({"bbox": "1,2,3"}, "not four numbers"),
        ({"bbox": "13,49,14,48"}, "no box"),
    ],
)
def test_a_place_that_is_in_doubt_is_refused_with_a_way_out(options, message):
    with pytest.raises(StfiltersError, match=message):
        stfilters.select([], **options)


LONG = "The river has burst its banks in the old town and the council says that the number of people who were hurt is "


@pytest.mark.parametrize(
    ("first", "second", "is_copy"),
    [
        ("Bridge closed after the flood http://t.co/a", "RT @ann: Bridge closed after the flood http://t.co/b", True),
        ("Bridge closed after the flood", "Bridge closed  after the flood via @ann", True),
        (f"{LONG}12", f"RT @ann: {LONG[:100]}…", True),
        (f"RT @ann: {LONG[:100]}…", f"{LONG}12", True),
        (f"{LONG}12", f"{LONG}12", True),
        (f"{LONG}12", f"{LONG}15", False),
        ("Wow http://t.co/a", "RT @ann: Wow http://t.co/a", True),
        ("Wow http://t.co/a", "Wow http://t.co/b", False),
        ("http://t.co/a", "http://t.co/b", False),
    ],
)
def test_what_counts_as_a_copy(first, second, is_copy):
    assert stfilters.select([first, second], unique=True) == [first, second][: 2 - is_copy]


def test_the_first_copy_that_fits_is_kept_and_invert_gives_the_others():
    posts = [{"text": "Bridge closed", "created_at": f"201{year}-01-01T10:00:00Z"} for year in range(3)]
    assert stfilters.select(posts, unique=True, since="2011") == posts[1:2]
    assert stfilters.select(posts, unique=True, invert=True) == posts[1:]


def test_wordings_take_under_fifty_bytes_a_post_and_can_be_restored():
    keys = [wording_keys(f"{number} {LONG}") for number in range(20_000)]
    tracemalloc.start()
    seen = Wordings()
    seen.restore(bytearray())
    assert all(seen.is_new(*pair) for pair in keys)
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size < 50 * len(keys)
    (again := Wordings()).restore(bytearray(seen.unsaved()))
    assert not any(again.is_new(*pair) for pair in keys)
