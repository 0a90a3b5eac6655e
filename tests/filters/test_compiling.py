"""Filters against their plain twin in pandas, over odd values in oddly named columns."""

import ipaddress
import operator
import shutil
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botsieve import ImportOptions, export, find_clicks, import_clicks
from botsieve.errors import BotsieveError
from botsieve.filters.checking import checked
from botsieve.filters.terms import AllOf, AnyOf, Condition, Not
from botsieve.review.selection import selected
from botsieve.settings import change_settings
from botsieve.workspace import Workspace

ODD = ["O'Brien", 'say "hi"', "a\\b", "%", "_", "$value_0", "`", "ÅÄÖ", "åäö", "a\nb", "007", "7"]
ODD += ["'; DROP TABLE clicks; --", "NULL", "and", "{x}", "?", "a.*", " ", "😀"]
OWN = ["it's", 'a "b"', "`tick`", "x']; --", "$start", "not", "Käll a"]
ADDRESSES = ["192.0.2.1", "192.0.2.200", "192.0.20.1", "10.0.0.1", "2001:db8::1", "host.example"]
SITES = {"https://www.Ptc.example/a?b=c": "ptc.example", "x.example:80/": "x.example", "/a": None}
SIZE = 150


@pytest.fixture(scope="module")
def table():
    draw = np.random.default_rng(1)

    def column(values):
        return [[*values, None][n] for n in draw.integers(len(values) + 1, size=SIZE)]

    rows = pd.DataFrame(
        {name: column(ODD) for name in ["publisher", "store_id", *OWN]}, dtype="str"
    )
    return rows.assign(
        click_id=[f"c{n}" for n in range(SIZE)],
        time=pd.date_range("2025-11-01", periods=SIZE, freq="277min"),
        ip=draw.choice(ADDRESSES, SIZE),
        price=pd.array(column([0, 0.1, 2.5, 7]), "Float64"),
        hosting=pd.array(column([True, False]), "boolean"),
        referrer=column(SITES),
    )


@pytest.fixture(scope="module")
def snapshot(table, empty_folder, tmp_path_factory):
    workspace = Workspace(shutil.copytree(empty_folder, tmp_path_factory.mktemp("odd") / "w"))
    own = [list(row.dropna().items()) for _, row in table[OWN].iterrows()]
    rows = pa.Table.from_pandas(table.drop(columns=OWN))
    rows = rows.append_column("own", pa.array(own, pa.map_(pa.string(), pa.string())))
    part = workspace.stage("clicks", "2025-11", rows)
    with workspace.write("test") as change:
        change.list_parts([part])
        for name in OWN:
            change.insert("own_columns", import_id=1, name=name)
    return workspace.read()


def conditions(columns, operators, values):
    one = st.builds(
        Condition, st.sampled_from(columns), st.sampled_from(operators), st.tuples(values)
    )
    many = st.builds(Condition, st.sampled_from(columns), st.just("in"), st.tuples(values, values))
    return one | many | st.builds(Condition, st.sampled_from(columns), st.just("is empty"))


ORDER = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OF_TEXT = ["=", "contains", "starts with", "ends with"]
TEXTS = st.sampled_from(ODD) | st.text("'\"\\%_`$å7.a\0", max_size=2) | st.text(max_size=3)
RANGES = st.sampled_from(
    ["192.0.2.0/24", "192.0.2.128/25", "192.0.0.0/11", "0.0.0.0/0", "2001::/16"]
)
FILTERS = st.recursive(
    st.one_of(
        conditions(["publisher", "store_id", *OWN], OF_TEXT, TEXTS),
        conditions(OWN, OF_TEXT, TEXTS),
        conditions(["referrer_site"], OF_TEXT, st.sampled_from(["ptc.example", "x.", "example"])),
        conditions(["price", "hour"], [*ORDER], st.sampled_from(["0", "0.1", "2.5", "7", "-1e3"])),
        conditions(["day"], [*ORDER], st.sampled_from(["2025-11-01", "2025-11-15"])),
        conditions(["hosting"], ["="], st.sampled_from(["true", "false"])),
        st.builds(Condition, st.just("ip"), st.just("within"), st.tuples(RANGES)),
    ),
    lambda parts: (
        st.builds(Not, parts)
        | st.builds(AllOf, st.tuples(parts, parts))
        | st.builds(AnyOf, st.tuples(parts, parts))
    ),
    max_leaves=4,
)


def twin(rows, where):
    if isinstance(where, Not):
        return ~twin(rows, where.part)
    if not isinstance(where, Condition):
        join = operator.and_ if isinstance(where, AllOf) else operator.or_
        return reduce(join, (twin(rows, part) for part in where.parts))
    cells = rows[where.column]
    read = {"price": float, "hour": float, "hosting": "true".__eq__}.get(where.column, str)
    values = [read(text) for text in where.values]
    match where.operator:
        case "is empty":
            found = cells.isna()
        case "in":
            found = cells.isin(values)
        case "contains":
            found = cells.str.lower().str.contains(values[0].lower(), regex=False)
        case "starts with":
            found = cells.str.lower().str.startswith(values[0].lower())
        case "ends with":
            found = cells.str.lower().str.endswith(values[0].lower())
        case "within":
            network = ipaddress.ip_network(values[0])
            found = cells.map(lambda ip: ip[0] != "h" and ipaddress.ip_address(ip) in network)
        case sign:
            found = ORDER[sign](cells, values[0])
    return found.fillna(False).astype(bool)


@settings(max_examples=150)
@given(FILTERS)
def test_a_filter_matches_what_pandas_does(snapshot, table, where):
    local = table["time"].dt.tz_localize("UTC").dt.tz_convert(snapshot.site.time_zone)
    rows = table.assign(
        hour=local.dt.hour,
        day=local.dt.strftime("%Y-%m-%d"),
        referrer_site=table["referrer"].map(SITES).astype("str"),
    )
    query = selected(snapshot, snapshot.period(None), str(where))
    found = snapshot.frame(f"SELECT click_id FROM ({query.sql})", **query.arguments)
    assert set(found["click_id"]) == set(rows["click_id"][twin(rows, where)])


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("Publisher_ID = a and `KÄLL A` = 1", 'publisher = "a" and `Käll a` = 1'),
        ("country in (se, Norway)", 'country in ("SE", "NO")'),
        ("ip = 3221225985 or ip within 10.1.2.3/8", 'ip = "192.0.2.1" or ip within "10.0.0.0/8"'),
        ("ip in (10.0.0.0/8, ::1)", 'ip within "10.0.0.0/8" or ip = "::1"'),
        ("referrer_site = WWW.Ptc.example", 'referrer_site = "ptc.example"'),
    ],
)
def test_names_and_values_are_spelled_as_the_workspace_has_them(snapshot, text, stored):
    assert str(checked(snapshot, text)) == stored


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("contry = SE", "no column 'contry'. Did you mean country?"),
        ("1 = 1", "no column '1'. They have: source, "),
        ("hour = noon", "holds a number"),
        ("price > nan", "holds a number"),
        ("hosting = maybe", "true or false"),
        ("day = 3/11/2025", "such as 2025-11-03"),
        ("time > 2025-11-03T10:00+01:00", "a local time"),
        ("hour contains 1", "and not contains"),
        ("url > a", "and not >"),
        ("ip = 192.0.2.300", "not an address"),
        ("ip within 192.0.2.0/99", "not a range"),
    ],
)
def test_what_does_not_fit_the_column_is_refused(snapshot, text, message):
    with pytest.raises(BotsieveError, match=message):
        checked(snapshot, text)


def test_a_kept_column_that_is_hashed_is_found_by_its_plain_value(workspace):
    change_settings(workspace, "privacy", {"hash_identities": True, "plain_columns": ["ja4"]})
    rows = {"time": "2025-11-03 10:00:05", "ip": "192.0.2.1", "session": ["s1", "s2"], "ja4": "t13"}
    import_clicks(
        workspace,
        pd.DataFrame(rows).assign(click_id=["a", "b"]),
        ImportOptions(keep=("session", "ja4")),
    )
    assert list(find_clicks(workspace, "session = s2 and ja4 contains T1")["click_id"]) == ["b"]
    with pytest.raises(BotsieveError, match="only as hashes"):
        find_clicks(workspace, "session contains s")
    with pytest.raises(BotsieveError, match="hashed in some rows only"):
        change_settings(workspace, "privacy", {"plain_columns": ["ja4", "session"]})
    export(
        workspace, "clicks", workspace.path.parent / "a.csv", where="ip = 192.0.2.1", audited=True
    )
    assert "192.0.2.1" not in workspace.read().value("SELECT string_agg(summary) FROM audit")
