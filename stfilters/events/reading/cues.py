"""Cue patterns: the words around a value that tell which slot it fills.

    death toll ... _          "_" is the value, and "..." stands for a few words of any kind
    _._ quake                 a number with decimals
    _ (people|more) dead      "|" gives choices; words in round brackets may be left out or repeated
    kill*|<wounded> _         "*" is any letters and "#" a digit; <wounded> is a list of words defined in the same table
    [tsunami*]                square brackets mark words that are the value themselves
    ! no ... [tsunami*]       "!" rules the slot out

Every element of every pattern has one bit, and each word type is looked up once for the bits that it
satisfies. A post then tries only the patterns whose bits it has.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import reduce
from operator import or_
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.events.schema import EVENT, SIGNS, Schema

# What a token is, whatever its letters. A gap crosses neither a number nor the end of a sentence.
NUMBER, STOP, NAME, CODE, DECIMAL, LOCAL, SINCE, ANY = (1 << bit for bit in range(8))
_SHAPES = {"<number>": NUMBER, "<stop>": STOP, "<name>": NAME, "<code>": CODE}
# Lists of words that mean something by themselves, outside any pattern. The packs' words.tsv describe them.
_MEANINGS = {"<local>": LOCAL, "<since>": SINCE}
LONGEST_GAP = 4
REACH = 16  # tokens on either side of a value that a pattern can cover
_CACHED_SELECTIONS = 10_000

_PATTERN = re.compile(
    r"(?P<veto>!\s)?(?P<left>[^_\[\]]*)(?:(?P<decimal>_\._)|_|\[(?P<middle>[^_\[\]]+)\])(?P<right>[^_\[\]]*)"
)

# Reading outward from the value: the bits of the next word that must come, and which and how many may come first.
Steps = tuple[tuple[int, int, int], ...]
# The slot that the nearest cue points to, if any, and the slots that are ruled out.
Verdict = tuple[str | None, tuple[str, ...]]


class Pattern(NamedTuple):
    slot: str
    veto: bool
    value: int  # the bits that the value itself has to have
    left: Steps
    middle: Steps
    right: Steps
    needs: tuple[int, ...]


class Selection(dict[int, list[Pattern]]):
    """Some patterns. `selection[present & selection.needs]` are those that can match in a post with these bits."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self.patterns = patterns
        self.needs = reduce(or_, (bit for pattern in patterns for bit in pattern.needs), 0)

    def __missing__(self, present: int) -> list[Pattern]:
        if len(self) == _CACHED_SELECTIONS:
            self.clear()
        possible = self[present] = [pattern for pattern in self.patterns if all(map(present.__and__, pattern.needs))]
        return possible


class Cues:
    """One schema's patterns for one language: the pack's, and those in the schema file."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self._lists: dict[str, list[str]] = {}
        self._elements: dict[tuple[str, ...], int] = {}
        self._bits: dict[str, int] = {}
        self._patterns: list[Pattern] = []
        for key, text in _rows(schema, lang):
            if key.startswith("<"):
                self._lists.setdefault(key, []).extend(self._choices(text.replace(" ", "|")))
            elif key in SIGNS or key in schema.slots:
                self._patterns.append(self._compile(key, text))
        for name, bit in _MEANINGS.items():
            for word in self._lists.get(name, ()):
                self._bits[word] = self._bits.get(word, 0) | bit
        self._wildcards = [
            (re.compile(translate(word.replace("#", "[0-9]"))), bit)
            for word, bit in self._bits.items()
            if "*" in word or "#" in word
        ]
        self._any_wildcard = re.compile("|".join(pattern.pattern for pattern, _ in self._wildcards))
        self._selections: dict[tuple[str, ...], Selection] = {}
        self.phrases = Selection([pattern for pattern in self._patterns if pattern.middle])

    def bits(self, word: str, shape: int = 0) -> int:
        """The elements that a lower-case word of this shape satisfies."""
        bits = self._bits.get(word, 0) | shape | ANY
        if self._any_wildcard.match(word):
            for pattern, bit in self._wildcards:
                if pattern.match(word):
                    bits |= bit
        return bits

    def around(self, slots: tuple[str, ...], present: int) -> list[Pattern]:
        """The patterns that can match around a value for one of these slots, in a post with these bits."""
        if (selection := self._selections.get(slots)) is None:
            patterns = [pattern for pattern in self._patterns if pattern.slot in slots and not pattern.middle]
            selection = self._selections[slots] = Selection(patterns)
        return selection[present & selection.needs]

    def _compile(self, slot: str, text: str) -> Pattern:
        bare = "_" not in text and "[" not in text and not text.startswith("!")
        if not (parts := _PATTERN.fullmatch(f"[{text.strip()}]" if bare else text.strip())):
            raise StfiltersError(f'cue "{text}" for {slot}: mark the value once, with _ or with [square brackets]')
        left = self._steps(reversed(parts["left"].split()))
        middle, right = self._steps((parts["middle"] or "").split()), self._steps(parts["right"].split())
        needs = tuple(wanted for wanted, *_ in left + middle + right)
        return Pattern(slot, bool(parts["veto"]), DECIMAL if parts["decimal"] else ANY, left, middle, right, needs)

    def _steps(self, elements: Iterable[str]) -> Steps:
        steps, optional, gaps = [], 0, 0
        for element in elements:
            if element == "...":
                optional, gaps = optional | ANY, gaps + 1
            elif element.startswith("(") and element.endswith(")") and len(element) > 2:
                optional, gaps = optional | self._element(element[1:-1]), gaps + 1
            else:
                steps.append((self._element(element), optional, gaps * LONGEST_GAP))
                optional = gaps = 0
        return tuple(steps)

    def _element(self, element: str) -> int:
        choices = self._choices(element)
        shapes = sum({_SHAPES.get(word, 0) for word in choices})
        if not (words := sorted(set(choices) - _SHAPES.keys())):
            return shapes
        bit = self._elements.setdefault(tuple(words), ANY << (len(self._elements) + 1))
        for word in words:
            self._bits[word] = self._bits.get(word, 0) | bit
        return shapes | bit

    def _choices(self, element: str) -> list[str]:
        words = [word for word in element.lower().split("|") if word]
        for word in words:
            if re.fullmatch(r"<\w+>", word) and word not in self._lists and word not in _SHAPES:
                raise StfiltersError(f"a cue uses {word}, but no such list of words comes before it")
        return [choice for word in words for choice in self._lists.get(word, [word])]


def judge(patterns: Iterable[Pattern], before: Sequence[int], own: int, after: Sequence[int]) -> Verdict:
    """Apply patterns to a value, given its own bits and those of the words on each side, nearest first."""
    cued: list[tuple[int, int, str]] = []  # words passed over, rank and slot
    vetoed: tuple[str, ...] = ()
    for slot, veto, value, left, _, right, _ in patterns:
        if not own & value or (back := walk(left, before)) < 0 or (ahead := walk(right, after)) < 0:
            continue
        if veto:
            vetoed += (slot,)
        else:
            cued.append((back + ahead - len(left) - len(right), len(cued), slot))
    if vetoed:
        cued = [cue for cue in cued if cue[2] not in vetoed]
    return min(cued)[2] if cued else None, vetoed


def walk(steps: Steps, bits: Sequence[int]) -> int:
    """How many words the steps cover from the start of `bits`, or -1 if they do not match."""
    at = 0
    for wanted, optional, longest in steps:
        limit = at + longest
        while True:
            if at == len(bits):
                return -1
            word = bits[at]
            at += 1
            if word & wanted:
                break
            if at > limit or not word & (optional & ~ANY if word & (NUMBER | STOP) else optional):
                return -1
    return at


def _rows(schema: Schema, lang: str) -> list[tuple[str, str]]:
    rows = [row for table in ("words", schema.name) for row in packs.rows(lang, f"events/{table}.tsv")]
    own = {EVENT: schema.cues, **{name: slot.cues for name, slot in schema.slots.items()}}
    return [(row[0], row[-1]) for row in rows] + [(key, text) for key in own for text in own[key].get(lang, [])]
