"""The features that the slot CRF has besides the words: what each mention is, and what its cues say."""

from stfilters.events.posts import Post


def marks_of(post: Post) -> list[tuple[int, str]]:
    """The spans of our own taggers stand in for the paper's named-entity features."""
    marks = []
    for mention in post.mentions:
        marks += [(at, mention.kind) for at in range(mention.start, mention.end)]
        if mention.cue:
            marks.append((mention.start, f"cue {mention.cue}"))
    return marks
