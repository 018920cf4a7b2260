"""The parallel text: translations by people, none of it dev or test data of ours."""

from pathlib import Path

from recipes.corpora import read
from stfilters.records import Record

_SHARED = {"tatoeba": "train", "ntrex": "test", "flores200": "devtest", "wmt24pp": "test"}
SPLITS = {
    "de": {"wmt-news": "train", "footweets": "train", **_SHARED},
    "bg": {"europarl": "train", **_SHARED},
}


def parallel_text(corpora: Path, lang: str) -> list[Record]:
    """Each record says which `corpus` it is from. NTREX and WMT24++ name their only split "test"."""
    return [
        record | {"corpus": name}
        for name, split in SPLITS[lang].items()
        for record in read(corpora, f"parallel/{name}-en-{lang}", split)
    ]
