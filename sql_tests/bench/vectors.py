"""A search for the nearest embeddings, on a list of floats and on stored blobs."""
import sqlite3
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from shapes import made, versus
from support import MODULE, connect, literal
from timing import race

ROWS, DIMENSIONS = 100_000, 384


def embeddings():
    return np.random.default_rng(1).standard_normal((ROWS, DIMENSIONS), dtype=np.float32)


def write_lists(out):
    lists = pa.ListArray.from_arrays(np.arange(ROWS + 1) * DIMENSIONS, embeddings().ravel())
    pq.write_table(pa.table({"id": np.arange(ROWS), "embedding": lists}), out)


def write_blobs(out):
    blobs = [bytes(row) for row in embeddings()]
    pq.write_table(pa.table({"id": np.arange(ROWS), "embedding": blobs}), out)


def write_database(out):
    with sqlite3.connect(out) as db:
        db.execute("CREATE TABLE items(id INTEGER PRIMARY KEY, embedding BLOB)")
        db.executemany("INSERT INTO items VALUES (?, ?)", enumerate(map(bytes, embeddings())))
    db.close()


def search(database, source=None):
    wanted = bytes(np.ones(DIMENSIONS, np.float32))
    start = time.perf_counter()
    db = connect(database)
    db.load_extension(str(Path(MODULE).with_name("distance.so")))
    if source:
        db.execute(f"CREATE VIRTUAL TABLE temp.items USING parquet({source})")
    rows = db.execute("SELECT id FROM items ORDER BY distance(embedding, ?) LIMIT 10",
                      (wanted,)).fetchall()
    db.close()
    return time.perf_counter() - start, rows


def vectors(work):
    lists = made(work.folder / "vectors.parquet", write_lists)
    blobs = made(work.folder / "vector-blobs.parquet", write_blobs)
    times = race({
        "ours": partial(search, ":memory:", f"{literal(lists)}, vectors=blob"),
        "blobs in Parquet": partial(search, ":memory:", literal(blobs)),
        "blobs in an ordinary table": partial(search, made(work.folder / "vectors.db",
                                                           write_database))})
    for peer in list(times)[1:]:
        yield (f"The nearest 10 of {ROWS:,} lists of {DIMENSIONS} floats, with `vectors=blob`; "
               "the target is 1.5", versus(times, peer))
