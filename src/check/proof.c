#include "check/proof.h"

#include "check/rules.h"
#include "data/gaps.h"
#include "data/label.h"

enum {
    ROOT = 1,
    SMALLEST_PS = 12
};

/* A procedure as its first PD shows it. Its PS comes later, and must agree. */
typedef struct {
    size_t offset; /* Of the PS. */
    dd_run slots;
    uint32_t count_count;
    bool ran;
} outline;

typedef struct {
    uint32_t callee; /* The PS that its calls lead to; 0 until there is one. */
    uint8_t kind;
} slot;

/* A CSD that a PD has listed and that is still to come. */
typedef struct {
    uint32_t csd;
    uint32_t caller;
    uint32_t slot;
} promise;

typedef struct {
    uint32_t proc;
    uint32_t parent; /* The node whose call first led to it; later, the head of its clique. */
    uint32_t low;    /* The earliest node that it or one below it calls again, or else itself. */
} node;

typedef struct {
    uint32_t caller;
    uint32_t callee;
} return_call;

typedef struct {
    dd_checker *checker;
    const uint64_t *sizes;
    uint32_t last[DD_KIND_COUNT]; /* How many ids have been given out; for PSs, defined. */
    outline *procs;
    node *nodes;
    uint32_t *callees; /* By CSD. This and the next are only for naming findings. */
    uint32_t *owners;  /* By CSS. */
    slot *slots;
    uint32_t slot_count;
    promise *promises; /* The next is on top. */
    size_t promise_count;
    promise call;         /* The last CSD. */
    bool node_due;        /* It leads to a new PD. */
    uint32_t owner;       /* The last PS, */
    dd_run sites;         /* and its CSSs that are still to come. */
    return_call *returns; /* The calls to nodes that were already there. */
    size_t return_count;
} prover;

static bool is_id(const prover *p, dd_kind kind, uint64_t id)
{
    return id - 1 < p->sizes[kind];
}

static bool fits_call(prover *p, uint32_t proc)
{
    slot *s = &p->slots[p->call.slot];
    const bool fits = (s->kind != DD_NORMAL) | (s->callee == 0) | (s->callee == proc);
    s->callee = proc;
    return fits;
}

static bool take_csd(prover *p, const dd_record *record)
{
    if (p->node_due || p->promise_count == 0) {
        return false;
    }
    p->call = p->promises[--p->promise_count];
    const uint64_t callee = record->csd.callee;
    if (record->id != p->call.csd || callee <= ROOT || callee > p->last[DD_PD] + 1) {
        return false;
    }
    p->callees[record->id] = (uint32_t)callee;
    p->node_due = callee > p->last[DD_PD];
    if (p->node_due) {
        return true;
    }
    p->returns = dd_grow(p->checker->task, p->returns, p->return_count + 1, sizeof *p->returns);
    p->returns[p->return_count++] = (return_call){p->call.caller, (uint32_t)callee};
    return fits_call(p, p->nodes[callee].proc);
}

static void outline_from(prover *p, outline *proc, const dd_pd *pd)
{
    dd_task *task = p->checker->task;
    proc->slots = dd_take_run(task, &p->slot_count, pd->slot_count);
    proc->count_count = dd_index32(task, pd->count_count);
    proc->ran = true;
    p->slots = dd_grow(task, p->slots, p->slot_count, sizeof *p->slots);
    for (size_t i = 0; i < pd->slot_count; i++) {
        p->slots[proc->slots.first + i] = (slot){.kind = pd->slots[i]};
    }
}

static bool fits_outline(const prover *p, const outline *proc, const dd_pd *pd)
{
    bool fits = pd->slot_count == proc->slots.count && pd->count_count == proc->count_count;
    for (size_t i = 0; fits && i < pd->slot_count; i++) {
        fits = pd->slots[i] == p->slots[proc->slots.first + i].kind;
    }
    return fits;
}

static bool take_promises(prover *p, const outline *proc, const dd_pd *pd)
{
    const size_t count = pd->entry_count;
    const uint32_t first = p->last[DD_CSD] + 1;
    if (count > p->sizes[DD_CSD] - p->last[DD_CSD]) {
        return false;
    }
    p->last[DD_CSD] += (uint32_t)count;
    p->promise_count += count;
    p->promises = dd_grow(p->checker->task, p->promises, p->promise_count, sizeof *p->promises);
    bool in_turn = true;
    for (uint32_t i = 0; i < count; i++) {
        in_turn &= pd->entries[i].csd == first + i;
        p->promises[p->promise_count - 1 - i] =
            (promise){first + i, p->last[DD_PD], proc->slots.first + (uint32_t)pd->entries[i].slot};
    }
    return in_turn;
}

static bool take_pd(prover *p, const dd_record *record)
{
    const dd_pd *pd = &record->pd;
    const uint32_t id = ++p->last[DD_PD];
    if (!p->node_due || record->id != id || !is_id(p, DD_PD, id) || !is_id(p, DD_PS, pd->ps)) {
        return false;
    }
    p->node_due = false;
    p->nodes[id] = (node){(uint32_t)pd->ps, p->call.caller, id};
    outline *proc = &p->procs[pd->ps];
    if (!proc->ran) {
        outline_from(p, proc, pd);
    }
    const bool fits_caller = id == ROOT ? pd->slot_count == 1 && pd->slots[0] == DD_CALLBACK
                                        : fits_call(p, (uint32_t)pd->ps);
    return fits_caller && fits_outline(p, proc, pd) && take_promises(p, proc, pd);
}

static bool graph_is_over(const prover *p)
{
    return !p->node_due && p->promise_count == 0;
}

static bool take_ps(prover *p, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    if (!graph_is_over(p) || p->sites.count > 0 || !is_id(p, DD_PS, record->id) ||
        ps->site_count > p->sizes[DD_CSS] - p->last[DD_CSS]) {
        return false;
    }
    outline *proc = &p->procs[record->id];
    const bool counted = dd_coverage_of(&p->checker->header) == DD_COVERAGE_BY_PD;
    bool fits = proc->offset == 0 &&
                (record->id != p->nodes[ROOT].proc || dd_is_root_label(&ps->label)) &&
                (!proc->ran || (ps->site_count == proc->slots.count &&
                                (!counted || ps->point_count == proc->count_count)));
    for (size_t i = 0; i < ps->site_count; i++) {
        fits &= ps->sites[i] == p->last[DD_CSS] + i + 1;
    }
    proc->offset = record->place.offset;
    p->last[DD_PS]++;
    p->owner = (uint32_t)record->id;
    p->sites = (dd_run){proc->slots.first, (uint32_t)ps->site_count};
    return fits;
}

static bool take_css(prover *p, const dd_record *record)
{
    const dd_css *css = &record->css;
    const bool normal = css->kind == DD_NORMAL;
    if (p->sites.count == 0 || record->id != ++p->last[DD_CSS] ||
        (normal && !is_id(p, DD_PS, css->callee))) {
        return false;
    }
    p->owners[record->id] = p->owner;
    p->sites.count--;
    if (!p->procs[p->owner].ran) {
        return true;
    }
    const slot *s = &p->slots[p->sites.first++];
    return s->kind == css->kind && (!normal || s->callee == 0 || s->callee == css->callee);
}

static bool take_record(prover *p, const dd_record *record)
{
    if (record->kind == DD_CSD) {
        return take_csd(p, record);
    }
    if (record->kind == DD_PD) {
        return take_pd(p, record);
    }
    return record->kind == DD_CSS ? take_css(p, record)
                                  : record->kind == DD_END || take_ps(p, record);
}

/* First calls make a tree in which a parent is earlier than its child. Cut it above each node from
 * below which no call returns to an earlier one. If every return stays within its part, then each
 * node but a part's head leads to an earlier one of that part: the parts are the cliques, and only
 * the first call of its head enters one. */
static bool cliques_have_one_entry(prover *p)
{
    node *nodes = p->nodes;
    for (size_t i = 0; i < p->return_count; i++) {
        const return_call r = p->returns[i];
        nodes[r.caller].low = r.callee < nodes[r.caller].low ? r.callee : nodes[r.caller].low;
    }
    for (uint32_t id = p->last[DD_PD]; id > ROOT; id--) {
        node *parent = &nodes[nodes[id].parent];
        parent->low = nodes[id].low < parent->low ? nodes[id].low : parent->low;
    }
    nodes[ROOT].parent = ROOT;
    for (uint32_t id = ROOT + 1; id <= p->last[DD_PD]; id++) {
        const uint32_t above = nodes[nodes[id].parent].parent;
        nodes[id].parent = nodes[id].low == id ? id : above;
    }
    bool within = true;
    for (size_t i = 0; i < p->return_count; i++) {
        within &= nodes[p->returns[i].caller].parent == nodes[p->returns[i].callee].parent;
    }
    return within;
}

static bool take_all(prover *p, dd_profile *profile)
{
    dd_checker *c = p->checker;
    dd_reader reader = dd_reader_for(c->task, c->input, &c->header, (dd_gaps){0});
    reader.stage = "checking";
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        if (!take_record(p, &record)) {
            return false;
        }
        dd_check_fields(c, &record);
        if (profile != NULL) {
            dd_store(c->task, profile, &record);
        }
    }
    bool complete = !reader.failed && graph_is_over(p) && p->sites.count == 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        complete &= p->last[kind] == p->sizes[kind];
    }
    return complete && cliques_have_one_entry(p);
}

static size_t procedure_offset(const void *context, dd_kind kind, uint64_t id)
{
    const prover *p = context;
    const uint64_t proc = kind == DD_PS    ? id
                          : kind == DD_CSS ? p->owners[id]
                                           : p->nodes[kind == DD_CSD ? p->callees[id] : id].proc;
    return p->procs[proc].offset;
}

/* The tables take their lengths from the header, so the file must be able to fill them. */
static bool sizes_are_backed(const dd_checker *c)
{
    size_t left = c->input.size;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        const size_t least = kind == DD_PS ? SMALLEST_PS : DD_SMALLEST_RECORD;
        if (c->header.sizes[kind] >= dd_min(left / least, DD_MAX_RECORDS)) {
            return false;
        }
        left -= (size_t)c->header.sizes[kind] * least;
    }
    return true;
}

bool dd_prove(dd_checker *checker, dd_profile *profile)
{
    dd_task *task = checker->task;
    const uint64_t *sizes = checker->header.sizes;
    if (checker->header.root != ROOT || !sizes_are_backed(checker)) {
        return false;
    }
    prover p = {.checker = checker,
                .sizes = sizes,
                .procs = dd_alloc(task, (size_t)sizes[DD_PS] + 1, sizeof *p.procs),
                .nodes = dd_grow(task, NULL, (size_t)sizes[DD_PD] + 1, sizeof *p.nodes),
                .callees = dd_grow(task, NULL, (size_t)sizes[DD_CSD] + 1, sizeof *p.callees),
                .owners = dd_grow(task, NULL, (size_t)sizes[DD_CSS] + 1, sizeof *p.owners),
                .node_due = true};
    for (dd_kind kind = DD_CSS; profile != NULL && kind < DD_KIND_COUNT; kind++) {
        dd_reach_id(task, profile, kind, sizes[kind]);
    }
    dd_check_header(checker);
    const bool proved = take_all(&p, profile);
    if (proved) {
        dd_check_totals(checker);
        dd_check_labels(checker);
        dd_name_findings(checker, procedure_offset, &p);
    }
    void *const blocks[] = {p.procs, p.nodes, p.callees, p.owners, p.slots, p.promises, p.returns};
    for (size_t i = 0; i < DD_COUNT_OF(blocks); i++) {
        dd_free(blocks[i]);
    }
    return proved;
}
