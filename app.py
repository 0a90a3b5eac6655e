"""The console: `streamlit run app.py`. This file only navigates."""

from pathlib import Path

import streamlit as st

from botsieve.errors import BotsieveError
from pages.widgets import frame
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


def console() -> None:
    # A Material icon as the tab's icon would be fetched from Google.
    st.set_page_config(page_icon=Path(__file__).parent / "pages/widgets/icon.svg", layout="wide")
    menu = {
        section: [
            st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:")
            for name, title, icon in pages
            if (Path(__file__).parent / f"pages/{name}.py").exists()
        ]
        for section, pages in PAGES.items()
    }
    page = st.navigation({k: v for k, v in menu.items() if v}, expanded=True)
    st.set_page_config(page_title=f"{page.title} · Botsieve")
    try:
        frame.surround(page.title)
        page.run()
    except BotsieveError as error:
        show_error(error)


app = st.App(console)
