"""What needs a person. It goes out of the machine, so it names no visitor."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

from botsieve.billing.checks.missing_logs import silences
from botsieve.causes.registry import CAUSES
from botsieve.models.quality.drift import verdict_drift
from botsieve.nightly.settings import NightlySettings
from botsieve.review.cases import Stake, cases, open_cases, reference_to
from botsieve.review.closed_months import is_closed
from botsieve.workspace import Workspace
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.period import local_time, now


@dataclass(frozen=True)
class Finding:
    key: str
    """The same on every night on which it is the same news."""
    text: str
    link: str = ""


def findings(workspace: Workspace) -> list[Finding]:
    snapshot = workspace.read()
    months = [month for month in snapshot.months("clicks") if not is_closed(snapshot, month)]
    found = [finding for month in months for finding in _costly_cases(workspace, month)]
    return [*found, *_missing_logs(workspace, months[-2:]), *_drift(workspace)]


def link(workspace: Workspace, page: str, **parameters: str) -> str:
    console = workspace.read().settings(NightlySettings).console_url.rstrip("/")
    return f"{console}/{page}" + f"?{urlencode(parameters)}" * bool(parameters)


def _costly_cases(workspace: Workspace, month: str) -> Iterator[Finding]:
    snapshot = workspace.read()
    limits, currency = (
        snapshot.settings(NightlySettings),
        snapshot.settings(BillingSettings).currency,
    )
    for case in open_cases(cases(workspace, month)).to_dict("records"):
        clicks, amount = case["open_clicks"], case["open_amount"]
        if amount >= limits.costly_amount if amount else clicks >= limits.costly_clicks:
            stake = Stake(clicks, amount, 0 if amount else clicks).text(currency)
            # A case's title and id may hold an address, and so may the name of an own rule.
            causes = (CAUSES[n].title if n in CAUSES else "Own rule" for n in case["causes"])
            reference = reference_to(snapshot, case["case_id"])
            yield Finding(
                f"case {month} {reference}",
                f"A case in {month}: {stake}. Flagged by: {', '.join(dict.fromkeys(causes))}.",
                link(workspace, "review", month=month, case=reference),
            )


def _missing_logs(workspace: Workspace, months: list[str]) -> Iterator[Finding]:
    snapshot, page = workspace.read(), link(workspace, "import_logs")
    zone, patience = snapshot.site.time_zone, snapshot.settings(NightlySettings).silent_hours
    for table in ("clicks", "requests"):
        if (span := snapshot.span(table)) and now() - span.end > timedelta(hours=patience):
            newest = f"{local_time(span.end, zone):%Y-%m-%d %H:%M}"
            yield Finding(f"no {table} {newest}", f"No {table} have come since {newest}.", page)
    if not snapshot.holds_traffic():
        yield Finding("no logs", "No logs have come yet.", page)
    logged = snapshot.span("clicks")
    for month in months:
        for start, end in silences(snapshot, month):
            if logged and logged.start < start and end < logged.end:
                first, last = (f"{local_time(each, zone):%Y-%m-%d %H:%M}" for each in (start, end))
                yield Finding(f"gap {first}", f"No clicks from {first} to {last}.", page)


def _drift(workspace: Workspace) -> Iterator[Finding]:
    for subject, scores in (("clicks", "click_scores"), ("users", "user_scores")):
        for month in workspace.read().months(scores)[-1:]:
            if warnings := verdict_drift(workspace, subject, month):  # type: ignore[arg-type]
                yield Finding(
                    f"drift {subject} {month}",
                    f"The model for {subject} may need training. {' '.join(warnings)}",
                    link(workspace, "models", month=month),
                )
