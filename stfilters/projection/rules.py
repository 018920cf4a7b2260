"""From word links to spans in the translation (PHEME sections 4.3.1 and 4.4.2, after Spreyer and Frank 2008)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stfilters.projection.pharaoh import Link
from stfilters.projection.sentences import Words
from stfilters.records import Span, span_order

LONGEST_BREAK = 2
SHORTEST_BRIDGED_TIMEX = 3
# These are less often ambiguous than spatial entities and events, and so win a collision.
_PREFERRED = ("LOCATION", "TIMEX")
_SMALL_WORD = 3
_EDGES = ' #.,;:!?…()[]"„“”«»'


class _Landing(NamedTuple):
    span: Span  # in the source
    tokens: range  # in the target
    confidence: float


def project(
    spans: Iterable[Span], source: Words, target: Words, links: Mapping[Link, float]
) -> tuple[list[Span], list[Span]]:
    """The spans in `target`, and the source spans that were dropped, each with its `reason`.

    `links` gives each link's confidence.
    """
    partners: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (i, j), confidence in links.items():
        partners[i][j] = confidence
    ends = [start + len(token) for start, token in zip(source.offsets, source.tokens, strict=True)]

    landings, dropped = [], []
    for given in spans:
        span = given | {"text": source.text[given["start"] : given["end"]]}
        touched = range(bisect_right(ends, span["start"]), bisect_left(source.offsets, span["end"]))
        if landing := _land(span, [(source.tokens[i], partners[i]) for i in touched], target):
            landings.append(landing)
        else:
            dropped.append(span | {"reason": "unaligned"})

    kept = []
    owners: defaultdict[int, list[Span]] = defaultdict(list)
    for landing in sorted(landings, key=lambda one: (one.span["label"] not in _PREFERRED, -one.confidence)):
        span = landing.span
        # Spans that overlap in the source may do so in the target too.
        if all(_overlap(span, other) for token in landing.tokens for other in owners[token]):
            kept.append(_moved(landing, source, target))
            for token in landing.tokens:
                owners[token].append(span)
        else:
            dropped.append(span | {"reason": "collision"})
    return sorted(kept, key=span_order), sorted(dropped, key=span_order)


def _linked(span: Span, partners: list[tuple[str, dict[int, float]]], target: Words) -> set[int]:
    """The target tokens that the span is linked to, less two kinds of link that may not set its edges.

    One is a word's link to punctuation. The other is that of a small word in a name: in "des Verkehrsministeriums",
    "des" is linked to the "of" in "Ministry of Transport".
    """
    is_name = bool(partners) and partners[0][0][0].isupper() and partners[-1][0][0].isupper()
    firm = [
        j
        for token, own in partners
        for j in own
        if (target.tokens[j].strip(_EDGES) or target.tokens[j] in span["text"])
        and not (is_name and len(token) <= _SMALL_WORD and token.islower())
    ]
    first, last = min(firm, default=0), max(firm, default=-1)
    return {j for _, own in partners for j in own if first <= j <= last}


def _land(span: Span, partners: list[tuple[str, dict[int, float]]], target: Words) -> _Landing | None:
    """`partners` holds each of the span's tokens, with the confidence of its link to each target token."""
    linked = _linked(span, partners, target)
    if not linked:
        return None
    bridges = span["label"] != "TIMEX" or len(partners) >= SHORTEST_BRIDGED_TIMEX
    tokens = max(_blocks(sorted(linked), LONGEST_BREAK if bridges else 0), key=len)
    strengths = [max((sure for j, sure in own.items() if j in tokens), default=0) for _, own in partners]
    inside = len(linked.intersection(tokens))
    # Lower for weak or missing links, for bridged tokens, and for linked tokens that were left out.
    return _Landing(span, tokens, sum(strengths) / len(strengths) * inside / len(linked.union(tokens)))


def _blocks(tokens: list[int], longest_break: int) -> list[range]:
    blocks = [range(tokens[0], tokens[0] + 1)]
    for token in tokens[1:]:
        start = blocks.pop().start if token - blocks[-1].stop <= longest_break else token
        blocks.append(range(start, token + 1))
    return blocks


def _overlap(a: Span, b: Span) -> bool:
    return bool(a["start"] < b["end"] and b["start"] < a["end"])


def _moved(landing: _Landing, source: Words, target: Words) -> Span:
    span = landing.span
    start, end = target.extent(landing.tokens)
    words = target.text[start:end]
    beside = source.text[max(span["start"] - 1, 0) : span["start"]] + source.text[span["end"] : span["end"] + 1]
    if any(map(str.isalnum, beside)) and span["text"] in words:
        # The place in "#PrayForNepal".
        inner = span["text"]
    else:
        # Tokens split at spaces hold the punctuation beside them, and a hashtag holds its sign.
        inner = words.strip("".join(sign for sign in _EDGES if sign not in span["text"])) or words
    start += words.index(inner)
    confidence = landing.confidence * (span["confidence"] if isinstance(span.get("confidence"), float) else 1)
    return span | {"start": start, "end": start + len(inner), "text": inner, "confidence": round(confidence, 2)}
