"""convert, generate, and how any output reaches the disk."""

import os
import pty
import resource
import signal
import stat
import subprocess
import time

import codec
from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, TOOL, Case, shared


class Convert(Case):
    def convert(self, version, data, status=0):
        return self.output("convert", "--to", version, "-", stdin=data, status=status)

    def test_real_profiles(self):
        old = shared("healthy/mandelbrot.data").read_bytes()
        self.assertEqual(self.convert(8, self.convert(9, old)), old)
        self.assertEqual(self.convert(8, shared("healthy/v9-dynamic.data").read_bytes(), 3), old)

    def test_only_names_of_other_files_count_as_lost(self):
        done = self.run_tool("convert", "--to", "8", SAMPLE, "-o", "-", status=3)
        self.assertIn(" 1 call site file name was lost", done.err)
        self.assertEqual(done.stdout, (CORPUS / "valid/version-8.data").read_bytes())
        tiny = (CORPUS / "valid/tiny.data").read_bytes()
        self.assertEqual(self.convert(9, self.convert(8, tiny)), tiny)
        self.assertEqual(self.convert(9, tiny), tiny)

    def test_spellings_survive(self):
        profile = codec.decode((CORPUS / "valid/version-8.data").read_bytes())
        codec.tables(profile)["css"][2]["line"] = codec.Padded(3)
        data = codec.encode(profile + [{"record": "end"}])
        self.assertEqual(self.convert(8, self.convert(9, data)), data)

    def test_refusals(self):
        self.convert(7, SAMPLE.read_bytes(), 2)
        self.assertEqual(self.convert(8, SAMPLE.read_bytes()[:-1], 1), b"")


class Generate(Case):
    def test_any_size_is_exact_healthy_and_laid_out_as_by_the_runtime(self):
        for nodes in [0, 1, 2, 7, 100, 3000]:
            data = self.generated(nodes, nodes)
            self.assertEqual(self.codes(data), [])
            self.assertEqual(codec.decode(data)[0]["sizes"]["csd"], nodes)
            self.assertEqual(codec.encode(codec.laid_out(codec.decode(data))), data)

    def test_the_seed_decides(self):
        self.assertEqual(self.generated(5, 500), self.generated(5, 500))
        self.assertNotEqual(self.generated(5, 500), self.generated(6, 500))
        self.run_tool("generate", "--coverage", "full", "-o", "-", status=2)

    def test_the_shape_is_that_of_a_real_profile(self):
        profile, ends = codec.decode_with_offsets(self.generated(1, 100000))
        t = codec.tables(profile)
        pds = t["pd"].values()
        self.assertAlmostEqual(len(pds) / 100000, 0.7, delta=0.05)
        self.assertAlmostEqual(sum(len(pd["slots"]) for pd in pds) / len(pds), 3, delta=0.3)
        self.assertAlmostEqual(ends[100000 + len(pds)] / 100000, 26, delta=2)
        self.assertEqual({s["kind"] for pd in pds for s in pd["slots"] if s["csds"]}, set(codec.CALL_KINDS))
        self.assertEqual({t["ps"][pd["ps"]]["label"]["kind"] for pd in pds}, set(codec.LABEL_KINDS))
        lists = [[t["pd"][t["csd"][c]["callee"]]["ps"] for c in s["csds"]] for pd in pds for s in pd["slots"]]
        self.assertGreater(sum(len(set(callees)) < len(callees) for callees in lists), 500)
        back = [t["csd"][c]["callee"] < pd["id"] for pd in pds for c in codec.entries(pd)]
        self.assertGreater(sum(back), 4000)


class Output(Case):
    OLD = b"an older file"

    def assert_only_the_old_file(self):
        self.assertEqual([(p.name, p.read_bytes()) for p in self.dir.iterdir()], [("out.data", self.OLD)])

    def interrupt(self, how):
        self.file("out.data", self.OLD)
        tool = subprocess.Popen([PLAIN_TOOL, "generate", "--nodes", "2000000", "-o", "out.data"], cwd=self.dir)
        while tool.poll() is None and not any(p.stat().st_size for p in self.dir.glob(".deepdata-*")):
            time.sleep(0.001)
        tool.send_signal(how)
        self.assertEqual(tool.wait(), -how)

    def test_killed_in_mid_write(self):
        self.interrupt(signal.SIGKILL)
        self.assertEqual((self.dir / "out.data").read_bytes(), self.OLD)

    def test_terminated_in_mid_write(self):
        self.interrupt(signal.SIGTERM)
        self.assert_only_the_old_file()

    def test_a_failed_write(self):
        text = self.run_tool("dump", "--json", SAMPLE).stdout
        self.file("out.data", self.OLD)
        for args in [("canonicalize", SAMPLE), ("convert", "--to", "8", SAMPLE), ("generate",), ("assemble", "-")]:
            done = self.run_tool(*args, "-o", "out.data", stdin=text, status=2, tool=PLAIN_TOOL,
                                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
            self.assertIn("cannot write out.data", done.err)
            self.assert_only_the_old_file()

    def test_each_of_several_writes_can_fail(self):
        size = len(self.generated(1, 20000))
        self.file("out.data", self.OLD)
        for room in [*range(0, size, 100000), size - 1]:
            self.run_tool("generate", "--nodes", 20000, "-o", "out.data", status=2, tool=PLAIN_TOOL,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
            self.assert_only_the_old_file()

    def test_a_full_disk_and_a_closed_pipe(self):
        self.assertIn("No space", self.run_tool("generate", "-o", "/dev/full", status=2).err)
        self.assertTrue(stat.S_ISCHR(os.stat("/dev/full").st_mode))
        reading, writing = os.pipe()
        os.close(reading)
        self.run_tool("generate", "-o", "-", stdout=writing, status=2)
        self.run_tool("dump", "--json", SAMPLE, stdout=writing, status=2)
        os.close(writing)
        self.run_tool("generate", "-o", "no/such/folder", status=2)

    def test_an_input_is_never_replaced(self):
        path = self.file("in.data", SAMPLE.read_bytes())
        os.symlink(path, self.dir / "soft")
        os.link(path, self.dir / "hard")
        for name in ["in.data", "./in.data", "soft", "hard"]:
            self.assertIn("would replace an input", self.run_tool("canonicalize", path, "-o", name, status=2).err)
        with open(path, "rb") as file:
            self.assertEqual(subprocess.run([TOOL, "canonicalize", "-", "-o", path], stdin=file, capture_output=True).returncode, 2)
        self.assertEqual(path.read_bytes(), SAMPLE.read_bytes())

    def test_links_permissions_and_pipes_are_kept(self):
        self.file("private.data", self.OLD).chmod(0o600)
        os.symlink("private.data", self.dir / "link")
        self.run_tool("generate", "-o", "link")
        self.assertTrue((self.dir / "link").is_symlink())
        self.assertEqual(stat.S_IMODE((self.dir / "private.data").stat().st_mode), 0o600)
        os.mkfifo(self.dir / "pipe")
        tool = subprocess.Popen([TOOL, "generate", "-o", "pipe"], cwd=self.dir)
        self.assertEqual((self.dir / "pipe").read_bytes(), (self.dir / "private.data").read_bytes())
        self.assertEqual(tool.wait(), 0)

    def test_no_binary_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.assertIn("terminal", self.run_tool("generate", "--nodes", "1", "-o", "-", stdout=theirs, status=2).err)
        os.close(ours), os.close(theirs)
