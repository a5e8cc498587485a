"""Runs clang-tidy on the given sources: tidy.py BUILD_FOLDER SOURCE...

Nearly all of its time goes to the standard library's headers, so the sources of a folder are
checked as one unit, as they are compiled.
"""
import os
import platform
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
FLAGS = ["-std=c++20", "-Wall", "-Wextra", f"-I{BUILD}", f"-I{BUILD.parent}",
         f"-I{BUILD.parent}/reader/api", '-DSOURCE_ROOT=""', "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS",
         "-include", f"{BUILD}/reader/write/version.h"]
# The system's headers, and not those that came with clang-tidy.
LINUX = [f"--target={platform.machine()}-linux-gnu", "--sysroot=/", "--gcc-toolchain=/usr"]


def is_for_windows(source: Path) -> bool:
    return source.parent.name == "windows" or source.stem.endswith("_windows")


def windows_flags() -> list[str]:
    """The headers and definitions with which Zig compiles for Windows."""
    (BUILD / "empty.cpp").touch()
    command = subprocess.run(
        [BUILD / "zig/bin/zig", "c++", "-target", "x86_64-windows-gnu", "-E", BUILD / "empty.cpp"],
        env={**os.environ, "ZIG_VERBOSE_CC": "1"}, text=True, capture_output=True).stderr
    flags = [flag.replace(" ", "") for flag in re.findall(r"(?<= )(?:-isystem |-D)\S+", command)]
    # The compiler's own headers must be those of clang-tidy's version.
    return ["--target=x86_64-w64-windows-gnu", "-nostdlibinc",
            *(flag for flag in flags if not flag.endswith("lib/zig/include"))]


def check(sources: list[Path]) -> bool:
    # The analyzer takes the files that one of this name includes for code, and not for headers.
    unit = BUILD / "-".join(["UnifiedSource", *sources[0].relative_to(BUILD.parent).parts])
    unit.write_text("".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n'
                            for source in sources))
    options = ["--", *FLAGS, *LINUX]
    if is_for_windows(sources[0]):
        # A replaced operator new cannot take the reserved names of libc++'s parameters.
        options = ["--checks=-readability-inconsistent-declaration-parameter-name", "--", *FLAGS,
                   *windows_flags()]
    done = subprocess.run(
        [BUILD / "linters/bin/clang-tidy", "--quiet", f"--config-file={BUILD.parent}/.clang-tidy",
         "--header-filter=/(ext|reader|samples|sql_tests|unit_tests)/", unit, *options],
        text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", done.stdout), end="", flush=True)
    return done.returncode == 0


def unit_of(source: Path) -> tuple[str, ...]:
    if is_for_windows(source):
        return source.parts[0], "windows"
    if source.name == "main.cpp" or source.parts[0] in ("samples", "sql_tests"):
        return source.parts
    return source.parts[:1] if source.parts[0] == "unit_tests" else source.parts[:2]


def main() -> int:
    units = defaultdict(list)
    for source in map(Path, sorted(sys.argv[2:])):
        units[unit_of(source)].append(source.resolve())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, sorted(units.values(), key=len)[::-1]))) else 1


if __name__ == "__main__":
    sys.exit(main())
