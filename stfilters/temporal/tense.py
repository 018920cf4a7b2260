"""Tense: whether a sentence puts its time behind or ahead, by the cues in lang/xx/tense.tsv."""

import re
from enum import IntEnum
from functools import cache
from itertools import pairwise

from stfilters import packs
from stfilters.temporal.expression import Expression
from stfilters.text.forms import LONGEST_WORD, ByToken


class Tense(IntEnum):
    """A verb's form alone gives only a LIKELY one: "closed" may be a participle, and "is" need not be a plan."""

    PAST = -2
    LIKELY_PAST = -1
    NONE = 0
    LIKELY_FUTURE = 1
    FUTURE = 2


_REACH = 25  # tokens
_CACHED_WORDS = 20_000
REPORT_LENGTH = 120  # tokens; a longer text is no post but a report, and mostly of what has happened
SENTENCE_ENDS = frozenset({".", "!", "?", "|", ";", "!!", "!!!"})
_NEAR, _CLAUSE = 3, 6  # tokens; set on the train splits of TempEval-3 and KRAUTS
_TENSES = {"past": Tense.PAST, "said": Tense.PAST, "past?": Tense.LIKELY_PAST, "future": Tense.FUTURE}
_OVER = frozenset({"past", "said", "past?"})
_PRESENT = frozenset({"present", "continuous"})


def tense_around(tokens: list[str], first: int, stop: int, lang: str, e: Expression) -> Tense:
    """The tense of tokens[first:stop]: that of the nearest cue before them in their sentence, else behind them."""
    left = _in_sentence(tokens[max(0, first - _REACH) : first][::-1])[::-1]
    cues = _cues(lang).in_sentence(left + _in_sentence(tokens[stop : stop + _REACH]))
    before, behind = cues[: len(left)][::-1], cues[len(left) :]  # each from the nearest outwards
    lead = "" if not before else before[1] if before[0] == "article" and before[1:] else before[0]
    if lead == "since":
        return Tense.PAST
    is_report = len(tokens) > REPORT_LENGTH
    if is_report and e.is_weekday_only and behind[:1] == ["of"]:  # "Friday's ruling" has a clause of its own.
        return Tense.FUTURE if _nearest(behind[:_CLAUSE]) == "future" else Tense.LIKELY_PAST
    cue = _nearest(before)
    if lead == "until":
        is_over = cue in _OVER or (not cue and is_report and _nearest(behind) == "past")
        return Tense.NONE if is_over else Tense.FUTURE
    cue = cue or _nearest(behind)
    if lead == "for" and cue != "future" and not is_report:
        return Tense.LIKELY_FUTURE
    if cue == "said" or (is_report and cue in _OVER):  # A verb further off may be another clause's.
        return Tense.PAST if lead != "for" and cue in before[:_NEAR] + behind[:_NEAR] else Tense.LIKELY_PAST
    if cue in _TENSES:
        return _TENSES[cue]
    if is_report:
        return Tense.LIKELY_FUTURE if "present" in cues and not _OVER.intersection(cues) else Tense.LIKELY_PAST
    if not e.is_weekday_only:
        return Tense.LIKELY_FUTURE if lead == "on" and _PRESENT.intersection(before) else Tense.NONE
    # The past is nearly always marked, and a plan mostly is not: "we leave on Sunday".
    has_lasted = lead == "from" and _PRESENT.intersection(cues) and "until" not in behind[:3]  # "няма ток от петък"
    is_about_it = "of" in (lead, *behind[:1]) and "until" not in behind[:3]  # "Bilder vom Freitag", "Friday's storm"
    if has_lasted or "happened" in cues:
        return Tense.LIKELY_PAST
    is_tag = first == stop or tokens[first].startswith("#")  # No token starts in a span that lies inside a hashtag.
    # "The Friday Lecture" and "happy Friday" announce nothing.
    is_title = stop < len(tokens) and _cues(lang).is_name(tokens[stop]) and lead in ("", "article") and e.hour is None
    is_label = lead == "greeting" or (is_title and "present" not in cues)
    return Tense.NONE if is_about_it or is_tag or is_label else Tense.LIKELY_FUTURE


def _in_sentence(tokens: list[str]) -> list[str]:
    """The tokens up to the first end of a sentence."""
    ends = SENTENCE_ENDS.intersection(tokens)
    return tokens[: min(map(tokens.index, ends))] if ends else tokens


def follows_count(tokens: list[str], first: int, lang: str) -> bool:
    """Whether the span ends a phrase that looks back: "the worst flood in 20 years", "9 fires in 7 days"."""
    if any(token[0].isdecimal() for token in tokens[max(0, first - 4) : first]):
        return True
    return "superlative" in map(_cues(lang).of, tokens[max(0, first - 8) : first])


# Cues


class _CueTable:
    """Gives a token the name of its row in the language's table, or else ""."""

    def __init__(self, lang: str) -> None:
        entries = [(entry, cue) for cue, entries in packs.rows(lang, "tense.tsv") for entry in entries.split(", ")]
        self._words = {entry: cue for entry, cue in entries if "*" not in entry}
        patterns = [(re.escape(entry).replace(r"\*", r"\w{2,}"), cue) for entry, cue in entries if "*" in entry]
        self._pattern = re.compile("|".join(f"({pattern})" for pattern, _ in patterns))
        self._endings = tuple({entry.rpartition("*")[2] for entry, _ in entries if "*" in entry})
        self._cue_of_group = ["", *(cue for _, cue in patterns)]
        self._capitals_mark_nouns = packs.setting(lang, "capitalised") == "nouns"
        self._pairs = {tuple(entry.split(maxsplit=1)): cue for entry, cue in entries if " " in entry}
        self._pair_starts = frozenset(form for word, _ in self._pairs for form in (word, word.title(), word.upper()))
        self.of = ByToken(self._look_up, _CACHED_WORDS).__getitem__

    def in_sentence(self, tokens: list[str]) -> list[str]:
        """The cue of each token, where two words are one cue, and "have" tells of the past only with a participle."""
        cues = list(map(self.of, tokens))
        if not self._pair_starts.isdisjoint(tokens):
            for at, pair in enumerate(pairwise(map(str.lower, tokens))):
                if cue := self._pairs.get(pair):
                    cues[at : at + 2] = cue, "" if cues[at + 1] in _TENSES else cues[at + 1]
        if "perfect" in cues:
            meaning = "past?" if "participle" in cues else "present"
            cues = [meaning if cue == "perfect" else cue for cue in cues]
        return cues

    def is_name(self, token: str) -> bool:
        return token.istitle() and not self._capitals_mark_nouns and not self.of(token)

    def _look_up(self, token: str) -> str:
        word = token[:LONGEST_WORD].lower().replace("’", "'")
        cue = self._words.get(word, "")
        if cue or not word.endswith(self._endings) or (self._capitals_mark_nouns and token.istitle()):
            return cue
        match = self._pattern.fullmatch(word)
        return self._cue_of_group[match.lastindex or 0] if match else ""


@cache
def _cues(lang: str) -> _CueTable:
    return _CueTable(lang)


def _nearest(cues: list[str]) -> str:
    """The first cue to a tense. A verb that only looks past gives way to an auxiliary beyond it: "will be closed"."""
    cue = next(filter(_TENSES.__contains__, cues), "")
    if cue != "past?":
        return cue
    beyond = cues[cues.index(cue) + 1 :][:3]
    return "future" if "future" in beyond else "present" if "present" in beyond else cue
