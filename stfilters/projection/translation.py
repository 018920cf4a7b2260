"""The `translate` stage."""

import re

from stfilters.errors import BadRecord
from stfilters.projection.sentences import Words, cut_evenly, sentences
from stfilters.projection.translators import Translator
from stfilters.records import Record

# The language of a record that does not say.
DEFAULT_SOURCE = "en"
# Translation models drop or repeat parts of anything much longer.
_LONGEST_SENTENCE = 100


def source_language(record: Record) -> str:
    return record.get("lang") or DEFAULT_SOURCE


def _lacks_translation(record: Record) -> bool:
    return record.get("translation") in (None, "") and bool(record["text"].strip())


def check_translation(record: Record, to: str) -> None:
    if _lacks_translation(record):
        raise BadRecord("no translation; give the record one, or run `stfilters translate` first")
    if not isinstance(record.get("translation") or "", str):
        raise BadRecord("the translation is not a string")
    if re.split("[-_]", (lang := str(record.get("translation_lang") or to)).lower())[0] != to:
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
        waiting = [(record, _extents(record)) for record in records if _lacks_translation(record)]
        translated = self._translate(waiting) if waiting else {}
        lost = None
        for record, extents in waiting:
            parts = [translated[source_language(record), _line(record, extent)] for extent in extents]
            if all(parts):
                _join(record, extents, parts)
            else:
                lost = _line(record, extents[parts.index("")])
        # Faults are raised last, so that the other records are not translated again when the batch is retried.
        if lost:
            raise BadRecord(f"the translator gave an empty line for {lost[:60]!r}")
        for record in records:
            check_translation(record, self._to)
            record.update(translation=record.get("translation") or "", translation_lang=self._to)
        return records

    def _translate(self, waiting: list[tuple[Record, list[tuple[int, int]]]]) -> dict[tuple[str, str], str]:
        """The translation of each language's lines. A line that is repeated is sent once."""
        if self._translator is None:
            raise BadRecord("no translation; give the record one, or name a --translator or an --mt-model")
        translated = {
            (source_language(r), line): line for r, extents in waiting for line in (_line(r, e) for e in extents)
        }
        for source in sorted({source for source, _ in translated} - {self._to}):
            if lines := [line for lang, line in translated if lang == source and any(map(str.isalpha, line))]:
                for line, answer in zip(lines, self._translator(lines, source, self._to), strict=True):
                    translated[source, line] = answer.strip()
        return translated


def _extents(record: Record) -> list[tuple[int, int]]:
    words = Words.of(record["text"], source_language(record))
    parts = (cut_evenly(tokens, -(-len(tokens) // _LONGEST_SENTENCE)) for tokens in sentences(words))
    return [words.extent(part) for sentence in parts for part in sentence]


def _line(record: Record, extent: tuple[int, int]) -> str:
    return " ".join(record["text"][slice(*extent)].split())


def _join(record: Record, extents: list[tuple[int, int]], parts: list[str]) -> None:
    """Put the translated sentences together, with the white space that stood between the original ones."""
    pieces, segments = [], []
    length = done = 0
    for (start, end), part in zip(extents, parts, strict=True):
        gap = (record["text"][done:start] or " ") if done else ""
        pieces += [gap, part]
        segments.append([start, end, length + len(gap), length := length + len(gap) + len(part)])
        done = end
    # What described an earlier translation does not hold for this one.
    for stale in ("segments", "alignment", "alignment_confidence", "translation_tokens", "translation_lang"):
        record.pop(stale, None)
    record["translation"] = "".join(pieces)
    if len(segments) > 1:
        record["segments"] = segments
