"""The two kinds of healthy call whose port counts do not add up to their call_seqs."""

import itertools

import codec
import samples
from cli.support import Case
from samples import CATCH, UNIFY

TUPLES = [{"module": b"builtin", "name": name, "arity": arity}
          for name, arity in [(b"unify_tuple", 2), (b"compare_tuple", 3), (b"compare_rep_tuple", 3)]]
THREE_SOLUTIONS = {"exits": 3, "fails": 1, "redos": 1, "call_seqs": 1}
NO_SOLUTION = {"fails": 1, "redos": 1, "call_seqs": 1}
MIXED_TYPES = {"exits": 1000, "call_seqs": 10}


class Counting(Case):
    def check_healthy(self, label, kind, counters, calls):
        data = codec.encode(samples.one_call(label, kind, **counters))
        self.assertEqual(self.codes(data), [])
        self.assertEqual(self.output("repair", "-", stdin=data), data)
        rows = self.lines("top", "--json", "-", stdin=data)
        self.assertEqual(sorted((row["calls"], row["calls_made"]["max"], row["wrapped"]) for row in rows),
                         sorted([(0, 1, False), (1, calls, False), (calls, 0, False)]))
        self.assertIn(f"calls={calls} ", self.run_tool("export", "--format", "callgrind", "-", stdin=data).out.split("main")[-1])
        tree = self.run_tool("graph", "--format", "tree", "-", stdin=data).out
        self.assertIn(f": {calls:,} call", tree.splitlines()[2])

    def test_a_catch_is_called_once(self):
        for mode, counters in itertools.product([4, 5], [THREE_SOLUTIONS, NO_SOLUTION]):
            self.check_healthy({**CATCH, "mode": mode}, "normal", counters, 1)

    def test_a_closure_is_called_as_often_as_its_ports_say(self):
        for label in [UNIFY, {**UNIFY, "name": b"__Compare__"}, *TUPLES]:
            self.check_healthy(label, "higher-order", MIXED_TYPES, 1000)

    def test_the_same_counters_on_any_other_call_are_an_error(self):
        for label, kind, counters in [
            *(({**CATCH, **change}, "normal", THREE_SOLUTIONS)
              for change in [{"mode": 3}, {"mode": 6}, {"arity": 2}, {"module": b"demo"}, {"kind": "function"}]),
            (CATCH, "normal", {**THREE_SOLUTIONS, "fails": 2}),
            (CATCH, "normal", {**THREE_SOLUTIONS, "fails": 2, "redos": 2}),
            *((UNIFY, kind, MIXED_TYPES) for kind in ["normal", "special", "method"]),
            ({**UNIFY, "name": b"__Index__"}, "higher-order", MIXED_TYPES),
            ({"name": b"__Unify__"}, "higher-order", MIXED_TYPES),
            (UNIFY, "higher-order", {"exits": 10, "call_seqs": 1000}),
        ]:
            with self.subTest((label, kind, counters)):
                self.assertEqual(self.codes(codec.encode(samples.one_call(label, kind, **counters))), ["calls-mismatch"])

    def test_repair_of_another_fault_leaves_these_counters_alone(self):
        for label, counters in [(CATCH, THREE_SOLUTIONS), (UNIFY, MIXED_TYPES)]:
            profile = samples.one_call(label, "higher-order", **counters)
            codec.tables(profile)["css"][2]["goal_path"] = b"nowhere"
            after = codec.decode(self.output("repair", "-", stdin=codec.encode(profile), status=3))
            self.assertEqual(codec.tables(after)["csd"], codec.tables(profile)["csd"])

    def test_repair_keeps_them_where_the_name_of_the_callee_is_lost(self):
        for label, counters in [(CATCH, THREE_SOLUTIONS), (UNIFY, MIXED_TYPES)]:
            profile = samples.one_call(label, "higher-order", **counters)
            w = codec.write(profile)
            after = codec.decode(self.output("repair", "-", stdin=bytes(w.data[:w.at("ps", 1, "tag")]), status=3))
            self.assertEqual(codec.tables(after)["csd"], codec.tables(profile)["csd"])

    def test_the_generator_makes_both_kinds(self):
        t = codec.tables(codec.decode(self.generated(1, 5000, "--procs", 40)))
        odd = {t["ps"][t["pd"][c["callee"]]["ps"]]["label"]["name"] for c in t["csd"].values()
               if c.get("call_seqs", 0) not in (0, sum(c.get(k, 0) for k in ["exits", "fails", "excps"]) - c.get("redos", 0))}
        self.assertIn(b"builtin_catch", odd)
        self.assertTrue(odd & {b"__Unify__", b"__Compare__"})
