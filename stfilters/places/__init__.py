"""Grounding: from place names and points to gazetteer entries.

stage        `ground` itself, and the fields that it writes
origins      where a post comes from, by its point, platform place, profile and collection
ranking      the choice among a name's candidates, by `features` of the `candidates`
matching     from a name to its candidates, by the keys of `spelling` and a language's `wording`
points       from a point to its town, country and NUTS region, by `geometry`
gazetteer    the file of places, which holds `entries`, and the packs' nicknames on top of it
local_places the user's own streets, stops and buildings: `local_mentions` finds their `local_names` with the help of
             `street_words`, and `local_anchors` says which town to look in
building/    making such a file
"""
