"""Score filled templates against a knowledge base, strictly and leniently (Diamonds sections 2.3 and 4)."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.scoring.pairing import Pairing
from stfilters.scoring.similarity import Locator, SlotType, equivalent, guess_type, similarity
from stfilters.scoring.tally import Scoreboard, Scores, Tally


def score_templates(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    slot_types: Mapping[str, SlotType] | None = None,
    locate: Locator | None = None,
) -> Scores:
    """Compare the `slots` of templates that have the same `event_id`.

    Each value counts once, so a slot with three values weighs three times. A predicted value that the gold
    lacks is a false positive, even if the gold lacks its whole event.
    """
    board = Scoreboard("strict", "lenient")
    pairing = Pairing(gold, predicted, key="event_id")
    for truth, guess in pairing:
        expected, found = _values(truth), _values(guess)
        for slot in sorted(expected.keys() | found.keys()):
            right, given = expected.get(slot, []), found.get(slot, [])
            slot_type = (slot_types or {}).get(slot) or guess_type((right or given)[0])
            strict = _credit(partial(equivalent, slot_type), given, right)
            lenient = _credit(partial(similarity, slot_type, locate=locate), given, right)
            board.add(slot, "strict", Tally(strict, len(given), len(right)))
            board.add(slot, "lenient", Tally(lenient, len(given), len(right)))
    return {**board.scores("by_slot"), "records": pairing.counts()}


def _values(template: Record) -> dict[str, list[Any]]:
    """Each filled slot's values, as a list."""
    slots = template.get("slots") or {}
    if not isinstance(slots, dict):
        raise StfiltersError(f'event {template.get("event_id")}: `slots` must be an object like {{"magnitude": 7.3}}')
    lists = {slot: value if isinstance(value, list) else [value] for slot, value in slots.items()}
    known = {slot: [value for value in values if value not in (None, "")] for slot, values in lists.items()}
    return {slot: values for slot, values in known.items() if values}


def _credit(compare: Callable[[Any, Any], float], predicted: list[Any], gold: list[Any]) -> float:
    """Sum the similarities of the best one-to-one pairs, so that no gold value is credited twice."""
    # Among equally similar pairs, identical values go first: a neighbour must not take an exact answer's place.
    pairs = [(compare(x, g), x == g, i, j) for i, x in enumerate(predicted) for j, g in enumerate(gold)]
    credits: dict[int, float] = {}
    used: set[int] = set()
    for credit, _, i, j in sorted(pairs, reverse=True):
        if i not in used and j not in credits:
            used.add(i)
            credits[j] = credit
    return sum(credits.values())
