"""Rebuilds the conformance suite, corpus/pairs and corpus/seeds: `make corpus`.

Each case is a healthy sample with one change. The code and offset that it must draw come from the
tests' own codec, not from the library.
"""

import bz2
import lzma
import pathlib
import sys
import zlib

import codec
import flow
import procrep
import samples

cases = []


def add(name, data, code, offset, folder="invalid", ending=".data"):
    cases.append((f"{folder}/{name}{ending}", bytes(data), code, offset))


def edited(name, edit, *field, nth=0, folder="invalid", **layout):
    """`edit` gets the header, the tables and the list of records. The code starts the name."""
    profile = samples.sample(**layout)
    edit(profile[0], codec.tables(profile), profile)
    w = codec.write(profile)
    add(name, w.data, name.split(".")[0], w.at(*field, nth=nth), folder)


def changed(name, table, key, field, nth=0, folder="invalid", **values):
    edited(name, lambda h, t, p: t[table][key].update(values), table, key, field, nth=nth, folder=folder)


def in_header(name, field, folder="invalid", **values):
    edited(name, lambda h, t, p: h.update(values), "header", field, folder=folder)


def relabelled(name, ps, field, /, folder="invalid", **values):
    edited(name, lambda h, t, p: t["ps"][ps]["label"].update(values), "ps", ps, field, folder=folder)


def spliced(name, w, at, size, new, offset=None):
    add(name, w.data[:at] + new + w.data[at + size:], name.split(".")[0], at if offset is None else offset)


def sizes_of(profile):
    return {table: len(records) for table, records in codec.tables(profile).items()}


def healthy():
    add("tiny", codec.encode(samples.tiny()), "-", 0, "valid")
    add("sample", codec.encode(samples.sample()), "-", 0, "valid")
    add("version-8", codec.encode(samples.sample(version=8)), "-", 0, "valid")
    add("no-coverage", codec.encode(samples.sample(coverage=0, word_size=4)), "-", 0, "valid")
    add("wide", codec.encode(samples.wide(24)), "-", 0, "valid")
    profile = samples.sample()
    sizes = sizes_of(profile)
    backwards = codec.renumbered(profile[:1] + profile[:0:-1], lambda table, i: sizes[table] + 1 - i)
    add("backwards", codec.encode(backwards), "-", 0, "valid")
    profile[0].update(program=b"caf\xe9 \x1b[31m")
    codec.tables(profile)["pd"][3]["coverage"] = [2**63 - 1, 2**31]
    codec.tables(profile)["ps"][2]["label"].update(name=b'a"b;c\\d\n\x1b[0m (1) <&>')
    add("awkward", codec.encode(profile), "-", 0, "valid")
    add("catch", codec.encode(samples.one_call(samples.CATCH, "higher-order", exits=3, fails=1, redos=1, call_seqs=1)), "-", 0, "valid")
    add("closure", codec.encode(samples.one_call(samples.UNIFY, "higher-order", exits=1000, call_seqs=10)), "-", 0, "valid")
    counts = dict(exits=300, fails=17000, redos=129, excps=5, quanta=8, allocs=2**28 + 7, words=2**32 - 1)
    add("every-counter", codec.encode(samples.one_call({}, "normal", **counts, call_seqs=17176)), "-", 0, "valid")
    profile = samples.sample()
    for record in profile:
        record.update({name: record[name] * 10**7 for name in [*codec.COUNTERS, "user_quanta", "instrument_quanta"] if name in record})
    profile[0]["flags"] &= ~0x100
    add("sum-of-runs", codec.encode(profile), "-", 0, "valid")
    add("twins", codec.encode(samples.siblings([], count=3)), "-", 0, "valid")
    add("ring", codec.encode(samples.siblings([(0, 1), (1, 2), (2, 0)], count=3)), "-", 0, "valid")


def warnings():
    ok = {"folder": "valid"}
    changed("padded-number", "csd", 3, "callee", callee=codec.Padded(4), **ok)
    in_header("padded-number.header", "user_quanta", user_quanta=codec.Padded(9), **ok)
    changed("zero-counter", "csd", 3, "fails", fails=0, **ok)
    edited("end-token", lambda h, t, p: p.append({"record": "end"}), "end", None, "tag", **ok)
    in_header("zero-ticks", "ticks_per_second", ticks_per_second=0, **ok)
    changed("words-without-allocs", "csd", 3, "words", words=5, **ok)
    relabelled("duplicate-label", 4, "label", name=b"init", **ok)
    relabelled("not-utf8", 2, "name", name=b"gr\xf6\xdfe", **ok)
    edited("static-coverage", lambda h, t, p: None, "header", "flags", coverage=1, **ok)
    relabelled("initialise-label", 6, "name", name=b"__Initialise__", **ok)
    relabelled("placeholders", 2, "module", module=b"lost+found", **ok)

    def no_calls(header, t, _):
        del t["csd"][5]["exits"], t["csd"][5]["call_seqs"]
        header["call_seqs"] -= 5

    edited("zero-calls", no_calls, "csd", 5, "mask", **ok)

    quitting = codec.write(samples.quitting())
    add("open-calls", quitting.data, "open-calls", quitting.at("pd", 5, "id"), **ok)
    changed("duplicate-goal-path", "css", 4, "goal_path", goal_path=b"c1;", **ok)

    def blank(header, t, _):
        del t["csd"][8]["exits"], t["csd"][8]["fails"]

    edited("counter-wrapped.blank", blank, "csd", 8, "mask", **ok)
    changed("counter-wrapped.words", "csd", 2, "words", words=1, **ok)
    changed("counter-wrapped.calls", "csd", 8, "exits", redos=400, **ok)

    def wrap(header, t, _):
        t["csd"][1].update(exits=2**32 - 1, call_seqs=2**32 - 1)
        header["call_seqs"] -= 2

    edited("counter-wrapped.sum", wrap, "header", "call_seqs", **ok)


def format_of_2001():
    """It has no version and sizes of four bytes. The body is made up, and is no later version's."""
    sizes = b"".join(size.to_bytes(4, "little") for size in [2, 2, 2, 2])
    return b"Mercury deep profiler data" + sizes + b"\x64\2\x09\4\0\1" + b"\5\1\6\2\x0fMercury runtime" * 2


def strangers(w):
    data, version = bytes(w.data), w.at("header", "version")
    add("empty-file", b"", "empty-file", 0)
    gzip = zlib.compressobj(wbits=31)
    add("compressed.gzip", gzip.compress(data) + gzip.flush(), "compressed", 0)
    add("compressed.xz", lzma.compress(data), "compressed", 0)
    add("compressed.bzip2", bz2.compress(data), "compressed", 0)
    one_raw_block = (len(data) << 3 | 1).to_bytes(3, "little") + data
    add("compressed.zstd", b"\x28\xb5\x2f\xfd\x00\x08" + one_raw_block, "compressed", 0)
    add("crlf", data.replace(b"\n", b"\r\n"), "crlf", version + 1)
    spliced("old-version", w, version, 1, b"7")
    add("old-version.2001", format_of_2001(), "old-version", len(b"Mercury deep profiler data"))
    spliced("new-version", w, version, 1, b"%d" % (codec.VERSIONS[-1] + 1))
    add("not-a-profile", b"#!/bin/sh\n", "not-a-profile", 0)
    add("not-a-profile.line", codec.MAGIC + b"9 is what the runtime writes.\n", "not-a-profile", version)


def damaged_starts(w):
    """A finding stands at the byte if one edit mends the file, and otherwise at the file's start."""
    spliced("damaged-start.line", w, w.at("header", "version") + 1, 1, b" ")
    spliced("damaged-start.no-version", w, len(b"Mercury deep profiler data"), len(b" version 9\n"), b"", 0)
    spliced("damaged-start.name-length", w, w.at("header", "program"), 1, codec.number(2**62), 0)
    spliced("damaged-start.zeroed", w, 0, w.at("pd", 1, "tag"), bytes(w.at("pd", 1, "tag")))
    spliced("damaged-start.missing", w, 0, w.at("pd", 3, "tag"), b"")


def conversions(w):
    data = bytes(w.data)
    first_high_byte = next(at for at, byte in enumerate(data) if byte >= 0x80)
    for name, converted, offset in [
        ("latin-1", data.decode("latin-1").encode(), first_high_byte),
        ("replaced", data.decode(errors="replace").encode(), first_high_byte),
        ("utf-16", b"\xff\xfe" + data.decode("latin-1").encode("utf-16-le"), 0),
        ("utf-16-big-endian", b"\xfe\xff" + data.decode("latin-1").encode("utf-16-be"), 0),
    ]:
        add(f"text-conversion.{name}", converted, "text-conversion", offset)


def accidents(w):
    data, sizes = bytes(w.data), w.at("header", "csd")
    killed = data[:sizes] + bytes(32) + data[sizes + 32:]
    add("writer-interrupted", killed[:w.at("ps", 5, "name") + 2], "writer-interrupted", sizes)
    add("writer-interrupted.early", killed[:w.at("pd", 8, "tag")], "writer-interrupted", sizes)
    add("writer-interrupted.whole", killed, "writer-interrupted", sizes)
    for name, field in [("header", ("header", "flags")), ("string", ("ps", 5, "name")),
                        ("number", ("csd", 10, "exits"))]:
        add(f"truncated.{name}", data[:w.at(*field) + 2], "truncated", w.at(*field))
    add("truncated.between", data[:w.at("ps", 7, "tag")], "truncated", w.at("ps", 7, "tag"))
    add("joined-files", data + data, "joined-files", len(data))
    add("data-after-end", data + b"\0more", "data-after-end", len(data))
    add("data-after-end.padding", data + bytes(100), "data-after-end", len(data))
    add("garbled-bytes.tail", data + b"more\n", "garbled-bytes", len(data))
    spliced("wrong-layout.version", w, w.at("header", "version"), 1, b"8")
    spliced("wrong-layout.coverage", w, w.at("header", "flags") + 1, 1, b"\x01", w.at("header", "flags"))

    wide = codec.write(samples.wide(24))
    start, end = wide.at("pd", 20, "tag"), wide.at("pd", 40, "tag")
    spliced("missing-bytes", wide, start, end - start + 2, b"")
    spliced("zeroed-bytes", wide, start, end - start, bytes(end - start))
    spliced("garbled-bytes", wide, start, end - start, b"\xa5" * (end - start))
    other = samples.wide(24)
    for pd in codec.tables(other)["pd"].values():
        pd["ps"] = pd["ps"] % 24 + 1
    other = codec.write(other)
    spliced("mixed-profiles", wide, start, wide.at("ps", 1, "tag") - start,
            other.data[other.at("pd", 24, "tag"):other.at("pd", 60, "tag")])


def fields(w):
    spliced("bad-tag", w, w.at("csd", 7, "tag"), 1, b"\x09")
    spliced("bad-kind.slot", w, w.at("pd", 4, "kind"), 1, b"\x05")
    spliced("bad-kind.site", w, w.at("css", 4, "kind"), 1, b"\x07")
    spliced("bad-kind.label", w, w.at("ps", 4, "label"), 1, b"\x03")
    spliced("bad-id.padded-zero", w, w.at("pd", 1, "list_end"), 0, b"\x80\x00")
    changed("number-too-large", "css", 3, "line", line=2**63)
    spliced("count-too-large", w, w.at("ps", 4, "name"), 1, codec.number(2**40))
    program = w.at("header", "program")
    add("count-too-large.header", w.data[:program] + codec.number(2**62) + b"./demo", "count-too-large", program)
    in_header("bad-flags.word-size", "flags", flags=0x2107)
    in_header("bad-flags.compression", "flags", flags=0x2508)
    in_header("bad-flags.top-bit", "flags", flags=0x2108 + 2**63)
    spliced("bad-flags.coverage", w, w.at("header", "flags") + 1, 1, b"\x31", w.at("header", "flags"))
    changed("bad-mask.calls", "csd", 3, "mask", calls=1)
    changed("bad-mask.high", "csd", 3, "mask", high_mask=0x200)
    changed("counter-range", "csd", 2, "words", words=2**32)
    in_header("counter-range.header", "instrument_quanta", instrument_quanta=2**32)
    edited("counter-range.coverage", lambda h, t, p: t["pd"][3].update(coverage=[1, 2**32]),
           "pd", 3, "count", nth=1, word_size=4)
    relabelled("nul-in-string", 2, "name", name=b"in\0t")
    in_header("nul-in-string.program", "program", program=b"a\0b")
    relabelled("bad-name.special", 6, "name", name=b"__Unity__")
    relabelled("bad-name.lambda", 8, "name", name=b"IntroducedFrom__proc__main__14__1")
    relabelled("bad-name.specialised", 10, "name", name=b"TypeSpecOf__size__[T = int]")
    changed("bad-goal-path", "css", 3, "goal_path", goal_path=b"c1;x;")
    changed("bad-goal-path.unfinished", "css", 3, "goal_path", goal_path=b"c1")
    changed("bad-interface-flag", "ps", 2, "in_interface", in_interface=2)
    changed("bad-coverage-type", "ps", 4, "type", points=[{"goal_path": b"t;", "type": 2}])
    changed("duplicate-coverage-point", "ps", 3, "goal_path", nth=1,
            points=[{"goal_path": b"t;", "type": 1}] * 2)


def ids():
    sizes = sizes_of(samples.sample())
    in_header("table-size.small", "csd", sizes={**sizes, "csd": 5})
    in_header("table-size.huge", "pd", sizes={**sizes, "pd": 2**62})
    changed("bad-id.zero", "csd", 6, "callee", callee=0)
    changed("bad-id.huge", "pd", 11, "ps", ps=2**62)
    in_header("bad-id.root", "root", root=99)

    def repeat(header, t, profile):
        header["sizes"] = sizes
        profile.insert(profile.index(t["csd"][3]), t["csd"][3])

    edited("duplicate-id", repeat, "csd", 3, "id", nth=1)

    def without(*keys):
        def edit(header, t, profile):
            header["sizes"] = sizes
            for table, key in keys:
                profile.remove(t[table][key])
        return edit

    edited("undefined-id.csd", without(("csd", 9)), "pd", 5, "entry", nth=1)
    edited("undefined-id.pd", without(("pd", 6)), "csd", 8, "callee")
    edited("undefined-id.css", without(("css", 3)), "ps", 3, "site", nth=1)
    edited("unwritten-procs", without(("ps", 2), ("ps", 8)), "pd", 2, "ps")
    edited("shared-csd", lambda h, t, p: t["pd"][10]["slots"][0].update(csds=[8]), "pd", 10, "entry")
    edited("unowned-csd", lambda h, t, p: t["pd"][3]["slots"][3].update(csds=[]), "csd", 6, "id")
    edited("shared-css", lambda h, t, p: t["ps"][11]["sites"].append(2), "ps", 11, "site", nth=1)
    edited("unowned-css", lambda h, t, p: p.append({**t["css"][2], "id": sizes["css"] + 1}),
           "css", sizes["css"] + 1, "id")


def graph():
    def link(caller, callee):
        def edit(header, t, profile):
            t["pd"][caller]["slots"][0]["csds"].append(13)
            profile.insert(profile.index(t["ps"][1]), {"record": "csd", "id": 13, "callee": callee, "exits": 1})
        return edit

    edited("slot-count-mismatch", lambda h, t, p: t["pd"][3]["slots"].pop(), "pd", 3, "slot_count")
    edited("slot-kind-mismatch", lambda h, t, p: t["pd"][7]["slots"][0].update(kind="method"), "pd", 7, "kind")
    changed("coverage-count-mismatch", "pd", 7, "count_count", coverage=[1])
    edited("callee-mismatch", lambda h, t, p: t["css"][5].update(callee=2), "css", 5, "callee")
    edited("bad-root.label", lambda h, t, p: t["ps"][1]["label"].update(arity=1), "pd", 1, "ps")

    def method_root(header, t, _):
        t["pd"][1]["slots"][0]["kind"] = t["css"][1]["kind"] = "method"

    edited("bad-root.slot", method_root, "pd", 1, "kind")
    edited("root-called", link(10, 1), "csd", 13, "callee")
    edited("unreachable", lambda h, t, p: p.append({**t["pd"][2], "id": 12}), "pd", 12, "id")
    edited("clique-entries", link(10, 5), "csd", 13, "callee")
    changed("calls-mismatch.call-seqs", "csd", 7, "call_seqs", call_seqs=322)
    changed("calls-mismatch.ports", "csd", 7, "exits", exits=301)
    in_header("call-seqs-sum", "call_seqs", call_seqs=5)
    in_header("quanta-sum", "user_quanta", user_quanta=7)


def add_procrep(name, data, offset, folder="invalid"):
    add(name, data, name.split(".")[0], offset, folder, ".procrep")


def procrep_fields():
    w = procrep.sample("6")
    for name, at, new, folder in [
        ("bad-tag", w.at(4, "marker"), b"\2", "invalid"),
        ("bad-kind.goal", w.at(3, "goal", nth=2), b"\x14", "invalid"),
        ("bad-kind.no-goal", w.at(3, "goal", nth=2), b"\0", "invalid"),
        ("bad-kind.det", w.at(3, "det"), b"\5", "invalid"),
        ("bad-kind.flags", w.at(3, "flags"), b"\1", "invalid"),
        ("number-too-large", w.at(3, "line"), b"\x80", "invalid"),
        ("count-too-large", w.at(3, "length", nth=2), b"\1", "invalid"),
        ("bad-block-size.small", w.at(3, "size"), b"\0\0\0\3", "invalid"),
        ("bad-block-size.short", w.at(2, "size"), b"\0\0\0\x0b", "invalid"),
        ("bad-block-size.long", w.at(2, "size"), b"\0\0\1\0", "invalid"),
        ("bad-string-table", w.at("list", "strings") + 4, b"x", "invalid"),
        ("bad-string-ref", w.at(3, "ref"), b"\0\0\0\4", "invalid"),
        ("bad-string-ref.template", w.at(3, "ref"), b"\0\0\0\x0d", "invalid"),
        ("bad-type-table", w.at("demo", "selector", nth=6), b"\x16", "invalid"),
        ("bad-type-ref", w.at(3, "type"), b"\7", "invalid"),
        ("bad-variable", w.at(3, "variable"), b"\0", "invalid"),
        ("nul-in-string", w.at(3, "name"), b"\4ma\0n", "invalid"),
        ("zeroed-bytes", w.at(3, "goal", nth=2), bytes(200), "invalid"),
        ("unreadable-table.oisu", w.at("demo", "oisu"), b"\6", "valid"),
        ("odd-procrep.cut", w.at(3, "cut"), b"\0", "valid"),
    ]:
        add_procrep(name, w.data[:at] + new + w.data[at + len(new):], at, folder)
    at = w.at(3, "arity")
    add_procrep("padded-number", w.data[:at] + b"\x80" + w.data[at:], at, "valid")
    add_procrep("truncated", w.data[:w.at(3, "goal")], w.at(3, "size"))
    add_procrep("data-after-end", w.data + b"more", w.at("end"))
    add_procrep("joined-files", w.data * 2, len(w.data))
    add_procrep("crlf", w.data.replace(b"\n", b"\r\n"), 39)
    at = w.at(3, "variable")
    add_procrep("duplicate-name.variable", w.data[:at] + b"\1" + w.data[at + 1:], w.at(3, "label"))


def procreps():
    for dialect in ["5b", "5c", "6", "6a"]:
        add(f"dialect-{dialect}", procrep.sample(dialect).data, "-", 0, "valid", ".procrep")
    add_procrep("old-version", procrep.sample("5a").data, 38)
    for name, edit, field, nth, folder in [
        ("duplicate-name.module", lambda m: m.append(m[2]), ("empty", "module"), 1, "invalid"),
        ("duplicate-name.label", lambda m: m[0]["bodies"].append(m[0]["bodies"][0]), (3, "label"), 1, "invalid"),
        ("number-too-large.arity", lambda m: m[0]["bodies"][0]["label"].update(arity=2**31), (3, "label"), 0, "invalid"),
        ("odd-procrep.module", lambda m: m[0]["bodies"][0]["label"].update(def_module=b"x"), (3, "label"), 0, "valid"),
        ("odd-procrep.strings", lambda m: m[2].update(more_strings=b"\0"), ("empty", "count"), 0, "valid"),
        ("unreadable-table", lambda m: m[0].update(types=[[21], [12, 1, 0]]), ("demo", "selector"), 1, "valid"),
    ]:
        modules = procrep.pair("6")[1]
        edit(modules)
        w = procrep.write(modules, "6")
        add_procrep(name, w.data, w.at(*field, nth=nth) - name.endswith("strings"), folder)
    procrep_fields()


def seeds():
    """For the fuzz targets that take only a part of a procrep, or a pair; and one over the limit."""
    yield "totals/right", b"7 17 0 0 0 0 19 0 4294967296\r\n\n2\t11 0 0 0 0 13 0 0\n"
    yield "procrep/too-deep", procrep.nested(100001)
    for choice, dialect in enumerate(["5c", "6"]):
        profile, modules = procrep.pair(dialect)
        w = procrep.write(modules, dialect)
        parts = {"module": (w.at("demo", "strings"), w.at("list", "marker")),
                 "body": (w.at(7, "size") + 4, w.at(7, "end")), "goal": (w.at(7, "goal"), w.at(7, "end") - 1)}
        for part, (start, end) in parts.items():
            data = bytearray(w.data[start:end])
            for at in w.places[7, "ref"] if part != "module" else []:
                if at >= start:
                    data[at - start:at - start + 4] = b"\0\0\0\x2c"  # The one string of the wrapping.
            yield f"procrep_{part}/{dialect}", bytes([choice]) + data
        yield f"procrep_strings/{dialect}", bytes([choice]) + b"\0\x16\0\x81abc\0"
        profile, bodies = flow.pair(flow.example(), dialect, coverage=1 + choice)
        yield f"pair/{dialect}", codec.encode(profile) + bodies


def pairs():
    """A healthy pair, and one for each finding that stops the rules of flow or that they draw."""
    doubled = flow.pair({"main": ((1, 1), flow.Goal(flow.SWITCH, flow.DET, [flow.Goal(flow.TEST, flow.DET, before=1, after=1)]))})
    codec.tables(doubled[0])["ps"][2]["points"][1].update(goal_path=b"s1-8;", type=1)
    for name, (profile, bodies) in {"healthy": flow.pair(flow.example()), "flow-mismatch": flow.pair(flow.example(then=4)),
                                    "duplicate-goal-path": doubled}.items():
        yield f"{name}.data", codec.encode(profile)
        yield f"{name}.procrep", bodies


def beside():
    """What the suite puts beside each of its procreps, and beside each of its profiles."""
    yield "bodies.data", codec.encode(procrep.pair("6")[0])
    yield "empty.procrep", procrep.write([], "6").data


def totals():
    """For each valid profile, the sums over the calls to each procedure that has any."""
    for path, data, _, _ in cases:
        if path.startswith("valid/") and path.endswith(".data"):
            t, calls = codec.tables(codec.decode(data)), {}
            for csd in t["csd"].values():
                calls.setdefault(t["pd"][csd["callee"]]["ps"], []).append(csd)
            rows = [[ps, *(sum(csd.get(name, 0) for csd in calls[ps]) for name in codec.COUNTERS)] for ps in sorted(calls)]
            yield pathlib.Path(path).stem + ".txt", "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()


def main(corpus):
    sample = codec.write(samples.sample())
    healthy()
    warnings()
    strangers(sample)
    damaged_starts(sample)
    conversions(sample)
    accidents(sample)
    fields(sample)
    ids()
    graph()
    procreps()
    for folder, files in [("seeds", seeds()), ("pairs", pairs()), ("beside", beside()), ("totals", totals())]:
        for path, data in files:
            (corpus / folder / path).parent.mkdir(parents=True, exist_ok=True)
            (corpus / folder / path).write_bytes(data)
    for folder in ["valid", "invalid"]:
        (corpus / folder).mkdir(parents=True, exist_ok=True)
        for old in (corpus / folder).iterdir():
            old.unlink()
    for path, data, _, _ in cases:
        (corpus / path).write_bytes(data)
    rows = sorted(f"{path}\t{code}\t{offset}\n" for path, _, code, offset in cases)
    (corpus / "expected.tsv").write_text("".join(["file\tfinding\toffset\n", *rows]))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
