import pytest

from billing.bills import DECEMBER, NOVEMBER, close, decide, exported, november
from botsieve.billing.closing import reopen_month
from botsieve.exports.masking import mask_address, masker
from botsieve.models.explanation import Explanation, Reason
from botsieve.review.list_changes import add_entry


def report(workspace, store, month=NOVEMBER, **options):
    file = exported(workspace, "evidence", month, ".html", store=store, **options)
    return file.read_text(encoding="utf-8")


def explained(*sentences):
    return Explanation("m1", 0, tuple(Reason("Topic", sentence, 1) for sentence in sentences))


@pytest.mark.slow
def test_the_report_holds_one_store_and_no_address(workspace):
    november(workspace)
    reason = "<script>192.0.2.1 also hit Tjugo, store 20</script>"
    decide(workspace, "abd", reason=reason, explanation=explained("412 clicks on this store"))
    decide(workspace, "e", reason="Only theirs")
    text = report(workspace, "bond")
    assert "Spam: 2 clicks from 1 address" in text
    assert "&lt;script&gt;192.0.x.x also hit [another store], store [another store]" in text
    assert "-0.30 SEK" in text
    assert "Preliminary" in text
    for secret in ("192.0.2.", "Tjugo", "Only theirs", "412 clicks", "8.00", "<script", "://"):
        assert secret not in text


@pytest.mark.slow
def test_a_decision_on_this_store_alone_shows_its_evidence(workspace):
    november(workspace)
    decide(workspace, "ab", explanation=explained("412 clicks on this store from 192.0.2.1"))
    close(workspace)
    text = report(workspace, "007")
    assert "412 clicks on this store from 192.0.x.x" in text
    assert "Preliminary" not in text
    assert "No click was credited" in report(workspace, "20")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("From 198.51.100.7, 198.51.100.0/24.", "From 198.51.x.x, 198.51.x.x/24."),
        ("c-198-51-100-7.example.net", "c-198-51-x-x.example.net"),
        ("Source:2001:db8:1::7: twice", "Source:2001:db8:x: twice"),
        ("From 2001:DB8:1:2:3:4:5:6: at 10:04:30", "From 2001:db8:x: at 10:04:30"),
        ("On 2025-11-03, 20 clicks for 1.50", "On 2025-11-03, 20 clicks for 1.50"),
        ("Bond Outlet, BOND and bonding", "Bond Outlet, [another store] and bonding"),
        ("Stores 1, 20 and 21", "Stores 1, [another store] and [another store]"),
        ("Seen at bot.example.org", "Seen at [host name]"),
    ],
)
def test_free_text_is_masked(text, masked):
    stores = [("1", "Bond Outlet"), ("20", "Bond"), ("21", None)]
    assert masker(stores[0], stores, ["bot.example.org"])(text) == masked


def test_an_address_is_masked():
    addresses = ["192.0.2.7", "2001:db8::7", "bot.example.org", "cafe.de"]
    assert list(map(mask_address, addresses)) == ["192.0.x.x", "2001:db8:x", *["[host name]"] * 2]


@pytest.mark.slow
def test_the_next_months_report_explains_an_adjustment(workspace):
    november(workspace)
    close(workspace)
    decide(workspace, "ab", reason="A script, seen at Tjugo too")
    text = report(workspace, "007", DECEMBER)
    for part in ("2 clicks credited, -0.30 SEK", "A script, seen at [another store]", "<td>b</td>"):
        assert part in text
    for absent in ("No click was credited", "192.0.2.", "Tjugo"):
        assert absent not in text


@pytest.mark.slow
def test_notes_stay_internal_and_a_replaced_version_says_that_it_is(workspace):
    november(workspace)
    add_entry(workspace, "deny", "address", "192.0.2.1", "Secret: one\nSecret two", standing=True)
    close(workspace)
    decide(workspace, "a", "ham", "A customer")
    assert "A customer" in report(workspace, "007", DECEMBER)
    reopen_month(workspace, NOVEMBER, "Secret three")
    close(workspace)
    old, new = report(workspace, "007", version=1), report(workspace, "007")
    assert "<li>On the deny list</li>" in new
    assert "Secret" not in old + new + report(workspace, "007", DECEMBER)
    assert "no longer holds. The newest is version 2." in old
    assert "Replaced" not in new
