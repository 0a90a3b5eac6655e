"""An import's report, what to do next, and the list of all imports."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from botsieve.exports.rejected import rejected_file, unmatched_file
from botsieve.ingest.history import PastImport, rejected_rows, take_back, users_scored_since
from botsieve.ingest.report import ImportReport
from botsieve.models.clicks.staleness import stale_months
from botsieve.orders.unmatched import Matching, matching
from botsieve.workspace.jobs import SCORING
from botsieve.workspace.period import local_time
from pages.widgets.jobs import begin, follow
from pages.widgets.scoring import start_scoring
from pages.widgets.session import current_workspace
from pages.widgets.text import link_to, plain

_TAKING_BACK = "Taking the import back"
_REJECTED_SHOWN = 100


def show(imports: list[PastImport]) -> None:
    """`imports` is newest first. The link names the one shown; without it, the newest is."""
    by_id = {str(past.report.import_id): past for past in imports}
    past = by_id.get(st.query_params.get("import", ""), imports[0])
    with st.container(border=True):
        _report(past)
    if len(imports) > 1:
        _all(imports)


def _report(past: PastImport) -> None:
    report, zone = past.report, current_workspace().read().site.time_zone
    st.subheader(plain(f"Import {report.import_id}: {report.file_names}"), anchor=False)
    about = f"By {past.imported_by} on {local_time(past.imported_at, zone):%F at %H:%M}."
    if report.first_time and report.last_time:
        first, last = (local_time(time, zone) for time in (report.first_time, report.last_time))
        about += f" Its {report.table} run from {first:%F %H:%M} to {last:%F %H:%M}, {zone} time."
    st.caption(plain(about))
    with st.container(horizontal=True):
        st.metric("Rows read", f"{report.read:,}", border=True)
        st.metric(f"{report.table.capitalize()} loaded", f"{report.loaded:,}", border=True)
        st.metric("Duplicates", f"{report.duplicates:,}", border=True, help="Here already.")
        st.metric("Rejected", f"{report.rejected:,}", border=True, help="Could not be read.")
        st.metric("Skipped", f"{report.skipped:,}", border=True, help="Left out on purpose.")
    if past.taken_back_at:
        follow(_TAKING_BACK)
        st.info(f"Taken back on {local_time(past.taken_back_at, zone):%F}.", icon=":material/undo:")
        return
    if report.unreviewed_months:
        st.warning(
            f"Taken as unreviewed: {', '.join(report.unreviewed_months)}. A label of 0 there "
            "means unknown, and no model learns from it. If someone did review a month and found "
            "no spam, import the file again with that month under Options, Reviewed months.",
            icon=":material/help:",
        )
    found = None
    if report.table == "orders" and report.loaded:
        with st.spinner("Finding the orders' clicks"):
            found = matching(current_workspace().read(), report.import_id)
    if notes := report.notes + (found.notes if found else []):
        st.markdown("\n".join(f"- {plain(note)}" for note in notes))
    if found and len(found.unmatched):
        _unmatched(report.import_id, found)
    if report.rejected:
        _rejected(report)
    _next_steps(past)


def _rejected(report: ImportReport) -> None:
    workspace = current_workspace()
    with st.expander("Rejected rows", icon=":material/report:"):
        rows = rejected_rows(workspace.read(), report.import_id, _REJECTED_SHOWN)
        st.dataframe(rows.rename(columns=str.capitalize), hide_index=True)
        file = partial(rejected_file, workspace, report.import_id)
        _downloads(f"rejected-{report.import_id}", report.rejected, file)


def _unmatched(import_id: int, found: Matching) -> None:
    with st.expander("Unmatched orders", icon=":material/link_off:"):
        st.caption("They are stored, and are matched as soon as their clicks are imported.")
        rows = found.unmatched[:_REJECTED_SHOWN].to_pandas().rename(columns={"time": "time (UTC)"})
        rows.columns = [name[0].upper() + name[1:].replace("_", " ") for name in rows.columns]
        st.dataframe(rows, hide_index=True, placeholder="")
        file = partial(unmatched_file, current_workspace(), import_id)
        _downloads(f"unmatched-{import_id}", len(found.unmatched), file)


def _downloads(stem: str, rows: int, file: Callable[[str], bytes]) -> None:
    with st.container(horizontal=True):
        for name, suffix in {"CSV": ".csv", "Excel": ".xlsx"}.items():
            st.download_button(
                f"All {rows:,} as {name}",
                partial(file, suffix),
                file_name=stem + suffix,
                on_click="ignore",
                icon=":material/download:",
                key=stem + suffix,
            )


def _next_steps(past: PastImport) -> None:
    jobs = [follow(SCORING, show_result=False), follow(_TAKING_BACK, show_result=False)]
    if any(job and job.active for job in jobs):
        return
    workspace, report = current_workspace(), past.report
    if report.table != "requests":
        due, page, label = bool(stale_months(workspace)), "review", "Review the flagged clicks"
    else:
        due = bool(report.loaded) and not users_scored_since(workspace.read(), past)
        page, label = "users", "See the suspect users"
    with st.container(horizontal=True, vertical_alignment="center"):
        if due:
            st.button("Score now", type="primary", on_click=start_scoring)
            st.markdown("Nothing new is flagged until it has been scored.")
        else:
            link_to(page, label=label, icon=":material/arrow_forward:")
        st.space("stretch")
        with st.popover(
            "Take back", icon=":material/undo:", disabled=not workspace.may("take back import")
        ):
            more = " and the scores of their months. It is refused if a decision rests on them"
            st.markdown(
                f"This removes the import's {report.loaded:,} {report.table}"
                f"{more * (report.table != 'orders')}."
            )
            st.button(
                f"Take back import {report.import_id}",
                type="primary",
                on_click=begin,
                args=(_TAKING_BACK, take_back),
                kwargs={"import_id": report.import_id},
            )


def _all(imports: list[PastImport]) -> None:
    zone = current_workspace().read().site.time_zone
    rows = pd.DataFrame(
        {
            "Import": past.report.import_id,
            "When": f"{local_time(past.imported_at, zone):%F %H:%M}",
            "By": past.imported_by,
            "Files": past.report.file_names,
            "As": past.report.table,
            "Months": ", ".join(past.report.months),
            "Loaded": past.report.loaded,
            "Rejected": past.report.rejected,
            "Taken back": bool(past.taken_back_at),
        }
        for past in imports
    )
    key = f"imports up to {imports[0].report.import_id}"

    def open_chosen() -> None:
        for position in st.session_state[key].selection.rows:
            st.query_params["import"] = str(rows["Import"][position])

    st.subheader("All imports", anchor=False)
    count = st.column_config.NumberColumn(format="%,d")
    st.dataframe(
        rows,
        column_config={"Loaded": count, "Rejected": count},
        hide_index=True,
        key=key,
        on_select=open_chosen,
        selection_mode="single-row",
    )
