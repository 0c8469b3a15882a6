import codec
import procrep
import samples
from cli.support import CORPUS, SAMPLE, Case, shared

SIX = CORPUS / "valid/dialect-6.procrep"


class Alone(Case):
    def test_each_dialect_passes_and_comes_back(self):
        for dialect in ["5b", "5c", "6", "6a"]:
            path = CORPUS / f"valid/dialect-{dialect}.procrep"
            self.run_tool("validate", "--strict", path)
            self.run_tool("roundtrip", path)
            self.assertIn(f"dialect {dialect.rstrip('a')},", self.run_tool("dump", path).out)
        self.assertIn("because of padded-number", self.run_tool("roundtrip", CORPUS / "valid/padded-number.procrep", status=1).out)

    def test_the_listing(self):
        out = self.run_tool("dump", "--proc", "list.map", SIX).out
        self.assertNotIn("demo.main", out)
        for line in ["list.map/2-0 is det, file demo.m, head P_1 ground>>ground, Xs_2 free>>ground",
                     "      higher-order call P_1(Xs_2), line 11, det  [c1;]",
                     "construct P_1 = STATE_VARIABLE__1(Xs_2), line 20, binds (P_1), det  [c3;c1;]",
                     "partial construct P_1 = TypeInfo_7(_, Xs_2), line 22, det  [c3;c3;]",
                     "            test P_1 = Xs_2, line 27, semidet  [c3;c8;?;~;]",
                     "case b/0, c/1: disjunction, failure  [c3;c10;s2-na;]", '"a\\x0ab"', "[c3;c9;q!;d2;q;]"]:
            self.assertIn(line, out)
        self.assertIn("no procedure", self.run_tool("dump", "--proc", "list.ma", SIX, status=2).err)

    def test_independent_faults_are_all_reported_and_the_rest_is_listed(self):
        w = procrep.sample("5b")
        w.data[w.at(3, "det")] = 5
        w.data[w.at(10, "inst")] = 3
        self.assertEqual([(f["code"], f["procedure"]) for f in self.findings(bytes(w.data))],
                         [("bad-kind", "demo.main/2-0"), ("bad-kind", "demo.size/2+1-0 [T = int]")])
        self.assertIn("list.map/2-0 is det", self.run_tool("dump", "-", stdin=bytes(w.data), status=1).out)

    def test_nesting(self):
        self.run_tool("roundtrip", "-", stdin=procrep.nested(100000))
        self.assertLess(len(self.run_tool("dump", "-", stdin=procrep.nested(10000)).out), 10000 * 300)
        self.assertRegex(self.run_tool("validate", "-", stdin=procrep.nested(100001), status=2).err, "nesting of goals.*100000")

    def test_a_damaged_one_needs_no_repair(self):
        cut = SIX.read_bytes()[:500]
        for done in [self.run_tool("validate", "-", stdin=cut, status=1).out,
                     self.run_tool("repair", "-", "-o", "out", stdin=cut, status=1).err]:
            self.assertIn("every run of the same executable writes the same one", done)
            self.assertNotIn("deepdata repair", done)

    def test_other_commands_say_that_it_is_a_procrep(self):
        for args in [["stats"], ["top"], ["graph"], ["export", "--format", "folded"], ["diff", SAMPLE], ["dump", "--json"],
                     ["canonicalize", "--check"], ["convert", "--to", "8", "-o", "out"], ["assemble", "-o", "out"]]:
            done = self.run_tool(*args, SIX, status=(1, 2))
            self.assertRegex(done.err.replace(str(SIX), ""), "procrep")
            self.assertEqual((done.out, list(self.dir.iterdir())), ("", []))

    def test_the_real_one(self):
        self.run_tool("validate", "--strict", shared("healthy/mandelbrot.procrep"))
        self.run_tool("roundtrip", shared("healthy/mandelbrot.procrep"))


class Pairs(Case):
    def verdict(self, data, bodies, status=0):
        self.file("x.procrep", bodies)
        return self.lines("validate", "--json", "--pair", self.file("x.data", data), status=status)[1]

    def test_each_dialect(self):
        for dialect in ["5b", "5c", "6"]:
            profile, modules = procrep.pair(dialect)
            verdict = self.verdict(codec.encode(profile), procrep.write(modules, dialect).data)
            self.assertEqual(verdict["resolved"], {"procedures": 10, "call_sites": 12, "coverage_points": 7})

    def test_each_difference_is_one_finding(self):
        for table, key, change, words in [
            ("css", 2, {"line": 99}, "on line 11 here, and on line 99"),
            ("css", 2, {"goal_path": b"c9;"}, "leads to no goal"),
            ("css", 2, {"goal_path": b"d1;"}, "leads to no goal"),
            ("css", 4, {"goal_path": b"c1;"}, "method call where"),
            ("css", 6, {"callee": 2}, "another callee"),
            ("ps", 3, {"points": [{"goal_path": p, "type": 0} for p in [b"", b"c6;c10;s1-2;"]]}, "coverage point"),
            ("ps", 3, {"points": [{"goal_path": p, "type": 0} for p in [b"", b"c6;c9;q;"]]}, "coverage point"),
        ]:
            profile, modules = procrep.pair("6")
            codec.tables(profile)[table][key].update(change)
            [finding] = self.verdict(codec.encode(profile), procrep.write(modules, "6").data, 1)["findings"]
            self.assertRegex(finding["message"], "another build.* 1 of its 10 .*demo.main/2-0: .*" + words)

    def difference(self, goals, edit=lambda b: None, sites=("callee",), points=()):
        """Main has these goals in a conjunction. Returns its finding's goal, from 0, and its words; or the resolved counts."""
        b = samples.Builder()
        b.proc("callee")
        b.proc("main", sites)
        b.procs["main"]["points"] = [{"goal_path": path, "type": 0} for path in points]
        edit(b)
        bodies = [{"key": key, "label": b.procs[key]["label"], "goal": (1, 6, *parts)} for key, parts in [("callee", []), ("main", goals)]]
        w = procrep.write([{"name": b"demo", "bodies": [body for body in bodies if body["label"]["def_module"] == b"demo"]}], "6")
        verdict = self.verdict(codec.encode(b.build()), w.data, (0, 1))
        if verdict["valid"]:
            return tuple(verdict["resolved"].values())
        [finding] = verdict["findings"]
        self.assertEqual((finding["procedure"], finding["size"]), ("demo.main/2-0", 1))
        places = [w.at("main", "label"), *w.places["main", "goal"]]
        return places.index(finding["offset"]) - 1, finding["message"].split("demo.main/2-0: ")[1]

    def test_what_counts_as_the_same_callee(self):
        other, long = (1, "the call on line 11 has another callee in the profile"), b"x" * 256
        for site, module, name, arguments, label, expected in [
            ("callee", b"demo", b"callee", [1, 2], {}, (2, 1, 0)),
            ("callee", b"demo", b"other", [1, 2], {}, other),
            ("callee", b"other", b"callee", [1, 2], {}, other),
            ("callee", b"demo", b"callee", [1], {}, other),
            ("callee", b"demo", b"callee", [1], {"def_module": b"elsewhere"}, (1, 1, 0)),
            ("callee", b"demo", b"IntroducedFrom__x", [1, 2], {}, (2, 1, 0)),
            ("callee", b"other", b"IntroducedFrom__x", [1, 2], {}, other),
            ("callee", b"other", b"__Unify__", [1, 2], samples.UNIFY, (2, 1, 0)),
            ("callee", b"demo", long + b"a", [1, 2], {"name": long + b"b"}, (2, 1, 0)),
            ("callee", b"demo", long[1:] + b"a", [1, 2], {"name": long[1:] + b"b"}, other),
            *[("special", b"builtin", name, [], {}, (2, 1, 0)) for name in [b"unify", b"compare", b"compare_representation"]],
            ("special", b"builtin", b"other", [], {}, other),
            ("special", b"other", b"unify", [], {}, other),
        ]:
            self.assertEqual(self.difference([(17, 6, module, name, arguments, 11)], lambda b: b.procs["callee"]["label"].update(label), [site]), expected)

    def test_where_a_difference_is_and_which_is_shown(self):
        closure, method, foreign = lambda line: (15, 6, 1, [], line), lambda line: (16, 6, 1, 1, [], line), lambda line: (14, 6, [], line)
        switch = (3, 6, ([b"a"], (1, 6)), ([b"b", b"c"], (1, 6)))

        def sites(*places):
            return lambda b: [site.update(goal_path=path, line=line) for site, (path, line) in zip(b.records[-len(places):], places)]
        for goals, kinds, edit, points, expected in [
            ([closure(11)], ["method"], sites(), [b"c9;"], (1, 'the profile has a method call where the body has the goal "higher-order call"')),
            ([(1, 6)], ["callback"], sites(), [], (1, 'the profile has a callback call where the body has the goal "conjunction"')),
            ([foreign(11), method(12)], ["callback"], sites(), [], (-1, "it has 1 calls here, and 0 in the profile")),
            ([closure(11), closure(12), (17, 6, b"m", b"p", [], 13)], ["higher-order"] * 2, sites((b"c1;", 11), (b"o0;", 0)), [],
             (-1, "it has 3 calls here, and 2 in the profile")),
            ([closure(11), closure(12)], ["higher-order"] * 2, sites((b"o0;", 0), (b"c2;", 12)), [b"o0;", b"c1;"], (2, 1, 1)),
            ([closure(11), closure(12)], ["higher-order"] * 2, sites((b"c2;", 12), (b"c1;", 11)), [], (1, "its calls are in another order in the profile")),
            ([switch], [], sites(), [b"c1;s2-3;", b"c1;s1-na;"], (2, 0, 2)),
            ([switch], [], sites(), [b"c1;s2-2;"], (1, 'the path "c1;s2-2;" of a coverage point leads to no goal')),
            ([switch], [], sites(), [b"c0;"], (0, 'the path "c0;" of a coverage point leads to no goal')),
        ]:
            self.assertEqual(self.difference(goals, edit, kinds, points), expected)

    def test_each_procedure_that_differs_counts_once_and_the_first_is_shown(self):
        profile, modules = procrep.pair("6")
        for site in list(codec.tables(profile)["css"].values())[1:]:
            site["line"] += 1
        differing = sum(bool(ps["sites"]) for ps in codec.tables(profile)["ps"].values()) - 1
        [finding] = self.verdict(codec.encode(profile), procrep.write(modules, "6").data, 1)["findings"]
        self.assertIn(f": {differing} of its 10 procedures differ; for example demo.main/2-0: a call is on line 11 here", finding["message"])

    def test_calls_that_the_profile_lacks_or_has_in_another_order(self):
        profile, modules = procrep.pair("6")
        modules[0]["bodies"][0]["goal"] += ((15, 6, 1, [], 5),)
        self.assertIn("6 calls here, and 5", self.verdict(codec.encode(profile), procrep.write(modules, "6").data, 1)["findings"][0]["message"])
        profile, modules = procrep.pair("6")
        main = modules[0]["bodies"][0]
        main["goal"] = (1, 6, main["goal"][3], main["goal"][2], *main["goal"][4:])
        sites = codec.tables(profile)["css"]
        sites[2]["goal_path"], sites[3]["goal_path"] = b"c2;", b"c1;"
        self.assertIn("another order", self.verdict(codec.encode(profile), procrep.write(modules, "6").data, 1)["findings"][0]["message"])

    def test_what_repair_made_up_is_no_fault(self):
        profile, modules = procrep.pair("6")
        w = codec.write(profile)
        for cut in [w.at("pd", 8, "tag"), w.at("css", 4, "tag"), w.at("ps", 7, "tag"), w.at("css", 13, "tag")]:
            self.verdict(self.output("repair", "-", stdin=bytes(w.data[:cut]), status=3), procrep.write(modules, "6").data)

    def test_the_companion_must_be_there(self):
        self.assertIn("x.procrep", self.run_tool("validate", "--pair", self.file("x.data", SAMPLE.read_bytes()), status=2).err)
        self.assertIn("ends in .data", self.run_tool("validate", "--pair", SIX, status=2).err)
        self.assertEqual(self.verdict(SAMPLE.read_bytes(), SAMPLE.read_bytes(), 1)["findings"][0]["code"], "wrong-file")

    def test_nothing_passes_for_want_of_a_comparison(self):
        b = samples.Builder()
        self.verdict(codec.encode(b.build()), procrep.write([], "6").data)
        b.proc("main", ["method"])
        [finding] = self.verdict(codec.encode(b.build()), procrep.write([], "6").data, 1)["findings"]
        self.assertEqual((finding["code"], finding["offset"], finding["size"]), ("another-build", 0, 1))
        self.assertFalse(self.verdict(b"", SAMPLE.read_bytes(), 1)["valid"])
        self.assertNotIn("resolved", self.verdict(b"", SIX.read_bytes(), 1))

    def test_the_real_pair(self):
        data, bodies = shared("healthy/mandelbrot.data").read_bytes(), shared("healthy/mandelbrot.procrep").read_bytes()
        for profile in [data, self.output("canonicalize", "-", stdin=data)]:
            self.assertEqual(self.verdict(profile, bodies)["resolved"], {"procedures": 8490, "call_sites": 21985, "coverage_points": 20172})
        for name in ["killed-early", "hole-in-names"]:
            self.verdict(self.output("repair", shared(f"damaged/{name}.data"), status=3), bodies)
        self.assertEqual([f["code"] for f in self.verdict(self.generated(1, 100), bodies, 1)["findings"]], ["another-build"])
