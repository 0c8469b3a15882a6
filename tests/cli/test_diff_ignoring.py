"""diff --ignore. test_canonical.py has the rest of diff."""

import codec
import samples
from cli.support import SAMPLE, Case, real


class Ignoring(Case):
    def test_each_word_ignores_just_its_own_differences(self):
        def quanta(header, t):
            header.update(user_quanta=40, instrument_quanta=7, ticks_per_second=60)
            t["csd"][3].update(quanta=11)
        changes = {"quanta": quanta, "program": lambda header, _: header.update(program=b"/bin/demo"),
                   "work": lambda _, t: t["csd"][2].update(words=99)}
        for changed in [["quanta"], ["program"], ["work"], ["quanta", "program"], ["quanta", "work"]]:
            profile = samples.sample()
            for name in changed:
                changes[name](profile[0], codec.tables(profile))
            for options in [["quanta"], ["program"], ["quanta,program"], ["program", "--ignore", "quanta"]]:
                left = [name for name in changed if name not in ",".join(options)]
                out = self.run_tool("diff", "--ignore", *options, SAMPLE, "-", stdin=codec.encode(profile), status=int(bool(left))).out
                self.assertEqual(("quanta" in out, "program" in out), ("quanta" in left, "program" in left))
        self.assertIn("takes quanta or program, not 'words'", self.run_tool("diff", "--ignore", "quanta,words", SAMPLE, SAMPLE, status=2).err)

    def test_two_real_runs(self):
        first, second, other = (real(f"healthy/parse-{name}.data") for name in ["run1", "run2", "in1"])
        self.run_tool("diff", first, second, status=1)
        self.run_tool("diff", "--ignore", "quanta,program", first, second)
        self.run_tool("diff", "--ignore", "quanta,program", first, other, status=1)
