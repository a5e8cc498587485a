"""Files of other shapes, memory, and scale. Each case yields a description and its figures."""
import random
import sqlite3
import zlib
from functools import partial

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from support import SAMPLES, connect, hfile_writer, literal
from support import parquet_writer as w
from timing import OtherProcess, interrupt_delay, parquet, race, run_on, run_sqlite
from workload import QUERIES


def made(path, write):
    if not path.exists():
        print(f"Writing {path.name}", flush=True)
        draft = path.with_name(path.name + ".draft")
        write(draft)
        draft.rename(path)
    return path


def versus(times, peer):
    return (f"{times['ours'] * 1000:.1f} ms; {peer} {times[peer] * 1000:.1f} ms; "
            f"ratio {times['ours'] / times[peer]:.2f}")


def against_duckdb(work, path, sql, duckdb_sql=None):
    return versus(race({"ours": partial(run_sqlite, sql, parquet(path), work.app),
                        "DuckDB": partial(work.run_duckdb, duckdb_sql or sql, path)}), "DuckDB")


def duckdb_file(work):
    return made(work.file("duckdb"), lambda out: duckdb.sql(
        f"COPY (FROM {literal(work.file('zstd'))}) TO {literal(out)} (FORMAT parquet)"))


def tenfold(work, name, row_group_size):
    return made(work.file(name), lambda out: pq.write_table(
        pa.concat_tables([pq.read_table(work.file("snappy"))] * 10), out,
        row_group_size=row_group_size))


def written_by_duckdb(work):
    for query in ("filter_revenue", "seek_key", "join_sorted_key", "order_top"):
        yield (f"`{query}`, one page for each chunk (written by DuckDB)",
               against_duckdb(work, duckdb_file(work), QUERIES[query]))


def other_joins(work):
    for label, sql in [
        ("A join of 200,000 rows in SQLite to a sorted key",
         "SELECT count(*), sum(l_quantity) FROM part CROSS JOIN lineitem "
         "WHERE l_orderkey = p_partkey * 4 + 1"),
        ("A join of 200,000 rows in SQLite to an unsorted key",
         "SELECT count(*), sum(l_quantity) FROM part CROSS JOIN lineitem "
         "WHERE l_tracking = p_partkey * 7 + 1000000"),
        ("A correlated `max()` for 10,000 rows", "SELECT sum((SELECT max(l_quantity) FROM lineitem "
         "WHERE l_orderkey = w.orderkey)) FROM watchlist w"),
    ]:
        yield label, against_duckdb(work, work.file("zstd"), sql)


def nested_file(work):
    def write(out):
        ids = np.arange(2_000_000)
        pq.write_table(pa.table({
            "id": ids, "tags": pa.ListArray.from_arrays(np.arange(len(ids) + 1) * 3,
                                                        np.arange(len(ids) * 3) % 1000),
            "box": pa.StructArray.from_arrays([ids, pa.array(ids % 50).cast("string")],
                                              ["x", "label"])}), out)
    return made(work.folder / "nested.parquet", write)


def baskets_file(work):
    def write(out):
        ids = np.arange(1_000_000)
        offsets = np.concatenate([[0], np.cumsum(ids % 4)])
        items = np.arange(offsets[-1])
        pq.write_table(pa.table({
            "tags": pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(
                [pa.array(items * 7 % 300).cast("string"), items * 13 % 900 / 7, items % 9],
                ["item", "price", "count"])),
            "box": pa.StructArray.from_arrays(
                [pa.array(ids % 900 + 18_000, pa.int32()).cast(pa.date32()), ids / 977],
                ["day", "distance"])}), out)
    return made(work.folder / "baskets.parquet", write)


def nested(work):
    sql = "SELECT sum(length({0}(tags)) + length({0}(box))) FROM lineitem"
    for what, path in [("A list and a struct as JSON, 2 million rows", nested_file(work)),
                       ("Structs of reals and dates as JSON, a million rows", baskets_file(work))]:
        yield what, against_duckdb(work, path, sql.format(""), sql.format("to_json"))


def wide(work):
    path = made(work.folder / "wide.parquet", lambda out: pq.write_table(
        pa.table({f"c{n}": np.arange(50_000) * (n + 1) % 9973 for n in range(1000)}), out,
        row_group_size=5000))
    yield "Two of 1,000 columns", against_duckdb(
        work, path, "SELECT sum(c900) FROM lineitem WHERE c500 < 100")


def one_row_group(work):
    path = tenfold(work, "one-group", 60_000_000)
    for query in ("filter_revenue", "seek_hour"):
        yield (f"`{query}`, one row group of {path.stat().st_size / 1e9:.1f} GB",
               against_duckdb(work, path, QUERIES[query]))


def importing(work):
    sql = "CREATE TABLE temp.copy AS SELECT * FROM lineitem"
    yield "`CREATE TABLE AS SELECT *`", versus(race({
        "ours": partial(run_sqlite, sql, parquet(work.file("zstd"))),
        "native": partial(run_sqlite, sql, None, work.native)}), "native")


def memory(work):
    for label, path in [("6 million rows, snappy", work.file("snappy")),
                        ("6 million rows, zstd", work.file("zstd")),
                        ("6 million rows, written by DuckDB", duckdb_file(work)),
                        ("60 million rows, snappy", tenfold(work, "tenfold", None)),
                        ("60 million rows in one group", tenfold(work, "one-group", 6 * 10**7))]:
        with OtherProcess() as process:
            seconds, _ = process.run_sqlite(QUERIES["scan_all_columns"], parquet(path))
        yield (f"`scan_all_columns`, {label}",
               f"adds {process.added_megabytes:.0f} MB; {seconds:.1f} s")


def interrupts(work):
    source = f"parquet({literal(tenfold(work, 'tenfold', None))}, memory='4GB')"
    for label, sql in [
            ("a filter that matches nothing", "SELECT * FROM lineitem WHERE l_comment LIKE '%zq%'"),
            ("an index build", QUERIES["join_left"]), ("a sort", QUERIES["group_supplier"])]:
        yield (f"Interrupting {label}, 60 million rows, the worst of seven moments",
               f"stops in {interrupt_delay(sql, source, work.app) * 1000:.0f} ms")


def tiny(work):
    db = connect()

    def query():
        create = f"CREATE VIRTUAL TABLE t USING {parquet(SAMPLES / 'data/events.parquet')}"
        return sum(run_on(db, sql)[0] for sql in (create, "SELECT * FROM t", "DROP TABLE t")), []
    yield "Create, read and drop a table of two rows", f"{race({0: query})[0] * 1000:.2f} ms"


def many_files(work):
    def write(count, out):
        for number in range(count):
            (out / f"day={number // 100}").mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.table({f"c{n}": np.arange(100) + number for n in range(8)}),
                           out / f"day={number // 100}/{number}.parquet")

    def run_duckdb(folder, sql):
        with duckdb.connect() as db:
            return run_on(db, sql.replace("lineitem", "read_parquet({}, union_by_name=true)".format(
                literal(folder / "*/*.parquet"))))
    for count in (1000, 10_000):
        folder = made(work.folder / f"files-{count}", partial(write, count))
        for label, sql in [("Open", "SELECT * FROM lineitem LIMIT 0"),
                           ("Open, and sum one partition of", "SELECT sum(c1) FROM lineitem "
                            "WHERE day = 7")]:
            with OtherProcess() as process:
                times = race({"ours": partial(process.run_sqlite, sql, parquet(folder)),
                              "DuckDB": partial(run_duckdb, folder, sql)})
            yield (f"{label} {count:,} files",
                   f"{versus(times, 'DuckDB')}; adds {process.added_megabytes:.0f} MB")


def many_row_groups(work):
    for groups in (200, 2000, 20_000):
        db = connect()
        path = made(work.folder / f"groups-{groups}.parquet",
                    lambda out: w.write_table(out, {"id": range(groups * 50)}, 50))
        db.execute(f"CREATE VIRTUAL TABLE t USING {parquet(path)}")
        db.execute("CREATE TABLE probe(n INTEGER)")
        db.executemany("INSERT INTO probe VALUES (?)",
                       zip(random.Random(1).choices(range(groups * 50), k=200_000)))
        # A range, because an equality would soon be given an index.
        sql = "SELECT count(*) FROM probe CROSS JOIN t ON id BETWEEN n AND n + 1"
        seconds = race({0: partial(run_on, db, sql)})[0]
        yield (f"A random range probe of a sorted column among {groups:,} row groups",
               f"{seconds / 200_000 * 1e6:.2f} µs")


def hfile(work):
    pairs = [(f"record-{n:012}", b"%040d" % n) for n in range(1_000_000)]
    path = made(work.folder / "pairs.hfile", lambda out: hfile_writer.write(
        out, pairs, 200, 1000, checksum=zlib.crc32))

    def write_database(out):
        with sqlite3.connect(out) as db:
            db.execute("CREATE TABLE indexed(key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
            db.executemany("INSERT INTO indexed VALUES (?, ?)", pairs)
            keys = [(key,) for key, _ in random.Random(1).sample(pairs, 200_000)]
            for name, listed in [("random", keys), ("ascending", sorted(keys))]:
                db.execute(f"CREATE TABLE {name}(wanted TEXT)")
                db.executemany(f"INSERT INTO {name} VALUES (?)", listed)
        db.close()
    database = made(work.folder / "pairs.db", write_database)
    source = f"hfile({literal(path)})"
    for order in ("ascending", "random"):
        sql = f"SELECT sum(length(value)) FROM {order} CROSS JOIN {{}} ON key = wanted"
        times = race({
            "ours": partial(run_sqlite, sql.format("lineitem"), source, database),
            "native": partial(run_sqlite, sql.format('"indexed"'), None, database)})
        yield (f"HFile look-ups of {order} keys, among a million",
               f"{0.2 / times['ours']:.2f} million a second; an indexed table "
               f"{0.2 / times['native']:.2f}; ratio {times['ours'] / times['native']:.2f}")


CASES = [written_by_duckdb, other_joins, nested, wide, one_row_group, importing, memory, interrupts,
         tiny, many_files, many_row_groups, hfile]
