from sqlite_parquet.cli import main

main()
