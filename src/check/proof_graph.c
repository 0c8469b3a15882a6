/* The hot loop of validation: the dynamic records, depth first from the root. */
#include "check/proof.h"
#include "check/rules.h"
#include "data/grammar.h"

/* A CSD that a PD has listed and that is still to come. */
typedef struct {
    uint32_t csd;
    uint32_t caller;
    uint32_t slot;
} promise;

/* A call to a node that was already there. */
typedef struct {
    uint32_t caller;
    uint32_t callee;
} return_call;

typedef struct {
    dd_proof proof;
    dd_decoder decoder;
    uint32_t last_pd;
    uint32_t last_csd;
    uint32_t slot_count;
    promise *promises; /* The next is on top. */
    size_t promise_count;
    uint32_t *parents; /* By PD: the caller whose call first led to it. */
    return_call *returns;
    size_t return_count;
} walk;

/* Decodes a record again for the rules, which have nothing to say of most. */
__attribute__((noinline)) static void check_in_full(dd_checker *checker, size_t offset)
{
    dd_decoder decoder = dd_decoder_for(checker->task, checker->input, &checker->header);
    dd_record record;
    dd_decode_record(&decoder, offset, &record);
    dd_check_fields(checker, &record);
    dd_decoder_free(&decoder);
}

static bool fits_call(walk *w, promise call, uint32_t proc)
{
    dd_slot *slot = &w->proof.slots[call.slot];
    const dd_slot seen = *slot;
    *slot = (seen & DD_KIND_MASK) == DD_NORMAL ? proc << DD_KIND_BITS : seen;
    return seen == DD_NORMAL || seen == *slot;
}

static void sketch_from(walk *w, dd_sketch *sketch, const dd_pd *pd)
{
    dd_task *task = w->decoder.task;
    *sketch = (dd_sketch){dd_take_run(task, &w->slot_count, pd->slot_count),
                          dd_index32(task, pd->count_count)};
    w->proof.slots = dd_grow(task, w->proof.slots, w->slot_count, sizeof *w->proof.slots);
    for (size_t i = 0; i < pd->slot_count; i++) {
        w->proof.slots[sketch->slots.first + i] = pd->slots[i];
    }
}

static bool fits_sketch(const walk *w, dd_sketch sketch, const dd_pd *pd)
{
    if (pd->slot_count != sketch.slots.count || pd->count_count != sketch.count_count) {
        return false;
    }
    uint32_t differences = 0;
    for (size_t i = 0; i < pd->slot_count; i++) {
        differences |= pd->slots[i] ^ w->proof.slots[sketch.slots.first + i];
    }
    return (differences & DD_KIND_MASK) == 0;
}

static bool take_promises(walk *w, dd_sketch sketch, const dd_pd *pd)
{
    const size_t count = pd->entry_count;
    if (count > w->proof.checker->header.sizes[DD_CSD] - w->last_csd) {
        return false;
    }
    w->promise_count += count;
    w->promises = dd_grow(w->decoder.task, w->promises, w->promise_count, sizeof *w->promises);
    promise *next = w->promises + w->promise_count;
    for (size_t i = 0; i < count; i++) {
        if (pd->entries[i].csd != ++w->last_csd) {
            return false;
        }
        *--next =
            (promise){w->last_csd, w->last_pd, sketch.slots.first + (uint32_t)pd->entries[i].slot};
    }
    return true;
}

/* Takes the PD that `call` is the first to lead to. */
static bool take_pd(walk *w, dd_cursor *c, promise call)
{
    dd_checker *checker = w->proof.checker;
    const size_t offset = dd_offset(c);
    const uint32_t id = ++w->last_pd;
    dd_pd pd;
    if (dd_read_tag(c) != DD_PD || dd_read_number(c, FIELD_ID) != id) {
        return false;
    }
    dd_read_pd(&w->decoder, c, &pd);
    if (c->failed || id > checker->header.sizes[DD_PD] ||
        pd.ps - 1 >= checker->header.sizes[DD_PS]) {
        return false;
    }
    if (c->unusual) {
        check_in_full(checker, offset);
        c->unusual = false;
    }
    if (w->proof.profile != NULL) {
        dd_store_pd(checker->task, w->proof.profile, id, &pd);
    }
    w->proof.procs[id] = (uint32_t)pd.ps;
    w->parents[id] = call.caller;
    dd_sketch *sketch = &w->proof.sketches[pd.ps];
    if (sketch->slots.first == 0) {
        sketch_from(w, sketch, &pd);
    }
    return fits_call(w, call, (uint32_t)pd.ps) && fits_sketch(w, *sketch, &pd) &&
           take_promises(w, *sketch, &pd);
}

/* Returns the callee, or 0. */
static uint64_t take_csd(walk *w, dd_cursor *c, promise call)
{
    const size_t offset = dd_offset(c);
    dd_csd csd;
    if (dd_read_tag(c) != DD_CSD || dd_read_number(c, FIELD_ID) != call.csd) {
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
    if (w->proof.profile != NULL) {
        dd_store_csd(w->decoder.task, w->proof.profile, call.csd, &csd);
    }
    w->proof.callees[call.csd] = (uint32_t)csd.callee;
    return csd.callee;
}

static bool take_return(walk *w, promise call, uint64_t callee)
{
    if (callee <= DD_FIRST_NODE || callee > w->last_pd) {
        return false;
    }
    w->returns = dd_grow(w->decoder.task, w->returns, w->return_count + 1, sizeof *w->returns);
    w->returns[w->return_count++] = (return_call){call.caller, (uint32_t)callee};
    return fits_call(w, call, w->proof.procs[callee]);
}

static bool take_records(walk *w, dd_cursor *c)
{
    promise call = {0};
    while (take_pd(w, c, call)) {
        uint64_t callee = 0;
        do {
            if (w->promise_count == 0) {
                return true;
            }
            call = w->promises[--w->promise_count];
            callee = take_csd(w, c, call);
        } while (take_return(w, call, callee));
        if (callee != w->last_pd + 1) {
            return false;
        }
        dd_tick(w->decoder.task, "checking", dd_offset(c), w->decoder.input.size);
    }
    return false;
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
    uint32_t *low = dd_grow(w->decoder.task, NULL, (size_t)w->last_pd + 1, sizeof *low);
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

__attribute__((flatten)) bool dd_prove_graph(dd_proof *proof)
{
    const dd_checker *checker = proof->checker;
    const uint64_t *sizes = checker->header.sizes;
    dd_fault fault;
    dd_cursor c = dd_cursor_at(checker->input, proof->offset, &fault, NULL);
    walk w = {.proof = *proof,
              .decoder = dd_decoder_for(checker->task, checker->input, &checker->header),
              .slot_count = 1,
              .parents = dd_grow(checker->task, NULL, (size_t)sizes[DD_PD] + 1, sizeof *w.parents)};
    w.proof.slots =
        dd_alloc(checker->task, 1, sizeof *w.proof.slots); /* That of the root's call. */
    const bool proved = take_records(&w, &c) && w.last_pd == sizes[DD_PD] &&
                        w.last_csd == sizes[DD_CSD] && cliques_have_one_entry(&w);
    *proof = w.proof;
    proof->offset = dd_offset(&c);
    dd_free(w.promises);
    dd_free(w.parents);
    dd_free(w.returns);
    return proved;
}
