"""How far to believe that a post reports something that has happened.

It is a logistic model, whose weights recipes/credence fits to the features that are defined here.
"""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import repeat
from math import exp, sqrt
from typing import Any, NamedTuple

from stfilters import archive, packs
from stfilters.events import cues
from stfilters.events.cues import CASUALTY, PLACE, TIME
from stfilters.events.reading import Reading, Trigger
from stfilters.events.schema import DEAD
from stfilters.scoring.similarity import PLACE_KINDS
from stfilters.text.forms import EMAIL, URL, USER, ByToken, normal
from stfilters.text.word_table import shipped_clusters

MODEL, KIND, VERSION = "credence.stf", "credence", 1
ROLES = "around", "trigger", "before", "after"  # where a word stands

_REACH = 30  # tokens on either side of the first trigger: all of a tweet, and a few sentences of an article
_STEM = 5
_CLUSTER_DEPTHS = 5, 8, 11, 20
_EDGE = "<edge>"
_TELLING_SIGNS = "?!:$@"  # The others mostly tell which corpus a text is from.
_MASKS = {PLACE: "<place>", TIME: "<time>", PLACE | TIME: "<place>"}
_MASKED = PLACE | TIME
_STAND_INS = {URL, USER, EMAIL, _EDGE, *_MASKS.values()}
# For a kind or a language that the model has not seen, its log odds count half, and start from those of a plain report.
_UNSEEN_SHARE, _UNSEEN_ODDS = 0.5, 1.0
TOLLS = DEAD, "injured"


class Context(NamedTuple):
    """What belief rests on: the tokens in each of the `ROLES`, and traits that are the same in every language."""

    around: list[str]
    trigger: str
    before: str
    after: str
    traits: list[str]

    @property
    def share(self) -> float:
        """How much each of the words around counts, so that a long text is not surer for its length alone."""
        return 2 / sqrt(len(self.around))


class Model:
    def __init__(self, meta: Mapping[str, Any]) -> None:
        self.weights: dict[str, float] = meta["belief"]
        self.incident_weights: dict[str, float] = meta["confidence"]
        self.seen = {(lang, kind) for lang in meta["languages"] for kind in meta["kinds"]}
        self.by_role = cache(lambda lang: [ByToken(partial(self._weigh, lang, role)) for role in ROLES])

    def weigh(self, features: list[str]) -> float:
        return sum(map(self.weights.get, features, repeat(0.0)))

    def _weigh(self, lang: str, role: str, token: str) -> float:
        return self.weigh(word_features(lang, role, token))


@cache
def open_model() -> Model:
    return Model(archive.read(packs.model_file(MODEL), KIND, VERSION)[0])


def belief(reading: Reading, triggers: list[Trigger]) -> float:
    """That the triggers report a real, current incident, and are no figure of speech, memory, forecast or mere talk."""
    model, lang, found = open_model(), reading.record["lang"], context(reading, triggers)
    around, trigger, before, after = model.by_role(lang)
    odds = found.share * sum(map(around.__getitem__, found.around)) + model.weigh(found.traits)
    odds += trigger[found.trigger] + before[found.before] + after[found.after]
    return probability(odds if (lang, triggers[0].kind) in model.seen else _UNSEEN_ODDS + _UNSEEN_SHARE * odds)


def context(reading: Reading, triggers: list[Trigger]) -> Context:
    """Places and times are masked, so that the model cannot learn which of them its corpora's disasters had."""
    first, tokens = triggers[0], reading.record["tokens"]
    start, end = max(first.start - _REACH, 0), first.start + _REACH
    around = tokens[start:end]
    if reading.present & _MASKED:
        pairs = zip(around, reading.bits[start:end], strict=True)
        around = [_MASKS[word & _MASKED] if word & _MASKED else token for token, word in pairs]
    before = around[first.start - start - 1] if first.start else _EDGE
    after = around[first.end - start] if first.end - start < len(around) else _EDGE
    traits = ["always", first.kind, *_claimed(reading, start, end)]
    if len(triggers) > 1:
        traits.append("several triggers")
    if len(triggers) < len(reading.triggers):
        traits.append("other triggers")
    if first.end - first.start > 1:
        traits.append("long trigger")
    if reading.present & CASUALTY:
        traits.append("casualty")
    traits += {mark for _, _, mark in reading.phrases}
    return Context(around, tokens[first.end - 1], before, after, traits)


def _claimed(reading: Reading, start: int, end: int) -> set[str]:
    """What sorts of value the post states between two tokens."""
    sorts = set()
    for mention in reading.mentions:
        if not start <= mention.start < end:
            continue
        if not mention.real:
            sorts.add("set apart")
        elif mention.kind in PLACE_KINDS:
            sorts.add("scene" if cues.SCENE in mention.marks else "near" if cues.NEAR in mention.marks else "named")
            sorts.add(mention.kind)
        elif mention.kind != "number":
            sorts.add(mention.kind)
        elif mention.cue:
            sorts.add("toll" if mention.cue in TOLLS else "figure")
    return sorts


def word_features(lang: str, role: str, token: str) -> list[str]:
    """Those that name no language are shared by all."""
    word = normal(token)
    if word in _STAND_INS:
        return [f"{role} {word}"]
    features = [f"{role} {shape}" for shape in _shapes(token, word)]
    if not word.isalpha():
        return features
    features += [f"{role} {sort}" for sort, words, stems in _sorts(lang) if word in words or word.startswith(stems)]
    features += [f"{role} {lang} ={word}", f"{role} {lang} ~{word[:_STEM]}"]
    if role == "trigger":  # In a compound, the end tells what it is.
        features.append(f"{role} {lang} -{word[-_STEM:]}")
    if (clusters := shipped_clusters(lang)) and (path := clusters.table.get(token) or clusters.table.get(word)):
        # The end of the name is a digest, so a user's own clusters have no weights.
        features += dict.fromkeys(f"{role} {clusters.name[-4:]} {path[:depth]}" for depth in _CLUSTER_DEPTHS)
    return features


def _shapes(token: str, word: str) -> Iterator[str]:
    if token[0] == "#":
        yield "<tag>"
    elif word[0].isdigit():
        yield "<number>"
    elif word[0] in _TELLING_SIGNS:
        yield word[0]
    elif not word[0].isalpha():
        yield "<sign>" if word[0] < "\u2100" else "<emoji>"


@cache
def _sorts(lang: str) -> list[tuple[str, set[str], tuple[str, ...]]]:
    """The pack's sorts of word, such as <self> for "I" and "my": each with its words, and its stems."""
    lists: dict[str, list[str]] = {}
    for sort, words in packs.rows(lang, "events/belief.tsv"):
        lists.setdefault(sort, []).extend(words.split())
    return [(sort, set(words), tuple(w[:-1] for w in words if w[-1] == "*")) for sort, words in lists.items()]


def probability(odds: float) -> float:
    return 1 / (1 + exp(-odds))
