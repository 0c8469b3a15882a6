import collections

import codec
import samples
from cli.support import CORPUS, SAMPLE, Case, shared

HOSTILE = b'a"b\\;c\n\x1b[31m&lt;}(7) 12'


def expected_rows(profile, key):
    """The number of contexts, and the sum, least and most of their own words. test_exports.py checks the totals."""
    t = codec.tables(profile)
    own, groups = collections.Counter(), collections.defaultdict(list)
    for csd in t["csd"].values():
        own[csd["callee"]] += csd.get("words", 0)
    for node, pd in t["pd"].items():
        groups[key(t["ps"][pd["ps"]])].append(own[node])
    return sorted((len(costs), sum(costs), min(costs), max(costs)) for costs in groups.values())


class Top(Case):
    def rows(self, *args, **options):
        return {row["name"]: row for row in self.lines("top", "--json", "--limit", 0, *args, **options)}

    def test_figures_follow_their_definition(self):
        for seed in range(4):
            data = self.generated(seed, 600, "--procs", 200)
            for args, key in [([], lambda ps: ps["id"]), (["--modules"], lambda ps: ps["label"]["module"])]:
                rows = self.lines("top", "--json", "--limit", 0, "--by", "words", *args, "-", stdin=data)
                figures = [(r["contexts"], *(r[k]["words"] for k in ["own", "own_min", "own_max"])) for r in rows]
                self.assertEqual(sorted(figures), expected_rows(codec.decode(data), key))
                self.assertEqual([f[1] for f in figures], sorted((f[1] for f in figures), reverse=True))

    def test_calls(self):
        row = self.rows(SAMPLE)["demo.main lambda line 14/2"]
        self.assertEqual((row["contexts"], row["calls"], row["own_mean"]["call_seqs"]), (2, 40007, 20003.5))
        self.assertEqual(self.rows(SAMPLE)["demo.odd/2-0"]["calls_made"], {"min": 639, "max": 639, "mean": 639})

    def test_ranking_and_filters(self):
        self.assertEqual(list(self.rows("--module", "list", SAMPLE)), ["list.map/2-0"])
        self.assertEqual(list(self.rows("--total", SAMPLE))[1], "demo.main/2-0")
        self.assertEqual(list(self.rows("--by", "contexts", SAMPLE))[0], "demo.main lambda line 14/2")
        self.assertRegex(self.run_tool("top", "--limit", 1, SAMPLE).out, r"\n +40,008 +49.6% +80,015 +99.2% +40,008  list.map/2-0\n1 of 10 shown")
        self.assertIn("nothing ran", self.run_tool("top", "--module", "lis", SAMPLE, status=2).err)

    def test_the_spread(self):
        out = self.run_tool("top", "--spread", "--by", "contexts", "--limit", 1, SAMPLE).out
        self.assertRegex(out, r"\n +2 +7 +20003.5 +40,000 +0 to 0  demo.main lambda line 14/2\n")

    def test_a_row_is_one_line_of_at_most_100_columns(self):
        profile = samples.sample()
        for ps in list(codec.tables(profile)["ps"].values())[1:5]:
            ps["label"].update(module="größe".encode() * 40 + HOSTILE)
        for args in [[], ["--spread"], ["--modules"]]:
            lines = self.run_tool("top", *args, "-", stdin=codec.encode(profile)).stdout.decode().splitlines()
            self.assertEqual(max(map(len, lines)), 100)
            self.assertEqual(len(lines), 3 + int(lines[-1].split()[0]))

    def test_lost_measurements_are_mentioned(self):
        repaired = self.output("repair", "-", stdin=self.generated(1, 500)[:3000], status=3)
        for metric, of_survivors in [("call_seqs", False), ("words", True)]:
            out = self.run_tool("top", "--by", metric, "-", stdin=repaired).out
            self.assertIn("lacks measurements", out)
            self.assertEqual("only of what survived" in out, of_survivors)
        for row in self.rows("-", stdin=repaired).values():
            self.assertEqual((row["lost"], row["of_survivors"][-2:]), (True, ["allocs", "words"]))

    def test_percentages_are_of_what_survived_where_the_total_may_have_wrapped(self):
        repaired = self.output("repair", CORPUS / "cases/wrap-killed.data", status=3)
        self.assertIn("only of what survived, for call_seqs", self.run_tool("top", "-", stdin=repaired).out)

    def test_lost_names_are_not_lost_measurements(self):
        repaired = self.output("repair", CORPUS / "invalid/unwritten-procs.data", status=3)
        self.assertNotIn("lacks measurements", self.run_tool("top", "-", stdin=repaired).out)

    def test_a_proved_wrap_is_undone(self):
        self.assertRegex(self.run_tool("top", CORPUS / "cases/wrap-ports.data").out,
                         r"(?s)procedure\n *5,000,000,000  83.3% .*note\[counter-wrapped\]")

    def test_a_metric_that_is_all_zero_gets_a_message(self):
        self.assertIn("has no quanta", self.run_tool("top", "--by", "quanta", CORPUS / "cases/no-quanta.data").err)

    def test_wraps_are_shown(self):
        for path in (CORPUS / "valid").glob("counter-wrapped*.data"):
            out = self.run_tool("top", path).out
            self.assertIn("counter-wrapped", out)
            self.assertEqual("(wrapped?)" in out, "sum" not in path.name)
        self.assertNotIn("wrapped", self.run_tool("top", SAMPLE).out)

    def test_upstreams_published_figure(self):
        row = self.rows(shared("healthy/mandelbrot.data"))["mandelbrot.draw_row/3-0"]
        self.assertEqual((row["calls"], row["total"]["call_seqs"]), (200, 202352872))

    def test_everything_adds_up_on_real_profiles(self):
        for path in shared("healthy").glob("*.data"):
            [stats] = self.lines("stats", "--json", path)
            self.assertEqual(sum(stats["bytes"].values()), path.stat().st_size)
            self.assertEqual(sum(row["own"]["call_seqs"] for row in self.rows(path).values()), stats["call_seqs"])
            stacks = self.run_tool("export", "--format", "folded", "--depth", 12, path).stdout.splitlines()
            self.assertEqual(sum(int(line.rsplit(b" ", 1)[1]) for line in stacks), stats["call_seqs"])

    def test_invalid_files_are_refused(self):
        for args in [["top"], ["export", "--format", "folded"]]:
            done = self.run_tool(*args, CORPUS / "invalid/shared-csd.data", status=1)
            self.assertEqual(done.out, "")
            self.assertIn("deepdata repair", done.err)
