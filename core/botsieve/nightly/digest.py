"""Send each finding once to each address, through Apprise.

The addresses hold passwords and tokens, so they come from the environment and are never repeated.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

from botsieve.nightly.findings import Finding
from botsieve.wording import counted
from botsieve.workspace import Snapshot
from botsieve.workspace.keys import workspace_key

VARIABLE = "BOTSIEVE_NOTIFY"

_MOST_LISTED = 20


@dataclass(frozen=True)
class Sent:
    told: list[str]
    """Digests of each finding with each address that has now had it."""
    faults: list[str]
    summary: str


def send_digest(snapshot: Snapshot, found: Sequence[Finding]) -> Sent:
    """An address that cannot be reached gets its findings on a later night."""
    if not (addresses := os.environ.get(VARIABLE, "").split()):
        return Sent([], [], f"No digest is sent, since {VARIABLE} is not set.")
    before = {digest for (digest,) in snapshot.rows("SELECT digest FROM told_findings")}
    key, told, faults, news = workspace_key(snapshot.root), list[str](), [], set()
    for number, address in enumerate(addresses, 1):
        marks = {
            hashlib.sha256(key.digest(f"{address} {each.key}").encode()).hexdigest()[:24]: each
            for each in found
        }
        new = {mark: each for mark, each in marks.items() if mark not in before}
        if fault := _send(address, list(new.values()), snapshot.simulated):
            faults.append(f"Address {number} of {VARIABLE} {fault}.")
        else:
            told += new
            news |= set(new.values())
    return Sent(told, faults, f"Told of {counted(len(news), 'new finding')}.")


def _send(address: str, new: list[Finding], simulated: bool) -> str | None:
    """What went wrong, if anything."""
    import apprise  # slow to load

    # Its own log quotes addresses that it cannot read.
    apprise.logger.disabled = True
    service = apprise.Apprise()
    if not service.add(address):
        return "is not one that Apprise can read"
    if not new:
        return None
    lines = [f"{each.text}\n{each.link}".strip() for each in new[:_MOST_LISTED]]
    if more := len(new) - len(lines):
        lines.append(f"And {more:,} more, which are in the console.")
    title = f"Botsieve: {counted(len(new), 'thing')} to look at" + " (simulated data)" * simulated
    sent = service.notify("\n\n".join(lines), title, body_format=apprise.NotifyFormat.TEXT)
    return None if sent else "did not take the digest"
