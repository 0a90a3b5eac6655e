"""Many open cases as one decision, with a preview and one undo."""

import pandas as pd
import streamlit as st

from botsieve.causes.registry import causes_in, titles
from botsieve.review.cases import open_cases
from botsieve.review.prices import rounded
from botsieve.review.queue import queued_clicks
from botsieve.wording import counted
from pages.clicks.click_table import clicks_bar, stake
from pages.clicks.picking import Picker
from pages.widgets.deciding import show_notice, undo_button
from pages.widgets.session import currency, current_workspace, worded
from pages.widgets.text import plain


def review_in_bulk(month: str, queue: pd.DataFrame) -> None:
    snapshot = current_workspace().read()
    known = causes_in(snapshot)
    found = set(queue["causes"].explode())
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        causes = st.pills(
            "Flagged by",
            [name for name in known if name in found],
            format_func=lambda name: plain(known[name].title),
            selection_mode="multi",
        )
        scores = st.slider("Score", 0.0, 1.0, (0.0, 1.0), width=200)
    queue = open_cases(queue, causes, scores)
    if queue.empty:
        st.info("No open case matches.", icon=":material/filter_alt_off:")
        undo_button()
        show_notice()
        return
    picker = Picker(f"bulk {month}", queue["case_id"])
    clicks = queued_clicks(current_workspace(), month)
    clicks = clicks[(clicks["status"] == "open") & clicks["case_id"].isin(queue["case_id"])]

    def chosen() -> pd.DataFrame:
        return clicks[clicks["case_id"].isin(picker.ticked())]

    clicks_bar(
        f"{month} bulk",
        clicks,
        lambda rows: f"{counted(rows['case_id'].nunique(), 'case')} in bulk",
        chosen=chosen,
        then=lambda _: picker.forget(),
        shortcuts=False,
    )
    # Between the bar and the table, this line also keeps the table's toolbar off the buttons.
    if len(preview := chosen()):
        count = preview["store_id"].nunique()
        stores = worded(f", at {counted(count, 'store')}") if count else ""
        st.markdown(f"**{counted(len(picker.ticked()), 'case')}: {stake(preview)}{stores}.**")
    else:
        st.markdown("Tick cases to see what is at stake. The box in the header ticks them all.")
    picker.draw(
        queue.assign(
            causes=queue["causes"].map(lambda names: titles(snapshot, names)),
            amount=rounded(queue["open_amount"]).where(queue["unpriced"] < queue["clicks"]),
        ),
        {
            "title": "Case",
            "open_clicks": st.column_config.NumberColumn("Clicks", format="%,d"),
            "amount": st.column_config.NumberColumn(currency(), format="%,.2f"),
            "model_score": st.column_config.ProgressColumn("Score", format="%.2f", max_value=1),
            "addresses": "Addresses",
            "stores": worded("Stores"),
            "causes": "Flagged by",
            "host": "Network",
        },
    )
