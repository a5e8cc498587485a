-- The benchmark's queries. Each runs unchanged in SQLite and in DuckDB.
-- `lineitem` is the Parquet file; `watchlist` and `part` are the tables of app.db.
-- The first word of a name is its class, which sets the target (see docs/performance.md).

-- name: scan_sum
SELECT sum(l_partkey) FROM lineitem;
-- name: scan_math
SELECT sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity) FROM lineitem;
-- name: scan_text
SELECT sum(length(l_comment)), max(l_shipmode) FROM lineitem;
-- name: scan_dates
SELECT max(l_shipdate), count(l_receiptdate), max(l_loaded_at) FROM lineitem;
-- name: scan_all_columns
SELECT count(l_orderkey), count(l_partkey), count(l_suppkey), count(l_linenumber),
       count(l_quantity), count(l_extendedprice), count(l_discount), count(l_tax),
       count(l_returnflag), count(l_linestatus), count(l_shipdate), count(l_receiptdate),
       count(l_shipmode), count(l_comment), count(l_loaded_at), count(l_tracking)
FROM lineitem;
-- name: scan_count
SELECT count(*) FROM lineitem;

-- name: filter_revenue
SELECT sum(l_extendedprice * l_discount) FROM lineitem
WHERE l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01'
  AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24;
-- name: filter_dictionary
SELECT count(*), sum(l_partkey) FROM lineitem
WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_returnflag = 'R' AND l_suppkey < 500;
-- name: filter_like
SELECT count(*) FROM lineitem WHERE l_comment LIKE '%urgent fragile%';
-- name: filter_needle
SELECT * FROM lineitem WHERE l_tracking = 19220251;

-- name: seek_key
SELECT * FROM lineitem WHERE l_orderkey = 3000261;
-- name: seek_hour
SELECT count(*), sum(l_quantity) FROM lineitem
WHERE l_loaded_at >= '2024-06-22 14:00:00' AND l_loaded_at < '2024-06-22 15:00:00';
-- name: seek_first_rows
SELECT * FROM lineitem LIMIT 10;
-- name: seek_offset
SELECT * FROM lineitem LIMIT 10 OFFSET 5000000;

-- name: join_sorted_key
SELECT count(*), sum(l_quantity) FROM watchlist w JOIN lineitem ON l_orderkey = w.orderkey;
-- name: join_unsorted_key
SELECT count(*), sum(l_quantity) FROM watchlist w JOIN lineitem ON l_tracking = w.tracking;
-- name: join_left
SELECT count(*), sum(l_quantity) FROM watchlist w LEFT JOIN lineitem ON l_tracking = w.tracking;
-- name: join_dimension
SELECT count(*), sum(l_extendedprice) FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipdate >= '1995-09-01' AND l_shipdate < '1995-10-01' AND p_size < 10;
-- name: join_exists
SELECT count(*) FROM watchlist w
WHERE EXISTS (SELECT 1 FROM lineitem WHERE l_tracking = w.tracking AND l_discount > 0.04);

-- name: order_top
SELECT l_tracking, l_extendedprice FROM lineitem ORDER BY l_tracking DESC LIMIT 10;
-- name: order_latest
SELECT * FROM lineitem ORDER BY l_loaded_at DESC LIMIT 10;

-- name: group_summary
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice * (1 - l_discount)),
       avg(l_discount), count(*)
FROM lineitem WHERE l_shipdate <= '1998-09-02' GROUP BY l_returnflag, l_linestatus;
-- name: group_supplier
SELECT l_suppkey, count(*), sum(l_quantity) FROM lineitem GROUP BY l_suppkey;
-- name: group_distinct
SELECT DISTINCT l_shipmode FROM lineitem;

-- name: view_count
SELECT count(*), min(l_loaded_at), max(l_loaded_at) FROM lineitem;
-- name: view_math
SELECT sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity) FROM lineitem;
-- name: view_summary
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice * (1 - l_discount)),
       avg(l_discount), count(*)
FROM lineitem WHERE l_shipdate <= '1998-09-02' GROUP BY l_returnflag, l_linestatus;
-- name: view_many_groups
SELECT l_partkey, sum(l_quantity) AS quantity FROM lineitem
GROUP BY l_partkey HAVING count(*) > 20 ORDER BY quantity DESC, l_partkey LIMIT 10;
-- name: view_distinct
SELECT l_shipmode, count(DISTINCT l_suppkey) FROM lineitem GROUP BY l_shipmode;
-- name: view_hour
SELECT strftime('%H', l_loaded_at) AS hour, count(*), avg(l_discount) FROM lineitem GROUP BY hour;
-- name: view_day
SELECT count(*), sum(l_quantity) FROM lineitem WHERE date(l_loaded_at) = '2024-06-22';
-- name: view_case
SELECT sum(CASE WHEN l_shipmode NOT IN ('AIR', 'MAIL') THEN l_quantity ELSE 0 END)
FROM lineitem WHERE l_receiptdate > l_shipdate OR l_tax = 0;
-- name: view_join
SELECT p_brand, count(*), sum(l_extendedprice) FROM lineitem JOIN part ON p_partkey = l_partkey
GROUP BY p_brand;
