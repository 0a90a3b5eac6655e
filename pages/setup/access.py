"""The people who may sign in, and the API's tokens."""

import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.workspace.access.people import HasRole, add_person, people, set_role
from botsieve.workspace.access.roles import ROLES, Role
from botsieve.workspace.access.tokens import create_token, revoke_token, tokens
from pages.widgets.session import own_workspace
from pages.widgets.sign_in import sign_in_setup
from pages.widgets.text import plain, show_error

workspace = own_workspace()


def line(name: str, role: str, note: str, action: str | None) -> bool:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text = f"**{plain(name)}** :gray-badge[{role.capitalize()}]"
        st.markdown(text + f" :small[:gray[{plain(note)}]]" * bool(note), width="stretch")
        return action is not None and st.button(action, key=f"{action} {name}", type="tertiary")


def entry_form(label: str, action: str) -> tuple[str, Role] | None:
    with (
        st.form(action, border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input(label)
        role = st.selectbox("Role", ROLES, format_func=str.capitalize, width=120)
        return (name.strip(), role) if st.form_submit_button(action) else None


@st.dialog("Change the role?")
def ask_first(listed: HasRole, email: str, role: Role) -> None:
    st.markdown(plain(listed))
    with st.container(horizontal=True):
        if st.button(f"Change it to {role}", type="primary"):
            set_role(workspace, email, role)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()


st.caption(
    "A viewer reads and exports. An analyst also imports, scores, decides and closes months. "
    "An admin also trains models, reopens months, and changes settings and access."
)
left, right = st.columns(2, border=True)
with left:
    st.subheader("People", anchor=False)
    if not sign_in_setup():
        st.markdown(
            "Sign-in is off, so the console answers on this machine only, and whoever opens it is "
            "an admin. To share it with a team, see *Access* in `docs/operations.md`."
        )
    elif person := entry_form("E-mail address", "Give the role"):
        try:
            add_person(workspace, *person)
        except HasRole as listed:
            ask_first(listed, *person)
        except BotsieveError as error:
            show_error(error)
    for email, role in people(workspace.read()).items():
        me = email == workspace.actor
        if line(email, role, "You" * me, None if me else "Remove"):
            set_role(workspace, email, None)
            st.rerun()
with right:
    st.subheader("API tokens", anchor=False)
    if wanted := entry_form("Name of the program", "Create a token"):
        try:
            st.code(create_token(workspace, *wanted), language=None)
            st.success("Copy it now: it cannot be shown again.", icon=":material/key:")
        except BotsieveError as error:
            show_error(error)
    for token in tokens(workspace.read()):
        made = f"{token.created_by}, {token.created_at:%Y-%m-%d}"
        if not token.revoked_at and line(token.name, token.role, made, "Revoke"):
            revoke_token(workspace, token.name)
            st.rerun()
