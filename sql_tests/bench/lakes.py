"""Lake tables: opening one of many files, and scanning one with deleted rows."""
import json
import random
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

import deltalake
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from shapes import made, versus
from support.hosts import ICEBERG_PYTHON
from support.lakes import delta
from timing import open_lineitem, parquet, race, run_on, run_sqlite
from workload import QUERIES

FILES, ROWS_EACH = 10_000, 100
ONE_ROW = "SELECT amount FROM lineitem WHERE id = 543210"
ICEBERG_PEER = [ICEBERG_PYTHON, Path(__file__).with_name("iceberg_peer.py")]


def write_many_files(out):
    ids = np.arange(FILES * ROWS_EACH)
    deltalake.write_deltalake(out, pa.table({
        "id": ids, "part": ids // ROWS_EACH, "amount": ids % 997 / 4,
        "name": pa.array(ids % 1000).cast("string")}), partition_by=["part"])
    # Version 0 is then read from JSON, and version 1 from a checkpoint.
    deltalake.DeltaTable(out).alter.set_table_description("Many files")
    deltalake.DeltaTable(out).create_checkpoint()


def without_rows(engine):
    """For a race between engines that do different jobs."""
    return lambda: (engine()[0], [])


def list_with_deltalake(path, version):
    start = time.perf_counter()
    count = len(deltalake.DeltaTable(path, version=version).file_uris())
    assert count == FILES
    return time.perf_counter() - start, []


def list_with_pyiceberg(peer):
    print(file=peer.stdin, flush=True)
    seconds, count = peer.stdout.readline().split()
    assert int(count) == FILES
    return float(seconds), []


def opening(description, source, peer, list_files):
    ours = partial(run_sqlite, ONE_ROW, source)
    assert ours()[1] == [(543210 % 997 / 4,)]
    yield (f"{description} of {FILES:,} files: open it and find one row, against listing its files",
           versus(race({"ours": without_rows(ours), peer: list_files}), peer))
    db = open_lineitem(source, ":memory:")
    again = race({"ours": partial(run_on, db, ONE_ROW)})["ours"]
    db.close()
    yield "The same query again", f"{again * 1000:.2f} ms"


def lake_delta(work):
    path = made(work.folder / "delta-many", write_many_files)
    for version, description in enumerate(["A Delta commit", "A Delta checkpoint"]):
        source = parquet(path) if version else parquet(path).replace("')", "', version=0)")
        yield from opening(description, source, "deltalake",
                           partial(list_with_deltalake, path, version))


def lake_iceberg(work):
    data = made(work.folder / "delta-many", write_many_files)
    # pyiceberg does not follow a table that moves, so only the mark of completion is a draft.
    path = work.folder / "iceberg-many"

    def write(mark):
        shutil.rmtree(path, ignore_errors=True)
        subprocess.check_call([*ICEBERG_PEER, "write", data, path])
        mark.touch()
    made(work.folder / "iceberg-many.done", write)
    with subprocess.Popen([*ICEBERG_PEER, "list", path], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as peer:
        yield from opening("An Iceberg table", parquet(path), "pyiceberg",
                           partial(list_with_pyiceberg, peer))


def lake_deletes(work):
    plain = work.file("zstd")

    def write(out):
        arrow = pq.read_schema(plain)
        table = delta.Delta(out, json.loads(deltalake.Schema.from_arrow(arrow).to_json()))
        rows = pq.read_metadata(plain).num_rows
        table.commit(table.with_vector(delta.add(str(plain.resolve()), stats={"numRecords": rows}),
                                       random.Random(1).sample(range(rows), rows // 100)))
    path = made(work.folder / "delta-deletes", write)
    for query in ("scan_sum", "scan_all_columns", "filter_revenue"):
        engines = {name: without_rows(partial(run_sqlite, QUERIES[query], parquet(source)))
                   for name, source in (("ours", path), ("the plain file", plain))}
        yield (f"`{query}` with 1% of rows deleted at random; the target is 1.15",
               versus(race(engines), "the plain file"))


CASES = [lake_delta, lake_iceberg, lake_deletes]
