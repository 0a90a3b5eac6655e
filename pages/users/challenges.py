"""Send doubtful users to a CAPTCHA, bring the results back as labels, and compare two models."""

import streamlit as st

from botsieve.review.challenges.rounds import list_rounds
from pages.users.challenge_steps import draw_form, pick_round, results_form, show_round
from pages.widgets.scoring import offer_if_users_stale
from pages.widgets.session import current_workspace
from pages.widgets.text import dead_end

if not current_workspace().read().count("requests"):
    dead_end("There are no requests in this workspace yet.", "import_logs", "Import logs")

offer_if_users_stale()
st.caption(
    "Hand a list of users to your gateway, which shows each a CAPTCHA. Those who fail count as "
    "crawlers, and those who pass as people, the next time that a model of users is trained."
)
drawing, importing = st.columns(2, border=True)
with drawing:
    draw_form()
rounds = list_rounds(current_workspace().read())
with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
    round_id = pick_round(rounds) if rounds else None
with importing:
    results_form(round_id)

if round_id:
    show_round(round_id, bar)
else:
    st.info("No round has been drawn yet. Draw one above, and its list and results appear here.")
