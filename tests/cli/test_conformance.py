"""tools/conformance.py, on deepdata itself and on readers with known faults."""

import re
import sys

from cli.support import CORPUS, TOOL, TOP, Case

VALID = len(list(CORPUS.glob("valid/*.procrep")))
INVALID = len(list(CORPUS.glob("invalid/*.procrep")))


class Conformance(Case):
    def suite(self, *args, status):
        return self.run_tool(TOP / "tools/conformance.py", *args, tool=sys.executable, status=status)

    def scripted(self, cases, *options, status):
        """Runs a reader that is right, except where `cases` of a shell's `case` say otherwise."""
        script = f'case "$0" in {cases} */valid/*) exit 0;; *) exit 1;; esac'
        return self.suite("--procrep", *options, "sh", "-c", script, status=status).out

    def failures(self, out):
        return [line.split()[1:] for line in out.splitlines() if line.startswith("FAIL")]

    def test_deepdata_conforms(self):
        count = len(list(CORPUS.glob("*valid/*.data")))
        self.assertIn(f"\n{count} of {count} files", self.suite("--refusal", 1, TOOL, "validate", status=0).out)

    def test_each_fault_is_named_and_counted(self):
        out = self.scripted("*/bad-tag.*) kill -TERM $$;; */bad-variable.*) exit 139;; */crlf.*) sleep 60;;"
                            "*/truncated.*) exit 0;; */dialect-6.*) exit 3;;", "--timeout", 3, status=1)
        self.assertEqual(self.failures(out), [["crashes", "signal", "15", "invalid/bad-tag.procrep"],
                                              ["crashes", "exit", "139", "invalid/bad-variable.procrep"],
                                              ["hangs", "timed", "out", "invalid/crlf.procrep"],
                                              ["accepts", "exit", "0", "invalid/truncated.procrep"],
                                              ["refuses", "exit", "3", "valid/dialect-6.procrep"]])
        self.assertRegex(out, rf"\ninvalid +1 +{INVALID - 4} +2 +1  refuses\n")
        self.assertIn(f"\n{VALID + INVALID - 5} of {VALID + INVALID} files", out)

    def test_lenient_excuses_only_acceptance(self):
        self.scripted("*/invalid/*) exit 0;;", "--lenient", status=0)
        self.scripted("*/bad-tag.*) exit 139;;", "--lenient", status=1)
        self.scripted("*/dialect-6.*) exit 1;;", "--lenient", status=1)

    def test_a_status_that_is_no_refusal_is_a_crash(self):
        self.scripted("*/bad-tag.*) exit 101;;", status=0)
        out = self.scripted("*/bad-tag.*) exit 101;;", "--refusal", 1, status=1)
        self.assertEqual(self.failures(out), [["crashes", "exit", "101", "invalid/bad-tag.procrep"]])

    def test_the_path_replaces_braces(self):
        out = self.suite("--procrep", "--all", "--lenient", "test", "-s", "{}", "-a", "x", status=0).out
        self.assertEqual(len(re.findall(r"(?m)^ok +accepts", out)), VALID + INVALID)

    def test_a_reader_that_cannot_run_gets_no_verdict(self):
        self.assertIn("no-such-reader", self.suite("./no-such-reader", status=2).err)
        self.assertIn("name the reader", self.suite(status=2).err)
