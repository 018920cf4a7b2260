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
from collections.abc import Collection, Iterable, Sequence
from fnmatch import translate
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.events.schema import EVENT, SIGNS, Schema, load_schema, shipped_schemas

# What a token is, whatever its letters; every token has ANY, and the elements' own bits lie above it.
# A gap crosses neither a number nor the end of a sentence.
NUMBER, STOP, NAME, CODE, DECIMAL, LOCAL, SINCE, ANY = (1 << bit for bit in range(8))
_SHAPES = {"<number>": NUMBER, "<stop>": STOP, "<name>": NAME, "<code>": CODE}
# Lists of words that mean something by themselves, outside any pattern. The packs' words.tsv describe them.
_MEANINGS = {"<local>": LOCAL, "<since>": SINCE}
_LONGEST_GAP = 4
_REACH = 16  # tokens on either side of a value that a pattern can cover
_CACHED_SELECTIONS = 10_000

_PATTERN = re.compile(
    r"(?P<veto>!\s)?(?P<left>[^_\[\]]*)(?:(?P<decimal>_\._)|_|\[(?P<middle>[^_\[\]]+)\])(?P<right>[^_\[\]]*)"
)


class Step(NamedTuple):
    """The next word that must come, reading outward from the value, and the words that may be passed over for it."""

    wanted: int
    optional: int
    most_passed: int


Steps = tuple[Step, ...]


class Pattern(NamedTuple):
    slot: str
    veto: bool
    value: int  # the bits that the value itself has to have
    left: Steps
    middle: Steps  # those in square brackets
    right: Steps
    needs: tuple[int, ...]  # what each of those steps wants


class _Selection:
    """Some patterns, and which of them can match in a post."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self._patterns = patterns
        self._needs = reduce(or_, (bit for pattern in patterns for bit in pattern.needs), 0)
        self._possible: dict[int, list[Pattern]] = {}

    def possible(self, present: int) -> list[Pattern]:
        """Those for which a post has all the words, given the bits that are `present` in it."""
        present &= self._needs
        if (possible := self._possible.get(present)) is None:
            if len(self._possible) == _CACHED_SELECTIONS:
                self._possible.clear()
            possible = [pattern for pattern in self._patterns if all(map(present.__and__, pattern.needs))]
            self._possible[present] = possible
        return possible


class Cues:
    """One schema's patterns for one language: the pack's, and those in the schema file."""

    def __init__(self, schema: Schema, lang: str) -> None:
        self._lists: dict[str, list[str]] = {}  # the words of each <list>
        self._elements: dict[tuple[str, ...], int] = {}  # the bit of each choice of words
        self._bits: dict[str, int] = {}  # for each word, the bits of the choices that it is among
        self._patterns: list[Pattern] = []
        for row in (row for table in ("words", schema.name) for row in packs.rows(lang, f"events/{table}.tsv")):
            try:
                self._add(schema, *row)
            except StfiltersError as error:
                raise row.error(error) from None
        for key, cues in {EVENT: schema.cues, **{name: slot.cues for name, slot in schema.slots.items()}}.items():
            for text in cues.get(lang, []):
                self._add(schema, key, text)
        for name, bit in _MEANINGS.items():
            for word in self._lists.get(name, ()):
                self._bits[word] = self._bits.get(word, 0) | bit
        self._wildcards = [
            (re.compile(translate(word.replace("#", "[0-9]"))), bit)
            for word, bit in self._bits.items()
            if "*" in word or "#" in word
        ]
        self._any_wildcard = re.compile("|".join(pattern.pattern for pattern, _ in self._wildcards))
        self._selections: dict[tuple[str, ...], _Selection] = {}
        # The patterns with square brackets that can match in a post with these bits.
        self.phrases = _Selection([pattern for pattern in self._patterns if pattern.middle]).possible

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
            selection = self._selections[slots] = _Selection(patterns)
        return selection.possible(present)

    def _add(self, schema: Schema, key: str, text: str) -> None:
        if key.startswith("<"):
            self._lists.setdefault(key, []).extend(self._choices(text.replace(" ", "|")))
        elif key in SIGNS or key in schema.slots:
            self._patterns.append(self._compile(key, text))
        elif key not in _shipped_slots(schema.name):
            raise StfiltersError(f"the schema {schema.name} has no slot {key!r}; correct the name or remove the row")

    def _compile(self, slot: str, text: str) -> Pattern:
        bare = "_" not in text and "[" not in text and not text.startswith("!")
        if not (parts := _PATTERN.fullmatch(f"[{text.strip()}]" if bare else text.strip())):
            raise StfiltersError(f'cue "{text}" for {slot}: mark the value once, with _ or with [square brackets]')
        left = self._steps(reversed(parts["left"].split()))
        middle, right = self._steps((parts["middle"] or "").split()), self._steps(parts["right"].split())
        needs = tuple(step.wanted for step in left + middle + right)
        return Pattern(slot, bool(parts["veto"]), DECIMAL if parts["decimal"] else ANY, left, middle, right, needs)

    def _steps(self, elements: Iterable[str]) -> Steps:
        steps, optional, gaps = [], 0, 0
        for element in elements:
            if element == "...":
                optional, gaps = optional | ANY, gaps + 1
            elif element.startswith("(") and element.endswith(")") and len(element) > 2:
                optional, gaps = optional | self._element(element[1:-1]), gaps + 1
            else:
                steps.append(Step(self._element(element), optional, gaps * _LONGEST_GAP))
                optional = gaps = 0
        return tuple(steps)

    def _element(self, element: str) -> int:
        """The bits of which a word needs one to satisfy an element such as "dead|<hurt>|<number>"."""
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


def bracketed(patterns: list[Pattern], bits: list[int]) -> dict[tuple[int, int, str], list[Pattern]]:
    """The patterns whose square brackets match among a post's tokens, by start, end and slot."""
    matches: dict[tuple[int, int, str], list[Pattern]] = {}
    firsts = reduce(or_, [pattern.middle[0].wanted for pattern in patterns])
    for start in [at for at, word in enumerate(bits) if word & firsts]:
        ahead = bits[start : start + _REACH]
        for pattern in patterns:
            if (length := _walk(pattern.middle, ahead)) > 0:
                matches.setdefault((start, start + length, pattern.slot), []).append(pattern)
    return matches


def judge(
    patterns: list[Pattern], bits: list[int], start: int, end: int, prefix: int = 0
) -> tuple[str | None, tuple[str, ...]]:
    """For the value from `start` to `end`: the slot that the nearest cue points to, and the slots that are ruled out.

    `prefix` holds the bits of a word that is joined to the value's front.
    """
    before, own, after = bits[max(start - _REACH, 0) : start], bits[start], bits[end : end + _REACH]
    if prefix:
        before.append(prefix)
    before.reverse()
    cued: list[tuple[int, int, str]] = []  # words passed over, rank and slot
    vetoed: tuple[str, ...] = ()
    for slot, veto, value, left, _, right, _ in patterns:
        if not own & value or (back := _walk(left, before)) < 0 or (ahead := _walk(right, after)) < 0:
            continue
        if veto:
            vetoed += (slot,)
        else:
            cued.append((back + ahead - len(left) - len(right), len(cued), slot))
    return next((slot for _, _, slot in sorted(cued) if slot not in vetoed), None) if cued else None, vetoed


def _walk(steps: Steps, bits: Sequence[int]) -> int:
    """How many words the steps cover from the start of `bits`, or -1 if they do not match."""
    at = 0
    for wanted, optional, most_passed in steps:
        limit = at + most_passed
        while True:
            if at == len(bits):
                return -1
            word = bits[at]
            at += 1
            if word & wanted:
                break
            passable = optional & ~ANY if word & (NUMBER | STOP) else optional
            if at > limit or not word & passable:
                return -1
    return at


@cache
def _shipped_slots(name: str) -> Collection[str]:
    """A user's copy of a shipped schema may leave out slots that the packs have cues for."""
    return load_schema(name).slots if name in shipped_schemas() else ()
