"""What is timed. A new measurement is a new row."""

from typing import NamedTuple

MEMORY_LIMIT_MB = 400


class Peer(NamedTuple):
    script: str  # in benchmarks/peers
    sample: int  # how many posts it is given, to keep a slow peer's run short


class Case(NamedTuple):
    command: str  # a shell pipeline from standard input to standard output
    posts: str = "stream"  # a name in inputs.INPUTS
    after: str = ""  # a pipeline that the posts go through first, untimed
    peer: str | None = None
    target: float | None = None  # times the peer's speed


PEERS = {
    "spaCy NER": Peer("spacy_ner.py", sample=5_000),
    "NLTK tokens": Peer("nltk_tokens.py", sample=50_000),
}

CASES = {
    "tokenize": Case("tokenize", peer="NLTK tokens", target=2),
    "brown-featurize, in the pipe": Case("brown-featurize", after="tokenize"),
    "tag-time, in the pipe": Case("tag-time", after="brown-featurize", peer="spaCy NER"),
    "tag-space, in the pipe": Case("tag-space", after="tag-time", peer="spaCy NER"),
    "ground, in the pipe": Case("ground", after="tag-time | tag-space"),
    "extract-event, in the pipe": Case("extract-event", after="stfilters annotate"),
    "tag-time, alone": Case("tag-time", peer="spaCy NER", target=30),
    "tag-space, alone": Case("tag-space", peer="spaCy NER", target=30),
    "the pipe of five": Case("tokenize | brown-featurize | tag-time | tag-space | ground", peer="spaCy NER"),
    "annotate": Case("stfilters annotate", peer="spaCy NER", target=10),
    "annotate, one post": Case("stfilters annotate", posts="one post", peer="spaCy NER"),
    "annotate, ten times the posts": Case("stfilters annotate", posts="ten streams"),
}
