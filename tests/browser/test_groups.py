import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.driving import go_to, settle
from browser.reviewing import downloaded_rows, give_reason, press, says, shows
from browser.test_trail import map_is_drawn
from users.disguised import GROUP, MONTH

pytestmark = pytest.mark.slow


def test_from_a_group_in_the_queue_to_its_ids_in_the_export(console, disguised):
    page = console(disguised, f"/users?month={MONTH}")
    shows(page, "To review · 2")
    page.get_by_role("link", name="Open the group").click()
    shows(page, "The ids take turns")
    expect(page.get_by_role("heading", level=3).first).to_have_text("Group of 20 ids")
    assert map_is_drawn(page)

    page.get_by_role("combobox", name="Leave out").fill("bot-07")
    page.get_by_role("option", name="bot-07").click()
    page.keyboard.press("Escape")
    shows(page, "for 19 of 20 ids")
    give_reason(page, "One grid over many ids")
    press(page, "Confirm spam")
    says(page, "Confirmed 19 ids")

    page.get_by_role("link", name="Next suspect").click()
    shows(page, "The account may be shared or taken over")
    go_to(page, "Exports")
    rows = downloaded_rows(page, "Confirmed crawlers")
    assert [row["user_id"] for row in rows] == [f"bot-{n:02}" for n in range(20) if n != 7]
    assert {(row["group_id"], row["decision_id"]) for row in rows} == {(GROUP, "1")}


@pytest.fixture
def tile_server():
    """Answers every path with a green tile. Gives its address, and the paths asked for."""
    asked, tile = [], io.BytesIO()
    Image.new("RGB", (256, 256), (0, 200, 0)).save(tile, "png")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "image/png")
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(tile.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def green_share(page):
    picture = page.get_by_test_id("stDeckGlJsonChart").first.screenshot()
    pixels = Image.open(io.BytesIO(picture)).convert("RGB").resize((20, 20)).tobytes()
    return sum(g > r + 50 for r, g in zip(pixels[::3], pixels[1::3], strict=True)) / 400


def test_streets_come_from_the_teams_own_server_and_from_nowhere_else(
    console, disguised, tile_server
):
    address, asked = tile_server
    page = console(disguised, "/trail?user=anna")
    assert green_share(page) < 0.2
    press(page, "Street tiles: off")
    page.get_by_role("textbox", name="Your own tile server").fill(address + "/{z}/{x}/{y}.png")
    press(page, "Save the address")
    shows(page, "Street tiles: your own")
    page.keyboard.press("Escape")
    settle(page)
    assert any(green_share(page) > 0.6 for _ in range(40))
    zoom, x, y = map(int, re.findall(r"\d+", asked[0]))
    assert (x / 2**zoom, y / 2**zoom) == pytest.approx((210 / 360, 0.5), abs=0.01)  # 30° E, 0° N
