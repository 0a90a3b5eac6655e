from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.times import parse_times
from ingest.logs import cells, csv

STOCKHOLM = ZoneInfo("Europe/Stockholm")


def parsed(texts, zone=STOCKHOLM, order="day-first"):
    times = parse_times(pa.array(texts, pa.string()), zone, lambda: order).to_pylist()
    return [time and time.astimezone(UTC) for time in times]


def table(*times, header="time"):
    return csv(f"{header},ip", *(f"{time},13.4.25.{n}" for n, time in enumerate(times)))


@pytest.mark.parametrize(
    "text",
    [
        "2025-11-03 15:04:05",
        "2025-11-03T14:04:05Z",
        "2025-11-03T09:04:05.000-05:00",
        "2025-11-03 19:34:05 +0530",
        "2025-11-03 14:04:05 UTC",
        "2025-11-03 15:04:05 CET",
        "2025-11-03 14:04:05 Europe/London",
        "2025-11-03 15:04:05.000000000 +0100 CET",
        "2025/11/03 15:04:05",
        "2025-11-03 15.04.05",
        "03/Nov/2025:15:04:05 +0100",
        "Mon, 03 Nov 2025 14:04:05 GMT",
        "Mon Nov  3 15:04:05 2025",
        "Mon Nov 03 2025 15:04:05 GMT+0100 (Central European Standard Time)",
        "November 3, 2025 at 3:04:05\u202fPM",
        "3 nov. 2025 kl. 15:04:05",
        "03.11.2025 15:04:05",
        "3/11/25 3:04:05 pm",
        "20251103150405",
        "20251103T140405Z",
        "1762178645",
        "1762178645.000",
        "1762178645000",
        "1762178645000000000",
        "1.762178645e+09",
        "45964.62783564815",
    ],
)
def test_one_instant_in_many_spellings(text):
    instant = datetime(2025, 11, 3, 14, 4, 5, tzinfo=UTC)
    assert parsed([text]) == [instant]
    assert parsed(["2025-11-03T14:04:05Z", text, "?"]) == [instant, instant, None]


@pytest.mark.parametrize(
    "text",
    [
        "2025-02-30 10:00",
        "2025-11-03 25:00",
        "1970-01-01 00:00:00",
        "9999-12-31 23:59:59",
        "0",
        "1.76218E+12",
        "2025-11-03 10:00 CST",
        "10:00:00",
    ],
)
def test_what_is_no_time_is_not_guessed_at(text):
    assert parsed([text]) == [None]


def test_midnight_and_noon_on_a_twelve_hour_clock():
    times = parsed(["2025-11-03 12:30 AM", "2025-11-03 12:30 PM"], UTC)
    assert [time.hour for time in times] == [0, 12]


@given(
    st.lists(st.datetimes(datetime(2001, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(["Europe/Stockholm", "America/St_Johns", "Australia/Lord_Howe", "UTC"]),
    st.sampled_from(["%Y-%m-%d %H:%M:%S.%f", "%d/%m/%Y %I:%M:%S.%f %p", "%d %b %Y %H:%M:%S,%f"]),
)
def test_wall_clocks_agree_with_zoneinfo(clocks, zone, form):
    expected = [clock.replace(tzinfo=ZoneInfo(zone), fold=0).astimezone(UTC) for clock in clocks]
    assert parsed([clock.strftime(form) for clock in clocks], ZoneInfo(zone)) == expected


pieces = st.sampled_from([*"0129-/.:, TZ+e", "2025", "03", "Nov", "PM", "9" * 20, "٣", "Europe/"])


@given(st.lists(st.lists(pieces, max_size=14).map("".join), max_size=20))
def test_noise_gives_a_plausible_time_or_none(texts):
    assert all(time is None or 1990 <= time.year < 2100 for time in parsed(texts))


def test_daylight_saving_loses_no_row(read):
    never, twice = "2025-03-30 02:30:00", "2025-10-26 02:30:00"
    reading = read(table(never, twice, twice, f"{twice}+02:00", f"{twice}+01:00"))
    assert cells(reading, "time") == [
        "2025-03-30 01:30:00",
        *["2025-10-26 00:30:00"] * 3,
        "2025-10-26 01:30:00",
    ]


@pytest.mark.parametrize(
    ("header", "options", "hour"),
    [
        ("time", {}, "08"),
        ("time", {"zone": "america/new_york"}, "14"),
        ("utc_time", {}, "10"),
        ("Timestamp (UTC)", {"zone": "Asia/Tokyo"}, "10"),
        ("Time (GMT+3)", {}, "07"),
        ("Time (Europe/London)", {}, "09"),
        ("Time (PST)", {}, "17"),
    ],
)
def test_the_zone_of_a_time_with_no_offset(read, header, options, hour):
    reading = read(table("2025-07-01 10:00:00", header=header), **options)
    assert cells(reading, "time") == [f"2025-07-01 {hour}:00:00"]


def test_an_unknown_zone_is_named(read):
    with pytest.raises(BotsieveError, match="Mars is not a time zone"):
        read(table("2025-07-01 10:00"), zone="Mars")


@pytest.mark.parametrize(
    "dates",
    [["03/04/2025"], ["25-03-04"], ["03/04/2025", "13/04/2025", "04/14/2025"]],
    ids=["no day above 12", "year first or last", "both orders"],
)
def test_dates_that_do_not_settle_the_order_ask_for_it(read, dates):
    with pytest.raises(
        BotsieveError, match=f"{dates[0]} 10:00 on line 2 .* --day-order|line 2.*day order"
    ):
        read(table(*(f"{date} 10:00" for date in dates)))


@pytest.mark.parametrize(
    ("dates", "options", "first"),
    [
        (["03/04/2025", "13/04/2025"], {}, "2025-04-03"),
        (["03/04/2025", "04/13/2025"], {}, "2025-03-04"),
        (["03/04/2025"], {"day_order": "month-first"}, "2025-03-04"),
        (["25-03-04"], {"day_order": "year-first"}, "2025-03-04"),
    ],
)
def test_the_day_order_comes_from_the_file_or_the_user(read, dates, options, first):
    reading = read(table(*(f"{date} 10:00" for date in dates)), **options)
    assert cells(reading, "time")[0][:10] == first


def test_a_date_and_a_clock_in_columns_of_their_own(read):
    reading = read(csv("Date,Time,IP", "2025-11-03,10:00:07,192.0.2.7"))
    assert cells(reading, "time") == ["2025-11-03 09:00:07"]


def test_lost_seconds_are_pointed_out(read):
    minutes = [f"2025-11-03 10:{minute}" for minute in range(10, 30)]
    assert "No time in log.csv has seconds" in str(read(table(*minutes)).report)
    assert "seconds" not in str(read(table(*minutes, "2025-11-03 11:00:01")).report)
