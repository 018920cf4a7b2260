"""What OpenStreetMap extracts and transit feeds say of an area, before its pieces are joined into places."""

from array import array
from typing import NamedTuple

from stfilters.arrays import Array

OSM_TYPES = ("node", "way", "relation")
_ADDRESS_CELLS_PER_DEGREE = 500


class Naming(NamedTuple):
    sort: str  # one of FEATURES, "street", or "" for a park or the like
    name: str
    others: tuple[str, ...] = ()


class Settlement(NamedTuple):
    kind: str  # "city" or "district"
    names: tuple[str, ...]
    lat: float
    lon: float
    population: int
    is_town: bool  # rather than a village or a part of a town


class Boundary(NamedTuple):
    level: int
    names: tuple[str, ...]
    lines: list[Array]  # of [lon, lat] points; together they form closed rings


def osm_id(packed: int) -> str:
    """Of a number from `Survey.add`. 0 stands for no id."""
    number, osm_type = divmod(packed - 1, len(OSM_TYPES))
    return f"{OSM_TYPES[osm_type]}/{number}" if packed else ""


class Survey:
    """A piece is one point of a named thing: a platform, a building, or a short stretch of a street.

    Pieces go straight into packed columns, at 28 bytes each.
    """

    def __init__(self) -> None:
        self.namings: dict[Naming, int] = {}
        self.naming, self.lat, self.lon = array("i"), array("f"), array("f")
        self.km = array("f")  # the length of a stretch, or how far an area reaches from its middle
        self.osm = array("q")
        self.city = array("i")  # that of its own address, as a position in `cities`, or -1
        self.cities: dict[str, int] = {}
        self.addresses: dict[tuple[int, int], int] = {}  # the city of one address in each small cell
        self.settlements: dict[str, Settlement] = {}  # by OSM id
        self.boundaries: dict[str, Boundary] = {}
        self.credits: list[str] = []

    def add(
        self, naming: Naming, lat: float, lon: float, km: float = 0, osm: tuple[str, int] | None = None, city: str = ""
    ) -> None:
        self.naming.append(self.namings.setdefault(naming, len(self.namings)))
        self.lat.append(lat)
        self.lon.append(lon)
        self.km.append(km)
        self.osm.append(osm[1] * len(OSM_TYPES) + OSM_TYPES.index(osm[0]) + 1 if osm else 0)
        self.city.append(self._city_number(city) if city else -1)

    def add_address(self, city: str, lat: float, lon: float) -> None:
        cell = round(lat * _ADDRESS_CELLS_PER_DEGREE), round(lon * _ADDRESS_CELLS_PER_DEGREE)
        if cell not in self.addresses:
            self.addresses[cell] = self._city_number(city)

    def address_points(self) -> list[tuple[float, float]]:
        return [(north / _ADDRESS_CELLS_PER_DEGREE, east / _ADDRESS_CELLS_PER_DEGREE) for north, east in self.addresses]

    def _city_number(self, city: str) -> int:
        return self.cities.setdefault(city, len(self.cities))
