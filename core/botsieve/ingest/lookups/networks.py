"""Who runs an address's network, and where. Every look-up is offline."""

import ipaddress
import socket
import threading
from collections.abc import Sequence
from pathlib import Path

import iptocc
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.ingest.fields.addresses import IPV4, dotted, ipv4_numbers
from botsieve.ingest.lookups.network_data import Starts, bundled_source, mmdb_source
from botsieve.ingest.lookups.network_kinds import network_kinds, within
from botsieve.ingest.vectors import Column, coded, first_of, only, plain

Subnet = ipaddress.IPv4Network | ipaddress.IPv6Network

# Nothing smaller is routed on the internet, so one look-up serves a whole block.
_BLOCK_PREFIX = {4: 24, 6: 48}
_START_BITS = {4: 32, 6: 64}
_STORED = ("asn", "host", "range", "hosting", "country")
_ASKING = threading.Lock()


class Networks:
    """Host names and addresses in the placeholder ranges have no network."""

    def __init__(self, placeholders: Sequence[Subnet] = (), mmdb_files: Sequence[Path] = ()):
        self._placeholders = placeholders
        self._source = mmdb_source(mmdb_files) if mmdb_files else bundled_source()

    def fill_in(self, rows: pa.Table) -> pa.Table:
        """Fill the gaps in asn, host, range, hosting and country from each row's `ip`.

        The log's own values win. Where its ASN is not ours, neither is the rest of our answer.
        Adds `network_kind`, which no log gives.
        """
        addresses = coded(rows["ip"])
        found = self.look_up(addresses.dictionary)
        contradicted = pc.not_equal(rows["asn"], found["asn"].take(addresses.indices))
        agreed = only(pc.invert(contradicted.fill_null(False)), addresses.indices)

        def answer(name: str) -> Column:
            column = coded(found[name]) if found[name].type == pa.string() else found[name]
            ours = column.take(addresses.indices if name == "country" else agreed)
            return first_of(rows[name], lambda: ours)

        # A log that names a private address's network has renumbered its visitors.
        renumbered = pc.and_(rows["asn"].is_valid(), found["asn"].is_null().take(addresses.indices))
        genuine = only(pc.invert(pc.or_(renumbered, rows["simulated"])), addresses.indices)
        for name in _STORED:
            rows = rows.set_column(rows.column_names.index(name), name, answer(name))
        return rows.append_column("network_kind", coded(found["network_kind"]).take(genuine))

    def look_up(self, addresses: pa.Array) -> pa.Table:
        """The `Network` of each canonical address, with `network_kind`, and `range` for prefix."""
        kinds = {
            4: pc.match_substring_regex(addresses, IPV4),
            6: pc.match_substring(addresses, ":"),
        }
        answers: list[pa.Table] = []
        answer_of = np.full(len(addresses), -1)
        for version, is_kind in kinds.items():
            rows = np.flatnonzero(is_kind)
            starts, real = self._starts(addresses.take(rows), version)
            shift = np.uint64(_START_BITS[version] - _BLOCK_PREFIX[version])
            blocks, block_of = np.unique(starts[real] >> shift << shift, return_inverse=True)
            answer_of[rows[real]] = block_of + sum(map(len, answers))
            answers.append(self._ask(blocks, version))
        known = answer_of >= 0
        table = pa.concat_tables(answers).combine_chunks()
        found = table.take(pa.array(answer_of, mask=~known))

        def registered() -> Column:
            codes = iptocc.country_code(pc.if_else(known, addresses, "0.0.0.0").to_pylist())
            return only(known, pa.array(codes, pa.string()))

        country = plain(first_of(found["country"], registered))
        return found.drop_columns("country").append_column("country", country)

    def _starts(self, addresses: pa.Array, version: int) -> tuple[Starts, np.ndarray]:
        """The addresses as numbers, and which of them are no placeholders."""
        if version == 4:
            starts = ipv4_numbers(addresses).astype(np.uint64)
        else:
            packed = b"".join(socket.inet_pton(socket.AF_INET6, a) for a in addresses.to_pylist())
            starts = np.frombuffer(packed, ">u8")[::2].astype(np.uint64)
        real = np.ones(len(starts), bool)
        for subnet in self._placeholders:
            real &= ~within(starts, version, subnet)
        return starts, real

    def _ask(self, blocks: Starts, version: int) -> pa.Table:
        with _ASKING:
            found = self._source(blocks, version)
            bundled = bundled_source()
            kinds = network_kinds(
                blocks, version, found if self._source is bundled else bundled(blocks, version)
            )
        # A relay's servers stand in a data centre, but its traffic is people's.
        hosting = pc.if_else(pc.is_in(kinds, pa.array(["relay"])), False, found["hosting"])
        found = found.drop_columns("hosting").append_column("hosting", hosting)
        found = found.append_column("network_kind", kinds)
        prefixes = pc.min_element_wise(found["prefix"], _BLOCK_PREFIX[version], skip_nulls=False)
        host_bits = (_START_BITS[version] - prefixes.fill_null(1).to_numpy()).astype(np.uint64)
        starts, start_of = np.unique(blocks >> host_bits << host_bits, return_inverse=True)
        if version == 4:
            texts = dotted(pa.array(starts, pa.int64()))
        else:
            texts = pa.array(
                [str(ipaddress.IPv6Address(s << 64)) for s in starts.tolist()], "string"
            )
        ranges = pc.binary_join_element_wise(texts.take(start_of), prefixes.cast(pa.string()), "/")
        return found.drop_columns("prefix").append_column("range", ranges)
