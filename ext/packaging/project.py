"""Reads what pyproject.toml and meson.build say of the project, as Python's packages state it."""
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_KNOWN_KEYS = {"name", "dynamic", "description", "readme", "license", "license-files",
               "requires-python", "scripts", "entry-points"}


@dataclass(frozen=True)
class Project:
    root: Path
    name: str
    version: str
    description: str
    readme: str
    license: str
    license_files: list[str]
    requires_python: str
    # By group, and then by name.
    entry_points: dict[str, dict[str, str]]

    @property
    def python_stem(self) -> str:
        """The name and version, as wheels and source distributions spell them."""
        return f"{self.name.replace('-', '_')}-{self.version}"

    def core_metadata(self, license_files: Iterable[str]) -> str:
        """The text of a wheel's METADATA, or a source distribution's PKG-INFO."""
        fields = [
            ("Metadata-Version", "2.4"),
            ("Name", self.name),
            ("Version", self.version),
            ("Summary", self.description),
            ("License-Expression", self.license),
            *(("License-File", path) for path in license_files),
            ("Requires-Python", self.requires_python),
            ("Description-Content-Type", "text/markdown"),
        ]
        return "".join(f"{name}: {value}\n" for name, value in fields) + "\n" + self.readme


def read_project(root: Path) -> Project:
    table = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    # Otherwise a new key would reach the wheels that pip builds, and silently miss the packed ones.
    if unknown := sorted(table.keys() - _KNOWN_KEYS):
        raise ValueError(f"{__file__} does not yet read pyproject.toml's {', '.join(unknown)}")
    version = re.search(r"(?m)^  version: '(.+)',", (root / "meson.build").read_text("utf-8"))
    if version is None:
        raise ValueError("meson.build gives no version")
    return Project(
        root=root,
        name=table["name"],
        version=version[1],
        description=table["description"],
        readme=(root / table["readme"]).read_text("utf-8"),
        license=table["license"],
        license_files=table["license-files"],
        requires_python=table["requires-python"],
        entry_points={"console_scripts": table["scripts"], **table["entry-points"]},
    )
