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

    `model` is used for every record in place of its language's own. It may find further labels, but not `tag-time`'s.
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
            if not (tagger := self._given or shipped_tagger(lang, "space")):
                for record in group:
                    record.setdefault("spans", [])
                continue
            rules = None if self._given else _rules(lang)
            for record, spans in zip(group, tag_by_line(tagger, group), strict=True):
                if rules:
                    rules.apply(record["text"], spans)
                elif self._given:
                    spans = [span for span in spans if span["label"] in self._labels]
                if "location" in record and self._labels >= SPATIAL_LABELS:
                    _keep_grounding(record, spans)
                replace_spans(record, self._labels, spans)
        return records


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
