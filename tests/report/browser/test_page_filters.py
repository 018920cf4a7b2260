"""Filtering and searching: a number that is shown is the number that a click gives."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def records(post):
    return [
        *(post(n, f"Pernik shook, report {n}", "2021-06-14T03:09:00Z") for n in range(5)),
        post(5, "Pernik is calm again", "2021-06-15T12:00:00Z"),
        post(6, "Aachen", "2021-06-15T12:00:00Z"),
        *(post(n, "Sofia", "2021-06-14T09:00:00Z") for n in (7, 8)),
        post(9, "What was that?", None),
    ]


def test_the_map_and_the_timeline_filter_together(show, records, pixel_of):
    page = show(records)
    expect(page.locator("#map-note")).to_contain_text("1 post with no place")
    page.mouse.click(*pixel_of(page, "Pernik"))
    expect(page.locator("#filters")).to_contain_text("8 of 10 posts Pernik and 1 place nearby")
    page.locator("#timeline .bar").last.click()
    expect(page.locator("#posts .post p")).to_have_text(["Pernik is calm again"])
    page.click(".chip:has-text('Pernik')")
    expect(page.locator("#total")).to_have_text("2 of 10 posts")


def test_the_map_zooms_and_a_drag_moves_it_without_filtering(show, records, pixel_of):
    page = show(records)
    width = pixel_of(page, "Pernik")[0] - pixel_of(page, "Aachen")[0]
    page.click("#zoom-out")
    x, y = pixel_of(page, "Pernik")
    assert x - pixel_of(page, "Aachen")[0] == pytest.approx(width / 2, abs=2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 60, y)
    page.mouse.up()
    assert pixel_of(page, "Pernik")[0] == pytest.approx(x - 60, abs=1)
    expect(page.locator("#total")).to_have_text("All 10 posts")


def test_a_circle_counts_and_names_only_what_the_filter_keeps(show, post, pixel_of):
    abroad = {"source": "mention", "name": "Dimitrovgrad", "kind": "city", "country": "RS", "lat": 42.7, "lon": 23}
    page = show([post(0, "Pernik"), *(post(n, "Over the border", location=abroad) for n in (1, 2, 3))])
    page.click("#top-countries >> text=Bulgaria")
    page.mouse.move(*pixel_of(page, "Pernik"))
    expect(page.locator("#tooltip > *")).to_have_text(["1 post", "Pernik (Bulgaria): 1"])


@pytest.mark.parametrize("address", ["", "#nuts=BG414", "#country=BG&time=2021-06-14T03:00:00Z/2021-06-14T10:00:00Z"])
def test_a_click_on_any_row_gives_the_number_that_it_showed(show, records, address):
    page = show(records, address)
    for row in page.locator(".rank").all():
        shown, before = row.locator("b").inner_text(), page.url
        row.click()
        expect(page.locator("#total")).to_have_text(f"{shown} of 10 posts")
        page.evaluate("address => location.replace(address)", before if address else "#")


def test_a_places_country_counts_only_that_place(show, records):
    page = show(records)
    page.click("#top-places >> text=Sofia")
    expect(page.locator("#top-countries .rank")).to_have_text(["Bulgaria 2"])
    page.click("#top-countries .rank")
    expect(page.locator("#total")).to_have_text("2 of 10 posts")


def test_a_bar_that_the_filter_cuts_gives_the_number_that_it_showed(show, post):
    times = ["2021-06-14T03:00:00Z", "2021-06-14T05:00:00Z", "2021-09-01T00:00:00Z"]
    page = show([post(n, "Sofia", time) for n, time in enumerate(times)], "#time=2021-06-14T04:00:00Z/2022-01-01")
    page.locator("#timeline .bar").first.hover()
    expect(page.locator("#tooltip b")).to_have_text("1 post")
    page.locator("#timeline .bar").first.click()
    expect(page.locator("#total")).to_have_text("1 of 3 posts")


def test_posts_can_be_chosen_by_how_they_were_placed(show, post):
    profile = post(1, "Sofia")["location"] | {"source": "profile"}
    page = show([post(1, "Sofia"), post(2, "Home", location=profile)])
    page.select_option("#source", label="Placed by the author's profile (1)")
    expect(page.locator("#posts .post p")).to_have_text(["Home"])


def test_nuts_regions_go_by_their_names(show, records):
    page = show(records)
    expect(page.locator("#top-regions .rank")).to_have_text(["Yugozapaden BG418", "Köln DEA21"])
    page.select_option("#level", "3")
    page.click("#top-regions >> text=Städteregion Aachen")
    expect(page.locator(".chip")).to_have_text("Städteregion Aachen ×")


def test_a_search_finds_all_its_words_without_accents_and_in_place_names(show, stream):
    page = show(stream, "#order=oldest")
    for words, ids in {
        "helicopter glasgow": ["5", "6"],
        "koln": ["8", "9"],
        "KOELN uberflutet": ["8"],
        "scotland pub": ["5"],
        "wasser hoch": ["8"],
        "asgo": [],
        "(.*": [],
    }.items():
        page.fill("#search", words)
        expect(page.locator("#posts .id")).to_have_text(ids)
    for words, kind in {"glasgow helicopter": "Plane crash", "koln": "Flood", "germany": "Flood"}.items():
        page.fill("#find", words)
        expect(page.locator("#incidents a")).to_have_text([kind])


def test_a_search_says_what_it_leaves_out_and_leads_to_the_incident_of_a_post_outside_the_sample(show, stream):
    page = show(stream, "#search=police+leeds", sample_size=2)
    expect(page.locator("#posts")).to_have_text("No post in the sample has all the words of “police leeds”.")
    expect(page.locator("#unsearched")).to_contain_text("Not searched: 8 posts whose text is not in this page.")
    page.click("text=Show 1 incident with these words")
    expect(page.locator("#incidents a")).to_have_text(["Explosion"])
    expect(page.locator("#find")).to_have_value("police leeds")
    expect(show(stream, "#search=rubble").locator("#unsearched")).to_be_empty()


def test_a_search_puts_the_incident_at_a_place_before_one_whose_posts_speak_of_it(show, post, template):
    posts = [post(n, "As bad as in Leeds", event_id="far") for n in range(3)] + [post(3, "Smoke", event_id="there")]
    page = show([*posts, template("far", [], city="York"), template("there", [], city="Leeds")], "#find=leeds")
    expect(page.locator("td.place")).to_have_text(["Leeds", "York"])


def test_an_empty_list_says_why(show, stream):
    page = show(stream, "#search=zebra&find=zebra")
    expect(page.locator("#posts")).to_have_text("No post here has all the words of “zebra”.")
    expect(page.locator("#incidents tbody")).to_have_text(
        "No incident has all the words of “zebra”. "
        "An incident is found by its kind, name, place and the words that its posts use most."
    )
    page = show(stream, "#country=FR")
    expect(page.locator("#posts")).to_have_text("No post passes the filters.")
    expect(page.locator("#incidents tbody")).to_have_text("No incident passes the filters.")
    expect(page.locator("#timeline-note")).to_have_text("no post here has a time")
    expect(show(stream, sample_size=0).locator("#posts")).to_contain_text("the text of none of them is in this page")
    page = show([])
    expect(page.locator("#overview")).to_have_text("0 posts")
    expect(page.locator("#incidents tbody")).to_have_text("No incident was found in these posts.")
