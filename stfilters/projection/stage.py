"""The `project-annotations` stage: translate where needed, align where needed, and carry the spans over."""

from functools import cached_property
from pathlib import Path
from typing import Any

from stfilters.projection import pharaoh
from stfilters.projection.alignment import Aligner
from stfilters.projection.model import AlignmentModel
from stfilters.projection.rules import project
from stfilters.projection.sides import both_sides
from stfilters.projection.translation import Translation, source_language
from stfilters.projection.translators import Translator
from stfilters.records import Record, Span
from stfilters.text.stage import Tokenizer

# These describe the source text or its way to the target, and stay in `original`.
_OF_THE_SOURCE = {
    *("tokens", "offsets", "tokens_source", "clusters", "cluster_set"),
    *("translation", "translation_lang", "translation_spans", "translation_tokens", "text_tokens"),
    *("segments", "alignment", "alignment_confidence"),
}
# The attributes by which TimeML and SpatialML links name a span.
_IDS = ("id", "eid", "eiid", "tid", "sid")
# The attributes by which one TimeML span names another.
_REFERENCES = ("anchorTimeID", "beginPoint", "endPoint", "signalID")


class Projector:
    """Replaces each record by its counterpart in the language `to`, which holds it as `original`."""

    name = "project-annotations"

    def __init__(
        self,
        to: str,
        translator: Translator | None = None,
        model: AlignmentModel | Path | None = None,
        pretokenized: bool = False,
    ) -> None:
        self._to = to
        self._translate = Translation(to, translator)
        self._align = Aligner(to, model, pretokenized)

    def __call__(self, records: list[Record]) -> list[Record]:
        waiting = self._align(self._translate([record for record in records if not self._is_done(record)]))
        if untagged := [record for record in waiting if "spans" not in record]:
            self._tag(untagged)
        return [record | {"lang": self._to} if self._is_done(record) else self._projected(record) for record in records]

    def _tag(self, records: list[Record]) -> None:
        """Not left to the pipeline, whose tokeniser would guess the language of a text that is known to be English."""
        for record in records:
            record["lang"] = source_language(record)
        for stage in self._taggers:
            stage(records)
        for record in records:
            record["steps"] = [*dict.fromkeys([*record.get("steps", ()), *(stage.name for stage in self._taggers)])]

    @cached_property
    def _taggers(self) -> list[Any]:
        from stfilters.space.stage import SpaceTagger
        from stfilters.temporal.stage import TimeTagger

        return [Tokenizer(), TimeTagger(), SpaceTagger()]

    def _is_done(self, record: Record) -> bool:
        if self.name in record.get("steps", ()) and isinstance(original := record.get("original"), dict):
            return original.get("translation_lang") == self._to
        return record.get("lang") == self._to and not record.get("translation")

    def _projected(self, record: Record) -> Record:
        links = pharaoh.parse(record["alignment"])
        confidences = record.get("alignment_confidence")
        if not isinstance(confidences, list) or len(confidences) != len(links):
            confidences = [1.0] * len(links)
        sides = both_sides(record, self._to, pretokenized=False)
        spans, dropped = project(record.get("spans", ()), *sides, dict(zip(links, confidences, strict=True)))
        result = {name: value for name, value in record.items() if name not in _OF_THE_SOURCE}
        result.update(lang=self._to, text=record["translation"], spans=spans, dropped_spans=[], steps=[])
        result["original"] = {name: value for name, value in record.items() if name != "raw"}
        result["original"]["lang"] = source_language(record)
        drop_spans(result, dropped)
        return result


def drop_spans(record: Record, dropped: list[Span]) -> None:
    """List the spans as dropped, and remove the `links` that name one, so that all the others still hold."""
    record["dropped_spans"] = [*(record.get("dropped_spans") or ()), *dropped]
    gone = _ids(dropped)
    links = record.get("links")
    # What goes may have an id of its own, as an event's second instance has.
    while isinstance(links, list) and (broken := [link for link in links if _names(link, gone)]):
        gone |= _ids(broken)
        links = record["links"] = [link for link in links if not _names(link, gone)]
    for span in record["spans"] if gone else ():
        for name in [name for name in _REFERENCES if str(span.get(name)) in gone]:
            del span[name]


def _ids(items: list[Span]) -> set[str]:
    return {str(item[name]) for item in items for name in _IDS if name in item}


def _names(link: object, ids: set[str]) -> bool:
    return isinstance(link, dict) and any(str(value) in ids for name, value in link.items() if name not in _IDS)
