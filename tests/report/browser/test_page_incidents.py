"""The list of incidents, and an incident's card."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = '😱 <b>Aachen</b> </script><img src=x onerror="document.title=1"> &a=#1'


def test_the_page_opens_on_the_incidents_of_a_raw_stream(show, stream):
    page = show(stream)
    first = page.locator("#incidents tbody tr").first
    expect(first).to_be_in_viewport()
    expect(first.locator("td")).to_contain_text(["Explosion", "Leeds", "28 Nov 2013", "5", "12*", "5"])
    expect(first.locator(".dead .course")).to_be_visible()
    expect(page.locator("#incidents a")).to_have_text(["Explosion", "Plane crash", "Flood"])


def test_a_heading_sorts_either_way_and_unknown_values_come_last(show, stream):
    page = show(stream)
    for order, tolls in (("descending", ["8", "5", ""]), ("ascending", ["5", "8", ""])):
        page.click("th.dead button")
        expect(page.locator("th.dead")).to_have_attribute("aria-sort", order)
        expect(page.locator("td.dead")).to_have_text(tolls)
    page.click("th.date button")
    expect(page.locator("#incidents a")).to_have_text(["Flood", "Plane crash", "Explosion"])


def test_a_card_has_the_toll_over_time_and_each_figure_with_its_count_and_marked_posts(show, stream):
    page = show(stream)
    page.click("td.place >> text=Leeds")
    expect(page.locator("#card .tolls")).to_have_text("5 dead · 12 injured (by one post)")
    dead = page.locator(".slot[open]")
    expect(dead.locator(".plot b")).to_have_text(["5", "2"])
    dead.locator(".steps summary").click()
    expect(dead.locator(".steps td")).to_contain_text(["15:05", "2", "2 posts", "20:05", "5", "2 posts"])
    expect(dead.locator(".figure > :first-child > *")).to_have_text(["5", "2 posts", "at least 2", "2 posts"])
    dead.locator(".more").first.click()
    expect(dead.locator("mark")).to_have_text(["5", "five", "2"])
    expect(dead.locator(".post p").nth(1)).to_have_text("😱 Death toll in Leeds explosion rises to five")


@pytest.mark.parametrize("is_given", [False, True])
def test_a_pin_leads_to_its_posts_although_they_have_no_event_id(show, stream, template, pixel_of, is_given):
    given = [template("mine", ["4"], dead=5, latitude=53.8, longitude=-1.55)]
    page = show(stream + given * is_given)
    page.mouse.click(*pixel_of(page, "Leeds", pin=True))
    expect(page.locator("#total")).to_have_text("5 of 10 posts")
    expect(page.locator("#posts .post p")).to_contain_text(["Leeds"] * 5)


def test_kind_confidence_and_place_narrow_the_list(show, post, template):
    page = show(
        [
            post(1, "4 dead in Pernik"),
            post(2, "Aachen"),
            post(3, "Sofia"),
            template("a", ["1"], dead=4) | {"kind": "fire", "confidence": 0.9},
            template("b", ["2"], dead=1) | {"kind": "fire", "confidence": 0.6},
            template("c", ["3"], dead=2) | {"kind": "flood", "confidence": 0.6},
        ]
    )
    page.select_option("#kind", "fire")
    expect(page.locator("td.dead")).to_have_text(["4*", "1*"])
    page.select_option("#confidence", "0.8")
    expect(page.locator("td.dead")).to_have_text(["4*"])
    page.click("text=Remove all")
    page.click("#top-countries >> text=Bulgaria")
    expect(page.locator("td.dead")).to_have_text(["4*", "2*"])


def test_under_a_filter_an_incident_tells_how_many_of_its_posts_pass(show, stream):
    page = show(stream, "#time=2013-11-28T15:00:00Z/2013-11-28T17:00:00Z")
    expect(page.locator("td.posts")).to_have_text(["2 of 5"])
    page.click("#incidents a")
    expect(page.locator("#total")).to_have_text("2 of 10 posts")


def test_a_card_quotes_its_evidence_and_a_sample_is_called_one(show, post, template):
    posts = [post(n, f"Pernik shook, report {n}", event_id="first") for n in range(8)]
    page = show([*posts, template("first", ["3"], city="Pernik", depth=12)], "#incident=first", sample_size=4)
    expect(page.locator("#posts-note")).to_have_text("a sample of 4 of 8")
    page.click(".slot summary:has-text('12 km')")
    expect(page.locator(".slot[open] .post p")).to_have_text("Pernik shook, report 3")
    expect(page.locator(".slot[open] .figure b")).to_have_text(["12 km", "3 km"])


def test_a_template_without_its_posts_is_listed_and_says_so(show, template):
    about = {"kind": "road-accident", "name": "#a1", "confidence": 0.8, "post_count": 7}
    page = show([template("e", [], city="Aachen") | about | {"summary": {"id": "1", "text": "<b>Crash</b>"}}])
    expect(page.locator("td.posts")).to_have_text("7")
    page.click("#incidents a")
    expect(page.locator("#card h2")).to_have_text("Road accident: Aachen")
    expect(page.locator("#card .about")).to_have_text("#a1 · 7 posts, not in this page · confidence 0.80")
    expect(page.locator("#card blockquote")).to_have_text("<b>Crash</b>")


def test_a_users_text_stays_text_in_the_list_the_card_the_address_and_the_posts(show, post, template):
    page = show([post(MARKUP, MARKUP, event_id=MARKUP), template(MARKUP, [MARKUP], **{MARKUP: MARKUP, "dead": MARKUP})])
    page.click("#incidents a")
    page.reload()
    expect(page.locator("#card h2")).to_have_text(MARKUP)
    expect(page.locator("#posts .post p")).to_have_text(MARKUP)
    expect(page.locator("#posts .post p *")).to_have_text(["Aachen"])
    expect(page.locator("img")).to_have_count(0)
    assert page.title() == "Test"
