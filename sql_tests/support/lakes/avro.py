"""Writes Avro container files. A union must be ["null", type]."""
import json
import struct
import zlib

from support.parquet_writer import varint

SYNC = b"0123456789abcdef"


def long(number):
    return varint(number << 1 ^ number >> 63)


def encode(schema, value):
    if isinstance(schema, list):
        return long(0) if value is None else long(1) + encode(schema[1], value)
    kind = schema["type"] if isinstance(schema, dict) else schema
    if kind == "record":
        return b"".join(encode(f["type"], value.get(f["name"])) for f in schema["fields"])
    if kind in ("array", "map"):
        items = [encode(schema["items"], item) if kind == "array" else
                 encode("string", item) + encode(schema["values"], value[item]) for item in value]
        return (long(len(items)) + b"".join(items) if items else b"") + long(0)
    if kind in ("string", "bytes"):
        raw = value.encode() if isinstance(value, str) else value
        return long(len(raw)) + raw
    if kind == "fixed":
        return value.to_bytes(schema["size"], "big", signed=True)
    if kind in ("int", "long"):
        return long(value)
    return struct.pack({"boolean": "?", "float": "<f", "double": "<d"}[kind], value)


def record(name, /, **fields):
    return {"type": "record", "name": name,
            "fields": [{"name": key, "type": ["null", kind]} for key, kind in fields.items()]}


def array(items):
    return {"type": "array", "items": items}


def compress(codec, raw):
    """Snappy and zstd get one literal, which their formats allow."""
    if codec == "deflate":
        return zlib.compress(raw)[2:-4]
    if codec == "snappy":
        return (varint(len(raw)) + b"\xfc" + struct.pack("<I", len(raw) - 1) + raw
                + struct.pack(">I", zlib.crc32(raw)))
    if codec == "zstandard":
        return b"\x28\xb5\x2f\xfd\x00\x38" + (len(raw) << 3 | 1).to_bytes(3, "little") + raw
    return raw


def header(schema, codec="null"):
    metadata = {"avro.schema": json.dumps(schema), "avro.codec": codec}
    return b"Obj\1" + encode({"type": "map", "values": "bytes"}, metadata) + SYNC


def block(count, raw, codec="null"):
    return long(count) + encode("bytes", compress(codec, raw)) + SYNC


def container(schema, records, codec="deflate"):
    """Each record has a block of its own, so the file can be cut between any two."""
    return header(schema, codec) + b"".join(block(1, encode(schema, r), codec) for r in records)
