"""What each language's CRF is trained on, and how. The shares were chosen on the dev splits."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from recipes.space.variants import in_lower_case, with_facilities, with_other_names
from recipes.space.words import names_a_facility
from stfilters.records import Record, Span
from stfilters.tagging.model import Model
from stfilters.tagging.training import TrainingSettings

SETTINGS = TrainingSettings(iterations=70, c1=0.05, c2=1.0, mark_ends=True)
# Source -> how much of its records with a place, and of those without, is used; 1 and 1 where it is not listed.
SHARES = {
    "space/wnut16": (2, 1),
    "space/idrisi-re": (0.5, 0.3),
    "space/btc": (1, 0.5),
    "ground/geocorpora": (1, 0.3),
    "space/germeval14": (1, 0.5),
    "space/mobie-tweets": (2, 1),
    "space/smartdata": (1, 0.1),
    "space/slavicner-bg": (0.7, 0.4),
    "space/bg-ner": (0.7, 0.4),
    "space/wikiann-bg": (0, 0),
}
SWAPPED = {"en": 0.1, "de": 0.1, "bg": 0.5}
LOWER_CASED = 0.04
INVENTED_FACILITIES = {"en": 300, "de": 200, "bg": 800}
IN = {"en": {"in", "at", "near"}, "de": {"in", "bei"}, "bg": {"в", "във", "край", "до"}}
# Trained for likelihood, a CRF misses more than it invents. These are added to the scores of places and of facilities.
RECALL_BIAS = {"en": (0.0, 0.6), "de": (0.25, 0.2), "bg": (0.2, 0.0)}


def mixture(lang: str, sources: Mapping[str, list[Record]], names: Sequence[str]) -> list[Record]:
    rng = random.Random(0)
    records: list[Record] = []
    for source, own in sources.items():
        with_a_place, without = SHARES.get(source, (1, 1))
        for record in own:
            # A fraction of a copy is rounded up or down by chance.
            records += [record] * int((with_a_place if record["spans"] else without) + rng.random())
    invented = with_facilities(records, names, IN[lang], INVENTED_FACILITIES[lang])
    return [*with_other_names(records, names, SWAPPED[lang]), *invented, *in_lower_case(records, LOWER_CASED)]


def credible(projected: Sequence[Record]) -> list[Record]:
    """The records in which each facility has a head word and a capital. The others' come mostly from misalignment."""

    def is_credible(span: Span, lang: str) -> bool:
        return span["label"] == "LOCATION" or (names_a_facility(span["text"], lang) and not span["text"].islower())

    return [record for record in projected if all(is_credible(span, record["lang"]) for span in record["spans"])]


def biased(model: Model, lang: str) -> Model:
    place, facility = RECALL_BIAS[lang]
    shifts = [0.0, *(place + facility * tag.endswith("SPATIAL_ENTITY") for tag in model.tags[1:])]
    return replace(model, bias=(model.bias + shifts).astype(model.bias.dtype))
