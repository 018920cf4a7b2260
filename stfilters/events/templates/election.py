"""From the CRF's probabilities and the cues to votes for each slot of one event."""

from collections import defaultdict
from typing import Any

from stfilters.events import moments
from stfilters.events.posts import ANOTHER_EVENT, Mention, Post
from stfilters.events.templates.background import Summary
from stfilters.events.templates.model import Scored, TemplateModel
from stfilters.events.templates.votes import Ballot, Candidate
from stfilters.scoring.similarity import DAY
from stfilters.temporal.zones import EASTMOST

# A mention counts as tagged with a slot from this probability on. An event is nearly sure to have a place and a time
# of its own, so those need less.
_TAGGED = 0.5
_TAGGED_AS_OWN = 0.1
_OWN_TYPES = ("country", "region", "city", "date", "time")
# What a cue pattern alone is worth. It is all there is for slots that the knowledge base had no values for.
_CUED = 0.6
_CUED_AS_OWN = 0.5
_AFTER_FIRST_POST = DAY / 4


class Election:
    """The ballots of one event. A time's candidates are instants; a place's are `Site`s."""

    def __init__(self, model: TemplateModel, summary: Summary) -> None:
        self.ballots: dict[str, Ballot] = defaultdict(Ballot)
        # For each boolean slot, the posts that deny it or only warn of it.
        self.doubts: dict[str, Candidate] = defaultdict(lambda: Candidate(False))
        self.summary = summary
        self._model = model
        self._slots = model.schema.slots
        self._own = {name for name, slot in self._slots.items() if slot.type in _OWN_TYPES and not slot.multiple}

    def add(self, post: Post, scored: Scored) -> None:
        vote = self._as_in_the_paper if self._model.method.plain else self._with_cues
        for mention, row in scored:
            vote(post, mention, row)

    def _as_in_the_paper(self, post: Post, mention: Mention, row: list[float]) -> None:
        """A mention votes for the slot that it is tagged with."""
        for slot in mention.slots:
            column = self._model.columns.get(slot)
            if column and row[column] == max(row) and (value := self._value(post, mention, slot)) is not None:
                self.ballots[slot][value].add(row[column], post)

    def _with_cues(self, post: Post, mention: Mention, row: list[float]) -> None:
        """A mention votes for each slot that the CRF and the cues together make likely enough."""
        kind, slots, cue, vetoed = mention.kind, mention.slots, mention.cue, mention.vetoed
        if ANOTHER_EVENT in vetoed and not self.summary.long_past:
            return
        if kind == "boolean" and slots[0] in vetoed:
            self.doubts[slots[0]].add(1, post)
        columns = self._model.columns
        # The date of the event's time is the event's date.
        inherited = row[columns[slots[0]]] if kind == "time" and slots and slots[0] in columns else 0.0
        for slot in slots:
            own = slot in self._own
            # "Pernik" may be the event's town and its region, but no cue for one number serves another.
            if slot in vetoed or not (cue is None or cue == slot or (own and cue in self._own)):
                continue
            probability = row[columns[slot]] if slot in columns else 0.0
            if slot != slots[0]:
                probability += inherited
            if slot == cue:
                probability += (1 - probability) * (_CUED_AS_OWN if own else _CUED)
            if probability >= (_TAGGED_AS_OWN if own else _TAGGED):
                value = self._value(post, mention, slot)
                if value is not None and not (kind in ("date", "time") and self._is_ahead(value, post)):
                    self.ballots[slot][value].add(probability, post)

    def _value(self, post: Post, mention: Mention, slot: str) -> Any:
        if mention.kind != "time":
            return mention.value
        if self._slots[slot].type == "date":
            return mention.value.date(self.summary.zone, post.time)
        return mention.value.resolve(self.summary.zone, post.time)

    def _is_ahead(self, value: float | str, post: Post) -> bool:
        """Whether an instant or a local date comes after the post that states it, or well after the first post."""
        if post.time is None or (first := self.summary.first_post) is None:
            return False
        earliest = moments.seconds(value) - EASTMOST.total_seconds() if isinstance(value, str) else value - moments.SKEW
        return earliest > min(moments.latest(post.time), moments.latest(first.time) + _AFTER_FIRST_POST)
