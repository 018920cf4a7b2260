"""Projection: from word links to spans in the translation.

The rules are those of PHEME sections 4.3.1 and 4.4.2, after Spreyer and Frank 2008.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from stfilters.projection.pharaoh import WeightedLink
from stfilters.projection.sentences import TokenizedText
from stfilters.projection.spelling import part_like
from stfilters.records import Span, span_order
from stfilters.text.tokens import tokens_under

# In tokens, both from the paper.
_LONGEST_BREAK = 2
_SHORTEST_BRIDGED_TIMEX = 3
# These are less often ambiguous than spatial entities and events, and so win a collision.
_PREFERRED = ("LOCATION", "TIMEX")
_SMALL_WORD = 3  # letters, by judgement: the "of" in a name, whose links are not followed
# Punctuation is these signs, and Unicode's brackets and quotation marks. Those of "Mittel-" and "5%" belong to a word.
_MARKS = '#.,;:!?…"'
_ENCLOSING = ("Ps", "Pe", "Pi", "Pf")
# A name with no link is looked for where this many tokens on either side of it are linked (by judgement).
_NEIGHBOURS = 2
# The confidence of a span that only its spelling placed, and the most for one that had to take a whole hashtag.
# Set by judgement: they only rank spans.
_BY_SPELLING, _TOO_WIDE = 0.5, 0.2

# Each of a span's tokens, with the confidence of its link to each target token.
_TokenLinks = list[tuple[str, dict[int, float]]]


class _Projection(NamedTuple):
    """Where a span falls in the translation. With no `tokens`, it falls nowhere."""

    span: Span  # in the source
    token_links: _TokenLinks
    tokens: range  # in the target
    confidence: float
    part: tuple[int, int] | None = None  # offsets in its one token, if it takes less than all of it


# What has been projected onto each target token.
_Owners = defaultdict[int, list[_Projection]]


def project(
    spans: Iterable[Span], source: TokenizedText, target: TokenizedText, links: Iterable[WeightedLink]
) -> tuple[list[Span], list[Span]]:
    """The spans in `target`, and the source spans that were dropped, each with its `reason`."""
    by_token: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for i, j, confidence in links:
        by_token[i][j] = confidence

    projections = []
    reached: list[Collection[int]] = []
    for given in spans:
        span = given | {"text": source.text[given["start"] : given["end"]]}
        touched = range(*tokens_under(source.tokens, source.offsets, span))
        projection = _project_span(span, [(source.tokens[i], by_token[i]) for i in touched], target)
        projections.append(_within_hashtag(projection, target) if _is_inside_a_word(span, source) else projection)
        around = range(touched.start - _NEIGHBOURS, touched.stop + _NEIGHBOURS)
        reached.append(projection.tokens or {j for i in around for j in by_token[i]})

    kept, dropped = [], []
    owners: _Owners = defaultdict(list)
    for projection in sorted(
        _share_tokens(projections, reached, target), key=lambda one: (_rank(one), -one.confidence)
    ):
        if projection.tokens and (settled := _settled(projection, owners, target)):
            kept.append(_moved(settled, target))
            for j in settled.tokens:
                owners[j].append(settled)
        else:
            dropped.append(projection.span | {"reason": "collision" if projection.tokens else "unaligned"})
    return sorted(kept, key=span_order), sorted(dropped, key=span_order)


def _project_span(span: Span, token_links: _TokenLinks, target: TokenizedText, may_bridge: bool = True) -> _Projection:
    """The span on the longest block of the tokens that it is linked to."""
    linked = _linked(span, token_links, target)
    if not linked:
        return _Projection(span, token_links, range(0), 0)
    bridges = may_bridge and (span["label"] != "TIMEX" or len(token_links) >= _SHORTEST_BRIDGED_TIMEX)
    tokens = max(_blocks(sorted(linked), _LONGEST_BREAK if bridges else 0), key=len)
    strengths = [max((sure for j, sure in own.items() if j in tokens), default=0) for _, own in token_links]
    inside = len(linked.intersection(tokens))
    # Lower for weak or missing links, for bridged tokens, and for linked tokens that were left out.
    return _Projection(span, token_links, tokens, sum(strengths) / len(strengths) * inside / len(linked.union(tokens)))


def _linked(span: Span, token_links: _TokenLinks, target: TokenizedText) -> set[int]:
    """The target tokens that the span is linked to, less two kinds of link that may not set its edges.

    One is a word's link to punctuation. The other is that of a small word in a name: in "des Verkehrsministeriums",
    "des" is linked to the "of" in "Ministry of Transport".
    """
    capitals = [token[0].isupper() for token, _ in token_links]
    is_name = bool(capitals) and capitals[0] and capitals[-1]
    firm = [
        j
        for token, own in token_links
        for j in own
        if not _is_stray(target.tokens[j], span) and not (is_name and len(token) <= _SMALL_WORD and token.islower())
    ]
    first, last = min(firm, default=0), max(firm, default=-1)
    return {j for _, own in token_links for j in own if first <= j <= last}


def _is_stray(token: str, span: Span) -> bool:
    """Whether this is punctuation that the source span does not have."""
    if token.isalnum() or token in span["text"]:
        return False
    return all(sign in _MARKS or unicodedata.category(sign) in _ENCLOSING for sign in token)


def _blocks(tokens: list[int], longest_break: int) -> list[range]:
    """The sorted tokens as runs, each of which may skip `longest_break` tokens at a time."""
    blocks = [range(tokens[0], tokens[0] + 1)]
    for token in tokens[1:]:
        start = blocks.pop().start if token - blocks[-1].stop <= longest_break else token
        blocks.append(range(start, token + 1))
    return blocks


def _is_inside_a_word(span: Span, source: TokenizedText) -> bool:
    beside = source.text[max(span["start"] - 1, 0) : span["start"]] + source.text[span["end"] : span["end"] + 1]
    return any(map(str.isalpha, beside))


def _within_hashtag(projection: _Projection, target: TokenizedText) -> _Projection:
    """The place in "#PrayForNepal" takes only its own part of a hashtag in the translation."""
    if len(projection.tokens) != 1 or not (token := target.tokens[projection.tokens[0]]).lstrip("(").startswith("#"):
        return projection
    part = part_like(projection.span["text"], token)
    return (
        projection._replace(part=part)
        if part
        else projection._replace(confidence=min(projection.confidence, _TOO_WIDE))
    )


def _share_tokens(
    projections: list[_Projection], reached: list[Collection[int]], target: TokenizedText
) -> list[_Projection]:
    """Divide a token such as "London-Paris" among the spans that its parts are spelled like, if there are several.

    `reached` holds each span's tokens or, if it has none, its neighbours': the token may have a link to only one name.
    """
    parts_by_token: defaultdict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
    for number, (projection, tokens) in enumerate(zip(projections, reached, strict=True)):
        if len(projection.tokens) > 1:
            continue
        for j in tokens:
            if not target.tokens[j].isalpha() and (part := part_like(projection.span["text"], target.tokens[j])):
                parts_by_token[j][number] = part
    shared = list(projections)
    for j, parts in parts_by_token.items():
        if len(set(parts.values())) > 1:
            for number, part in parts.items():
                confidence = projections[number].confidence or _BY_SPELLING
                shared[number] = projections[number]._replace(tokens=range(j, j + 1), part=part, confidence=confidence)
    return shared


def _rank(projection: _Projection) -> int:
    return 0 if projection.span["label"] in _PREFERRED else 1


def _settled(projection: _Projection, owners: _Owners, target: TokenizedText) -> _Projection | None:
    """A span loses to a rival of a better rank that holds one of its own tokens. Otherwise it keeps what is left."""
    rivals = _rivals(projection, owners)
    if not rivals:
        return projection
    if any(_rank(rivals[j]) < _rank(projection) for _, own in projection.token_links for j in own if j in rivals):
        return None
    free = [(token, {j: own[j] for j in own.keys() - rivals.keys()}) for token, own in projection.token_links]
    rests = (_project_span(projection.span, free, target, may_bridge) for may_bridge in (True, False))
    return next((rest for rest in rests if rest.tokens and not _rivals(rest, owners)), None)


def _rivals(projection: _Projection, owners: _Owners) -> dict[int, _Projection]:
    return {j: other for j in projection.tokens for other in owners[j] if _collide(projection, other)}


def _collide(a: _Projection, b: _Projection) -> bool:
    """Two spans on one token do, unless they overlap in the source too, or take different parts of it."""
    nested = a.span["start"] < b.span["end"] and b.span["start"] < a.span["end"]
    apart = a.part and b.part and (a.part[1] <= b.part[0] or b.part[1] <= a.part[0])
    return not (nested or apart)


def _moved(projection: _Projection, target: TokenizedText) -> Span:
    """The span with its place in the translation, and all its attributes."""
    span = projection.span
    origin, end = target.extent(projection.tokens)
    first, last = projection.part or _without_signs(target.text[origin:end], span, target.lang)
    start, end = origin + first, origin + last
    confidence = projection.confidence * (span["confidence"] if isinstance(span.get("confidence"), float) else 1)
    return span | {"start": start, "end": end, "text": target.text[start:end], "confidence": round(confidence, 2)}


def _without_signs(text: str, span: Span, lang: str) -> tuple[int, int]:
    """Tokens that were split at spaces hold the punctuation beside them, and a hashtag holds its sign."""
    if text.isalpha():
        return 0, len(text)
    words = TokenizedText.of(text, lang)
    inner = [at for at, token in enumerate(words.tokens) if not _is_stray(token, span)]
    start, end = words.extent(range(inner[0], inner[-1] + 1)) if inner else (0, len(text))
    gained_a_hash = text[start] == "#" and not span["text"].startswith("#") and end - start > 1
    return start + gained_a_hash, end
