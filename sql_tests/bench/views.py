"""More aggregates through parquet_view, of the kinds in queries.sql, beside DuckDB."""
from functools import partial

from timing import parquet, race, run_sqlite, through_a_view

AGGREGATES = {
    "1.5 million groups, the top 10": "SELECT l_orderkey, sum(l_quantity) AS q FROM lineitem "
    "GROUP BY 1 ORDER BY q DESC, 1 LIMIT 10",
    "Groups of long text": "SELECT l_comment, count(*) AS n FROM lineitem GROUP BY 1 "
    "ORDER BY n DESC, 1 LIMIT 10",
    "6 million distinct values": "SELECT count(DISTINCT l_tracking) FROM lineitem",
    "Months, with extremes": "SELECT strftime('%Y-%m', l_shipdate), min(l_extendedprice), "
    "max(l_receiptdate), count(*) FILTER (WHERE l_tax > 0.04) FROM lineitem GROUP BY 1",
    "Text functions": "SELECT upper(substr(l_comment, 1, 3)), avg(length(l_comment)) "
    "FROM lineitem WHERE l_shipmode LIKE '%AI%' GROUP BY 1",
    "A left join with arithmetic": "SELECT p_size, l_returnflag, sum(l_tax * p_size) "
    "FROM lineitem LEFT JOIN part ON p_partkey = l_partkey AND p_size % 10 = 0 GROUP BY 1, 2",
    "A join that few rows survive": "SELECT l_shipmode, sum(l_quantity) FROM lineitem "
    "JOIN watchlist ON l_tracking = tracking GROUP BY 1",
}


def views(work):
    path = work.file("zstd")
    for name, sql in AGGREGATES.items():
        times = race({"ours": partial(run_sqlite, through_a_view(sql), parquet(path), work.app),
                      "DuckDB": partial(work.run_duckdb, sql, path)})
        yield (f"A view: {name[0].lower()}{name[1:]}",
               f"{times['ours'] * 1000:.0f} ms, {times['ours'] / times['DuckDB']:.2f} × DuckDB")
