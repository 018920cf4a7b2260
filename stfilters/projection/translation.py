"""The `translate` stage."""

import math
import re
from functools import cache
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection.sentences import Words, cut_evenly, sentences
from stfilters.projection.translators import Translator
from stfilters.records import Record

# Translation models drop or repeat parts of anything much longer.
_LONGEST_SENTENCE = 100
# What described an earlier translation does not hold for a new one.
_OF_A_TRANSLATION = ("segments", "alignment", "alignment_confidence", "translation_tokens", "translation_lang")
_SUBTAGS = re.compile("[-_].*")


class _Line(NamedTuple):
    """A sentence, or a part of a long one, as the translator gets it."""

    lang: str
    text: str


# The lines of one text, by their start and end in it.
_Lines = dict[tuple[int, int], _Line]


@cache
def default_source() -> str:
    """The language of a record that does not say."""
    found = [lang for lang in packs.languages() if packs.setting(lang, "default_source") == "yes"]
    if len(found) != 1:
        raise StfiltersError(f"{len(found)} packs have default_source in their pack.tsv; keep that row in exactly one")
    return found[0]


def source_language(record: Record) -> str:
    return record.get("lang") or default_source()


def _lacks_translation(record: Record) -> bool:
    return record.get("translation") in (None, "") and bool(record["text"].strip())


def check_translation(record: Record, to: str) -> None:
    if _lacks_translation(record):
        raise BadRecord("no translation; give the record one, or run `stfilters translate` first")
    if not isinstance(record.get("translation") or "", str):
        raise BadRecord("the translation is not a string")
    lang = str(record.get("translation_lang") or to)
    if lang != to and _SUBTAGS.sub("", lang).lower() != to:
        raise BadRecord(f"its translation is in {lang}, not {to}; change --to, or remove `translation`")


class Translation:
    """Sets `translation` where it is missing, sentence by sentence, and `translation_lang`.

    With several sentences, `segments` holds the offsets of each in the text and in the translation.
    """

    name = "translate"

    def __init__(self, to: str, translator: Translator | None = None) -> None:
        self._to = to
        self._translator = translator

    def __call__(self, records: list[Record]) -> list[Record]:
        if waiting := [(record, _lines(record)) for record in records if _lacks_translation(record)]:
            translated = self._translate([line for _, lines in waiting for line in lines.values()])
            for record, lines in waiting:
                if all(translated[line] for line in lines.values()):
                    _join(record, {extent: translated[line] for extent, line in lines.items()})
            # Faults are raised last, so that the other records are not translated again when the batch is retried.
            if lost := [line.text for line, answer in translated.items() if not answer]:
                raise BadRecord(f"the translator gave an empty line for {lost[0][:60]!r}")
        for record in records:
            check_translation(record, self._to)
            record.update(translation=record.get("translation") or "", translation_lang=self._to)
        return records

    def _translate(self, lines: list[_Line]) -> dict[_Line, str]:
        """A line that is repeated is sent once. One without letters, or in the target language, is copied."""
        if self._translator is None:
            raise BadRecord("no translation; give the record one, or name a --translator or an --mt-model")
        translated = {line: line.text for line in lines}
        for source in sorted({line.lang for line in lines} - {self._to}):
            if texts := [text for lang, text in translated if lang == source and any(map(str.isalpha, text))]:
                for text, answer in zip(texts, self._translator(texts, source, self._to), strict=True):
                    translated[_Line(source, text)] = answer.strip()
        return translated


def _lines(record: Record) -> _Lines:
    words = Words.of(record["text"], source_language(record))
    parts = (
        part for whole in sentences(words) for part in cut_evenly(whole, math.ceil(len(whole) / _LONGEST_SENTENCE))
    )
    return {
        (start, end): _Line(words.lang, " ".join(words.text[start:end].split()))
        for start, end in map(words.extent, parts)
    }


def _join(record: Record, translated: dict[tuple[int, int], str]) -> None:
    """Put the translated sentences together, with the white space that stood between the original ones."""
    pieces, segments = [], []
    length = done = 0
    for (start, end), sentence in translated.items():
        gap = (record["text"][done:start] or " ") if done else ""
        pieces += [gap, sentence]
        length += len(gap) + len(sentence)
        segments.append([start, end, length - len(sentence), length])
        done = end
    for stale in _OF_A_TRANSLATION:
        record.pop(stale, None)
    record["translation"] = "".join(pieces)
    if len(segments) > 1:
        record["segments"] = segments
