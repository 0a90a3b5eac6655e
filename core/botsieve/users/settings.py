"""Settings for the maps of users' trails."""

from pydantic import Field

from botsieve.workspace import Section


class MapSettings(Section):
    """What lies under trails and traffic on a map."""

    section = "map"

    street_tiles: bool = Field(
        default=False,
        title="Street tiles",
        description="Each analyst's browser fetches street maps from CARTO, which then learns the "
        "browser's address and which areas are looked at. It gets no user ids or requests. "
        "CARTO's terms apply. Without tiles, nothing leaves this machine.",
    )
