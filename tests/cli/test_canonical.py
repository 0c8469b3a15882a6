import collections
import copy
import hashlib
import random

import canonical_form
import codec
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
                data = self.generated(seed, 20 + 60 * seed, "--version", 8 + seed % 2,
                                      "--coverage", ["none", "static", "dynamic"][seed % 3])
                self.check_properties(data, random.Random(seed))

    def test_real_profiles(self):
        for name in ["mandelbrot", "recursive", "v9-static"]:
            self.check_properties(shared(f"healthy/{name}.data").read_bytes(), random.Random(1), respellings=1)
        for path in shared("healthy").glob("*.data"):
            self.run_tool("canonicalize", path, "-o", "out.data")
            self.run_tool("canonicalize", "--check", "out.data")
            self.run_tool("diff", path, "out.data")

    def test_tangles_give_one_answer_in_every_order(self):
        outcomes = collections.Counter()
        for seed in range(150):
            rng = random.Random(seed)
            profile = samples.tangle(rng)
            answers = {self.output("canonicalize", "-", stdin=codec.encode(respelled(profile, rng)),
                                   status=(0, 2), tool=PLAIN_TOOL) for _ in range(5)}
            self.assertEqual(len(answers), 1, seed)
            [canonical] = answers
            outcomes[bool(canonical)] += 1
            self.assertTrue(not canonical or same_meaning(profile, codec.decode(canonical)), seed)
        self.assertGreater(outcomes[True], 140)

    def test_ties_that_only_the_wiring_breaks(self):
        chain = [(i, i + 1) for i in range(39)]
        for links, count in [([], 5), ([(0, 1), (1, 0)], 2), (chain, 40), ([(0, 0), (1, 2), (2, 2)], 3)]:
            self.check_properties(codec.encode(samples.siblings(links, count)), random.Random(count), 4)

    def test_a_tie_among_its_own_callers_is_refused_in_every_order(self):
        profile = samples.siblings([(0, 0), (0, 1), (1, 0), (1, 1)])
        for seed in range(12):
            self.canonical(codec.encode(respelled(profile, random.Random(seed))), 2)

    def test_a_ring_of_equals_is_refused(self):
        done = self.run_tool("canonicalize", CORPUS / "valid/ring.data", "-o", "out.data", status=2)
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
        inputs = {path.name: path.read_bytes() for path in sorted(CORPUS.glob("valid/*.data"))}
        for make, count in [(samples.tangle, 60), (weighted_tangle, 80), (samples.cycles, 40)]:
            for seed in range(count):
                rng = random.Random(seed)
                inputs[make.__name__, seed] = codec.encode(respelled(make(rng), rng))
        for name, data in inputs.items():
            with self.subTest(name):
                expected = canonical_form.canonical(codec.decode(data))
                self.assertEqual(self.canonical(data, 0 if expected else 2), expected or b"")

    def test_the_bytes_never_change(self):
        for name, digest in [("sample", "1604bde51b0bed38"), ("twins", "fcf316021ff7f738")]:
            self.assertEqual(hashlib.sha256(self.canonical((CORPUS / f"valid/{name}.data").read_bytes())).hexdigest()[:16], digest)
        for make, digest in [(samples.tangle, "b16f5128156e2aea"), (samples.cycles, "50060b5d6283022c")]:
            forms = b"".join(self.canonical(codec.encode(make(random.Random(seed))), (0, 2)) for seed in range(40))
            self.assertEqual(hashlib.sha256(forms).hexdigest()[:16], digest)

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
                         "other source position, call sites or coverage points: demo.main/2-0\n")
        self.assertIn("demo.unused/2-1", self.changed(lambda h, t: t["css"][13].update(callee=2)))
        self.assertIn("added: and 16 more", self.account(samples.sample(), samples.wide(24)))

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

    def test_without_a_canonical_form(self):
        ring = samples.siblings([(0, 1), (1, 2), (2, 0)], 3)
        self.account(ring, ring, 0)
        self.account(ring, samples.siblings([(0, 0), (1, 1), (2, 2)], 3), 1)
        self.account(samples.siblings([(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)], 6),
                     samples.siblings([(i, (i + 1) % 6) for i in range(6)], 6), 2)

    def test_invalid_input(self):
        self.assertIn("truncated", self.run_tool("diff", SAMPLE, CORPUS / "invalid/truncated.number.data", status=1).err)
        self.run_tool("diff", SAMPLE, "absent", status=2)
        self.run_tool("diff", "-", "-", status=2)
