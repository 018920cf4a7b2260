"""The page in headless Chromium and Firefox. Every test here runs in both, on a local file and with no network."""

import shutil
from datetime import datetime, timedelta

import pytest

from stfilters import annotate
from stfilters.report.page import render
from stfilters.report.summary import summarise

# For each browser: the names of its program, and how it is started. Neither can look up a host or use a proxy.
# The channel "moz-firefox" drives an ordinary Firefox by WebDriver BiDi, in place of Playwright's own build.
BROWSERS = {
    "chromium": (
        ("chromium", "chromium-browser", "google-chrome"),
        {"args": ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]},
    ),
    "firefox": (
        ("firefox-esr", "firefox"),
        {
            "channel": "moz-firefox",
            "firefox_user_prefs": {
                "network.dns.disabled": True,
                "network.proxy.type": 0,
                "network.captive-portal-service.enabled": False,
            },
        },
    ),
}
PATIENCE_MS = 15_000


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, downloads):
    playwright = pytest.importorskip("playwright.sync_api")
    programs, options = BROWSERS[request.param]
    if not (program := next(filter(None, map(shutil.which, programs)), None)):
        pytest.skip(f"no {request.param} on PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        browser = driver[request.param].launch(executable_path=program, downloads_path=downloads, **options)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """show(records) opens their report. The test fails if the page raises an error or asks for another file."""
    page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
    file, complaints = tmp_path / "report.html", []
    for event in ("pageerror", "console"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.on("request", lambda asked: asked.url.startswith((file.as_uri(), "data:")) or complaints.append(asked))

    def show(records, address="", width=None, **options):
        file.write_text(render("Test", summarise(records, **options)), "utf-8")
        if width:
            page.set_viewport_size({"width": width, "height": 800})
        page.goto("about:blank")
        page.goto(file.as_uri() + address)
        return page

    yield show
    page.close()
    assert complaints == []


@pytest.fixture
def save(downloads):
    """save(button) is the text of the file that a click on it saves. Firefox tells Playwright of no such file."""

    def save(button):
        before = set(downloads.iterdir())
        button.click()
        for _ in range(PATIENCE_MS // 50):
            new = [file for file in set(downloads.iterdir()) - before if file.suffix not in (".part", ".crdownload")]
            if new and (text := new[0].read_bytes().decode()):
                return text
            button.page.wait_for_timeout(50)
        pytest.fail("no file was saved")

    return save


@pytest.fixture(scope="session")
def pixel_of():
    """pixel_of(page, "Pernik") is where that place is on the screen; with `pin`, the pin of the incident there."""

    def pixel_of(page, name, pin=False):
        page.locator("#map canvas").scroll_into_view_if_needed()
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        place = page.evaluate("name => toScreen(project(data.places.find((place) => place.name === name)))", name)
        box = page.locator("#map canvas").bounding_box()
        return round(box["x"] + place["x"]), round(box["y"] + place["y"] - 20 * pin)

    return pixel_of


# Hours after the first, and text. All are invented, and none has an `event_id`.
STREAM = [
    (0, "Explosion at a factory in Leeds, 2 people killed"),
    (1, "Leeds explosion: at least 2 dead, police say"),
    (2, "Leeds explosion: rescuers search the rubble"),
    (5, "😱 Death toll in Leeds explosion rises to five"),
    (7, "5 dead and 12 injured after the explosion in Leeds"),
    (30, "Police helicopter crashes into a pub in Glasgow tonight, 8 people killed"),
    (31, "Glasgow: 8 dead after the helicopter crash"),
    (32, "A helicopter flew over my house"),
    (60, "Hochwasser in Köln: Die Altstadt ist überflutet, 30 Menschen wurden verletzt"),
    (61, "Lovely weekend in Cologne"),
]


@pytest.fixture(scope="session")
def stream():
    times = [datetime(2013, 11, 28, 15, 5) + timedelta(hours=hours) for hours, _ in STREAM]
    posts = [
        {"id": str(n), "created_at": f"{times[n].isoformat()}Z", "text": text} for n, (_, text) in enumerate(STREAM)
    ]
    return list(annotate(posts))
