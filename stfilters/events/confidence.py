"""How likely an incident is to be real and distinct: a second logistic model, which shares the file of `credence`."""

from collections.abc import Iterable
from itertools import compress
from math import exp, log, log1p

from stfilters.events import credence
from stfilters.events.credence import TOLLS, probability
from stfilters.events.incident import Incident
from stfilters.events.reports import Report
from stfilters.events.schema import DEAD, Kinds
from stfilters.scoring.similarity import DAY

# An incident with so many witnesses casts a shadow, which falls to a third in this time, and is so much fainter abroad.
_LARGE, _FADING, _ABROAD = 10, 7 * DAY, 0.02
# Its logarithm counts up to this, and falls with this power of an incident's own witnesses. Both were chosen by
# cross-validation on the labelled templates.
_DEEPEST, _OUTGROWN = 4.0, 0.25
_FEW_VICTIMS = 4
_LEAST_DOUBT = 0.02
_SURE_ODDS = 1.0  # Below these log odds, belief has a second weight.
_TIES = "shared time", "shared words", "shared place", "shared figures"
_OFTEN = 0.05  # the share of an incident's witnesses that makes a word or a place its own


def shadow(first: Report, others: Iterable[Incident], kinds: Kinds) -> float:
    """How many witnesses the largest incident has had of late, of those that a new one might be a fragment of."""
    countries, most = {site.country for site in first.sites}, 0.0
    for other in others:
        if other.named >= _LARGE and kinds.are_related(first.kinds[0], other.kind or ""):
            is_abroad = countries and (point := other.location.point) and point.country not in countries
            recent = other.named * exp(min(other.last - first.time, 0) / _FADING)
            most = max(most, recent * _ABROAD if is_abroad else recent)
    return most


def ties(first: Report, others: Iterable[Incident]) -> list[str]:
    """What the first report of an incident shares with the large ones, of any kind, that are still open."""
    tolls = {claim.value for claim in first.claims if claim.slot == DEAD and claim.value > _FEW_VICTIMS}
    found: set[str] = set()
    for other in others:
        if other.named >= _LARGE and first.time <= other.closes:
            often = _OFTEN * other.named
            shared = (
                True,
                any(other.words.get(stem, 0) > often for stem, _ in first.words),
                any(site in other.sites and other.sites[site].witnesses > often for site in first.sites),
                not tolls.isdisjoint(other.votes.get(DEAD, ())) or not other.sizes.items().isdisjoint(first.sizes),
            )
            found.update(compress(_TIES, shared))
    return sorted(found)


def incident_features(incident: Incident) -> dict[str, float]:
    """Of an incident that some post has a word for. A sign counts by the share of those posts that have it."""
    named, point = incident.named, incident.location.point
    believed = min(max(incident.belief / named, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    odds = log(believed / (1 - believed))
    toll = max((toll for slot in TOLLS for toll in incident.votes.get(slot, ())), default=0)
    # With a town and a few victims of its own, it is news however large the incidents around it are.
    is_clear = incident.located and incident.location.city and 0 < toll <= _FEW_VICTIMS
    has_figures = bool(toll or incident.sizes)
    is_nameless = not (incident.sites or incident.unplaced or incident.names)
    is_slight = is_nameless and toll <= _FEW_VICTIMS
    signs = {sign: count / named for sign, count in incident.signs.items() if not (is_clear and sign in _TIES)}
    return signs | {
        "always": 1,
        "belief": odds,
        "disbelief": 0 if incident.sizes else min(odds - _SURE_ODDS, 0),  # A bare magnitude is seldom a joke.
        "witnesses": log(named),
        "many witnesses": max(log(named / _LARGE), 0),
        "shadow": 0 if is_clear else min(log1p(incident.shadow), _DEEPEST) / named**_OUTGROWN,
        "passing": incident.passing / named,
        "scene": incident.located / named,
        "point": bool(point),
        "only a country": bool(point and point.kind == "country"),
        "nameless": is_nameless,
        "size": bool(incident.sizes),
        "instant": incident.instant is not None,
        "date": bool(incident.votes.get("date")),
        # "The attacker was shot" is a scrap of a story that is told elsewhere, however many words for it it has.
        "refers back": is_slight * signs.get("refers back", 0),
        "several triggers": (not is_slight) * signs.get("several triggers", 0),
        # Comment on a real incident is little believed too, but runs long.
        "short and doubted": (believed < 0.5 and not incident.sizes) * (1 - signs.get("over 20 tokens", 0)),
        # What has figures has struck, whatever else its posts warn of or recall.
        **{sign: (not has_figures) * signs.get(sign, 0) for sign in ("<warning>", "set apart")},
    }


def confidence(incident: Incident) -> float:
    """That it is real and current, and no fragment or echo of another. With no word for it, there is no telling."""
    if not incident.named:
        return 0.5
    weights = credence.open_model().incident_weights
    return probability(sum(weights.get(name, 0) * value for name, value in incident_features(incident).items()))
