"""Test-only writers of lake tables, for features that no installable writer has and for tables
that are wrong on purpose."""
import struct
import zlib


def roaring(positions, runs=False):
    """A 32-bit Roaring bitmap, whose containers are runs, or else arrays and bitmaps by size."""
    containers = {}
    for position in sorted(positions):
        containers.setdefault(position >> 16, []).append(position & 0xFFFF)
    count = len(containers)
    out = (struct.pack("<HH", 12347, count - 1) + b"\xff" * ((count + 7) // 8) if runs
           else struct.pack("<II", 12346, count))
    bodies = []
    for key, values in containers.items():
        out += struct.pack("<HH", key, len(values) - 1)
        present = set(values)
        if runs:
            starts = [value for value in values if value - 1 not in present]
            ends = [value for value in values if value + 1 not in present]
            bodies.append(struct.pack("<H", len(starts)) + b"".join(
                struct.pack("<HH", start, end - start) for start, end in zip(starts, ends)))
        elif len(values) <= 4096:
            bodies.append(struct.pack(f"<{len(values)}H", *values))
        else:
            bodies.append(sum(1 << value for value in values).to_bytes(8192, "little"))
    if not runs or count >= 4:
        start = len(out) + 4 * count
        out += b"".join(struct.pack("<I", start + sum(map(len, bodies[:i]))) for i in range(count))
    return out + b"".join(bodies)


def deletion_vector(positions, runs=False):
    return struct.pack("<IQI", 1681511377, 1, 0) + roaring(positions, runs)


def framed(vector):
    return struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
