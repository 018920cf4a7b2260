import pytest

from stfilters.errors import BadRecord
from stfilters.timestamps import read_date, read_timestamp, scan_timestamp


@pytest.mark.parametrize(
    "written",
    [
        "2015-05-13T14:30:00.123456Z",
        "2015-05-13 16:30:00+02:00",
        "2015-05-13 14:30:00+00",
        "2015-05-13 16:30:00 CEST",
        "2015-05-13 17:30 Europe/Sofia",
        "2015/5/13 14:30",
        "20150513T143000Z",
        "Wed May 13 14:30:00 +0000 2015",
        "Wed, 13 May 2015 10:30:00 -0400",
        "May 13th, 2015 at 2:30 p.m.",
        "2:30 PM - 13 May 2015",
        "13-May-15 14:30",
        "13/05/2015 14:30",
        "5/13/15 7:30 AM PDT",
        "13.05.2015, 14.30 Uhr",
        "2015-05-13 07:30 pdt",
        "13. Mai 2015 16:30 MESZ",
        "13 май 2015 г., 14:30 ч.",
        1431527400,
        1431527400000.0,
        "1431527400000000",
    ],
)
def test_usual_spellings(written):
    assert read_timestamp(written)[0] == "2015-05-13T14:30:00Z"


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("2015-05-13T14:30:00.000Z", ("2015-05-13T14:30:00Z", None, False, None)),
        ("2015-05-13 09:30:00-0500", ("2015-05-13T14:30:00Z", "-05:00", False, None)),
        ("2015-05-13 16:30:00", ("2015-05-13T14:30:00Z", "+02:00", True, None)),
        ("13/05/2015 16:30", ("2015-05-13T14:30:00Z", "+02:00", True, "dmy")),
        ("1431527400", ("2015-05-13T14:30:00Z", None, False, None)),
    ],
)
def test_one_scan_tells_the_offset_a_missing_zone_and_the_order(written, found):
    assert scan_timestamp(written, "Europe/Berlin", None) == found


def test_a_date_that_could_be_day_first_or_month_first_is_not_guessed():
    with pytest.raises(BadRecord, match="'01/02/2024' could be day first or month first; say --date-order"):
        read_timestamp("01/02/2024 09:00")
    assert (read_date("01/02/2024", "dmy"), read_date("01/02/2024", "mdy")) == ("2024-02-01", "2024-01-02")
    assert (read_date("01.02.2024"), read_date("02/02/2024")) == ("2024-02-01", "2024-02-02")


def test_the_order_given_is_not_overruled():
    with pytest.raises(BadRecord):
        read_date("05/13/2015", "dmy")


@pytest.mark.parametrize(
    "written",
    [
        "May 2015",
        "13 May",
        "14:30",
        "42137.6",
        "2015-02-30",
        "2015-02-30T14:30:00.000Z",
        "2015-05-13 24:30:00",
        "2015-05-13T14:30:00+15:00",
        "0001-01-01T00:00:00+02:00",
        "2015-05-13 14:30 Pacific Daylight Time",
        "2015-05-13 14:30 IST",
        "yesterday",
        True,
    ],
)
def test_what_names_no_moment_is_refused(written):
    with pytest.raises(BadRecord, match="cannot read the time"):
        read_timestamp(written)


@pytest.mark.parametrize("name", ["CST", "IST", "China Standard Time"])
def test_the_records_zone_settles_a_vague_name(name):
    assert read_timestamp(f"2015-05-13 22:30:00 {name}", "+08:00")[0] == "2015-05-13T14:30:00Z"
