"""Decide a whole case, without the console."""

from botsieve.errors import NotFound
from botsieve.review.cases import case_holding, cases, likely_kind, sources_in
from botsieve.review.decisions import Outcome, Verdict, decide_clicks
from botsieve.review.overruling import Overrule
from botsieve.review.queue import clicks_in_case, queued_clicks
from botsieve.workspace import Workspace


def decide_case(
    workspace: Workspace,
    month: str,
    case_id: str,
    verdict: Verdict,
    reason: str,
    *,
    kind: str | None = None,
    seen: int | None = None,
    overrule: Overrule = True,
) -> Outcome:
    """Decide a case's undecided clicks, or reverse it if all its clicks have the other verdict."""
    workspace.require("decide")
    if not (holder := case_holding(workspace, month, case_id)):
        raise NotFound(f"There is no case {case_id!r} in {month}.")
    gathered, whole = sources_in(workspace, month, holder), cases(workspace, month)
    own = gathered[gathered["case_id"] == case_id]
    [case] = (own if len(own) else whole[whole["case_id"] == holder]).to_dict("records")
    clicks, _ = clicks_in_case(queued_clicks(workspace, month), case["case_id"])
    if (undecided := clicks["verdict"].isna()).any():
        clicks = clicks[undecided]
    elif (agreeing := clicks["verdict"] == verdict).any():  # a repeat must overrule nobody
        clicks = clicks[agreeing]
    return decide_clicks(
        workspace,
        clicks,
        verdict,
        reason,
        kind=kind or (likely_kind(workspace.read(), case) if verdict == "spam" else None),
        subject=case["title"],
        seen=seen,
        overrule=overrule,
    )
