"""Small profiles, built from named procedures and contexts."""

import codec

ROOT = b"Mercury runtime"


class Builder:
    def __init__(self, version=9, coverage=2, word_size=8):
        self.header = {"record": "header", "version": version, "program": b"./demo",
                       "flags": word_size | 0x100 | coverage << 12, "ticks_per_second": 100,
                       "instrument_quanta": 2, "user_quanta": 9, "call_seqs": 0, "root": "root"}
        self.records, self.procs, self.nodes = [], {}, {}
        self.proc("root", ["callback"], name=ROOT, module=ROOT, file=ROOT)
        self.records[-1].update(file=ROOT, line=0, goal_path=b"")
        self.procs["root"].update(line=0)
        self.procs["root"]["label"]["arity"] = 0
        self.node("root", "root")

    def proc(self, key, sites=(), points=0, name=None, module=b"demo", file=b"demo.m", **label):
        """A site is a kind of call, or the procedure that it calls normally."""
        self.procs[key] = {
            "record": "ps", "id": key, "file": file, "line": 10, "in_interface": 1,
            "label": {"kind": "predicate", "module": module, "def_module": module,
                      "name": name or key.encode(), "arity": 2, "mode": 0, **label},
            "sites": [(key, i) for i in range(len(sites))],
            "points": [{"goal_path": b"s%d-3;" % (i + 1), "type": i % 2, "count": 3 * i}
                       for i in range(points)]}
        self.records.append(self.procs[key])
        for i, site in enumerate(sites):
            call = {"kind": site} if site in codec.CALL_KINDS else {
                "kind": "normal", "callee": site, "type_subst": b""}
            self.records.append({"record": "css", "id": (key, i), **call, "file": b"",
                                 "line": 11 + i, "goal_path": b"c%d;" % (i + 1)})

    def node(self, key, proc):
        start = self.records.index(self.procs[proc]) + 1
        sites = self.records[start:start + len(self.procs[proc]["sites"])]
        self.nodes[key] = {"record": "pd", "id": key, "ps": proc,
                           "coverage": list(range(len(self.procs[proc]["points"]))),
                           "slots": [{"kind": site["kind"], "csds": []} for site in sites]}
        self.records.append(self.nodes[key])

    def call(self, caller, slot, callee, proc=None, **counters):
        """Adds an edge, and with `proc` the context that it leads to."""
        if proc:
            self.node(callee, proc)
        counters = counters or {"exits": 1, "call_seqs": 1}
        self.header["call_seqs"] = (self.header["call_seqs"] + counters.get("call_seqs", 0)) % 2**32
        self.records.append({"record": "csd", "id": len(self.records), "callee": callee, **counters})
        self.nodes[caller]["slots"][slot]["csds"].append(self.records[-1]["id"])

    def build(self):
        return codec.laid_out([self.header] + self.records)


def tiny():
    """The file that spec/format.md annotates."""
    b = Builder()
    b.proc("main", ["main"], points=1)
    b.call("root", 0, "main", "main", exits=1, quanta=9, call_seqs=1, allocs=150, words=300)
    b.call("main", 0, "main", exits=2, call_seqs=2)
    return b.build()


def sample(**layout):
    """Every kind of record, label, slot and counter, with a clique and a procedure that never ran.

    In the runtime's numbering the PDs are: 1 root, 2 init, 3 main, 4 even, 5 odd, 6 unify, 7 map,
    8 and 9 the lambda, 10 show, 11 size. CSD 9 is the call from odd back to even.
    """
    b = Builder(**layout)
    b.proc("main", ["even", "map", "method", "size", "unused"], points=2)
    b.proc("init")
    b.proc("even", ["odd"], points=1)
    b.proc("odd", ["special", "even"])
    b.proc("unify", kind="compiler-made", type_name=b"tree", name=b"__Unify__", arity=1)
    b.proc("map", ["higher-order", "map"], points=3, module=b"list", file=b"list.m")
    b.proc("lambda", name=b"IntroducedFrom__pred__main__14__1")
    b.proc("show", ["callback"], name="zeige_größe".encode())
    b.proc("size", kind="function", name=b"TypeSpecOf__pred_or_func__size__[T = int]_0_1")
    b.proc("unused", ["size"], points=1, mode=1)
    b.records[-1].update(file=b"tree.opt", type_subst=b"T = int")
    b.call("root", 0, "init", "init")
    b.call("root", 0, "main", "main", exits=1, quanta=1, call_seqs=1, allocs=2, words=4)
    b.call("main", 0, "even", "even")
    b.call("even", 0, "odd", "odd", exits=300, fails=20, call_seqs=320)
    b.call("odd", 0, "unify", "unify", exits=310, fails=10)
    b.call("odd", 1, "even", exits=319, quanta=3, call_seqs=319)
    b.call("main", 1, "map", "map")
    b.call("map", 0, "first", "lambda", exits=40000, quanta=4, call_seqs=40000, allocs=80000, words=240000)
    b.call("map", 0, "second", "lambda", exits=7, fails=2, redos=3, excps=1, call_seqs=7)
    b.call("map", 1, "map", exits=40007, call_seqs=40007, allocs=40007, words=80014)
    b.call("main", 2, "show", "show", exits=5, call_seqs=5, allocs=1, words=3)
    b.call("main", 3, "size", "size", exits=2, call_seqs=2)
    return b.build()


CATCH = {"module": b"exception", "name": b"builtin_catch", "arity": 3, "mode": 5}
UNIFY = {"kind": "compiler-made", "type_name": b"t", "name": b"__Unify__", "arity": 0}


def one_call(label, kind, **counters):
    """main makes one call of this kind, with these counters, to a procedure with this label."""
    b = Builder()
    b.proc("main", ["callee" if kind == "normal" else kind])
    b.proc("callee", **label)
    b.call("root", 0, "main", "main")
    b.call("main", 0, "callee", "callee", **counters)
    return b.build()


def quitting(**changes):
    """main calls loop, which calls itself 50 times and then leave, where the program shuts Mercury down.

    A change replaces the counters of one call.
    """
    calls = {"main": {"call_seqs": 1}, "done": {"exits": 2, "call_seqs": 2}, "loop": {"call_seqs": 1, "allocs": 1, "words": 2},
             "again": {"call_seqs": 50}, "leave": {"exits": 3, "call_seqs": 4}, "done_again": {"exits": 7, "call_seqs": 7}, **changes}
    b = Builder()
    b.proc("main", ["done", "loop"])
    b.proc("done", ["done"])
    b.proc("loop", ["loop", "leave"])
    b.proc("leave")
    b.call("root", 0, "main", "main", **calls["main"])
    b.call("main", 0, "done", "done", **calls["done"])
    b.call("done", 0, "done", **calls["done_again"])
    b.call("main", 1, "loop", "loop", **calls["loop"])
    b.call("loop", 0, "loop", **calls["again"])
    b.call("loop", 1, "leave", "leave", **calls["leave"])
    return b.build()


def wide(count, **layout):
    """A profile with room for damage in mid-file: `count` procedures, each in three contexts."""
    b = Builder(**layout)
    for i in range(count):
        b.proc(f"p{i}", ["higher-order"] + [f"p{i}"] * (i % 3), points=i % 4)
    for i in range(count):
        b.call("root", 0, (i, 0), f"p{i}", exits=i + 1, call_seqs=i + 1, allocs=i + 2, words=3 * i + 6)
        for k in (1, 2):
            b.call((i, 0), 0, (i, k), f"p{(i + k) % count}", exits=k + i, call_seqs=k + i)
    return b.build()


def siblings(links, count=2, back=True):
    """`count` contexts of one procedure in one list, alike but for the calls between them."""
    b = Builder(coverage=0)
    b.proc("main", ["higher-order"])
    b.proc("step", ["method", "main"])
    b.call("root", 0, "main", "main")
    for i in range(count):
        b.call("main", 0, i, "step")
        if back:
            b.call(i, 1, "main")
    for caller, callee in links:
        b.call(caller, 0, callee)
    return b.build()


def tangle(rng):
    """A small valid profile that is nearly all ties: few names, equal counters, many cycles."""
    b = Builder(coverage=0)
    procs = [f"p{i}" for i in range(rng.randint(1, 3))]
    for key in procs:
        b.proc(key, ["higher-order", "method"], name=rng.choice([b"a", b"a", b"b"]))
    idle = [f"idle{i}" for i in range(rng.randint(0, 4))]
    for key in idle:
        b.proc(key, [rng.choice(idle + procs)], name=b"idle")
    paths = [["root"]]
    for node in range(rng.randint(1, 12)):
        path = rng.choice(paths)
        b.call(path[-1], rng.randrange(2) if path[1:] and rng.random() < 0.3 else 0, node, rng.choice(procs))
        paths.append(path + [node])
    closed = {}
    for path in paths[1:]:
        if rng.random() < 0.6:
            closed[path[-1]] = rng.choice(path[1:2] * 3 + path[1:])
            b.call(path[-1], 1, closed[path[-1]])
    for _ in range(rng.randint(0, 3) if closed else 0):
        caller, callee = rng.choice(list(closed)), rng.choice(list(closed))
        if closed[caller] == closed[callee]:
            b.call(caller, 0, callee)
    return b.build()


def cycles(rng):
    """Siblings that call each other in cycles, a few of them twice. Each round settles a few more."""
    count = rng.choice([3, 6, 10, 30, 60])
    links = list(zip(range(count), rng.sample(range(count), count)))
    return siblings(links + [link for link in links if rng.random() < 0.15], count)
