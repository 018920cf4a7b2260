"""How well a report fits an incident, by kind, place, time, name, hashtag, figures and wording.

Each comparison gives points, which are rough log odds that the two are about one incident.
Its constants were tuned on the train and dev splits of crisis-stream, pheme, the earthquakes and the shootings.
"""

from collections.abc import Collection, Mapping
from math import exp, log10

from stfilters.events import cues
from stfilters.events.aggregation import NoisyOr
from stfilters.events.attribution import name_key
from stfilters.events.incident import Incident
from stfilters.events.moments import HOUR, is_bare_date
from stfilters.events.reports import AT_THE_SCENE, Report
from stfilters.events.schema import DEAD, Kinds, Schema
from stfilters.events.sites import Site, distance, namesake_near
from stfilters.events.wording import is_coinage, stem_of
from stfilters.scoring.similarity import DAY

NEVER = -100.0
FEW, LARGE, WELL_KNOWN = 3, 10, 20  # witnesses
NEGLIGIBLE = 0.05  # An incident with less than this share of another's recent witnesses is no rival to it.
SETTLED = 1.5 * DAY  # By now the towns that a sudden incident has struck have been named.
SAME_SIZE = 0.4  # in `Slot.steps`: the most by which two figures for one shock differ
TELLING_TOLL, _SAME_TOLL = 10, 1.25  # from which on two tolls are seldom within this factor by chance
_LIVELY = 12 * HOUR  # For so long after its last post, an incident is still being talked about.
_FOLLOWING = 1.5 * HOUR  # the pause after one or two posts that costs a vague report a point
_WORDING_LEAD = 1.0  # in `_shared_wording`: about two uncommon words
_FAME = 20  # by judgement: the factor in population at which a name means only the larger place
_ONE_TOWN = 100  # km; a kind with no larger radius strikes one town

# How a report's place stands to an incident's: its town; within the kind's radius; its region; its country; further
# off, but with a reason to think it meant, as that the incident's posts name it too; a few radii away; and far away.
TOWN, NEARBY, REGION, COUNTRY, PLAUSIBLE, BEYOND, FAR = range(7)
# The points for each of those, for a rare kind and for a frequent one.
_PLACE_POINTS = ((4.0, 3.0, 3.0, 2.5, 1.0, -1.5, -6.0), (2.5, 1.0, 0.7, 0.0, 0.0, -3.0, -7.0))
_HOPELESS = -2.5, -5.5  # the same two: points that no wording can make up for, between places that lie apart


def sole_candidate(report: Report, incidents: list[Incident]) -> Incident | None:
    """The only one of its kind that is talked about, or of those the only one that is talked about in its words."""
    lively = talked_about(report, incidents)
    if len(lively) > 1 and report.kinds and not report.places:
        shared = sorted(((_shared_wording(report, one), one.id, one) for one in lively), reverse=True)
        return shared[0][2] if shared[0][0] >= _WORDING_LEAD + 2 * shared[1][0] else None
    return lively[0] if len(lively) == 1 else None


def talked_about(report: Report, incidents: list[Incident]) -> list[Incident]:
    """The incidents of the report's kind that are being talked about. Beside others, a lone post is none."""
    kind = report.kinds[0] if report.kinds else None
    # A bare date stands for a whole day, and a toll is brought up to date when the talk has died down.
    reach = _LIVELY + DAY * is_bare_date(report.time) + DAY * is_update(report)
    lively = [
        one for one in incidents if kind in (one.kind, None) and one.first - reach <= report.time <= one.last + reach
    ]
    if len(lively) > 1:
        heats = {one: one.heat_at(report.time) for one in lively if one.anchored > 2}
        least = NEGLIGIBLE * max(heats.values(), default=0)
        lively = [one for one, heat in heats.items() if heat >= least]
    return lively


def hashtag_uses(report: Report, incidents: list[Incident]) -> dict[str, float]:
    """For each of its hashtags that is a coinage, how often the incident that uses it most has done so."""
    tags = [tag.lower() for tag in report.tags if is_coinage(tag)] if incidents else []
    return {tag: max([one.tags.get(tag, 0) for one in incidents]) for tag in tags}


def points_for(
    report: Report, incident: Incident, kinds: Kinds, is_sole: bool, tag_uses: Mapping[str, float], as_post: bool
) -> float:
    """`is_sole`: it is the `sole_candidate`. Without `as_post`, the report is the sum of a smaller incident."""
    schema = kinds.schema(incident.kind)
    points = _kind_points(report, incident, kinds)
    if points == NEVER:
        return NEVER
    is_frequent = schema.frequent and not is_update(report)
    is_frequent = is_frequent and (not report.kinds or kinds.schema(report.kinds[0]).frequent)
    if incident.name_keys:
        points += _name_points(report, incident)
    if tag_uses:
        points += _tag_points(incident, tag_uses)
    if not (report.kinds or report.claims):
        return points - 0.5
    standing, place_points = place_fit(report, incident, schema, is_frequent)
    is_tagged = bool(tag_uses) and any(map(incident.has_tag, tag_uses))
    if standing is not None and standing > PLAUSIBLE and _is_told_from_afar(report, incident, is_tagged, kinds):
        standing, place_points = PLAUSIBLE, 0.0
    echo = toll_points(report, incident, PLAUSIBLE if is_tagged else standing) if report.claims else 0.0
    points += place_points + echo
    if report.sizes or report.when:
        points += _size_points(report, incident, kinds, echo)
    if as_post and not is_sole and standing is not None and standing > PLAUSIBLE and points < _HOPELESS[is_frequent]:
        return NEVER
    points += _wording_points(report, incident, is_frequent)
    gap = max(report.time - incident.last, incident.first - report.time, 0)
    age = abs(report.time - incident.first)
    is_news = is_frequent or report.fresh or report.sizes or report.has_facts
    # The prior, and the cost of a pause. Mere talk about a place goes on long after the news has ended.
    points -= (3.0 if is_frequent else 1.0) + (2 if is_news or standing is None else 0.5) * gap / schema.window
    if not schema.lasting:
        points -= 0.5 * log10(1 + age / HOUR)
    if is_frequent:
        points += _rival_points(report, incident)
        if not is_bare_date(report.time):
            points += 1.5 * exp(-gap / (3 * HOUR))
    if standing is not None and standing <= PLAUSIBLE:
        # Where the place fits, the more talk there is, the likelier that this is more of it.
        heat = incident.heat * exp(-gap / DAY) if as_post else incident.named
        heat = heat if is_news else max(heat, incident.named**0.5)
        points += min((2.0 if is_frequent else 1.0) * log10(1 + heat), 4)
    elif is_sole and (standing is None or _may_mean_a_namesake(report, incident, schema)):
        points += 2.0 - min(place_points, 0) * (not is_frequent)
    if incident.named < FEW and not is_bare_date(report.time) and not (report.kinds and standing in range(BEYOND)):
        # One or two posts are no talk of the day, so a post that lacks their kind or their place must follow closely.
        points -= min(gap / _FOLLOWING, 0.5 if is_update(report) and (echo or standing == TOWN) else 2)
    if as_post and not schema.lasting and age > SETTLED and not echo and tells_of_another(report, incident):
        # Days later, fresh news is a new incident, unless it gives this one's magnitude.
        has_its_size = any(size in incident.votes.get(slot, ()) for slot, size in report.sizes)
        has_its_size &= max(report.misfits(incident.sizes, kinds), default=1) <= SAME_SIZE
        points -= 0 if has_its_size else 5
    return points


def _may_mean_a_namesake(report: Report, incident: Incident, schema: Schema) -> bool:
    """Whether a small town far away may be one near the incident that the gazetteer lacks."""
    if report.sizes or not is_doubtful(report.sites):
        return False
    if report.is_located and incident.location.city and not (schema.lasting or schema.radius > _ONE_TOWN):
        return False  # It has its town already.
    known = incident.votes.get(DEAD) or NoisyOr()
    tolls = [claim.value for claim in report.claims if claim.slot == DEAD and known and claim.value not in known]
    if incident.named >= LARGE:
        return not (tolls and report.is_located and 2 * max(tolls) < min(known))
    return not (tolls or is_doubtful(incident.sites))


def is_update(report: Report) -> bool:
    """Whether it gives several dead, but not what happened where, and so takes it that readers know the incident."""
    is_whole = report.kinds and (report.places or report.unplaced)
    return not is_whole and any(claim.slot == DEAD and claim.value >= FEW for claim in report.claims)


def _is_told_from_afar(report: Report, incident: Incident, is_tagged: bool, kinds: Kinds) -> bool:
    """Whether it puts a large incident somewhere else, but has no news of its own and shows which one it means."""
    own = incident.location.point
    if not own or incident.named < LARGE or incident.kind not in report.kinds:
        return False
    if report.sizes:
        is_great = incident.witnesses >= WELL_KNOWN and report.misfits(incident.sizes, kinds) == [0]
        return is_great and report.sites[0].country == own.country
    if report.has_facts or report.fresh:
        return False
    return is_tagged or any(site in incident.location and site.kind != "country" for site in report.sites[1:])


def _kind_points(report: Report, incident: Incident, kinds: Kinds) -> float:
    if not report.kinds:
        return -1.5
    kind = report.kinds[0]
    if kind == incident.kind:
        return 0.0
    if incident.kind not in kinds.related_to(report.kinds):
        return NEVER
    shared = max(incident.kinds.get(own, 0) for own in report.kinds) / max(incident.named, 1)
    # An effect seldom has a cause that the first reports did not name, and what is frequent is mostly on its own.
    return -0.3 if shared >= 0.15 else -2.5 if kinds.schema(kind).frequent and not is_update(report) else -1.2


def _name_points(report: Report, incident: Incident) -> float:
    if report.name and name_key(report.name) in incident.name_keys:
        return 9.0
    own = (incident.name or "").lower()
    is_named = any(own in tag.lower() for tag in report.tags) or any(stem == stem_of(own) for stem, _ in report.words)
    if not report.name:
        return 6.0 if is_named else 0.0
    if own.startswith(report.name.lower()) or own in report.name.lower():  # cut off, or run together
        return 6.0
    # One storm can have two names, a post can name two storms, and what follows the word need not be a name.
    return -1.5 if is_named else -8.0 if report.is_located or report.has_facts else -3.0


def _tag_points(incident: Incident, uses: Mapping[str, float]) -> float:
    """A hashtag counts the more the more it is used, and little if another incident uses it far more."""
    points = 0.0
    for tag, most in uses.items():
        if count := incident.tags.get(tag, 0):
            worth = (
                3.5 + min(count / incident.named, 1) if incident.has_tag(tag) else 1.5 + 1.5 * count / incident.named
            )
            points = max(points, worth * (count / most) ** 0.25 if count >= NEGLIGIBLE * most else 0)
    return points


def place_fit(report: Report, incident: Incident, schema: Schema, is_frequent: bool) -> tuple[int | None, float]:
    """How the report's place stands to the incident's, None if either has none, and the points for that."""
    scale, own = _PLACE_POINTS[is_frequent], incident.location.finest
    if not own or not report.places:
        for name, _ in report.unplaced:
            if name in incident.unplaced or (own and own.kind != "country" and namesake_near(name, own, schema.radius)):
                return NEARBY, scale[NEARBY]
        if own and own.kind == "city" and any(stem == stem_of(own.name) for stem, _ in report.words):
            return NEARBY, scale[NEARBY]  # It names the town, and `tag-space` has missed that.
        for site in report.sites if not own else ():
            if site.name in incident.unplaced:
                return NEARBY, scale[NEARBY]
        return None, 0.0
    (site, weight), *others = report.places
    standing = standing_of(site, own, incident, schema)
    if standing <= PLAUSIBLE:
        return standing, scale[standing] * min(0.6 + weight, 1)
    if len(report.places) == 1 and site.kind == own.kind == "city" and site.name == own.name:
        return NEARBY, scale[NEARBY]  # The bare name was taken for a namesake.
    if len(report.places) == 1 and may_mean_one_near(site, own, incident, schema):
        return PLAUSIBLE, scale[COUNTRY] / 2
    best = min(
        (standing_of(other, own, incident, schema) for other, _ in others if not other.contains(site)), default=FAR
    )
    if best <= COUNTRY:
        return PLAUSIBLE, (scale[standing] * weight + scale[best]) / 2
    # With no facts of its own, it may well name the place where it was written, or where help comes from.
    is_vague = not is_frequent and not (report.has_facts and weight == AT_THE_SCENE)
    if is_vague and site.country == own.country and (site.admin1 == own.admin1 or site.is_large_city):
        standing = BEYOND
    elif standing == BEYOND and site.country != own.country and weight == AT_THE_SCENE and not incident.sizes:
        return standing, (scale[BEYOND] + scale[FAR]) / 2  # Tremors cross borders, but little else does.
    return standing, scale[standing] * weight


def may_mean_one_near(site: Site, own: Site, incident: Incident, schema: Schema) -> bool:
    """Whether a far place's name may stand for a namesake near the incident.

    Once the incident has its town, a city's bare name means no village but one that its posts have named.
    """
    if site.kind == "country" or not (near := namesake_near(site.name, own, schema.radius)):
        return False
    is_far_better_known = site.kind == "city" and not site.is_small_town and site.population > _FAME * near.population
    return not is_far_better_known or near == own or near in incident.sites or own.kind != "city"


def standing_of(site: Site, own: Site, incident: Incident, schema: Schema) -> int:
    radii = distance(site, own) / schema.radius
    if "country" in (site.kind, own.kind):
        if site.country == own.country:
            return COUNTRY
        # A country's own point says little about how near its border is.
        standing = BEYOND if radii <= 3 else FAR
    elif site.kind == own.kind == "city":
        is_one_region = site.admin1 == own.admin1 and site.country == own.country
        if site == own or radii <= 0.25:
            return TOWN
        if radii <= 1:
            return NEARBY
        if is_one_region and schema.lasting and not schema.frequent and radii <= 2.5:
            return REGION
        standing = BEYOND if radii <= 3 else FAR
    elif site.admin1 == own.admin1 and site.country == own.country:
        return REGION
    else:
        standing = REGION if radii <= 1 else PLAUSIBLE if radii <= 2 else BEYOND if radii <= 4 else FAR
    if standing == BEYOND and incident.sizes and site.country != own.country and site in incident.sites:
        return PLAUSIBLE  # Its own posts say that it struck across the border.
    if standing > PLAUSIBLE and (named := incident.sites.get(site)) and named.witnesses >= 3 and schema.lasting:
        return PLAUSIBLE if site.country == own.country or incident.name_keys else standing
    return standing


def is_doubtful(sites: Collection[Site]) -> bool:
    """Whether all that places something is the bare name of a small town."""
    return len(sites) == 1 and next(iter(sites)).is_small_town


def toll_points(report: Report, incident: Incident, standing: int | None) -> float:
    """For a toll that the incident has already. The larger and less round it is, the less that can be chance."""
    points = 0.0
    for claim in report.claims:
        if claim.slot == DEAD and claim.value >= 4 and (votes := incident.votes.get(DEAD)):
            is_round = claim.value % 10 == 0 or cues.VAGUE in claim.marks
            if claim.value in votes:
                points = max(points, (2.0 if is_round else 3.0) * log10(claim.value))
            elif standing != FAR and any(claim.value / 1.5 <= known <= claim.value * 1.5 for known in votes):
                points = max(points, 1.5 * log10(claim.value))
    return points


def _wording_points(report: Report, incident: Incident, is_frequent: bool) -> float:
    """By the rare words that they share. Long texts about one small incident share many."""
    if not report.words or not incident.named:
        return 0.0
    shared = _shared_wording(report, incident)
    total = sum([rarity for _, rarity in report.words])
    if not is_frequent:
        return min(shared - (0.0 if incident.anchored >= LARGE else min(shared, 0.15 * total + 0.5)), 3.5)
    return min(1.2 * shared - 0.15 * total, 6)


def _shared_wording(report: Report, incident: Incident) -> float:
    usual, counts = max(0.08 * incident.anchored, 1), incident.words
    return sum([rarity * min(counts[stem] / usual, 1) for stem, rarity in report.words if stem in counts])


def _rival_points(report: Report, incident: Incident) -> float:
    """Against a report that names another road or line."""
    points = 0.0
    for claim in report.claims:
        if type(claim.value) is str and claim.slot != "date" and (votes := incident.votes.get(claim.slot)):
            points += 1.0 if claim.value in votes else -5.0
    return max(min(points, 1.0), -5.0)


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


def tells_of_another(report: Report, incident: Incident) -> bool:
    """Days after a sudden incident: it speaks of one that has just happened, or that struck a town not named before."""
    site, weight = report.places[0] if report.places else (None, 0)
    return report.fresh or (
        weight == AT_THE_SCENE and site is not None and site.kind == "city" and site not in incident.sites
    )


def is_about(toll: float, other: float) -> bool:
    return other / _SAME_TOLL <= toll <= other * _SAME_TOLL
