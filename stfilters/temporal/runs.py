"""The quick first pass: which runs of tokens are worth the grammar's time. Most posts have none.

Each token gets one letter for the part that it can play, and a regular expression over those letters finds the runs.
"""

import re

from stfilters.temporal.atoms import KINDS
from stfilters.temporal.vocabulary import split, vocabulary

# From the least part to the greatest. A word with several senses plays the greatest.
_KINDS_BY_ROLE = {
    "c": "to and or comma of joint",  # connects the words of an expression
    "p": "",  # precedes them, as every kind does that is not named here
    "l": "at on half",  # leads a number into being a time
    "m": "measure idiom",  # stands on either side, and says that it is none
    "u": "th s era oclock meridiem zone ago times tail",  # follows a number or a unit
    "n": "number scale ordinal fraction",
    "T": "decade unit units weekday month season division holiday part clock day ref",  # is a time by itself
}
_RANK = {role: rank for rank, role in enumerate(["-", *_KINDS_BY_ROLE])}
_ROLE = dict.fromkeys(KINDS, "p") | {kind: role for role, kinds in _KINDS_BY_ROLE.items() for kind in kinds.split()}
_RUN = re.compile(r"(?:[plmu][cplmu]{0,3})?[nT](?:[cplmu]{0,3}[nT]){0,12}(?:[cp]?[mu]){0,3}")
_PROMISING = re.compile(r"T|nu|lp?n|np?n")
_PLAIN_NUMBER = re.compile(r"\d{1,3}|\d{5,}|[03-9]\d{3}|\d+[.,]\d|\d+(?:[.,]\d{3})+")
_CACHED_TOKENS = 100_000


class Runs(dict[str, str]):
    """Finds the runs in one language. As a dictionary, it is the cache of each token's letter."""

    def __init__(self, lang: str) -> None:
        self._words = vocabulary(lang)
        self._listed: dict[str, str] = {}
        for words, senses in self._words.senses.items():
            for sense in senses:
                role = max((_ROLE[kind] for kind, _ in sense.meanings), key=_RANK.__getitem__)
                # A sense that needs the word before it carries nothing alone.
                role = "u" if sense.after and role in "Tp" else role
                rarest = max(words, key=len)
                for word in words:
                    own = role if word is rarest else "u" if word is words[-1] else "p"
                    self._listed[word] = max(own, self._listed.get(word, "-"), key=_RANK.__getitem__)

    def __call__(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The first token of each run, and the one behind its last."""
        roles = "".join(map(self.__getitem__, tokens))
        if not _PROMISING.search(roles):
            return []
        return [run.span() for run in _RUN.finditer(roles) if _PROMISING.search(run[0])]

    def __missing__(self, token: str) -> str:
        if len(token) > 40 or (token[0] == "@" and len(token) > 1) or token.startswith("http"):
            return "-"
        if len(self) >= _CACHED_TOKENS:
            self.clear()
        word = token.lower().lstrip("#")
        if word.isalpha():
            role = self._role(word)
        else:
            roles = "".join(self._role(piece) for piece, _, _ in split(word))
            role = "-" if "-" in roles else "T" if "nu" in roles else max(roles or "c", key=_RANK.__getitem__)
        self[token] = role
        return role

    def _role(self, piece: str) -> str:
        if piece[0].isdecimal():
            return "n" if _PLAIN_NUMBER.fullmatch(piece) else "T"
        return self._listed.get(piece) or ("T" if self._words.compound(piece) else "-")
