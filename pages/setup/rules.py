"""What puts clicks in the queue besides the model, and what is confirmed without review."""

import streamlit as st

from botsieve.causes.registry import RULES
from botsieve.causes.settings import SpikeSettings
from botsieve.review.settings import ReviewSettings
from pages.setup.own_rules import show_own_rules
from pages.setup.rule_form import limits_form, rule_card
from pages.widgets.scoring import offer_if_stale
from pages.widgets.session import pick_month

month = pick_month()
offer_if_stale(month)
show_own_rules(month)
for cause in RULES.values():
    rule_card(month, cause)

left, right = st.columns(2)
with left.container(border=True):
    st.subheader("Spikes", anchor=False)
    st.caption("Attacks on one store, found without labels. A change counts from the next scoring.")
    limits_form(SpikeSettings, list(SpikeSettings.model_fields))
with right.container(border=True):
    st.subheader("Automatic confirmation", anchor=False)
    st.caption(ReviewSettings.model_fields["automatic"].description)
    limits_form(ReviewSettings, ["automatic", "automatic_score", "automatic_cap"])
