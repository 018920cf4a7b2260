"""Score filled templates against a knowledge base, strictly and leniently (Diamonds sections 2.3, 4 and 8)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from stfilters.cells import is_missing
from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.scoring.measures import MatchCounts, Pairing, Scoreboard, Scores, f1_interval, paired_bootstrap
from stfilters.scoring.similarity import SlotType, equivalent, event_locator, guess_type, similarity

MEASURES = ("strict", "lenient")
_by_confidence = attrgetter("confidence")


@dataclass(frozen=True)
class TemplateSettings:
    min_similarity: float = 0.0  # a value that is less similar gets no lenient credit (section 8)
    curve: bool = False  # give the lenient precision and recall at each level of confidence
    intervals: bool = False  # give bootstrap intervals of F1
    against: Iterable[Record] | None = None  # another system's templates, to compare with


class _Prediction(NamedTuple):
    """One predicted value, and its credit under each of `MEASURES`."""

    confidence: float
    credits: dict[str, float]


class _Marked(NamedTuple):
    """One slot of one event."""

    event_id: str
    slot: str
    answers: list[_Prediction]
    gold: int

    def counts(self, measure: str) -> MatchCounts:
        return MatchCounts(sum(answer.credits[measure] for answer in self.answers), len(self.answers), self.gold)


def score_templates(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    slot_types: Mapping[str, SlotType] | None = None,
    settings: TemplateSettings | None = None,
) -> Scores:
    """Compare the `slots` of templates that have the same `event_id`.

    Each value counts once, so a slot with three values weighs three times. A predicted value that the gold
    lacks is a false positive, even if the gold lacks its whole event.
    """
    gold, settings = list(gold), settings or TemplateSettings()
    mark = partial(_mark, slot_types or {}, settings.min_similarity)
    pairing = _pairing(gold, predicted)
    marked = mark(pairing)
    board = Scoreboard(*MEASURES)
    for slot in marked:
        for measure in MEASURES:
            board.add(slot.slot, measure, slot.counts(measure))
    scores = {**board.scores("by_slot"), "records": pairing.counts()}
    if settings.intervals or settings.against is not None:
        scores["f1_interval"] = {name: f1_interval(_by_event(marked, name)) for name in MEASURES}
    if settings.against is not None:
        other = mark(_pairing(gold, settings.against))
        scores["against"] = {
            name: paired_bootstrap(_by_event(marked, name), _by_event(other, name)) for name in MEASURES
        }
    if settings.curve:
        scores["curve"] = _curve(marked)
    return scores


def _pairing(gold: list[Record], predicted: Iterable[Record]) -> Pairing:
    """Of an event's templates, the last is the one that counts, as `extract-event --follow` writes updates."""
    latest = {str(template.get("event_id")): template for template in predicted}
    return Pairing(gold, latest.values(), key="event_id")


def _mark(slot_types: Mapping[str, SlotType], least: float, pairing: Pairing) -> list[_Marked]:
    marked = []
    for truth, guess in pairing:
        expected, found = _values(truth), _values(guess)
        locate = event_locator(expected, slot_types)
        for slot in sorted(expected.keys() | found.keys()):
            right, given = expected.get(slot, []), found.get(slot, [])
            slot_type = slot_types.get(slot) or guess_type((right or given)[0])
            strict = _credits(partial(equivalent, slot_type, locate=locate), given, right, 0)
            lenient = _credits(partial(similarity, slot_type, locate=locate), given, right, least)
            answers = [
                _Prediction(_confidence(guess, slot, value), {"strict": strict[at], "lenient": lenient[at]})
                for at, value in enumerate(given)
            ]
            marked.append(_Marked(str((truth or guess).get("event_id")), slot, answers, len(right)))
    return marked


def _values(template: Record) -> dict[str, list[Any]]:
    """Each filled slot's values, as a list."""
    slots = template.get("slots") or {}
    if not isinstance(slots, dict):
        raise StfiltersError(f'event {template.get("event_id")}: `slots` must be an object like {{"magnitude": 7.3}}')
    lists = {slot: value if isinstance(value, list) else [value] for slot, value in slots.items()}
    known = {slot: [value for value in values if not is_missing(value)] for slot, values in lists.items()}
    return {slot: values for slot, values in known.items() if values}


def _confidence(template: Record, slot: str, value: Any) -> float:
    """A value with no stated confidence is taken as certain."""
    try:
        evidence = template["evidence"][slot]
        return float(next((own for own in evidence.get("values", ()) if own["value"] == value), evidence)["confidence"])
    except (AttributeError, LookupError, TypeError, ValueError):
        return 1.0


def _credits(compare: Callable[[Any, Any], float], predicted: list[Any], gold: list[Any], least: float) -> list[float]:
    """Each predicted value's similarity in the best one-to-one pairs, so that no gold value is credited twice."""
    # Among equally similar pairs, identical values go first: a neighbour must not take an exact answer's place.
    pairs = [(compare(x, g), x == g, i, j) for i, x in enumerate(predicted) for j, g in enumerate(gold)]
    credits: dict[int, float] = {}
    used: set[int] = set()
    for credit, _, i, j in sorted(pairs, reverse=True):
        if i not in credits and j not in used and round(credit, 9) >= least:
            credits[i] = float(credit)
            used.add(j)
    return [credits.get(i, 0.0) for i in range(len(predicted))]


def _by_event(marked: list[_Marked], measure: str) -> dict[str, MatchCounts]:
    tallies: dict[str, MatchCounts] = {}
    for slot in marked:
        tallies[slot.event_id] = tallies.get(slot.event_id, MatchCounts()) + slot.counts(measure)
    return tallies


def _curve(marked: list[_Marked]) -> list[Scores]:
    """The points of the paper's figures 1 and 2: the lenient figures if only values this confident were kept."""
    answers = sorted((answer for slot in marked for answer in slot.answers), key=_by_confidence, reverse=True)
    tally, points = MatchCounts(gold=sum(slot.gold for slot in marked)), []
    for confidence, level in groupby(answers, key=_by_confidence):
        tally = sum((MatchCounts(answer.credits["lenient"], 1) for answer in level), tally)
        points.append({"confidence": confidence, **tally.figures()})
    return points
