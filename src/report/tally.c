/* Sums by procedure or by module. Each clique counts toward a row's total only if no clique above
 * it holds that row too. */
#include "base/bytes.h"
#include "base/sort.h"
#include "data/label.h"
#include "deepdata/report.h"
#include "report/tree.h"

typedef struct {
    dd_task *task;
    dd_tally *rows;
    uint32_t *row_of;  /* By procedure. */
    uint32_t *held_by; /* By row: the head of the outermost open clique that holds it, or 0. */
    uint32_t *held;    /* Those rows, innermost last. */
    size_t held_count;
} counter;

static void widen(uint64_t *least, uint64_t *most, uint64_t value)
{
    *least = value < *least ? value : *least;
    *most = value > *most ? value : *most;
}

static void open_clique(counter *c, const dd_context *head)
{
    for (uint32_t i = 0; i < head->clique_size; i++) {
        const uint32_t row = c->row_of[head->clique_procs[i]];
        if (c->held_by[row] == 0) {
            c->held_by[row] = head->id;
            c->held[c->held_count++] = row;
            dd_add_cost(&c->rows[row].total, &head->total);
        }
    }
}

static dd_next enter(void *context, const dd_context *entered)
{
    counter *c = context;
    dd_tally *row = &c->rows[c->row_of[entered->proc]];
    if (row->contexts++ == 0) {
        row->least_own = entered->own;
        row->fewest_made = entered->calls_made;
    }
    row->calls += entered->calls;
    row->calls_made += entered->calls_made;
    widen(&row->fewest_made, &row->most_made, entered->calls_made);
    dd_add_cost(&row->own, &entered->own);
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        widen(&row->least_own.of[i], &row->most_own.of[i], entered->own.of[i]);
    }
    if (entered->id == entered->head) {
        open_clique(c, entered);
    }
    return DD_GO_ON;
}

static void note_wrap(void *context, const dd_context *caller, const dd_context_call *call)
{
    (void)caller;
    const counter *c = context;
    if (call->wrapped) {
        c->rows[c->row_of[call->callee_proc]].wrapped = true;
    }
}

static void leave(void *context, uint32_t id)
{
    counter *c = context;
    while (c->held_count > 0 && c->held_by[c->held[c->held_count - 1]] == id) {
        c->held_by[c->held[--c->held_count]] = 0;
    }
}

static int compare_procs(const void *context, uint32_t a, uint32_t b)
{
    const dd_ps_row *procs = context;
    const int order = dd_compare_bytes(procs[a].label.module, procs[b].label.module);
    return order != 0 ? order : dd_compare_labels(&procs[a].label, &procs[b].label);
}

/* Returns the number of rows. */
static uint32_t assign_rows(counter *c, const dd_profile *p, bool by_module)
{
    const uint32_t *order = dd_sorted_range(c->task, 1, dd_last(p, DD_PS), compare_procs, p->ps);
    uint32_t count = 0;
    for (uint32_t i = 0; i < dd_last(p, DD_PS); i++) {
        const dd_label *label = &p->ps[order[i]].label;
        if (i == 0 || !by_module ||
            !dd_same_bytes(label->module, c->rows[count - 1].label->module)) {
            c->rows[count++].label = label;
        }
        c->row_of[order[i]] = count - 1;
    }
    return count;
}

static dd_status tally_up(dd_task *task, const dd_profile *profile, bool by_module,
                          dd_tallies *tallies)
{
    const size_t procs = dd_last(profile, DD_PS);
    counter c = {.task = task,
                 .rows = dd_alloc(task, procs, sizeof *c.rows),
                 .row_of = dd_alloc(task, procs + 1, sizeof *c.row_of),
                 .held_by = dd_alloc(task, procs, sizeof *c.held_by),
                 .held = dd_alloc(task, procs, sizeof *c.held)};
    const uint32_t row_count = assign_rows(&c, profile, by_module);
    const dd_tree tree = dd_grow_tree(task, profile);
    dd_walk_tree(&tree, &(dd_walker){enter, note_wrap, leave, &c});
    size_t kept = 0;
    for (uint32_t i = 0; i < row_count; i++) {
        c.rows[kept] = c.rows[i];
        kept += c.rows[i].contexts > 0;
    }
    dd_keep(c.rows);
    *tallies = (dd_tallies){
        .items = c.rows, .count = kept, .whole = tree.branches[dd_root(profile)].total};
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
