"""A base class with table `t` of a sorted `id`, a shuffled `key`, and the key's `digits`."""
import random
import tempfile
from pathlib import Path

from support import Case
from support import parquet_writer as w

ROWS, PAGES = 300_000, 300
KEYS = random.Random(1).sample(range(ROWS), ROWS)


class KeyedFileCase(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.path = w.write_table(Path(folder.name) / "f", {
            "id": range(ROWS), "key": KEYS, "digits": [str(key) for key in KEYS]}, 50_000, 1000)

    def setUp(self):
        super().setUp()
        self.open(self.path)
