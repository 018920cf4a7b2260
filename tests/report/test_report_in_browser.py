"""The page in headless Chromium, used with the mouse as a reader would."""

import shutil

import pytest

from stfilters.events.schema import load_schema
from stfilters.report.page import render
from stfilters.report.summary import summarise

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")

MARKUP = '😱 <b>Aachen</b> </script><img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """show(records) opens their report. The test fails if the page raises an error or asks for another file."""
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
    file, complaints = tmp_path / "report.html", []
    page.on("pageerror", complaints.append)
    page.on("console", complaints.append)
    page.on("request", lambda request: request.url == file.as_uri() or complaints.append(request))

    def show(records, **options):
        file.write_text(render("Test", summarise(records, [load_schema("earthquake")], **options)), "utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert complaints == []


@pytest.fixture
def records(post, template):
    return [
        *(post(n, f"Pernik shook, report {n}", "2021-06-14T03:09:00Z", event_id="first") for n in range(5)),
        post(5, "Pernik is calm again", "2021-06-15T12:00:00Z"),
        post(6, MARKUP, "2021-06-15T12:00:00Z", event_id="second"),
        post(7, "What was that?", None),
        template("first", ["3"], city="Pernik", depth=12),
    ]


def circle_of(page, name):
    """Where the place is on the screen, once the map has been drawn again."""
    page.evaluate("() => new Promise(requestAnimationFrame)")
    pixel = page.evaluate("name => toScreen(project(data.places.find((place) => place.name === name)))", name)
    box = page.locator("#map canvas").bounding_box()
    return box["x"] + pixel["x"], box["y"] + pixel["y"]


def test_a_post_is_shown_as_text_with_its_span_marked(show, records):
    page = show(records)
    shown = page.locator("#posts .post p", has_text="Aachen")
    expect(shown).to_have_text(MARKUP)
    expect(shown.locator("*")).to_have_text(["Aachen"])
    assert page.title() == "Test"


def test_the_map_and_the_timeline_filter_together(show, records):
    page = show(records)
    expect(page.locator("#map-note")).to_contain_text("1 post with no place")
    page.mouse.click(*circle_of(page, "Pernik"))
    expect(page.locator("#filters")).to_contain_text("6 of 8 posts")
    expect(page.locator("#top-regions .rank")).to_have_text(["BG41 Pernik6"])
    page.locator("#timeline .bar").last.click()
    expect(page.locator("#posts .post p")).to_have_text(["Pernik is calm again"])
    page.locator("#filters .chip", has_text="Pernik").click()
    expect(page.locator("#filters")).to_contain_text("2 of 8 posts")
    expect(page.locator("#events h3 span")).to_have_text(["second"])


def test_the_map_zooms_and_a_drag_moves_it_without_filtering(show, records):
    page = show(records)
    width = circle_of(page, "Pernik")[0] - circle_of(page, "Aachen")[0]
    page.click("#zoom-out")
    x, y = circle_of(page, "Pernik")
    assert x - circle_of(page, "Aachen")[0] == pytest.approx(width / 2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 60, y)
    page.mouse.up()
    assert circle_of(page, "Pernik")[0] == pytest.approx(x - 60, abs=1)
    expect(page.locator("#filters")).to_contain_text("All 8 posts")


def test_a_card_opens_to_its_evidence_and_a_sample_is_called_one(show, records):
    page = show(records, sample_size=4)
    expect(page.locator("#posts-note")).to_have_text("a sample of 4 of 8")
    page.locator(".slot summary", has_text="12 km").click()
    expect(page.locator(".evidence .post p")).to_have_text("Pernik shook, report 3")
    expect(page.locator(".evidence")).to_contain_text("Also reported: 3 km")


def test_a_card_follows_its_evidence_when_posts_have_no_event_id(show, post, template):
    page = show(
        [post(1, "4 dead in Pernik"), post(2, "Aachen"), template("a", ["1"], dead=4), template("b", ["2"], dead=1)]
    )
    page.locator("#top-countries .rank", has_text="Bulgaria").click()
    expect(page.locator("#events h3 span")).to_have_text(["a"])


def test_the_page_fits_a_phone_and_can_be_empty(show, records):
    page = show(records)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    expect(show([]).locator("#overview")).to_have_text("0 posts")


def test_a_card_is_headed_by_its_kind_and_shows_its_summary_as_text(show, template):
    about = {"kind": "road-accident", "name": "#a1", "confidence": 0.8, "post_count": 7}
    page = show([template("e", [], city="Aachen") | about | {"summary": {"id": "1", "text": "<b>Crash</b>"}}])
    expect(page.locator("#events h3 span")).to_have_text("Road accident: Aachen")
    expect(page.locator(".card > .note")).to_have_text(["#a1 · 7 posts · confidence 0.8 · e", "“<b>Crash</b>”"])
