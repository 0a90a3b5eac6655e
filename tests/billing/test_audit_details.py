"""From the audit trail alone, a reader can say why a bill has changed."""

import pytest

from billing.bills import DECEMBER, NOVEMBER, close, decide, november, set_rates, table
from botsieve.billing.closing import reopen_month
from botsieve.billing.ledger import open_books
from botsieve.exports.export import export_bytes
from botsieve.exports.registry import EXPORTS
from botsieve.workspace import Workspace


def entered(workspace, action):
    rows = workspace.read().rows("FROM audit WHERE action = $it ORDER BY entry_id", it=action)
    return [line for *_, summary in rows for line in summary.splitlines()]


@pytest.mark.slow
def test_the_trail_says_why_version_2_differs_from_version_1(workspace):
    november(workspace)
    set_rates(workspace, "store_id,valid_from,rate\n20,2025-11-01,32\n")
    close(workspace)
    decide(workspace, "d")
    table(workspace, "adjustments", DECEMBER)
    reopen_month(workspace, NOVEMBER, "Wrong rates")
    set_rates(workspace, "store_id,valid_from,valid_to,rate\n20,2025-11-01,2025-11-30,1.125\n")
    close(workspace)
    assert entered(workspace, "enter adjustments")[1:] == [
        "Adjustment 1, store 20, in 2025-12: confirmed as spam (decision 1), 1 click, -8.00 SEK."
    ]
    assert entered(workspace, "reopen month")[1:] == [
        "Adjustment 2, store 20, in 2025-12: cancels adjustment 1, 1 click, +8.00 SEK."
    ]
    done, *details = entered(workspace, "import rates")[-3:]
    assert "2025-11: Repriced from 32.00 SEK: 1 click, 1.13 SEK." in done
    assert details == [
        "Out: 32.00 SEK for store 20 and all categories, from 2025-11-01.",
        "In: 1.125 SEK for store 20 and all categories, from 2025-11-01 to 2025-11-30.",
    ]
    assert entered(workspace, "close month")[2:] == [
        "Since version 1, store 20: 3 → 2 billable clicks, 56.00 SEK → 17.13 SEK due."
    ]


def test_a_long_table_of_rates_is_entered_whole(workspace):
    set_rates(workspace, "store_id,rate\n" + "".join(f"s{n},1\n" for n in range(60)))
    lines = entered(workspace, "import rates")
    assert (sum(line.startswith("In: ") for line in lines), lines.count("Continued.")) == (60, 2)


@pytest.mark.slow
def test_downloads_are_entered_in_the_name_of_whoever_took_them(workspace, botsieve, tmp_path):
    november(workspace)
    close(workspace)
    books = open_books(Workspace(workspace.path, "reader", "viewer"), NOVEMBER)
    export_bytes(books, EXPORTS["evidence"], ".html", {"store": "20"})
    botsieve(workspace, "export", "stores", "--output", tmp_path / "stores.xlsx")
    assert workspace.read().rows("SELECT actor, summary FROM audit WHERE action = 'download'") == [
        (
            "reader",
            "Evidence report, store 20, as .html: the report for Tjugo. "
            "2025-11 as closed in version 1.",
        ),
        ("analyst-1", "Stores, as .xlsx: 2 rows. All months, as of now."),
    ]
