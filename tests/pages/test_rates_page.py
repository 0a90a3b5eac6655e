import pytest

from botsieve.billing.rates import list_rates
from page_reading import press, text_of

TABLE = b"Kundnr,valid_from,rate\n233,2025-11-24,9.50\n"


def stores_and_rates(workspace):
    return list_rates(workspace.read())[["store_id", "rate"]].to_numpy().tolist()


@pytest.mark.slow
def test_an_unknown_column_is_answered_on_the_page(workspace, open_page):
    page = open_page(workspace, "rates")
    page.file_uploader[0].set_value(("rates.csv", TABLE, "text/csv")).run()
    assert "does not know: Kundnr" in text_of(page)
    assert "Import rates" not in [button.label for button in page.button]
    [box] = [box for box in page.selectbox if box.label == "Store id"]
    box.select("Kundnr").run()
    press(page, "Import rates")
    assert stores_and_rates(workspace) == [["233", 9.5]]


def test_the_command_takes_the_same_answer(workspace, botsieve, tmp_path):
    (file := tmp_path / "rates.csv").write_bytes(TABLE)
    botsieve(workspace, "rates", file, "--map", "store_id=Kundnr")
    assert stores_and_rates(workspace) == [["233", 9.5]]
