"""The `tag-space` stage: a CRF over each line of a post, and then the rules."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from stfilters import packs
from stfilters.errors import StfiltersError, missing_extra
from stfilters.records import SPATIAL_LABELS, TEMPORAL_LABELS, Record, Span, by_language, replace_spans, span_order
from stfilters.space.name_list import NameList
from stfilters.space.rules import shipped_rules
from stfilters.tagging.features import Stretch
from stfilters.tagging.model import Corrected, Model
from stfilters.tagging.tagger import Tagger, Taggers
from stfilters.text.nicknames import nickname_finder
from stfilters.text.recent import Recent, by_tokens, copied
from stfilters.text.token_forms import FORMS, reads_forms

if TYPE_CHECKING:
    from stfilters.space.careful import Careful

_BREAK = re.compile("[\n\r\u2028]")


class SpaceTagger:
    """Adds LOCATION and SPATIAL_ENTITY spans.

    `model` replaces the shipped ones of the languages that it serves. It may find further labels, but not `tag-time`'s.
    `names` is a file of names that are always or never a place, which has the last word.
    With `careful`, a transformer helps the shipped models and their corrected copies where they are in doubt.
    """

    name = "tag-space"
    needs = ("tokenize", "brown-featurize")
    keeps_tokens = True

    def __init__(
        self,
        model: Model | Corrected | Path | str | None = None,
        names: Path | str | None = None,
        names_encoding: str | None = None,
        careful: bool = False,
    ) -> None:
        self.careful = _load_careful() if careful else None
        self._names = NameList(Path(names), names_encoding) if names else None
        self._taggers = Taggers(model)
        self._given = self._taggers.own
        self._recent = Recent(by_tokens, copied)
        self._labels = SPATIAL_LABELS
        if model is not None:
            if not (own := self._taggers.labels - TEMPORAL_LABELS):
                raise StfiltersError("this model finds only times and events; give it to tag-time")
            self._labels = SPATIAL_LABELS | own if own & SPATIAL_LABELS else frozenset(own)

    def serves(self, lang: str) -> bool:
        return bool((self._given and self._given.serves(lang)) or packs.shipped_model(lang, "space"))

    def is_careful_in(self, lang: str) -> bool:
        """Whether the transformer has a say in this language."""
        return bool(self.careful and self.careful.serves(lang) and not (self._given and self._given.serves(lang)))

    def __call__(self, records: list[Record]) -> list[Record]:
        self._tag(records)
        if self._names:  # A name may be listed in the letters that a post is written in, or in those it is read in.
            _apply(self._names, [record for record in records if FORMS in record])
        return records

    @reads_forms
    def _tag(self, records: list[Record]) -> list[Record]:
        for lang, group in by_language(records).items():
            if self._given and self._given.serves(lang):
                for record, spans in zip(group, _tag_by_line(self._given, group), strict=True):
                    _set_spans(record, self._labels, [span for span in spans if span["label"] in self._labels])
            elif self._labels >= SPATIAL_LABELS:
                self._tag_as_shipped(group, lang)
            else:  # A model for other labels leaves the places that a record has alone, in any language.
                self._tag_as_shipped([record for record in group if not _has_places(record)], lang)
        if self._names:
            _apply(self._names, records)
        return records

    def _tag_as_shipped(self, records: list[Record], lang: str) -> None:
        if not records or not (tagger := self._taggers.of_language(lang, "space")):
            for record in records:
                record.setdefault("spans", [])
            return
        find = partial(self._places, tagger, lang)
        found = find(records) if self._taggers.read_clusters(lang, "space") else self._recent.results(records, find)
        for record, spans in zip(records, found, strict=True):
            _set_spans(record, SPATIAL_LABELS, spans)

    def _places(self, tagger: Tagger, lang: str, records: Sequence[Record]) -> Iterator[list[Span]]:
        rules, nicknames = shipped_rules(lang), nickname_finder(lang)
        if self.careful and self.careful.serves(lang):
            found = self.careful.spans(tagger, lang, records, _lines(tagger, records))
        else:
            found = _tag_by_line(tagger, records)
        for record, spans in zip(records, found, strict=True):
            if rules:
                rules.apply(record, spans)
            if nicknames:
                nicknames.add(record, spans)
            yield spans


def _load_careful() -> "Careful":
    """Imported only when it is asked for."""
    if not (find_spec("onnxruntime") and find_spec("tokenizers")):
        raise missing_extra("--careful", "careful")
    from stfilters.space.careful import Careful

    return Careful()


def _apply(names: NameList, records: list[Record]) -> None:
    for record in records:
        spans = [span for span in record.get("spans", ()) if span["label"] in SPATIAL_LABELS]
        _set_spans(record, SPATIAL_LABELS, names.applied(record, spans))


def _has_places(record: Record) -> bool:
    spans = record.get("spans", ())
    return SpaceTagger.name in record.get("steps", ()) or any(span["label"] in SPATIAL_LABELS for span in spans)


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


def _tag_by_line(tagger: Tagger, records: Sequence[Record]) -> Iterator[list[Span]]:
    """Each record's spans, from tagging its lines apart: a line break is no token, yet ends a name as a stop does."""
    lines = _lines(tagger, records)
    return tagger.spans(records, stretches=lines if len(lines) > len(records) else None)


def _lines(tagger: Tagger, records: Sequence[Record]) -> list[Stretch]:
    lines: list[Stretch] = []
    for post, record in enumerate(records):
        text, length = record["text"], len(record["tokens"])
        if "\n" in text or "\r" in text or "\u2028" in text:  # Much quicker than a search for _BREAK.
            cuts = _line_starts(record, tagger.model.lexicon.signals)
            lines += [(post, first, stop) for first, stop in pairwise([0, *cuts, length])]
        else:
            lines.append((post, 0, length))
    return lines


def _line_starts(record: Record, signals: Container[str]) -> list[int]:
    """The tokens that start a line. After a signal word the sentence goes on: "in" says something of the next word."""
    tokens, offsets = record["tokens"], record["offsets"]
    breaks = {bisect_left(offsets, match.start()) for match in _BREAK.finditer(record["text"])}
    return sorted(at for at in breaks if 0 < at < len(tokens) and tokens[at - 1] not in signals)
