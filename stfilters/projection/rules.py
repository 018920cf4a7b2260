"""From word links to spans in the translation (PHEME sections 4.3.1 and 4.4.2, after Spreyer and Frank 2008)."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from stfilters.projection.pharaoh import WeightedLink
from stfilters.projection.sentences import Words
from stfilters.projection.word_parts import part_like
from stfilters.records import Span, span_order
from stfilters.text.tokens import tokens_under

LONGEST_BREAK = 2
SHORTEST_BRIDGED_TIMEX = 3
# These are less often ambiguous than spatial entities and events, and so win a collision.
_PREFERRED = ("LOCATION", "TIMEX")
_SMALL_WORD = 3
# Punctuation is these signs, and Unicode's brackets and quotation marks. Those of "Mittel-" and "5%" belong to a word.
_MARKS = '#.,;:!?…"'
_ENCLOSING = ("Ps", "Pe", "Pi", "Pf")
# A name with no link is looked for where this many tokens on either side of it are linked.
_NEIGHBOURS = 2
# The confidence of a span that only its spelling placed, and the most for one that had to take a whole hashtag.
_BY_SPELLING, _TOO_WIDE = 0.5, 0.2

# Each of a span's tokens, with the confidence of its link to each target token.
_Partners = list[tuple[str, dict[int, float]]]


class _Landing(NamedTuple):
    """Where a span falls in the translation. With no `tokens`, it falls nowhere."""

    span: Span  # in the source
    partners: _Partners
    tokens: range  # in the target
    confidence: float
    part: tuple[int, int] | None = None  # offsets in its one token, if it takes less than all of it


# What has landed on each target token.
_Owners = defaultdict[int, list[_Landing]]


def project(
    spans: Iterable[Span], source: Words, target: Words, links: Iterable[WeightedLink]
) -> tuple[list[Span], list[Span]]:
    """The spans in `target`, and the source spans that were dropped, each with its `reason`."""
    by_token: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for i, j, confidence in links:
        by_token[i][j] = confidence

    landings = []
    reached: list[Collection[int]] = []
    for given in spans:
        span = given | {"text": source.text[given["start"] : given["end"]]}
        touched = range(*tokens_under(source.tokens, source.offsets, span))
        landing = _land(span, [(source.tokens[i], by_token[i]) for i in touched], target)
        landings.append(_within_hashtag(landing, target) if _is_inside_a_word(span, source) else landing)
        around = range(touched.start - _NEIGHBOURS, touched.stop + _NEIGHBOURS)
        reached.append(landing.tokens or {j for i in around for j in by_token[i]})

    kept, dropped = [], []
    owners: _Owners = defaultdict(list)
    for landing in sorted(_share_tokens(landings, reached, target), key=lambda one: (_rank(one), -one.confidence)):
        if landing.tokens and (settled := _settled(landing, owners, target)):
            kept.append(_moved(settled, target))
            for j in settled.tokens:
                owners[j].append(settled)
        else:
            dropped.append(landing.span | {"reason": "collision" if landing.tokens else "unaligned"})
    return sorted(kept, key=span_order), sorted(dropped, key=span_order)


def _land(span: Span, partners: _Partners, target: Words, may_bridge: bool = True) -> _Landing:
    """The span on the longest block of the tokens that it is linked to."""
    linked = _linked(span, partners, target)
    if not linked:
        return _Landing(span, partners, range(0), 0)
    bridges = may_bridge and (span["label"] != "TIMEX" or len(partners) >= SHORTEST_BRIDGED_TIMEX)
    tokens = max(_blocks(sorted(linked), LONGEST_BREAK if bridges else 0), key=len)
    strengths = [max((sure for j, sure in own.items() if j in tokens), default=0) for _, own in partners]
    inside = len(linked.intersection(tokens))
    # Lower for weak or missing links, for bridged tokens, and for linked tokens that were left out.
    return _Landing(span, partners, tokens, sum(strengths) / len(strengths) * inside / len(linked.union(tokens)))


def _linked(span: Span, partners: _Partners, target: Words) -> set[int]:
    """The target tokens that the span is linked to, less two kinds of link that may not set its edges.

    One is a word's link to punctuation. The other is that of a small word in a name: in "des Verkehrsministeriums",
    "des" is linked to the "of" in "Ministry of Transport".
    """
    capitals = [token[0].isupper() for token, _ in partners]
    is_name = bool(capitals) and capitals[0] and capitals[-1]
    firm = [
        j
        for token, own in partners
        for j in own
        if not _is_stray(target.tokens[j], span) and not (is_name and len(token) <= _SMALL_WORD and token.islower())
    ]
    first, last = min(firm, default=0), max(firm, default=-1)
    return {j for _, own in partners for j in own if first <= j <= last}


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


def _is_inside_a_word(span: Span, source: Words) -> bool:
    beside = source.text[max(span["start"] - 1, 0) : span["start"]] + source.text[span["end"] : span["end"] + 1]
    return any(map(str.isalpha, beside))


def _within_hashtag(landing: _Landing, target: Words) -> _Landing:
    """The place in "#PrayForNepal" takes only its own part of a hashtag in the translation."""
    if len(landing.tokens) != 1 or not (token := target.tokens[landing.tokens[0]]).lstrip("(").startswith("#"):
        return landing
    part = part_like(landing.span["text"], token)
    return landing._replace(part=part) if part else landing._replace(confidence=min(landing.confidence, _TOO_WIDE))


def _share_tokens(landings: list[_Landing], reached: list[Collection[int]], target: Words) -> list[_Landing]:
    """Divide a token such as "London-Paris" among the spans that its parts are spelled like, if there are several.

    `reached` holds each span's tokens or, if it has none, its neighbours': the token may have a link to only one name.
    """
    claims: defaultdict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
    for number, (landing, tokens) in enumerate(zip(landings, reached, strict=True)):
        if len(landing.tokens) > 1:
            continue
        for j in tokens:
            if not target.tokens[j].isalpha() and (part := part_like(landing.span["text"], target.tokens[j])):
                claims[j][number] = part
    shared = list(landings)
    for j, parts in claims.items():
        if len(set(parts.values())) > 1:
            for number, part in parts.items():
                confidence = landings[number].confidence or _BY_SPELLING
                shared[number] = landings[number]._replace(tokens=range(j, j + 1), part=part, confidence=confidence)
    return shared


def _rank(landing: _Landing) -> int:
    return 0 if landing.span["label"] in _PREFERRED else 1


def _settled(landing: _Landing, owners: _Owners, target: Words) -> _Landing | None:
    """A span loses to a rival of a better rank that holds one of its own tokens. Otherwise it keeps what is left."""
    rivals = _rivals(landing, owners)
    if not rivals:
        return landing
    if any(_rank(rivals[j]) < _rank(landing) for _, own in landing.partners for j in own if j in rivals):
        return None
    free = [(token, {j: own[j] for j in own.keys() - rivals.keys()}) for token, own in landing.partners]
    rests = (_land(landing.span, free, target, may_bridge) for may_bridge in (True, False))
    return next((rest for rest in rests if rest.tokens and not _rivals(rest, owners)), None)


def _rivals(landing: _Landing, owners: _Owners) -> dict[int, _Landing]:
    return {j: other for j in landing.tokens for other in owners[j] if _collide(landing, other)}


def _collide(a: _Landing, b: _Landing) -> bool:
    """Two spans on one token do, unless they overlap in the source too, or take different parts of it."""
    nested = a.span["start"] < b.span["end"] and b.span["start"] < a.span["end"]
    apart = a.part and b.part and (a.part[1] <= b.part[0] or b.part[1] <= a.part[0])
    return not (nested or apart)


def _moved(landing: _Landing, target: Words) -> Span:
    """The span with its place in the translation, and all its attributes."""
    span = landing.span
    origin, end = target.extent(landing.tokens)
    first, last = landing.part or _without_signs(target.text[origin:end], span, target.lang)
    start, end = origin + first, origin + last
    confidence = landing.confidence * (span["confidence"] if isinstance(span.get("confidence"), float) else 1)
    return span | {"start": start, "end": end, "text": target.text[start:end], "confidence": round(confidence, 2)}


def _without_signs(text: str, span: Span, lang: str) -> tuple[int, int]:
    """Tokens that were split at spaces hold the punctuation beside them, and a hashtag holds its sign."""
    if text.isalpha():
        return 0, len(text)
    words = Words.of(text, lang)
    inner = [at for at, token in enumerate(words.tokens) if not _is_stray(token, span)]
    start, end = words.extent(range(inner[0], inner[-1] + 1)) if inner else (0, len(text))
    gained_a_hash = text[start] == "#" and not span["text"].startswith("#") and end - start > 1
    return start + gained_a_hash, end
