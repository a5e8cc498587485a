"""The benchmark's use of pyiceberg, which needs a Python of its own.

`write DATA TABLE` makes a table of the files in a folder. `list TABLE` lists its files for each
line of input, and prints the seconds and their number.
"""
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.manifest import _manifest_cache
from pyiceberg.table import StaticTable

COMMITS = 10


def write(data, path):
    files = sorted(map(str, data.rglob("part-*.parquet")))
    catalog = SqlCatalog("bench", uri="sqlite:///:memory:")
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", pq.read_schema(files[0]), location=path.as_uri())
    for commit in range(COMMITS):
        table.add_files(files[commit::COMMITS], check_duplicate_files=False)


def list_files(path):
    for _ in sys.stdin:
        _manifest_cache.clear()
        start = time.perf_counter()
        table = StaticTable.from_metadata(str(max(path.glob("metadata/*.metadata.json"))))
        count = len(list(table.scan().plan_files()))
        print(time.perf_counter() - start, count, flush=True)


if __name__ == "__main__":
    {"write": write, "list": list_files}[sys.argv[1]](*map(Path, sys.argv[2:]))
