"""The forms under which a token is looked up in models and tables, and a cache of what was looked up."""

import re
import unicodedata
from collections.abc import Callable
from typing import Generic, TypeVar

URL = "<url>"
USER = "<user>"
EMAIL = "<email>"
LONGEST_WORD = 60

_URL = re.compile(r"(?i:https?:|www\.|[\w.-]*\.[a-z]{2,6}/|[\w.-]+\.(?:com|org|net)$)|[\w.-]*[\w-]{2}\.[a-z]{2,6}$")
_LONG_NUMBER = re.compile(r"(?:\D*\d){5}")
_DIGIT = re.compile(r"\d")
_ACCENT = re.compile("[\u0300-\u0305\u0307-\u036f]|(?<!и)\u0306")
_WORD_BEYOND_LATIN = re.compile(r"(?<![\w#@＃])[^\W\d\0-\u036f\u1e00-\u1eff]")


def is_in_latin_letters(text: str) -> bool:
    """Whether no word starts with a letter of another script. Hashtags and handles do not count."""
    return not _WORD_BEYOND_LATIN.search(text)


def composed(text: str) -> str:
    """With each accent joined to its letter (NFC)."""
    return unicodedata.normalize("NFC", text)


def placeholder(token: str) -> str:
    """The token, composed (NFC), unless it points to someone: links, handles and addresses get one type each.

    Numbers of five digits or more keep only their shape, so no model holds a phone number.
    """
    token = token[:LONGEST_WORD]
    if not token.isalpha():
        if len(token) > 1 and token[0] in "@＠":
            return USER
        if ("." in token or ":" in token) and _URL.match(token):
            return URL
        if "@" in token[1:]:
            return EMAIL
        if not token[1:].isalpha() and _LONG_NUMBER.match(token):
            token = _DIGIT.sub("0", token)
    return token if token.isascii() else unicodedata.normalize("NFC", token).replace("’", "'")


def normal(token: str) -> str:
    """The placeholder in lower case, without a hashtag's sign: "#Köln" and "KÖLN" are both "köln"."""
    return placeholder_normal(placeholder(token))


def placeholder_normal(word: str) -> str:
    """The `normal` form of what is a `placeholder` already."""
    lower = word.lower()
    return lower.lstrip("#") or lower


def fold(name: str) -> str:
    """Case and accents removed, for matching names: "Zürich" gives "zurich". Cyrillic "й" is a letter, and stays."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", name).casefold()))


CACHED = 100_000

T = TypeVar("T")


class ByToken(dict[str, T], Generic[T]):
    """A bounded cache of a function of a token. Links and handles, which seldom recur, share one entry each."""

    def __init__(self, function: Callable[[str], T], size: int = CACHED) -> None:
        self._function, self._size = function, size

    def __missing__(self, token: str) -> T:
        if token.startswith(("http:", "https:", "@")) and len(token) > 1:
            return self[USER if token[0] == "@" else URL]
        if len(token) > LONGEST_WORD:  # It would hold memory, and hardly come again.
            return self._function(token)
        if len(self) == self._size:
            self.clear()
        result = self[token] = self._function(token)
        return result
