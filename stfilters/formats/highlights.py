"""Spans as people are shown them: the text cut at their edges, and what each one means in a few words."""

from collections.abc import Iterator

from stfilters.records import Record, Span


def pieces(text: str, spans: list[Span]) -> Iterator[tuple[str, Span | None]]:
    """All of the text, each stretch with its span or None. Of spans that overlap, the earlier and longer one shows."""
    done = 0
    for span in sorted(spans, key=lambda span: (span["start"], -span["end"], span["label"] == "EVENT")):
        start, end = max(span["start"], done), min(span["end"], len(text))
        if start < end:
            if done < start:
                yield text[done:start], None
            yield text[start:end], span
            done = end
    if done < len(text):
        yield text[done:], None


def meaning(span: Span) -> str:
    """A place's full name, a time's value or an event's class; empty if the span has none."""
    if type(place := span.get("place")) is dict:
        return full_name(place)
    return str(span.get("value") or span.get("class") or "")


def full_name(place: Record) -> str:
    """Such as "Sheffield, England, GB"."""
    parts = (place.get("name"), place.get("admin1"), place.get("country"))
    return ", ".join(dict.fromkeys(str(part) for part in parts if part))
