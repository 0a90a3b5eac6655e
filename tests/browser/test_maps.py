import numpy as np
import pytest
from playwright.sync_api import expect

from botsieve.models.users.scoring import score_users
from botsieve.views.maps.viewport import NARROWEST_SHARE
from browser.driving import settle
from browser.reviewing import press, shows
from builders import store
from users.trails import shaped

pytestmark = pytest.mark.slow

NO_WEBGL = """
    const getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
        return kind.includes("webgl") ? null : getContext.call(this, kind, ...options);
    };
"""
# A browser that is slow enough has not yet drawn the last frame when the timer asks for the next.
EARLY_TICK = """() => {
    const every = window.setInterval;
    window.setInterval = (tick, ms, ...more) => {
        if (Math.round(ms) === 600) queueMicrotask(tick);
        return every(tick, ms, ...more);
    };
}"""


@pytest.fixture
def page(console, workspace):
    """A trail of 12 requests, five minutes apart, from west to east."""
    store(workspace, "requests", shaped(np.arange(12) * 2 + 0j, "anna", gap_s=300))
    score_users(workspace)
    return console(workspace, "/trail?user=anna")


def test_the_first_press_of_play_runs_to_the_end_in_a_slow_browser(page):
    shows(page, "1 to 12 of 12")
    page.evaluate("""() => {
        window.frames_seen = new Set();
        const note = () => frames_seen.add(document.body.textContent.match(/1 to \\d+ of/)?.[0]);
        new MutationObserver(note)
            .observe(document.body, {subtree: true, childList: true, characterData: true});
    }""")
    page.evaluate(EARLY_TICK)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 2})
    press(page, "Play")
    page.wait_for_function("frames_seen.size >= 5")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    shows(page, "1 to 12 of 12")


def test_a_small_window_is_wide_enough_for_what_the_map_was_fitted_to(page):
    page.set_viewport_size({"width": 1024, "height": 768})
    settle(page)
    chart = page.get_by_test_id("stDeckGlJsonChart").first
    assert chart.bounding_box()["width"] >= 610 * NARROWEST_SHARE


def test_a_browser_without_webgl_is_told_why_there_is_no_map(page):
    message = page.get_by_text("The map needs WebGL").first
    expect(message).to_be_attached()
    expect(message).to_be_hidden()
    page.add_init_script(NO_WEBGL)
    page.reload()
    expect(message).to_be_visible()
