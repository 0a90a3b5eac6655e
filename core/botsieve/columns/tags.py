"""The publisher, campaign and UTM fields that stand in a click's URLs, as SQL.

Imports, recounts and the upgrade of older workspaces all read them by this one rule.
"""

from botsieve.columns.definition import StoredColumn
from botsieve.columns.tables import TAGS


def _names(tag: StoredColumn) -> str:
    """As with a column's name, case and underscores do not count."""
    return "|".join(name.replace("_", "[-_]?") for name in (tag.name, *tag.aliases.split()))


ANY_TAG = f"(?i)[?&#](?:amp;)?(?:{'|'.join(map(_names, TAGS))})="
"""A regular expression that every URL with a tag matches."""


def tagged_url(url: str, referrer: str) -> str:
    """The URL whose tags are the click's, or NULL.

    A referrer's tags tell how the visitor came to that page. They are the click's only if the page
    is on the click's own host, or if the row has no other URL and so names the page clicked on.
    """
    host, referring = (
        f"regexp_extract({each}, '^\\w+://([^/?#]+)', 1)" for each in (url, referrer)
    )
    return f"""
        CASE
            WHEN regexp_matches({url}, '{ANY_TAG}') THEN {url}
            WHEN regexp_matches({referrer}, '{ANY_TAG}') AND ({url} IS NULL
                OR starts_with({referrer}, '/') OR nullif({host}, '') = {referring}) THEN {referrer}
        END
    """


def tags_in(url: str) -> dict[str, str]:
    """For each tag, its value in the URL or NULL."""
    found = {tag.name: _parameter(url, _names(tag)) for tag in TAGS}
    return found | {"campaign": f"coalesce({found['campaign']}, {found['utm_campaign']})"}


def _parameter(url: str, names: str) -> str:
    written = f"regexp_extract({url}, '(?i)[?&#](?:amp;)?(?:{names})=([^&#]+)', 1)"
    decoded = f"try(url_decode(replace({written}, '+', ' ')))"  # it may not be UTF-8
    return f"nullif(trim(coalesce({decoded}, {written})), '')"
