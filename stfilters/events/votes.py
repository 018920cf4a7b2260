"""Weighing a slot's values by noisy-or (Diamonds section 2.4), and following a toll as it changes."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from math import exp, expm1, log1p
from typing import Any

from stfilters.events import cues
from stfilters.events.moments import HOUR

MOST_CITED = 20  # posts, in the evidence for one value
ECHO = "@echo"  # beside `cues.FIGURE_MARKS`: the figure is also the toll of a larger incident nearby
LOOSE = "@loose"  # and: its clause has no word for an incident, no place and no hashtag
_SUREST = 0.99  # No single mention is certain, which keeps the logarithm finite.
_MOST_VALUES = 200  # for one slot of one incident; beyond twice this, the least backed are forgotten

# The following were tuned on crisis-stream and pheme, train and dev.
_STEP = 1.25  # Figures within this factor of each other are much the same.
# A figure that is higher than a well-backed one by at least this factor needs this share of its backing, or this much.
_RISES = ((8, 0.6, 12.0), (2, 0.2, 10.0), (_STEP, 0.1, 4.0))
# How much a lower figure tells against a higher one, for each post that gives it afterwards: if it is mostly given
# afterwards, as a correction is; and if it is only old news.
_CORRECTION, _OLD_NEWS = 2.0, 0.35
# Among so many witnesses, a toll this high that is true is given by more than one, or else a third of it is.
_CROWD, _HEADLINE_TOLL, _HEADLINE_STEP = 200, 50, 3
_LOOSE_CROWD, _LOOSE_TOLL = 20, 10  # the same for a figure whose clause does not say what it is the toll of
_FEW = 3  # witnesses
_SMALL_CROWD = 50  # Among more witnesses than this, "a man was hurt" from a few of them is not the count.
_PEAK_SHARE = 0.15  # of the witnesses of the commonest figure
_OUTGROWN = 5  # the factor by which a death toll must grow for the other counts of its time to be out of date
_FADING = 24 * HOUR  # the time in which a report of a count that also falls loses most of its weight


@dataclass(slots=True)
class Candidate:
    """One value for a slot, and its witnesses. A post and its retweets are one witness, with one vote."""

    weight: float = 0.0  # -log(1 - confidence), which still ranks values when their confidence rounds to 1
    witnesses: int = 0
    cited: list[tuple[float, str]] = field(default_factory=list)  # the time and id of the first posts
    hours: dict[int, float] = field(default_factory=dict)  # for a count: the weight that it got in each hour
    marks: dict[str, int] = field(default_factory=dict)  # how many witnesses gave it each of `cues.FIGURE_MARKS`

    @classmethod
    def voted(cls, probability: float, time: float, post_id: str, marks: Iterable[str] | None = None) -> "Candidate":
        """One witness's vote. `marks` are for a count, whose history is kept."""
        weight = -log1p(-min(probability, _SUREST))
        if marks is None:
            return cls(weight, 1, [(time, post_id)])
        return cls(weight, 1, [(time, post_id)], {int(time // HOUR): weight}, dict.fromkeys(marks, 1))

    def absorb(self, other: "Candidate") -> None:
        self.weight += other.weight
        self.witnesses += other.witnesses
        if len(self.cited) < MOST_CITED or other.cited[0] < self.cited[-1]:
            self.cited = sorted(self.cited + other.cited)[:MOST_CITED]
        for hour, weight in other.hours.items():
            self.hours[hour] = self.hours.get(hour, 0) + weight
        for mark, count in other.marks.items():
            self.marks[mark] = self.marks.get(mark, 0) + count

    @property
    def confidence(self) -> float:
        return -expm1(-self.weight)

    @property
    def first(self) -> float:
        return self.cited[0][0]

    @property
    def posts(self) -> list[str]:
        return list(dict.fromkeys(post_id for _, post_id in self.cited))

    def is_mostly(self, mark: str) -> bool:
        return 2 * self.marks.get(mark, 0) >= self.witnesses

    def weight_after(self, hour: float) -> float:
        return sum(weight for at, weight in self.hours.items() if at >= hour)

    @property
    def middle_hour(self) -> int:
        """The hour by which it had half its weight."""
        weight = 0.0
        for hour in sorted(self.hours):
            if (weight := weight + self.hours[hour]) >= self.weight / 2 - 1e-9:
                break
        return hour


class Ballot(dict[Any, Candidate]):
    """The candidates for one slot of one incident, by value."""

    def vote(self, value: Any, vote: Candidate) -> None:
        if (candidate := self.get(value)) is not None:
            candidate.absorb(vote)
            return
        if len(self) == 2 * _MOST_VALUES:
            for weak in self.ranked()[_MOST_VALUES:]:
                del self[weak]
        self[value] = vote

    def ranked(self) -> list[Any]:
        """The values, likeliest first. Of two that are as likely, the one reported later may be the correction."""
        return sorted(self, key=lambda value: (-round(self[value].weight, 6), -self[value].first, str(value)))


def without_strays(ballot: Ballot, crowd: int, others: Iterable[Ballot] = ()) -> Ballot:
    """Less the figures that too few of a `crowd` of witnesses give. A death toll is also checked against `others`."""
    others = list(others)

    def is_stray(value: float, own: Candidate) -> bool:
        if own.witnesses >= _FEW or not value:
            return False
        if own.is_mostly(ECHO) or (crowd > _SMALL_CROWD and own.is_mostly(cues.PART)):
            return True
        for other in others:  # The number of the injured is often passed on as that of the dead.
            alike = _witnesses_near(value, _STEP, other)
            if value >= _HEADLINE_TOLL and alike > _FEW * _witnesses_near(value, _STEP, ballot):
                return True
        is_loose = own.marks.get(LOOSE) == own.witnesses
        least_crowd, least_toll = (_LOOSE_CROWD, _LOOSE_TOLL) if is_loose else (_CROWD, _HEADLINE_TOLL)
        is_headline = bool(others) and crowd >= least_crowd and value >= least_toll
        return is_headline and _witnesses_near(value, _HEADLINE_STEP, ballot) == (own.witnesses if is_loose else 1)

    return Ballot({value: own for value, own in ballot.items() if not is_stray(value, own)})


def survivors(hit: Ballot, dead: float) -> Ballot:
    """The ballot for the injured of a small incident, whose count also falls. Tuned on shootings train.

    Of "5 shot", 4 are injured if another post has one dead. A figure yields to a lower one that more posts give since.
    """
    if sum(own.witnesses for own in hit.values()) > _SMALL_CROWD:
        return hit
    alive = Ballot()
    for value, own in hit.items():
        if not own.is_mostly(cues.WITH_DEAD) or not dead:
            alive.vote(value, deepcopy(own))
        elif value > dead:
            alive.vote(value - dead, deepcopy(own))
    counts = {
        value: own for value, own in alive.items() if value and not _is_soft(own) and not own.is_mostly(cues.PART)
    }

    def is_outvoted(value: float, own: Candidate) -> bool:
        lower = (votes.cited for figure, votes in counts.items() if figure < value)
        return any(sum(time >= own.first for time, _ in cited) > own.witnesses for cited in lower)

    return Ballot({value: own for value, own in alive.items() if not is_outvoted(value, own)})


def _witnesses_near(value: float, factor: float, ballot: Ballot) -> int:
    return sum(votes.witnesses for figure, votes in ballot.items() if value / factor <= figure <= value * factor)


def standing_toll(ballot: Ballot) -> float | None:
    """The figure that stands at the end, for a count that rises as news comes in: the highest that is credible."""
    figures = sorted((value for value in ballot if value > 0), reverse=True)
    exact = [value for value in figures if not _is_soft(ballot[value])]
    for value in figures:
        if _is_credible(value, ballot, exact):
            return float(value)
    return float(max(figures, key=lambda value: ballot[value].weight)) if figures and 0 not in ballot else None


def _is_soft(candidate: Candidate) -> bool:
    """Whether it is only feared, or says no more than "dozens"."""
    if cues.REVISED in candidate.marks:  # "from 51 to 24" is no range
        return False
    return candidate.is_mostly(cues.FEARED) or candidate.marks.get(cues.VAGUE, 0) == candidate.witnesses


def _is_credible(value: float, ballot: Ballot, exact: list[float]) -> bool:
    own, since = ballot[value], ballot[value].middle_hour
    lower = {
        other: ballot[other]
        for other in (*exact, 0)
        if other < value and other in ballot and not ballot[other].is_mostly(cues.PART)
    }
    against = 0.0
    for other, candidate in lower.items():
        is_later = (candidate.middle_hour, candidate.first) > (since, own.first)
        if (
            is_later
            and cues.REVISED in candidate.marks
            and candidate.weight >= own.weight_after(candidate.middle_hour + 1)
        ):
            return False
        is_correction = is_later and other * _STEP < value and candidate.witnesses > 1
        weight = candidate.weight_after(since + (not is_later))
        against = max(against, weight * (_CORRECTION if is_correction else _OLD_NEWS))
    if _is_soft(own):
        # A guess yields to any count that is near it or comes after it.
        is_counted = any(value / _STEP <= other for other in lower)
        return not is_counted and not against and sum(candidate.weight for candidate in lower.values()) <= own.weight
    if against > own.weight + sum(ballot[other].weight for other in exact if value < other <= value * _STEP):
        return False
    for other, candidate in lower.items():
        for factor, share, enough in _RISES:
            if other and value > factor * other:
                # The figures on the way there vouch for it, as do those that are a little higher.
                near = (
                    ballot[step].weight for step in exact if max(value / factor, other * _STEP) <= step <= value * 2
                )
                if candidate.witnesses > 1 and sum(near) < min(share * candidate.weight, enough):
                    return False
                break
    return True


def peak(ballot: Ballot) -> float | None:
    """For a strength, such as a wind speed: the highest figure that more than a stray post gives."""
    figures = [value for value in ballot if not _is_soft(ballot[value])] or list(ballot)
    least = _PEAK_SHARE * max((ballot[value].witnesses for value in figures), default=0)
    return max((float(value) for value in figures if ballot[value].witnesses >= least), default=None)


def is_outdated(count: Candidate, dead: Ballot) -> bool:
    """Whether the death toll has grown many times over since the count was last given, and has long passed it."""
    final, last = standing_toll(dead) or 0, max(count.hours)
    then = [value for value, votes in dead.items() if min(votes.hours) <= last]
    return final >= _HEADLINE_TOLL and bool(then) and _OUTGROWN * max(then) <= final


def latest_count(ballot: Ballot) -> float | None:
    """For a count that also falls, such as that of the missing: the figure with most backing of late."""
    figures = [value for value in ballot if not _is_soft(ballot[value])] or list(ballot)
    if not figures:
        return None
    now = max(hour for value in figures for hour in ballot[value].hours)

    def backing(value: float) -> tuple[float, float]:
        hours = ballot[value].hours
        return round(sum(w * exp((hour - now) * HOUR / _FADING) for hour, w in hours.items()), 6), ballot[value].first

    return float(max(figures, key=backing)) or None


def history(ballot: Ballot, final: float, rising: bool) -> list[tuple[float, float]]:
    """When each figure that led up to the final one took hold, and that figure. Rumours and stragglers are left out."""
    last = ballot[final]
    ends = (last.middle_hour + 1) * HOUR
    earlier = [
        value
        for value in sorted(ballot, key=lambda value: (ballot[value].first, value))
        if value and value != final and ballot[value].first < ends and ballot[value].first <= last.cited[-1][0]
        if not ballot[value].is_mostly(cues.PART) or ballot[value].witnesses >= _FEW
    ]
    if rising:
        lower = [value for value in earlier if value < final]
        # A higher figure belongs if it was widely given and then corrected.
        least = max(_FEW, last.witnesses / 4)
        higher = [
            v
            for v in earlier
            if v > final and ballot[v].witnesses >= least and ballot[v].middle_hour < last.middle_hour
        ]
        steps = _best_ascent([value for value in earlier if value in lower or value in higher], ballot)
    else:
        least = min(max(votes.witnesses for votes in ballot.values()) / 4, 2)
        steps = [value for value in earlier if ballot[value].witnesses >= least]
    since = ballot[steps[-1]].first if steps else last.first
    return [*((ballot[value].first, value) for value in steps), (min(t for t, _ in last.cited if t >= since), final)]


def _best_ascent(figures: list[float], ballot: Ballot) -> list[float]:
    """Of the figures, in their order, the rising run that has most backing."""
    runs: list[tuple[float, list[float]]] = []
    for value in figures:
        weight, run = max(((weight, run) for weight, run in runs if run[-1] < value), default=(0.0, []))
        backing = min(ballot[value].weight, 1) if ballot[value].is_mostly(cues.PART) else ballot[value].weight
        runs.append((weight + log1p(backing), [*run, value]))
    return max(runs, default=(0.0, []))[1]
