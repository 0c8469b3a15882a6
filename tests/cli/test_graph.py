import collections
import json
import os
import re
import subprocess

import codec
import samples
import shapes
from cli.support import CORPUS, SAMPLE, Case, shared

HOSTILE = b'a"b\\N;c\n\x1b[31m&lt;}(7) 12'
ZEROED = CORPUS / "invalid/zeroed-bytes.data"
WRAPPED = CORPUS / "valid/counter-wrapped.words.data"


def fan(*callees):
    """main calls each of these (call_seqs, label) once, in a context of its own."""
    b = samples.Builder()
    b.proc("main", [f"p{i}" for i in range(len(callees))])
    b.call("root", 0, "main", "main")
    for i, (cost, label) in enumerate(callees):
        b.proc(f"p{i}", **label)
        b.call("main", i, i, f"p{i}", exits=cost, call_seqs=cost % 2**32)
    return codec.encode(b.build())


def proved_wrap():
    return codec.encode(samples.one_call({}, "normal", exits=3 * 10**9, fails=2 * 10**9, call_seqs=5 * 10**9 % 2**32))


def lines_of(drawn):
    return [op["text"] for op in drawn["_ldraw_"] if op["op"] == "T"]


class Graph(Case):
    def drawn(self, *args, **options):
        """The graph as Graphviz reads it."""
        ran = self.run_tool("graph", *args, **options)
        done = subprocess.run(["dot", "-Tjson"], input=ran.stdout, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        graph = json.loads(done.stdout)
        graph["nodes"] = {o["name"]: o for o in graph["objects"] if re.fullmatch(r"n\d+", o["name"])}
        graph["warnings"] = " ".join(line for o in graph["objects"] if o["name"] == "warnings" for line in lines_of(o))
        graph["err"] = ran.err
        return graph

    def names(self, *args, **options):
        return sorted(lines_of(n)[0] for n in self.drawn(*args, **options)["nodes"].values())

    def ids(self, *args):
        return sorted(int(name[1:]) for name in self.drawn(*args, SAMPLE)["nodes"])

    def red(self, *args, **options):
        nodes = self.drawn(*args, **options)["nodes"].values()
        return sorted(lines_of(n)[0] for n in nodes if (n["color"], n["style"], lines_of(n)[1]) == ("red", "dotted", "DAMAGED"))

    def tree(self, *args, **options):
        return self.run_tool("graph", "--format", "tree", *args, **options).out

    def test_the_sample(self):
        graph = self.drawn("--limit", 0, SAMPLE)
        self.assertEqual((len(graph["nodes"]), len(graph["edges"]), self.red("--limit", 0, SAMPLE)), (11, 12, []))
        self.assertEqual((graph["warnings"], graph["err"]), ("", ""))
        [cluster] = [o for o in graph["objects"] if o["name"].startswith("cluster")]
        self.assertEqual(sorted(graph["objects"][i]["name"] for i in cluster["nodes"]), ["n4", "n5"])
        self.assertEqual(cluster["label"], "clique of 2: 640 (0.8%)")

    def test_the_whole_tree(self):
        self.assertEqual(self.tree(SAMPLE), """\
########## Mercury runtime.Mercury runtime/0-0: 0 calls, total 80,664 (100.0%), own 0 (0.0%)
             ... 1 context left out (0.0%)
##########   demo.main/2-0: 1 call, total 80,663 (100.0%), own 1 (0.0%)
               ... 2 contexts left out (0.0%)
               demo.even/2-0: 320 calls, total 320 (0.4%), at most 640 (0.8%), own 320 (0.4%) [heads a clique of 2]
                 ... 2 contexts left out (0.4%)
##########     list.map/2-0: 40,008 calls, total 80,015 (99.2%), own 40,008 (49.6%)
                 -> list.map/2-0: 40,007 calls within the clique, own 40,007 (49.6%)
                 ... 1 context left out (0.0%)
#####            demo.main lambda line 14/2: 40,000 calls, total 40,000 (49.6%), own 40,000 (49.6%)
Costs are call_seqs, of 80,664 in all. 5 contexts shown, 6 contexts left out (0.4%).
What costs under 0.5% of the whole is left out.
""")

    def test_the_words_on_arrows(self):
        arrows = [lines_of(edge) for edge in self.drawn(SAMPLE)["edges"]]
        self.assertEqual(sorted(arrows), [["  1 call"]] * 3 + [["  40,000 calls"], ["  40,007 calls", "  own 40,007 (49.6%)"]])

    def test_a_member_whose_callers_are_left_out_is_tied_to_its_head(self):
        b = samples.Builder()
        for name, callee in ["ab", "bc", "ca"]:
            b.proc(name, [callee])
        b.call("root", 0, "a", "a")
        b.call("a", 0, "b", "b")
        b.call("b", 0, "c", "c", exits=1000, call_seqs=1000)
        b.call("c", 0, "a")
        edges = self.drawn("-", stdin=codec.encode(b.build()))["edges"]
        self.assertEqual([lines_of(edge) for edge in edges if edge.get("style") == "dashed"], [["  indirectly"]])

    def test_a_box_has_mdprofs_total_and_its_cliques(self):
        nodes = self.drawn("--by", "quanta", "--limit", 0, SAMPLE)["nodes"]
        self.assertEqual(lines_of(nodes["n4"]), ["demo.even/2-0", "total 3 (37.5%)", "own 3 (37.5%)"])
        self.assertEqual(lines_of(nodes["n5"]), ["demo.odd/2-0", "total 0 (0.0%)", "at most 3 (37.5%)", "own 0 (0.0%)"])
        self.assertIn("demo.even/2-0: 320 calls, total 320 (0.4%), at most 640 (0.8%), own 320 (0.4%)", self.tree(SAMPLE))
        self.assertIn("list.map/2-0: 40,008 calls, total 80,015 (99.2%), own 40,008 (49.6%)\n", self.tree(SAMPLE))

    def test_totals_follow_their_definition(self):
        for seed in range(3):
            data = self.generated(seed, 300, "--procs", 60)
            t = codec.tables(codec.decode(data))
            own, reach = collections.Counter(), {}
            for csd in t["csd"].values():
                own[csd["callee"]] += csd.get("words", 0)
            callees = {pd: {t["csd"][c]["callee"] for c in codec.entries(t["pd"][pd])} for pd in t["pd"]}
            for pd in callees:
                reach[pd], fresh = {pd}, {pd}
                while fresh := set().union(*(callees[f] for f in fresh)) - reach[pd]:
                    reach[pd] |= fresh
            dot = self.run_tool("graph", "--limit", 0, "--by", "words", "-", stdin=data).out.replace(",", "")
            boxes = re.findall(r"(?m)^  n(\d+) \[.*\\ntotal (\d+) \S+?\\n(?:at most (\d+))?", dot)
            stacked = {pd: {pd}.union(*(reach[c] for c in callees[pd] if pd not in reach[c])) for pd in callees}
            self.assertEqual({int(pd): (int(total), int(at_most or total)) for pd, total, at_most in boxes},
                             {pd: (sum(own[n] for n in stacked[pd]), sum(own[n] for n in reach[pd])) for pd in callees})

    def test_cost_shows_in_colour_and_weight(self):
        data = fan((9000, {}), (900, {}), (99, {}))
        graph = self.drawn("-", stdin=data)
        boxes = [graph["nodes"][name] for name in ["n3", "n4", "n5"]]
        arrows = [next(e for e in graph["edges"] if e["head"] == box["_gvid"]) for box in boxes]
        self.assertEqual([box["fillcolor"] for box in boxes], ["#ffb309", "#ffedc5", "#fffdf8"])
        self.assertEqual([box["fontsize"] for box in boxes], ["24", "14", "11"])
        self.assertEqual([arrow["penwidth"] for arrow in arrows], ["6", "2", "1"])
        self.assertEqual([line.count("#") for line in self.tree("-", stdin=data).splitlines()[:5]], [10, 10, 9, 1, 0])

    def test_the_costliest_path_is_bold_even_where_cost_is_spread_thin(self):
        graph = self.drawn("-", stdin=fan(*[(11 if i == 7 else 10, {}) for i in range(20)]))
        self.assertEqual([lines_of(n)[0] for n in graph["nodes"].values() if n["penwidth"] == "3"][1:], ["demo.main/2-0", "demo.p7/2-0"])
        self.assertEqual([lines_of(e)[0] for e in graph["edges"] if e["penwidth"] == "6"], ["  1 call", "  11 calls"])
        self.assertEqual((graph["rankdir"], self.drawn(SAMPLE)["rankdir"]), ("LR", "TB"))

    def test_pruning_keeps_the_costliest_and_says_what_is_left_out(self):
        self.assertEqual(self.ids("--limit", 4), [1, 3, 7, 8])
        self.assertIn("7 contexts left out (0.8%).\\nThe limit keeps only the costliest 4.", self.drawn("--limit", 4, SAMPLE)["label"])
        self.assertRegex(self.drawn("--min-share", 0, "-", stdin=self.generated(1, 5000))["label"], r"40 contexts shown, [\d,]+ contexts left out")

    def test_what_is_negligible_is_left_out(self):
        self.assertEqual(self.ids(), [1, 3, 4, 7, 8])
        self.assertEqual(self.ids("--limit", 0, "--min-share", 1), [1, 3, 7, 8])
        self.assertEqual(self.ids("--min-share", 200), [1])
        self.assertEqual(self.ids("--min-share", 0), list(range(1, 12)))
        self.assertIn("5 contexts shown, 6 contexts left out (0.4%).\nWhat costs under 0.5% of the whole is left out.\n", self.tree(SAMPLE))
        self.assertNotIn("What costs", self.tree("--limit", 0, SAMPLE))
        self.assertEqual(self.names("-", stdin=fan((990, {}), (5, {}), (4, {})))[2:], ["demo.p0/2-0", "demo.p1/2-0"])
        self.run_tool("graph", "--min-share", "-1", SAMPLE, status=2)

    def test_the_share_is_of_the_roots_total(self):
        self.assertEqual(self.ids("--root", "even", "--min-share", 100), [4, 5])
        self.assertEqual(self.ids("--root", "size"), [11])
        self.assertEqual(self.ids("--root", "demo.main lambda line 14", "--min-share", 100), [8])

    def test_root_and_depth(self):
        self.assertEqual(self.ids("--limit", 0, "--depth", 1), [1, 2, 3])
        self.assertEqual(self.ids("--limit", 0, "--root", "list.map"), [7, 8, 9])
        self.assertEqual(self.ids("--root", "demo.odd/2-0", "--depth", 0), [4, 5])
        self.assertEqual(self.ids("--root", "demo.size/2"), [11])
        self.assertIn("truncated", self.run_tool("graph", "--root", "list.map", "-", stdin=SAMPLE.read_bytes()[:400], status=1).err)
        self.assertIn("never ran", self.run_tool("graph", "--root", "demo.unused", SAMPLE, status=2).err)

    def test_candidates_are_listed(self):
        data = fan((5, {"name": b"f", "module": b"a"}), (5, {"name": b"f", "module": b"b"}))
        for stdin, status in [(data, 2), (data + b"\xff", 1)]:
            done = self.run_tool("graph", "--root", "f", "-", stdin=stdin, status=status)
            self.assertEqual((done.out, re.findall(r"(?m)^  (\S+/2-0) +demo.m:10$", done.err)), ("", ["a.f/2-0", "b.f/2-0"]))

    def test_names_that_display_alike_are_told_apart(self):
        for labels in [({"name": b"f"}, {"name": b"f", "def_module": b"other"}), ({"name": b"f" * 500 + b"1"}, {"name": b"f" * 500 + b"2"})]:
            data = fan(*zip([300, 10], labels))
            first, second = [name for name in self.names("-", stdin=data) if name.startswith("demo.f")]
            self.assertEqual(second, first + " #2")
            self.assertIn(f"{second}: 10 calls", self.tree("--root", second, "-", stdin=data).splitlines()[0])

    def test_damage_is_red_however_small(self):
        for name, procedure in [("slot-kind-mismatch", "list.map/2-0"), ("calls-mismatch.call-seqs", "demo.odd/2-0")]:
            self.assertEqual(self.red(CORPUS / f"invalid/{name}.data", status=1), [procedure])
        self.assertEqual(self.red("--limit", 3, "--min-share", 50, CORPUS / "invalid/calls-mismatch.call-seqs.data", status=1), ["demo.odd/2-0"])
        repaired = self.output("repair", CORPUS / "invalid/unwritten-procs.data", status=3)
        self.assertEqual([name[:22] for name in self.red("-", stdin=repaired)], ["lost+found.placeholder"] * 3)

    def test_losses_are_told(self):
        repaired = self.file("repaired", self.output("repair", ZEROED, status=3))
        for path, status in [(ZEROED, 1), (repaired, 0)]:
            for metric in ["call_seqs", "words"]:
                graph = self.drawn("--by", metric, path, status=status)
                for text in [graph["warnings"], graph["err"], self.tree("--by", metric, path, status=status)]:
                    self.assertIn("lacks measurements", text)
                    self.assertEqual("only of what survived" in text, metric == "words")
                self.assertEqual("that survived" in graph["label"], metric == "words")
                self.assertEqual("The file is invalid" in graph["warnings"], status == 1)

    def test_wraps_are_told(self):
        graph = self.drawn(WRAPPED)
        for text in [graph["warnings"], graph["err"], self.tree(WRAPPED)]:
            self.assertIn("wrapped at 2^32", text)
        self.assertIn("5,000,000,000 calls, total 5,000,000,000 (100.0%)", self.tree("-", stdin=proved_wrap()))

    def test_a_metric_that_is_all_zero(self):
        graph = self.drawn("--by", "quanta", "-", stdin=fan((5, {})))
        self.assertEqual(len(graph["nodes"]), 3)
        for text in [graph["label"], graph["err"]]:
            self.assertIn("profile has no quanta", text)

    def test_output_to_a_file(self):
        for path, status in [(SAMPLE, 0), (ZEROED, 1)]:
            self.assertEqual(self.run_tool("graph", "-o", "out", path, status=status).out, "")
            self.assertEqual((self.dir / "out").read_bytes(), self.run_tool("graph", path, status=status).stdout)
        self.run_tool("graph", "-o", "none", "--root", "absent", SAMPLE, status=2)
        self.run_tool("graph", "-o", "none", CORPUS / "invalid/old-version.data", status=1)
        self.assertEqual(os.listdir(self.dir), ["out"])

    def test_the_tree_of_a_long_chain_grows_in_proportion(self):
        lines = self.tree("--limit", 0, "-", stdin=shapes.chain(50000)).splitlines()
        self.assertEqual((len(lines), lines[2][:30]), (50002, "##########     demo.step/2-0: "))
        self.assertLess(max(map(len, lines)), 200)

    def test_names_stay_text(self):
        data = fan((5, {"module": HOSTILE}))
        [name] = [row["name"] for row in self.lines("top", "--json", "-", stdin=data) if ".p0" in row["name"]]
        self.assertEqual(self.names("-", stdin=data), ["Mercury runtime.Mercury runtime/0-0", name, "demo.main/2-0"])
        for args in [["stats"], ["graph", "--format", "tree"]]:
            self.assertNotIn("\x1b", self.run_tool(*args, "-", stdin=data).out)

    def test_upstreams_published_figure(self):
        self.assertIn("mandelbrot.draw_row/3-0: 200 calls, total 202,352,872 (99.9%)", self.tree(shared("healthy/mandelbrot.data")))


class Stats(Case):
    def test_the_sample(self):
        [stats] = self.lines("stats", "--json", SAMPLE)
        expected = {"modules": 3, "procedures": 11, "procedures_run": 10, "contexts": 11, "edges": 12, "cliques": 10,
                    "largest_clique": 2, "depth": 4, "branches": 5, "leaves": 6, "coverage_points": 7,
                    "coverage_points_reached": 3, "seconds": 0.55, "valid": True}
        self.assertEqual({key: stats[key] for key in expected}, expected)
        profile, ends = codec.decode_with_offsets(SAMPLE.read_bytes())
        sizes = collections.Counter(other=0)
        for record, start, end in zip(profile, [0] + ends, ends):
            sizes[record["record"]] += end - start
        self.assertEqual(stats["bytes"], dict(sizes))
        self.assertEqual(sum(m["bytes"] for m in stats["heaviest_modules"]), ends[-1] - ends[0])

    def test_numbers_and_strings(self):
        w = codec.write(samples.tiny())
        [stats] = self.lines("stats", "--json", "-", stdin=bytes(w.data))
        self.assertEqual(stats["number_bytes"], stats["numbers"] + 3)  # Its allocs, words and one mask take two.
        self.assertEqual(stats["string_bytes"], 7 + 5 * 16 + 3 * 5 + 7 + 1 + 1 + 1 + 4 + 6)

    def test_a_damaged_file(self):
        path = CORPUS / "invalid/zeroed-bytes.data"
        [stats] = self.lines("stats", "--json", path, status=1)
        self.assertEqual((stats["valid"], sum(stats["bytes"].values())), (False, path.stat().st_size))
        self.assertEqual((stats["contexts"], stats["procedures"]), (73 - 20, 25))
        self.assertIn("The file is damaged", self.run_tool("stats", path, status=1).out)
        self.assertEqual(self.run_tool("stats", CORPUS / "invalid/old-version.data", status=1).out, "")

    def test_a_proved_wrap_is_undone(self):
        [stats] = self.lines("stats", "--json", "-", stdin=proved_wrap())
        self.assertEqual(stats["call_seqs"], 5 * 10**9 + 1)

    def test_losses_and_wraps_are_told(self):
        repaired = self.file("repaired", self.output("repair", ZEROED, status=3))
        for path, status, lost, wrapped in [(SAMPLE, 0, False, False), (ZEROED, 1, True, False), (repaired, 0, True, False),
                                            (WRAPPED, 0, False, True), (self.file("proved", proved_wrap()), 0, False, True)]:
            [stats] = self.lines("stats", "--json", path, status=status)
            text = self.run_tool("stats", path, status=status).out
            self.assertEqual((stats["lost"], "words" in stats["of_survivors"], stats["counter_wrapped"]), (lost, lost, wrapped))
            self.assertEqual(("lacks measurements" in text, "counter-wrapped" in text), (lost, wrapped))
