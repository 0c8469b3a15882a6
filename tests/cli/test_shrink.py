import gzip
import os
import re
import signal
import subprocess
import time

import codec
import samples
from cli.support import CORPUS, SAMPLE, PLAIN_TOOL, TOOL, Case, real, shared

FIXED = rb"Mercury deep profiler (data|procrep) version|Mercury runtime|<too many variables>"


def words(data):
    """Each run of three letters, but for the format's own words and the filler."""
    return set(re.findall(rb"(?=([A-Za-wyz_]{3}))", re.sub(FIXED, b"\0", data)))


def without_progress(messages):
    return re.sub(r"deepdata: .* bytes left after .*\n", "", messages)


def private_profile(depth=3):
    b = samples.Builder()
    b.header["program"] = b"./payroll"
    for i in range(depth):
        b.proc(f"secret_{i}", ["higher-order", f"secret_{i}"], points=2, module=b"salaries", file=b"salaries.m")
        b.records[-1].update(type_subst=b"T = employee", file=b"bonus.m")
        b.call(i - 1 if i else "root", 0, i, f"secret_{i}")
    return codec.encode(b.build())


class Shrinking(Case):
    def shrink(self, data, *args, **options):
        """Returns the result and the list, having checked that no word of the input is unlisted."""
        done = self.run_tool("shrink", *args, "-", "-o", "-", stdin=data, **options)
        self.assertLessEqual(len(done.stdout), len(data))
        self.assertEqual({word for word in words(done.stdout) if word in data and word.decode() not in done.err}, set())
        return done.stdout, without_progress(done.err)

    def shrink_pair(self, profile, *args, **options):
        """Returns the two results and the list, likewise."""
        listed = self.run_tool("shrink", "--pair", *args, profile, "-o", "out.data", **options).err
        results = [(self.dir / f"out.{ending}").read_bytes() for ending in ["data", "procrep"]]
        data = profile.read_bytes() + profile.with_suffix(".procrep").read_bytes()
        self.assertEqual({word for word in words(b"\0".join(results)) if word in data and word.decode() not in listed}, set())
        return *results, without_progress(listed)


class FirstFinding(Shrinking):
    def test_every_sample_keeps_its_code(self):
        paths = [path for path in sorted(CORPUS.glob("invalid/*.data")) if not path.name.startswith("compressed")]
        self.assertGreater(len(paths), 80)
        for path in paths:
            with self.subTest(path.name):
                small, _ = self.shrink(path.read_bytes())
                self.assertEqual(self.codes(small)[0], path.name.split(".")[0])
                self.assertLess(len(small), 600)

    def test_the_other_rules_keep_holding(self):
        for name in ["invalid/callee-mismatch", "invalid/quanta-sum", "invalid/clique-entries", "valid/padded-number"]:
            small, listed = self.shrink((CORPUS / f"{name}.data").read_bytes())
            self.assertEqual((self.codes(small), listed), ([name.split("/")[1]], ""))

    def test_a_real_hole_needs_no_names(self):
        small, listed = self.shrink(shared("damaged/hole-in-names.data").read_bytes())
        self.assertEqual((self.codes(small)[0], listed, words(small)), ("missing-bytes", "", set()))
        self.assertLess(len(small), 4096)

    def test_every_procrep_sample_keeps_its_code(self):
        paths = [path for path in sorted(CORPUS.glob("*valid/*.procrep")) if not path.name.startswith("dialect")]
        self.assertGreater(len(paths), 30)
        for path in paths:
            with self.subTest(path.name):
                small, _ = self.shrink(path.read_bytes())
                self.assertEqual(self.codes(small)[0], path.name.split(".")[0])
                self.assertLess(len(small), 600 if path.stem == "old-version" else 300)
                self.assertNotRegex(small, b"demo|list|main")

    def test_two_real_runs_that_are_mixed(self):
        small, _ = self.shrink(real("special/overlap-4.data").read_bytes(), tool=PLAIN_TOOL)
        self.assertEqual((self.codes(small)[0], words(small)), ("mixed-profiles", set()))
        self.assertLess(len(small), 1000)

    def test_mutants_of_a_real_procrep_need_no_names(self):
        self.run_tool("mutate", "--count", 12, real("healthy/parse.procrep"), "-o", "seeds", tool=PLAIN_TOOL)
        invalid = [line for line in self.lines("validate", "--json", "seeds", status=1, tool=PLAIN_TOOL) if line.get("valid") is False]
        self.assertGreater(len(invalid), 2)
        for line in invalid:
            small, _ = self.shrink((self.dir / line["file"]).read_bytes(), tool=PLAIN_TOOL)
            self.assertEqual((self.codes(small)[0], words(small)), (line["findings"][0]["code"], set()))
            self.assertLess(len(small), 1000)

    def test_a_pair_keeps_a_finding_that_needs_both_files(self):
        data, procrep, _ = self.shrink_pair(CORPUS / "pairs/flow-mismatch.data")
        self.assertEqual(self.lines("validate", "--pair", "--json", "out.data")[0]["findings"][0]["code"], "flow-mismatch")
        self.assertEqual(words(data + procrep), set())

    def test_names_go_from_damaged_stretches(self):
        data = private_profile()
        for at in range(data.index(b"salaries") - 4, len(data), 41):
            for damaged in [data[:at], data[:at] + b"\x7f" + data[at + 1:], data[:at] + data[at + 9:]]:
                if self.codes(damaged):
                    self.assertNotRegex(self.shrink(damaged)[0], b"secret|salar|payroll|employee|bonus")

    def test_text_that_is_the_trouble_is_listed(self):
        self.assertIn("text left: TypeSpecOf__x", self.shrink((CORPUS / "invalid/bad-name.specialised.data").read_bytes())[1])

    def test_there_must_be_something_to_keep(self):
        self.assertIn("no finding", self.run_tool("shrink", SAMPLE, "-o", "out", status=2).err)
        self.assertEqual(os.listdir(self.dir), [])


class WithProgram(Shrinking):
    def setUp(self):
        super().setUp()
        self.temporary = self.dir / "temporary files"
        self.temporary.mkdir()
        self.env = {**os.environ, "TMPDIR": str(self.temporary), "LC_ALL": "C"}

    def tearDown(self):
        self.assertEqual(os.listdir(self.temporary), [])

    def script(self, text):
        path = self.file("a test;", f"#!/bin/sh\n{text}\n".encode())
        path.chmod(0o700)
        return path

    def shrink_with(self, text, data):
        return self.shrink(data, "--test", self.script(text), env=self.env)

    def test_a_valid_file_stays_valid_and_loses_its_callers(self):
        small, listed = self.shrink_with(f'grep -q t_29 "$1" && "{TOOL}" validate "$1"', private_profile(30))
        self.assertEqual((self.codes(small), listed), ([], "text left: xxxxxt_29\n"))
        self.assertLess(len(small), 260)

    def test_a_long_string_is_cut_to_the_length_that_matters(self):
        data = SAMPLE.read_bytes().replace(b"\x06./demo", b"\x90\x00" + b"y" * 2048)
        small, _ = self.shrink_with('grep -aq "[xy]\\{40\\}" "$1" && "%s" validate "$1"' % TOOL, data)
        self.assertIn(b"\n\x28" + b"x" * 40, small)

    def test_cuts_alone_keep_a_file_valid(self):
        for coverage in ["none", "static", "dynamic"]:
            data = self.generated(3, 300, "--coverage", coverage)
            small, _ = self.shrink_with("exit 0", data)
            self.assertEqual([record["record"] for record in codec.decode(small)], ["header", "pd", "ps", "css"])
            self.assertEqual(set(self.codes(small)) - {"static-coverage"}, set())

    def test_what_cannot_go_is_all_listed_and_escaped(self):
        data = private_profile(1).replace(b"bonus", b"\x1b[2Jb")
        self.file("original", data)
        small, listed = self.shrink_with('cmp "$1" original', data)
        self.assertEqual(small, data)
        for text in ["./payroll", "secret_0", "salaries.m", "T = employee", "\\x1b[2Jb.m", "s1-3;"]:
            self.assertIn(text, listed)
        self.assertNotIn("\x1b", listed)

    def test_a_name_that_is_read_as_numbers_is_listed(self):
        profile = codec.decode(private_profile(1))
        next(record for record in profile if record.get("coverage"))["coverage"] = list(b"hidden")
        self.assertIn("hidden", self.shrink_with('grep -q hidden "$1"', codec.encode(profile))[1])
        small, _ = self.shrink_with('[ $(wc -c < "$1") = %d ]' % len(codec.encode(profile)), codec.encode(profile))
        self.assertNotIn(b"hid", small)

    def test_the_program_gets_one_private_file_and_no_streams(self):
        small, listed = self.shrink_with('echo out; echo err >&2; [ $# = 1 ] && [ $(stat -c %a "$1") = 600 ] && ! read x', b"text")
        self.assertEqual((small, listed), (b"", ""))

    def test_a_program_that_fails_or_is_missing(self):
        for program, message in [(self.script("kill -9 $$"), "does not exit 0"), ("./absent", "cannot run")]:
            self.assertIn(message, self.run_tool("shrink", "--test", program, SAMPLE, "-o", "out", status=2, env=self.env).err)
        self.assertEqual(sorted(os.listdir(self.dir)), ["a test;", "temporary files"])
        self.assertIn("cannot write", self.run_tool("shrink", "--test", "true", SAMPLE, "-o", "out", status=2,
                                                    env={**self.env, "TMPDIR": "absent"}).err)

    def test_a_hang_counts_as_a_no(self):
        small, listed = self.shrink_with('[ -s "$1" ] || [ -e hung ] || { touch hung; sleep 1000; }; [ -s "$1" ]', b"ab")
        self.assertEqual(small, b"x")
        self.assertIn("stopped 1 time ", listed)

    def test_the_trial_file_is_named_as_the_input_is_and_the_script_may_be_in_this_folder(self):
        self.file("test", b'#!/bin/sh\nls "${1%/*}" >> names').chmod(0o700)
        procrep = (CORPUS / "pairs/healthy.procrep").read_bytes()
        self.file("my run.data.gz", gzip.compress((CORPUS / "pairs/healthy.data").read_bytes()))
        self.file("my run.procrep", procrep)
        for args, names in [(["my run.data.gz"], {"my run.data"}), (["my run.procrep"], {"my run.procrep"}), (["-"], {"Deep.procrep"}),
                            (["--pair", "my run.data.gz"], {"my run.data", "my run.procrep"})]:
            self.run_tool("shrink", "--test", "test", *args, "-o", "out.data", stdin=procrep, env=self.env)
            self.assertEqual(set((self.dir / "names").read_text().splitlines()), names)
            for name in ["names", "out.data"]:
                (self.dir / name).unlink()

    def test_a_real_pair_comes_down_to_one_goal_and_still_matches(self):
        script = self.script(f'grep -aq read_term "$1" && "{PLAIN_TOOL}" validate --pair "$1" | grep -q "checked in [1-9]"')
        data, procrep, listed = self.shrink_pair(real("healthy/parse.data"), "--test", script, env=self.env, tool=PLAIN_TOOL)
        self.assertLess(len(data) + len(procrep), 1000)
        self.assertIn("read_term", listed)

    def test_a_name_that_a_procrep_must_keep_is_listed(self):
        small, listed = self.shrink_with(f'"{TOOL}" dump "$1" | grep -q "event tick"', (CORPUS / "valid/dialect-6.procrep").read_bytes())
        self.assertEqual(re.findall(r"text left: (\w{2,})", listed), ["tick"])
        self.assertLess(len(small), 300)

    def test_the_best_result_so_far_is_written_when_it_must_stop(self):
        data = private_profile(30)
        for option, signalling, reason in [([], "kill -INT $PPID", "interrupted"), ([], "kill -TERM $PPID", "interrupted"),
                                           (["--timeout", 1], "sleep 1", "out of time")]:
            script = self.script(f'[ -e best ] && {{ {signalling}; exit 1; }}; [ $(wc -c < "$1") = {len(data)} ] || cp "$1" best; '
                                 'grep -q secret_29 "$1" || ! rm best')
            small, listed = self.shrink(data, *option, "--test", script, env=self.env, status=3,
                                        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            self.assertEqual(small, (self.dir / "best").read_bytes())
            self.assertRegex(listed, f"(?s)text left: secret_29.*{reason} at {len(small):,} bytes")
            (self.dir / "best").unlink()

    def test_a_terminal_shows_progress(self):
        master, slave = os.openpty()
        subprocess.run([TOOL, "shrink", "--timeout", "1.5", "--test", self.script("sleep 0.3; [ -s \"$1\" ]"), SAMPLE, "-o", "out"],
                       cwd=self.dir, env=self.env, stderr=slave)
        self.assertRegex(os.read(master, 4096), rb"\rdeepdata: \d+ bytes left after \d+ trials, down by \d+%")
        os.close(master)
        os.close(slave)

    def test_an_interrupt_leaves_no_file_and_no_process(self):
        program = self.script("echo $$ > new; mv new pid; exec sleep 1000")
        with subprocess.Popen([TOOL, "shrink", "--test", program, SAMPLE, "-o", "out"], cwd=self.dir, env=self.env,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as tool:
            while not (self.dir / "pid").exists() and tool.poll() is None:
                time.sleep(0.01)
            tool.send_signal(signal.SIGINT)
            self.assertEqual(tool.wait(), -signal.SIGINT)
        self.assertRaises(ProcessLookupError, os.kill, int((self.dir / "pid").read_text()), 0)
        self.assertEqual(sorted(os.listdir(self.dir)), ["a test;", "pid", "temporary files"])
