"""A test-only writer of HFile version 3."""
import gzip
import struct
import zlib
from pathlib import Path

from support.parquet_writer import varint

CODECS = {"lzo": 0, "gzip": 1, "none": 2}
PUT, FIRST_ON_ROW = 4, 255


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


CHECKSUMS = {None: 0, zlib.crc32: 1, crc32c: 2}


def protobuf(fields):
    return b"".join(
        varint(id << 3) + varint(value) if isinstance(value, int)
        else varint(id << 3 | 2) + varint(len(value)) + value for id, value in fields)


def hbase_key(row, cell_type=PUT):
    return struct.pack(">H", len(row)) + row + struct.pack(">BqB", 0, 2**63 - 1, cell_type)


def hadoop_length(number):
    return bytes([number]) if number < 128 else b"\x8e" + struct.pack(">H", number)


def separator(before, first):
    """The shortest key in (before, first], as HBase puts in its index."""
    if before == first:
        return hbase_key(first)
    length = next(n for n in range(1, len(first) + 1) if first[:n] > before)
    return hbase_key(first[:length], FIRST_ON_ROW)


class Blocks:
    def __init__(self, codec, checksum):
        self.out = bytearray()
        self.codec = codec
        self.checksum = checksum

    def add(self, magic, body):
        """Returns the offset and size, as an index entry has them."""
        stored = gzip.compress(body, mtime=0) if self.codec == "gzip" else body
        covered = 33 + len(stored)
        stretch = 16384
        starts = range(0, covered, stretch)
        block = magic + struct.pack(">IIqBII", len(stored) + 4 * len(starts), len(body), -1,
                                    CHECKSUMS[self.checksum], stretch, covered)
        block += stored
        block += b"".join(struct.pack(">I", self.checksum(block[at:at + stretch]))
                          if self.checksum else bytes(4) for at in starts)
        self.out += block
        return struct.pack(">QI", len(self.out) - len(block), len(block))

    def add_index(self, magic, entries):
        ends = [0]
        for place, key in entries:
            ends.append(ends[-1] + len(place) + len(key))
        return self.add(magic, struct.pack(f">I{len(ends)}I", len(entries), *ends)
                        + b"".join(place + key for place, key in entries))

    def add_root(self, entries):
        self.add(b"IDXROOT2", b"".join(place + hadoop_length(len(key)) + key
                                       for place, key in entries))


def as_bytes(text):
    return text.encode() if isinstance(text, str) else text


def write(path, pairs, block_entries=100, index_entries=10**9, codec="none", shorten_keys=True,
          info=None, meta=None, version=3, data_magic=b"DATABLK*", trailer=(),
          checksum=crc32c):
    """CRC32C in Python is slow, so a large file is better written with zlib.crc32."""
    pairs = [(as_bytes(key), as_bytes(value)) for key, value in pairs]
    blocks = Blocks(codec, checksum)
    entries = []
    for start in range(0, len(pairs), block_entries):
        cells = b"".join(struct.pack(">II", len(key) + 12, len(value)) + hbase_key(key) + value
                         + b"\0" for key, value in pairs[start:start + block_entries])
        first = pairs[start][0]
        key = separator(pairs[start - 1][0], first) if start and shorten_keys else hbase_key(first)
        entries.append((blocks.add(data_magic, cells), key))
    depth = 1
    while len(entries) > index_entries:
        magic = b"IDXLEAF2" if depth == 1 else b"IDXINTE2"
        entries = [(blocks.add_index(magic, entries[at:at + index_entries]), entries[at][1])
                   for at in range(0, len(entries), index_entries)]
        depth += 1
    meta_entries = [(blocks.add(b"METABLKc", body), name.encode())
                    for name, body in (meta or {}).items()]
    index_offset = len(blocks.out)
    blocks.add_root(entries)
    blocks.add_root(meta_entries)
    info_offset = len(blocks.out)
    items = {"KEY_VALUE_VERSION": struct.pack(">I", 1), **(info or {})}
    message = protobuf((1, protobuf([(1, name.encode()), (2, value)]))
                       for name, value in items.items())
    blocks.add(b"FILEINF2", b"PBUF" + varint(len(message)) + message)
    message = protobuf([(1, info_offset), (2, index_offset), (5, len(entries)),
                        (6, len(meta_entries)), (7, len(pairs)), (8, depth), (12, CODECS[codec]),
                        *trailer])
    tail = (b'TRABLK"$' + varint(len(message)) + message).ljust(4092, b"\0")
    Path(path).write_bytes(blocks.out + tail + struct.pack(">I", version))
    return path
