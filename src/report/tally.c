/* Sums by PS or by module, in one depth-first pass over the cliques that stores no cost by PD.
 *
 * One CSD enters a clique, and all other CSDs to its members come from its members. So a clique's
 * own costs are known as soon as its members' slots have been read.
 *
 * `whole` is the cost of the PDs visited so far, and a row's total is what `whole` gains while the
 * row is on the stack. If it goes on when `whole` is 10 and comes off when it is 25, its total
 * gains 15, however many PDs of that row lie in between. In the same way `total_at_most` gathers
 * what `whole` gains while the row is only in a clique above, and has the total added at the end.
 */
#include "report/tally.h"

#include "base/bytes.h"
#include "base/sort.h"
#include "data/label.h"
#include "data/placeholders.h"
#include "report/costs.h"

enum {
    CACHE_LINE = 64,
    FETCH_AHEAD = 16 * CACHE_LINE,
};

/* A PD, and the sums of the CSDs to it that have been read. */
typedef struct {
    uint32_t pd;
    uint32_t row;
    uint32_t caller_row; /* For a head, that of the PD which calls into its clique. */
    bool wrapped;
    uint64_t calls;
    uint64_t calls_made;
    dd_cost own;
} pd_sums;

typedef struct {
    pd_sums *items;
    uint32_t count;
} pd_list;

/* Where a row stands, seen from the clique that is being visited. */
typedef enum {
    ELSEWHERE,
    IN_CLIQUE_ABOVE,
    ON_STACK,
} standing;

typedef struct {
    uint32_t row;
    uint32_t waiting; /* The row goes back when no more than this many cliques are waiting. */
    standing before;
} raised_row;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    bool repaired;
    uint32_t *place; /* By PD: its index in `members`, which is 0 for a head. */
    pd_list members; /* The clique that is being visited. */
    pd_list waiting; /* The heads of the cliques to visit, with the next one last. */
    uint32_t visited;
    dd_cost whole;

    dd_tally *rows;
    const uint32_t *row_of; /* By PS. */
    uint8_t *standings;     /* By row. */
    raised_row *raised;     /* The latest is last. A row is raised at most twice. */
    uint32_t raised_count;
} tallier;

/* A large program's rows do not fit in the cache, so the PD's row is fetched ahead of its use. */
static pd_sums *append_pd(const tallier *t, pd_list *list, uint32_t pd)
{
    const uint32_t row = t->row_of[t->profile->pd[pd].ps];
#pragma GCC unroll 4
    for (size_t offset = 0; offset < offsetof(dd_tally, wrapped); offset += CACHE_LINE) {
        __builtin_prefetch((const char *)&t->rows[row] + offset);
    }
    list->items = dd_grow(t->task, list->items, (size_t)list->count + 1, sizeof *list->items);
    list->items[list->count] = (pd_sums){.pd = pd, .row = row};
    return &list->items[list->count++];
}

/* Finds or makes the sums of a PD that is called from the clique of `head`. */
static pd_sums *sums_of_callee(tallier *t, uint32_t head, uint32_t caller_row, uint32_t callee)
{
    if (callee != head && t->profile->is_head[callee]) {
        pd_sums *entered = append_pd(t, &t->waiting, callee);
        entered->caller_row = caller_row;
        return entered;
    }
    if (callee != head && t->place[callee] == 0) {
        t->place[callee] = t->members.count;
        return append_pd(t, &t->members, callee);
    }
    return &t->members.items[t->place[callee]];
}

DD_INLINE void fetch_beyond(const void *item)
{
    /* A pointer may not point past its array, but an integer may. */
    __builtin_prefetch((const void *)((uintptr_t)item + FETCH_AHEAD)); // NOLINT(performance-*)
}

/* The pass moves forward through each table, but too unevenly for the processor to notice. */
DD_INLINE void fetch_tables_beyond(const dd_profile *p, uint32_t entry)
{
    const uint32_t csd = p->entries[entry].csd;
    fetch_beyond(&p->entries[entry]);
    fetch_beyond(&p->callee[csd]);
    fetch_beyond(&p->first_counter[csd]);
    fetch_beyond(&p->counters[p->first_counter[csd]]);
    fetch_beyond(&p->pd[p->callee[csd]]);
}

/* Adds each CSD of a PD to its callee, and returns the calls that the PD made. The last CSD comes
 * first, so that the cliques are visited in the order in which the runtime writes them. */
static uint64_t read_slots(tallier *t, uint32_t head, uint32_t pd, uint32_t row)
{
    const dd_profile *p = t->profile;
    const dd_run entries = p->pd[pd].entries;
    uint64_t calls_made = 0;
    for (uint32_t entry = dd_run_end(entries); entry-- > entries.first;) {
        fetch_tables_beyond(p, entry);
        pd_sums *callee = sums_of_callee(t, head, row, dd_callee_at(p, entry));
        const dd_csd_figures csd = dd_figures_at(p, pd, entry, t->repaired);
        dd_add_cost(&callee->own, &csd.cost);
        callee->calls += csd.calls;
        callee->wrapped |= csd.wrapped;
        calls_made += csd.calls;
    }
    return calls_made;
}

static void widen(uint64_t *least, uint64_t *most, uint64_t value)
{
    *least = value < *least ? value : *least;
    *most = value > *most ? value : *most;
}

static void add_to_row(dd_tally *row, const pd_sums *pd)
{
    if (row->contexts++ == 0) {
        row->least_own = pd->own;
        row->fewest_made = pd->calls_made;
    }
    row->wrapped |= pd->wrapped;
    row->calls += pd->calls;
    row->calls_made += pd->calls_made;
    widen(&row->fewest_made, &row->most_made, pd->calls_made);
    dd_add_cost(&row->own, &pd->own);
#pragma GCC unroll 4
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        widen(&row->least_own.of[i], &row->most_own.of[i], pd->own.of[i]);
    }
}

static dd_cost *sum_for(dd_tally *row, standing where)
{
    return where == ON_STACK ? &row->total : &row->total_at_most;
}

static void move_row(tallier *t, uint32_t row, standing to)
{
    if (t->standings[row] != ELSEWHERE) {
        dd_add_cost(sum_for(&t->rows[row], t->standings[row]), &t->whole);
    }
    if (to != ELSEWHERE) {
        dd_subtract_cost(sum_for(&t->rows[row], to), &t->whole);
    }
    t->standings[row] = (uint8_t)to;
}

static void raise_row(tallier *t, uint32_t row, standing to, uint32_t waiting)
{
    if (t->standings[row] < to) {
        t->raised[t->raised_count++] = (raised_row){row, waiting, t->standings[row]};
        move_row(t, row, to);
    }
}

static void lower_finished_rows(tallier *t)
{
    while (t->raised_count > 0 && t->raised[t->raised_count - 1].waiting == t->waiting.count) {
        const raised_row last = t->raised[--t->raised_count];
        move_row(t, last.row, last.before);
    }
}

/* A PD is on its own stack, even where its row is otherwise only in the clique. */
static void count_member(tallier *t, const pd_sums *member)
{
    dd_tally *row = &t->rows[member->row];
    add_to_row(row, member);
    dd_add_cost(&t->whole, &member->own);
    if (t->standings[member->row] != ON_STACK) {
        dd_add_cost(&row->total, &member->own);
        dd_subtract_cost(&row->total_at_most, &member->own);
    }
}

static void visit_next_clique(tallier *t)
{
    const uint32_t waiting = --t->waiting.count;
    const uint32_t head = t->waiting.items[waiting].pd;
    raise_row(t, t->waiting.items[waiting].caller_row, ON_STACK, waiting);
    t->members.items[0] = t->waiting.items[waiting];
    t->members.count = 1;
    for (uint32_t i = 0; i < t->members.count; i++) {
        const uint32_t row = t->members.items[i].row;
        const uint64_t calls_made = read_slots(t, head, t->members.items[i].pd, row);
        t->members.items[i].calls_made = calls_made;
        raise_row(t, row, t->members.count == 1 ? ON_STACK : IN_CLIQUE_ABOVE, waiting);
        dd_tick(t->task, "summing", t->visited++, dd_last(t->profile, DD_PD));
    }
    for (uint32_t i = 0; i < t->members.count; i++) {
        count_member(t, &t->members.items[i]);
    }
}

DD_FLATTEN static void visit_cliques(tallier *t)
{
    pd_sums *root = append_pd(t, &t->waiting, dd_root(t->profile));
    root->caller_row = root->row;
    t->members.items = dd_alloc(t->task, 1, sizeof *t->members.items);
    while (t->waiting.count > 0) {
        visit_next_clique(t);
        lower_finished_rows(t);
    }
}

dd_cost dd_tally_rows(dd_task *task, const dd_profile *profile, const uint32_t *row_of,
                      dd_tally *rows, uint32_t row_count)
{
    tallier t = {.task = task,
                 .profile = profile,
                 .repaired = dd_has_placeholders(profile),
                 .place = dd_alloc(task, (size_t)dd_last(profile, DD_PD) + 1, sizeof *t.place),
                 .rows = rows,
                 .row_of = row_of,
                 .standings = dd_alloc(task, row_count, sizeof *t.standings),
                 .raised = dd_alloc(task, 2 * (size_t)row_count, sizeof *t.raised)};
    visit_cliques(&t);
    for (uint32_t i = 0; i < row_count; i++) {
        dd_add_cost(&rows[i].total_at_most, &rows[i].total);
    }
    dd_free(t.place);
    return t.whole;
}

static int compare_pss(const void *context, uint32_t a, uint32_t b)
{
    const dd_ps_row *pss = context;
    const int order = dd_compare_bytes(pss[a].label.module, pss[b].label.module);
    return order != 0 ? order : dd_compare_labels(&pss[a].label, &pss[b].label);
}

/* Returns the number of rows. */
static uint32_t assign_rows(dd_task *task, const dd_profile *p, bool by_module, dd_tally *rows,
                            uint32_t *row_of)
{
    const uint32_t *order = dd_sorted_range(task, 1, dd_last(p, DD_PS), compare_pss, p->ps);
    uint32_t count = 0;
    for (uint32_t i = 0; i < dd_last(p, DD_PS); i++) {
        const dd_label *label = &p->ps[order[i]].label;
        if (i == 0 || !by_module || !dd_same_bytes(label->module, rows[count - 1].label->module)) {
            rows[count++].label = label;
        }
        row_of[order[i]] = count - 1;
    }
    return count;
}

static dd_status tally_up(dd_task *task, const dd_profile *profile, bool by_module,
                          dd_tallies *tallies)
{
    const size_t pss = dd_last(profile, DD_PS);
    dd_tally *rows = dd_alloc(task, pss, sizeof *rows);
    uint32_t *row_of = dd_alloc(task, pss + 1, sizeof *row_of);
    const uint32_t row_count = assign_rows(task, profile, by_module, rows, row_of);
    const dd_cost whole = dd_tally_rows(task, profile, row_of, rows, row_count);
    size_t kept = 0;
    for (uint32_t i = 0; i < row_count; i++) {
        if (rows[i].contexts > 0) {
            rows[kept++] = rows[i];
        }
    }
    dd_keep(rows);
    *tallies = (dd_tallies){.items = rows, .count = kept, .whole = whole};
    return DD_OK;
}

dd_status dd_tally_up(const dd_profile *profile, bool by_module, dd_tallies *tallies,
                      const dd_options *options)
{
    *tallies = (dd_tallies){0};
    DD_RETURN_AS_TASK(options, NULL, tally_up(task, profile, by_module, tallies));
}

void dd_tallies_free(dd_tallies *tallies)
{
    dd_free(tallies->items);
    *tallies = (dd_tallies){0};
}
