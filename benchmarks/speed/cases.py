"""What is timed, and against what. A case's name starts with that of its group, up to the colon."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.inputs import GRID, Posts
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
    command: str  # a shell pipeline from standard input to standard output; bench.py fills in the {paths}
    posts: str  # a name in inputs.INPUTS, or the case whose output this one reads
    figures: tuple[Figure, ...] = ()
    timer: Callable[[str, Path], Cost] = whole_file
    sample: int | None = None  # a slow peer is given only this many posts, and its cost is scaled up
    usual: bool = True  # the others take hours together, and run only with --all


def _one_job(
    pipeline: str, posts: str, figures: tuple[Figure, ...] = (), timer: Callable[[str, Path], Cost] = whole_file
) -> Case:
    """Our commands on one core each, as the peers are. Unasked, they may spread a large file over several."""
    return Case(" | ".join(f"{command} --jobs 1" for command in pipeline.split(" | ")), posts, figures, timer)


# The peers' libraries would spend CPU on idle threads. Our commands get the environment as it is.
_PEER = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 {peer_python} {benchmarks}/peers/"
_NLTK = _PEER + "nltk_tokens.py"
_SPACY_MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm", "bg": "xx_ent_wiki_sm", "mixed": "xx_ent_wiki_sm"}
_SPACY = {text: f"{_PEER}spacy_ner.py {model}" for text, model in _SPACY_MODELS.items()}
_FLOOR = "{python} {benchmarks}/peers/orjson_copy.py"
_ANNOTATE = "stfilters annotate"
_PIPE = "tokenize | brown-featurize | tag-time | tag-space | ground"
_TWO_JOBS = f"{_ANNOTATE} --jobs 2"
_API = "{python} {benchmarks}/speed/python_api.py"
_LINE_BY_LINE = f"{_ANNOTATE} --format jsonl"

# 100,000 English tweets: the input on which the aims for throughput are judged.
_TWEETS = {
    "tweets: NLTK": Case(_NLTK, "tweets"),
    "tweets: tokenize": _one_job("tokenize", "tweets", (faster("tweets: NLTK", 2),)),
    "tweets: brown-featurize, in the pipe": _one_job("brown-featurize", "tweets: tokenize"),
    "tweets: spaCy NER": Case(_SPACY["en"], "tweets", sample=5_000),
    "tweets: tag-time": _one_job("tag-time", "tweets", (faster("tweets: spaCy NER", 30),)),
    "tweets: tag-space": _one_job("tag-space", "tweets", (faster("tweets: spaCy NER", 35),)),
    "tweets: tag-space --careful": _one_job("tag-space --careful", "tweets", (faster("tweets: spaCy NER", 5), MEMORY)),
    "tweets: annotate": _one_job(_ANNOTATE, "tweets", (faster("tweets: spaCy NER", 20), MEMORY)),
    "tweets: orjson, input": Case(_FLOOR, "tweets", (faster("tweets: annotate"),)),
    "tweets: orjson, output": Case(_FLOOR, "tweets: annotate", (faster("tweets: annotate"),)),
    "tweets: pipe of five": _one_job(_PIPE, "tweets", (faster("tweets: spaCy NER", 12), dearer("tweets: annotate"))),
    "tweets: default jobs": Case(
        _ANNOTATE + " {posts}", "tweets", (faster("tweets: spaCy NER"), sooner("tweets: annotate", 1.7))
    ),
    "tweets: v1.1 with retweets": _one_job(
        _ANNOTATE, "tweets and retweets", (faster("tweets: spaCy NER"), dearer("tweets: annotate", 1))
    ),
    "tweets: Python API": Case(_API, "tweets", (faster("tweets: spaCy NER"), dearer("tweets: annotate"))),
    "tweets: extract-event": _one_job("extract-event", "tweets", (faster("tweets: spaCy NER", 12), MEMORY)),
}

# Tweets about disasters, in which there is far more to ground, group and extract than in the raw text.
_CRISIS = {
    "crisis: spaCy NER": Case(_SPACY["en"], "distinct crisis tweets", sample=2_000),
    "crisis: tag-space": _one_job("tag-space", "distinct crisis tweets", (faster("crisis: spaCy NER"),)),
    "crisis: tag-space --careful": _one_job(
        "tag-space --careful", "distinct crisis tweets", (faster("crisis: spaCy NER"),)
    ),
    "crisis: annotate": _one_job(_ANNOTATE, "distinct crisis tweets", (faster("crisis: spaCy NER", 10), MEMORY)),
    "crisis: ground, on tagged posts": _one_job("ground", "crisis: tag-space", (rate(50_000),)),
    "crisis: extract-event": _one_job("extract-event", "distinct crisis tweets", (faster("crisis: spaCy NER", 12),)),
    "crisis: extract-event, on annotated posts": _one_job("extract-event", "crisis: annotate", (rate(20_000),)),
    "crisis: group-events, on annotated posts": _one_job("stfilters group-events", "crisis: annotate"),
}


def _beside_jq(name: str, options: str, condition: str) -> dict[str, Case]:
    peer = f"select: jq, {name}"
    return {
        peer: Case(f"jq -c 'select({condition})'", "crisis: annotate"),
        f"select: {name}": _one_job(f"stfilters select {options}", "crisis: annotate", (faster(peer, 1),)),
    }


# The spherical law of cosines, for the point 35.34,-97.49.
_JQ_NEAR = (
    '.location and .location.kind != "country" and (.location | (.lat * 0.0174533) as $north'
    " | ($north | sin) * 0.57843 + ($north | cos) * 0.81573 * ((.lon + 97.49) * 0.0174533 | cos) > 0.9999692)"
)
_SELECT = {
    **_beside_jq("in a country", "--in US", '.location.country == "US"'),
    **_beside_jq("near a point", "--near 35.34,-97.49 --within 50", _JQ_NEAR),
    **_beside_jq("mentions", "--in US --mentions", 'any(.spans[]; .place.country == "US")'),
    **_beside_jq("since", "--since 2013-10-01", '.created_at >= "2013-10-01"'),
    **_beside_jq("language", "--language de", '.lang == "de"'),
    **_beside_jq("match", "--match flood", '.text | test("flood"; "i")'),
    "select: unique": _one_job("stfilters select --unique", "crisis: annotate"),
}

# English sentences with their Bulgarian translations. eflomal keeps no model, so its one run both trains and aligns.
_PAIRS = {
    "pairs: align": _one_job("stfilters align --to bg", "sentence pairs", (rate(4_000),)),
    "pairs: train-aligner": _one_job("stfilters train-aligner --to bg -o {model}", "sentence pairs"),
    "pairs: eflomal": Case(
        _PEER + "eflomal_links.py", "pairs: align", (dearer("pairs: align"), dearer("pairs: train-aligner"))
    ),
    "pairs: project-annotations": _one_job("project-annotations --to bg", "sentence pairs"),
    "pairs: review": _one_job("stfilters review", "pairs: project-annotations"),
}

# The commands that have no peer. No translation engine is shipped, so `cat` stands in, and only our own work is timed.
_OTHER = {
    "other: score": _one_job("score --gold {posts}", "sample: en, slim, annotate"),
    **{
        f"other: convert to {table}": _one_job(f"stfilters convert --to {table}", "sample: en, slim, annotate")
        for table in ("csv", "xlsx", "parquet", "geojson")
    },
    "other: report": _one_job("stfilters report", "sample: en, slim, annotate"),
    "other: translate, without an engine": _one_job("stfilters translate --to de --translator cat", "sample: en, slim"),
    "other: train": _one_job("stfilters train -o {model}", "tagged tweets"),
    "other: train-clusters": _one_job("stfilters train-clusters --min-count 3", "sample: en, slim"),
    "other: train-events": _one_job(
        "stfilters train-events --kb {corpora}/events/earthquakes/kb.train.jsonl.gz -o {model}", "earthquake posts"
    ),
    "other: build-gazetteer": Case("stfilters build-gazetteer --geonames {posts} -o {model}", "GeoNames rows"),
}


def _on_one_post(posts: Posts) -> dict[str, Case]:
    """The aim holds where the language is given. Of the spaCy models, the English one starts soonest."""
    on, english = str(posts), Posts("one", "en")
    beside_peer = sooner(f"{english}, spaCy NER", None if "no-lang" in posts.form else 2)
    peers = {"spaCy NER": Case(_SPACY["en"], on, (delay(),), first_answer)} if posts == english else {}
    return peers | {
        "annotate": _one_job(_ANNOTATE, on, (delay(), beside_peer), first_answer),
        "pipe of five": _one_job(_PIPE, on, (delay(),), first_answer),
        "two jobs": Case(_TWO_JOBS, on, (delay(),), first_answer),
        "Python API": Case(_API, on, (delay(),), first_answer),
    }


def _interfaces(posts: Posts, *figures: Figure) -> dict[str, Case]:
    """`annotate` with these figures, and beside it the other ways to do its work on a whole file."""
    on, annotate = str(posts), f"{posts}, annotate"
    return {
        "annotate": _one_job(_ANNOTATE, on, figures),
        "pipe of five": _one_job(_PIPE, on, (dearer(annotate),)),
        "two jobs": Case(_TWO_JOBS, on, (sooner(annotate),)),
        "Python API": Case(_API, on, (dearer(annotate),)),
    }


def _single_filters(posts: Posts) -> dict[str, Case]:
    on = str(posts)
    return {
        "NLTK": Case(_NLTK, on),
        "tokenize": _one_job("tokenize", on, (faster(f"{on}, NLTK"),)),
        "spaCy NER": Case(_SPACY[posts.text], on, sample=2_000),
        "tag-time": _one_job("tag-time", on, (faster(f"{on}, spaCy NER"),)),
        "tag-space": _one_job("tag-space", on, (faster(f"{on}, spaCy NER"),)),
        "tag-space --careful": _one_job("tag-space --careful", on, (faster(f"{on}, spaCy NER"),)),
        "extract-event": _one_job("extract-event", on, (faster(f"{on}, spaCy NER"),)),
        "spaCy NER, line by line": Case(f"{_SPACY[posts.text]} --batch 1", on, (delay(),), round_trip),
    }


def _on_sample(posts: Posts) -> dict[str, Case]:
    """The aim for the cost per token is about the language, so it holds between posts in the same kind of object."""
    on, slim = str(posts), posts._replace(form="slim")
    english = Posts("sample", "en", posts.form.removesuffix(" no-lang"))
    figures = [PER_TOKEN, faster(f"{slim}, spaCy NER")]
    if posts != english:
        figures.append(dearer_per_token(f"{english}, annotate", 1.5))
    if posts.form == "v1.1":
        figures.append(dearer(f"{slim}, annotate"))
    return {
        **(_single_filters(posts) if posts == slim else {}),
        **_interfaces(posts, *figures),
        "line by line": _one_job(_LINE_BY_LINE, on, (delay(2),), round_trip),
        "orjson, output": Case(_FLOOR, f"{on}, annotate", (faster(f"{on}, annotate"),)),
    }


def _on_many_posts(posts: Posts, *figures: Figure) -> dict[str, Case]:
    cases = _interfaces(posts, MEMORY, *figures)
    return {name: case._replace(usual=name == "annotate" and posts.form == "slim") for name, case in cases.items()}


def _on_a_million(posts: Posts) -> dict[str, Case]:
    return _on_many_posts(posts, flat_memory(f"{posts._replace(size='100k')}, annotate"))


_BY_SIZE = {"one": _on_one_post, "sample": _on_sample, "100k": _on_many_posts, "million": _on_a_million}
_GRID = {f"{posts}, {name}": case for posts in GRID for name, case in _BY_SIZE[posts.size](posts).items()}

CASES = _TWEETS | _CRISIS | _SELECT | _GRID | _PAIRS | _OTHER
