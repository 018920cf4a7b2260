"""What the two ends of a range, or the items of a list, take from each other."""

from stfilters.temporal.expression import Expression
from stfilters.temporal.time_of_day import clock_hour


def _counting_like(bare: Expression, other: Expression) -> Expression:
    """Give a number that stands alone the role of the other end's number."""
    number = bare.number
    assert number is not None
    bare = bare._replace(number=None, rank=None)
    if other.length:
        return other._replace(length=((number, other.length[0][1]),), mod=bare.mod)
    hour, minute = divmod(round(number * 100), 100)  # "8.30 - 12 Uhr"
    if other.hour is not None and hour <= 24 and minute < 60:
        return bare._replace(hour=hour, minute=minute, dial=other.dial if hour < 12 else None)
    if isinstance(number, int):
        if other.day and number <= 31:
            return bare._replace(day=number)
        if other.year and other.era:
            return bare._replace(year=number)
        if other.year and 0 < (number - other.year) % 100 <= 30 and number < 100:  # "1912/13"
            return bare._replace(year=other.year + (number - other.year) % 100)
        if other.epoch and len(other.epoch) == 2 and 1 <= number <= 30:
            return bare._replace(epoch=f"{number - 1:02}")
    return bare._replace(number=number)


def share(left: Expression, right: Expression) -> tuple[Expression, Expression]:
    """Complete both ends of a range or list: "10 to 12 May 2015", "8-10 pm", "two or three weeks"."""
    if left.number is not None and right.number is None:
        left = _counting_like(left, right)
    elif right.number is not None and left.number is None and not left.length:
        right = _counting_like(right, left)
    if left.hour is not None and right.hour is not None:
        left, right = _share_clock(left, right)
    if right.month and left.day and not left.month and left.unit is None:
        left = left._replace(month=right.month if left.day <= (right.day or 31) else (right.month - 2) % 12 + 1)
    if left.month and left.day and right.day and not right.month and right.unit is None:
        right = right._replace(month=left.month if right.day >= left.day else left.month % 12 + 1)
    if left.weekday and left.step is None and not left.day and right.weekday and right.unit == "week":
        left = left.filled_from(right, "step", "unit")  # "Monday to Wednesday next week"
    if right.year and not left.year and left.unit is None and (left.month or left.division):
        left = left._replace(year=right.year - ((left.month or 0) > (right.month or 12)))
    if right.era and (left.year or left.epoch):
        left = left.filled_from(right, "era")
    if left.every and right.weekday:
        right = right.filled_from(left, "every")
    return left, right


def _share_clock(left: Expression, right: Expression) -> tuple[Expression, Expression]:
    assert left.hour is not None and right.hour is not None
    first, last = left.hour, right.hour
    crosses_twelve = first % 12 > last % 12
    opposite = {"am": "pm", "pm": "am"}
    if right.meridiem and not left.meridiem and first <= 12:
        left = left._replace(meridiem=opposite[right.meridiem] if crosses_twelve else right.meridiem)
    elif left.meridiem and not right.meridiem and last <= 12:
        right = right._replace(meridiem=opposite[left.meridiem] if crosses_twelve else left.meridiem)
    elif right.part and not crosses_twelve:
        left = left.filled_from(right, "part")
    elif max(first, last) > 12:  # "22:00 to 2:00" is on the 24-hour clock
        left, right = left._replace(dial=None), right._replace(dial=None)
    elif right.either_half:  # "from 9 to 5"
        right = right._replace(meridiem="pm" if clock_hour(left) > last else "am")
    return left.filled_from(right, "zone"), right.filled_from(left, "zone")
