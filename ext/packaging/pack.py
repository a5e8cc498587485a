"""Packs the platforms' folders that `./dev dist` has built as archives, wheels and an npm package.

Nothing is compiled here, and the same files always give the same bytes.
"""
import argparse
import hashlib
import sys
from pathlib import Path

from archives import write_archive
from npm import write_npm_package
from platforms import Build, find_builds
from project import Project, read_project
from sdist import is_checkout, write_sdist
from wheels import write_wheel

ROOT = Path(__file__).resolve().parents[2]


def write_platform_archive(build: Build, folder: Path) -> Path:
    name = build.folder.name
    return write_archive(folder / (name + build.platform.archive_suffix),
                         {f"{name}/{path}": member for path, member in build.files().items()})


def write_packages(project: Project, builds: list[Build], folder: Path) -> list[Path]:
    packages = [write_platform_archive(build, folder) for build in builds]
    packages += [write_wheel(project, build, folder) for build in builds]
    packages.append(write_npm_package(project, builds, folder))
    if is_checkout(project):
        packages.append(write_sdist(project, folder))
    else:
        print("pack: no source distribution, since only a Git checkout tells which files are "
              "sources", file=sys.stderr)
    return packages


def write_checksums(packages: list[Path], folder: Path) -> Path:
    """Lists only these packages, whatever earlier runs have left in the folder."""
    path = folder / "SHA256SUMS"
    path.write_text("".join(f"{hashlib.sha256(package.read_bytes()).hexdigest()}  {package.name}\n"
                            for package in sorted(packages)))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the platforms' folders, and gets the rest")
    folder = parser.parse_args().folder
    try:
        project = read_project(ROOT)
        packages = write_packages(project, find_builds(project, folder), folder)
        for path in [*sorted(packages), write_checksums(packages, folder)]:
            print(f"{path.stat().st_size:>10}  {path}")
    except (OSError, ValueError) as error:
        sys.exit(f"pack: {error}")


if __name__ == "__main__":
    main()
