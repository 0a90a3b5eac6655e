"""Confirm, clear and undo, with a reason and a kind: for clicks and for users' weeks.

A button's callback is given the rows of the run that drew it, and its key changes with them. So a
press decides what was on screen, or nothing. Likewise it overrules only those decisions whose
warning was drawn with it.
"""

import hashlib
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.review.decisions import KINDS, Outcome, Verdict, undo
from botsieve.review.overruling import AlreadyDecided
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Ruling:
    """What a press says, and the decisions that the analyst has been warned of."""

    verdict: Verdict
    reason: str
    kind: str | None
    overrule: frozenset[int]


class Once(Generic[_Result]):
    """Lets the buttons of one run act once.

    A second press can arrive before the page is redrawn, and cuts the first one's run short. It is
    given the first one's result, to finish reporting it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._result: _Result | None = None

    def __call__(self, act: Callable[[], _Result]) -> _Result:
        with self._lock:
            if self._result is None:
                self._result = act()
            return self._result


def decision_bar(
    about: str,
    shown: str,
    decide: Callable[[Ruling], Outcome],
    *,
    decided_in: Collection[int],
    then: Callable[[Outcome], None] | None = None,
    default_reason: str | None = None,
    kind: str | None = None,
    disabled: bool = False,
    shortcuts: bool = True,
) -> None:
    """One to a page. `shown` must change whenever what `decide` would decide does.

    A typed reason is kept while the bar is `about` the same thing, until a decision is recorded.
    With `default_reason` it may be left empty. `decided_in` are the decisions that hold for the
    rows on screen, which are those that a second press can overrule.
    """
    state, once = st.session_state, Once[Outcome]()
    form = f"decide {fingerprint([about, str(state.get('decisions reported', 0))])}"
    warned_verdict, warned = state.pop("warned", (None, frozenset()))
    warned = warned.intersection(decided_in)
    disabled = disabled or not current_workspace().may("decide")

    def ruling(verdict: Verdict) -> Ruling:
        reason = state[f"{form} reason"].strip()
        if default_reason and not reason:
            reason = f"Reviewed: {default_reason if verdict == 'spam' else 'ordinary traffic'}"
        chosen_kind = state[f"{form} kind"] if verdict == "spam" else None
        overrule = warned if verdict == warned_verdict else frozenset()
        return Ruling(verdict, reason, chosen_kind, overrule)

    def press(verdict: Verdict) -> None:
        record(verdict, lambda: once(lambda: decide(ruling(verdict))), then)

    with st.container(horizontal=True, gap="xsmall"):
        st.text_input(
            "Reason",
            key=f"{form} reason",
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
            key=f"{form} kind",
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
                key=f"{form} {fingerprint([shown, str(sorted(warned))])} {verdict}",
                icon=icon,
                type="primary" if verdict == "spam" else "secondary",
                shortcut=shortcut if shortcuts else None,
                disabled=disabled,
                on_click=press,
                args=(verdict,),
            )
        undo_button()
    show_notice("Press again to decide all the same." if warned else "")


def record(
    verdict: Verdict, decide: Callable[[], Outcome], then: Callable[[Outcome], None] | None = None
) -> None:
    """In a callback: decide, say what came of it, and make it the next thing to undo."""
    state = st.session_state
    try:
        outcome = decide()
    except BotsieveError as error:
        state.refusal = str(error)
        if isinstance(error, AlreadyDecided):
            state.warned = verdict, error.by
        return
    state.done = str(outcome)
    state["decisions reported"] = state.get("decisions reported", 0) + 1
    if outcome.decision_id and outcome not in _made():
        _made().append(outcome)
    if then:
        then(outcome)


def undo_button() -> None:
    """Takes back this tab's decisions, the latest first."""
    latest = _made()[-1] if _made() else None
    st.button(
        "Undo",
        key=f"undo {latest and latest.decision_id}",
        icon=":material/undo:",
        shortcut="U",
        help=plain(f"Take back, in {', '.join(latest.months)}: {latest}")
        if latest
        else "You have decided nothing in this tab yet.",
        disabled=not latest,
        on_click=_undo_latest,
        args=(latest, Once[str]()),
    )


def take_back(decision_id: int, once: Once[str], *, overrule: bool) -> None:
    """In a callback: undo a decision, and say what came of it. Raises what `undo` does."""
    workspace = current_workspace()
    st.session_state.done = once(lambda: undo(workspace, decision_id, overrule=overrule))
    st.session_state.undone = decision_id
    _forget(decision_id)


def show_notice(remedy: str = "") -> None:
    """What came of the last press."""
    place = st.empty()  # always there, so that a table below it is not drawn anew
    st.session_state.pop("warned", None)
    if refusal := st.session_state.pop("refusal", None):
        place.warning(plain(f"{refusal} {remedy}".strip()), icon=":material/warning:")
    if done := st.session_state.pop("done", None):
        st.toast(plain(done), icon=":material/done_all:")


def fingerprint(values: Sequence[object] | pd.DataFrame) -> str:
    """A short key that changes with the values or their order."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values), index=False)
    return hashlib.sha256(hashes.to_numpy().tobytes()).hexdigest()[:16]


def _made() -> list[Outcome]:
    made: list[Outcome] = st.session_state.setdefault(f"made in {current_workspace().path}", [])
    return made


def _forget(decision_id: int) -> None:
    _made()[:] = [outcome for outcome in _made() if outcome.decision_id != decision_id]


def _undo_latest(latest: Outcome, once: Once[str]) -> None:
    assert latest.decision_id
    try:
        # It is this tab's own, whatever name the tab has been given since.
        take_back(latest.decision_id, once, overrule=True)
    except BotsieveError as error:
        st.session_state.refusal = str(error)
        _forget(latest.decision_id)
        return
    month = st.query_params.get("month")
    if latest.unit == "click" and month and month not in latest.months:
        st.query_params["month"] = latest.months[0]
