"""Queries one step beside the usual ones, each beside the query that it should stay close to."""
import random
import time
from functools import partial

import shapes
from timing import open_lineitem, parquet, race, run_sqlite


def beside(description, peer, ours, theirs):
    return description, shapes.versus(race({"ours": ours, peer: theirs}, runs=3), peer)


def past_the_budget(work, path, size, small, large):
    def run(sql, memory):
        return partial(run_sqlite, sql, parquet(path)[:-1] + f", memory={memory})", work.app)

    join = ("SELECT count(l_partkey), sum(l_suppkey) FROM watchlist w "
            "LEFT JOIN lineitem ON l_tracking = w.tracking")
    yield beside(f"A join whose index and columns outgrow {small}, {size}", f"with {large}",
                 run(join, small), run(join, large))
    sort = ("SELECT sum(l_partkey) FROM (SELECT l_partkey FROM lineitem "
            "ORDER BY {}l_tracking LIMIT 0 - 1)")
    yield beside(f"A sort that outgrows {small}, {size}", "SQLite's sorter",
                 run(sort.format(""), small), run(sort.format("+"), small))
    keys = "SELECT tracking FROM watchlist LIMIT 10"
    yield beside(f"Ten probes of an unsorted key, {size}", "IN",
                 run(f"SELECT count(l_partkey) FROM ({keys}) LEFT JOIN lineitem "
                     "ON l_tracking = tracking", "512MB"),
                 run(f"SELECT count(l_partkey) FROM lineitem WHERE l_tracking IN ({keys})",
                     "512MB"))


def cliffs(work):
    yield from past_the_budget(work, work.file("snappy"), "6 million rows", "32MB", "512MB")
    for description, sql in [
        ("A join beside a list of 2,000 values",
         "SELECT count(l_suppkey) FROM part LEFT JOIN lineitem ON l_orderkey = p_partkey "
         f"AND l_suppkey IN ({','.join(map(str, range(0, 10_000, 5)))})"),
        ("A join under NOCASE",
         "SELECT count(l_comment) FROM (SELECT upper(l_comment) AS c FROM lineitem LIMIT 1000) "
         "LEFT JOIN lineitem ON l_comment = c COLLATE NOCASE"),
    ]:
        yield beside(description, "native",
                     partial(run_sqlite, sql, parquet(work.file("zstd")), work.app),
                     partial(run_sqlite, sql, None, work.native))


def cliffs_tenfold(work):
    path = shapes.tenfold(work, "tenfold", None)
    yield from past_the_budget(work, path, "60 million rows", "512MB", "4GB")


def repeated_statements(work):
    db = open_lineitem(parquet(work.file("zstd")), work.app)
    keys = random.Random(1).choices(range(100, 300_000), k=20_000)

    def microseconds(where):
        start = time.perf_counter()
        for key in keys:
            db.execute(f"SELECT l_quantity FROM lineitem WHERE {where}", (key,)).fetchall()
        return (time.perf_counter() - start) / len(keys) * 1e6

    for where in ["l_orderkey = ?", "l_orderkey BETWEEN ?1 AND ?1 + 4",
                  "rowid > ? ORDER BY rowid LIMIT 5", "l_orderkey > ? ORDER BY l_orderkey LIMIT 5"]:
        yield (f"`{where}`, as 20,000 statements from Python",
               f"{sorted(microseconds(where) for _ in range(3))[1]:.1f} µs each")


CASES = [cliffs, cliffs_tenfold, repeated_statements]
