"""Settings for the maps of users' trails."""

from urllib.parse import urlsplit

from pydantic import Field, field_validator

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
    tile_server: str = Field(
        default="",
        title="Your own tile server",
        description="Streets from a server of yours, in place of CARTO's: the address of its "
        "tiles, such as https://tiles.example.com/{z}/{x}/{y}.png, or of a style.json. Each "
        "analyst's browser must reach it, and it must allow other origins (CORS).",
    )
    tile_credit: str = Field(
        default="© OpenStreetMap contributors",
        title="Credit for your tiles",
        description="Shown beneath each map that uses your own tile server.",
    )

    @field_validator("tile_server")
    @classmethod
    def _is_an_address_of_tiles(cls, address: str) -> str:
        if not (address := address.strip()):
            return address
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it must begin with http:// or https:// and a host")
        if parts.username:
            raise ValueError("browsers refuse an address with a user name or password in it")
        if "{s}" in address:
            raise ValueError("write one of the server's names in place of {s}")
        if not (names_tiles(address) or parts.path.endswith(".json")):
            raise ValueError("it must hold {z}, {x} and {y}, or end in .json for a style")
        if names_tiles(address) and parts.path.endswith((".pbf", ".mvt")):
            raise ValueError("vector tiles need a style, so give the address of its style.json")
        return address


def names_tiles(address: str) -> bool:
    """Whether it is a pattern for the addresses of pictures, and not a style's address."""
    return all(part in address for part in ("{z}", "{x}", "{y}"))
