"""convert and generate."""

import codec
from cli.support import CORPUS, SAMPLE, Case, shared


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
