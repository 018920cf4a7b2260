"""Cue patterns: the words around a value that tell which slot it fills.

    death toll ... _          "_" is the value, and "..." stands for a few words of any kind
    _._ quake                 a number with decimals
    _ (people|more) dead      "|" gives choices; words in round brackets may be left out or repeated
    kill*|<wounded> _         "*" is any letters and "#" a digit; <wounded> is a list of words defined in the same table
    [tsunami*]                square brackets mark words that are the value themselves
    ! no ... [tsunami*]       "!" rules the slot out

Every element of every pattern has one bit, and each word type is looked up once for the bits that it
satisfies. A value then tries only the patterns that its two neighbours can begin, and whose bits the post has.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.events.schema import EVENT, Kinds

# What a token is, whatever its letters; every token has ANY, and the elements' own bits lie above it.
# GAP is for those that "..." may stand for: all but a count and the end of a sentence.
NUMBER, STOP, NAME, CODE, DECIMAL, TAG, INCIDENT, PLACE, TIME, LOCAL, SINCE, BREAK, JOINT, CASUALTY, GAP, ANY = (
    1 << bit for bit in range(16)
)
_SHAPES = {"<number>": NUMBER, "<stop>": STOP, "<name>": NAME, "<code>": CODE, "<tag>": TAG}
_SHAPES |= {"<decimal>": DECIMAL, "<incident>": INCIDENT, "<place>": PLACE, "<time>": TIME}
# Lists of words that mean something by themselves, outside any pattern. The packs' words.tsv describe them.
_MEANINGS = {"<local>": LOCAL, "<since>": SINCE, "<break>": BREAK, "<joint>": JOINT, "<casualty>": CASUALTY}

# Keys that name no slot. The packs' common.tsv describe them.
FIGURE_MARKS = AT_LEAST, ABOUT, FEARED, PART, REVISED = "@at-least", "@about", "@feared", "@part", "@revised"
VAGUE = "@vague"  # the mark of a count such as "dozens"
# How a count stands to the others in its post. Only the last can outlast reading, if the post tells of no dead.
SUM_MARKS = PLUS, BESIDES, WITH_DEAD = "@plus", "@besides", "@with-dead"
PLACE_MARKS = SCENE, NEAR = "@scene", "@near"
CALLED, UNREAL, ASIDE, FRESH, AFTERSHOCK = "@name", "@unreal", "@aside", "@fresh", "@aftershock"
REACTION, HINDSIGHT = "@reaction", "@hindsight"
PHRASE_MARKS = CALLED, UNREAL, ASIDE, FRESH, AFTERSHOCK, REACTION, HINDSIGHT
# Words that stand for this number, exactly or roughly. With a slot, as in "2-dead", they need no cue.
COUNT = re.compile(r"(?P<sign>[=~]?)(?P<value>\d+)(?:-(?P<slot>\w+))?")
TRIGGER = f"{EVENT}:"  # and a kind: the key of the words for it
WEAK = "?"  # after that key: words such as "crash", which count only beside a toll and where there is no other

_LONGEST_GAP = 4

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
    needs: int  # bits without which a post cannot match
    rank: int  # its place in the tables


class _ByWord(dict[int, list[Pattern]]):
    """Patterns by the bits of one word, which is the first that their steps meet."""

    def __init__(self, entries: list[tuple[Step, Pattern]]) -> None:
        self._entries = [(step.wanted | step.optional, pattern) for step, pattern in entries]
        self.relevant = reduce(or_, (bits for bits, _ in self._entries), 0)

    def __missing__(self, word: int) -> list[Pattern]:
        found = self[word] = [pattern for bits, pattern in self._entries if bits & word]
        return found


class Selection:
    """The patterns around a value for some keys."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self._ahead = _ByWord([(pattern.right[0], pattern) for pattern in patterns if pattern.right])
        self._back = _ByWord([(pattern.left[0], pattern) for pattern in patterns if pattern.left and not pattern.right])
        self._bare = [pattern for pattern in patterns if not pattern.left and not pattern.right]

    def judge(
        self, bits: list[int], present: int, start: int, end: int, prefix: int = 0
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """For the value from `start` to `end`: the keys that cues point to, the nearest first, and those ruled out.

        `present` holds the bits of the whole post, and `prefix` those of a word that is joined to the value's front.
        """
        own = bits[start]
        if prefix:
            bits, present, start, end = [*bits[:start], prefix, *bits[start:]], present | prefix, start + 1, end + 1
        patterns = self._bare
        if start:
            patterns = patterns + self._back[bits[start - 1] & self._back.relevant]
        if end < len(bits):
            patterns = patterns + self._ahead[bits[end] & self._ahead.relevant]
        cued: list[tuple[int, int, str]] = []  # words passed over, rank and key
        vetoed: tuple[str, ...] = ()
        for slot, veto, value, left, _, right, needs, rank in patterns:
            if present & needs != needs or not own & value:
                continue
            last = _walk(right, bits, end - 1, 1) if right else end - 1
            if last < 0 or (first := _walk(left, bits, start, -1) if left else start) < 0:
                continue
            if veto:
                vetoed += (slot,)
            else:
                cued.append((start - first + last - end - len(left) - len(right), rank, slot))
        return tuple(dict.fromkeys([slot for _, _, slot in sorted(cued) if slot not in vetoed])) if cued else (), vetoed


_Wildcard = tuple[str, str, int]  # letters without which no word matches it, the wildcard, and its bits


class _Wildcards:
    """Words with "*" or "#". Each is filed under three letters that a word needs, so that a word tries only a few."""

    def __init__(self) -> None:
        self._by_start: dict[str, list[_Wildcard]] = defaultdict(list)
        self._by_part: dict[str, list[_Wildcard]] = defaultdict(list)
        self._codes: list[_Wildcard] = []
        self._others: list[_Wildcard] = []

    def add(self, wildcard: str, bit: int) -> None:
        parts = wildcard.split("*")
        letters = "" if "#" in wildcard else max(parts, key=len)
        entry = letters, wildcard.replace("#", "[0-9]"), bit
        if "#" in wildcard:
            self._codes.append(entry)
        elif len(parts[0]) > 2:
            self._by_start[wildcard[:3]].append(entry)
        else:
            (self._by_part[letters[:3]] if len(letters) > 2 else self._others).append(entry)

    def bits(self, word: str, shape: int) -> int:
        tried = [*self._others, *self._by_start.get(word[:3], ()), *(self._codes if shape & CODE else ())]
        for letters in self._by_part.keys() & map("".join, zip(word, word[1:], word[2:], strict=False)):
            tried += self._by_part[letters]
        bits = 0
        for letters, wildcard, bit in tried:
            if letters in word and fnmatchcase(word, wildcard):
                bits |= bit
        return bits


class Cues:
    """One language's patterns for all kinds: the pack's, and those in the user's schema file."""

    def __init__(self, kinds: Kinds, lang: str) -> None:
        self._lists: dict[str, list[str]] = {}  # the words of each <list>
        self._elements: dict[tuple[str, ...], int] = {}  # the bit of each choice of words
        self._bits: dict[str, int] = {}  # for each word, the bits of the choices that it is among
        self._patterns: list[Pattern] = []
        self._add_table(lang, "words", kinds)
        own = [kinds.own] if kinds.own else []
        for schema in own:
            for key, cues in {EVENT: schema.cues, **{name: slot.cues for name, slot in schema.slots.items()}}.items():
                if any("<" in text for text in cues.get(lang, [])):
                    self._add_table(lang, schema.name, kinds, only_lists=True)
                for text in cues.get(lang, []):
                    self._patterns.append(self._compile(TRIGGER + schema.name if key == EVENT else key, text))
        for name, bit in _MEANINGS.items():
            for word in self._lists.get(name, ()):
                self._bits[word] = self._bits.get(word, 0) | bit
        for table in [*kinds.schemas, kinds.unknown.name]:
            self._add_table(lang, table, kinds)
        self._index_wildcards()
        self._selections: dict[tuple[str, ...], Selection] = {}
        self._phrases = [pattern for pattern in self._patterns if pattern.middle]
        self._phrase_starts = reduce(or_, (pattern.middle[0].wanted for pattern in self._phrases), 0)
        self._starting = cache(self._find_starting)
        triggers = [p for p in self._phrases if p.slot.startswith(TRIGGER) and not (p.veto or p.slot.endswith(WEAK))]
        # A post with none of these has no word for an incident or a casualty.
        self.alarming = reduce(or_, (pattern.middle[-1].wanted for pattern in triggers), CASUALTY)

    def _add_table(self, lang: str, table: str, kinds: Kinds, only_lists: bool = False) -> None:
        """The lists of words.tsv serve all tables. Any other table's are its own."""
        shared = {name: list(words) for name, words in self._lists.items()}
        for row in packs.rows(lang, f"events/{table}.tsv"):
            key, text = row
            try:
                if key.startswith("<"):
                    self._lists.setdefault(key, []).extend(self._choices(text.replace(" ", "|")))
                elif not only_lists:
                    self._patterns.append(self._compile(_checked_key(key, table, kinds), text))
            except StfiltersError as error:
                raise row.error(error) from None
        if table != "words" and not only_lists:
            self._lists = shared

    def _index_wildcards(self) -> None:
        self._words, self._tags = _Wildcards(), _Wildcards()
        for word, bit in self._bits.items():
            if "*" in word or "#" in word:
                (self._tags if word.startswith("tag:") else self._words).add(word.removeprefix("tag:"), bit)

    def bits(self, word: str, shape: int = 0) -> int:
        """The elements that a lower-case word of this shape satisfies."""
        bits = shape | ANY | self._bits.get(word, 0) | self._words.bits(word, shape)
        return bits | self._bits.get(f"tag:{word}", 0) | self._tags.bits(word, shape) if shape & TAG else bits

    def starting(self, bits: int) -> tuple[list[Pattern], list[Pattern]]:
        """The patterns whose square brackets can start at a word with these bits: for incidents, and all others."""
        return self._starting(bits & self._phrase_starts)

    def _find_starting(self, bits: int) -> tuple[list[Pattern], list[Pattern]]:
        patterns = [pattern for pattern in self._phrases if pattern.middle[0].wanted & bits]
        return (
            [pattern for pattern in patterns if pattern.slot.startswith(TRIGGER)],
            [pattern for pattern in patterns if not pattern.slot.startswith(TRIGGER)],
        )

    def around(self, keys: tuple[str, ...]) -> Selection:
        if (selection := self._selections.get(keys)) is None:
            patterns = [pattern for pattern in self._patterns if pattern.slot in keys and not pattern.middle]
            selection = self._selections[keys] = Selection(patterns)
        return selection

    def _compile(self, slot: str, text: str) -> Pattern:
        bare = "_" not in text and "[" not in text and not text.startswith("!")
        if not (parts := _PATTERN.fullmatch(f"[{text.strip()}]" if bare else text.strip())):
            raise StfiltersError(f'cue "{text}" for {slot}: mark the value once, with _ or with [square brackets]')
        left = self._steps(reversed(parts["left"].split()))
        middle, right = self._steps((parts["middle"] or "").split()), self._steps(parts["right"].split())
        # An element such as "man|<number>" has several bits, of which none is needed.
        needs = reduce(or_, (step.wanted for step in left + middle + right if step.wanted.bit_count() == 1), 0)
        needs |= CASUALTY if slot.endswith(WEAK) else 0
        value = DECIMAL if parts["decimal"] else ANY
        return Pattern(slot, bool(parts["veto"]), value, left, middle, right, needs, len(self._patterns))

    def _steps(self, elements: Iterable[str]) -> Steps:
        steps, optional, gaps = [], 0, 0
        for element in elements:
            if element == "...":
                optional, gaps = optional | GAP, gaps + 1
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


def _checked_key(key: str, table: str, kinds: Kinds) -> str:
    if key.removesuffix(WEAK) == EVENT and table in kinds.schemas:
        return TRIGGER + table + key.removeprefix(EVENT)
    count = COUNT.fullmatch(key)
    if count and (count["slot"] in kinds.slots if count["slot"] else count["sign"]):
        return key
    if key in kinds.slots or key in (EVENT, *FIGURE_MARKS, *SUM_MARKS, *PLACE_MARKS, *PHRASE_MARKS):
        return key
    raise StfiltersError(f"{key!r} is no slot of any kind; see docs/cues.md for the keys of a cue table")


def bracketed(patterns: list[Pattern], bits: list[int], start: int, present: int) -> dict[str, tuple[int, bool]]:
    """For each key whose square brackets match from `start` on: their end, and whether it is ruled out."""
    found: dict[str, tuple[int, bool]] = {}
    for slot, veto, _, left, middle, right, needs, _ in patterns:
        if present & needs != needs or (last := _walk(middle, bits, start, 1, 1) if len(middle) > 1 else start) < 0:
            continue
        if (right and _walk(right, bits, last, 1) < 0) or (left and _walk(left, bits, start, -1) < 0):
            continue
        end, vetoed = found.get(slot, (0, False))
        found[slot] = max(end, last + 1), vetoed or veto
    return found


def _walk(steps: Steps, bits: list[int], at: int, way: int, done: int = 0) -> int:
    """The last word that the steps cover, going from the word `at` one `way`, or -1 if they do not match."""
    wanted, optional, most_passed = steps[done]
    size, done = len(bits), done + 1
    while 0 <= (at := at + way) < size:
        word = bits[at]
        if word & wanted and (last := at if done == len(steps) else _walk(steps, bits, at, way, done)) >= 0:
            return last
        if not most_passed or not word & optional:
            break
        most_passed -= 1
    return -1
