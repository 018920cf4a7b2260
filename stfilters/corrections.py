"""Improving a tagger with corrected posts, and telling how a user's model compares with the one it would replace."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from stfilters.errors import StfiltersError
from stfilters.records import TEMPORAL_LABELS, Record, by_language
from stfilters.scoring.spans import score_spans
from stfilters.space.stage import SpaceTagger
from stfilters.tagging.custom import labelled, served_languages, with_event_classes
from stfilters.tagging.fine_tuning import fine_tune
from stfilters.tagging.model import Corrected, Model, load_model
from stfilters.tagging.tagger import Tagger, shipped_tagger
from stfilters.tagging.tags import BEFORE_CLASS, span_label
from stfilters.temporal.finding import excerpts
from stfilters.temporal.stage import TimeTagger

SHIPPED = {"space": ("space",), "time": ("timex", "event")}  # for each stage, the names of its taggers

_PARTS = 5  # One of so many is held out.
_FEWEST_HELD_OUT = 5  # spans; a score on fewer tells nothing

Trained = Model | Corrected


def open_base(base: str | Path) -> Trained | str:
    """What `--from` names: a key of `SHIPPED`, or else a file."""
    if str(base) in SHIPPED:
        return str(base)
    if not Path(base).exists() or Path(base).is_dir():
        raise StfiltersError(f"there is no file {base}; give --from a model from `stfilters train`, or space or time")
    return load_model(Path(base))


def correct(records: Iterable[Record], base: Trained | str, labels: Collection[str] = ()) -> Trained:
    """Improve a model, or the shipped ones of "space" or "time", with records that have been through `brown-featurize`.

    With `labels`, only those are corrected, and the model's other spans are taken to be right.
    """
    examples = labelled(records)
    if not examples:
        raise StfiltersError("nothing to learn from: no record has `spans`; give records with `text` and `spans`")
    if isinstance(base, Model):
        model = _tuned(base, examples, _corrected_labels(examples, base.labels, labels))
        return replace(
            model, languages=base.languages and tuple(sorted({*base.languages, *served_languages(examples)}))
        )
    earlier = base if isinstance(base, Corrected) else {}
    stage = base if isinstance(base, str) else next(key for key in SHIPPED if next(iter(base))[1] in SHIPPED[key])
    groups = by_language(examples)
    models = {
        (lang, name): earlier.get((lang, name), tagger.model)
        for lang in groups
        for name in SHIPPED[stage]
        if (tagger := shipped_tagger(lang, name))
    }
    if lacking := set(served_languages(examples)) - {lang for lang, _ in models}:
        cure = "leave those posts out, set --lang, or leave out --from"
        raise StfiltersError(f"there is no {stage} model for the language {min(lacking)}; {cure}")
    if not models:
        raise StfiltersError("nothing to learn from: no record is in a language that has a model; set --lang")
    in_all = _corrected_labels(examples, Corrected(models).labels, labels)
    result = Corrected(earlier)
    for (lang, name), model in models.items():
        wanted = in_all if labels else _times_marked(groups[lang], in_all)
        if not wanted.isdisjoint(model.labels):
            result[lang, name] = _tuned(model, groups[lang], wanted, lang if name == "timex" else None)
    return result


def _labels_in(records: Iterable[Record]) -> set[str]:
    return {span["label"] for record in records for span in record["spans"]}


def _corrected_labels(records: Sequence[Record], known: set[str], labels: Collection[str]) -> set[str]:
    """Those of the model's `known` labels that the records speak of. The other stage's spans are passed over."""
    found = _labels_in(records)
    others = found if known <= TEMPORAL_LABELS else TEMPORAL_LABELS
    if new := set(labels or found - others) - known:
        cure = "use one of those, name them with --label to pass it over, or train it without --from"
        raise StfiltersError(f"the model does not know the label {min(new)}, only {', '.join(sorted(known))}; {cure}")
    if labels:
        return set(labels)
    if found and found.isdisjoint(known):
        cause = f"the records have {', '.join(sorted(found))} spans, and none of the model's"
        raise StfiltersError(f"{cause}; check --from, or if they really have none, say --label {min(known)}")
    return _times_marked(records, known)


def _times_marked(records: Sequence[Record], labels: set[str]) -> set[str]:
    """Records with times and not one event were not labelled for events, and the other way round."""
    return (labels <= TEMPORAL_LABELS and labels & _labels_in(records)) or labels


def _tuned(model: Model, records: Sequence[Record], labels: set[str], timex_lang: str | None = None) -> Model:
    """With `timex_lang`, it is a model that sees only the candidates of that language's time grammar."""
    records = [
        record | {"spans": [s for s in record["spans"] if s["label"] in labels & model.labels]} for record in records
    ]
    tags = {tag[2:] for tag in model.tags}
    if not any(BEFORE_CLASS in tag for tag in tags):
        model = with_event_classes(model, records)
    elif unknown := sorted({span_label(span) for record in records for span in record["spans"]} - tags):
        raise StfiltersError(f"the model does not know {unknown[0].replace(BEFORE_CLASS, ' ')}; train without --from")
    if model.labels - labels:  # What the user has not corrected is taken to be right.
        for record, found in zip(records, Tagger(model).spans(records), strict=True):
            own = record["spans"]
            apart = [s for s in found if not any(s["start"] < one["end"] and one["start"] < s["end"] for one in own)]
            record["spans"] = own + [span for span in apart if span["label"] not in labels]
    records, marks = excerpts(records, timex_lang) if timex_lang else (records, None)
    return fine_tune(model, records, marks) if any(record["tokens"] for record in records) else model


def left_out(records: Iterable[Record], model: Trained) -> Counter[str]:
    """By language, the records that `model` has learnt nothing from, since no shipped model was there to correct."""
    if isinstance(model, Model):
        return Counter()
    corrected = {lang for lang, _ in model}
    return Counter(record["lang"] for record in records if record["lang"] not in corrected)


class Comparison(NamedTuple):
    """Strict F1 on some posts. `before` is that of the user's earlier model, if one was improved."""

    posts: int
    spans: int
    is_held_out: bool
    own: float
    shipped: float | None
    before: float | None = None

    def __str__(self) -> str:
        rivals = (("the shipped model", self.shipped), ("the earlier model", self.before))
        scores = "".join(f", {name} {f1:.1f}" for name, f1 in rivals if f1 is not None)
        lack = "; no shipped model has these labels in this language" * (self.shipped is None)
        posts = f"{self.posts} {'held-out' if self.is_held_out else 'training'} post{'s' * (self.posts != 1)}"
        spans = f"{self.spans} span{'s' * (self.spans != 1)}"
        caveat = "; too few spans to hold some out, so this says nothing of new posts" * (not self.is_held_out)
        return f"on {posts} with {spans}, strict F1: the new model {self.own:.1f}{scores}{lack}{caveat}"


def compare(
    records: Sequence[Record],
    model: Trained,
    train: Callable[[list[Record]], Trained],
    before: Trained | None = None,
    only: Collection[str] = (),
) -> Comparison | None:
    """Score a model that `train` makes of most of the records on the rest, or if those are too few, `model` on all.

    With `only`, just those labels are scored. None if there is no span to score.
    """
    unserved = left_out(records, model)
    records = [record for record in records if record["lang"] not in unserved]
    if not (labels := set(only or model.labels) & _labels_in(records)):
        return None

    def count(part: Iterable[Record]) -> int:
        return sum(span["label"] in labels for record in part for span in record["spans"])

    taught, held_out = _split(records)
    if is_held_out := count(held_out) >= _FEWEST_HELD_OUT and count(taught) > 0:
        model, records = train(taught), held_out
    gold: list[Record] = [record | {"id": str(number)} for number, record in enumerate(records)]

    def f1(tagging: Trained | None) -> float:
        found: list[Record] = [deepcopy(record | {"spans": []}) for record in gold]
        if labels & TEMPORAL_LABELS:
            TimeTagger(tagging)(found)
        if labels - TEMPORAL_LABELS:
            SpaceTagger(tagging)(found)
        return float(score_spans(gold, found, labels=sorted(labels))["strict"]["f1"])

    taggers = (shipped_tagger(lang, name) for lang in by_language(gold) for names in SHIPPED.values() for name in names)
    is_shipped = any(tagger and labels & tagger.model.labels for tagger in taggers)
    scores = f1(model), f1(None) if is_shipped else None, f1(before) if before else None
    return Comparison(len(gold), count(gold), is_held_out, *scores)


def _split(records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
    """Most of the records, and the rest. It goes by the words alone, so that a retweet lies beside its original."""
    parts: tuple[list[Record], list[Record]] = [], []
    for record in records:
        words = [token.lower() for token in record["tokens"] if token.isalpha() and token != "RT"]
        parts[crc32(" ".join(words[:10]).encode()) % _PARTS == 0].append(record)
    return parts
