"""All that a place tagger knows of words before it is trained."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from recipes.space.names import NOTABLE, phrase_table, place_names
from recipes.space.words import wikipedia_names, word_table
from stfilters.clusters.paths import open_clusters
from stfilters.places.entries import Entry
from stfilters.space.rules import PLACE_TABLE, SIZE_CLASSES
from stfilters.tagging.lexicon import CASE_TABLE, Lexicon, PhraseTable


def gazetteer_table(corpora: Path, lang: str, places: Sequence[Entry]) -> PhraseTable:
    titles = (re.split(r" [(,]", name)[0] for name, label in wikipedia_names(corpora, lang) if label == "LOCATION")
    listed = ((title, 1, "listed") for title in titles if title.istitle())
    return phrase_table(chain(place_names(places, lang), listed), lang)


def swappable_names(places: Sequence[Entry], lang: str) -> list[str]:
    """Names of places that might well be written about."""
    return sorted(
        {
            name.title()
            for name, rank, classes in place_names(places, lang)
            if rank >= NOTABLE and not set(SIZE_CLASSES).isdisjoint(classes.split())
        }
    )


def build_lexicon(corpora: Path, lang: str, places: Sequence[Entry]) -> Lexicon:
    phrases = {PLACE_TABLE: gazetteer_table(corpora, lang, places)}
    lexicon = Lexicon.for_language(lang, {CASE_TABLE: word_table(corpora, lang)}, phrases)
    published = corpora / "text" / "brown-ready" / f"{lang}.spacy.paths.xz"
    return replace(lexicon, published=open_clusters(published)) if published.exists() else lexicon
