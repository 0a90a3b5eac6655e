"""Confirm, clear and undo, with a reason and a kind: for clicks and for users' weeks.

A button's callback is given the rows of the run that drew it, and its key changes with them. So a
press decides what was on screen, or nothing.
"""

import hashlib
from collections.abc import Callable, Sequence
from datetime import date

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.models.explanation import Explanation
from botsieve.review.decisions import KINDS, Outcome, Verdict, decide_user, undo
from botsieve.review.history import last_decision_id
from botsieve.wording import counted
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

Decide = Callable[[Verdict, str, str | None], Outcome]
"""Takes the verdict, the reason and the kind."""

VERDICTS = {
    "spam": ":red-badge[:material/block: Confirmed]",
    "ham": ":blue-badge[:material/check: Cleared]",
}


def decision_bar(
    shown: str,
    decide: Decide,
    *,
    default_reason: str | None = None,
    kind: str | None = None,
    disabled: bool = False,
    shortcuts: bool = True,
) -> None:
    """One to a page. `shown` must change whenever what `decide` would decide does.

    With `default_reason`, the reason may be left empty.
    """
    key = f"decide {fingerprint([shown])}"
    disabled = disabled or not current_workspace().may("decide")
    with st.container(horizontal=True, gap="xsmall"):
        st.text_input(
            "Reason",
            key=f"{key} reason",
            placeholder="Reason (optional)" if default_reason else "Reason",
            label_visibility="collapsed",
            on_change="ignore",
            disabled=disabled,
        )
        st.selectbox(
            "Kind of spam",
            KINDS,
            index=KINDS.index(kind) if kind else None,
            format_func=str.capitalize,
            key=f"{key} kind",
            placeholder="Kind of spam",
            label_visibility="collapsed",
            on_change="ignore",
            width=140,
            disabled=disabled,
        )
        for verdict, label, icon, shortcut in (
            ("spam", "Confirm spam", ":material/block:", "S"),
            ("ham", "Clear", ":material/check:", "H"),
        ):
            st.button(
                label,
                key=f"{key} {verdict}",
                icon=icon,
                type="primary" if verdict == "spam" else "secondary",
                shortcut=shortcut if shortcuts else None,
                disabled=disabled,
                on_click=_decide,
                args=(key, decide, verdict, default_reason),
            )
        undo_button()
    show_notice()


def decide_weeks(
    user_id: str, period_starts: Sequence[date], explanation: Explanation | None = None
) -> None:
    """The bar for some of a user's weeks, named by their Mondays."""
    seen = last_decision_id(current_workspace().read())

    def decide(verdict: Verdict, reason: str, kind: str | None) -> Outcome:
        return decide_user(
            current_workspace(),
            user_id,
            period_starts,
            verdict,
            reason,
            kind=kind,
            explanation=explanation,
            seen=seen,
        )

    decision_bar(f"{user_id} {list(period_starts)}", decide, disabled=not len(period_starts))


def undo_button() -> None:
    """Takes back this tab's decisions, the latest first."""
    latest = _made()[-1] if _made() else None
    st.button(
        "Undo",
        key=f"undo {latest and latest.decision_id}",
        icon=":material/undo:",
        shortcut="U",
        help=f"Take back: {latest}" if latest else "You have decided nothing in this tab yet.",
        disabled=not latest,
        on_click=_undo,
        args=(latest and latest.decision_id,),
    )


def report(outcome: Outcome) -> None:
    """Say what was decided, and make it the next thing that Undo takes back."""
    st.session_state.done = str(outcome)
    if outcome.decision_id:
        _made().append(outcome)


def show_notice() -> None:
    """What came of the last press."""
    place = st.empty()  # always there, so that a table below it is not drawn anew
    if refusal := st.session_state.pop("refusal", None):
        place.warning(plain(refusal), icon=":material/warning:")
    if done := st.session_state.pop("done", None):
        st.toast(plain(done), icon=":material/done_all:")


def show_history(decisions: pd.DataFrame, limit: int = 5) -> None:
    """Rows of `review.history.history`, each with its evidence and an undo."""
    for entry in decisions.head(limit).fillna("").to_dict("records"):
        size = counted(
            *((entry["weeks"], "week") if entry["weeks"] else (entry["clicks"], "click"))
        )
        what = ", ".join(filter(None, [entry["subject"], f"{size} in {entry['months']}"]))
        who = entry["decided_by"] + {"standing": ", by standing decision"}.get(entry["method"], "")
        undone = f" :gray-badge[Undone by {plain(entry['undone_by'])}]" * bool(entry["undone_by"])
        why = " · ".join(filter(None, [entry["kind"].capitalize(), entry["reason"]]))
        with st.container(horizontal=True, vertical_alignment="top", wrap=False, gap="xsmall"):
            st.markdown(
                f"{VERDICTS[entry['verdict']]}{undone} {plain(what)}  \n"
                f":small[:gray[{plain(who)}, {entry['decided_at']:%Y-%m-%d %H:%M}: {plain(why)}]]",
                help=plain("\n".join(filter(None, [entry["facts"], *entry["reasons"]]))) or None,
                width="stretch",
            )
            if not entry["undone_by"] and current_workspace().may("undo"):
                st.button(
                    "Take back",
                    key=f"take back {entry['decision_id']}",
                    type="tertiary",
                    icon=":material/undo:",
                    on_click=_undo,
                    args=(entry["decision_id"],),
                )
    if len(decisions) > limit:
        st.caption(f"And {len(decisions) - limit:,} earlier.")


def fingerprint(values: Sequence[object] | pd.DataFrame) -> str:
    """A short key that changes with the values or their order."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values), index=False)
    return hashlib.sha256(hashes.to_numpy().tobytes()).hexdigest()[:16]


def _made() -> list[Outcome]:
    made: list[Outcome] = st.session_state.setdefault(f"made in {current_workspace().path}", [])
    return made


def _decide(key: str, decide: Decide, verdict: Verdict, default_reason: str | None) -> None:
    reason = st.session_state[f"{key} reason"].strip()
    if default_reason and not reason:
        reason = f"Reviewed: {default_reason if verdict == 'spam' else 'ordinary traffic'}"
    try:
        kind = st.session_state[f"{key} kind"] if verdict == "spam" else None
        outcome = decide(verdict, reason, kind)
    except BotsieveError as error:
        st.session_state.refusal = str(error)
        return
    report(outcome)


def _undo(decision_id: int) -> None:
    _made()[:] = [outcome for outcome in _made() if outcome.decision_id != decision_id]
    try:
        st.session_state.done = undo(current_workspace(), decision_id)
        st.session_state.undone = decision_id
    except BotsieveError as error:
        st.session_state.refusal = str(error)
