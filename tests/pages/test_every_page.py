"""Each page of the menu, on an empty workspace and on a simulated site that has been worked in.

A new page is drawn on both without a word here. The two tables add what only it must show.
"""

import re
import shutil

import pytest

from botsieve.billing.rates import import_rates
from botsieve.models.registry import active_card
from botsieve.review.cases import cases, open_cases
from botsieve.review.list_changes import add_entry
from botsieve.review.queue import queued_clicks
from botsieve.review.sources import decide_source
from botsieve.review.user_queue import user_queue
from botsieve.upkeep.backup import backup
from botsieve.workspace import Workspace
from botsieve.workspace.access.tokens import create_token
from page_reading import everything_on, text_of
from pages.menu import HOME, PAGES
from small_site import MONTH

JARGON = re.compile(r"\bham\b|log.odds", re.IGNORECASE)

WHEN_EMPTY = {
    **dict.fromkeys(["overview", "review", "explore", "stores", "models", "rules"], "no clicks in"),
    **dict.fromkeys(["users", "trail", "traffic", "challenges"], "no requests in"),
    **dict.fromkeys(["close", "exports"], "no logs in"),
    **dict.fromkeys(["trend", "disputes"], "no clicks in"),
    "this_month": "Look around first",
    "audit": "Nothing has been done",
    "import_logs": "a time and an address for each click",
    "lists": "Nothing is listed yet",
    "rates": "None yet",
    "settings": "How stores are billed",
    "access": "Sign-in is off",
    "upkeep": "No backup of this workspace",
}
# The names in braces are those of `facts`.
WHEN_FILLED = {
    "this_month": ["{clicks:,} clicks and ", "**Review the cases** :primary-badge[Next]"],
    "overview": ["Clicks: {clicks:,}\n", "Flagged: {flagged:,}\n", "spam: {confirmed:,}\n"],
    "review": ["{next_case}", "SHAP values of model {model}"],
    "explore": ["Confirmed: {confirmed:,}]", ",{ip},"],
    "stores": ["Clicks: {store_clicks:,}\n", "Busiest addresses"],
    "users": ["\n{user},"],
    "trail": ["{user}", "Flagged · score", "Why this score"],
    "traffic": ["Flagged requests: ", "By hour of day"],
    "challenges": ["Draw a round", "No round has been drawn yet"],
    "close": ["Gross clicks: {clicks:,}\n", "Removed: {confirmed:,}\n", "Checklist"],
    "exports": ["Billable clicks: {billable:,}\n", "Each confirmed click"],
    "disputes": ["The report profiles the billed clicks", "compared and not kept"],
    "trend": ["\nNovember 2025 Open {clicks:,} ", "Sophisticated (SIVT)"],
    "audit": [",analyst-1,import rates,", ",set-up,import clicks,"],
    "import_logs": ["clicks-2025-11.parquet", "Rejected: 0\n"],
    "models": ["{model}", "the stored scores of 2025-11 flag"],
    "rules": ["Declared crawler", "In 2025-11 it flags"],
    "lists": ["192.0.2.7", "The office"],
    "rates": [",1.25\n", "Every click of 2025-11 has a price"],
    "settings": ["How stores are billed"],
    "access": ["nightly-import"],
    "upkeep": ["analyst-1: ", "Nobody has been erased"],
}
LINKS = {"explore": ["ip"], "stores": ["store"], "trail": ["user", "week"]}


@pytest.fixture(scope="module")
def worked_in(built_small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worked-in")
    workspace = Workspace(shutil.copytree(built_small.path, folder / "workspace"), "analyst-1")
    busiest = queued_clicks(workspace, MONTH)["ip"].mode()[0]
    decide_source(workspace, MONTH, "spam", "A script", ip=busiest)
    add_entry(workspace, "allow", "address", "192.0.2.7", "The office")
    (folder / "rates.csv").write_text("store_id,rate\nnew,1.25\n")
    import_rates(workspace, folder / "rates.csv")
    create_token(workspace, "nightly-import", "analyst")
    backup(workspace, folder / "backup.zip")
    return workspace


@pytest.fixture(scope="module")
def facts(worked_in):
    snapshot, flagged = worked_in.read(), queued_clicks(worked_in, MONTH)
    confirmed = flagged[flagged["status"] == "confirmed"]
    stores = snapshot.frame("SELECT store_id FROM clicks WHERE month_of(time) = $m", m=MONTH)
    store, suspect = confirmed["store_id"].iloc[0], user_queue(snapshot, MONTH).iloc[0]
    return {
        "clicks": len(stores),
        "flagged": len(flagged),
        "confirmed": len(confirmed),
        "billable": len(stores) - len(confirmed),
        "ip": confirmed["ip"].iloc[0],
        "store": store,
        "store_clicks": (stores["store_id"] == store).sum(),
        "next_case": open_cases(cases(worked_in, MONTH))["title"].iloc[0],
        "model": active_card(worked_in, "clicks").model_id,
        "user": suspect["user_id"],
        "week": f"{suspect['week']:%Y-%m-%d}",
    }


@pytest.fixture
def drawn(open_page):
    """The text of a page that has its title, no error and no jargon, and wrote nothing."""

    def draw(workspace, name, **link):
        revision = workspace.read().revision
        page = open_page(workspace, name, **link)
        welcomes = name == HOME and not workspace.read().holds_traffic()
        assert page.title.values == ["Welcome" if welcomes else PAGES[name].title]
        assert page.error.values == []
        assert len(page.main.children) > 1, "there is nothing under the title"
        assert workspace.read().revision == revision, "drawing the page wrote to the workspace"
        assert not JARGON.search(everything_on(page))
        return text_of(page)

    return draw


@pytest.mark.parametrize("name", PAGES)
def test_a_page_of_an_empty_workspace_says_so(drawn, workspace, name):
    text = drawn(workspace, name)
    assert "Simulated data" not in text
    if name in WHEN_EMPTY:
        assert WHEN_EMPTY[name] in text


@pytest.mark.parametrize("name", PAGES)
def test_a_page_shows_what_the_workspace_holds(drawn, worked_in, facts, name):
    text = drawn(worked_in, name, **{key: facts[key] for key in LINKS.get(name, ())})
    assert "Simulated data" in text
    assert "in this workspace yet" not in text
    for expected in WHEN_FILLED.get(name, ()):
        assert expected.format_map(facts) in text
