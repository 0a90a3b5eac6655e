import codecs
import subprocess
import sys

import pytest

from billing.bills import decide, exported, november, table
from builders import clicks, store

# A limit on the size of files stands in for a full disk.
WITH_LITTLE_ROOM = """
import resource, signal, sys
from botsieve.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)), resource.RLIM_INFINITY))
main()
"""


def test_csv_for_excel_is_the_same_text_behind_a_byte_order_mark(workspace):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1", store_name="Åhléns"))
    usual, marked = (exported(workspace, "stores", suffix=end) for end in (".csv", ".excel.csv"))
    assert usual.read_bytes().startswith(b"month,")
    assert marked.read_bytes() == codecs.BOM_UTF8 + usual.read_bytes()


def test_spam_ids_tell_which_clicks_earn_a_credit(workspace):
    november(workspace)
    decide(workspace, "ac")
    ids = [(row["click_id"], row["credited"]) for row in table(workspace, "spam-ids")]
    assert ids == [("a", "true"), ("c", "false")]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on the size of files.")
@pytest.mark.parametrize(("stores", "room"), [(1, 3_000), (2_000, 100_000)])
def test_a_workbook_on_a_full_disk_is_a_plain_error(workspace, tmp_path, stores, room):
    store(workspace, "clicks", clicks(*(f"10:00 192.0.2.1 s{n}" for n in range(stores))))
    output = tmp_path / "out" / "stores.xlsx"
    command = [room, "--workspace", workspace.path, "export", "stores", "--output", output]
    done = subprocess.run(
        [sys.executable, "-B", "-c", WITH_LITTLE_ROOM, *map(str, command)],
        capture_output=True,
        text=True,
    )
    [message] = done.stderr.splitlines()
    assert message.startswith(f"Error: There is no room to write in {output.parent}")
    assert list(output.parent.iterdir()) == []
