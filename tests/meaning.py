"""What a profile means, judged without the library: respellings, and a search for an isomorphism."""

import codec


def respelled(profile, rng):
    """The same meaning with other ids, orders and spellings."""
    t = codec.tables(profile)
    new = {table: dict(zip(ids, rng.sample(list(ids), len(ids)))) for table, ids in t.items()}
    profile = codec.renumbered(profile, lambda table, key: new[table][key])
    t = codec.tables(profile)
    for ps in t["ps"].values():
        for site in (t["css"][key] for key in ps["sites"]):
            if site.get("file") in (b"", ps["file"]):
                site["file"] = rng.choice([b"", ps["file"]])
    for pd in t["pd"].values():
        for slot in pd["slots"]:
            rng.shuffle(slot["csds"])
    for csd in t["csd"].values():
        if rng.random() < 0.1:
            csd.setdefault(rng.choice(list(codec.COUNTERS)), 0)
        if rng.random() < 0.1:
            csd["callee"] = codec.Padded(csd["callee"])
    return profile[:1] + rng.sample(profile[1:], len(profile) - 1) + [{"record": "end"}] * rng.randrange(2)


def graph_of(profile):
    """Each PD and PS as its own content and its labelled arcs."""
    profile = codec.decode(codec.encode(profile))
    t = codec.tables(profile)
    header = {k: v for k, v in profile[0].items() if k not in ("root", "sizes")}
    graph = {"top": (repr(sorted(header.items())), [("root", ("pd", profile[0]["root"]))])}
    for key, ps in t["ps"].items():
        sites = [t["css"][site] for site in ps["sites"]]
        content = (sorted(ps["label"].items()), ps["file"], ps["line"], ps["in_interface"], ps.get("points"),
                   [(s["kind"], s.get("type_subst"), s.get("file") or ps["file"], s["line"], s["goal_path"]) for s in sites])
        graph["ps", key] = (repr(content), [(i, ("ps", s["callee"])) for i, s in enumerate(sites) if "callee" in s])
    for key, pd in t["pd"].items():
        arcs = [((i, *(t["csd"][c].get(k, 0) for k in codec.COUNTERS)), ("pd", t["csd"][c]["callee"]))
                for i, slot in enumerate(pd["slots"]) for c in slot["csds"]]
        graph["pd", key] = (repr(pd.get("coverage")), arcs + [("ps", ("ps", pd["ps"]))])
    return graph


def refined(graph, colour):
    while True:
        around = {v: [] for v in graph}
        for v, (_, arcs) in graph.items():
            for label, target in arcs:
                around[v].append(hash((0, label, colour[target])))
                around[target].append(hash((1, label, colour[v])))
        names = {}
        finer = {v: names.setdefault((colour[v], *sorted(around[v])), len(names)) for v in graph}
        if len(names) == len(set(colour.values())):
            return finer
        colour = finer


def can_match(graph, colour):
    """Whether the colours can be refined into pairs with one vertex from each side."""
    colour, cells = refined(graph, colour), {}
    for v, c in colour.items():
        cells.setdefault(c, ([], []))[v[0]].append(v)
    if any(len(left) != len(right) for left, right in cells.values()):
        return False
    for left, right in cells.values():
        if len(left) > 1:
            return any(can_match(graph, {**colour, left[0]: -1, v: -1}) for v in right)
    return True


def same_meaning(a, b):
    both = {(side, v): (content, [(label, (side, target)) for label, target in arcs])
            for side, profile in enumerate((a, b)) for v, (content, arcs) in graph_of(profile).items()}
    return can_match(both, {v: content for v, (content, _) in both.items()})
