"""What each release wrote, kept in corpus/releases, still opens whole."""

import shutil

import codec
from cli.support import CORPUS, TOP, Case


class Releases(Case):
    def test_profiles_open_unchanged(self):
        profiles = sorted(CORPUS.glob("releases/*/*.data"))
        self.assertGreater(len(profiles), 5)
        for path in profiles:
            with self.subTest(path):
                data, text = path.read_bytes(), path.with_suffix(".jsonl")
                self.assertEqual(self.output("repair", path), data)
                self.assertEqual(self.output("assemble", text), data)
                self.assertEqual(self.run_tool("dump", "--json", path).stdout, text.read_bytes())
                own = sum(row["own"]["call_seqs"] for row in self.lines("top", "--json", "--limit", 0, path) if "own" in row)
                self.assertEqual(own % 2**32, codec.decode(data)[0]["call_seqs"] % 2**32)

    def test_a_generated_pair_still_matches(self):
        self.run_tool("validate", "--pair", "--strict", CORPUS / "releases/0.2.0/pair.data")

    def test_the_canonical_form_is_the_same(self):
        self.run_tool("canonicalize", "--check", CORPUS / "releases/0.1.0/canonical.data")

    def test_the_librarys_example_compiles_and_runs(self):
        self.run_tool("-std=c11", "-Wall", "-Werror", f"-I{TOP}/include", CORPUS / "releases/0.1.0/example.c",
                      TOP / "build/libdeepdata.a", "-o", "example", tool=shutil.which("cc"))
        out = self.run_tool(tool=self.dir / "example", stdin=(CORPUS / "valid/sample.data").read_bytes()).out
        self.assertEqual(out, "Mercury runtime.Mercury runtime/0-0 80664\ndemo.main/2-0 80663\nlist.map/2-0 80015\n")
