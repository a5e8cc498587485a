-- Nested values as JSON, and SQLite's JSON functions on them.
.nullvalue NULL
CREATE VIRTUAL TABLE temp.t USING parquet('nested.parquet');
SELECT list, deep FROM t;
SELECT map, point FROM t;
SELECT leaves FROM t;
SELECT t.rowid, e.key, e.value FROM t, json_each(t.list) e;
SELECT point ->> '$.in.y', point -> 'in', typeof(leaves ->> 'f') FROM t;
CREATE VIRTUAL TABLE temp.flat USING parquet('nested.parquet', structs=columns, columns='point.x, point.in.y, list');
SELECT * FROM flat;
CREATE VIRTUAL TABLE temp.v USING parquet('duckdb_variant.parquet');
SELECT * FROM v;
