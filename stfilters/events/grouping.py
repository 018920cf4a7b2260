"""Which incident a report is about, or whether it starts one. Incidents of all kinds compete, and the best `fit` wins.

Its constants were tuned on the train and dev splits of crisis-stream, pheme, the earthquakes and the shootings.
"""

from collections.abc import Iterable, Sequence
from math import exp

from stfilters.events.aggregation import ECHO, standing_toll
from stfilters.events.attribution import name_key
from stfilters.events.fit import (
    COUNTRY,
    FAR,
    FEW,
    LARGE,
    NEGLIGIBLE,
    SETTLED,
    TELLING_TOLL,
    WELL_KNOWN,
    hashtag_uses,
    is_about,
    is_update,
    place_fit,
    points_for,
    sole_candidate,
    talked_about,
    tells_of_another,
    toll_points,
)
from stfilters.events.incident import Incident
from stfilters.events.moments import HOUR
from stfilters.events.reports import Report
from stfilters.events.schema import DEAD, Kinds
from stfilters.events.sites import Site, distance
from stfilters.scoring.similarity import DAY

_REMEMBERED = 2 * 365 * DAY  # for how long a large incident's name or toll is taken to mean it
_AFTERMATH = 60 * DAY  # For so long after the last report of a large incident, talk of its kind and place is about it.
_LEAST_BELIEF = 0.2  # in a report that founds an incident
_OVERSHADOWED = 4 * DAY  # for how long a shock takes the talk from later ones, for each step by which it is larger
_SURE = 4.0  # points
_LIKELY_RISE = 2  # the factor between one figure for a death toll and the next
# Among shocks in one place: how far behind in points one is still considered, and the pull that a lesser one needs.
_IN_CONTENTION, _LEAST_PULL = 4.0, 0.3


def index_keys(incident: Incident, kinds: Kinds) -> set[str]:
    """What an incident is filed under. A report looks under the same keys, and so meets few incidents."""
    least = 0.2 * incident.named
    notable = [kind for kind, count in incident.kinds.items() if count >= least]
    if (
        not kinds.schema(incident.kind).frequent
        or incident.named > LARGE
        or max(incident.votes.get(DEAD) or [0]) >= FEW
    ):
        notable.append("")
    places = _place_keys(filter(None, [incident.location.finest]))
    keys = {f"{kind}@{place}" for kind in notable for place in ["", *places]}
    keys.update(f"#{tag}" for tag, count in incident.tags.items() if count >= min(0.01 * incident.named, 3))
    keys.update(f"'{name}" for name in incident.name_keys)
    return keys


def search_keys(report: Report) -> list[str]:
    keys = [f"#{tag.lower()}" for tag in report.tags[:8]]
    if report.name:
        keys.append(f"'{name_key(report.name)}")
    if report.kinds or report.claims:
        places = ["", *_place_keys(report.sites[:3])]
        keys += [f"{kind}@{place}" for kind in (*report.kinds[:2], "") for place in places]
    return keys


def _place_keys(sites: Iterable[Site]) -> list[str]:
    keys: dict[str, None] = {}
    for site in sites:
        keys[f"{site.country}"] = None
        if site.kind != "country":
            keys[f"{site.country}/{site.admin1}"] = None
        if site.kind == "city":
            keys[f"{site.country}/{site.admin1}/{site.name}"] = None
    return list(keys)


def can_found(report: Report) -> bool:
    """Whether it says enough to be the first word of an incident."""
    if not report.kinds or report.looks_back or report.belief < _LEAST_BELIEF:
        return False
    place = max((weight for _, weight in report.places + report.unplaced), default=0)
    return bool(report.name or report.sizes) or place >= 0.3 or report.has_facts


def explaining(report: Report, incidents: Sequence[Incident], kinds: Kinds) -> Incident | None:
    """The incident that the report is about, if it is any of these."""
    time = report.time
    open_now = [one for one in incidents if time <= one.closes and one.first - DAY <= time]
    if not open_now:
        return None
    if report.name and _is_old_name(report, incidents):
        return None
    sole, uses = sole_candidate(report, open_now), hashtag_uses(report, open_now)
    related = kinds.related_to(report.kinds)
    fitting = [one for one in open_now if one.kind in related] if report.kinds else open_now
    scores = {one: points for one in fitting if (points := points_for(report, one, kinds, one is sole, uses, True)) > 0}
    best = max(scores, key=scores.__getitem__, default=None)
    if best and not report.kinds and report.claims and scores[best] < _SURE and _is_overshadowed(best, open_now, time):
        return None
    if not best and report.kinds and is_update(report):
        rising = [one for one in fitting if one.kind == report.kinds[0] and _could_rise_to(one, report)]
        if len(rising) == 1 and not report.name:
            return rising[0]
    if not best and report.kinds and not (report.places or report.unplaced or report.sizes or report.fresh):
        return _main_shock(report, open_now, kinds)
    if best and report.kinds and (best.sizes or report.sizes):
        rivals = [one for one in scores if one.kind == best.kind and scores[one] > scores[best] - _IN_CONTENTION]
        return _shock(report, rivals, open_now, kinds)
    return best


def _could_rise_to(incident: Incident, report: Report) -> bool:
    """Whether the report's death toll would be a likely next figure for it."""
    last = max(incident.votes.get(DEAD) or [0])
    return any(claim.slot == DEAD and last <= claim.value <= _LIKELY_RISE * last for claim in report.claims)


def _is_overshadowed(incident: Incident, others: list[Incident], time: float) -> bool:
    """Whether another in its country is talked about far more. A bare figure is then as likely to be that one's."""
    here = incident.location.point
    heats = [
        one.heat_at(time) for one in others if here and (site := one.location.point) and site.country == here.country
    ]
    return incident.heat_at(time) < NEGLIGIBLE * max(heats, default=0)


def _main_shock(report: Report, incidents: list[Incident], kinds: Kinds) -> Incident | None:
    """For talk with no place, while several shocks are talked about: the main one, if they are all of one sequence."""
    lively = [one for one in talked_about(report, incidents) if one.sizes]
    if len(lively) < 2 or len({site.country for one in lively if (site := one.location.point)}) > 1:
        return None
    return _shock(report, lively, incidents, kinds)


def _shock(report: Report, rivals: list[Incident], others: list[Incident], kinds: Kinds) -> Incident | None:
    """Of incidents that differ mainly in size and time, the one at the report's instant, or that pulls on it most."""
    if when := report.when:
        gaps = {one: abs(one.instant - when.instant) for one in rivals if one.instant and one.could_be_at(when)}
        if gaps:
            return min(gaps, key=gaps.__getitem__)
    pulls = {one: _pull(report, one, _stature(one, rivals, kinds), kinds) for one in rivals}
    best = max(pulls, key=pulls.__getitem__)
    if report.sizes and pulls[best] < _LEAST_PULL and best.witnesses < WELL_KNOWN:
        radius = kinds.schema(best.kind).radius
        here = best.location.point
        near = [one for one in others if here and (site := one.location.point) and distance(site, here) <= radius]
        if _stature(best, near, kinds) < 1:
            return None
    return best


def _stature(incident: Incident, others: list[Incident], kinds: Kinds) -> float:
    """1 for the largest of the incidents, and less for one that is smaller, unless it comes long after."""
    steps = 0.0
    for other in others:
        larger = [
            kinds.slots[s].steps(own, other.sizes[s])
            for s, own in incident.sizes.items()
            if other.sizes.get(s, own) > own
        ]
        steps = max(steps, sum(larger) - max(incident.first - other.first, 0) / _OVERSHADOWED)
    return exp(-steps)


def _pull(report: Report, incident: Incident, stature: float, kinds: Kinds) -> float:
    """Roughly how many reports like this one the incident draws in an hour."""
    hours = abs(report.time - incident.first) / HOUR
    if not report.sizes:  # Talk that gives no size is about the main shock, for days.
        return float(stature * incident.witnesses**1.5 / (hours + 3))
    misfit = max(report.misfits(incident.sizes, kinds), default=0.5)
    return incident.witnesses / (hours + 0.1) * exp(-3 * misfit**2)


def with_echoes_marked(report: Report, own: Incident | None, incidents: Sequence[Incident]) -> Report:
    """A toll that a larger incident nearby has already is likely to be that one's, even in a post about another."""
    tolls = {claim.value for claim in report.claims if claim.slot == DEAD and claim.value > FEW}
    if not tolls:
        return report
    if report.passing and len(tolls) > 1:  # a list of the week's disasters
        echoes = tolls
    else:
        here = (own and own.location.point) or next(iter(report.sites), None)
        least = max(LARGE, 3 * own.named if own else 0)
        larger = [one for one in incidents if one.named >= least and DEAD in one.votes]
        echoes = {toll for toll in tolls if any(_is_echo(toll, here, report, one) for one in larger)}
    marked = (c._replace(marks=(*c.marks, ECHO)) if c.slot == DEAD and c.value in echoes else c for c in report.claims)
    return report._replace(claims=tuple(marked)) if echoes else report


def _is_echo(toll: float, here: Site | None, report: Report, other: Incident) -> bool:
    there, age, votes = other.location.point, report.time - other.last, other.votes[DEAD]
    if here and there and all(site.country != there.country for site in (here, *report.sites)):
        is_exact = toll >= TELLING_TOLL and toll % 10 > 0 and toll in votes
        return is_exact and age < SETTLED and votes[toll].witnesses >= FEW
    if report.passing and here and there and here.country != there.country and toll in votes:
        return True  # "Fires in Sweden and Greece have killed 50."
    theirs = (age <= _AFTERMATH and standing_toll(votes)) or 0
    return toll == theirs or (toll >= 2 * TELLING_TOLL and is_about(toll, theirs))


def is_memory(report: Report, incidents: Sequence[Incident], kinds: Kinds) -> bool:
    """Whether it looks back on a large incident: by its name, its toll, or in its aftermath by its place."""
    if report.name and _is_old_name(report, incidents):
        return True
    for incident in incidents:
        age = report.time - incident.last
        if 0 < age < _REMEMBERED and incident.named >= LARGE and incident.kind in report.kinds:
            if toll_points(report, incident, FAR) > 4:
                return True
            schema = kinds.schema(incident.kind)
            if age < _AFTERMATH and not (report.fresh or report.has_facts or report.name or schema.frequent):
                standing, _ = place_fit(report, incident, schema, False)
                if standing is not None and standing <= COUNTRY and not tells_of_another(report, incident):
                    return True
    return False


def _is_old_name(report: Report, incidents: Sequence[Incident]) -> bool:
    """Whether it names a storm that is over. Names are used again, so a toll or a size abroad is a new storm's."""
    key = name_key(report.name or "")
    called = [one for one in incidents if key in one.name_keys]
    if not called or any(report.time <= one.closes for one in called):
        return False
    old = [one for one in called if one.named >= LARGE and report.time - one.last < _REMEMBERED]
    is_news = report.is_located and report.has_facts
    return any(not is_news or any(site.country == report.sites[0].country for site in one.sites) for one in old)
