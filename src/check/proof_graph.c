/* The hot loop of validation: the dynamic records, depth first from the root. */
#include "check/proof.h"
#include "check/rules.h"
#include "data/grammar.h"

/* The CSDs that a PD has listed and that are still to come. */
typedef struct {
    uint32_t next;
    uint32_t last;
    uint32_t caller;
} frame;

/* A call to a node that was already there. */
typedef struct {
    uint32_t caller;
    uint32_t callee;
} return_call;

typedef struct {
    dd_proof proof;
    dd_task *task;
    dd_coverage coverage;
    uint32_t sizes[DD_KIND_COUNT];
    uint32_t last_pd;
    uint32_t last_csd;
    uint32_t caller; /* Of the last CSD, */
    uint32_t slot;   /* and its slot. */
    frame *stack;
    size_t depth;
    uint32_t *parents; /* By PD: the caller whose call first led to it. */
    return_call *returns;
    size_t return_count;
} walk;

/* Decodes a record again for the rules, which have nothing to say of most. */
DD_COLD static void check_in_full(dd_checker *checker, size_t offset)
{
    dd_decoder decoder = dd_decoder_for(checker->task, checker->input, &checker->header);
    dd_record record;
    dd_decode_record(&decoder, offset, &record);
    dd_check_fields(checker, &record);
    dd_decoder_free(&decoder);
}

DD_COLD static void sketch_from(dd_proof *proof, size_t offset, dd_sketch *sketch)
{
    dd_checker *c = proof->checker;
    dd_record record;
    if (!dd_decode_record(&c->locator, offset, &record)) {
        return;
    }
    const dd_pd *pd = &record.pd;
    *sketch = (dd_sketch){dd_take_run(c->task, &proof->slot_count, pd->slot_count),
                          dd_index32(c->task, pd->point_count)};
    proof->slots = dd_grow(c->task, proof->slots, proof->slot_count, sizeof *proof->slots);
    for (size_t i = 0; i < pd->slot_count; i++) {
        proof->slots[sketch->slots.first + i] = pd->slots[i];
    }
}

/* Whether the last CSD may lead to a node of this procedure. */
DD_INLINE bool fits_call(walk *w, uint32_t proc)
{
    dd_slot *slot = &w->proof.slots[w->slot];
    const dd_slot seen = *slot;
    *slot = (seen & DD_KIND_MASK) + ((seen & DD_KIND_MASK) == DD_NORMAL) * (proc << DD_KIND_BITS);
    return seen == *slot || seen == DD_NORMAL;
}

DD_INLINE void take_counts(const walk *w, dd_cursor *c, dd_profile *profile, dd_run *counts)
{
    if (profile != NULL) {
        *counts = dd_make_counts(w->task, profile, counts->count);
    } else if (dd_skip_small_numbers(c, counts->count)) {
        return;
    }
    for (uint32_t i = 0; i < counts->count; i++) {
        const uint64_t count = dd_read_number(c, FIELD_COVERAGE_COUNT);
        if (profile != NULL) {
            dd_store_count(w->task, profile, counts->first + i, count);
        }
    }
}

DD_INLINE bool take_slots(walk *w, dd_cursor *c, dd_profile *profile, dd_run slots)
{
    for (uint32_t slot = slots.first; slot < dd_run_end(slots); slot++) {
        const uint8_t kind = dd_read_call_kind(c);
        if (kind != (w->proof.slots[slot] & DD_KIND_MASK)) {
            return false;
        }
        for (uint64_t csd = dd_read_entry(c, kind != DD_NORMAL); csd != 0;
             csd = kind != DD_NORMAL ? dd_read_entry(c, true) : 0) {
            if (csd != ++w->last_csd || csd > w->sizes[DD_CSD]) {
                return false;
            }
            w->proof.callees[csd] = slot;
            if (profile != NULL) {
                profile->calls[csd - 1] = (dd_call){(uint32_t)csd, slot - slots.first};
            }
        }
    }
    return !c->failed;
}

/* Takes the PD that the last CSD is the first to lead to. */
DD_INLINE bool take_pd(walk *w, dd_cursor *c, dd_profile *profile)
{
    const size_t offset = dd_offset(c);
    const uint32_t id = ++w->last_pd;
    dd_pd pd;
    if (dd_read_tag(c) != DD_PD || dd_read_number(c, FIELD_ID) != id || id > w->sizes[DD_PD]) {
        return false;
    }
    dd_read_pd_head(c, w->coverage, &pd);
    if (pd.ps - 1 >= w->sizes[DD_PS]) {
        return false;
    }
    dd_sketch *sketch = &w->proof.sketches[pd.ps];
    if (sketch->slots.first == 0) {
        sketch_from(&w->proof, offset, sketch);
    }
    if (pd.slot_count != sketch->slots.count || pd.point_count != sketch->point_count) {
        return false;
    }
    dd_node node = {
        (uint32_t)pd.ps, sketch->slots, {w->last_csd, 0}, {0, (uint32_t)pd.point_count}};
    take_counts(w, c, profile, &node.counts);
    if (!take_slots(w, c, profile, node.slots) || !fits_call(w, node.proc)) {
        return false;
    }
    node.calls.count = w->last_csd - node.calls.first;
    w->proof.procs[id] = node.proc;
    w->parents[id] = w->caller;
    w->stack = dd_grow(w->task, w->stack, w->depth + 1, sizeof *w->stack);
    w->stack[w->depth] = (frame){node.calls.first + 1, w->last_csd, id};
    w->depth += node.calls.count > 0;
    if (c->unusual) {
        check_in_full(w->proof.checker, offset);
        c->unusual = false;
    }
    if (profile != NULL) {
        profile->nodes[id] = node;
        dd_store_order(w->task, profile, DD_PD, id);
    }
    return true;
}

/* Takes the CSD that is due. Returns its callee, or 0. */
DD_INLINE uint64_t take_csd(walk *w, dd_cursor *c, dd_profile *profile)
{
    const size_t offset = dd_offset(c);
    frame *top = &w->stack[w->depth - 1];
    const uint32_t id = top->next++;
    w->depth -= id == top->last;
    w->caller = top->caller;
    w->slot = w->proof.callees[id];
    dd_csd csd;
    if (dd_read_tag(c) != DD_CSD || dd_read_number(c, FIELD_ID) != id) {
        return 0;
    }
    dd_read_csd(c, &csd);
    if (c->failed) {
        return 0;
    }
    if (c->unusual || !dd_pass_usual_csd(w->proof.checker, &csd)) {
        check_in_full(w->proof.checker, offset);
        c->unusual = false;
    }
    if (profile != NULL) {
        dd_store_csd(w->task, profile, id, &csd);
    }
    w->proof.callees[id] = (uint32_t)csd.callee;
    return csd.callee;
}

DD_INLINE bool take_return(walk *w, uint64_t callee)
{
    if (callee <= DD_FIRST_NODE || callee > w->last_pd) {
        return false;
    }
    w->returns = dd_grow(w->task, w->returns, w->return_count + 1, sizeof *w->returns);
    w->returns[w->return_count++] = (return_call){w->caller, (uint32_t)callee};
    return fits_call(w, w->proof.procs[callee]);
}

DD_INLINE bool take_records(walk *w, dd_profile *profile)
{
    const dd_bytes input = w->proof.checker->input;
    dd_fault fault;
    dd_cursor c = dd_cursor_at(input, w->proof.offset, &fault, NULL);
    while (take_pd(w, &c, profile)) {
        uint64_t callee = 0;
        do {
            if (w->depth == 0) {
                w->proof.offset = dd_offset(&c);
                return true;
            }
            callee = take_csd(w, &c, profile);
        } while (take_return(w, callee));
        if (callee != w->last_pd + 1) {
            return false;
        }
        dd_tick(w->task, "checking", dd_offset(&c), input.size);
    }
    return false;
}

/* There is a copy of the loop for each of these two. */
DD_FLATTEN static bool check_records(walk *w)
{
    return take_records(w, NULL);
}

DD_FLATTEN __attribute__((nonnull)) static bool load_records(walk *w, dd_profile *profile)
{
    return take_records(w, profile);
}

/* The nodes of a procedure share one run of slot kinds. */
static void finish_profile(const walk *w, dd_profile *profile)
{
    profile->used.calls = w->last_csd;
    profile->used.slots = w->proof.slot_count;
    profile->slots = dd_grow(w->task, profile->slots, profile->used.slots, sizeof *profile->slots);
    for (uint32_t i = 0; i < profile->used.slots; i++) {
        profile->slots[i] = w->proof.slots[i] & DD_KIND_MASK;
    }
}

static void lower(uint32_t *low, uint32_t to)
{
    *low = to < *low ? to : *low;
}

/* First calls make a tree in which a parent is earlier than its child. Cut it above each node from
 * below which no call returns to an earlier one. If every return stays within its part, then each
 * node but a part's head leads to an earlier one of that part: the parts are the cliques, and only
 * the first call of its head enters one. */
static bool cliques_have_one_entry(const walk *w)
{
    /* First the earliest node that each leads back to, and then the head of its part. */
    uint32_t *low = dd_grow(w->task, NULL, (size_t)w->last_pd + 1, sizeof *low);
    for (uint32_t id = 0; id <= w->last_pd; id++) {
        low[id] = id;
    }
    for (size_t i = 0; i < w->return_count; i++) {
        lower(&low[w->returns[i].caller], w->returns[i].callee);
    }
    for (uint32_t id = w->last_pd; id > DD_FIRST_NODE; id--) {
        lower(&low[w->parents[id]], low[id]);
    }
    for (uint32_t id = DD_FIRST_NODE + 1; id <= w->last_pd; id++) {
        low[id] = low[low[id] == id ? id : w->parents[id]];
    }
    bool within = true;
    for (size_t i = 0; i < w->return_count; i++) {
        within &= low[w->returns[i].caller] == low[w->returns[i].callee];
    }
    dd_free(low);
    return within;
}

bool dd_prove_graph(dd_proof *proof)
{
    const dd_header *header = &proof->checker->header;
    dd_profile *profile = proof->profile;
    walk w = {.proof = *proof, .task = proof->checker->task, .coverage = dd_coverage_of(header)};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        w.sizes[kind] = (uint32_t)header->sizes[kind];
    }
    w.parents = dd_grow(w.task, NULL, (size_t)w.sizes[DD_PD] + 1, sizeof *w.parents);
    w.proof.slot_count = 1; /* The root's call has slot 0. */
    w.proof.slots = dd_alloc(w.task, 1, sizeof *w.proof.slots);
    const bool proved = (profile != NULL ? load_records(&w, profile) : check_records(&w)) &&
                        w.last_pd == w.sizes[DD_PD] && w.last_csd == w.sizes[DD_CSD] &&
                        cliques_have_one_entry(&w);
    if (profile != NULL) {
        finish_profile(&w, profile);
    }
    *proof = w.proof;
    dd_free(w.stack);
    dd_free(w.parents);
    dd_free(w.returns);
    return proved;
}
