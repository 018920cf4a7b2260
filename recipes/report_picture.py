"""Make docs/report.png from invented posts: python -m recipes.report_picture FOLDER

The posts and the page are left in FOLDER. It needs playwright, pillow, and chromium on PATH.
"""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import click
from PIL import Image
from playwright.sync_api import FloatRect, sync_playwright

from stfilters.stream.output import write_lines

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
TITLE = "An invented week: no post here is real"
WIDTH = 1400
VIEWS = ((0, 752), (80, 672))  # the top and height of each, in pixels
START = datetime(2021, 6, 14, tzinfo=timezone.utc)


class Incident(NamedTuple):
    hour: float  # after START
    posts: int
    called: str
    towns: str  # nearest first
    dead: tuple[int, ...]  # as the toll changes
    injured: tuple[int, ...]
    local: str = ""  # a post in the local language


INCIDENTS = [
    Incident(3, 900, "magnitude 5.8 earthquake", "Pernik Sofia Radomir", (2, 5, 9, 14), (20, 31, 48),
             "Силно земетресение в Перник, хората излязоха навън"),
    Incident(29, 640, "explosion", "Leipzig", (1, 3, 6), (12, 25),
             "Nach der Explosion in Leipzig bleibt der Bahnhof zu"),
    Incident(50, 480, "flood", "Passau Linz", (1, 2, 4), (),
             "Hochwasser in Passau: Die Altstadt steht seit heute unter Wasser"),
    Incident(77, 330, "train crash", "Udine", (3, 8, 7), (30, 42)),
    Incident(96, 240, "wildfire", "Volos Larissa", (), (4, 9)),
    Incident(110, 150, "building collapse", "Lyon", (2, 3), (6, 11)),
    Incident(124, 110, "tornado", "Lublin", (1,), (8, 15)),
]  # fmt: skip
WORDINGS = [
    "{What} in {centre}: {toll}, officials say",
    "Police confirm {toll} after the {what} in {centre} on {weekday}",
    "{What} hits {centre}. {toll} so far",
    "Red Cross opens a shelter in {town} tonight after the {what}",
    "Schools in {town} are closed today after the {what}, the mayor says",
    "Roads around {town} stay shut until tomorrow after the {what}",
]
ENDINGS = ("", "Stay safe.", "More soon.", "Pictures follow.", "Please share.", "Via local radio.", "So sad.")
HOURS_A_FIGURE = 4


def invented_posts() -> Iterator[dict[str, str]]:
    """Each incident sets off a burst that dies away. Nearer towns post more, and some posts lag behind the toll."""
    chance = random.Random(1)
    for incident in INCIDENTS:
        onset, towns = START + timedelta(hours=incident.hour), incident.towns.split()
        for number in range(incident.posts):
            hours = chance.gammavariate(0.9, 7)
            step = int(hours * chance.uniform(0.7, 1) / HOURS_A_FIGURE)
            tolls = {"dead": incident.dead, "injured": incident.injured}
            toll = " and ".join(f"{counts[: step + 1][-1]} {who}" for who, counts in tolls.items() if counts)
            [town] = chance.choices(towns, [1 / rank**2 for rank in range(1, len(towns) + 1)])
            names = {"what": incident.called, "What": incident.called.capitalize(), "centre": towns[0], "town": town}
            text = f"{chance.choice(WORDINGS)}. {chance.choice(ENDINGS)}".format(
                **names, toll=toll, weekday=f"{onset:%A}"
            )
            yield {
                "id": f"invented-{incident.hour}-{number}",
                "created_at": f"{onset + timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}",
                "text": incident.local if incident.local and number % 5 == 0 else text.strip(),
            }


def photograph(page_file: Path, picture: Path) -> None:
    """The list of incidents, and below it the first one's card."""
    views = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": WIDTH, "height": 1200})
        page.goto(page_file.resolve().as_uri())
        for top, height in VIEWS:
            clip: FloatRect = {"x": 0, "y": top, "width": WIDTH, "height": height}
            views.append(Image.open(BytesIO(page.screenshot(clip=clip))))
            page.locator("#incidents a").first.dispatch_event("click")
    whole = Image.new("RGB", (WIDTH, sum(view.height for view in views)))
    whole.paste(views[0])
    whole.paste(views[1], (0, views[0].height))
    whole.quantize(256, Image.Quantize.FASTOCTREE).save(picture, optimize=True)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Make the report on some invented posts in FOLDER, and photograph it."""
    folder.mkdir(parents=True, exist_ok=True)
    write_lines(invented_posts(), folder / "dump.jsonl")
    command = [sys.executable, "-m", "stfilters", "report", "dump.jsonl", "--title", TITLE, "-o", "report.html"]
    subprocess.run(command, cwd=folder, check=True)
    photograph(folder / "report.html", PICTURE)


if __name__ == "__main__":
    main()
