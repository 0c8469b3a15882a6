import copy
import hashlib
import itertools
import random

import codec
import rules
import samples
import shapes
from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, Case, shared
from meaning import respelled, same_meaning


def variants(value):
    """Copies of a value, each with one number or string changed."""
    if isinstance(value, int):
        yield value ^ 1
    elif isinstance(value, bytes):
        yield value + b"t;"
    elif isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            for other in variants(value[key]):
                changed = copy.copy(value)
                changed[key] = other
                yield changed


def weighted_tangle(rng):
    """A tangle whose weights depend on the exits, and may wrap."""
    profile = samples.tangle(rng)
    profile[0]["call_seqs"] = 0
    for csd in codec.tables(profile)["csd"].values():
        csd.update(exits=rng.choice([1, 1, 1, 1, 4, 2**32 - 1]), call_seqs=0)
    return profile


def ring_links(*lengths):
    starts = itertools.accumulate(lengths, initial=0)
    return [(start + i, start + (i + 1) % n) for start, n in zip(starts, lengths) for i in range(n)]


def rings(*lengths):
    return samples.siblings(ring_links(*lengths), sum(lengths))


def all_call_all(count):
    return samples.siblings(list(itertools.permutations(range(count), 2)), count)


def regular(rng):
    """Siblings with equally many arcs in and out. Refinement seldom splits them, and trials differ."""
    count = rng.randint(4, 12)
    return samples.siblings([link for _ in range(rng.randint(2, 3))
                             for link in enumerate(rng.sample(range(count), count))], count)


def nested(rng):
    """Equal PDs in a ring, each with rings of its own below it, and rings of twin PSs."""
    b = samples.Builder(coverage=2)
    b.proc("step", ["higher-order", "method"], points=1)
    b.call("root", 0, "main", "step")
    outer, inner = rng.randint(2, 4), [rng.randint(1, 4) for _ in range(rng.randint(1, 3))]
    for i in range(outer):
        b.call("main", 0, i, "step")
        b.call(i, 1, "main")
        for k in range(sum(inner)):
            b.call(i, 0, (i, k), "step")
            b.call((i, k), 1, i)
            b.nodes[i, k]["coverage"] = [int(rng.random() < 0.05)]
        for caller, callee in ring_links(*inner):
            b.call((i, caller), 0, (i, callee))
    for caller, callee in ring_links(outer):
        b.call(caller, 1, callee)
    for caller, callee in ring_links(*inner):
        b.proc(f"idle{caller}", [f"idle{callee}"], name=b"idle")
    return b.build()


class Canonical(Case):
    def canonical(self, data, status=0):
        return self.output("canonicalize", "-", stdin=data, status=status)

    def check_properties(self, data, rng, respellings=2):
        profile, canonical = codec.decode(data), self.canonical(data)
        self.assertEqual(self.canonical(canonical), canonical)
        result = codec.decode(canonical)
        self.assertTrue(same_meaning(profile, result))
        self.assertEqual(codec.encode(codec.laid_out(result)), canonical)
        for _ in range(respellings):
            self.assertEqual(self.canonical(codec.encode(respelled(profile, rng))), canonical)

    def test_generated_profiles(self):
        for seed in range(12):
            with self.subTest(seed):
                data = self.generated(seed, 20 + 60 * seed, "--version", codec.version_for(seed),
                                      "--coverage", ["none", "static", "dynamic"][seed % 3])
                self.check_properties(data, random.Random(seed))

    def test_real_profiles(self):
        for name in ["mandelbrot", "recursive", "v9-static"]:
            self.check_properties(shared(f"healthy/{name}.data").read_bytes(), random.Random(1), respellings=1)
        for path in shared("healthy").glob("*.data"):
            self.run_tool("canonicalize", path, "-o", "out.data")
            self.run_tool("canonicalize", "--check", "out.data")
            self.run_tool("diff", path, "out.data")

    def test_ties_give_one_answer_in_every_order(self):
        for make, count in [(samples.tangle, 150), (regular, 40), (nested, 20)]:
            for seed in range(count):
                rng = random.Random(seed)
                profile = make(rng)
                answers = {self.output("canonicalize", "-", stdin=codec.encode(respelled(profile, rng)),
                                       tool=PLAIN_TOOL) for _ in range(5)}
                self.assertEqual(len(answers), 1, (make.__name__, seed))
                self.assertTrue(same_meaning(profile, codec.decode(answers.pop())), (make.__name__, seed))

    def test_ties_that_only_the_wiring_breaks(self):
        chain = [(i, i + 1) for i in range(39)]
        for links, count in [([], 5), ([(0, 1), (1, 0)], 2), (chain, 40), ([(0, 0), (1, 2), (2, 2)], 3)]:
            self.check_properties(codec.encode(samples.siblings(links, count)), random.Random(count), 4)

    def test_ties_that_only_the_search_settles(self):
        two_way = ring_links(60) + [(b, a) for a, b in ring_links(60)]
        for profile in [samples.siblings([(0, 0), (0, 1), (1, 0), (1, 1)]), rings(3), rings(60), rings(6, 3, 3),
                        samples.siblings(two_way, 60), all_call_all(6)]:
            self.check_properties(codec.encode(profile), random.Random(1), 4)

    def test_a_symmetry_that_exchanges_two_ties_at_once(self):
        paths = [CORPUS / f"cases/{name}.data" for name in ["ambiguous", "ambiguous-scrambled"]]
        self.assertEqual(*(self.canonical(path.read_bytes()) for path in paths))
        self.check_properties(paths[0].read_bytes(), random.Random(1), 8)
        self.run_tool("diff", *paths)

    def test_the_costs_of_independent_symmetries_add_up(self):
        profile, rng = rings(*[2, 3, 5] * 200), random.Random(1)
        self.assertEqual(self.canonical(codec.encode(respelled(profile, rng))), self.canonical(codec.encode(profile)))

    def test_the_budget_ends_at_the_same_size_in_every_order(self):
        for profile, status in [(rings(1847), 0), (rings(1848), 2), (all_call_all(8), 0), (all_call_all(9), 2)]:
            answers = {self.output("canonicalize", "-", stdin=codec.encode(spelling), status=status, tool=PLAIN_TOOL)
                       for spelling in [profile, respelled(profile, random.Random(1))]}
            self.assertEqual(len(answers), 1)

    def test_a_search_over_the_budget_writes_nothing(self):
        profile = rings(1848)
        done = self.run_tool("canonicalize", "-", "-o", "out.data", stdin=codec.encode(profile), status=2)
        self.assertIn("error[ambiguous-order]", done.err)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_any_one_field_changes_the_bytes(self):
        profile = samples.sample()
        original, tried = self.canonical(codec.encode(profile)), 0
        allow = [word for code in ["calls-mismatch", "call-seqs-sum", "quanta-sum"] for word in ["--allow", code]]
        for changed in variants(profile):
            result = self.output("canonicalize", *allow, "-", stdin=codec.encode(changed), status=(0, 1), tool=PLAIN_TOOL) \
                if codec.coverage_of(changed[0]) == 2 else b""
            if result:
                tried += 1
                self.assertEqual(result == original, same_meaning(profile, changed))
                self.assertTrue(same_meaning(changed, codec.decode(result)))
        self.assertGreater(tried, 150)

    def test_agrees_with_a_plain_reading_of_the_spec(self):
        inputs = {path.name: path.read_bytes() for path in [*CORPUS.glob("valid/*.data"), *CORPUS.glob("cases/ambiguous*.data")]}
        for make, count in [(samples.tangle, 60), (weighted_tangle, 80), (samples.cycles, 40), (regular, 60), (nested, 30)]:
            for seed in range(count):
                rng = random.Random(seed)
                inputs[make.__name__, seed] = codec.encode(respelled(make(rng), rng))
        for name, data in inputs.items():
            with self.subTest(name):
                self.assertEqual(self.canonical(data), rules.canonical(data))

    def digest(self, inputs):
        return hashlib.sha256(b"".join(map(self.canonical, inputs))).hexdigest()[:16]

    def seeded_digest(self, make, seeds):
        return self.digest(codec.encode(make(random.Random(seed))) for seed in seeds)

    def test_the_bytes_never_change(self):
        for name, digest in [("valid/sample", "1604bde51b0bed38"), ("valid/twins", "fcf316021ff7f738"),
                             ("valid/ring", "88275d316135c0e9"), ("cases/ambiguous", "77250dc7a9a1b5df")]:
            self.assertEqual(self.digest([(CORPUS / f"{name}.data").read_bytes()]), digest)
        # The first digest is of the seeds that need no search, which release 0.1.0 also accepts.
        for make, searched, digests in [(samples.tangle, [12], ("b16f5128156e2aea", "09ba52e46878df49")),
                                        (samples.cycles, [1, 2, 3, 5, 6, 7, 9, 10, 11, 16, 17, 18, 19, 23, 24, 26, 27, 28, 29, 33, 34, 36, 38],
                                         ("50060b5d6283022c", "94bdb75ac89fe356"))]:
            self.assertEqual(self.seeded_digest(make, [seed for seed in range(40) if seed not in searched]), digests[0])
            self.assertEqual(self.seeded_digest(make, searched), digests[1])
        for make, digest in [(regular, "431de5eaf7c36de1"), (nested, "1789d5f7efa732fa")]:
            self.assertEqual(self.seeded_digest(make, range(40)), digest)

    def test_a_deep_chain_needs_no_stack(self):
        data = shapes.chain(200000, closed=True)
        self.assertEqual(self.canonical(data), data)

    def test_check_and_refusals(self):
        self.assertIn("not canonical", self.run_tool("canonicalize", "--check", SAMPLE, status=1).out)
        done = self.run_tool("canonicalize", CORPUS / "invalid/shared-csd.data", "-o", "out.data", status=1)
        self.assertRegex(done.err, r"(?s)error\[shared-csd\].*deepdata repair")
        for args in [(SAMPLE,), ("--check", SAMPLE, "-o", "x"), (SAMPLE, SAMPLE, "-o", "x")]:
            self.run_tool("canonicalize", *args, status=2)


class Diff(Case):
    def account(self, a, b, status=1):
        return self.run_tool("diff", self.file("a", codec.encode(a)), self.file("b", codec.encode(b)), status=status).out

    def changed(self, edit):
        profile = samples.sample()
        edit(profile[0], codec.tables(profile))
        return self.account(samples.sample(), profile)

    def test_a_respelling_is_the_same(self):
        self.assertEqual(self.account(samples.sample(), respelled(samples.sample(), random.Random(1)), 0), "")

    def test_header_fields(self):
        self.assertEqual(self.changed(lambda h, t: h.update(program=b"./other", user_quanta=10, flags=0x2104)),
                         'header: program "./demo" -> "./other"\nheader: flags 0x2108 -> 0x2104\nheader: user_quanta 9 -> 10\n')

    def test_procedures(self):
        self.assertEqual(self.changed(lambda h, t: t["ps"][11]["label"].update(mode=2)),
                         "removed: demo.unused/2-1\nadded: demo.unused/2-2\n"
                         "changed: demo.main/2-0: call site 4: callee demo.unused/2-1 -> demo.unused/2-2\n")
        self.assertIn("demo.unused/2-1", self.changed(lambda h, t: t["css"][13].update(callee=2)))
        self.assertIn("added: and 16 more", self.account(samples.sample(), samples.wide(24)))

    def test_each_field_of_a_procedure(self):
        for edit, line in [
            (lambda ps, css: ps.update(file=b"a\x1b.m"), 'file "demo.m" -> "a\\x1b.m"'),
            (lambda ps, css: ps.update(line=12), "line 10 -> 12"),
            (lambda ps, css: ps.update(in_interface=0), "interface flag 1 -> 0"),
            (lambda ps, css: ps["points"].clear(), "coverage points 1 -> 0"),
            (lambda ps, css: ps["points"][0].update(type=1), "coverage point 0: type 0 -> 1"),
            (lambda ps, css: ps["points"][0].update(goal_path=b"t;"), 'coverage point 0: goal path "s1-3;" -> "t;"'),
            (lambda ps, css: css.update(kind="method"), "call site 0: kind normal -> method"),
            (lambda ps, css: css.update(type_subst=b"T = u"), 'call site 0: type substitution "T = int" -> "T = u"'),
            (lambda ps, css: css.update(file=b""), 'call site 0: file "tree.opt" -> "demo.m"'),
            (lambda ps, css: css.update(line=7), "call site 0: line 11 -> 7"),
            (lambda ps, css: css.update(goal_path=b"c2;"), 'call site 0: goal path "c1;" -> "c2;"'),
        ]:
            self.assertEqual(self.changed(lambda h, t: edit(t["ps"][11], t["css"][13])), f"changed: demo.unused/2-1: {line}\n")

    def test_a_static_coverage_count(self):
        other = samples.sample(coverage=1)
        codec.tables(other)["ps"][11]["points"][0].update(count=9)
        self.assertEqual(self.account(samples.sample(coverage=1), other), "changed: demo.unused/2-1: coverage point 0: count 0 -> 9\n")

    def test_long_strings_are_shown_where_they_differ(self):
        a, b = samples.sample(), samples.sample()
        codec.tables(a)["ps"][11].update(file=b"d" * 500 + b"1.m")
        codec.tables(b)["ps"][11].update(file=b"d" * 500 + b"2.m")
        self.assertEqual(self.account(a, b), 'changed: demo.unused/2-1: file "...{0}1.m" -> "...{0}2.m"\n'.format("d" * 20))

    def test_many_changes_are_counted(self):
        out = self.changed(lambda h, t: [record.update(line=99) for record in [*t["ps"].values(), *t["css"].values()]])
        self.assertIn("changed: demo.main/2-0: call site 2: line 13 -> 99\nchanged: demo.main/2-0: and 2 more fields\n", out)
        self.assertTrue(out.endswith("changed: and 3 more\n"), out)

    def test_caveats_go_to_standard_error(self):
        wrapped = self.file("w", (CORPUS / "valid/counter-wrapped.words.data").read_bytes())
        done = self.run_tool("diff", "w", "-", stdin=wrapped.read_bytes())
        self.assertEqual((done.out, done.err.count("note[counter-wrapped]")), ("", 2))
        self.file("r", self.output("repair", CORPUS / "invalid/zeroed-bytes.data", status=3))
        self.assertRegex(self.run_tool("diff", SAMPLE, "r", status=1).err, r"\Adeepdata: r: warning.*lacks measurements.*\n\Z")
        self.assertEqual(self.run_tool("diff", SAMPLE, SAMPLE).err, "")

    def test_a_proved_wrap_is_undone(self):
        a = samples.one_call({}, "normal", exits=3 * 10**9, fails=2 * 10**9, call_seqs=5 * 10**9 % 2**32)
        self.assertIn("call_seqs 5000000000 -> 1", self.account(a, samples.one_call({}, "normal")))

    def test_counters_and_the_place(self):
        self.assertEqual(self.changed(lambda h, t: t["csd"][7].update(allocs=3, words=9)),
                         "counters: demo.odd/2-0: allocs 0 -> 3, words 0 -> 9\n"
                         "the graphs first part in this calling context:\n"
                         "  Mercury runtime.Mercury runtime/0-0\n  demo.main/2-0\n  demo.even/2-0\n"
                         "  where the call from slot 0 to demo.odd/2-0 has allocs 0 -> 3\n")
        self.assertIn("coverage count 0 is 0 -> 5", self.changed(lambda h, t: t["pd"][4].update(coverage=[5])))
        self.assertIn("outer callers", self.account(codec.decode(shapes.chain(20)), codec.decode(shapes.chain(21))))

    def test_wiring_alone(self):
        self.assertIn("another of its contexts", self.account(samples.siblings([(0, 0), (1, 1)]), samples.siblings([(0, 1), (1, 0)])))

    def test_ties_that_only_the_search_settles(self):
        self.account(rings(3, 4), respelled(rings(4, 3), random.Random(1)), 0)
        self.account(rings(3), rings(1, 1, 1), 1)
        self.account(rings(3, 3), rings(6), 1)

    def test_without_a_canonical_form(self):
        ring = rings(1900)
        self.account(ring, ring, 0)
        self.assertIn("the graphs first part", self.account(ring, rings(*[2] * 950), 1))
        self.assertNotIn("the graphs first part", self.account(ring, rings(1901), 1))
        self.account(ring, rings(1898, 2), 2)

    def test_invalid_input(self):
        self.assertIn("truncated", self.run_tool("diff", SAMPLE, CORPUS / "invalid/truncated.number.data", status=1).err)
        self.run_tool("diff", SAMPLE, "absent", status=2)
        self.run_tool("diff", "-", "-", status=2)
