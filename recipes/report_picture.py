"""Make docs/report.png from invented posts: python -m recipes.report_picture FOLDER

The posts, their templates and the page are left in FOLDER. It needs playwright, pillow, and chromium on PATH.
"""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

import click
from PIL import Image
from playwright.sync_api import sync_playwright

from stfilters.stream.output import write_lines

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
TITLE = "Three invented earthquakes: no post here is real"
START = datetime(2021, 6, 14, tzinfo=timezone.utc)


class Quake(NamedTuple):
    hour: float  # after START
    magnitude: float
    injured: int
    posts: int
    country: str
    towns: dict[str, str]  # for each language, nearest first


QUAKES = {
    "invented-1": Quake(3.03, 5.8, 31, 2600, "Bulgaria", {
        "en": "Pernik Sofia Plovdiv Skopje Thessaloniki Varna Belgrade Bucharest",
        "bg": "Перник София Пловдив Благоевград Плевен Варна Бургас",
    }),
    "invented-2": Quake(29.7, 5.1, 8, 1500, "Germany", {
        "en": "Aachen Cologne Brussels Frankfurt Amsterdam Luxembourg",
        "de": "Aachen Köln Düsseldorf Frankfurt Stuttgart Hannover",
    }),
    "invented-3": Quake(46.4, 4.9, 4, 900, "Italy", {
        "en": "Udine Venice Ljubljana Zagreb Milan Bologna",
        "de": "Udine Klagenfurt Graz München Wien",
    }),
}  # fmt: skip
WORDINGS = {
    "en": [
        "Magnitude {magnitude} earthquake strikes near {centre}, {country} at {clock} UTC, depth 12 km",
        "At least {injured} injured after the {magnitude} magnitude quake hit {centre} on {weekday}",
        "Felt the earthquake in {town} this morning. The whole flat swayed and the cat ran off",
        "{town} airport reopened an hour ago after the runway was inspected",
        "Power is back in most of {town} since {weekday} morning, but lifts stay off",
        "Red Cross opens a shelter in {town} tonight. Bring blankets if you can 🙏",
        "Cracks in our stairwell here in {town}. An inspector arrives on Friday",
        "Trains from {town} are cancelled until tomorrow while engineers check the bridges",
        "Schools in {town} closed today after the earthquake, the mayor says",
        "Did anyone else feel that? My desk just moved",
    ],
    "de": [
        "Erdbeben bei {centre}: Auch in {town} wackelten am {wochentag} die Gläser",
        "Nach dem Beben bleibt der Bahnhof in {town} bis morgen Mittag gesperrt",
        "Die Feuerwehr in {town} rückte seit heute früh zu 40 Einsätzen aus",
    ],
    "bg": [
        "Силно земетресение разлюля {town} в {ден}, хората излязоха навън",
        "Училищата в {town} остават затворени до утре след труса",
    ],
}
WEEKDAYS = {"weekday": ("Monday", "Tuesday"), "wochentag": ("Montag", "Dienstag"), "ден": ("понеделник", "вторник")}


def invented_posts() -> Iterator[dict[str, str]]:
    """Each quake sets off a burst that dies away, and nearer towns post more."""
    chance = random.Random(1)
    for event_id, quake in QUAKES.items():
        onset = START + timedelta(hours=quake.hour)
        facts = quake._asdict() | {name: days[onset.weekday()] for name, days in WEEKDAYS.items()}
        for number in range(quake.posts):
            lang = chance.choice(list(quake.towns))
            towns = quake.towns[lang].split()
            [town] = chance.choices(towns, [1 / rank for rank in range(1, len(towns) + 1)])
            text = chance.choice(WORDINGS[lang]).format(**facts, centre=towns[0], town=town, clock=f"{onset:%H:%M}")
            posted = onset + timedelta(hours=chance.gammavariate(0.8, 6))
            fields = {"lang": lang, "created_at": f"{posted:%Y-%m-%dT%H:%M:%SZ}", "text": text}
            yield {"id": f"{event_id}-{number}", "event_id": event_id, **fields}


def photograph(page_file: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1500, "height": 830})
        page.goto(page_file.resolve().as_uri())
        page.screenshot(path=picture, full_page=True)
    Image.open(picture).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(picture, optimize=True)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Run invented posts through the whole job in FOLDER, and photograph their report."""
    folder.mkdir(parents=True, exist_ok=True)
    write_lines(invented_posts(), folder / "dump.jsonl")
    for arguments in (
        ["annotate", "dump.jsonl", "-o", "posts.jsonl"],
        ["extract-event", "posts.jsonl", "-o", "events.jsonl"],
        ["report", "posts.jsonl", "events.jsonl", "--title", TITLE, "-o", "report.html"],
    ):
        subprocess.run([sys.executable, "-m", "stfilters", *arguments], cwd=folder, check=True)
    photograph(folder / "report.html", PICTURE)


if __name__ == "__main__":
    main()
