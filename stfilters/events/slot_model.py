"""A template model: a CRF that labels tokens with slots, and the schema that it was trained for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.events import templates
from stfilters.events.incident import Incident
from stfilters.events.reading import Mention
from stfilters.events.reports import Claim, Report, Reporter
from stfilters.events.schema import Kinds, Schema, parse_schema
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

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.crf)

    @cached_property
    def columns(self) -> dict[str, int]:
        """Where each slot that the CRF has learnt stands in a row of probabilities. Column 0 is "no slot"."""
        return {label: column for column, label in enumerate(self._tagger.labels) if column}

    def score(self, posts: Sequence[tuple[Post, Summary]]) -> Iterator[Scored]:
        """For each post, its mentions with their marginals, averaged over their tokens (Diamonds footnote 10)."""
        # Posts that look alike to the CRF, as retweets and many short ones do, are decoded once.
        numbers: dict[tuple[tuple[str, ...], Outline], int] = {}
        looks = [
            numbers.setdefault((post.words, outline_of(post, summary, self.method)), len(numbers))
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
        witnesses = sorted(posts, key=lambda post: post.report[:2], reverse=True)
        witnesses = list({post.report.witness: post for post in witnesses}.values())[::-1]
        for start in range(0, len(witnesses), _POSTS_AT_ONCE):
            part = witnesses[start : start + _POSTS_AT_ONCE]
            scores = (
                self.score([(post, summary) for post in part if post.words]) if any(p.words for p in part) else iter(())
            )
            for post in part:
                report = self._as_in_the_paper if self.method.plain else self._with_cues
                incident.add(report(post.report, next(scores) if post.words else [], summary), kinds)
        return templates.fill(incident, self.schema.name, self.schema, stated_only, self.method.plain)

    def _as_in_the_paper(self, report: Report, scored: Scored, summary: Summary) -> Report:
        """A mention votes for the slot that it is tagged with."""
        claims = []
        for mention, row in scored:
            for slot in mention.slots:
                if (column := self.columns.get(slot)) and row[column] == max(row):
                    value = mention.value
                    if mention.kind == "time":
                        read = value.date if self.schema.slots[slot].type == "date" else value.resolve
                        value = read(summary.zone, report.written)
                    claims.append(Claim(slot, value, row[column]))
        return report._replace(places=(), unplaced=(), claims=tuple(claims))

    def _with_cues(self, report: Report, scored: Scored, summary: Summary) -> Report:
        """The CRF adds to what the cues have found, unless they rule it out."""
        claims, places = list(report.claims), dict(report.places)
        for mention, row in scored:
            for name in mention.slots if mention.real else ():
                probability, slot = row[self.columns[name]] if name in self.columns else 0, self.schema.slots[name]
                if slot.type in PLACE_KINDS and not slot.multiple:
                    if mention.value in places:
                        places[mention.value] = max(places[mention.value], probability)
                elif probability >= _TAGGED and mention.cue is None and name not in mention.vetoed:
                    value = mention.value.name if slot.type in PLACE_KINDS else mention.value
                    claims.append(Claim(slot.type if mention.kind in ("date", "time") else name, value, probability))
        return report._replace(places=tuple(places.items()), claims=tuple(claims))

    def save(self, path: Path) -> None:
        crf, arrays = self.crf.pack()
        archive.write(
            path, KIND, VERSION, {"schema": self.schema.source, "method": asdict(self.method), "crf": crf}, arrays
        )

    @classmethod
    def load(cls, path: Path, schema: Schema | None = None) -> "TemplateModel":
        meta, arrays = archive.read(path, KIND, VERSION)
        own = parse_schema(meta["schema"])
        if schema and schema.slots.keys().isdisjoint(own.slots):
            raise StfiltersError(
                f"{path} was trained for {own.name}, which has no slot of {schema.name}; omit --schema"
            )
        return cls(schema or own, Method(**meta["method"]), Model.unpack(meta["crf"], arrays))


def _means(marginals: Array, starts: Array, lengths: Array) -> list[list[float]]:
    """The mean of each run of rows."""
    sums = marginals[starts]  # [mentions, labels]
    for ahead in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > ahead)
        sums[longer] += marginals[starts[longer] + ahead]
    # Rounded, because a matrix product's last bits depend on the size of the batch.
    rows: list[list[float]] = (sums / lengths[:, None]).round(4).tolist()
    return rows
