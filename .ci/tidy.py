"""Runs clang-tidy on the given sources: tidy.py BUILD_FOLDER SOURCE...

Nearly all of its time goes to the standard library's headers, so the sources of a folder are
checked as one unit. Those whose private names collide with another's are put off to a further unit.
"""
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
FLAGS = {(BUILD / entry["file"]).resolve(): shlex.split(entry["command"])
         for entry in json.loads((BUILD / "compile_commands.json").read_text())}


def tidy(sources: list[Path], *options: str) -> tuple[int, str]:
    # The analyzer takes the files that one of this name includes for code, and not for headers.
    unit = BUILD / "-".join(["UnifiedSource", *sources[0].relative_to(BUILD.parent).parts])
    unit.write_text("".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n'
                            for source in sources))
    flags = [flag for flag in FLAGS[sources[0]] if re.match("-[DI]|-std=|-Wall|-Wextra", flag)]
    done = subprocess.run(
        ["clang-tidy-19", "--quiet", f"--config-file={BUILD.parent}/.clang-tidy", *options,
         "--header-filter=/(ext|reader|samples|sql_tests|unit_tests)/", unit, "--", *flags,
         "-ferror-limit=0"], cwd=BUILD, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode, re.sub(r"(?m)^\d+ warnings? generated\.\n", "", done.stdout)


def colliding(sources: list[Path]) -> list[Path]:
    """Some sources, never all, to take out so that the rest come closer to compiling together."""
    if len(sources) == 1:
        return []
    errors = re.findall(r"(?m)^(.*?):\d+:\d+: error: .*\[clang-diagnostic-error\]$",
                        tidy(sources, "--checks=-*,modernize-use-override")[1])
    named = [source for source in sources[1:] if str(source) in errors]
    return named or (sources[len(sources) // 2:] if errors else [])


def check(sources: list[Path]) -> bool:
    later: list[Path] = []
    while clashes := colliding(sources):
        sources = [source for source in sources if source not in clashes]
        later += clashes
    status, findings = tidy(sources)
    print(findings, end="", flush=True)
    return (check(later) if later else True) and status == 0


def main() -> int:
    folders = defaultdict(list)
    for name in sorted(sys.argv[2:]):
        parts = Path(name).parts
        folders[parts[:1] if parts[0] == "unit_tests" else parts[:2]].append(Path(name).resolve())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, sorted(folders.values(), key=len)[::-1]))) else 1


if __name__ == "__main__":
    sys.exit(main())
