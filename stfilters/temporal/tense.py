"""Whether the words around a time expression speak of the past or of the future (lang/xx/tense.tsv)."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import islice

from stfilters import packs
from stfilters.text.forms import LONGEST_WORD, ByToken

_REACH = 25  # tokens
_CACHED_WORDS = 20_000
REPORT_LENGTH = 120  # tokens; a longer text is no post but a report, and mostly of what has happened
SENTENCE_ENDS = frozenset({".", "!", "?", "|", ";", "!!", "!!!"})


class Tense(IntEnum):
    """A verb's form alone gives only a LIKELY one: "closed" may be a participle, and "is" need not be a plan."""

    PAST = -2
    LIKELY_PAST = -1
    NONE = 0
    LIKELY_FUTURE = 1
    FUTURE = 2


_TENSES = {"past": Tense.PAST, "past?": Tense.LIKELY_PAST, "future": Tense.FUTURE}


class _CueTable:
    """Gives a token the name of its row in the language's table, "end" for the end of a sentence, or else ""."""

    def __init__(self, lang: str) -> None:
        entries = [(entry, cue) for cue, entries in packs.rows(lang, "tense.tsv") for entry in entries.split(", ")]
        self._words = {entry: cue for entry, cue in entries if "*" not in entry} | dict.fromkeys(SENTENCE_ENDS, "end")
        patterns = [(re.escape(entry).replace(r"\*", r"\w{2,}"), cue) for entry, cue in entries if "*" in entry]
        self._pattern = re.compile("|".join(f"({pattern})" for pattern, _ in patterns))
        self._cue_of_group = ["", *(cue for _, cue in patterns)]
        self._capitals_mark_nouns = packs.setting(lang, "capitalised") == "nouns"

    def __call__(self, token: str) -> str:
        word = token[:LONGEST_WORD].lower().replace("’", "'")
        cue = self._words.get(word, "")
        if not (cue or (self._capitals_mark_nouns and token.istitle())) and (match := self._pattern.fullmatch(word)):
            cue = self._cue_of_group[match.lastindex or 0]
        return cue


@cache
def _cues(lang: str) -> ByToken[str]:
    return ByToken(_CueTable(lang), _CACHED_WORDS)


def tense_around(tokens: list[str], first: int, stop: int, lang: str) -> Tense:
    """The tense of tokens[first:stop]: that of the nearest cue before them in their sentence, else behind them."""
    cue_of = _cues(lang).__getitem__
    before = tokens[max(0, first - _REACH) : first][::-1]
    lead = cue_of(before[0]) if before else ""
    if lead == "article" and first > 1:
        lead = cue_of(before[1])
    if lead == "since":
        return Tense.PAST
    cue = _nearest(map(cue_of, before))
    if lead == "until":
        return Tense.NONE if cue.startswith("past") else Tense.FUTURE
    cue = cue or _nearest(map(cue_of, tokens[stop : stop + _REACH]))
    is_report = len(tokens) > REPORT_LENGTH
    if lead == "for" and cue != "future" and not is_report:
        return Tense.LIKELY_FUTURE
    if cue in _TENSES:
        return _TENSES[cue]
    if is_report:
        return Tense.LIKELY_PAST
    is_plan = lead == "on" and "present" in map(cue_of, before)
    return Tense.LIKELY_FUTURE if is_plan else Tense.NONE


def _nearest(cues: Iterator[str]) -> str:
    """The first cue to a tense. A verb that only looks past gives way to an auxiliary beyond it: "will be closed"."""
    for cue in cues:
        if cue == "end":
            break
        if cue == "past?":
            beyond = list(islice(cues, 3))
            return "future" if "future" in beyond else "present" if "present" in beyond else cue
        if cue in _TENSES:
            return cue
    return ""


def follows_tally(tokens: list[str], first: int, lang: str) -> bool:
    """Whether the span ends a phrase that looks back: "the worst flood in 20 years", "9 fires in 7 days"."""
    if any(token[0].isdecimal() for token in tokens[max(0, first - 4) : first]):
        return True
    return "superlative" in map(_cues(lang).__getitem__, tokens[max(0, first - 8) : first])
