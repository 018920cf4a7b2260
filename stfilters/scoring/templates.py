"""Score filled templates against a knowledge base, strictly and leniently (Diamonds sections 2.3, 4 and 8)."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from stfilters.cells import is_missing
from stfilters.errors import StfiltersError
from stfilters.records import Record, is_withdrawn
from stfilters.scoring.measures import MatchCounts, Pairing, Scoreboard, Scores, f1_interval, paired_bootstrap, percent
from stfilters.scoring.similarity import SlotType, equivalent, event_locator, guess_type, similarity

MEASURES = ("strict", "lenient")
TOLLS = ("dead", "injured", "missing", "displaced")
_SYNONYMS = ("dead", "fatalities")
_by_confidence = attrgetter("confidence")


@dataclass(frozen=True)
class TemplateSettings:
    min_similarity: float = 0.0  # a value that is less similar gets no lenient credit (section 8)
    curve: bool = False  # give the lenient precision and recall at each level of confidence
    intervals: bool = False  # give bootstrap intervals of F1
    against: Iterable[Record] | None = None  # another system's templates, to compare with
    slots: Collection[str] = ()  # those to score, if not those that the gold has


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
    lacks is a false positive, even if the gold lacks its whole event, unless no event of the gold has that slot.
    """
    gold, settings = list(gold), settings or TemplateSettings()
    templates, others = standing(predicted), standing(settings.against or ())
    gold, templates, others = _with_one_name([gold, templates, others])
    scored = set(settings.slots or _slots_of(gold))
    mark = partial(_mark, slot_types or {}, scored, settings.min_similarity)
    pairing = Pairing(gold, templates, key="event_id")
    pairs = list(pairing)
    marked = mark(pairs)
    board = Scoreboard(*MEASURES)
    for slot in marked:
        for measure in MEASURES:
            board.add(slot.slot, measure, slot.counts(measure))
    unscored = Counter(slot for template in templates for slot in slot_values(template) if slot not in scored)
    scores = {
        **board.scores("by_slot"),
        "exact_tolls": {toll: _exact_share(pairs, toll) for toll in TOLLS if toll in scored},
        "unscored_slots": dict(sorted(unscored.items())),
        "records": pairing.counts(),
    }
    if settings.intervals or settings.against is not None:
        scores["f1_interval"] = {name: f1_interval(_by_event(marked, name)) for name in MEASURES}
    if settings.against is not None:
        other = mark(Pairing(gold, others, key="event_id"))
        scores["against"] = {
            name: paired_bootstrap(_by_event(marked, name), _by_event(other, name)) for name in MEASURES
        }
    if settings.curve:
        scores["curve"] = _curve(marked)
    return scores


def standing(lines: Iterable[Record]) -> list[Record]:
    """Each event as it stands after all the updates of `extract-event --follow`, unless they end by taking it back."""
    latest = {str(line.get("event_id", -at)): line for at, line in enumerate(lines)}
    return [line for line in latest.values() if not is_withdrawn(line)]


def _slots_of(templates: list[Record]) -> set[str]:
    return {slot for template in templates for slot in slot_values(template)}


def _with_one_name(files: list[list[Record]]) -> list[list[Record]]:
    """Where one file says `fatalities` and another `dead`, all say `dead`. A file that has both means two slots."""
    name, synonym = _SYNONYMS
    used = [_slots_of(file).intersection(_SYNONYMS) for file in files]
    if {name} not in used or {synonym} not in used:
        return files

    def renamed(template: Record) -> Record:
        parts = {field: part for field in ("slots", "evidence") if isinstance(part := template.get(field), dict)}
        return template | {field: part | {name: part.get(synonym), synonym: None} for field, part in parts.items()}

    return [list(map(renamed, file)) if names == {synonym} else file for file, names in zip(files, used, strict=True)]


def _exact_share(pairs: list[tuple[Record, Record]], toll: str) -> float:
    """Of the gold's events, the share with the same toll on both sides, where an absent one is 0."""
    tolls = [[slot_values(side).get(toll, [0])[0] for side in pair] for pair in pairs if pair[0]]
    return percent(sum(equivalent(SlotType("number"), given, right) for right, given in tolls), len(tolls))


def _mark(
    slot_types: Mapping[str, SlotType], scored: set[str], least: float, pairs: Iterable[tuple[Record, Record]]
) -> list[_Marked]:
    marked = []
    for truth, guess in pairs:
        expected, found = slot_values(truth), slot_values(guess)
        locate = event_locator(expected, slot_types)
        for slot in sorted(scored & (expected.keys() | found.keys())):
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


def slot_values(template: Record) -> dict[str, list[Any]]:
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
