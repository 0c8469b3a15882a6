import json
import re
import resource
import subprocess

import codec
from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, TOOL, TOP, Case, shared


class TextForm(Case):
    def text(self, path=SAMPLE, **options):
        return self.run_tool("dump", "--json", path, **options).stdout

    def assemble(self, text, **options):
        return self.output("assemble", "-", stdin=text, **options)

    def test_identity_on_the_corpus(self):
        whole = 0
        for path in set(CORPUS.glob("*valid/*.data")) - set(CORPUS.glob("invalid/compressed.*")):
            data, text = path.read_bytes(), self.text(path, status=(0, 1))
            again = self.assemble(text) if text else b""
            self.assertTrue(data.startswith(again), path)
            whole += again == data
            if path.parent.name == "valid" or re.match("bad-(mask|name|root)|nul|table|shared|slot|counter", path.name):
                self.assertEqual(again, data, path)
        self.assertGreater(whole, 60)

    def test_identity_on_real_profiles(self):
        for path in shared("healthy").glob("*.data"):
            tool = TOOL if path.name == "mandelbrot.data" else PLAIN_TOOL
            self.assertEqual(self.assemble(self.text(path, tool=tool), tool=tool), path.read_bytes())

    def test_the_text_says_what_the_bytes_say(self):
        as_text = json.dumps(codec.decode(SAMPLE.read_bytes()), default=bytes.decode)
        expected = json.loads(as_text)
        expected[0]["text_version"] = 1
        self.assertEqual(self.lines("dump", "--json", SAMPLE), expected)

    def test_the_specified_example_assembles(self):
        [example] = re.findall(r"```json\n(.*?)```", (TOP / "spec/json.md").read_text(), re.S)
        self.assertEqual(self.assemble(example.encode()), (CORPUS / "valid/tiny.data").read_bytes())

    def test_text_as_editors_save_it(self):
        text = self.text()
        for saved in [b"\xef\xbb\xbf" + text, text.replace(b"\n", b"\r\n"), b"\n" + text.replace(b"\n", b"\n \r\n\n"),
                      text.rstrip(), re.sub(rb'"sizes":\{.*?\},', b"", text), re.sub(rb'"css":\d+,', b"", text)]:
            self.assertEqual(self.assemble(saved), SAMPLE.read_bytes())

    def test_an_invalid_result_is_written_and_mentioned(self):
        done = self.run_tool("assemble", "-", "-o", "out.data", stdin=self.text().replace(b'"root":1', b'"root":99'))
        self.assertIn("not a valid profile", done.err)
        self.assertEqual(codec.decode((self.dir / "out.data").read_bytes())[0]["root"], 99)

    def test_mistakes_get_their_line_and_key(self):
        text = self.text()
        for old, new, key in [
            (b'"exits":300', b'"exists":300', "exists"), (b'"callee":5', b'"calee":5', "calee"),
            (b'"callee":5,', b"", "callee"), (b'"exits":300', b'"exits":300,"exits":1', "exits"),
            (b'"exits":300', b'"exits":-1', "exits"), (b'"exits":300', b'"exits":1.5', "exits"),
            (b'"exits":300', b'"exits":9223372036854775808', "exits"), (b'"exits":300', b'"exits":"300"', "exits"),
            (b'"exits":300', b'"high_mask":2', "high_mask"), (b'"exits":300', b'"padding":[9]', "padding"),
            (b'"root":1', b'"root":1,"padding":[2,1]', "padding"), (b'"version":9', b'"version":7', "version"),
            (b'"text_version":1', b'"text_version":2', "text_version"), (b'"flags":8456', b'"flags":12552', "flags"),
            (b'"record":"header"', b'"record":"pd"', "record"), (b'"record":"csd"', b'"record":"cds"', "record"),
            (b'"kind":"special"', b'"kind":"odd"', "kind"), (b'"csds":[3]', b'"csds":[3,4]', "csds"),
            (b'"csds":[3]', b'"csds":[0]', "csds"), (b'"csds":[3]', b'"csds":3', "csds"),
            (b'"in_interface":1', b'"in_interface":256', "in_interface"), (b'"slots":[]', b'"slots":[1]', "slots"),
            (b'"name":"main"', b'"name":{"hex":"6"}', "name"), (b'"type":0', b'"type":0,"count":1', "count"),
        ]:
            line = text[:text.index(old)].count(b"\n") + 1
            done = self.run_tool("assemble", "-", "-o", "out.data", stdin=text.replace(old, new, 1), status=1)
            self.assertIn(f'line {line}: key "{key}"', done.err)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_other_files_are_named(self):
        text = self.text()
        for data, words in [(b"", "empty"), (SAMPLE.read_bytes(), "binary profile"), (text.decode().encode("utf-16"), "UTF-16"),
                            (b"\x1f\x8b\x08", "gzip"), (b'{\n"record": "header"\n}', "jq -c"), (b"[1]", "one JSON object"),
                            (text + b'{"record":"end"}\n' * 2, "end token")]:
            self.assertIn(words, self.run_tool("assemble", "-", "-o", "-", stdin=data, status=1).err)
        self.run_tool("assemble", "absent", "-o", "-", status=2)
        self.run_tool("assemble", self.dir, "-o", "-", status=2)

    def test_what_is_not_text_is_refused_at_once(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 27, 1 << 27))

        for start, words in [(b"", "line 1: byte 1 of the line is 0x00"), (self.text() + b"{", "byte 2 of the line is 0x00"),
                             (b'{"\xff', "0xff"), (b'{"\xc3\xa9\xa9', "0xa9"), (b'{"caf\xe9"', "byte 7"), (b"\x1b", "0x1b")]:
            with open(self.dir / "zeros", "wb") as file:
                file.write(start)
                file.truncate(10 << 30)
            self.assertIn(words, self.run_tool("assemble", "zeros", "-o", "-", status=1, tool=PLAIN_TOOL, preexec_fn=cap).err)

    def test_any_utf_8_is_text(self):
        name = "\x7f\x80\u07ff\u0800\uffff\U00010000\U0010ffff".encode()
        data = self.assemble(self.text().replace(b'"program":"', b'\t"program":"' + name))
        self.assertTrue(codec.decode(data)[0]["program"].startswith(name))

    def test_the_limit_on_a_line(self):
        with subprocess.Popen([PLAIN_TOOL, "assemble", "-", "-o", "out.data"], cwd=self.dir,
                              stdin=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
            for _ in range(1 << 10):
                tool.stdin.write(b" " * (1 << 20))
            self.assertIn(b"line 1 is longer than the limit of 1 GiB", tool.communicate(b"\n")[1])
        self.assertEqual((tool.returncode, list(self.dir.iterdir())), (2, []))
