"""Totals and exports, held against mdprof's figures, a plain computation, and the viewers."""

import gzip
import collections
import csv
import os
import pty
import random
import re
import subprocess

import codec
import samples
import shapes
from cli.support import CORPUS, SAMPLE, Case, shared

METRICS = ["quanta", "call_seqs", "allocs", "words"]
FORMATS = ["pprof", "folded", "callgrind"]
HOSTILE = b'a"b\\;c\n\x1b[31m&lt;}(7) 12'
ROOT = "Mercury runtime.Mercury runtime/0-0"


def case(name):
    return (CORPUS / f"cases/{name}.data").read_bytes()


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


def plainly_named(profile):
    """Gives each procedure but the root a name that says its id, and one of three modules."""
    t = codec.tables(profile)
    names = {t["pd"][profile[0]["root"]]["ps"]: ROOT}
    for key in t["ps"].keys() - names.keys():
        module = b"m%d" % (key % 3)
        t["ps"][key]["label"] = {"kind": "predicate", "module": module, "def_module": module, "name": b"p%d" % key,
                                 "arity": 0, "mode": 0}
        names[key] = f"m{key % 3}.p{key}/0-0"
    for csd in t["csd"].values():  # Only some names excuse port counts that differ from call_seqs.
        csd.update(exits=csd.get("call_seqs", 1), fails=1, redos=1)
        csd.pop("excps", None)
    return names


class Truth:
    """A profile's stacks and costs, straight from their definitions."""

    def __init__(self, profile, names):
        t = codec.tables(profile)
        self.name = {node: names[pd["ps"]] for node, pd in t["pd"].items()}
        self.callees = {node: {t["csd"][c]["callee"] for c in codec.entries(pd)} for node, pd in t["pd"].items()}
        self.own = {metric: collections.Counter() for metric in METRICS}
        for csd in t["csd"].values():
            for metric in METRICS:
                self.own[metric][csd["callee"]] += csd.get(metric, 0)
        self.reach = {node: self.reached_from(node) for node in t["pd"]}
        self.clique = {node: {other for other in reach if node in self.reach[other]} for node, reach in self.reach.items()}
        self.entry = {member: (caller, head) for caller, callees in self.callees.items()
                      for head in callees - self.clique[caller] for member in self.clique[head]}

    def reached_from(self, node):
        reached, fresh = set(), {node}
        while fresh:
            reached |= fresh
            fresh = set().union(*(self.callees[each] for each in fresh)) - reached
        return reached

    def stack(self, node):
        return [node] + (self.stack(self.entry[node][0]) if node in self.entry else [])

    def totals(self, metric, key=lambda name: name):
        return inclusive(([key(self.name[each]) for each in self.stack(node)], cost) for node, cost in self.own[metric].items())

    def at_most(self, metric, key):
        return inclusive(([key(self.name[each]) for each, reach in self.reach.items() if node in reach], cost)
                         for node, cost in self.own[metric].items())

    def pairs(self):
        """The calls that happened, and the ways into and out of a clique's frame."""
        pairs = {(self.name[caller], self.name[callee]) for caller, callees in self.callees.items() for callee in callees}
        for member, (caller, head) in self.entry.items():
            if len(self.clique[member]) > 1:
                frame = f"(clique of {self.name[head]})"
                pairs |= {(self.name[caller], frame), (frame, self.name[member])}
        return pairs


def inclusive(stacks):
    totals = collections.Counter()
    for frames, cost in stacks:
        totals.update({frame: cost for frame in frames if not frame.startswith("(clique of ")})
    return +totals


def varints(stream):
    value = shift = 0
    for byte in stream:
        value, shift = value | (byte & 0x7f) << shift, shift + 7
        if byte < 0x80:
            yield value
            value = shift = 0


def fields(data):
    """A protocol buffer's values, by field."""
    message, stream = collections.defaultdict(list), iter(data)
    for key in varints(stream):
        number = next(varints(stream))
        message[key >> 3].append({0: lambda: number, 2: lambda: bytes(next(stream) for _ in range(number))}[key & 7]())
    return message


class Pprof:
    def __init__(self, data):
        top = fields(data)
        self.strings = [string.decode() for string in top[6]]

        def text(values):
            return self.strings[sum(values)]

        functions = {f[1][0]: (text(f[2]).removeprefix(" "), text(f[4])) for f in map(fields, top[5])}
        lines = {location[1][0]: fields(location[4][0]) for location in map(fields, top[4])}
        places = {key: (*functions[line[1][0]], sum(line[2])) for key, line in lines.items()}
        self.samples = [([places[key] for key in varints(s[1][0])][::-1], list(varints(s[2][0]))) for s in map(fields, top[2])]
        self.types = [(text(t[1]), text(t[2])) for t in map(fields, top[1])]
        self.comments = [self.strings[index] for index in top[13]]
        self.default = text(top[14])

    def stacks(self, metric="call_seqs"):
        nth = METRICS.index(metric)
        return [([name for name, _, _ in frames], values[nth]) for frames, values in self.samples if values[nth]]


class Exporting(Case):
    def export(self, form, data, *args):
        return self.run_tool("export", "--format", form, *args, "-", stdin=data)

    def folded(self, data, *args):
        lines = self.export("folded", data, *args).out.splitlines()
        return [(line.rsplit(" ", 1)[0].split(";"), int(line.rsplit(" ", 1)[1])) for line in lines]

    def pprof(self, data, *args):
        return Pprof(gzip.decompress(self.export("pprof", data, *args).stdout))

    def rows(self, data, *args):
        return [row for row in self.lines("top", "--json", "--limit", 0, *args, "-", stdin=data) if "name" in row]

    def annotate(self, data, *args):
        out = self.file("callgrind.out", self.export("callgrind", data).stdout)
        done = subprocess.run(["callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", *args, out],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def annotated(self, data, *args):
        """call_seqs, quanta, allocs and words in each line of callgrind_annotate, by the rest of that line."""
        rows = re.findall(r"(?m)^ *((?:[\d,]+ +){4})(\S.*)", self.annotate(data, *args))
        return {name: [int(n.replace(",", "")) for n in numbers.split()] for numbers, name in rows}


class Totals(Exporting):
    def test_top_and_stacks_give_mdprofs_figures(self):
        data = shared("healthy/recursive.data").read_bytes()
        with shared("healthy/recursive.totals.tsv").open() as table:
            right = [(name, *map(int, figures)) for _, name, *figures in list(csv.reader(table, delimiter="\t"))[1:]]
        rows = [(r["name"], r["calls"], *(r[kind][metric] for metric in ["call_seqs", "words"] for kind in ["own", "total"]))
                for r in self.rows(data)]
        self.assertEqual(sorted(rows), sorted(right))
        self.assertEqual(sorted(inclusive(self.folded(data)).values()), sorted(row[3] for row in right if row[3]))

    def profiles(self):
        for seed in [1, 2, 3, 92]:
            yield codec.decode(self.generated(seed, 500, "--procs", 30 + seed))
        rng = random.Random(5)
        for _ in range(12):
            yield samples.tangle(rng)

    def test_every_report_has_the_same_totals_and_no_false_call(self):
        cliques = gaps = 0
        for profile in self.profiles():
            names = plainly_named(profile)
            truth, data = Truth(profile, names), codec.encode(profile)
            for args, key in [([], lambda name: name), (["--modules"], lambda name: name.split(".")[0])]:
                rows = self.rows(data, *args)
                for metric in METRICS:
                    totals, at_most = (+collections.Counter({row["name"]: row[kind][metric] for row in rows})
                                       for kind in ["total", "total_at_most"])
                    self.assertEqual((totals, at_most), (truth.totals(metric, key), truth.at_most(metric, key)))
                    gaps += totals != at_most
            pprof, pairs = self.pprof(data, "--depth", 2000), truth.pairs()
            for metric in METRICS:
                stacks = self.folded(data, "--by", metric, "--depth", 2000)
                self.assertEqual(inclusive(stacks), truth.totals(metric))
                self.assertLessEqual({pair for frames, _ in stacks for pair in zip(frames, frames[1:])}, pairs)
                unit = 5 * 10**9 // profile[0]["ticks_per_second"] if metric == "quanta" else 1
                self.assertEqual(pprof.stacks(metric), [(frames, cost * unit) for frames, cost in stacks])
            called = self.annotated(data, "--inclusive=yes")
            totals = truth.totals("call_seqs")
            files = {names[key]: ps["file"].decode() for key, ps in codec.tables(profile)["ps"].items()}
            self.assertEqual({name: called[f"{files[name]}:{name}"][0] for name in totals}, totals)
            cliques += any(len(members) > 1 for members in truth.clique.values())
        self.assertGreater(min(cliques, gaps), 8)


class Stacks(Exporting):
    def both(self, data, *args):
        stacks = self.folded(data, *args)
        self.assertEqual(self.pprof(data, *args).stacks(), stacks)
        return stacks

    def test_deeper_cost_goes_to_the_last_frame_with_a_word(self):
        stacks = self.both(shapes.chain(1000))
        self.assertEqual((len(stacks[-1][0]), stacks[-1][1], sum(cost for _, cost in stacks)), (128, 874, 1000))
        self.assertIn("cut at depth 128", self.pprof(shapes.chain(1000)).comments[0])
        for form in ["folded", "pprof"]:
            self.assertIn("--depth 1001 cuts none", self.export(form, shapes.chain(1000), "--depth", 1000).err)
            self.assertEqual(self.export(form, shapes.chain(1000), "--depth", 1001).err, "")
        self.assertLess(len(self.export("pprof", shapes.chain(50000)).stdout), 20000)

    def test_any_depth_keeps_the_whole_cost(self):
        for depth in range(1, 7):
            stacks = self.both(SAMPLE.read_bytes(), "--depth", depth)
            self.assertEqual((sum(cost for _, cost in stacks), max(len(frames) for frames, _ in stacks)), (80664, min(depth, 4)))

    def test_a_clique_has_a_frame(self):
        frames = [ROOT, "(clique of demo.step/2-0)", "demo.step/2-0"]
        self.assertEqual(self.both(shapes.clique(100)), [(frames, 2)] + [(frames, 1)] * 99)

    def test_frames_have_the_lines_of_their_calls(self):
        b = samples.Builder()
        b.proc("main", ["leaf", "leaf"])
        b.records[-1].update(file=b"other.m")
        b.proc("leaf")
        b.call("root", 0, "main", "main")
        b.call("main", 0, "first", "leaf")
        b.call("main", 1, "second", "leaf")
        main, leaf = "demo.main/2-0", ("demo.leaf/2-0", "demo.m", 10)
        self.assertEqual([frames[1:] for frames, _ in self.pprof(codec.encode(b.build())).samples],
                         [[(main, "demo.m", 10)], [(main, "demo.m", 11), leaf], [(main, "other.m", 12), leaf]])

    def test_time(self):
        for ticks, kind, value in [(100, ("time", "nanoseconds"), 450_000_000), (7, ("time", "nanoseconds"), 6_428_571_429),
                                   (0, ("quanta", "count"), 9), (2**31, ("quanta", "count"), 9)]:
            profile = samples.tiny()
            profile[0]["ticks_per_second"] = ticks
            pprof = self.pprof(codec.encode(profile), "--by", "quanta")
            self.assertEqual((pprof.types[0], pprof.default, pprof.stacks("quanta")[0][1]), (kind, kind[0], value))
        self.assertEqual(self.pprof(SAMPLE.read_bytes()).default, "call_seqs")


class Names(Exporting):
    def assert_apart(self, data):
        own = collections.Counter()
        for frames, cost in self.folded(data):
            own[frames[-1]] += cost
        for costs in [own.values(), inclusive(self.pprof(data).stacks()).values(), [c[0] for c in self.annotated(data).values()]]:
            self.assertLessEqual({10, 300}, set(costs))

    def test_procedures_that_display_alike_stay_apart(self):
        for name in ["same-shown-name", "long-names-merge"]:
            self.assert_apart(case(name))

    def test_procedures_that_a_format_would_spell_alike_stay_apart(self):
        for first, second in [(b"a;b", b"a\\x3bb"), (b"a\n", b"a\\x0a"), (b" a", b"a"), (b"a", b"a")]:
            b = samples.Builder()
            for key, module, calls in [("first", first, 300), ("second", second, 10)]:
                b.proc(key, name=b"p", module=module)
                b.call("root", 0, key, key, exits=calls, call_seqs=calls)
            self.assert_apart(codec.encode(b.build()))

    def test_numbering_does_not_depend_on_ids(self):
        profile = codec.decode(case("same-shown-name"))
        last = len(codec.tables(profile)["ps"])
        other = codec.renumbered(profile, lambda table, key: last + 1 - key if table == "ps" else key)
        self.assertEqual(self.folded(codec.encode(other)), self.folded(case("same-shown-name")))

    def test_text_stays_text(self):
        stacks = self.folded(hostile())
        self.assertEqual([len(frames) for frames, _ in stacks if "Unify" not in frames[-1]],
                         [len(frames) for frames, _ in self.folded(SAMPLE.read_bytes())])
        self.assertIn("Unify for demo.tree/1 mode_2", [frames[-1] for frames, _ in stacks])
        self.assertTrue(all(string.isprintable() for string in self.pprof(hostile()).strings))
        self.assertNotIn("\x1b", self.export("folded", hostile()).out + self.export("callgrind", hostile()).out)


class Doubts(Exporting):
    def assert_says(self, data, words):
        for form in FORMATS:
            self.assertIn(words, self.export(form, data).err)
        self.assertIn(words, "".join(self.pprof(data).comments))
        self.assertIn(words, self.annotate(data))

    def test_a_healthy_file_draws_no_word(self):
        self.assertEqual([self.export(form, SAMPLE.read_bytes()).err for form in FORMATS], [""] * 3)
        self.assertEqual(self.pprof(SAMPLE.read_bytes()).comments, [])

    def test_lost_measurements(self):
        self.assert_says(self.output("repair", CORPUS / "invalid/zeroed-bytes.data", status=3), "lacks measurements")

    def test_wraps(self):
        for name in ["wrap-ports", "wrap-words"]:
            self.assert_says(case(name), "counter-wrapped")
        data = case("wrap-ports")
        for stacks in [self.folded(data), self.pprof(data).stacks()]:
            self.assertEqual(max(cost for _, cost in stacks), 5_000_000_000)
        self.assertIn(5_000_000_000, [costs[0] for costs in self.annotated(data).values()])

    def test_a_metric_that_is_all_zero(self):
        for form in FORMATS:
            self.assertIn("has no quanta", self.export(form, case("no-quanta"), "--by", "quanta").err)
            self.assertEqual(self.export(form, case("no-quanta")).err, "")


class Output(Exporting):
    def test_a_file_gets_what_standard_output_would(self):
        for form in FORMATS:
            self.assertEqual(self.run_tool("export", "--format", form, SAMPLE, "-o", "out").out, "")
            self.assertEqual((self.dir / "out").read_bytes(), self.export(form, SAMPLE.read_bytes()).stdout)

    def test_an_invalid_file_leaves_nothing(self):
        for form in FORMATS:
            done = self.run_tool("export", "--format", form, CORPUS / "invalid/shared-csd.data", "-o", "out", status=1)
            self.assertIn("deepdata repair", done.err)
            self.assertEqual(list(self.dir.iterdir()), [])

    def test_the_input_is_not_replaced(self):
        path = self.file("in.data", SAMPLE.read_bytes())
        self.assertIn("would replace an input", self.run_tool("export", "--format", "folded", path, "-o", path, status=2).err)
        self.assertEqual(path.read_bytes(), SAMPLE.read_bytes())

    def test_only_text_goes_to_a_terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.assertIn("binary", self.run_tool("export", "--format", "pprof", SAMPLE, stdout=ends[1], status=2).err)
        self.run_tool("export", "--format", "folded", SAMPLE, stdout=ends[1])
        self.assertTrue(os.read(ends[0], 100).startswith(b"Mercury runtime"))


class Viewers(Exporting):
    def saved(self, name, data):
        return self.file(name, self.export("pprof", data).stdout)

    def go(self, *args):
        done = subprocess.run(["go", "tool", "pprof", "-nodefraction=0", *args], cwd=self.dir, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def top(self, *args):
        """Own and total cost, as pprof prints them."""
        rows = re.findall(r"(?m)^ *(\S+) +\S+% +\S+% +(\S+) +\S+% +(.*)", self.go("-top", *args))
        return {name: (own, total) for own, total, name in rows}

    def test_pprof_on_mandelbrot(self):
        run = self.saved("run.pb", shared("healthy/mandelbrot.data").read_bytes())
        self.assertEqual(self.top(run)["mandelbrot.draw_row/3-0"], ("200", "202352872"))
        self.assertEqual(self.top("-lines", run)["mandelbrot.escape/7-0 mandelbrot.m:255"], ("0", "100956624"))
        self.assertEqual(self.top("-sample_index=time", "-unit=s", run)["math.sqrt/2+1-0"], ("2.90s", "2.90s"))

    def test_pprof_on_the_sample(self):
        run = self.saved("run.pb", SAMPLE.read_bytes())
        self.assertEqual(self.top(run)["list.map/2-0"], ("40008", "80015"))
        self.assertEqual(self.top("-sample_index=time", run)["list.map/2-0"], ("0", "200ms"))
        self.assertEqual(self.top("-lines", run)["demo.main/2-0 demo.m:12"], ("0", "80015"))
        self.assertRegex(self.go("-peek", "list.map/2-0", run), r"80015 +100% \| +demo.main/2-0\n.*\n +40007 .* demo.main lambda")
        self.file("list.m", b"".join(b"line %d\n" % (i + 1) for i in range(20)))
        self.assertRegex(self.go("-list", "list.map", run), r"40008 +40008 +10:line 10\n +\. +40007 +11:line 11")

    def test_pprof_draws_whole_names(self):
        self.assertIn('label=" list\\nmap/2-0\\n', self.go("-dot", self.saved("run.pb", SAMPLE.read_bytes())))

    def test_pprof_adds_and_subtracts_runs(self):
        profile = samples.sample()
        next(csd for csd in codec.tables(profile)["csd"].values() if csd.get("words") == 240000)["words"] += 500
        last = len(codec.tables(profile)["ps"])
        profile = codec.renumbered(profile, lambda table, key: last + 1 - key if table == "ps" else key)
        old, new = self.saved("old.pb", SAMPLE.read_bytes()), self.saved("new.pb", codec.encode(profile))
        self.assertEqual(self.top(old, new)["list.map/2-0"], ("80016", "160030"))
        change = self.top("-sample_index=words", "-diff_base", old, new)
        self.assertEqual((change["demo.main lambda line 14/2"], change["list.map/2-0"]), (("500", "500"), ("0", "500")))

    def test_callgrind_annotate_adds_up(self):
        for data in [SAMPLE.read_bytes(), self.generated(3, 2000), hostile()]:
            rows, csds = self.annotated(data), codec.tables(codec.decode(data))["csd"].values()
            sums = [sum(csd.get(key, 0) for csd in csds) for key in ["call_seqs", "quanta", "allocs", "words"]]
            self.assertEqual(rows.pop("PROGRAM TOTALS"), sums)
            self.assertEqual(list(map(sum, zip(*rows.values()))), sums)
        self.assertEqual(self.annotated(SAMPLE.read_bytes(), "--inclusive=yes")["list.m:list.map/2-0"], [80015, 4, 120007, 320014])
