"""The console: `streamlit run app.py`. This file only navigates."""

from pathlib import Path

import streamlit as st

from botsieve.errors import BotsieveError
from pages.widgets import frame
from pages.widgets.session import is_empty
from pages.widgets.text import show_error

PAGES = {
    "Clicks": [
        ("overview", "Overview", "monitoring"),
        ("review", "Review", "rule"),
        ("find", "Find clicks", "search"),
        ("stores", "Stores", "storefront"),
    ],
    "Users": [
        ("users", "Suspect users", "person_search"),
        ("trail", "Trail", "route"),
        ("traffic", "Traffic map", "map"),
        ("challenges", "Challenges", "fact_check"),
    ],
    "Billing": [
        ("close", "Close the month", "event_available"),
        ("exports", "Exports", "download"),
        ("audit", "Audit trail", "history"),
    ],
    "Set-up": [
        ("import_logs", "Import", "upload_file"),
        ("models", "Models", "model_training"),
        ("rules", "Rules", "tune"),
        ("lists", "Allow and deny", "list_alt"),
        ("rates", "Rates", "payments"),
        ("settings", "Settings", "settings"),
    ],
}


def _page(name: str, title: str, icon: str) -> st.Page:
    return st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:")


def console() -> None:
    # A Material icon as the tab's icon would be fetched from Google.
    st.set_page_config(page_icon=Path(__file__).parent / "pages/widgets/icon.svg", layout="wide")
    try:
        menu = {
            section: [
                _page(*page)
                for page in pages
                if (Path(__file__).parent / f"pages/{page[0]}.py").exists()
            ]
            for section, pages in PAGES.items()
        }
        if is_empty():
            menu = {"": [_page("welcome", "Welcome", "waving_hand")], **menu}
        page = st.navigation(menu, expanded=True)
        st.set_page_config(page_title=f"{page.title} · Botsieve")
        frame.surround(page.title)
        page.run()
    except BotsieveError as error:
        show_error(error)


app = st.App(console)
