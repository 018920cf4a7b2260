"""The features that the slot CRF has besides its words."""

from dataclasses import dataclass

from stfilters.events.posts import Post
from stfilters.events.templates.background import POOLED_KINDS, Summary

# The paper's threshold for approximate matching.
SIMILARITY = 0.95


@dataclass(frozen=True)
class Method:
    """How a model was trained, and so how it has to be applied."""

    similarity: float | None = SIMILARITY  # None is strict matching (section 2.4); else approximate (section 5)
    aggregate: bool = True  # whether features are shared over an event's posts (section 6)
    plain: bool = False  # only what the paper has: no cue patterns, no rising tolls, no derived values


def marks_of(post: Post, summary: Summary, method: Method) -> list[tuple[int, str]]:
    """What each mention is, which stands in for the paper's entity features, and what it shares with the others."""
    marks = []
    for mention in post.mentions:
        start, end, kind, _, _, cue, _, at = mention
        marks.append((at, kind))
        if end - start > 1:
            marks += [(inner, f"=in {kind}") for inner in range(at + 1, at + end - start)]
        if cue and not method.plain:
            marks.append((at, f"=cue {cue}"))
        if method.aggregate and kind in POOLED_KINDS:
            marks += [(at, feature) for feature in summary.shared_features(mention)]
    return marks
