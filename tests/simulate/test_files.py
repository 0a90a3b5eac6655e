import inspect
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from botsieve.cli import app
from botsieve.cli.simulate import simulate
from botsieve.simulate import clicks as clicks_module
from botsieve.simulate.clicks import TRUTH_COLUMNS, simulate_clicks
from botsieve.simulate.files import write_world
from botsieve.simulate.world import SAMPLE, World

SAMPLE_DATA = Path(__file__).parents[2] / "sample_data"
TINY = World(clicks_per_month=2_000, months=2)


def read(folder, log):
    paths = sorted(folder.glob(f"{log}-*.parquet"))
    return pd.concat(map(pd.read_parquet, paths), ignore_index=True)


def clicks_of(world):
    return pd.concat(simulate_clicks(world), ignore_index=True)


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(clicks_module, "_CHUNK_ROWS", 500)


def test_the_truth_is_written_beside_the_clicks_and_never_in_them(tmp_path, small_chunks):
    paths = write_world(TINY, tmp_path / "new", truth=True)
    assert [path.stem for path in paths] == [
        "clicks-2025-09",
        "truth-2025-09",
        "clicks-2025-10",
        "truth-2025-10",
    ]
    clicks, truth = read(tmp_path / "new", "clicks"), read(tmp_path / "new", "truth")
    assert not set(TRUTH_COLUMNS) & set(clicks)
    pd.testing.assert_frame_equal(clicks.merge(truth, on="click_id"), clicks_of(TINY))


def test_csv_holds_the_same_clicks_through_a_clock_change(tmp_path, small_chunks):
    paths = write_world(TINY, tmp_path, format="csv")
    loaded = pd.concat([pd.read_csv(path, encoding="utf-8") for path in paths], ignore_index=True)
    loaded["tidpunkt"] = pd.to_datetime(loaded["tidpunkt"], utc=True)
    expected = clicks_of(TINY).drop(columns=TRUTH_COLUMNS)
    pd.testing.assert_frame_equal(loaded.astype(expected.dtypes), expected)


def test_the_command_writes_requests_of_the_same_visitors(tmp_path):
    options = ["--months", "2", "--clicks-per-month", "2000", "--app-users", "20"]
    result = CliRunner().invoke(app, ["simulate", str(tmp_path), *options])
    assert result.exit_code == 0, result.output
    assert len(result.stdout.splitlines()) == len(list(tmp_path.iterdir())) == 6
    requests = read(tmp_path, "requests")
    assert not requests.columns.str.startswith("true_").any()
    assert requests["user_id"].dropna().isin(read(tmp_path, "clicks")["user_id"]).all()
    assert requests["label"].isna().equals(requests["time"].dt.month == 10)


def test_the_commands_defaults_are_the_samples():
    options = inspect.signature(simulate).parameters
    for name in ("seed", "months", "clicks_per_month", "unreviewed_months", "partners"):
        assert options[name].default == getattr(SAMPLE, name)


@pytest.mark.slow
def test_the_sample_is_what_the_simulator_makes():
    """When this fails, run `botsieve simulate sample_data`."""
    expected = clicks_of(SAMPLE).drop(columns=TRUTH_COLUMNS)
    pd.testing.assert_frame_equal(read(SAMPLE_DATA, "clicks"), expected)


def test_the_sample_is_small_and_marked_as_simulated():
    assert sum(path.stat().st_size for path in SAMPLE_DATA.iterdir()) < 5_000_000
    assert read(SAMPLE_DATA, "clicks")["simulated"].all()
    assert read(SAMPLE_DATA, "requests")["simulated"].all()
    assert read(SAMPLE_DATA, "orders")["simulated"].all()


def test_partners_add_sources_orders_and_paid_clicks_and_change_nothing_else(
    tmp_path, small_chunks
):
    plain = replace(TINY, new_attacks_from=2)
    write_world(replace(plain, partners=True), tmp_path, truth=True)
    clicks = read(tmp_path, "clicks").merge(read(tmp_path, "truth"), on="click_id")
    paid, before = clicks["true_kind"] == "paid_click", clicks_of(plain).drop(columns="click_id")
    pd.testing.assert_frame_equal(clicks[~paid][before.columns].reset_index(drop=True), before)
    assert clicks["tidpunkt"].is_monotonic_increasing
    assert paid.sum() > 20
    assert paid.equals(clicks["referrer"].str.contains("ptc"))

    orders = read(tmp_path, "orders")
    bought = orders.merge(clicks, on="click_id")
    assert orders["time"].is_monotonic_increasing
    assert 0.02 < len(bought) / len(clicks) < 0.07
    assert not bought["true_spam"].any()
    assert (bought["time"] > bought["tidpunkt"]).all()
    assert bought["store_id"].equals(bought["ftgid"])
