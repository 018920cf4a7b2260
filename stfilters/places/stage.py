"""The `ground` stage: a `place` for each spatial span, and a `location` for the post."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from stfilters.packs import languages
from stfilters.places import nuts
from stfilters.places.candidates import GroundingKey, Hints, Reading
from stfilters.places.fields import PlaceFields
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.local_places import open_local_places
from stfilters.places.origins import Origins, collection_hints
from stfilters.places.ranking import Resolution, Resolver
from stfilters.places.roads import Roads
from stfilters.places.scene import Scene, Scenes
from stfilters.places.stand_ins import StandIns
from stfilters.records import SPATIAL_LABELS, Record
from stfilters.text.place_phrases import RAIL, ROAD, TRAFFIC, phrases
from stfilters.text.token_forms import reads_forms

MIN_CONFIDENCE = 0.4  # by judgement: below it, a null does less harm than a guess
_CACHED_SPANS = 30_000


class _Outcome:
    """The fields that all posts of one reading get a copy of."""

    places: Sequence[Record | None] = ()
    location: Record | None = None


class Grounder:
    """Links the spatial spans of each record to the gazetteer, and locates the record.

    `near` (a place name, or "LAT,LON") and `countries` (ISO codes or names) say where a collection comes from.
    """

    name = "ground"
    needs = ("tokenize", "tag-space")
    keeps_tokens = True

    def __init__(
        self,
        gazetteer: Path | str | None = None,
        near: str | None = None,
        countries: Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
        nuts_version: int = nuts.VERSIONS[0],
    ) -> None:
        nuts.check_version(nuts_version)
        self._gazetteer = open_gazetteer(Path(gazetteer) if gazetteer else None)
        self._resolver = Resolver(self._gazetteer)
        self._bias = collection_hints(self._resolver, near, countries, nuts_version)
        self._origins = Origins(self._resolver, self._bias)
        self._local = open_local_places(self._resolver, self._bias)
        self._min_confidence = min_confidence
        self._answers: dict[GroundingKey, list[Resolution | None]] = {}  # for each span
        self._outcomes: dict[Reading, _Outcome] = {}
        self._cached_spans = 0
        self._fields = PlaceFields(self._gazetteer, nuts_version)
        self._network_hashtags = {lang: phrases(lang).network_hashtag for lang in languages()}
        self._scenes = Scenes(self._gazetteer)
        self._roads = Roads(self._resolver, self._scenes)
        self._stand_ins = StandIns(self._resolver, self._scenes)

    @reads_forms
    def __call__(self, records: list[Record]) -> list[Record]:
        if self._cached_spans > _CACHED_SPANS:
            self._answers, self._outcomes, self._cached_spans = {}, {}, 0
        placed = []
        for record in records:
            record["location"] = None
            if record.get("geo") or "platform_place" in record or "profile_location" in record:
                placed.append(record)
        hints = self._locate_by_origin(placed) if placed else {}
        # This adds spans, and settles their places apart from the ranker.
        local = self._local.mark(records, hints) if self._local else {}
        read, bias, outcomes = self._resolver.read, self._bias, self._outcomes
        new: list[tuple[Reading, dict[int, Resolution], _Outcome]] = []
        fresh: dict[Reading, _Outcome] = {}  # kept apart until they are filled in, which may fail
        outcome: _Outcome | None
        pending = []
        for record in records:
            spans = (
                [span for span in found if span["label"] in SPATIAL_LABELS] if (found := record.get("spans")) else []
            )
            if not spans and not ((tag := self._network_hashtags.get(record["lang"])) and tag.search(record["text"])):
                continue
            reading = read(record, spans, hints.get(id(record), bias) if hints else bias)
            # Most posts read as an earlier one did, for a stream repeats its names.
            if local and (own := local.get(id(record))):
                settled = {at: own[span["start"]] for at, span in enumerate(spans) if span["start"] in own}
                new.append((reading, settled, outcome := _Outcome()))
            elif not (outcome := outcomes.get(reading) or fresh.get(reading)):
                new.append((reading, {}, outcome := fresh.setdefault(reading, _Outcome())))
            pending.append((record, spans, outcome))
        self._work_out(new)
        outcomes |= fresh
        for record, spans, outcome in pending:
            for span, place in zip(spans, outcome.places, strict=True):
                span["place"] = place and place.copy()
            if outcome.location and (record["location"] is None or record["location"]["source"] == "profile"):
                record["location"] = outcome.location.copy()
        return records

    def _work_out(self, new: list[tuple[Reading, dict[int, Resolution], _Outcome]]) -> None:
        """Fill in each outcome, from its reading and the places that the user's area gives some of its spans."""
        self._answer(list({key: None for (key, _, _, _), _, _ in new if key not in self._answers}))
        chosen = [self._choose(reading, settled) for reading, settled, _ in new]
        fields, measured = self._fields, []
        fields.prepare(choice for choices, _ in chosen for choice in choices if choice)
        for (_, _, outcome), (choices, (row, is_near, spot, ends)) in zip(new, chosen, strict=True):
            outcome.places = [choice and fields.place(choice, at in ends) for at, choice in enumerate(choices)]
            self._cached_spans += len(choices) or 1
            if row >= 0:
                outcome.location = fields.location("mention", row, is_near)
                if spot:
                    measured.append((outcome.location, row, spot))
        if measured:
            fields.move_to_spots(measured)

    def _choose(self, reading: Reading, settled: dict[int, Resolution]) -> tuple[list[Resolution | None], Scene]:
        """Each span's place, and where the post happened."""
        key, _, topic, _ = reading
        choices = self._answers[key]
        if len(choices) > 1 and topic & TRAFFIC == ROAD:
            choices = self._accepted(self._roads.checked(reading, choices))
        choices = self._stand_ins.checked(reading, choices)
        if settled:
            choices = self._accepted(settled.get(at, choice) for at, choice in enumerate(choices))
        row, _, _, ends = scene = self._scenes.of(reading, choices)
        if row >= 0 and None in choices:
            choices = self._accepted(self._stand_ins.filled(reading, choices, ends))
        return choices, scene

    def _locate_by_origin(self, placed: list[Record]) -> dict[int, Hints]:
        """Set each record's location as far as its text is not needed, and return hints by the record's identity."""
        hints = {}
        origins, profiles = self._origins.attached(placed), self._origins.profiles(placed)
        for record, origin, profile in zip(placed, origins, profiles, strict=True):
            if origin:
                record["location"] = self._fields.location(origin.source, origin.row) | origin.own
                if "nuts" in origin.own:
                    record["location"] |= self._fields.nuts(origin.own["nuts"], origin.row)
            elif profile >= 0:
                record["location"] = self._fields.location("profile", profile)
            here = (origin.row,) if origin and origin.row >= 0 else ()
            hints[id(record)] = Hints(here, (profile,) if profile >= 0 else (), self._bias.collection)
        return hints

    def _answer(self, keys: list[GroundingKey]) -> None:
        posts = [self._resolver.post(key) for key in keys]
        choices = iter(self._accepted(self._resolver.choose(posts)))
        for key, post in zip(keys, posts, strict=True):
            of_mentions = list(islice(choices, len(post.mentions)))
            if post.traffic & RAIL:
                of_mentions = self._accepted(self._resolver.within_their_towns(post, of_mentions))
            self._answers[key] = [of_mentions[mention] for mention in post.mention_of_span]

    def _accepted(self, choices: Iterable[Resolution | None]) -> list[Resolution | None]:
        least = self._min_confidence
        return [
            one if one and one.row >= 0 and one.confidence >= least and not one.is_toss_up else None for one in choices
        ]
