"""The list of exports, and the one function that writes any of them."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from botsieve.billing.adjustments import enter_adjustments
from botsieve.billing.ledger import Books, open_books
from botsieve.errors import BotsieveError
from botsieve.exports import block_lists, listings
from botsieve.exports.evidence import evidence_report
from botsieve.exports.tables import WRITERS, Caption, Document, Table
from botsieve.progress import Progress, silent
from botsieve.wording import counted
from botsieve.workspace import Workspace
from botsieve.workspace.storage.disk import flush
from botsieve.workspace.storage.swap import scratch_folder


@dataclass(frozen=True)
class Export:
    title: str
    description: str
    make: Callable[..., Table | Document]
    """Takes the books; the evidence report also takes the store."""
    suffixes: tuple[str, ...] = tuple(WRITERS)


EXPORTS = {
    "spam": Export(
        "Confirmed spam", "Each confirmed click, with who decided, when and why.", listings.spam
    ),
    "spam-ids": Export(
        "Spam ids",
        "The confirmed clicks' exact ids, for the billing database to join on.",
        listings.spam_ids,
    ),
    "stores": Export(
        "Stores", "Gross, removed and billable clicks, credit and amount due.", listings.stores
    ),
    "adjustments": Export(
        "Adjustments",
        "The corrections to closed months that this one carries.",
        listings.adjustments,
    ),
    "adjusted-ids": Export(
        "Adjusted ids",
        "The clicks behind each adjustment, for the billing database.",
        listings.adjusted_ids,
    ),
    "evidence": Export(
        "Evidence report",
        "For mailing to one store. It masks addresses, and holds no other store's data.",
        evidence_report,
        (".html", ".htm"),
    ),
    "crawlers": Export(
        "Confirmed crawlers", "Each confirmed user and week, with the decision.", listings.crawlers
    ),
    "block-cidr": Export(
        "CIDR block list", "One range a line, for a firewall.", block_lists.cidr, (".txt",)
    ),
    "block-nginx": Export(
        "nginx block list", "Deny lines to include.", block_lists.nginx, (".conf", ".txt")
    ),
    "block-google-ads": Export(
        "Google Ads block list",
        "The 500 costliest entries, to paste as IP exclusions.",
        block_lists.google_ads,
        (".txt",),
    ),
    "click-scores": Export(
        "Click scores", "Every scored click, and whether it is flagged.", listings.click_scores
    ),
    "click-features": Export(
        "Click features", "What the model sees of each click. Large.", listings.click_features
    ),
    "user-scores": Export("User scores", "One row for each user and week.", listings.user_scores),
    "audit": Export("Audit trail", "Every action, with who took it and when.", listings.audit),
}
OF_WHOLE_LOGS = ("stores", "adjustments", "adjusted-ids", "evidence", "click-features")
"""The exports that an extract cannot give."""


def export(
    workspace: Workspace,
    what: str,
    output: str | Path,
    month: str | None = None,
    *,
    store: str | None = None,
    version: int | None = None,
    progress: Progress = silent,
) -> str:
    """Write one of `EXPORTS` in the format that `output` ends in, and say what was written.

    A closed month comes out as it was closed, or as in an earlier `version`. With no month, all
    months come out as they are now. `store` is for the evidence report.
    """
    output = Path(output).expanduser()
    _check(what, output, month, store)
    if what in OF_WHOLE_LOGS:
        workspace.require("export all traffic")
    enter_adjustments(workspace)
    books = open_books(workspace, month, version)
    progress(0, f"Gathering {what}")
    made = EXPORTS[what].make(books, *([store] if store else []))
    with aside(output) as file:
        if isinstance(made, Document):
            file.write_text(made.text, encoding="utf-8", newline="\n")
            contents = made.contents
        else:
            reporting = replace(made, batches=_reporting(made, progress))
            caption = Caption(what, books.about, books.simulated)
            WRITERS[output.suffix.lower()](reporting, file, caption)
            contents = counted(made.rows, "row")
    about = "" if what == "audit" else books.about
    return " ".join(filter(None, [f"Wrote {contents} to {output}.", about, made.remark]))


def export_bytes(books: Books, what: str, suffix: str, store: str | None = None) -> bytes:
    """The content of an export, for a download."""
    version = books.closing.version if books.closing else None
    with scratch_folder(books.workspace.path) as folder:
        file = folder / f"export{suffix}"
        export(books.workspace, what, file, books.month, store=store, version=version)
        return file.read_bytes()


def file_name(books: Books, what: str, suffix: str, store: str | None = None) -> str:
    """Such as simulated-spam-2025-11-v1.csv."""
    version = books.closing and f"v{books.closing.version}"
    words = [
        "simulated" * books.simulated,
        what,
        re.sub(r"\W+", "-", store or "")[:40],
        books.month,
        version,
    ]
    return "-".join(word for word in words if word) + suffix


def _check(what: str, output: Path, month: str | None, store: str | None) -> None:
    if what not in EXPORTS:
        raise BotsieveError(f"There is no export {what!r}. Use one of: {', '.join(EXPORTS)}.")
    if output.is_dir():
        raise BotsieveError(f"{output} is a folder. Name the file to write.")
    if output.suffix.lower() not in (suffixes := EXPORTS[what].suffixes):
        raise BotsieveError(f"The file's name sets the format: end it in {' or '.join(suffixes)}.")
    if what == "evidence" and not (month and store):
        raise BotsieveError("The evidence report is for one store and one month. Name both.")
    if what != "evidence" and store:
        raise BotsieveError("Only the evidence report is for one store.")


@contextmanager
def aside(output: Path) -> Iterator[Path]:
    """A file that takes the place of `output` only once it is whole."""
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=output.parent) as folder:
            yield (file := Path(folder) / output.name)
            flush(file)
            file.replace(output)
    except OSError as error:
        raise BotsieveError(
            f"Cannot write {output}: {error.strerror or error}. If it is open in Excel, close it."
        ) from error


def _reporting(table: Table, progress: Progress) -> Iterator[pa.RecordBatch]:
    done = 0
    for batch in table.batches:
        progress(done / max(table.rows, 1), f"Writing {table.rows:,} rows")
        yield batch
        done += len(batch)
