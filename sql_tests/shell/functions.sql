-- What the footers say, with no table created.
.nullvalue NULL
.headers on
SELECT file, rows, row_groups, columns, created_by LIKE 'parquet-cpp%' AS by_arrow, metadata FROM parquet_files('pruning*.parquet');
SELECT name, sqlite_type, parquet_type, nullable, exact, nulls, lower_bound, upper_bound FROM parquet_schema('pruning.parquet');
SELECT row_group, name, rows, codec, encodings, nulls, lower_bound, upper_bound, has_page_index, has_bloom_filter FROM parquet_column_chunks('pruning.parquet') WHERE row_group = 3 AND name > 'b';
SELECT name, lower_bound, upper_bound FROM parquet_schema('polars_statistics.parquet') WHERE name != 's';
SELECT split, row_groups, rows FROM parquet_splits('pruning.parquet', 1);
SELECT split, row_groups, rows FROM parquet_splits('pruning*.parquet');
SELECT f.file, count(*) AS columns FROM parquet_files('pruning*.parquet') f, parquet_schema(f.file) GROUP BY 1;
SELECT section, name, quote(value) AS value FROM hfile_metadata('deep.hfile') WHERE name NOT GLOB '*_offset';
