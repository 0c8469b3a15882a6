import collections
import json
import re
import subprocess

import codec
import samples
import shapes
from cli.support import CORPUS, SAMPLE, Case, shared

HOSTILE = b'a"b\\;c\n\x1b[31m&lt;}(7) 12'


def hostile():
    profile = samples.sample()
    profile[0]["program"] = HOSTILE
    for ps in list(codec.tables(profile)["ps"].values())[1:5]:
        ps["label"].update(module=HOSTILE)
        ps["file"] = b"(9)\nfn=" + HOSTILE
    codec.tables(profile)["ps"][6]["label"].update(mode=2)
    codec.tables(profile)["csd"][8].update(call_seqs=320)
    profile[0]["call_seqs"] += 320
    return codec.encode(profile)


def expected_rows(profile, key):
    """Straight from the definition: a total is the cost of all that the row's contexts lead to."""
    t = codec.tables(profile)
    own, groups = collections.Counter(), collections.defaultdict(set)
    for csd in t["csd"].values():
        own[csd["callee"]] += csd.get("words", 0)
    for node, pd in t["pd"].items():
        groups[key(t["ps"][pd["ps"]])].add(node)
    rows = []
    for nodes in groups.values():
        reached, stack = set(nodes), list(nodes)
        while stack:
            fresh = {t["csd"][c]["callee"] for c in codec.entries(t["pd"][stack.pop()])} - reached
            reached |= fresh
            stack += fresh
        costs = [own[node] for node in nodes]
        rows.append((len(nodes), sum(costs), min(costs), max(costs), sum(own[node] for node in reached)))
    return sorted(rows)


class Top(Case):
    def rows(self, *args, **options):
        return {row["name"]: row for row in self.lines("top", "--json", "--limit", 0, *args, **options)}

    def test_figures_follow_their_definition(self):
        for seed in range(4):
            data = self.generated(seed, 600, "--procs", 200)
            for args, key in [([], lambda ps: ps["id"]), (["--modules"], lambda ps: ps["label"]["module"])]:
                rows = self.lines("top", "--json", "--limit", 0, "--by", "words", *args, "-", stdin=data)
                figures = [(r["contexts"], *(r[k]["words"] for k in ["own", "own_min", "own_max", "total"])) for r in rows]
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
        self.assertRegex(self.run_tool("top", "--limit", 1, SAMPLE).out, r"(?s)#{10} +40008 +49.6%.*1 of 10 shown")
        self.assertIn("nothing ran", self.run_tool("top", "--module", "lis", SAMPLE, status=2).err)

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


class Stats(Case):
    def test_the_sample(self):
        [stats] = self.lines("stats", "--json", SAMPLE)
        expected = {"modules": 3, "procedures": 11, "procedures_run": 10, "contexts": 11, "edges": 12, "cliques": 10,
                    "largest_clique": 2, "depth": 4, "branches": 5, "leaves": 6, "coverage_points": 7,
                    "coverage_points_reached": 3, "seconds": 0.11, "valid": True}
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


class Graph(Case):
    def drawn(self, *args, **options):
        """The graph as Graphviz reads it."""
        done = subprocess.run(["dot", "-Tjson"], input=self.run_tool("graph", *args, **options).stdout, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        graph = json.loads(done.stdout)
        graph["nodes"] = {o["name"]: o for o in graph["objects"] if not o["name"].startswith("cluster")}
        return graph

    def red(self, *args, **options):
        nodes = self.drawn(*args, **options)["nodes"].values()
        return sorted(n["label"].split("\\n")[0] for n in nodes if (n.get("color"), n.get("style")) == ("red", "dotted"))

    def test_the_sample(self):
        graph = self.drawn(SAMPLE)
        self.assertEqual((len(graph["nodes"]), len(graph["edges"]), self.red(SAMPLE)), (11, 12, []))
        [cluster] = [o for o in graph["objects"] if o["name"].startswith("cluster")]
        self.assertEqual(sorted(graph["objects"][i]["name"] for i in cluster["nodes"]), ["n4", "n5"])
        self.assertIn(" 1 call\\n total 640", [edge["label"] for edge in graph["edges"]])

    def test_pruning_keeps_the_costliest_and_says_what_is_left_out(self):
        graph = self.drawn("--limit", 4, SAMPLE)
        self.assertEqual(sorted(graph["nodes"]), ["n1", "n3", "n7", "n8"])
        self.assertIn("7 contexts left out (0.8%)", graph["label"])
        self.assertRegex(self.drawn("-", stdin=self.generated(1, 5000))["label"], r"40 contexts shown, \d+ contexts left out")

    def test_root_and_depth(self):
        self.assertEqual(sorted(self.drawn("--depth", 1, SAMPLE)["nodes"]), ["n1", "n2", "n3"])
        self.assertEqual(sorted(self.drawn("--root", "list.map", SAMPLE)["nodes"]), ["n7", "n8", "n9"])
        self.assertEqual(sorted(self.drawn("--root", "demo.odd/2-0", "--depth", 0, SAMPLE)["nodes"]), ["n4", "n5"])
        self.assertEqual(sorted(self.drawn("--root", "demo.size/2", SAMPLE)["nodes"]), ["n11"])
        self.assertIn("truncated", self.run_tool("graph", "--root", "list.map", "-", stdin=SAMPLE.read_bytes()[:400], status=1).err)
        self.assertIn("no procedure named", self.run_tool("graph", "--root", "demo.unused", SAMPLE, status=2).err)

    def test_damage_is_red(self):
        for name, procedure in [("slot-kind-mismatch", "list.map/2-0"), ("calls-mismatch.call-seqs", "demo.odd/2-0")]:
            self.assertEqual(self.red(CORPUS / f"invalid/{name}.data", status=1), [procedure])
        self.assertEqual(self.red("--limit", 3, CORPUS / "invalid/calls-mismatch.call-seqs.data", status=1), ["demo.odd/2-0"])
        repaired = self.output("repair", CORPUS / "invalid/unwritten-procs.data", status=3)
        self.assertEqual([name[:22] for name in self.red("-", stdin=repaired)], ["lost+found.placeholder"] * 3)

    def test_the_tree_of_a_long_chain_grows_in_proportion(self):
        lines = self.run_tool("graph", "--format", "tree", "--limit", 0, "-", stdin=shapes.chain(50000)).out.splitlines()
        self.assertEqual((len(lines), lines[2][:19]), (50002, "    demo.step/2-0: "))
        self.assertLess(max(map(len, lines)), 200)

    def test_names_stay_text(self):
        graph = self.drawn("-", stdin=hostile())
        self.assertEqual(len(graph["nodes"]), 11)
        shown = [op["text"] for op in graph["nodes"]["n3"]["_ldraw_"] if op["op"] == "T"][0]
        self.assertIn(shown, [row["name"] for row in self.lines("top", "--json", "-", stdin=hostile())])
        for args in [["top"], ["stats"], ["graph", "--format", "tree"]]:
            self.assertNotIn("\x1b", self.run_tool(*args, "-", stdin=hostile()).out)


class Export(Case):
    def stacks(self, data, *args):
        lines = self.run_tool("export", "--format", "folded", *args, "-", stdin=data).out.splitlines()
        return [(line.rsplit(" ", 1)[0].split(";"), int(line.rsplit(" ", 1)[1])) for line in lines]

    def annotated(self, data, *args):
        """The four costs in each line of callgrind_annotate, by the rest of that line."""
        out = self.file("callgrind.out", self.run_tool("export", "--format", "callgrind", "-", stdin=data).stdout)
        done = subprocess.run(["callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", *args, out],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        rows = re.findall(r"(?m)^ *((?:[\d,]+ +){4})(\S.*)", done.stdout)
        return {name: [int(n.replace(",", "")) for n in numbers.split()] for numbers, name in rows}

    def test_deeper_cost_goes_to_the_cap(self):
        stacks = self.stacks(shapes.chain(1000))
        self.assertEqual((len(stacks[-1][0]), stacks[-1][1], sum(cost for _, cost in stacks)), (128, 874, 1000))

    def test_a_clique_hangs_below_its_head(self):
        self.assertEqual({len(frames) for frames, _ in self.stacks(shapes.clique(100))}, {2, 3})
        self.assertEqual(sum(cost for _, cost in self.stacks(SAMPLE.read_bytes(), "--by", "words")), 320021)

    def test_callgrind_annotate_agrees(self):
        for data in [SAMPLE.read_bytes(), self.generated(3, 2000), hostile()]:
            rows, csds = self.annotated(data), codec.tables(codec.decode(data))["csd"].values()
            sums = [sum(csd.get(key, 0) for csd in csds) for key in ["call_seqs", "quanta", "allocs", "words"]]
            self.assertEqual(rows.pop("PROGRAM TOTALS"), sums)
            self.assertEqual(list(map(sum, zip(*rows.values()))), sums)
        inclusive = self.annotated(SAMPLE.read_bytes(), "--inclusive=yes")
        self.assertEqual(inclusive["list.m:list.map/2-0"], [80015, 4, 120007, 320014])

    def test_names_stay_text(self):
        plain = self.stacks(SAMPLE.read_bytes())
        stacks = self.stacks(hostile())
        self.assertEqual([len(frames) for frames, _ in stacks if "Unify" not in frames[-1]], [len(frames) for frames, _ in plain])
        self.assertIn("Unify for demo.tree/1 mode_2", [frames[-1] for frames, _ in stacks])
