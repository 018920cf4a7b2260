"""Marking and placing the streets, stops and buildings of a user's own area.

A name is looked for in the town that stands beside it; else in one that the post names; else at the post's point; else
where the collection is from. With none of them, it has to be the only one.
"""

import re
from bisect import bisect_left

from stfilters.packs import languages
from stfilters.places.candidates import NO_HINTS, Hints
from stfilters.places.entries import Role
from stfilters.places.geometry import distance_km
from stfilters.places.local_anchors import NEIGHBOURHOOD_KM, Anchors, Setting
from stfilters.places.local_mentions import TOWNS, Candidate, LocalMention, MentionFinder, Plainness, Post
from stfilters.places.local_names import LocalRole
from stfilters.places.matching import Form
from stfilters.places.ranking import Resolution, Resolver
from stfilters.places.spelling import name_key
from stfilters.places.street_words import WAYS, street_words
from stfilters.places.wording import wording
from stfilters.records import SPATIAL_LABELS, Record, Span, span_order

# All are set by judgement, and were checked on invented posts (benchmarks/local_posts.py).
_IN_ITS_TOWN, _THE_ONLY_ONE = 0.95, 0.75  # confidences
_SAME_SPOT_KM, _AT_ITS_DOOR_KM = 0.5, 0.1
_MOST_COMPARED = 50  # mentions
# What a bare name means, where one town has several things of that name.
_LIKELIEST_FIRST = ("city", "district", "street", "station", "airport", "building", "facility", "stop")
_LONGEST_CUE = 30  # characters by which a name with its cue may start before a given span
_LETTERS = re.compile(r"[^\W\d]{2,}")
_NOWHERE = Resolution(-1, Form.EXACT, 0, False)

Found = tuple[Candidate, Resolution | None]
Choices = dict[int, Resolution]  # by the start of the span


def open_local_places(resolver: Resolver, bias: Hints) -> "LocalPlaces | None":
    """None if the gazetteer has no area of the user's."""
    names = resolver.gazetteer.local_names
    return LocalPlaces(resolver, MentionFinder(resolver.gazetteer, names), bias) if names else None


class LocalPlaces:
    def __init__(self, resolver: Resolver, finder: MentionFinder, bias: Hints) -> None:
        self._index, self._finder, self._anchors = resolver.matcher.index, finder, Anchors(resolver, finder, bias)
        self._towns, self._label = resolver.gazetteer.cells["town"], resolver.gazetteer.label

    def mark(self, records: list[Record], hints: dict[int, Hints]) -> dict[int, Choices]:
        """Add the area's names to the records' spans, unless those are the user's own, and say what each means.

        The hints and the result go by a record's identity. A span that is not among the choices is left to the ranker.
        """
        return {id(record): self._mark(record, hints.get(id(record), NO_HINTS)) for record in records}

    def _mark(self, record: Record, hints: Hints) -> Choices:
        if record["lang"] not in languages() or "tokens" not in record:
            return {}
        post = Post(record)
        if not (mentions := self._finder.mentions(post)):
            return {}
        spans = [span for span in record.get("spans", ()) if span["label"] in SPATIAL_LABELS]
        is_given = "tag-space" not in record.get("steps", ()) and "spans" in record
        ends = [span["end"] for span in spans]
        found: list[Found] = []
        for mention, setting in zip(
            mentions, self._anchors.settings(record, hints, post, mentions, spans), strict=True
        ):
            at = bisect_left(ends, post.words[mention.stop - 1].end)
            around = spans[at] if at < len(spans) and spans[at]["start"] <= post.words[mention.first].start else None
            if is_given and not around:
                continue
            meant = [
                one for one in mention.candidates if is_given or self._is_meant(post, mention, one, setting, around)
            ]
            if meant:
                found.append(self._choose(post, meant, setting, mention))
        found = self._with_their_towns(self._at_crossings(found, mentions), mentions)
        return _fill_spans(post, spans, found) if is_given else _set_spans(record, post, spans, found)

    # Whether a name is meant as a place, and as which.

    def _is_meant(self, post: Post, mention: LocalMention, one: Candidate, setting: Setting, span: Span | None) -> bool:
        plainness, text = one.plainness, post.text[one.start : one.end]
        if " " in text and self._is_a_town_with_its_word(one, text, post.lang):
            return False
        has_generic = street_words().sort_of(post.words[mention.stop - 1].key)
        is_location = span is not None and span["label"] == "LOCATION"
        if one.sort == "stop" and not (one.is_cued or has_generic or " " in text):
            # Stops are named for quarters, which an extract may lack.
            plainness = Plainness.CUED_ONLY if is_location or post.text.endswith("-", 0, one.start) else plainness
        if plainness < Plainness.EVERYDAY and one.sort not in TOWNS and self._has_namesake(one, text, post.lang, True):
            plainness = Plainness.COMMON if " " in text or has_generic else Plainness.EVERYDAY
        if plainness == Plainness.DISTINCT or (one.is_cued and plainness != Plainness.EVERYDAY and not text.islower()):
            return True
        is_tagged = span is not None and (one.sort in TOWNS or not is_location)
        has_number = bool(mention.number_end) and one.sort in WAYS
        if plainness == Plainness.RARE and (mention.is_located or has_number or is_tagged or one.is_cued):
            return True
        is_beside = bool(self._anchors.holding({one.row}, setting.beside, regions=False))
        is_local = is_beside or bool(
            self._anchors.holding({one.row}, [at for tier in setting[1:] for at in tier], regions=False)
        )
        if one.is_cued:
            return is_local or post.is_capital_by_choice(mention.first)
        if plainness == Plainness.RARE:
            return is_local
        if plainness == Plainness.COMMON:
            is_there = any(at.point and self._anchors.km(one.row, at.point) <= _SAME_SPOT_KM for at in setting.point)
            return is_beside or is_there or sum([mention.is_located or is_tagged, has_number, is_local]) > 1
        if plainness == Plainness.EVERYDAY:
            is_title = post.written(mention.first)[0].isupper() or post.text.islower()
            return is_title and (is_beside + mention.is_located + has_number > 1 or (has_number and is_local))
        return False

    def _is_a_town_with_its_word(self, one: Candidate, text: str, lang: str) -> bool:
        """True of "Stadt Halle", which only by leaving out its space would be the Stadthalle."""
        known = self._index.prominent(self._anchors.matches(text, lang)) if " " not in self._label(one.row).name else {}
        return any(form == Form.GENERIC and row != one.row for row, (form, _) in known.items())

    def _has_namesake(self, one: Candidate, text: str, lang: str, prominent: bool = False) -> bool:
        """Whether the ranker knows another place of this name: one far away or, if it must be prominent, any town."""
        point, accents = self._anchors.point(one.row), _accents(text)
        for row, (form, role) in self._anchors.matches(text, lang).items():
            is_known = self._index.is_prominent(row, role) if prominent else role < Role.ALIAS
            name = self._label(row).name
            # The same key is not yet the same name: Plöck and Płock, or "Am Berg" and Amberg.
            differs = (accents and _accents(name) - accents) or (" " in text and " " not in name.replace("-", " "))
            is_unlike = differs and name_key(name) == name_key(text)
            is_apart = distance_km(*self._anchors.point(row), *point) > NEIGHBOURHOOD_KM
            is_other = row != one.row and (is_apart or (prominent and self._anchors.is_town(row)))
            if form == Form.EXACT and is_known and is_other and not is_unlike:
                return True
        return False

    def _choose(self, post: Post, meant: list[Candidate], setting: Setting, mention: LocalMention) -> Found:
        """The likeliest reading, and its place. That is None where the name may be that of a place outside the area."""
        # With its capital, "Auf der Halde" is the street, even beside a village called Halde.
        if longer := [one for one in meant if one.start < post.words[mention.first].start and one.sort in WAYS]:
            is_spelt_out = post.text[longer[0].start].isupper() and longer[0].plainness == Plainness.DISTINCT
            meant = longer if is_spelt_out else meant
        if not mention.number_end:  # A town's name is the town's, also where a stop in the next town bears it.
            meant = [one for one in meant if one.sort == "city"] or meant
        if meant[0].sort == "city":  # What stands beside a town may be its quarter, or the next in a list.
            setting = setting._replace(beside=[], named=setting.beside + setting.named)
        rows, is_held = self._anchors.narrowed({one.row for one in meant}, setting)
        stops = [one.row for one in meant if one.row in rows and one.sort == "stop"]
        # A stop may stand just across the border from the street that it is named for.
        rows |= {
            one.row
            for one in meant
            for stop in stops
            if self._anchors.km(one.row, self._anchors.point(stop)) <= _AT_ITS_DOOR_KM
        }
        best, *others = self._likeliest(post, [one for one in meant if one.row in rows] or meant, mention)
        text = post.text[best.start : best.end]
        if not rows or (best.sort in TOWNS and not is_held and (others or self._has_namesake(best, text, post.lang))):
            return best, None
        confidence = _IN_ITS_TOWN if is_held or best.sort in TOWNS else _THE_ONLY_ONE
        return best, _NOWHERE if others else Resolution(best.row, Form.EXACT, confidence, False)

    def _likeliest(self, post: Post, meant: list[Candidate], mention: LocalMention) -> list[Candidate]:
        """Less those that a likelier one stands for: a stop is named for its street, and a street is its house's."""
        towns = self._towns

        is_shared = len({towns[one.row] for one in meant}) == 1

        def rank(one: Candidate) -> tuple[bool, bool, int, int, int, bool]:
            sort = "street" if one.sort in WAYS else one.sort
            order = _LIKELIEST_FIRST.index(sort) if sort in _LIKELIEST_FIRST else len(_LIKELIEST_FIRST)
            is_address = bool(mention.number_end) and one.sort in WAYS
            accents = _accents(post.text[one.start : one.end]), _accents(self._label(one.row).name)
            # Accents part two names only within one town, where both cannot be spelt alike.
            is_respelt = is_shared and accents[0] != accents[1]
            return not is_address, one.role >= LocalRole.BARE, order, one.start, one.role, is_respelt

        best = min(map(rank, meant))
        kept = [one for one in meant if rank(one) == best]
        return kept + [
            one
            for one in meant
            if best < rank(one)
            and rank(one)[:2] == best[:2]
            and one.start == kept[0].start
            and kept[0].sort != "city"
            and not any(
                towns[one.row] == towns[other.row]
                or self._anchors.km(other.row, self._anchors.point(one.row)) <= _SAME_SPOT_KM
                for other in kept
            )
        ]

    def _at_crossings(self, found: list[Found], mentions: list[LocalMention]) -> list[Found]:
        """Of several streets of one name, the one is meant that touches another street of the post."""
        placed = [choice for one, choice in found if choice and choice.row >= 0 and one.sort in WAYS]
        if not placed or len(found) > _MOST_COMPARED:
            return found
        namesakes = {one: mention.candidates for mention in mentions for one in mention.candidates}
        settled: list[Found] = []
        for one, choice in found:
            is_open = choice is _NOWHERE and one.sort in WAYS
            touching = {
                street.row: other._replace(row=street.row)
                for street in (namesakes[one] if is_open else ())
                for other in placed
                if street.sort in WAYS and street.role == one.role and self._anchors.touch(street.row, other.row)
            }
            settled.append((one, next(iter(touching.values())) if len(touching) == 1 else choice))
        return settled

    def _with_their_towns(self, found: list[Found], mentions: list[LocalMention]) -> list[Found]:
        """A street that was placed settles, in turn, which namesake its town is."""
        streets = {choice.row for one, choice in found if choice and choice.row >= 0 and one.sort not in TOWNS}
        if not streets or len(found) > _MOST_COMPARED:
            return found
        namesakes = {one: mention.candidates for mention in mentions for one in mention.candidates if one.sort in TOWNS}
        settled = []
        for one, choice in found:
            towns = [
                town for town in namesakes.get(one, ()) if town.sort in TOWNS and self._anchors.held(streets, town.row)
            ]
            is_settled = choice is None and len(towns) == 1
            settled.append((one, Resolution(towns[0].row, Form.EXACT, _IN_ITS_TOWN, False) if is_settled else choice))
        return settled


def _accents(name: str) -> set[str]:
    return {letter for letter in name.casefold() if letter.isalpha() and not letter.isascii()}


def _fill_spans(post: Post, spans: list[Span], found: list[Found]) -> Choices:
    """A user's own span means the one name in it, or the one street or stop beside its town: "Vaduz, Städtle"."""
    choices: Choices = {}
    starts, within = [one.start for one, _ in found], wording(post.lang).within
    for span in spans:
        inside = found[bisect_left(starts, span["start"] - _LONGEST_CUE) : bisect_left(starts, span["end"])]
        inside = [(one, choice) for one, choice in inside if span["start"] < one.end]
        finest = [(one, choice) for one, choice in inside if one.sort not in TOWNS] or inside
        if len(finest) == 1 and (choice := finest[0][1]):
            rest = _rest(post, span, [one for one, _ in inside])
            choices |= {span["start"]: choice} if all(word in within for word in rest) else {}
    return choices


def _set_spans(record: Record, post: Post, spans: list[Span], found: list[Found]) -> Choices:
    """A name replaces the tagger's spans that it overlaps. A town's, or one with no place here, only fills a gap."""
    choices: Choices = {}
    dropped: set[int] = set()
    added: list[Span] = []
    ends, done = [span["end"] for span in spans], 0
    longest_first = sorted(found, key=lambda pair: (pair[0].start, -pair[0].end))
    finer = [(one.start, one.end) for one, choice in longest_first if one.sort not in TOWNS and choice]
    for one, choice in longest_first:
        if one.start < done:
            continue
        first, label = bisect_left(ends, one.start + 1), "LOCATION" if one.sort in TOWNS else "SPATIAL_ENTITY"
        over = [span for span in spans[first : first + one.end - one.start] if span["start"] < one.end]
        # The tagger's span stays if it has only a house number or an article more.
        around = (span for span in over if span["start"] <= one.start and one.end <= span["end"] + 1)
        span = next((span for span in around if not _rest(post, span, [one])), None)
        if not span or (choice and span["label"] != label):
            if over and (choice is None or one.sort in TOWNS) and not _are_split(over, finer):
                continue
            dropped.update(map(id, over))
            span = {"start": one.start, "end": one.end, "text": post.text[one.start : one.end], "label": label}
            added.append(span)
        choices |= {span["start"]: choice} if choice else {}
        done = one.end
    if added:
        kept = [span for span in record.get("spans", ()) if id(span) not in dropped]
        record["spans"] = sorted(kept + added, key=span_order)
    return choices


def _are_split(spans: list[Span], names: list[tuple[int, int]]) -> bool:
    """Whether each of the tagger's spans gives way to one of the sorted `names`: "Hauptstraße Heidelberg"."""
    lasts = [bisect_left(names, (span["end"], 0)) - 1 for span in spans]
    return all(last >= 0 and names[last][1] > span["start"] for span, last in zip(spans, lasts, strict=True))


def _rest(post: Post, span: Span, names: list[Candidate]) -> list[str]:
    """The span's words beyond these names, less house numbers and articles."""
    listed = street_words().listed
    words = _LETTERS.finditer(post.text, span["start"], span["end"])
    beyond = (word[0].lower() for word in words if not any(one.start <= word.start() < one.end for one in names))
    return [word for word in beyond if word not in listed["article"] and word not in listed["number"]]
