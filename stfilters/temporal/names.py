"""Names that only look like times: "Christmas Island", "Straße des 17. Juni", "Future Growth Fund"."""

import re

from stfilters import packs
from stfilters.temporal.expression import Expression
from stfilters.temporal.reading.vocabulary import vocabulary

_QUOTES = '"„“«»`'
_END_OF_QUOTE = re.compile("[,.]?(?:[\"“”«»]|'')")
_NEXT_WORD = re.compile(r" ([A-Z][a-z]+)")
_REST_OF_NAME = re.compile(r"(?: [a-z]{2,3}){0,2} [A-Z]")
_VENUE = re.compile(r"@ ((?:[A-Z][\w'’]* )*)$")  # as photo sites append it to a post
_WORD = re.compile(r"\w+|[^\w\s.]")
_REACH = 40  # code points


class NameTest:
    """Tells whether what reads as a time in a text is a name, or part of one."""

    def __init__(self, lang: str) -> None:
        words = vocabulary(lang)
        self._places = words.words_for("place")
        self._streets = {key for key, senses in words.senses.items() if senses[-1].meanings == (("street", None),)}
        self._capitals_mark_nouns = packs.setting(lang, "capitalised") == "nouns"

    def __call__(self, text: str, start: int, end: int, e: Expression, is_doubtful: bool) -> bool:
        if e.unit and text[start - 1] not in _QUOTES:  # "today", "next week"
            return False
        is_yearly = bool(e.holiday or e.month or e.division) and not e.year and e.step is None
        if is_yearly and self._streets and self._follows_street(text, start):
            return True
        if not text[start].isupper() or e.hour or e.day:
            return False
        if start and text[start - 1] in _QUOTES and _END_OF_QUOTE.match(text, end):
            return True
        if self._capitals_mark_nouns or not (is_yearly or (e.ref and is_doubtful)):
            return False
        if (following := _NEXT_WORD.match(text, end)) and (e.ref or following[1].lower() in self._places):
            return True
        venue = _VENUE.search(text, max(0, start - _REACH), start)
        return bool(venue and not e.month and (venue[1] or _REST_OF_NAME.match(text, end)))

    def _follows_street(self, text: str, start: int) -> bool:
        before = tuple(_WORD.findall(text[max(0, start - _REACH) : start].lower().rstrip(_QUOTES + ". ")))
        return before[-1:] in self._streets or before[-2:] in self._streets
