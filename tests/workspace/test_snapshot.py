import pandas as pd

from builders import clicks, store


def test_a_snapshot_near_a_month_opens_few_files_and_still_answers_for_others(workspace):
    store(
        workspace,
        "clicks",
        pd.concat(clicks("10:00 a s", day=f"2025-{n:02}-15") for n in range(1, 13)),
    )
    whole, count = (
        workspace.read(),
        "SELECT count(*) FROM clicks WHERE time >= $start AND time < $end",
    )
    may, july = whole.period("2025-05"), whole.period("2025-07")
    near = whole.near(may)
    assert near.rows("SELECT month_of(time) FROM clicks") == [("2025-05",)]
    assert near.scan("clicks", july, count)[0][0].as_py() == 1
    assert near.count("clicks") == whole.value("SELECT count(*) FROM clicks") == 12
