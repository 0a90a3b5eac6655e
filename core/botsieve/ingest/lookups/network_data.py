"""The two sources of what is known about networks: the bundled data, and MMDB files."""

import ipaddress
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import maxminddb
import numpy as np
import plevin
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from botsieve.errors import BotsieveError
from botsieve.ingest.vectors import only

Starts = NDArray[np.uint64]
"""Addresses in rising order: IPv4 whole, and IPv6 as its first 64 bits."""
NetworkSource = Callable[[Starts, int], pa.Table]
"""From addresses and their IP version to a row of `Network` for each. Not for two threads."""

# Content delivery networks are left out: they carry people too, as iCloud Private Relay.
_DATA_CENTRES = frozenset({"hosting", "content", "search_engine_spider"})


class Network(NamedTuple):
    asn: int | None = None
    host: str | None = None
    prefix: int | None = None
    country: str | None = None
    hosting: bool | None = None
    category: str | None = None
    """The operator's business, such as residential, cellular, hosting or cdn."""
    use: str | None = None
    """The range's own use where one is published, such as search_engine_spider, or the category."""


_TYPES = (pa.int64(), pa.string(), pa.int64(), pa.string(), pa.bool_(), pa.string(), pa.string())


def _as_table(networks: Sequence[Network]) -> pa.Table:
    columns = list(zip(*networks, strict=True)) or [() for _ in _TYPES]
    return pa.table(list(map(pa.array, columns, _TYPES)), names=Network._fields)


@cache
def bundled_source() -> NetworkSource:
    """Searches plevin's sorted table of ranges, unpacking a stretch when an address falls in it.

    This reads plevin's own layout, so its version is pinned. It has no public list of ranges, and
    `plevin.lookup` takes over a minute for a million scattered addresses, against three seconds.
    """
    file = plevin.Plevin().file
    sections = file.sections

    @cache
    def stretch(version: int, number: int) -> tuple[Starts, NDArray[np.int64]]:
        """Where each range starts, and its network, use and prefix packed into one number."""
        index = sections[f"spine.v{version}"]
        rows = range(number * index.per_block, min((number + 1) * index.per_block, index.count))
        starts = [
            s for row in rows[:: index.per_group] for s in index.values(row // index.per_group)
        ]
        if version == 6:
            starts = [min(-(-start >> 64), 2**64 - 1) for start in starts]
        packed = np.zeros(len(rows), np.int64)
        for part, shift in {"network": 32, "abuse": 8, "prefix": 0}.items():
            column = sections[f"spine.v{version}.{part}"]
            blocks = (column.whole(row // column.per_block) for row in rows[:: column.per_block])
            packed |= np.concatenate(list(map(np.asarray, blocks))).astype(np.int64) << shift
        return np.array(starts, np.uint64), packed

    kinds, described = np.empty(0, np.int64), _as_table([])

    def describe(link: int, listing: int) -> Network:
        if not link:
            return Network()
        row = sections["link.network.operator"][link - 1]
        company = row and sections["col.operator.company"][row - 1]
        name = sections["strings"][company or sections["col.network.handle"][link - 1]]
        code = row and sections["col.operator.category"][row - 1]
        category = file.reads["operator.category"](code) or None
        use = (listing and file.rows["abuse", listing - 1].get("user_type")) or category
        return Network(
            asn=sections["col.network.asn"][link - 1] or None,
            host=name or None,
            hosting=use in _DATA_CENTRES,
            category=category,
            use=use,
        )

    def find(addresses: Starts, version: int) -> pa.Table:
        nonlocal kinds, described
        heads = [key >> 64 * (version == 6) for key in sections[f"spine.v{version}"].keys]
        edges = [*np.searchsorted(addresses, np.array(heads, np.uint64)), len(addresses)]
        found = np.zeros(len(addresses), np.int64)
        for number in np.flatnonzero(np.diff(edges)).tolist():
            starts, packed = stretch(version, number)
            here = slice(edges[number], edges[number + 1])
            found[here] = packed[(np.searchsorted(starts, addresses[here], "right") - 1).clip(0)]
        new = np.setdiff1d(found >> 8, kinds)
        more = _as_table([describe(*divmod(kind, 2**24)) for kind in new.tolist()])
        order = np.argsort(every := np.concatenate([kinds, new]), kind="stable")
        kinds, described = every[order], pa.concat_tables([described, more]).take(order)
        networks = described.take(np.searchsorted(kinds, found >> 8))
        prefixes = pa.array(found & 0xFF, mask=(found & 0xFF == 0) | (found >> 32 == 0))
        return networks.set_column(2, "prefix", prefixes)

    return find


def mmdb_source(files: Sequence[Path]) -> NetworkSource:
    """Knows the layouts of MaxMind, DB-IP and IPinfo. The first file to know a field gives it."""
    readers = list(map(_open_mmdb, files))

    @lru_cache(maxsize=2**20)
    def describe(start: int, version: int) -> Network:
        address = (
            ipaddress.IPv4Address(start) if version == 4 else ipaddress.IPv6Address(start << 64)
        )
        record: dict[str, Any] = {}
        prefix = None
        for reader, newest_version in readers:
            if version <= newest_version:
                found, length = reader.get_with_prefix_len(address)
                if isinstance(found, dict):
                    found = _flat(found)
                    record = found | record
                    if found.keys() & {"autonomous_system_number", "asn"}:
                        prefix = prefix or length
        asn = str(record.get("autonomous_system_number") or record.get("asn")).removeprefix("AS")
        country = record.get("country_code") or record.get("country")
        return Network(
            int(asn) if asn.isdecimal() else None,
            record.get("autonomous_system_organization") or record.get("as_name"),
            prefix,
            country.get("iso_code") if isinstance(country, dict) else country,
            _is_hosting(record),
        )

    def find(addresses: Starts, version: int) -> pa.Table:
        """The bundled data fills the gaps, unless the files put the address in another network."""
        theirs = _as_table([describe(start, version) for start in addresses.tolist()])
        ours = bundled_source()(addresses, version)
        agreed = pc.equal(theirs["asn"], ours["asn"]).fill_null(True)
        filled = (pc.coalesce(theirs[name], only(agreed, ours[name])) for name in Network._fields)
        return pa.table(list(filled), names=Network._fields)

    return find


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """MaxMind and DB-IP keep the network under `traits`, and IPinfo may under `as` and `geo`."""
    operator = {f"as_{key}": value for key, value in record.get("as", {}).items()}
    number = {"asn": operator["as_asn"]} if "as_asn" in operator else {}
    return {**record.get("traits", {}), **record.get("geo", {}), **operator, **number, **record}


def _is_hosting(record: dict[str, Any]) -> bool | None:
    marks = [record[name] for name in ("is_hosting_provider", "is_hosting") if name in record]
    marks += [record[name] in _DATA_CENTRES for name in ("user_type", "as_type") if name in record]
    return any(marks) if marks else None


def _open_mmdb(file: Path) -> tuple[maxminddb.Reader, int]:
    try:
        reader = maxminddb.open_database(file.expanduser())
    except (OSError, ValueError, maxminddb.InvalidDatabaseError) as error:
        raise BotsieveError(
            f"Cannot open the network database {file} ({error}). Check the import settings."
        ) from error
    return reader, reader.metadata().ip_version
