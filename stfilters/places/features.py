"""The ranker's features, for all candidates of a batch at once. Training and ranking both read them from here.

A ranker file stores the weights under the features' names. The scales and cut-offs within a feature are set by
judgement; the weights are fitted to them, so train the ranker again after a change.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array, best_of_each
from stfilters.places.candidates import CLOSE_BY, LACKS_ACCENTS, RELATIONS, Candidates, Case, Hints, relations
from stfilters.places.entries import FEATURES, KINDS, LEVELS, SETTLED, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matching import Form
from stfilters.places.wording import country_prior
from stfilters.text.place_phrases import RAIL

# Kinds that are rare in training share their weights: all that are not settled are one group.
_GROUPS = len(SETTLED) + 1
_GROUP = np.array([SETTLED.index(kind) if kind in SETTLED else len(SETTLED) for kind in KINDS])
_CITY, _DISTRICT, _COUNTRY, _ADMIN1, _ADMIN2 = map(SETTLED.index, ("city", "district", *LEVELS))
_COUNTRY_PRIOR = "attention"  # as ranker files call it
_SHORT_NAME = 3
_FORMS = Form.INSIDE + 1  # what lies by a town shares the weights of what lies in it
_STATION = FEATURES.index("station")
_SAME_REGION = RELATIONS.index("same admin1")


class Feature(NamedTuple):
    """It adds `weights[slots] * values` to the scores or, if it has no slots, `weights @ values`."""

    name: str
    size: int
    slots: Array | int | None
    values: Array | float = 1.0
    sign: int = 0  # 1 if it can only speak for a candidate, -1 if only against: training is held to that


def own_features(candidates: Candidates) -> Iterator[Feature]:
    """The features that do not depend on the post's other mentions."""
    mention, role, group = candidates.mention, candidates.role, _GROUP[candidates.kind]
    form = np.minimum(candidates.form, _FORMS - 1)
    fame, people, size = candidates.fame, candidates.people, candidates.size
    length = np.log(candidates.length + 1.0) - 2
    yield Feature("bias", 1, 0)
    yield Feature("kind", _GROUPS, group)
    yield Feature("size", 1, 0, size)
    yield Feature("size by kind", _GROUPS, group, size * (group != _COUNTRY), sign=1)
    yield Feature("fame", 1, 0, np.log1p(fame), sign=1)
    yield Feature("seat", 3, candidates.columns["seat"][candidates.row], sign=1)
    yield Feature("share of namesakes", 1, 0, people / np.bincount(mention, people)[mention], sign=1)
    yield Feature("fame by kind", _GROUPS, group, np.log1p(fame))
    yield Feature("share of fame", 1, 0, fame**2 / (np.bincount(mention, fame**2)[mention] + 100), sign=1)
    yield Feature("namesakes", 1, 0, np.log(candidates.counts[mention]))
    prior, highest_prior = _country_priors(candidates)
    yield Feature(_COUNTRY_PRIOR, 2, (group == _COUNTRY) * 1, prior, sign=1)
    yield Feature("small and abroad", 1, 0, (highest_prior - prior) ** 2 * np.maximum(0.5 - size, 0), sign=-1)

    yield Feature("role", len(Role), role)
    yield Feature("bare by kind", _GROUPS, group, role == Role.BARE)
    yield Feature(f"{_COUNTRY_PRIOR} by kind", _GROUPS, group, prior)
    yield Feature("role by case", len(Role) * len(Case), role * len(Case) + candidates.case)
    yield Feature("role of a short name", len(Role), role, candidates.length <= _SHORT_NAME)
    alias = role >= Role.ALIAS
    yield Feature("alias of another's name", 1, 0, alias & (np.bincount(mention, ~alias)[mention] > 0), sign=-1)
    yield Feature("unlike its name", 2, (size > 2) * 1, candidates.unlike == 1, sign=-1)
    lacks_accents = candidates.unlike == LACKS_ACCENTS
    is_spelt_so = (role <= Role.MAIN) & (form == Form.EXACT) & ~lacks_accents & (fame >= 20)
    has_rival = np.bincount(mention, is_spelt_so)[mention] > 0
    yield Feature("lacks its accents beside a noted rival", 1, 0, lacks_accents & has_rival, sign=-1)
    yield Feature("size of an alias", 1, 0, size * alias)
    yield Feature("form", _FORMS, form)
    yield Feature("landmark", 1, 0, (candidates.form == Form.INSIDE) & (role == Role.FOREMOST), sign=1)
    is_exact = (form == Form.EXACT) & (role <= Role.USUAL)
    yield Feature("the only one so called", 1, 0, is_exact & (np.bincount(mention, is_exact)[mention] == 1))
    yield Feature("size by form", _FORMS, form, size, sign=1)
    yield Feature("length by form", _FORMS, form, length, sign=1)

    # A name that a text keeps repeating is often the small town that it is about.
    repeats = np.log(candidates.repeats)
    town_size = np.where(group == _COUNTRY, 2, size)
    yield Feature("size by repeats", 1, 0, repeats * town_size, sign=-1)
    yield Feature(f"{_COUNTRY_PRIOR} by repeats", 1, 0, repeats * prior, sign=1)
    yield Feature("repeats", 1, 0, repeats)

    # A town often shares its name with the region around it. The more of that it fills, the likelier it is meant.
    namesake = np.zeros(len(candidates))
    for parents in candidates.parents:
        towns, regions = candidates.find(mention, np.where(group == _CITY, parents, -1))
        np.maximum.at(namesake, regions, people[towns])
    yield Feature("filled by its namesake", _GROUPS, group, np.sqrt(np.minimum(namesake / people, 1)), sign=-1)
    yield Feature("holds a large namesake", _GROUPS, group, np.log10(np.maximum(namesake / 1e5, 1)), sign=-1)
    has_town = np.bincount(mention, (group == _CITY) & (role < Role.BARE) & (people > 1e5))[mention] > 0
    yield Feature("region of a large town's name", 1, 0, has_town & (namesake > 0) & (group != _COUNTRY), sign=-1)

    # German writes "Osterode" for Ostróda, but seldom means it.
    at_home = prior == highest_prior
    is_exonym = ~at_home & (group <= _DISTRICT) & (role == Role.USUAL) & (size < 1)
    yield Feature("foreign name of a town at home", 1, 0, is_exonym & (np.bincount(mention, at_home)[mention] > 0), -1)
    # No source counts the people of most quarters, which are many where the town is large.
    population = candidates.columns["population"]
    around = np.log10(population[candidates.town] + 1e4) - 4
    is_uncounted = (group == _DISTRICT) & (candidates.town >= 0) & (population[candidates.row] == 0)
    yield Feature("quarter of a large town", 1, 0, is_uncounted * around)
    yield Feature("uncounted town", 1, 0, (group == _CITY) & (population[candidates.row] == 0))
    feature = candidates.columns["feature"][candidates.row]
    yield Feature("name of a station or airport", 1, 0, (feature > 0) & (role < Role.BARE))
    yield from _local_news_features(candidates, group)
    is_station = feature == _STATION
    if is_station.any() or candidates.traffic.any():
        yield from _traffic_features(candidates, is_station, highest_prior - prior)

    for number, source in enumerate(Hints._fields):
        hints = [post.hints[number] for post in candidates.posts]
        if any(hints):
            hinted = candidates.hinted(hints)
            related = hinted[1:].any(0)
            yield Feature(f"{source}: relation", len(RELATIONS) - 1, None, hinted[1:], sign=1)
            yield Feature(
                f"{source}: small and unrelated", 1, 0, (hinted[0] & ~related) * np.maximum(2 - size, 0), sign=-1
            )
            yield Feature(f"{source}: its town", 1, 0, (candidates.town >= 0) & hinted[CLOSE_BY], sign=1)


def _local_news_features(candidates: Candidates, group: Array) -> Iterator[Feature]:
    """A story with a sheriff or a councillor in it is set in their country: its Dublin is in Ohio."""
    countries = candidates.gazetteer.meta["countries"]
    rows = np.array([countries.get(post.local_news, -1) for post in candidates.posts])[candidates.post]
    if (is_local := rows >= 0).any():
        is_there = is_local & (candidates.parents[0] == rows)
        yield Feature("town abroad from local news", 1, 0, is_local & ~is_there & (group <= _DISTRICT), sign=-1)
        has_rival = np.bincount(candidates.mention, is_there & (candidates.role <= Role.USUAL))[candidates.mention] > 0
        yield Feature("namesake abroad from local news", _GROUPS, group, is_local & ~is_there & has_rival, sign=-1)


def _traffic_features(candidates: Candidates, is_station: Array, foreignness: Array) -> Iterator[Feature]:
    """Traffic posts name stops and villages, and nearly always those of their own country."""
    in_traffic, by_rail = candidates.traffic > 0, (candidates.traffic & RAIL > 0) * 1
    yield Feature("station", 2, by_rail, is_station)
    yield Feature("station by role", len(Role), candidates.role, is_station)
    yield Feature("size of a station", 1, 0, is_station * candidates.size)
    yield Feature("station abroad", 1, 0, is_station * foreignness, sign=-1)
    yield Feature("region in traffic", 1, 0, in_traffic & (_GROUP[candidates.kind] == _ADMIN2), sign=-1)
    yield Feature("stand-in in traffic", 2, by_rail, in_traffic & (candidates.form >= Form.PART))
    yield Feature("size in traffic", 1, 0, in_traffic * candidates.size)
    yield Feature("abroad in traffic", 1, 0, in_traffic * foreignness, sign=-1)


def context_features(candidates: Candidates, probability: Array) -> Iterator[Feature]:
    """The features from the other mentions, given each candidate's `probability` in the round before."""
    decided = np.zeros(len(candidates.counts), bool)
    yield from _qualifier_features(candidates, probability, decided)
    group = _GROUP[candidates.kind]
    # A small place tells more of what a post is about than a large one: that it is local news, and where from.
    smallness = np.clip(1 - candidates.size / 2.5, 0, 1)
    # Where "town, region" has decided the matter, the rest of the post has no say.
    support, local = candidates.support(~decided[candidates.mention], probability, smallness)
    related = support[1:]
    yield Feature("other mentions", 1, 0, np.log1p(support.sum(0)))
    yield Feature("a faint relation", len(related), None, np.minimum(np.sqrt(related * 10), 1), sign=1)
    yield Feature("a sure relation", len(related), None, np.minimum(related, 1), sign=1)
    yield Feature("many relations", len(related), None, np.log1p(related), sign=1)
    yield Feature("related to a small place", len(related), None, np.sqrt(local[1:]), sign=1)
    # A story, which has many names, keeps closer to one neighbourhood than a post or a list does.
    story = np.clip(np.log(np.maximum(candidates.mentions_in_post, 1) / 2), 0, 1)
    yield Feature("related in a story", len(related), None, story * np.minimum(np.sqrt(related * 10), 1), sign=1)
    yield Feature("size among small places", 1, 0, np.log1p(local.sum(0)) * candidates.size, sign=-1)
    yield Feature("abroad from small places", _GROUPS, group, np.log1p(local[0]), sign=-1)
    isolation = np.log1p(support[0]) * (related.sum(0) < 0.1)
    yield Feature("isolated", _GROUPS, group, isolation, sign=-1)
    yield Feature(
        "isolated from small places",
        1,
        0,
        np.sqrt(local.sum(0)) * (local[_SAME_REGION:].sum(0) < 0.02) * (group <= _ADMIN2),
        sign=-1,
    )
    # A country is seldom the only one in a story, where a town of its name often is: Jordan, Minnesota.
    countries = np.bincount(candidates.post, probability * (group == _COUNTRY))[candidates.post] - probability
    is_lone = (group == _COUNTRY) & (candidates.mentions_in_post > 1) & (countries < 0.5)
    yield Feature("the only country", 2, (local.sum(0) > 0.3) * 1, is_lone, sign=-1)
    yield Feature("isolated but famous", 1, 0, isolation * np.minimum(candidates.fame, 100) / 100, sign=1)
    in_traffic = candidates.traffic > 0
    if (wanted := (in_traffic | (candidates.town >= 0)) & (candidates.mentions_in_post > 1)).any():
        points, towns, *ranges = candidates.surroundings(wanted, probability)
        yield Feature("in a named town", 1, 0, np.sqrt(np.minimum(towns, 1)), sign=1)
        # A large town may be the far end of a route.
        remoteness = np.sqrt(points) * np.exp(-10 * np.array(ranges))
        yield Feature("remote in traffic", len(ranges), None, in_traffic * remoteness * smallness, sign=-1)


def _qualifier_features(candidates: Candidates, probability: Array, decided: Array) -> Iterator[Feature]:
    """What a name says of the one before it. This also marks the mentions that it has `decided`."""
    mention, group, count = candidates.mention, _GROUP[candidates.kind], len(candidates.counts)
    # How likely each mention is a region or country. The last value, 0, is that of mention -1.
    regional = np.bincount(mention, probability * ((group == _ADMIN1) | (group == _COUNTRY)), count + 1)
    is_regional = (regional[mention] > 0.5) * 1

    # The pattern "town, region" speaks for both, however unlikely either was alone. "Oregon, Wisconsin" is a list.
    inside, holds = np.zeros(len(candidates)), np.zeros(len(candidates))
    for level, parents in zip(LEVELS, candidates.parents, strict=True):
        towns, regions = candidates.find(candidates.qualifier, np.where(parents == candidates.row, -1, parents))
        proper = (candidates.role[towns] < Role.ALIAS) | (probability[towns] > 0.1)
        towns, regions = towns[proper], regions[proper]
        inside[towns] = np.maximum(inside[towns], 0.5 + np.sqrt(probability[regions]) / 2)
        np.maximum.at(holds, regions, 0.5 + np.sqrt(probability[towns]) / 2)
        decided[mention[regions]] = True
        decided[mention[towns]] |= level != "country"
    yield Feature("inside its qualifier", 2, is_regional, inside, sign=1)
    # "Lebanon, VA" is no list, as "Lebanon, Syria" is.
    shortened = np.bincount(mention, holds * (candidates.role == Role.SHORT_FORM), count + 1)[candidates.qualifier] > 0
    yield Feature("outside a short form", 1, 0, shortened & (inside == 0), sign=-1)
    yield Feature("holds what it qualifies", 1, 0, holds, sign=1)
    yield Feature("outside its qualifier", _GROUPS, group, regional[candidates.qualifier] * (inside == 0), sign=-1)

    # Where it is not inside, "Byala, Ruse" still says that it is near, and "Paris, Kenya" that it is not in France.
    likeliest = np.full(count + 1, -1)
    best = best_of_each(mention, probability)
    likeliest[mention[best]] = np.where(probability[best] > 0.3, candidates.row[best], -1)
    asked = (candidates.is_pair & (inside == 0) & (likeliest[candidates.qualifier] >= 0)).nonzero()[0]
    others = likeliest[candidates.qualifier[asked]]
    country, admin1 = candidates.parents[0][asked], candidates.parents[1][asked]
    is_near = relations(candidates.columns, candidates.row[asked], others) >= CLOSE_BY
    is_near |= (admin1 >= 0) & (admin1 == candidates.columns["admin1"][others])
    near, far = np.zeros(len(candidates)), np.zeros(len(candidates))
    near[asked], far[asked] = is_near, ~is_near & (country >= 0)
    yield Feature("near the other of its pair", 1, 0, near * (candidates.size < 1), sign=1)
    yield Feature("small and far from the other of its pair", 1, 0, far * (candidates.size < 0), sign=-1)
    yield Feature("far from the region of its pair", 2, is_regional, far * regional[candidates.qualifier], sign=-1)


def _country_priors(candidates: Candidates) -> Array:
    """[2, candidates]: the prior of its country in its post's language, and that language's highest prior."""
    langs = [post.lang for post in candidates.posts]
    found = np.zeros((2, len(candidates)))
    for lang in set(langs):
        countries, logarithms = _prior_table(candidates.gazetteer, lang)
        spoken = np.array([other == lang for other in langs])[candidates.post]
        found[1, spoken] = logarithms.max()
        found[0, spoken] = logarithms[countries.searchsorted(candidates.parents[0][spoken])]
    return found


@cache
def _prior_table(gazetteer: Gazetteer, lang: str) -> tuple[Array, Array]:
    """The rows of all countries, and log10 of how much more than their due a language speaks of them."""
    times = country_prior(lang)
    countries = sorted([(-1, ""), *((row, code) for code, row in gazetteer.meta["countries"].items())])
    return np.array([row for row, _ in countries]), np.log10([times.get(code, 1) for _, code in countries])
