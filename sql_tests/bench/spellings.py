"""Slow spellings of a query beside their fast ones, as docs/fast-queries.md lists them."""
from functools import partial

from shapes import nested_file
from support import literal
from timing import parquet, race, run_sqlite


def compare(slow, fast):
    times = race({"slow": partial(run_sqlite, *slow), "fast": partial(run_sqlite, *fast)})
    return f"{times['slow'] * 1000:.1f} ms against {times['fast'] * 1000:.1f} ms"


def spellings(work):
    lineitem = parquet(work.file("zstd"))
    count = "SELECT count(*) FROM lineitem WHERE "
    yield "`date(x) = ...` against a range, on a sorted column", compare(
        (count + "date(l_loaded_at) = '2024-06-22'", lineitem),
        (count + "l_loaded_at >= '2024-06-22' AND l_loaded_at < '2024-06-23'", lineitem))
    yield "`min(x)` against `ORDER BY x LIMIT 1`, on a sorted column", compare(
        ("SELECT min(l_loaded_at) FROM lineitem", lineitem),
        ("SELECT l_loaded_at FROM lineitem WHERE l_loaded_at IS NOT NULL ORDER BY 1 LIMIT 1",
         lineitem))
    nested = nested_file(work)
    yield "A JSON path against `structs=columns`, 2 million rows", compare(
        (count + "box ->> 'label' = '7'", parquet(nested)),
        (count + "\"box.label\" = '7'", f"parquet({literal(nested)}, structs=columns)"))
