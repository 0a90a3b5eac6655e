import pandas as pd

from botsieve.views.case import click_timeline, store_bars
from builders import clicks


def test_the_calendar_counts_local_hours():
    later = clicks("08:00 a s", day="2025-11-09", status="unflagged")
    rows = pd.concat([clicks("23:10 a s", "23:50 a s", status="open"), later], ignore_index=True)
    figure = click_timeline(rows, "2025-11", "Europe/Stockholm")
    dots = {dot.name: (pd.Timestamp(dot.x[0]).day, dot.y[0], dot.text[0]) for dot in figure.data}
    assert dots == {"Flagged or decided": (4, 0, "2 clicks"), "Not flagged": (9, 9, "1 click")}


def test_a_burst_is_shown_close_up():
    rows = clicks("10:00:10 a s", "10:00:50 a s", "10:40:10 a s", status="open")
    [bars] = click_timeline(rows, "2025-11", "Europe/Stockholm").data
    assert [f"{pd.Timestamp(time):%H:%M}" for time in bars.x] == ["11:00", "11:40"]
    assert list(bars.y) == [2, 1]


def test_store_names_stay_text_and_small_stores_are_added_up():
    stores = pd.DataFrame({"store": ["<b>x</b>", "b", "c"], "clicks": [5, 2, 1]})
    figure = store_bars(stores, limit=1)
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;x&lt;/b&gt;", "2 other stores")
    assert list(figure.data[0].x) == [5, 3]
