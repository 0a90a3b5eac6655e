"""Who is at the browser, where Streamlit's OIDC login is set up."""

from collections.abc import Callable
from functools import cache

import streamlit as st

from botsieve.api.guard import SIGN_IN_FAILED, SignIn
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import people
from botsieve.workspace.access.roles import NotAllowed, Role
from botsieve.workspace.access.sign_ins import Account, SignedOut, sign_in, sign_out
from botsieve.workspace.queries import Queries
from pages.widgets.text import plain, show_error


@cache
def sign_in_setup() -> SignIn | None:
    """Read once, so that the pages and the guard before them never disagree."""
    return SignIn.of(st.secrets.get("auth")) if st.secrets.load_if_toml_exists() else None


def signed_in() -> tuple[str, Role, Callable[[Queries], Role]] | None:
    """The `actor`, `role` and `admit` of the person's Workspace. None where nobody has to sign in.

    It is looked up on every call, so that a role that is taken away is gone in open tabs too.
    """
    if not sign_in_setup():
        if people(Workspace().read()):
            raise NotAllowed(
                "This workspace lists people, so it needs sign-in, and secrets.toml has no [auth] "
                "section. Add it, or empty the list with `botsieve people remove`."
            )
        return None
    if not st.user.is_logged_in:
        raise NotAllowed("Sign in with your work account to go on.")
    account = Account.of(st.user)
    return *sign_in(Workspace(), account), account.role


def sign_in_page(refusal: NotAllowed) -> None:
    """All that is shown to somebody who is not let in."""
    with st.container(horizontal_alignment="center"), st.container(border=True, width=440):
        st.title("Sign in", anchor=False)
        st.markdown(plain(refusal))
        if SIGN_IN_FAILED in st.query_params:
            show_error(
                "The sign-in provider did not answer, or did not let you in. Try again in a "
                "moment. If it goes on, tell whoever runs Botsieve: its log has the cause."
            )
        if st.user.get("is_logged_in") and not isinstance(refusal, SignedOut):
            sign_out_button()
        elif sign_in_setup():
            st.button("Sign in", icon=":material/login:", type="primary", on_click=st.login)


def sign_out_button() -> None:
    st.button("Sign out", icon=":material/logout:", type="tertiary", on_click=_sign_out)


def _sign_out() -> None:
    try:
        sign_out(Workspace(), Account.of(st.user))
    finally:
        st.logout()
