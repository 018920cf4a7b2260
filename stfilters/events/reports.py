"""A post's reports: for each incident that it speaks of, all that grouping and voting need to know."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from stfilters.events import attribution, credence, cues, moments
from stfilters.events.aggregation import LOOSE
from stfilters.events.cues import BREAK, INCIDENT, PLACE, STOP, TAG, TIME
from stfilters.events.moments import Clock
from stfilters.events.reading import Mention, Reader, Reading, Trigger
from stfilters.events.schema import Kinds, Schema, shipped_schemas
from stfilters.events.sites import Site, at_own_point, namesakes, site_of
from stfilters.events.wording import rare_stem, witness_of
from stfilters.records import Record, event_id_of, post_key
from stfilters.scoring.similarity import PLACE_KINDS
from stfilters.text.forms import ByToken, composed

# How strongly a post puts an incident at a place: "quake hits Ponce", "in Ponce", a bare "Ponce", and "aid from Ponce".
AT_THE_SCENE, _NEAR, _NAMED, _ELSEWHERE = 1.0, 0.7, 0.35, 0.08
_FELT, _AUTHORS = 0.3, 0.5  # where it was only felt, and where the author is
# How likely a value with a cue is to be what the cue says, and one that is only feared or a part of the whole.
_CUED, _DOUBTFUL = 0.8, 0.5

# Seconds between two reports of one instant: the paper's minute, for two readings that may both be rounded; a little
# more for "5 min ago"; and much more for a round time such as "at 4:30", unless that is fresh.
_READ_SLACK, _COUNTED_SLACK, _ROUND_SLACK = 90, 180, 1800
_FRESH = moments.HOUR  # While it is this fresh, a clock time that fits the place's zone is in it.

_LONGEST_SUMMARY = 500
_NO_WORDING = INCIDENT | TIME | STOP
_MOST_WORDS = 40
_start = attrgetter("start")
_MOST_SKIMMED = 5000  # more than a batch holds


class Claim(NamedTuple):
    slot: str
    value: Any  # a `Clock` for a time, a place's name, and False for a boolean that is denied
    probability: float
    marks: tuple[str, ...] = ()
    site: Site | None = None  # the place that a count's own clause gives


class When(NamedTuple):
    """When a report says that the incident happened."""

    instant: float
    slack: float  # how far that may be from another report of the same instant
    firm: bool  # whether it is sure enough to rule an incident out, not a clock time whose zone is a guess


class Report(NamedTuple):
    time: float  # the latest that it can have been written; 0 if unknown
    key: int  # its `post_key`
    id: str
    written: float | None
    witness: int  # the same for a post and its retweets
    text: str
    tags: tuple[str, ...]  # its hashtags, without the sign
    event_id: str | None = None  # if the post came with one
    kinds: tuple[str, ...] = ()  # what it calls the incident; none if it has no word for one
    belief: float = 0.0  # that it tells of something that has happened
    name: str | None = None
    words: tuple[tuple[str, float], ...] = ()  # the stems that are not common, each with its rarity
    places: tuple[tuple[Site, float], ...] = ()  # where it puts the incident first
    unplaced: tuple[tuple[str, float], ...] = ()
    streets: tuple[str, ...] = ()  # the `street_of` each such place, unless it is said to be elsewhere
    claims: tuple[Claim, ...] = ()
    sizes: tuple[tuple[str, float], ...] = ()  # its values for the slots that distinguish incidents
    when: When | None = None
    fresh: bool = False  # whether it says that the incident has only just happened, or is a new one
    aftershock: bool = False
    looks_back: bool = False  # whether it takes the incident to be known, as news of a vigil or a trial does
    of_the_past: bool = False  # for a post with an id: whether all its words for incidents are memories or forecasts
    passing: bool = False  # whether the post speaks of other incidents or countries too
    signs: tuple[str, ...] = ()  # see `credence.signs`
    record: bytes = b""  # as JSON, if a trained model is to read it again

    @property
    def sites(self) -> list[Site]:
        return [site for site, _ in self.places]

    @property
    def has_facts(self) -> bool:
        return any(claim.value and claim.slot not in ("date", "time") for claim in self.claims)

    @property
    def is_located(self) -> bool:
        """Whether it says where the incident happened, rather than merely naming a place."""
        return bool(self.places) and self.places[0][1] >= _NEAR

    def misfits(self, sizes: Mapping[str, float], schema: Schema | Kinds) -> list[float]:
        """How far each of its sizes is from an incident's, in `Slot.steps`."""
        return [schema.slots[slot].steps(size, sizes[slot]) for slot, size in self.sizes if slot in sizes]


_reader = lru_cache(maxsize=32)(Reader)


class Reporter:
    """Turns records into reports."""

    def __init__(self, kinds: Kinds) -> None:
        self.kinds = kinds
        self.reader = cache(partial(_reader, kinds))
        self._stem = ByToken(rare_stem).__getitem__
        self._skimmed: dict[int, tuple[Record, Reading | None]] = {}  # by the record's `id`, until it is read

    def needs_annotation(self, record: Record) -> bool:
        """Whether `read` will look at the times and places of this tokenised record."""
        if len(self._skimmed) == _MOST_SKIMMED:  # Under --jobs, another process reads them.
            self._skimmed.clear()
        _, reading = self._skimmed[id(record)] = record, self._skim(record)
        return bool(reading and (reading.may_report or event_id_of(record)))

    def _skim(self, record: Record) -> Reading | None:
        reader = self.reader(record["lang"])
        return reader.skim(record) if reader.is_alarming(record) or event_id_of(record) else None

    def read(self, record: Record) -> list[Report]:
        """The main report first."""
        skimmed = self._skimmed.pop(id(record), None)
        reading = skimmed[1] if skimmed else self._skim(record)
        if reading and (reading.may_report or event_id_of(record)):
            return self.reports(self.reader(record["lang"]).finish(reading))
        # A hashtag alone can tie it to an incident.
        if "#" in record["text"] and not (reading and reading.triggers) and (report := bare_report(record)).tags:
            return [report]
        return []

    def has_words_for(self, kind: str) -> bool:
        """Whether a post can be told to be of this kind at all."""
        return bool(self.kinds.schema(kind).cues) or kind in shipped_schemas()

    def reports(self, reading: Reading) -> list[Report]:
        base = bare_report(reading.given)
        tokens, bits = reading.record["tokens"], reading.bits
        stems = map(self._stem, [token for token, word in zip(tokens, bits, strict=True) if not word & _NO_WORDING])
        base = base._replace(
            words=tuple(dict(filter(None, stems)).items())[:_MOST_WORDS],
            fresh=reading.has(cues.FRESH),
            aftershock=reading.has(cues.AFTERSHOCK),
            looks_back=reading.has(cues.HINDSIGHT),
        )
        threads = attribution.threads(reading, self.kinds)
        if not threads and base.event_id and reading.triggers:
            # Whoever gave it an id knows better: a post that only looks back is about the incident of the past.
            for found in reading.findings:
                found.real = True
            threads, base = attribution.threads(reading, self.kinds), base._replace(belief=1.0, of_the_past=True)
        if not threads:
            report = self._report(base, reading, [], [] if reading.triggers else reading.mentions)
            return [report] if report.event_id or report.claims or (report.tags and not reading.triggers) else []
        countries = {mention.value.country for mention in reading.mentions if mention.kind in PLACE_KINDS}
        base = base._replace(passing=len(threads) > 1 or len(countries) > 1)
        reports = [self._report(base, reading, *thread) for thread in threads]
        return sorted(reports, key=lambda report: (not report.has_facts, not report.claims))

    def _report(self, base: Report, reading: Reading, triggers: list[Trigger], mentions: list[Mention]) -> Report:
        counts = dict.fromkeys((trigger.kind for trigger in triggers), 1)
        kind = self.kinds.leading(counts)
        slots = self.kinds.slots
        name = attribution.name_of(reading, triggers)
        named = [m for m in mentions if m.real and m.kind in (*PLACE_KINDS, "place") and not _is_called(m, name)]
        if is_reaction := reading.has(cues.REACTION):  # "vigil in Toronto"
            named = [mention for mention in named if cues.SCENE in mention.marks]
        if self.kinds.schema(kind).frequent and all(m.kind == "country" and not m.marks for m in named):
            named = []  # Every country has fires and crashes, so its bare name says nothing of this one.
        places, unplaced = self._places(reading, named)
        claims = [claim for mention in mentions if mention.real and (claim := self._claim(mention, reading, named))]
        # Of two sizes for one slot, the first counts.
        sizes = {c.slot: c.value for c in reversed(claims) if slots[c.slot].distinguishes is not None}
        times = [m for m in mentions if m.kind in ("date", "time") and m.real and not m.vetoed]
        times = [mention for mention in times if mention.cue not in self.kinds.secondary]
        # A time is the incident's beside a size or a cue, and so is "5 min ago". Any other may as well be a speech's.
        clocks = [m.value for m in times if m.kind == "time" and (sizes or m.cue or (triggers and m.value.counted))]
        if triggers or claims:
            claims += _time_claims(times, clocks)
        context, lang = credence.context(reading, triggers) if triggers else None, reading.record["lang"]
        return base._replace(
            kinds=tuple(sorted(counts, key=lambda other: other != kind)),
            name=name,
            looks_back=base.looks_back or (is_reaction and not named),
            belief=base.belief or (credence.belief(context, lang, triggers[0].kind) if context else 0.0),
            signs=credence.signs(context, lang) if context else (),
            places=places,
            unplaced=unplaced,
            streets=tuple({m.street: None for m in named if m.street and self._weight(m) >= _NAMED}),
            claims=tuple(claims),
            sizes=tuple(sizes.items()),
            when=_when(clocks, places, base.written, self.kinds.schema(kind).window),
        )

    def _places(
        self, reading: Reading, mentions: list[Mention]
    ) -> tuple[tuple[tuple[Site, float], ...], tuple[tuple[str, float], ...]]:
        """The sites and the names without one, each with its weight. First is the finest where the cues point."""
        weights: dict[Any, float] = {}
        before: Mention | None = None
        for mention in mentions:
            weight = self._weight(mention)
            is_next = before and cues.SCENE not in before.vetoed and mention.start - before.end <= 1
            if before and is_next and _goes_with(before, mention):  # "in Moore, Oklahoma"
                weight = weights[before.value] = max(weight, weights[before.value])
            weights[mention.value], before = max(weight, weights.get(mention.value, 0)), mention
        sites = sorted(_possible_sites(weights), key=weights.__getitem__, reverse=True)
        location = reading.record.get("location")
        if location and (moved := at_own_point(sites, location)):
            town, there = moved
            weights[there] = max(weights.pop(town), AT_THE_SCENE)
            sites = [there, *(other for other in sites if other not in moved)]
        elif not sites:
            if location and location.get("source") not in ("profile", "mention") and (site := site_of(location)):
                weights[site], sites = _AUTHORS, [site]
        elif inside := [site for site in sites if sites[0].contains(site) and weights[site] >= _NAMED]:
            finest = max(inside, key=lambda site: PLACE_KINDS.index(site.kind))
            weights[finest] = max(weights[finest], min(weights[sites[0]], _NEAR))
            sites.sort(key=lambda site: site != finest)
        names = tuple((name, weight) for name, weight in weights.items() if type(name) is str)
        return tuple((site, weights[site]) for site in sites), names

    def _weight(self, mention: Mention) -> float:
        if mention.cue and self.kinds.slots[mention.cue].multiple:
            return _FELT
        if cues.SCENE in mention.vetoed or mention.cue in self.kinds.secondary:
            return _ELSEWHERE
        if mention.cue or cues.SCENE in mention.marks:
            return AT_THE_SCENE
        return _NEAR if cues.NEAR in mention.marks else _NAMED

    def _claim(self, mention: Mention, reading: Reading, places: list[Mention]) -> Claim | None:
        if mention.kind == "boolean" and mention.vetoed:
            return Claim(mention.slots[0], False, _CUED)
        if mention.cue in self.kinds.secondary and mention.kind == self.kinds.slots[mention.cue].type:
            return Claim(mention.cue, getattr(mention.value, "name", mention.value), _CUED)
        if not mention.cue or mention.kind in ("date", "time", "place"):
            return None
        slot = self.kinds.slots[mention.cue]
        if mention.kind in PLACE_KINDS:
            return Claim(slot.name, mention.value.name, _CUED) if slot.multiple else None
        marks = mention.marks
        if mention.counted and mention.value in (1, 2):
            marks += (cues.PART,)  # "A boy was killed" does not say that nobody else was.
        is_doubtful = cues.FEARED in marks or cues.PART in marks or (mention.counted and mention.value)
        site = None
        if slot.trend:
            clause = _clause_of(mention, reading.bits)
            first, stop = (bisect_left(places, at, key=_start) for at in (clause.start, clause.stop))
            # "90 killed in Peru", or "Haiti's 90 dead"
            beside = [m for m in places[first:stop] if attribution.is_located(m) or _is_owner(m, mention)]
            if beside:
                site = min(beside, key=lambda place: abs(place.start - mention.start - 1)).value
            elif not any(reading.bits[at] & (INCIDENT | PLACE | TAG) for at in clause):
                marks += (LOOSE,)
        return Claim(slot.name, mention.value, _DOUBTFUL if is_doubtful else _CUED, tuple(dict.fromkeys(marks)), site)


def bare_report(record: Record) -> Report:
    """What a post is, apart from what it says."""
    written, text = moments.written_at(record), record["text"]
    tags = [composed(tag[1:]) for tag in record["tokens"] if tag[0] == "#" and len(tag) > 2] if "#" in text else ()
    time = 0.0 if written is None else moments.latest(written)
    summary = text if len(text) <= _LONGEST_SUMMARY else text[: _LONGEST_SUMMARY - 1] + "…"
    witness = witness_of(composed(text))
    return Report(time, post_key(record), record["id"], written, witness, summary, tuple(tags), event_id_of(record))


def _clause_of(mention: Mention, bits: list[int]) -> range:
    start, end = mention.start, mention.end
    while start and not bits[start - 1] & (STOP | BREAK):
        start -= 1
    while end < len(bits) and not bits[end] & (STOP | BREAK):
        end += 1
    return range(start, end)


def _is_called(place: Mention, name: str | None) -> bool:
    """Hurricane Milton is not in Milton."""
    return bool(name) and getattr(place.value, "name", place.value) == name


def _is_owner(place: Mention, count: Mention) -> bool:
    return place.kind in PLACE_KINDS and cues.SCENE not in place.vetoed and 0 <= count.start - place.end <= 2


def _possible_sites(weights: Mapping[Site | str, float]) -> list[Site]:
    """If the scene is a name that several places have, a site in none of their countries is only talked of."""
    sites = [site for site in weights if type(site) is Site]
    scenes = [name for name, weight in weights.items() if type(name) is str and weight == AT_THE_SCENE]
    countries = {site.country for name in scenes for site in namesakes(name)}
    if not countries or any(weights[site] == AT_THE_SCENE for site in sites):
        return sites
    return [site for site in sites if site.country in countries]


def _goes_with(one: Mention, other: Mention) -> bool:
    return type(other.value) is Site and (type(one.value) is str or other.value.contains(one.value))


def _time_claims(times: list[Mention], clocks: list[Clock]) -> Iterator[Claim]:
    for mention in times:
        probability = _CUED if mention.cue or mention.value in clocks else _DOUBTFUL
        # The incident's zone, which a local time needs, is known only later.
        yield Claim("date", mention.value, probability)
        if mention.value in clocks:
            yield Claim("time", mention.value, probability)


def _when(
    clocks: list[Clock], places: Sequence[tuple[Site, float]], written: float | None, window: float
) -> When | None:
    """From the most exact of the clock times that lie in the `window` before the post."""
    for clock in sorted(clocks, key=lambda clock: (clock.counted, clock.instant is None)):
        if written is None or (instant := clock.resolve(places[0][0].zone if places else None, written)) is None:
            continue
        age = moments.latest(written) - instant
        if -moments.SKEW <= age <= window:
            if not clock.counted and clock.local % _ROUND_SLACK == 0 and age > _FRESH:
                return When(instant, _ROUND_SLACK, firm=True)
            slack = _COUNTED_SLACK if clock.counted else _READ_SLACK
            return When(instant, slack, firm=clock.instant is not None or age <= _FRESH)
    return None
