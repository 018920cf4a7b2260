"""Which year a history means by "on 5 June": a ranker chooses among the years that the text names around it.

The date named last is often an aside ("the treaty of 1839"), where a heading holds for a whole section. The features
use no words, so models/narrative.stf serves every language. recipes/narrative.py trains it.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from stfilters import archive, packs
from stfilters.temporal.context import Timex
from stfilters.temporal.placing.timeline import Days, anchor_all, is_narrative

Choice = dict[int, Counter[str]]  # the features of each year that may be meant

_BEFORE, _BEHIND = 6, 2  # dates with a year that are looked at
# In log odds. Set by cross-validation on the train splits, so that short texts do not lose to the rule.
_HEAD_START = 1.0
_YEARS = range(1000, 3000)
_MONTH_OF_PORTION: dict[str | None, int] = {"START": 1, "END": 12}  # "the end of the year"
_KIND, _VERSION = "narrative ranker", 1


def fill_years(timexes: list[Timex], days: Days, text: str) -> None:
    """Give a narrative's months and days their years."""
    for timex, choice in list(choices(timexes, days, text)):
        timex.expression = timex.expression._replace(year=best(choice, _weights()), unit=None, step=None)


def best(choice: Choice, weights: dict[str, float]) -> int:
    """The year that the text has reached, unless another scores clearly higher."""
    scores = {year: sum(weights.get(name, 0) * count for name, count in choice[year].items()) for year in choice}
    scores[next(iter(choice))] += _HEAD_START
    return max(scores, key=scores.__getitem__)


def choices(timexes: list[Timex], days: Days, text: str) -> Iterator[tuple[Timex, Choice]]:
    """In a narrative, each date that lacks its year. The first of its years is the one that the text has reached."""
    if not is_narrative([timex.expression for timex in timexes], days, is_report=True):
        return
    placements = anchor_all(tuple(timex.in_context for timex in timexes), days, is_report=True)
    dated = [at for at, timex in enumerate(timexes) if timex.expression.year in _YEARS]
    for at, (timex, placement) in enumerate(zip(timexes, placements, strict=True)):
        e, period = timex.expression, placement and placement.period
        lacks_year = (e.is_loose and (e.month or e.division)) or (e.unit == "year" and e.step == 0)
        if lacks_year and not timex.continues and period and period.start.year in _YEARS:
            cut = bisect(dated, at)
            before = [timexes[other] for other in dated[max(0, cut - _BEFORE) : cut][::-1]]
            behind = [timexes[other] for other in dated[cut : cut + _BEHIND]]
            month = period.start.month if e.month or e.division else _MONTH_OF_PORTION.get(e.mod, 6)
            yield timex, _choice(timex, period.start.year, month, before, behind, text)


def _choice(timex: Timex, reached: int, month: int, before: list[Timex], behind: list[Timex], text: str) -> Choice:
    choice: Choice = defaultdict(Counter, {reached: Counter(["reached"])})
    for rank, other in enumerate(before):
        e = other.expression
        is_heading = text[other.end : other.end + 3].lstrip(" ").startswith("\n")
        is_far = text.find("\n\n", other.end, timex.start) >= 0
        months_on = max(-6, min(6, month - e.month)) // 2 if e.month else None
        traits = (
            f"{rank} back, a {'day' if e.day else 'month' if e.month or e.division else 'year'}",
            f"{min(rank, 2)} back, heading {is_heading}, other paragraph {is_far}",
            f"{min(rank, 1)} back, months on {months_on}",
            f"{min(rank, 1)} back, ends a range {bool(other.continues)}",
        )
        for later in (0, 1):
            choice[(e.year or 0) + later].update(f"+{later}: {trait}" for trait in traits)
    for rank, other in enumerate(behind):
        e = other.expression
        for year, features in choice.items():
            years_on = max(-3, min(3, (e.year or 0) - year))
            features[f"{rank} ahead, years on {years_on}, later month {e.month and e.month >= month}"] += 1
    return choice


def save(weights: dict[str, float], path: Path) -> None:
    archive.write(path, _KIND, _VERSION, {"weights": weights}, {})


@cache
def _weights() -> dict[str, float]:
    return dict(archive.read(packs.model_file("narrative.stf"), _KIND, _VERSION)[0]["weights"])
