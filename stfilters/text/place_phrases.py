"""What the words of a post say of the places that it names: a language's places/phrases.tsv."""

import re
from collections.abc import Container, Iterable, Iterator
from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple

from stfilters.packs import rows
from stfilters.text.forms import ByToken

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+|&\w+;|[^\w\s.#\"'„“”«»\ufe0f]")
_DIGITS = re.compile(r"[ -]?\d+")
_NUMBER = re.compile(r"(\d{1,3}(?:[.,]\d{3})*)|(\d{1,3})[.,](\d\d?)")
_BARE_WORD = re.compile(r"(?:^|, )(\w+)(?=,|$|\{\|)")
_ASIDE = re.compile(r"\([^()]*\d[^()]*\)|\b\d\d?[:.]\d\d\b")  # "Celle (13:40) → Hannover", "5 km (3 miles) north"
_ROLES = ("at", "between", "and", "dash", "until", "both", "towards", "to", "from", "cross", "plain")
_KINDS = ("station", "quarter", "river", "article")
_PUNCTUATION = frozenset(",:()")
_REACH = 48  # characters before a name that may say something of it
_LONGEST_LINK = 24  # characters
_LONGEST_PHRASE = 4
_CACHED_GAPS = 16_000
_LOOKS_BACK = 2

Tokens = tuple[str, ...]


class Topic(IntFlag):
    """What a post is about, as far as that bears on its places. The names are rules of the table."""

    RAIL = 1
    ROAD = 2
    JOURNEY = 4
    CANCELLED = 8
    WATER = 16


# Plain integers, with which a test costs a tenth as much.
RAIL, ROAD, WATER, CANCELLED = map(int, (Topic.RAIL, Topic.ROAD, Topic.WATER, Topic.CANCELLED))
TRAFFIC = int(Topic.RAIL | Topic.ROAD)
TRAVEL = int(Topic.RAIL | Topic.ROAD | Topic.JOURNEY)


class Cue(NamedTuple):
    """What stands before a name."""

    role: str = ""  # one of the table's rules, such as "towards"
    joined: bool = False  # whether nothing else stands between this name and the one before
    kind: str = ""  # "station", "quarter", "river" or "article"
    km: float = 0  # how far from the place the post puts itself
    bearing: float | None = None  # and in which direction, in degrees from north


NO_CUE = Cue()


def _tokens(text: str) -> Tokens:
    return tuple(_TOKEN.findall(text.lower()))


class Phrases:
    """One language's table.

    >>> phrases("en").cue("Quake 36km NNW of Kathmandu", 18)
    Cue(role='', joined=False, kind='', km=36.0, bearing=337.5)
    """

    def __init__(self, lang: str) -> None:
        self._rules: dict[Tokens, str] = {}
        self._measures: dict[str, dict[Tokens, float]] = {"unit": {}, "bearing": {}, "of": {}}
        self._networks: dict[str, int] = {}
        self._countries: dict[str, str] = {}
        self._topics: dict[str, int] = {}  # by word, as it may stand between spaces
        self._stems: list[tuple[str, int]] = []
        self._lines: dict[str, int] = {}
        self.joiners: list[str] = []
        hashtags = []
        for rule, *texts in rows(lang, "places/phrases.tsv"):
            if rule in self._measures:
                value = 0 if rule == "of" else float(texts.pop(0))
                self._measures[rule] |= {_tokens(text): value for text in texts}
            elif rule == "network":
                names = [word for text in texts[1:] for word in _as_written(text, "#@")]
                hashtags += texts[1:]
                self._networks |= dict.fromkeys(names, int(texts[0]))
                self._topics |= dict.fromkeys(names, RAIL)
            elif rule == "local":
                words = [word for text in texts[1:] for word in _as_written(text, ("", "#"))]
                self._countries |= dict.fromkeys(words, texts[0])
                self._topics = dict.fromkeys(words, 0) | self._topics
            elif rule == "joiner":
                self.joiners += texts
            elif rule.upper() in Topic.__members__:
                self._add_topic(int(Topic[rule.upper()]), texts)
            else:
                self._rules |= {_tokens(text): rule for text in texts}
        listed = [*self._rules, *(phrase for table in self._measures.values() for phrase in table)]
        self._numbers = _number_words(lang)
        self._unit_words = {token for unit in self._measures["unit"] for token in unit}
        self._words = frozenset(self._topics)
        self._listed = {token for phrase in listed for token in phrase} | self._numbers.keys()
        self.qualifier = _qualifier_pattern(self.joiners)
        self.network_hashtag = re.compile(rf"#(?i:{'|'.join(map(re.escape, hashtags))})\b") if hashtags else None
        self._cue = lru_cache(_CACHED_GAPS)(self._read)
        self._is_listed = ByToken(self._find_if_listed)
        self.line_topic = lru_cache(_CACHED_GAPS)(self._line_topic)

    def _add_topic(self, topic: int, words: list[str]) -> None:
        for word in words:
            if word.endswith("*"):
                self._stems.append((word[:-1].lower(), topic))
            elif "0" in word:
                self._lines[word.upper()] = topic
            else:
                self._topics |= {one: self._topics.get(one, 0) | topic for one in _as_written(word, ("", "#", "@"))}

    def cue(self, text: str, start: int, last_end: int = -1) -> Cue:
        """That of the name which starts here. `last_end` is where the name before it ends, if there is one."""
        if last_end >= 0 and start - last_end <= _LONGEST_LINK:
            return self._cue(text[last_end:start], True)
        reach = start - _REACH if start > _REACH else 0
        gap = text[last_end if last_end > reach else reach : start]
        # Only the last few words can matter, and those recur.
        words, kept = gap.rsplit(None, 1), ""
        while words and (is_listed := self._is_listed[word := words.pop()]):
            if is_listed == _LOOKS_BACK:
                return self._read(gap, False)
            words, kept = words and words[0].rsplit(None, 1), f"{word} {kept}" if kept else word
        return self._cue(kept, False) if kept else NO_CUE

    def _find_if_listed(self, word: str) -> int:
        """Whether the word may be part of a cue: 0 if not, and _LOOKS_BACK if words far before it bear on it."""
        tokens = _tokens(word)
        if ")" in tokens or "and" in map(self._rules.get, zip(tokens)):
            return _LOOKS_BACK
        return not tokens or tokens[-1] in self._listed or tokens[-1][0].isdigit()

    def _read(self, gap: str, follows_a_name: bool) -> Cue:
        rest, kind = _tokens(_ASIDE.sub(" ", gap) if "(" in gap or follows_a_name else gap), ""
        is_measured = not self._unit_words.isdisjoint(rest)
        while True:
            if is_measured and (offset := self._offset(rest)):
                return offset
            length = _longest(rest, self._rules)
            rule, rest = (self._rules[rest[-length:]], rest[:-length]) if length else ("", rest)
            if not rule or rule in _ROLES:
                break
            if rule in _KINDS and not kind and not (rule == "station" and gap.rstrip().endswith(("'s", "’s"))):
                kind = rule
        joined = follows_a_name and all(word in _PUNCTUATION or self._rules.get((word,)) == "skip" for word in rest)
        if rule == "and" and not joined and any(self._rules.get((word,)) == "between" for word in rest):
            rule = "between"  # The first end is not marked.
        return Cue("" if rule == "plain" else rule, joined, kind)

    def _offset(self, tokens: Tokens) -> Cue | None:
        """A number, a unit, perhaps a bearing, and the words that lead to the name."""
        units, bearings, links = self._measures.values()
        rest, bearing = _without(tokens, links), None
        if rest == tokens and not _longest(rest, bearings):
            return None
        rest = tuple(token for token in rest if token != "-")
        if length := _longest(rest, bearings):
            bearing, rest = bearings[rest[-length:]], _without(rest[:-length], links)
        if not (length := _longest(rest, units)) or len(rest) == length:
            return None
        count = self._count(rest[:-length])
        return Cue(km=count * units[rest[-length:]], bearing=bearing) if count else None

    def _count(self, tokens: Tokens) -> float:
        """The number that they end in, or 0. The last word of "twenty-five" is none."""
        if number := _NUMBER.fullmatch(tokens[-1]):
            return float(re.sub("[.,]", "", number[1]) if number[1] else f"{number[2]}.{number[3]}")
        return self._numbers.get(tokens[-1], 0) if self._numbers.keys().isdisjoint(tokens[-3:-1]) else 0

    def qualified_end(self, text: str, end: int) -> int:
        """Where a name that ends here would end with the qualifier behind it: "(Westf.)", "an der Oder"."""
        return match.end() if (match := self.qualifier.match(text, end)) else end

    def topic(self, text: str) -> tuple[int, int, str]:
        """The post's `Topic`, the GeoNames id of its transport network's town or 0, and whose local news it is."""
        text = text.lower()
        topics, network, country = 0, 0, ""
        if not self._words.isdisjoint(words := text.split()):
            words = [word for word in words if word in self._words]
            for word in words:
                topics, network = topics | self._topics[word], network or self._networks.get(word, 0)
            countries = [self._countries[word] for word in dict.fromkeys(words) if word in self._countries]
            likeliest = max(countries, key=countries.count, default="")
            country = likeliest if countries.count(likeliest) > 1 else ""
        for stem, topic in self._stems:
            if stem in text:
                topics |= topic
        if topics == CANCELLED:  # With such a word, "#S6" is a line and no telephone.
            topics |= RAIL & max(map(self.line_topic, text.split()), key=RAIL.__and__)
        return topics, network, country

    def _line_topic(self, name: str) -> int:
        """The topic that a span gives if it names a line or a numbered road, or else 0."""
        return self._lines.get(_DIGITS.sub("0", name.lstrip("#").upper()).replace(" ", ""), 0)


def _number_words(lang: str) -> dict[str, int]:
    """The value of each number word that numbers.tsv spells out. "Hundred" and its like, which need another, have 0."""
    return {
        word: int(number[1] or 0)
        for meaning, words, *_ in rows(lang, "numbers.tsv")
        if (number := re.fullmatch(r"number:(\d+)|scale:\d+", meaning))
        for word in _BARE_WORD.findall(words.lower())
    }


def _as_written(word: str, signs: Iterable[str]) -> Iterator[str]:
    return (f"{sign}{word.lower()}{mark}" for sign in signs for mark in ("", *".,:!?"))


def _longest(tokens: Tokens, table: Container[Tokens]) -> int:
    """The length of the longest phrase of the table that the tokens end in, or 0."""
    for length in range(min(len(tokens), _LONGEST_PHRASE), 0, -1):
        if tokens[-length:] in table:
            return length
    return 0


def _without(tokens: Tokens, words: dict[Tokens, float]) -> Tokens:
    while tokens[-1:] in words:
        tokens = tokens[:-1]
    return tokens


def _qualifier_pattern(joiners: list[str]) -> re.Pattern[str]:
    name = r"[^\W\d_a-z][^\W\d_]+"
    joined = "|".join(re.escape(word) + (" ?" if word.endswith(".") else " ") for word in joiners) or "(?!)"
    return re.compile(rf" ?\([^\d()]{{1,24}}\)|(?:/| (?:{joined})){name}")


@lru_cache(1000)
def phrases(lang: str) -> Phrases:
    """The language's phrases, of which there are none if it has no pack."""
    return Phrases(lang)
