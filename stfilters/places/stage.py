"""The `ground` stage: a `place` for each spatial span, and a `location` for the post."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from stfilters.packs import languages
from stfilters.places import nuts
from stfilters.places.candidates import GroundingKey, Hints
from stfilters.places.fields import PlaceFields
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.local_places import open_local_places
from stfilters.places.origins import Origins, collection_hints
from stfilters.places.ranking import Resolution, Resolver
from stfilters.places.roads import Roads
from stfilters.places.scene import Scenes
from stfilters.records import SPATIAL_LABELS, Record, Span
from stfilters.text.place_phrases import RAIL, ROAD, TRAFFIC, phrases
from stfilters.text.token_forms import reads_forms

MIN_CONFIDENCE = 0.4  # by judgement: below it, a null does less harm than a guess
_CACHED_SPANS = 20_000


class Grounder:
    """Links the spatial spans of each record to the gazetteer, and locates the record.

    `near` (a place name, or "LAT,LON") and `countries` (ISO codes or names) say where a collection comes from.
    """

    name = "ground"
    needs = ("tokenize", "tag-space")
    keeps_tokens = True

    def __init__(
        self,
        gazetteer: Path | None = None,
        near: str | None = None,
        countries: Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
        nuts_version: int = nuts.VERSIONS[0],
    ) -> None:
        nuts.check_version(nuts_version)
        self._gazetteer = open_gazetteer(gazetteer)
        self._resolver = Resolver(self._gazetteer)
        self._bias = collection_hints(self._resolver, near, countries, nuts_version)
        self._origins = Origins(self._resolver, self._bias)
        self._local = open_local_places(self._resolver, self._bias)
        self._min_confidence = min_confidence
        self._answers: dict[GroundingKey, list[Resolution | None]] = {}  # for each span
        self._cached_spans = 0
        self._fields = PlaceFields(self._gazetteer, nuts_version)
        self._network_hashtags = {lang: phrases(lang).network_hashtag for lang in languages()}
        self._scenes = Scenes(self._gazetteer)
        self._roads = Roads(self._resolver, self._scenes)

    @reads_forms
    def __call__(self, records: list[Record]) -> list[Record]:
        if self._cached_spans > _CACHED_SPANS:
            self._answers, self._cached_spans = {}, 0
        placed = []
        for record in records:
            record["location"] = None
            if record.get("geo") or "platform_place" in record or "profile_location" in record:
                placed.append(record)
        hints = self._locate_by_origin(placed) if placed else {}
        # This adds spans, and settles their places apart from the ranker.
        local = self._local.mark(records, hints) if self._local else {}
        mentioning, read = list(self._mentioning(records)), self._resolver.read
        readings = [read(record, spans, hints.get(id(record), self._bias)) for record, spans in mentioning]
        # Most posts need no ranking, for a stream repeats its names.
        self._answer(list({key: None for key, _, _, _ in readings if key not in self._answers}))
        measured = []
        for (record, spans), reading in zip(mentioning, readings, strict=True):
            choices = self._answers[reading[0]]
            if len(choices) > 1 and reading[2] & TRAFFIC == ROAD:
                choices = self._accepted(self._roads.checked(reading, choices))
            if local and (own := local.get(id(record))):
                choices = self._accepted(own.get(span["start"], one) for span, one in zip(spans, choices, strict=True))
            row, is_near, spot, ends = self._scenes.of(reading, choices)
            for at, choice in enumerate(choices):
                spans[at]["place"] = choice and self._fields.place(choice, at in ends)
            if row >= 0 and (record["location"] is None or record["location"]["source"] == "profile"):
                record["location"] = self._fields.location("mention", row, is_near)
                if spot:
                    measured.append((record["location"], row, spot))
        if measured:
            self._fields.move_to_spots(measured)
        return records

    def _mentioning(self, records: list[Record]) -> Iterator[tuple[Record, list[Span]]]:
        """The records that name a place or a transport network, each with its spatial spans."""
        for record in records:
            if record.get("spans") and (spans := [span for span in record["spans"] if span["label"] in SPATIAL_LABELS]):
                yield record, spans
            elif (hashtag := self._network_hashtags.get(record["lang"])) and hashtag.search(record["text"]):
                yield record, []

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
            self._cached_spans += len(post.mention_of_span)

    def _accepted(self, choices: Iterable[Resolution | None]) -> list[Resolution | None]:
        least = self._min_confidence
        return [
            one if one and one.row >= 0 and one.confidence >= least and not one.is_toss_up else None for one in choices
        ]
