"""Writes the benchmark's main data. Needs numpy and pyarrow.

The table has the columns and distributions of TPC-H's lineitem, plus a timestamp and an
unsorted unique key. It is not dbgen's output, so figures from it are not TPC-H results.

  lineitem.snappy.parquet  pyarrow's defaults: large row groups, snappy
  lineitem.zstd.parquet    131,072-row groups, zstd, page index
  app.db                   the SQLite side of the joins: watchlist, part
"""
import sqlite3

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

WORDS = (
    "amber brisk cargo delta ember fjord grain harbor inlet jetty kiosk lumen mesa north "
    "orbit pallet quay ridge signal timber upland vessel wharf yield zephyr crate dock "
    "express freight late urgent sealed fragile bulk return pending final special"
).split()
PARTS = 200_000


def pick(rng, choices, rows):
    return pa.array(choices).take(rng.integers(0, len(choices), rows))


def cents(values):
    """DECIMAL(15,2) from whole cents."""
    words = np.zeros((len(values), 2), np.int64)
    words[:, 0] = values
    return pa.Array.from_buffers(pa.decimal128(15, 2), len(values), [None, pa.py_buffer(words)])


def lineitem(rng, rows):
    order = np.repeat(np.arange(rows), rng.integers(1, 8, rows))[:rows]
    first_line = np.searchsorted(order, order)
    part = rng.integers(1, PARTS + 1, rows)
    quantity = rng.integers(1, 51, rows)
    ship = (8036 + rng.integers(0, 2526, rows)).astype(np.int32)
    clock = 1_704_067_200_000_000 + np.cumsum(rng.integers(1, 10_000_000, rows))
    return pa.table({
        "l_orderkey": order * 4 + 1,
        "l_partkey": part,
        "l_suppkey": rng.integers(1, 10_001, rows),
        "l_linenumber": (np.arange(rows) - first_line + 1).astype(np.int32),
        "l_quantity": cents(quantity * 100),
        "l_extendedprice": cents(quantity * (90_000 + part % 110_000)),
        "l_discount": rng.integers(0, 11, rows) / 100,
        "l_tax": rng.integers(0, 9, rows) / 100,
        "l_returnflag": pick(rng, list("ANNR"), rows),
        "l_linestatus": pick(rng, list("FO"), rows),
        "l_shipdate": pa.array(ship, pa.date32()),
        "l_receiptdate": pa.array(
            ship + rng.integers(1, 31, rows).astype(np.int32), pa.date32(),
            mask=rng.random(rows) < 0.05),
        "l_shipmode": pick(rng, ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"], rows),
        "l_comment": pc.binary_join_element_wise(*(pick(rng, WORDS, rows) for _ in range(4)), " "),
        "l_loaded_at": pa.array(clock, pa.timestamp("us")),
        "l_tracking": rng.permutation(rows) * 7 + 1_000_000,
    })


def write_app_db(path, rng, table):
    path.unlink(missing_ok=True)
    watched = table.take(rng.choice(table.num_rows, 10_000, replace=False))
    with sqlite3.connect(path) as db:
        db.execute("CREATE TABLE watchlist(id INTEGER PRIMARY KEY, orderkey INT, tracking INT)")
        db.executemany(
            "INSERT INTO watchlist(orderkey, tracking) VALUES (?, ?)",
            zip(watched["l_orderkey"].to_pylist(), watched["l_tracking"].to_pylist()))
        db.execute("CREATE TABLE part(p_partkey INTEGER PRIMARY KEY, p_brand TEXT, p_size INT)")
        db.executemany(
            "INSERT INTO part VALUES (?, ?, ?)",
            ((key, f"Brand#{key % 25}", key % 50 + 1) for key in range(1, PARTS + 1)))


def write(folder, rows=6_000_000):
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(1)
    table = lineitem(rng, rows)
    pq.write_table(table, folder / "lineitem.snappy.parquet")
    pq.write_table(table, folder / "lineitem.zstd.parquet", compression="zstd",
                   row_group_size=131_072, write_page_index=True)
    write_app_db(folder / "app.db", rng, table)
