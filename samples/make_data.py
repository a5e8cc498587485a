"""Writes the made-up data in samples/data. Run it with `./dev fixtures`."""
import datetime as dt
import random
import shutil
from decimal import Decimal
from pathlib import Path

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
from support import hfile_writer

DATA = Path(__file__).parent / "data"


def trips() -> pa.Table:
    rng = random.Random(1)
    count = 1200
    start = dt.datetime(2024, 1, 1)
    return pa.table({
        "id": range(1, count + 1),
        "started_at": pa.array([start + n * dt.timedelta(hours=7, minutes=17)
                                for n in range(count)], pa.timestamp("ms")),
        "zone": [rng.randint(1, 3) for _ in range(count)],
        "fare": pa.array([Decimal(rng.randrange(500, 4000, 10)) / 100 for _ in range(count)],
                         pa.decimal128(9, 2)),
    })


def write_orders(path: Path) -> None:
    deltalake.write_deltalake(path, pa.table({
        "id": [1, 2, 3],
        "day": [dt.date(2024, 3, 1), dt.date(2024, 3, 1), dt.date(2024, 3, 2)],
        "status": ["open"] * 3}), partition_by=["day"])
    deltalake.DeltaTable(path).update(new_values={"status": "shipped"}, predicate="id = 1")
    deltalake.DeltaTable(path).delete("id = 2")


def main() -> None:
    shutil.rmtree(DATA, ignore_errors=True)
    DATA.mkdir()
    table = trips()
    pq.write_table(table, DATA / "trips.parquet", row_group_size=100, compression="zstd",
                   use_dictionary=["zone"], store_schema=False)
    months = [time.month for time in table["started_at"].to_pylist()]
    for month in (1, 2, 3):
        part = table.filter([m == month for m in months])
        if month == 3:
            part = part.append_column("tip", [[1.5] * len(part)])
        folder = DATA / f"lake/year=2024/month={month:02}"
        folder.mkdir(parents=True)
        pq.write_table(part, folder / "part-0.parquet", compression="zstd", store_schema=False)
    pq.write_table(pa.table({
        "id": [1, 2],
        "tags": [["airport", "night"], []],
        "device": [{"os": "ios", "version": 17}, {"os": "android", "version": 14}],
    }), DATA / "events.parquet", store_schema=False)
    write_orders(DATA / "orders")
    (DATA / "zones.csv").write_text("id,name\n1,Harbour\n2,Old Town\n3,Airport\n")
    hfile_writer.write(DATA / "record_index.hfile",
                       [(f"trip-{n:04}", f"location of trip {n}") for n in range(1, 201)], 20,
                       codec="gzip")


if __name__ == "__main__":
    main()
