"""`stfilters report` as a real process, and the file that it writes."""

import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import orjson

from stfilters.report.page import ASSETS, render
from stfilters.report.summary import summarise

ROOT = Path(__file__).parents[2]


class Markup(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


def report(*arguments, stdin=b""):
    command = [sys.executable, "-m", "stfilters", "report", *map(str, arguments)]
    return subprocess.run(command, input=stdin, cwd=ROOT, capture_output=True, timeout=120)


def summary_of(page):
    return orjson.loads(re.search(rb'<script id="summary"[^>]*>(.*?)</script>', page, re.DOTALL)[1])


def test_a_raw_dump_and_templates_give_one_page_from_two_files_or_one_stream(tmp_path):
    files = [ROOT / "examples/dump.jsonl", ROOT / "examples/kb.jsonl"]
    done = report(*files, "-o", tmp_path / "report.html")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    page = (tmp_path / "report.html").read_bytes()
    assert "CL" in {place["country"] for place in summary_of(page)["places"]}
    assert [card["id"] for card in summary_of(page)["events"] if card["slots"]] == ["valparaiso", "pernik"]
    assert report(stdin=b"".join(file.read_bytes() for file in reversed(files))).stdout == page


def test_with_no_template_it_finds_the_incidents_that_extract_event_does():
    stream = ROOT / "examples/stream.jsonl"
    templates = subprocess.run([sys.executable, "-m", "stfilters", "extract-event", stream], capture_output=True).stdout
    page = report(stream).stdout
    assert report(stream, "-", stdin=templates).stdout == page
    found = {card["kind"]: (card["posts"], card["post_count"]) for card in summary_of(page)["events"]}
    assert found == {"explosion": (2, 2), "storm": (2, 2), "flood": (1, 1), "road-accident": (1, 1)}


def test_the_kind_and_the_confidence_of_the_incidents_can_be_chosen():
    stream = ROOT / "examples/stream.jsonl"
    assert [card["kind"] for card in summary_of(report(stream, "--schema", "storm").stdout)["events"]] == ["storm"]
    assert summary_of(report(stream, "--min-confidence", "1").stdout)["events"] == []


def test_a_bad_line_is_reported_and_counted_in_the_page(post):
    done = report(stdin=orjson.dumps(post(1, "Quake in Sofia")) + b'\n{"cut off\n')
    assert done.returncode == 3
    assert b"line 2" in done.stderr
    assert done.stdout.startswith(b"<!DOCTYPE html>")
    assert [summary_of(done.stdout)["totals"][name] for name in ("posts", "errors")] == [1, 1]


def test_equal_texts_that_came_without_ids_all_count():
    totals = summary_of(report("--lang", "en", stdin=b'{"text": "Felt it"}\n' * 3).stdout)["totals"]
    assert (totals["posts"], totals["repeats"]) == (3, 0)


def test_no_text_becomes_markup(post, template):
    text = "</script><!--<img src=x> $title"
    page = render(text, summarise([post(text, text, event_id=text), template(text, [text], **{text: text})]))
    assert Markup(page).tags == Markup(render("", summarise([]))).tags
    assert summary_of(page.encode())["posts"][0]["pieces"] == [text]


def test_the_page_refers_to_nothing_outside_itself_and_its_policy_allows_nothing():
    tags = Markup(render("", summarise([]))).tags
    assert [fields[name] for _, fields in tags for name in ("src", "href") if name in fields] == ["data:,"]
    [policy] = [fields["content"] for _, fields in tags if fields.get("http-equiv") == "Content-Security-Policy"]
    assert policy.startswith("default-src 'none';")
    assert not re.search(r"unsafe|http|\*", re.sub("'sha256-.*?'", "", policy))


def test_every_script_and_the_maps_licence_are_in_the_page():
    page = render("", summarise([]))
    assert all(script.read_text("utf-8") in page for script in ASSETS.glob("*.js"))
    assert "Michael Bostock" in page
