"""The `tag-time` stage."""

from collections.abc import Iterable, Iterator, Sequence, Set
from datetime import datetime, timezone, tzinfo
from functools import cache, lru_cache, partial
from pathlib import Path

from stfilters import packs, timestamps
from stfilters.errors import StfiltersError
from stfilters.records import (
    TEMPORAL_LABELS,
    Record,
    Span,
    by_language,
    is_known_time,
    replace_spans,
    span_order,
    time_of_writing,
)
from stfilters.tagging.lexicon import EVENT_CLASSES
from stfilters.tagging.model import Corrected, Model
from stfilters.tagging.tagger import Tagger, Taggers
from stfilters.temporal import zones
from stfilters.temporal.finding import ExtentTagger
from stfilters.temporal.placing.normaliser import normalise
from stfilters.temporal.reading.vocabulary import spellings
from stfilters.text.recent import Recent, by_tokens, copied
from stfilters.text.token_forms import reads_forms
from stfilters.text.word_table import WordTable

_DEFAULT_CLASS = "OCCURRENCE"
# A user's model may know expressions that the language pack does not.
_UNREAD = {"type": None, "value": None, "interval": None}

_Found = tuple[list[Span], list[Span]]  # a record's extents of times, and its EVENT spans


@lru_cache(maxsize=16)
def _extent_tagger(tagger: Tagger, lang: str) -> ExtentTagger:
    return ExtentTagger(tagger, lang)


@cache
def _usual_zone(lang: str) -> tzinfo | None:
    for row in packs.rows(lang, "pack.tsv"):
        if row[0] == "timezone":
            if (zone := zones.zone_named(row[1])) is None:
                raise row.error(f"{row[1]!r} is no time zone; write an IANA name such as Europe/Paris")
            return zone
    return None


@cache
def word_classes(lang: str) -> dict[str, str]:
    """The TimeML class of each event word in lang/xx/event_classes.tsv."""
    return {word: name for name, words, *_ in spellings(packs.rows(lang, "event_classes.tsv")) for word in words}


@lru_cache(maxsize=16)
def _event_classes(lang: str, learnt: WordTable | None) -> dict[str, str]:
    """A word has the class that it had in a model's training, else the pack's."""
    return word_classes(lang) | dict(learnt.items() if learnt else ())


class TimeTagger:
    """Adds TIMEX spans with their values, and EVENT spans.

    `model` takes the place of the shipped ones for the labels that it finds and the languages that it serves.
    `timezone` is the author's zone, and `reference_time` the time of writing, for records that do not say.
    """

    name = "tag-time"
    needs = ("tokenize", "brown-featurize")
    keeps_tokens = True

    def __init__(
        self,
        model: Model | Corrected | Path | str | None = None,
        timezone: str | None = None,
        reference_time: datetime | str | None = None,
    ) -> None:
        self._taggers = Taggers(model)
        self._given = self._taggers.own
        self._given_labels = self._taggers.labels & TEMPORAL_LABELS
        if model is not None and not self._given_labels:
            raise StfiltersError("this model finds neither TIMEX nor EVENT spans; give it to tag-space")
        self._recent = Recent(by_tokens, _copied)
        self._zone = None if timezone is None else zones.parse_zone(timezone)
        self._zone_name = timestamps.zone_name(timezone)
        self._reference = zones.parse_moment(reference_time) if isinstance(reference_time, str) else reference_time

    def serves(self, lang: str) -> bool:
        shipped = (packs.shipped_model(lang, name) for name in ("timex", "event"))
        return bool(self._given and self._given.serves(lang)) or any(shipped)

    @reads_forms
    def __call__(self, records: list[Record]) -> list[Record]:
        for record in records:
            if "assumed_zone" in record:
                timestamps.assume_zone(record, self._zone_name)
        for lang, group in by_language(records).items():
            given = self._given_labels if self._given and self._given.serves(lang) else set()
            shipped = [name for name in ("timex", "event") if name.upper() not in given]
            if not given and not any(self._taggers.of_language(lang, name) for name in shipped):
                for record in group:
                    record.setdefault("spans", [])
                continue
            # What an extent means depends on the time of writing, so only the extents are kept for a text.
            find = partial(self._find, lang, given)
            found = find(group) if self._taggers.read_clusters(lang, *shipped) else self._recent.results(group, find)
            for record, (times, events) in zip(group, found, strict=True):
                spans = self._with_times(record, times, events, "TIMEX" in given) if times else events
                replace_spans(record, TEMPORAL_LABELS, spans)
        return records

    def _find(self, lang: str, given_labels: Set[str], records: Sequence[Record]) -> Iterator[_Found]:
        given = self._given.tag(records) if self._given and given_labels else []
        found: list[Iterable[list[Span]]] = []
        for label in ("TIMEX", "EVENT"):
            if label in given_labels:
                found.append([[span for span in spans if span["label"] == label] for spans in given])
            else:
                tagger = self._taggers.of_language(lang, label.lower())
                finder = _extent_tagger(tagger, lang) if tagger and label == "TIMEX" else tagger
                found.append(finder.spans(records) if finder else ([] for _ in records))
        tagger = self._given if "EVENT" in given_labels else self._taggers.of_language(lang, "event")
        classes = _event_classes(lang, tagger.model.lexicon.tables.get(EVENT_CLASSES) if tagger else None)
        for times, events in zip(*found, strict=True):
            for event in events:
                if "class" not in event:
                    event["class"] = classes.get(event["text"].lower(), _DEFAULT_CLASS)
            yield times, events

    def _with_times(self, record: Record, extents: list[Span], events: list[Span], keep_unread: bool) -> list[Span]:
        """The extents with their values, and the events that are no part of them, in order."""
        zone = self._author_zone(record)
        timexes = normalise(record, extents, self._written_at(record, zone), zone)
        if keep_unread:
            timexes += [span | _UNREAD for span in _apart_from(timexes, extents)]
        return sorted(timexes + _apart_from(timexes, events), key=span_order)

    def _author_zone(self, record: Record) -> tzinfo | None:
        own = zones.zone_named(name) if isinstance(name := record.get("timezone"), str) else None
        if own and "timezone_source" not in record:
            return own
        if (assumed := record.get("assumed_zone", "UTC")) != "UTC" and (local := zones.zone_named(str(assumed))):
            return local  # An earlier filter had --timezone.
        geo = record.get("geo")
        found = self._zone or (geo and zones.zone_at(geo["lat"], geo["lon"])) or own
        return found or _usual_zone(record["lang"])

    def _written_at(self, record: Record, zone: tzinfo | None) -> datetime | None:
        """In UTC. A reference time with no offset is local."""
        if stamp := time_of_writing(record):
            return datetime.fromisoformat(stamp[:19]) if is_known_time(stamp) else None
        if self._reference is None:
            return None
        moment = self._reference.replace(tzinfo=self._reference.tzinfo or zone or timezone.utc, microsecond=0)
        return moment.astimezone(timezone.utc).replace(tzinfo=None)


def _apart_from(timexes: list[Span], spans: list[Span]) -> list[Span]:
    """The spans that share no letter with a time expression: the "fall" of "last fall" is no event."""
    if not spans:
        return spans
    taken: set[int] = set()
    for timex in timexes:
        taken.update(range(timex["start"], timex["end"]))
    return [span for span in spans if taken.isdisjoint(range(span["start"], span["end"]))]


def _copied(found: _Found) -> _Found:
    return copied(found[0]), copied(found[1])
