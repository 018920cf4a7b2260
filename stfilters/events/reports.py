"""A post's reports: for each incident that it speaks of, all that grouping and voting need to know."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import accumulate
from typing import Any, NamedTuple

from anyascii import anyascii

from stfilters import packs
from stfilters.events import credence, cues, moments
from stfilters.events.cues import BREAK, INCIDENT, STOP, TAG, TIME
from stfilters.events.moments import Clock
from stfilters.events.reading import Mention, Reader, Reading, Trigger
from stfilters.events.schema import Kinds, Schema, shipped_schemas
from stfilters.events.sites import Site, site_of
from stfilters.records import Record, event_id_of, post_key, time_of_writing
from stfilters.scoring.similarity import PLACE_KINDS
from stfilters.text.forms import ByToken
from stfilters.text.language import LanguageModel

# How strongly a post puts an incident at a place: "quake hits Ponce", "in Ponce", a bare "Ponce", and "aid from Ponce".
AT_THE_SCENE, _NEAR, _NAMED, _ELSEWHERE = 1.0, 0.7, 0.35, 0.08
_FELT, _AUTHORS = 0.3, 0.5  # where it was only felt, and where the author is
# How likely a value with a cue is to be what the cue says, and one that is only feared or a part of the whole.
_CUED, _DOUBTFUL = 0.8, 0.5

# Seconds between two reports of one instant: the paper's minute, for two readings that may both be rounded; a little
# more for "5 min ago"; and much more for a round time such as "at 4:30", unless that is fresh.
_READ_SLACK, _COUNTED_SLACK, _ROUND_SLACK = 90, 180, 1800
_FRESH = moments.HOUR  # While it is this fresh, a clock time that fits the place's zone is in it.

_LINK = re.compile(r"https?:\S*")
_CREDIT = re.compile(r" (?:\S{1,4} )?@\w+\W?$")  # "via @name"
# How much of its wording identifies a post: little enough to survive in a retweet that was cut off at 140 characters.
_WITNESS_LENGTH = 90
_LONGEST_SUMMARY = 500
_NO_WORDING = INCIDENT | TIME | STOP
_MOST_WORDS, _STEM = 40, 6
# What a word tells of which incident is meant, by its level in the lists of common words. The commonest tell nothing.
_RARITY = (1.0, 1.0, 1.0, 0.7, 0.5, 0.3)
_SPELLINGS = ("kh", "h"), ("ph", "f"), ("th", "t"), ("c", "k"), ("w", "v"), ("z", "s")
_NAME_IN_TAG = re.compile(r"(?<=[a-z])([A-Z][a-z]{2,})\d*$")  # #HurricaneSandy
_COUNTRY_CODE = re.compile(r"(?<=[a-z]{3})[A-Z]{2}$")  # #PabloPH
_SILENT = re.compile(r"(?<=.)[aeiouy]|(.)\1|[^a-z]")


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
    claims: tuple[Claim, ...] = ()
    sizes: tuple[tuple[str, float], ...] = ()  # its values for the slots that distinguish incidents
    when: When | None = None
    fresh: bool = False  # whether it says that the incident has only just happened, or is a new one
    aftershock: bool = False
    passing: bool = False  # whether the post speaks of other incidents or countries too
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


class Reporter:
    """Turns records into reports."""

    def __init__(self, kinds: Kinds) -> None:
        self.kinds = kinds
        self.reader = cache(lambda lang: Reader(kinds, lang))
        self._stem = ByToken(_rare_stem).__getitem__

    def needs_annotation(self, record: Record) -> bool:
        """Whether `read` will look at the times and places of this tokenised record."""
        return bool(event_id_of(record)) or self.reader(record["lang"]).skim(record).may_report

    def read(self, record: Record) -> list[Report]:
        """The main report first."""
        reader = self.reader(record["lang"])
        if (reading := reader.skim(record)).may_report or event_id_of(record):
            return self.reports(reader.finish(reading))
        # A hashtag alone can tie it to an incident.
        return [bare_report(reading)] if reading.present & TAG and not reading.triggers else []

    def has_words_for(self, kind: str) -> bool:
        """Whether a post can be told to be of this kind at all."""
        return bool(self.kinds.schema(kind).cues) or kind in shipped_schemas()

    def reports(self, reading: Reading) -> list[Report]:
        base = bare_report(reading)
        tokens, bits = reading.record["tokens"], reading.bits
        stems = map(self._stem, [token for token, word in zip(tokens, bits, strict=True) if not word & _NO_WORDING])
        base = base._replace(
            words=tuple(dict(filter(None, stems)).items())[:_MOST_WORDS],
            fresh=reading.has(cues.FRESH),
            aftershock=reading.has(cues.AFTERSHOCK),
        )
        threads = self._threads(reading.triggers)
        if not threads and base.event_id and reading.triggers:
            # Whoever gave it an id knows better: a post that only looks back is about the incident of the past.
            for found in reading.findings:
                found.real = True
            threads, base = self._threads(reading.triggers), base._replace(belief=-1.0)
        if not threads:
            report = self._report(base, reading, [], [] if reading.triggers else reading.mentions)
            return [report] if report.event_id or report.claims or (report.tags and not reading.triggers) else []
        shares = _share_out(reading, threads)
        countries = {mention.value.country for mention in reading.mentions if mention.kind in PLACE_KINDS}
        base = base._replace(passing=len(threads) > 1 or len(countries) > 1)
        reports = [self._report(base, reading, thread, share) for thread, share in zip(threads, shares, strict=True)]
        return sorted(reports, key=lambda report: not report.claims)

    def _threads(self, triggers: list[Trigger]) -> list[list[Trigger]]:
        """The real triggers, sorted into those that can be about one incident."""
        threads: list[list[Trigger]] = []
        for trigger in triggers:
            if trigger.real:
                for thread in threads:
                    if any(self.kinds.are_related(trigger.kind, other.kind) for other in thread):
                        thread.append(trigger)
                        break
                else:
                    threads.append([trigger])
        return threads

    def _report(self, base: Report, reading: Reading, triggers: list[Trigger], mentions: list[Mention]) -> Report:
        counts = dict.fromkeys((trigger.kind for trigger in triggers), 1)
        kind = self.kinds.leading(counts)
        slots = self.kinds.slots
        places, unplaced = self._places(reading, mentions)
        claims = [claim for mention in mentions if mention.real and (claim := self._claim(mention, reading, mentions))]
        # Of two sizes for one slot, the first counts.
        sizes = {c.slot: c.value for c in reversed(claims) if slots[c.slot].distinguishes is not None}
        times = [m for m in mentions if m.kind in ("date", "time") and m.real and not m.vetoed]
        # Beside a size, a time is the incident's. Otherwise it is as likely to be a speech's, unless a cue says so.
        clocks = [mention.value for mention in times if mention.kind == "time" and (sizes or mention.cue)]
        if triggers or claims:
            claims += _time_claims(times, clocks)
        return base._replace(
            kinds=tuple(sorted(counts, key=lambda other: other != kind)),
            belief=base.belief or (credence.belief(reading, triggers) if triggers else 0.0),
            name=_name(reading, triggers),
            places=places,
            unplaced=unplaced,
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
            if mention.real and mention.kind in (*PLACE_KINDS, "place"):
                weight = self._weight(mention)
                if before and mention.start - before.end <= 1 and _goes_with(before, mention):  # "in Moore, Oklahoma"
                    weight = weights[before.value] = max(weight, weights[before.value])
                weights[mention.value], before = max(weight, weights.get(mention.value, 0)), mention
        sites = sorted((site for site in weights if type(site) is Site), key=weights.__getitem__, reverse=True)
        if not sites:
            location = reading.record.get("location")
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
        if cues.SCENE in mention.vetoed:
            return _ELSEWHERE
        if mention.cue or cues.SCENE in mention.marks:
            return AT_THE_SCENE
        return _NEAR if cues.NEAR in mention.marks else _NAMED

    def _claim(self, mention: Mention, reading: Reading, mentions: list[Mention]) -> Claim | None:
        if mention.kind == "boolean" and mention.vetoed:
            return Claim(mention.slots[0], False, _CUED)
        if not mention.cue or mention.kind in ("date", "time", "place"):
            return None
        slot = self.kinds.slots[mention.cue]
        if mention.kind in PLACE_KINDS:
            return Claim(slot.name, mention.value.name, _CUED) if slot.multiple else None
        marks = mention.marks
        if mention.counted and mention.value in (1, 2):
            marks += (cues.PART,)  # "A boy was killed" does not say that nobody else was.
        is_doubtful = cues.FEARED in marks or cues.PART in marks or mention.counted
        site = _site_of_count(mention, reading, mentions) if slot.trend else None
        return Claim(slot.name, mention.value, _DOUBTFUL if is_doubtful else _CUED, tuple(dict.fromkeys(marks)), site)


def bare_report(reading: Reading) -> Report:
    """What a post is, apart from what it says."""
    record = reading.record
    stamp, text = time_of_writing(record), record["text"]
    written = moments.seconds(stamp) if stamp else None
    tags = [token[1:] for token in record["tokens"] if token[0] == "#" and len(token) > 2] if "#" in text else ()
    time = 0.0 if written is None else moments.latest(written)
    summary = text if len(text) <= _LONGEST_SUMMARY else text[: _LONGEST_SUMMARY - 1] + "…"
    return Report(
        time, post_key(record), record["id"], written, _witness(text), summary, tuple(tags), event_id_of(record)
    )


def _witness(text: str) -> int:
    """The same for texts that begin alike, apart from "RT @name:", their links and a closing credit."""
    if "RT @" in text:
        text = text.rpartition("RT @")[2].partition(" ")[2].lstrip(": ") or text
    wording = (_LINK.sub("", text) if "http" in text else text).strip()
    if 0 < wording.rfind("@") < _WITNESS_LENGTH + len(" from "):
        wording = _CREDIT.sub("", wording)
    return number_for(wording[:_WITNESS_LENGTH].rstrip())


def number_for(text: str) -> int:
    """A hash that state files hold, and that is therefore the same in every run."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "big", signed=True)


def _share_out(reading: Reading, threads: list[list[Trigger]]) -> list[list[Mention]]:
    """Each thread's mentions: those whose nearest trigger is its own, within a clause if that has one.

    What is nearest to a figure of speech or a memory in its clause belongs to none. A thread with no place takes all.
    """
    if len(reading.triggers) == len(threads[0]):
        return [reading.mentions]
    clauses = list(accumulate(int(bool(word & (STOP | BREAK))) for word in reading.bits))
    owners = {trigger.start: at for at, thread in enumerate(threads) for trigger in thread}
    shares: list[list[Mention]] = [[] for _ in threads]
    places = [mention for mention in reading.mentions if mention.kind in PLACE_KINDS]
    for mention in reading.mentions:
        start, clause = mention.start, clauses[mention.start]
        rivals = [trigger for trigger in reading.triggers if _reaches(trigger, start, clauses)]
        nearest = min(rivals, key=lambda t: (abs(clauses[t.start] - clause), not t.real, abs(t.start - start)))
        if nearest.real:
            shares[owners[nearest.start]].append(mention)
    taken = {id(mention) for share in shares for mention in share}
    spare = [mention for mention in places if id(mention) not in taken]
    return [share if any(m.kind in PLACE_KINDS for m in share) else share + spare for share in shares]


def _reaches(trigger: Trigger, at: int, clauses: list[int]) -> bool:
    """A figure of speech ends with its clause, but a story of the past may go on in the next."""
    return trigger.real or clauses[trigger.start] == clauses[at] or (trigger.past and trigger.start < at)


def _site_of_count(count: Mention, reading: Reading, mentions: list[Mention]) -> Site | None:
    """The nearest place in its sentence that is said to be where something happened."""
    located = [m for m in mentions if m.kind in PLACE_KINDS and m.marks and cues.SCENE not in m.vetoed]
    for place in sorted(located, key=lambda place: abs(place.start - count.start - 1)):
        first, last = sorted((place.start, count.start))
        if not any(word & (STOP | BREAK) for word in reading.bits[first:last]):
            site: Site = place.value
            return site
    return None


def _goes_with(one: Mention, other: Mention) -> bool:
    return type(other.value) is Site and (type(one.value) is str or other.value.contains(one.value))


def _name(reading: Reading, triggers: list[Trigger]) -> str | None:
    """What the words beside one of the triggers call the incident, as in "Hurricane Sandy" and #HurricaneSandy."""
    tokens = reading.record["tokens"]
    for start, end, mark in reading.phrases:
        for trigger in triggers if mark == cues.CALLED else ():
            if trigger.start <= start < trigger.end:
                if found := _NAME_IN_TAG.search(tokens[start]):
                    return found[1]
            elif 0 <= start - trigger.end <= 1 and len(name := " ".join(tokens[start:end]).lstrip("#")) > 2:
                # In "Hurricane Coming", and even more in "STORM DAMAGE", the capitals are a headline's.
                commonness = _language_model().commonness(name.lower()) + 2 * name.isupper()
                if not reading.bits[start] & INCIDENT and commonness < len(_RARITY):
                    return _COUNTRY_CODE.sub("", name).title()
    return None


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Equal for the ways in which languages spell one name: Harvey, Harveys and Харви."""
    key = anyascii(name).lower().removesuffix("s")
    for letters, sound in _SPELLINGS:
        key = key.replace(letters, sound)
    return _SILENT.sub(r"\1", key)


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


def stem_of(word: str) -> str:
    return word.lower()[:_STEM]


def _rare_stem(token: str) -> tuple[str, float] | None:
    word = token.lower().lstrip("#")
    if word.isdecimal():
        return (
            (word, _RARITY[-1] if len(word) < 2 else _RARITY[-2] if len(word) < 3 else 1.0) if len(word) < 7 else None
        )
    if len(word) < 3 or not word.replace("-", "").isalnum():
        return None
    level = _language_model().commonness(word)
    return (word[:_STEM], _RARITY[level]) if level < len(_RARITY) else None


@lru_cache(maxsize=20_000)
def is_coinage(tag: str) -> bool:
    """Whether a hashtag was made up for an occasion, unlike #news, #BreakingNews and #flood."""
    tag, model = tag.lower(), _language_model()
    return not model.commonness(tag) and tag not in _topic_tags()


@cache
def _topic_tags() -> set[str]:
    rows = (row for lang in packs.languages() for row in packs.rows(lang, "events/words.tsv"))
    return {tag for key, tags in rows if key == "<topics>" for tag in tags.split()}


_language_model = cache(LanguageModel)
