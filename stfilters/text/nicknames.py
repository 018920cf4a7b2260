"""Nicknames of places: the packs' places/names.tsv, and how it differs from the rows that the models have built in.

Only the differences need work at run time: `ground` lays them over its gazetteer, and `tag-space` looks for the
added names in the text.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from stfilters import packs
from stfilters.records import Record, Span, span_order
from stfilters.text.forms import fold

_BUILT_IN = packs.Layout("a language, a place, a role and names", 4, None)
_WORD = re.compile(r"\w+")
_PART = re.compile(r"[^\W_]+")
_SPACES = re.compile(r"[^\S\n\r\u2028]+")  # A line break ends a name.


class Nickname(NamedTuple):
    lang: str
    place: str  # a country's or region's code, a GeoNames id, or a feature's English name
    role: str  # name, short, demonym, foremost or main
    text: str


@cache
def built_in() -> list[Nickname]:
    """The names that the gazetteer's recipe adds, so that every gazetteer file holds them."""
    table = packs.read_table(packs.model_file("gazetteer-names.txt"), _BUILT_IN)
    return [Nickname(lang, place, role, text) for lang, place, role, *texts in table for text in texts]


class NicknameEdits(NamedTuple):
    added: list[tuple[Nickname, packs.Row]]  # each with the row that it stands in
    removed: list[Nickname]
    kept: list[Nickname]


@cache
def edits(lang: str) -> NicknameEdits:
    """How the language's table differs from what is built in. A name that is listed a second time counts as added."""
    # The built-in main names correct the gazetteer's sources, and stand in no pack.
    unseen = Counter(nickname for nickname in built_in() if nickname.lang == lang and nickname.role != "main")
    added, kept = [], []
    for row in packs.rows(lang, "places/names.tsv"):
        for text in row[2:]:
            if unseen[nickname := Nickname(lang, row[0], row[1], text)]:
                unseen[nickname] -= 1
                kept.append(nickname)
            else:
                added.append((nickname, row))
    return NicknameEdits(added, [nickname for nickname, count in unseen.items() if count], kept)


class NicknameFinder:
    """Finds names that no tagger has learnt: as they are listed, in capitals, or as a whole hashtag.

    "The Smoke" must not match "the smoke", so only a name that is listed in lower case is found in any case.
    """

    def __init__(self, nicknames: list[Nickname], label: str = "LOCATION") -> None:
        self._label = label
        self._by_first_word: dict[str, set[str]] = defaultdict(set)
        self._hashtags = {as_hashtag(one.text) for one in nicknames if one.role != "short"}
        for nickname in nicknames:
            for spelling in _spellings(nickname):
                if first := _WORD.search(spelling):
                    self._by_first_word[first[0].lower()].add(spelling[first.start() :])

    def add(self, record: Record, spans: list[Span]) -> None:
        """Each replaces the spans that it overlaps, unless it is a part of one: "Steel City Stadium"."""
        for start, end in self._extents(record):
            around = ((span["start"], span["end"]) for span in spans if span["start"] <= start and end <= span["end"])
            if all(extent == (start, end) for extent in around):
                spans[:] = [span for span in spans if span["end"] <= start or end <= span["start"]]
                spans.append({"start": start, "end": end, "text": record["text"][start:end], "label": self._label})
                spans.sort(key=span_order)

    def _extents(self, record: Record) -> Iterator[tuple[int, int]]:
        """A name starts where a token does, so that none is found inside a link or a handle."""
        text, last_end = record["text"], 0
        for token, offset in zip(record["tokens"], record["offsets"], strict=True):
            start = offset + token.startswith("#")
            if start < last_end or not (word := _WORD.match(text, start)):
                continue
            listed = self._by_first_word.get(word[0].lower(), ())
            ends = list(filter(None, (_end_of(spelling, text, start) for spelling in listed)))
            if start > offset and as_hashtag(word[0]) in self._hashtags:
                ends.append(word.end())
            if ends and _ends_a_word(text, end := max(ends), offset + len(token)):
                last_end = end
                yield start, end


def as_hashtag(name: str) -> str:
    """What "St. Mary's", #StMarys and #st_marys share."""
    return "".join(_PART.findall(fold(name)))


def _spellings(nickname: Nickname) -> set[str]:
    text = nickname.text
    cased = [text] if nickname.role == "short" or text.islower() else [text, text.upper(), text[0].upper() + text[1:]]
    typed = [one.replace(*signs) for one in cased for signs in ("'’", "’'")]
    return {unicodedata.normalize("NFC", one) for one in typed} | {unicodedata.normalize("NFD", one) for one in typed}


def _end_of(spelling: str, text: str, start: int) -> int | None:
    """Where the name ends, if it stands at `start`, with any spaces between its words."""
    end = start
    for number, word in enumerate(spelling.split()):
        if number:
            if not (spaces := _SPACES.match(text, end)):
                return None
            end = spaces.end()
        if word not in (written := text[end : end + len(word)], written.lower()):
            return None
        end += len(word)
    return None if _WORD.match(text, end) else end


def _ends_a_word(text: str, end: int, end_of_first_token: int) -> bool:
    """True of "Brum-based", and not of "Brum.example"."""
    return end >= end_of_first_token or text[end] in "-'’"


@cache
def nickname_finder(lang: str) -> NicknameFinder | None:
    """For the language's added names, if it has any. A demonym is no mention of a place."""
    added = [nickname for nickname, _ in edits(lang).added if nickname.role != "demonym"]
    return NicknameFinder(added) if added else None
