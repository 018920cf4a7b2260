"""From words and numerals to atoms, the units of meaning that are the same in every language.

A phrase is cut into subtokens, which are finer than tokens: "8pm" has two. Each is looked up or read as a numeral, and
the parts of a number are then joined. The words are in lang/xx/time.tsv and numbers.tsv; docs/time-words.md describes
the format and the kinds of atom.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from stfilters import packs
from stfilters.temporal.zones import zone_named
from stfilters.text.tokens import ACCENTS


class Atom(NamedTuple):
    """One meaning, such as ("month", 5), and where its word stands in the phrase."""

    kind: str
    value: Any
    start: int
    end: int
    digits: str = ""  # as written, for a numeral: "08.30" may be a time of day, which 8.3 is not
    weak: bool = False  # the word is mostly something else ("may", "sat") unless the words around it agree


# Words that tie an expression to its sentence. They stay outside a span, but one before it is read with it.
PREPOSITIONS = frozenset({"at", "on", "in", "since", "until", "of", "link"})
# Words that stand between the two ends of a range or the items of a list.
CONNECTORS = frozenset({"to", "until", "and", "or"})
FRACTIONS = ("1/2", "1/4", "3/4")  # the figures that may be an amount and no date

_CHOICES = re.compile(r"\{(.*?)\}")
_NAMED_CHOICE = re.compile(r"\{([^|{}]*)\}")
_ZONE_NAME = re.compile(r"(?<=zone:)[A-Z][^\s|]*|(?<=\|)[A-Z][^\s|]*")
_LONGEST_COMPOUND = 40
# Kinds of word that can be part of a compound such as "Freitagabend", "zweitägig" or "#lastnight".
_COMPOUNDING = frozenset({
    "number", "scale", "ordinal", "and", "a", "few", "unit", "units", "weekday", "month", "season", "part", "holiday",
    "mod", "step", "day", "clock", "fraction", "every",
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
            self._add_table(packs.rows(lang, table))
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
        self.connectors |= dict.fromkeys(_DASHES, "to")
        self.range_openers = self.words_for("link", "range")
        self.heads = frozenset(word[:3] for word in self._parts)  # what a compound can begin with

    def words_for(self, kind: str, value: str | None = None) -> frozenset[str]:
        """The single words whose plain sense is just this meaning."""
        meanings = ((kind, value),)
        return frozenset(
            key[0] for key, senses in self.senses.items() if not key[1:] and senses[-1].meanings == meanings
        )

    def _add_table(self, rows: list[packs.Row]) -> None:
        """A word in a user's file gives up the senses that the files before it have listed."""
        sources: dict[tuple[str, ...], Path] = {}
        paths = (row.path for row in rows if not row[0].startswith("{"))
        for path, (meaning, words, after) in zip(paths, spellings(rows), strict=True):
            meanings = tuple(_meaning(atom) for atom in meaning.split())
            senses = {weak: Sense(meanings, weak, frozenset(after.split())) for weak in (False, True)}
            for word in words:
                key = (word,) if word.isalpha() else tuple(text for text, _, _ in split_subtokens(word.rstrip("?")))
                if sources.setdefault(key, path) is not path:
                    sources[key], self.senses[key] = path, []
                known = self.senses.setdefault(key, [])
                known.insert(0 if after else len(known), senses[word.endswith("?")])
                self._longest[key[0]] = max(len(key), self._longest.get(key[0], 1))

    def atoms(self, phrase: str) -> list[Atom]:
        """The phrase's meanings in order. A word that the pack lacks is an atom of the kind "unknown"."""
        subtokens = split_subtokens(phrase)
        words = tuple([text for text, _, _ in subtokens])
        atoms: list[Atom] = []
        at = 0
        while at < len(subtokens):
            text, start, end = subtokens[at]
            reach = self._longest.get(text, 0)
            if reach > 1 and text.isdecimal() and at + 1 < len(subtokens) and end < subtokens[at + 1][1]:
                reach = 0  # "2day" is a word, and "2 day" is not.
            if reach and (found := self._longest_entry(words[at : at + reach], atoms)):
                length, sense = found
                at += length - 1
                end = subtokens[at][2]
                if phrase.startswith(".", end) and phrase.endswith(".", 0, end - 1):
                    end += 1  # the last stop of "a.m."
                for kind, value in sense.meanings:
                    atoms.append(Atom(kind, value, start, end, "", sense.weak))
            elif text[0].isdecimal():
                atoms += _read_numeral(phrase, start, end, self._decimal_comma)
            elif parts := self.compound(text):
                for word in parts:
                    sense = self._sense((word,), atoms) or self.senses[word,][-1]
                    atoms += [Atom(*meaning, start, end, "", sense.weak) for meaning in sense.meanings]
            else:
                atoms.append(Atom("stop" if text == "." else "unknown", None, start, end))
            at += 1
        if _JOINING.isdisjoint([atom.kind for atom in atoms]):
            return atoms
        return _join_numbers(atoms, phrase, self._dotted_ordinals)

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
        if len(word) > _LONGEST_COMPOUND or (first and word[:3] not in self.heads):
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


# Numbers, and the dates and times of day that are written in digits alone


_NUMERAL = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?![\d:])"
    r"|\d\d?/\d\d?/\d\d(?:\d\d)?(?!\d)|\d\d?\.\d\d?\.\d\d(?:\d\d)?(?!\d)|\d\d?-\d\d?-\d\d(?:\d\d)?(?![\d:])"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?!\d)"
    r"|\d\d?/\d\d?(?![\d:])|\d\d?/(?:19|20)\d\d(?![\d/])"
    r"|\d+(?:\.\d+|,\d{3}(?!\d)|,\d\d?(?![\d.:]))*"
)
_PARTS_OF_NUMBERS = frozenset({"number", "ordinal", "scale", "th", "fraction", "figures"})
_JOINING = _PARTS_OF_NUMBERS | {"zone", "clock"}
_SEPARATOR = re.compile(r"[-/.]")
_GROUPED = {False: re.compile(r"\d{1,3}(?:,\d{3})+"), True: re.compile(r"\d{1,3}(?:\.\d{3})+")}
_PLAIN = re.compile(r"\d{1,12}(?:[.,]\d{1,12})?")
# What comes before the two digits of a short year: "'99", "19-Nov-12", "Nov-02-90".
_BEFORE_SHORT_YEAR = re.compile(r"(?:(?<!\w)['’‘]|\d[-/][^\W\d]{3,9}[-/]|[^\W\d]{3}-\d\d?-)$")
_OFFSET = re.compile(r"( ?\+ ?|[-−]| [-−](?=\d{4}))(\d\d?)(?::?([0-5]\d))?(?![\d:])")


def _read_numeral(phrase: str, start: int, end: int, decimal_comma: bool) -> list[Atom]:
    """The atom for a run of digits and separators: a number, a clock time, or the figures of a date."""
    text = phrase[start:end]
    if ":" in text:
        return [Atom("clock", text.partition(".")[0], start, end, text)]
    if _GROUPED[decimal_comma].fullmatch(text):
        return [Atom("number", int(re.sub("[.,]", "", text[:20])), start, end, text)]
    if _PLAIN.fullmatch(text):
        if not text.isdecimal():
            return [Atom("number", float(text.replace(",", ".")), start, end, text)]
        short_year = len(text) == 2 and _BEFORE_SHORT_YEAR.search(phrase, max(0, start - 12), start)
        return [Atom("year" if short_year else "number", int(text), start, end, text)]
    figures = _SEPARATOR.split(text)
    if len(figures) in (2, 3) and all(figure.isdecimal() and len(figure) in (1, 2, 4) for figure in figures):
        return [Atom("figures", tuple(map(int, figures)), start, end, text)]
    return [Atom("unknown", None, start, end, text)]


def _join_numbers(atoms: list[Atom], phrase: str, dotted_ordinals: bool) -> list[Atom]:
    """Merge the atoms that make up one number, ordinal or UTC offset."""
    joined: list[Atom] = []
    for atom in atoms:
        if joined and joined[-1].digits and atom.start < joined[-1].end:
            continue  # already taken in, as an ordinal's stop or an offset's digits
        if atom.kind in ("zone", "clock") and (offset := _offset_behind(atom, phrase)):
            joined += [atom, offset] if atom.kind == "clock" else [offset._replace(start=atom.start)]
            continue
        if dotted_ordinals and atom.kind == "number" and phrase[atom.end : atom.end + 1] == ".":
            atom = _dotted(atom)
        while joined and atom.kind in _PARTS_OF_NUMBERS and (merged := _merge(joined, atom)):
            atom = merged
        joined.append(atom._replace(kind="number") if atom.kind == "scale" else atom)
    return joined


def _offset_behind(atom: Atom, phrase: str) -> Atom | None:
    """The "+2" of "UTC+2", or the "+02:00" of "14:30:00+02:00"."""
    match = _OFFSET.match(phrase, atom.end)
    if not match or int(match[2]) > 14:
        return None
    if atom.value != "UTC" and not (atom.digits.count(":") == 2 and match[3]):
        return None
    sign = "+" if "+" in match[1] else "-"
    return Atom("zone", f"{sign}{int(match[2]):02}:{match[3] or '00'}", atom.end, match.end(), match[0])


def _dotted(number: Atom) -> Atom:
    """With its stop, "27." is an ordinal, and "27.3." a day with its month."""
    if number.digits.isdecimal() and len(number.digits) <= 2:
        return number._replace(kind="ordinal", end=number.end + 1)
    if re.fullmatch(r"\d\d?\.(?:0?[1-9]|1[012])", number.digits):
        figures = tuple(map(int, number.digits.split(".")))
        return number._replace(kind="figures", value=figures, end=number.end + 1)
    return number


def _merge(joined: list[Atom], atom: Atom) -> Atom | None:
    """Take the end off `joined` and return it merged with `atom`, if the two are one number."""
    linked = joined[-1].kind == "and"
    article = linked or joined[-1].kind == "a"
    taken = 1 + linked
    if atom.kind == "fraction" and article and [a.kind for a in joined[-2:]] == ["and", "a"]:
        taken = 3
    if len(joined) < taken or (left := joined[-taken]).kind not in ("number", "a"):
        return None
    kind, value = atom.kind, _combined(left, atom, linked)
    if value is None:
        return None
    del joined[-taken:]
    kind = "ordinal" if kind in ("th", "ordinal") else "number"
    return Atom(kind, value, left.start, atom.end, left.digits if atom.kind == "th" else "")


def _combined(left: Atom, right: Atom, linked: bool) -> float | None:
    """The number that the two make, if any. `linked` says that "and" stands between them."""
    a: float = 1 if left.kind == "a" else left.value
    b: float = right.value
    if right.kind == "scale":
        # In "two thousand three hundred", only the three is multiplied.
        return None if linked else a - a % b + (a % b or 1) * b if a > b else round(a * b)
    if left.kind == "a" and not (linked and right.kind == "fraction"):
        return None
    if right.kind == "th":
        return a if isinstance(a, int) and not linked and left.end >= right.start - 1 else None
    if right.kind == "fraction":
        return a + b if linked or left.digits or left.start == right.start else None
    if right.kind == "figures" and right.digits in FRACTIONS and left.digits.isdecimal():
        return a + float(Fraction(right.digits))
    if right.kind not in ("number", "ordinal") or left.digits or right.digits or not b:
        return None
    if a >= 20 and b < (10 if a % 100 else 100 if a % 1000 else 1000) and a % 10 == 0:  # "twenty-one"
        return a + b
    if linked and left.start == right.start and a % 100 < 10 and 20 <= b <= 90:  # "einundzwanzig"
        return a + b
    return None


# Subtokens


_SUBTOKEN = re.compile(rf"[^\W\d_]+(?:[{ACCENTS}][^\W\d_]*)*|(?=\d)(?:{_NUMERAL})|\n|[^\s'’‘#]")
_MONTH_AND_DAY = re.compile(r"[^\W\d]{3}-\d\d?$")  # "Nov-02", before "-1990"
_SENTENCE_END = re.compile(r"(?:(?<=[^\W\d]{5})|(?<=\d))\.\s")  # A stop behind a shorter word may abbreviate it.
_DASHES = "-–—"


def lowered(phrase: str) -> str:
    """The phrase in lower case, as a key for caches, unless that would move its offsets."""
    lower = phrase.lower()
    return lower if len(lower) == len(phrase) else phrase


def split_subtokens(phrase: str) -> list[tuple[str, int, int]]:
    """Numerals, words and signs, with offsets. Hyphens that only join two words go, as do abbreviations' stops."""
    subtokens = []
    for match in _SUBTOKEN.finditer(phrase):
        text = match[0].lower()
        start, end = match.span()
        if text in _DASHES:
            left, right = phrase[start - 1 : start], phrase[end : end + 1]
            between_digits = (left + right).isdecimal() and not _MONTH_AND_DAY.search(phrase, max(0, start - 6), start)
            if left.isalnum() and right.isalnum() and not between_digits:
                continue
            text = "-"
        elif text == "." and not _SENTENCE_END.match(phrase, start):
            continue
        elif text == "\n":
            text = "."
        subtokens.append((text if text.isascii() else unicodedata.normalize("NFC", text), start, end))
    return subtokens
