"""Rules for times of day: "8:10 pm", "halb acht", "в 8 часа"."""

import re

from stfilters.temporal.reading.grammar import UNIT, Fields, RuleTable
from stfilters.temporal.reading.vocabulary import Atom

RULES = RuleTable()

_HOUR = "number|clock|figures"
_CLOCK_DIGITS = re.compile(r"(\d\d?)[.,]?(\d\d)")


def _clock(atom: Atom, bare: bool = False) -> Fields | None:
    """Read "8", "8:10", "8.10" or "0810" as a time. An impossible "25:70" is read too, and then gets no value."""
    if atom.kind == "clock":
        fields: Fields = dict(zip(("hour", "minute", "second"), map(int, atom.value.split(":")), strict=False))
    elif match := _CLOCK_DIGITS.fullmatch(atom.digits):
        fields = {"hour": int(match[1]), "minute": int(match[2])}
        if fields["hour"] > 24 or fields["minute"] >= 60:
            return None
    elif atom.kind == "number" and atom.value <= 24 and atom.value % 1 in ((0,) if atom.digits else (0, 0.5)):
        fields = {"hour": int(atom.value), "minute": int(atom.value % 1 * 60)}
    else:
        return None
    if 1 <= fields["hour"] < 12 and "second" not in fields and not atom.digits.startswith("0"):
        fields["dial"] = "spoken" if not atom.digits or (bare and atom.digits.isdecimal()) else "written"
    return fields


@RULES.add("clock", f"{_HOUR} oclock|meridiem|zone|part", f"{_HOUR} oclock meridiem", "clock zone oclock")
def _time_of_day(time: Atom, *marks: Atom) -> Fields | None:
    if marks and marks[0].kind == "part" and time.kind == "number" and not time.digits and time.value == 1:
        return None  # "one morning"
    if time.kind == "figures" and marks[0].kind != "oclock":
        return None  # "am 19.09. morgens"
    clock = _clock(time)
    return clock and clock | {mark.kind: mark.value for mark in marks if mark.kind != "oclock"}


@RULES.add("at number", "at number oclock", "at number meridiem", "at number oclock meridiem")
def _announced_time(at: Atom, time: Atom, *marks: Atom) -> Fields | None:
    if not marks and 1900 <= time.value < 2050:
        return None
    clock = _time_of_day(time, *marks) if marks else _clock(time, bare=True)
    return clock and clock | {"mod": at.value}


@RULES.add("at ordinal")
def _hour_at_sentence_end(at: Atom, hour: Atom) -> Fields | None:
    """In "um 3." the stop ends the sentence, and makes no ordinal."""
    has_only_a_stop = hour.digits and hour.end - hour.start == len(hour.digits) + 1
    return _announced_time(at, hour._replace(kind="number")) if has_only_a_stop else None


@RULES.add("at|since|until number unit|units", "at|since|until number unit|units part", "number unit|units part")
def _hour_word_as_oclock(*atoms: Atom) -> Fields | None:
    """A weak word for "hours" tells the time too: "um 18h", "в 8 часа". But "от 2 часа" is "for two hours"."""
    said = {"unit" if atom.kind == "units" else atom.kind: atom for atom in atoms}
    time, unit = said["number"], said["unit"]
    if unit.value != "hour" or not unit.weak or ({"at", "part"}.isdisjoint(said) and not 6 <= time.value < 24):
        return None
    clock = _clock(time, bare=True)
    return clock and clock | {"part": said["part"].value if "part" in said else None}


@RULES.add("and|to number units")
def _end_of_hours(_: Atom, time: Atom, unit: Atom) -> Fields | None:
    """As in "между 14 и 16 часа"."""
    return _clock(time) if unit.value == "hour" and unit.weak and 13 <= time.value < 24 else None


@RULES.add("number less number", "at number less number")
def _hour_less_minutes(*atoms: Atom) -> Fields | None:
    """As in "осем без десет"."""
    hour, less, minutes = atoms[-3:]
    return _around_the_hour(minutes, less._replace(kind="short"), hour)


@RULES.add("number|clock in|ahead part", "at number in|ahead|link|on part", "number oclock in|ahead|on part")
@RULES.add("clock on part")
def _time_in_part_of_day(*atoms: Atom) -> Fields | None:
    """As in "8 in the morning"."""
    clock = _clock(atoms[1] if atoms[0].kind == "at" else atoms[0])
    return clock and clock | {"part": atoms[-1].value}


@RULES.add("number clock")
def _twelve_noon(twelve: Atom, noon: Atom) -> Fields | None:
    return _clock(noon) if twelve.value == 12 and not noon.digits else None


@RULES.add("number oclock|unit|units number", "at number oclock|unit|units number")
def _hour_then_minutes(*atoms: Atom) -> Fields | None:
    """As in "4 Uhr 45", "20h30"."""
    hour, word, minute = atoms[-3:]
    if word.kind != "oclock" and not (word.value == "hour" and word.weak and word.end == minute.start):
        return None
    if hour.value not in range(25) or minute.value not in range(60) or len(minute.digits) not in (0, 2):
        return None
    return {"hour": hour.value, "minute": minute.value}


@RULES.add(f"at number oclock|{UNIT} and number units", f"at number oclock|{UNIT} number units")
def _hour_and_counted_minutes(_: Atom, hour: Atom, word: Atom, *rest: Atom) -> Fields | None:
    """As in "в 5 часа и 20 минути"."""
    minutes, unit = rest[-2:]
    is_clock = (word.kind == "oclock" or (word.value == "hour" and word.weak)) and unit.value == "minute"
    fits = is_clock and hour.value in range(24) and minutes.value in range(60)
    return {"hour": hour.value, "minute": minutes.value} if fits else None


@RULES.add("at number number")
def _spoken_time(at: Atom, hour: Atom, minute: Atom) -> Fields | None:
    """As in "at three twenty"."""
    if hour.digits or minute.digits or hour.value not in range(1, 13) or minute.value not in range(10, 60):
        return None
    return {"hour": hour.value, "minute": minute.value, "dial": "spoken" if hour.value < 12 else None, "mod": at.value}


@RULES.add(f"number {UNIT}")
def _hours_on_the_clock(time: Atom, unit: Atom) -> Fields | None:
    """Neither "1400 hrs" nor "18.30 часа" is a length."""
    return _clock(time) if unit.value == "hour" and re.fullmatch(r"\d\d?\.[0-5]\d|\d{4}", time.digits) else None


@RULES.add("half number|clock", "number past|short|before|after number|clock", "number before|after half number")
@RULES.add("number units past|short|before|after number|clock")
def _around_the_hour(*atoms: Atom) -> Fields | None:
    """As in "halb acht", "ten past six" and "fünf vor halb acht". A "half" atom holds its minutes from the hour."""
    clock = _clock(atoms[-1])
    if not clock or clock["minute"] or any(atom.kind == "units" and atom.value != "minute" for atom in atoms):
        return None
    minutes = sum(atom.value for atom in atoms if atom.kind == "half")
    if atoms[0].kind == "number":
        if atoms[0].value not in range(1, 60 if atoms[1].kind == "units" else 31):
            return None
        minutes += atoms[0].value * (-1 if any(atom.kind in ("short", "before") for atom in atoms) else 1)
    hour, minute = divmod(clock["hour"] * 60 + minutes, 60)
    return {
        "hour": hour % 24 or (12 if clock["hour"] == 1 else 0),
        "minute": minute,
        "dial": "spoken" if 1 <= hour < 12 else None,
    }


@RULES.add("fraction number")
def _half_past(half: Atom, hour: Atom) -> Fields | None:
    """As in "half seven"."""
    clock = _clock(hour) if half.value == 0.5 and not hour.digits and hour.value in range(1, 13) else None
    return clock and clock | {"minute": 30}


@RULES.add("meridiem")
def _stray_meridiem(mark: Atom) -> Fields:
    return {"meridiem": mark.value}
