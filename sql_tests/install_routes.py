"""Installs by each route, outside the checkout, and runs a query.

These build the project again, so only CI runs them: after `./dev dist`, with the peers' Python.
"""
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from support import ROOT, SAMPLES, Case

TRIPS = SAMPLES / "data/trips.parquet"
CREATE = f"CREATE VIRTUAL TABLE t USING parquet('{TRIPS}')"
JOIN = f"""if True:
    import sqlite3, sqlite_parquet
    db = sqlite3.connect(":memory:")
    sqlite_parquet.load(db)
    db.executescript("{CREATE}; CREATE TABLE wanted AS SELECT 5 AS id")
    print(*db.execute("SELECT started_at, parquet_version() = ? FROM wanted JOIN t USING (id)",
                      [sqlite_parquet.__version__]).fetchone())"""
STATIC_PROGRAM = f"""
#include <sqlite_parquet_init.h>
#include <stdio.h>
static int print(void* data, int count, char** values, char** names) {{ return puts(*values) < 0; }}
static int old_version(void) {{ return 3039004; }}
#define SQLITE_CORE
#include <sqlite3ext.h>
int main(void) {{
  sqlite3* db;
  sqlite3_auto_extension((void (*)(void))sqlite3_parquet_init);
  sqlite3_open(":memory:", &db);
  sqlite3_exec(db, "{CREATE}; SELECT count(*) FROM t", print, 0, 0);

  /* As an older SQLite would call it. */
  static sqlite3_api_routines old = {{.libversion_number = old_version, .free = sqlite3_free,
                                     .libversion = sqlite3_libversion, .mprintf = sqlite3_mprintf}};
  char* message = 0;
  return sqlite3_parquet_init(db, &message, &old) != SQLITE_ERROR || puts(message) < 0;
}}"""


class InstallRoutes(Case):
    def run_outside(self, *command, **environment):
        result = subprocess.run([*map(str, command)], cwd=self.tmp, text=True, capture_output=True,
                                env={**os.environ, **environment})
        self.assertEqual(0, result.returncode, result.stdout[-3000:] + result.stderr[-3000:])
        return result.stdout

    def check_module(self, module):
        self.assertEqual("1200\n", self.run_outside("sqlite3", ":memory:", f".load {module}",
                                                    CREATE, "SELECT count(*) FROM t"))
        self.assertEqual(["sqlite3_parquet_init"], self.run_outside(
            "nm", "-D", "--defined-only", "-j", module).split())

    def test_archive(self):
        with tarfile.open(next((ROOT / "dist").glob("*.tar.gz"))) as archive:
            archive.extractall(self.tmp, filter="data")
        module = next(self.tmp.glob("*/parquet.so"))
        self.check_module(module)
        self.assertLess(module.stat().st_size, 5.5 * 2**20)
        self.assertTrue((module.parent / "licenses/libzstd.txt").exists())
        needed = re.findall(r"NEEDED.*\[(\w+)", self.run_outside("readelf", "-d", module))
        self.assertEqual(set(), set(needed) - {"libc", "libm", "ld"})

    def test_meson_install(self):
        self.run_outside("meson", "install", "-C", ROOT / "build", "--destdir", self.tmp)
        module = next(self.tmp.rglob("parquet.so"))
        self.check_module(module)

        def flags(package):
            return self.run_outside(
                "pkg-config", f"--define-variable=prefix={self.tmp}/usr/local", "--cflags",
                "--libs", package, PKG_CONFIG_PATH=str(module.parent / "pkgconfig")).split()
        self.run_outside("g++", "-std=c++20", SAMPLES / "read_rows.cpp", "-o", "read_rows",
                         *flags("sqlite-parquet-reader"))
        self.assertEqual(1201, self.run_outside("./read_rows", TRIPS).count("\n"))
        (self.tmp / "static.c").write_text(STATIC_PROGRAM)
        self.run_outside("gcc", "static.c", "-o", "static", *flags("sqlite-parquet-extension"))
        self.assertRegex(self.run_outside("./static"), r"^1200\n.*needs SQLite 3\.40\.0 or later")

    def pip(self, *arguments):
        # The build backend is installed beside this Python, so no index is needed.
        self.run_outside(sys.executable, "-m", "pip", *arguments, "--no-build-isolation",
                         "--no-index", "--no-deps", "--no-cache-dir",
                         PATH=f"{os.environ['PATH']}:{Path(sys.executable).parent}")

    def check_package(self, source):
        site = self.tmp / "site"
        self.pip("install", "--target", site, source)
        for python in (sys.executable, "/usr/bin/python3"):
            self.assertEqual("2024-01-02 05:08:00 1\n",
                             self.run_outside(python, "-c", JOIN, PYTHONPATH=str(site)))
        self.assertEqual("1200\n", self.run_outside(
            site / "bin/sqlite-parquet", TRIPS, "-c", "SELECT count(*) FROM trips",
            PYTHONPATH=str(site)))
        self.assertTrue((site / "sqlite_parquet/py.typed").exists())
        for host in ("datasette", "sqlite_utils"):
            self.assertIn("sqlite-parquet", self.run_outside(sys.executable, "-m", host, "plugins",
                                                             PYTHONPATH=str(site)))

    def test_wheel(self):
        self.pip("wheel", ROOT)
        wheel = next(self.tmp.glob("*.whl"))
        self.assertRegex(wheel.name, r"^sqlite_parquet-[\d.]+-py3-none-linux_\w+\.whl$")
        self.check_package(wheel)

    def test_git_url(self):
        self.check_package(f"git+{ROOT.as_uri()}")
