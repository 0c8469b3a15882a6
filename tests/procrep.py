"""Deep.procrep for the tests: a plain writer that shares no code with the library, and a sample.

A goal is a tuple: its tag, its determinism, then its fields as spec/procrep.md lists them.
"""

import codec
import samples

DET, SEMIDET, MULTI = 6, 2, 7
FIELDS = {7: "vsV", 8: "vsV", 9: "vsO", 10: "vsO", 11: "vv", 12: "vv", 13: "vv", 14: "V", 15: "vV", 16: "vhV",
          17: "ssV", 18: "ssV", 19: "sV"}
# Every kind of type, in 6c and in 6a, but for functions. None refers to a later one.
TYPES = {"6": [[5], [0, b"demo.t"], [2, b"demo.pair", 0, 1], [4, b"demo.four", 4, 0, 0, 1, 2], [10, 2, 0, 1], [13, 1], [21]],
         "6a": [[5], [11, 1, 0, 0], [12, 1]]}


class Writer(codec.Writer):
    def __init__(self, dialect):
        super().__init__()
        self.dialect, self.width, self.strings = dialect, 1, b""

    def fixed(self, name, size, value):
        self.raw(name, value.to_bytes(size, "big"))

    def cnt(self, name, value):
        self.fixed(name, 2 if self.dialect == "5a" else 4, value)

    def ref(self, text):
        """An int is written as it is."""
        if isinstance(text, bytes):
            if b"\0" + text + b"\0" not in b"\0" + self.strings:
                self.strings += text + b"\0"
            offset = (b"\0" + self.strings).index(b"\0" + text + b"\0")
            text = offset if self.dialect in ("5a", "5b") else 2 * offset
        self.fixed("ref", 4, text)

    def block(self, write):
        start = len(self.data)
        self.fixed("size", 4, 0)
        write()
        self.data[start:start + 4] = (len(self.data) - start).to_bytes(4, "big")

    def field(self, letter, value):
        if letter in "VO":
            self.cnt("length", len(value))
            for variable in value:
                if letter == "O":
                    self.byte("flag", variable is not None)
                if variable is not None:
                    self.field("v", variable)
        elif letter == "s":
            self.ref(value)
        else:
            self.fixed(*(("variable", self.width) if letter == "v" else ("short", 2)), value)

    def goal(self, goal):
        tag, det, *fields = goal
        self.byte("goal", tag)
        if tag in FIELDS:
            for letter, value in zip(FIELDS[tag], fields):
                self.field(letter, value)
            self.ref(b"")
            self.cnt("line", fields[-1])
            self.field("V", [1] if tag == 7 else [])
        elif tag == 3:
            self.byte("flag", det >> 2 & 1)
            self.field("v", 1)
            self.cnt("length", len(fields))
            for functors, case in fields:
                for i, functor in enumerate(functors):
                    self.ref(functor)
                    self.field("h", i)
                    if i == 0:
                        self.cnt("length", len(functors) - 1)
                self.goal(case)
        else:
            if tag <= 2:
                self.cnt("length", len(fields))
            if tag == 6:
                self.byte("cut", det != fields[0][1])
            for inner in fields:
                self.goal(inner)
        self.byte("det", det)

    def body(self, body):
        self.width = body.get("width", 1)
        names, typed = body.get("names", {}), body.get("typed", False)
        self.ref(b"demo.m")
        if self.dialect[0] == "5":
            self.byte("flags", self.width // 2)
            self.cnt("length", len(names))
        else:
            self.byte("flags", self.width // 2 << 2 | 2 * (names is not None) | typed)
            if names is not None:
                self.num("length", len(names))
        for variable, name in (names or {}).items():
            self.field("v", variable)
            self.ref(name)
            if typed:
                self.num("type", 1)
        self.cnt("length", 2)
        for variable, before in [(1, 1), (2, 0)]:
            self.field("v", variable)
            self.raw("inst", bytes([before, 1]))
        self.goal(body["goal"])
        self.byte("det", body.get("det", DET))

    def tables(self, module):
        def oisu():
            self.text("oisu", b"state")
            for count in [1, 0, 1]:
                self.num("length", count)
                for body in module["bodies"][:count]:
                    self.label(body["label"])

        def types():
            for selector, *fields in module["types"]:
                self.byte("selector", selector)
                for field in fields:
                    self.ref(field) if isinstance(field, bytes) else self.num("type", field)

        count = len(module.get("types", []))
        for entries, write in [(min(count, 1), oisu), (count, types)]:
            self.num("count", entries)
            if entries:
                self.block(write)

    def module(self, module):
        self.scope = (module["name"].decode(),)
        self.byte("marker", 1)
        self.text("module", module["name"])
        self.text("strings", self.strings)
        if self.dialect[0] == "6":
            self.tables(module)
        for body in module["bodies"]:
            self.scope = (body["key"],)
            self.byte("marker", 1)
            self.label(body["label"])
            self.block(lambda: self.body(body))
        self.byte("end", 0)


def write(modules, dialect):
    w = Writer(dialect)
    w.raw("magic", b"Mercury deep profiler procrep version %s\n" % dialect[0].encode())
    for module in modules:
        rehearsal = Writer(dialect)  # To learn the strings.
        rehearsal.strings = b"\0<too many variables>\0"
        rehearsal.module(module)
        w.strings = rehearsal.strings + module.get("more_strings", b"")
        w.module(module)
    w.scope = ()
    w.byte("end", 0)
    return w


def every_goal(dialect):
    """What has no call site. The templates stand for STATE_VARIABLE__1, TypeInfo_7 and PolyConst1."""
    names = [b"A", b"B", b"C"] if dialect in ("5a", "5b") else [1 | 2 << 6, 5 | 7 << 6, 11 | 1 << 6]
    return (1, DET, (7, DET, 1, names[0], [2], 20), (8, SEMIDET, 1, b'"a\nb"', [], 21), (9, DET, 1, names[1], [None, 2], 22),
            (10, DET, 1, names[2], [2, None], 23), (11, DET, 1, 2, 24), (12, DET, 1, 2, 25), (14, DET, [1], 26),
            (4, DET, (5, SEMIDET, (13, SEMIDET, 1, 2, 27)), (18, DET, b"int", b"+", [1, 2], 28), (19, DET, b"tick", [], 29)),
            (6, DET, (2, MULTI, (1, DET), (6, DET, (1, DET)))),
            (3, DET, ([b"a"], (1, DET)), ([b"b", b"c"], (2, 0))))


def pair(dialect):
    """The sample profile, with paths that suit bodies, and the modules of a procrep for it."""
    profile, modules = samples.sample(), {}
    t = codec.tables(profile)
    for ps in list(t["ps"].values())[1:]:
        calls = []
        for site in map(t["css"].get, ps["sites"]):
            callee = t["ps"][site["callee"]]["label"] if site["kind"] == "normal" else {"module": b"builtin", "name": b"unify"}
            fields = {"higher-order": (15, DET, 1, [2]), "method": (16, DET, 1, 3, [2]), "callback": (14, DET, [])}
            calls.append((*fields.get(site["kind"], (17, DET, callee["module"], callee["name"], [1, 2])), site["line"]))
        rest = f"c{len(calls) + 1};"
        for point, path in zip(ps["points"], ["c10;s2-3;", "c9;q!;d2;q;", "c8;?;~;"]):
            point["goal_path"] = (rest + path).encode()
        module = modules.setdefault(ps["label"]["def_module"], {"name": ps["label"]["def_module"], "bodies": []})
        module["bodies"].append({"key": ps["id"], "label": dict(ps["label"]), "names": {2: b"Xs", 1: b"P"},
                                 "goal": (1, DET, *calls, *[every_goal(dialect)] * bool(ps["points"]))})
    demo = modules[b"demo"]
    demo["bodies"][2].update(width=2)
    demo["bodies"][3].update(width=2 if dialect == "5a" else 4)
    if dialect in TYPES:
        demo["types"] = TYPES[dialect]
        demo["bodies"][0].update(typed=True)
        demo["bodies"][4].update(names=None)
    return profile, [*modules.values(), {"name": b"empty", "bodies": []}]


def nested(depth):
    """One body, of negations within each other."""
    w = write([{"name": b"demo", "bodies": [{**pair("6")[1][0]["bodies"][0], "goal": (1, DET), "typed": False}]}], "6")
    size, start = w.at(3, "size"), w.at(3, "goal")
    content = w.data[size + 4:start] + b"\x05" * (depth - 1) + b"\x01\0\0\0\0" + b"\x06" * (depth + 1)
    return bytes(w.data[:size] + (len(content) + 4).to_bytes(4, "big") + content + b"\0\0")


def sample(dialect):
    return write(pair(dialect)[1], dialect)
