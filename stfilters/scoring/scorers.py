"""The way in: `score` tells from the gold what is being scored, and `table` lays its result out for people."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from stfilters.errors import StfiltersError
from stfilters.records import Record, Span, is_error_record
from stfilters.scoring.alignments import score_alignments
from stfilters.scoring.incidents import lists_incident, score_incidents
from stfilters.scoring.measures import Scores
from stfilters.scoring.places import has_places, score_places
from stfilters.scoring.posts import has_group, says_if_report, score_groups, score_reports
from stfilters.scoring.similarity import SlotType
from stfilters.scoring.spans import score_spans
from stfilters.scoring.templates import TemplateSettings, score_templates


@dataclass(frozen=True)
class ScoreSettings:
    """What `score` can be told. Each scorer reads the part that concerns it."""

    labels: Sequence[str] = ()  # or slots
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
    score: Callable[[list[Record], Iterable[Record], ScoreSettings], Scores]


def _templates(gold: list[Record], predicted: Iterable[Record], settings: ScoreSettings) -> Scores:
    slots = {slot for event in gold if isinstance(event.get("slots"), dict) for slot in event["slots"]}
    slot_types = max(settings.schemas, key=lambda schema: len(slots.intersection(schema)), default=None)
    chosen = replace(settings.templates, slots=settings.labels) if settings.labels else settings.templates
    return score_templates(gold, predicted, slot_types, chosen)


def _spans(gold: list[Record], predicted: Iterable[Record], settings: ScoreSettings) -> Scores:
    return score_spans(gold, predicted, labels=settings.labels, merge=settings.merge, neutral=settings.neutral)


def _projections(gold: list[Record], predicted: Iterable[Record], settings: ScoreSettings) -> Scores:
    targets = [{"id": r.get("id"), "text": r.get("translation"), "spans": r.get("translation_spans")} for r in gold]
    return _spans(targets, predicted, settings)


def _plain(
    scorer: Callable[[list[Record], Iterable[Record]], Scores],
) -> Callable[[list[Record], Iterable[Record], ScoreSettings], Scores]:
    """For a scorer that takes no settings."""
    return lambda gold, predicted, settings: scorer(gold, predicted)


# The first that recognises the gold is used, so the more particular kinds come first.
SCORERS = {
    "templates": Scorer(lambda gold: "slots" in gold, "slots", "extract-event", _templates),
    "incidents": Scorer(lists_incident, "slots", "extract-event", _plain(score_incidents)),
    "projections": Scorer(lambda gold: "translation_spans" in gold, "original", "project-annotations", _projections),
    "alignments": Scorer(lambda gold: "alignment" in gold, "alignment", "stfilters align", _plain(score_alignments)),
    "places": Scorer(has_places, "location", "ground (or score with --kind spans)", _plain(score_places)),
    "spans": Scorer(lambda gold: "spans" in gold, "spans", "tag-time or tag-space", _spans),
    "groups": Scorer(has_group, "event_id", "stfilters group-events", _plain(score_groups)),
    "reports": Scorer(says_if_report, "event_kind", "stfilters group-events", _plain(score_reports)),
}
_OF_POSTS = ("groups", "reports")


def score(
    gold: Iterable[Record], predicted: Iterable[Record], settings: ScoreSettings | None = None, kind: str | None = None
) -> Scores:
    """Score predictions of any kind in `SCORERS`: by default, the kind that the gold holds."""
    gold = list(gold)
    kinds = [name for name, scorer in SCORERS.items() if kind in (None, name) and any(map(scorer.recognises, gold))]
    if not kinds:
        found = f"its first record has {', '.join(gold[0]) or 'no fields'}" if gold else "it is empty"
        wanted = kind or " or ".join(SCORERS)
        raise StfiltersError(f"the gold holds no {wanted}: {found}; name another file with --gold")
    if kinds[0] in ("places", "spans") and (of_posts := [name for name in kinds if name in _OF_POSTS]):
        # Such gold serves the taggers and `group-events` alike, so the input tells which has been run.
        first, predicted = _peeked(predicted)
        kinds = of_posts if "event_kind" in first else kinds
    scorer = SCORERS[kinds[0]]
    return {"kind": kinds[0], **scorer.score(gold, _answering(scorer, predicted), settings or ScoreSettings())}


def _peeked(predicted: Iterable[Record]) -> tuple[Record, Iterator[Record]]:
    """The first that is no error record, and all of them."""
    rest, seen = iter(predicted), []
    for record in rest:
        seen.append(record)
        if not is_error_record(record):
            break
    return (seen[-1] if seen else {}), chain(seen, rest)


def _answering(scorer: Scorer, predicted: Iterable[Record]) -> Iterator[Record]:
    """Pass the predictions on, and refuse them if a step was forgotten: zeros would hide that."""
    fields: set[str] = set()
    for record in predicted:
        fields.update(record)
        yield record
    if fields and scorer.field not in fields:
        raise StfiltersError(f"no input record has `{scorer.field}`; run {scorer.source} before score")


# The scores laid out for people.

_FIGURES = {"precision": "P", "recall": "R", "f1": "F1"}
_COUNTS = ("gold", "predicted")
_COUNT_WIDTH, _FIGURE_WIDTH = 10, 7


def table(scores: Scores) -> Iterator[str]:
    """One row for each label or slot and one for all, then a line for each figure that fits no column."""
    measures = [name for name, value in scores.items() if isinstance(value, dict) and value.keys() == _FIGURES.keys()]
    grouping = next((name for name in scores if name.startswith("by_")), "")
    if measures:
        rows = [*scores.get(grouping, {}).items(), ("all", scores)]
        width = max(len(grouping), *(len(name) for name, _ in rows))
        heads = "".join(f"{head:>{_FIGURE_WIDTH}}" for head in _FIGURES.values())
        titles = [f"{f' {measure} ':-^{len(heads)}}" for measure in measures]
        yield _row(" " * width, [""] * len(_COUNTS), titles)
        yield _row(grouping.removeprefix("by_").ljust(width), _COUNTS, [heads] * len(measures))
        for name, row in rows:
            counts = [row.get(count, "") for count in _COUNTS]
            yield _row(name.ljust(width), counts, [_cells(row.get(measure)) for measure in measures])
        yield ""
    shown = {"kind", grouping, *measures, *(_COUNTS if measures else ())}
    for name, value in scores.items():
        if name not in shown and value not in ({}, [], None):
            for item in value if isinstance(value, list) and isinstance(value[0], dict) else [value]:
                yield f"{name.replace('_', ' ')}: {_words(item)}"


def _row(name: str, counts: Iterable[object], cells: list[str]) -> str:
    numbers = "".join(str(count).rjust(_COUNT_WIDTH) for count in counts)
    return "  ".join([name + numbers, *cells]).rstrip()


def _cells(figures: dict[str, float] | None) -> str:
    return "".join(f"{figures[name]:{_FIGURE_WIDTH}.1f}" if figures else " " * _FIGURE_WIDTH for name in _FIGURES)


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ') if name.islower() else name} {item}" for name, item in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
