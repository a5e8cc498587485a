"""Packs ext/node with every platform's binary, so that one tarball installs anywhere."""
import json
from pathlib import Path

from archives import Member, write_archive
from platforms import Build
from project import Project


def write_npm_package(project: Project, builds: list[Build], folder: Path) -> Path:
    sources = project.root / "ext/node"
    manifest = {"name": project.name, "version": project.version,
                "description": project.description, "license": project.license,
                **json.loads((sources / "package.json").read_text("utf-8"))}
    members = {"package.json": Member(json.dumps(manifest, indent=2).encode() + b"\n"),
               "README.md": Member(project.readme.encode()),
               "LICENSE": Member((project.root / "LICENSE").read_bytes())}
    members |= {name: Member((sources / name).read_bytes()) for name in ("index.js", "index.d.ts")}
    for build in builds:
        files = {build.platform.module: build.module(), **build.licenses()}
        members |= {f"binaries/{build.platform.node_name}/{path}": member
                    for path, member in files.items()}
    return write_archive(folder / f"{project.name}-{project.version}.tgz",
                         {f"package/{path}": member for path, member in members.items()})
