"""The `select` command."""

from typing import Any

import click

from stfilters.cli.filters import EXPORTS, resumable_command
from stfilters.cli.options import gazetteer_option, language_code
from stfilters.selection.question import Criteria, Question
from stfilters.stream.run import Run
from stfilters.stream.sifting import Sifter


def _languages(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> list[str | None]:
    return [language_code(ctx, param, tag) for tags in lists for tag in tags.split(",")]


@resumable_command
@click.option("--in", "in_", multiple=True, metavar="PLACE", help="Located in this country, region or town.")
@click.option("--near", multiple=True, metavar="PLACE", help="Located near this place, or LAT,LON.")
@click.option("--within", metavar="KM", help="How near.")
@click.option("--bbox", multiple=True, metavar="W,S,E,N", help="Located in this box, in degrees.")
@click.option("--mentions", is_flag=True, help="Those three look at every place that a post names.")
@click.option("--since", metavar="TIME", help="Written then or later: 2015-05-13, 'last week' or '3 days'.")
@click.option("--until", metavar="TIME", help="Written then or earlier. A date includes its whole day.")
@click.option("--about", is_flag=True, help="Those two look at the times that a post speaks of.")
@click.option("--kind", multiple=True, metavar="NAME", help="About this kind of incident, or one of several: A,B.")
@click.option("--language", multiple=True, metavar="CODE", callback=_languages, help="In this language, or A,B.")
@click.option("--match", multiple=True, metavar="REGEX", help="With this in its text, in upper or lower case.")
@click.option("--min-posts", type=click.IntRange(0), metavar="N", help="Templates with at least so many posts.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="Templates at least so likely.")
@click.option("--unique", is_flag=True, help="Only the first of each post, its retweets and its copies.")
@click.option("--invert", is_flag=True, help="Pass on all that would be left out, and nothing else.")
@gazetteer_option
def select(run: Run, **values: Any) -> None:
    """Pass on the posts or templates that fit, unchanged and in order.

    Repeat --in, --near, --bbox or --match for any of several.

    Example: stfilters select --near Passau --within 50 --since 'last week' dump.jsonl
    """
    criteria, options = Criteria(**values), run.options
    if misuse := criteria.misuse():
        raise click.UsageError(misuse)
    if options.lang and not any(values.values()):
        raise click.UsageError(
            f"--lang says what all posts are in. To pick those in it, use --language {options.lang}."
        )
    run.output_format("jsonl", exports=EXPORTS)
    question = Question(criteria, options.timezone, options.date_order, run.warn, options.careful)
    sifter = Sifter(options, question, as_records=bool(run.export or options.slim))
    if resume := run.resume(question=criteria.spelled()):
        question.restore(resume.memory)
    run.sift(sifter, sifter.lines, question.unsaved)
    if run.export:  # Which columns the table has if nothing fits.
        asks_for_templates = criteria.min_posts is not None or criteria.min_confidence is not None
        run.export.layout.of_incidents = sifter.has_met_templates or asks_for_templates
    if count := question.errors_left_out:
        run.warn(f"left out {count:,} error record{'s' * (count > 1)}; --invert shows {'them' if count > 1 else 'it'}")
