"""How far to believe: that a post reports something that has happened, and that an incident is real and distinct."""

from math import exp, log
from typing import TYPE_CHECKING

from stfilters.events.reading import Reading, Trigger
from stfilters.events.schema import DEAD

if TYPE_CHECKING:
    from stfilters.events.incident import Incident


def belief(reading: Reading, triggers: list[Trigger]) -> float:
    return 0.8


def confidence(incident: "Incident") -> float:
    if not incident.named:
        return 0.5
    odds = -1.6 + 0.9 * log(incident.named - 0.8 * incident.passing + 0.8 * bool(incident.passing))
    odds += 1.4 * min(incident.located, 1) + 1.0 * bool(incident.ballots.keys() & {DEAD, "injured", "magnitude"})
    odds += 0.6 * bool(incident.names) - 1.5 * (not incident.location.point) + 0.4 * bool(incident.location.city)
    odds -= 2.0 * incident.passing / incident.named
    return 1 / (1 + exp(-odds))
