import pytest

from botsieve.errors import BotsieveError
from botsieve.exports.export import export
from botsieve.upkeep.backup import backup, restore
from botsieve.workspace import Workspace
from botsieve.workspace.access.people import people, set_role
from botsieve.workspace.access.roles import NotAllowed
from botsieve.workspace.access.sign_ins import Account, SignedOut, sign_in, sign_out
from builders import clicks, store

ANNA = "anna@example.com"


def account(**claims):
    usual = {"iss": "https://login.example.com", "sub": "1", "email": "Anna@example.com", "iat": 1}
    return Account.of(usual | claims)


@pytest.fixture
def team(workspace):
    set_role(workspace, ANNA, "analyst")
    return workspace


@pytest.mark.parametrize("other", [{"sub": "2"}, {"iss": "https://login.example.org"}])
def test_the_first_sign_in_binds_the_address_until_it_is_removed(team, other):
    assert sign_in(team, account()) == (ANNA, "analyst")
    set_role(team, ANNA, "admin")
    with pytest.raises(NotAllowed, match="belongs to another account"):
        sign_in(team, account(**other))
    set_role(team, ANNA, None)
    set_role(team, ANNA, "viewer")
    assert sign_in(team, account(**other)) == (ANNA, "viewer")


def test_a_bound_account_keeps_its_own_name_whatever_address_it_claims(team):
    set_role(team, "admin@example.com", "admin")
    sign_in(team, account())
    assert sign_in(team, account(email="admin@example.com", iat=2)) == (ANNA, "analyst")


@pytest.mark.parametrize(
    "claims",
    [{"email_verified": False}, {"email_verified": "false"}, {"xms_edov": False}, {"email": None}],
)
def test_an_unverified_address_is_neither_let_in_nor_bound(team, claims):
    with pytest.raises(NotAllowed, match="no verified e-mail address"):
        sign_in(team, account(sub="2", **claims))
    assert sign_in(team, account()) == (ANNA, "analyst")


def test_a_sign_in_is_written_once(team):
    sign_in(team, account())
    before = team.read().revision
    sign_in(team, account())
    assert team.read().revision == before


@pytest.mark.slow
def test_a_sign_out_ends_each_of_the_persons_sign_ins_for_good(team, tmp_path):
    for each in account(), account(iat=2):
        sign_in(team, each)
    backup(team, tmp_path / "b.zip")
    sign_out(team, account(sub="2"))  # refused at the door, with the same address
    sign_in(team, account())
    sign_out(team, account())
    restore(team, tmp_path / "b.zip", replace=True)
    for each in account(), account(iat=2):
        with pytest.raises(SignedOut):
            sign_in(team, each)
    assert sign_in(team, account(iat=3)) == (ANNA, "analyst")


def test_what_an_open_page_holds_follows_the_persons_role(team, tmp_path):
    store(team, "clicks", clicks("10:00 192.0.2.1 s1"))
    held = Workspace(team.path, *sign_in(team, account()), account().role)
    set_role(team, ANNA, "viewer")
    with pytest.raises(NotAllowed, match="has the viewer role"), held.write("decide"):
        pass
    export(held, "spam", tmp_path / "spam.csv", "2025-11")
    set_role(team, ANNA, None)
    with pytest.raises(NotAllowed, match="has no role here"):
        export(held, "spam", tmp_path / "spam.csv", "2025-11")


def test_adding_a_person_again_demotes_them_only_if_the_role_is_named(team, botsieve):
    with pytest.raises(BotsieveError, match="has the analyst role already"):
        botsieve(team, "people", "add", "Anna@example.com")
    assert people(team.read()) == {ANNA: "analyst"}
    said = botsieve(team, "people", "add", ANNA, "--role", "viewer")
    assert said == f"Gave {ANNA} the viewer role in place of analyst.\n"
