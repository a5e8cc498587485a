"""Writes tar and zip archives whose bytes depend only on their members, not on when or by whom."""
import gzip
import io
import stat
import tarfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

# Any time would do that zip can hold, which is from 1980.
_MODIFIED = datetime(2000, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class Member:
    data: bytes
    is_executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_executable else 0o644


def write_archive(path: Path, members: Mapping[str, Member]) -> Path:
    """Writes the members in the order given, in the format that the path's suffix calls for."""
    path.write_bytes(_zip(members) if path.suffix in (".zip", ".whl") else _gzipped_tar(members))
    return path


def _zip(members: Mapping[str, Member]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, member in members.items():
            header = zipfile.ZipInfo(name, _MODIFIED.timetuple()[:6])
            header.external_attr = (stat.S_IFREG | member.mode) << 16
            archive.writestr(header, member.data, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def _gzipped_tar(members: Mapping[str, Member]) -> bytes:
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for name, member in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(member.data)
            header.mode = member.mode
            header.mtime = int(_MODIFIED.timestamp())
            archive.addfile(header, io.BytesIO(member.data))
    return gzip.compress(output.getvalue(), compresslevel=6, mtime=0)
