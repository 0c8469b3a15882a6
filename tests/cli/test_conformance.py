"""deepdata conformance, on deepdata itself and on readers with known faults."""

import itertools
import os
import re
import sys

from cli.support import CORPUS, TOOL, TOP, Case

VALID = len(list(CORPUS.glob("valid/*.procrep")))
INVALID = len(list(CORPUS.glob("invalid/*.procrep")))


class Conformance(Case):
    def suite(self, *args, status):
        return self.run_tool("conformance", *args, status=status)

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

    def test_a_mercury_exception_is_a_crash_though_it_exits_1(self):
        out = self.scripted("*/bad-tag.*) echo 'Uncaught Mercury exception:' >&2; exit 1;;", "--refusal", 1, status=1)
        self.assertEqual(self.failures(out), [["crashes", "throws", "1", "invalid/bad-tag.procrep"]])

    def test_a_reader_may_print_without_end_and_leave_files(self):
        (self.dir / "scratch").mkdir()
        script = 'mkdir -p "$0.pages/deeper"; ln -s "$PWD" "$0.link"; case "$0" in */crlf.*) yes;; */bad-tag.*) head -c 9000000 /dev/zero >&2;; esac'
        out = self.run_tool("conformance", "--procrep", "--lenient", "--timeout", 1.5, "sh", "-c", script, status=1,
                            env={**os.environ, "TMPDIR": str(self.dir / "scratch")}).out
        self.assertEqual(self.failures(out), [["hangs", "timed", "out", "invalid/crlf.procrep"]])
        self.assertEqual(list(self.dir.rglob("*")), [self.dir / "scratch"])

    def test_each_procrep_has_its_profile_beside_it(self):
        out = self.suite("--pair", "--all", "--refusal", 1, TOOL, "validate", "--pair", status=(0, 1)).out
        self.assertEqual(len(re.findall(r"(?m)^ok +accepts .* valid/dialect-", out)), 4)
        self.assertRegex(out, rf"\ninvalid +0 +{INVALID} ")

    def test_the_suite_can_be_written_out(self):
        self.assertEqual(self.suite("-o", "suite", status=0).out, "")
        written = {path.relative_to(self.dir / "suite"): path.read_bytes() for path in self.dir.glob("suite/**/*.*")}
        self.assertEqual(written, {path.relative_to(CORPUS): path.read_bytes() for pattern in ["*valid/*", "beside/*", "totals/*", "*.tsv"]
                                   for path in CORPUS.glob(pattern)})


class Totals(Case):
    def misread(self, old="", new="", status=1):
        """Runs the example reader, with one change."""
        source = (TOP / "docs/reader.py").read_text()
        self.assertIn(old, source)
        reader = self.file("reader.py", source.replace(old, new).encode())
        return self.run_tool("conformance", "--lenient", "--totals", sys.executable, "-S", reader, status=status).out

    def test_the_example_reads_every_value(self):
        self.assertRegex(self.misread(status=0), r"\n(\d+) of \1 files went as expected\n")

    def test_two_counters_swapped(self):
        out = self.misread("total[name]", "total[dict(allocs='words', words='allocs').get(name, name)]")
        self.assertIn("valid/every-counter.data: procedure 3 has 268435463 allocs, not 4294967295\n", out)

    def test_counters_read_in_the_order_of_their_bits(self):
        out = self.misread("in COUNTERS.items() if", "in sorted(COUNTERS.items(), key=lambda item: item[1]) if")
        self.assertIn("FAIL misreads exit 0     valid/every-counter.data: procedure 3 has 129 redos, not 17176\n", out)

    def test_numbers_read_as_leb128(self):
        self.assertIn("valid/closure.data: procedure 3 has 1000 exits, not 13319\n", self.misread("reversed(groups)", "groups"))

    def test_no_two_counters_can_be_swapped_unseen(self):
        rows = [line.split()[1:] for path in CORPUS.glob("totals/*") for line in path.read_text().splitlines()]
        for a, b in itertools.combinations(range(8), 2):
            self.assertTrue(any(row[a] != row[b] for row in rows), (a, b))

    def test_a_reader_that_reads_nothing(self):
        self.assertIn("only --totals checks what was read", self.run_tool("conformance", "--lenient", "true").out)
        out = self.run_tool("conformance", "--lenient", "--totals", "true", status=1).out
        self.assertRegex(out, r"\nhealthy +0 +0 +0 +0 +\d+ .*\nunusual +0 ")

    def test_the_form_of_the_lines(self):
        right = (CORPUS / "totals/catch.txt").read_text()
        for text, complaint in [("\n".join(reversed(right.replace(" ", "\t").splitlines())) + "\r\n\n1 0 0 0 0 0 0 0 0", None),
                                (right + right, "line 3 is for procedure 2, which had one"), (right + "1 2\n", "line 3 is not 9 whole numbers"),
                                (right + "1 0 0 0 0 0 0 0 -1", "line 3 is not"), (right + f"1 {2**64} 0 0 0 0 0 0 0", "line 3 is not"),
                                (right + "9 0 0 0 0 0 0 0 1", "procedure 9 has 0 words, not 1"), ("", "no line is for procedure 2")]:
            self.file("text", text.encode())
            out = self.run_tool("conformance", "--lenient", "--totals", "--all", "sh", "-c", "cat text", status=1).out
            self.assertIn(f"valid/catch.data: {complaint}" if complaint else "ok   accepts  exit 0     valid/catch.data\n", out)
