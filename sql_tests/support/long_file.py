"""A base class for tests that need a scan to last: a file of numbers, as table `t`."""
import shutil
import tempfile
from pathlib import Path

from support import Case
from support import parquet_writer as w

ROWS = 2_000_000
TOTAL = ROWS * (ROWS - 1) // 2


class LongFileCase(Case):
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
