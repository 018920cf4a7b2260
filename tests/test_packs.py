"""A damaged table of a language pack ends the run with its file and line."""

import csv
import os
import shutil
import subprocess
import sys

import pytest

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.places.entries import KINDS

TABLES = sorted(str(path.relative_to(packs.LANG)) for path in packs.LANG.rglob("*.tsv"))
POST = '{"lang": "en", "created_at": "2021-03-09T10:00:00Z", "text": "Quake in Leeds yesterday, 3 dead"}\n'


@pytest.fixture
def lang(tmp_path, monkeypatch):
    shutil.copytree(packs.LANG, tmp_path / "lang")
    monkeypatch.setattr(packs, "_DATA", tmp_path)
    return tmp_path / "lang"


def add(path, row):
    """Returns the new line's number."""
    content = path.read_bytes() + (row.encode() if isinstance(row, str) else row) + b"\n"
    path.write_bytes(content)
    return len(content.splitlines())


@pytest.mark.parametrize("table", TABLES)
def test_a_space_for_the_first_tab_is_named_in_every_row(lang, table):
    for row in packs.rows(*table.split("/", 1)):
        (lang / table).write_text("# A comment\n" + "\t".join(row).replace("\t", " ", 1) + "\n", "utf-8")
        with pytest.raises(StfiltersError, match=f"{table}: line 2: "):
            packs.rows(*table.split("/", 1))


@pytest.mark.parametrize("table", TABLES)
def test_a_table_reads_the_same_after_a_spreadsheet_has_saved_it(lang, table):
    before = packs.rows(*table.split("/", 1))
    lines = (lang / table).read_text("utf-8").splitlines()
    (lang / table).write_bytes("".join(f"{line}\t\t\r\n" for line in lines).encode("utf-8-sig"))
    assert packs.rows(*table.split("/", 1)) == before != []


@pytest.mark.parametrize("table", TABLES)
def test_a_table_reads_the_same_with_its_cells_in_quotation_marks(lang, table):
    before = packs.rows(*table.split("/", 1))
    lines = (lang / table).read_text("utf-8").splitlines()
    with (lang / table).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, "excel-tab", quoting=csv.QUOTE_ALL).writerows(line.split("\t") for line in lines)
    assert packs.rows(*table.split("/", 1)) == before


@pytest.mark.parametrize(
    ("table", "row", "cause"),
    [
        ("pack.tsv", "time_zone\tEurope/Paris", "'time_zone' is unknown"),
        ("pack.tsv", "name\tSaxon", "is on line"),
        ("pack.tsv", "clock\ttwelve", "12 or 24"),
        ("tokens.tsv", "split\tgonna", "one bar"),
        ("tokens.tsv", "whole\t\tw/o", "3 columns"),
        ("time.tsv", "month:13\tundecimber", "no meaning"),
        ("time.tsv", "holiday:02-30\tnever", "no meaning"),
        ("time.tsv", "day:1\t{mor|gen", "no partner"),
        ("time.tsv", "day:1\tmorrow\tnumbr", "third column"),
        ("time.tsv", "day:-1\tgestern fr\xfch".encode("cp1252"), "not UTF-8"),
        ("headings.tsv", "<unit>\ts\tsechzig\tmin", "a number"),
        ("spelling.tsv", "#f\tph", "a comment starts"),
        ("signals.tsv", "neben\t0,5\t0", "a number"),
        ("review.tsv", "SHELTER\tIst das {lable}?", "no braces"),
        ("places/countries.tsv", "3\tLU LI", "country code"),
        ("places/letters.tsv", "respell\tsz\ts", "one small letter"),
        ("places/names.tsv", "2950159\tname\tSpree-Athen, Bärlin", "more than one name"),
        ("places/sounds.tsv", "k\t(ck)", "a group"),
        ("places/phrases.tsv", "bearing\tnorth\tn", "a number"),
        ("places/phrases.tsv", "network\t2950159", "a value and its words"),
        ("places/phrases.tsv", "at\t.", "a word or a sign"),
        ("places/words.tsv", "ending\ts", "two or more"),
        ("events/units.tsv", "km\tzwei\tdoppel", "a number"),
    ],
)
def test_what_a_table_s_user_parses_is_checked(lang, table, row, cause):
    (path := lang / "de" / table).touch()
    with pytest.raises(StfiltersError, match=f"{table}: line {add(path, row)}: .*{cause}"):
        packs.rows("de", table)


def test_each_kind_of_place_may_have_generic_words(lang):
    (lang / "en/places/words.tsv").write_text("".join(f"{kind}\tword\n" for kind in KINDS))
    assert [row[0] for row in packs.rows("en", "places/words.tsv")] == list(KINDS)


@pytest.mark.parametrize(
    ("command", "table", "row"),
    [
        ("tokenize", "pack.tsv", "ordinal_sign ."),
        ("tag-time", "pack.tsv", "timezone\tEurope/Lundon"),
        ("tag-time", "time.tsv", "zone:Europe/Lundon\tlundon time"),
        ("tag-time", "time.tsv", "day:1\tmorrow{endings}"),
        ("ground", "places/countries.tsv", "3 LU"),
        ("extract-event", "events/earthquake.tsv", "daed\t_ perished"),
        ("extract-event", "events/earthquake.tsv", "dead\t_ <folk> perished"),
    ],
)
def test_the_run_stops_and_no_post_is_blamed(lang, command, table, row):
    line = add(lang / "en" / table, row)
    environment = os.environ | {"STFILTERS_PATH": str(lang.parent)}
    arguments = [sys.executable, "-m", "stfilters", command]
    done = subprocess.run(arguments, input=POST, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"{command}: {lang / 'en' / table}: line {line}: ")
