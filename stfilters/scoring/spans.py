"""Score spans as TempEval-3 does (UzZaman et al. 2013): strict, by overlap, and by value."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.records import TAGGER_LABELS, Record, Span, span_order
from stfilters.scoring.measures import MatchCounts, Pairing, Scoreboard, Scores

_bounds = attrgetter("start", "end")


class _Extent(NamedTuple):
    start: int
    end: int
    value: object


_Match = tuple[_Extent, _Extent]


def score_spans(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    *,
    labels: Collection[str] | None = None,
    merge: Mapping[str, str] | None = None,
    neutral: Callable[[Span], bool] = lambda span: False,
) -> Scores:
    """Compare the `spans` of records that have the same id.

    `merge` renames labels on both sides. Only `labels` are scored: by default, those that the
    gold uses, since a corpus says nothing of the others. Gold spans that are `neutral`, and
    unmatched predictions that touch one, count neither for nor against.
    """
    gold, merge = list(gold), merge or {}
    with_values = (s for record in gold for s in checked_spans(record) if s.get("value") is not None)
    valued = {merge.get(span["label"], span["label"]) for span in with_values if not neutral(span)}

    board = Scoreboard("strict", "overlap")
    written: set[str] = set()  # the labels of the taggers that made the predictions
    pairing = Pairing(gold, predicted)
    for truth, guess in _without_untagged(pairing.over_same_text()):
        written |= _tagged_labels(guess)
        for label, measure, tally in _compare(truth, guess, merge, neutral):
            if measure != "value" or label in valued:
                board.add(label, measure, tally)

    strict = {label: tallies["strict"] for label, tallies in board.groups.items()}
    scored = {merge.get(label, label) for label in labels or ()}
    scored = scored or _default_labels(strict, {merge.get(label, label) for label in written})
    board.groups = {label: tallies for label, tallies in board.groups.items() if label in scored}
    unscored = {label: strict[label].predicted for label in sorted(strict.keys() - scored)}
    return {**board.scores("by_label"), "unscored_labels": unscored, "records": pairing.counts()}


def _compare(
    truth: Record, guess: Record, merge: Mapping[str, str], neutral: Callable[[Span], bool]
) -> Iterator[tuple[str, str, MatchCounts]]:
    """One record's tally for each label and measure. The gold's spans have been checked."""
    text = truth.get("text") or guess.get("text") or ""
    counted, free = [], set[int]()
    for span in truth.get("spans") or ():
        if neutral(span):
            free.update(range(span["start"], span["end"]))
        else:
            counted.append(span)
    expected, found = _extents(counted, text, merge), _extents(checked_spans(guess), text, merge)
    for label in expected.keys() | found.keys():
        for measure, tally in _counts_by_measure(expected[label], found[label], free).items():
            yield label, measure, tally


def _tagged_labels(record: Record) -> set[str]:
    steps = record.get("steps") or ()
    return set[str]().union(*[own for step, own in TAGGER_LABELS.items() if step in steps])


def _without_untagged(pairs: Iterable[tuple[Record, Record]]) -> Iterator[tuple[Record, Record]]:
    """Count as missed the gold spans that a tagger left in place because it has no model for their language."""
    foreign = []
    for truth, guess in pairs:
        if guess.get("lang") not in packs.languages() and _tagged_labels(guess):
            foreign.append((truth, guess))
        else:
            yield truth, guess
    # If any differ, the tagger was given the user's own model.
    untagged = all(_outline(truth) == _outline(guess) for truth, guess in foreign)
    yield from ((truth, {} if untagged else guess) for truth, guess in foreign)


def _outline(record: Record) -> set[object]:
    return set(map(span_order, checked_spans(record)))


def _default_labels(strict: dict[str, MatchCounts], written: set[str]) -> set[str]:
    """The gold's labels, less those that a tagger only passed through.

    In `tag-space < gold | score --gold gold`, the gold's TIMEX spans arrive untouched, and would score 100.
    """
    in_gold = {label for label, tally in strict.items() if tally.gold}
    copied = {label for label, t in strict.items() if written and t.credit == t.predicted == t.gold} - written
    return in_gold - copied or in_gold or set(strict)


def checked_spans(record: Record) -> list[Span]:
    """The record's spans, which may come from anyone's script."""
    spans = record.get("spans") or []
    if not isinstance(spans, list) or not all(map(_is_span, spans)):
        raise StfiltersError(
            f'id {record.get("id")}: `spans` must be a list like [{{"start": 0, "end": 5, "label": "LOCATION"}}]'
        )
    return spans


def _is_span(span: object) -> bool:
    return (
        isinstance(span, dict)
        and isinstance(span.get("start"), int)
        and isinstance(span.get("end"), int)
        and isinstance(span.get("label"), str)
    )


def _extents(spans: Iterable[Span], text: str, merge: Mapping[str, str]) -> defaultdict[str, list[_Extent]]:
    """Group spans by label, in text order. Corpora differ on a leading #, so it is left off."""
    by_label: defaultdict[str, list[_Extent]] = defaultdict(list)
    for span in spans:
        start, end = span["start"], span["end"]
        if end - start > 1 and (text[start:end] or span.get("text", "")).startswith("#"):
            start += 1
        extent = _Extent(start, end, span.get("value"))
        by_label[merge.get(span["label"], span["label"])].append(extent)
    for extents in by_label.values():
        extents.sort(key=_bounds)
    return by_label


def _counts_by_measure(gold: list[_Extent], predicted: list[_Extent], free: set[int]) -> dict[str, MatchCounts]:
    """Count one label in one text, in which the offsets `free` are covered by neutral spans."""
    exact, gold_left, predicted_left = _match(gold, predicted, lambda g, p: g.start == p.start and g.end == p.end)
    partial, _, spurious = _match(gold_left, predicted_left, lambda g, p: g.start < p.end and p.start < g.end)
    matches = exact + partial
    counted = len(matches) + sum(free.isdisjoint(range(p.start, p.end)) for p in spurious)
    # Where the gold gives no value, a predicted one can be neither right nor wrong.
    values = [(g.value, p.value) for g, p in matches if g.value is not None]
    return {
        "strict": MatchCounts(len(exact), counted, len(gold)),
        "overlap": MatchCounts(len(matches), counted, len(gold)),
        "value": MatchCounts(
            sum(expected == found for expected, found in values),
            counted - len(matches) + len(values),
            sum(g.value is not None for g in gold),
        ),
    }


def _match(
    gold: list[_Extent], predicted: list[_Extent], agree: Callable[[_Extent, _Extent], bool]
) -> tuple[list[_Match], list[_Extent], list[_Extent]]:
    """Pair two sorted lists one to one, in one pass; return the pairs and each side's rest."""
    matches: list[_Match] = []
    missed: list[_Extent] = []
    spurious: list[_Extent] = []
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if agree(gold[g], predicted[p]):
            matches.append((gold[g], predicted[p]))
            g, p = g + 1, p + 1
        elif _bounds(gold[g]) < _bounds(predicted[p]):
            missed.append(gold[g])
            g += 1
        else:
            spurious.append(predicted[p])
            p += 1
    return matches, missed + gold[g:], spurious + predicted[p:]
