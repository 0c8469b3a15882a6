#include "check/validate.h"
#include "data/store.h"
#include "data/writer.h"
#include "mutator.h"
#include "respell.h"

enum {
    MOST_COPIED = 24
};

typedef struct {
    dd_task *task;
    dd_profile *p;
    dd_random *random;
} editor;

static uint32_t any(const editor *e, dd_kind kind)
{
    return 1 + dd_below(e->random, dd_last(e->p, kind));
}

/* Looks for a node that has a call. Returns 0 if it finds none. */
static uint32_t any_caller(const editor *e, uint32_t *call)
{
    for (int tries = 0; tries < 8; tries++) {
        const uint32_t id = any(e, DD_PD);
        const dd_run calls = e->p->nodes[id].calls;
        if (calls.count > 0) {
            *call = calls.first + dd_below(e->random, calls.count);
            return id;
        }
    }
    return 0;
}

static uint32_t copy_edge(const editor *e, uint32_t id)
{
    dd_reach_id(e->task, e->p, DD_CSD, dd_last(e->p, DD_CSD) + 1);
    e->p->edges[dd_last(e->p, DD_CSD)] = e->p->edges[id];
    return dd_last(e->p, DD_CSD);
}

static void remove_call(const editor *e, uint32_t node, uint32_t call)
{
    dd_run *calls = &e->p->nodes[node].calls;
    calls->count--;
    memmove(e->p->calls + call, e->p->calls + call + 1,
            (dd_run_end(*calls) - call) * sizeof(dd_call));
}

/* A normal slot has room for one call, so there the new one replaces the old. */
static void add_call(const editor *e, uint32_t id, dd_call added)
{
    dd_profile *p = e->p;
    const dd_run old = p->nodes[id].calls;
    const bool normal = p->slots[p->nodes[id].slots.first + added.slot] == DD_NORMAL;
    const uint32_t first = p->used.calls;
    p->calls = dd_grow(e->task, p->calls, (size_t)first + old.count + 1, sizeof *p->calls);
    uint32_t i = old.first;
    for (; i < dd_run_end(old) && p->calls[i].slot < added.slot; i++) {
        p->calls[p->used.calls++] = p->calls[i];
    }
    p->calls[p->used.calls++] = added;
    for (; i < dd_run_end(old); i++) {
        p->calls[p->used.calls] = p->calls[i];
        p->used.calls += !normal || p->calls[i].slot != added.slot;
    }
    p->nodes[id].calls = (dd_run){first, p->used.calls - first};
}

static void add_call_anywhere(const editor *e, uint32_t edge)
{
    for (int tries = 0; tries < 8; tries++) {
        const uint32_t id = any(e, DD_PD);
        const dd_run slots = e->p->nodes[id].slots;
        const uint32_t slot = dd_below(e->random, slots.count);
        if (slots.count > 0 && (e->p->slots[slots.first + slot] != DD_NORMAL || tries == 7)) {
            add_call(e, id, (dd_call){edge, slot});
            return;
        }
    }
}

/* Shares the original's slots and counts, but has edges of its own. */
static uint32_t copy_node(const editor *e, uint32_t id)
{
    dd_profile *p = e->p;
    const dd_run calls = p->nodes[id].calls;
    const uint32_t copy = dd_last(p, DD_PD) + 1;
    dd_reach_id(e->task, p, DD_PD, copy);
    p->nodes[copy] = p->nodes[id];
    p->nodes[copy].calls.first = p->used.calls;
    p->calls = dd_grow(e->task, p->calls, (size_t)p->used.calls + calls.count, sizeof *p->calls);
    for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
        p->calls[p->used.calls++] = (dd_call){copy_edge(e, p->calls[i].edge), p->calls[i].slot};
    }
    return copy;
}

/* In the runtime's numbering, what lies below a node has higher ids. Returns the new edge. */
static uint32_t copy_subtree(const editor *e, uint32_t edge)
{
    dd_profile *p = e->p;
    const uint32_t top = p->edges[edge].callee;
    const uint32_t first_copy = dd_last(p, DD_PD) + 1;
    uint32_t *copy_of = dd_alloc(e->task, first_copy, sizeof *copy_of);
    copy_of[top] = copy_node(e, top);
    for (uint32_t id = first_copy; id <= dd_last(p, DD_PD); id++) {
        for (uint32_t i = 0; i < p->nodes[id].calls.count; i++) {
            const uint32_t below = p->calls[p->nodes[id].calls.first + i].edge;
            const uint32_t callee = p->edges[below].callee;
            const bool room = dd_last(p, DD_PD) < first_copy + MOST_COPIED;
            if (callee > top && copy_of[callee] == 0 && room) {
                copy_of[callee] = copy_node(e, callee);
            }
            p->edges[below].callee = copy_of[callee] != 0 ? copy_of[callee] : callee;
        }
    }
    const uint32_t copy = copy_edge(e, edge);
    p->edges[copy].callee = first_copy;
    return copy;
}

static void change_counter(const editor *e, uint32_t *counters)
{
    static const uint32_t values[] = {0,     1,        2,        127,       128,       16383,
                                      16384, 1U << 21, 1U << 28, INT32_MAX, UINT32_MAX};
    const dd_counter counter = dd_below(e->random, DD_COUNTER_COUNT);
    counters[counter] = values[dd_below(e->random, DD_COUNT_OF(values))];
    if (counter < DD_QUANTA && dd_chance(e->random, 90)) {
        counters[DD_CALL_SEQS] =
            counters[DD_EXITS] + counters[DD_FAILS] + counters[DD_EXCPS] - counters[DD_REDOS];
    }
}

/* Gives a call the counters of a catch or a closure, and its callee a label that may excuse them.
 */
static void count_unusually(const editor *e, dd_edge *edge)
{
    static const char *const names[][2] = {{"exception", "builtin_catch"},
                                           {"builtin", "unify_tuple"},
                                           {"builtin", "compare_tuple"},
                                           {"m", "__Unify__"},
                                           {"m", "__Index__"}};
    const uint32_t pick = dd_below(e->random, DD_COUNT_OF(names));
    dd_label *label = &dd_proc_of(e->p, edge->callee)->label;
    label->kind = names[pick][1][0] == '_' ? DD_COMPILER_MADE : DD_PREDICATE;
    label->module = dd_bytes_of(names[pick][0]);
    label->name = dd_bytes_of(names[pick][1]);
    label->arity = 2 + dd_below(e->random, 2);
    label->mode = 3 + dd_below(e->random, 4);
    edge->counters[DD_EXITS] = dd_below(e->random, 5);
    edge->counters[DD_FAILS] = dd_below(e->random, 3);
    edge->counters[DD_REDOS] = dd_below(e->random, 3);
    edge->counters[DD_CALL_SEQS] = dd_below(e->random, 4);
}

static void edit_call(const editor *e, uint32_t node, uint32_t index)
{
    const dd_call call = e->p->calls[index];
    switch (dd_below(e->random, 10)) {
    case 0:
        remove_call(e, node, index);
        break;
    case 1:
        remove_call(e, node, index);
        add_call_anywhere(e, call.edge);
        break;
    case 2:
        add_call_anywhere(e, copy_subtree(e, call.edge));
        break;
    case 3:
        e->p->edges[call.edge].callee = any(e, DD_PD);
        break;
    case 4:
        add_call_anywhere(e, copy_edge(e, call.edge));
        break;
    case 5:
        change_counter(e, e->p->edges[call.edge].counters);
        break;
    case 6:
        count_unusually(e, &e->p->edges[call.edge]);
        break;
    default: /* A tie. */
        add_call(e, node, (dd_call){copy_subtree(e, call.edge), call.slot});
    }
}

/* Lists can change kind freely, and a normal call can become a list. */
static void change_kind(const editor *e, uint32_t node)
{
    dd_profile *p = e->p;
    const dd_proc *proc = dd_proc_of(p, node);
    const uint32_t slot = dd_below(e->random, proc->sites.count);
    const uint8_t kind = (uint8_t)(DD_SPECIAL + dd_below(e->random, DD_CALLBACK));
    const bool everywhere = dd_chance(e->random, 90);
    if (proc->sites.count == 0) {
        return;
    }
    dd_site_of(p, proc, slot)->kind = kind;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD) && everywhere; id++) {
        if (dd_proc_of(p, id) == proc) {
            p->slots[p->nodes[id].slots.first + slot] = kind;
        }
    }
}

static uint32_t copy_proc(const editor *e, uint32_t id)
{
    dd_profile *p = e->p;
    const uint32_t copy = dd_last(p, DD_PS) + 1;
    const dd_run sites = p->procs[id].sites;
    dd_reach_id(e->task, p, DD_PS, copy);
    p->procs[copy] = p->procs[id];
    p->procs[copy].sites.first = p->used.site_ids;
    p->site_ids =
        dd_grow(e->task, p->site_ids, (size_t)p->used.site_ids + sites.count, sizeof *p->site_ids);
    for (uint32_t i = sites.first; i < dd_run_end(sites); i++) {
        dd_reach_id(e->task, p, DD_CSS, dd_last(p, DD_CSS) + 1);
        dd_css *site = &p->sites[dd_last(p, DD_CSS)];
        *site = p->sites[p->site_ids[i]];
        site->callee = site->callee == id ? copy : site->callee;
        p->site_ids[p->used.site_ids++] = dd_last(p, DD_CSS);
    }
    return copy;
}

static void edit_once(const editor *e)
{
    dd_profile *p = e->p;
    const uint32_t node = any(e, DD_PD);
    uint32_t call = 0;
    const uint32_t caller = any_caller(e, &call);
    const uint32_t roll = dd_below(e->random, 16);
    if (roll < 2) {
        change_kind(e, node);
    } else if (roll < 4) {
        const uint32_t twin = copy_proc(e, roll == 2 ? p->nodes[node].proc : any(e, DD_PS));
        p->nodes[node].proc = roll == 2 ? twin : p->nodes[node].proc;
    } else if (roll == 4) {
        p->sites[any(e, DD_CSS)].callee = any(e, DD_PS);
    } else if (roll == 5 && p->used.counts > 0) {
        p->counts[dd_below(e->random, p->used.counts)] = dd_below(e->random, 3);
    } else if (caller != 0) {
        edit_call(e, caller, call);
    }
}

static dd_status edit(dd_task *task, dd_bytes file, dd_random *random, buffer *out)
{
    editor e = {.task = task, .random = random};
    if (dd_check_data(&(dd_finding_log){.task = task}, file, &e.p) != DD_OK) {
        return DD_OK;
    }
    do {
        edit_once(&e);
    } while (dd_chance(e.random, 40));
    spelling how = {.scrambled = dd_chance(e.random, 15)};
    how.mend_sums = dd_chance(e.random, 95);
    write_spelled(task, e.p, how, e.random, out);
    return DD_OK;
}

static dd_status edit_as_task(dd_bytes file, dd_random *random, buffer *out)
{
    DD_RETURN_AS_TASK(NULL, NULL, edit(task, file, random, out));
}

buffer edited(dd_bytes file, dd_random *random)
{
    buffer out = {0};
    REQUIRE(edit_as_task(file, random, &out) == DD_OK);
    return out;
}
