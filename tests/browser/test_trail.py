import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from botsieve.review.queue import queued_clicks
from botsieve.review.user_clicks import undecided_clicks
from botsieve.review.user_queue import user_queue
from browser.driving import download, go_to
from browser.reviewing import downloaded_rows, give_reason, press, says, shows

pytestmark = pytest.mark.slow

MONTH = "2025-11"

# The share of a picture's pixels that are strongly coloured. Land, water and names are pale.
COLOURED_SHARE = """async (bytes) => {
    const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    pen.drawImage(picture, 0, 0);
    const { data } = pen.getImageData(0, 0, picture.width, picture.height);
    let coloured = 0;
    for (let at = 0; at < data.length; at += 4) {
        const rgb = data.subarray(at, at + 3);
        coloured += Math.max(...rgb) - Math.min(...rgb) > 60;
    }
    return coloured / (data.length / 4);
}"""


def map_is_drawn(page):
    chart = page.get_by_test_id("stDeckGlJsonChart").first
    shares = (page.evaluate(COLOURED_SHARE, list(chart.screenshot())) for _ in range(40))
    return any(share > 0.002 for share in shares)


def a_crawlers_case(sample):
    """A case of flagged clicks that all fall in one flagged week of one user."""
    clicks = queued_clicks(sample, MONTH)
    for user in user_queue(sample.read(), MONTH).itertuples():
        own = set(undecided_clicks(sample, user.user_id, [user.week])["click_id"])
        is_theirs = clicks["click_id"].isin(own).groupby(clicks["case_id"]).all()
        if is_theirs.any():
            return is_theirs.idxmax(), user, own
    raise AssertionError("no crawler of the sample has a case of its own")


def test_from_a_flagged_click_to_the_list_of_confirmed_crawlers(console, sample):
    case_id, user, their_clicks = a_crawlers_case(sample)
    page = console(sample, "/review?" + urlencode({"month": MONTH, "case": case_id}))

    page.get_by_role("link", name="Open the trail").click()
    shows(page, "Why this score")
    expect(page.get_by_role("heading", level=3).first).to_have_text(user.user_id)
    for part in (user.top_reason, "Daily rhythm", "An ordinary user", "Their clicks in"):
        expect(page.get_by_test_id("stMain")).to_contain_text(part)
    assert map_is_drawn(page)
    features = json.loads(download(page, "GeoJSON").read_bytes())["features"]
    assert sum(feature["properties"]["kind"] == "request" for feature in features) == user.requests

    give_reason(page, "Covers the whole city")
    press(page, "Confirm spam")
    shows(page, "can still be billed")
    press(page, "too")
    says(page, f"Confirmed {len(their_clicks):,} click")

    go_to(page, "Suspect users")
    shows(page, "Confirmed · 1")
    go_to(page, "Exports")
    [crawler] = downloaded_rows(page, "Confirmed crawlers")
    assert (crawler["user_id"], crawler["period_start"]) == (user.user_id, str(user.week))
    assert crawler["reason"] == "Covers the whole city"
    assert {row["click_id"] for row in downloaded_rows(page, "Confirmed spam")} <= their_clicks


def test_the_traffic_map_is_drawn(console, sample):
    assert map_is_drawn(console(sample, "/traffic"))
