"""The canonical form, written plainly from spec/canonical.md alone, to hold the tool against.

A vertex is ("pd", id), ("ps", id) or TOP. Its arcs are kept as a list of runs: a run of one arc is
decided, and a longer one is a tie.
"""

import bisect
import collections
import itertools

import codec

TOP = ("top", 0)
ROUNDS = 16
COLOUR_ROUNDS = 4
MASK = 2**64 - 1
P1, P2, P3, P4, P5 = (0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                      0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5)

# Only the arc of a CSD has the last two fields.
Arc = collections.namedtuple("Arc", "target slot csd", defaults=(None, None))


def rotated(value, bits):
    value &= MASK
    return (value << bits | value >> 64 - bits) & MASK


def mix(seed, word):
    """XXH64 of one eight-byte word."""
    h = (seed + P5 + 8) ^ rotated(word * P2, 31) * P1
    h = (rotated(h, 27) * P1 + P4) & MASK
    h = (h ^ h >> 33) * P2 & MASK
    h = (h ^ h >> 29) * P3 & MASK
    return h ^ h >> 32


def counters(csd):
    return [csd.get(name, 0) for name in codec.COUNTERS]


def ps_key(ps, csss):
    label, points = ps["label"], ps.get("points", [])
    own_csss = [csss[css] for css in ps["sites"]]
    return (label["def_module"], label["module"], label["name"], label.get("type_name", b""),
            codec.LABEL_KINDS.index(label["kind"]), label["arity"], label["mode"],
            ps["file"], ps["line"], ps["in_interface"], len(own_csss), len(points),
            [(codec.CALL_KINDS.index(css["kind"]), css.get("type_subst", b""),
              css.get("file") or ps["file"], css["line"], css["goal_path"]) for css in own_csss],
            [(point["goal_path"], point["type"], point.get("count", 0)) for point in points])


def ranks(tables):
    keys = {ps["id"]: ps_key(ps, tables["css"]) for ps in tables["ps"].values()}
    ordered = sorted(keys.values())
    return {ps: bisect.bisect_left(ordered, key) for ps, key in keys.items()}


def sorted_runs(arcs, key):
    runs = []
    for _, equals in itertools.groupby(sorted(arcs, key=key), key):
        run = list(equals)
        runs += [run] if len({arc.target for arc in run}) > 1 else [[arc] for arc in run]
    return runs


class Graph:
    """Steps 1 and 2."""

    def __init__(self, profile):
        self.tables = codec.tables(profile)
        self.rank = ranks(self.tables)
        sharers = collections.Counter(self.rank.values())
        self.twins = {ps for ps, rank in self.rank.items() if sharers[rank] > 1}
        self.runs = {("pd", key): self.pd_runs(pd) for key, pd in self.tables["pd"].items()}
        self.runs.update({("ps", key): self.ps_runs(ps) for key, ps in self.tables["ps"].items()})
        self.runs[TOP] = self.top_runs(("pd", profile[0]["root"]))

    def weight(self, pd):
        return sum(1 + self.tables["csd"][csd].get("exits", 0) for csd in codec.entries(pd)) % 2**32

    def csd_key(self, arc):
        callee = self.tables["pd"][arc.csd["callee"]]
        return arc.slot, self.rank[callee["ps"]], counters(arc.csd), self.weight(callee)

    def pd_runs(self, pd):
        csds = self.tables["csd"]
        of_csds = [Arc(("pd", csds[csd]["callee"]), number, csds[csd])
                 for number, slot in enumerate(pd["slots"]) for csd in slot["csds"]]
        to_twin = [[Arc(("ps", pd["ps"]))]] if pd["ps"] in self.twins else []
        return to_twin + sorted_runs(of_csds, self.csd_key)

    def ps_runs(self, ps):
        own_csss = [self.tables["css"][css] for css in ps["sites"]]
        return [[Arc(("ps", css["callee"]))] for css in own_csss if css["kind"] == "normal"]

    def top_runs(self, root):
        pss = [("ps", ps) for ps in self.rank]
        wanted = {arc.target for v in self.runs for arc in self.arcs(v) if arc.target != v}
        chosen = [v for v in pss if v[1] not in self.twins or v not in wanted]
        reached = self.distances([root] + chosen)
        chosen += [v for v in pss if v not in reached]
        return [[Arc(root)]] + sorted_runs(map(Arc, chosen), lambda arc: self.rank[arc.target[1]])

    def arcs(self, vertex):
        return [arc for run in self.runs[vertex] for arc in run]

    def placed_arcs(self):
        """Every arc, as (source, target, place)."""
        for source, runs in self.runs.items():
            place = 0
            for run in runs:
                yield from ((source, arc.target, place) for arc in run)
                place += len(run)

    def has_ties(self):
        return any(len(run) > 1 for runs in self.runs.values() for run in runs)

    def distances(self, starts):
        distance, queue = dict.fromkeys(starts, 0), list(starts)
        for vertex in queue:
            for arc in self.arcs(vertex):
                if arc.target not in distance:
                    distance[arc.target] = distance[vertex] + 1
                    queue.append(arc.target)
        return distance

    def numbers(self, every_arc=False):
        number, stack = {TOP: 1}, [TOP]
        while stack:
            arcs = [arc for run in self.runs[stack.pop()] if every_arc or len(run) == 1 for arc in run]
            for arc in reversed(arcs):
                if arc.target not in number:
                    number[arc.target] = len(number) + 1
                    stack.append(arc.target)
        return number

    def content(self, vertex):
        """What a first colour is mixed from, seed first. It is also what partners must share."""
        table, key = vertex
        if table == "ps":
            return [1, self.rank[key]]
        pd = self.tables["pd"][key]
        of_csds = [word for arc in self.arcs(vertex) if arc.csd for word in [arc.slot, *counters(arc.csd)]]
        return [2, self.rank[pd["ps"]], *pd.get("coverage", []), *of_csds]


def first_colour(graph, vertex):
    colour, *words = graph.content(vertex)
    for word in words:
        colour = mix(colour, word)
    return colour


def sweep(layers, links, number, colour):
    """Recolours layer by layer, so that only earlier layers give their new colours."""
    def total(vertex):
        return sum(mix(number.get(other) or colour[other], place) for other, place in links[vertex]) & MASK

    for layer in layers:
        colour.update({vertex: mix(colour[vertex], total(vertex)) for vertex in layer})


def split(graph, key):
    for vertex, runs in graph.runs.items():
        graph.runs[vertex] = [part for run in runs for part in sorted_runs(run, key)]


def refine(graph, colour):
    """One round of step 3. `colour` lasts from round to round."""
    number = graph.numbers()
    level = graph.distances(number)
    layers = [[v for v in level if level[v] == n] for n in range(1, max(level.values()) + 1)]
    if not colour:
        colour.update({v: first_colour(graph, v) for layer in layers for v in layer})
    sources, targets = collections.defaultdict(list), collections.defaultdict(list)
    for source, target, place in graph.placed_arcs():
        sources[target].append((source, place))
        targets[source].append((target, place))
    sweep(layers, sources, number, colour)
    sweep(reversed(layers), targets, number, colour)

    def key(arc):
        return (1, number[arc.target]) if arc.target in number else (0, colour[arc.target])

    split(graph, key)


def exchangeable(graph, holder, neighbours, arcs_into):
    partner, followed, pending = {}, collections.Counter(), [neighbours]
    while pending:
        a, b = (arc.target for arc in pending.pop())
        if a == b:
            continue
        followed.update([a, b])
        if partner.get(a) == b:
            continue
        if a in partner or b in partner or holder in (a, b) or graph.content(a) != graph.content(b):
            return False
        partner.update({a: b, b: a})
        pending += zip(graph.arcs(a), graph.arcs(b))
    return all(followed[vertex] == arcs_into[vertex] for vertex in partner)


def ties_do_not_matter(graph):
    """Step 4."""
    arcs_into = collections.Counter(target for _, target, _ in graph.placed_arcs())
    return all(exchangeable(graph, holder, neighbours, arcs_into)
               for holder, runs in graph.runs.items() for run in runs for neighbours in zip(run, run[1:]))


class OverBudget(Exception):
    pass


class Search:
    """Step 5. A numbering is a dict from vertex to number, in the order of the numbers."""

    def __init__(self, graph):
        self.graph, self.start = graph, graph.numbers()
        self.links = {v: [] for v in graph.runs if v not in self.start}
        for source, target, place in graph.placed_arcs():
            self.links.get(source, []).append((2 * place, target))
            self.links.get(target, []).append((2 * place + 1, source))
        contents = sorted(map(graph.content, self.links))
        self.classes = {v: bisect.bisect_left(contents, graph.content(v)) for v in self.links}
        self.cost, self.budget = 0, 2**24 + 32 * self.size(self.links)

    def size(self, vertices):
        return sum(1 + len(self.links[v]) for v in vertices)

    def components(self, vertices, number):
        left = {v for v in vertices if v not in number}
        while left:
            component = [left.pop()]
            for vertex in component:
                found = {other for _, other in self.links[vertex]} & left
                left -= found
                component += found
            yield component

    def completed(self, vertices, number):
        results = sorted(self.search(component, number) for component in self.components(vertices, number))
        return extended(number, [v for _, order in results for v in order])

    def trials(self, component, number):
        colour = {v: mix(3, self.classes[v]) for v in component}
        for _ in range(COLOUR_ROUNDS):
            colour = {v: mix(colour[v], sum(mix(number.get(other) or colour[other], label)
                                            for label, other in self.links[v]) & MASK) for v in component}
        candidates = collections.defaultdict(list)
        for v in component:
            if any(label % 2 and other in number for label, other in self.links[v]):
                candidates[colour[v]].append(v)
        groups = [candidates[c] for c in sorted(candidates)]
        unique = [group[0] for group in groups if len(group) == 1]
        return [unique] if unique else [[v] for v in min(groups, key=len)]

    def trial(self, component, number, chosen):
        number, queue = extended(number, chosen), list(chosen)
        for vertex in queue:
            for run in self.graph.runs[vertex]:
                targets = {arc.target for arc in run if arc.target not in number}
                if len(targets) == 1:
                    queue += targets
                    number[queue[-1]] = len(number) + 1
        number = self.completed(component, number)
        order = sorted(component, key=number.get)
        return [(self.classes[v], len(self.links[v]), sorted((label, number[other]) for label, other in self.links[v]))
                for v in order], order

    def search(self, component, number):
        """The least description of a component, and the order that gives it."""
        trials = self.trials(component, number)
        self.cost += len(trials) * self.size(component)
        if self.cost > self.budget:
            raise OverBudget
        return min(self.trial(component, number, chosen) for chosen in trials)


def extended(number, vertices):
    return {**number, **{v: n for n, v in enumerate(vertices, len(number) + 1)}}


def settle(graph):
    """Steps 3 to 5."""
    if not graph.has_ties():
        return
    colour = {}
    for _ in range(ROUNDS):
        refine(graph, colour)
        if ties_do_not_matter(graph):
            return
    search = Search(graph)
    number = search.completed(search.links, search.start)
    split(graph, lambda arc: number[arc.target])


def with_ordered_slots(graph, pd):
    arcs = graph.arcs(("pd", pd["id"]))
    return {**pd, "slots": [{**slot, "csds": [arc.csd["id"] for arc in arcs if arc.slot == number]}
                            for number, slot in enumerate(pd["slots"])]}


def with_canonical_file(css, ps, spelled_out):
    file = css.get("file") or ps["file"]
    return {**css, "file": file if spelled_out or file != ps["file"] else b""}


def write(header, graph):
    """Step 6."""
    t, number = graph.tables, graph.numbers(every_arc=True)
    first = t["pd"][header["root"]]["ps"]
    order = sorted(t["ps"], key=lambda ps: (ps != first, graph.rank[ps], number["ps", ps]))
    records = [with_ordered_slots(graph, pd) for pd in t["pd"].values()]
    records += [{key: value for key, value in csd.items() if value != 0} for csd in t["csd"].values()]
    for ps in map(t["ps"].get, order):
        records += [ps] + [with_canonical_file(t["css"][css], ps, ps["id"] == first) for css in ps["sites"]]
    return codec.encode(codec.laid_out([header] + records))


def canonical(profile):
    """The canonical bytes of a valid profile, or None if it has no canonical form."""
    profile = codec.decode(codec.encode(profile))  # Drops padding, and fields that the layout lacks.
    graph = Graph(profile)
    try:
        settle(graph)
    except OverBudget:
        return None
    return write(profile[0], graph)
