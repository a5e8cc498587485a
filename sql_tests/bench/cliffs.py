"""Queries one step beside the usual ones, each beside the query that it should stay close to."""
import random
import time
from contextlib import closing
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import shapes
from timing import OtherProcess, open_lineitem, parquet, race, run_on, run_sqlite

MILLION = 1_000_000
MANY_PROBES = "(SELECT tracking + 7 * n AS tracking FROM watchlist, (SELECT 0 AS n UNION SELECT 1))"
SORT = "SELECT sum(l_partkey) FROM (SELECT l_partkey FROM lineitem ORDER BY {})"


def beside(description, target, peer, ours, theirs, runs=3):
    times = race({"ours": ours, peer: theirs}, only_once=["ours", peer], runs=runs)
    return f"{description}; the target is {target}", shapes.versus(times, peer)


def million_rows(work):
    """The first million rows, and a database with their copy and 20,000 of their keys."""
    path = shapes.made(work.file("million"), lambda out: pq.write_table(
        pq.read_table(work.file("snappy")).slice(0, MILLION), out, row_group_size=131_072))
    return path, shapes.made(work.folder / "million.db", lambda out: run_sqlite(
        "CREATE TABLE main.lineitem AS SELECT * FROM temp.lineitem;\n"
        "CREATE TABLE probes AS SELECT l_orderkey AS orderkey, l_partkey AS partkey, l_tracking "
        "AS tracking, upper(l_comment) AS comment FROM temp.lineitem ORDER BY l_tracking "
        "LIMIT 20000", parquet(path), out))


def cliffs_beside_a_copy(work):
    path, database = million_rows(work)
    for description, condition in [
        ("beside a list of 2,000 values",
         f"l_tracking = tracking AND l_suppkey IN ({','.join(map(str, range(0, 10_000, 5)))})"),
        ("under NOCASE", "l_comment = comment COLLATE NOCASE"),
    ]:
        sql = f"SELECT count(l_suppkey) FROM probes LEFT JOIN lineitem ON {condition}"
        yield beside(f"A join {description}, a million rows", 3, "native",
                     partial(run_sqlite, sql, parquet(path), database),
                     partial(run_sqlite, sql, None, database))


def cliffs_in_little_memory(work):
    path, database = million_rows(work)
    join = "SELECT count(l_suppkey) FROM probes LEFT JOIN lineitem ON "

    def after(*earlier):
        with closing(open_lineitem(parquet(path, "memory='32MB'"), database)) as db:
            for condition in earlier:
                run_on(db, join + condition)
            return run_on(db, join + "l_tracking = tracking")
    yield beside("A join after joins on two other columns, a million rows in 32MB", 3,
                 "a new connection",
                 partial(after, "l_partkey = partkey", "l_comment = lower(comment)"), after)
    fetch = "SELECT sum(length(l_comment)) FROM probes LEFT JOIN lineitem ON l_tracking = tracking"
    yield beside("A join whose fetched column outgrows 16MB, a million rows", 5, "cached",
                 partial(run_sqlite, fetch, parquet(path, "memory='16MB'"), database),
                 partial(run_sqlite, fetch, parquet(path), database))


def past_the_budget(work, path, size, small, large):
    def run(sql, memory):
        return partial(run_sqlite, sql, parquet(path, f"memory='{memory}'"), work.app)

    join = (f"SELECT count(l_partkey), sum(l_suppkey) FROM {MANY_PROBES} "
            "LEFT JOIN lineitem ON l_tracking = tracking")
    yield beside(f"A join whose index and columns outgrow {small}, {size}", 5, f"with {large}",
                 run(join, small), run(join, large))
    # The LIMIT hides from the table that all rows are wanted, and the + leaves the sort to SQLite.
    yield beside(f"A sort that outgrows {small}, {size}", 1, "SQLite's sorter",
                 run(SORT.format("l_tracking LIMIT 0 - 1"), small),
                 run(SORT.format("+l_tracking"), small))
    keys = "SELECT tracking FROM watchlist LIMIT 10"
    yield beside(f"Ten probes of an unsorted key, {size}", 3, "IN",
                 run(f"SELECT count(l_partkey) FROM ({keys}) LEFT JOIN lineitem "
                     "ON l_tracking = tracking", "512MB"),
                 run(f"SELECT count(l_partkey) FROM lineitem WHERE l_tracking IN ({keys})",
                     "512MB"))


def cliffs_past_the_budget(work):
    yield from past_the_budget(work, work.file("snappy"), "6 million rows", "32MB", "512MB")


def cliffs_tenfold(work):
    path = shapes.tenfold(work, "tenfold", None)
    yield from past_the_budget(work, path, "60 million rows", "512MB", "4GB")


def cliffs_of_triggers(work):
    def write(out):
        out.mkdir()
        for number in range(2000):
            pq.write_table(pa.table({"id": np.arange(10) + number * 10, "v": np.arange(10)}),
                           out / f"{number}.parquet")
    source = parquet(shapes.made(work.folder / "files-for-trigger", write), "refresh=60")
    start = ("CREATE TEMP TABLE log(v);\nCREATE TEMP TABLE o(n);\n"
             "CREATE TEMP TRIGGER looks AFTER INSERT ON o BEGIN "
             "INSERT INTO log SELECT v FROM lineitem WHERE id = new.n; END;\n")
    rows = "FROM part WHERE p_partkey <= 1000;\nSELECT sum(v) FROM log"
    subquery = f"INSERT INTO log SELECT (SELECT v FROM lineitem WHERE id = p_partkey * 7) {rows}"
    for place, begin in [("", ""), (" in a transaction", "BEGIN;\n")]:
        yield beside(f"A trigger{place} that reads 2,000 files with `refresh=`, for 1,000 rows", 5,
                     "a subquery",
                     partial(run_sqlite, f"{start}{begin}INSERT INTO o SELECT p_partkey * 7 {rows}",
                             source, work.app),
                     partial(run_sqlite, start + begin + subquery, source, work.app))


def cliffs_of_repeated_statements(work):
    keys = random.Random(1).choices(range(100, 300_000), k=20_000)

    def repeat(where):
        with closing(open_lineitem(parquet(work.file("zstd")), work.app)) as db:
            start = time.perf_counter()
            for key in keys:
                db.execute(f"SELECT l_quantity FROM lineitem WHERE {where}", (key,)).fetchall()
            return time.perf_counter() - start, []

    for where in ["l_orderkey BETWEEN ?1 AND ?1 + 4", "rowid > ? ORDER BY rowid LIMIT 5",
                  "l_orderkey > ? ORDER BY l_orderkey LIMIT 5"]:
        yield beside(f"`{where}`, as 20,000 statements", 5, "`l_orderkey = ?`",
                     partial(repeat, where), partial(repeat, "l_orderkey = ?"))


def cliffs_of_width(work):
    path = shapes.made(work.folder / "wider.parquet", lambda out: pq.write_table(
        pa.table({f"c{n}": np.arange(50_000) * 7919 % 9973 for n in range(1900)}), out))
    sort = "SELECT c{0}, c{1} FROM lineitem ORDER BY c{0}"
    times = race({"ours": partial(run_sqlite, sort.format(1500, 1600), parquet(path)),
                  "the first two": partial(run_sqlite, sort.format(0, 1), parquet(path))}, runs=3)
    yield "A sort of two late columns of 1,900", shapes.versus(times, "the first two")


def cliffs_of_memory(work):
    def write(out):
        with pq.ParquetWriter(out, pa.schema([("v", pa.binary())]), compression="zstd",
                              use_dictionary=False, write_statistics=False,
                              write_batch_size=1) as writer:
            for _ in range(2):
                writer.write_table(pa.table({"v": [bytes([n]) * 50 * MILLION for n in range(16)]}))
    path = shapes.made(work.folder / "large-values.parquet", write)
    for label, sql in [("A scan", "SELECT sum(length(v)) FROM lineitem"),
                       ("`max`", "SELECT length(max(v)) FROM lineitem")]:
        with OtherProcess() as process:
            process.run_sqlite(sql, parquet(path))
        yield f"{label} of 32 values of 50 MB", f"adds {process.added_megabytes:.0f} MB"

    with OtherProcess() as process:
        idle, closed = process.call("memory_after_joins", work.file("snappy"), work.app)
    yield ("Four tables after joins, which share 512 MB",
           f"add {idle:.0f} MB while idle, and {closed:.0f} MB once closed")


CASES = [cliffs_beside_a_copy, cliffs_in_little_memory, cliffs_past_the_budget, cliffs_tenfold,
         cliffs_of_triggers, cliffs_of_repeated_statements, cliffs_of_width, cliffs_of_memory]
