from botsieve.review.overview import overview
from builders import clicks, store


def test_spam_stands_beside_ham_by_local_hour_region_and_store(workspace):
    rows = clicks(
        "02:30 192.0.2.1 a", "02:31 192.0.2.1 a", "10:00 192.0.2.2 a", "23:30 192.0.2.3 b",
        label=[1, 1, 0, 0], country=["US", "US", "SE", "NO"],
    )  # fmt: skip
    store(workspace, "clicks", rows)
    found = overview(workspace, "2025-11")

    assert found.days["clicks"].tolist() == [3, 1]
    assert found.hours[["hour", "spam", "ham"]].values.tolist() == [
        [0, 0, 1],
        [3, 2, 0],
        [11, 0, 1],
    ]
    assert found.regions[["region", "spam", "ham"]].values.tolist() == [
        ["Home", 0, 1],
        ["Neighbours", 0, 1],
        ["Abroad", 2, 0],
    ]
    assert found.addresses_behind_half == 1
    assert overview(workspace, "2025-11", store="b").total("clicks") == 1
