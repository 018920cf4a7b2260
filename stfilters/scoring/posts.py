"""Score what `group-events` says of each post: which incident it is about, and whether it reports one at all."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from stfilters.cells import is_missing
from stfilters.errors import StfiltersError
from stfilters.records import Record, event_id_of
from stfilters.scoring.measures import MatchCounts, Pairing, Scores, percent
from stfilters.scoring.similarity import SlotType, canonical

# Of the types of event in DFKI's SmartData and MobIE corpora, those that are company news and no incident.
_COMPANY_NEWS = ("Acquisition", "Insolvency", "Layoffs", "Merger", "OrganizationLeadership", "SpinOff", "Strike")


def has_group(gold: Record) -> bool:
    return "event_id" in gold and ("id" in gold or "text" in gold)


def says_if_report(gold: Record) -> bool:
    return "text" in gold and (
        "event_kind" in gold or isinstance(gold.get("events"), list) or _truth(gold.get("disaster")) is not None
    )


def score_groups(gold: Iterable[Record], predicted: Iterable[Record]) -> Scores:
    """B-cubed (Bagga and Baldwin 1998) over the posts that either side puts in an event. A null is a group of one."""
    pairing = Pairing(gold, predicted)
    ids = [(_true_event(truth), event_id_of(guess)) for truth, guess in _with_gold(pairing)]
    both: Counter[tuple[Hashable, Hashable]] = Counter(
        (right or at, given or at) for at, (right, given) in enumerate(ids) if right or given
    )
    in_gold: Counter[Hashable] = Counter(right for right, _ in both.elements())
    in_found: Counter[Hashable] = Counter(given for _, given in both.elements())
    precision = sum(size**2 / in_found[given] for (_, given), size in both.items())
    recall = sum(size**2 / in_gold[right] for (right, _), size in both.items())
    posts = both.total()
    return {
        "b_cubed": {
            "precision": percent(precision, posts),
            "recall": percent(recall, posts),
            "f1": percent(2 * precision * recall, (precision + recall) * posts),
        },
        "gold": len({right for right, _ in ids if right}),
        "predicted": len({given for _, given in ids if given}),
        "ungrouped": sum(1 for right, given in ids if right and not given),
        "strays": sum(1 for right, given in ids if given and not right),
        "records": pairing.counts(),
    }


def score_reports(gold: Iterable[Record], predicted: Iterable[Record]) -> Scores:
    """A post is said to report an incident when it has an `event_kind`, whichever that is."""
    pairing, tally = Pairing(gold, predicted), MatchCounts()
    for truth, guess in _with_gold(pairing):
        right, given = _is_report(truth), not is_missing(guess.get("event_kind"))
        tally += MatchCounts(right and given, given, right)
    return {"reports": tally.figures(), "gold": tally.gold, "predicted": tally.predicted, "records": pairing.counts()}


def _with_gold(pairing: Pairing) -> Iterator[tuple[Record, Record]]:
    return (pair for pair in pairing if pair[0])


def _true_event(gold: Record) -> str | None:
    """Corpora keep the id of the event under which a post was collected, and mark those that proved to be noise."""
    is_noise = _truth(gold.get("related")) is False or gold.get("event_type") == "none"
    return None if is_noise else event_id_of(gold)


def _is_report(gold: Record) -> bool:
    if "disaster" in gold:
        if (truth := _truth(gold["disaster"])) is None:
            raise StfiltersError(f"gold, id {gold.get('id')}: disaster is {gold['disaster']!r}; write true or false")
        return truth
    if isinstance(events := gold.get("events"), list):
        return any((event.get("type") if isinstance(event, dict) else event) not in _COMPANY_NEWS for event in events)
    return not is_missing(gold.get("event_kind"))


def _truth(value: object) -> bool | None:
    read = canonical(SlotType("boolean"), value)
    return read if isinstance(read, bool) else None
