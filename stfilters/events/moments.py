"""Dates, times of day and durations, from the values of TIMEX spans."""

import re
from datetime import datetime, timedelta
from typing import Any

from stfilters.records import Span
from stfilters.scoring.similarity import SlotType, canonical

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_EXACT = timedelta(minutes=1)


def read(span: Span) -> tuple[str, Any]:
    """The span's kind, and its value as a knowledge base would hold it. That is None if it is too vague for a slot."""
    value = span.get("value") or ""
    if span.get("type") == "DURATION":
        seconds = canonical(SlotType("duration"), value)
        return "duration", None if isinstance(seconds, str) else seconds
    if interval := span.get("interval"):
        start, end = (datetime.fromisoformat(bound[:19]) for bound in interval)
        if end - start <= _EXACT:
            return "time", start.time().isoformat()
    return "date", day[0] if (day := _DAY.match(value)) else None
