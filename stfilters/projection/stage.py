"""The `project-annotations` stage: translate where needed, align where needed, and carry the spans over."""

from pathlib import Path

from stfilters.pipeline import stage_for
from stfilters.projection.alignment import Aligner, Alignment
from stfilters.projection.model import AlignmentModel
from stfilters.projection.review import drop_spans
from stfilters.projection.rules import project
from stfilters.projection.translation import Translation, Translator, source_language
from stfilters.records import Record

# These describe the source text or its way to the target, and stay in `original`.
_OF_THE_SOURCE = {
    *("tokens", "offsets", "tokens_source", "token_forms", "clusters", "cluster_set"),
    *("translation", "translation_lang", "translation_spans", "translation_tokens", "text_tokens"),
    *("segments", "alignment", "alignment_confidence"),
}
# For a record that has no spans.
_TAGGING = ("tokenize", "tag-time", "tag-space")


class Projector:
    """Replaces each record by its counterpart in the language `to`, which holds it as `original`."""

    name = "project-annotations"

    def __init__(
        self,
        to: str,
        translator: Translator | None = None,
        model: AlignmentModel | Path | None = None,
        pretokenized: bool = False,
        careful: bool = False,
    ) -> None:
        self._to, self._careful = to, careful
        self._translate = Translation(to, translator)
        self._aligner = Aligner(to, model, pretokenized)

    def __call__(self, records: list[Record]) -> list[Record]:
        done = [*map(self._is_done, records)]
        waiting = self._translate([record for record, is_done in zip(records, done, strict=True) if not is_done])
        alignments = self._aligner.align(waiting)
        if untagged := [record for record in waiting if "spans" not in record]:
            _tag(untagged, self._careful)
        projected = map(self._projected, waiting, alignments)
        return [
            record | {"lang": self._to} if is_done else next(projected)
            for record, is_done in zip(records, done, strict=True)
        ]

    def _is_done(self, record: Record) -> bool:
        if self.name in record.get("steps", ()) and isinstance(original := record.get("original"), dict):
            return original.get("translation_lang") == self._to
        return record.get("lang") == self._to and not record.get("translation")

    def _projected(self, record: Record, alignment: Alignment) -> Record:
        spans, dropped = project(record["spans"], *alignment.texts, alignment.links) if record["spans"] else ([], [])
        result = {name: value for name, value in record.items() if name not in _OF_THE_SOURCE}
        result.update(lang=self._to, text=record["translation"], spans=spans, dropped_spans=[], steps=[])
        result["original"] = {name: value for name, value in record.items() if name != "raw"}
        result["original"]["lang"] = source_language(record)
        drop_spans(result, dropped)
        return result


def _tag(records: list[Record], careful: bool) -> None:
    """Not left to the pipeline, whose tokeniser would guess the language that a text is taken to have.

    The stages work on copies. If one fails, no record is left with some spans, to pass for tagged on the next try.
    """
    copies = [record | {"lang": source_language(record)} for record in records]
    for name in _TAGGING:
        copies = stage_for(name, careful=careful)(copies)
    for record, tagged in zip(records, copies, strict=True):
        record.update(tagged, steps=[*dict.fromkeys([*record.get("steps", ()), *_TAGGING])])
