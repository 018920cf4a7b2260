"""Train a language's aligner: python -m recipes.aligner CORPORA LANG"""

import gzip
import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

import click
from babel import Locale

from recipes.corpora import PARALLEL_SPLITS, corpora_argument, parallel_text
from stfilters import packs
from stfilters.projection.model import Pair
from stfilters.projection.training import train_aligner
from stfilters.text.tokens import tokenize

# FreeDict's English-German dictionary is under the GPL, so it is left out.
FREEDICT = {"bg": "freedict-eng-bul"}

_HEADWORD = re.compile(r"([^/<а-я]+?) [/<]")
_TRANSLATIONS = re.compile(r"(?:\d+\. )?([а-яА-Яѝ, -]+?)(?: \d+\.)?")


def freedict(name: str, packages: Path) -> Iterator[tuple[str, str]]:
    """The entries of Debian's package, in which a headword's line is followed by lines of translations."""
    path = packages / name / "usr/share/dictd" / f"{name}.dict.dz"
    if not path.exists():
        (packages / name).mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", f"dict-{name}"], cwd=packages / name, check=True)
        subprocess.run(["dpkg-deb", "--extract", next((packages / name).glob("*.deb")), packages / name], check=True)
    headword = None
    # The accent marks the stress.
    for line in gzip.decompress(path.read_bytes()).decode().replace("\u0301", "").splitlines():
        if found := _HEADWORD.match(line):
            headword = found[1]
        elif headword and (found := _TRANSLATIONS.fullmatch(line)):
            yield from ((headword, word.strip()) for word in found[1].split(",") if word.strip())


def cldr(lang: str) -> Iterator[tuple[str, str]]:
    """The names of countries, languages, months, weekdays and the cities that time zones are named for."""
    english, other = Locale("en"), Locale(lang)
    for originals, translations in zip(_name_lists(english), _name_lists(other), strict=True):
        yield from ((name, translations[key]) for key, name in originals.items() if key in translations)
    for zone, names in other.time_zones.items():
        if "city" in names:
            yield zone.rpartition("/")[2].replace("_", " "), names["city"]


def _name_lists(locale: Locale) -> list[Mapping[object, str]]:
    return [locale.territories, locale.languages, locale.months["format"]["wide"], locale.days["format"]["wide"]]


def dictionary(lang: str, packages: Path) -> list[Pair]:
    entries = {*cldr(lang), *(freedict(FREEDICT[lang], packages) if lang in FREEDICT else ())}
    return [(tokenize(english, "en")[0], tokenize(other, lang)[0]) for english, other in sorted(entries)]


@click.command(help=__doc__)
@corpora_argument
@click.argument("lang", type=click.Choice(list(PARALLEL_SPLITS)))
@click.option("--packages", type=Path, default="build/packages", help="Where the dictionary is kept.")
def main(corpora: Path, lang: str, packages: Path) -> None:
    model = train_aligner(parallel_text(corpora, lang), lang, dictionary=dictionary(lang, packages))
    model.save(packs.MODELS / lang / "aligner.stf")


if __name__ == "__main__":
    main()
