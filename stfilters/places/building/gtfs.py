"""Reading the stops of a transit feed in GTFS: its stops.txt."""

import csv
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from stfilters.errors import StfiltersError
from stfilters.places.building.survey import Naming, Survey

_TABLE = "stops.txt"
_NEEDED = ("stop_name", "stop_lat", "stop_lon")
_STOPS_AND_STATIONS = ("", "0", "1")  # the other location types are entrances, paths and parts of platforms
_CURE = "give a GTFS feed as a zip file or a folder"


def read_gtfs(path: Path, survey: Survey, warn: Callable[[str], None]) -> None:
    """Add the feed's stops to the survey. A platform whose station is listed is left to that station."""
    stops: list[tuple[str, str, float, float]] = []
    listed: set[str] = set()
    unplaced: list[int] = []
    for line, row in _rows(path):
        if row.get("location_type", "") not in _STOPS_AND_STATIONS:
            continue
        lat, lon = (_degrees(path, line, row, column, limit) for column, limit in (("stop_lat", 90), ("stop_lon", 180)))
        if row["stop_name"] and (lat or lon):
            listed.add(row.get("stop_id", ""))
            stops.append((row.get("parent_station", ""), row["stop_name"], lat, lon))
        else:
            unplaced.append(line)
    if not stops:
        raise StfiltersError(f"{path}: {_TABLE} has no stop with a name and a point; {_CURE}")
    if unplaced:
        warn(f"{path}: left out for want of a name or a point: {len(unplaced):,} in {_TABLE}, from line {unplaced[0]}")
    for parent, name, lat, lon in stops:
        if not parent or parent not in listed:
            survey.add(Naming("stop", name), lat, lon)


def _degrees(path: Path, line: int, row: dict[str, str], column: str, limit: int) -> float:
    """An empty cell is 0, which is also how feeds write a point that they lack."""
    try:
        if abs(degrees := float(row[column].replace(",", ".") or 0)) <= limit:
            return degrees
    except ValueError:
        pass
    fault = f"{column} {row[column]!r} is not a number from -{limit} to {limit}"
    raise StfiltersError(f"{path}: {_TABLE}: line {line}: {fault}; give decimal degrees")


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        with _opened(path) as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
            header = text.readline()
            separator = max(",;\t", key=header.count)
            columns = [name.strip().lower() for name in next(csv.reader([header], delimiter=separator), [])]
            if lacking := [name for name in _NEEDED if name not in columns]:
                raise StfiltersError(f"{path}: {_TABLE} has no {' or '.join(lacking)} in its first line; {_CURE}")
            reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
            for cells in reader:
                if any(cells := [" ".join(cell.split()) for cell in cells]):
                    yield reader.line_num + 1, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))
    except UnicodeDecodeError as error:
        raise StfiltersError(f"{path}: {_TABLE} is not UTF-8, as GTFS requires; save it in that encoding") from error
    except OSError as error:
        raise StfiltersError(f"cannot read {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, csv.Error, EOFError, RuntimeError) as error:
        raise StfiltersError(f"{path} is damaged, or no transit feed ({error}); {_CURE}") from error


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """The table itself, or the one in a folder or a zip file. Some feeds are zipped with their folder."""
    if path.is_dir() or path.suffix.lower() == ".txt":
        if path.is_dir() and not (path / _TABLE).exists():
            raise StfiltersError(f"{path} has no {_TABLE}; {_CURE}")
        with (path / _TABLE if path.is_dir() else path).open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as bundle:
        names = [name for name in bundle.namelist() if PurePosixPath(name).name.lower() == _TABLE]
        if len(names) != 1:
            raise StfiltersError(f"{path} has {'more than one' if names else 'no'} {_TABLE}; {_CURE}")
        with bundle.open(names[0]) as member:
            yield member
