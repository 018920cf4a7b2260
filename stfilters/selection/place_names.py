"""Which place the user means by a name or a code, and what to offer if that is in doubt."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.places import nuts
from stfilters.places.entries import LEVELS, POINT_KINDS, Role
from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.matching import TOWNS, Form, Matches, NameIndex, NameMatcher, merged
from stfilters.places.spelling import name_key

Warn = Callable[[str], None]

_ISO_CODE = re.compile(r"[A-Za-z]{2}-[A-Za-z\d]{1,3}|[A-Z]{3}")
# The forms in which a name is that of the whole place. A misspelling or "northern Italy" only gives a suggestion.
_NAMING = (Form.EXACT, Form.QUALIFIED, Form.GENERIC, Form.TRANSLITERATED, Form.SOUND)
# The limits are set by judgement.
_LEAD = 10  # how many times as large as any namesake a place must be, to be taken without asking
_NOTED = 50  # Up to this lead, the user is told which was taken.
_LESSER_SHARE = 0.1  # what a place's size counts for under a name that is not its usual one
_ALIAS_SHARE = 0.01  # and under one that only sounds like it, or that is of an unknown language and age
_HOME_FACTOR = 10  # for a place in the country of the language that the name is in
_UNCOUNTED = 200  # people in a village whose number is not known
_QUARTER_SHARE = 0.01  # of its town's people, for such a quarter
_TOWN_SHARE = 1 / 3  # of its region's people, from which on the name of both means the town
_CAPITAL = 2  # its `seat`
_MOST_LISTED = 8
_KIND_WORDS = {"city": "town", "district": "quarter", "admin1": "region", "admin2": "district"}
_description = attrgetter("name", "kind", "admin1", "country")


def place_meant(gazetteer: Gazetteer, name: str, option: str, warn: Warn) -> Place | nuts.NutsRegion:
    """By its GeoNames id, its ISO or NUTS code, or its name in any pack's language."""
    if name.isdecimal() and len(name) < 10:
        if known := gazetteer.by_id(int(name)):
            return known
        raise StfiltersError(f"{option}: the gazetteer has no place with the GeoNames id {name}; give its name")
    if len(name) == 2 and (country := gazetteer.country(name)):
        return country
    if len(name) == 2 and any(code.startswith(name) for code in gazetteer.meta["nuts"]):  # Greece is EL there.
        return nuts.NutsRegion(name, name)
    regions = [region for version in nuts.VERSIONS for region in nuts.regions_called(name, version)]
    if regions and regions[0].code == name.upper() and (name.isupper() or not name.isalpha()):
        return regions[0]
    if _ISO_CODE.fullmatch(name) and (coded := _by_iso_code(gazetteer, name)):
        return coded
    matches = _matches(gazetteer, name)
    named = {row: how for row, how in matches.items() if how[0] in _NAMING and how[1] not in (Role.DEMONYM, Role.CODE)}
    if named:
        return _chosen(gazetteer, named, name, option, warn)
    if regions and all(region.code.startswith(regions[0].code) for region in regions):
        return regions[0]
    if regions:
        listed = "; ".join(dict.fromkeys(f"{region.code} for {region.name}" for region in regions))
        raise StfiltersError(f"{option}: {name!r} is ambiguous; give one of these in its place: {listed}")
    matches = matches or _matches(gazetteer, name.partition(",")[0])
    proper = (row for row, (form, role) in matches.items() if role <= Role.USUAL or form == Form.MISSPELT)
    alike = sorted(map(gazetteer.place, proper), key=lambda place: -place.population) or _spelt_alike(gazetteer, name)
    cure = "check the spelling, or give a larger place, a NUTS or ISO code, or --near LAT,LON"
    cure = f"did you mean one of these? {_listed(alike)}" if alike else cure
    several = f"; for several places, repeat {option}" * ("," in name)
    raise StfiltersError(f"{option}: the gazetteer has no {name!r}; {cure}{several}")


@cache
def _matches(gazetteer: Gazetteer, name: str) -> Matches:
    matcher = NameMatcher(gazetteer)
    return merged((Form.EXACT, matcher.matches(name, lang)) for lang in packs.languages())


def _by_iso_code(gazetteer: Gazetteer, code: str) -> Place | nuts.NutsRegion | None:
    """ISO 3166's three letters for a country, or its code for a region: DEU, DE-BY."""
    import pycountry

    if country := pycountry.countries.get(alpha_3=code):
        return gazetteer.country(country.alpha_2)
    if "-" not in code or not (division := pycountry.subdivisions.get(code=code)):  # type: ignore[no-untyped-call]
        return None
    names = re.split(r" ?[\[\](),] ?", division.name)
    matches = merged((Form.EXACT, _matches(gazetteer, name)) for name in names)
    named = [gazetteer.place(row) for row, (form, _) in matches.items() if form in _NAMING]
    places = [place for place in named if place.country == division.country_code and place.kind in LEVELS[1:]]
    places = [place for place in places if place.kind == LEVELS[2 if division.parent_code else 1]] or places
    if len(places) > 1:  # Washington is also a name of the District of Columbia, and Bulgaria has two Sofias.
        places = [place for place in places if matches[place.row] == min(matches[one.row] for one in places)]
        key = name_key(division.name)
        places = [place for place in places if name_key(nuts.latin_name(place.nuts or "") or "") == key] or places
    # Puerto Rico is a country to the gazetteer.
    places = places or [place for place in named if place.kind == "country" and place.name == division.name]
    if len(places) == 1:
        return places[0]
    cure = f"give one of these: {_listed(places)}" if places else "give its name or its NUTS code"
    raise StfiltersError(f"cannot tell which of the gazetteer's regions {code} ({division.name}) is; {cure}")


def _chosen(gazetteer: Gazetteer, named: Matches, name: str, option: str, warn: Warn) -> Place:
    """The one place that is far larger than its namesakes, or else an error that lists them."""
    usual = {row for row, (_, role) in named.items() if role <= Role.USUAL}
    weights = _weights(gazetteer, named, name)
    places = sorted(map(gazetteer.place, named), key=lambda place: -weights[place.row])
    best = places[0]
    # The name of a town and of the region around it means the town, unless the region is far larger.
    town = next((one for one in places if one.kind in TOWNS and _lies_in(gazetteer, one, best)), None)
    if town and best.kind != "country":
        is_plain = option == "--near" or best.kind == "admin2" or _is_capital(gazetteer, town)
        if is_one_with(gazetteer, town, best) or (is_plain and town.row in usual):
            best = town
        elif {town.row, best.row} <= usual:
            raise _ambiguous(option, name, places)
    rivals = [one for one in places if not _are_nested(gazetteer, one, best)]
    if best.kind == "country" or _is_capital(gazetteer, best):  # Who says Sofia does not mean Madagascar's region.
        weights |= {one.row: weights[one.row] * _LESSER_SHARE for one in rivals if one.kind in LEVELS[1:]}
    if not (rival := max(rivals, key=lambda one: weights[one.row], default=None)):
        return best
    lead = weights[places[0].row] / weights[rival.row]
    if lead < _LEAD or (rival.kind == "country" and rival.row in usual):
        raise _ambiguous(option, name, places)
    if lead < _NOTED and rival.row in usual:
        warn(f"{option}: {name!r} is taken as the first of these; to choose, give one: {_listed([best, rival])}")
    return best


def _weights(gazetteer: Gazetteer, named: Matches, name: str) -> dict[int, float]:
    """Each place's size, as far as it counts under this name."""
    index, lang = NameIndex(gazetteer), _language_by_script(name)
    weights = {}
    for place in map(gazetteer.place, named):
        role, size = named[place.row][1], float(max(index.size(place.row), place.population))
        if not size and place.kind in TOWNS:
            town = gazetteer.parent(place, "town")
            size = max(_UNCOUNTED, _QUARTER_SHARE * town.population if town else 0)
        share = 1 if role <= Role.USUAL else _LESSER_SHARE if role < Role.ALIAS else _ALIAS_SHARE
        weights[place.row] = (size + 1) * share * (_HOME_FACTOR if lang and index.is_at_home(place.row, lang) else 1)
    return weights


def _language_by_script(name: str) -> str | None:
    """The language of the name, if only one is written in its letters."""
    script = unicodedata.name(name[0], "").partition(" ")[0].title()
    languages = [lang for lang in packs.languages() if packs.setting(lang, "script") == script]
    return languages[0] if len(languages) == 1 else None


def _is_capital(gazetteer: Gazetteer, place: Place) -> bool:
    return bool(gazetteer.cells["seat"][place.row] == _CAPITAL)


def _are_nested(gazetteer: Gazetteer, one: Place, other: Place) -> bool:
    return one == other or _lies_in(gazetteer, one, other) or _lies_in(gazetteer, other, one)


def _ambiguous(option: str, name: str, places: Sequence[Place]) -> StfiltersError:
    town = next((one for one in places[:2] if one.kind in TOWNS), None)
    is_told_apart = town and town.admin1 and name_key(name) == name_key(town.name) and town.name not in town.admin1
    example = f"add its region, as in '{name}, {town.admin1}', or " if town and is_told_apart else ""
    choices = f"give one of these in its place: {_listed(places)}"
    return StfiltersError(f"{option}: {name!r} is ambiguous; {example}{choices}")


def _spelt_alike(gazetteer: Gazetteer, name: str) -> list[Place]:
    """The places whose names are one slip away, largest first."""
    key = name_key(name)[:40]
    letters = [chr(ord("a") + at) for at in range(26)] if key.isascii() else [chr(0x430 + at) for at in range(32)]
    cuts = [(key[:at], key[at:]) for at in range(len(key) + 1)]
    slips = {head + letter + tail[skipped:] for head, tail in cuts for letter in ["", *letters] for skipped in (0, 1)}
    slips |= {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    rows = {row for slip in slips for row, role, _ in gazetteer.names(slip) if role <= Role.USUAL}
    return sorted(map(gazetteer.place, rows), key=lambda place: (-place.population, place.row))


def _listed(places: Sequence[Place]) -> str:
    """Each with what to type for it."""
    lines = []
    for place in places[:_MOST_LISTED]:
        around = [name for name in (place.admin1, place.country_name) if name and place.kind not in LEVELS[:1]]
        around = around[1:] if place.kind == "admin1" else around
        kind = place.feature or _KIND_WORDS.get(place.kind, place.kind)
        if sum(_description(one) == _description(place) for one in places) > 1:
            around = [name for name in (place.admin2 or place.nuts_name, *around) if name]
        handle = place.country if place.kind == "country" else place.geonames_id or own_nuts(place)
        handle = handle or repr(", ".join(filter(None, [place.name, place.admin1 or place.country_name])))
        lines.append(f"{handle} for {place.name} ({kind}{' in ' * bool(around)}{', '.join(around)})")
    more = len(places) - _MOST_LISTED
    return "; ".join(lines) + (f"; and {more} smaller ones" if more > 0 else "")


def own_nuts(region: Place) -> str | None:
    """A German Kreis is no division of GeoNames, but a NUTS region. The Ruhr only lies in one."""
    official = name_key((region.nuts_name or "").partition(",")[0])
    is_region = region.kind not in POINT_KINDS and len(region.nuts or "") > 2
    return region.nuts if is_region and official and official in name_key(region.name) else None


def is_one_with(gazetteer: Gazetteer, town: Place, region: Place) -> bool:
    return (
        _lies_in(gazetteer, town, region)
        and name_key(town.name) in name_key(region.name)
        and town.population >= _TOWN_SHARE * region.population
    )


def _lies_in(gazetteer: Gazetteer, inner: Place, outer: Place) -> bool:
    if outer.kind in LEVELS:
        return bool(gazetteer.cells[outer.kind][inner.row] == outer.row)
    return inner.town == outer.row
