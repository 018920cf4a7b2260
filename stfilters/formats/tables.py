"""Tables with one row for each post or each incident: their columns, and what all their formats share."""

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime, timezone
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

import orjson

from stfilters.errors import StfiltersError, no_room
from stfilters.formats.rows import QUALIFIERS, part, point, post_row
from stfilters.records import Record, event_id_of, is_error_record, is_template, is_withdrawn

# A column's type is one of these, a list with the type of its items, or a dictionary with those of its parts.
TEXT, WHOLE, NUMBER, BOOLEAN, DATE, INSTANT = "text", "whole", "number", "boolean", "date", "instant"
Columns = dict[str, Any]

OTHER = "other"  # the column with a JSON object of all that has no column of its own
OWN = "own_"  # before the name of a user's field or slot, if a column of ours has that name

# In every table of posts. The first are those of `rows.post_row`.
_POST: Columns = {
    "id": TEXT,
    "created_at": INSTANT,
    **dict.fromkeys(("lang", "event_id", "text", "location_source"), TEXT),
    **dict.fromkeys(("place_name", "place_kind", "place_admin1", "place_country", "place_nuts"), TEXT),
    "place_geonames_id": WHOLE,
    **dict.fromkeys(("place_lat", "place_lon"), NUMBER),
    **{name: [TEXT] for name in ("places", "times", "events")},
    "place_nuts_name": TEXT,
    "place_radius_km": NUMBER,
}
# The fields that only some posts have.
_OF_SOME_POSTS: Columns = {
    **dict.fromkeys(("event_kind", "timezone", "retweet_of"), TEXT),
    "written_at": INSTANT,
    "error": TEXT,
}
_INCIDENT: Columns = {
    **dict.fromkeys(("event_id", "kind", "name"), TEXT),
    "date": DATE,
    "place": TEXT,
    **dict.fromkeys(("latitude", "longitude"), NUMBER),
    **dict.fromkeys(("dead", "injured", "missing", "displaced", "post_count"), WHOLE),
    "confidence": NUMBER,
    "summary": TEXT,
    "qualifiers": [TEXT],
    **dict.fromkeys(("country", "region", "city", "street", "point_of"), TEXT),
    **dict.fromkeys(("first_post_at", "last_post_at"), INSTANT),
    "summary_id": TEXT,
}
# The further slots of the shipped kinds.
_OF_SOME_INCIDENTS: Columns = {
    "time": TEXT,
    **dict.fromkeys(("magnitude", "depth", "duration", "peak_acceleration"), NUMBER),
    **dict.fromkeys(("aftershocks", "foreshocks"), WHOLE),
    **dict.fromkeys(("landslides", "tsunami"), BOOLEAN),
    **{name: [TEXT] for name in ("countries_affected", "regions_affected")},
    **dict.fromkeys(("rainfall", "wind_speed", "area_burnt", "length"), NUMBER),
    **dict.fromkeys(("category", "homes", "without_power", "hostages", "trapped", "vehicles"), WHOLE),
    **dict.fromkeys(("aboard", "passengers", "crew", "ground_fatalities", "survivors"), WHOLE),
    **dict.fromkeys(("road", "line", "site", "operator", "flight_number", "aircraft_type"), TEXT),
}
POST_COLUMNS = _POST | _OF_SOME_POSTS
INCIDENT_COLUMNS = _INCIDENT | _OF_SOME_INCIDENTS

# The fields that a row sums up or has no use for. Any other is the user's own.
_READ_OF_A_POST = frozenset(
    {"id", "created_at", "lang", "event_id", "text", "geo", "location", "spans", "steps", "raw", *_OF_SOME_POSTS}
    | {"tokens", "offsets", "token_forms", "tokens_source", "clusters", "cluster_set"}
    | {"timezone_source", "assumed_zone", "platform_place", "profile_location"}
)
_SUMMED_UP = _POST.keys() - _READ_OF_A_POST
_READ_OF_A_TEMPLATE = frozenset(
    {"event_id", "kind", "name", "confidence", "post_count", "first_post_at", "last_post_at", "summary", "street"}
    | {"slots", "evidence", "steps"}
)
_PLACE_SLOTS = ("city", "region", "country")
_COMMON_SLOTS = frozenset({"date", *_PLACE_SLOTS, "latitude", "longitude", "dead", "injured", "missing", "displaced"})
_BLANK_INCIDENT = dict.fromkeys(_INCIDENT)

_MOST_COLUMNS = 1000  # in a sheet. Records that use values as names would otherwise add columns without end.


def whole_post_row(post: Record, also: Sequence[str] = ()) -> Record:
    """`post_row`, and then the fields that only some posts have, those in `also`, and the user's own."""
    row, location = post_row(post), part(post, "location")
    row["event_id"] = event_id_of(post)
    row["place_nuts_name"], row["place_radius_km"] = location.get("nuts_name"), location.get("radius_km")
    for name in (*_OF_SOME_POSTS, *also):
        if (value := post.get(name)) is not None:
            row[name] = value
    # A row of such a table that is read again keeps only the cells that someone has changed.
    repeated = (
        {name for name in _SUMMED_UP if _is_same_cell(post[name], row[name])} if post.keys() >= _SUMMED_UP else ()
    )
    for name, value in post.items():
        if name not in _READ_OF_A_POST and name not in repeated:
            row[_free_name(name, row) if name in row or name == OTHER else name] = value
    # A platform's object has other names too. These are a table's columns that were in the way of our fields.
    raw = post.get("raw")
    if raw is not None and (raw := raw if type(raw) is dict else {"raw": raw}).keys() <= _READ_OF_A_POST:
        for name, value in raw.items():
            row[_free_name(name, row)] = value
    return row


def incident_row(template: Record) -> Record:
    """A line of a knowledge base fills only the columns of its slots."""
    slots, evidence, summary = template["slots"], part(template, "evidence"), template.get("summary")
    street = part(template, "street").get("name", template.get("street"))
    names = (street, *map(slots.get, _PLACE_SLOTS))
    row = _BLANK_INCIDENT | {
        **{name: template.get(name) for name in _READ_OF_A_TEMPLATE.intersection(_INCIDENT)},
        "event_id": event_id_of(template),
        "place": ", ".join(dict.fromkeys(cell_text(name) for name in names if name)) or None,
        "street": street,
        "point_of": part(evidence, "latitude").get("derived_from") if point(template) else None,
        "summary": summary.get("text") if type(summary) is dict else summary,
        "summary_id": part(template, "summary").get("id"),
        "qualifiers": [
            f"{name}: {', '.join(marks)}"
            for name in slots
            if (marks := [mark.replace("_", " ") for mark in QUALIFIERS if part(evidence, name).get(mark)])
        ],
    }
    for name, value in slots.items():
        is_free = name in _COMMON_SLOTS or (name not in row and name != OTHER)
        row[name if is_free else _free_name(name, row)] = value
    for name, value in template.items():
        if name not in _READ_OF_A_TEMPLATE:
            row[_free_name(name, row) if name in INCIDENT_COLUMNS or name in row or name == OTHER else name] = value
    return row


def _is_same_cell(read: object, ours: object) -> bool:
    """A CSV file or a workbook gives each value as text, and a workbook 331.0 as 331."""
    texts = {"" if value is None else cell_text(value).removesuffix(".0") for value in (read, ours)}
    return len(texts) == 1


def _free_name(name: str, row: Record) -> str:
    while (name := OWN + name) in row:
        pass
    return name


def cell_text(value: object) -> str:
    """A list's items are joined with " | ", and what is no text is written as in JSON."""
    if isinstance(value, list):
        return " | ".join(map(cell_text, value))
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def as_time(value: object, kind: str) -> date | datetime | None:
    """A DATE, or an INSTANT in UTC and with no zone, if the value is one."""
    if type(value) is not str:
        return None
    try:
        if kind == DATE:
            return date.fromisoformat(value)
        moment = datetime.fromisoformat(value.removesuffix("Z"))
        return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


class Spool:
    """Values that wait in a temporary file."""

    def __init__(self, what: str, resources: ExitStack) -> None:
        self._what = what
        self._file = resources.enter_context(TemporaryFile(buffering=0))  # noqa: SIM115
        self._end = 0

    def put(self, value: Any) -> tuple[int, int]:
        """Returns where it lies. All are put before any is got."""
        content, start = marshal.dumps(value), self._end
        try:
            while (done := self._end - start) < len(content):
                self._end += self._file.write(content[done:])
        except OSError as error:
            raise no_room(self._what, error.strerror) from error
        return start, len(content)

    def get(self, start: int, length: int) -> Any:
        self._file.seek(start)
        return marshal.loads(self._file.read(length))


class CurrentTemplates:
    """Each event's last template, unless it was taken back."""

    def __init__(self, resources: ExitStack) -> None:
        self._resources = resources
        self._spool: Spool | None = None
        self._kept: dict[str | int, tuple[int, int] | None] = {}

    def add(self, template: Record) -> None:
        self._spool = self._spool or Spool("the templates", self._resources)
        key = event_id_of(template) or len(self._kept)
        self._kept[key] = None if is_withdrawn(template) else self._spool.put(orjson.dumps(template))

    def __iter__(self) -> Iterator[Record]:
        return (orjson.loads(self._spool.get(*where)) for where in self._kept.values() if where and self._spool)


@dataclass
class Layout:
    """What a command knows of its table."""

    warn: Callable[[str], object]
    of_incidents: bool = False  # Otherwise the first record tells, and an empty table is one of posts.
    also: Sequence[str] = ()  # fields of ours that a post's row is to have as well


class Table:
    """It is given records with `add`, and is whole after `finish`. Incidents are written last, once none can change.

    A format has `_write`, for each batch of records, and `_end`. What it opens, it leaves to the `resources` to close.
    """

    takes_both = False  # posts and incidents
    _TEMPLATES_AT_ONCE = 1000

    def __init__(self, write: Callable[[bytes], object], layout: Layout, resources: ExitStack) -> None:
        self._put = write
        self._layout = layout
        self._resources = resources
        self._templates = CurrentTemplates(resources)
        self._has_posts = self._has_templates = False
        self._errors: list[tuple[int, int]] = []  # those that came before anything told what the table is of
        self._error_spool: Spool | None = None

    @property
    def of_incidents(self) -> bool:
        return self._has_templates or (self._layout.of_incidents and not self._has_posts)

    @property
    def columns(self) -> Columns:
        return INCIDENT_COLUMNS if self.of_incidents else POST_COLUMNS

    def add(self, records: Iterable[Record]) -> None:
        """A table of posts has a row for an error record. One of incidents has none."""
        posts = []
        for record in records:
            if is_template(record):
                self._has_templates = True
                self._templates.add(record)
            else:
                self._has_posts = self._has_posts or not is_error_record(record)
                posts.append(record)
        if self._has_posts and self._has_templates and not self.takes_both:
            raise StfiltersError("posts and templates have different columns; write each kind to a table of its own")
        if self._has_posts:
            self._write_early_errors()
            self._write(posts)
        elif posts and not self.of_incidents:
            self._error_spool = self._error_spool or Spool("the error records", self._resources)
            self._errors.append(self._error_spool.put(posts))

    def finish(self) -> None:
        if not self.of_incidents:
            self._write_early_errors()
        templates = iter(self._templates)
        while batch := list(islice(templates, self._TEMPLATES_AT_ONCE)):
            self._write(batch)
        self._end()

    def _write_early_errors(self) -> None:
        while self._error_spool and self._errors:
            self._write(self._error_spool.get(*self._errors.pop(0)))

    def _row(self, record: Record) -> Record:
        return incident_row(record) if is_template(record) else whole_post_row(record, self._layout.also)

    def _write(self, records: list[Record]) -> None:
        raise NotImplementedError

    def _end(self) -> None:
        raise NotImplementedError


class Sheet(Table):
    """A table whose header has the usual columns, and each other one that some row has. So the rows wait on disk."""

    def __init__(self, write: Callable[[bytes], object], layout: Layout, resources: ExitStack) -> None:
        super().__init__(write, layout, resources)
        self._spool = Spool("the table's rows", resources)
        self._batches: list[tuple[int, int]] = []
        self._names: dict[str, None] = {}
        self._row_count = 0

    def _write(self, records: list[Record]) -> None:
        rows = list(map(self._row, records))
        for row in rows:
            if not row.keys() <= self._names.keys():
                self._note_names(row)
        self._keep(rows)

    def _keep(self, rows: list[Record]) -> None:
        self._row_count += len(rows)
        self._batches.append(self._spool.put(rows))

    def _note_names(self, row: Record) -> None:
        for name in list(row):
            if name in self._names or name in self.columns or len(self._names) < _MOST_COLUMNS:
                self._names[name] = None
            else:
                row.setdefault(OTHER, {})[name] = row.pop(name)
                self._names[OTHER] = None

    def _header(self) -> list[str]:
        usual = _INCIDENT if self.of_incidents else _POST
        return list(usual | {name: None for name in self.columns if name in self._names} | self._names)

    def _rows(self) -> Iterator[list[Record]]:
        return (self._spool.get(*where) for where in self._batches)
