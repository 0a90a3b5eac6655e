import subprocess
import sys
from pathlib import Path

import pytest

from botsieve.causes.cause import OwnCases
from botsieve.causes.registry import CAUSES
from botsieve.causes.settings import RuleSettings, SpikeSettings

HERE = Path(__file__).parent


def python(program, *arguments):
    """The list of causes is made once in a process, so these tests need one of their own."""
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_one_file_adds_a_cause_everywhere(tmp_path):
    program = (
        "import sys, pytest, botsieve.causes\n"
        "botsieve.causes.__path__.append(sys.argv[1])\n"
        "sys.exit(pytest.main(sys.argv[2:]))"
    )
    options = ["-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "inner"]
    assert "3 passed" in python(program, HERE / "added", HERE / "with_added_cause.py", *options)


def test_listing_the_causes_loads_no_model_library():
    loaded = python("import sys, botsieve.causes.settings; print(*sys.modules)").split()
    assert {"numba", "scipy", "shap", "sklearn", "torch", "xgboost"}.isdisjoint(loaded)


def test_the_sections_are_stored_as_they_always_were():
    """The stored text goes into the digest that tells whether a month must be scored again."""
    assert (
        RuleSettings()
        .model_dump_json(exclude={"own_agents", "impostor"})
        .startswith(
            '{"declared_crawler":true,"data_centre":true,"data_centre_clicks":60,'
            '"repeat_click":true,"repeat_seconds":10,"repeat_allowed":4'
        )
    )
    assert (
        SpikeSettings()
        .model_dump_json()
        .startswith(
            '{"swarms":true,"certainty":0.6,"patient_sources":true,"patient_days":5,'
            '"patient_clicks":25,"rotating_subnets":true'
        )
    )


@pytest.mark.parametrize("cause", CAUSES.values(), ids=list(CAUSES))
def test_a_definition_holds_together(cause):
    assert cause.name.isidentifier()
    assert (cause.find is None) == (cause.limits is None)
    assert cause.is_rule or not cause.may_stand
    if cause.limits:
        assert next(iter(cause.limits.model_fields.values())).annotation is bool


def test_no_two_causes_share_a_kind_of_case():
    kinds = [cause.cases.kind for cause in CAUSES.values() if isinstance(cause.cases, OwnCases)]
    kinds += ["address", "visitor", "subnet", "network", "user", "browser", "finding", "scattered"]
    assert len(kinds) == len(set(kinds))
