import pytest

from botsieve.errors import BotsieveError
from botsieve.settings import as_typed, change_settings, sections


def test_a_value_is_read_as_a_person_types_it_and_enters_the_audit_trail(workspace):
    change_settings(workspace, "site", {"neighbours": "fi, no"})
    assert workspace.read().site.region == ["SE", "FI", "NO"]
    assert "['NO', 'DK'] → ['FI', 'NO']" in workspace.read().value("SELECT summary FROM audit")


@pytest.mark.parametrize(
    ("section", "changes", "message"),
    [
        ("sight", {}, "no section 'sight'"),
        ("site", {"zone": "UTC"}, "site has no setting 'zone'"),
        ("site", {"home_country": "Sweden"}, "site.home_country"),
        ("site", {"time_zone": "Sweden"}, "'Sweden' is not a time zone"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(workspace, section, changes, message):
    with pytest.raises(BotsieveError, match=message):
        change_settings(workspace, section, changes)


def test_what_the_form_shows_reads_back_as_the_same_setting(workspace):
    assert [as_typed(value) for value in (["NO", "DK"], [], ["a,b"], ["12"])] == [
        "NO, DK", "", '["a,b"]', '["12"]',
    ]  # fmt: skip
    for name, section in sections().items():
        lists = {k: v for k, v in section().model_dump(mode="json").items() if isinstance(v, list)}
        if typed := {field: as_typed(value) for field, value in lists.items()}:
            assert change_settings(workspace, name, typed) == section()
