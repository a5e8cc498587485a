"""Files that change under a query, interrupts, threads, forks and unloading."""
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import FIXTURES, MODULE, ROOT, Case, connect
from support import parquet_writer as w

ROWS = 2_000_000
TOTAL = ROWS * (ROWS - 1) // 2


def thread_count():
    return len(os.listdir("/proc/self/task"))


class Faults(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        # No statistics, so that every filter reads every page.
        cls.original = w.write(Path(folder.name) / "f", [w.leaf("n", w.INT64)], [
            (20_000, [w.chunk(w.INT64, range(start, start + 20_000))])
            for start in range(0, ROWS, 20_000)])

    def setUp(self):
        super().setUp()
        self.path = Path(shutil.copy(self.original, self.tmp / "f.parquet"))
        self.open(self.path, "threads=4")

    def sum_while(self, action):
        """Sums the column, and calls `action` in the middle of the scan."""
        self.db.create_function("act", 0, lambda: action() and None)
        return self.one("SELECT sum(n) FROM t WHERE n + 0 != 30000 OR act() IS NULL")

    def test_a_file_deleted_or_replaced_mid_scan_gives_the_rows_it_had(self):
        other = shutil.copy(FIXTURES / "names.parquet", self.tmp / "other")
        self.assertEqual(TOTAL, self.sum_while(self.path.unlink))
        shutil.copy(self.original, self.path)
        self.assertEqual(TOTAL, self.sum_while(lambda: os.replace(other, self.path)))

    def test_a_file_truncated_or_overwritten_mid_scan_is_an_error(self):
        size = self.path.stat().st_size

        def overwrite():
            with self.path.open("r+b") as file:
                file.seek(size - 100_000)
                file.write(bytes(8))
            os.utime(self.path, ns=(0, 0))
        for action in (lambda: os.truncate(self.path, size // 2), overwrite):
            with self.fails("f.parquet", "changed while"):
                self.sum_while(action)
            shutil.copy(self.original, self.path)
            self.assertEqual(TOTAL, self.one("SELECT sum(n) FROM t"))

    def test_a_failed_import_leaves_the_table_as_it_was(self):
        first_group = self.one("SELECT bytes FROM parquet_splits(?, 1) LIMIT 1", str(self.path))
        with self.path.open("r+b") as file:
            file.seek(4 + first_group)
            file.write(b"\xff" * 8)
        self.db.executescript("CREATE TABLE mine(n); BEGIN; INSERT INTO mine VALUES ('kept');")
        with self.fails("row group 1", "damaged"):
            self.db.execute("INSERT INTO mine SELECT n FROM t")
        self.db.execute("COMMIT")
        with self.fails("row group 1", "damaged"):
            self.db.execute("INSERT INTO mine SELECT n FROM t")
        self.assertEqual(["kept"], self.column("SELECT n FROM mine"))

    def test_resetting_or_closing_mid_scan_leaves_no_descriptor(self):
        before = len(os.listdir("/proc/self/fd"))
        for sql in ("SELECT n FROM t", "SELECT n FROM t ORDER BY n DESC"):
            cursor = self.db.execute(sql)
            cursor.fetchmany(50_000)
            cursor.close()
            self.assertEqual(before, len(os.listdir("/proc/self/fd")))
        cursor = self.db.execute("SELECT n FROM t")
        cursor.fetchmany(50_000)
        self.db.close()
        del cursor
        self.assertEqual(before, len(os.listdir("/proc/self/fd")))

    def test_one_thread_and_a_tiny_file_start_no_thread(self):
        self.db.create_function("threads", 0, thread_count)
        sql = "SELECT max(threads()) FROM t WHERE {} % 999 = 0"
        idle = thread_count()
        self.assertGreater(self.one(sql.format("n")), idle)
        self.open(self.path, "threads=1")
        self.assertLessEqual(self.one(sql.format("n")), idle)
        self.open("pruning.parquet")
        self.assertLessEqual(self.one(sql.format("id")), idle)

    def test_an_interrupt_stops_a_filter_an_index_build_and_a_sort(self):
        # The interrupt is raised just before xFilter, so only the module can notice it in time.
        self.db.create_function("stop_at", 1, lambda n: (n < 0 and self.db.interrupt()) or n)
        for sql, pages_before in [
            ("SELECT n FROM t WHERE n < stop_at(-1)", 0),
            ("SELECT n FROM t WHERE n > stop_at(-1) GROUP BY n", 0),
            ("SELECT n FROM json_each('[1, -1]') CROSS JOIN t ON n = stop_at(value)", 100),
        ]:
            self.open(self.path, "threads=1")
            with self.subTest(sql), self.fails("interrupt"):
                self.rows(sql)
            self.assertLess(self.one("SELECT pages_read FROM parquet_scan_stats"), pages_before + 9)
            self.assertEqual(7, self.one("SELECT n FROM t WHERE n = 7"))

    def test_a_progress_handler_can_stop_a_filter_that_matches_nothing(self):
        page = w.page(b"\x00", 2**31 - 1, encoding=8)
        pages = w.dictionary_page(w.plain(w.INT32, [1]), 1) + page * 1000
        rows = 1000 * (2**31 - 1)
        self.open(w.write(self.tmp / "endless", [w.leaf("n", w.INT32)],
                          [(rows, [w.Chunk(w.INT32, pages, rows)])]))
        self.db.set_progress_handler(lambda: 1, 1000)
        with self.fails("interrupt"):
            self.rows("SELECT n FROM t WHERE n = 2")

    def test_many_connections_on_many_threads(self):
        def query(number):
            db = connect()
            db.execute(f"CREATE VIRTUAL TABLE t USING parquet('{self.path}', threads=3)")
            found = db.execute("SELECT sum(n) FROM t WHERE n < ?", (number * 1000,)).fetchone()
            db.close()
            return found[0]
        with ThreadPoolExecutor(6) as pool:
            self.assertEqual([sum(range(n * 1000)) for n in range(1, 13)],
                             list(pool.map(query, range(1, 13))))

    def run_python(self, script):
        return subprocess.check_output([sys.executable, "-W", "ignore", "-c", "if True:" + script],
                                       cwd=ROOT / "sql_tests", text=True, timeout=60)

    def test_a_forked_child_can_query(self):
        self.assertEqual(f"{TOTAL}\n0\n", self.run_python(f"""
            import os, support
            db = support.connect()
            db.execute("CREATE VIRTUAL TABLE t USING parquet('{self.path}', threads=4)")
            db.execute("SELECT sum(n) FROM t").fetchall()
            if os.fork() == 0:
                print(db.execute("SELECT sum(n) FROM t").fetchone()[0], flush=True)
                db.close()
                os._exit(0)
            print(os.wait()[1])"""))

    def test_closing_the_last_connection_unloads_the_module(self):
        self.assertEqual("False\n" * 2, self.run_python(f"""
            import support
            for _ in range(2):
                db = support.connect()
                db.execute("CREATE VIRTUAL TABLE t USING parquet('{self.path}', threads=4)")
                db.execute("SELECT sum(n) FROM t").fetchall()
                db.close()
                print({os.path.realpath(MODULE)!r} in open("/proc/self/maps").read())"""))

    def test_a_stored_table_whose_file_is_gone(self):
        for module, source in [("parquet", self.original), ("hfile", FIXTURES / "flat.hfile")]:
            shutil.copy(source, self.path)
            for create in (True, False):
                self.db.close()
                self.db = connect(self.tmp / "app.db")
                if create:
                    self.db.execute(f"CREATE VIRTUAL TABLE s USING {module}('{self.path}')")
                    self.path.unlink()
                with self.fails("f.parquet", "no such file"):
                    self.rows(f"SELECT {'n' if module == 'parquet' else 'key'} FROM s")
            self.assertEqual(["ok"], self.column("PRAGMA integrity_check"))
            self.assertTrue(self.rows("PRAGMA table_info(s)"))
            with self.fails("f.parquet", "no such file"):
                self.rows("SELECT * FROM s")
            self.db.close()
            self.db = connect(self.tmp / "app.db")
            self.db.execute("DROP TABLE s")
            self.assertEqual([], self.rows("SELECT * FROM sqlite_master"))

    def test_names_and_paths_are_only_data(self):
        name = 'x" TEXT, "y %s%n\0\x1b'
        path = w.write_table(self.tmp / "%s%n\x1b.parquet", {name: [1]})
        self.open(path)
        self.assertEqual([name.replace("\0", "\ufffd")],
                         self.column("SELECT name FROM pragma_table_info('t')"))
        path.unlink()
        with self.assertRaisesRegex(sqlite3.OperationalError, r"%s%n\\x1B.parquet': no such file"):
            self.rows("SELECT * FROM t")
