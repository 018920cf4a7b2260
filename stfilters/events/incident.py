"""An incident: the sum of its reports. Its size is bounded, however many posts it has, and two can be made one."""

import re
from collections import defaultdict
from hashlib import blake2s
from math import exp
from typing import Any

from stfilters.events import aggregation, moments
from stfilters.events.aggregation import NoisyOr, Support
from stfilters.events.attribution import name_key
from stfilters.events.moments import HOUR, Clock
from stfilters.events.reports import AT_THE_SCENE, Claim, Report, When
from stfilters.events.schema import DEAD, INJURED, Kinds, Schema
from stfilters.events.sites import Location, Site, distance, locate
from stfilters.events.wording import is_coinage
from stfilters.records import Record
from stfilters.scoring.similarity import DAY
from stfilters.temporal.zones import EASTMOST
from stfilters.text.forms import fold

_MOST_COUNTED = 200  # words, hashtags or names; beyond twice this, the rarest are forgotten
_COOLING = 12 * HOUR  # the time in which a post's part in `heat` falls to a third
_REVIEW_GROWTH = 1.2  # What follows from all reports is worked out again when they have grown by this factor.
_MOST_WINDOWS = 4  # In a busy stream some post always fits, so even an incident that is still talked about ends.
_FAMOUS, _FAMOUS_WINDOW = 50, 7 * DAY  # With so many witnesses, any kind is talked about for so long.
_OTHER_VICTIMS = ("injured", "missing", "displaced")
_SCENE_LOG = -1.6  # log(1 - the probability of a place that a cue puts the incident at)
_TAGGED_TOWN = 0.7  # the weight that each use of #MooreTornado gives to Moore, as a bare name does
_LANDMARK = 0.25  # A town with less weight for each witness is named only as being elsewhere: "200 km from Tokyo".
_LOOSE = 0.7  # what a figure counts for, if it is less surely this incident's
_BELIEVED = 0.6  # A report that is believed less than this votes with less weight.
_LEAST_TAGGED, _TAG_SHARE = 3, 0.01  # how many of its posts, and what share, make a hashtag an incident's own
_NAME_SHARE, _SECOND_NAME_SHARE = 0.05, 0.2  # of its posts; and of those that give the leading name
# A day is the first only if it has this share of the posts of each of the next few, or for a storm with a name,
# which is in the news before it strikes, of the next week. Tuned on crisis-stream train.
_STRAY_SHARE, _STRAY_DAYS, _NAMED_AHEAD = 0.05, 3, 7


class Counts(dict[str, float]):
    """Weights by name, of which only the largest are kept."""

    def add(self, name: str, weight: float = 1) -> None:
        if name not in self and len(self) == 2 * _MOST_COUNTED:
            for rare in self.ranked()[_MOST_COUNTED:]:
                del self[rare]
        self[name] = self.get(name, 0) + weight

    def ranked(self) -> list[str]:
        """Largest first, and in a tie the earliest."""
        return sorted(self, key=self.__getitem__, reverse=True)


class Incident:
    # What is simply added up, and what is kept in `Counts`.
    _SUMS = (
        "posts",
        "witnesses",
        "named",
        "anchored",
        "belief",
        "located",
        "fresh",
        "aftershocks",
        "passing",
        "shadow",
    )
    _COUNTS = ("kinds", "names", "tags", "words", "unplaced", "signs", "streets")

    def __init__(self, event_id: str, given: bool) -> None:
        self.id = event_id
        self.given = given  # whether posts came with this id, rather than being grouped
        self.first = self.last = 0.0  # the `time` of its first and last reports
        self.written: list[float] = []  # when its first and last posts were written, if any says
        self.posts = 0
        self.witnesses = 0  # the posts that are no retweets or copies
        self.named = 0  # the witnesses that have a word for the incident
        self.anchored = 0  # those of them that say which incident they mean, by a place, a name, a size or its hashtag
        self.belief = 0.0  # summed over those
        self.located = self.fresh = self.aftershocks = 0  # how many of them say where, that it is new, or an aftershock
        self.passing = 0  # how many speak of other incidents too
        self.shadow = 0.0  # its `confidence.shadow` when it began
        self.heat = 0.0  # how many witnesses it has had of late, as of `last`
        self.instant: float | None = None
        self.kinds, self.names, self.tags, self.words = Counts(), Counts(), Counts(), Counts()
        self.unplaced, self.signs, self.streets = Counts(), Counts(), Counts()
        self.days = NoisyOr()  # the witnesses of each day
        self.sites = NoisyOr()
        self.votes: dict[str, NoisyOr] = defaultdict(NoisyOr)
        self.summaries: dict[
            float, tuple[float, str, str]
        ] = {}  # by toll: how telling the best post is, its id and text
        # What follows from the above, as of the last `review`.
        self.kind: str | None = None
        self.location = Location()
        self.name_keys: set[str] = set()
        self.sizes: dict[str, float] = {}
        self.window = 0.0
        self.closes = 0.0  # when it stops taking reports, unless another comes first
        self._reviewed = 0

    def count(self, report: Report) -> None:
        """A post that adds nothing to what is known, such as a retweet."""
        self._span(report.time, report.time, [] if report.written is None else [report.written])
        self.posts += 1

    def add(self, report: Report, kinds: Kinds) -> None:
        self.count(report)
        self.witnesses += 1
        self.heat += exp((report.time - self.last) / _COOLING)
        time, post_id = report.time, report.id
        if report.kinds:
            self.named += 1
            self.belief += report.belief
            self.located += bool(report.places and report.places[0][1] == AT_THE_SCENE)
            self.fresh += report.fresh
            self.passing += report.passing
            self.aftershocks += report.aftershock
            for sign in report.signs:
                self.signs.add(sign)
            for at, kind in enumerate(report.kinds):
                self.kinds.add(kind, 0.5 if at else 1)
            if report.name and self._may_be_called(report.name, report):
                self.names.add(report.name)
            self._learn_wording(report)
            for street in report.streets:
                self.streets.add(street)
        if report.written is not None and not report.of_the_past:
            self.days.vote((int(report.written // DAY), bool(report.kinds)), Support.voted(0.5, time, post_id))
        for site, weight in report.places:
            self.sites.vote(site, Support.voted(-exp(weight * _SCENE_LOG) + 1, time, post_id))
        for name, weight in report.unplaced:
            self.unplaced.add(name, -weight * _SCENE_LOG)
        if self.instant is None and report.when and self.could_be_at(report.when):
            self.instant = report.when.instant
        if self.witnesses >= self._reviewed * _REVIEW_GROWTH:
            self._place(kinds)
        self.vote(report, kinds)
        if self.witnesses >= self._reviewed * _REVIEW_GROWTH:
            self.review(kinds, placed=True)

    def _may_be_called(self, name: str, report: Report) -> bool:
        """Once it has a name, another counts only beside that one. Alone, it is more likely a second storm's."""
        own = self.name if name_key(name) not in self.name_keys and not self.given else None
        return not own or self.names[own] < _LEAST_TAGGED or own.lower() in report.text.lower()

    def _learn_wording(self, report: Report) -> None:
        """Only from posts that are surely about it alone, or else each stray post would draw in more like itself."""
        is_first = self.named == 1
        if report.places or report.unplaced or report.name or report.sizes or any(map(self.has_tag, report.tags)):
            self.anchored += 1
        elif not is_first:
            return
        for tag in () if report.passing else report.tags:
            self.tags.add(tag.lower())
        for stem, _ in report.words:
            self.words.add(stem)

    def has_tag(self, tag: str) -> bool:
        """Whether the hashtag is its own: used often, and a coinage, not a common word such as #news."""
        return self.tags.get(tag.lower(), 0) >= max(_LEAST_TAGGED, _TAG_SHARE * self.anchored) and is_coinage(tag)

    def vote(self, report: Report, kinds: Kinds) -> None:
        """Count the report's claims, each value once."""
        dead = 0.0
        voted = set()
        # With no word for the incident, or with several incidents, a figure is less surely this one's.
        trust = 1 if self.given or (report.kinds and not report.passing) else _LOOSE
        if report.kinds and not self.given:
            trust *= min(report.belief / _BELIEVED, 1)
        for claim in report.claims:
            if (value := self._value(claim, report)) is None or (claim.slot, value) in voted:
                continue
            if claim.site and not report.name and self._is_abroad(claim.site, report, kinds):
                continue
            voted.add((claim.slot, value))
            is_count = (slot := kinds.slots.get(claim.slot)) is not None and slot.trend
            vote = Support.voted(claim.probability * trust, report.time, report.id, claim.marks if is_count else None)
            self.votes[claim.slot].vote(value, vote)
            dead = max(dead, value) if claim.slot == DEAD else dead
        merit = _merit(report)
        has_room = dead in self.summaries or len(self.summaries) < _MOST_COUNTED
        if has_room and merit > self.summaries.get(dead, (-1,))[0]:
            self.summaries[dead] = merit, report.id, report.text

    def _is_abroad(self, site: Site, report: Report, kinds: Kinds) -> bool:
        own = self.location.point
        if not own or own.country == site.country:
            return False
        is_confirmed = self.witnesses > 1 and report.places and report.sites[0].country == own.country
        if self.witnesses < 3 and not is_confirmed:
            return False  # Its own place is not sure yet.
        return distance(own, site) > 4 * kinds.schema(self.kind).radius

    def _value(self, claim: Claim, report: Report) -> Any:
        """A time as an instant, and a date as text. None if it comes after the post that states it."""
        value, written = claim.value, report.written
        if type(value) is Clock:
            place = self.location.point
            zone = place.zone if place else None
            value = value.date(zone, written) if claim.slot == "date" else value.resolve(zone, written)
        if value is None or written is None or claim.slot not in ("date", "time"):
            return value
        earliest = moments.seconds(value) - EASTMOST.total_seconds() if type(value) is str else value - moments.SKEW
        return None if earliest > report.time else value

    def absorb(self, other: "Incident", kinds: Kinds) -> None:
        self._span(other.first, other.last, other.written)
        self.heat += other.heat * exp((other.last - self.last) / _COOLING)
        for name in self._SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in self._COUNTS:
            for key, weight in getattr(other, name).items():
                getattr(self, name).add(key, weight)
        pairs = [(self.days, other.days), (self.sites, other.sites)]
        for ours, theirs in pairs + [(self.votes[slot], votes) for slot, votes in other.votes.items()]:
            for value, support in theirs.items():
                ours.vote(value, support)
        for dead, summary in other.summaries.items():
            self.summaries[dead] = max(summary, self.summaries.get(dead, summary))
        if self.witnesses >= self._reviewed * _REVIEW_GROWTH:
            self.review(kinds)

    def _span(self, first: float, last: float, written: list[float]) -> None:
        if not self.posts:
            self.first, self.last = first, last
        if last > self.last:
            self.heat *= exp((self.last - last) / _COOLING)
        self.first, self.last = min(self.first, first), max(self.last, last)
        self._set_closing()
        if written:
            self.written = [min(self.written + written), max(self.written + written)]

    def _place(self, kinds: Kinds) -> None:
        self.kind = kinds.leading(self.kinds)
        self.location = self.locate(kinds.schema(self.kind))

    def locate(self, schema: Schema) -> Location:
        """A town that its leading hashtag starts with, as in #MooreTornado, is named by all who use that."""
        name = self.name  # "Milton hits Tampa" is not in Milton.
        others = {site: vote for site, vote in self.sites.items() if site.name != name}
        sites = {s: v for s, v in others.items() if s.kind != "city" or v.weight > _LANDMARK * v.witnesses}
        named = {site: vote.weight for site, vote in (sites or others).items()}
        unplaced = {place: weight for place, weight in self.unplaced.items() if place != name}
        if self.tags and self.has_tag(tag := max(self.tags, key=self.tags.__getitem__)):
            towns = [site for site in named if site.kind == "city" and _starts(tag, site.name)]
            names = [name for name in unplaced if _starts(tag, name)]
            if towns:
                named[max(towns, key=named.__getitem__)] += _TAGGED_TOWN * self.tags[tag]
            elif names:
                unplaced[max(names, key=unplaced.__getitem__)] += _TAGGED_TOWN * self.tags[tag]
        return locate(named, unplaced, schema.radius)

    def review(self, kinds: Kinds, placed: bool = False) -> None:
        if not placed:
            self._place(kinds)
        self._reviewed = self.witnesses
        self.window = max(kinds.schema(self.kind).window, _FAMOUS_WINDOW * (self.named > _FAMOUS))
        self._set_closing()
        most = max(self.names.values(), default=0)
        least = max(_SECOND_NAME_SHARE * most, _NAME_SHARE * self.anchored)
        self.name_keys = {name_key(name) for name, count in self.names.items() if count >= least}
        sized = [name for name, slot in kinds.schema(self.kind).slots.items() if slot.distinguishes is not None]
        self.sizes = {name: self.votes[name].ranked()[0] for name in sized if self.votes.get(name)}

    @property
    def name(self) -> str | None:
        names = [name for name in self.names if name_key(name) in self.name_keys]
        return max(names, key=self.names.__getitem__, default=None)

    def _set_closing(self) -> None:
        self.closes = min(self.last + self.window, self.first + _MOST_WINDOWS * self.window)

    def heat_at(self, time: float) -> float:
        return self.heat * exp(min(self.last - time, 0) / _COOLING)

    def could_be_at(self, when: When) -> bool:
        if self.instant is None:
            return self.first - DAY < when.instant <= self.first + moments.SKEW
        return abs(self.instant - when.instant) <= when.slack

    def votes_for(self, slot: str) -> NoisyOr:
        votes = self.votes.get(slot) or NoisyOr()
        if slot == INJURED and votes:
            return aggregation.survivors(votes, aggregation.standing_toll(self.counts(DEAD)) or 0)
        return votes

    def counts(self, slot: str) -> NoisyOr:
        """The votes for a count, less its strays."""
        others = [self.votes.get(name) or NoisyOr() for name in _OTHER_VICTIMS if slot == DEAD]
        return aggregation.without_strays(self.votes_for(slot), self.named, others)

    def witnesses_on(self, day: int) -> int:
        """Those with a word for it. Days are counted from 1970."""
        return posts.witnesses if (posts := self.days.get((day, True))) else 0

    def first_day(self) -> Support | None:
        """The posts of the day on which it began, passing over a few strays before the rest."""
        named = {day: posts for (day, is_named), posts in self.days.items() if is_named}
        days = named or {day: posts for (day, _), posts in self.days.items()}
        ahead = _NAMED_AHEAD if self.name_keys else _STRAY_DAYS
        total, before = sum(posts.witnesses for posts in days.values()), 0
        for day in sorted(days):
            before += days[day].witnesses
            following = max(days[later].witnesses if later in days else 0 for later in range(day + 1, day + 1 + ahead))
            if days[day].witnesses >= _STRAY_SHARE * following and (following or before >= 0.2 * total):
                return days[day]
        return None

    def as_report(self) -> Report:
        """What its posts agree on, so that it can be compared with another incident as a post is."""
        finest = self.location.finest
        named = sorted(
            ((site, min(v.weight / -_SCENE_LOG / self.witnesses, 1)) for site, v in self.sites.items()),
            key=lambda pair: -pair[1],
        )
        at_home = sum(weight for site, weight in named if finest and site.country == finest.country)
        weight = min(2.5 * at_home, AT_THE_SCENE if self.located else 0.5)
        others = [(site, share) for site, share in named[:4] if site != finest and share >= 0.3 * named[0][1]]
        dead = aggregation.standing_toll(self.counts(DEAD))
        marks = tuple(mark for mark in self.votes[DEAD][dead].marks) if dead else ()
        least = 0.2 * self.anchored
        return Report(
            time=self.first,
            key=0,
            id=self.id,
            written=None,
            witness=0,
            text="",
            tags=tuple(tag for tag in self.tags.ranked()[:5] if self.tags[tag] >= least),
            kinds=tuple(
                sorted((k for k in self.kinds if self.kinds[k] >= 0.2 * self.named), key=lambda kind: kind != self.kind)
            ),
            name=self.name,
            words=tuple((stem, 0.6) for stem in self.words.ranked()[:40] if self.words[stem] >= least),
            places=((finest, weight), *others) if finest else (),
            unplaced=tuple((name, weight) for name in self.unplaced.ranked()[:2]),
            claims=(Claim(DEAD, dead, 1, marks),) if dead else (),
            sizes=tuple(self.sizes.items()),
            when=None if self.instant is None else When(self.instant, 180, firm=True),
            aftershock=2 * self.aftershocks > self.named,
            passing=2 * self.passing > self.named,
        )

    def dump(self) -> Record:
        """For JSON. The state file holds this, so a change to it needs a migration."""
        plain = "id", "given", "first", "last", "written", "heat", "window", "instant", *self._SUMS, *self._COUNTS
        return {name: getattr(self, name) for name in plain} | {
            "days": _dump(self.days),
            "sites": _dump(self.sites),
            "votes": {slot: _dump(votes) for slot, votes in self.votes.items()},
            "summaries": list(self.summaries.items()),
            "review": [
                self.kind,
                [site and tuple(site) for site in self.location],
                sorted(self.name_keys),
                self.sizes,
                self._reviewed,
            ],
        }

    @classmethod
    def load(cls, stored: Record) -> "Incident":
        incident = cls(stored["id"], stored["given"])
        for name in ("first", "last", "written", "heat", "window", "instant", *cls._SUMS):
            setattr(incident, name, stored[name])
        for name in cls._COUNTS:
            setattr(incident, name, Counts(stored.get(name, ())))
        incident.days = NoisyOr({tuple(day): posts for day, posts in _load(stored["days"])})
        incident.sites = NoisyOr({Site(*site): support for site, support in _load(stored["sites"])})
        incident.votes.update({slot: NoisyOr(_load(rows)) for slot, rows in stored["votes"].items()})
        incident.summaries = {dead: tuple(summary) for dead, summary in stored["summaries"]}
        incident.kind, sites, names, incident.sizes, incident._reviewed = stored["review"]
        incident.location, incident.name_keys = Location(*(site and Site(*site) for site in sites)), set(names)
        incident._set_closing()
        return incident


def _starts(tag: str, name: str) -> bool:
    return len(name) > 3 and tag[0] == name[0].lower() and fold(tag).startswith(re.sub(r"\W", "", fold(name)))


def founded_by(report: Report) -> Incident:
    """Its id comes from its first report alone, so that it is the same in a rerun and stays as the incident grows."""
    happened = report.when.instant if report.when else report.time
    day = moments.date_of(happened).replace("-", "") if report.time else "undated"
    called = report.name or (report.places[0][0].name if report.places else "")
    digest = blake2s(f"{report.key} {report.kinds[0]}".encode(), digest_size=3).hexdigest()
    parts = [report.kinds[0], day, re.sub(r"[^a-z0-9]+", "-", fold(called)).strip("-"), digest]
    return Incident("-".join(filter(None, parts)), given=False)


def _merit(report: Report) -> float:
    """How well a post tells the incident to someone who knows nothing of it."""
    place = report.places[0][1] if report.places else 0
    facts = min(len({claim.slot for claim in report.claims}), 3)
    clutter = len(report.tags) / 5 + report.text.count("@") / 3 + report.text.rstrip().endswith(("…", "..."))
    return round(max(2 * bool(report.kinds) + 2 * report.belief + 2 * place + facts / 2 - clutter, 0), 3)


def _dump(votes: NoisyOr) -> list[Any]:
    return [
        [
            tuple(value) if isinstance(value, tuple) else value,
            c.weight,
            c.witnesses,
            c.cited,
            [*c.hours.items()],
            c.marks,
        ]
        for value, c in votes.items()
    ]


def _load(rows: list[Any]) -> list[tuple[Any, Support]]:
    return [
        (value, Support(weight, witnesses, list(map(tuple, cited)), dict(hours), marks))
        for value, weight, witnesses, cited, hours, marks in rows
    ]
