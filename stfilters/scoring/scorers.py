"""Tell from the gold what is being scored, and hand it to that kind's scorer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from stfilters.errors import StfiltersError
from stfilters.records import Record, Span
from stfilters.scoring.alignments import score_alignments
from stfilters.scoring.places import has_places, score_places
from stfilters.scoring.similarity import SlotType
from stfilters.scoring.spans import score_spans
from stfilters.scoring.tally import Scores
from stfilters.scoring.templates import TemplateSettings, score_templates


@dataclass(frozen=True)
class Settings:
    """What `score` can be told. Each scorer reads the part that concerns it."""

    labels: Sequence[str] = ()
    merge: Mapping[str, str] = field(default_factory=dict)
    ignore: Sequence[tuple[str, str]] = ()  # gold spans with such an attribute and value are neutral
    schemas: Sequence[Mapping[str, SlotType]] = ()  # the one with most of the gold's slots is used
    templates: TemplateSettings = field(default_factory=TemplateSettings)

    def neutral(self, span: Span) -> bool:
        return bool(self.ignore) and any(str(span.get(attribute)) == value for attribute, value in self.ignore)


class Scorer(NamedTuple):
    recognises: Callable[[Record], bool]  # whether a gold record is of this kind
    field: str  # where a prediction holds its answer
    source: str  # the command that writes that field
    score: Callable[[list[Record], Iterable[Record], Settings], Scores]


def _templates(gold: list[Record], predicted: Iterable[Record], settings: Settings) -> Scores:
    slots = {slot for event in gold if isinstance(event.get("slots"), dict) for slot in event["slots"]}
    slot_types = max(settings.schemas, key=lambda schema: len(slots.intersection(schema)), default=None)
    return score_templates(gold, predicted, slot_types, settings.templates)


def _spans(gold: list[Record], predicted: Iterable[Record], settings: Settings) -> Scores:
    return score_spans(gold, predicted, labels=settings.labels, merge=settings.merge, neutral=settings.neutral)


def _projections(gold: list[Record], predicted: Iterable[Record], settings: Settings) -> Scores:
    targets = [{"id": r.get("id"), "text": r.get("translation"), "spans": r.get("translation_spans")} for r in gold]
    return _spans(targets, predicted, settings)


def _alignments(gold: list[Record], predicted: Iterable[Record], settings: Settings) -> Scores:
    return score_alignments(gold, predicted)


def _places(gold: list[Record], predicted: Iterable[Record], settings: Settings) -> Scores:
    return score_places(gold, predicted)


# The first that recognises the gold is used, so the more particular kinds come first.
SCORERS = {
    "templates": Scorer(lambda gold: "slots" in gold, "slots", "extract-event", _templates),
    "projections": Scorer(lambda gold: "translation_spans" in gold, "original", "project-annotations", _projections),
    "alignments": Scorer(lambda gold: "alignment" in gold, "alignment", "stfilters align", _alignments),
    "places": Scorer(has_places, "location", "ground (or score with --kind spans)", _places),
    "spans": Scorer(lambda gold: "spans" in gold, "spans", "tag-time or tag-space", _spans),
}


def score(
    gold: Iterable[Record], predicted: Iterable[Record], settings: Settings | None = None, kind: str | None = None
) -> Scores:
    """Score predictions of any kind in `SCORERS`: by default, the kind that the gold holds."""
    gold = list(gold)
    kinds = [name for name, scorer in SCORERS.items() if kind in (None, name) and any(map(scorer.recognises, gold))]
    if not kinds:
        found = f"its first record has {', '.join(gold[0]) or 'no fields'}" if gold else "it is empty"
        wanted = kind or " or ".join(SCORERS)
        raise StfiltersError(f"the gold holds no {wanted}: {found}; name another file with --gold")
    scorer = SCORERS[kinds[0]]
    return {"kind": kinds[0], **scorer.score(gold, _answering(scorer, predicted), settings or Settings())}


def _answering(scorer: Scorer, predicted: Iterable[Record]) -> Iterator[Record]:
    """Pass the predictions on, and refuse them if a step was forgotten: zeros would hide that."""
    fields: set[str] = set()
    for record in predicted:
        fields.update(record)
        yield record
    if fields and scorer.field not in fields:
        raise StfiltersError(f"no input record has `{scorer.field}`; run {scorer.source} before score")
