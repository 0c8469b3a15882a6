"""Deep.data for the tests: a plain codec that shares no code with the library.

A profile is a list of dicts, header first, in the shape of spec/json.md, with bytes for strings.
"""

import copy

CALL_KINDS = ["normal", "special", "higher-order", "method", "callback"]
LABEL_KINDS = ["predicate", "function", "compiler-made"]
TAGS = ["end", "css", "csd", "ps", "pd"]
TABLES = ["csd", "css", "pd", "ps"]
TOTALS = ["ticks_per_second", "instrument_quanta", "user_quanta", "call_seqs", "root"]
COUNTERS = {"exits": 0x2, "fails": 0x4, "redos": 0x40, "excps": 0x80,
            "quanta": 0x100, "call_seqs": 0x8, "allocs": 0x10, "words": 0x20}
MAGIC = b"Mercury deep profiler data version "
VERSIONS = [8, 9]
# The fields that end a CSS: the key, how it is spelled, and the first version that has it.
CSS_FIELDS = [("file", "text", 9), ("line", "num", 8), ("goal_path", "text", 8)]


class Padded(int):
    """A number to be written with a needless leading byte."""


def number(value):
    out = [value & 0x7F]
    rest = value >> 7
    while rest:
        out.append(rest & 0x7F | 0x80)
        rest >>= 7
    return b"\x80" * isinstance(value, Padded) + bytes(reversed(out))


def coverage_of(header):
    return header["flags"] >> 12 & 3


class Writer:
    """Gathers bytes, and the offset of each named field."""

    def __init__(self):
        self.data = bytearray()
        self.places = {}
        self.scope = ()

    def raw(self, name, data):
        self.places.setdefault(self.scope + (name,), []).append(len(self.data))
        self.data += data

    def byte(self, name, value):
        self.raw(name, bytes([value]))

    def num(self, name, value):
        self.raw(name, number(value))

    def text(self, name, value):
        self.raw(name, number(len(value)) + value)

    def label(self, label):
        self.byte("label", LABEL_KINDS.index(label["kind"]))
        for key in ["type_name", "module", "def_module", "name"]:
            if key in label:
                self.text(key, label[key])
        self.num("arity", label["arity"])
        self.num("mode", label["mode"])

    def at(self, *key, nth=0):
        return self.places[key][nth]


def version_for(seed: int) -> int:
    return VERSIONS[seed % len(VERSIONS)]


def write_record(w, header, r):
    kind, coverage = r["record"], coverage_of(header)
    w.scope = (kind, r.get("id"))
    w.byte("tag", TAGS.index(kind))
    if kind != "end":
        w.num("id", r["id"])
    if kind == "css":
        w.byte("kind", CALL_KINDS.index(r["kind"]))
        if r["kind"] == "normal":
            w.num("callee", r["callee"])
            w.text("type_subst", r["type_subst"])
        for key, spelling, since in CSS_FIELDS:
            if header["version"] >= since:
                getattr(w, spelling)(key, r[key])
    elif kind == "csd":
        w.num("callee", r["callee"])
        w.num("mask", sum(COUNTERS.get(key, 0) for key in r) + r.get("high_mask", 0) + ("calls" in r))
        for key in ["calls", *COUNTERS]:
            if key in r:
                w.num(key, r[key])
    elif kind == "ps":
        w.label(r["label"])
        w.text("file", r["file"])
        w.num("line", r["line"])
        w.byte("in_interface", r["in_interface"])
        w.num("site_count", len(r["sites"]))
        for site in r["sites"]:
            w.num("site", site)
        if coverage:
            w.num("point_count", len(r["points"]))
            for point in r["points"]:
                w.text("goal_path", point["goal_path"])
                w.num("type", point["type"])
                if coverage == 1:
                    w.num("count", point["count"])
    elif kind == "pd":
        w.num("ps", r["ps"])
        w.num("slot_count", len(r["slots"]))
        if coverage == 2:
            w.num("count_count", len(r["coverage"]))
            for count in r["coverage"]:
                w.num("count", count)
        for slot in r["slots"]:
            w.byte("kind", CALL_KINDS.index(slot["kind"]))
            for csd in slot["csds"]:
                w.num("entry", csd)
            if slot["kind"] != "normal" or not slot["csds"]:
                w.byte("list_end", 0)


def write(profile):
    header, w = profile[0], Writer()
    w.scope = ("header",)
    w.raw("magic", MAGIC)
    w.raw("version", b"%d\n" % header["version"])
    w.text("program", header["program"])
    w.raw("flags", header["flags"].to_bytes(8, "little"))
    sizes = header.get("sizes") or {t: sum(r["record"] == t for r in profile) for t in TABLES}
    for table in TABLES:
        w.raw(table, sizes[table].to_bytes(8, "little"))
    for key in TOTALS:
        w.num(key, header[key])
    for record in profile[1:]:
        write_record(w, header, record)
    return w


def encode(profile):
    return bytes(write(profile).data)


class Reader:
    def __init__(self, data, at):
        self.data, self.at = data, at

    def take(self, size):
        if self.at + size > len(self.data):
            raise IndexError("cut")
        self.at += size
        return self.data[self.at - size:self.at]

    def byte(self):
        self.at += 1
        return self.data[self.at - 1]

    def num(self):
        value = 0
        while True:
            byte = self.byte()
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return value

    def text(self):
        return self.take(self.num())

    def many(self, read):
        return [read() for _ in range(self.num())]

    def label(self):
        kind = LABEL_KINDS[self.byte()]
        keys = ["type_name"] * (kind == "compiler-made") + ["module", "def_module", "name"]
        return {"kind": kind, **{k: self.text() for k in keys}, "arity": self.num(), "mode": self.num()}

    def slot(self):
        kind = CALL_KINDS[self.byte()]
        csds = [csd for csd in [self.num()] if csd] if kind == "normal" else list(iter(self.num, 0))
        return {"kind": kind, "csds": csds}


def read_record(c, header):
    kind, coverage = TAGS[c.byte()], coverage_of(header)
    r = {"record": kind} if kind == "end" else {"record": kind, "id": c.num()}
    if kind == "css":
        r["kind"] = CALL_KINDS[c.byte()]
        if r["kind"] == "normal":
            r.update(callee=c.num(), type_subst=c.text())
        r.update({key: getattr(c, spelling)() for key, spelling, since in CSS_FIELDS if header["version"] >= since})
    elif kind == "csd":
        r["callee"], mask = c.num(), c.num()
        r.update({key: c.num() for key, bit in {"calls": 1, **COUNTERS}.items() if mask & bit})
    elif kind == "ps":
        r.update(label=c.label(), file=c.text(), line=c.num(), in_interface=c.byte(), sites=c.many(c.num))
        if coverage:
            r["points"] = c.many(lambda: {"goal_path": c.text(), "type": c.num(),
                                          **({"count": c.num()} if coverage == 1 else {})})
    elif kind == "pd":
        r["ps"], slots = c.num(), c.num()
        if coverage == 2:
            r["coverage"] = c.many(c.num)
        r["slots"] = [c.slot() for _ in range(slots)]
    return r


def decode_with_offsets(data):
    """The header and the records before any cut, and where each of them ends."""
    line_end = data.index(b"\n", len(MAGIC))
    c = Reader(data, line_end + 1)
    header = {"record": "header", "version": int(data[len(MAGIC):line_end]), "program": c.text(),
              "flags": int.from_bytes(c.take(8), "little"),
              "sizes": {table: int.from_bytes(c.take(8), "little") for table in TABLES}}
    header.update({key: c.num() for key in TOTALS})
    profile, ends = [header], [c.at]
    try:
        while c.at < len(data):
            profile.append(read_record(c, header))
            ends.append(c.at)
    except IndexError:
        pass
    return profile, ends


def decode(data):
    return decode_with_offsets(data)[0]


def tables(profile):
    found = {table: {} for table in TABLES}
    for r in profile:
        if r["record"] in found:
            found[r["record"]][r["id"]] = r
    return found


def entries(pd):
    return [csd for slot in pd["slots"] for csd in slot["csds"]]


def renumbered(profile, new_id):
    """A copy in which each id, in file order, went through new_id(table, id)."""
    profile = copy.deepcopy(profile)
    profile[0]["root"] = new_id("pd", profile[0]["root"])
    for r in profile[1:]:
        kind = r["record"]
        r["id"] = new_id(kind, r["id"])
        if "callee" in r:
            r["callee"] = new_id("pd" if kind == "csd" else "ps", r["callee"])
        if kind == "ps":
            r["sites"] = [new_id("css", site) for site in r["sites"]]
        if kind == "pd":
            r["ps"] = new_id("ps", r["ps"])
            for slot in r["slots"]:
                slot["csds"] = [new_id("csd", csd) for csd in slot["csds"]]
    return profile


def laid_out(profile):
    """A copy in the runtime's order and numbering. The PSs keep their order."""
    t, order = tables(profile), [profile[0]]
    seen, stack = set(), [("pd", profile[0]["root"])]
    while stack:
        kind, key = stack.pop()
        if (kind, key) not in seen:
            seen.add((kind, key))
            r = t[kind][key]
            order.append(r)
            stack += [("csd", c) for c in reversed(entries(r))] if kind == "pd" else [("pd", r["callee"])]
    for ps in t["ps"].values():
        order += [ps] + [t["css"][site] for site in ps["sites"]]
    ids = {table: {} for table in TABLES}
    return renumbered(order, lambda table, key: ids[table].setdefault(key, len(ids[table]) + 1))
