"""The page without a mouse."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

CONTROLS = "a, button, input, select, summary, #timeline"


@pytest.mark.parametrize("opens_card", [False, True])
def test_tab_goes_through_the_whole_page_and_stops_once_at_the_timeline_and_once_at_the_spans(show, stream, opens_card):
    page = show(stream)
    if opens_card:
        page.click("#incidents a")
        page.reload()
    stops = [one for one in page.locator(CONTROLS).all() if one.evaluate("one => one.checkVisibility()")]
    assert len(stops) > 15
    stops[0].focus()
    for stop in [*stops[1:], page.locator("#posts mark").first]:
        page.keyboard.press("Tab")
        expect(stop).to_be_focused()
    page.evaluate("document.body.append(Object.assign(document.createElement('button'), {id: 'beyond'}))")
    page.keyboard.press("Tab")
    expect(page.locator("#beyond")).to_be_focused()


def test_the_arrow_keys_move_along_the_timeline_and_enter_filters(show, stream):
    page = show(stream)
    page.focus("#timeline")
    for key in ("ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#tooltip")).to_contain_text("3 posts")
    assert page.get_attribute("#timeline", "aria-valuetext").startswith("3 posts, 28 Nov 2013, 16:00")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("3 of 10 posts")
    expect(page.locator("#timeline")).to_be_focused()


def test_the_arrow_keys_reach_each_span_and_it_says_what_it_means(show, stream):
    page = show(stream, "#search=glasgow&order=oldest")
    page.focus("#order")
    page.keyboard.press("Tab")
    meanings = {}
    for mark in page.locator("#posts .post").first.locator("mark").all():
        expect(mark).to_be_focused()
        meanings[mark.inner_text()] = page.locator("#tooltip b").inner_text()
        page.keyboard.press("ArrowRight")
    assert meanings["tonight"] == "night of 29 Nov 2013"
    assert meanings["Glasgow"] == "Glasgow, Scotland, United Kingdom"
    page.keyboard.press("ArrowUp")
    expect(page.locator("#posts mark").first).to_be_focused()


def test_the_focus_is_not_lost_when_a_choice_draws_the_page_anew(show, stream):
    page = show(stream)
    for control in ("th.dead button", "#top-countries .rank:has-text('United Kingdom')"):
        page.press(control, "Enter")
        expect(page.locator(control)).to_be_focused()
    page.press("#incidents a:text('Explosion')", "Enter")
    page.keyboard.press("Tab")
    expect(page.locator("text=All incidents")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#incidents a:text('Explosion')")).to_be_focused()


def test_a_phone_has_no_sideways_scrolling_and_targets_for_a_finger(show, stream):
    page = show(stream, width=390)
    for _ in ("the list", "a card"):
        assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        # An incident's whole row is its link's target.
        targets = page.locator("button, input, select, summary, #incidents tbody tr").filter(visible=True)
        sizes = targets.evaluate_all("all => all.map((one) => Math.min(one.offsetWidth, one.offsetHeight))")
        assert min(sizes) >= 44
        page.locator("#incidents a").first.dispatch_event("click")


def test_on_a_phone_the_bars_are_wide_and_each_tap_leads_to_finer_ones(show, post):
    page = show([post(n, "Sofia", f"{2011 + n // 9}-0{1 + n % 9}-14T03:09:00Z") for n in range(60)], width=390)
    periods = []
    for _ in range(3):
        periods.append(page.locator("#timeline-note").inner_text().split(" · ")[0])
        bar = page.locator("#timeline .bar:not(.unchosen)").first
        bar.hover()
        assert page.locator("#timeline .brush").bounding_box()["width"] >= 28
        bar.click()
    assert periods == ["posts per year", "posts per month", "posts per minute"]


def test_on_a_phone_a_tap_beside_a_small_circle_hits_it(show, post, pixel_of):
    page = show([*(post(n, "Sofia") for n in range(99)), post(99, "Aachen")], width=390)
    page.click("#zoom-fit")
    for _ in range(4):
        page.click("#zoom-out")
    x, y = pixel_of(page, "Aachen")
    page.mouse.click(x + 18, y)
    expect(page.locator("#posts .post p")).to_have_text(["Aachen"])
