"""What a workspace holds, from the catalogue alone."""

from pydantic import BaseModel

from botsieve.models.registry import active_card
from botsieve.review.closed_months import is_closed
from botsieve.workspace import Workspace
from botsieve.workspace.extracts import extract_note, extracted_from


class MonthStatus(BaseModel):
    month: str
    clicks: int
    scored_clicks: int
    requests: int
    closed: bool


class Status(BaseModel):
    workspace: str
    simulated: bool
    clicks: int
    requests: int
    extracted_from: dict[str, int]
    """The clicks and requests of the logs of which these are an extract. As a rule empty."""
    extract_note: str
    decisions: int
    click_model: str
    user_model: str
    months: list[MonthStatus]

    def __str__(self) -> str:
        return "\n".join(
            [
                f"Workspace: {self.workspace}" + " (simulated data)" * self.simulated,
                f"{self.clicks:,} clicks, {self.requests:,} requests, {self.decisions:,} decisions",
                *filter(None, [self.extract_note]),
                f"Active models: {self.click_model} for clicks, {self.user_model} for users",
                *(
                    f"{each.month}: {each.clicks:,} clicks ({each.scored_clicks:,} scored), "
                    f"{each.requests:,} requests" + ", closed" * each.closed
                    for each in self.months
                ),
            ]
        )


def status_of(workspace: Workspace) -> Status:
    snapshot = workspace.read()

    def rows(table: str, month: str) -> int:
        return sum(part.rows for part in snapshot.parts(table) if part.month == month)

    return Status(
        workspace=str(workspace.path),
        simulated=snapshot.simulated,
        clicks=snapshot.count("clicks"),
        requests=snapshot.count("requests"),
        extracted_from=extracted_from(snapshot),
        extract_note=extract_note(snapshot),
        decisions=snapshot.value("SELECT count(*) FROM live_decisions"),
        click_model=active_card(workspace, "clicks").model_id,
        user_model=active_card(workspace, "users").model_id,
        months=[
            MonthStatus(
                month=month,
                clicks=rows("clicks", month),
                scored_clicks=rows("click_scores", month),
                requests=rows("requests", month),
                closed=is_closed(snapshot, month),
            )
            for month in sorted({*snapshot.months("clicks"), *snapshot.months("requests")})
        ],
    )
