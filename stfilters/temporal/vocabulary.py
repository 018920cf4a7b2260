"""From words to atoms, the units of meaning that are the same in every language.

The words are in lang/xx/time.tsv and numbers.tsv; docs/time-words.md describes the format and the kinds of atom.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from stfilters import packs
from stfilters.temporal.atoms import CONNECTORS, PREPOSITIONS, Atom
from stfilters.temporal.numerals import join_numbers, read_numeral
from stfilters.temporal.pieces import DASHES, split
from stfilters.temporal.zones import zone_named

_CHOICES = re.compile(r"\{(.*?)\}")
_NAMED_CHOICE = re.compile(r"\{([^|{}]*)\}")
_ZONE_NAME = re.compile(r"(?<=zone:)[A-Z][^\s|]*|(?<=\|)[A-Z][^\s|]*")
_LONGEST_COMPOUND = 40
# Kinds of word that can be part of a compound such as "Freitagabend", "zweitägig" or "#lastnight".
_COMPOUNDING = frozenset({
    "number", "scale", "ordinal", "and", "a", "few", "unit", "units", "weekday", "month", "season", "part", "holiday",
    "mod", "step", "day", "clock", "fraction",
})  # fmt: skip
_SHORT_PARTS = ("number", "unit", "and", "a")


class Sense(NamedTuple):
    """One meaning of a word. With `after`, it holds only behind an atom of one of those kinds."""

    meanings: tuple[tuple[str, Any], ...]
    weak: bool
    after: frozenset[str]


class Vocabulary:
    """The time and number words of one language."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._dotted_ordinals = packs.setting(lang, "ordinal_sign") == "."
        self._decimal_comma = packs.setting(lang, "decimal_sign") == ","
        self.senses: dict[tuple[str, ...], list[Sense]] = {}
        self._longest: dict[str, int] = {}
        for table in ("numbers.tsv", "time.tsv"):
            for row in spellings(packs.rows(lang, table)):
                self._add(*row)
        singles = {" ".join(key): senses[-1].meanings[0][0] for key, senses in self.senses.items()}
        # Abbreviations turn up inside unrelated words: "fri" + "end".
        self._parts = {
            word: kind
            for word, kind in singles.items()
            if kind in _COMPOUNDING and word.isalpha() and len(word) >= (3 if kind in _SHORT_PARTS else 4)
        }
        self.leads = frozenset(word for word, kind in singles.items() if kind in PREPOSITIONS | CONNECTORS | {"the"})
        self.connectors = {
            " ".join(key): kind
            for key, senses in self.senses.items()
            for sense in senses
            if (kind := sense.meanings[0][0]) in CONNECTORS or kind == "comma"
        }
        self.connectors |= dict.fromkeys(DASHES, "to")
        self._heads = frozenset(word[:3] for word in self._parts)

    def _add(self, meaning: str, words: list[str], after: str) -> None:
        meanings = tuple(_meaning(atom) for atom in meaning.split())
        senses = {weak: Sense(meanings, weak, frozenset(after.split())) for weak in (False, True)}
        for word in words:
            key = (word,) if word.isalpha() else tuple(piece for piece, _, _ in split(word.rstrip("?")))
            known = self.senses.setdefault(key, [])
            known.insert(0 if after else len(known), senses[word.endswith("?")])
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 1))

    def atoms(self, phrase: str) -> list[Atom]:
        """The phrase's meanings in order. A word that the pack lacks is an atom of the kind "unknown"."""
        pieces = split(phrase)
        words = tuple([text for text, _, _ in pieces])
        atoms: list[Atom] = []
        at = 0
        while at < len(pieces):
            text, start, end = pieces[at]
            reach = self._longest.get(text, 0)
            if reach > 1 and text.isdecimal() and at + 1 < len(pieces) and end < pieces[at + 1][1]:
                reach = 0  # "2day" is a word, and "2 day" is not.
            if reach and (found := self._longest_entry(words[at : at + reach], atoms)):
                length, sense = found
                at += length - 1
                end = pieces[at][2]
                if phrase.startswith(".", end) and phrase.endswith(".", 0, end - 1):
                    end += 1  # the last stop of "a.m."
                for kind, value in sense.meanings:
                    atoms.append(Atom(kind, value, start, end, "", sense.weak))
            elif text[0].isdecimal():
                atoms += read_numeral(phrase, start, end, self._decimal_comma)
            elif parts := self.compound(text):
                for word in parts:
                    sense = self._sense((word,), atoms) or self.senses[word,][-1]
                    atoms += [Atom(*meaning, start, end, "", sense.weak) for meaning in sense.meanings]
            else:
                atoms.append(Atom("stop" if text == "." else "unknown", None, start, end))
            at += 1
        return join_numbers(atoms, phrase, self._dotted_ordinals)

    def _longest_entry(self, words: tuple[str, ...], before: list[Atom]) -> tuple[int, Sense] | None:
        """How many of these words the longest entry that starts with them takes, and its sense."""
        while words:
            if words in self.senses and (sense := self._sense(words, before)):
                return len(words), sense
            words = words[:-1]
        return None

    def _sense(self, key: tuple[str, ...], before: list[Atom]) -> Sense | None:
        """A sense that asks for the atom before it comes ahead of the word's plain one."""
        previous = before[-1].kind if before else ""
        for sense in self.senses[key]:
            if not sense.after or previous in sense.after:
                return sense
        return None

    def compound(self, word: str, first: bool = True) -> list[str] | None:
        """The listed words that this one is made of, if it is made of nothing else."""
        if len(word) > _LONGEST_COMPOUND or (first and word[:3] not in self._heads):
            return None
        for cut in range(len(word), 2, -1):
            part, rest = word[:cut], word[cut:]
            # A modifier ends only unrelated words ("tag" + "ende"), unless it has another sense there.
            if part in self._parts and (first or self._parts[part] != "mod" or len(self.senses[part,]) > 1):
                if not rest:
                    return [part]
                if others := self.compound(rest, first=False):
                    return [part, *others]
        return None


def spellings(rows: Iterable[packs.Row]) -> Iterator[tuple[str, list[str], str]]:
    """Each row with its words spelt out: "tag{|e}" is "tag" and "tage". A row "{name}" names a choice for later."""
    named: dict[str, str] = {}
    for row in rows:
        meaning, entries, after = [*row, "", ""][:3]
        if meaning.startswith("{"):
            named[meaning.strip("{}")] = entries
            continue
        for name in _NAMED_CHOICE.findall(entries.lower()):
            if name not in named:
                raise row.error(f"no row above names the choice {{{name}}}; add one, or write choices as {{a|b}}")
        for name in _ZONE_NAME.findall(meaning):
            if zone_named(name) is None:
                raise row.error(f"{name!r} is no time zone; write an IANA name or an offset such as +02:00")
        words: list[str] = []
        for entry in filter(None, entries.strip().lower().split(", ")):
            parts = enumerate(_CHOICES.split(entry))
            words += map("".join, product(*(named.get(p, p).split("|") if i % 2 else [p] for i, p in parts)))
        yield meaning, words, after


def _meaning(written: str) -> tuple[str, Any]:
    kind, _, value = written.partition(":")
    if kind in ("zone", "clock", "holiday") or not value[-1:].isdigit() or value[0].isalpha():
        return kind, value or None
    return kind, float(value) if "." in value else int(value)


@cache
def vocabulary(lang: str) -> Vocabulary:
    """The language's vocabulary, read once."""
    return Vocabulary(lang)


@lru_cache(maxsize=20_000)
def read_number(phrase: str, lang: str) -> float | None:
    """The value of a cardinal number in words or digits, such as "twenty-four"; None for anything else."""
    atoms = vocabulary(lang).atoms(phrase)
    return atoms[0].value if len(atoms) == 1 and atoms[0].kind == "number" else None
