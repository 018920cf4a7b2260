"""What a time expression says, before it is tied to any date."""

from typing import NamedTuple

Length = tuple[tuple[float | None, str], ...]  # (amount, unit) pairs; the amount of "a few days" is None
CLOCK_UNITS = ("second", "minute", "hour")


class Expression(NamedTuple):
    """The fields that the words gave. "Next Friday at 8 pm" sets step, weekday, hour, minute and meridiem."""

    # A name in the calendar
    year: int | None = None
    short_year: int | None = None
    epoch: str | None = None  # a decade "199" or "XX9", a century "19", a millennium "1"
    era: str | None = None  # "BC" or "AD"
    division: str | None = None  # of a year: a season "SU", a quarter "Q3", a half "H1"
    month: int | None = None
    day: int | None = None
    weekday: int | None = None  # Monday is 1
    weekend: bool | None = None
    holiday: str | None = None
    nth: tuple[int, str | int] | None = None  # the nth unit or weekday of a period; -1 is the last

    grain: str | None = None  # the unit meant, where it is wider than the date named: "the week of 4 May"

    # A time of day
    part: str | None = None
    eve: bool | None = None  # the night that leads up to the day
    hour: int | None = None
    minute: int | None = None
    second: int | None = None
    meridiem: str | None = None
    zone: str | None = None
    dial: str | None = None  # the hour may be on the 12-hour clock, "spoken" (half past three) or "written" (3:30)

    # A move from the present
    step: int | None = None  # last -1, this 0, next 1
    unit: str | None = None  # what is stepped through; without it, the named weekday, month or holiday
    length: Length | None = None
    direction: int | None = None  # turns the length into an offset: ago -1, from now 1
    tentative: bool | None = None  # "in two hours" is an offset, unless something was done in two hours
    anaphoric: bool | None = None  # moves from the date named before, not from the present

    every: bool | None = None
    workdays: bool | None = None  # a set of the days from Monday to Friday
    times: int | None = None
    mod: str | None = None
    ref: str | None = None  # PAST_REF, PRESENT_REF or FUTURE_REF
    number: float | None = None  # alone, as the "10" of "10 to 12 May": the other end tells what it counts
    rank: bool | None = None  # that number is an ordinal
    or_clock: bool | None = None  # the date "18.05" or the offset "преди 18 ч." may be a time of day after all

    @property
    def names_date(self) -> bool:
        """Whether anything is said about which day, week, month or year is meant."""
        return self.names_date_itself or self.direction is not None

    @property
    def names_date_itself(self) -> bool:
        """Whether a date is named, apart from any offset."""
        return self[: len(_NO_NAME)] != _NO_NAME or self.unit is not None

    @property
    def is_vague(self) -> bool:
        """Whether this is an offset of no stated size: "a few days ago"."""
        return self.direction is not None and self.length is not None and self.length[0][0] is None

    @property
    def names_time(self) -> bool:
        """Whether a time or a part of the day is given."""
        return self.hour is not None or self.part is not None

    @property
    def either_half(self) -> bool:
        """Whether the hour may be before or after noon."""
        return self.dial is not None and not (self.meridiem or self.part or self.zone)

    @property
    def is_duration(self) -> bool:
        """Whether this is a length of time, and no offset."""
        return self.length is not None and self.direction is None and not self.every

    @property
    def smallest_unit(self) -> str | None:
        """Of the length: the "minute" of "1 hour 30 minutes"."""
        return self.length[-1][1] if self.length else None

    @property
    def lacks_day(self) -> bool:
        """Whether this is a time of day with nothing to say which day."""
        return self.names_time and not (self.names_date or self.every) and self.step is None

    @property
    def gives_day(self) -> bool:
        """Whether this names one day, which a time of day nearby can lie on."""
        if self.length:
            return self.smallest_unit == "day" and not self.is_duration
        named = self.day or self.weekday or self.holiday or self.workdays or self.unit == "day"
        return bool(named) or (self.part is not None and self.hour is None)

    @property
    def is_weekday_only(self) -> bool:
        """Whether a weekday is all that tells the date, as in "Friday night" and "next Friday"."""
        return self.weekday is not None and not (self.day or self.unit or self.length or self.every)

    @property
    def is_loose(self) -> bool:
        """Whether this names a day or month, and leaves open which of them: "Friday", "3 May"."""
        tied = self.year or self.short_year is not None or self.step is not None or self.length or self.unit
        return not tied and self.number is None and self.names_date

    def filled_from(self, other: "Expression", *fields: str) -> "Expression":
        """With the other's values in those of these fields that are empty."""
        return self._replace(**{name: getattr(other, name) for name in fields if getattr(self, name) is None})


NAME_FIELDS = Expression._fields[: Expression._fields.index("nth") + 1]
_NO_NAME = (None,) * len(NAME_FIELDS)


def clock_hour(e: Expression) -> int:
    """The hour on the 24-hour clock, as far as the words tell it."""
    hour = e.hour or 0
    if e.meridiem:
        return hour % 12 + 12 * (e.meridiem == "pm") if hour <= 12 else hour
    if e.part == "NI":
        return hour + 12 if 6 <= hour <= 12 else hour
    if e.part in ("AF", "EV"):
        return hour + 12 if hour < 12 else hour
    is_waking_hour = e.part == "MI" or e.either_half  # "see you at 3"
    return hour + 12 if is_waking_hour and 1 <= hour <= 6 else hour
