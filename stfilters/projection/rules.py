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

# Each of a span's tokens, with the confidence of its link to each target token.
_Partners = list[tuple[str, dict[int, float]]]
# The spans that have landed on each target token.
_Owners = defaultdict[int, list[Span]]


class _Landing(NamedTuple):
    span: Span  # in the source
    partners: _Partners
    tokens: range  # in the target
    confidence: float


def project(
    spans: Iterable[Span], source: Words, target: Words, links: Mapping[Link, float]
) -> tuple[list[Span], list[Span]]:
    """The spans in `target`, and the source spans that were dropped, each with its `reason`.

    `links` gives each link's confidence.
    """
    by_token: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (i, j), confidence in links.items():
        by_token[i][j] = confidence
    ends = [start + len(token) for start, token in zip(source.offsets, source.tokens, strict=True)]

    landings, dropped = [], []
    for given in spans:
        span = given | {"text": source.text[given["start"] : given["end"]]}
        touched = range(bisect_right(ends, span["start"]), bisect_left(source.offsets, span["end"]))
        if landing := _land(span, [(source.tokens[i], by_token[i]) for i in touched], target):
            landings.append(landing)
        else:
            dropped.append(span | {"reason": "unaligned"})

    kept = []
    owners: _Owners = defaultdict(list)
    for landing in sorted(landings, key=lambda one: (_rank(one.span), -one.confidence)):
        if settled := _settled(landing, owners, target):
            kept.append(_moved(settled, source, target))
            for j in settled.tokens:
                owners[j].append(settled.span)
        else:
            dropped.append(landing.span | {"reason": "collision"})
    return sorted(kept, key=span_order), sorted(dropped, key=span_order)


def _settled(landing: _Landing, owners: _Owners, target: Words) -> _Landing | None:
    """A span loses to a rival of a better rank. Between equals the paper chooses freely, so it keeps what is left."""
    rivals = _rivals(landing, owners)
    if not rivals:
        return landing
    if any(_rank(rival) < _rank(landing.span) for rival in rivals.values()):
        return None
    free = [(token, {j: own[j] for j in own.keys() - rivals.keys()}) for token, own in landing.partners]
    rest = _land(landing.span, free, target)
    return rest if rest and not _rivals(rest, owners) else None


def _rivals(landing: _Landing, owners: _Owners) -> dict[int, Span]:
    """Who holds these tokens already. Spans that overlap in the source may do so in the target too."""
    return {j: other for j in landing.tokens for other in owners[j] if not _overlap(landing.span, other)}


def _rank(span: Span) -> int:
    return 0 if span["label"] in _PREFERRED else 1


def _linked(span: Span, partners: _Partners, target: Words) -> set[int]:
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


def _land(span: Span, partners: _Partners, target: Words) -> _Landing | None:
    linked = _linked(span, partners, target)
    if not linked:
        return None
    bridges = span["label"] != "TIMEX" or len(partners) >= SHORTEST_BRIDGED_TIMEX
    tokens = max(_blocks(sorted(linked), LONGEST_BREAK if bridges else 0), key=len)
    strengths = [max((sure for j, sure in own.items() if j in tokens), default=0) for _, own in partners]
    inside = len(linked.intersection(tokens))
    # Lower for weak or missing links, for bridged tokens, and for linked tokens that were left out.
    return _Landing(span, partners, tokens, sum(strengths) / len(strengths) * inside / len(linked.union(tokens)))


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
