"""What the tool says about the wrapping of a profile, and what a checksum proves."""
import io
import lzma
import os
import subprocess
import tarfile
import zipfile

from cli.support import CORPUS, Case
from cli.test_compressed import PACK, PAIRED, PROCREP

CASES = CORPUS / "cases"
GOOD = (CASES / "good.data").read_bytes()


def zstd(data, *options):
    return subprocess.run(["zstd", *options], input=data, stdout=subprocess.PIPE, check=True).stdout


class Checksums(Case):
    def repair(self, stream, status):
        [report] = self.lines("repair", "--json", "-", "-o", "out.data", stdin=stream, status=status)
        return report, (self.dir / "out.data").read_bytes()

    def test_bytes_after_a_checksum_that_holds_cost_nothing(self):
        streams = [(CASES / name).read_bytes() for name in ["newline.data.xz", "newline.data.zst"]]
        streams += [pack(GOOD[:99]) + pack(GOOD[99:]) + tail for pack in PACK.values() for tail in [b"\n", b"\0\0junk" * 30000]]
        for stream in streams:
            report, out = self.repair(stream, 0)
            self.assertEqual((report["outcome"], report["lost"], out), ("restored", False, GOOD))
            self.assertEqual(self.codes(stream), ["bad-compression"])

    def test_no_checksum_proves_nothing(self):
        for name, bare in [("xz", lambda data: lzma.compress(data, check=lzma.CHECK_NONE)),
                           ("zstd", lambda data: zstd(data, "--no-check"))]:
            self.assertEqual(self.codes(bare(GOOD)), self.codes(GOOD))
            for stream in [bare(GOOD), bare(GOOD[:99]) + PACK[name](GOOD[99:])]:
                report, out = self.repair(stream + b"\n", 3)
                self.assertEqual((report["outcome"], out), ("unconfirmed", GOOD))

    def test_a_failed_checksum_shows_a_wrong_byte(self):
        streams = [(CASES / "bad-crc.data.gz").read_bytes()]
        for contents in [GOOD, GOOD[:-40]]:
            for name, back in [("gzip", 6), ("zstd", 2), ("bzip2", 2), ("xz", 26)]:
                stream = bytearray(PACK[name](contents))
                stream[-back] ^= 1
                streams.append(bytes(stream))
                report, _ = self.repair(streams[-1], 3)
                self.assertEqual((report["outcome"], report["actions"][0]["offset"]), ("unconfirmed", len(contents)), name)
        for stream in streams:
            self.assertIn("some byte is wrong", self.findings(stream)[0]["message"])
            lines = self.run_tool("repair", "--dry-run", "-", stdin=stream, status=3).out.splitlines()
            self.assertIn("some byte is wrong", lines[1])
            self.assertIn("some byte is wrong", lines[-1])

    def test_a_cut_stream_is_just_a_cut(self):
        report, out = self.repair((CASES / "cut.data.xz").read_bytes(), 3)
        plain, expected = self.repair(GOOD[:10978], 3)
        self.assertEqual((report["actions"][0]["offset"], report["outcome"], out), (10978, plain["outcome"], expected))

    def test_zstd_gives_every_block_before_a_bad_one(self):
        def block(data, kind=0):
            return (len(data) << 3 | kind << 1).to_bytes(3, "little") + data

        stream = b"\x28\xb5\x2f\xfd\x00\x38" + block(GOOD[:5000]) + block(GOOD[5000:]) + block(b"reserved", 3)
        self.assertEqual(self.repair(stream, 3)[1], GOOD)

    def test_zero_padding_is_no_fault(self):
        padded = [pack(GOOD) + bytes(size) for pack in PACK.values() for size in [1, 512, 200001]]
        for stream in [(CASES / "padded.data.gz").read_bytes(), *padded]:
            report, out = self.repair(stream, 0)
            self.assertEqual((report["outcome"], out, self.codes(stream)), ("valid", GOOD, self.codes(GOOD)))


class Strangers(Case):
    def test_each_is_named_and_nothing_is_written(self):
        files = [((CASES / name).read_bytes(), command) for name, command in
                 [("packed.data.lz4", "lz4 -dc"), ("runs.tar.gz", "tar -xf"), ("runs.zip", "unzip"), ("lfs-pointer.data", "git lfs pull")]]
        for kind in [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT]:
            tar = io.BytesIO()
            with tarfile.open(fileobj=tar, mode="w", format=kind) as archive:
                archive.add(CASES / "good.data", "good.data")
            files += [(pack(tar.getvalue()), "tar -xf") for pack in [bytes, *PACK.values()]]
        stored = io.BytesIO()
        with zipfile.ZipFile(stored, "w") as archive:
            archive.writestr("good.data", GOOD)
        for data, command in [*files, (stored.getvalue(), "unzip")]:
            [finding] = self.findings(data)
            self.assertEqual(finding["code"], "not-a-profile" if "lfs" in command else "compressed")
            self.assertIn(command, finding["message"])
            self.assertIn(command, self.run_tool("repair", "-", "-o", "out", stdin=data, status=1).err)
            self.assertEqual(os.listdir(self.dir), [])

    def test_the_attributes_of_macos_are_not_profiles(self):
        self.file("run.data", PAIRED)
        self.file("run.procrep", PROCREP)
        for name in ["._run.data", "._run.procrep"]:
            self.file(name, b"\0\5\x16\7\0\2\0\0Mac OS X        " + bytes(100))
        for options in [[], ["--pair"]]:
            self.assertIn("2 files: 2 valid, 0 invalid\n", self.run_tool("validate", *options, ".").out)
        self.run_tool("validate", "._run.data", status=1)

    def test_a_pipe_with_the_name_of_a_procrep_is_not_opened(self):
        self.file("run.data", self.generated(1, 50, "--version", 8))
        os.mkfifo(self.dir / "run.procrep")
        self.assertIn("1 valid, 0 invalid, 1 not checked", self.run_tool("validate", "--pair", ".", status=2).out)
        self.assertIn("not opened", self.run_tool("validate", "--pair", "run.data", status=2).err)
        name = self.lines("top", "--json", "run.data")[0]["name"]
        self.assertIn("not opened", self.run_tool("show", "--proc", name, "run.data").err)
