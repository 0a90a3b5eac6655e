import csv
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from billing.bills import close, decide, exported, november, set_rates, table, total
from botsieve.errors import BotsieveError
from builders import clicks, store

ODD = '=1+1, "x"'


@pytest.mark.slow
def test_sources_add_up_to_the_bill_before_and_after_closing(workspace):
    november(workspace)
    set_rates(workspace, "store_id,rate\n20,32\n")
    decide(workspace, "ae")
    before = table(workspace, "sources", by="ip")
    close(workspace)
    set_rates(workspace, "store_id,rate\n20,64\n")
    decide(workspace, "b")
    sources, stores = table(workspace, "sources", by="ip"), table(workspace, "stores")
    assert sources == before
    assert [(row["ip"], row["clicks"], row["flagged"]) for row in sources[:2]] == [
        ("192.0.2.1", "2", "2"),
        ("192.0.2.2", "1", "0"),
    ]
    assert total(sources, "clicks") == total(stores, "gross_clicks")
    assert total(sources, "billable") == total(stores, "billable_clicks") == 3
    for money in ("gross_amount", "credit", "billable_amount"):
        assert total(sources, money) == total(stores, money)
    assert total(table(workspace, "sources", where="store_id = 20"), "credit") == Decimal(16)


def test_a_kept_column_is_grouped_filtered_and_headed_as_text(workspace):
    rows = clicks("10:00 192.0.2.1 a", "10:01 192.0.2.2 a", "10:02 192.0.2.3 a", publisher="p")
    own = pd.Series(
        [[(ODD, "x")], [(ODD, "x")], None], dtype=pd.ArrowDtype(pa.map_(pa.string(), pa.string()))
    )
    store(workspace, "clicks", rows.assign(own=own))
    with workspace.write("test") as change:
        change.insert("own_columns", import_id=1, name=ODD)
    header, *lines = csv.reader(exported(workspace, "sources", by=ODD).read_text().splitlines())
    assert header[:4] == [f"'{ODD}", "clicks", "flagged", "orders"]
    assert [line[:2] for line in lines] == [["x", "2"], ["", "1"]]

    book = exported(workspace, "clicks", suffix=".xlsx", where=f"`{ODD}` is empty")
    heading, row = CalamineWorkbook.from_path(book).get_sheet_by_index(0).to_python()
    found = dict(zip(heading, row, strict=True))
    assert (found[ODD], found["ip"], found["billing_status"]) == ("", "192.0.2.3", "billable")
    with pytest.raises(BotsieveError, match="not by flagged"):
        exported(workspace, "sources", by="flagged")
