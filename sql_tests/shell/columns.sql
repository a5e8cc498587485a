-- Declared types, awkward names, hidden columns and rowid.
CREATE VIRTUAL TABLE temp.t USING parquet('types_snappy.parquet');
SELECT name, type, hidden FROM pragma_table_xinfo('t');
CREATE VIRTUAL TABLE temp.names USING parquet('names.parquet');
SELECT name, hidden FROM pragma_table_xinfo('names');
SELECT rowid, _rowid_, _file, _file_2 FROM names;
CREATE VIRTUAL TABLE temp.part USING parquet('pruning.parquet', row_groups='3:9, 1:2');
SELECT _file, _row_group, min(rowid), max(rowid), min(id) FROM part GROUP BY _row_group;
SELECT id FROM part WHERE rowid IN (1, 1001, 2500, 4000);
