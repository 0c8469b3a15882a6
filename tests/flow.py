"""Pairs made from bodies with counts, and spec/flow.md again, by search instead of by algebra.

It shares no code with the library: `outcomes` lists every (starts, successes) that a goal can have.
"""

import itertools
from dataclasses import dataclass, field

import procrep
import samples

FAILURE, SEMIDET, NONDET, ERRONEOUS, DET, MULTI, CC_NONDET, CC_MULTI = 0, 2, 3, 4, 6, 7, 10, 14
AND, OR, SWITCH, IF, NOT, SCOPE, TEST, CALL = 1, 2, 3, 4, 5, 6, 13, 17


@dataclass(eq=False)
class Goal:
    """A count of None is a counter that the goal lacks. A call has (calls, exits) as its ports."""

    tag: int
    det: int
    parts: list = field(default_factory=list)
    before: int = None
    after: int = None
    ports: tuple = None
    sequenced: bool = True

    def step(self, nth):
        return {AND: f"c{nth + 1};", OR: f"d{nth + 1};", SWITCH: f"s{nth + 1}-9;", IF: f"{'?te'[nth % 3]};", NOT: "~;",
                SCOPE: "q!;" if self.det != self.parts[0].det else "q;"}[self.tag]

    def walk(self, path=""):
        yield path.encode(), self
        for nth, part in enumerate(self.parts):
            yield from part.walk(path + self.step(nth))


def suits(det, starts, successes):
    return {FAILURE: successes == 0, ERRONEOUS: starts == successes == 0, DET: successes == starts,
            SEMIDET: successes <= starts, MULTI: successes >= starts, NONDET: True}[det & 7]


def by_parts(goal, most):
    parts = [outcomes(part, most) for part in goal.parts]
    every = range(most + 1)
    if goal.tag in (AND, SCOPE):
        pairs = {(n, n) for n in every}
        for part in parts:
            pairs = {(b, a) for b, between in pairs for start, a in part if start == between}
        return pairs
    if goal.tag == OR:
        pairs = {(n, 0) for n in every} if not parts else parts[-1]
        for part in reversed(parts[:-1]):
            pairs = {(b, a + more) for b, a in part for rest, more in pairs if (rest <= b if goal.det & 1 else rest == b - a)}
        return pairs
    if goal.tag == SWITCH:
        pairs = {(0, 0)}
        for part in parts:
            pairs = {(b + more_b, a + more_a) for b, a in pairs for more_b, more_a in part}
        return pairs if goal.det & 4 else {(n, a) for b, a in pairs for n in range(b, most + 1)}
    if goal.tag == IF:
        return {(b, then + other) for b, a in parts[0] for start, then in parts[1] if start == a for rest, other in parts[2]
                if (b - a <= rest <= b if goal.parts[0].det & 1 else rest == b - a)}
    if goal.tag == NOT:
        return {(b, b - a) for b, a in parts[0] if a <= b}
    return {goal.ports} if goal.ports else set(itertools.product(every, every))


def outcomes(goal, most):
    return {(b, a) for b, a in by_parts(goal, most)
            if max(b, a) <= most and suits(goal.det, b, a) and goal.before in (None, b) and goal.after in (None, a)}


def counters(calls, exits, sequenced=True):
    ports = {"exits": exits, "fails": max(calls - exits, 0), "redos": max(exits - calls, 0), "call_seqs": calls * sequenced}
    return {name: count % 2**32 for name, count in ports.items() if count}


def as_tuple(goal, lines):
    if goal.tag in (TEST, CALL):
        return (goal.tag, goal.det, *((1, 2) if goal.tag == TEST else (b"demo", b"callee", [1, 2])), lines[goal])
    parts = [as_tuple(part, lines) for part in goal.parts]
    return (goal.tag, goal.det, *([([b"a"], part) for part in parts] if goal.tag == SWITCH else parts))


def add_procedure(b, name, entered, body):
    """Returns the procedure's body for the procrep. The nth goal is on line 100 + n."""
    goals = list(body.walk())
    lines = {goal: 100 + nth for nth, (_, goal) in enumerate(goals)}
    calls = [(path, goal) for path, goal in goals if goal.tag == CALL]
    b.proc(name, ["callee"] * len(calls))
    for site, (path, goal) in zip(b.records[len(b.records) - len(calls):], calls):
        site.update(goal_path=path, line=lines[goal])
    points = [{"goal_path": path, "type": kind, "count": count} for path, goal in goals
              for kind, count in [(1, goal.before), (0, goal.after)] if count is not None]
    b.procs[name]["points"] = points
    b.call("root", 0, name, name, **counters(*entered))
    b.nodes[name]["coverage"] = [point["count"] for point in points]
    for slot, (_, goal) in enumerate(calls):
        if goal.ports[0]:
            b.call(name, slot, (name, slot), "callee", **counters(*goal.ports, goal.sequenced))
    return {"key": name, "label": b.procs[name]["label"], "goal": as_tuple(body, lines), "det": body.det}


def builder(procedures, **layout):
    """`procedures` maps a name to its (calls, exits) and its body. Each runs in one context."""
    b = samples.Builder(**layout)
    b.proc("callee")
    bodies = [add_procedure(b, name, entered, body) for name, (entered, body) in procedures.items()]
    return b, [{"name": b"demo", "bodies": bodies}]


def pair(procedures, dialect="6", **layout):
    """The records of a profile, and the bytes of its procrep."""
    b, modules = builder(procedures, **layout)
    return b.build(), bytes(procrep.write(modules, dialect).data)


def example(then=3, scale=1):
    """For each of 5 solutions, a test chooses between two calls. It is right if `then` is 3."""
    return {"main": ((1, 5 * scale), Goal(AND, MULTI, [
        Goal(CALL, MULTI, ports=(1, 5 * scale)),
        Goal(IF, DET, [Goal(TEST, SEMIDET, after=then * scale), Goal(CALL, DET, ports=(3 * scale,) * 2),
                       Goal(CALL, DET, ports=(2 * scale,) * 2)])]))}


def random_goal(rng, depth):
    """Its determinisms need not agree with each other, since the rules do not ask that."""
    det = rng.choice([DET, DET, SEMIDET, SEMIDET, NONDET, NONDET, NONDET, MULTI, CC_NONDET, CC_MULTI] * 3 + [FAILURE, ERRONEOUS])
    tag = rng.choice([TEST, CALL] + [AND, OR, SWITCH, IF, NOT, SCOPE] * depth)
    count = {IF: 3, NOT: 1, SCOPE: 1, TEST: 0, CALL: 0, SWITCH: rng.randint(1, 3)}.get(tag, rng.randint(0, 3))
    return Goal(tag, det, [random_goal(rng, rng.randrange(depth)) for _ in range(count)])
