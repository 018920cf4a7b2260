"""Whether the words around a time expression speak of the past or of the future (lang/xx/tense.tsv)."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from stfilters import packs
from stfilters.text.forms import LONGEST_WORD

_REACH = 25  # tokens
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


@cache
def _cues(lang: str) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
    words, patterns = {}, []
    for cue, entries in packs.rows(lang, "tense.tsv"):
        for entry in entries.split(", "):
            if "*" in entry:
                patterns.append((re.compile(entry.replace("*", r"\w{2,}")), cue))
            else:
                words[entry] = cue
    return words, patterns


@lru_cache(maxsize=20_000)
def _cue(token: str, lang: str) -> str:
    words, patterns = _cues(lang)
    word = token.lower().replace("’", "'")
    if word in SENTENCE_ENDS:
        return "end"
    if token.istitle() and packs.setting(lang, "capitalised") == "nouns":
        return words.get(word, "")
    return words.get(word) or next((cue for pattern, cue in patterns if pattern.fullmatch(word)), "")


def tense_around(tokens: list[str], first: int, last: int, lang: str) -> Tense:
    """The tense of tokens[first:last]: that of the nearest cue before them in their sentence, else behind them."""
    before, behind = tokens[max(0, first - _REACH) : first][::-1], tokens[last : last + _REACH]
    lead = next((cue for token in before[:2] if (cue := _cue(token[:LONGEST_WORD], lang)) != "article"), "")
    if lead == "since":
        return Tense.PAST
    cue = _nearest(before, lang)
    if lead == "until":
        return Tense.NONE if cue.startswith("past") else Tense.FUTURE
    cue = cue or _nearest(behind, lang)
    is_report = len(tokens) > REPORT_LENGTH
    if lead == "for" and cue != "future" and not is_report:
        return Tense.LIKELY_FUTURE
    if cue in _TENSES:
        return _TENSES[cue]
    if is_report:
        return Tense.LIKELY_PAST
    is_plan = lead == "on" and any(_cue(token[:LONGEST_WORD], lang) == "present" for token in before)
    return Tense.LIKELY_FUTURE if is_plan else Tense.NONE


def _nearest(tokens: list[str], lang: str) -> str:
    """The first cue. A verb that only looks past gives way to an auxiliary just beyond it: "will be closed"."""
    for at, token in enumerate(tokens):
        cue = _cue(token[:LONGEST_WORD], lang)
        if cue == "end":
            break
        if cue == "past?":
            beyond = [_cue(other[:LONGEST_WORD], lang) for other in tokens[at + 1 : at + 4]]
            return "future" if "future" in beyond else "present" if "present" in beyond else cue
        if cue in ("past", "future"):
            return cue
    return ""


def follows_tally(tokens: list[str], first: int, lang: str) -> bool:
    """Whether the span ends a phrase that looks back: "the worst flood in 20 years", "9 fires in 7 days"."""
    if any(token[0].isdecimal() for token in tokens[max(0, first - 4) : first]):
        return True
    return any(_cue(token[:LONGEST_WORD], lang) == "superlative" for token in tokens[max(0, first - 8) : first])
