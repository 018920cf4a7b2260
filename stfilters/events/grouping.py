"""Which incident a report is about. Incidents of all kinds compete for it, by place, time, name, hashtag and wording.

Each comparison gives points, which are rough log-odds that the two are one incident. The best above zero wins.
All points were tuned on the train and dev splits of crisis-stream, pheme, the earthquakes and the shootings.
"""

from collections.abc import Iterable
from math import exp, hypot, log10

from stfilters.events import cues
from stfilters.events.incident import Incident
from stfilters.events.moments import HOUR
from stfilters.events.reports import AT_THE_SCENE, Report, is_coinage, name_key
from stfilters.events.schema import DEAD, Kinds, Schema
from stfilters.events.sites import Site, distance, namesake_near
from stfilters.scoring.similarity import DAY

NEVER = -100.0
_REMEMBERED = 2 * 365 * DAY
_LIVELY = 12 * HOUR
_SETTLED = 1.5 * DAY  # By now the towns that a sudden incident has struck have been named.
_SMALL_TOWN = 150_000  # The name of a smaller one, with nothing beside it, may well mean an unlisted namesake.

# How two places stand to each other, and the points for a rare kind and for a frequent one.
_TOWN, _NEARBY, _REGION, _COUNTRY, _KNOWN, _BEYOND, _FAR = range(7)
_PLACE_POINTS = ((4.0, 3.0, 3.0, 2.5, 1.0, -1.5, -6.0), (2.5, 1.0, 0.7, 0.0, 0.0, -3.0, -7.0))


def index_keys(incident: Incident, kinds: Kinds) -> set[str]:
    """What an incident is filed under. A report looks under the same keys, and so meets few incidents."""
    least = 0.2 * incident.named
    notable = [kind for kind, count in incident.kinds.items() if count >= least]
    if not kinds.schema(incident.kind).frequent or incident.named > 10:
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
    if not report.kinds:
        return False
    place = max((weight for _, weight in report.places + report.unplaced), default=0)
    has_facts = any(claim.slot not in ("date", "time") and claim.value for claim in report.claims)
    return bool(report.name or report.sizes) or place >= 0.3 or has_facts


def explaining(report: Report, incidents: Iterable[Incident], kinds: Kinds) -> Incident | None:
    """The incident that the report is about, if it is any of these."""
    time = report.time
    open_now = [one for one in incidents if one.first - DAY <= time <= one.closes]
    sole = _sole(report, open_now)
    best, most = None, 0.0
    for incident in open_now:
        points = _points(report, incident, kinds, incident is sole, as_post=True)
        if points > most:
            best, most = incident, points
    return best


def same_as(incident: Incident, report: Report, others: Iterable[Incident], kinds: Kinds) -> Incident | None:
    """The one of the `others` that has turned out to be the same incident, if any."""
    open_now = [
        o for o in others if o is not incident and o.first - DAY <= incident.last and incident.first <= o.closes
    ]
    larger = [other for other in open_now if (other.witnesses, other.id) > (incident.witnesses, incident.id)]
    sole = _sole(report, larger)
    best, most = None, 0.5
    for other in larger:
        if not _is_another(incident, other, kinds):
            points = _points(report, other, kinds, other is sole, as_post=False) + _likeness_points(incident, other)
            if points > most:
                best, most = other, points
    return best


def _likeness_points(small: Incident, large: Incident) -> float:
    """Two bodies of posts that use the same rare words at the same time. It takes a few posts to tell."""
    if small.named < 5 or (small.name_keys and large.name_keys and small.name_keys.isdisjoint(large.name_keys)):
        return 0.0
    shared = sum(count * large.words.get(stem, 0) for stem, count in small.words.items())
    lengths = hypot(*small.words.values()) * hypot(*large.words.values())
    return 8 * shared / lengths if lengths else 0.0


def is_memory(report: Report, incidents: Iterable[Incident]) -> bool:
    """Whether it names a storm, or gives the large toll of an incident, that was over not long before."""
    for incident in incidents:
        if 0 < report.time - incident.last < _REMEMBERED and incident.named >= 10:
            if report.name and name_key(report.name) in incident.name_keys:
                return True
            if incident.kind in report.kinds and _echo_points(report, incident, _FAR) > 4:
                return True
    return False


def _is_another(small: Incident, large: Incident, kinds: Kinds) -> bool:
    """Whether the two have bodies of posts of their own, about different storms or from different days."""
    earlier, later = sorted((small, large), key=lambda incident: incident.first)
    apart, schema = later.first - earlier.first, kinds.schema(large.kind)
    if small.name_keys and large.name_keys and small.name_keys.isdisjoint(large.name_keys):
        countries = {site.country for one in (small, large) if (site := one.location.point)}
        return apart > 4 * DAY or len(countries) > 1
    ours, theirs = small.location.point, large.location.point
    if ours and theirs and min(small.located, large.located) >= 10 and not (small.name_keys & large.name_keys):
        if _standing(ours, theirs, large, schema) == _FAR and not namesake_near(ours.name, theirs, schema.radius):
            return True
    return not schema.lasting and apart > _SETTLED and earlier.named >= 3 and later.fresh >= max(3, 0.1 * later.named)


def _sole(report: Report, incidents: list[Incident]) -> Incident | None:
    """The only incident of the report's kind that is being talked about. Beside others, a lone post is none."""
    kind = report.kinds[0] if report.kinds else None
    # A bare date stands for a whole day.
    reach = _LIVELY + DAY * (report.time % DAY == DAY - 1)
    lively = [
        one for one in incidents if kind in (one.kind, None) and one.first - reach <= report.time <= one.last + reach
    ]
    if len(lively) > 1:
        lively = [one for one in lively if one.named > 2]
    return lively[0] if len(lively) == 1 else None


def _points(report: Report, incident: Incident, kinds: Kinds, is_sole: bool, as_post: bool) -> float:
    schema = kinds.schema(incident.kind)
    points = _kind_points(report, incident, kinds)
    if points == NEVER:
        return NEVER
    is_frequent = schema.frequent and (not report.kinds or kinds.schema(report.kinds[0]).frequent)
    points += _name_points(report, incident) + _tag_points(report, incident)
    if not (report.kinds or report.claims):
        return points - 0.5
    standing, place_points = _place_points(report, incident, schema, is_frequent)
    echo = _echo_points(report, incident, standing)
    points += (
        place_points
        + echo
        + _wording_points(report, incident, is_frequent)
        + _size_points(report, incident, kinds, echo)
    )
    gap = max(report.time - incident.last, incident.first - report.time, 0)
    age = abs(report.time - incident.first)
    points -= (3.0 if is_frequent else 1.0) + 2 * gap / schema.window
    if not schema.lasting:
        points -= 0.5 * log10(1 + age / HOUR)
    if is_frequent:
        points += _rival_points(report, incident)
        if report.time % DAY != DAY - 1:  # which is what a bare date becomes
            points += 1.5 * exp(-gap / (3 * HOUR))
    if standing is not None and standing <= _KNOWN:
        heat = incident.heat * exp(-gap / DAY) if as_post else incident.named
        points += min((2.0 if is_frequent else 1.0) * log10(1 + heat), 4)
    elif is_sole and (standing is None or _is_doubtful(report)):
        points += 2.0 - min(place_points, 0) * (not is_frequent)
    if as_post and not schema.lasting and age > _SETTLED and not echo and _tells_of_another(report, incident):
        points -= 5
    return points


def _kind_points(report: Report, incident: Incident, kinds: Kinds) -> float:
    if not report.kinds:
        return -1.5
    kind = report.kinds[0]
    if kind == incident.kind:
        return 0.0
    if not any(kinds.are_related(own, incident.kind or "") for own in report.kinds):
        return NEVER
    shared = max(incident.kinds.get(own, 0) for own in report.kinds) / max(incident.named, 1)
    # An effect seldom has a cause that the first reports did not name, and what is frequent is mostly on its own.
    return -0.3 if shared >= 0.15 else -2.5 if kinds.schema(kind).frequent else -1.2


def _name_points(report: Report, incident: Incident) -> float:
    if not incident.name_keys:
        return 0.0
    if report.name and name_key(report.name) in incident.name_keys:
        return 9.0
    own = incident.names.ranked()[0].lower()
    is_named = any(own in tag.lower() for tag in report.tags) or any(stem == own[:6] for stem, _ in report.words)
    if report.name:  # One storm can have two names, and a post can name two storms.
        return -1.5 if is_named else -8.0
    return 6.0 if is_named else 0.0


def _tag_points(report: Report, incident: Incident) -> float:
    """A hashtag counts if it is a coinage, not a common word such as #news, and the more the more it is used."""
    points = 0.0
    for tag in report.tags:
        if (count := incident.tags.get(tag.lower(), 0)) and is_coinage(tag):
            is_own = count >= 3 and count >= 0.01 * incident.named
            points = max(points, 3.5 + min(count / incident.named, 1) if is_own else 1.5)
    return points


def _place_points(report: Report, incident: Incident, schema: Schema, is_frequent: bool) -> tuple[int | None, float]:
    """How the report's place stands to the incident's, None if either has none, and the points for that."""
    scale, own = _PLACE_POINTS[is_frequent], incident.location.finest
    if not own or not report.places:
        for name, _ in report.unplaced:
            if name in incident.unplaced or (own and own.kind != "country" and namesake_near(name, own, schema.radius)):
                return _NEARBY, scale[_NEARBY]
        for site in report.sites if not own else ():
            if site.name in incident.unplaced:
                return _NEARBY, scale[_NEARBY]
        return None, 0.0
    (site, weight), *others = report.places
    standing = _standing(site, own, incident, schema)
    if standing <= _KNOWN:
        return standing, scale[standing] * min(0.6 + weight, 1)
    if len(report.places) == 1 and site.kind != "country" and namesake_near(site.name, own, schema.radius):
        return _KNOWN, scale[_COUNTRY] / 2
    best = min(
        (_standing(other, own, incident, schema) for other, _ in others if not other.contains(site)), default=_FAR
    )
    if best <= _COUNTRY:
        return _KNOWN, (scale[standing] * weight + scale[best]) / 2
    return standing, scale[standing] * weight


def _standing(site: Site, own: Site, incident: Incident, schema: Schema) -> int:
    radii = distance(site, own) / schema.radius
    if "country" in (site.kind, own.kind):
        if site.country == own.country:
            return _COUNTRY
        # A country's own point says little about how near its border is.
        standing = _BEYOND if radii <= 3 else _FAR
    elif site.kind == own.kind == "city":
        is_one_region = site.admin1 == own.admin1 and site.country == own.country
        if site == own or radii <= 0.25:
            return _TOWN
        if radii <= 1:
            return _NEARBY
        standing = (
            _REGION if is_one_region and schema.lasting and not schema.frequent else _BEYOND if radii <= 3 else _FAR
        )
    elif site.admin1 == own.admin1 and site.country == own.country:
        return _REGION
    else:
        standing = _REGION if radii <= 1 else _KNOWN if radii <= 2 else _BEYOND if radii <= 4 else _FAR
    if standing > _KNOWN and (named := incident.sites.get(site)) and named.witnesses >= 3 and schema.lasting:
        return _KNOWN
    return standing


def _is_doubtful(report: Report) -> bool:
    """Whether all that places it is the bare name of a small town."""
    return (
        len(report.places) == 1
        and report.sites[0].kind == "city"
        and report.sites[0].population < _SMALL_TOWN
        and not report.sizes
    )


def _echo_points(report: Report, incident: Incident, standing: int | None) -> float:
    """For a toll that the incident has already. The larger and less round it is, the less that can be chance."""
    points = 0.0
    for claim in report.claims:
        if claim.slot == DEAD and claim.value >= 4 and (ballot := incident.ballots.get(DEAD)):
            is_round = claim.value % 10 == 0 or cues.VAGUE in claim.marks
            if claim.value in ballot:
                points = max(points, (2.0 if is_round else 3.0) * log10(claim.value))
            elif standing != _FAR and any(claim.value / 1.5 <= known <= claim.value * 1.5 for known in ballot):
                points = max(points, 1.5 * log10(claim.value))
    return points


def _wording_points(report: Report, incident: Incident, is_frequent: bool) -> float:
    """By the rare words that they share. Long texts about one small incident share many."""
    if not report.words or not incident.named:
        return 0.0
    usual = max(0.08 * incident.named, 1)
    counts = incident.words
    shared = sum([rarity * min(counts[stem] / usual, 1) for stem, rarity in report.words if stem in counts])
    if not is_frequent:
        return min(shared, 3.5)
    total = sum([rarity for _, rarity in report.words])
    return min(1.2 * shared - 0.15 * total, 6)


def _rival_points(report: Report, incident: Incident) -> float:
    """Against a report that names another road or line."""
    points = 0.0
    for claim in report.claims:
        if type(claim.value) is str and claim.slot != "date" and (ballot := incident.ballots.get(claim.slot)):
            points += 1.0 if claim.value in ballot else -3.0
    return max(min(points, 1.0), -3.0)


def _size_points(report: Report, incident: Incident, kinds: Kinds, echo: float) -> float:
    """By the instant and the size that it states. Beside the incident's toll, those may be an aftershock's."""
    points = 0.0
    if (when := report.when) and report.sizes + tuple(incident.sizes):
        if incident.instant is not None and incident.could_be_at(when):
            return 6.0
        if report.sizes and when.firm and not incident.could_be_at(when):
            points = -9.0
    if misfits := report.misfits(incident.sizes, kinds):
        misfit = max(misfits)
        points += 2.0 - 3 * misfit if misfit <= 1 else -8.0
    return max(points, -1.0) if echo and (report.aftershock or echo > 4) else points


def _tells_of_another(report: Report, incident: Incident) -> bool:
    """Days after a sudden incident: it speaks of one that has just happened, or that struck a town not named before."""
    site, weight = report.places[0] if report.places else (None, 0)
    return report.fresh or (
        weight == AT_THE_SCENE and site is not None and site.kind == "city" and site not in incident.sites
    )
