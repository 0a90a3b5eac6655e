"""Who is at the browser, where Streamlit's OIDC login is set up."""

from functools import cache

import streamlit as st

from botsieve.api.guard import SignIn
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import people, role_of
from botsieve.workspace.access.roles import NotAllowed, Role
from pages.widgets.text import plain


@cache
def sign_in_setup() -> SignIn | None:
    """Read once, so that the pages and the guard before them never disagree."""
    return SignIn.of(st.secrets.get("auth")) if st.secrets.load_if_toml_exists() else None


def signed_in() -> tuple[str, Role] | None:
    """The person's address and role, or None where nobody has to sign in.

    It is looked up on every call, so that a role that is taken away is gone in open tabs too.
    """
    snapshot = Workspace().read()
    if not sign_in_setup():
        if people(snapshot):
            raise NotAllowed(
                "This workspace lists people, so it needs sign-in, and secrets.toml has no [auth] "
                "section. Add it, or empty the list with `botsieve people remove`."
            )
        return None
    if not st.user.is_logged_in:
        raise NotAllowed("Sign in with your work account to go on.")
    email = str(st.user.get("email") or "").lower()
    if not email or str(st.user.get("email_verified")).lower() == "false":
        raise NotAllowed("Your account has no verified e-mail address, and roles go by it.")
    if not (role := role_of(snapshot, email)):
        raise NotAllowed(f"{email} has no role here yet. Ask an admin to give you one.")
    return email, role


def sign_in_page(refusal: NotAllowed) -> None:
    """All that is shown to somebody who is not let in."""
    with st.container(horizontal_alignment="center"), st.container(border=True, width=440):
        st.title("Sign in", anchor=False)
        st.markdown(plain(refusal))
        if st.user.get("is_logged_in"):
            sign_out_button()
        elif sign_in_setup():
            st.button("Sign in", icon=":material/login:", type="primary", on_click=st.login)


def sign_out_button() -> None:
    st.button("Sign out", icon=":material/logout:", type="tertiary", on_click=st.logout)
