"""What `stfilters kafka` costs beside `annotate`, on librdkafka's mock cluster: python -m benchmarks.kafka CORPORA."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import orjson
from confluent_kafka import Producer

from benchmarks.speed import inputs
from recipes.corpora import corpora_argument

ROUNDS = 3


def microseconds_per_post(stats: Path, posts: int, *arguments: str) -> float:
    command = [sys.executable, "-m", "stfilters", *arguments, "--stats", str(stats)]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    counted = orjson.loads(stats.read_bytes())
    if counted["written"] != posts:  # The mock keeps only the last 5 MB of a partition.
        raise click.ClickException(f"{arguments[0]} wrote {counted['written']} of {posts} posts")
    return 1e6 * counted["cpu_seconds"] / posts


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    # The cluster runs in this process, so its time is not counted.
    producer = Producer({"test.mock.num.brokers": 1, "compression.type": "lz4", "log_level": 0})
    [broker] = producer.list_topics(timeout=30).brokers.values()
    with TemporaryDirectory() as folder:
        dump, stats = Path(folder, "dump.jsonl"), Path(folder, "stats.json")
        inputs.write("tweets", corpora, None, dump)
        posts = dump.read_bytes().splitlines()
        for number, post in enumerate(posts):
            producer.produce("tweets", post, partition=number % 4)
            producer.poll(0)
        producer.flush()
        relay = f"kafka --brokers {broker.host}:{broker.port} --from tweets --to annotated --until-end".split()
        print("CPU µs a post: annotate", "kafka", "ratio", sep="\t")
        for group in range(ROUNDS):
            alone = microseconds_per_post(stats, len(posts), "annotate", "--jobs", "1", str(dump))
            relayed = microseconds_per_post(stats, len(posts), *relay, "--group", str(group))
            print(f"{alone:.0f}\t{relayed:.0f}\t{relayed / alone:.2f}", flush=True)


if __name__ == "__main__":
    main()
