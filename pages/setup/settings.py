"""Every setting, by section."""

import streamlit as st

from botsieve.settings import sections
from pages.setup.settings_form import settings_form

for tab, section in zip(
    st.tabs(["AANet" if name == "aanet" else name.capitalize() for name in sections()]),
    sections().values(),
    strict=True,
):
    with tab, st.container(width=640):
        st.caption(section.__doc__)
        settings_form(section)
