import json

import duckdb
import pytest

from botsieve.upkeep.mentions import Mentions


def mentions(*names):
    return Mentions(names, (), lambda name: "X")


@pytest.mark.parametrize(
    ("name", "text", "struck"),
    [
        ("192.0.2.7", "From 192.0.2.7.", "From X."),
        ("192.0.2.7", "192.0.2.7:443 ::ffff:192.0.2.7", "X:443 ::ffff:X"),
        ("192.0.2.7", "192.000.002.007 3221225991 -1073741305", "X X X"),
        ("192.0.2.7", "c-192-0-2-7.isp.example", "c-X.isp.example"),
        ("92.0.2.7", "192.0.2.7 92.0.2.70 1.92.0.2.7 92.0.2.7.1", None),
        ("2001:db8::1", "[2001:0DB8:0000:0000:0000:0000:0000:0001]", "[X]"),
        ("2001:db8::1", "2001:db8:0:0:0:0:0:1 ip=2001%3Adb8%3A%3A1", "X ip=X"),
        ("2001:db8::1", "2001:db8::1f 2001:db8::1:2", None),
        ("anna", "Anna's, anna.csv, %2Fanna", "X's, X.csv, %2FX"),
        ("anna", "Johanna, annat", None),
        ("Åsa Öst", "User åsa öst: ?u=%C3%85sa+%C3%96st", "User X: ?u=X"),
        ("o'b.+(", "İ o'b.+( o'bb", "İ X o'bb"),
        ("42", "Confirmed 42 clicks. User 42: uid=42", "Confirmed 42 clicks. User X: uid=X"),
        ("482913", "482913 paid 1.482913", "X paid 1.482913"),
    ],
)
def test_a_name_is_struck_in_any_spelling_and_nothing_else_is(name, text, struck):
    found = mentions(name)
    assert found.redact(text) == (struck or text)
    if struck:
        assert duckdb.execute("SELECT regexp_matches(?, ?)", [text, found.prefilter]).fetchone()[0]


def test_a_short_id_counts_anywhere_in_a_raw_line():
    assert mentions("42").anywhere_in("soon,42,/a")
    assert not mentions("42").anywhere_in("soon,421,/a")


def test_a_document_keeps_the_words_that_programs_read():
    card = {"store": ["ip_same_store_10h", "action_share:/people/store"], "rows": 482913}
    redacted = json.loads(mentions("store", "482913").redact_json(json.dumps(card)))
    assert redacted == {"store": ["ip_same_store_10h", "action_share:/people/X"], "rows": 482913}
