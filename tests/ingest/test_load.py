import gzip
import hashlib
import io
import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

from botsieve.errors import BotsieveError
from botsieve.importing import import_upload
from botsieve.ingest import limits
from botsieve.ingest.load import ImportOptions, import_clicks
from botsieve.ingest.mappings import preview
from botsieve.ingest.sources import files
from botsieve.ingest.sources.uploads import keep_upload
from botsieve.ingest.storing import new_rows
from ingest.logs import BROWSER, cells, combined, csv, workbook


def labelled(*rows):
    """Each row is "id day label", and a dash is an empty cell."""
    fields = (row.replace(" -", " ").split(" ") for row in rows)
    lines = (f"{name},2025-{day} 10:00:00,192.0.2.7,{label}" for name, day, label in fields)
    return csv("click_id,time,ip,label", *lines)


def labels(workspace):
    return dict(workspace.read().rows("SELECT click_id, label FROM clicks"))


def lines(*seconds):
    return "".join(combined(second=second) for second in seconds)


def test_nothing_counts_twice_and_identical_lines_stay_two(load, workspace):
    assert load(lines(1, 2, 2)).loaded == 3
    assert load(lines(1, 2, 2)).duplicates == 3
    rotated = load(lines(2, 2, 2, 3), lines(3, 4))
    assert (rotated.loaded, rotated.duplicates) == (3, 3)
    assert workspace.read().rows("SELECT count(*), count(DISTINCT click_id) FROM clicks") == [
        (6, 6)
    ]


def test_the_recipe_for_ids_stays_as_it_is(read):
    """Stored decisions name these ids, and a later import must arrive at the same."""

    def digest(*own):
        content = "\x1f".join(["1762160401000000", "192.0.2.7", "", "/a", BROWSER, *own])
        return hashlib.md5(content.encode()).hexdigest()[:20]

    click = digest(*[""] * 5)
    assert cells(read(lines(1, 1)), "click_id") == [click, f"{click}-2"]
    assert cells(read(lines(1), "requests"), "request_id") == [digest("GET", "200", *[""] * 6)]


def test_a_known_id_brings_its_label_and_nothing_else(load, workspace):
    load(labelled("a 11-03 -", "b 11-03 -", "c 11-03 -"))
    report = load(labelled("a 11-03 1", "b 11-03 0", "c 11-04 1", "d 11-04 -", "d 11-04 1"))
    assert (report.loaded, report.duplicates, report.labels_taken) == (1, 3, 2)
    assert report.rejections == {"The id belongs to another row, whose time differs": 1}
    assert labels(workspace) == {"a": 1, "b": 0, "c": None, "d": 1}


def test_a_store_may_be_named_by_id_or_by_name_but_not_be_another(load):
    click = "1,2025-11-03 10:00,192.0.2.7"
    load(csv("click_id,time,ip,store_id,store_name", f"{click},7,Shop"))
    report = load(csv("click_id,time,ip,store", f"{click},Shop", f"{click},Other"))
    assert (report.duplicates, report.rejected) == (1, 1)


def test_spam_never_becomes_billable_by_a_later_file(load, workspace):
    load(labelled("a 11-03 1"))
    assert load(labelled("a 11-03 0"), reviewed=("2025-11",)).spam_labels_kept == 1
    assert labels(workspace) == {"a": 1}


def test_a_month_with_no_spam_is_unreviewed_until_the_user_says_otherwise(load, workspace):
    content = labelled("a 10-03 1", "b 10-03 0", "c 10-03 -", "d 11-03 0", "e 11-03 -")
    report = load(content)
    assert report.unreviewed_months == ["2025-11"]
    assert "as reviewed" in str(report)
    assert labels(workspace) == {"a": 1, "b": 0, "c": None, "d": None, "e": None}

    assert load(content, reviewed=("2025-11",), unreviewed=("2025-10",)).labels_taken == 2
    assert labels(workspace) == {"a": 1, "b": None, "c": None, "d": 0, "e": None}
    assert load(labelled("f 10-04 0")).unreviewed_months == []


def test_rows_are_filed_by_local_month_in_order_of_time(load, read, workspace, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(new_rows, "_ROWS_PER_PART", 50)
    rows = [
        f"2025-10-31T{hour}:{minute:02}:00Z,8.8.{minute}.1,s{minute}"
        for hour in (21, 22, 23)
        for minute in range(60)
    ]
    random.Random(1).shuffle(rows)
    content = csv("time,ip,store", *rows, rows[0])
    load(content)
    parts = workspace.read().parts("clicks")
    assert sum(part.rows for part in parts if part.month == "2025-11") in (60, 61)
    assert len(parts) > 3
    stored = workspace.read().arrow("FROM clicks")
    assert stored["time"].to_pylist() == sorted(stored["time"].to_pylist())
    assert stored.drop_columns("import_id").equals(read(content).rows.drop_columns("import_id"))
    assert all(
        time.minute == int(store[1:])
        for time, store in workspace.read().rows("SELECT time, store_id FROM clicks")
    )


def test_a_file_holds_no_text_of_rows_that_are_not_in_it(load, workspace):
    load(csv("time,ip,store", "2025-11-03 10:00,192.0.2.7,Kept", "2025-11-03 10:00,?,Rejected"))
    [part] = workspace.read().parts("clicks")
    stored = pq.read_table(workspace.path / part.path, read_dictionary=["store_name"])
    assert stored["store_name"].chunk(0).dictionary.to_pylist() == ["Kept"]


def test_reading_stores_nothing_and_leaves_out_nothing_that_is_stored(load, read, workspace):
    load(lines(1))
    before = sorted(workspace.path.rglob("*")), workspace.read().revision
    assert read(lines(1, 2), workspace=workspace).report.loaded == 2
    assert (sorted(workspace.path.rglob("*")), workspace.read().revision) == before


@pytest.mark.slow
def test_two_imports_at_once_load_each_row_once(load, workspace):
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(load, [lines(1, 2), lines(2, 3)]))
    assert sorted(report.loaded for report in reports) == [1, 2]
    assert workspace.read().count("clicks") == 3


def test_a_file_cut_short_fails_the_whole_import(workspace, save):
    cut = save(gzip.compress(lines(*range(60)).encode() * 300)[:-20], "cut.log.gz")
    with pytest.raises(BotsieveError, match=r"cut\.log\.gz is cut short"):
        import_clicks(workspace, [save(lines(1)), cut])
    assert (
        workspace.read().count("clicks")
        == workspace.read().value("SELECT count(*) FROM imports")
        == 0
    )
    assert (
        list(workspace.path.glob("data/**/*.parquet"))
        == list(workspace.path.glob("importing"))
        == []
    )


def test_the_same_file_read_in_another_zone_is_refused(load):
    content = csv("time,ip", "2025-11-03 10:00,192.0.2.7")
    load(content)
    with pytest.raises(BotsieveError, match="Import 1 already holds"):
        load(content, zone="UTC")


def test_simulated_rows_never_join_real_ones(load):
    load(lines(1))
    with pytest.raises(BotsieveError, match="holds your own data"):
        load(csv("time,ip,simulated", "2025-11-03 10:00,192.0.2.7,true"))


@pytest.mark.slow
def test_folders_and_patterns(workspace, tmp_path):
    contents = {"a.log": lines(1), "old/b.log": lines(2), "old/empty.log": "", ".DS_Store": "\0"}
    (tmp_path / "logs [1]" / "old").mkdir(parents=True)
    for name, content in contents.items():
        (tmp_path / "logs [1]" / name).write_text(content)
    assert import_clicks(workspace, [tmp_path / "logs*/*.log"]).loaded == 1
    assert [f.name for f in import_clicks(workspace, [tmp_path / "logs [1]"]).files] == [
        "a.log",
        "b.log",
        "empty.log",
    ]
    with pytest.raises(BotsieveError, match="Found no file at"):
        import_clicks(workspace, [tmp_path / "*.csv"])


FOREIGN = csv("when,visitor,channel,price", "2025-11-03 10:00,87540,497,99")


def test_a_mapping_is_asked_for_and_then_remembered(load, workspace, save):
    with pytest.raises(
        BotsieveError, match=r"no column for time.*when, visitor.*map it to the field time"
    ):
        load(FOREIGN)
    seen = preview(workspace.read(), "clicks", save(FOREIGN), ImportOptions())
    assert (seen.matched, seen.rows["visitor"].tolist()) == ({"price": "price"}, ["87540"])
    mapping = seen.mapping_for({"time": "when", "ip": "visitor", "store_id": "channel"})
    load(FOREIGN, mapping=mapping)
    assert "time=when, ip=visitor" in str(load(FOREIGN.replace("10:00", "11:00")))
    assert (
        workspace.read().rows("SELECT ip, store_id, price FROM clicks")
        == [("0.1.85.244", "497", None)] * 2
    )


def test_a_file_with_no_header_is_mapped_by_position(read):
    reading = read("2025-11-03 10:00,192.0.2.7\n", mapping={"time": "column 1", "ip": "column 2"})
    assert cells(reading, "ip") == ["192.0.2.7"]


def test_an_upload_keeps_its_name_but_not_its_path_and_is_then_deleted(workspace):
    uploads = [("../../a.log", lines(1)), ("C:\\logs\\a.log", lines(2))]
    upload = keep_upload(workspace, [(name, io.BytesIO(text.encode())) for name, text in uploads])
    report = import_upload(workspace, "clicks", upload, ImportOptions())
    assert (report.file_names, report.loaded) == ("a.log, a.log", 2)
    assert list(workspace.path.rglob("a.log")) == []


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "log.csv is empty"),
        ("time,ip\nsoon,192.0.2.7\n", {}, "No row could be read. log.csv, line 2: The time cannot"),
        ('[{"time": 1}]', {}, "one JSON document"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", {}, "log.csv"),
        (b"PAR1 and no more", {}, "not a whole Parquet file"),
        (workbook(Clicks=[["time"]])[:500], {}, "cannot be opened as a workbook"),
        ("time,ip\n" + "x" * 1_000_001, {}, "Line 2 of log.csv is longer than 1,000,000"),
        ("time,ip" + ",x" * 999 + "\n", {}, "1,001 columns"),
        (FOREIGN, {"mapping": {"clock": "when"}}, "There is no field clock"),
        (FOREIGN, {"mapping": {"time": "whence"}}, "has no column whence"),
        (FOREIGN, {"reviewed": ["November"]}, "is not a month"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_imported_says_why(read, content, options, message):
    with pytest.raises(BotsieveError, match=message):
        read(content, **options)


def test_sizes_past_the_limits_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "COMPRESSION_ALLOWANCE_BYTES", 0)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    for content in (gzip.compress(b"time,ip\n" + b"\n" * 2_000_000), workbook(Clicks=[["time"]])):
        with pytest.raises(BotsieveError, match="unpacks to more than"):
            read(content)


def test_a_header_alone_is_an_import_of_nothing(load):
    assert load("time,ip\n").notes == ["log.csv has no rows."]
