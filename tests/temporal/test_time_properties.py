"""What holds of every date and range, on invented posts that are written from random instants."""

import re
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stfilters

WEEKDAYS = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "de": "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    "bg": "понеделник вторник сряда четвъртък петък събота неделя",
}
MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "bg": "януари февруари март април май юни юли август септември октомври ноември декември",
}
# In the forms below, W is the weekday, B the month's name, th the day as an English ordinal, and I the 12-hour clock.
FULL_DATES = {
    "en": ["{d} {B} {Y}", "{B} {d}, {Y}", "{W}, {B} {th}, {Y}", "{Y}-{m:02}-{d:02}", "{m:02}/{d:02}/{Y}"],
    "de": ["{d}. {B} {Y}", "{d:02}.{m:02}.{Y}", "{d}.{m}.{Y}", "{W}, {d}. {B} {Y}"],
    "bg": ["{d} {B} {Y} г.", "{d:02}.{m:02}.{Y}", "{d}.{m:02}.{Y} г.", "{Y}-{m:02}-{d:02}"],
}
NEAR_DATES = {
    "en": ["{d} {B}", "{B} {th}", "{W} {d} {B}", "{W} ({d} {B})", "{m:02}/{d:02}", "{W} the {th}"],
    "de": ["{d}. {B}", "{d}.{m}.", "{d:02}.{m:02}", "{W}, {d}. {B}", "{W} ({d:02}.{m:02}.)"],
    "bg": ["{d} {B}", "{d:02}.{m:02}", "{d} {B} ({W})", "{W}, {d} {B}"],
}
CLOCKS = {
    "en": ["{H:02}:{M:02}", "{I}:{M:02}{p}", "{I}.{M:02} {p}"],
    "de": ["{H}:{M:02} Uhr", "{H}.{M:02} Uhr", "{H:02}:{M:02}"],
    "bg": ["{H}:{M:02} ч.", "{H}.{M:02} ч.", "{H:02}:{M:02} часа", "{H:02}:{M:02}"],
}
MOMENTS = {
    "en": ["{date} at {clock}", "{clock} on {date}", "{date}, {clock}"],
    "de": ["{date} um {clock}", "{clock} am {date}", "{date}, {clock}"],
    "bg": ["{date} в {clock}", "{clock} на {date}", "{date}, {clock}"],
}
ON = {"en": "The road will shut on {} for repairs", "de": "Die Straße wird am {} gesperrt", "bg": "Ще спрат тока на {}"}
FROM = {"en": "It will start from {} for all", "de": "Es wird ab {} gesperrt", "bg": "Ще спрат тока от {}"}
RANGES = {
    "en": ["It will be shut from {} to {}", "It will be shut between {} and {}", "It will be shut from {} until {}"],
    "de": ["Es wird von {} bis {} gesperrt", "Es wird zwischen {} und {} gesperrt"],
    "bg": ["Ще бъде затворено от {} до {}", "Ще бъде затворено между {} и {}"],
}
ANY_TENSE = {
    "en": ["It was shut from {} to {}", "Shut {} - {}"],
    "de": ["Es war von {} bis {} zu", "Zu {} - {}"],
    "bg": ["Беше затворено от {} до {}", "Затворено {} - {}"],
}
RELATIVE = {"en": ["today", "tomorrow"], "de": ["heute", "morgen"], "bg": ["днес", "утре"]}

instants = st.datetimes(datetime(1995, 1, 1), datetime(2035, 1, 1)).map(lambda t: t.replace(second=0, microsecond=0))
languages = pytest.mark.parametrize("lang", list(MONTHS))
seeded = settings(derandomize=True, max_examples=150, deadline=None)


def written(form, instant, lang):
    day, hour = instant.day, instant.hour
    return form.format(
        **{"Y": instant.year, "m": instant.month, "d": day, "H": hour, "M": instant.minute, "I": hour % 12 or 12},
        p="pm" if hour >= 12 else "am",
        th=f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}",
        W=WEEKDAYS[lang].split()[instant.weekday()],
        B=MONTHS[lang].split()[instant.month - 1],
    )


def moment_form(data, lang, dates):
    day, clock = data.draw(st.sampled_from(dates)), data.draw(st.sampled_from(CLOCKS[lang]))
    frames = MOMENTS[lang][:1] if day in RELATIVE[lang] else MOMENTS[lang]  # Nobody writes "on tomorrow".
    return data.draw(st.sampled_from(frames)).format(date=day, clock=clock)


def later(data, instant, least, most):
    return instant + timedelta(minutes=data.draw(st.integers(int(least * 1440), most * 1440)))


def read(text, lang, now):
    post = {"text": text, "lang": lang, "created_at": f"{now.isoformat()}Z", "timezone": "UTC"}
    [record] = stfilters.annotate([post], steps=["tag-time"])
    return [span for span in record["spans"] if span["label"] == "TIMEX"]


def values(spans, kind):
    return [span["value"] for span in spans if span["type"] == kind]


@languages
@seeded
@given(now=instants, meant=instants, data=st.data())
def test_a_full_date_reads_back_whenever_it_is_written(lang, now, meant, data):
    text = ON[lang].format(written(data.draw(st.sampled_from(FULL_DATES[lang])), meant, lang))
    assert [span["value"] for span in read(text, lang, now)] == [meant.date().isoformat()], text


@languages
@seeded
@given(now=instants, data=st.data())
def test_an_announced_moment_reads_back(lang, now, data):
    meant = later(data, now, 1, 25)
    text = FROM[lang].format(written(moment_form(data, lang, FULL_DATES[lang] + NEAR_DATES[lang]), meant, lang))
    spans = read(text, lang, now)
    assert values(spans, "TIME") == [meant.isoformat()[:16]], text
    assert set(values(spans, "DATE")) <= {meant.date().isoformat()}, text


@languages
@seeded
@given(now=instants, data=st.data())
def test_an_announced_range_reads_back(lang, now, data):
    by_weekday = data.draw(st.booleans())
    start = later(data, now, 1, 5 if by_weekday else 25)
    end = later(data, start, 1, 5 if by_weekday else 25)
    form = moment_form(data, lang, ["{W}"] if by_weekday else FULL_DATES[lang] + NEAR_DATES[lang])
    text = data.draw(st.sampled_from(RANGES[lang])).format(written(form, start, lang), written(form, end, lang))
    spans = read(text, lang, now)
    assert values(spans, "TIME") == [start.isoformat()[:16], end.isoformat()[:16]], text
    assert set(values(spans, "DATE")) <= {start.date().isoformat(), end.date().isoformat()}, text


@languages
@seeded
@given(now=instants, one=instants, other=instants, data=st.data())
def test_a_range_never_ends_before_it_starts(lang, now, one, other, data):
    """The ends are any two instants, written without what would fix both."""
    loose = ["{W}", *NEAR_DATES[lang][:2]]
    fixed_end = data.draw(st.integers(0, 1))
    dates = [loose + RELATIVE[lang] * (end == fixed_end) for end in (0, 1)]
    has_clock = data.draw(st.booleans())
    forms = [moment_form(data, lang, own) if has_clock else data.draw(st.sampled_from(own)) for own in dates]
    frame = data.draw(st.sampled_from(RANGES[lang] + ANY_TENSE[lang]))
    text = frame.format(written(forms[0], one, lang), written(forms[1], other, lang))
    ends = [span for span in read(text, lang, now) if span["type"] == ("TIME" if has_clock else "DATE")]
    assert len(ends) == 2, text
    assert ends[0]["interval"][0] < ends[1]["interval"][1], text


@languages
@seeded
@given(now=instants, data=st.data())
def test_a_weekday_agrees_with_its_date(lang, now, data):
    meant = later(data, now, -300, 300)
    form = data.draw(st.sampled_from(["{W}"] + [form for form in NEAR_DATES[lang] if "{W}" in form]))
    text = data.draw(st.sampled_from([ON[lang], "{}"])).format(written(form, meant, lang))
    days = {span["value"] for span in read(text, lang, now)}
    assert len(days) == 1, text
    [day] = days
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", day) and date.fromisoformat(day).weekday() == meant.weekday(), text
