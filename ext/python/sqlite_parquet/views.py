"""Writes the SQL that runs a SELECT through parquet_view."""
from collections.abc import Iterator

from sqlite_parquet.script import tokens
from sqlite_parquet.sql import identifier, literal

_AGGREGATES = {"COUNT", "SUM", "TOTAL", "AVG", "MIN", "MAX"}


def create_view(name: str, select: str) -> str:
    return f"CREATE VIRTUAL TABLE temp.{identifier(name)} USING parquet_view({literal(select)})"


def _result_columns(words: list[str]) -> Iterator[list[str]]:
    column: list[str] = []
    depth = 0
    for word in words[1:]:
        depth += (word == "(") - (word == ")")
        if depth != 0 or word not in (",", "FROM"):
            column.append(word)
            continue
        yield column
        column = []
        if word == "FROM":
            return


def _may_be_named_by_its_operand(column: list[str]) -> bool:
    """A table calls `(a)`, `likely(a)` and `a COLLATE NOCASE` just `a`."""
    words = [word for word in column if word not in ("(", ")", "DISTINCT")]
    is_one_name = len(words) == 1 or words[1::2] in (["."], [".", "."])
    is_hint = words[:1] in (["LIKELY"], ["UNLIKELY"], ["LIKELIHOOD"])
    return words[-2:-1] == ["COLLATE"] or column[-1] == ")" and (is_one_name or is_hint)


def _keeps_its_headers(words: list[str]) -> bool:
    """A table's columns cannot share a name, or be called true or false, as a SELECT's can."""
    columns = list(_result_columns(words))
    if any(column[-1:] in ([], ["*"]) or _may_be_named_by_its_operand(column)
           for column in columns):
        return False
    names = ["".join(column).removeprefix("DISTINCT") if column[-1] in (")", "END")
             else column[-1].strip("'\"`[]") for column in columns]
    return len({*names, "TRUE", "FALSE"}) == len(names) + 2


def suits_a_view(statement: str) -> bool:
    """Whether it is a SELECT that may aggregate, and whose output a view would not change."""
    words = [token[0].upper() for token in tokens(statement)]
    aggregates = "GROUP" in words or words[1:2] == ["DISTINCT"] or any(
        word in _AGGREGATES and following == "(" for word, following in zip(words, words[1:]))
    # Views take no parameters, and the schema and the module's statistics would show this one.
    is_special = any(word in "?:@$" or word.startswith(("SQLITE_", "PRAGMA_", "PARQUET_"))
                     for word in words)
    return words[:1] == ["SELECT"] and aggregates and not is_special and _keeps_its_headers(words)


def through_a_view(select: str, name: str) -> str:
    """Statements that print what `select` does, and leave nothing behind."""
    view = f"temp.{identifier(name)}"
    return f"{create_view(name, select)}; SELECT * FROM {view}; DROP TABLE {view};"
