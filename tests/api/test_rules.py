import pytest
from fastapi.testclient import TestClient

from api.calling import bearer
from botsieve.api.server import create_api
from botsieve.workspace.access.tokens import create_token
from review.flagging import MONTH, scored, tally, visits

PAID = {"name": "Paid", "where": "referrer contains 'ptc'", "action": "confirm"}


@pytest.fixture
def api(workspace):
    scored(workspace, visits(3, cause=None, referrer="http://ptc.example/"), visits(2, "192.0.2.2"))
    return TestClient(create_api(lambda: workspace, None))


def test_clicks_are_listed_by_filter_a_page_at_a_time(api):
    asked = {"where": PAID["where"], "from": "2025-11-03", "limit": 2}
    first = api.get("/clicks", params=asked).json()
    assert (first["total"], first["next_offset"], first["items"][0]["status"]) == (
        3,
        2,
        "unflagged",
    )
    assert len(api.get("/clicks", params=asked | {"offset": 2}).json()["items"]) == 1
    refused = api.get("/clicks", params={"where": "1 = 1; DROP TABLE clicks", "month": MONTH})
    assert refused.status_code == 400 and "The filter needs" in refused.text


@pytest.mark.slow
def test_a_rule_is_previewed_saved_changed_and_removed(api, workspace):
    viewer = bearer(create_token(workspace, "reports", "viewer"))
    api.headers.update(bearer(create_token(workspace, "head", "analyst")))
    assert api.post("/rules", json=PAID, headers=viewer).status_code == 403
    previewed = api.post("/rules", json=PAID, params={"preview": True}).json()
    assert previewed["rule"] is None and float(previewed["effect"]["lines"][-1]["due"]) == -6
    assert api.post("/rules", json=PAID).json()["outcomes"][0]["decided"] == 3
    assert api.put("/rules/1", json=PAID | {"note": "Why"}).json()["rule"]["version"] == 2
    [listed] = api.get("/rules", headers=viewer).json()["items"]
    assert (listed["hits"], listed["upheld"], listed["overturned"]) == ({MONTH: 3}, 3, 0)
    assert api.delete("/rules/1", params={"take_back": True}).json()["rule"]["removed"]
    assert tally(workspace) == {"open": 2}
    assert api.get("/rules/1/versions").json()["total"] == 3
    assert api.put("/rules/1", json=PAID).status_code == 404
