"""What the first page shows in an empty workspace."""

import streamlit as st

from pages.menu import script_of
from pages.widgets.session import enter_sample, may


def welcome() -> None:
    st.markdown(
        "Botsieve finds bot clicks and location crawlers in your logs, shows you why, and records "
        "what you decide. Everything stays on this machine."
    )
    left, right = st.columns(2, border=True, width=860)
    with left:
        st.subheader(":material/science: Look around first", anchor=False)
        st.markdown(
            "Three simulated months of a price-comparison site, with a month that waits for "
            "review. It takes a minute or two, and is kept apart from your own data."
        )
        st.button("Try the sample", type="primary", on_click=enter_sample)
    with right:
        st.subheader(":material/upload_file: Start with your own", anchor=False)
        st.markdown(
            "Click tables as CSV, Excel, Parquet or JSON Lines, or a web server's access log. "
            "A time and an address are enough, and no labels are needed."
        )
        if st.button("Import my logs", disabled=not may("import clicks")):
            st.switch_page(script_of("import_logs"))
