"""Which incidents have turned out to be one. The smaller is compared with the larger as a post would be.

Its constants were tuned on the train and dev splits of crisis-stream, pheme, the earthquakes and the shootings.
"""

from collections.abc import Iterable
from math import hypot

from stfilters.events.aggregation import standing_toll
from stfilters.events.fit import (
    BEYOND,
    FAR,
    FEW,
    LARGE,
    NEARBY,
    SAME_SIZE,
    SETTLED,
    TELLING_TOLL,
    WELL_KNOWN,
    hashtag_uses,
    is_about,
    is_doubtful,
    may_mean_one_near,
    points_for,
    sole_candidate,
    standing_of,
)
from stfilters.events.incident import Incident
from stfilters.events.moments import HOUR
from stfilters.events.reports import Report
from stfilters.events.schema import DEAD, Kinds, Schema
from stfilters.events.wording import stem_of
from stfilters.scoring.similarity import DAY

_ALIKE = 0.5  # the `_likeness` of the first and the later news of one incident
# Two names may be one storm's if they come up within this time, and this share of one's posts give the other too.
_ALIASED, _ALIAS_SHARE = 4 * DAY, 0.05
_BURST = 4  # the factor by which talk must grow, from two days to the next two, to show that something new happened


def same_as(incident: Incident, report: Report, others: Iterable[Incident], kinds: Kinds) -> Incident | None:
    """The one of the `others` that has turned out to be the same incident, if any."""
    open_now = [
        o for o in others if o is not incident and o.first - DAY <= incident.last and incident.first <= o.closes
    ]
    larger = [other for other in open_now if (other.witnesses, other.id) > (incident.witnesses, incident.id)]
    sole, uses = sole_candidate(report, larger), hashtag_uses(report, larger)
    best, most = None, 0.5
    for other in larger:
        if not _is_another(incident, other, kinds):
            # What one or two posts call it may be no name at all.
            is_named = (
                report.claims or incident.names.get(report.name or "", 0) >= FEW or incident.name_keys & other.name_keys
            )
            told = report if is_named else report._replace(name=None)
            points = points_for(told, other, kinds, other is sole, uses, False) + _likeness_points(incident, other)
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


def _is_another(small: Incident, large: Incident, kinds: Kinds) -> bool:
    """Whether the two have bodies of posts of their own: about different storms, places, shocks or days."""
    if small.name_keys & large.name_keys:
        return False
    schema = kinds.schema(large.kind)
    earlier, later = sorted((small, large), key=lambda incident: incident.first)
    if small.name_keys and large.name_keys and min(max(small.names.values()), small.anchored) >= FEW:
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
    return ours >= TELLING_TOLL and (is_about(ours, theirs) or (ours % 10 > 0 and ours in other.counts(DEAD)))


def _is_elsewhere(small: Incident, large: Incident, schema: Schema) -> bool:
    ours, theirs = small.location.point, large.location.point
    if not (ours and theirs) or is_doubtful(small.sites) or may_mean_one_near(ours, theirs, large, schema):
        return False
    standing = standing_of(ours, theirs, large, schema)
    if standing >= BEYOND and _is_only_far_from(small, large, schema):
        return True
    at_home, away = (
        sum(v.witnesses for s, v in small.sites.items() if s.country == one.country) for one in (ours, theirs)
    )
    if ours.country != theirs.country and standing > NEARBY and not large.sizes:
        return min(small.located, at_home) >= FEW and away < at_home / 3 and not _has_toll_of(small, large)
    return standing == FAR and min(small.located, large.located, at_home) >= LARGE


def _is_only_far_from(small: Incident, large: Incident, schema: Schema) -> bool:
    """Whether most of its posts name its town, and none a place near the other. No wording outweighs that."""
    town, theirs = small.location.city, large.location.point
    if not (town and theirs and town in small.sites) or small.sites[town].witnesses < max(FEW, small.named / 2):
        return False
    is_apart = all(standing_of(site, theirs, large, schema) >= BEYOND for site in small.sites)
    return is_apart and not _has_toll_of(small, large) and not any(map(large.has_tag, small.tags))


def _is_later(earlier: Incident, later: Incident, large: Incident, kinds: Kinds) -> bool:
    """Whether the later one is a new shock, or a new incident in the same place, rather than more news of the first."""
    apart, schema = later.first - earlier.first, kinds.schema(large.kind)
    sizes = earlier.sizes
    if steps := [kinds.slots[slot].steps(size, sizes[slot]) for slot, size in later.sizes.items() if slot in sizes]:
        if earlier.instant and later.instant:
            return abs(earlier.instant - later.instant) > HOUR / 2 or max(steps) > 1
        if max(steps) > SAME_SIZE and apart > HOUR:
            return True
        if large.witnesses < WELL_KNOWN:
            return apart > HOUR and DEAD not in later.votes
    if schema.lasting or apart <= SETTLED or earlier.named < 3:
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
    return after >= max(LARGE, _BURST * before)
