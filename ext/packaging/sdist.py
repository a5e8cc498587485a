"""Packs the files that Git tracks as a source distribution, which pip builds with Meson."""
import os
import stat
import subprocess
from pathlib import Path

from archives import Member, write_archive
from project import Project


def is_checkout(project: Project) -> bool:
    return (project.root / ".git").exists()


def write_sdist(project: Project, folder: Path) -> Path:
    """Takes the files as they are now, committed or not, since the binaries were built so."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=project.root)
    paths = {name: project.root / name for name in os.fsdecode(listing).split("\0")}
    members = {name: Member(path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR))
               for name, path in paths.items() if path.is_file()}
    members["PKG-INFO"] = Member(project.core_metadata(project.license_files).encode())
    stem = project.python_stem
    return write_archive(folder / f"{stem}.tar.gz",
                         {f"{stem}/{name}": member for name, member in members.items()})
