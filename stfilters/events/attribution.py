"""Which of a post's words are about which incident, when it speaks of several.

"Floods kill 20 in Nepal, landslide in Peru kills 7" has two threads, and "Typhoon brings floods to Luzon" has one.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, combinations
from operator import attrgetter
from typing import NamedTuple

from anyascii import anyascii

from stfilters.events import cues
from stfilters.events.cues import BREAK, INCIDENT, JOINT, STOP
from stfilters.events.reading import Mention, Reading, Trigger
from stfilters.events.schema import Kinds
from stfilters.events.wording import is_common
from stfilters.scoring.similarity import PLACE_KINDS

# Tokens, more than a tweet has. A longer text follows one storm from country to country, and is no list of several.
_LONGEST_LIST = 100
_RIVALS = 8  # triggers on either side, which keeps a long text linear
_start = attrgetter("start")
_SPELLINGS = ("kh", "h"), ("ph", "f"), ("th", "t"), ("c", "k"), ("w", "v"), ("z", "s")
_NAME_IN_TAG = re.compile(r"(?<=[a-z])([A-Z][a-z]{2,})\d*$")  # #HurricaneSandy
_COUNTRY_CODE = re.compile(r"(?<=[a-z]{3})[A-Z]{2}$")  # #PabloPH
_SILENT = re.compile(r"(?<=.)[aeiouy]|(.)\1|[^a-z]")
_DARK_VOWEL = re.compile(r"[^aeiouy]+[ou]")


class Thread(NamedTuple):
    """The words for one incident, and the values that are said of it."""

    triggers: list[Trigger]
    mentions: list[Mention]


class _Subject(NamedTuple):
    """What the words nearest to one trigger tell of its incident."""

    trigger: Trigger
    name: str | None
    countries: set[str | None]
    figures: set[float]


def threads(reading: Reading, kinds: Kinds) -> list[Thread]:
    """A value belongs to the nearest trigger, and to no thread if that is a figure of speech or a memory."""
    real = [trigger for trigger in reading.triggers if trigger.real]
    if len(reading.triggers) == 1 or not real:
        return [Thread(real, reading.mentions)] if real else []
    owners = _nearest_triggers(reading)
    owned = list(zip(reading.mentions, owners, strict=True))
    by_owner = defaultdict(list)
    for mention, owner in owned:
        by_owner[owner.start].append(mention)
    subjects = [_subject(reading, trigger, by_owner[trigger.start]) for trigger in real]
    is_short = len(reading.bits) <= _LONGEST_LIST
    is_list = is_short and any(_are_two(one, other) for one, other in combinations(subjects, 2))
    groups: list[list[_Subject]] = []
    for subject in subjects:
        for group in groups:
            is_related = any(kinds.are_related(subject.trigger.kind, other.trigger.kind) for other in group[:_RIVALS])
            if is_related and not (is_list and any(_are_two(subject, other, in_list=True) for other in group)):
                group.append(subject)
                break
        else:
            groups.append([subject])
    spare = [mention for mention, owner in owned if mention.kind in PLACE_KINDS and not (owner.real and mention.marks)]
    found = []
    for group in groups:
        triggers = [subject.trigger for subject in group]
        mentions = [mention for trigger in triggers for mention in by_owner[trigger.start]]
        has_place = any(mention.kind in PLACE_KINDS for mention in mentions)
        found.append(Thread(triggers, sorted(mentions if has_place else mentions + spare, key=_start)))
    return found


def _nearest_triggers(reading: Reading) -> list[Trigger]:
    """For each mention: one in its clause if there is any, and then one between the same commas."""
    clauses = list(accumulate([bool(word & (STOP | BREAK)) for word in reading.bits]))
    phrases = list(accumulate([bool(word & (STOP | BREAK | JOINT)) for word in reading.bits]))
    countries = {phrases[mention.start]: mention.value.country for mention in reading.mentions if is_located(mention)}

    def nearest(at: int) -> Trigger:
        here = countries.get(phrases[at])

        def remoteness(trigger: Trigger) -> tuple[int, ...]:
            start = trigger.start
            is_abroad = bool(here) and countries.get(phrases[start], here) != here
            apart = abs(clauses[start] - clauses[at]), not trigger.real, abs(phrases[start] - phrases[at])
            return is_abroad, *apart, any(apart) and start > at, abs(start - at)

        # A figure of speech ends with its clause, but a story of the past may go on in the next.
        middle = bisect_left(reading.triggers, at, key=_start)
        near = reading.triggers[max(middle - _RIVALS, 0) : middle + _RIVALS]
        rivals = [t for t in near if t.real or clauses[t.start] == clauses[at] or (t.past and t.start < at)]
        return min(rivals or near, key=remoteness)

    return [nearest(mention.start) for mention in reading.mentions]


def _subject(reading: Reading, trigger: Trigger, mentions: list[Mention]) -> _Subject:
    name = name_of(reading, [trigger]) if len(reading.bits) <= _LONGEST_LIST else None
    countries = {mention.value.country for mention in mentions if is_located(mention)}
    figures = {mention.value for mention in mentions if mention.kind == "number" and mention.cue and mention.real}
    return _Subject(trigger, name and name_key(name), countries, figures)


def _are_two(one: _Subject, other: _Subject, in_list: bool = False) -> bool:
    """Whether two words that could be for one incident are not. In a list of several, a figure each is enough."""
    have_figures = bool(one.figures and other.figures)
    is_repeated = one.figures == other.figures and (one.trigger.kind, one.name) == (other.trigger.kind, other.name)
    if have_figures and is_repeated:  # a headline and its lead
        return False
    if one.name and other.name:
        # "Typhoon Bopha, or #TyphoonPablo" is one storm.
        return one.name != other.name and (have_figures or bool(one.countries and other.countries))
    if one.countries and other.countries:
        return one.countries.isdisjoint(other.countries) and (have_figures or one.trigger.kind == other.trigger.kind)
    return in_list and have_figures


def is_located(mention: Mention) -> bool:
    """Whether it is a place where something is said to have happened."""
    return mention.kind in PLACE_KINDS and bool(mention.marks) and mention.real and cues.SCENE not in mention.vetoed


def name_of(reading: Reading, triggers: Sequence[Trigger]) -> str | None:
    """What the words beside one of the triggers call the incident, as in "Hurricane Sandy" and #HurricaneSandy."""
    tokens = reading.record["tokens"]
    for start, end, mark in reading.phrases:
        for trigger in triggers if mark == cues.CALLED else ():
            if trigger.start <= start < trigger.end:
                if found := _NAME_IN_TAG.search(tokens[start]):
                    return found[1]
            elif 0 <= start - trigger.end <= 1 and len(name := " ".join(tokens[start:end]).lstrip("#")) > 2:
                # In "Hurricane Coming", and even more in "STORM DAMAGE", the capitals are a headline's.
                is_word = reading.bits[start] & INCIDENT or is_common(name.lower(), 2 * name.isupper())
                if not is_word:
                    return _COUNTRY_CODE.sub("", name).title()
    return None


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Equal for the ways in which languages spell one name: Harvey, Harveys and Харви, but not Mora and Maria."""
    key = anyascii(name).lower().removesuffix("s")
    for letters, sound in _SPELLINGS:
        key = key.replace(letters, sound)
    return _SILENT.sub(r"\1", key) + "o" * bool(_DARK_VOWEL.match(key))
