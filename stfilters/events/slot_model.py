"""A template model: a CRF that labels tokens with slots, and the schema that it was trained for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.events import templates
from stfilters.events.incident import Incident
from stfilters.events.reading import Mention
from stfilters.events.reports import Claim, Report, Reporter
from stfilters.events.schema import FORMER_NAMES, Kinds, Schema, parse_schema
from stfilters.events.slot_features import Background, Method, Outline, Post, Summary, marks_of, outline_of, read_post
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_KINDS
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger

KIND = "template model"
VERSION = 2

_POSTS_AT_ONCE = 4096
_TAGGED = 0.5  # A mention counts as tagged with a slot from this probability on.

# Mentions, each with a probability for every column.
Scored = list[tuple[Mention, list[float]]]


@dataclass(frozen=True)
class TemplateModel:
    schema: Schema
    method: Method
    crf: Model
    learnt_as: dict[str, str] = field(default_factory=dict)  # the slots that the CRF knows by a former name

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.crf)

    @cached_property
    def columns(self) -> dict[str, int]:
        """Where each slot that the CRF has learnt stands in a row of probabilities. Column 0 is "no slot"."""
        slots = {former: slot for slot, former in self.learnt_as.items()}
        return {slots.get(label, label): column for column, label in enumerate(self._tagger.labels) if column}

    def score(self, posts: Sequence[tuple[Post, Summary]]) -> Iterator[Scored]:
        """For each post, its mentions with their marginals, averaged over their tokens (Diamonds footnote 10)."""
        # Posts that look alike to the CRF, as retweets and many short ones do, are decoded once.
        numbers: dict[tuple[tuple[str, ...], Outline], int] = {}
        looks = [
            numbers.setdefault((post.words, outline_of(post, summary, self.method, self.learnt_as)), len(numbers))
            for post, summary in posts
        ]
        marginals = self._tagger.marginals(
            [{"tokens": words} for words, _ in numbers], [marks_of(outline) for _, outline in numbers]
        )
        first_rows = [0, *accumulate(map(len, marginals))]
        mentions, starts, lengths = [], [], []
        for (post, _), look in zip(posts, looks, strict=True):
            found = post.mentions + self._tagged_text(post, marginals[look]) if post.pieces else post.mentions
            mentions.append(found)
            for mention in found:
                starts.append(first_rows[look] + mention.at)
                lengths.append(mention.end - mention.start)
        rows = iter(_means(np.concatenate(marginals), np.array(starts, int), np.array(lengths, int)))
        return (list(zip(found, rows, strict=False)) for found in mentions)

    def _tagged_text(self, post: Post, marginals: Array) -> list[Mention]:
        """Any run of tokens can be a name, so here the CRF has to find the mention too."""
        known = {(mention.start, mention.end) for mention in post.mentions if mention.kind == "text"}
        found, start = [], 0
        for column, run in groupby(marginals.round(4).argmax(axis=1).tolist()):
            end, slot = start + len(list(run)), self.schema.slots.get(self._tagger.labels[column])
            if slot and slot.type == "text" and (start, end) not in known:
                text = "".join(post.pieces[start:end]).strip().lstrip("#")
                found.append(Mention(start, end, "text", text, (slot.name,), at=start))
            start = end
        return found

    def fill(self, incident: Incident, records: Iterable[Record], reporter: Reporter, stated_only: bool) -> Record:
        """The incident's template, from its witnesses' records."""
        posts = [read_post(record, reporter, self.schema) for record in records]
        filled = self.fill_from(incident.id, posts, reporter.kinds, stated_only)
        described = templates.fill(incident, self.schema.name, self.schema)
        return described | {"slots": filled["slots"], "evidence": filled["evidence"]}

    def fill_from(self, event_id: str, posts: Sequence[Post], kinds: Kinds, stated_only: bool = False) -> Record:
        summary, incident = Background(posts).summary(), Incident(event_id, given=True)
        witnesses: dict[int, Post] = {}  # Of a post and its retweets, the first stands for all.
        for post in sorted(posts, key=lambda post: post.report[:2]):
            witnesses.setdefault(post.report.witness, post)
        in_order, judged = list(witnesses.values()), self._as_in_the_paper if self.method.plain else self._with_cues
        for start in range(0, len(in_order), _POSTS_AT_ONCE):
            part = in_order[start : start + _POSTS_AT_ONCE]
            worded = [(post, summary) for post in part if post.words]
            scores = self.score(worded) if worded else iter(())
            for post in part:
                incident.add(judged(post.report, next(scores) if post.words else [], summary), kinds)
        return templates.fill(incident, self.schema.name, self.schema, stated_only, self.method.plain)

    def _as_in_the_paper(self, report: Report, scored: Scored, summary: Summary) -> Report:
        """A mention votes for the slot that it is tagged with."""
        claims = [
            Claim(slot, self._value(mention, slot, report, summary), row[column])
            for mention, row in scored
            for slot in mention.slots
            if (column := self.columns.get(slot)) and row[column] == max(row)
        ]
        return report._replace(places=(), unplaced=(), claims=tuple(claims))

    def _with_cues(self, report: Report, scored: Scored, summary: Summary) -> Report:
        """The CRF adds to what the cues have found, unless they rule it out."""
        claims, places = list(report.claims), dict(report.places)
        for mention, row in scored:
            for name in mention.slots if mention.real else ():
                probability, slot = row[self.columns[name]] if name in self.columns else 0, self.schema.slots[name]
                is_main = self.schema.is_main(slot)
                if is_main and slot.type in PLACE_KINDS:
                    if mention.value in places:
                        places[mention.value] = max(places[mention.value], probability)
                elif probability < _TAGGED or name in mention.vetoed:
                    continue
                elif is_main:
                    claims.append(Claim(slot.type, mention.value, probability))
                elif slot.type in PLACE_KINDS:
                    claims.append(Claim(name, mention.value.name, probability))
                    if not slot.multiple:
                        places.pop(mention.value, None)
                elif mention.cue is None or slot.type in ("date", "time"):
                    claims.append(Claim(name, self._value(mention, name, report, summary), probability))
        return report._replace(places=tuple(places.items()), claims=tuple(claims))

    def _value(self, mention: Mention, slot: str, report: Report, summary: Summary) -> Any:
        """A clock time gives a date or an instant, as the slot needs."""
        if mention.kind != "time":
            return mention.value
        read = mention.value.date if self.schema.slots[slot].type == "date" else mention.value.resolve
        return read(summary.zone, report.written)

    def save(self, path: Path) -> None:
        crf, arrays = self.crf.pack()
        archive.write(
            path, KIND, VERSION, {"schema": self.schema.source, "method": asdict(self.method), "crf": crf}, arrays
        )

    @classmethod
    def load(cls, path: Path, schema: Schema | None = None) -> "TemplateModel":
        meta, arrays = archive.read(path, KIND, VERSION)
        try:
            own = parse_schema(meta["schema"])
        except ValueError as error:
            raise StfiltersError(f"{path}: in its schema, {error}, and train it again") from None
        renamed = FORMER_NAMES.get(own.name, {}).items()
        learnt_as = {slot: former for former, slot in renamed if slot in own.slots.keys() - meta["schema"]["slots"]}
        if schema and schema.slots.keys().isdisjoint(own.slots):
            raise StfiltersError(
                f"{path} was trained for {own.name}, which has no slot of {schema.name}; omit --schema"
            )
        return cls(schema or own, Method(**meta["method"]), Model.unpack(meta["crf"], arrays), learnt_as)


def _means(marginals: Array, starts: Array, lengths: Array) -> list[list[float]]:
    """The mean of each run of rows."""
    sums = marginals[starts]  # [mentions, labels]
    for ahead in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > ahead)
        sums[longer] += marginals[starts[longer] + ahead]
    # Rounded, because a matrix product's last bits depend on the size of the batch.
    rows: list[list[float]] = (sums / lengths[:, None]).round(4).tolist()
    return rows
