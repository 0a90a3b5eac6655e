"""From a filter's text to its data. docs/exploring.md describes the form."""

import json
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from botsieve.errors import BotsieveError
from botsieve.filters.terms import EVERYTHING, AllOf, AnyOf, Condition, Filter, Not

_GRAMMAR = r"""
    ?any_of: all_of (_OR all_of)*
    ?all_of: part (_AND part)*
    ?part: _NOT part -> negated
        | "(" any_of ")"
        | name COMPARISON value -> comparison
        | name [NOT] MATCH value -> match
        | name [NOT] _IN "(" value ("," value)* ")" -> among
        | name _IS [NOT] _EMPTY -> empty
    ?name: WORD | BACKTICKED
    ?value: BARE | DOUBLE_QUOTED | SINGLE_QUOTED

    _OR.1: /or(?![\w.-])/i
    _AND.1: /and(?![\w.-])/i
    _NOT.1: /not(?![\w.-])/i
    NOT.1: /not(?![\w.-])/i
    _IN: /in\b/i
    _IS: /is\b/i
    _EMPTY: /empty\b/i
    COMPARISON: /[!<>=]?=|<>|[<>]/
    MATCH: /(contains|starts\s+with|ends\s+with|within)\b/i
    WORD: /\w[\w.-]*/
    BACKTICKED: /`([^`]|``)+`/
    BARE: /[\w.:\/+-]+/
    DOUBLE_QUOTED: /"([^"\\]|\\.)*"/s
    SINGLE_QUOTED: /'[^']*'/
    %ignore /\s+/
"""
_EXPECTED = {
    "WORD": "the name of a column",
    "COMPARISON": "=, !=, <, >, contains, starts with, ends with, in, within or is empty",
    "BARE": 'a value, such as "SE" in straight quotes',
    "MATCH": "contains, starts with, ends with, in or within",
    "_EMPTY": "the word empty",
    "LPAR": "a list in brackets",
    "COMMA": "a comma or a closing bracket",
    "RPAR": "a closing bracket",
    "_AND": "and, or, or the end",
}
"""For the first of these tokens that could have come next."""
_MOST_BRACKETS = 20
"""Of brackets and negations inside one another. All that reads a filter is recursive."""


def parse(text: str) -> Filter:
    """A text of only spaces matches every click."""
    if not text.strip():
        return EVERYTHING
    try:
        whole: Filter = _parser().parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise BotsieveError(_explained(text, error)) from None
    if _is_too_deep(whole):
        raise BotsieveError(f"A filter can have {_MOST_BRACKETS} brackets inside one another.")
    return whole


@v_args(inline=True)
class _ToTerms(Transformer[Token, Filter]):
    def any_of(self, *parts: Filter) -> Filter:
        return AnyOf(parts)

    def all_of(self, *parts: Filter) -> Filter:
        return AllOf(parts)

    def negated(self, part: Filter) -> Filter:
        return Not(part)

    def comparison(self, name: Token, sign: Token, value: Token) -> Filter:
        differs = sign in ("!=", "<>")
        return _condition(name, "=" if differs or sign == "==" else str(sign), differs, value)

    def match(self, name: Token, negated: Token | None, words: Token, value: Token) -> Filter:
        return _condition(name, " ".join(words.lower().split()), negated, value)

    def among(self, name: Token, negated: Token | None, *values: Token) -> Filter:
        return _condition(name, "in", negated, *values)

    def empty(self, name: Token, negated: Token | None) -> Filter:
        return _condition(name, "is empty", negated)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any_of", parser="lalr", transformer=_ToTerms())


def _condition(name: Token, operator: Any, negated: object, *values: Token) -> Filter:
    condition = Condition(_unquoted(name), operator, tuple(map(_unquoted, values)))
    return Not(condition) if negated else condition


def _unquoted(token: Token) -> str:
    if token.type == "BACKTICKED":
        return token[1:-1].replace("``", "`")
    try:
        text = json.loads(token, strict=False) if token.type == "DOUBLE_QUOTED" else str(token)
        text.encode()  # half a surrogate pair is no text
    except ValueError:
        raise BotsieveError(
            f"The filter's value {ascii(str(token))[1:-1]} cannot be read. "
            'Inside double quotes, write a backslash as \\\\ and a quote as \\".'
        ) from None
    return text[1:-1] if token.type == "SINGLE_QUOTED" else text


def _explained(text: str, error: UnexpectedInput) -> str:
    possible = error.interactive_parser.accepts()
    wanted = next((words for token, words in _EXPECTED.items() if token in possible), "to end")
    ended = getattr(error, "token", None) == ""
    rest = "" if ended else text[error.pos_in_stream :]
    if rest[:1] in ('"', "'", "`") and rest.count(rest[0]) == 1:
        return f"The filter has a quote that is never closed, at {rest[:30]}"
    return f"The filter needs {wanted}, " + (
        f"where it says: {rest[:30]}" if rest else "at its end."
    )


def _is_too_deep(whole: Filter) -> bool:
    level = [whole]
    for _ in range(_MOST_BRACKETS + 1):
        inner = [each for each in level if not isinstance(each, Condition)]
        level = [
            p for each in inner for p in ([each.part] if isinstance(each, Not) else each.parts)
        ]
    return bool(level)
