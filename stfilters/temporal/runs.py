"""The quick first pass: which runs of tokens are worth the grammar's time. Most posts have none.

Each token gets one letter for the part that it can play, and a regular expression over those letters finds the runs.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from stfilters.temporal.atoms import KINDS
from stfilters.temporal.vocabulary import Sense, split, vocabulary

# From the least part to the greatest. A word with several senses plays the greatest.
_KINDS_BY_ROLE = {
    "c": "to and or comma of joint",  # connects the words of an expression
    "p": "",  # precedes them, as every kind does that is not named here
    "l": "at on half",  # leads a number into being a time
    "m": "measure idiom",  # stands on either side, and says that it is none
    "u": "th s era oclock meridiem zone ago times tail",  # follows a number or a unit
    "k": "",  # is the key word of a phrase that is a time: the "moment" of "at the moment"
    "n": "number scale ordinal fraction",
    "T": "decade week unit units weekday month season division holiday part clock day ref",  # is a time by itself
}
_RANK = {role: rank for rank, role in enumerate(["-", *_KINDS_BY_ROLE])}
_ROLE = dict.fromkeys(KINDS, "p") | {kind: role for role, kinds in _KINDS_BY_ROLE.items() for kind in kinds.split()}
_RUN = re.compile(r"(?:[plmu][cplmu]{0,3})?[knT](?:[cplmu]{0,3}[knT]){0,12}(?:[cp]?[mu]){0,3}")
_PROMISING = re.compile(r"T|n[uk]|[ln][puk]?n")
_WORTH_A_LOOK = re.compile(rf"{_PROMISING.pattern}|k[^-]|[^-]k")
_PLAIN_NUMBER = re.compile(r"\d{1,3}|\d{5,}|[03-9]\d{3}|\d+[.,]\d|\d+(?:[.,]\d{3})+")
_DAY_AND_MONTH = re.compile(r"\d\d?\.\d\d?\.")
_CACHED_TOKENS = 100_000


def _greatest(roles: Iterable[str]) -> str:
    return max(roles, key=_RANK.__getitem__)


def _role_of(sense: Sense) -> str:
    role = _greatest(_ROLE[kind] for kind, _ in sense.meanings)
    if sense.after and role in "Tp":  # What needs the word before it carries nothing alone.
        return "n" if "at" in sense.after else "u"
    return role


class Runs(dict[str, str]):
    """Finds the runs in one language. As a dictionary, it is the cache of each token's letter."""

    def __init__(self, lang: str) -> None:
        self._words = vocabulary(lang)
        self._listed: dict[str, str] = {}
        self._pairs: set[tuple[str, str]] = set()  # neighbours in a phrase that is a time
        for words, senses in self._words.senses.items():
            role = _greatest(map(_role_of, senses))
            if len(words) > 1 and role == "T":
                role = "k"
                self._pairs.update(pairwise(words))
            key_word = max(words, key=len)
            for word in words:
                own = role if word is key_word else "u" if word is words[-1] and role in "muk" else "p"
                self._listed[word] = _greatest((own, self._listed.get(word, "-")))

    def __call__(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The first token of each run, and the one behind its last."""
        roles = "".join(map(self.__getitem__, tokens))
        if not _WORTH_A_LOOK.search(roles):
            return []
        return [
            run.span()
            for run in _RUN.finditer(roles)
            if _PROMISING.search(run[0]) or ("k" in run[0] and self._has_phrase(tokens[run.start() : run.end()]))
        ]

    def _has_phrase(self, tokens: list[str]) -> bool:
        return not self._pairs.isdisjoint(pairwise([token.lower().strip("#.'’") for token in tokens if token != "-"]))

    def __missing__(self, token: str) -> str:
        if len(token) > 40 or (token[0] == "@" and len(token) > 1) or token.startswith("http"):
            return "-"
        if len(self) >= _CACHED_TOKENS:
            self.clear()
        word = token.lower().lstrip("#")
        if word.isalpha():
            role = self._role(word)
        else:
            pieces = [piece for piece, _, _ in split(word)]
            roles = "".join(map(self._role, pieces))
            is_time = "nu" in roles or _DAY_AND_MONTH.fullmatch(word) or not self._pairs.isdisjoint(pairwise(pieces))
            role = "-" if "-" in roles else "T" if is_time else _greatest(roles or "c")
        self[token] = role
        return role

    def _role(self, piece: str) -> str:
        if piece[0].isdecimal():
            return "n" if _PLAIN_NUMBER.fullmatch(piece) else "T"
        if role := self._listed.get(piece):
            return role
        parts = self._words.compound(piece) or ()
        # "Dreijährig" is a time and "dreiundzwanzig" a number, but "someone" is neither.
        roles = {self._listed[part] for part in parts}
        return "T" if "T" in roles else "n" if parts and self._listed[parts[0]] == "n" else "-"
