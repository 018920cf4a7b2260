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
class Support:
    """One value for a slot, and its witnesses. A post and its retweets are one witness, with one vote."""

    weight: float = 0.0  # -log(1 - confidence), which still ranks values when their confidence rounds to 1
    witnesses: int = 0
    cited: list[tuple[float, str]] = field(default_factory=list)  # the time and id of the first posts
    hours: dict[int, float] = field(default_factory=dict)  # for a count: the weight that it got in each hour
    marks: dict[str, int] = field(default_factory=dict)  # how many witnesses gave it each of `cues.FIGURE_MARKS`

    @classmethod
    def voted(cls, probability: float, time: float, post_id: str, marks: Iterable[str] | None = None) -> "Support":
        """One witness's vote. `marks` are for a count, whose history is kept."""
        weight = -log1p(-min(probability, _SUREST))
        if marks is None:
            return cls(weight, 1, [(time, post_id)])
        return cls(weight, 1, [(time, post_id)], {int(time // HOUR): weight}, dict.fromkeys(marks, 1))

    def absorb(self, other: "Support") -> None:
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


class NoisyOr(dict[Any, Support]):
    """The votes for one slot of one incident: the support of each value."""

    def vote(self, value: Any, vote: Support) -> None:
        if (support := self.get(value)) is not None:
            support.absorb(vote)
            return
        if len(self) == 2 * _MOST_VALUES:
            for weak in self.ranked()[_MOST_VALUES:]:
                del self[weak]
        self[value] = vote

    def ranked(self) -> list[Any]:
        """The values, likeliest first. Of two that are as likely, the one reported later may be the correction."""
        return sorted(self, key=lambda value: (-round(self[value].weight, 6), -self[value].first, str(value)))


def without_strays(votes: NoisyOr, crowd: int, others: Iterable[NoisyOr] = ()) -> NoisyOr:
    """Less the figures that too few of a `crowd` of witnesses give. A death toll is also checked against `others`."""
    others = list(others)

    def is_stray(value: float, own: Support) -> bool:
        if own.witnesses >= _FEW or not value:
            return False
        if own.is_mostly(ECHO) or (crowd > _SMALL_CROWD and own.is_mostly(cues.PART)):
            return True
        for other in others:  # The number of the injured is often passed on as that of the dead.
            alike = _witnesses_near(value, _STEP, other)
            if value >= _HEADLINE_TOLL and alike > _FEW * _witnesses_near(value, _STEP, votes):
                return True
        is_loose = own.marks.get(LOOSE) == own.witnesses
        least_crowd, least_toll = (_LOOSE_CROWD, _LOOSE_TOLL) if is_loose else (_CROWD, _HEADLINE_TOLL)
        is_headline = bool(others) and crowd >= least_crowd and value >= least_toll
        return is_headline and _witnesses_near(value, _HEADLINE_STEP, votes) == (own.witnesses if is_loose else 1)

    return NoisyOr({value: own for value, own in votes.items() if not is_stray(value, own)})


def survivors(hit: NoisyOr, dead: float) -> NoisyOr:
    """The votes for the injured of a small incident, whose count also falls. Tuned on shootings train.

    Of "5 shot", 4 are injured if another post has one dead. A figure yields to a lower one that more posts give since.
    """
    if sum(own.witnesses for own in hit.values()) > _SMALL_CROWD:
        return hit
    alive = NoisyOr()
    for value, own in hit.items():
        if not own.is_mostly(cues.WITH_DEAD) or not dead:
            alive.vote(value, deepcopy(own))
        elif value > dead:
            alive.vote(value - dead, deepcopy(own))
    counts = {
        value: own for value, own in alive.items() if value and not _is_soft(own) and not own.is_mostly(cues.PART)
    }

    def is_outvoted(value: float, own: Support) -> bool:
        lower = (support.cited for figure, support in counts.items() if figure < value)
        return any(sum(time >= own.first for time, _ in cited) > own.witnesses for cited in lower)

    return NoisyOr({value: own for value, own in alive.items() if not is_outvoted(value, own)})


def _witnesses_near(value: float, factor: float, votes: NoisyOr) -> int:
    return sum(support.witnesses for figure, support in votes.items() if value / factor <= figure <= value * factor)


def standing_toll(votes: NoisyOr) -> float | None:
    """The figure that stands at the end, for a count that rises as news comes in: the highest that is credible."""
    figures = sorted((value for value in votes if value > 0), reverse=True)
    exact = [value for value in figures if not _is_soft(votes[value])]
    for value in figures:
        if _is_credible(value, votes, exact):
            return float(value)
    return float(max(figures, key=lambda value: votes[value].weight)) if figures and 0 not in votes else None


def _is_soft(support: Support) -> bool:
    """Whether it is only feared, or says no more than "dozens"."""
    if cues.REVISED in support.marks:  # "from 51 to 24" is no range
        return False
    return support.is_mostly(cues.FEARED) or support.marks.get(cues.VAGUE, 0) == support.witnesses


def _is_credible(value: float, votes: NoisyOr, exact: list[float]) -> bool:
    own, since = votes[value], votes[value].middle_hour
    lower = {
        other: votes[other]
        for other in (*exact, 0)
        if other < value and other in votes and not votes[other].is_mostly(cues.PART)
    }
    against = 0.0
    for other, support in lower.items():
        is_later = (support.middle_hour, support.first) > (since, own.first)
        if is_later and cues.REVISED in support.marks and support.weight >= own.weight_after(support.middle_hour + 1):
            return False
        is_correction = is_later and other * _STEP < value and support.witnesses > 1
        weight = support.weight_after(since + (not is_later))
        against = max(against, weight * (_CORRECTION if is_correction else _OLD_NEWS))
    if _is_soft(own):
        # A guess yields to any count that is near it or comes after it.
        is_counted = any(value / _STEP <= other for other in lower)
        return not is_counted and not against and sum(support.weight for support in lower.values()) <= own.weight
    if against > own.weight + sum(votes[other].weight for other in exact if value < other <= value * _STEP):
        return False
    for other, support in lower.items():
        for factor, share, enough in _RISES:
            if other and value > factor * other:
                # The figures on the way there vouch for it, as do those that are a little higher.
                near = (votes[step].weight for step in exact if max(value / factor, other * _STEP) <= step <= value * 2)
                if support.witnesses > 1 and sum(near) < min(share * support.weight, enough):
                    return False
                break
    return True


def peak(votes: NoisyOr) -> float | None:
    """For a strength, such as a wind speed: the highest figure that more than a stray post gives."""
    figures = [value for value in votes if not _is_soft(votes[value])] or list(votes)
    least = _PEAK_SHARE * max((votes[value].witnesses for value in figures), default=0)
    return max((float(value) for value in figures if votes[value].witnesses >= least), default=None)


def is_outdated(count: Support, dead: NoisyOr) -> bool:
    """Whether the death toll has grown many times over since the count was last given, and has long passed it."""
    final, last = standing_toll(dead) or 0, max(count.hours)
    then = [value for value, support in dead.items() if min(support.hours) <= last]
    return final >= _HEADLINE_TOLL and bool(then) and _OUTGROWN * max(then) <= final


def latest_count(votes: NoisyOr) -> float | None:
    """For a count that also falls, such as that of the missing: the figure with most backing of late."""
    figures = [value for value in votes if not _is_soft(votes[value])] or list(votes)
    if not figures:
        return None
    now = max(hour for value in figures for hour in votes[value].hours)

    def backing(value: float) -> tuple[float, float]:
        hours = votes[value].hours
        return round(sum(w * exp((hour - now) * HOUR / _FADING) for hour, w in hours.items()), 6), votes[value].first

    return float(max(figures, key=backing)) or None


def history(votes: NoisyOr, final: float, rising: bool) -> list[tuple[float, float]]:
    """When each figure that led up to the final one took hold, and that figure. Rumours and stragglers are left out."""
    last = votes[final]
    ends = (last.middle_hour + 1) * HOUR
    earlier = [
        value
        for value in sorted(votes, key=lambda value: (votes[value].first, value))
        if value and value != final and votes[value].first < ends and votes[value].first <= last.cited[-1][0]
        if not votes[value].is_mostly(cues.PART) or votes[value].witnesses >= _FEW
    ]
    if rising:
        lower = [value for value in earlier if value < final]
        # A higher figure belongs if it was widely given and then corrected.
        least = max(_FEW, last.witnesses / 4)
        higher = [
            v for v in earlier if v > final and votes[v].witnesses >= least and votes[v].middle_hour < last.middle_hour
        ]
        steps = _best_ascent([value for value in earlier if value in lower or value in higher], votes)
    else:
        least = min(max(support.witnesses for support in votes.values()) / 4, 2)
        steps = [value for value in earlier if votes[value].witnesses >= least]
    since = votes[steps[-1]].first if steps else last.first
    return [*((votes[value].first, value) for value in steps), (min(t for t, _ in last.cited if t >= since), final)]


def _best_ascent(figures: list[float], votes: NoisyOr) -> list[float]:
    """Of the figures, in their order, the rising run that has most backing."""
    runs: list[tuple[float, list[float]]] = []
    for value in figures:
        weight, run = max(((weight, run) for weight, run in runs if run[-1] < value), default=(0.0, []))
        backing = min(votes[value].weight, 1) if votes[value].is_mostly(cues.PART) else votes[value].weight
        runs.append((weight + log1p(backing), [*run, value]))
    return max(runs, default=(0.0, []))[1]
