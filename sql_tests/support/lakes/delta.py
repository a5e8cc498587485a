"""Writes Delta Lake tables, action by action."""
import json
import uuid
from urllib.parse import quote

from support import parquet_writer as pw
from support.lakes import deletion_vector, framed

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def z85(raw):
    raw += b"\0" * (-len(raw) % 4)
    numbers = [int.from_bytes(raw[at:at + 4], "big") for at in range(0, len(raw), 4)]
    return "".join(Z85[number // 85**power % 85] for number in numbers
                   for power in range(4, -1, -1))


def field(name, kind, physical=None, id=None):
    mapping = {"delta.columnMapping.physicalName": physical, "delta.columnMapping.id": id}
    return {"name": name, "type": kind, "nullable": True, "metadata": mapping if physical else {}}


def struct(*fields, **simple):
    return {"type": "struct", "fields": [*fields, *(field(*pair) for pair in simple.items())]}


def protocol(*features, version=3):
    return {"protocol": {"minReaderVersion": version, "minWriterVersion": 7,
                         "readerFeatures": features, "writerFeatures": features}}


def metadata(schema, partitions=(), mapping=None):
    return {"metaData": {
        "id": "test", "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps(schema), "partitionColumns": partitions,
        "configuration": {"delta.columnMapping.mode": mapping} if mapping else {}}}


def add(name, partitions=None, stats=None):
    return {"add": {"path": quote(name, safe="/=:"), "partitionValues": partitions or {}, "size": 1,
                    "modificationTime": 0, "dataChange": True,
                    "stats": json.dumps(stats, separators=(",", ":")) if stats else None}}


def remove(action):
    return {"remove": {key: action["add"].get(key) for key in ("path", "deletionVector")}}


def statistics(columns):
    present = {name: [v for v in values if v is not None] for name, values in columns.items()}
    bounded = {name: v for name, v in present.items() if v and not isinstance(v[0], bytes)}
    rows = len(next(iter(columns.values())))
    return {"numRecords": rows,
            "minValues": {name: min(values) for name, values in bounded.items()},
            "maxValues": {name: max(values) for name, values in bounded.items()},
            "nullCount": {name: rows - len(values) for name, values in present.items()}}


class Delta:
    def __init__(self, path, schema, partitions=(), mapping=None):
        self.path = path
        self.log = path / "_delta_log"
        self.log.mkdir(parents=True)
        self.version = -1
        self.start = [protocol("deletionVectors", "columnMapping", "typeWidening", "v2Checkpoint"),
                      metadata(schema, partitions, mapping)]
        self.commit(*self.start, operation="CREATE TABLE")

    def commit_file(self, version):
        return self.log / f"{version:020}.json"

    def commit(self, *actions, operation="WRITE"):
        self.version += 1
        info = {"commitInfo": {"timestamp": 1704067200000 + self.version * 60000,
                               "operation": operation}}
        staged = self.log / ".staged"
        staged.write_text("".join(json.dumps(action) + "\n" for action in (info, *actions)))
        staged.rename(self.commit_file(self.version))

    def file(self, name, columns, partitions=None, stats=None, **options):
        """Writes a data file, and returns the action that adds it."""
        pw.write_table(self.path / name, columns, **options)
        return add(name, partitions, statistics(columns) if stats is None else stats)

    def with_vector(self, action, positions, storage="u", runs=False):
        """The action, with these rows deleted."""
        vector = deletion_vector(positions, runs)
        descriptor = {"storageType": storage, "pathOrInlineDv": z85(vector),
                      "sizeInBytes": len(vector), "cardinality": len(positions)}
        if storage != "i":
            name = uuid.uuid5(uuid.NAMESPACE_URL, f"{self.version}{action['add']['path']}")
            path = self.path / "ab" / f"deletion_vector_{name}.bin"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(b"\1" + framed(vector))
            descriptor.update(offset=1, pathOrInlineDv=path.as_uri() if storage == "p"
                              else "ab" + z85(name.bytes))
        return {"add": {**action["add"], "deletionVector": descriptor}}

    def write_adds(self, name, actions):
        """A checkpoint's part or a sidecar, of files with no partition values."""
        paths = [action["add"]["path"] for action in actions]
        pw.write(self.log / name,
                 [pw.group("add", pw.leaf("path", pw.BYTE_ARRAY, logical=pw.STRING))],
                 [(len(paths), [pw.chunk(pw.BYTE_ARRAY, paths, [1] * len(paths))])])

    def write_start(self, name):
        """A checkpoint's part with the protocol and the metadata."""
        schema = self.start[1]["metaData"]["schemaString"]
        pw.write(self.log / name,
                 [pw.group("protocol", pw.leaf("minReaderVersion", pw.INT32)),
                  pw.group("metaData", pw.leaf("schemaString", pw.BYTE_ARRAY, logical=pw.STRING))],
                 [(2,
                   [pw.chunk(pw.INT32, [1], [1, 0]), pw.chunk(pw.BYTE_ARRAY, [schema], [0, 1])])])
