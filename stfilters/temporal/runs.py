"""The quick first pass: which runs of tokens are worth the grammar's time. Most posts have none.

Each token gets one letter for the part that it can play, and a regular expression over those letters finds the runs.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from stfilters.arrays import Array
from stfilters.packs import TIME_MEANINGS
from stfilters.records import Record
from stfilters.tagging.features import Stretch
from stfilters.temporal.pieces import split
from stfilters.temporal.vocabulary import Sense, vocabulary
from stfilters.text.word_types import WordTypes, padded_tokens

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
_ROLE = dict.fromkeys(TIME_MEANINGS, "p")
_ROLE |= {kind: role for role, kinds in _KINDS_BY_ROLE.items() for kind in kinds.split()}
# Up to four lesser words, and then times and numbers with little between them. `re` skips quickly to an opening set.
_RUN = re.compile(r"[plmuknT](?:(?<=[knT])|(?<![knT])[cplmu]{0,3}[knT])(?:[cplmu]{0,3}[knT]){0,12}(?:[cp]?[mu]){0,3}")
_PROMISING = re.compile(r"T|n[uk]|[ln][puk]?n")
_PLAIN_NUMBER = re.compile(r"\d{1,3}|\d{5,}|[3-9]\d{3}|\d+[.,]\d|\d+(?:[.,]\d{3})+")
_DAY_AND_MONTH = re.compile(r"\d\d?\.\d\d?\.")


def _greatest(roles: Iterable[str]) -> str:
    return max(roles, key=_RANK.__getitem__)


def _role_of(sense: Sense) -> str:
    role = _greatest(_ROLE[kind] for kind, _ in sense.meanings)
    if sense.after and role in "Tp":  # What needs the word before it carries nothing alone.
        return "n" if "at" in sense.after else "u"
    return role


class Runs:
    """Finds the runs in posts of one language."""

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

    def __call__(self, records: Sequence[Record]) -> Iterator[Stretch]:
        padded = padded_tokens(records)
        roles, starts = padded.values(self, self._roles).tobytes().decode(), padded.starts.tolist()
        for run in _RUN.finditer(roles):
            if (promising := _PROMISING.search(run[0])) or "k" in run[0]:
                post = bisect_right(starts, run.start()) - 1
                first, stop = run.start() - starts[post], run.end() - starts[post]
                if promising or self._has_phrase(records[post]["tokens"][first:stop]):
                    yield post, first, stop

    def _roles(self, types: WordTypes) -> Array:
        """Each word's letter, as a byte. The edges between posts play no part, and so end every run."""
        return np.frombuffer("".join(map(self._word_role, types.normals)).encode(), np.uint8)

    def _has_phrase(self, tokens: list[str]) -> bool:
        return not self._pairs.isdisjoint(pairwise([token.lower().strip("#.'’") for token in tokens if token != "-"]))

    def _word_role(self, word: str) -> str:
        if word.isalpha():
            return self._listed.get(word) or self._compound_role(word)
        pieces = [piece for piece, _, _ in split(word)]
        roles = "".join(map(self._role, pieces))
        if "-" in roles:
            return "-"
        is_time = "nu" in roles or _DAY_AND_MONTH.fullmatch(word) or not self._pairs.isdisjoint(pairwise(pieces))
        return "T" if is_time else _greatest(roles or "c")

    def _role(self, piece: str) -> str:
        if piece[0].isdecimal():
            return "n" if _PLAIN_NUMBER.fullmatch(piece) else "T"
        return self._listed.get(piece) or self._compound_role(piece)

    def _compound_role(self, word: str) -> str:
        if not (parts := self._words.compound(word)):
            return "-"
        # "Dreijährig" is a time and "dreiundzwanzig" a number, but "someone" is neither.
        roles = {self._listed[part] for part in parts}
        return "T" if "T" in roles else "n" if self._listed[parts[0]] == "n" else "-"
