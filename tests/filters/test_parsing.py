import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botsieve.errors import BotsieveError
from botsieve.filters.parsing import parse
from botsieve.filters.terms import EVERYTHING, AllOf, AnyOf, Condition, Not, equal

A, B, C = equal("a", 1), equal("b", 2), equal("c", 3)
WORDS = st.sampled_from(["and", "OR", "not", "in", "is", "empty", "notes", "order", "or_", "1"])
NAMES, VALUES = st.text(min_size=1) | WORDS, st.text() | WORDS
WITH_ONE_VALUE = st.sampled_from(["=", "<", "<=", ">", ">=", "contains", "starts with", "within"])
FILTERS = st.recursive(
    st.builds(Condition, NAMES, WITH_ONE_VALUE, st.tuples(VALUES))
    | st.builds(Condition, NAMES, st.just("in"), st.lists(VALUES, min_size=1).map(tuple))
    | st.builds(Condition, NAMES, st.just("is empty")),
    lambda parts: (
        st.builds(Not, parts)
        | st.builds(AllOf, st.tuples(parts, parts))
        | st.builds(AnyOf, st.tuples(parts, parts, parts))
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  ", EVERYTHING),
        ("a=1 or b = 2 AND c == 3", AnyOf((A, AllOf((B, C))))),
        ("not a = 1 and (b <> 2 or c != 3)", AllOf((Not(A), AnyOf((Not(B), Not(C)))))),
        ("a NOT  Starts  With 'x\\y'", Not(Condition("a", "starts with", ("x\\y",)))),
        ('a not in (SE, "N\\"O")', Not(Condition("a", "in", ("SE", 'N"O')))),
        ("`a ``b`` c` is not empty", Not(Condition("a `b` c", "is empty"))),
        ("ip within 2001:db8::/32", Condition("ip", "within", ("2001:db8::/32",))),
        ("not-seen = 1 or or.x = 1", AnyOf((equal("not-seen", 1), equal("or.x", 1)))),
    ],
)
def test_the_ways_to_write_a_filter(text, expected):
    assert parse(text) == expected


@settings(max_examples=200)
@given(FILTERS)
def test_any_filter_comes_back_from_its_text(whole):
    assert parse(str(whole)) == whole


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("country", "needs =, !=, .* at its end"),
        ("country like 'S%'", "contains, .* where it says: like"),
        ("country = “SE”", "straight quotes"),
        ('country = "SE', "never closed"),
        ('url = "C:\\dir"', "write a backslash as"),
        ('url = "\\ud800"', "cannot be read"),
        ("a = 1; DROP TABLE clicks", "and, or, or the end, where it says: ; DROP"),
        ("a = 1 and", "the name of a column, at its end"),
        ("(a = 1", "closing bracket"),
        ("a in (1 2)", "a comma"),
        ("a is 1", "the word empty"),
        ("not " * 5_000 + "a = 1", "inside one another"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(BotsieveError, match=message):
        parse(text)


@settings(max_examples=300)
@given(st.lists(WORDS | st.sampled_from([*"=(),'\"`\\é", "contains", "a = 1"]), max_size=7))
def test_no_text_fails_without_a_message(words):
    try:
        whole = parse(" ".join(words))
    except BotsieveError as error:
        assert "filter" in str(error)
    else:
        assert parse(str(whole)) == whole
