"""Who runs an address's network, and where. Every look-up is offline."""

import ipaddress
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import iptocc
import maxminddb
import numpy as np
import plevin
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.errors import BotsieveError
from botsieve.ingest.addresses import IPV4, dotted, ipv4_numbers
from botsieve.ingest.vectors import map_distinct, only

Subnet = ipaddress.IPv4Network | ipaddress.IPv6Network

# Content delivery networks are left out: they carry people too, as iCloud Private Relay.
_DATA_CENTRES = frozenset({"hosting", "content", "search_engine_spider"})
# Nothing smaller is routed on the internet, so one look-up serves a whole block.
_BLOCK_PREFIX = {4: 24, 6: 48}


class Network(NamedTuple):
    asn: int | None = None
    host: str | None = None
    prefix: int | None = None
    country: str | None = None
    hosting: bool | None = None


NetworkSource = Callable[[int, int], Network]
"""From an address, as a number, and its IP version to what is known of its network."""

_UNKNOWN = Network()
_TYPES = (pa.int64(), pa.string(), pa.int64(), pa.string(), pa.bool_())


def look_up(
    addresses: pa.Array, placeholders: Sequence[Subnet] = (), mmdb_files: Sequence[Path] = ()
) -> pa.Table:
    """The ip, asn, host, range, country and hosting of distinct, canonical addresses.

    Host names and addresses in the placeholder ranges get no row.
    """
    with _open_source(mmdb_files) as source:
        found = pa.concat_tables(
            [
                _look_up_ipv4(addresses, placeholders, source),
                _look_up_ipv6(addresses, placeholders, source),
            ]
        )
    registered = pa.array(iptocc.country_code(found["ip"].to_pylist()), pa.string())
    country = pc.coalesce(found["country"], registered)
    return found.drop_columns(["country", "prefix"]).append_column("country", country)


def _look_up_ipv4(
    addresses: pa.Array, placeholders: Sequence[Subnet], source: NetworkSource
) -> pa.Table:
    addresses = addresses.filter(pc.match_substring_regex(addresses, IPV4))
    numbers = ipv4_numbers(addresses)
    real = np.ones(len(numbers), bool)
    for subnet in placeholders:
        if subnet.version == 4:
            real &= (numbers < int(subnet[0])) | (numbers > int(subnet[-1]))
    blocks, block_of = np.unique(numbers[real] & ~0xFF, return_inverse=True)
    found = _ask(source, blocks.tolist(), 4)
    host_bits = pc.subtract(32, found["prefix"])
    starts = dotted(pc.shift_left(pc.shift_right(pa.array(blocks), host_bits), host_bits))
    ranges = pc.binary_join_element_wise(starts, found["prefix"].cast(pa.string()), "/")
    found = found.append_column("range", ranges).take(block_of)
    return found.append_column("ip", addresses.filter(real))


def _look_up_ipv6(
    addresses: pa.Array, placeholders: Sequence[Subnet], source: NetworkSource
) -> pa.Table:
    def block(text: str) -> int | None:
        address = ipaddress.IPv6Address(text)
        return None if any(address in subnet for subnet in placeholders) else int(address) >> 80

    numbers = map_distinct(only(pc.match_substring(addresses, ":"), addresses), block, pa.int64())
    blocks, block_of = np.unique(numbers.drop_null().to_numpy(), return_inverse=True)
    starts = [number << 80 for number in blocks.tolist()]
    found = _ask(source, starts, 6)
    ranges = [
        prefix and str(ipaddress.IPv6Network((start, prefix), strict=False))
        for start, prefix in zip(starts, found["prefix"].to_pylist(), strict=True)
    ]
    found = found.append_column("range", pa.array(ranges, pa.string())).take(block_of)
    return found.append_column("ip", addresses.filter(numbers.is_valid()))


def _ask(source: NetworkSource, starts: list[int], version: int) -> pa.Table:
    answers = [source(start, version) for start in starts]
    columns = {
        name: pa.array([answer[index] for answer in answers], _TYPES[index])
        for index, name in enumerate(Network._fields)
    }
    widest = pc.min_element_wise(columns["prefix"], _BLOCK_PREFIX[version], skip_nulls=False)
    return pa.table(columns | {"prefix": widest})


@contextmanager
def _open_source(mmdb_files: Sequence[Path]) -> Iterator[NetworkSource]:
    with ExitStack() as stack:
        readers = []
        for file in mmdb_files:
            try:
                readers.append(stack.enter_context(maxminddb.open_database(file)))
            except (OSError, ValueError, maxminddb.InvalidDatabaseError) as error:
                raise BotsieveError(
                    f"Cannot open the network database {file} ({error}). Check the import settings."
                ) from error
        yield _mmdb_source(readers) if readers else _bundled_source()


def _bundled_source() -> NetworkSource:
    """Reads only the columns that we need, which is many times faster than `plevin.lookup`."""
    file = plevin.Plevin().file
    sections = file.sections
    spines = {
        version: [
            sections[f"spine.v{version}{part}"] for part in ("", ".network", ".prefix", ".abuse")
        ]
        for version in (4, 6)
    }

    @cache
    def describe(link: int, prefix: int, use: int) -> Network:
        asn, host, category = operator(link)
        kind = (use and file.rows["abuse", use - 1].get("user_type")) or category
        return Network(asn, host, prefix or None, None, kind in _DATA_CENTRES)

    @cache
    def operator(link: int) -> tuple[int | None, str | None, str]:
        row = sections["link.network.operator"][link - 1]
        company = row and sections["col.operator.company"][row - 1]
        name = sections["strings"][company or sections["col.network.handle"][link - 1]]
        category = row and sections["col.operator.category"][row - 1]
        asn = sections["col.network.asn"][link - 1]
        return asn or None, name or None, file.reads["operator.category"](category)

    def find(number: int, version: int) -> Network:
        index, links, prefixes, uses = spines[version]
        row = index.row(number)
        link = 0 if row is None else links[row]
        return describe(link, prefixes[row], uses[row]) if link else _UNKNOWN

    return find


def _mmdb_source(readers: Sequence[maxminddb.Reader]) -> NetworkSource:
    """Knows the layouts of MaxMind, DB-IP and IPinfo."""

    def find(number: int, version: int) -> Network:
        address = ipaddress.IPv4Address(number) if version == 4 else ipaddress.IPv6Address(number)
        record: dict[str, Any] = {}
        prefix = None
        for reader in readers:
            if version <= reader.metadata().ip_version:
                found, length = reader.get_with_prefix_len(address)
                if isinstance(found, dict):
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
            record.get("is_hosting_provider"),
        )

    return find
