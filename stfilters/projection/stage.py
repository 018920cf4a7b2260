"""The `project-annotations` stage: translate where needed, align where needed, and carry the spans over."""

from pathlib import Path

from stfilters.projection import pharaoh
from stfilters.projection.alignment import Aligner, both_sides
from stfilters.projection.model import AlignmentModel
from stfilters.projection.rules import project
from stfilters.projection.translation import Translation, source_language
from stfilters.projection.translators import Translator
from stfilters.records import Record, Span

# These describe the source text or its way to the target, and stay in `original`.
_OF_THE_SOURCE = {
    *("tokens", "offsets", "tokens_source", "clusters", "cluster_set"),
    *("translation", "translation_lang", "translation_spans", "translation_tokens", "text_tokens"),
    *("segments", "alignment", "alignment_confidence"),
}
# The attributes by which TimeML and SpatialML links name a span.
_IDS = ("id", "eid", "eiid", "tid", "sid")


class Projector:
    """Replaces each record by its counterpart in the language `to`, which holds it as `original`."""

    name = "project-annotations"
    needs = ("tag-time", "tag-space")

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
        self._align(self._translate([record for record in records if not self._is_done(record)]))
        return [record | {"lang": self._to} if self._is_done(record) else self._projected(record) for record in records]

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
    if dropped and isinstance(links := record.get("links"), list):
        gone = {str(span[name]) for span in dropped for name in _IDS if name in span}
        # An event's further instances go with it.
        gone |= {str(link["eiid"]) for link in links if _names(link, gone) and "eiid" in link}
        record["links"] = [link for link in links if not _names(link, gone)]


def _names(link: object, ids: set[str]) -> bool:
    return isinstance(link, dict) and any(str(value) in ids for name, value in link.items() if name != "id")
