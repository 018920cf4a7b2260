"""How the cost of extract-event grows with posts and with open incidents: python -m benchmarks.incident_scale."""

import random
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from itertools import islice
from pathlib import Path
from shlex import quote
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import click
import orjson

from benchmarks.speed.processes import count_lines, whole_file
from stfilters.places.gazetteer import Place, open_gazetteer
from stfilters.records import Record

START = datetime(2021, 3, 9, tzinfo=timezone.utc)
SECONDS = 24 * 3600  # All posts are from one day, so that no incident closes.
LATER_RUNS = 1, 1_000  # posts, added to the state file that the first run leaves
KINDS = ("Shooting", "Explosion", "Bus crash", "Landslide")  # None causes another, so one town can have all four.
REPORTS = (
    "{kind} in {town} kills {dead}",
    "{kind} in {town}: {dead} dead",
    "Police at the scene of a {kind} in {town}",
)


def towns(count: int, draw: random.Random) -> list[Place]:
    """Real ones from all over the world, and as many in a region as it happens to have."""
    gazetteer, found = open_gazetteer(), {}
    for _ in range(30 * count):
        if town := gazetteer.nearest_town(draw.uniform(-40, 60), draw.uniform(-125, 145)):
            found[town.geonames_id] = town
        if len(found) == count:
            break
    return list(found.values())


def posts(count: int, incidents: int) -> Iterator[Record]:
    """Invented reports, each of an incident drawn at random and each worded anew. They come annotated."""
    draw = random.Random(0)
    places = towns(-(-incidents // len(KINDS)), draw)
    words = ["".join(draw.choices(ascii_lowercase, k=7)) for _ in range(50_000)]
    for number in range(count):
        incident = number if number < incidents else draw.randrange(incidents)
        town, kind = places[incident // len(KINDS) % len(places)], KINDS[incident % len(KINDS)]
        report = draw.choice(REPORTS).format(kind=kind, town=town.name, dead=2 + incident % 7 + 3 * number // count)
        text = f"{report}. {words[incident % len(words)]} {' '.join(draw.choices(words, k=3))}"
        place = {name: getattr(town, name) for name in ("geonames_id", "name", "kind", "lat", "lon", "country")}
        start = text.index(town.name)
        span = {"start": start, "end": start + len(town.name), "text": town.name, "label": "LOCATION"}
        yield {
            "id": str(number),
            "lang": "en",
            "created_at": f"{START + timedelta(seconds=SECONDS * number // count):%Y-%m-%dT%H:%M:%SZ}",
            "text": text,
            "spans": [span | {"place": place | {"admin1": town.admin1, "timezone": town.timezone}}],
            "steps": ["tag-time", "tag-space", "ground"],
        }


def written(path: Path, records: Iterable[Record]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path


@click.command(help=__doc__)
@click.argument("sizes", nargs=-1, metavar="[POSTS:INCIDENTS]...")
def main(sizes: tuple[str, ...]) -> None:
    columns = "posts", "incidents", "found", "CPU s", "MB", "state MB", *(f"CPU s for {n:,} more" for n in LATER_RUNS)
    print(*columns, sep="\t")
    for size in sizes or ("25000:100", "200000:100", "12000:12000", "72000:72000"):
        count, incidents = map(int, size.split(":"))
        stream = posts(count + sum(LATER_RUNS), incidents)
        with TemporaryDirectory() as folder:
            dump, state, found = (Path(folder, name) for name in ("dump", "state", "found"))
            command = (
                f"{quote(sys.executable)} -m stfilters extract-event --min-confidence 0 --state {quote(str(state))}"
            )
            whole = whole_file(f"{command} -o {quote(str(found))}", written(dump, islice(stream, count)))
            figures = [whole.cpu, whole.memory, state.stat().st_size / 2**20]
            figures += [whole_file(command, written(dump, islice(stream, more))).cpu for more in LATER_RUNS]
            print(count, incidents, count_lines(found), *(f"{n:.1f}" for n in figures), sep="\t", flush=True)


if __name__ == "__main__":
    main()
