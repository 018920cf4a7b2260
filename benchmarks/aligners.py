"""Our aligner beside eflomal, trained on the same text: python -m benchmarks.aligners CORPORA"""

import subprocess
from pathlib import Path

import click
import orjson

from benchmarks.accuracy.projection import unaligned
from benchmarks.options import peers_option
from recipes.aligner import dictionary
from recipes.corpora import corpora_argument, parallel_text, read
from stfilters.projection import pharaoh
from stfilters.projection.alignment import Aligner, text_pair
from stfilters.scoring.alignments import score_alignments


@click.command(help=__doc__)
@corpora_argument
@peers_option
@click.option("--packages", type=Path, default="build/packages", help="Where the dictionary is kept.")
def main(corpora: Path, peers: Path, packages: Path) -> None:
    gold = read(corpora, "parallel/xlwa-en-bg", "dev")
    ours = Aligner("bg", pretokenized=True)(unaligned(gold))
    click.echo(f"ours: alignment error rate {score_alignments(gold, ours)['aer']:.1f}")

    # eflomal keeps no model, so it also trains on the sentences that it is measured on.
    text = [[words.tokens for words in text_pair(record, "bg", False)] for record in parallel_text(corpora, "bg")]
    entries = list(dictionary("bg", packages))
    pairs = [{"text_tokens": source, "translation_tokens": target} for source, target in text + entries] + ours
    command = [peers / "bin/python", Path(__file__).parent / "peers/eflomal_links.py"]
    result = subprocess.run(command, input=b"\n".join(map(orjson.dumps, pairs)), stdout=subprocess.PIPE, check=True)
    answers = [*map(orjson.loads, result.stdout.splitlines())]
    for way in ("both", "grown"):
        theirs = [{"id": answer["id"], "alignment": pharaoh.written(answer[way])} for answer in answers]
        click.echo(f"eflomal, {way}: alignment error rate {score_alignments(gold, theirs)['aer']:.1f}")
    click.echo(f"eflomal learnt from {len(text):,} sentence pairs and {len(entries):,} dictionary entries")


if __name__ == "__main__":
    main()
