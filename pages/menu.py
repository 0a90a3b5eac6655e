"""The menu. An entry gathers a few pages, between which a row of tabs leads."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from botsieve.workspace import Workspace

_CLICKS, _REQUESTS = ("clicks",), ("requests",)
_TRAFFIC = _CLICKS + _REQUESTS
_TOTALS = (*_CLICKS, "log_totals")  # an extract's overview covers its requests too


@dataclass(frozen=True)
class Page:
    place: str
    """Its script under `pages/`, less the ending."""
    title: str
    needs: tuple[str, ...] = ()
    """The tables of which one must have rows for the menu to offer it."""
    purpose: str | None = None
    """The action that it is there for. Where that may not be taken, its link is refused too."""

    @property
    def name(self) -> str:
        """Its path in a link, wherever its script is."""
        return PurePosixPath(self.place).name

    def is_offered(self, workspace: Workspace) -> bool:
        snapshot = workspace.read()
        has_data = not self.needs or any(map(snapshot.count, self.needs))
        return has_data and (not self.purpose or workspace.may(self.purpose))


class Entry:
    def __init__(self, title: str, icon: str, *pages: Page) -> None:
        self.title, self.icon, self.pages = title, f":material/{icon}:", pages

    def offered(self, workspace: Workspace) -> list[Page]:
        return [page for page in self.pages if page.is_offered(workspace)]


_WHOLE = "see all traffic"

MENU = [
    Entry("This month", "checklist", Page("this_month", "This month")),
    Entry("Import", "upload_file", Page("setup/import_logs", "Import", purpose="import clicks")),
    Entry("Review", "rule", Page("clicks/review", "Review", _CLICKS)),
    Entry("Explore", "search", Page("clicks/explore", "Explore", _CLICKS)),
    Entry("Stores", "storefront", Page("clicks/stores", "Stores", _CLICKS, _WHOLE)),
    Entry(
        "Users",
        "person_search",
        Page("users/users", "Suspect users", _REQUESTS),
        Page("users/trail", "Trail", _REQUESTS),
        Page("users/traffic", "Traffic map", _REQUESTS, _WHOLE),
        Page("users/challenges", "Challenges", _REQUESTS, _WHOLE),
    ),
    Entry(
        "Billing",
        "payments",
        Page("billing/close", "Close the month", _CLICKS, _WHOLE),
        Page("billing/exports", "Exports", _TRAFFIC),
        Page("billing/disputes", "Disputes", _CLICKS, _WHOLE),
        Page("setup/rates", "Rates", _CLICKS),
    ),
    Entry(
        "Reports",
        "monitoring",
        Page("clicks/overview", "Overview", _TOTALS),
        Page("billing/trend", "Trend", _CLICKS, _WHOLE),
    ),
    Entry(
        "Rules",
        "tune",
        Page("setup/rules", "Rules", _CLICKS, _WHOLE),
        Page("setup/lists", "Allow and deny", _TRAFFIC),
        Page("setup/models", "Models", _TRAFFIC, _WHOLE),
    ),
    Entry(
        "Settings",
        "settings",
        Page("setup/settings", "Settings", purpose="change settings"),
        Page("setup/access", "Access", purpose="change role"),
        Page("setup/upkeep", "Upkeep", purpose="erase"),
        Page("billing/audit", "Audit trail"),
    ),
]
PAGES = {page.name: page for entry in MENU for page in entry.pages}
HOME = "this_month"

MOVED = {"welcome": HOME, "find": "explore"}
"""Paths that were released, each with the page that it now leads to, parameters and all."""


def script_of(page: str) -> str:
    """As Streamlit's links and navigation take it."""
    return f"pages/{PAGES[MOVED.get(page, page)].place}.py"
