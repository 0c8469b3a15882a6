"""What the tests of repair share. The oracle is comparison.py, which uses no code of the product."""

import json
from collections import Counter

import codec
import comparison
import injuries
import rules
from cli.support import Case


def label_of(ps):
    return tuple(ps["label"].values())


def is_placeholder(ps):
    return ps["label"]["module"] == b"lost+found"


def start_of_statics(original):
    return min(ps.at for ps in original.tables["ps"].values())


def facts(tables, is_wanted=lambda record: True):
    """The names, coverage counts and edges that the wanted records give without a placeholder or a link."""
    t = {table: {key: r.fields for key, r in records.items() if is_wanted(r)} for table, records in tables.items()}
    names = {key: label_of(ps) for key, ps in t["ps"].items() if not is_placeholder(ps)}
    contexts = {key: names[pd["ps"]] for key, pd in t["pd"].items() if pd["ps"] in names}
    calls = {key: (contexts[csd["callee"]], comparison.counters_of(csd)) for key, csd in t["csd"].items()
             if csd["callee"] in contexts and comparison.counters_of(csd) not in comparison.LINKS}
    return {
        "names": Counter(names.values()),
        "coverage": Counter(tuple(pd["coverage"]) for pd in t["pd"].values() if any(pd.get("coverage", []))),
        "edges": Counter((name, calls[csd]) for key, name in contexts.items() for csd in codec.entries(t["pd"][key]) if csd in calls),
    }


class RepairCase(Case):
    def repaired(self, data, *args, status=3, **options):
        """The output, which must be valid and need no second repair, and the report."""
        done = self.run_tool("repair", "--json", *args, "-", "-o", "-", stdin=data, status=status, **options)
        self.assertTrue(rules.is_valid(done.stdout))
        self.assertTrue(self.output("repair", "-", stdin=done.stdout) == done.stdout)
        return done.stdout, json.loads(done.stderr)

    def judged(self, original, applied):
        """Injures and repairs. Nothing may be false. Returns the case, the output and the outcome."""
        case = comparison.Case(original, *injuries.apply(original.data, applied))
        out, report = self.repaired(case.file.file(), status=(0, 3))
        outcome = comparison.compare(case, 3 if report["lost"] else 0, report["outcome"], out)
        faults = ["wrong_credits", "false_under_placeholders", "false_claim", "raised"]
        self.assertEqual({fault: getattr(outcome, fault) for fault in faults if getattr(outcome, fault)}, {})
        return case, out, outcome

    def assert_survivors_kept(self, original, applied, least_share=1):
        """The share applies to the untouched calls, and to each kind of fact that untouched records give."""
        case, out, outcome = self.judged(original, applied)
        self.assertLessEqual(outcome.lost.total() + outcome.names_lost.total(), (1 - least_share) * outcome.untouched)
        truth, result = facts(original.tables), facts(comparison.records_of(out)[1])
        for kind, survived in facts(original.tables, case.holds).items():
            self.assertGreaterEqual((survived & result[kind]).total(), least_share * survived.total(), kind)
            self.assertEqual(result[kind] - truth[kind], Counter(), kind)
        return out
