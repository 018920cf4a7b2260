"""An incident's card: each slot's value and its rivals, how a toll grew, and where the quoted posts state each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from stfilters.events.moments import Clock
from stfilters.events.reading import Mention
from stfilters.events.reports import Reporter
from stfilters.events.schema import DEAD, INJURED, Kinds, Schema, Slot
from stfilters.formats.rows import QUALIFIERS, incident_columns, items, part, point
from stfilters.records import Record
from stfilters.report.figures import Figure, figures, fitting_schemas
from stfilters.report.sample import LONGEST_TEXT, Sample
from stfilters.report.store import ReportStore
from stfilters.text.forms import normal
from stfilters.text.token_forms import looked_up
from stfilters.text.tokens import span_over

_UNIT_OF_TYPE = {"time": "UTC", "duration": "s"}
# An incident is found by so many words, each in this share of so many of its posts. By judgement, on crisis-stream dev.
_MOST_WORDS, _WORD_SHARE, _POSTS_READ = 300, 0.005, 1000


class CardMaker:
    def __init__(self, store: ReportStore, sample: Sample, schemas: Sequence[Schema], kinds: Kinds) -> None:
        self._store, self._sample, self._schemas = store, sample, schemas
        self._reader = Reporter(kinds).reader
        self._read = lru_cache(1000)(self._read_again)

    def cards(self, events: list[str], room: int) -> Iterator[Record]:
        """A summary is a post's text too. If that post is not in the sample, it takes of the `room` that is left."""
        posts = dict(self._store.db.execute("SELECT event, COUNT(*) FROM links GROUP BY event"))
        for event in events:
            card = {"id": event, "posts": posts.get(event, 0), "point": None, "slots": None}
            if self._sample.posts:  # Otherwise the page is to hold nothing that anyone wrote.
                card["words"] = self._usual_words(event)
            if not (template := self._store.template(event)):
                yield card
                continue
            card, summary = card | self._filled(event, template), part(template, "summary")
            toll = Figure(DEAD, template["slots"].get(DEAD), {"posts": [summary.get("id")]}, False)
            if quotes := self._quotes(event, toll):
                card["quote"] = quotes[0]
            elif summary.get("text") and room > 0:
                card["summary"] = str(summary["text"])[:LONGEST_TEXT]
                room -= 1
            yield card

    def _usual_words(self, event: str) -> str:
        """Those that its posts use most, in the sample or not. Links and handles are no words."""
        posts = [{*map(normal, looked_up(post))} for post in self._store.posts_about(event, _POSTS_READ)]
        uses = Counter(word for words in posts for word in words if word[0].isalnum())
        usual = sorted((-count, word) for word, count in uses.items() if count >= _WORD_SHARE * len(posts))
        return " ".join(sorted(word for _, word in usual[:_MOST_WORDS]))

    def _filled(self, event: str, template: Record) -> Record:
        about = incident_columns(template) | {"street": part(template, "street").get("name")}
        fitting = fitting_schemas(template, self._schemas)
        known = fitting[0].slots if fitting else {}
        if len(fitting) == 1:  # A knowledge base seldom says what its slots make plain.
            about["kind"] = about["kind"] or fitting[0].name
        by_slot = groupby(figures(template), attrgetter("slot"))
        slots = [self._slot(event, list(stated), known.get(name)) for name, stated in by_slot]
        words = {name: str(about[name]) for name in ("kind", "name", "street") if about[name]}
        numbers = {name: about[name] for name in ("event_confidence", "post_count") if _is_number(about[name])}
        return {"point": point(template), "slots": slots, **words, **numbers}

    def _slot(self, event: str, stated: list[Figure], slot: Slot | None) -> Record:
        chosen, *rivals = stated
        steps = (step for step in items(chosen.evidence, "history") if type(step) is dict)
        known = {
            "unit": slot and (slot.unit or _UNIT_OF_TYPE.get(slot.type)),
            "is_toll": bool(slot and slot.trend),
            "is_size": bool(slot and slot.distinguishes is not None),
            "derived_from": chosen.evidence.get("derived") and str(chosen.evidence.get("derived_from", "other facts")),
            "rivals": [self._figure(event, rival) for rival in rivals],
            "history": [_step(step) for step in steps if _is_number(step.get("value"))],
        }
        return {"name": chosen.slot, **self._figure(event, chosen), **{name: it for name, it in known.items() if it}}

    def _figure(self, event: str, figure: Figure) -> Record:
        return _counted(figure.value, figure.evidence) | {"quotes": self._quotes(event, figure)}

    def _quotes(self, event: str, figure: Figure) -> list[list[int]]:
        """For each post: its position in the sample, and the start and end of the words that state the value."""
        quotes = []
        for post_id in figure.quoted:
            if quote := self._sample.quotes.get((event, post_id)):
                post, mentions = self._read(quote.digest)
                best = max(mentions, key=lambda mention: _fit(mention, figure), default=None)
                quotes.append([quote.position])
                if (
                    best
                    and _fit(best, figure)
                    and (span := span_over(post, best.start, best.end))["end"] <= LONGEST_TEXT
                ):
                    quotes[-1] += span["start"], span["end"]
        return quotes

    def _read_again(self, digest: int) -> tuple[Record, list[Mention]]:
        """A template does not say where in a post a value stood, so the post is read as it was for the template."""
        post = self._store.post(digest)
        reader = self._reader(post["lang"])
        return post, reader.finish(reader.skim(post)).mentions


def _fit(mention: Mention, figure: Figure) -> int:
    """How surely the mention is what made its post a witness of the figure; 0 if it is not."""
    values = figure.value if type(figure.value) is list else [figure.value]
    is_cued = mention.cue == figure.slot
    if type(mention.value) is Clock:  # Its date and its time in UTC depend on the incident's zone.
        is_stated = figure.slot in mention.slots and not figure.evidence.get("derived")
        return is_stated * (1 + is_cued)
    stated = getattr(mention.value, "name", mention.value)
    if mention.kind != "number" and stated == figure.evidence.get("derived_from"):
        return 1
    if stated in values and (mention.kind != "boolean" or is_cued):
        return 3 + is_cued
    # Four are injured by "5 shot", if another post has one dead.
    return int(is_cued and mention.kind == "number" and _is_number(figure.value) and figure.slot == INJURED)


def _counted(value: object, evidence: Record) -> Record:
    witnesses = evidence.get("witnesses")
    count = witnesses if _is_number(witnesses) else len(items(evidence, "posts"))
    return {"value": value, "witnesses": count} | {name: True for name in QUALIFIERS if evidence.get(name)}


def _step(step: Record) -> Record:
    return _counted(step["value"], step) | {"time": step.get("time")}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
