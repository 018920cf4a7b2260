"""The period that --since and --until give, and whether a post or a template falls in it."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from stfilters import packs, timestamps
from stfilters.errors import BadRecord, StfiltersError
from stfilters.records import Record, Span, is_known_time, time_of_writing
from stfilters.temporal import zones
from stfilters.temporal.expression import Expression
from stfilters.temporal.zones import Interval

Bound = str | date | datetime

_SECOND, _DAY = timedelta(seconds=1), timedelta(days=1)
_MONTH = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?")
_WEEK = re.compile(r"(\d{4})-?W(\d\d)")
_TIME_OF_DAY = re.compile(r"\d:\d\d|\d\d,? \d\d?[.h]\d\d(?![\d.])|\d{8}T?\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WITH_ZONE = re.compile(r"(.+?)(?:\s+|(?<=\d)(?=[Z+]))([A-Z]{1,4}|\w+/[\w/+-]+|(?:UTC|GMT)?[+-]\d[\d:]*)")
_EXAMPLES = "write it as 2015-05-13, 2015-05-13T14:30, 2015-05, yesterday, 'last week' or '3 days'"


class Period:
    """From the start of `since` to the end of `until`, which are in `zone` unless they name their own."""

    def __init__(
        self, since: Bound | None, until: Bound | None, zone: str | None, order: str | None, now: datetime | None = None
    ) -> None:
        (since, first_zone), (until, last_zone) = _zone_apart(since), _zone_apart(until)
        self._zone = timestamps.open_zone(first_zone or last_zone or zone or "UTC")
        now = (now or datetime.now(timezone.utc)).astimezone(timezone.utc).replace(tzinfo=None, microsecond=0)
        start = _interval("--since", since, first_zone or zone, order, now)[0] if since is not None else datetime.min
        end = _interval("--until", until, last_zone or zone, order, now)[1] if until is not None else datetime.max
        self.start, self.end = _stamp(start), _stamp(end)
        # "In 2015" says nothing of one day. The rest is room for a time whose zone is not known.
        self._longest = max(end - start, 7 * _DAY) + 2 * _DAY
        if self.start >= self.end:
            raise StfiltersError(f"--since is {self.start}, and --until ends before that, at {self.end}; swap them")
        self._has_day = lru_cache(4096)(self._overlaps_day)

    def was_written(self, post: Record) -> bool:
        stamp = time_of_writing(post)
        return stamp is not None and self.start <= stamp < self.end and is_known_time(stamp)

    def is_spoken_of(self, post: Record) -> bool:
        return any(self._overlaps(span) for span in post.get("spans", ()) if span.get("interval"))

    def had_posts(self, template: Record) -> bool:
        """A line of a knowledge base has no posts, and goes by its date."""
        first, last = template.get("first_post_at"), template.get("last_post_at")
        return first < self.end and last >= self.start if first and last else self.happened(template)

    def happened(self, template: Record) -> bool:
        day, clock = (str(template["slots"].get(name) or "") for name in ("date", "time"))
        if timestamps.is_canonical(stamp := f"{day}T{clock[:8]}{':00' * (len(clock) == 5)}Z"):
            return self.start <= stamp < self.end
        return bool(_DATE.match(day)) and self._has_day(day[:10])

    def _overlaps(self, timex: Span) -> bool:
        """The author's day is taken for the reader's day of that date. In UTC, it would touch two or three of them."""
        start, end = (datetime.fromisoformat(stamp[:19]) for stamp in timex["interval"])
        if end - start > self._longest:
            return False
        if end - start >= _DAY and (day := _DATE.match(timex.get("value") or "")):
            return self._has_day(day[0])
        if timex.get("type") == "DATE" and end - start > 2 * zones.EASTMOST:  # Likewise the edges of a week or month.
            start, end = start + zones.EASTMOST, end - zones.EASTMOST
        return _stamp(start) < self.end and _stamp(end) > self.start

    def _overlaps_day(self, day: str) -> bool:
        start, end = _days(date.fromisoformat(day), 1, self._zone)
        return _stamp(start) < self.end and _stamp(end) > self.start


def _zone_apart(bound: Bound | None) -> tuple[Bound | None, str | None]:
    """A day or a longer time, and the zone that follows it: "2015-05-13 CET". A time of day is read with its zone."""
    found = _WITH_ZONE.fullmatch(bound.strip()) if isinstance(bound, str) else None
    if found and not _TIME_OF_DAY.search(found[1]) and (zone := timestamps.zone_name(found[2])):
        return found[1], zone
    return bound, None


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds") + "Z"


def _days(first: date, count: int, zone: tzinfo) -> Interval:
    start = datetime.combine(first, time())
    return zones.in_utc(start, start + count * _DAY, zone) or (start, start + count * _DAY)


def _interval(option: str, bound: Bound, zone: str | None, order: str | None, now: datetime) -> Interval:
    """All the time that a bound stands for: a second, a day, a week, a month or a year."""
    text = bound.isoformat() if isinstance(bound, date) else str(bound).strip()
    try:
        if found := _in_figures(text, zone, order) or _in_words(text, timestamps.open_zone(zone or "UTC"), now):
            return found
    except timestamps.AmbiguousDate as error:
        raise StfiltersError(f"{option}: {error}") from None
    except (ValueError, OverflowError):
        pass
    raise StfiltersError(f"{option}: cannot read {text!r:.80} as a time; {_EXAMPLES}")


def _in_figures(text: str, zone: str | None, order: str | None) -> Interval | None:
    """What programs and spreadsheets write."""
    clock = timestamps.open_zone(zone or "UTC")
    if found := _MONTH.fullmatch(text):
        year, month = int(found[1]), int(found[2] or 0)
        first, after = date(year, month or 1, 1), date(year + (month in (0, 12)), month % 12 + 1, 1)
        return _days(first, (after - first).days, clock)
    if found := _WEEK.fullmatch(text):
        return _days(date.fromisocalendar(int(found[1]), int(found[2]), 1), 7, clock)
    if not re.search(r"\d{4}|\d[./-]\d\d?[./-]\d\d", text):  # With no year, "13 May 14:30" is for the words.
        return None
    try:
        moment = datetime.fromisoformat(timestamps.read_timestamp(text, zone, order)[0][:19])
    except timestamps.AmbiguousDate:
        raise
    except BadRecord:
        return None
    if _TIME_OF_DAY.search(text):
        return moment, moment + _SECOND
    return _days(date.fromisoformat(timestamps.read_date(text, order)), 1, clock)


def _in_words(text: str, zone: tzinfo, now: datetime) -> Interval | None:
    """As `tag-time` reads it in the past tense. A length of time, such as "3 days", is that long before now."""
    from stfilters.temporal.placing.periods import shifted, whole_units
    from stfilters.temporal.placing.timeline import anchor_all
    from stfilters.temporal.tense import Tense

    if not (meant := _expression(text.lower().removeprefix("-"))):
        return None
    if meant.ref == "PRESENT_REF":
        return now, now + _SECOND
    if meant.length and not (meant.every or meant.names_time or meant.names_date_itself):
        moment = now
        for amount, unit in whole_units(meant.length):
            if amount is None or unit == "weekend":  # "a few days"
                return None
            moment = shifted(moment, (meant.direction or meant.step or -1) * amount, unit)
        if meant.direction and meant.smallest_unit not in ("hour", "minute", "second"):  # "a week ago" is a day.
            return _days(zones.local_time(moment, zone).date(), 1, zone)
        return moment, (now if meant.step == -1 else moment) + _SECOND
    today = datetime.combine(zones.local_time(now, zone), time())
    [placed] = anchor_all(((meant, Tense.PAST, 0),), (today,), False)
    clock = (meant.zone and zones.zone_named(zones.stated_zone(meant.zone, zone, now))) or zone
    return zones.in_utc(placed.period.start, placed.period.end, clock) if placed and placed.period else None


def _expression(phrase: str) -> Expression | None:
    """In the first language that can read all of it, whether the day or the month comes first."""
    from stfilters.temporal.reading.parser import read_phrase
    from stfilters.temporal.reading.vocabulary import vocabulary

    for lang in sorted(packs.languages(), key=lambda lang: not packs.setting(lang, "month_first")):
        readings = {read_phrase(phrase, "", lang, month_first) for month_first in (False, True)} - {()}
        match list(readings):
            case [[(start, end, expression)]] if end >= len(phrase.rstrip(".")):
                if all(atom.kind == "the" for atom in vocabulary(lang).atoms(phrase[:start])):
                    return expression
            case [_, _]:
                return None
    return None
