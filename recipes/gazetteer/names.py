"""Further names: GeoNames' translations, demonyms, the built-in nicknames, and names that follow from others."""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from statistics import mean

from babel.messages.mofile import read_mo

from recipes.gazetteer.collection import Collection, forms, usual_names
from recipes.gazetteer.packages import Packages
from recipes.gazetteer.regions import towns_by_region
from stfilters.packs import languages
from stfilters.places.entries import LEVELS, SETTLED, Entry, Name, Role, nickname_names
from stfilters.places.spelling import name_key
from stfilters.text.nicknames import built_in


def add_names(packages: Packages, entries: list[Entry]) -> None:
    # A country or region is referred to by its division code, a town by its GeoNames id, and the rest by name.
    known = {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.fame) if entry.kind not in SETTLED}
    known |= {str(entry.geonames_id): entry for entry in entries}
    known |= {entry.division: entry for entry in entries if entry.kind in LEVELS}
    _add_demonyms(packages, known)
    for place, lang, *texts in (row for row in forms("also") if row[0] in known):
        known[place].names += [Name(text, Role.USUAL, lang) for text in texts]
    for place, text in (row for row in forms("renamed") if row[0] in known):
        known[place].rename(text)
    stale = _renumbered(translations(packages, "en"), known)
    for lang in languages():
        for place, text in translations(packages, lang).items():
            if place in known and place not in stale:
                known[place].names.append(Name(text, Role.USUAL, lang))
        for nickname in (one for one in built_in() if one.lang == lang):
            if nickname.role == "main":
                known[nickname.place].rename(nickname.text)
            else:
                known[nickname.place].names += nickname_names(nickname)


def _add_demonyms(packages: Packages, known: dict[str, Entry]) -> None:
    """The World Factbook's English words for a country's people, which it writes as "Finn(s)" or "Swazi or Swati"."""
    query = "SELECT alpha2, noun, adjective FROM country JOIN country_demonym ON id = country_id"
    with closing(sqlite3.connect(packages.pypi("pyworldatlas", "pyworldatlas/data/atlas.sqlite3"))) as atlas:
        for code, noun, adjective in atlas.execute(query):
            for words in re.split(r"[,;/]| or ", f"{noun or ''},{adjective or ''}"):
                singular = re.sub(r"\(.*", "", words).strip()
                if singular.istitle() and code in known:
                    plural = [f"{singular}s"] if "(s)" in words else []
                    known[code].names += [Name(text, Role.DEMONYM, "en") for text in [singular, *plural]]


def translations(packages: Packages, lang: str) -> dict[str, str]:
    path = packages.debian("libgeonames-common", f"usr/share/locale/{lang}/LC_MESSAGES/geonames.mo")
    if not path.exists():
        return {}
    with path.open("rb") as file:
        return {message.id: message.string for message in read_mo(file)}


def _renumbered(english: dict[str, str], known: dict[str, Entry]) -> set[str]:
    """The region codes of the countries, such as Morocco, where most codes meant other regions in the translations."""
    agreement: dict[str, list[bool]] = defaultdict(list)
    for code, text in english.items():
        if "." in code and (entry := known.get(code)):
            keys = [name_key(name) for name in [entry.name, *(name.text for name in entry.names)]]
            agreement[entry.country].append(any(key in name_key(text) for key in keys))
    changed = {country for country, agrees in agreement.items() if mean(agrees) < 0.5}
    return {code for code, entry in known.items() if "." in code and entry.country in changed}


_LEAST_NAMESAKE_CITY = 20_000
_QUARTER_LANGUAGES = {"DE": "de", "AT": "de", "CH": "de", "BG": "bg"}


def add_native_names(collection: Collection) -> None:
    """A province that has an alias of its largest city for a name shows that the alias is in use: "Firenze"."""
    members = towns_by_region([place for place in collection.places if place.kind == "city"])
    for code, region in collection.regions.items():
        if region.kind == "admin2" and members[code] and (city := members[code][0]).population >= _LEAST_NAMESAKE_CITY:
            proper = {region.name, *(name.text for name in region.names if name.role == Role.USUAL and not name.lang)}
            aliases = [name.text for name in city.names if name.role == Role.ALIAS and name.text in proper]
            city.names += [Name(text, Role.USUAL) for text in aliases if text not in city.name]


def add_quarter_names(collection: Collection) -> None:
    """A quarter is also known with its town before it: "Köln-Ehrenfeld"."""
    for quarter in collection.places:
        if quarter.town >= 0 and (lang := _QUARTER_LANGUAGES.get(quarter.country)):
            towns = {name.partition(" am ")[0] for name in usual_names(collection.places[quarter.town], lang)}
            names = [f"{town}-{own}" for town in towns for own in usual_names(quarter, lang) if town not in own]
            collection.add_names(quarter, [Name(text, Role.USUAL) for text in sorted(names)])
