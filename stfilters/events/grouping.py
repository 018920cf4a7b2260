"""Which incident a report is about. Incidents of all kinds compete for it, by place, time, name, hashtag and wording.

Each comparison gives points, which are rough log-odds that the two are one incident. The best above zero wins.
All points were tuned on the train and dev splits of crisis-stream, pheme, the earthquakes and the shootings.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import exp, hypot, log10

from stfilters.events import cues
from stfilters.events.aggregation import ECHO, standing_toll
from stfilters.events.attribution import name_key
from stfilters.events.incident import Incident
from stfilters.events.moments import HOUR
from stfilters.events.reports import AT_THE_SCENE, Report
from stfilters.events.schema import DEAD, Kinds, Schema
from stfilters.events.sites import Site, distance, namesake_near
from stfilters.events.wording import is_coinage, stem_of
from stfilters.scoring.similarity import DAY

NEVER = -100.0
_REMEMBERED = 2 * 365 * DAY
_LIVELY, _FOLLOWING = 12 * HOUR, 1.5 * HOUR
_SETTLED = 1.5 * DAY  # By now the towns that a sudden incident has struck have been named.
_AFTERMATH = 60 * DAY  # For so long after the last report of a large incident, talk of its kind and place is about it.
_LEAST_BELIEF = 0.2  # in a report that founds an incident
_OVERSHADOWED = 4 * DAY  # for how long a shock takes the talk from later ones, for each step by which it is larger
_SURE = 4.0  # points
_ALIKE = 0.5  # the `_likeness` of the first and the later news of one incident
_TELLING_TOLL, _SAME_TOLL = 10, 1.25  # from which on two tolls are seldom within this factor by chance
# Two names may be one storm's if they come up within this time, and this share of one's posts give the other too.
_ALIASED, _ALIAS_SHARE = 4 * DAY, 0.05
_WORDING_LEAD = 1.0  # in `_shared_wording`: about two uncommon words
_BURST = 4  # the factor by which talk must grow, from two days to the next two, to show that something new happened
_ONE_TOWN = 100  # km; a kind with no larger radius strikes one town
_FEW = 3  # witnesses
_LARGE = 10  # witnesses
_NEGLIGIBLE = 0.05  # An incident with less than this share of another's recent witnesses is no rival to it.
# Among shocks in one place: how far behind in points one is still considered; the pull that one of the lesser shocks
# needs, unless it has so many witnesses; and in `Slot.steps`, the most by which equal sizes differ.
_IN_CONTENTION, _LEAST_PULL, _WELL_KNOWN, _SAME_SIZE = 4.0, 0.3, 20, 0.4

# How two places stand to each other, and the points for a rare kind and for a frequent one.
_TOWN, _NEARBY, _REGION, _COUNTRY, _KNOWN, _BEYOND, _FAR = range(7)
_PLACE_POINTS = ((4.0, 3.0, 3.0, 2.5, 1.0, -1.5, -6.0), (2.5, 1.0, 0.7, 0.0, 0.0, -3.0, -7.0))
_HOPELESS = -2.5, -5.5  # the same two: points that no wording can make up for, between places that lie apart


def index_keys(incident: Incident, kinds: Kinds) -> set[str]:
    """What an incident is filed under. A report looks under the same keys, and so meets few incidents."""
    least = 0.2 * incident.named
    notable = [kind for kind, count in incident.kinds.items() if count >= least]
    if (
        not kinds.schema(incident.kind).frequent
        or incident.named > _LARGE
        or max(incident.votes.get(DEAD) or [0]) >= _FEW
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
    if not report.kinds or abs(report.belief) < _LEAST_BELIEF:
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
    sole, uses = _sole(report, open_now), _tag_uses(report, open_now)
    related = kinds.related_to(report.kinds)
    fitting = [one for one in open_now if one.kind in related] if report.kinds else open_now
    scores = {one: points for one in fitting if (points := _points(report, one, kinds, one is sole, uses, True)) > 0}
    best = max(scores, key=scores.__getitem__, default=None)
    if best and not report.kinds and report.claims and scores[best] < _SURE and _is_overshadowed(best, open_now, time):
        return None
    if not best and report.kinds and not (report.places or report.unplaced or report.sizes or report.fresh):
        return _main_shock(report, open_now, kinds)
    if best and report.kinds and (best.sizes or report.sizes):
        rivals = [one for one in scores if one.kind == best.kind and scores[one] > scores[best] - _IN_CONTENTION]
        return _shock(report, rivals, open_now, kinds)
    return best


def _is_overshadowed(incident: Incident, others: list[Incident], time: float) -> bool:
    """Whether another in its country is talked about far more. A bare figure is then as likely to be that one's."""
    here = incident.location.point
    heats = [
        one.heat_at(time) for one in others if here and (site := one.location.point) and site.country == here.country
    ]
    return incident.heat_at(time) < _NEGLIGIBLE * max(heats, default=0)


def _main_shock(report: Report, incidents: list[Incident], kinds: Kinds) -> Incident | None:
    """For talk with no place, while several shocks are talked about: the main one, if they are all of one sequence."""
    lively = [one for one in _lively(report, incidents) if one.sizes]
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
    if report.sizes and pulls[best] < _LEAST_PULL and best.witnesses < _WELL_KNOWN:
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
    tolls = {claim.value for claim in report.claims if claim.slot == DEAD and claim.value > _FEW}
    if not tolls:
        return report
    if report.passing and len(tolls) > 1:  # a list of the week's disasters
        echoes = tolls
    else:
        here = (own and own.location.point) or next(iter(report.sites), None)
        least = max(_LARGE, 3 * own.named if own else 0)
        larger = [one for one in incidents if one.named >= least and DEAD in one.votes]
        echoes = {toll for toll in tolls if any(_is_echo(toll, here, report.time, one) for one in larger)}
    marked = (c._replace(marks=(*c.marks, ECHO)) if c.slot == DEAD and c.value in echoes else c for c in report.claims)
    return report._replace(claims=tuple(marked)) if echoes else report


def _is_echo(toll: float, here: Site | None, time: float, other: Incident) -> bool:
    there, age, votes = other.location.point, time - other.last, other.votes[DEAD]
    if here and there and here.country != there.country:
        is_exact = toll >= _TELLING_TOLL and toll % 10 > 0 and toll in votes
        return is_exact and age < _SETTLED and votes[toll].witnesses >= _FEW
    theirs = (age <= _AFTERMATH and standing_toll(votes)) or 0
    return toll == theirs or (toll >= 2 * _TELLING_TOLL and _is_about(toll, theirs))


def same_as(incident: Incident, report: Report, others: Iterable[Incident], kinds: Kinds) -> Incident | None:
    """The one of the `others` that has turned out to be the same incident, if any."""
    open_now = [
        o for o in others if o is not incident and o.first - DAY <= incident.last and incident.first <= o.closes
    ]
    larger = [other for other in open_now if (other.witnesses, other.id) > (incident.witnesses, incident.id)]
    sole, uses = _sole(report, larger), _tag_uses(report, larger)
    best, most = None, 0.5
    for other in larger:
        if not _is_another(incident, other, kinds):
            # What one or two posts call it may be no name at all.
            is_named = (
                report.claims
                or incident.names.get(report.name or "", 0) >= _FEW
                or incident.name_keys & other.name_keys
            )
            told = report if is_named else report._replace(name=None)
            points = _points(told, other, kinds, other is sole, uses, False) + _likeness_points(incident, other)
            if points > most:
                best, most = other, points
    return best


def _likeness_points(small: Incident, large: Incident) -> float:
    """Two bodies of posts that use the same rare words at the same time. It takes a few posts to tell."""
    if small.named < 5 or (small.name_keys and large.name_keys and small.name_keys.isdisjoint(large.name_keys)):
        return 0.0
    return 8 * _likeness(small, large)


def _likeness(one: Incident, other: Incident) -> float:
    """The cosine of their counts of words."""
    shared = sum(count * other.words.get(stem, 0) for stem, count in one.words.items())
    lengths = hypot(*one.words.values()) * hypot(*other.words.values())
    return shared / lengths if lengths else 0.0


def is_memory(report: Report, incidents: Sequence[Incident], kinds: Kinds) -> bool:
    """Whether it looks back on a large incident: by its name, its toll, or in its aftermath by its place."""
    if report.name and _is_old_name(report, incidents):
        return True
    for incident in incidents:
        age = report.time - incident.last
        if 0 < age < _REMEMBERED and incident.named >= _LARGE and incident.kind in report.kinds:
            if _echo_points(report, incident, _FAR) > 4:
                return True
            schema = kinds.schema(incident.kind)
            if age < _AFTERMATH and not (report.fresh or report.has_facts or report.name or schema.frequent):
                standing, _ = _place_points(report, incident, schema, False)
                if standing is not None and standing <= _COUNTRY and not _tells_of_another(report, incident):
                    return True
    return False


def _is_old_name(report: Report, incidents: Sequence[Incident]) -> bool:
    """Whether it names a storm that is over. Names are used again, so a toll or a size abroad is a new storm's."""
    key = name_key(report.name or "")
    called = [one for one in incidents if key in one.name_keys]
    if not called or any(report.time <= one.closes for one in called):
        return False
    old = [one for one in called if one.named >= _LARGE and report.time - one.last < _REMEMBERED]
    is_news = report.is_located and report.has_facts
    return any(not is_news or any(site.country == report.sites[0].country for site in one.sites) for one in old)


def _is_another(small: Incident, large: Incident, kinds: Kinds) -> bool:
    """Whether the two have bodies of posts of their own: about different storms, places, shocks or days."""
    if small.name_keys & large.name_keys:
        return False
    schema = kinds.schema(large.kind)
    earlier, later = sorted((small, large), key=lambda incident: incident.first)
    if small.name_keys and large.name_keys and min(max(small.names.values()), small.anchored) >= _FEW:
        return not _are_two_names_of_one(small, large)
    return _is_elsewhere(small, large, schema) or _is_later(earlier, later, large, kinds)


def _are_two_names_of_one(small: Incident, large: Incident) -> bool:
    """As a typhoon has in the Philippines: at one time and in one country, and posts give both names or one toll."""
    ours, theirs = small.location.point, large.location.point
    if ours and theirs and (ours.country != theirs.country or abs(small.first - large.first) > _ALIASED):
        return False
    mentions = small.words.get(stem_of(large.name or ""), 0)
    return mentions >= _ALIAS_SHARE * small.anchored or _has_toll_of(small, large)


def _has_toll_of(one: Incident, other: Incident) -> bool:
    """Whether its toll is the other's, or one that the other has had. Small tolls are the same by chance."""
    ours, theirs = (standing_toll(incident.counts(DEAD)) or 0 for incident in (one, other))
    return ours >= _TELLING_TOLL and (_is_about(ours, theirs) or (ours % 10 > 0 and ours in other.counts(DEAD)))


def _is_about(toll: float, other: float) -> bool:
    return other / _SAME_TOLL <= toll <= other * _SAME_TOLL


def _is_elsewhere(small: Incident, large: Incident, schema: Schema) -> bool:
    ours, theirs = small.location.point, large.location.point
    if not (ours and theirs) or _is_doubtful(small.sites) or namesake_near(ours.name, theirs, schema.radius):
        return False
    standing = _standing(ours, theirs, large, schema)
    at_home, away = (
        sum(v.witnesses for s, v in small.sites.items() if s.country == one.country) for one in (ours, theirs)
    )
    if ours.country != theirs.country and standing > _NEARBY and not large.sizes:
        return min(small.located, at_home) >= _FEW and away < at_home / 3 and not _has_toll_of(small, large)
    return standing == _FAR and min(small.located, large.located, at_home) >= _LARGE


def _is_later(earlier: Incident, later: Incident, large: Incident, kinds: Kinds) -> bool:
    """Whether the later one is a new shock, or a new incident in the same place, rather than more news of the first."""
    apart, schema = later.first - earlier.first, kinds.schema(large.kind)
    sizes = earlier.sizes
    if steps := [kinds.slots[slot].steps(size, sizes[slot]) for slot, size in later.sizes.items() if slot in sizes]:
        if earlier.instant and later.instant:
            return abs(earlier.instant - later.instant) > HOUR / 2 or max(steps) > 1
        if max(steps) > _SAME_SIZE and apart > HOUR:
            return True
        if large.witnesses < _WELL_KNOWN:
            return apart > HOUR and DEAD not in later.votes
    if schema.lasting or apart <= _SETTLED or earlier.named < 3:
        return False
    if later.fresh < max(3, 0.1 * later.named) and not _bursts_after(later, earlier):
        return False
    # News breaks for days, as when the suspects are caught. Then the hashtag or the toll is still the same.
    if _has_toll_of(later, earlier):
        return False
    report = later.as_report()
    has_own_toll = any(claim.value > 1 and later.votes[DEAD][claim.value].witnesses >= 3 for claim in report.claims)
    is_told_alike = any(map(earlier.has_tag, report.tags)) or _likeness(earlier, later) > _ALIKE
    return has_own_toll or bool(earlier.sizes) or not is_told_alike


def _bursts_after(later: Incident, earlier: Incident) -> bool:
    """Whether its first day has far more posts than the earlier one had left by then."""
    day = int(later.first // DAY)
    before, after = (
        sum(one.witnesses_on(at) for at in days)
        for one, days in ((earlier, (day - 2, day - 1)), (later, (day, day + 1)))
    )
    return after >= max(_LARGE, _BURST * before)


def _sole(report: Report, incidents: list[Incident]) -> Incident | None:
    """The only one of its kind that is talked about, or of those the only one that is talked about in its words."""
    lively = _lively(report, incidents)
    if len(lively) > 1 and report.kinds and not report.places:
        shared = sorted(((_shared_wording(report, one), one.id, one) for one in lively), reverse=True)
        return shared[0][2] if shared[0][0] >= _WORDING_LEAD + 2 * shared[1][0] else None
    return lively[0] if len(lively) == 1 else None


def _lively(report: Report, incidents: list[Incident]) -> list[Incident]:
    """The incidents of the report's kind that are being talked about. Beside others, a lone post is none."""
    kind = report.kinds[0] if report.kinds else None
    # A bare date stands for a whole day, and a toll is brought up to date when the talk has died down.
    reach = _LIVELY + DAY * (report.time % DAY == DAY - 1) + DAY * _is_update(report)
    lively = [
        one for one in incidents if kind in (one.kind, None) and one.first - reach <= report.time <= one.last + reach
    ]
    if len(lively) > 1:
        heats = {one: one.heat_at(report.time) for one in lively if one.anchored > 2}
        least = _NEGLIGIBLE * max(heats.values(), default=0)
        lively = [one for one, heat in heats.items() if heat >= least]
    return lively


def _tag_uses(report: Report, incidents: list[Incident]) -> dict[str, float]:
    """For each of its hashtags that is a coinage, how often the incident that uses it most has done so."""
    tags = [tag.lower() for tag in report.tags if is_coinage(tag)] if incidents else []
    return {tag: max([one.tags.get(tag, 0) for one in incidents]) for tag in tags}


def _points(
    report: Report, incident: Incident, kinds: Kinds, is_sole: bool, tag_uses: Mapping[str, float], as_post: bool
) -> float:
    schema = kinds.schema(incident.kind)
    points = _kind_points(report, incident, kinds)
    if points == NEVER:
        return NEVER
    is_frequent = schema.frequent and (
        kinds.schema(report.kinds[0]).frequent if report.kinds else not _is_update(report)
    )
    if incident.name_keys:
        points += _name_points(report, incident)
    if tag_uses:
        points += _tag_points(incident, tag_uses)
    if not (report.kinds or report.claims):
        return points - 0.5
    standing, place_points = _place_points(report, incident, schema, is_frequent)
    is_tagged = bool(tag_uses) and any(map(incident.has_tag, tag_uses))
    if standing is not None and standing > _KNOWN and _is_told_from_afar(report, incident, is_tagged, kinds):
        standing, place_points = _KNOWN, 0.0
    echo = _echo_points(report, incident, _KNOWN if is_tagged else standing) if report.claims else 0.0
    points += place_points + echo
    if report.sizes or report.when:
        points += _size_points(report, incident, kinds, echo)
    if as_post and not is_sole and standing is not None and standing > _KNOWN and points < _HOPELESS[is_frequent]:
        return NEVER
    points += _wording_points(report, incident, is_frequent)
    gap = max(report.time - incident.last, incident.first - report.time, 0)
    age = abs(report.time - incident.first)
    is_news = is_frequent or report.fresh or report.sizes or report.has_facts
    points -= (3.0 if is_frequent else 1.0) + (2 if is_news or standing is None else 0.5) * gap / schema.window
    if not schema.lasting:
        points -= 0.5 * log10(1 + age / HOUR)
    if is_frequent:
        points += _rival_points(report, incident)
        if report.time % DAY != DAY - 1:  # which is what a bare date becomes
            points += 1.5 * exp(-gap / (3 * HOUR))
    if standing is not None and standing <= _KNOWN:
        heat = incident.heat * exp(-gap / DAY) if as_post else incident.named
        heat = heat if is_news else max(heat, incident.named**0.5)
        points += min((2.0 if is_frequent else 1.0) * log10(1 + heat), 4)
    elif is_sole and (standing is None or _may_mean_a_namesake(report, incident, schema)):
        points += 2.0 - min(place_points, 0) * (not is_frequent)
    if incident.named < _FEW and report.time % DAY != DAY - 1 and not (report.kinds and standing in range(_BEYOND)):
        # One or two posts are no talk of the day, so a post that lacks their kind or their place must follow closely.
        points -= min(gap / _FOLLOWING, 2)
    if as_post and not schema.lasting and age > _SETTLED and not echo and _tells_of_another(report, incident):
        has_its_size = any(size in incident.votes.get(slot, ()) for slot, size in report.sizes)
        has_its_size &= max(report.misfits(incident.sizes, kinds), default=1) <= _SAME_SIZE
        points -= 0 if has_its_size else 5
    return points


def _may_mean_a_namesake(report: Report, incident: Incident, schema: Schema) -> bool:
    """Whether a small town far away may be one near the incident that the gazetteer lacks."""
    if report.sizes or not _is_doubtful(report.sites):
        return False
    if report.is_located and incident.location.city and not (schema.lasting or schema.radius > _ONE_TOWN):
        return False  # It has its town already.
    known = incident.votes.get(DEAD) or {}
    tolls = [claim.value for claim in report.claims if claim.slot == DEAD and known and claim.value not in known]
    if incident.named >= _LARGE:
        return not (tolls and report.is_located and 2 * max(tolls) < min(known))
    return not (tolls or _is_doubtful(incident.sites))


def _is_update(report: Report) -> bool:
    """Whether it gives several dead and no cause, and so takes for granted that readers know the incident."""
    return not report.kinds and any(claim.slot == DEAD and claim.value >= _FEW for claim in report.claims)


def _is_told_from_afar(report: Report, incident: Incident, is_tagged: bool, kinds: Kinds) -> bool:
    """Whether it puts a large incident somewhere else, but has no news of its own and shows which one it means."""
    own = incident.location.point
    if not own or incident.named < _LARGE or incident.kind not in report.kinds:
        return False
    if report.sizes:
        is_great = incident.witnesses >= _WELL_KNOWN and report.misfits(incident.sizes, kinds) == [0]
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
    return -0.3 if shared >= 0.15 else -2.5 if kinds.schema(kind).frequent else -1.2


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
            worth = 3.5 + min(count / incident.named, 1) if incident.has_tag(tag) else 1.5
            points = max(points, worth * (count / most) ** 0.25 if count >= _NEGLIGIBLE * most else 0)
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
    # With no facts of its own, it may well name the place where it was written, or where help comes from.
    is_vague = not is_frequent and not (report.has_facts and weight == AT_THE_SCENE)
    if is_vague and site.country == own.country and (site.admin1 == own.admin1 or site.is_large_city):
        standing = _BEYOND
    elif standing == _BEYOND and site.country != own.country and weight == AT_THE_SCENE and not incident.sizes:
        return standing, (scale[_BEYOND] + scale[_FAR]) / 2  # Tremors cross borders, but little else does.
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
    if standing == _BEYOND and incident.sizes and site.country != own.country and site in incident.sites:
        return _KNOWN  # Its own posts say that it struck across the border.
    if standing > _KNOWN and (named := incident.sites.get(site)) and named.witnesses >= 3 and schema.lasting:
        return _KNOWN if site.country == own.country or incident.name_keys else standing
    return standing


def _is_doubtful(sites: Collection[Site]) -> bool:
    """Whether all that places something is the bare name of a small town."""
    return len(sites) == 1 and next(iter(sites)).is_small_town


def _echo_points(report: Report, incident: Incident, standing: int | None) -> float:
    """For a toll that the incident has already. The larger and less round it is, the less that can be chance."""
    points = 0.0
    for claim in report.claims:
        if claim.slot == DEAD and claim.value >= 4 and (votes := incident.votes.get(DEAD)):
            is_round = claim.value % 10 == 0 or cues.VAGUE in claim.marks
            if claim.value in votes:
                points = max(points, (2.0 if is_round else 3.0) * log10(claim.value))
            elif standing != _FAR and any(claim.value / 1.5 <= known <= claim.value * 1.5 for known in votes):
                points = max(points, 1.5 * log10(claim.value))
    return points


def _wording_points(report: Report, incident: Incident, is_frequent: bool) -> float:
    """By the rare words that they share. Long texts about one small incident share many."""
    if not report.words or not incident.named:
        return 0.0
    shared = _shared_wording(report, incident)
    total = sum([rarity for _, rarity in report.words])
    if not is_frequent:
        return min(shared - (0.0 if incident.anchored >= _LARGE else min(shared, 0.15 * total + 0.5)), 3.5)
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


def _tells_of_another(report: Report, incident: Incident) -> bool:
    """Days after a sudden incident: it speaks of one that has just happened, or that struck a town not named before."""
    site, weight = report.places[0] if report.places else (None, 0)
    return report.fresh or (
        weight == AT_THE_SCENE and site is not None and site.kind == "city" and site not in incident.sites
    )
