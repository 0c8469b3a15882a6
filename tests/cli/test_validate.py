import os
import pathlib
import pty
import re
import resource
import subprocess
import sys
import time

import codec
import samples
import shapes
from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, TOP, Case, shared


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


class RealProfiles(Case):
    def test_healthy_files_pass_and_come_back(self):
        files = sorted(shared("healthy").glob("*.data"))
        self.assertGreaterEqual(len(files), 6)
        self.run_tool("validate", *files)
        self.run_tool("roundtrip", *files)
        for verdict in self.lines("validate", "--strict", "--json", *files, status=1):
            self.assertEqual(verdict["valid"], not verdict["file"].endswith("v9-static.data"))

    def test_damaged_files_get_their_cause_and_no_echo(self):
        for name, code, words in [
            ("format-of-2001", "old-version", "2001"),
            ("hole-in-measurements", "missing-bytes", "measurements are missing"),
            ("hole-in-names", "missing-bytes", "measurements are whole"),
            ("killed-early", "writer-interrupted", "measurements are whole; 84 procedures that ran lack names"),
            ("killed-late", "writer-interrupted", "measurements are whole; 32 procedures that ran lack names"),
            ("killed-in-measurements", "writer-interrupted", "measurements are missing"),
        ]:
            [finding] = self.lines("validate", "--json", shared(f"damaged/{name}.data"), status=1)[0]["findings"]
            self.assertEqual(finding["code"], code)
            self.assertIn(words, finding["message"])


class Verdicts(Case):
    def test_all_files_are_tried_and_the_highest_status_wins(self):
        bad = CORPUS / "invalid/bad-tag.data"
        self.run_tool("validate", SAMPLE, bad, status=1)
        verdicts = self.lines("validate", bad, "absent", self.dir, SAMPLE, "--json", status=2)
        self.assertEqual([v["valid"] for v in verdicts], [False, False, False, True])
        self.assertEqual(["error" in v for v in verdicts], [False, True, True, False])

    def test_strict_fails_on_warnings_but_not_on_notes(self):
        warned = CORPUS / "valid/end-token.data"
        self.run_tool("validate", warned)
        self.run_tool("validate", "--strict", warned, status=1)
        self.run_tool("validate", "--strict", "--allow", "end-token", warned)
        self.run_tool("validate", "--strict", CORPUS / "valid/counter-wrapped.sum.data")

    def test_allow(self):
        wrong_sum = CORPUS / "invalid/call-seqs-sum.data"
        self.assertIn("note[call-seqs-sum]", self.run_tool("validate", "--allow", "call-seqs-sum", wrong_sum).out)
        self.run_tool("roundtrip", wrong_sum, status=1)
        self.run_tool("roundtrip", "--allow", "call-seqs-sum", wrong_sum)
        self.assertIn("cannot be allowed", self.run_tool("validate", "--allow", "truncated", SAMPLE, status=2).err)
        self.assertIn("no code", self.run_tool("validate", "--allow", "nonsense", SAMPLE, status=2).err)

    def test_independent_faults_are_all_reported(self):
        profile = samples.sample()
        t = codec.tables(profile)
        t["pd"][7]["slots"][0]["kind"] = "method"
        t["css"][2]["goal_path"] = b"x"
        t["pd"][10]["slots"][0]["csds"] = [8]
        profile[0]["call_seqs"] += 1
        self.assertEqual(self.codes(codec.encode(profile)),
                         ["call-seqs-sum", "slot-kind-mismatch", "shared-csd", "bad-goal-path"])

    def test_faults_after_an_undecodable_record_are_found(self):
        profile = samples.sample()
        codec.tables(profile)["css"][9]["goal_path"] = b"x"
        w = codec.write(profile)
        w.data[w.at("csd", 3, "tag")] = 99
        self.assertEqual(self.codes(bytes(w.data)), ["bad-tag", "bad-goal-path"])

    def test_repeats_are_capped_and_counted(self):
        profile = samples.wide(24)
        for css in codec.tables(profile)["css"].values():
            css["goal_path"] = b"x"
        data = codec.encode(profile)
        [verdict] = self.lines("validate", "--json", "-", stdin=data, status=1)
        self.assertEqual((len(verdict["findings"]), verdict["omitted"]), (10, {"bad-goal-path": 39}))
        self.assertIn("46 more bad-goal-path", self.run_tool("validate", "--max-repeats=3", "-", stdin=data, status=1).out)

    def test_the_caret_stands_under_the_byte(self):
        lines = self.run_tool("validate", CORPUS / "invalid/bad-tag.data", status=1).out.splitlines()
        column = lines[2].index("^^")
        self.assertEqual(lines[1][column:column + 2], "09")

    def test_colour_only_on_a_terminal(self):
        def on_terminal(**env):
            ours, theirs = pty.openpty()
            plain = {k: v for k, v in os.environ.items() if k != "NO_COLOR"}
            self.run_tool("validate", CORPUS / "invalid/bad-tag.data", status=1, stdout=theirs, env={**plain, **env})
            text = os.read(ours, 4096)
            os.close(ours), os.close(theirs)
            return text
        self.assertIn(b"\x1b[", on_terminal())
        self.assertNotIn(b"\x1b", on_terminal(NO_COLOR="1"))

    def test_text_from_a_file_stays_text(self):
        out = self.run_tool("dump", self.file("a\x1b.data", (CORPUS / "valid/awkward.data").read_bytes())).stdout
        self.assertIn(b"\\x0a\\x1b[0m", out)
        self.assertNotIn(b"\x1b", out + self.run_tool("validate", "a\x1b.data").stdout)

    def test_a_table_whose_every_id_is_beyond_its_size_is_invalid(self):
        sample = codec.decode(SAMPLE.read_bytes())
        for table in codec.TABLES:
            with self.subTest(table):
                moved = codec.renumbered(sample, lambda kind, old: old + 2**40 if old and kind == table else old)
                self.assertEqual(set(self.codes(codec.encode(moved))), {"bad-id"})


class Limits(Case):
    def test_a_million_calls_deep_on_a_small_stack(self):
        chain = self.file("chain.data", shapes.chain(1000000))
        for command in ["validate", "roundtrip"]:
            self.run_tool(command, chain, tool=PLAIN_TOOL, preexec_fn=limit(resource.RLIMIT_STACK, 8 << 20))

    def test_a_claimed_count_takes_no_memory(self):
        profile = samples.sample()
        profile[0]["sizes"] = {table: 2**62 for table in codec.TABLES}
        done = self.run_tool("validate", "-", stdin=codec.encode(profile), status=1, tool=PLAIN_TOOL,
                             preexec_fn=limit(resource.RLIMIT_AS, 64 << 20))
        self.assertIn("table-size", done.out)

    def test_a_file_over_the_limit_is_refused_unread(self):
        huge = self.file("huge.data", SAMPLE.read_bytes())
        os.truncate(huge, 17 << 30)
        self.assertIn("16 GiB", self.run_tool("validate", huge, status=2).err)

    def test_an_endless_stranger_is_not_read_to_its_end(self):
        self.assertIn("not-a-profile", self.run_tool("validate", "/dev/zero", status=1).out)

    def test_a_file_that_shrinks_is_an_error(self):
        path = self.file("shrinking.data", SAMPLE.read_bytes())
        os.truncate(path, 3 << 30)
        tool = subprocess.Popen([PLAIN_TOOL, "validate", path], stderr=subprocess.PIPE)
        resident_pages = pathlib.Path(f"/proc/{tool.pid}/statm")
        while tool.poll() is None and int(resident_pages.read_text().split()[1]) < 4000:
            pass
        os.truncate(path, 100)
        self.assertIn(b"shrank", tool.communicate()[1])
        self.assertEqual(tool.returncode, 2)


class OtherCommands(Case):
    def test_roundtrip_says_where_and_why(self):
        for name in ["padded-number", "zero-counter", "end-token"]:
            self.assertIn(f"because of {name}", self.run_tool("roundtrip", CORPUS / f"valid/{name}.data", status=1).out)
        self.assertIn(f":{SAMPLE.stat().st_size:#x}:", self.run_tool("roundtrip", CORPUS / "valid/end-token.data", status=1).out)

    def test_dump_lists_offsets_and_names(self):
        offset = codec.write(samples.sample()).at("pd", 8, "tag")
        self.assertIn(f"{offset:08x}  pd 8 of ps 8 (demo.main lambda line 14/2)\n", self.run_tool("dump", SAMPLE).out)

    def test_dump_shows_all_before_a_fault(self):
        done = self.run_tool("dump", CORPUS / "invalid/truncated.string.data", status=1)
        self.assertIn("ps 4 demo.even/2-0", done.out)
        self.assertIn("error[truncated]", done.err)

    def test_explain(self):
        self.assertIn("thread.spawn", self.run_tool("explain", "clique-entries").out)
        self.run_tool("explain", "nonsense", status=2)
        self.assertIn(self.run_tool("explain").out, (TOP / "spec/findings.md").read_text())

    def test_usage_errors(self):
        for args in [(), ("nonsense",), ("validate",), ("validate", "--nonsense", SAMPLE), ("validate", "-x", SAMPLE),
                     ("validate", SAMPLE, "--allow"), ("dump", SAMPLE, SAMPLE), ("validate", "--max-repeats=-1", SAMPLE)]:
            self.assertTrue(self.run_tool(*args, status=2).err)

    def test_a_full_disk_is_not_success(self):
        with open("/dev/full", "wb") as full:
            self.assertIn("No space", self.run_tool("dump", SAMPLE, stdout=full, status=2).err)


class Specification(Case):
    def test_the_annotated_example_is_the_sample(self):
        data = b""
        for offset, digits in re.findall(r"^([0-9a-f]{3})  ([0-9a-f ]+)\|", (TOP / "spec/format.md").read_text(), re.M):
            self.assertEqual(int(offset, 16), len(data))
            data += bytes.fromhex(digits)
        self.assertEqual(data, (CORPUS / "valid/tiny.data").read_bytes())

    def test_every_code_is_defined(self):
        text = "".join(page.read_text() for page in (TOP / "spec").glob("*.md"))
        for info in self.lines("explain", "--json"):
            self.assertIn(f"`{info['code']}`", text)

    def test_the_corpus_is_what_its_script_builds(self):
        subprocess.run([sys.executable, TOP / "tests/make_corpus.py", self.dir], check=True)
        self.assertEqual((self.dir / "expected.tsv").read_text(), (CORPUS / "expected.tsv").read_text())
        for built in [*self.dir.glob("*valid/*"), *self.dir.glob("seeds/*/*")]:
            if not built.name.startswith("compressed"):  # Those bytes vary with the compressor.
                self.assertEqual(built.read_bytes(), (CORPUS / built.relative_to(self.dir)).read_bytes())


class Progress(Case):
    def test_slow_work_shows_progress_only_on_a_terminal(self):
        data = shapes.chain(20000)
        for on_terminal in [True, False]:
            reader, writer = pty.openpty() if on_terminal else os.pipe()
            with subprocess.Popen([PLAIN_TOOL, "validate", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=writer) as tool:
                tool.stdin.write(data[:-1])  # This returns once the tool is reading.
                tool.stdin.flush()
                time.sleep(1.1)
                tool.stdin.write(data[-1:])
            os.write(writer, b".")
            shown = os.read(reader, 1000)
            os.close(reader), os.close(writer)
            self.assertRegex(shown, rb"(?s)\A\rdeepdata: read 0 MiB.*\r\x1b\[K\.?\Z" if on_terminal else rb"\A\.\Z")


class Listing(Case):
    def test_a_name_cannot_swell_the_listing_or_leave_its_quotes(self):
        profile = codec.decode(shapes.chain(1000))
        codec.tables(profile)["ps"][2].update(file=b'a" line 99 "')
        codec.tables(profile)["ps"][2]["label"].update(name=b"x" * 50000)
        out = self.run_tool("dump", "-", stdin=codec.encode(profile)).out
        self.assertLess(len(out), 1000 * 600 + 50000)
        self.assertIn(r'file "a\x22 line 99 \x22" line 10', out)

    def test_a_dump_that_stops_early_says_so(self):
        self.assertIn("the dump stops", self.run_tool("dump", "--json", CORPUS / "invalid/bad-kind.slot.data", status=1).err)
