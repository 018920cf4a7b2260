"""What is timed, and against what. A new measurement is a new row."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.processes import Cost, first_answer, round_trip, whole_file
from benchmarks.speed.targets import (
    MEMORY,
    PER_TOKEN,
    Figure,
    dearer,
    dearer_per_token,
    delay,
    faster,
    flat_memory,
    rate,
    sooner,
)


class Case(NamedTuple):
    command: str  # a shell pipeline from standard input to standard output; {posts} is the input's path
    posts: str  # a name in inputs.INPUTS, or the case whose output this one reads
    figures: tuple[Figure, ...] = ()
    timer: Callable[[str, Path], Cost] = whole_file
    sample: int | None = None  # a slow peer is given only this many posts, and its cost is scaled up


# The peers' libraries would spend CPU on idle threads. Our commands get the environment as it is.
_PEER = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 {peer_python} {benchmarks}/peers/"
_SPACY = _PEER + "spacy_ner.py"
_FLOOR = "{python} {benchmarks}/peers/orjson_copy.py"
_API = "{python} {benchmarks}/speed/python_api.py"
_ANNOTATE = "stfilters annotate"
_PIPE = "tokenize | brown-featurize | tag-time | tag-space | ground"
_LIKE_ENGLISH = (PER_TOKEN, dearer_per_token("sample: en", 1.5))

CASES = {
    "latency: spaCy NER, first answer": Case(_SPACY, "one", (delay(),), first_answer),
    "latency: annotate, first answer": Case(
        _ANNOTATE, "one", (delay(), sooner("latency: spaCy NER, first answer", 2)), first_answer
    ),
    "latency: annotate, warm round trip": Case(f"{_ANNOTATE} --format jsonl", "tweets", (delay(2),), round_trip),
    # 100,000 English tweets, all different.
    "tweets: NLTK": Case(_PEER + "nltk_tokens.py", "tweets"),
    "tweets: spaCy NER": Case(_SPACY, "tweets", sample=5_000),
    "tweets: tokenize": Case("tokenize", "tweets", (faster("tweets: NLTK", 2),)),
    "tweets: brown-featurize, in the pipe": Case("brown-featurize", "tweets: tokenize"),
    "tweets: tag-time": Case("tag-time", "tweets", (faster("tweets: spaCy NER", 30),)),
    "tweets: tag-space": Case("tag-space", "tweets", (faster("tweets: spaCy NER", 30),)),
    "tweets: annotate": Case(_ANNOTATE, "tweets", (faster("tweets: spaCy NER", 15), MEMORY)),
    "tweets: orjson, input": Case(_FLOOR, "tweets", (faster("tweets: annotate"),)),
    "tweets: orjson, output": Case(_FLOOR, "tweets: annotate", (faster("tweets: annotate"),)),
    "tweets: pipe of five": Case(_PIPE, "tweets", (dearer("tweets: annotate", 1.6),)),
    "tweets: two jobs": Case(f"{_ANNOTATE} --jobs 2", "tweets", (sooner("tweets: annotate", 1.7),)),
    "tweets: Python API": Case(_API, "tweets", (dearer("tweets: annotate"),)),
    # 100,000 tweets about disasters, on which there is far more to ground and extract.
    "crisis: spaCy NER": Case(_SPACY, "crisis", sample=5_000),
    "crisis: tag-time": Case("tag-time", "crisis", (faster("crisis: spaCy NER", 30),)),
    "crisis: tag-space": Case("tag-space", "crisis", (faster("crisis: spaCy NER", 30),)),
    "crisis: annotate": Case(_ANNOTATE, "crisis", (faster("crisis: spaCy NER", 10), MEMORY)),
    "crisis: ground, on tagged posts": Case("ground", "crisis: tag-space", (rate(50_000),)),
    "crisis: extract-event, on annotated posts": Case("extract-event", "crisis: annotate", (rate(20_000),)),
    # `annotate` on inputs.SAMPLE_WORDS words of each kind of input.
    "sample: en": Case(_ANNOTATE, "en", (PER_TOKEN,)),
    "sample: de": Case(_ANNOTATE, "de", _LIKE_ENGLISH),
    "sample: bg": Case(_ANNOTATE, "bg", _LIKE_ENGLISH),
    "sample: mixed": Case(_ANNOTATE, "mixed", _LIKE_ENGLISH),
    "sample: en, no lang": Case(_ANNOTATE, "en-no-lang", _LIKE_ENGLISH),
    "sample: mixed, no lang": Case(_ANNOTATE, "mixed-no-lang", _LIKE_ENGLISH),
    "sample: en, v1.1": Case(_ANNOTATE, "en-v1", (dearer("sample: en"),)),
    "sample: en, v1.1, orjson": Case(_FLOOR, "sample: en, v1.1", (faster("sample: en, v1.1"),)),
    # The commands that have no peer, on the annotated English sample.
    "other: score": Case("score --gold {posts}", "sample: en"),
    "other: group-events": Case("stfilters group-events", "sample: en"),
    "other: convert to CSV": Case("stfilters convert --to csv", "sample: en"),
    "other: report": Case("stfilters report", "sample: en"),
    # The 21,000 English-Bulgarian sentence pairs.
    "pairs: align": Case("stfilters align --to bg", "pairs", (rate(4_000),)),
    # Tweets and news sentences in the three languages, so that every model is open.
    "memory: 100,000 posts": Case(_ANNOTATE, "tenth", (MEMORY,)),
    "memory: a million posts": Case(_ANNOTATE, "million", (MEMORY, flat_memory("memory: 100,000 posts"))),
}
