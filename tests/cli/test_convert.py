import codec
import samples
from cli.support import CORPUS, SAMPLE, Case, shared


class DropCoverage(Case):
    def test_only_the_coverage_goes(self):
        for coverage in [0, 1, 2]:
            data, status = codec.encode(samples.sample(coverage=coverage)), 3 if coverage else 0
            self.assertEqual(self.output("convert", "--coverage", "none", "-", stdin=data, status=status),
                             codec.encode(samples.sample(coverage=0)))
            self.assertEqual(self.output("convert", "--coverage", "none", "--to", 8, "-", stdin=data, status=3),
                             codec.encode(samples.sample(coverage=0, version=8)))

    def test_a_real_static_profile_then_passes_strict(self):
        done = self.run_tool("convert", "--coverage", "none", shared("healthy/v9-static.data"), "-o", "out", status=3)
        self.assertNotIn("static-coverage", done.err)
        self.run_tool("validate", "--strict", "out")

    def test_the_findings_point_to_it(self):
        for name in ["static-coverage", "placeholders"]:
            self.assertIn("convert --coverage none", self.run_tool("validate", CORPUS / f"valid/{name}.data").out)

    def test_usage(self):
        for args in [(), ("--coverage", "static")]:
            self.run_tool("convert", *args, SAMPLE, "-o", "out", status=2)


class Explanations(Case):
    def test_mdprof_is_not_promised_one_end_where_it_has_several(self):
        for code in ["slot-kind-mismatch", "truncated", "bad-id", "table-size", "undefined-id", "bad-goal-path", "old-version"]:
            self.assertIn(" can ", self.lines("explain", "--json", code)[0]["mdprof"])
