"""`stfilters kafka`: `annotate` from one topic to another."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from stfilters.cli.annotate import annotate
from stfilters.cli.filters import TOO_MANY_REJECTED, PostsCommand
from stfilters.cli.options import InputFile
from stfilters.errors import missing_extra
from stfilters.kafka.settings import ClientSettings
from stfilters.pipeline import Pipeline
from stfilters.stream.run import Run

# Of annotate's options, those that are about files, and those that have other choices here.
_NOT_BORROWED = {"files", "output", "resume", "jobs", "sheet", "format", "on_error", "version"}


class _KafkaCommand(PostsCommand):
    def invoke(self, ctx: click.Context) -> None:
        """A service that is told to stop has not failed, whatever it rejected in the weeks before."""
        try:
            super().invoke(ctx)
        except click.exceptions.Exit as end:
            if ctx.params["until_end"] or end.exit_code != TOO_MANY_REJECTED:
                raise


def _topic(ctx: click.Context, param: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
        raise click.BadParameter(f"{name!r} is not one topic's name, which has letters, digits, '.', '_' and '-'.")
    return name


def _not_empty(ctx: click.Context, param: click.Parameter, value: str) -> str:
    if not value.strip(", "):
        raise click.BadParameter("It is empty.")
    return value


@_KafkaCommand
@click.option("--brokers", required=True, metavar="HOST:PORT,...", callback=_not_empty, help="Brokers of the cluster.")
@click.option("--from", "source", required=True, metavar="TOPIC", callback=_topic, help="The topic with the posts.")
@click.option("--to", "target", required=True, metavar="TOPIC", callback=_topic, help="The topic for the results.")
@click.option(
    "--group",
    required=True,
    metavar="NAME",
    callback=_not_empty,
    help="The consumer group. Its members share the partitions, and a new one starts at the earliest message.",
)
@click.option("--config", type=InputFile(), help="librdkafka's settings, as for SASL and TLS: NAME=VALUE on each line.")
@click.option("--until-end", is_flag=True, help="Stop once the messages that the topic holds now are done.")
@click.option(
    "--timeout",
    type=click.FloatRange(1, 86400),
    default=10,
    metavar="SECONDS",
    help="Give up if no broker answers for so long, at the start or under --until-end.  [default: 10]",
)
@click.option(
    "--format",
    type=click.Choice(["json", "text"]),
    default="json",
    help="Whether a message is a JSON object or a post's bare text.  [default: json]",
)
@click.option(
    "--on-error",
    type=click.Choice(["emit", "skip"]),
    default="emit",
    help="For a bad message: write an error record, or leave it out.  [default: emit]",
)
def kafka(
    run: Run,
    brokers: str,
    source: str,
    target: str,
    group: str,
    config: Path | None,
    until_end: bool,
    timeout: float,
    **values: Any,
) -> None:
    """Annotate a Kafka topic into another.

    An offset is committed only once its result is delivered, so a crash may repeat a result, but loses none.

    Example: stfilters kafka --brokers "$BROKERS" --from tweets --to annotated --group annotators
    """
    if source == target:
        raise click.UsageError("--from and --to name the same topic, so each result would be read again without end.")
    if find_spec("confluent_kafka") is None:
        raise missing_extra("this", "kafka")
    from stfilters.kafka.relay import Route, relay

    settings = ClientSettings(brokers, group, config)
    pipeline = Pipeline(annotate.stages(**values), careful=run.options.careful)
    relay(run, pipeline, settings, Route(source, target, until_end, timeout))


kafka.params = [*kafka.own_options, *(option for option in annotate.params if option.name not in _NOT_BORROWED)]
