"""Distant supervision: label the mentions that agree with the knowledge base (Diamonds sections 2.4 and 5)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from stfilters.events import moments
from stfilters.events.knowledge_base import Facts
from stfilters.events.reading import Mention
from stfilters.events.schema import Schema, Slot
from stfilters.events.sites import Site
from stfilters.events.slot_features import Method, Post, Summary
from stfilters.scoring.similarity import canonical, equivalent, event_locator, similarity

# A post's labelled tokens: start, end and slot.
Labels = list[tuple[int, int, str]]

_LONGEST_NAME = 8  # tokens
# An identical value comes before one that is merely near enough, which also has a similarity of 1.
_IDENTICAL = 2.0


class Match(NamedTuple):
    start: int
    end: int
    slots: list[str]  # those that these tokens match equally well


class Matcher:
    """Matches posts against the facts of one event."""

    def __init__(self, facts: Facts, summary: Summary, schema: Schema, method: Method) -> None:
        self._facts = facts
        self._summary = summary
        self._slots = schema.slots
        self._method = method
        self._locate = event_locator(facts, schema.slot_types)

    def matches(self, post: Post) -> list[Match]:
        found = [Match(mention.start, mention.end, self._best_slots(post, mention)) for mention in post.mentions]
        return [match for match in [*found, *self._names(post)] if match.slots]

    def _best_slots(self, post: Post, mention: Mention) -> list[str]:
        """Section 5: the most similar, if any is similar enough."""
        slots = mention.slots
        if not self._method.plain:
            # Most true mentions are not in the knowledge base (section 3), and a cue finds many of those.
            if mention.cue and mention.kind in ("number", "duration", "boolean", "text"):
                unconfirmed = mention.kind == "boolean" and mention.cue not in self._facts
                return [] if unconfirmed else [mention.cue]
            slots = tuple(slot for slot in slots if slot not in mention.vetoed)
        scores = {
            name: max(self._score(self._slots[name], post, mention.value, fact) for fact in self._facts[name])
            for name in slots
            if name in self._facts
        }
        if mention.kind == "time":
            # It is the time of day that such a mention is about, and its date counts only if that is all there is.
            scores = {name: score for name, score in scores.items() if self._slots[name].type == "time"} or scores
        best = max(scores.values(), default=0.0)
        least = _IDENTICAL if self._method.similarity is None else self._method.similarity
        return [name for name, score in scores.items() if score == best >= least and best > 0]

    def _score(self, slot: Slot, post: Post, value: Any, fact: Any) -> float:
        if isinstance(value, Site):
            value = value.name
        elif isinstance(value, moments.Clock):
            if slot.type == "date":
                value = value.date(self._summary.zone, post.report.written)
            elif (instant := value.resolve(self._summary.zone, post.report.written)) is None:
                return 0.0
            else:
                # "08:24" is 08:24:26 too, so a whole minute takes the fact's seconds.
                seconds = 0 if instant % 60 else float(canonical(slot.slot_type, fact)) % 60
                value = moments.time_of(instant + seconds)
        if equivalent(slot.slot_type, value, fact, self._locate):
            return _IDENTICAL
        return 0.0 if self._method.similarity is None else similarity(slot.slot_type, value, fact, self._locate)

    def _names(self, post: Post) -> Iterator[Match]:
        """The runs of tokens that spell a text slot's value."""
        slots = [self._slots[name] for name in self._facts if self._slots[name].type == "text"] if post.pieces else []
        for slot in slots:
            wanted = {canonical(slot.slot_type, fact) for fact in self._facts[slot.name]}
            letters = [str(canonical(slot.slot_type, piece)) for piece in post.pieces]
            for start in range(len(letters)):
                for end in range(start + 1, min(start + _LONGEST_NAME, len(letters)) + 1):
                    if letters[start] and letters[end - 1] and "".join(letters[start:end]) in wanted:
                        yield Match(start, end, [slot.name])


def frequencies(matched: Iterable[list[Match]]) -> Counter[str]:
    return Counter(slot for matches in matched for match in matches for slot in match.slots)


def settle(matches: list[Match], frequency: Counter[str]) -> Labels:
    """A tie goes to the slot that is commonest in training (footnote 8), and an overlap to the first and longest."""
    labels: Labels = []
    for start, end, slots in sorted(matches, key=lambda match: (match.start, -match.end)):
        if not labels or start >= labels[-1][1]:
            labels.append((start, end, max(slots, key=frequency.__getitem__)))
    return labels
