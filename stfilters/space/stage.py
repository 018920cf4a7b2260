"""The `tag-space` stage."""

from functools import cache
from pathlib import Path

from stfilters.errors import StfiltersError
from stfilters.records import SPATIAL_LABELS, TEMPORAL_LABELS, Record, Span, by_language, replace_spans, span_order
from stfilters.space.hashtags import HashtagPlaces
from stfilters.space.lines import tag_by_line
from stfilters.space.word_lists import WordLists
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import open_tagger, shipped_tagger


class _Rules:
    """What is done by rule after a shipped tagger, with the word lists in its model."""

    def __init__(self, lists: WordLists, lang: str) -> None:
        self._lists, self._hashtags = lists, HashtagPlaces(lists, lang)

    def apply(self, text: str, spans: list[Span]) -> None:
        for span in spans:
            if span["label"] == "SPATIAL_ENTITY" and self._lists.is_town(span["text"]):
                span["label"] = "LOCATION"
        if "#" in text:
            self._hashtags.add(text, spans)


@cache
def _rules(lang: str) -> _Rules | None:
    """A new language's model, from `stfilters train`, has no word lists."""
    tagger = shipped_tagger(lang, "space")
    lists = WordLists.of(tagger.model.lexicon) if tagger else None
    return _Rules(lists, lang) if lists else None


class SpaceTagger:
    """Adds LOCATION and SPATIAL_ENTITY spans.

    `model` replaces the shipped ones of the languages that it serves. It may find further labels, but not `tag-time`'s.
    """

    name = "tag-space"

    def __init__(self, model: Model | Path | str | None = None) -> None:
        self._given = None
        self._labels = SPATIAL_LABELS
        if model is not None:
            self._given = open_tagger(model)
            if not (own := self._given.model.labels - TEMPORAL_LABELS):
                raise StfiltersError("this model finds only times and events; give it to tag-time")
            self._labels = SPATIAL_LABELS | own if own & SPATIAL_LABELS else frozenset(own)

    def __call__(self, records: list[Record]) -> list[Record]:
        for lang, group in by_language(records).items():
            if self._given and self._given.serves(lang):
                for record, spans in zip(group, tag_by_line(self._given, group), strict=True):
                    _set_spans(record, self._labels, [span for span in spans if span["label"] in self._labels])
            elif self._labels >= SPATIAL_LABELS:
                _tag_as_shipped(group, lang)
            else:  # A model for other labels leaves the places that a record has alone, in any language.
                _tag_as_shipped([record for record in group if not _has_places(record)], lang)
        return records


def _has_places(record: Record) -> bool:
    spans = record.get("spans", ())
    return SpaceTagger.name in record.get("steps", ()) or any(span["label"] in SPATIAL_LABELS for span in spans)


def _tag_as_shipped(records: list[Record], lang: str) -> None:
    if not records or not (tagger := shipped_tagger(lang, "space")):
        for record in records:
            record.setdefault("spans", [])
        return
    rules = _rules(lang)
    for record, spans in zip(records, tag_by_line(tagger, records), strict=True):
        if rules:
            rules.apply(record["text"], spans)
        _set_spans(record, SPATIAL_LABELS, spans)


def _set_spans(record: Record, labels: frozenset[str], spans: list[Span]) -> None:
    if "location" in record and labels >= SPATIAL_LABELS:
        _keep_grounding(record, spans)
    replace_spans(record, labels, spans)


def _keep_grounding(record: Record, spans: list[Span]) -> None:
    """On a grounded record, the same spans keep their places. Other spans undo the step, so that it is run again."""
    if "ground" not in record.get("steps", ()):
        return
    earlier = [span for span in record.get("spans", ()) if span["label"] in SPATIAL_LABELS]
    found = [span for span in spans if span["label"] in SPATIAL_LABELS]
    if list(map(span_order, earlier)) == list(map(span_order, found)):
        for span, grounded in zip(found, earlier, strict=True):
            span.update(grounded)
    else:
        record["steps"].remove("ground")
        del record["location"]
