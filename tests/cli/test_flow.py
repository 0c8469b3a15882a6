"""`validate --pair` against flow.py's search, on made-up pairs, generated ones and the real one."""

import random
import re

import codec
import flow
import procrep
import samples
from cli.support import CORPUS, Case, shared
from flow import AND, CALL, DET, ERRONEOUS, FAILURE, IF, MULTI, NONDET, NOT, OR, SEMIDET, SWITCH, TEST, Goal

MOST = 4


class FlowCase(Case):
    def verdicts(self, data, bodies, *args, status=(0, 1)):
        self.file("x.procrep", bodies)
        data = data if isinstance(data, bytes) else codec.encode(data)
        return self.lines("validate", "--pair", "--json", "--max-repeats", 1000, *args, self.file("x.data", data), status=status)

    def drawn(self, data, bodies):
        return self.verdicts(data, bodies, status=0)[0]["findings"]


def possible(entered, body, most=MOST):
    return entered in flow.outcomes(body, most)


def counters_of(body, rng, share):
    """Every call has ports, and this share of the places for a point has one."""
    goals = [goal for _, goal in body.walk()]
    return [(goal, name) for goal in goals for name in ["before", "after"] if rng.random() < share] + \
           [(goal, "ports") for goal in goals if goal.tag == CALL]


def random_value(rng, name):
    calls = rng.randint(0, MOST - 1)
    return (calls, rng.randint(0, MOST - 1) if calls else 0) if name == "ports" else calls


def random_context(rng, share):
    """Counts that can happen, and their counters. Returns None where a draw leads nowhere."""
    body = flow.random_goal(rng, 2)
    entered = rng.choice(sorted(pair for pair in flow.outcomes(body, MOST) if pair[0]) or [None])
    counters = counters_of(body, rng, share)
    for goal, name in counters if entered else []:
        for _ in range(30):
            setattr(goal, name, random_value(rng, name))
            if possible(entered, body):
                break
        else:
            return None
    return (entered, body, counters) if entered and counters else None


def mends(entered, body):
    """Each way to make the counts possible by changing one coverage count: (its number, the value)."""
    points = [(goal, name) for _, goal in body.walk() for name in ["before", "after"] if getattr(goal, name) is not None]
    for nth, (goal, name) in enumerate(points):
        stored = getattr(goal, name)
        for value in range(2 * MOST):
            setattr(goal, name, value)
            if possible(entered, body, 2 * MOST):
                yield nth, value
        setattr(goal, name, stored)


class AgainstSearch(FlowCase):
    def changed_contexts(self, seed, count, share):
        """About half have one counter changed, which may or may not make them impossible."""
        rng, contexts = random.Random(seed), {}
        while len(contexts) < count:
            if context := random_context(rng, share):
                entered, body, counters = context
                goal, name = rng.choice(counters)
                if rng.random() < 0.6:
                    setattr(goal, name, random_value(rng, name))
                contexts[f"p{len(contexts)}"] = (entered, body)
        return contexts

    def messages(self, contexts, **layout):
        findings = [f for f in self.drawn(*flow.pair(contexts, **layout)) if f["code"] == "flow-mismatch"]
        by_name = {f["procedure"][len("demo."):-len("/2-0")]: f["message"] for f in findings}
        self.assertEqual(len(by_name), len(findings))
        return by_name

    def test_with_a_point_everywhere_just_the_impossible_is_reported(self):
        contexts = self.changed_contexts(1, 250, 1)
        impossible = {name for name, context in contexts.items() if not possible(*context)}
        self.assertGreater(len(impossible), 60)
        for coverage in [1, 2]:
            self.assertEqual(set(self.messages(contexts, coverage=coverage)), impossible)

    def test_with_few_points_nothing_possible_is_reported_and_little_else_is_missed(self):
        contexts = self.changed_contexts(2, 250, 0.3)
        impossible = {name for name, context in contexts.items() if not possible(*context, 2 * MOST)}
        reported = set(self.messages(contexts))
        self.assertLessEqual(reported, impossible)
        self.assertGreater(len(reported), 0.85 * len(impossible))

    def test_a_count_is_blamed_just_where_no_other_change_would_do(self):
        contexts = self.changed_contexts(3, 80, 1)
        blamed = 0
        for name, message in self.messages(contexts).items():
            named = [(int(nth), int(value)) for nth, value in re.findall(r"coverage count (\d+) \S+ \S+ should be (\d+)", message)]
            ways = list(mends(*contexts[name]))
            self.assertEqual(named, ways if len(ways) == 1 else [], message)
            blamed += len(named)
        self.assertGreater(blamed, 10)


class Findings(FlowCase):
    def test_it_names_the_goal_the_numbers_their_bytes_and_the_culprit(self):
        for coverage, record, key in [(2, "proc dynamic", ("pd", 2, "count")), (1, "proc static", ("ps", 2, "count"))]:
            profile, bodies = flow.pair(flow.example(then=4), coverage=coverage)
            w = codec.write(profile)
            point, calls = w.at(*key), w.at("csd", 3, "call_seqs")
            [finding] = [f for f in self.drawn(profile, bodies) if f["code"] != "static-coverage"]
            self.assertEqual(finding, {
                "severity": "warning", "code": "flow-mismatch", "offset": point, "size": 1, "other_offset": calls,
                "record": record, "id": 2, "procedure": "demo.main/2-0",
                "message": f'{record} 2 (demo.main/2-0): the counts do not add up at the det call "c2;t;" (demo.m:104): '
                           f"4 starts (at {point:#x}) should equal 3 calls (at {calls:#x}); one change makes them add up: "
                           f"coverage count 0 (at {point:#x}) should be 3, not 4"})

    def test_a_counter_that_is_written_as_0_does_not_move_the_offset(self):
        profile, bodies = flow.pair(flow.example(then=4))
        codec.tables(profile)["csd"][3].update(fails=0)
        [finding] = [f for f in self.drawn(profile, bodies) if f["code"] == "flow-mismatch"]
        self.assertEqual(finding["other_offset"], codec.write(profile).at("csd", 3, "call_seqs"))

    def test_it_fails_only_strict(self):
        path = CORPUS / "pairs/flow-mismatch.data"
        self.run_tool("validate", "--pair", path)
        self.run_tool("validate", "--pair", "--strict", path, status=1)
        self.run_tool("validate", "--pair", "--strict", "--allow", "flow-mismatch", path)
        self.run_tool("validate", "--strict", path)

    def test_a_port_count_is_blamed_only_where_call_seqs_does_not_confirm_it(self):
        for sequenced, ending in [(False, "exits of call site dynamic 2 .* should be 5, not 6$"), (True, r"calls \(at \w+\)$")]:
            body = Goal(CALL, DET, ports=(6, 6), sequenced=sequenced)
            [finding] = self.drawn(*flow.pair({"main": ((5, 5), body)}))
            self.assertRegex(finding["message"], ending)

    def test_a_goal_without_a_line_or_a_counter_is_placed_by_the_procrep(self):
        empty = Goal(SWITCH, DET, [Goal(AND, FAILURE)])
        [finding] = self.drawn(*flow.pair({"main": ((2, 2), Goal(AND, DET, [Goal(TEST, DET), Goal(AND, DET, [empty], after=2)]))}))
        self.assertRegex(finding["message"], r'"c2;c1;(s1-na;)?" \(after demo.m:101\)')

    def test_a_det_call_is_never_redone(self):
        b, modules = flow.builder({"main": ((2, 2), Goal(CALL, DET, ports=(2, 2)))})
        b.records[-1].update(fails=1, redos=1)
        [finding] = self.drawn(b.build(), procrep.write(modules, "6").data)
        self.assertIn("1 redos", finding["message"])

    def test_a_wide_coverage_count_gives_the_true_value_of_a_wrapped_port_count(self):
        for coverage in [1, 2]:
            findings = self.drawn(*flow.pair(flow.example(scale=2**31 + 1), coverage=coverage))
            self.assertEqual({f["code"] for f in findings} - {"static-coverage"}, {"counter-wrapped"})
            self.assertTrue(any(f["message"].endswith(f"the true value is {3 * 2**31 + 3}") for f in findings), findings)

    def test_two_coverage_counts_cannot_differ_by_a_wrap(self):
        body = Goal(AND, NONDET, [Goal(TEST, NONDET, after=3), Goal(TEST, NONDET, before=2**32 + 3), Goal(TEST, NONDET)])
        self.assertEqual([f["code"] for f in self.drawn(*flow.pair({"main": ((7, 7), body)}))], ["flow-mismatch"])

    def test_a_right_value_is_known_only_modulo_a_wrap(self):
        [finding] = self.drawn(*flow.pair({"main": ((5, 5), Goal(TEST, DET, before=2**32 + 4))}))
        self.assertTrue(finding["message"].endswith(f"should be 5, not {2**32 + 4}, give or take a multiple of 2^32"))

    def test_the_first_goal_is_reported_also_where_it_has_an_unknown_count(self):
        first = Goal(SWITCH, SEMIDET, [Goal(TEST, SEMIDET, before=9), Goal(TEST, SEMIDET)], after=1)
        [finding] = self.drawn(*flow.pair({"main": ((2, 1), Goal(AND, SEMIDET, [first, Goal(CALL, DET, ports=(3, 3))]))}))
        self.assertIn('semidet switch "c1;"', finding["message"])

    def test_a_number_that_is_not_stored_says_so(self):
        choice = Goal(IF, DET, [Goal(CALL, SEMIDET, ports=(5, 3)), Goal(TEST, DET), Goal(CALL, DET, ports=(4, 4))])
        [finding] = self.drawn(*flow.pair({"main": ((5, 5), choice)}))
        self.assertRegex(finding["message"], r"2 starts \(worked out from 0x\w+\) should equal 4 calls \(at ")

    def test_a_wrap_anywhere_excuses_only_inequalities(self):
        excess = {"excess": ((2, 2), Goal(AND, NONDET, [Goal(TEST, SEMIDET, after=3), Goal(TEST, NONDET)]))}
        breach = {"breach": ((2, 2), Goal(TEST, DET, after=3))}
        wrap = {"wrap": ((5, 5), Goal(TEST, DET, before=2**32 + 5))}
        for procedures, expected in [({**excess, **breach}, ["excess", "breach"]), ({**excess, **breach, **wrap}, ["breach"])]:
            findings = self.drawn(*flow.pair(procedures))
            self.assertEqual([f["procedure"] for f in findings if f["code"] == "flow-mismatch"], [f"demo.{name}/2-0" for name in expected])

    def test_two_call_sites_with_one_path(self):
        b, modules = flow.builder({"main": ((1, 1), Goal(AND, DET, [Goal(CALL, DET, ports=(1, 1)), Goal(CALL, DET, ports=(1, 1))]))})
        profile = b.build()
        codec.tables(profile)["css"][3].update(goal_path=b"c1;", line=101)
        own, other = self.verdicts(profile, procrep.write(modules, "6").data, status=1)
        self.assertEqual([(f["code"], f["id"]) for f in own["findings"]], [("duplicate-goal-path", 3)])
        self.assertIn("2 calls here, and 1", other["findings"][0]["message"])
        modules[0]["bodies"][0]["goal"] = modules[0]["bodies"][0]["goal"][:-1]
        own, other = self.verdicts(profile, procrep.write(modules, "6").data, status=0)
        self.assertEqual(([f["code"] for f in own["findings"]], other["flow"]["checked"]), (["duplicate-goal-path"], 0))

    def test_two_points_that_differ_only_in_the_number_of_functors(self):
        out = self.run_tool("validate", "--strict", "--pair", CORPUS / "pairs/duplicate-goal-path.data", status=1).out
        self.assertRegex(out, r'duplicate-goal-path.* "s1-8;" .* "s1-9;" of another coverage point')


def some(det=NONDET, **counts):
    return Goal(TEST, det, **counts)


def call(calls, exits, det=NONDET, **more):
    return Goal(CALL, det, ports=(calls, exits), **more)


class Wording(FlowCase):
    """Offsets are replaced by the names of their fields. CSD 1 enters the context, which is PD 2."""

    def told(self, entered, body, edit=lambda b, body: None, **layout):
        b, modules = flow.builder({"main": (entered, body)}, **layout)
        edit(b, modules[0]["bodies"][0])
        profile = b.build()
        names = {offset: " ".join(map(str, key)) + f"[{nth}]" * (key[-1] in ["count", "kind", "site"])
                 for key, offsets in codec.write(profile).places.items() for nth, offset in enumerate(offsets)}
        [f] = [f for f in self.drawn(profile, procrep.write(modules, "6").data) if " at the " in f["message"]]
        offsets = [int(offset, 16) for offset in re.findall(r"0x\w+", f["message"])]
        self.assertEqual((f["offset"], f.get("other_offset")), (offsets[-1], next((o for o in offsets[::-1] if o != offsets[-1]), None)))
        return re.sub(r"0x\w+", lambda m: names[int(m[0], 16)], f["message"]).split(" at the ", 1)[1]

    def test_each_rule_names_its_goal_and_its_two_sides(self):
        entries, exits, first, second = "(at csd 1 call_seqs)", "(at csd 1 exits)", "(at pd 2 count[0])", "(at pd 2 count[1])"
        for entered, body, goal, sides in [
            ((5, 5), call(4, 5), 'call "" (demo.m:100)', f"5 starts {entries} should equal 4 calls (at csd 2 call_seqs)"),
            ((5, 5), call(0, 0), "call", f"5 starts {entries} should equal 0 calls (at pd 2 kind[0])"),
            ((5, 3), call(5, 4), "call", f"4 successes (at csd 2 exits) should equal 3 exits of the procedure {exits}"),
            ((5, 3), call(5, 0), "call", "0 successes (worked out from csd 2 mask) should equal 3 exits"),
            ((5, 3), some(before=4), "test", f"5 starts {entries} should equal 4 at its coverage point {first}"),
            ((5, 3), some(DET), "det test", f"5 successes {entries} should equal 3 exits"),
            ((5, 3), some(MULTI), "multi test", f"5 starts {entries} should be at most 3 successes {exits}"),
            ((5, 7), some(SEMIDET, after=7), "semidet test", f"7 successes {first} should be at most 5 starts {entries}"),
            ((5, 0), call(5, 2, FAILURE), "failure call", "2 successes (at csd 2 exits) should equal 0 by its determinism"),
            ((5, 0), some(ERRONEOUS), "erroneous test", f"5 starts {entries} should equal 0 by its determinism"),
            ((5, 6), Goal(OR, NONDET, [some(after=9), some()]), 'disjunction "" (demo.m:101)',
             f"9 successes of its parts {first} should be at most 6 successes {exits}"),
            ((5, 6), Goal(OR, NONDET, [some(), some(before=7)]), 'test "d1;"', f"7 failures {first} should be at most 5 starts {entries}"),
            ((5, 5), Goal(IF, NONDET, [some(after=1), some(), some(before=2)]), 'test "?;"',
             "5 starts (at csd 1 call_seqs) should be at most 3 successes and failures (worked out from pd 2 count["),
            ((5, 5), Goal(NOT, NONDET, [some(after=7)]), 'test "~;"', f"7 successes and failures {first} should be at most 5 starts {entries}"),
            ((5, 5), Goal(SWITCH, NONDET, [some(), some(before=6)]), "switch", f"6 starts of its cases {first} should be at most 5 starts {entries}"),
            ((5, 5), Goal(SWITCH, MULTI, [some(), some(before=6), some()]), "switch", f"6 starts of its cases {first} should be at most 5 starts"),
            ((5, 5), Goal(AND, NONDET, [some(after=2), some(before=3)]), 'test "c2;"', f"2 starts {first} should equal 3 at its coverage point {second}"),
        ]:
            self.assertRegex(self.told(entered, body), f"{re.escape(goal)}.*: {re.escape(sides)}")

    def test_calls_without_call_seqs_are_shown_by_a_port(self):
        for ports, field in [((4, 4), "exits"), ((4, 0), "fails")]:
            self.assertIn(f"4 calls (at csd 2 {field})", self.told((5, 9), call(*ports, sequenced=False)))

    def test_static_counts_are_shown_in_the_procedure(self):
        told = self.told((5, 0), Goal(SWITCH, NONDET, [call(0, 0, before=2)]), coverage=1)
        self.assertRegex(told, r"2 starts \(at ps 2 count\[0]\) should equal 0 calls \(worked out from ps 2 site\[0]\)")

        def never_run(b, _):
            b.records = [r for r in b.records if r["record"] != "csd" and r is not b.nodes["main"]]
            b.nodes["root"]["slots"][0]["csds"], b.header["call_seqs"] = [], 0
        self.assertIn("0 starts (worked out from ps 3 id) should equal 2", self.told((5, 0), some(before=2), never_run, coverage=1))

    def test_a_procedure_keeps_to_its_own_determinism(self):
        self.assertIn("3 successes (at csd 1 exits) should equal 5 starts", self.told((5, 3), some(), lambda _, body: body.update(det=DET)))

    def test_a_goal_has_the_first_line_within_it_or_else_the_last_before_it(self):
        def empty(**counts):
            return Goal(AND, NONDET, **counts)

        for parts, place in [([Goal(AND, NONDET, [empty(), some(), some()], before=4), some()], '"c1;" (demo.m:103):'),
                             ([some(DET), some(DET), empty(), empty(before=4), some()], '"c4;" (after demo.m:102):'),
                             ([empty(before=4), some()], '"c1;":'), ([empty(), empty(before=4)], '"c2;":')]:
            self.assertIn(place, self.told((5, 5), Goal(AND, NONDET, parts)))

    def test_a_wrap_gives_the_true_value_only_by_a_coverage_count_that_is_too_wide_to_wrap(self):
        wide = 2**32 + 5
        for entered, body, ending in [
            ((5, 5), some(before=wide), f"5 starts (at csd 1 call_seqs) equal {wide} at its coverage point (at pd 2 count[0]) "
                                        f"only modulo 2^32; by the coverage count, the true value is {wide}"),
            ((5, 0), some(after=2**32), f"the true value is {2**32}"),
            ((5, 5), Goal(OR, NONDET, [some(after=2**32 - 1), some(after=6)]), "only modulo 2^32"),
            ((5, 5), Goal(OR, NONDET, [some(after=2**32 - 1), some(after=6)], after=5), "only modulo 2^32"),
            ((5, 5), Goal(OR, NONDET, [some(after=2**32 - 1), some(after=6)], before=wide), f"the true value is {wide}"),
            ((5, 5), Goal(AND, NONDET, [Goal(OR, NONDET, [some(after=2**32 - 1), some(after=6)]), call(5, 5, after=wide)]), f"the true value is {wide}"),
        ]:
            self.assertRegex(self.told(entered, body), re.escape(ending) + "$")

    def test_only_a_wide_count_or_a_wrap_excuses_an_inequality(self):
        for count, unrelated, coverage, breaches in [(2**32 - 1, 1, 2, 1), (2**32, 1, 2, 0), (2**32, 1, 1, 0), (7, 2**32 + 1, 2, 0), (7, 2**32 + 1, 1, 0)]:
            findings = self.drawn(*flow.pair({"a": ((2, 2), Goal(AND, NONDET, [some(SEMIDET, after=count), some()])),
                                              "b": ((1, 1), some(before=unrelated))}, coverage=coverage))
            self.assertEqual([f["code"] for f in findings].count("flow-mismatch"), breaches)

    def test_no_port_count_is_blamed_where_either_of_two_calls_could_be_wrong(self):
        for call_seqs, ending in [(2, "exits of call site dynamic 2 (at csd 2 exits) should be 4, not 3"), (0, "(at ps 2 count[0])")]:
            def enter_again(b, _):
                next(r for r in b.records if r["record"] == "csd").update(call_seqs=call_seqs)
                b.header["call_seqs"] = call_seqs
                b.call("root", 0, "again", "main", exits=3)
            self.assertRegex(self.told((2, 2), some(DET, before=6, after=6), enter_again, coverage=1), re.escape(ending) + "$")

    def test_the_work_of_naming_counters_is_limited(self):
        def body():
            return Goal(AND, DET, [some(DET, before=2), *(call(1, 1, DET) for _ in range(1000))])

        findings = self.drawn(*flow.pair({f"p{i}": ((1, 1), body()) for i in range(5)}))
        self.assertEqual(["one change" in f["message"] for f in findings], [True, True, True, False, False])

    def test_the_two_places_of_a_duplicate_path(self):
        b, modules = flow.builder({"main": ((1, 1), Goal(SWITCH, DET, [call(0, 0, before=0), call(1, 1, before=1, after=1), call(0, 0, after=0)]))})
        profile, bodies = b.build(), procrep.write(modules, "6").data
        t = codec.tables(profile)
        t["css"][4].update(goal_path=b"s2-8;")
        t["ps"][2]["points"][3].update(goal_path=b"s2-7;")
        w = codec.write(profile)
        point, site = self.verdicts(profile, bodies)[0]["findings"]
        self.assertEqual([(f["offset"], f["other_offset"], f["procedure"]) for f in [point, site]],
                         [(w.at("ps", 2, "goal_path", nth=3), w.at("ps", 2, "goal_path", nth=2), "demo.main/2-0"),
                          (w.at("css", 4, "goal_path"), w.at("css", 3, "goal_path"), "demo.main/2-0")])
        self.assertIn('"s2-7;" leads to the same goal as the path "s2-9;" of another coverage point', point["message"])
        self.assertIn('the path "s2-8;"', site["message"])


class AnotherBuild(FlowCase):
    def test_a_body_that_the_profile_lacks(self):
        profile, modules = procrep.pair("6")
        codec.tables(profile)["ps"][3]["label"].update(def_module=b"other")
        [finding] = self.verdicts(profile, procrep.write(modules, "6").data, status=1)[1]["findings"]
        self.assertIn("demo.main/2-0: the profile has no such procedure", finding["message"])


class Exemptions(FlowCase):
    def summary(self, edit):
        b, modules = flow.builder(flow.example(then=4))
        edit(b, modules[0]["bodies"][0])
        own, other = self.verdicts(b.build(), procrep.write(modules, "6").data, status=0)
        self.assertEqual("flow-mismatch" in [f["code"] for f in own["findings"]], other["flow"]["checked"] > 0)
        return other["flow"]

    def test_whole_files(self):
        self.assertEqual(self.summary(lambda b, _: None), {"checked": 1, "skipped": 4})
        for words, edit in [("exceptions", lambda b, _: b.call("root", 0, "other", "callee", excps=1, call_seqs=1)),
                            ("repaired", lambda b, _: b.proc("lost", module=b"lost+found")),
                            ("threads", lambda b, _: (b.proc("spawn", module=b"thread"), b.call("root", 0, "t", "spawn")))]:
            self.assertIn(words, self.summary(edit)["exemption"])
        self.assertEqual(self.summary(lambda b, _: b.proc("spawn", module=b"thread"))["checked"], 1)

    def test_a_label_that_stands_twice_in_either_file(self):
        self.assertEqual(self.summary(lambda b, _: b.proc("twin", name=b"main"))["checked"], 0)
        b, modules = flow.builder(flow.example(then=4))
        other = self.verdicts(b.build(), procrep.write([*modules, {**modules[0], "name": b"other"}], "6").data, status=0)[1]
        self.assertEqual((other["flow"]["checked"], other["resolved"]["procedures"]), (0, 1))

    def test_a_closure_of_unify(self):
        def enter_by(kind, label):
            def edit(b, body):
                body["label"].update(label)
                b.proc("apply", [kind])
                b.call("root", 0, "apply", "apply")
                b.nodes["apply"]["slots"][0]["csds"].append(b.nodes["root"]["slots"][0]["csds"].pop(0))
            return self.summary(edit)["checked"]
        for label in [samples.UNIFY, {"module": b"builtin", "name": b"unify_tuple"}]:
            self.assertEqual((enter_by("higher-order", label), enter_by("special", label)), (0, 1))

    def test_what_such_a_closure_calls_and_the_static_counts_of_other_types(self):
        for kind, expected in [("higher-order", []), ("special", ["demo.main/2-0", "Unify for demo.u/0"])]:
            b, modules = flow.builder({"main": ((1, 1), Goal(TEST, DET, after=2)), "u": ((1, 1), Goal(TEST, DET, after=2))}, coverage=1)
            b.procs["u"]["label"].update(samples.UNIFY, type_name=b"u")
            b.proc("apply", [kind])
            b.proc("t", ["method"], **samples.UNIFY)
            b.call("root", 0, "apply", "apply")
            b.call("apply", 0, "t", "t")
            b.nodes["t"]["slots"][0]["csds"].append(b.nodes["root"]["slots"][0]["csds"].pop(0))
            findings = self.drawn(b.build(), procrep.write(modules, "6").data)
            self.assertCountEqual([f["procedure"] for f in findings if f["code"] == "flow-mismatch"], expected)

    def test_a_catch_was_called_as_often_as_its_call_seqs_say(self):
        for call_seqs, expected in [(1, []), (2, ["flow-mismatch"])]:
            b, modules = flow.builder({"main": ((1, 3), Goal(CALL, MULTI, ports=(1, 3)))})
            b.procs["callee"]["label"].update(samples.CATCH)
            b.records[-1].update(exits=3, fails=1, redos=1, call_seqs=call_seqs)
            profile = b.build()
            profile[0]["call_seqs"] = 1 + call_seqs
            modules[0]["bodies"][0]["goal"] = (CALL, MULTI, b"exception", b"builtin_catch", [1, 2], 100)
            self.assertEqual([f["code"] for f in self.drawn(profile, procrep.write(modules, "6").data)], expected)

    def test_deep_tail_recursion(self):
        for call_seqs, points, checked in [(0, None, 0), (9, None, 1), (0, 1, 1)]:
            b, modules = flow.builder({"main": ((1, 1), Goal(CALL, DET, before=points, ports=(0, 0)))})
            b.procs["callee"]["label"].update(name=b"other")
            b.procs["main"]["label"].update(name=b"callee")
            next(record for record in b.records if record["id"] == ("main", 0)).update(callee="main")
            b.call("main", 0, "main", exits=9, call_seqs=call_seqs)
            self.assertEqual(self.verdicts(b.build(), procrep.write(modules, "6").data, status=0)[1]["flow"]["checked"], checked)

    def test_a_body_whose_rules_outweigh_its_counters(self):
        body = Goal(CALL, SEMIDET, ports=(3, 1))
        for depth in range(1, 301):
            body = Goal(NOT, SEMIDET, [body])
            if depth in (2, 72, 76, 300):  # Each negation takes a sum and two comparisons, and there are 7 numbers.
                self.assertEqual(self.verdicts(*flow.pair({"main": ((3, 1), body)}), status=0)[1]["flow"]["checked"], depth < 74)


class Generated(FlowCase):
    def test_pairs_pass_and_have_the_size_asked_for(self):
        rng, names, sizes = random.Random(4), [], []
        for seed in range(36):
            names.append(f"{seed}.data")
            sizes.append(rng.choice([0, 1, 7, 100, 1500]))
            self.run_tool("generate", "--pair", "--seed", seed, "--nodes", sizes[-1], "--version", codec.version_for(seed), "-o", names[-1],
                          "--dialect", ["5b", "5c", "6"][seed % 3], "--coverage", ["none", "static", "dynamic"][seed // 3 % 3])
        verdicts = self.lines("validate", "--pair", "--strict", "--allow", "static-coverage", "--json", *names)
        self.assertEqual({f["code"] for verdict in verdicts for f in verdict["findings"]}, {"static-coverage"})
        self.assertGreater(sum(verdict["flow"]["checked"] for verdict in verdicts[1::2]), sum(sizes) / 2)
        for seed, size in enumerate(sizes[:9]):
            self.assertEqual(codec.decode((self.dir / names[seed]).read_bytes())[0]["sizes"]["csd"], size)
            self.assertIn(f"dialect {['5b', '5c', '6'][seed % 3]},", self.run_tool("dump", f"{seed}.procrep").out)

    def test_the_bodies_have_every_kind_of_goal_and_the_run_every_kind_of_port(self):
        self.run_tool("generate", "--pair", "--nodes", 5000, "-o", "x.data")
        listing = self.run_tool("dump", "x.procrep").out
        for words in ["disjunction, nondet", "disjunction, cc_multi", "switch that can fail", "negation", "q!;", "erroneous",
                      "failure", "method call", "higher-order call", "call builtin.unify"]:
            self.assertIn(words, listing)
        csds = codec.tables(codec.decode((self.dir / "x.data").read_bytes()))["csd"].values()
        self.assertTrue(any(csd.get("redos") for csd in csds) and any(csd.get("exits", 0) > csd.get("call_seqs", 0) + csd.get("fails", 0) > 0 for csd in csds))
        self.assertRegex(self.run_tool("stats", "x.data").out, r"[1-9]\d* of more than one context")

    def test_runs_of_one_program_share_their_procrep(self):
        for name, args in [("a", ["--seed", 1]), ("b", ["--seed", 2, "--coverage", "none", "--version", 8])]:
            self.run_tool("generate", "--pair", "--program-seed", 5, "--procs", 30, *args, "-o", f"{name}.data")
        self.assertEqual((self.dir / "a.procrep").read_bytes(), (self.dir / "b.procrep").read_bytes())

    def test_it_replaces_only_a_generated_procrep(self):
        for _ in range(2):
            self.run_tool("generate", "--pair", "-o", "x.data")
        real = self.file("y.procrep", (CORPUS / "pairs/healthy.procrep").read_bytes())
        self.assertIn("would replace a procrep", self.run_tool("generate", "--pair", "-o", "y.data", status=2).err)
        self.assertEqual((real.read_bytes(), (self.dir / "y.data").exists()), ((CORPUS / "pairs/healthy.procrep").read_bytes(), False))
        self.assertIn("end in .data", self.run_tool("generate", "--pair", "-o", "-", status=2).err)
        self.assertIn("needs --pair", self.run_tool("generate", "--dialect", 6, "-o", "-", status=2).err)


class Real(FlowCase):
    def test_the_real_pair_passes_in_every_form(self):
        data, bodies = shared("healthy/mandelbrot.data").read_bytes(), shared("healthy/mandelbrot.procrep").read_bytes()
        for profile in [data, self.output("convert", "--to", 9, "-", stdin=data), self.output("canonicalize", "-", stdin=data),
                        self.output("convert", "--coverage", "none", "-", stdin=data, status=3),
                        shared("healthy/v9-static.data").read_bytes()]:
            _, other = self.verdicts(profile, bodies, "--strict", "--allow", "static-coverage", status=0)
            self.assertEqual(other["flow"], {"checked": 159, "skipped": 26})
