"""Packs ext/python with one platform's binary, as a wheel for any Python 3."""
import base64
import csv
import hashlib
import io
from pathlib import Path

from archives import Member, write_archive
from platforms import Build
from project import Project

_PACKAGE = "sqlite_parquet"


def write_wheel(project: Project, build: Build, folder: Path) -> Path:
    sources = project.root / "ext/python" / _PACKAGE
    members = {f"{_PACKAGE}/{path.name}": Member(path.read_bytes())
               for path in [*sorted(sources.glob("*.py")), sources / "py.typed"]}
    members[f"{_PACKAGE}/{build.platform.module}"] = build.module()

    info = f"{project.python_stem}.dist-info"
    licenses = build.licenses()
    members |= {f"{info}/licenses/{path}": member for path, member in licenses.items()}
    members[f"{info}/METADATA"] = Member(project.core_metadata(licenses).encode())
    members[f"{info}/WHEEL"] = Member(_wheel_file(build).encode())
    members[f"{info}/entry_points.txt"] = Member(_entry_points(project).encode())
    members[f"{info}/RECORD"] = Member(_record(members, f"{info}/RECORD").encode())

    tags = ".".join(build.platform.wheel_tags)
    return write_archive(folder / f"{project.python_stem}-py3-none-{tags}.whl", members)


def _wheel_file(build: Build) -> str:
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in build.platform.wheel_tags)
    return f"Wheel-Version: 1.0\nGenerator: sqlite-parquet\nRoot-Is-Purelib: false\n{tags}"


def _entry_points(project: Project) -> str:
    return "\n".join(f"[{group}]\n" + "".join(f"{name} = {target}\n"
                                              for name, target in entries.items())
                     for group, entries in project.entry_points.items())


def _record(members: dict[str, Member], own_path: str) -> str:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for path, member in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(member.data).digest()).rstrip(b"=")
        rows.writerow([path, f"sha256={digest.decode()}", len(member.data)])
    rows.writerow([own_path, "", ""])
    return text.getvalue()
