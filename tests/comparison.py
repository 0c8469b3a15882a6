"""Compares the repair of an injured profile with the original, using no code of the product.

Repair renumbers records, so calls are compared as multisets of their counters and callees' labels.

The format has no checksum, so some false counts are not held against a repair, and are reported as
"unseen". Each of these excuses one record:

- An injury that breaks no rule when applied alone gives the same false record.
- In the injured file, the record's place holds one that differs from it only in quanta, allocs,
  words or coverage counts. Such a record is "torn" if the damage goes on past its end.

A text conversion excuses nothing, because it shows which bytes it changed.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import codec
import injuries
import rules
from injuries import Injured, Injury
from rules import PLACEHOLDER, REMAINDER, Call, Counts, Summary

Fields = dict[str, Any]

COUNTER_NAMES = list(codec.COUNTERS)
CALL_SEQS = COUNTER_NAMES.index("call_seqs")
UNCHECKED_COUNTERS = ["quanta", "allocs", "words"]

# A link that repair makes has one exit. Like a call with no counters at all, it credits no cost.
LINKS = {(1, 0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 0, 0, 0)}


class Record(NamedTuple):
    at: int
    data: bytes
    fields: Fields


class Original:
    """A healthy profile, with the place of each record."""

    def __init__(self, name: str, data: bytes, focus: int | None = None) -> None:
        summary = rules.summarize(data)
        if summary is None:
            raise ValueError(f"{name} is not a valid profile")
        self.name, self.data, self.focus, self.summary = name, data, focus, summary
        self.labels = set(summary.labels)
        self.header, self.tables = records_of(data)

    def call(self, csd: Record) -> Call:
        return self.summary.calls[csd.fields["id"] - 1]

    def callee_records(self, csd: Record) -> tuple[Record, Record]:
        pd = self.tables["pd"][csd.fields["callee"]]
        return pd, self.tables["ps"][pd.fields["ps"]]


def records_of(data: bytes) -> tuple[Fields, dict[str, dict[int, Record]]]:
    """Returns the header, and each table's records by id."""
    profile, ends = codec.decode_with_offsets(data)
    tables: dict[str, dict[int, Record]] = {table: {} for table in codec.TABLES}
    for fields, start, end in zip(profile[1:], ends, ends[1:]):
        if fields["record"] in tables:
            tables[fields["record"]][fields["id"]] = Record(start, data[start:end], fields)
    return profile[0], tables


def counters_of(csd: Fields) -> Counts:
    return tuple(csd.get(name, 0) for name in COUNTER_NAMES)


def only_counters(calls: Counter[Call]) -> Counter[Counts]:
    return Counter(counters for counters, _ in calls.elements())


def checked_fields(fields: Fields) -> Fields:
    """Returns what the rules can see of a record, which includes how many coverage counts it has."""
    seen = {key: value for key, value in fields.items() if key not in UNCHECKED_COUNTERS}
    points = [(point["goal_path"], point["type"]) for point in fields.get("points", [])]
    return {**seen, "coverage": len(fields.get("coverage", [])), "points": points}


def read_in_place(original: Original, record: Record, file: Injured, at: int) -> tuple[Fields, bool] | None:
    """Returns the record at `at` and whether it is torn, if no rule can tell it from `record`."""
    if file.data[at] != record.data[0]:
        return None
    reader = codec.Reader(file.data[at:at + len(record.data) + 2 * injuries.MOST_SMALL_BYTES], 0)
    try:
        fields = codec.read_record(reader, original.header)
    except IndexError:
        return None
    if checked_fields(fields) != checked_fields(record.fields) or max(counters_of(fields)) >= 2**32:
        return None
    end = record.at + len(record.data)
    return fields, not file.data.startswith(original.data[end:end + 2], at + reader.at)


@dataclass
class Case:
    """An injured file, and what is known of it before it is repaired."""

    original: Original
    file: Injured
    injuries: list[Injury]

    def holds(self, record: Record) -> bool:
        return self.file.holds(record.at, record.data)

    def untouched_csds(self) -> list[Record]:
        return [csd for csd in self.original.tables["csd"].values() if self.holds(csd)]

    def harmless_versions(self) -> list[Summary]:
        """Summarizes the file under each injury that breaks no rule when it is the only one."""
        several = self.injuries if len(self.injuries) > 1 else []
        alone = (injuries.apply(self.original.data, [injury])[0].file() for injury in several)
        return [summary for summary in map(rules.summarize, alone) if summary]

    def unseen_changes(self, table: str) -> list[tuple[Record, Fields, bool]]:
        """Lists each record that changed only where no rule looks, what it became, and whether it is torn."""
        file = Injured(self.file.data, self.file.runs)
        touched = (record for record in self.original.tables[table].values() if not file.holds(record.at, record.data))
        readings = ((record, read_in_place(self.original, record, file, at))
                    for record in touched for at in file.places(record.at))
        return [(record, *reading) for record, reading in readings if reading]

    def excused_calls(self) -> tuple[Counter[Call], set[Counts]]:
        """Returns the false calls that are excused, and the counters of the torn ones among them."""
        changes = self.unseen_changes("csd")
        calls = Counter((counters_of(fields), self.original.call(csd)[1]) for csd, fields, _ in changes)
        for version in self.harmless_versions():
            calls |= version.call_set - self.original.summary.call_set
        return calls, {counters_of(fields) for _, fields, is_torn in changes if is_torn}


@dataclass
class Outcome:
    """What a repair got wrong. All of it is empty for a repair that gives the original back."""

    status: int
    failure: str = ""
    is_exact: bool = False
    untouched: int = 0
    lost: Counter[Counts] = field(default_factory=Counter)
    wrong_credits: Counter[Call] = field(default_factory=Counter)
    false_under_placeholders: Counter[Counts] = field(default_factory=Counter)
    unseen: Counter[Counts] = field(default_factory=Counter)
    torn: int = 0
    names_lost: Counter[Counts] = field(default_factory=Counter)
    false_claim: str = ""
    raised: dict[str, int] = field(default_factory=dict)

    def share_lost(self) -> float:
        return self.lost.total() / self.untouched if self.untouched else 0


def without_links(calls: Counter[Call]) -> Counter[Call]:
    return Counter({call: count for call, count in calls.items() if call[0] not in LINKS and call[1] != REMAINDER})


def find_false_calls(case: Case, repaired: Summary, outcome: Outcome) -> None:
    """A label that damage has misspelled names no real procedure, so it is treated as a placeholder."""
    truth = case.original.summary.call_set
    extra = without_links(repaired.call_set - truth)
    named = Counter({call: count for call, count in extra.items() if call[1] in case.original.labels})
    unnamed = only_counters(extra - named)
    if unnamed:
        unnamed -= only_counters(truth - repaired.call_set)
    if named or unnamed:
        excused, torn = case.excused_calls()
        outcome.wrong_credits = named - excused
        outcome.false_under_placeholders = unnamed - only_counters(excused - named)
        outcome.unseen = only_counters(named & excused) + (unnamed - outcome.false_under_placeholders)
        outcome.torn = len(torn & outcome.unseen.keys())


def find_lost_names(case: Case, untouched: list[Record], repaired: Summary) -> Counter[Counts]:
    unnamed = Counter(counters for counters, label in repaired.calls if label == PLACEHOLDER and counters not in LINKS)
    suspects = (csd for csd in untouched if case.original.call(csd)[0] in unnamed)
    nameable = Counter(case.original.call(csd) for csd in suspects if all(map(case.holds, case.original.callee_records(csd))))
    return only_counters(nameable - repaired.call_set) & unnamed


def is_true_of(claim: str, truth: bytes, output: bytes, repaired: Summary) -> bool:
    if claim == "restored":
        return output == truth
    counts = rules.summarize(truth)
    return counts is not None and (counts.counter_set, counts.coverage_set) == (repaired.counter_set, repaired.coverage_set)


def is_false_claim(case: Case, claim: str, output: bytes, repaired: Summary) -> bool:
    """Injuries that break no rule make another valid profile, and a claim may be true of that one instead."""
    data = case.original.data
    if claim not in ("restored", "measurements-intact") or is_true_of(claim, data, output, repaired):
        return False
    unseen = [injury for injury in case.injuries if rules.is_valid(injuries.apply(data, [injury])[0].file())]
    return not is_true_of(claim, injuries.apply(data, unseen)[0].file(), output, repaired)


def sum_of(counts: Iterable[Counts], name: str) -> int:
    index = COUNTER_NAMES.index(name)
    return sum(counters[index] for counters in counts)


def find_raised_totals(original: Original, repaired: Summary, unseen: Counter[Counts]) -> dict[str, int]:
    """A remainder may hold the quanta that the original's header has beyond those of its calls."""
    excess = {name: repaired.total(COUNTER_NAMES.index(name)) - original.summary.total(COUNTER_NAMES.index(name))
              for name in ["call_seqs", *UNCHECKED_COUNTERS]}
    spare = original.header["user_quanta"] - original.summary.total(COUNTER_NAMES.index("quanta"))
    excess["quanta"] -= min(spare, sum_of((counters for counters, label in repaired.calls if label == REMAINDER), "quanta"))
    for name in UNCHECKED_COUNTERS:
        excess[name] -= sum_of(unseen.elements(), name)
    return {name: amount for name, amount in excess.items() if amount > 0}


def compare_valid(case: Case, status: int, repaired: Summary) -> Outcome:
    untouched = case.untouched_csds()
    outcome = Outcome(status, untouched=len(untouched))
    outcome.lost = Counter(case.original.call(csd)[0] for csd in untouched) - repaired.counter_set
    find_false_calls(case, repaired, outcome)
    outcome.names_lost = find_lost_names(case, untouched, repaired)
    outcome.raised = find_raised_totals(case.original, repaired, outcome.unseen)
    return outcome


def compare(case: Case, status: int, claim: str, output: bytes) -> Outcome:
    """A repair that gives no valid file loses every untouched call."""
    if status in (0, 3) and output == case.original.data:
        return Outcome(status, is_exact=True)
    repaired = rules.summarize(output) if status in (0, 3) else None
    if repaired:
        outcome = compare_valid(case, status, repaired)
        outcome.false_claim = claim if is_false_claim(case, claim, output, repaired) else ""
        outcome.failure = "" if (status == 0) == (claim == "restored") else f"exit status {status} for {claim}"
        return outcome
    failure = "the output is not valid" if status in (0, 3) else "" if status == 1 else f"exit status {status}"
    lost = Counter(case.original.call(csd)[0] for csd in case.untouched_csds())
    return Outcome(status, failure, untouched=lost.total(), lost=lost)


def total_below(summary: Summary, label: int) -> int:
    """Sums the call_seqs of the calls to a procedure and of all that its contexts reach."""
    calls_from: dict[int, list[int]] = {}
    for index, (caller, _) in enumerate(summary.edges):
        calls_from.setdefault(caller, []).append(index)
    waiting = [index for index, call in enumerate(summary.calls) if call[1] == label]
    reached = set(waiting)
    while waiting:
        below = calls_from.pop(summary.edges[waiting.pop()][1], [])
        reached.update(below)
        waiting += below
    return sum(summary.calls[index][0][CALL_SEQS] for index in reached)
