"""Tick which URL shapes of the imported logs are clicks, see the effect, and apply it."""

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.ingest.settings import ImportSettings
from botsieve.ingest.shapes.commonest import CommonShape, Survey, commonest_shapes, from_ticks
from botsieve.ingest.shapes.recount import Effect, preview_recount, recount
from botsieve.ingest.shapes.shape import Shape
from botsieve.wording import counted
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace, may
from pages.widgets.text import plain, show_error

_COUNTING = "Counting the clicks again"
_WIDTHS = (5, 1.1, 1.1, 3)
_STORES_SHOWN = 10


@st.cache_resource(max_entries=2, show_spinner="Looking at the URLs")
def _survey(revision: str) -> Survey:
    return commonest_shapes(current_workspace())


@st.cache_resource(max_entries=4, show_spinner="Working out the effect")
def _effect(revision: str, settings: str) -> Effect:
    return preview_recount(current_workspace(), ImportSettings.model_validate_json(settings))


def show() -> None:
    st.subheader("Which URLs are clicks", anchor=False)
    job = follow(_COUNTING)
    if job and job.active:
        return
    snapshot = current_workspace().read()
    survey, stored = _survey(snapshot.revision), snapshot.settings(ImportSettings)
    st.caption(
        f"The commonest shapes in the newest {counted(survey.lines, 'line')}; \\* is a part that "
        "varies. Assets, errors, prefetches and HEAD requests are never clicks, and are left out "
        "here. What you untick is kept as evidence, and can be ticked again."
    )
    # Other settings start the form afresh.
    key = f"shapes {snapshot.root} {stored.model_dump_json()}"
    with st.form(key):
        titles = ("Click", "Requests", "Clicks now", "The part that names the store")
        for column, title in zip(st.columns(_WIDTHS), titles, strict=True):
            column.markdown(f"**{title}**")
        ticks = [_row(common, stored, key) for common in survey.shapes]
        tick, requests, clicks, _ = st.columns(_WIDTHS, vertical_alignment="center")
        others = tick.checkbox("All other pages", stored.other_pages_count, key=f"{key} rest")
        requests.markdown(f"{survey.other_requests:,}")
        clicks.markdown(f"{survey.other_clicks:,}")
        if st.form_submit_button("Show the effect", icon=":material/preview:"):
            st.session_state.previewed_shapes = key
    if st.session_state.get("previewed_shapes") != key:
        return
    try:
        chosen = from_ticks(current_workspace(), ticks, others=others)
    except BotsieveError as error:
        show_error(error)
        return
    _offer(_effect(snapshot.revision, chosen.model_dump_json()), chosen, stored)


def _row(common: CommonShape, stored: ImportSettings, key: str) -> tuple[CommonShape, Shape, bool]:
    tick, requests, clicks, store = st.columns(_WIDTHS, vertical_alignment="center")
    unnamed, choices = Shape(common.shape.parts), common.store_choices
    ticked = tick.checkbox(
        plain(unnamed),
        stored.shapes.get(common.shape, bool(common.clicks)),
        key=f"{key} tick {unnamed}",
        help=plain(f"Such as {common.example[:200]}") if common.example else None,
    )
    requests.markdown(f"{common.requests:,}")
    why_not = f"The others are mostly {common.why_not}." if common.why_not else None
    clicks.markdown(f"{common.clicks:,}", help=why_not)
    labels = {str(unnamed): "None"} | {
        str(shape): _way(shape, names) for shape, names in choices.items()
    }
    chosen = store.selectbox(
        plain(f"Store in {unnamed}"),
        labels,
        list(labels).index(str(common.shape)),
        format_func=labels.__getitem__,
        key=f"{key} store {unnamed}",
        label_visibility="collapsed",
        disabled=not choices,
    )
    return common, Shape.read(chosen), ticked


def _way(shape: Shape, names: list[str]) -> str:
    where = f"Part {shape.store + 1}" if isinstance(shape.store, int) else f"?{shape.store}="
    return f"{where}  {', '.join(name[:24] for name in names)}"


def _offer(effect: Effect, chosen: ImportSettings, stored: ImportSettings) -> None:
    with st.container(border=True):
        left, right = st.columns(2, gap="large")
        with left.container(horizontal=True):
            st.metric("Clicks now", f"{effect.before:,}")
            st.metric("Clicks after", f"{effect.after:,}")
        notes = effect.notes if effect.months else ["No stored click changes.", *effect.notes]
        left.markdown("\n".join(f"- {plain(note)}" for note in notes))
        changed = [(name, change) for name, change in effect.stores.items() if change]
        if changed:
            changed.sort(key=lambda pair: -abs(pair[1]))
            right.dataframe(
                pd.DataFrame(changed[:_STORES_SHOWN], columns=["Filed under", "Clicks"]),
                column_config={"Clicks": st.column_config.NumberColumn(format="%+,d")},
                hide_index=True,
            )
        if effect.months or chosen != stored:
            left.caption(
                "This holds for later imports too. Every decision stays."
                + f" {', '.join(effect.months)} must then be scored again." * bool(effect.months)
            )
            left.button(
                "Apply",
                type="primary",
                on_click=_apply,
                args=[chosen],
                disabled=not may("count clicks again"),
                help=None if may("count clicks again") else "This takes the admin role.",
            )


def _apply(chosen: ImportSettings) -> None:
    del st.session_state.previewed_shapes
    begin(_COUNTING, recount, settings=chosen)
