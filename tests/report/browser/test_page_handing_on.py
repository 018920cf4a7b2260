"""The view is in the address, and its rows can be saved."""

import csv
import io

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def rows_of(text):
    assert text[0] == "\ufeff"
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def test_the_view_outlasts_a_reload_and_back_undoes_one_choice_at_a_time(show, stream):
    page = show(stream)
    page.click("#top-countries >> text=United Kingdom")
    page.click("th.dead button")
    page.locator("#search").press_sequentially("dead")
    page.click("#incidents a >> text=Explosion")
    page.reload()
    expect(page.locator("#card h2")).to_have_text("Explosion: Leeds, United Kingdom")
    expect(page.locator("#search")).to_have_value("dead")
    expect(page.locator("#posts-note")).to_have_text("2 found in all 5")
    page.evaluate("history.back()")
    expect(page.locator("#incidents a")).to_have_text(["Plane crash", "Explosion"])
    page.evaluate("history.back()")
    expect(page.locator("#search")).to_have_value("")
    page.evaluate("history.go(-2)")
    expect(page.locator("#total")).to_have_text("All 10 posts")


def test_an_address_that_does_not_fit_the_page_shows_what_it_asks_for_and_can_be_undone(show, stream):
    page = show(stream, "#incident=gone&places=x&time=soon&nuts=constructor&sort=constructor&level=9&kind=%3Cb%3E%")
    expect(page.locator("#card")).to_contain_text("This page has no incident “gone”.")
    expect(page.locator(".chip")).to_contain_text(["gone", "<b>%", "constructor", "unknown place", "unknown time"])
    page.click("text=Remove all")
    expect(page.locator("#incidents a")).to_have_count(3)


def test_the_rows_in_view_are_saved_in_their_order(show, stream, save):
    page = show(stream, "#country=GB&sort=-dead&search=helicopter&order=newest")
    incidents = rows_of(save(page.locator("#save-incidents")))
    columns = ("kind", "date", "city", "longitude", "dead", "dead_witnesses", "injured", "post_count")
    assert [[row[name] for name in columns] for row in incidents] == [
        ["plane-crash", "2013-11-29", "Glasgow", "-4.26", "8", "2", "", "2"],
        ["explosion", "2013-11-28", "Leeds", "-1.55", "5", "2", "12", "5"],
    ]
    posts = rows_of(save(page.locator("#save-posts")))
    assert [(row["id"], row["event_id"]) for row in posts] == [(n, incidents[0]["event_id"]) for n in "65"]
    places = rows_of(save(page.locator("#save-places")))
    assert [(row["name"], row["posts"]) for row in places] == [("Leeds", "5"), ("Glasgow", "2")]


def test_a_saved_toll_keeps_its_qualifier(show, stream, save):
    [row] = rows_of(save(show(stream[:2]).locator("#save-incidents")))
    assert (row["dead"], row["qualifiers"]) == ("2", "dead: at least")


def test_all_rows_are_saved_and_not_only_those_that_are_drawn(show, template, save):
    page = show([template(f"e{n}", [], dead=n) for n in range(40)], "#sort=dead")
    assert [row["dead"] for row in rows_of(save(page.locator("#save-incidents")))] == list(map(str, range(40)))


def test_no_saved_cell_is_a_formula(show, post, template, save):
    cells = {
        "=1+1": "'=1+1",
        "@anna hello": "'@anna hello",
        ' -2, "she" said': ' \'-2, "she" said',
        "a;+1\n=2": "a;'+1\n'=2",
        "＝1 Köln 😱 ;-)": "'＝1 Köln 😱 ;-)",
    }
    posts = [post(n, text, f"2021-06-14T03:0{n}:00Z") for n, text in enumerate(cells)]
    page = show([*posts, template("=id", [], **{"=slot": "+1"})], "#order=oldest")
    assert [row["text"] for row in rows_of(save(page.locator("#save-posts")))] == list(cells.values())
    [incident] = rows_of(save(page.locator("#save-incidents")))
    assert (incident["event_id"], incident["'=slot"]) == ("'=id", "'+1")
