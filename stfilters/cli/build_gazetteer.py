from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from stfilters.cli.options import InputFile, OutputFile, check_files, common_options
from stfilters.outputs import format_for, is_stream
from stfilters.places.building.builder import extend_gazetteer
from stfilters.places.building.gtfs import read_gtfs
from stfilters.places.building.osm import read_osm
from stfilters.places.building.own_places import own_places, required_headings
from stfilters.places.building.sources import read_alternates, read_places, read_polygons
from stfilters.places.building.survey import Survey
from stfilters.stream.console import Console
from stfilters.stream.readers import read_table

Paths = tuple[Path, ...]


def _source(name: str, help_text: str, dir_okay: bool = False) -> Callable[[Any], Any]:
    return click.option(name, type=InputFile(dir_okay), multiple=True, help=f"{help_text} May be repeated.")


@click.command(params=[option for option in common_options() if option.name == "encoding"])
@_source("--geonames", "GeoNames' places: allCountries.zip, or a country's file such as BG.zip.")
@_source("--alternate-names", "GeoNames' alternateNamesV2.zip, for translations and Wikipedia and Wikidata links.")
@_source("--nuts", "Eurostat's NUTS polygons, as GeoJSON in degrees.")
@_source("--osm", "An OpenStreetMap extract (.osm.pbf), for its streets, stops, quarters and buildings.")
@_source("--gtfs", "A transit feed, as a zip file or a folder, for its stops.", dir_okay=True)
@_source("--csv", "Your own places: name, lat, lon, and optionally kind, aliases and population.")
@click.option("-o", "--output", type=OutputFile(), required=True, help="The new file.")
@click.option("-q", "--quiet", is_flag=True, help="No progress bar, no warnings and no summary.")
def build_gazetteer(
    geonames: Paths,
    alternate_names: Paths,
    nuts: Paths,
    osm: Paths,
    gtfs: Paths,
    csv: Paths,
    encoding: str | None,
    output: Path,
    quiet: bool,
) -> None:
    """Add streets, stops, GeoNames dumps, NUTS polygons and your own places to the shipped gazetteer.

    Example: stfilters build-gazetteer --osm city.osm.pbf --csv shelters.csv -o my.stf; ground --gazetteer my.stf
    """
    sources = geonames + alternate_names + nuts + osm + gtfs + csv
    if not sources:
        raise click.UsageError("Name at least one of --geonames, --alternate-names, --nuts, --osm, --gtfs and --csv.")
    check_files(click.get_current_context())
    format_for(output, ["model"])
    for path in sources:  # A mistyped name should not show only after minutes of work.
        path.stat()
    warn = Console("build-gazetteer", quiet).warn
    tables = [(path, read_table(path, required_headings(), encoding, warn=warn)) for path in csv]
    bar: dict[str, Any] = {"disable": quiet or None, "leave": False, "unit_scale": True}
    own = [place for path, rows in tables for place in own_places(str(path), rows, warn)]
    survey = Survey()
    for path in gtfs:
        read_gtfs(path, survey, warn)
    for path in tqdm(osm, "extracts", disable=quiet or None, leave=False):
        read_osm(path, survey)
    counts = extend_gazetteer(
        output,
        places=tqdm(chain.from_iterable(map(read_places, geonames)), "places", **bar),
        alternates=tqdm(chain.from_iterable(map(read_alternates, alternate_names)), "names", **bar),
        polygons=read_polygons(nuts) if nuts else None,
        own=own,
        survey=survey if osm or gtfs else None,
    )
    if not quiet:
        click.echo(
            f"{output}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items()), err=is_stream(output)
        )
