"""Close a month, which freezes its exports, and reopen it."""

from pydantic_core import to_json

from botsieve.billing.adjustments import reverse_adjustments
from botsieve.billing.audit_details import enter_details, store_named
from botsieve.billing.blockable import blockable
from botsieve.billing.checklist import Checklist, inputs_digest, month_checklist
from botsieve.billing.disputes.profile import profiles
from botsieve.billing.ledger import Books, billing_months, enter_and_open_books, open_books
from botsieve.billing.statements import statement
from botsieve.billing.tallies import tallies
from botsieve.errors import BotsieveError
from botsieve.progress import Progress, silent
from botsieve.review.closed_months import clicks_digest, closings, find_closing, is_closed
from botsieve.review.prices import money
from botsieve.review.standing import apply_standing
from botsieve.review.user_queue import user_queue
from botsieve.wording import counted
from botsieve.workspace import Part, Workspace
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.jobs import job


def prepare_closing(workspace: Workspace, month: str, *, strict: bool = False) -> Checklist:
    """The checklist to show a person, and then to hand to `close_month`.

    With `strict`, there is none while anything waits for a decision.
    """
    books = _closable(open_books(workspace, month), month)
    checklist = month_checklist(books)
    if strict and (waiting := _waiting(books, checklist)):
        raise BotsieveError(f"{month} was not closed. It has {' and '.join(waiting)}.")
    return checklist


@job("close month")
def close_month(
    workspace: Workspace, acknowledged: Checklist, *, progress: Progress = silent
) -> str:
    """Freeze the month, if it still is as the checklist says, and tell what was done."""
    month = acknowledged.month
    changed = BotsieveError(
        f"{month} has changed since its checklist was made, so it was not closed. "
        "Read the checklist again."
    )
    with workspace.turn("closing"):
        progress(0, f"Checking {month}")
        books = _closable(enter_and_open_books(workspace, month), month)
        if month_checklist(books) != acknowledged:
            raise changed
        progress(0.3, f"Freezing {month}")
        closing_id = len(closings(books.snapshot)) + 1
        parts = _freeze(books, month, closing_id)
        differences = _since_last_version(books)
        with workspace.write("close month") as change:
            if inputs_digest(change, month) != acknowledged.inputs:
                raise changed
            version = len(closings(change, month)) + 1
            change.list_parts(parts)
            change.insert(
                "closings",
                closing_id=closing_id,
                month=month,
                version=version,
                closed_at=change.at,
                closed_by=change.actor,
                currency=books.currency,
                simulated=books.simulated,
                last_adjustment=change.next_id("adjustments", "number") - 1,
                checklist=to_json(acknowledged).decode(),
                settled=clicks_digest(change, month),
            )
            done = _summary(acknowledged, version)
            enter_details(change, "close month", done, differences)
    return done


def reopen_month(workspace: Workspace, month: str, reason: str) -> str:
    """Open a closed month again. The closed version stays, and can still be exported.

    Standing decisions then apply, as in any open month.
    """
    if not (reason := reason.strip()):
        raise BotsieveError("Give a reason for reopening the month.")
    with workspace.turn("adjustments"), workspace.write("reopen month") as change:
        if not (closing := find_closing(change, month)):
            raise BotsieveError(f"{month} is not closed.")
        if closing.currency != (currency := change.settings(BillingSettings).currency):
            raise BotsieveError(
                f"{month} was closed in {closing.currency}, and the workspace now bills in "
                f"{currency}, so it cannot be reopened. Decide its clicks instead: the "
                f"adjustments are in {closing.currency}."
            )
        change.execute(
            """
            UPDATE closings SET reopened_at = $at, reopened_by = $actor, reopen_reason = $reason
            WHERE closing_id = $closing
            """,
            at=change.at,
            actor=change.actor,
            reason=reason,
            closing=closing.closing_id,
        )
        done = f"Reopened {month}, keeping version {closing.version}: {reason}"
        enter_details(change, "reopen month", done, reverse_adjustments(change, closing, reason))
    confirmed = [f"By standing decision: {outcome}" for outcome in apply_standing(workspace, month)]
    return "\n".join([done, *confirmed])


def _closable(books: Books, month: str) -> Books:
    if is_closed(books.snapshot, month):
        raise BotsieveError(f"{month} is closed already.")
    if month not in billing_months(books.snapshot):
        raise BotsieveError(
            f"{month} has no clicks and no adjustments, so there is nothing to close."
        )
    return books


def _waiting(books: Books, checklist: Checklist) -> list[str]:
    """An unscored click has not had its chance to be flagged."""
    snapshot, month = books.snapshot, checklist.month
    scored = sum(part.rows for part in snapshot.parts("click_scores") if part.month == month)
    counts = {
        "undecided click": checklist.undecided_clicks,
        "unscored click": checklist.totals.gross_clicks - scored,
        "undecided suspect user": len(user_queue(snapshot, month)),
    }
    return [counted(count, what) for what, count in counts.items() if count > 0]


def _freeze(books: Books, month: str, closing_id: int) -> list[Part]:
    queries = {
        "closed_clicks": f"FROM ({books.ledger}) ORDER BY time, click_id",
        "closed_weeks": books.weeks,
        "closed_blocks": "FROM blockable",
        "closed_profiles": "FROM profiles",
        "closed_tallies": "FROM tallies",
    }
    with books.snapshot.cursor() as cursor:
        cursor.register("queued", books.queued)
        cursor.register("blockable", blockable(books))
        cursor.register("profiles", profiles(books))
        cursor.register("tallies", tallies(books, "store", "source").drop_columns("closing_id"))
        return [
            books.workspace.stage(
                table, month, cursor.sql(f"SELECT {closing_id} AS closing_id, * FROM ({query})")
            )
            for table, query in queries.items()
        ]


def _since_last_version(books: Books) -> list[str]:
    """A sentence for each store whose bill differs from the one that this closing replaces."""
    if not (versions := len(closings(books.snapshot, books.month))):
        return []
    earlier = open_books(books.workspace, books.month, versions)
    differing = books.snapshot.rows(
        f"""
        WITH bills AS (
            SELECT true AS old, * FROM ({statement(earlier)})
            UNION ALL
            SELECT false AS old, * FROM ({statement(books)})
        )
        SELECT store_id, currency,
            sum(if(old, billable_clicks, 0)) AS old_clicks, sum(if(old, amount_due, 0)) AS old_due,
            sum(if(old, 0, billable_clicks)) AS new_clicks, sum(if(old, 0, amount_due)) AS new_due
        FROM bills GROUP BY ALL HAVING old_clicks <> new_clicks OR old_due <> new_due ORDER BY ALL
        """
    )
    return [
        f"Since version {versions}, {store_named(store)}: {old_clicks:,} → {new_clicks:,} billable "
        f"clicks, {money(old_due, currency)} → {money(new_due, currency)} due."
        for store, currency, old_clicks, old_due, new_clicks, new_due in differing
    ] or [f"No store's bill differs from version {versions}."]


def _summary(checklist: Checklist, version: int) -> str:
    warned = f" Warned of: {', '.join(checklist.warnings).lower()}." * bool(checklist.warnings)
    closed = f"Closed {checklist.month} as version {version}."
    return f"{closed} {checklist.bill} {checklist.undecided}{warned}"
