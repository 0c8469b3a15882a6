"""How any output reaches the disk, a pipe or a terminal."""

import bz2
import fcntl
import gzip
import lzma
import os
import pty
import resource
import select
import signal
import stat
import struct
import subprocess
import time
import unittest

from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, TOOL, Case

as_root = unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")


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

    def test_every_fatal_signal_removes_the_temporary_file(self):
        names = "HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 ALRM TERM XCPU VTALRM PROF IO PWR SYS RTMAX"
        # musl keeps the first real-time signal of glibc for itself.
        for how in [signal.SIGRTMIN + 1, *(getattr(signal, "SIG" + name) for name in names.split())]:
            with self.subTest(how), self.waiting_tool(how, signal.SIG_DFL) as tool:
                tool.send_signal(how)
                self.assertEqual(tool.wait(), -how)
                self.assert_only_the_old_file()

    def test_harmless_and_ignored_signals_change_nothing(self):
        with self.waiting_tool(signal.SIGHUP, signal.SIG_IGN) as tool:
            for how in [signal.SIGHUP, signal.SIGWINCH, signal.SIGCHLD, signal.SIGCONT, signal.SIGURG]:
                tool.send_signal(how)
            tool.communicate(self.run_tool("dump", "--json", SAMPLE).stdout)
        self.assertEqual((self.dir / "out.data").read_bytes(), SAMPLE.read_bytes())

    def waiting_tool(self, how, disposition):
        """Starts a tool that has made its temporary file and waits for input."""
        def prepare():
            signal.signal(how, disposition)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        self.file("out.data", self.OLD)
        earlier = set(self.dir.iterdir())
        tool = subprocess.Popen([PLAIN_TOOL, "assemble", "-", "-o", "out.data"], cwd=self.dir,
                                stdin=subprocess.PIPE, preexec_fn=prepare)
        while tool.poll() is None and set(self.dir.iterdir()) == earlier:
            time.sleep(0.001)
        return tool

    def test_a_dangling_link_is_followed(self):
        (self.dir / "sub").mkdir()
        links = {"first": "sub/second", "sub/second": self.dir / "sub/third", "sub/third": "out.data",
                 "loop": "loop", "astray": "no/such/folder"}
        for name, target in links.items():
            os.symlink(target, self.dir / name)
        self.run_tool("generate", "-o", "first")
        self.assertEqual((self.dir / "sub/out.data").read_bytes(), self.output("generate"))
        self.run_tool("generate", "-o", "loop", status=2)
        self.run_tool("generate", "-o", "astray", status=2)
        self.assertTrue(all((self.dir / name).is_symlink() for name in links))

    def test_a_procrep_is_never_replaced(self):
        procrep = (CORPUS / "valid/dialect-6.procrep").read_bytes()
        for name, data in [("Deep.procrep", procrep), ("misnamed.data", procrep), ("a.procrep.gz", gzip.compress(procrep)),
                           ("a.procrep.xz", lzma.compress(procrep)), ("a.procrep.bz2", bz2.compress(procrep))]:
            path, link = self.file(name, data), self.dir / "link"
            link.symlink_to(name)
            for out in [path, link]:
                self.assertIn("would replace a procrep", self.run_tool("canonicalize", SAMPLE, "-o", out, status=2).err)
            self.assertEqual(path.read_bytes(), data)
            link.unlink()
        for name, data in [("b.procrep", self.OLD), ("b.procrep.gz", b""), ("b.data.gz", gzip.compress(self.OLD))]:
            self.run_tool("generate", "-o", self.file(name, data))


class Permissions(Case):
    STRANGER = 12345

    def owned(self, name, mode, owner=-1, group=-1):
        path = self.file(name, SAMPLE.read_bytes())
        os.chown(path, owner, group)
        path.chmod(mode)
        return path

    def new_mode(self, *args, umask=0o022, **options):
        out = self.dir / "out.data"
        out.unlink(missing_ok=True)
        subprocess.run([TOOL, *args, "-o", out], umask=umask, check=True, capture_output=True, **options)
        return stat.S_IMODE(out.stat().st_mode)

    def let_a_stranger_read(self, path, kind="access"):
        """Sets the ACL u::rw, u:STRANGER:r, g::-, m::r, o::-, which shows as mode 0640."""
        entries = [(1, 6, -1), (2, 4, self.STRANGER), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        try:
            os.setxattr(path, "system.posix_acl_" + kind, acl)
        except OSError:
            self.skipTest("the file system has no ACLs")
        return acl

    def test_no_more_readable_than_the_input(self):
        for mode, expected in [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644), (0o777, 0o644)]:
            self.assertEqual(self.new_mode("canonicalize", self.owned(f"{mode}.data", mode)), expected)
        self.assertEqual(self.new_mode("canonicalize", self.owned("open", 0o644), umask=0o077), 0o600)
        self.assertEqual(self.new_mode("repair", self.dir / "open", "--donor", self.owned("private", 0o600)), 0o600)
        with open(self.dir / "private", "rb") as file:
            self.assertEqual(self.new_mode("canonicalize", "-", stdin=file), 0o600)
        self.assertEqual(self.new_mode("canonicalize", "-", input=SAMPLE.read_bytes()), 0o644)
        self.assertEqual(self.new_mode("generate"), 0o644)

    @as_root
    def test_the_rights_of_another_group_do_not_leak(self):
        for mode, expected in [(0o640, 0o600), (0o604, 0o600), (0o664, 0o644)]:
            self.assertEqual(self.new_mode("canonicalize", self.owned("in", mode, group=self.STRANGER), umask=0), expected)

    @as_root
    def test_a_replacement_keeps_mode_and_owner(self):
        out = self.owned("out.data", 0o660, self.STRANGER, self.STRANGER)
        self.run_tool("canonicalize", self.owned("in", 0o600), "-o", out)
        now = out.stat()
        self.assertEqual((stat.S_IMODE(now.st_mode), now.st_uid, now.st_gid), (0o660, self.STRANGER, self.STRANGER))

    def test_acls_do_not_leak(self):
        listed, plain = self.owned("listed", 0o600), self.owned("plain", 0o640)
        acl = self.let_a_stranger_read(listed)
        self.assertEqual(self.new_mode("canonicalize", listed), 0o600)
        self.run_tool("generate", "-o", listed)
        self.assertEqual(os.getxattr(listed, "system.posix_acl_access"), acl)
        self.let_a_stranger_read(self.dir, "default")
        self.assertEqual(self.new_mode("canonicalize", plain), 0o600)
        self.run_tool("generate", "-o", plain)
        self.assertNotIn("system.posix_acl_access", os.listxattr(plain))


class StandardStreams(Case):
    WARNS = ("convert", "--to", "9", CORPUS / "valid/static-coverage.data")

    def run_closed(self, descriptors, *args, **options):
        return self.run_tool(*args, preexec_fn=lambda: [os.close(fd) for fd in descriptors], **options)

    def test_no_file_lands_on_a_closed_descriptor(self):
        expected = self.output(*self.WARNS)
        for closed in [[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]:
            self.run_closed(closed, *self.WARNS, "-o", "out.data")
            self.assertEqual((self.dir / "out.data").read_bytes(), expected, closed)
        self.assertEqual(self.run_closed([2], *self.WARNS, "-o", "-").stdout, expected)

    def test_a_closed_descriptor_still_fails(self):
        # These stand in for the links in /dev, which a faulty tool run by root would replace.
        os.symlink("/proc/self/fd/0", self.dir / "stdin")
        os.symlink("/proc/self/fd/1", self.dir / "stdout")
        for args in [("validate", SAMPLE), ("generate", "-o", "-"), ("generate", "-o", "stdout")]:
            self.assertIn("cannot write", self.run_closed([1], *args, status=2).err)
        for name in ["-", "stdin"]:
            self.run_closed([0], "validate", name, status=2)
            self.run_closed([0], "assemble", name, "-o", "out.data", status=2)
        self.assertEqual(sorted(os.listdir(self.dir)), ["stdin", "stdout"])

    def test_a_non_blocking_pipe_is_waited_for(self):
        big = self.file("big.data", self.generated(1, 2000))
        for stream, args in [("stdout", ["convert", "--to", "9", big, "-o", "-"]), ("stdout", ["dump", "--json", big]),
                             ("stderr", ["validate", *(f"/absent/{n}" for n in range(500))])]:
            expected = self.run_tool(*args, status=(0, 2))
            reading, writing = os.pipe()
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
            os.set_blocking(writing, False)
            with self.subTest(args[0]), subprocess.Popen([TOOL, *args], **{stream: writing}) as tool, open(reading, "rb") as pipe:
                select.select([pipe], [], [], 60)
                time.sleep(0.2)  # The pipe must fill up.
                self.assertFalse(os.get_blocking(writing))
                os.close(writing)
                self.assertEqual(pipe.read(), getattr(expected, stream))
                self.assertEqual(tool.wait(), expected.returncode)
