"""Invented posts about the streets and buildings of OpenStreetMap extracts: python -m benchmarks.local_posts CORPORA

The wordings are model-written. What a post is about is drawn from the extract itself, not from the gazetteer, so a
place that the builder loses counts as a miss. Only the name of its town is the gazetteer's.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import numpy as np

from recipes.corpora import corpora_argument, raw_lines
from stfilters import annotate
from stfilters.pipeline import ANNOTATE
from stfilters.places.building.builder import extend_gazetteer
from stfilters.places.building.osm import read_osm
from stfilters.places.building.survey import Survey
from stfilters.places.gazetteer import Gazetteer, open_gazetteer
from stfilters.places.geometry import distance_km
from stfilters.places.spelling import name_key
from stfilters.records import Record

EXTRACTS = ("heidelberg", "liechtenstein")
FINAL_SEED = 2718  # The rules were developed on seeds below 100.
_ROADS = {"primary", "secondary", "tertiary", "unclassified", "residential", "living_street", "pedestrian", "service"}
_BUILDINGS = {"school", "hospital", "university", "townhall", "theatre", "place_of_worship", "fire_station"}
_BUILDING_SHARE, _ENGLISH_SHARE, _TOWN_SHARE, _GEO_SHARE = 0.25, 0.35, 0.5, 0.25
_SLACK_KM = 0.3

# {at} is the name with its preposition, {name} the bare name, and {town} " in" its town, or nothing.
_WORDINGS = {
    "de": [
        "Unfall {at}{town}, zwei Autos beteiligt",
        "Feuerwehr ist gerade {at}{town} im Einsatz. Weiß jemand mehr?",
        "{name}{town} nach Wasserrohrbruch gesperrt",
        "Stromausfall {at}{town} seit 20 Minuten 😕",
        "Achtung, {at}{town} liegt ein Baum quer",
        "Polizei sucht Zeugen: Einbruch {at}{town} https://example.org/a1",
        "@nachbarin Bei uns {at}{town} steht der Keller unter Wasser",
        "Rauchentwicklung gemeldet, Einsatzort {name}{town}",
        "Was ist denn {at}{town} los?? Überall Blaulicht",
        "Hab meinen Schlüssel heute früh {at}{town} verloren, bitte RT",
        "+++ Brand {at}{town} +++ Fenster geschlossen halten",
        "Update: {name}{town} ist wieder frei. Danke an alle Helfer!",
        "Radfahrerin {at}{town} angefahren und leicht verletzt #polizei",
        "Gasgeruch {at}{town}, Anwohner müssen raus",
    ],
    "en": [
        "Crash {at}{town}, avoid the area",
        "Fire crews are {at}{town} right now",
        "{name}{town} closed because of flooding",
        "Anyone know why the police are {at}{town}?",
        "Power is out {at}{town} again",
        "Huge tree down {at}{town} after the storm https://example.org/b2",
        "@friend stuck {at}{town}, will be late",
        "Lost dog last seen near {name}{town}. Please share!",
        "Smoke reported, location {name}{town}",
        "Just saw three ambulances heading to {name}{town} #breaking",
    ],
}
_SHORT = {
    "stra(ß|ss)e$": ["str.", "str", "strasse", "straße"],
    "Stra(ß|ss)e$": ["Str.", "Str", "Strasse", "Straße"],
    "platz$": ["pl."],
    "Road$": ["Rd", "Rd."],
    "Street$": ["St", "St."],
    "Drive$": ["Dr"],
    "Avenue$": ["Ave"],
    "Lane$": ["Ln"],
    "Court$": ["Ct"],
}
_ADJECTIVE = re.compile(r"^(Alt|Neu|Ober|Unter|Lang|Klein|Gro(?:ß|ss)|Hinter|Vorder|Mittler)e[rs]? ")


class Thing(NamedTuple):
    name: str
    is_building: bool
    lat: float
    lon: float


def things_in(extract: Path) -> list[list[Thing]]:
    """For each name of a street or building, the ways that bear it."""
    import osmium

    found = defaultdict(list)
    for way in osmium.FileProcessor(extract).with_locations().with_filter(osmium.filter.KeyFilter("name")):
        name, points = way.tags["name"], [node for node in way.nodes if node.location.valid()] if way.is_way() else []
        is_building = way.tags.get("building", "no") != "no" or way.tags.get("amenity") in _BUILDINGS
        # A bare number, which mappers put there in error, is no name.
        if points and (is_building or way.tags.get("highway") in _ROADS) and any(map(str.isalpha, name)):
            middle = points[len(points) // 2]
            found[name, is_building].append(Thing(name, is_building, middle.lat, middle.lon))
    return [found[key] for key in sorted(found)]


def _town(gazetteer: Gazetteer, thing: Thing) -> str:
    """That of the nearest place with its name, or else the nearest."""
    places = gazetteer.lookup(thing.name)
    near = sorted((_gap_km(thing, one.lat, one.lon, one.radius_km), one.town_name) for one in places if one.town_name)
    if near and near[0][0] <= _SLACK_KM:
        return near[0][1]
    town = gazetteer.nearest_town(thing.lat, thing.lon)
    return town.name if town else ""


def _gap_km(thing: Thing, lat: float, lon: float, radius_km: float) -> float:
    return float(distance_km(thing.lat, thing.lon, lat, lon)) - radius_km


def _respelt(name: str, random: Random) -> str:
    if random.random() < 0.4:
        for ending, forms in _SHORT.items():
            name = re.sub(ending, random.choice(forms), name)
    if random.random() < 0.25:
        name = name.replace("-", " ")
    if random.random() < 0.08:
        name = name.translate({ord("ä"): "ae", ord("ö"): "oe", ord("ü"): "ue", ord("ß"): "ss"})
    return name


def _with_preposition(name: str, thing: Thing, lang: str, random: Random) -> str:
    if lang == "en":
        words = ["at", "at the", "outside", "near"] if thing.is_building else ["on", "in", "near"]
        return f"{random.choice(words)} {name}"
    if re.match("(Im|Am|An|Auf|In|Zum|Zur|Bei|Beim|Hinter) ", name):
        return random.choice([name, name[0].lower() + name[1:]])
    name = _ADJECTIVE.sub(r"\1en ", name)
    if re.search("(e|gass|ung|ei)$", thing.name):
        return f"{random.choice(['in der', 'an der', 'bei der' if thing.is_building else 'auf der'])} {name}"
    return f"{random.choice(['im', 'am', 'beim' if thing.is_building else 'auf dem'])} {name}"


def invented_post(thing: Thing, town: str, random: Random) -> Record:
    lang = "en" if random.random() < _ENGLISH_SHARE else "de"
    name, draw = _respelt(thing.name, random), random.random()
    if random.random() < 0.08:
        name = "#" + re.sub(r"\W", "", name)
    elif not thing.is_building and random.random() < 0.2:
        name += f" {random.randint(1, 90)}{random.choice(['', '', '', 'a'])}"
    frame = "{}"
    tag = "#" + re.sub(r"\W", "", town)
    if draw < _TOWN_SHARE:
        frame, town = random.choice(
            [("{}", f" in {town}")] * 3
            + [("{}", f", {town}"), ("{}", f" ({town})"), (f"{town}: {{}}", ""), (f"{{}} {tag}", "")]
        )
    at = _with_preposition(name, thing, lang, random)
    text = frame.format(random.choice(_WORDINGS[lang]).format(at=at, name=name, town=town * (draw < _TOWN_SHARE)))
    post: Record = {"text": text.lower() if random.random() < 0.15 else text}
    if _TOWN_SHARE <= draw < _TOWN_SHARE + _GEO_SHARE:  # about 300 m from the place
        post["geo"] = {"lat": thing.lat + random.gauss(0, 0.002), "lon": thing.lon + random.gauss(0, 0.003)}
    return post


def invented_posts(extracts: Sequence[Path], gazetteer: Path, seed: int) -> Iterator[tuple[Thing, Record]]:
    """Every name is as likely as any other of its sort."""
    random, named = Random(seed), [ways for extract in extracts for ways in things_in(extract)]
    streets, buildings = ([ways for ways in named if ways[0].is_building == sort] for sort in (False, True))
    while True:
        thing = random.choice(random.choice(buildings if random.random() < _BUILDING_SHARE else streets))
        yield thing, invented_post(thing, _town(open_gazetteer(gazetteer), thing), random)


def _grounded(posts: Sequence[Record], gazetteer: Path) -> list[Record]:
    return annotate(posts, [*ANNOTATE[:-1], ("ground", {"gazetteer": gazetteer})])


def _answers(record: Record) -> list[Record]:
    places = (span.get("place") for span in record["spans"])
    return [place for place in places if place and place["kind"] in ("street", "facility")]


def _is_right(thing: Thing, place: Record) -> bool:
    """It has the name, is of the same sort, and reaches to the way that was drawn."""
    is_way = place["kind"] == "street" or place["feature"] in ("square", "bridge")
    is_alike = name_key(place["name"]) == name_key(thing.name) and is_way != thing.is_building
    is_there = _gap_km(thing, place["lat"], place["lon"], place["radius_km"]) <= _SLACK_KM
    return is_alike and is_there and place["feature"] not in ("stop", "exit")


def build(extracts: Sequence[Path], path: Path) -> Path:
    survey = Survey()
    for extract in extracts:
        read_osm(extract, survey)
    extend_gazetteer(path, survey=survey)
    return path


def measure(
    extracts: Sequence[Path], gazetteer: Path, seed: int, count: int, show: bool = False
) -> tuple[float, float]:
    """The share of posts with the right feature, and the share of the streets and buildings given that are right."""
    things, posts = zip(*islice(invented_posts(extracts, gazetteer, seed), count), strict=True)
    verdicts = []
    for thing, record in zip(things, _grounded(posts, gazetteer), strict=True):
        verdicts.append(right := [_is_right(thing, place) for place in _answers(record)])
        if show and not (right and all(right)):
            found = [
                (span["text"], span["place"] and span["place"]["name"]) for span in record["spans"] if "place" in span
            ]
            click.echo(f"{'wrong' if right else 'missed'} {thing.name!r} {record.get('geo')}: {record['text']} {found}")
    return 100 * float(np.mean(list(map(any, verdicts)))), 100 * float(
        np.mean([one for all_ in verdicts for one in all_])
    )


def false_marks(texts: Sequence[str], gazetteer: Path, show: bool = False) -> tuple[int, int]:
    """How many of the posts gain a span by the area's names, and how many get one of its places."""
    posts = [{"text": text, "lang": "de"} for text in texts]
    marked = placed = 0
    for before, after in zip(annotate(posts), _grounded(posts, gazetteer), strict=True):
        old, spans = ([span for span in record["spans"] if "place" in span] for record in (before, after))
        covered = {at for span in old for at in range(span["start"], span["end"])}
        new = [span["text"] for span in spans if covered.isdisjoint(range(span["start"], span["end"]))]
        known = [(place["lat"], place["lon"]) for span in old if (place := span["place"])]
        places = [(span["text"], span["place"]) for span in spans if span["place"] and span["place"]["osm"]]
        own = [text for text, place in places if (place["lat"], place["lon"]) not in known]
        marked, placed = marked + bool(new), placed + bool(own)
        if show and (new or own):
            click.echo(f"marked {new}, placed {own}: {after['text']}")
    return marked, placed


@click.command()
@corpora_argument
@click.option("--extract", "names", multiple=True, default=EXTRACTS, show_default=True)
@click.option("--seed", default=FINAL_SEED, show_default=True)
@click.option("--posts", default=300, show_default=True)
@click.option("--tweets", default=5000, show_default=True, help="How many raw German tweets to search for false marks.")
@click.option("--show", is_flag=True, help="Print each error.")
def main(corpora: Path, names: Sequence[str], seed: int, posts: int, tweets: int, show: bool) -> None:
    """Build a gazetteer from the extracts in CORPORA, and ground invented posts and unrelated tweets with it."""
    extracts = [corpora / "gazetteer" / "osm" / f"{name}.osm.pbf" for name in names]
    with TemporaryDirectory() as folder:
        gazetteer = build(extracts, Path(folder, "area.stf"))
        right, precision = measure(extracts, gazetteer, seed, posts, show)
        click.echo(f"{posts} invented posts: the right feature for {right:.1f}%, at a precision of {precision:.1f}%")
        texts = Random(seed).sample(sorted(set(raw_lines(corpora, "de.tweets"))), tweets)
        marked, placed = false_marks(texts, gazetteer, show)
        click.echo(f"{tweets} unrelated tweets: {marked} gain a span, and {placed} get a place in the area")


if __name__ == "__main__":
    main()
