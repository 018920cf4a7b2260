"""How likely an incident is to be real and distinct: a second logistic model, which shares the file of `credence`."""

from collections.abc import Iterable
from math import exp, log, log1p

from stfilters.events import credence
from stfilters.events.credence import TOLLS, probability
from stfilters.events.incident import Incident
from stfilters.events.reports import Report
from stfilters.events.schema import Kinds
from stfilters.scoring.similarity import DAY

# An incident with so many witnesses casts a shadow, which falls to a third in this time, and is so much fainter abroad.
_LARGE, _FADING, _ABROAD = 10, 7 * DAY, 0.02
# Its logarithm counts up to this, and falls with this power of an incident's own witnesses. Both were chosen by
# cross-validation on the labelled templates.
_DEEPEST, _OUTGROWN = 4.0, 0.25
_FEW_VICTIMS = 4
_LEAST_DOUBT = 0.02


def shadow(first: Report, others: Iterable[Incident], kinds: Kinds) -> float:
    """How many witnesses the largest incident has had of late, of those that a new one might be a fragment of."""
    countries, most = {site.country for site in first.sites}, 0.0
    for other in others:
        if other.named >= _LARGE and kinds.are_related(first.kinds[0], other.kind or ""):
            is_abroad = countries and (point := other.location.point) and point.country not in countries
            recent = other.named * exp(min(other.last - first.time, 0) / _FADING)
            most = max(most, recent * _ABROAD if is_abroad else recent)
    return most


def incident_features(incident: Incident) -> dict[str, float]:
    """Of an incident that some post has a word for."""
    named, point = incident.named, incident.location.point
    believed = min(max(incident.belief / named, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    passing = incident.passing / named
    stated = {slot for slot, votes in incident.votes.items() if votes}
    shadowed = 0 if _is_small_and_clear(incident) else min(log1p(incident.shadow), _DEEPEST) / named**_OUTGROWN
    return {
        "always": 1,
        "belief": log(believed / (1 - believed)),
        "doubted": believed < 0.5 and not incident.sizes,  # A bare magnitude is seldom a joke.
        "witnesses": log(named),
        "many witnesses": max(log(named / _LARGE), 0),
        "shadow": shadowed * (1 - passing),
        # A post that lists several incidents tells them apart itself, so the shadow says less of it.
        "shadow in passing": shadowed * passing,
        "passing": passing,
        "scene": incident.located / named,
        "point": bool(point),
        "only a country": bool(point and point.kind == "country"),
        "facts": bool(stated - {"date", "time"}),
        "size": bool(incident.sizes),
        "instant": incident.instant is not None,
        "date": "date" in stated,
    }


def _is_small_and_clear(incident: Incident) -> bool:
    """With a town and a few victims of its own, it is news however large the incidents around it are."""
    tolls = [toll for slot in TOLLS for toll in incident.votes.get(slot, ())]
    return bool(incident.located and incident.location.city and tolls and max(tolls) <= _FEW_VICTIMS)


def confidence(incident: Incident) -> float:
    """That it is real and current, and no fragment or echo of another. With no word for it, there is no telling."""
    if not incident.named:
        return 0.5
    weights = credence.open_model().incident_weights
    return probability(sum(weights.get(name, 0) * value for name, value in incident_features(incident).items()))
