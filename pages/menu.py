"""The menu. A page's name is its path in a link, wherever its script is."""

from pathlib import Path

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
        ("access", "Access", "key"),
        ("upkeep", "Upkeep", "shield"),
    ],
}

PURPOSES = {
    "stores": "see all traffic",
    "traffic": "see all traffic",
    "challenges": "see all traffic",
    "close": "see all traffic",
    "import_logs": "import clicks",
    "models": "see all traffic",
    "rules": "see all traffic",
    "settings": "change settings",
    "access": "change role",
    "upkeep": "erase",
}
"""The pages that are there for one action, and are left out where it may not be taken."""


def script_of(page: str) -> str:
    """As Streamlit's links and navigation take it."""
    part = next((part for part, pages in PAGES.items() if page in (each[0] for each in pages)), "")
    return Path("pages", part.lower().replace("-", ""), f"{page}.py").as_posix()
