"""All clicks of any days: filter them, split them, go down to the rows, and make a rule."""

import streamlit as st

from pages.clicks.explored_rows import show_rows
from pages.clicks.explored_splits import show_splits
from pages.clicks.filter_bar import adopt_old_link, filter_box, filter_chips, pick_days, pick_view
from pages.widgets.own_rule_form import save_as_rule
from pages.widgets.session import current_workspace

adopt_old_link()
with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
    period = pick_days()
    where = filter_box()
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    view = pick_view()
    filter_chips(where)
    st.space("stretch")
    save_as_rule(where)

if not current_workspace().read().months("clicks", period):
    st.info("There are no clicks on these days.", icon=":material/search_off:")
elif view == "Splits":
    show_splits(period, where)
else:
    show_rows(period, where)
