"""Train the EVENT taggers: python -m recipes.event CORPORA [LANG]...

A teacher learns from the lessons and labels raw text, and each language's CRF is trained on both. The teacher and its
labels are kept in --work, and are made only if they are not there.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from recipes.corpora import corpora_argument, fingerprint, read, tokenised
from recipes.event import english, projection
from recipes.event.lessons import TAGS, as_training_record, lessons
from recipes.teacher.raw import dev_and_test, raw_posts
from recipes.teacher.silver import labelled, silver, train_on_parts
from stfilters import packs
from stfilters.records import Record, Span
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import OUTSIDE
from stfilters.tagging.training import TrainingSettings

LANGUAGES = ("en", "de", "bg")
# How often the teacher sees a lesson, by its source. Set by judgement: the projected ones are many, and noisy.
PASSES = {"tweets": 4, "ecbplus": 3, "german-incidents": 2, "eventstoryline": 1, "projected": 1}
# How many posts of each source the teacher labels. Together they take a core about 20 minutes.
RAW = {
    "en.tweets": 14_000,
    "en.news": 2_000,
    "de.tweets": 12_000,
    "de.news": 14_000,
    "bg.tweets": 10_000,
    "bg.news": 5_000,
    "bg.parseme": 2_000,
}
LONGEST = 30  # tokens
TRAFFIC = ("space/mobie-tweets", "space/mobie-rss")  # The raw text has next to no traffic reports.
MEASURED_LINES = 5  # Every fifth raw line may be drawn for the benchmark.

# These were chosen on the dev splits.
# English has many words that are both nouns and verbs, so it needs word pairs and more examples of each word.
SETTINGS = dict.fromkeys(LANGUAGES, TrainingSettings(iterations=50, c1=0.2, c2=0.5, bigrams=()))
SETTINGS["en"] = TrainingSettings(iterations=50, c1=0.1, c2=1.0)
MOST = {"en": {"tweets": 60, "": 10}, "de": {"tweets": 12, "": 4}, "bg": {"tweets": 12, "": 4}}
WHOLE = {"en": 0.3, "de": 0.01, "bg": 0.1}
COPIES = {"tweets": 2, "ecbplus": 3, "german-incidents": 3, "eventstoryline": 1, "projected": 0}  # for the CRF
EAGERNESS = {"en": 0.15, "de": 0.3, "bg": 0.5}  # taken from the score of "no event"


def posts(corpora: Path) -> Iterator[Record]:
    """The raw files are shuffled, so their first lines are a fair sample."""
    for source, wanted in RAW.items():
        own = (post for post in raw_posts(corpora, source) if len(post["tokens"]) <= LONGEST)
        yield from islice((post for post in own if post["line"] % MEASURED_LINES), wanted)
    unseen = dev_and_test(corpora)
    for name in TRAFFIC:
        for record in read(corpora, name, "train"):
            if (key := fingerprint(record["text"])) and key not in unseen:
                yield tokenised({"lang": "de", "text": record["text"], "source": "de.traffic"})


def events(post: Record) -> list[Span]:
    marks = zip(post["tokens"], post["offsets"], post["percent"][:, 1].tolist(), strict=True)
    return [{"start": at, "end": at + len(token), "label": "EVENT"} for token, at, percent in marks if percent > 50]


def build(lang: str, taught: Sequence[Record], raw: Iterable[Record], lexicon: Lexicon) -> Model:
    own = [as_training_record(lesson) for lesson in taught if lesson["lang"] == lang]
    first_pass = Tagger(train_on_parts(own, lexicon, SETTINGS[lang]))
    records = [record for record in own for _ in range(COPIES[record["source"]])]
    records += silver(raw, first_pass, slice(1, 2), events, MOST[lang], WHOLE[lang])
    model = train_on_parts(records, lexicon, SETTINGS[lang])
    model.bias[model.tags.index(OUTSIDE)] -= EAGERNESS[lang]
    return model


@click.command(help=__doc__)
@corpora_argument
@click.argument("languages", nargs=-1, type=click.Choice(LANGUAGES))
@click.option("--work", type=Path, default="build", show_default=True)
def main(corpora: Path, languages: tuple[str, ...], work: Path) -> None:
    work /= "event"
    english_lexicon = Lexicon.for_language("en", {"event": english.word_table(corpora)})
    taught = lessons(corpora, english.gold_tagger(corpora, english_lexicon))
    if not (work / "labels.npy").exists():
        from recipes.teacher.teaching import label, train_teacher

        train_teacher(work, TAGS, (lesson for lesson in taught for _ in range(PASSES[lesson["source"]])))
        label(work, posts(corpora))
    for lang in languages or LANGUAGES:
        lexicon = english_lexicon if lang == "en" else projection.lexicon(lang)
        build(lang, taught, labelled(work, lang), lexicon).save(packs.MODELS / lang / "event.stf")


if __name__ == "__main__":
    main()
