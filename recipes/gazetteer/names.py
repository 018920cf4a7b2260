"""Names that depend on a language: GeoNames' translations, and the language packs' own lists."""

from collections import defaultdict
from statistics import mean

from babel.messages.mofile import read_mo

from recipes.gazetteer.packages import Packages
from stfilters.packs import languages, rows
from stfilters.places.entries import LEVELS, Entry, Name, Role
from stfilters.places.spelling import name_key

_ROLES = {"name": Role.USUAL, "short": Role.SHORT_FORM, "demonym": Role.DEMONYM}


def add_names(packages: Packages, entries: list[Entry]) -> None:
    # Both sources refer to a country or region by its division code, and to a town by its GeoNames id.
    known = {str(entry.geonames_id): entry for entry in entries}
    known |= {entry.division: entry for entry in entries if entry.kind in LEVELS}
    stale = _renumbered(_translations(packages, "en"), known)
    for lang in languages():
        for place, text in _translations(packages, lang).items():
            if place in known and place not in stale:
                known[place].names.append(Name(text, Role.USUAL, lang))
        for place, role, *texts in rows(lang, "places/names.tsv"):
            if role == "main":
                known[place].rename(*texts)
            else:
                known[place].names += [Name(text, _ROLES[role], lang) for text in texts]


def _translations(packages: Packages, lang: str) -> dict[str, str]:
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
