"""Finding the names of a user's own area in a post, with no training, and the cues that stand around them.

Whether a name is meant as a place, and as which, is for local_places.py to say.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from stfilters.packs import languages
from stfilters.places.entries import FEATURES, KINDS
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.local_names import LocalNames, LocalRole
from stfilters.places.spelling import name_key
from stfilters.places.street_words import HALTS, LONGEST_PHRASE, WAYS, street_words, word_extents
from stfilters.places.wording import wording
from stfilters.records import Record
from stfilters.tagging.lexicon import CASE_TABLE, COUNT_CLASSES, FIRST_NAME, LAST_NAME, SIGNALLED_CLASSES, TITLE_CASE
from stfilters.tagging.tagger import shipped_tagger
from stfilters.text.forms import EMAIL, URL, USER, ByToken, placeholder

TOWNS = ("city", "district")
_MOST_WORDS = 12
_CACHED = 100_000
_SHORTEST_RARE = 5  # letters; a shorter word that no list knows is as likely slang or an abbreviation
_LONGEST_SHORT_FORM = 6
_LONG_NAME = 3  # so many words seldom meet by chance

_QUOTES = "\"'„“”‘’«»"
_INSIDE = re.compile(rf"(\.?)[ \u00a0{_QUOTES}#_‐‑–-]{{0,4}}")  # between two words of one name
_SIGNS = re.compile(r"[ .]*([,()/&+:]) *")  # the same, if the name has that sign
_NUMBER = re.compile(
    r"\.? ?(?:(?P<word>[^\W\d]+|№)\.? ?)?(?P<number>\d{1,3}(?: ?[a-h]\b)?)(?![\w%]|[.,:]\d)" r"(?: ?(?P<after>\w+))?"
)
_CLOSING = re.compile(f"[{_QUOTES})]")
_OPENING = re.compile(f"[{_QUOTES}(]")


class Word(NamedTuple):
    start: int
    end: int
    key: str


class Plainness(IntEnum):
    """How much a name looks like ordinary words, and so how much must speak for its being a place."""

    DISTINCT = 0  # "Bergheimer Straße"
    RARE = 1  # "Plöck"
    COMMON = 2  # "Adler"
    EVERYDAY = 3  # "Post"
    CUED_ONLY = 4  # a motorway exit that is named for a town


class Candidate(NamedTuple):
    """A place that a mention may mean, with the extent that it has then."""

    row: int
    sort: str  # its feature or, if it has none, its kind
    role: int
    start: int
    end: int
    plainness: Plainness
    is_cued: bool  # whether a word such as "Haltestelle" or "ул." names its sort


class LocalMention(NamedTuple):
    first: int  # of its words, without a leading preposition or town
    stop: int
    candidates: list[Candidate]
    is_located: bool  # whether a preposition of place governs it
    number_end: int  # of the house number behind it, or 0


class _Match(NamedTuple):
    first: int
    stop: int
    rows: dict[int, int]
    key: str
    is_inflected: bool


def _token_words(token: str) -> tuple[tuple[int, int, str], ...]:
    if placeholder(token) in (URL, USER, EMAIL):
        return ()
    return tuple((start, end, key) for start, end in word_extents(token) if (key := name_key(token[start:end])))


@lru_cache(_CACHED)
def _classes(word: str) -> frozenset[str]:
    """What the place taggers' word lists say of a word in lower case. Any language's count, for posts mix them."""
    taggers = filter(None, (shipped_tagger(lang, "space") for lang in languages()))
    tables = filter(None, (tagger.model.lexicon.tables.get(CASE_TABLE) for tagger in taggers))
    return frozenset(name for table in tables for name in (table.get(word) or "").split())


def _is_common(word: str) -> bool:
    return not _classes(word).isdisjoint((*COUNT_CLASSES[1:], FIRST_NAME, LAST_NAME)) or word.isdecimal()


def _is_frequent(word: str) -> bool:
    return COUNT_CLASSES[-1] in _classes(word)


@cache
def _nowhere() -> set[str]:
    return wording(None).nowhere | street_words().listed["everyday"]


class Post:
    """A post's words, less its links and handles."""

    _words_of_token = ByToken(_token_words)

    def __init__(self, record: Record) -> None:
        self.text: str = record["text"]
        self.lang: str = record["lang"]
        self.table = street_words(self.lang)
        self.words = [
            Word(offset + start, offset + end, key)
            for token, offset in zip(record["tokens"], record["offsets"], strict=True)
            for start, end, key in self._words_of_token[token]
        ]

    def written(self, at: int) -> str:
        return self.text[self.words[at].start : self.words[at].end]

    def gap(self, at: int) -> str:
        """What stands before this word, since the last."""
        return self.text[self.words[at - 1].end : self.words[at].start]

    def runs_on(self, at: int) -> bool:
        """Whether this word can continue a phrase: no full stop, comma or line break comes before it."""
        if not (0 < at < len(self.words) and (gap := _INSIDE.fullmatch(self.gap(at)))):
            return False
        before = self.words[at - 1].key
        is_short = len(before) < 3 or (len(before) <= _LONGEST_SHORT_FORM and not _is_common(before))
        return not gap[1] or is_short or bool(street_words().in_full(before))

    def phrases_before(self, at: int) -> Iterator[tuple[int, str]]:
        """Where each phrase that leads up to this word starts, and its key. The longest comes first."""
        for first in range(max(at - LONGEST_PHRASE, 0), at):
            if all(map(self.runs_on, range(first + 1, at + 1))):
                yield first, "".join(word.key for word in self.words[first:at])

    def follows(self, at: int, rule: str) -> bool:
        """Whether one of the rule's words leads up to this one, with or without an article."""
        listed = self.table.listed
        if self.runs_on(at) and self.words[at - 1].key in listed["article"]:
            at -= 1
        return any(phrase in listed[rule] for _, phrase in self.phrases_before(at))

    def is_capital_by_choice(self, at: int) -> bool:
        """Whether the word has a capital, although it starts no sentence."""
        return self.written(at).istitle() and at > 0 and not re.search("[.!?\n]", self.gap(at))


class MentionFinder:
    def __init__(self, gazetteer: Gazetteer, names: LocalNames) -> None:
        self._gazetteer, self.names = gazetteer, names
        self._continued = lru_cache(_CACHED)(self._continue)
        self.named = lru_cache(_CACHED)(names.named)

    def sort(self, row: int) -> str:
        cells = self._gazetteer.cells
        sort: str = FEATURES[cells["feature"][row]] or KINDS[cells["kind"][row]]
        return sort

    def mentions(self, post: Post) -> list[LocalMention]:
        """In the order of the text. Of those that overlap, the one with more words stays."""
        groups: dict[tuple[int, int], list[_Match]] = {}
        matches = list(self._matches(post))
        towns = {one.first: one.stop for one in matches if any(self.sort(row) in TOWNS for row in one.rows)}
        for match in matches:
            groups.setdefault((self._core(post, match, towns), match.stop), []).append(match)
        taken: set[int] = set()
        mentions = []
        for first, stop in sorted(groups, key=lambda extent: extent[0] - extent[1]):
            if taken.isdisjoint(range(first, stop)) and (mention := self._mention(post, first, groups[first, stop])):
                taken.update(range(first, stop))
                mentions.append(mention)
        return sorted(mentions, key=lambda mention: mention.first)

    def _continue(self, start: str, word: str, lang: str) -> tuple[tuple[str, bool], ...]:
        """The starts of keys that a further word makes of `start`, and for each whether it had to lose an ending."""
        plain = [word, *street_words().in_full(word, is_first=not start)]
        forms = dict.fromkeys(plain, False)
        if not word.endswith(tuple(street_words(lang).listed["plural"])):
            forms |= {stem: True for stem in wording(lang).word_stems(word) if stem not in plain}
        return tuple((start + form, lost) for form, lost in forms.items() if self.names.starts_a_key(start + form))

    def _matches(self, post: Post) -> Iterator[_Match]:
        words, lang, continued = post.words, post.lang, self._continued
        for first, word in enumerate(words):
            starts, stop, signs = continued("", word.key, lang), first + 1, ""
            while starts:
                if found := [(lost, key) for key, lost in starts if self.named(key)]:
                    is_inflected = min(found)[0]
                    rows = {
                        row: role
                        for lost, key in found
                        if lost == is_inflected
                        for row, role in self.named(key).items()
                    }
                    if signs:
                        rows = {row: role for row, role in rows.items() if signs[0] in self._gazetteer.label(row).name}
                    if rows:
                        yield _Match(first, stop, rows, min(found)[1], is_inflected)
                if stop == len(words) or stop - first == _MOST_WORDS:
                    break
                following = words[stop].key
                starts = tuple(
                    (key, was or lost) for start, was in starts for key, lost in continued(start, following, lang)
                )
                if starts and not post.runs_on(stop):
                    if not (sign := _SIGNS.fullmatch(post.gap(stop))):
                        break
                    signs += sign[1]
                stop += 1

    def _core(self, post: Post, match: _Match, towns: dict[int, int]) -> int:
        """Where a name starts in earnest: "im Feld" competes with "Feld", and the stop "Vaduz, Au" with the street."""
        first, table = match.first, street_words()
        if towns.get(first, match.stop) < match.stop and all(self.sort(row) in HALTS for row in match.rows):
            return towns[first]
        while first < match.stop - 1 and post.words[first].key in table.particles:
            first += 1
        return first

    def _mention(self, post: Post, first: int, matches: list[_Match]) -> LocalMention | None:
        stop, is_located = matches[0].stop, False
        best: dict[int, Candidate] = {}
        for match in matches[::-1]:  # The longest comes last, and so stays.
            lead, candidates = self._candidates(post, match, first)
            best |= {candidate.row: candidate for candidate in candidates}
            is_located |= post.follows(lead, "at") or post.follows(first, "at")
        return LocalMention(first, stop, list(best.values()), is_located, _number_end(post, stop)) if best else None

    def _candidates(self, post: Post, match: _Match, core: int) -> tuple[int, list[Candidate]]:
        """Also the word at which the name starts with its cue."""
        sorts = {row: self.sort(row) for row in match.rows}
        is_way = _is_way_name(post, match)
        cue, first, stop = _cue(post, match, is_way)
        cued = {row for row, sort in sorts.items() if sort == cue} or {
            row for row, sort in sorts.items() if _is_like(sort, cue)
        }
        if stop > match.stop and cue in WAYS:  # "Bahnring" is not the street "An der Bahn".
            cued = {row for row in cued if match.rows[row] < LocalRole.BARE}
        if cued:
            sorts = {row: sorts[row] for row in cued}
        elif cue and not is_way and (cue in WAYS or first < match.first):  # "Adlerstraße" is not the inn called Adler.
            sorts = {row: sort for row, sort in sorts.items() if sort in TOWNS and cue not in WAYS}
        if not cued:
            first, stop = match.first, match.stop
        if self._is_part_of_a_name(post, match._replace(first=first, stop=stop)):
            return first, []
        start, end = _extent(post, first, stop)
        return first, [
            Candidate(row, sort, role, start, end, _plainness(post, match, core, sort, role), bool(cued))
            for row, sort in sorts.items()
            for role in [match.rows[row]]
        ]

    def _is_part_of_a_name(self, post: Post, match: _Match) -> bool:
        """True of the end of "Kaiser-Wilhelm-Straße" and "Neue Schulstraße", but not of "Heidelberg-Rohrbach"."""
        if all(self.sort(row) in TOWNS for row in match.rows):
            return False
        return self._belongs_to_it(post, match, match.first - 1) or self._belongs_to_it(post, match, match.stop)

    def _belongs_to_it(self, post: Post, match: _Match, neighbour: int) -> bool:
        at = max(neighbour, match.first)  # the later of the two words that meet
        if not post.runs_on(at) or (key := post.words[neighbour].key).isdecimal():
            return False
        if any(self.sort(row) in TOWNS for row in self.named(key)):
            return False
        if (gap := post.gap(at)) in ("", "-", ".-"):  # A hyphen behind a whole street's name starts another.
            return not gap or street_words().sort_of(post.words[at - 1].key) not in WAYS
        if neighbour > match.first or not post.written(neighbour).istitle():
            return False
        if post.table.leading_sort(post.words[match.first].key):  # "Neue Haltestelle Markt"
            return False
        is_person = FIRST_NAME in _classes(key) and not _is_frequent(key) and match.stop - match.first > 1
        return is_person or key in street_words().listed["qualifier"]


def _is_like(sort: str, cue: str | None) -> bool:
    return any(sort in alike and cue in alike for alike in (WAYS, HALTS, TOWNS, ("building", "facility", "other")))


def _is_way_name(post: Post, match: _Match) -> bool:
    """Whether the words hold a generic word for a street, square or bridge."""
    table, first, last = street_words(), post.words[match.first].key, post.words[match.stop - 1].key
    ending = table.sort_of(last) or (match.is_inflected and table.sort_of(match.key))
    return ending in WAYS or (match.stop - match.first > 1 and table.leading_sort(first) in WAYS)


def _cue(post: Post, match: _Match, is_way: bool) -> tuple[str | None, int, int]:
    """The sort that a word before or behind the name gives it, and the words of the two together."""
    for first, phrase in post.phrases_before(match.first):
        if sort := post.table.leading_sort(phrase):
            return sort, first, match.stop
    for stop in range(min(match.stop + LONGEST_PHRASE, len(post.words)), match.stop, -1):
        phrase = "".join(word.key for word in post.words[match.stop : stop])
        if not (all(map(post.runs_on, range(match.stop, stop))) and post.table.is_generic(phrase)):
            continue
        # "Weg" and "Close" are words of other kinds too.
        if (sort := post.table.sort_of(phrase)) not in WAYS or (post.written(stop - 1).istitle() and not is_way):
            return sort, match.first, stop
    return None, match.first, match.stop


def _extent(post: Post, first: int, stop: int) -> tuple[int, int]:
    """With the dot of a short form, and the quote or bracket that closes one inside."""
    text, start, last = post.text, post.words[first].start, post.words[stop - 1]
    end = last.end + (text.startswith(".", last.end) and bool(street_words().in_full(last.key, is_last=True)))
    inner = "".join(map(post.gap, range(first + 1, stop)))
    return start, end + bool(len(_OPENING.findall(inner)) > inner.count(")") and _CLOSING.match(text, end))


def _number_end(post: Post, stop: int) -> int:
    end, listed = post.words[stop - 1].end, post.table.listed
    found = _NUMBER.match(post.text, end + bool(_CLOSING.match(post.text, end)))
    if not found or (found["word"] and name_key(found["word"]) not in listed["number"]):
        return 0
    if found["after"] and name_key(found["after"]) in listed["measure"]:
        return 0
    return found.end("number")


def _plainness(post: Post, match: _Match, core: int, sort: str, role: int) -> Plainness:
    if role == LocalRole.SURNAME:
        return Plainness.CUED_ONLY
    table = street_words()
    # A stop's town sets its name apart. A preposition does so only by a capital, or after another: "near Im Feld".
    has_town = core > match.first and post.words[match.first].key not in table.particles
    plainness = _plainness_of_words(post, match, core, sort)
    if core > match.first and (has_town or post.is_capital_by_choice(match.first) or post.follows(match.first, "at")):
        plainness = Plainness(max(plainness - 1, Plainness.DISTINCT))
    elif role == LocalRole.BARE and plainness < Plainness.COMMON:
        plainness = Plainness(plainness + 1)
    if sort == "exit" and not any(table.sort_of(word.key) == sort for word in post.words[match.first : match.stop]):
        return Plainness.CUED_ONLY
    if sort == "stop":
        return Plainness.CUED_ONLY if plainness == Plainness.EVERYDAY else max(plainness, Plainness.RARE)
    return plainness


def _plainness_of_words(post: Post, match: _Match, core: int, sort: str) -> Plainness:
    table, positions = street_words(), range(core, match.stop)
    keys = [post.words[at].key for at in positions]
    if match.key in _nowhere() or "".join(keys) in _nowhere() or (len(keys) == 1 and table.is_generic(keys[0])):
        return Plainness.COMMON if len(keys) > 1 and post.is_capital_by_choice(core) else Plainness.EVERYDAY
    if len(keys) > 1 and len(match.key) < _SHORTEST_RARE:  # an abbreviation, cut at its capitals
        return Plainness.COMMON
    is_way = _is_way_name(post, match)
    if len(keys) == 1:
        forms = {post.written(core).lower(), *([match.key] if match.is_inflected else ())}
        return _plainness_of_one(forms, table.sort_of(match.key) if is_way else None, sort)
    # In "Church Street", the first of the two generic words is the proper name.
    proper = [at for at in positions if not table.is_generic(post.words[at].key)] or [core]
    lowered = [post.written(at).lower() for at in proper]
    has_generic = len(proper) < len(keys) or is_way or bool(table.sort_of(keys[-1]))
    is_capitalised = post.written(core)[0].isupper() or post.written(proper[0])[0].isupper()
    if len(keys) >= _LONG_NAME and (has_generic or is_capitalised):
        return Plainness.DISTINCT
    if any(len(word) >= _SHORTEST_RARE - 1 and not _is_common(word) for word in lowered):
        return Plainness.DISTINCT if has_generic or sort not in WAYS else Plainness.RARE
    if has_generic and all(TITLE_CASE in _classes(word) for word in lowered):  # "berliner str"
        return Plainness.DISTINCT if is_way else Plainness.RARE
    if has_generic and is_capitalised:
        return Plainness.DISTINCT if post.is_capital_by_choice(proper[0]) else Plainness.RARE
    if is_capitalised or not all(map(_is_frequent, lowered)):
        is_person = not _classes(lowered[0]).isdisjoint((FIRST_NAME, LAST_NAME))
        return Plainness.RARE if post.is_capital_by_choice(core) and not is_person else Plainness.COMMON
    return Plainness.COMMON if is_way else Plainness.EVERYDAY


def _plainness_of_one(forms: set[str], ending: str | None, sort: str) -> Plainness:
    """`forms` are the word as written and without its inflection, and `ending` the sort that its last part names."""
    is_common = any(map(_is_common, forms))
    if ending:
        return Plainness.DISTINCT if not is_common else Plainness.RARE if ending == "street" else Plainness.COMMON
    if sort in TOWNS and all(not _classes(form).isdisjoint(SIGNALLED_CLASSES[2:]) for form in forms):
        return Plainness.RARE
    if any(map(_is_frequent, forms)):
        return Plainness.EVERYDAY
    return Plainness.COMMON if is_common or min(map(len, forms)) < _SHORTEST_RARE or len(forms) > 1 else Plainness.RARE
