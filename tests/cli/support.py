"""What the command-line tests share. DEEPDATA names the program under test."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

TOP = pathlib.Path(__file__).resolve().parents[2]
CORPUS = TOP / "corpus"
SAMPLE = CORPUS / "valid/sample.data"
TOOL = str(TOP / os.environ.get("DEEPDATA", "build/deepdata"))
# A sanitizer cannot run under a memory cap, so the tests that set one use the ordinary build.
PLAIN_TOOL = str(TOP / os.environ.get("DEEPDATA_PLAIN", "build/deepdata"))


def outside(variable, name):
    folder = os.environ.get(variable)
    if not folder:
        raise unittest.SkipTest(f"{variable} is not set")
    return pathlib.Path(folder).resolve() / name


def shared(name=""):
    """A file among the profiles of an old Mercury, and those that its writer wrote again."""
    return outside("DEEPDATA_PROFILES", name)


def real(name=""):
    """A file among the profiles of today's Mercury, such as healthy/parse.data."""
    return outside("DEEPDATA_REAL", name)


class Case(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = pathlib.Path(scratch.name)

    def run_tool(self, *args, status=0, stdin=b"", tool=TOOL, **options):
        """Runs the tool and checks its exit status, which may be given as a tuple of several."""
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([tool, *map(str, args)], input=stdin, stderr=subprocess.PIPE,
                              cwd=self.dir, timeout=300, **options)
        done.out = (done.stdout or b"").decode(errors="replace")
        done.err = done.stderr.decode()
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,),
                      f"{args}\n{done.out[:1000]}\n{done.err[:3000]}")
        return done

    def lines(self, *args, **options):
        return [json.loads(line) for line in self.run_tool(*args, **options).stdout.splitlines()]

    def findings(self, data, *args):
        return self.lines("validate", "--json", *args, "-", stdin=data, status=(0, 1))[0]["findings"]

    def codes(self, data, *args):
        return [finding["code"] for finding in self.findings(data, *args)]

    def output(self, *args, stdin=b"", **options):
        return self.run_tool(*args, "-o", "-", stdin=stdin, **options).stdout

    def generated(self, seed, nodes, *args):
        return self.output("generate", "--seed", seed, "--nodes", nodes, *args)

    def file(self, name, data):
        (self.dir / name).write_bytes(data)
        return self.dir / name
