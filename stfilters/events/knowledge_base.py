"""A knowledge base: the known values of past events, from JSON lines or from a table with a column for each slot."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from stfilters.cells import bare, is_missing
from stfilters.errors import BadRecord, StfiltersError
from stfilters.events import moments
from stfilters.events.schema import Schema, Slot
from stfilters.records import Record, event_name
from stfilters.scoring.similarity import DAY, PLACE_KINDS, canonical, country_by_code, guess_type, namesakes
from stfilters.scoring.templates import standing
from stfilters.text import headings
from stfilters.text.headings import other_headings, quoted
from stfilters.timestamps import AmbiguousDate, open_zone, order_shown, read_date, read_timestamp, zone_name

# An event's values by slot, in a list even where the slot takes one.
Facts = dict[str, list[Any]]
Warn = Callable[[str], None]

_EXAMPLES = {"date": "2020-01-31", "time": "18:05:00", "duration": "40 (seconds)", "number": "6.1", "boolean": "true"}
# Numbers: spaces and apostrophes between digits; a comma that cannot part thousands; and for each mark, one that can.
_SPACING = re.compile(r"[\s'’]")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(?:\d\d?|\d{4,})")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^{mark}\d]\d+)?") for mark in ".,"}
_COPY = re.compile(r"(.+)[_.]\d+")  # what a heading becomes where it stands twice
_REMARK = re.compile(r"[^\w#]|# |.*: ")  # how a footnote starts, and no id: "* provisional", "Source: ..."
_RATE = re.compile(r"%|‰|(?:/|\w )10+\s?k?\b")  # "%", "per 100k"
_NINES = re.compile(r"-99+(?:\.9+|\.0)?")  # as statistics programs write "no value"
_CODE = re.compile(r"[A-Z]{2}")
_ABBREVIATION = re.compile(r"\b[A-Z]{3,5}$")
_NAMIBIA = "NA"  # and R's missing value
_ZONE = Slot("timezone", "text")
_ANY_WINTER_DAY, _ANY_SUMMER_DAY = "2024-01-02", "2024-07-02"


def _say_nothing(message: str) -> None:
    pass


def read_facts(
    lines: Iterable[Record],
    schema: Schema,
    date_order: str | None = None,
    warn: Warn = _say_nothing,
    source: str = "knowledge base",
) -> dict[str, Facts]:
    """The facts of each event, by its id. What is left out, such as a column that is no slot, is told to `warn`."""
    events: dict[str, Facts] = {}
    for entry, facts in _read(list(lines), schema, date_order, warn, source):
        if entry.event_id in events:
            raise StfiltersError(f"{source}, entry {entry.number}: event {entry.event_id} is listed twice; keep one")
        events[entry.event_id] = facts
    return events


def as_templates(events: Mapping[str, Facts]) -> list[Record]:
    """Facts in the shape that the scorer takes as gold."""
    return [{"event_id": event_id, "slots": facts} for event_id, facts in events.items()]


class Comparison:
    """Gives a knowledge base and the predictions for it the same names for their slots, whether tables or JSON.

    The names are those of the schema that fits best, and any others that the templates have.
    """

    def __init__(self, schemas: Sequence[Schema], date_order: str | None, warn: Warn) -> None:
        self._schemas, self._date_order, self._warn = schemas, date_order, warn

    def read(
        self, gold: list[Record], source: str, *systems: Iterable[Record]
    ) -> tuple[Schema, list[Record], list[list[Record]]]:
        """The schema, the gold's templates, and each system's."""
        predictions = list(map(standing, systems))
        given = _values_by_name(line["slots"] for line in chain(*predictions) if has_slots(line))
        known = _values_by_name(_cells_of(line)[1] for line in gold)
        schema = max(
            self._schemas,
            key=lambda schema: (
                len(_Columns(known, schema).of_slot),
                len(schema.slots.keys() & given),
                len(schema.slots.keys() & known),
            ),
        )
        stated = _values_by_name(line["slots"] for line in gold if has_slots(line))
        examples = {name: [*given.get(name, ()), *stated.get(name, ())] for name in given | stated}
        wider = _with_slots(schema, examples, _Columns(given, schema, exact=True).unread)
        wider = _with_slots(wider, examples, _Columns(stated, wider).unknown)
        truth = as_templates(read_facts(gold, wider, self._date_order, self._warn, source))
        return schema, truth, [self._predictions(lines, wider) for lines in predictions]

    def _predictions(self, lines: list[Record], schema: Schema) -> list[Record]:
        if any(map(lists_event, lines)) and not any(map(has_slots, lines)):
            read = _read(lines, schema, self._date_order, self._warn, "input")
            return as_templates({entry.event_id: facts for entry, facts in read})
        slots = headings.Names({name: [name] for name in schema.slots})
        for line in lines:
            for field in ("slots", "evidence"):
                if isinstance(by_slot := line.get(field), dict):
                    best = [found[0] for found in slots.by_field(by_slot).values()]
                    names = {match.heading: match.field for match in best if match.note is None}
                    line[field] = {names.get(key, key): value for key, value in by_slot.items()}
        return lines


def has_slots(line: Record) -> bool:
    return isinstance(line.get("slots"), dict)


def lists_event(line: Record) -> bool:
    """Whether it has an event's id and values, as a row of a knowledge base has, and is no post."""
    id_heading, cells, _ = _cells_of(line)
    is_post = "steps" in cells or ("text" in cells and (id_heading != "event_id" or "id" in cells))
    return bool(id_heading and cells and not is_post)


def _values_by_name(rows: Iterable[Record]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for name, value in chain.from_iterable(row.items() for row in rows):
        values.setdefault(name, []).append(value)
    return values


def _with_slots(schema: Schema, examples: dict[str, list[Any]], names: Iterable[str]) -> Schema:
    """With more slots, each of the type that all its values have, or else text."""
    slots = dict(schema.slots)
    for name in names:
        values = chain.from_iterable(value if isinstance(value, list) else [value] for value in examples[name])
        kinds = {guess_type(value).kind for value in values if not is_missing(value)}
        several = any(isinstance(value, list) for value in examples[name])
        slots[name] = Slot(name, kinds.pop() if len(kinds) == 1 else "text", multiple=several)
    return replace(schema, slots=slots)


class _Column(NamedTuple):
    """Of the columns for one slot, the one that sorts first is read."""

    by_other_name: bool
    remoteness: int  # 0 in the slot's own unit or in UTC, 1 with no note, and 2 with any other
    heading: str
    note: str | None


class _Columns:
    """Which of some headings each slot is read from. With `exact`, only by the slots' own names."""

    def __init__(self, names: Iterable[str], schema: Schema, exact: bool = False) -> None:
        self._slots = {_ZONE.name: _ZONE, **schema.slots}
        called = {name: [name, *slot.headings, *other_headings(name)] for name, slot in self._slots.items()}
        self._names = headings.Names(called, lambda name, note: _is_unit_or_zone(self._slots[name], note))
        listed = list(names)
        found: dict[str, list[_Column]] = {}
        self.unknown = []
        for heading in listed:
            copy = _COPY.fullmatch(heading)
            match = self._match(heading, heading) or (copy and copy[1] in listed and self._match(copy[1], heading))
            if match and not (exact and bare(heading) != bare(match[0])):
                found.setdefault(match[0], []).append(match[1])
            else:
                self.unknown.append(heading)
        best = {name: [c for c in columns if c[:2] == min(columns)[:2]] for name, columns in found.items()}
        self.zone = best.get(_ZONE.name, [])
        self.of_slot = {name: best[name] for name in schema.slots if name in best}
        read = {column.heading for columns in best.values() for column in columns}
        self.unread = [heading for heading in listed if heading not in read]

    def _match(self, text: str, heading: str) -> tuple[str, _Column] | None:
        if text in self._slots:
            return text, _Column(False, 1, heading, None)
        if not (match := min(self._names.matches(text), key=lambda match: match.rank > 0, default=None)):
            return None
        remoteness = _remoteness(self._slots[match.field], match.note)
        return match.field, _Column(match.rank > 0, remoteness, heading, match.note)


def _unit(slot: Slot) -> str | None:
    return headings.SECONDS if slot.type == "duration" else slot.unit


def _is_unit_or_zone(slot: Slot, note: str) -> bool:
    if slot.type in ("date", "time"):
        return headings.is_local(note) or headings.is_layout(note) or bool(_zone_in(note))
    return slot.type in ("number", "duration") and bool(headings.unit_size(_unit(slot) or headings.FACTOR, note))


def _zone_in(note: str, home: str | None = None) -> str | None:
    """Also by an abbreviation that the zone `home` has: in China, CST is China's."""
    named = zone_name(note.replace("−", "-"))
    own = _abbreviations(home).get(note.upper()) if home and named != note.upper() else None
    return own or named


@cache
def _abbreviations(zone: str) -> dict[str, str]:
    """The zone's, each with its offset."""
    days = [datetime.fromisoformat(day).replace(tzinfo=open_zone(zone)) for day in (_ANY_WINTER_DAY, _ANY_SUMMER_DAY)]
    return {str(day.tzname()).upper(): day.isoformat()[19:] for day in days}


def _remoteness(slot: Slot, note: str | None) -> int:
    if note is None:
        return 1
    unit = _unit(slot)
    return 0 if (headings.unit_size(unit, note) == 1 if unit else _zone_in(note) == "UTC") else 2


class _Cell(NamedTuple):
    value: Any
    column: _Column


class _Entry(NamedTuple):
    number: int
    event_id: str
    cells: dict[str, _Cell]  # by slot
    zone: Any


@lru_cache(maxsize=256)
def _fields_among(keys: tuple[str, ...]) -> dict[str, str]:
    called = {"event_id": ["event_id", *other_headings("event_id")], "slots": ["slots"], _ZONE.name: [_ZONE.name]}
    return headings.Names(called).best(keys)


def _cells_of(line: Record) -> tuple[str | None, Record, bool]:
    """The heading of the event's id, the cells that may be slots, and whether this is a table's row."""
    found = _fields_among(tuple(line))
    id_heading = found.get("event_id")
    if "slots" not in found:
        return id_heading, {key: cell for key, cell in line.items() if key != id_heading}, True
    slots = line[found["slots"]]
    zone = {_ZONE.name: line[found[_ZONE.name]]} if _ZONE.name in found else {}
    return (id_heading, zone | slots, False) if isinstance(slots, dict) else (None, {}, False)


def _read(
    lines: list[Record], schema: Schema, date_order: str | None, warn: Warn, source: str
) -> Iterator[tuple[_Entry, Facts]]:
    entries = _entries(lines, schema, warn, source)
    try:
        values = _Values(entries, schema, date_order, lambda message: warn(f"{source}: {message}"))
    except BadRecord as error:
        raise StfiltersError(f"{source}: {error}") from None
    for entry in entries:
        try:
            yield entry, values.facts(entry)
        except BadRecord as error:
            raise StfiltersError(f"{source}, event {entry.event_id}: {error}") from None


def _entries(lines: list[Record], schema: Schema, warn: Warn, source: str) -> list[_Entry]:
    layouts: dict[tuple[str, ...], _Columns] = {}
    entries = []
    unknown: dict[str, None] = {}
    outranked: dict[str, None] = {}
    totals, remarks = [], []
    has_slot_column = bool(_Columns(dict.fromkeys(chain.from_iterable(lines)), schema).of_slot)
    for number, line in enumerate(lines, 1):
        id_heading, given, is_row = _cells_of(line)
        if (columns := layouts.get(tuple(given))) is None:
            columns = layouts[tuple(given)] = _Columns(given, schema)
        if id_heading is None or (is_row and not has_slot_column):
            shape = f'{{"event_id": "e1", "slots": {{...}}}}, or as a table with event_id and slots of {schema.name}'
            found = f"found: {', '.join(list(line)[:12])}"
            raise StfiltersError(f"{source}, entry {number}: no event_id or no slots ({found}); write it as {shape}")
        event_id = line[id_heading]
        filled = [heading for heading, cell in given.items() if not is_missing(cell) and cell != []]
        try:
            cells = {name: _cell(given, found, name) for name, found in columns.of_slot.items()}
            zone = _cell(given, columns.zone, _ZONE.name).value if columns.zone else None
        except BadRecord as error:
            raise StfiltersError(f"{source}, entry {number}: {error}") from None
        label = str(given[filled[0]] if is_missing(event_id) and filled else event_id)
        if is_row and headings.is_total(label) and not any(_is_particular(schema.slots[n], cells[n]) for n in cells):
            totals.append(label)
        elif is_row and not filled and not is_missing(event_id) and _REMARK.match(label):
            remarks.append(label)
        elif not is_missing(event_id):
            entries.append(_Entry(number, event_name(event_id), cells, zone))
            for heading in filter(filled.__contains__, columns.unread):
                (unknown if heading in columns.unknown else outranked)[heading] = None
        elif filled:
            said = f' ("{event_id}" says that there is none)' if event_id else ""
            raise StfiltersError(f"{source}, entry {number}: no event_id{said}; give the event one, or remove it")
    if unknown:
        cure = "if it is one, rename it or give its --schema"
        warn(f"{source}: left out, as no slot of {schema.name}: {quoted(unknown)}; {cure}")
    if outranked:
        warn(f"{source}: left out, as another column gives the same slot: {quoted(outranked)}")
    if totals:
        warn(f"{source}: left out, as a row of totals: {quoted(totals)}")
    if remarks:
        warn(f"{source}: left out, as a remark with no values: {quoted(remarks)}")
    return entries


def _cell(given: Record, columns: list[_Column], slot: str) -> _Cell:
    """The value in a slot's column. If it has several with an equal claim, they must agree."""
    cells = [_Cell(None if headings.is_unknown(value := given[c.heading]) else value, c) for c in columns]
    filled = [cell for cell in cells if not is_missing(cell.value)]
    if len({str(cell.value) for cell in filled}) > 1:
        both = quoted(cell.column.heading for cell in filled)
        raise BadRecord(f"the columns {both} each give {slot}, and they differ; remove or rename all but one")
    return (filled or cells)[0]


def _is_particular(slot: Slot, cell: _Cell) -> bool:
    """Whether it is a date or a name, which an event has even if its id is "Total", and a row of totals has not."""
    text = str(cell.value)
    is_summary = is_missing(cell.value) or text.isdecimal() or headings.is_total(text)
    return slot.type not in ("number", "duration", "boolean") and not is_summary


def _parts(slot: Slot, given: Any) -> list[Any]:
    if isinstance(given, str) and slot.multiple and given.strip() not in ("[]", ""):
        separator = r"[;|]" if re.search(r"[;|]", given) or slot.type == "number" else ","
        return [part.strip(" '\"") for part in re.split(separator, given.strip("[]"))]
    return given if isinstance(given, list) else [] if given == "[]" else [given]


class _Values:
    """Reads values as people type them. The file's other cells tell what a comma, 01/02 and NA mean."""

    def __init__(self, entries: list[_Entry], schema: Schema, date_order: str | None, warn: Warn) -> None:
        self._schema, self._warn = schema, cache(warn)  # Each message is given once.
        by_type: dict[str, list[str]] = {}
        for name, cell in chain.from_iterable(entry.cells.items() for entry in entries):
            slot = schema.slots[name]
            by_type.setdefault(slot.type, []).extend(v.strip() for v in _parts(slot, cell.value) if isinstance(v, str))
        self._decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, by_type.get("number", ())))
        self._date_order = date_order
        self._usual_order = None if date_order else _order_shown([*by_type.get("date", ()), *by_type.get("time", ())])
        countries = by_type.pop("country", [])
        named = [country for country in countries if not is_missing(country)]
        may_be_code = _NAMIBIA in countries and all(map(_CODE.fullmatch, named))
        self._has_namibia = may_be_code and bool(named) and _NAMIBIA not in chain(*by_type.values())
        if may_be_code and not self._has_namibia:
            warn(f'the country "{_NAMIBIA}" is taken as unknown; if it is Namibia, write that')

    def facts(self, entry: _Entry) -> Facts:
        facts: Facts = {}
        day, clock = self._schema.single("date"), self._schema.single("time")
        moment = self._moment(self._lone(entry, day), self._lone(entry, clock), entry)
        for slot, value in zip((day, clock), moment, strict=True):
            if slot and value:
                facts[slot.name] = [value]
        for name, cell in entry.cells.items():
            if name not in facts:
                slot = self._schema.slots[name]
                parts = [self._country(part) if slot.type == "country" else part for part in _parts(slot, cell.value)]
                values = [self._value(slot, _Cell(v, cell.column), entry) for v in parts if not is_missing(v)]
                facts[name] = [value for value in values if not self._stands_for_none(slot, value)]
        return {name: facts[name] for name in self._schema.slots if facts.get(name)}

    def _stands_for_none(self, slot: Slot, value: Any) -> bool:
        """Whether it is a count below zero, or a number such as -999 that the slot cannot hold."""
        least = 0 if slot.type == "duration" else min(slot.minimum, 0)
        if type(value) not in (int, float) or value >= least or not (slot.whole or _NINES.fullmatch(str(value))):
            return False
        self._warn(f"{slot.name} cannot be {value}, so that is taken as unknown")
        return True

    def _lone(self, entry: _Entry, slot: Slot | None) -> _Cell | None:
        cell = entry.cells.get(slot.name) if slot else None
        parts = [part for part in _parts(slot, cell.value) if not is_missing(part)] if slot and cell else []
        return _Cell(parts[0], cell.column) if cell and len(parts) == 1 else None

    def _country(self, value: Any) -> Any:
        place = country_by_code(value) if value == _NAMIBIA and self._has_namibia else None
        return place.name if place else value

    def _value(self, slot: Slot, cell: _Cell, entry: _Entry) -> Any:
        value = cell.value
        if slot.type in (*PLACE_KINDS, "text"):
            return str(value).strip()
        if slot.type == "date":
            return self._moment(cell, None, entry)[0]
        if slot.type == "time":
            return self._moment(self._lone(entry, self._schema.single("date")), cell, entry)[1]
        if slot.type == "boolean":
            truth = headings.truth_of(value) if isinstance(value, str) else None
            value = value if truth is None else truth
        elif not str(value).strip().startswith("P"):  # as an ISO duration does
            value = self._quantity(slot, cell)
        if isinstance(canonical(slot.slot_type, value), str):
            raise _unreadable(slot.name, slot.type, value)
        return value

    def _quantity(self, slot: Slot, cell: _Cell) -> Any:
        """The number in the slot's unit, or else the value as it is. A unit in the cell comes before the column's."""
        value, unit = cell.value, _unit(slot)
        size = headings.column_scale(cell.column.heading, cell.column.note, unit)
        if slot.whole and size == 1 and _RATE.search(cell.column.note or ""):
            raise BadRecord(f'the column "{cell.column.heading}" is a rate, and {slot.name} is a count; rename it')
        if isinstance(value, str):
            text, size = headings.split_unit(value, unit, size)
            value = self._number(slot, text, size)
        elif size == 1:
            return value
        return headings.scaled(value, size) if type(value) in (int, float) else cell.value

    def _number(self, slot: Slot, text: str, size: float) -> float | None:
        """The number, if it is one. "1,234" has two readings, and is refused if nothing decides."""
        digits = _SPACING.sub("", text).replace("−", "-").replace("．", ".")
        grouped = [digits.replace(mark, "") for mark, pattern in _GROUPED.items() if pattern.fullmatch(digits)]
        readings = []
        for spelling in (digits, *grouped):
            with suppress(ValueError):
                readings.append(float(spelling.replace(",", ".")))
        if len(readings) > 1:
            decimal, thousands = readings[:2]
            is_in_range = slot.minimum <= thousands * size <= slot.maximum
            if slot.whole and size == 1 and is_in_range:
                return thousands
            if is_in_range and self._decimal_comma != ("," in digits):
                raise BadRecord(
                    f'{slot.name} is "{text}", which may be {decimal:g} or {thousands:.0f}; write one of these'
                )
        return readings[0] if readings else None

    def _moment(self, date: _Cell | None, time: _Cell | None, entry: _Entry) -> tuple[str | None, str | None]:
        """The date and the time of day, in UTC. Either cell may hold both, and a date alone stays as it is written."""
        day = None
        if date:
            text, order = self._with_offset(date, entry), self._order(date)
            day = _day(text, order)
            if not time:
                # Midnight is what programs make of a bare date.
                stamp, offset = read_timestamp(text, None, order)
                if stamp == read_timestamp(day, offset)[0]:
                    return day, None
                return _split(read_timestamp(text, self._zone(date, entry), order)[0])
        if not time:
            return None, None
        text, order = self._with_offset(time, entry), self._order(time)
        dated_in = self._zone(date, entry) if date and _zone_note(date) else None
        if date and not dated_in:
            dated_in = read_timestamp(self._with_offset(date, entry), None, self._order(date))[1]
        timed_in = self._zone(time, entry) if _zone_note(time) or not dated_in else dated_in
        try:
            written = read_date(text, order)
        except AmbiguousDate:
            raise
        except BadRecord:
            return _on_day(day, dated_in, text, timed_in)
        stamp = read_timestamp(text, timed_in, order)[0]
        # A spreadsheet gives a time of day some date long ago.
        if day and abs(gap := moments.seconds(day) - moments.seconds(written)) > DAY:
            return moments.date_of(moments.seconds(stamp) + gap), _split(stamp)[1]
        return _split(stamp)

    def _with_offset(self, cell: _Cell, entry: _Entry) -> str:
        """The text, with an offset in place of a zone's abbreviation at its end."""
        text = str(cell.value).strip()
        if ":" in text and (found := _ABBREVIATION.search(text)):
            return text[: found.start()] + (_zone_in(found[0], self._home(entry)) or found[0])
        return text

    def _zone(self, cell: _Cell, entry: _Entry) -> str | None:
        """The zone that a cell's heading names, or else its row."""
        note, heading = _zone_note(cell), cell.column.heading
        is_named = bool(note) and not headings.is_local(note)
        if not is_named and is_missing(entry.zone):
            if note:
                raise BadRecord(f'the column "{heading}" is in local time; add a column timezone, or give it in UTC')
            return None
        name = note if is_named else str(entry.zone)
        if (zone := _zone_in(name, self._home(entry) if name.isalpha() else None)) is None:
            place = f' of the column "{heading}"' if is_named else ""
            raise BadRecord(f'cannot read the zone "{name}"{place}; write it like +09:00 or Asia/Tokyo')
        return zone

    def _home(self, entry: _Entry) -> str | None:
        """The zone at the event's place, as far as its row or its country tells."""
        if "/" in str(entry.zone):
            return zone_name(entry.zone)
        cell = self._lone(entry, self._schema.single("country"))
        places = namesakes(str(cell.value), "country") if cell else []
        return next((place.timezone for place in places if place.kind == "country"), None)

    def _order(self, cell: _Cell) -> str | None:
        return self._date_order or headings.date_order(cell.column.note) or self._usual_order


def _unreadable(name: str, kind: str, value: Any) -> BadRecord:
    return BadRecord(f'{name} is "{value}", which is no {kind}; write it like {_EXAMPLES[kind]}')


def _day(text: str, order: str | None) -> str:
    try:
        return read_date(text, order)
    except AmbiguousDate:
        raise
    except BadRecord:
        raise _unreadable("the date", "date", text) from None


def _order_shown(dates: Iterable[str]) -> str | None:
    """The order of day and month, if some date can be read in only one."""
    shown = {order: text for text in dates if (order := order_shown(text))}
    if len(shown) > 1:
        raise BadRecord(f'"{shown["dmy"]}" has the day first and "{shown["mdy"]}" the month; write all as 2020-01-31')
    return next(iter(shown), None)


def _zone_note(cell: _Cell) -> str:
    return headings.zone_note(cell.column.note)


def _on_day(day: str | None, dated_in: str | None, clock: str, zone: str | None) -> tuple[str | None, str]:
    """The date and time in UTC at which a clock in `zone` showed this, on a day that may be another zone's."""

    def on(date: str) -> str:
        if ":" in clock or "." in clock:
            with suppress(BadRecord):
                return read_timestamp(f"{date} {clock.removeprefix('T')}", zone)[0]
        raise BadRecord(f'the time is "{clock}", which cannot be read; write it like 18:05:00 or 18:05 +09:00')

    if day is None:
        winter, summer = (_split(on(date))[1] for date in (_ANY_WINTER_DAY, _ANY_SUMMER_DAY))
        if winter != summer:
            raise BadRecord(f'the time "{clock}" is in a zone with summer time, so it needs a date')
        return None, winter
    instant = moments.seconds(on(day))
    if dated_in:
        since_midnight = instant - moments.seconds(read_timestamp(day, dated_in)[0])
        instant = moments.seconds(on(moments.date_of(moments.seconds(day) - since_midnight // DAY * DAY)))
    return moments.date_of(instant), moments.time_of(instant)


def _split(stamp: str) -> tuple[str, str]:
    date, _, time = stamp.removesuffix("Z").partition("T")
    return date, time
