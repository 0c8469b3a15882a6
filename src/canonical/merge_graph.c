/* Lays a run's graph over the sum's. A context of the sum has one call for each slot and callee's
 * procedure. So a call that is already there says which context its callee is, and where the run
 * says otherwise, the two contexts are joined. Their calls may then coincide, and join others.
 *
 * Say the sum has main -> p -> q -> p', and a run has main -> p -> q -> p, with the same call
 * sites. Its last call is the sum's q -> p', but leads to p, so p' joins p. If p' called a q', that
 * call now coincides with p -> q, and q' joins q.
 *
 * The result is the fewest joins that leave no two such calls, which is the same in any order. A
 * join puts two calls into one, so it never gives a clique a second way in. */
#include "base/hash.h"
#include "base/sort.h"
#include "canonical/merge.h"
#include "data/cliques.h"
#include "data/placeholders.h"

/* The context that has taken this one's place. Each step halves the way for the next search. */
static uint32_t current(const dd_sum *sum, uint32_t context)
{
    dd_summed_context *all = sum->contexts;
    while (all[context].joined_to != 0) {
        const uint32_t next = all[context].joined_to;
        context = all[context].joined_to = all[next].joined_to != 0 ? all[next].joined_to : next;
    }
    return context;
}

static uint32_t counts_of(const dd_sum *sum, uint32_t context)
{
    return dd_counts_due(sum->profile, &sum->profile->ps[sum->contexts[context].ps]);
}

static uint32_t add_context(dd_sum *sum, uint32_t ps)
{
    const uint32_t context = dd_take_run(sum->task, &sum->used.contexts, 1).first;
    const dd_run counts = dd_take_run(sum->task, &sum->used.counts,
                                      dd_counts_due(sum->profile, &sum->profile->ps[ps]));
    sum->contexts = dd_grow(sum->task, sum->contexts, sum->used.contexts, sizeof *sum->contexts);
    sum->counts = dd_grow(sum->task, sum->counts, sum->used.counts, sizeof *sum->counts);
    sum->contexts[context] = (dd_summed_context){.ps = ps, .first_count = counts.first};
    memset(sum->counts + counts.first, 0, counts.count * sizeof *sum->counts);
    return context;
}

static bool coincide(const dd_summed_call *a, const dd_summed_call *b)
{
    return a->caller == b->caller && a->slot == b->slot && a->target == b->target;
}

/* Where the call that coincides with this one stands in the table, or would. */
static uint32_t *place_in_table(const dd_sum *sum, const dd_summed_call *call)
{
    for (uint64_t hash = dd_hash_number(dd_hash_number(call->caller, call->slot), call->target);;
         hash++) {
        uint32_t *place = &sum->table[hash & (sum->table_size - 1)];
        if (*place == 0 || coincide(&sum->calls[*place], call)) {
            return place;
        }
    }
}

static void make_room_for_a_call(dd_sum *sum)
{
    sum->calls = dd_grow(sum->task, sum->calls, (size_t)sum->used.calls + 1, sizeof *sum->calls);
    if (sum->used.calls < sum->table_size / 2) {
        return;
    }
    dd_free(sum->table);
    sum->table_size = dd_max(2 * sum->table_size, 8);
    sum->table = dd_alloc(sum->task, sum->table_size, sizeof *sum->table);
    for (uint32_t i = 1; i < sum->used.calls; i++) {
        *place_in_table(sum, &sum->calls[i]) = i;
    }
}

static void add_counter(dd_sum *sum, uint64_t *total, uint64_t part)
{
    dd_add_number(sum, total, part, DD_MOST_IN_SUM);
}

/* Adds it without counts if it is new. `call->callee` is 0 if that is not known yet, and is then of
 * the PS `ps`. */
static uint32_t look_up(dd_sum *sum, const dd_summed_call *call, uint32_t ps)
{
    make_room_for_a_call(sum);
    uint32_t *place = place_in_table(sum, call);
    if (*place == 0) {
        *place = dd_take_run(sum->task, &sum->used.calls, 1).first;
        sum->calls[*place] =
            (dd_summed_call){call->caller, call->slot, call->target,
                             call->callee != 0 ? call->callee : add_context(sum, ps),
                             .next = sum->contexts[call->caller].first_call};
        sum->contexts[call->caller].first_call = *place;
        sum->contexts[call->caller].call_count++;
    }
    return *place;
}

/* Returns the callee. Runs are walked in one order, so a call is usually the one after the last. */
static uint32_t add_call(dd_sum *sum, const dd_summed_call *call, uint32_t ps)
{
    const uint32_t likely = sum->last_call + 1;
    sum->last_call = likely < sum->used.calls && coincide(&sum->calls[likely], call)
                         ? likely
                         : look_up(sum, call, ps);
    dd_summed_call *total = &sum->calls[sum->last_call];
    add_counter(sum, &total->link_exits, call->link_exits);
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        add_counter(sum, &total->counters.of[i], call->counters.of[i]);
    }
    if (call->callee != 0 && call->callee != total->callee) {
        const uint32_t pair = dd_take_run(sum->task, &sum->used.to_join, 2).first;
        sum->to_join = dd_grow(sum->task, sum->to_join, sum->used.to_join, sizeof *sum->to_join);
        sum->to_join[pair] = call->callee;
        sum->to_join[pair + 1] = total->callee;
    }
    return total->callee;
}

/* The context with fewer calls gives way, so no call moves often. Its old calls stay in the table,
 * where nothing asks for them again. */
static void join(dd_sum *sum, uint32_t a, uint32_t b)
{
    const uint32_t stays = sum->contexts[a].call_count >= sum->contexts[b].call_count ? a : b;
    const uint32_t goes = a + b - stays;
    sum->contexts[goes].joined_to = stays;
    for (uint32_t i = 0; i < counts_of(sum, stays); i++) {
        dd_add_coverage(sum, &sum->counts[sum->contexts[stays].first_count + i],
                        sum->counts[sum->contexts[goes].first_count + i]);
    }
    for (uint32_t i = sum->contexts[goes].first_call; i != 0; i = sum->calls[i].next) {
        dd_summed_call call = sum->calls[i];
        call.caller = stays;
        add_call(sum, &call, 0);
    }
}

static void join_all(dd_sum *sum)
{
    while (sum->used.to_join > 0) {
        const uint32_t a = current(sum, sum->to_join[--sum->used.to_join]);
        const uint32_t b = current(sum, sum->to_join[--sum->used.to_join]);
        if (a != b) {
            join(sum, a, b);
        }
    }
}

typedef struct {
    bool any;
    uint32_t lost_calls; /* The sum's PS for that placeholder of the run, or 0, like the next. */
    uint32_t unaccounted_time;
} repairs;

/* Two kinds of call stay apart from the others to their procedure. A call of unify or compare has
 * call_seqs for some types only, and no counters could hold the sum of both kinds. A call that
 * stands for a loss has no cost if the size of the loss is unknown, and the sum must still show
 * that. */
static bool stays_apart(const uint64_t *counters, uint8_t slot_kind, uint32_t ps,
                        const repairs *repaired)
{
    const bool is_loss = ps == repaired->lost_calls || ps == repaired->unaccounted_time;
    return counters[DD_CALL_SEQS] == 0 &&
           (is_loss ? counters[DD_QUANTA] == 0 : slot_kind == DD_SPECIAL);
}

static void read_call(const dd_profile *run, uint32_t pd, uint32_t entry, uint32_t ps,
                      const repairs *repaired, dd_summed_call *call)
{
    uint64_t *c = call->counters.of;
    call->counters = dd_counters_at(run, entry);
    call->slot = run->entries[entry].slot;
    c[DD_CALL_SEQS] = dd_true_call_seqs(c);
    const uint8_t kind = dd_slot_kind(run, pd, call->slot);
    call->target = 2 * ps + (kind != DD_NORMAL && stays_apart(c, kind, ps, repaired));
    call->link_exits = repaired->any && c[DD_CALL_SEQS] == 0 ? c[DD_EXITS] : 0;
    c[DD_EXITS] -= call->link_exits;
}

static void begin_graph(dd_sum *sum, uint32_t root_ps)
{
    if (sum->used.contexts == 0) {
        sum->used.contexts = sum->used.calls = 1;
        add_context(sum, root_ps);
    } else if (sum->contexts[DD_SUMMED_ROOT].ps != root_ps) {
        dd_object(sum, true, "the first run has another root, so one is of another executable");
    }
}

void dd_add_graph(dd_sum *sum, const dd_profile *run, const uint32_t *pss)
{
    const repairs repaired = {dd_has_placeholders(run),
                              pss[dd_find_placeholder(run, DD_LOST_CALLS)],
                              pss[dd_find_placeholder(run, DD_UNACCOUNTED_TIME)]};
    uint32_t *contexts = dd_alloc(sum->task, (size_t)dd_last(run, DD_PD) + 1, sizeof *contexts);
    dd_rows due = {0};
    begin_graph(sum, pss[run->pd[dd_root(run)].ps]);
    contexts[dd_root(run)] = DD_SUMMED_ROOT;
    dd_push_row(sum->task, &due, dd_root(run));
    for (uint32_t done = 0; due.count > 0; done++) {
        const uint32_t pd = due.items[--due.count];
        const uint32_t context = current(sum, contexts[pd]);
        for (uint32_t i = 0; i < counts_of(sum, context); i++) {
            dd_add_coverage(sum, &sum->counts[sum->contexts[context].first_count + i],
                            dd_coverage_count(run, pd, i));
        }
        /* Backwards, so that the first callee is due next, as it is in the file. */
        for (uint32_t i = dd_run_end(run->pd[pd].entries); i-- > run->pd[pd].entries.first;) {
            const uint32_t callee = dd_callee_at(run, i);
            dd_summed_call call = {.caller = context, .callee = contexts[callee]};
            read_call(run, pd, i, pss[run->pd[callee].ps], &repaired, &call);
            if (call.callee == 0) {
                dd_push_row(sum->task, &due, callee);
            }
            contexts[callee] = add_call(sum, &call, pss[run->pd[callee].ps]);
        }
        join_all(sum);
        dd_tick(sum->task, "merging", done, dd_last(run, DD_PD));
    }
    dd_free(due.items);
    dd_free(contexts);
}

/* A link's exit only keeps mdprof from dividing by 0, so it gives way to a call that was counted.
 */
static dd_counters final_counters(dd_sum *sum, const dd_summed_call *call, uint8_t slot_kind)
{
    dd_counters with_links = call->counters;
    add_counter(sum, &with_links.of[DD_EXITS], call->link_exits);
    const dd_label *callee = &sum->profile->ps[sum->contexts[call->callee].ps].label;
    return dd_ports_fit(with_links.of, dd_counting_of(callee, slot_kind)) ? with_links
                                                                          : call->counters;
}

static int compare_slots(const void *calls, uint32_t a, uint32_t b)
{
    const dd_summed_call *all = calls;
    return dd_compare_numbers(all[a].slot, all[b].slot);
}

/* The lists of the PD in hand. */
typedef struct {
    dd_rows calls;
    uint8_t *kinds;
    dd_entry *entries;
} lists;

static void store_context(dd_sum *sum, uint32_t context, const uint32_t *rows, lists *l)
{
    dd_profile *p = sum->profile;
    const dd_summed_context *c = &sum->contexts[context];
    const dd_ps_row *ps = &p->ps[c->ps];
    l->kinds = dd_grow(sum->task, l->kinds, ps->csss.count, 1);
    for (uint32_t slot = 0; slot < ps->csss.count; slot++) {
        l->kinds[slot] = dd_css_of(p, ps, slot)->kind;
    }
    l->calls.count = 0;
    for (uint32_t i = c->first_call; i != 0; i = sum->calls[i].next) {
        dd_push_row(sum->task, &l->calls, i);
    }
    dd_sort(sum->task, l->calls.items, l->calls.count, compare_slots, sum->calls);
    l->entries = dd_grow(sum->task, l->entries, l->calls.count, sizeof *l->entries);
    for (uint32_t i = 0; i < l->calls.count; i++) {
        const dd_summed_call *call = &sum->calls[l->calls.items[i]];
        const uint32_t csd = (uint32_t)++sum->report->calls;
        l->entries[i] = (dd_entry){csd, call->slot};
        p->callee[csd] = rows[current(sum, call->callee)];
        p->marks[DD_CSD][csd] = DD_DEFINED;
        dd_store_counters(sum->task, p, csd, final_counters(sum, call, l->kinds[call->slot]));
        sum->report->call_seqs += call->counters.of[DD_CALL_SEQS];
    }
    const dd_pd pd = {.ps = c->ps,
                      .slots = l->kinds,
                      .slot_count = ps->csss.count,
                      .entries = l->entries,
                      .entry_count = l->calls.count,
                      .counts = sum->counts + c->first_count,
                      .point_count = counts_of(sum, context)};
    dd_store_in_row(sum->task, p, DD_PD, rows[context], &(dd_record){.pd = pd});
}

void dd_store_graph(dd_sum *sum)
{
    uint32_t *rows = dd_alloc(sum->task, sum->used.contexts, sizeof *rows);
    uint64_t calls = 0;
    for (uint32_t i = 1; i < sum->used.contexts; i++) {
        rows[i] = sum->contexts[i].joined_to == 0 ? (uint32_t)++sum->report->contexts : 0;
        calls += rows[i] != 0 ? sum->contexts[i].call_count : 0;
    }
    dd_reach_row(sum->task, sum->profile, DD_PD, sum->report->contexts);
    dd_reach_row(sum->task, sum->profile, DD_CSD, calls);
    sum->profile->header.root = rows[DD_SUMMED_ROOT];
    lists l = {0};
    for (uint32_t i = 1; i < sum->used.contexts; i++) {
        if (rows[i] != 0) {
            store_context(sum, i, rows, &l);
        }
    }
}
