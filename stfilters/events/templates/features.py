"""The features that the slot CRF has besides its words."""

from dataclasses import dataclass
from itertools import repeat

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


# For each mention: where it is `at`, its length in tokens, its kind, and the other features of its first token.
Outline = tuple[tuple[int, int, str, tuple[str, ...]], ...]


def outline_of(post: Post, summary: Summary, method: Method) -> Outline:
    """All that the CRF is told of a post's mentions. Their kinds stand in for the paper's entity features."""
    outline = []
    for mention in post.mentions:
        features = summary.shared_features(mention) if method.aggregate and mention.kind in POOLED_KINDS else ()
        if mention.cue and not method.plain:
            features = (f"=cue {mention.cue}", *features)
        outline.append((mention.at, mention.end - mention.start, mention.kind, features))
    return tuple(outline)


def marks_of(outline: Outline) -> list[tuple[int, str]]:
    """The outline as the tagger takes it: pairs of a word's position and a feature."""
    marks = []
    for at, length, kind, features in outline:
        marks.append((at, kind))
        if length > 1:
            marks += zip(range(at + 1, at + length), repeat(f"=in {kind}"))
        if features:
            marks += zip(repeat(at), features)
    return marks
