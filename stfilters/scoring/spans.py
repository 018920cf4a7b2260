"""Score spans as TempEval-3 does (UzZaman et al. 2013): strict, by overlap, and by value."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from stfilters.records import Record, Span
from stfilters.scoring.pairing import Pairing
from stfilters.scoring.tally import Scoreboard, Scores, Tally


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
    gold_spans = [span for record in gold for span in _spans(record) if not neutral(span)]
    scored = {merge.get(label, label) for label in labels or (s["label"] for s in gold_spans)}
    valued = {merge.get(s["label"], s["label"]) for s in gold_spans if s.get("value") is not None}

    board = Scoreboard("strict", "overlap")
    unscored: Counter[str] = Counter()
    pairing = Pairing(gold, predicted)
    for truth, guess in pairing.over_same_text():
        text = truth.get("text") or guess.get("text") or ""
        expected = _extents((s for s in _spans(truth) if not neutral(s)), text, merge)
        found = _extents(_spans(guess), text, merge)
        free = {i for s in _spans(truth) if neutral(s) for i in range(s["start"], s["end"])}
        for label in expected.keys() | found.keys():
            if scored and label not in scored:
                unscored += {label: len(found[label])}
                continue
            for measure, tally in _tallies(expected[label], found[label], free).items():
                if measure != "value" or label in valued:
                    board.add(label, measure, tally)
    return {
        **board.scores("by_label"),
        "unscored_labels": dict(sorted(unscored.items())),
        "records": pairing.counts(),
    }


def _spans(record: Record) -> list[Span]:
    return record.get("spans") or []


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
        extents.sort(key=lambda extent: extent[:2])
    return by_label


def _tallies(gold: list[_Extent], predicted: list[_Extent], free: set[int]) -> dict[str, Tally]:
    """Count one label in one text, in which the offsets `free` are covered by neutral spans."""
    exact, gold_left, predicted_left = _match(gold, predicted, lambda g, p: g[:2] == p[:2])
    partial, _, spurious = _match(gold_left, predicted_left, lambda g, p: g.start < p.end and p.start < g.end)
    matches = exact + partial
    counted = len(matches) + sum(free.isdisjoint(range(p.start, p.end)) for p in spurious)
    # Where the gold gives no value, a predicted one can be neither right nor wrong.
    values = [(g.value, p.value) for g, p in matches if g.value is not None]
    return {
        "strict": Tally(len(exact), counted, len(gold)),
        "overlap": Tally(len(matches), counted, len(gold)),
        "value": Tally(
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
        elif gold[g][:2] < predicted[p][:2]:
            missed.append(gold[g])
            g += 1
        else:
            spurious.append(predicted[p])
            p += 1
    return matches, missed + gold[g:], spurious + predicted[p:]
