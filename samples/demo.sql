-- Run from the top of the project: sqlite3 < samples/demo.sql
.load build/parquet
.mode box

CREATE TABLE zones(id INTEGER PRIMARY KEY, name TEXT);
.import --csv --skip 1 samples/data/zones.csv zones
CREATE VIRTUAL TABLE temp.trips USING parquet('samples/data/trips.parquet');

.print Trips in March (a Parquet file), by zone (a SQLite table):
SELECT z.name, count(*) AS trips, round(sum(t.fare), 2) AS fares
FROM trips t JOIN zones z ON z.id = t.zone
WHERE t.started_at >= '2024-03-01' AND t.started_at < '2024-04-01'
GROUP BY z.name;

.print The other months' row groups were never read:
SELECT row_groups, row_groups_pruned, pages_read, rows_returned FROM parquet_scan_stats;
