/* Edits the model of a valid profile, so that the ids and sizes of the result still fit. */
#include "check/validate.h"
#include "data/store.h"
#include "synth/mutate.h"

enum {
    MOST_COPIED = 24,
    MOST_EDITS = 8,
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
        const dd_run calls = e->p->pd[id].entries;
        if (calls.count > 0) {
            *call = calls.first + dd_below(e->random, calls.count);
            return id;
        }
    }
    return 0;
}

static uint32_t copy_edge(const editor *e, uint32_t id)
{
    const uint32_t copy = dd_add_row(e->task, e->p, DD_CSD);
    e->p->callee[copy] = e->p->callee[id];
    dd_store_counters(e->task, e->p, copy, dd_counters_of(e->p, id));
    return copy;
}

static void remove_call(const editor *e, uint32_t node, uint32_t call)
{
    dd_run *calls = &e->p->pd[node].entries;
    calls->count--;
    memmove(e->p->entries + call, e->p->entries + call + 1,
            (dd_run_end(*calls) - call) * sizeof(dd_slot_entry));
}

/* A normal slot has room for one call, so there the new one replaces the old. */
static void add_call(const editor *e, uint32_t id, dd_slot_entry added)
{
    dd_profile *p = e->p;
    const dd_run old = p->pd[id].entries;
    const bool normal = dd_slot_kind(p, id, added.slot) == DD_NORMAL;
    const uint32_t first = p->used.entries;
    p->entries = dd_grow(e->task, p->entries, (size_t)first + old.count + 1, sizeof *p->entries);
    uint32_t i = old.first;
    for (; i < dd_run_end(old) && p->entries[i].slot < added.slot; i++) {
        p->entries[p->used.entries++] = p->entries[i];
    }
    p->entries[p->used.entries++] = added;
    for (; i < dd_run_end(old); i++) {
        p->entries[p->used.entries] = p->entries[i];
        p->used.entries += !normal || p->entries[i].slot != added.slot;
    }
    p->pd[id].entries = (dd_run){first, p->used.entries - first};
}

static void add_call_anywhere(const editor *e, uint32_t edge)
{
    for (int tries = 0; tries < 8; tries++) {
        const uint32_t id = any(e, DD_PD);
        const dd_run slots = dd_shape_of(e->p, id)->kinds;
        const uint32_t slot = dd_below(e->random, slots.count);
        if (slots.count > 0 && (e->p->kinds[slots.first + slot] != DD_NORMAL || tries == 7)) {
            add_call(e, id, (dd_slot_entry){edge, slot});
            return;
        }
    }
}

/* Shares the original's slots and counts, but has edges of its own. */
static uint32_t copy_node(const editor *e, uint32_t id)
{
    dd_profile *p = e->p;
    const dd_run calls = p->pd[id].entries;
    const uint32_t copy = dd_last(p, DD_PD) + 1;
    dd_reach_row(e->task, p, DD_PD, copy);
    p->pd[copy] = p->pd[id];
    p->first_count[copy] = p->first_count[id];
    p->pd[copy].entries.first = p->used.entries;
    p->entries =
        dd_grow(e->task, p->entries, (size_t)p->used.entries + calls.count, sizeof *p->entries);
    for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
        p->entries[p->used.entries++] =
            (dd_slot_entry){copy_edge(e, p->entries[i].csd), p->entries[i].slot};
    }
    return copy;
}

/* In the runtime's numbering, what lies below a node has higher ids. Returns the new edge. */
static uint32_t copy_subtree(const editor *e, uint32_t edge)
{
    dd_profile *p = e->p;
    const uint32_t top = p->callee[edge];
    const uint32_t first_copy = dd_last(p, DD_PD) + 1;
    uint32_t *copy_of = dd_alloc(e->task, first_copy, sizeof *copy_of);
    copy_of[top] = copy_node(e, top);
    for (uint32_t id = first_copy; id <= dd_last(p, DD_PD); id++) {
        for (uint32_t i = 0; i < p->pd[id].entries.count; i++) {
            const uint32_t below = p->entries[p->pd[id].entries.first + i].csd;
            const uint32_t callee = p->callee[below];
            const bool room = dd_last(p, DD_PD) < first_copy + MOST_COPIED;
            if (callee > top && copy_of[callee] == 0 && room) {
                copy_of[callee] = copy_node(e, callee);
            }
            p->callee[below] = copy_of[callee] != 0 ? copy_of[callee] : callee;
        }
    }
    const uint32_t copy = copy_edge(e, edge);
    p->callee[copy] = first_copy;
    return copy;
}

static void change_counter(const editor *e, uint64_t *counters)
{
    static const uint32_t values[] = {0,     1,        2,        127,       128,       16383,
                                      16384, 1U << 21, 1U << 28, INT32_MAX, UINT32_MAX};
    const dd_counter counter = dd_below(e->random, DD_COUNTER_COUNT);
    counters[counter] = DD_ANY_OF(e->random, values);
    if (counter < DD_QUANTA && dd_chance(e->random, 90)) {
        counters[DD_CALL_SEQS] = (uint32_t)dd_port_sum(counters);
    }
}

/* Gives a call the counters of a catch or a closure, and its callee a label that may excuse them.
 */
static void count_unusually(const editor *e, uint32_t callee, uint64_t *counters)
{
    static const char *const names[][2] = {{"exception", "builtin_catch"},
                                           {"builtin", "unify_tuple"},
                                           {"builtin", "compare_tuple"},
                                           {"m", "__Unify__"},
                                           {"m", "__Index__"}};
    const uint32_t pick = dd_below(e->random, DD_COUNT_OF(names));
    dd_label *label = &dd_ps_of(e->p, callee)->label;
    label->kind = names[pick][1][0] == '_' ? DD_COMPILER_MADE : DD_PREDICATE;
    label->module = dd_bytes_of(names[pick][0]);
    label->name = dd_bytes_of(names[pick][1]);
    label->arity = 2 + dd_below(e->random, 2);
    label->mode = 3 + dd_below(e->random, 4);
    counters[DD_EXITS] = dd_below(e->random, 5);
    counters[DD_FAILS] = dd_below(e->random, 3);
    counters[DD_REDOS] = dd_below(e->random, 3);
    counters[DD_CALL_SEQS] = dd_below(e->random, 4);
}

static void edit_call(const editor *e, uint32_t node, uint32_t index)
{
    const dd_slot_entry call = e->p->entries[index];
    dd_counters counters = dd_counters_of(e->p, call.csd);
    switch (dd_below(e->random, 10)) {
    case 0:
        remove_call(e, node, index);
        break;
    case 1:
        remove_call(e, node, index);
        add_call_anywhere(e, call.csd);
        break;
    case 2:
        add_call_anywhere(e, copy_subtree(e, call.csd));
        break;
    case 3:
        e->p->callee[call.csd] = any(e, DD_PD);
        break;
    case 4:
        add_call_anywhere(e, copy_edge(e, call.csd));
        break;
    case 5:
        change_counter(e, counters.of);
        dd_store_counters(e->task, e->p, call.csd, counters);
        break;
    case 6:
        count_unusually(e, e->p->callee[call.csd], counters.of);
        dd_store_counters(e->task, e->p, call.csd, counters);
        break;
    default: /* A tie. */
        add_call(e, node, (dd_slot_entry){copy_subtree(e, call.csd), call.slot});
    }
}

/* Lists can change kind freely, and a normal call can become a list. */
static void change_kind(const editor *e, uint32_t node)
{
    dd_profile *p = e->p;
    const dd_ps_row *proc = dd_ps_of(p, node);
    const uint32_t slot = dd_below(e->random, proc->csss.count);
    const uint8_t kind = (uint8_t)(DD_SPECIAL + dd_below(e->random, DD_CALLBACK));
    const bool everywhere = dd_chance(e->random, 90);
    if (proc->csss.count == 0) {
        return;
    }
    dd_css_of(p, proc, slot)->kind = kind;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD) && everywhere; id++) {
        if (dd_ps_of(p, id) == proc) {
            p->kinds[dd_shape_of(p, id)->kinds.first + slot] = kind;
        }
    }
}

static uint32_t copy_proc(const editor *e, uint32_t id)
{
    dd_profile *p = e->p;
    const uint32_t copy = dd_last(p, DD_PS) + 1;
    const dd_run sites = p->ps[id].csss;
    dd_reach_row(e->task, p, DD_PS, copy);
    p->ps[copy] = p->ps[id];
    p->ps[copy].csss.first = p->used.css_ids;
    p->css_ids =
        dd_grow(e->task, p->css_ids, (size_t)p->used.css_ids + sites.count, sizeof *p->css_ids);
    for (uint32_t i = sites.first; i < dd_run_end(sites); i++) {
        dd_reach_row(e->task, p, DD_CSS, dd_last(p, DD_CSS) + 1);
        dd_css *site = &p->css[dd_last(p, DD_CSS)];
        *site = p->css[p->css_ids[i]];
        site->callee = site->callee == id ? copy : site->callee;
        p->css_ids[p->used.css_ids++] = dd_last(p, DD_CSS);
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
        const uint32_t twin = copy_proc(e, roll == 2 ? p->pd[node].ps : any(e, DD_PS));
        p->pd[node].ps = roll == 2 ? twin : p->pd[node].ps;
    } else if (roll == 4) {
        const uint32_t site = any(e, DD_CSS);
        p->css[site].callee = any(e, DD_PS);
    } else if (roll == 5 && p->used.counts > 0) {
        const uint32_t count = dd_below(e->random, p->used.counts);
        p->counts[count] = dd_below(e->random, 3);
    } else if (caller != 0) {
        edit_call(e, caller, call);
    }
}

void dd_mutate_graph(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_task *task = out->task;
    const editor e = {task, dd_check_and_load(&(dd_finding_log){.task = task}, file), random};
    if (e.p == NULL) {
        return;
    }
    for (size_t left = dd_min(1 + dd_streak(random, 40), MOST_EDITS); left > 0; left--) {
        edit_once(&e);
    }
    dd_spelling how = {.scrambled = dd_chance(random, 15)};
    how.mend_sums = dd_chance(random, 95);
    dd_append_spelled(out, e.p, how, random);
}
