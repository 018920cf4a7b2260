"""A tagger from a user's own records, with all that the shipped taggers know of words."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.records import TEMPORAL_LABELS, UNDETERMINED, Record
from stfilters.tagging.lexicon import EVENT_CLASSES, Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.training import TrainingSettings, train
from stfilters.text.forms import normal, placeholder
from stfilters.text.token_forms import as_read
from stfilters.text.word_table import ClusterSet, WordTable

_LEARNT_FROM = ("text", "lang", "tokens", "offsets", "clusters", "cluster_set")
_FEWEST_RECORDS = 3  # in a language that a model serves. Set by judgement, as one or two may be misidentified.
_TIMEML_CLASSES = ("REPORTING", "PERCEPTION", "ASPECTUAL", "I_ACTION", "OCCURRENCE", "STATE", "I_STATE")


def train_tagger(
    records: Iterable[Record],
    settings: TrainingSettings | None = None,
    labels: Collection[str] = (),
    clusters: ClusterSet | None = None,
) -> Model:
    """Learn the spans with these `labels`, or all spans, from records that have been through `brown-featurize`.

    A record with no `spans` field is unlabelled, not free of spans, and is left out.
    """
    examples = labelled(records, labels)
    wanted = {span["label"] for example in examples for span in example["spans"]}
    lexicon = _shipped_lexicon(_commonest(examples, "lang"), wanted)
    classes = _take_event_classes(examples)
    model = train(examples, replace(lexicon, clusters=clusters) if clusters else _with_own(examples, lexicon), settings)
    lexicon = replace(model.lexicon, tables={**model.lexicon.tables, **classes})
    return replace(model, lexicon=lexicon, languages=served_languages(examples))


def labelled(records: Iterable[Record], labels: Collection[str] = ()) -> list[Record]:
    """Copies of those that have `spans`, with only what is learnt from."""
    examples = [
        {field: record[field] for field in _LEARNT_FROM} | {"spans": record["spans"]}
        for record in map(as_read, records)
        if record.get("spans") is not None
    ]
    found = {span["label"] for example in examples for span in example["spans"]}
    if missing := set(labels) - found:
        raise StfiltersError(f"no span has the label {min(missing)} (found: {', '.join(sorted(found)) or 'none'})")
    for example in examples if labels else ():
        example["spans"] = [span for span in example["spans"] if span["label"] in labels]
    return examples


def with_event_classes(model: Model, records: list[Record]) -> Model:
    """For a model that has no classes among its tags: with the records' classes in its table, and taken off them."""
    classed = [
        {"spans": [span for span in record["spans"] if span.get("class") in _TIMEML_CLASSES]} for record in records
    ]
    learnt = _take_event_classes(classed).get(EVENT_CLASSES)
    for record in records:
        record["spans"] = [span | {"class": None} for span in record["spans"]]
    if learnt is None:
        return model
    earlier = model.lexicon.tables.get(EVENT_CLASSES)
    table = WordTable.build(dict(earlier.items() if earlier else ()) | dict(learnt.items()))
    return replace(model, lexicon=replace(model.lexicon, tables={**model.lexicon.tables, EVENT_CLASSES: table}))


def served_languages(records: list[Record]) -> tuple[str, ...]:
    """Less the strays: a few short posts are always taken for another language."""
    counts = Counter(record["lang"] for record in records if record["lang"] not in (None, UNDETERMINED))
    most = max(counts.values(), default=0)
    fewest = min(max(_FEWEST_RECORDS, most / 20), most / 2)
    return tuple(sorted(lang for lang, count in counts.items() if count >= fewest))


def _take_event_classes(records: list[Record]) -> dict[str, WordTable]:
    """Move TimeML's classes from the EVENT spans to a table of each word's commonest one, for `tag-time`.

    They go mostly by the word, and a CRF finds more events as one label than as seven.
    """
    events = [span for record in records for span in record["spans"] if span["label"] == "EVENT"]
    if not events or any(span.get("class") not in _TIMEML_CLASSES for span in events):
        return {}
    counts = Counter((normal(span["text"]), span["class"]) for span in events if span["text"].isalpha())
    for record in records:
        record["spans"] = [span | {"class": None} if span["label"] == "EVENT" else span for span in record["spans"]]
    return {EVENT_CLASSES: WordTable.build(dict(pair for pair, _ in reversed(counts.most_common())))}


def _commonest(records: list[Record], field: str) -> str:
    counts = Counter[str](record[field] or "" for record in records)
    return max(counts, key=counts.__getitem__, default="")


def _shipped_lexicon(lang: str, labels: set[str]) -> Lexicon:
    """The language's clusters and signals, and the word lists of its own taggers for such labels."""
    lexicon = Lexicon.for_language(lang)
    for name, relevant in (
        ("space", labels - TEMPORAL_LABELS),
        ("timex", "TIMEX" in labels),
        ("event", "EVENT" in labels),
    ):
        if relevant and (path := packs.shipped_model(lang, name)):
            own = Model.load(path).lexicon
            tables, phrases = {**own.tables, **lexicon.tables}, {**own.phrases, **lexicon.phrases}
            lexicon = replace(lexicon, tables=tables, phrases=phrases, published=lexicon.published or own.published)
    return lexicon


def _with_own(records: list[Record], lexicon: Lexicon) -> Lexicon:
    """If the records' clusters are not the shipped ones, keep as much of their set as they show."""
    name = _commonest(records, "cluster_set")
    if not name or (lexicon.clusters and lexicon.clusters.name == name):
        return lexicon
    paths = {
        placeholder(token): path
        for record in records
        if record["cluster_set"] == name
        for token, path in zip(record["tokens"], record["clusters"], strict=True)
        if path
    }
    return replace(lexicon, clusters=ClusterSet(name, WordTable.build(paths)), partial=True)
