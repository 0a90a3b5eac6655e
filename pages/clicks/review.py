"""The monthly review: the queue of cases, bulk decisions, the spot check and what was decided."""

import streamlit as st

from botsieve.review.cases import cases, progress_of
from botsieve.review.closed_months import is_closed
from botsieve.review.history import history
from pages.clicks.bulk import review_in_bulk
from pages.clicks.case import review_cases
from pages.clicks.rises import point_to_rises
from pages.clicks.spot_checks import review_spot_checks
from pages.widgets.deciding import show_notice
from pages.widgets.history import show_history
from pages.widgets.scoring import offer_if_stale
from pages.widgets.session import currency, current_workspace, pick_month

workspace = current_workspace()
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    month = pick_month()
    view = st.segmented_control(
        "View",
        ["Cases", "Bulk", "Spot check", "Decisions"],
        default="Cases",
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
    )
    queue = cases(workspace, month)
    if not queue.empty:
        progress = progress_of(queue, currency())
        st.progress(progress.share, progress.text)

if not is_closed(workspace.read(), month):
    offer_if_stale(month)
if queue.empty and month not in workspace.read().months("click_scores"):
    st.stop()
if queue["amount"].sum() and (unpriced := queue["unpriced"].sum()):
    st.caption(
        f":orange[:material/warning:] Flagged clicks with no price: {unpriced:,}. "
        "They count for nothing in the amounts until you add a rate for them on the Rates page."
    )

if view == "Cases":
    review_cases(month, queue)
    point_to_rises(month)
elif view == "Bulk":
    review_in_bulk(month, queue)
elif view == "Spot check":
    review_spot_checks(month)
else:
    show_notice()
    decisions = history(workspace, month=month)
    if decisions.empty:
        st.info(f"Nothing has been decided in {month} yet.", icon=":material/history:")
    with st.container(width=900):
        listing = st.container()
        page = st.pagination(-(-len(decisions) // 15)) if len(decisions) > 15 else 1
        with listing:
            show_history(decisions[15 * (page - 1) : 15 * page], limit=15)
