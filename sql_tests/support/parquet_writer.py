"""A test-only Parquet writer, for files that are large, odd, or wrong on purpose.

Thrift structs are dictionaries from field id to value, with the ids of parquet.thrift.
"""
import struct
from dataclasses import dataclass, field
from pathlib import Path

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTE_ARRAY, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)
STRING, MAP, LIST, DATE, UUID, VARIANT = ({tag: {}} for tag in (1, 2, 3, 6, 14, 16))
FORMATS = {INT32: "i", INT64: "q", FLOAT: "f", DOUBLE: "d"}


class Long(int):
    """A Thrift i64; a plain int is an i32."""


class Byte(int):
    """A Thrift i8."""


def varint(number):
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes(out + bytes([number]))


def thrift_type(value):
    if isinstance(value, bool):
        return 1 if value else 2
    return {Byte: 3, int: 5, Long: 6, bytes: 8, str: 8, list: 9, dict: 12}[type(value)]


def thrift(value):
    if isinstance(value, dict):
        return b"".join(
            bytes([thrift_type(item)]) + thrift(id) + (b"" if isinstance(item, bool)
                                                       else thrift(item))
            for id, item in sorted(value.items()) if item is not None) + b"\0"
    if isinstance(value, list):
        kind = thrift_type(value[0]) if value else 12
        return bytes([0xF0 | kind]) + varint(len(value)) + b"".join(map(thrift, value))
    if isinstance(value, Byte):
        return bytes([value])
    if isinstance(value, int):
        return varint(value << 1 ^ value >> 63)
    raw = value.encode() if isinstance(value, str) else value
    return varint(len(raw)) + raw


def bound(kind, value):
    if kind in FORMATS:
        return struct.pack("<" + FORMATS[kind], value)
    return value.encode() if isinstance(value, str) else value


def plain(kind, values):
    if kind in FORMATS:
        return struct.pack(f"<{len(values)}{FORMATS[kind]}", *values)
    raws = [bound(kind, value) for value in values]
    return b"".join(raw if kind != BYTE_ARRAY else struct.pack("<I", len(raw)) + raw
                    for raw in raws)


def runs(*pairs):
    """Version 1 levels from (level, count) pairs."""
    body = b"".join(varint(count << 1) + bytes([level]) for level, count in pairs)
    return struct.pack("<I", len(body)) + body


def levels(values):
    pairs = []
    for value in values:
        if pairs and pairs[-1][0] == value:
            pairs[-1][1] += 1
        else:
            pairs.append([value, 1])
    return runs(*pairs) if pairs else b""


def page(body, count, encoding=0, header=None, data=None):
    """A data page; `header` and `data` override fields of its two headers."""
    return thrift({1: 0, 2: len(body), 3: len(body), 5: {1: count, 2: encoding, 3: 3, 4: 3,
                                                         **(data or {})}, **(header or {})}) + body


def dictionary_page(body, count, crc=None):
    return thrift({1: 2, 2: len(body), 3: len(body), 4: crc, 7: {1: count, 2: 0}}) + body


def statistics(kind, values):
    present = [value for value in values if value is not None]
    return {3: Long(len(values) - len(present)),
            5: bound(kind, max(present)) if present else None,
            6: bound(kind, min(present)) if present else None}


@dataclass
class Chunk:
    kind: int
    pages: bytes
    count: int
    metadata: dict = field(default_factory=dict)  # Overrides of ColumnMetaData.
    outer: dict = field(default_factory=dict)  # Overrides of ColumnChunk.


def chunk(kind, values, definitions=(), repetitions=(), **overrides):
    """One page of values that are not NULL, with their levels."""
    count = len(definitions or values)
    body = levels(repetitions) + levels(definitions) + plain(kind, values)
    return Chunk(kind, page(body, count), count, **overrides)


def optional_chunk(kind, values, page_rows):
    pages = []
    for start in range(0, len(values), page_rows):
        part = values[start:start + page_rows]
        body = levels([int(value is not None) for value in part])
        body += plain(kind, [value for value in part if value is not None])
        pages.append(page(body, len(part), data={5: statistics(kind, part)}))
    return Chunk(kind, b"".join(pages), len(values), {12: statistics(kind, values)})


def leaf(name, kind, repetition=REQUIRED, logical=None, **more):
    return [{1: kind, 3: repetition, 4: name, 10: logical, 2: more.get("length"),
             6: more.get("converted"), 9: more.get("id")}]


def group(name, *children, repetition=OPTIONAL, logical=None, converted=None, id=None):
    return [{3: repetition, 4: name, 5: len(children), 6: converted, 9: id, 10: logical},
            *(element for child in children for element in child)]


def with_footer(body, footer):
    return b"PAR1" + body + footer + struct.pack("<I", len(footer)) + b"PAR1"


def write(path, fields, row_groups, footer=None):
    """`row_groups` holds a count of rows and a list of chunks for each."""
    body = bytearray()
    groups = []
    for rows, chunks in row_groups:
        columns = []
        for item in chunks:
            size = Long(len(item.pages))
            columns.append({2: Long(0), 3: {1: item.kind, 2: [0], 3: ["x"], 4: 0,
                                            5: Long(item.count), 6: size, 7: size,
                                            9: Long(4 + len(body)), **item.metadata},
                            **item.outer})
            body += item.pages
        groups.append({1: columns, 2: Long(0), 3: Long(rows)})
    column_orders = [{1: {}} for elements in fields for element in elements if 1 in element]
    metadata = {1: 1, 2: group("schema", *fields, repetition=None),
                3: Long(sum(rows for rows, _ in row_groups)), 4: groups, 7: column_orders,
                **(footer or {})}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(with_footer(bytes(body), thrift(metadata)))
    return path


def write_table(path, columns, group_rows=10**9, page_rows=10**9, logical=None, ids=None):
    """Writes lists of int, float, str or bytes as optional columns, with statistics."""
    kinds = {int: INT64, float: DOUBLE, str: BYTE_ARRAY, bytes: BYTE_ARRAY}
    fields, types = [], []
    for name, values in columns.items():
        sample = next((value for value in values if value is not None), 0)
        annotation = (logical or {}).get(name, STRING if isinstance(sample, str) else None)
        types.append(INT32 if annotation == DATE else
                     FIXED if annotation == UUID else kinds[type(sample)])
        fields.append(leaf(name, types[-1], OPTIONAL, annotation,
                           length=16 if annotation == UUID else None, id=(ids or {}).get(name)))
    total = len(next(iter(columns.values())))
    return write(path, fields, [
        (min(group_rows, total - start),
         [optional_chunk(kind, list(values[start:start + group_rows]), page_rows)
          for kind, values in zip(types, columns.values())])
        for start in range(0, total, group_rows)])
