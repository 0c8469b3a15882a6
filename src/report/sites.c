/* The walk would store costs for each PD, and need half as much memory again as the profile. This
 * stores none: like tally.c it visits the cliques depth first, and keeps `whole`, the cost so far.
 *
 * A row is open from when one of its CSDs enters a clique until all below that clique is visited,
 * and gains what `whole` gains in that time. Its other CSDs add nothing meanwhile. So if a site in
 * map calls a closure that costs 25, of which 10 lie below the same site again, the row has 25. */
#include "report/sites.h"

#include "base/bytes.h"
#include "base/sort.h"
#include "data/cliques.h"
#include "data/placeholders.h"

/* A CSD, as one of the entries of a PD. */
typedef struct {
    uint32_t pd;
    uint32_t entry;
} call;

typedef struct {
    uint32_t css;
    uint32_t callee; /* A PS. */
    call made;
} keyed_call;

typedef struct {
    uint32_t row;
    uint32_t waiting; /* The row closes when no more than this many cliques are waiting. */
} open_row;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    bool repaired;
    dd_site_list list;
    uint32_t *row_of; /* By entry: its row, from 1, or 0 if it has none. */

    call *waiting; /* The calls into the cliques to visit, with the next one last. */
    uint32_t waiting_count;
    dd_rows members; /* The clique that is being visited. */
    bool *is_member; /* By PD: whether it has been among them. */
    uint32_t visited;
    dd_cost whole;
    bool *is_open;  /* By row. */
    open_row *open; /* The innermost is last. */
    uint32_t open_count;
} summer;

static keyed_call *find_calls(const summer *s, uint32_t ps, uint32_t *count)
{
    const dd_profile *p = s->profile;
    keyed_call *found = NULL;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const dd_pd_row *caller = &p->pd[pd];
        for (uint32_t i = caller->entries.first; i < dd_run_end(caller->entries); i++) {
            const uint32_t callee = p->pd[dd_callee_at(p, i)].ps;
            if (caller->ps == ps || callee == ps) {
                const uint32_t css = p->css_ids[p->ps[caller->ps].csss.first + p->entries[i].slot];
                found = dd_grow(s->task, found, (size_t)*count + 1, sizeof *found);
                found[(*count)++] = (keyed_call){css, callee, {pd, i}};
            }
        }
    }
    return found;
}

static int compare_keys(const void *context, uint32_t a, uint32_t b)
{
    const keyed_call *calls = context;
    const int order = dd_compare_numbers(calls[a].css, calls[b].css);
    return order != 0 ? order : dd_compare_numbers(calls[a].callee, calls[b].callee);
}

static void add_counts(summer *s, dd_site_sums *row, call made, uint32_t ps)
{
    const dd_csd_figures csd = dd_figures_at(s->profile, made.pd, made.entry, s->repaired);
    row->calls += csd.calls;
    row->wrapped |= csd.wrapped;
    if (row->callee == ps) {
        dd_add_ports(&s->list.ports, s->profile, s->profile->entries[made.entry].csd);
    }
}

/* Fills in all but the costs. */
static void make_rows(summer *s, uint32_t ps)
{
    uint32_t count = 0;
    keyed_call *calls = find_calls(s, ps, &count);
    uint32_t *order = dd_sorted_range(s->task, 0, count, compare_keys, calls);
    dd_site_list *list = &s->list;
    for (uint32_t i = 0; i < count; i++) {
        const keyed_call *c = &calls[order[i]];
        if (i == 0 || compare_keys(calls, order[i - 1], order[i]) != 0) {
            list->items =
                dd_grow(s->task, list->items, (size_t)list->count + 1, sizeof *list->items);
            list->items[list->count++] = (dd_site_sums){
                .css = c->css, .caller = s->profile->pd[c->made.pd].ps, .callee = c->callee};
        }
        s->row_of[c->made.entry] = list->count;
        add_counts(s, &list->items[list->count - 1], c->made, ps);
    }
    dd_free(order);
    dd_free(calls);
}

/* The row of a call, unless it has none or that is open already. */
static dd_site_sums *closed_row(const summer *s, call made)
{
    const uint32_t row = s->row_of[made.entry];
    return row != 0 && !s->is_open[row] ? &s->list.items[row - 1] : NULL;
}

static void add_cost_of(const summer *s, call made, dd_cost *sum)
{
    const dd_csd_figures csd = dd_figures_at(s->profile, made.pd, made.entry, s->repaired);
    dd_add_cost(sum, &csd.cost);
}

/* Only open rows see what `whole` gains, so most counters need not be read. */
static void add_to_whole(summer *s, call made)
{
    if (s->open_count > 0) {
        add_cost_of(s, made, &s->whole);
    }
}

static void follow_call_within(summer *s, call made, uint32_t callee)
{
    add_to_whole(s, made);
    dd_site_sums *row = closed_row(s, made);
    if (row != NULL) {
        add_cost_of(s, made, &row->cost);
        row->at_least = true;
    }
    if (!s->is_member[callee]) {
        s->is_member[callee] = true;
        dd_push_row(s->task, &s->members, callee);
    }
}

/* The last CSD comes first, so that the cliques are visited in the order of the file. */
static void visit_clique(summer *s, uint32_t head)
{
    const dd_profile *p = s->profile;
    s->members.count = 0;
    s->is_member[head] = true;
    dd_push_row(s->task, &s->members, head);
    for (uint32_t i = 0; i < s->members.count; i++) {
        const uint32_t pd = s->members.items[i];
        for (uint32_t entry = dd_run_end(p->pd[pd].entries); entry-- > p->pd[pd].entries.first;) {
            const uint32_t callee = dd_callee_at(p, entry);
            if (callee == head || !p->is_head[callee]) {
                follow_call_within(s, (call){pd, entry}, callee);
                continue;
            }
            s->waiting =
                dd_grow(s->task, s->waiting, (size_t)s->waiting_count + 1, sizeof *s->waiting);
            s->waiting[s->waiting_count++] = (call){pd, entry};
        }
        dd_tick(s->task, "summing calls", s->visited++, dd_last(p, DD_PD));
    }
}

static void enter_next_clique(summer *s)
{
    const call made = s->waiting[--s->waiting_count];
    dd_site_sums *row = closed_row(s, made);
    if (row != NULL) {
        s->is_open[s->row_of[made.entry]] = true;
        s->open[s->open_count++] = (open_row){s->row_of[made.entry], s->waiting_count};
        dd_subtract_cost(&row->cost, &s->whole);
    }
    add_to_whole(s, made);
    visit_clique(s, dd_callee_at(s->profile, made.entry));
}

static void close_finished_rows(summer *s)
{
    while (s->open_count > 0 && s->open[s->open_count - 1].waiting == s->waiting_count) {
        const uint32_t row = s->open[--s->open_count].row;
        s->is_open[row] = false;
        dd_add_cost(&s->list.items[row - 1].cost, &s->whole);
    }
}

dd_site_list dd_sum_sites(dd_task *task, const dd_profile *profile, uint32_t ps)
{
    summer s = {.task = task,
                .profile = profile,
                .repaired = dd_has_placeholders(profile),
                .row_of = dd_alloc(task, profile->used.entries, sizeof *s.row_of),
                .is_member = dd_alloc(task, (size_t)dd_last(profile, DD_PD) + 1, sizeof(bool))};
    make_rows(&s, ps);
    s.is_open = dd_alloc(task, (size_t)s.list.count + 1, sizeof *s.is_open);
    s.open = dd_alloc(task, s.list.count, sizeof *s.open);
    visit_clique(&s, dd_root(profile));
    while (s.waiting_count > 0) {
        enter_next_clique(&s);
        close_finished_rows(&s);
    }
    dd_free(s.row_of);
    dd_free(s.is_member);
    return s.list;
}
