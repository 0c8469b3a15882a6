import collections
import gzip
import random
import re

import codec
import procrep
import samples
from cli.support import CORPUS, SAMPLE, Case, real, shared

METRICS = ["quanta", "call_seqs", "allocs", "words"]
PORTS = ["exits", "fails", "redos", "excps"]


class Plain:
    """A profile's figures, straight from their definitions. Each cost is the sum of a set of CSDs."""

    def __init__(self, data):
        self.t = t = codec.tables(codec.decode(data))
        self.calls = [(pd["id"], site, csd, t["csd"][csd]["callee"]) for pd in t["pd"].values()
                      for site, slot in zip(t["ps"][pd["ps"]]["sites"], pd["slots"]) for csd in slot["csds"]]
        self.reach = {pd: self.reached_from(pd) for pd in t["pd"]}
        self.entered_by = {member: caller for caller, _, _, callee in self.calls if caller not in self.reach[callee]
                           for member in self.reach[callee] if callee in self.reach[member]}

    def reached_from(self, pd):
        seen, todo = {pd}, [pd]
        while todo:
            new = {self.t["csd"][csd]["callee"] for csd in codec.entries(self.t["pd"][todo.pop()])} - seen
            seen |= new
            todo += new
        return seen

    def stack(self, pd):
        return [pd] + (self.stack(self.entered_by[pd]) if pd in self.entered_by else [])

    def into(self, pds):
        return {csd for _, _, csd, callee in self.calls if callee in pds}

    def sums(self, csds, keys=METRICS):
        return {key: sum(self.t["csd"][csd].get(key, 0) for csd in csds) for key in keys}

    def count(self, csds):
        ports = self.sums(csds, PORTS)
        return ports["exits"] + ports["fails"] + ports["excps"] - ports["redos"]

    def rows(self, wanted):
        """One for each site and callee among the calls for which wanted(caller, callee) holds."""
        groups = collections.defaultdict(list)
        for caller, site, csd, callee in self.calls:
            if wanted(caller, callee):
                groups[site, self.t["pd"][caller]["ps"], self.t["pd"][callee]["ps"]].append((caller, csd, callee))
        rows = []
        for (site, owner, _), group in groups.items():
            css, own = self.t["css"][site], {csd for _, csd, _ in group}
            below = self.into(set().union(*(self.reach[callee] for caller, _, callee in group if caller not in self.reach[callee])))
            rows.append(((css.get("file") or self.t["ps"][owner]["file"]).decode(), css["line"], css["goal_path"].decode(), css["kind"],
                         self.count(own), not own <= below, *self.sums(own | below).values()))
        return sorted(rows)

    def report(self, key):
        ps, mine = self.t["ps"][key], {pd["id"] for pd in self.t["pd"].values() if pd["ps"] == key}
        counts = [point["count"] if "count" in point else sum(self.t["pd"][pd]["coverage"][i] for pd in mine)
                  for i, point in enumerate(ps.get("points", []))]
        return {"file": ps["file"].decode(), "line": ps["line"], "contexts": len(mine), "calls": self.count(self.into(mine)),
                "ports": self.sums(self.into(mine), PORTS), "own": self.sums(self.into(mine)), "whole": self.sums(self.t["csd"]),
                "total": self.sums(self.into({pd for pd in self.t["pd"] if mine & set(self.stack(pd))})),
                "total_at_most": self.sums(self.into(set().union(*map(self.reach.get, mine)))),
                "callers": self.rows(lambda _, callee: callee in mine), "callees": self.rows(lambda caller, _: caller in mine),
                "points": [{"goal_path": point["goal_path"].decode(), "type": ["after", "entry"][point["type"]], "count": count,
                            "file": None, "line": None, "in_source": None} for point, count in zip(ps.get("points", []), counts)]}


def comparable(shown):
    rows = {end: sorted((r["file"], r["line"], r["goal_path"], r["kind"], r["calls"], r["at_least"], *map(r["cost"].get, METRICS))
                        for r in shown[end]) for end in ["callers", "callees"]}
    return {**shown, **rows}


def program(*labels, idle=()):
    """The root calls a procedure with each label. The nth is on line n, from 1, and costs n."""
    b = samples.Builder(coverage=0)
    for n, label in enumerate([*labels, *idle], 1):
        b.proc(f"p{n}", **label)
        b.procs[f"p{n}"]["line"] = n
        if n <= len(labels):
            b.call("root", 0, n, f"p{n}", exits=n, call_seqs=n)
    return codec.encode(b.build())


class Show(Case):
    def show(self, name, source, *args):
        piped = isinstance(source, bytes)
        [shown] = self.lines("show", "--json", "--proc", name, *args, "-" if piped else source, stdin=source if piped else b"")
        return shown


class Figures(Show):
    def check_all(self, profile):
        """Checks each procedure that ran, under a plain name that tells its id. Returns what was shown."""
        t = codec.tables(profile)
        ran = sorted({pd["ps"] for pd in t["pd"].values()} - {t["pd"][profile[0]["root"]]["ps"]})
        for key in ran:
            t["ps"][key]["label"] = {"kind": "predicate", "module": b"m", "def_module": b"m", "name": b"p%d" % key, "arity": 1, "mode": 0}
        for csd in t["csd"].values():  # Only calls to some built-in procedures may count otherwise.
            csd["call_seqs"] = sum(csd.get(port, 0) for port in ["exits", "fails", "excps"]) - csd.get("redos", 0)
        profile[0]["call_seqs"] = sum(csd["call_seqs"] for csd in t["csd"].values())
        data = codec.encode(profile)
        plain, top = Plain(data), {row["name"]: row for row in self.lines("top", "--json", "--limit", 0, "-", stdin=data)}
        reports = []
        for key in ran:
            metric = METRICS[key % 4]
            shown, expected = self.show(f"p{key}", data, "--by", metric), plain.report(key)
            self.assertEqual({k: comparable(shown)[k] for k in expected}, expected)
            for k in ["own", "total", "total_at_most", "calls", "contexts"]:
                self.assertEqual(shown[k], top[shown["name"]][k])
            for end in ["callers", "callees"]:
                costs = [row["cost"][metric] for row in shown[end]]
                self.assertEqual(costs, sorted(costs, reverse=True))
            self.assertEqual({row["name"] for row in shown["callees"]},
                             {f"m.p{t['pd'][callee]['ps']}/1-0" for caller, _, _, callee in plain.calls if t["pd"][caller]["ps"] == key})
            reports.append(shown)
        return reports

    def test_generated_profiles(self):
        reports = []
        for seed, coverage, version in [(92, "dynamic", 9), (3, "static", 8), (7, "none", 9), (11, "dynamic", 8)]:
            reports += self.check_all(codec.decode(self.generated(seed, 400, "--procs", 30, "--coverage", coverage, "--version", version)))
        self.assertTrue(any(r["total"] != r["total_at_most"] for r in reports))
        self.assertTrue(any(point["count"] for r in reports for point in r["points"]))

    def test_tangles_in_which_a_site_lies_below_itself(self):
        for seed in range(40):
            with self.subTest(seed):
                self.check_all(samples.tangle(random.Random(seed)))

    def test_the_text(self):
        out = self.run_tool("show", "--proc", "odd", SAMPLE).out
        for line in ["demo.odd/2-0 demo.m:10", "320 calls in 1 context", "exits 300, fails 20, redos 0, excps 0",
                     "own total at most", "call_seqs 320 0.4% 320 0.4% 640 0.8%", "allocs 0 0.0% 0 0.0%",
                     "320 0.4%+ 320 demo.m:11 demo.even/2-0", "0 0.0% 320 demo.m:11 Unify for demo.tree/1"]:
            self.assertIn(line, [" ".join(text.split()) for text in out.splitlines()])
        self.assertNotIn("at most", self.run_tool("show", "--proc", "main", SAMPLE).out)
        self.assertRegex(self.run_tool("show", "--proc", "main", "--by", "words", SAMPLE).out, r"words .*callee\n +320,014 .*list.map")

    def test_rows_of_equal_cost_go_by_calls_and_then_by_line(self):
        b = samples.Builder()
        b.proc("main", ["z", "a", "often"])
        b.call("root", 0, "main", "main")
        for slot, (name, calls) in enumerate([("z", 1), ("a", 1), ("often", 2)]):
            b.proc(name)
            b.call("main", slot, name, name, exits=calls, call_seqs=calls)
        rows = self.show("main", codec.encode(b.build()), "--by", "words")["callees"]
        self.assertEqual([row["name"] for row in rows], ["demo.often/2-0", "demo.z/2-0", "demo.a/2-0"])

    def test_a_sum_of_coverage_counts_stops_at_the_largest_number(self):
        b = samples.Builder()
        b.proc("p", points=1)
        for context in range(3):
            b.call("root", 0, context, "p")
            b.nodes[context]["coverage"] = [2**63 - 1]
        self.assertEqual(self.show("p", codec.encode(b.build()))["points"][0]["count"], 2**63 - 1)

    def test_mandelbrot(self):
        path = shared("healthy/mandelbrot.data")
        out = self.run_tool("show", "--proc", "sqrt", path).out
        self.assertRegex(out, r"caller\n +100,956,624 +49.8% +100,956,624 +mandelbrot.m:255 +mandelbrot.escape/7-0\n")
        self.assertLessEqual(max(map(len, out.splitlines())), 100)
        self.assertEqual(self.show("draw_row", path)["total"]["call_seqs"], 202352872)
        self.assertEqual([(p["file"], p["line"], p["count"]) for p in self.show("escape", path)["points"]],
                         [("mandelbrot.m", *rest) for rest in [(249, 100956624), (255, 19939), (259, 100936685), (263, 20061)]])


class Caveats(Show):
    def test_a_proved_wrap_is_undone_and_mentioned(self):
        data = codec.encode(samples.one_call({}, "normal", exits=3 * 10**9, fails=2 * 10**9, call_seqs=5 * 10**9 % 2**32))
        shown = self.show("main", data)
        self.assertEqual((shown["callees"][0]["cost"]["call_seqs"], shown["counter_wrapped"]), (5 * 10**9, True))
        self.assertRegex(self.run_tool("show", "--proc", "main", "-", stdin=data).out, "counter-wrapped.*undone here")

    def test_a_doubtful_row_is_marked(self):
        data = codec.encode(samples.one_call({}, "normal", exits=1, call_seqs=1, allocs=9, words=2))
        self.assertIn("demo.callee/2-0 (wrapped?)", self.run_tool("show", "--proc", "main", "-", stdin=data).out)

    def test_lost_measurements(self):
        w = codec.write(samples.sample())
        data = self.output("repair", "-", stdin=bytes(w.data[:w.at("pd", 8, "tag")] + w.data[w.at("pd", 11, "tag"):]), status=3)
        self.assertEqual((self.show("main", data)["lost"], self.show("main", SAMPLE)["lost"]), (True, False))
        self.assertRegex(self.run_tool("show", "--proc", "main", "-", stdin=data).out, r"stands in for \d+ lost call_seqs")
        self.assertIn("lacks measurements", self.run_tool("show", "--proc", "main", "-", stdin=data).out)
        self.assertIn("lacks measurements", self.run_tool("show", "--proc", "unused", "-", stdin=data, status=2).err)

    def test_a_metric_that_is_all_zero(self):
        self.assertIn("has no words", self.run_tool("show", "--proc", "p1", "--by", "words", "-", stdin=program({})).err)

    def test_it_needs_a_name_and_a_valid_profile(self):
        self.assertIn("--proc", self.run_tool("show", SAMPLE, status=2).err)
        done = self.run_tool("show", "--proc", "main", CORPUS / "invalid/slot-kind-mismatch.data", status=1)
        self.assertEqual((done.out, "needs a valid profile" in done.err), ("", True))


class Names(Show):
    def candidates(self, name, data):
        """The lines of the procedures listed. Each must be found alone under the spelling given."""
        err = self.run_tool("show", "--proc", name, "-", stdin=data, status=2).err
        self.assertIn("name one of them", err)
        listed = re.findall(r"(?m)^  (.*?)  +demo.m:(\d+)$", err)
        for spelling, line in listed:
            self.assertEqual(self.show(spelling, data)["line"], int(line))
        return sorted(int(line) for _, line in listed)

    def test_each_way_to_shorten_a_name(self):
        data = program({"module": b"a.b.c", "name": b"go"}, {"name": b"gone"}, {**samples.UNIFY, "module": b"a.b"})
        for name in ["a.b.c.go/2-0", "a.b.c.go/2", "a.b.c.go", "b.c.go", "c.go/2", "go", "go/2-0"]:
            self.assertEqual(self.show(name, data)["line"], 1)
        for name in ["Unify for a.b.t/0", "Unify for b.t", "Unify for t"]:
            self.assertEqual(self.show(name, data)["line"], 3)
        for name in ["", "g", "o", ".go", "a.go", "a.b", "go/", "go/3", "go/2-1", "t", "Compare for t", "a.b.c.go/2-0 #2"]:
            self.assertIn("no procedure named", self.run_tool("show", "--proc", name, "-", stdin=data, status=2).err)

    def test_a_full_name_beats_the_end_of_another(self):
        nested, plain = {"module": b"tree.list", "name": b"map"}, {"module": b"list", "name": b"map"}
        self.assertEqual(self.show("list.map", program(nested, plain))["line"], 2)
        self.assertEqual(self.candidates("map", program(nested, plain)), [1, 2])
        self.assertEqual(self.show("map", program(nested, idle=[plain]))["line"], 1)
        self.assertIn("never ran:\n  list.map/2-0", self.run_tool("show", "--proc", "list.map", "-", stdin=program(nested, idle=[plain]), status=2).err)

    def test_a_numbered_name_may_be_the_start_of_another(self):
        data = program({"name": b"go"}, {"name": b"go", "def_module": b"other"}, {"name": b"go/2-0 #2"})
        self.assertEqual(self.candidates("go", data), [1, 2, 3])

    def test_modes_and_arities_are_listed(self):
        data = program({"name": b"f"}, {"name": b"f", "mode": 1}, {"name": b"f", "mode": 10}, {"name": b"f", "arity": 3}, idle=[{"name": b"f", "mode": 2}])
        self.assertEqual((self.candidates("demo.f", data), self.candidates("f/2", data)), ([1, 2, 3, 4], [1, 2, 3]))

    def test_procedures_that_display_alike(self):
        lambdas = [{"name": b"IntroducedFrom__pred__f__9__%d" % n} for n in range(3)]
        self.assertEqual(self.candidates("f lambda line 9", program(*lambdas, {**lambdas[0], "kind": "function"})), [1, 2, 3, 4])
        self.assertEqual(self.candidates("f lambda line 9", program(lambdas[0], {**lambdas[0], "kind": "function"})), [1, 2])
        self.assertEqual(self.candidates("a.b.c", program({"module": b"a.b", "name": b"c"}, {"module": b"a", "name": b"b.c"})), [1, 2])
        self.assertEqual(self.candidates("f", program(*({"module": b"m", "name": b"f/" + b"x" * 500 + end} for end in [b"1", b"2"]))), [1, 2])

    def test_a_source_name_finds_the_copies(self):
        copies = [b"f__ho3", b"UnusedArgs__pred__f__ho1__ho7__[1, 2]_0", b"loop_inv__pred__f__54__1_0", b"LCMC__pred__f__1"]
        others = [b"f__hot", b"ff__ho3", b"UnusedArgs__pred__IntroducedFrom__pred__f__9__1__[1]_0"]
        data = program(*({"name": name} for name in [b"f", *copies, *others]))
        self.assertEqual((self.candidates("f", data), self.candidates("demo.f/2", data)), ([1, 2, 3, 4, 5], [1, 2, 3]))
        self.assertEqual([self.show(name, data)["line"] for name in ["f/2-0", "f__ho3", "f lambda line 9"]], [1, 2, 8])
        drawn = self.run_tool("graph", "--root", "f", "-", stdin=data).out
        self.assertEqual([name.decode() for name in copies + others if f"demo.{name.decode()}/" in drawn], [name.decode() for name in copies])

    def test_a_function_by_its_declared_arity(self):
        data = program(*({"name": name, "kind": "function", "arity": n} for name, n in [(b"f", 3), (b"f", 2), (b"g__ho1", 3)]), {"name": b"p"})
        self.assertEqual([self.show(name, data)["line"] for name in ["f/3", "f/1", "f/2+1", "demo.g/2"]], [1, 2, 2, 3])
        self.assertEqual(self.candidates("f/2", data), [1, 2])
        self.run_tool("show", "--proc", "p/1", "-", stdin=data, status=2)

    def test_real_copies_and_functions(self):
        err = self.run_tool("show", "--proc", "hospec.total", real("healthy/ho-old.data"), status=2).err
        self.assertEqual(re.findall(r"(?m)^  (\S+)", err), [f"hospec.total__ho{n}/3+1-0" for n in (2, 3, 4)])
        self.assertEqual(self.show("total/2", real("healthy/lambda-old.data"))["name"], "lambdas.total/3+1-0")
        listing = self.run_tool("dump", "--proc", "hospec.total/2", real("healthy/ho-old.procrep")).out
        self.assertEqual(set(re.findall(r"total__ho(\d)/", listing)), set("234"))

    def test_a_line_that_is_not_the_sources_is_marked(self):
        data = program({"file": b"/lib/list.opt"}, {"file": b"opt.m"})
        self.assertEqual([self.show(name, data)["in_source"] for name in ["p1", "p2"]], [False, True])
        self.assertRegex(self.run_tool("show", "--proc", "p1", "-", stdin=data).out, r"(?s)list.opt:1\*\n.*not a line of the source")
        self.assertNotIn("*", self.run_tool("show", "--proc", "p2", "-", stdin=data).out)

    def test_real_inlined_calls_are_marked(self):
        callees = self.show("main", real("healthy/inl.data"))["callees"]
        self.assertEqual({(row["file"].rpartition(".")[2], row["in_source"]) for row in callees}, {("m", True), ("opt", False)})
        self.assertIn("list.opt:79*", self.run_tool("show", "--proc", "main", real("healthy/inl.data")).out)

    def test_names_stay_text(self):
        data = program({"module": b"\x1b[2J", "name": b"f"}, {"module": b"\\x1b[2J", "name": b"f"}, {"name": b"g", "file": b"\n\xff" * 999})
        self.assertEqual(self.candidates("f", data), [1, 2])
        out = self.run_tool("show", "--proc", "Mercury runtime", "-", stdin=data).stdout + self.run_tool("show", "--proc", "g", "-", stdin=data).stdout
        self.assertRegex(out, rb"\A([ -~]{0,450}\n)*\Z")

    def test_dump_takes_a_name_without_its_module(self):
        path = CORPUS / "valid/dialect-6.procrep"
        self.assertEqual(self.run_tool("dump", "--proc", "map", path).out, self.run_tool("dump", "--proc", "list.map/2-0", path).out)


class Lines(Show):
    def pair(self, profile, bodies):
        self.file("x.procrep", bytes(bodies))
        return self.file("x.data", codec.encode(profile))

    def lines_of(self, path, *args):
        return [point["line"] for point in self.show("main", path, *args)["points"]]

    def with_points(self, *points, dialect="6"):
        profile, modules = procrep.pair(dialect)
        main = codec.tables(profile)["ps"][3]
        main["points"] = [{"goal_path": path, "type": kind} for path, kind in points]
        codec.tables(profile)["pd"][3]["coverage"] = [1] * len(points)
        return profile, modules

    def test_an_entry_gets_the_first_line_and_an_exit_the_last(self):
        for dialect in ["5b", "5c", "6"]:
            profile, modules = self.with_points((b"", 1), (b"", 0), (b"c2;", 0), (b"c6;c8;", 1), (b"c6;c8;", 0), (b"c6;c8;t;", 1),
                                                (b"c6;c10;s1-3;", 1), (b"o0;", 0), dialect=dialect)
            path = self.pair(profile, procrep.write(modules, dialect).data)
            self.assertEqual(self.lines_of(path), [11, 29, 12, 27, 29, 28, None, None])
        self.assertRegex(self.run_tool("show", "--proc", "main", path).out, r"1 +demo.m:28 +entry \[c6;c8;t;\]")

    def test_a_compressed_pair(self):
        profile, modules = self.with_points((b"c2;", 0))
        self.file("y.procrep.gz", gzip.compress(procrep.write(modules, "6").data))
        self.assertEqual(self.lines_of(self.file("y.data.gz", gzip.compress(codec.encode(profile)))), [12])

    def test_a_procrep_that_does_not_fit_gives_a_message_and_no_lines(self):
        profile, modules = self.with_points((b"c2;", 0))
        good = bytes(procrep.write(modules, "6").data)
        modules[1]["bodies"][0]["goal"] += ((15, 6, 1, [], 5),)
        for bodies in [procrep.write(modules, "6").data, good[:-9], b"", SAMPLE.read_bytes(), gzip.compress(good)[:-4]]:
            path = self.pair(profile, bodies)
            self.assertEqual(self.lines_of(path), [None])
            self.assertIn("x.procrep: no lines are taken from this file", self.run_tool("show", "--proc", "main", path).err)

    def test_a_label_that_two_procedures_have_gives_no_lines(self):
        profile, modules = self.with_points((b"c2;", 0))
        t = codec.tables(profile)
        t["ps"][2]["label"] = t["ps"][3]["label"]
        modules[0]["bodies"] = [body for body in modules[0]["bodies"] if body["key"] != 2]
        path = self.pair(profile, procrep.write(modules, "6").data)
        done = [self.lines("show", "--json", "--proc", f"demo.main/2-0 #{n}", path)[0] for n in [1, 2]]
        self.assertEqual([point["line"] for shown in done for point in shown["points"]], [None])

    def test_version_8_gets_the_files_of_its_call_sites(self):
        profile, modules = procrep.pair("6")
        profile[0]["version"] = 8
        path = self.pair(profile, procrep.write(modules, "6").data)
        alone = self.file("alone.data", path.read_bytes())
        for source, file in [(path, "demo.m"), (alone, "list.m")]:
            self.assertEqual({row["file"] for row in self.show("map", source)["callees"]}, {file})
            self.assertEqual({row["file"] for row in self.show("main lambda line 14", source)["callers"]}, {file})
            self.assertEqual("another file" in self.run_tool("show", "--proc", "map", source).out, source == alone)


class Limits(Case):
    def test_a_limit_keeps_the_first_rows_of_each_table_and_counts_the_rest(self):
        [whole], [cut] = (self.lines("show", "--json", "--proc", "main", *limit, SAMPLE) for limit in [[], ["--limit", 1]])
        self.assertEqual(cut, {**whole, **{table: whole[table][:1] for table in ["callers", "callees", "points"]}})
        out = self.run_tool("show", "--limit", 1, "--proc", "main", SAMPLE).out
        self.assertEqual((re.findall(r"1 of (\d+) shown", out), "demo.even" in out), (["4", "2"], False))

    def test_a_part_of_a_name_lists_the_procedures_that_ran_and_have_it(self):
        for command in [["show", "--proc"], ["graph", "--root"]]:
            err = self.run_tool(*command, "ma", SAMPLE, status=2).err
            self.assertEqual(re.findall(r"(?m)^  (.*?)  +\S+:\d+$", err), ["demo.main lambda line 14/2", "demo.main/2-0", "list.map/2-0"])
        self.assertIn("1 of 3 shown", self.run_tool("show", "--limit", 1, "--proc", "ma", SAMPLE, status=2).err)
        self.assertIn("no procedure named 'nused' ran", self.run_tool("show", "--proc", "nused", SAMPLE, status=2).err)
