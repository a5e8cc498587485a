"""A valid input for each fuzz target of unit_tests/fuzz/lake_targets.h."""
import json
import struct
import tempfile
from pathlib import Path

from support.lakes import avro, deletion_vector, delta, hudi, iceberg


def delta_commit(folder):
    table = delta.Delta(folder, delta.struct(
        n="decimal(20,2)", s="string", t="timestamp", p="date",
        l={"type": "array", "elementType": delta.struct(v="variant")}), ["p"])
    bounds = {"n": 1.5, "s": "é", "t": "2024-01-01T00:00:00.000Z"}
    added = delta.add("a%b.parquet", {"p": "2024-01-05"}, {
        "numRecords": 9, "minValues": bounds, "maxValues": bounds, "nullCount": {"n": 0}})
    table.commit(*table.start, table.with_vector(added, [1, 5], "i"), delta.remove(added))
    return table.commit_file(1).read_bytes()


def iceberg_metadata(folder):
    table = iceberg.Iceberg(
        folder, iceberg.field(1, "id", "long"), iceberg.field(2, "p", "string", "x"),
        iceberg.field(3, "s", iceberg.record(iceberg.field(4, "d", "decimal(9,2)", "1.50")), {}),
        iceberg.field(5, "m", {"type": "map", "key": "uuid", "value": "time"}, {}),
        specs=[[(2, "string")]], codec="null")
    table.metadata["properties"]["schema.name-mapping.default"] = json.dumps(
        [{"field-id": 1, "names": ["id"]}])
    data = table.file("a.parquet", {"id": [1]}, ["x"])
    table.commit(data, table.vector("v.puffin", data, [0]),
                 table.position_deletes("p.parquet", [(data, 0)], ["x"]),
                 table.equality_deletes("e.parquet", {"id": [1]}, ["x"]))
    return table.metadata_file().read_bytes() + b"\0" + (table.folder / "m1.avro").read_bytes()


def hudi_commit(folder):
    table = hudi.Hudi(folder, 6, id="long", tags={"type": "map", "values": avro.array("double")})
    commit = table.commit(1, table.base(1, "a", {"id": [1]}), table.log(1, "a"),
                          replaced={"": ["b"]})
    return (folder / ".hoodie/hoodie.properties").read_bytes() + b"\0" + commit.read_bytes()


def write(out):
    schema = avro.record("r", a=avro.array("float"), m={"type": "map", "values": "boolean"})
    seeds = {"avro": avro.container(schema, [{"a": [1.0], "m": {"k": True}}, {}], "snappy"),
             "deletion_vector": struct.pack("<H", 3) + deletion_vector([1, 2, 70000], runs=True)}
    for make in (delta_commit, iceberg_metadata, hudi_commit):
        with tempfile.TemporaryDirectory() as folder:
            seeds[make.__name__] = make(Path(folder))
    out.mkdir(exist_ok=True)
    for name, contents in seeds.items():
        (out / name).write_bytes(contents)
