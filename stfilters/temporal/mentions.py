"""The time expressions of one text, read and completed from their neighbours, but not yet tied to a date."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal import ranges, time_of_day
from stfilters.temporal.expression import Expression
from stfilters.temporal.phrases import read_phrase
from stfilters.temporal.pieces import lowered
from stfilters.temporal.tense import SENTENCE_ENDS, Tense, follows_tally, tense_around
from stfilters.temporal.vocabulary import vocabulary

_LONGEST_PHRASE = 120  # code points
_NEAR = 12  # tokens between a time of day and the date that it lies on


@dataclass(slots=True)
class Mention:
    """An expression in its text: code points `start` to before `end`, and tokens `first` to before `stop`."""

    start: int
    end: int
    first: int
    stop: int
    expression: Expression
    tense: Tense = Tense.NONE
    continues: bool = False  # it is the far end of a range that the mention before it opens


def find_mentions(record: Record, spans: list[Span], month_first: bool) -> list[Mention]:
    """Read the tagger's spans. A span that holds both ends of a range gives two mentions, an unreadable one none."""
    text, tokens, offsets, lang = record["text"], record["tokens"], record["offsets"], record["lang"]
    words = vocabulary(lang)
    mentions = []
    for span in spans:
        start, end = span["start"], span["end"]
        first = bisect_left(offsets, start)
        if span.get("expression"):
            mentions.append(Mention(start, end, first, bisect_left(offsets, end), span["expression"]))
            continue
        lead = tokens[first - 1].lower() if first else ""
        readings = read_phrase(
            lowered(text[start : min(end, start + _LONGEST_PHRASE)]),
            lead if lead in words.leads else "",
            lang,
            month_first,
        )
        for reading in readings:
            a = start if reading is readings[0] else start + reading.start
            b = end if reading is readings[-1] else start + reading.end
            mentions.append(Mention(a, b, bisect_left(offsets, a), bisect_left(offsets, b), reading.expression))
    for mention in mentions:
        _read_context(mention, tokens, lang)
    if len(mentions) > 1:
        _join_ranges(mentions, text, lang)
        if _take_in_years(mentions, text):
            _join_ranges(mentions, text, lang)
        _place_times(mentions, tokens)
    return mentions


def _read_context(mention: Mention, tokens: list[str], lang: str) -> None:
    if mention.expression.dial == "written" and packs.setting(lang, "clock") != "12":
        mention.expression = mention.expression._replace(dial=None)
    expression = mention.expression
    is_fixed = expression.unit or expression.year or expression.ref or (expression.length and not expression.tentative)
    if is_fixed and not expression.names_time:
        return
    mention.tense = tense_around(tokens, mention.first, mention.stop, lang)
    if not expression.tentative or mention.tense == Tense.FUTURE:
        return
    if mention.tense < Tense.NONE or follows_tally(tokens, mention.first, lang):
        mention.expression = expression._replace(direction=None, tentative=None)


def _join_ranges(mentions: list[Mention], text: str, lang: str) -> None:
    connectors = vocabulary(lang).connectors
    pairs = [
        (left, right, connector)
        for left, right in pairwise(mentions)
        if (connector := connectors.get(text[left.end : right.start].strip().lower()))
    ]
    # Backwards, so that the month of "3, 4 and 5 May" reaches the first item; then forwards for "May 3, 4 and 5".
    for left, right, connector in (*reversed(pairs), *pairs):
        left.expression, right.expression = ranges.share(left.expression, right.expression)
        right.continues = connector in ("to", "until")


def _take_in_years(mentions: list[Mention], text: str) -> bool:
    """Join the year of "March 3-5, 2012" to the 5, now that this is known to be a day. Says whether there was one."""
    kept = mentions[:1]
    for mention in mentions[1:]:
        date, year = kept[-1], mention.expression.year
        follows = text[date.end : mention.start].strip() in ("", ",")
        if (
            follows
            and date.expression.day
            and date.expression.year in (None, year)
            and mention.expression == Expression(year)
        ):
            date.end, date.stop, date.expression = mention.end, mention.stop, date.expression._replace(year=year)
        else:
            kept.append(mention)
    changed = len(kept) < len(mentions)
    mentions[:] = kept
    return changed


def _place_times(mentions: list[Mention], tokens: list[str]) -> None:
    """Put each bare time of day on the nearest day that its sentence names."""
    for at, mention in enumerate(mentions):
        if not mention.expression.lacks_day:
            continue
        if dates := [other for other in mentions[max(0, at - 3) : at + 4] if _may_lie_on(mention, other, tokens)]:
            date = min(dates, key=partial(_distance, mention))
            mention.expression = time_of_day.on_day_of(mention.expression, date.expression)
            mention.tense = date.tense or mention.tense


def _may_lie_on(time: Mention, date: Mention, tokens: list[str]) -> bool:
    both_parts = time.expression.hour is None and date.expression.part
    if date is time or both_parts or not date.expression.gives_day or _distance(time, date) > _NEAR:
        return False
    return SENTENCE_ENDS.isdisjoint(tokens[min(time.stop, date.stop) : max(time.first, date.first)])


def _distance(one: Mention, other: Mention) -> int:
    """How many tokens part two mentions."""
    return max(one.first, other.first) - min(one.stop, other.stop)
