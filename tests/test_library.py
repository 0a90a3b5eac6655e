"""What a program written against version 0.1.0 and its docs may rely on."""

import inspect
import pkgutil
import runpy
import tomllib
import typing
from importlib.util import find_spec
from pathlib import Path

import pytest

import botsieve
from billing.bills import NOVEMBER, november

# Each with its parameters, in their order.
FUNCTIONS = {
    "Workspace": "path actor role",
    "import_clicks": "workspace paths options progress",
    "import_requests": "workspace paths options progress",
    "ImportOptions": "zone encoding day_order decimal_mark mapping reviewed unreviewed",
    "train_clicks": "workspace until model features labels activate progress",
    "train_users": "workspace until model labels activate progress",
    "score_month": "workspace month progress",
    "cases": "workspace month",
    "queued_clicks": "workspace month",
    "explain_clicks": "workspace clicks",
    "explain_user": "workspace user_id period_start",
    "decide_clicks": "workspace clicks verdict reason kind subject explanation seen method",
    "decide_user": "workspace user_id period_starts verdict reason kind explanation seen",
    "undo": "workspace decision_id reason",
    "export": "workspace what output month store version progress",
    "import_files": "workspace table paths options progress",
    "read_files": "workspace table paths options",
    "read_model": "folder",
    "score_requests": "model requests zone norms",
    "simulate_clicks": "world",
    "World": "seed start months clicks_per_month spam_share new_attacks_from unreviewed_months "
    "app_users",
}
RETURNED_FIELDS = {
    "import_clicks import_requests import_files": """
        import_id table files simulated read loaded duplicates rejections skips first_time
        last_time months labels_taken spam_labels_kept unreviewed_months replaced_characters
        remarks rejected skipped file_names notes""",
    "train_clicks train_users": """
        format_version model_id subject algorithm preset labels starter simulated trained_at
        first_time last_time rows positives features typical slope intercept threshold held_out
        learning_curve libraries measured_on held_out_text""",
    "explain_clicks explain_user": "model_id base reasons rows log_odds score for_spam",
    "decide_clicks decide_user": "decision_id verdict unit decided unchanged",
    "read_files": "rows rejected report",
    "read_model": "card predictor score shap_values as_read",
}
RETURNED_COLUMNS = {
    "cases": """
        case_id kind clicks amount unpriced addresses stores score first_time last_time causes
        host title status open_clicks open_amount""",
    "queued_clicks": """
        click_id time ip user_id user_agent store_id store_name category_id price asn host country
        label score model_id causes evidence finding_id case_id amount verdict method decision_id
        status""",
}
TAUGHT_IMPORTS = [
    "ingest.load:import_files",
    "ingest.load:read_files",
    "models.registry:STARTERS",
    "models.registry:read_model",
    "models.users.scoring:score_requests",
    "simulate.clicks:simulate_clicks",
    "simulate.world:World",
]
TAUGHT_MODULES = [
    "botsieve.models.users.starter",
    "benchmarks.aanet",
    "benchmarks.click_models",
    "benchmarks.click_variants",
    "benchmarks.crawlers",
    "benchmarks.month",
]


def test_the_package_tells_its_version_and_its_names():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    assert botsieve.__version__ == project["project"]["version"]
    assert {*FUNCTIONS, "BotsieveError", "EXPORTS", "STARTERS", "__version__"} <= {*dir(botsieve)}
    assert all(getattr(botsieve, name) for name in dir(botsieve))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_keeps_its_parameters(name):
    taken, released = inspect.signature(getattr(botsieve, name)).parameters, FUNCTIONS[name].split()
    assert set(released) <= set(taken)
    by_place = [each for each in taken if taken[each].kind == taken[each].POSITIONAL_OR_KEYWORD]
    assert by_place[: len(released)] == released[: len(by_place)]


@pytest.mark.parametrize("names", RETURNED_FIELDS)
def test_what_a_function_returns_keeps_its_fields(names):
    for name in names.split():
        returned = typing.get_type_hints(getattr(botsieve, name))["return"]
        fields = {*dir(returned), *inspect.signature(returned).parameters}
        assert set(RETURNED_FIELDS[names].split()) <= fields, name


def test_a_returned_frame_keeps_its_columns(workspace):
    november(workspace)
    for name, columns in RETURNED_COLUMNS.items():
        assert set(columns.split()) <= set(getattr(botsieve, name)(workspace, NOVEMBER)), name


@pytest.mark.parametrize("taught", TAUGHT_IMPORTS)
def test_a_name_is_still_where_the_docs_imported_it_from(taught):
    assert pkgutil.resolve_name(f"botsieve.{taught}") is getattr(botsieve, taught.split(":")[1])


@pytest.mark.parametrize("module", TAUGHT_MODULES)
def test_a_module_that_the_docs_ran_still_loads_and_has_its_entry(module):
    assert pkgutil.resolve_name(module)
    assert 'if __name__ == "__main__":' in Path(find_spec(module).origin).read_text("utf-8")


def test_the_scale_benchmark_still_starts_as_a_module(monkeypatch):
    monkeypatch.setattr("sys.argv", ["scale", "--help"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module("benchmarks.scale", run_name="__main__")


@pytest.mark.slow
@pytest.mark.parametrize("given", [str, Path, lambda file: [file]])
def test_one_path_needs_no_list(workspace, tmp_path, given):
    (file := tmp_path / "clicks.csv").write_text("time,ip\n2025-11-03 10:00:00,192.0.2.1\n")
    assert len(botsieve.read_files(workspace, "clicks", given(file)).rows) == 1
    assert botsieve.import_clicks(workspace, given(file)).loaded == 1
