"""`validate` checks many files at once, and says just what it says of each alone, in order."""

import gzip
import os
import random
import subprocess
import threading

from cli.support import CORPUS, SAMPLE, TOOL, Case


class Parallel(Case):
    def together(self, *args):
        """Both streams share a pipe, so their order counts too."""
        done = subprocess.run([TOOL, "validate", *args], cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        return done.stdout, done.returncode

    def assert_same_as_single_runs(self, options, names):
        outputs, statuses = zip(*(self.together(*options, name) for name in names))
        self.assertEqual(set(statuses), {0, 1, 2})
        self.assertEqual(self.together(*options, *names), (b"".join(outputs), 2))
        folder, status = self.together(*options, "night")
        self.assertEqual((folder.splitlines()[:-1], status), (b"".join(outputs).splitlines(), 2))

    def fill(self, groups):
        """Each group is the files of one run, by their endings. Returns the names of the profiles."""
        (self.dir / "night").mkdir()
        random.Random(1).shuffle(groups)
        for number, group in enumerate(groups):
            for ending, data in group.items():
                path = self.dir / f"night/{number:02}.{ending}"
                path.symlink_to("gone") if data is None else path.write_bytes(data)
        return [f"night/{number:02}.data" for number in range(len(groups))]

    def test_files(self):
        large = self.generated(1, 30000)  # The files after a slow one are ready before it is.
        invalid = [path.read_bytes() for path in sorted(CORPUS.glob("invalid/*.data"))[::6]]
        files = [large, large[:-999], large + b"over the limit", gzip.compress(large, 1)[:-99], None, SAMPLE.read_bytes()] * 2
        names = self.fill([{"data": data} for data in files + invalid])
        for form in ["text", "json"]:
            with self.subTest(form):
                self.assert_same_as_single_runs(["--format", form, "--max-input", str(len(large))], names)

    def test_pairs(self):
        data, procrep = ((CORPUS / f"pairs/healthy.{ending}").read_bytes() for ending in ["data", "procrep"])
        pairs = [(data, procrep), (data[:-9], procrep), (data, procrep[:-9]), (SAMPLE.read_bytes(), procrep), (data, None)]
        names = self.fill([{"data": data, "procrep": procrep} for data, procrep in pairs * 3])
        self.assert_same_as_single_runs(["--pair"], names)

    def test_pipes_are_read_once_and_in_order(self):
        os.mkfifo(self.dir / "pipe")
        threading.Thread(target=(self.dir / "pipe").write_bytes, args=[SAMPLE.read_bytes()], daemon=True).start()
        lines = self.lines("validate", "--json", "-", "-", "pipe", SAMPLE, stdin=self.generated(1, 30000), status=1)
        self.assertEqual([[finding["code"] for finding in line["findings"]] for line in lines], [[], ["empty-file"], [], []])
