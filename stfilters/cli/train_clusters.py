from collections.abc import Iterable
from importlib.util import find_spec

import click

from stfilters.cli.filters import whole_input_command
from stfilters.clusters.bigrams import count_bigrams, sentences
from stfilters.errors import missing_extra
from stfilters.stream.run import Run


@whole_input_command
@click.option("--classes", type=click.IntRange(2, 10_000), default=1000, show_default=True, help="How many clusters.")
@click.option("--min-count", type=click.IntRange(1), default=1, show_default=True, help="Leave out rarer words.")
@click.option("--blend", is_flag=True, help="Take each file as one genre, and give all genres equal weight.")
@click.option("--keep-case", is_flag=True, help="Do not lower-case words or take the # off hashtags.")
@click.option("--pretokenized", is_flag=True, help="Split the text at white space, and take the tokens as they are.")
def train_clusters(
    run: Run, classes: int, min_count: int, blend: bool, keep_case: bool, pretokenized: bool
) -> Iterable[str]:
    """Train Brown clusters on posts or plain text, and write a paths file.

    Example: stfilters train-clusters --classes 1000 --min-count 3 --blend tweets.jsonl.gz news.txt > my.paths
    """
    files = run.options.files
    if blend and len(files) < 2:
        raise click.UsageError("--blend needs two files or more, one for each genre.")
    run.output_format("paths")
    if find_spec("numba") is None:
        raise missing_extra("this", "clusters")
    # Importing numba takes most of a second, which `stfilters --help` should not pay.
    from stfilters.clusters.training import train

    genres = [run.posts(files=(name,), plain_text=True) for name in files] if blend else [run.posts(plain_text=True)]
    bigrams = count_bigrams((sentences(posts, pretokenized, keep_case) for posts in genres), min_count)
    return map(str, train(bigrams, classes, run.progress))
