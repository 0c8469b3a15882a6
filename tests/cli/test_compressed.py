import bz2
import gzip
import json
import lzma
import os
import resource
import subprocess
import time
import zlib

import codec
import procrep
from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, TOOL, Case, shared

TINY = (CORPUS / "valid/tiny.data").read_bytes()
FIRST_LINE = TINY[:TINY.index(b"\n") + 1]
PAIRED = codec.encode(procrep.pair("6")[0])
PROCREP = procrep.write(procrep.pair("6")[1], "6").data
SUFFIXES = {"gzip": ".gz", "xz": ".xz", "zstd": ".zst", "bzip2": ".bz2"}
PACK = {
    "gzip": lambda data: gzip.compress(data, 1, mtime=0),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: subprocess.run(["zstd", f"--stream-size={len(data)}"], input=data,
                                        stdout=subprocess.PIPE, check=True).stdout,
    "bzip2": lambda data: bz2.compress(data, 1),
}
READERS = [["dump"], ["dump", "--json"], ["stats", "--json"], ["graph"], ["top"], ["roundtrip"], ["validate"],
           ["export", "--format", "folded"], ["diff", SAMPLE]]
WRITERS = [["canonicalize"], ["convert", "--to", "9"]]


def codes_in(verdict):
    return [finding["code"] for finding in verdict["findings"]]


class Whole(Case):
    def check_same_verdicts(self, paths):
        plain = self.lines("validate", "--json", *paths, status=1)
        for name, pack in PACK.items():
            packed = [self.file(str(i), pack(path.read_bytes())) for i, path in enumerate(paths)]
            self.assertEqual(self.lines("validate", "--json", *packed, status=1),
                             [{**verdict, "file": str(path), "compression": name, "offsets": "contents"}
                              for verdict, path in zip(plain, packed)])

    def test_real_files_get_the_same_findings(self):
        self.check_same_verdicts(sorted(path for path in shared().rglob("*") if path.is_file()))

    def test_samples_get_the_same_findings(self):
        self.check_same_verdicts([path for path in sorted(CORPUS.glob("*valid/*")) if not path.name.startswith("compressed")])

    def test_every_command_reads_a_pipe(self):
        data = SAMPLE.read_bytes()
        for args in READERS + [[*args, "-o", "-"] for args in WRITERS + [["repair"]]]:
            plain = self.run_tool(*args, "-", stdin=data).stdout
            for name, pack in PACK.items():
                self.assertEqual(self.run_tool(*args, "-", stdin=pack(data)).stdout, plain, (args, name))

    def test_text_donor_and_procrep(self):
        data = self.generated(1, 2000)
        text = self.run_tool("dump", "--json", "-", stdin=data).stdout
        self.file("cut", data[:-200])
        mended = self.output("repair", "cut", "--donor", self.file("donor", data), status=(0, 3))
        for pack in PACK.values():
            self.assertEqual(self.output("assemble", "-", stdin=pack(text)), data)
            self.assertEqual(self.output("repair", "cut", "--donor", self.file("donor", pack(data)), status=(0, 3)), mended)
            for command in ["dump", "roundtrip"]:
                self.assertEqual(self.run_tool(command, "-", stdin=pack(PROCREP)).out, self.run_tool(command, "-", stdin=PROCREP).out)

    def test_the_pair_is_found_under_any_suffix(self):
        files = [("", bytes), *((SUFFIXES[name], pack) for name, pack in PACK.items())]
        for data_suffix, pack_data in files:
            data = self.file("x.data" + data_suffix, pack_data(PAIRED))
            self.assertIn("x.procrep: ", self.run_tool("validate", "--pair", data, status=2).err)
            for suffix, pack in files:
                beside = self.file("x.procrep" + suffix, pack(PROCREP))
                self.assertIn("resolved", self.lines("validate", "--pair", "--json", data)[1])
                beside.unlink()
        self.file("x.procrep", b"stale")
        self.file("x.procrep.xz", PACK["xz"](PROCREP))
        self.run_tool("validate", "--pair", "x.data.xz")
        self.assertIn("--pair needs", self.run_tool("validate", "--pair", self.file("x.data.old", TINY), status=2).err)

    def test_streams_concatenate_and_may_be_empty(self):
        for name, pack in PACK.items():
            self.assertEqual(self.output("repair", "-", stdin=pack(b"") + pack(TINY[:9]) + pack(b"") + pack(TINY[9:])), TINY)
            self.assertEqual(self.codes(pack(b"")), ["empty-file"], name)
            self.assertEqual(self.codes(pack(pack(TINY))), ["compressed"], name)
        self.assertEqual(self.codes(b"\x50\x2a\x4d\x18\x01\0\0\0!" + PACK["zstd"](TINY)), self.codes(TINY))

    def test_text_says_what_the_offsets_count(self):
        note = "-: offsets are of the contents, unpacked from xz\n"
        for args, name in [(["validate"], "invalid/call-seqs-sum"), (["repair", "--dry-run"], "invalid/call-seqs-sum"),
                           (["roundtrip"], "valid/end-token"), (["canonicalize", "--check"], "valid/end-token")]:
            data = (CORPUS / f"{name}.data").read_bytes()
            plain = self.run_tool(*args, "-", stdin=data, status=(0, 1, 3))
            self.assertEqual(self.run_tool(*args, "-", stdin=PACK["xz"](data), status=plain.returncode).out, note + plain.out)

    def test_standard_input_may_be_non_blocking(self):
        text = self.run_tool("dump", "--json", "-", stdin=TINY).stdout
        for command, data in [("repair", TINY), ("assemble", text), *(("repair", pack(TINY)) for pack in PACK.values())]:
            reader, writer = os.pipe()
            os.set_blocking(reader, False)
            with subprocess.Popen([TOOL, command, "-", "-o", "-"], stdin=reader, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL) as tool:
                for piece in [data[:1], data[1:40], data[40:]]:
                    time.sleep(0.05)
                    os.write(writer, piece)
                os.close(writer)
                os.close(reader)
                self.assertEqual((tool.stdout.read(), tool.wait()), (TINY, 0))


class Damaged(Case):
    def verdicts(self, streams):
        names = [self.file(str(i), stream).name for i, stream in enumerate(streams)]
        return zip(streams, self.lines("validate", "--json", *names, status=(1, 2)), strict=True)

    def test_no_cut_passes(self):
        for name, pack in PACK.items():
            first = pack(TINY)
            stream = first + pack(b"")
            cuts = [stream[:size] for size in range(5, len(stream)) if size != len(first)]
            for cut, verdict in self.verdicts(cuts + [first + b"junk", first + bytes(3) + b"x"]):
                self.assertEqual(codes_in(verdict), ["bad-compression"], (name, len(cut)))

    def test_no_changed_byte_passes_with_changed_contents(self):
        """DEEPDATA_EXHAUSTIVE tries every value of each byte, in place of a few."""
        masks = range(1, 256) if os.environ.get("DEEPDATA_EXHAUSTIVE") else [1, 4, 0x80, 0xff]
        for name, pack in PACK.items():
            stream = pack(TINY[:-20]) + pack(TINY[-20:])
            for mask in masks:
                changed = [stream[:at] + bytes([stream[at] ^ mask]) + stream[at + 1:] for at in range(len(stream))]
                for at, (data, verdict) in enumerate(self.verdicts(changed)):
                    if verdict["valid"]:
                        self.assertEqual(self.output("repair", "-", stdin=data), TINY, (name, at, mask))
                    elif "error" in verdict:  # The header now asks for a huge window.
                        self.assertRegex(verdict["error"], "zstd.*too much memory")
                    elif at >= 5:
                        self.assertEqual(codes_in(verdict), ["bad-compression"], (name, at, mask))

    def test_no_command_passes_when_only_the_trailer_is_cut(self):
        text = self.run_tool("dump", "--json", SAMPLE).stdout
        for pack in PACK.values():
            self.file("x.data", pack(SAMPLE.read_bytes())[:-1])
            self.file("x.jsonl", pack(text)[:-1])
            runs = [[*args, "x.data"] for args in READERS + [["canonicalize", "--check"]]]
            runs += [[*args, "x.data", "-o", "out"] for args in WRITERS] + [["assemble", "x.jsonl", "-o", "out"]]
            for args in runs:
                done = self.run_tool(*args, status=1)
                self.assertIn("error[bad-compression]", done.out + done.err, args)
                self.assertNotIn('"valid":true', done.out)
            self.assertIn("bad-compression", self.run_tool("repair", SAMPLE, "--donor", "x.data", "-o", "out", status=2).err)
            self.assertEqual(sorted(os.listdir(self.dir)), ["x.data", "x.jsonl"])

    def test_either_half_fails_the_pair(self):
        for bad in [0, 1]:
            for i, (name, data) in enumerate([("x.data.gz", PAIRED), ("x.procrep.gz", PROCREP)]):
                self.file(name, PACK["gzip"](data)[:-1 if i == bad else None])
            verdicts = self.lines("validate", "--pair", "--json", "x.data.gz", status=1)
            self.assertEqual(codes_in(verdicts[bad]), ["bad-compression"])
            self.assertNotIn("resolved", verdicts[1])
        self.assertIn("bad-compression", self.run_tool("dump", "x.procrep.gz", status=1).err)

    def test_repair_salvages_what_came_out(self):
        data = self.generated(1, 30000)
        for name, pack in PACK.items():
            stream = pack(data)
            for cut in [stream[:-1], stream[:len(stream) * 3 // 4]]:
                done = self.run_tool("repair", "--json", "-", "-o", "-", stdin=cut, status=3)
                report = json.loads(done.stderr)
                first = report["actions"][0]
                self.assertEqual((first["code"], first["lost"], report["lost"], report["offsets"]),
                                 ("bad-compression", True, True, "contents"))
                self.assertEqual(done.stdout, self.output("repair", "-", stdin=data[:first["offset"]], status=(0, 3)))
                if name == "gzip":
                    self.assertEqual(first["offset"], len(zlib.decompressobj(31).decompress(cut)))
                elif name == "xz":
                    self.assertEqual(first["offset"], len(lzma.LZMADecompressor().decompress(cut)))
                elif cut == stream[:-1]:
                    self.assertEqual(first["offset"], len(data))
            self.assertIn("bad-compression", self.run_tool("repair", "-", "-o", "out", stdin=stream[:12], status=1).err)
        self.assertIn("lossy[bad-compression]", self.run_tool("repair", "--dry-run", "-", stdin=PACK["gzip"](TINY)[:-1], status=3).out)


class Limits(Case):
    def test_the_limit_is_on_the_contents(self):
        text = self.run_tool("dump", "--json", "-", stdin=TINY).stdout
        for pack in [bytes, *PACK.values()]:
            for command, data in [("repair", TINY), ("assemble", text)]:
                for path in ["-", self.file("x", pack(data))]:
                    self.run_tool(command, "--max-input", len(data), path, "-o", "-", stdin=pack(data))
                    done = self.run_tool(command, "--max-input", len(data) - 1, path, "-o", "-", stdin=pack(data), status=2)
                    self.assertIn("over-limit", done.err)

    def test_a_bomb_is_refused_under_a_memory_cap(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (128 << 20, 128 << 20))

        for pack in PACK.values():
            zeros = pack(bytes(8 << 20)) * 64
            bomb = self.file("bomb", pack(FIRST_LINE) + zeros)
            options = {"tool": PLAIN_TOOL, "preexec_fn": cap}
            [verdict] = self.lines("validate", "--json", "--max-input", 16 << 20, bomb, status=2, **options)
            self.assertIn("over-limit", verdict["error"])
            self.assertIn("out of memory", self.run_tool("validate", bomb, status=2, **options).err)
            self.assertIn("not-a-profile", self.run_tool("validate", self.file("zeros", zeros), status=1, **options).out)

    def test_endless_streams_end(self):
        self.file("start.xz", PACK["xz"](FIRST_LINE))
        for script, status, words in [*((f"yes | {name} -1", 1, "not-a-profile") for name in PACK),
                                      ("cat start.xz /dev/zero", 2, "over-limit")]:
            done = self.run_tool("-c", f'{script} | "$0" validate -', TOOL, tool="sh", status=status)
            self.assertIn(words, done.out + done.err)
