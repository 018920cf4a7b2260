"""Score the templates of a raw stream against a list of the incidents in it, whose ids the stream cannot know."""

from collections.abc import Iterable
from datetime import date
from math import inf
from typing import Any, NamedTuple

from stfilters.errors import StfiltersError
from stfilters.places.geometry import distance_km
from stfilters.records import Record
from stfilters.scoring.measures import Scores, percent
from stfilters.scoring.templates import slot_values, standing

DEADLY = 5  # A template with so many dead has to be one of the listed incidents.
_SHAPE = (
    '"kinds": ["flood"], "begins": ["2020-01-30", "2020-01-31"], "points": [[48.6, 13.5]], "km": 50, "dead": [3, 5]'
)


class Listed(NamedTuple):
    """What would be right for one incident."""

    event_id: str
    kinds: frozenset[str]
    begins: tuple[str, str]  # the first and the last date
    points: list[tuple[float, float]]
    km: float
    dead: tuple[float, float] | None  # None allows any toll
    optional: bool
    several: bool

    def matches(self, found: "Found") -> bool:
        if found.kind not in self.kinds or not self.begins[0] <= found.date <= self.begins[1] or not found.point:
            return False
        return any(distance_km(*found.point, *point) <= self.km for point in self.points)

    def allows(self, found: "Found") -> bool:
        least, most = self.dead or (0, inf)
        return least <= found.dead <= most


class Found(NamedTuple):
    """The part of a template that is judged."""

    event_id: str
    kind: str
    date: str
    point: tuple[float, float] | None
    dead: float
    template: Record


class Judgement(NamedTuple):
    mains: list[tuple[Listed, Found | None]]  # each required incident, with its match that has the most posts
    deadly: list[tuple[Found, bool]]  # each template that has to be sound, and whether it is


def lists_incident(gold: Record) -> bool:
    return "kinds" in gold and "begins" in gold


def score_incidents(gold: Iterable[Record], predicted: Iterable[Record]) -> Scores:
    return summary(judge(gold, predicted))


def judge(gold: Iterable[Record], predicted: Iterable[Record]) -> Judgement:
    templates = sorted(standing(predicted), key=lambda template: -_number(template, template.get("post_count", 0)))
    found = list(map(_found, templates))
    mains: list[tuple[Listed, Found | None]] = []
    sound: set[int] = set()
    left_out: set[int] = set()
    for number, line in enumerate(gold, 1):
        incident = _listed(line, number)
        matches = [at for at, one in enumerate(found) if incident.matches(one)]
        if not incident.optional:
            mains.append((incident, found[matches[0]] if matches else None))
        if incident.optional or incident.several:
            left_out.update(at for at in matches if incident.allows(found[at]))
        else:
            sound.update(at for at in matches[:1] if incident.allows(found[at]))
    left_out -= sound
    deadly = [(one, at in sound) for at, one in enumerate(found) if one.dead >= DEADLY and at not in left_out]
    return Judgement(mains, deadly)


def summary(judgement: Judgement) -> Scores:
    """The three shares, each null if it is a share of nothing, and what they miss."""
    mains, deadly = judgement
    verdicts = {
        "found": [main is not None for _, main in mains],
        "tolls": [main is not None and incident.allows(main) for incident, main in mains if incident.dead],
        "sound": [is_sound for _, is_sound in deadly],
    }
    return {
        **{name: percent(sum(right), len(right)) if right else None for name, right in verdicts.items()},
        "counts": {name: [sum(right), len(right)] for name, right in verdicts.items()},
        "missed": [incident.event_id for incident, main in mains if not main],
        "wrong_tolls": [
            {"incident": incident.event_id, "range": list(incident.dead or ()), **_described(main)}
            for incident, main in mains
            if main and not incident.allows(main)
        ],
        "unsound": [_described(one) for one, is_sound in deadly if not is_sound],
    }


def _described(found: Found) -> Record:
    slots = slot_values(found.template)
    place = ", ".join(str(slots[slot][0]) for slot in ("city", "region", "country") if slot in slots)
    return {
        "event_id": found.event_id,
        "kind": found.template.get("kind"),
        "date": found.date or None,
        "place": place or None,
        "dead": found.dead,
        "post_count": found.template.get("post_count"),
    }


def _found(template: Record) -> Found:
    slots = {slot: values[0] for slot, values in slot_values(template).items()}
    point = None
    if "latitude" in slots and "longitude" in slots:
        point = _number(template, slots["latitude"]), _number(template, slots["longitude"])
    dead = _number(template, slots.get("dead", 0))
    day = str(slots.get("date", ""))[:10]
    return Found(str(template.get("event_id")), str(template.get("kind")), day, point, dead, template)


def _number(template: Record, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        cure = "give templates as extract-event writes them"
        raise StfiltersError(f"event {template.get('event_id')}: {value!r} is no number; {cure}") from None
    return int(number) if number.is_integer() else number


def _listed(line: Record, number: int) -> Listed:
    try:
        first, last = (date.fromisoformat(day).isoformat() for day in line["begins"])
        points = [(float(lat), float(lon)) for lat, lon in line["points"]]
        dead = None
        if line.get("dead") is not None:
            least, most = line["dead"]
            dead = (least + 0, most + 0)  # as written, once they are seen to be numbers
        if not (isinstance(line["kinds"], list) and points and first <= last and (not dead or dead[0] <= dead[1])):
            raise ValueError
        event_id, flags = str(line.get("event_id", number)), (bool(line.get(flag)) for flag in ("optional", "several"))
        return Listed(event_id, frozenset(line["kinds"]), (first, last), points, float(line["km"]), dead, *flags)
    except (KeyError, TypeError, ValueError) as error:
        cause = f"has no {error.args[0]}" if isinstance(error, KeyError) else "cannot be read"
        raise StfiltersError(f"gold, entry {number}: the incident {cause}; write it like {{{_SHAPE}}}") from None
