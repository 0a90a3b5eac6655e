import fsspec
import pytest

import servers
from billing.bills import decide
from botsieve import BotsieveError, Workspace, import_clicks
from botsieve.connections import buckets

pytestmark = pytest.mark.slow


def day(number):
    return f"click_id,time,ip\nc{number},2025-11-0{number} 10:00:05,192.0.2.1\n".encode()


@pytest.fixture(scope="module")
def bucket():
    with servers.minio() as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        store = fsspec.filesystem("s3", skip_instance_cache=True, use_listings_cache=False)
        store.mkdir("shop")
        yield store


def test_only_new_files_are_fetched_and_exports_and_backups_go_there(
    workspace, bucket, botsieve, monkeypatch, tmp_path
):
    bucket.pipe(
        {"shop/logs/1.csv": day(1), "shop/logs/old/2 [b].csv": day(2), "shop/logs/.x": b"x"}
    )
    assert "2 loaded" in botsieve(workspace, "import", "clicks", "s3://shop/logs")
    bucket.pipe("shop/logs/3.csv", day(3))
    fetched, download = [], buckets.download
    monkeypatch.setattr(buckets, "download", lambda *a: fetched.append(a[0]) or download(*a))
    report = import_clicks(workspace, "s3://shop/logs/*.csv")
    assert (report.loaded, report.duplicates, fetched) == (1, 1, ["s3://shop/logs/3.csv"])

    decide(workspace, ["c2"])
    botsieve(workspace, "export", "spam-ids", "-o", "s3://shop/out/spam.csv")
    assert b'"c2"' in bucket.cat("shop/out/spam.csv")
    with pytest.raises(BotsieveError, match="is not a backup"):
        botsieve(workspace, "backup", "s3://shop/out/spam.csv")
    botsieve(workspace, "backup", "s3://shop/backups")
    [made] = bucket.ls("shop/backups")
    assert "is whole" in botsieve(workspace, "verify", f"s3://{made}")
    botsieve(restored := Workspace(tmp_path / "restored"), "restore", f"s3://{made}")
    assert restored.read().count("clicks") == 3


def test_a_cluster_reads_its_logs_from_a_bucket(workspace, bucket, botsieve):
    from distributed import LocalCluster

    bucket.pipe(
        {"shop/parts/1.csv": day(1), "shop/parts/2.csv": day(2), "shop/parts/_SUCCESS": b""}
    )
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        logs = ["--logs", "s3://shop/parts", "--scheduler", cluster.scheduler_address]
        assert "2 rows read" in botsieve(workspace, "score", "clicks", *logs)


def test_a_wrong_place_or_key_is_named_without_the_key(workspace, bucket, monkeypatch):
    with pytest.raises(BotsieveError, match="Found no file at s3://shop/none"):
        import_clicks(workspace, "s3://shop/none")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "the-wrong-key")
    with pytest.raises(BotsieveError, match="Cannot read s3://shop/logs") as refused:
        import_clicks(workspace, "s3://shop/logs")
    assert "the-wrong-key" not in str(refused.value)
