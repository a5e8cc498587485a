"""Computes one aggregate in parallel, a split of row groups at a time.

    splits.py MODULE PATH                    in local processes
    splits.py MODULE PATH --dask             on a local Dask cluster
    splits.py MODULE PATH --dask ADDRESS     on a cluster whose workers have both paths

MODULE is parquet.so, and PATH has the columns of data/trips.parquet.
"""
import argparse
import os
import sqlite3
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial


def connect(module: str) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.enable_load_extension(True)
    db.load_extension(module)
    return db


def cents_by_zone(module: str, path: str, row_groups: str) -> dict[int, int]:
    quoted = path.replace("'", "''")
    with closing(connect(module)) as db:
        db.execute(f"CREATE VIRTUAL TABLE t USING parquet('{quoted}', row_groups='{row_groups}', "
                   "threads=1)")
        return dict(db.execute(
            "SELECT zone, sum(CAST(round(fare * 100) AS INTEGER)) FROM t GROUP BY zone"))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("module")
    parser.add_argument("path")
    parser.add_argument("--bytes", type=int, help="the most in one split")
    parser.add_argument("--dask", nargs="?", const="local", metavar="ADDRESS")
    arguments = parser.parse_args()

    module, path = os.path.abspath(arguments.module), os.path.abspath(arguments.path)
    with closing(connect(module)) as db:
        splits = [row_groups for row_groups, in db.execute(
            "SELECT row_groups FROM parquet_splits(?, ?)", (path, arguments.bytes))]
    work = partial(cents_by_zone, module, path)
    if arguments.dask:
        from distributed import Client
        with (Client(host="127.0.0.1", dashboard_address=None) if arguments.dask == "local"
              else Client(arguments.dask)) as client:
            parts = client.gather(client.map(work, splits))
    else:
        with ProcessPoolExecutor() as pool:
            parts = list(pool.map(work, splits))

    totals: Counter[int] = Counter()
    for part in parts:
        totals.update(part)
    print(f"{len(splits)} splits: {sorted(totals.items())}")


if __name__ == "__main__":
    main()
